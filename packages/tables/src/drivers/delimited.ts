// What Hive's text and CSV share: cells in the order of the columns, under a header or not. Hive reads a file that
// was saved another way as wrong values and nulls. Here it is read as it was meant, or refused.
import { wholeSlice } from '@schemalog/formats/excerpt';
import { declaredMark, DecimalMarks, numericPlaces } from '../conversion/number-text';
import { isTextual } from '../conversion/scalar-text';
import type { Parser } from '../conversion/scalar-text';
import type { Batch, Column, ReadRequest } from '../driver';
import { at, below, DataError } from '../errors';
import { COMMON_SEPARATORS, declaredSeparator } from '../text/csv';
import type { Cell, Spacing } from '../text/csv';
import { cellsAt, filledWidth, headerStart, isAligned, isSpaced, roughCells } from '../text/header';
import { standsOutAsHeader } from '../text/labels';
import { withWholeHead } from '../text/lines';
import type { Lines } from '../text/lines';
import { TotalsCheck } from '../text/totals';
import type { Value } from '../values';
import { Header, linesToHeader } from './delimited-header';
import { badRow, linesOf, skippedLines } from './line-files';
import { originOf } from './origin';
import type { Origin } from './origin';

/** Turns lines into records. */
export interface Splitter {
  /** Where the last record began. */
  readonly line: number;
  readonly isInRecord: boolean;
  take(text: string, line: number, ending?: string): Cell[] | undefined;
  finish(): void;
}

export interface DelimitedFormat {
  readonly separator: string;
  /** The parameter that sets it. */
  readonly separatorParameter: string;
  /** An empty cell is the empty string, and not null. */
  readonly hasEmptyStrings: boolean;
  readonly maxCells: number;
  splitter(separator: string, spacing: Spacing): Splitter;
  parser(column: Column): Parser;
}

/** A first line is compared with this many. */
const SAMPLED_LINES = 100;

/** A comma that is no decimal mark. */
const PLAIN_COMMA = /(?<!\d),|,(?!\d)/;

function parses(parse: Parser, text: string): boolean {
  try {
    parse(text);
    return true;
  } catch (error) {
    if (error instanceof DataError) return false;
    throw error;
  }
}

class DelimitedFile {
  private readonly origin: Origin;
  private readonly names: string[];
  private readonly startsLikeHeader: (text: string) => boolean;
  private readonly marks: DecimalMarks;
  private readonly parsers: Parser[];
  private readonly totals: TotalsCheck | undefined;
  /** The table has one column, which any line could be a value of. */
  private readonly isOneText: boolean;
  private headerLinesLeft: number;
  private header: Header | undefined;
  private separator!: string;
  private splitter!: Splitter;
  /** Whether a space follows each separator, once a line has shown it. */
  private spaced: boolean | undefined;
  /** For each column, its cell. */
  private positions: readonly number[];
  /** How many cells each row has, once the header or the first row has shown it. */
  private width: number | undefined;
  private hasRows = false;
  /** The file's first lines, unless the table says whether they have a header. */
  private head: readonly string[] | undefined;

  constructor(
    private readonly request: ReadRequest,
    private readonly format: DelimitedFormat,
  ) {
    const { columns, wanted, parameters } = request;
    this.origin = originOf(request);
    this.names = columns.map(({ name }) => name);
    this.startsLikeHeader = headerStart(this.names);
    this.isOneText = columns.length === 1 && isTextual(columns[0]!.type);
    this.marks = new DecimalMarks(this.origin === 'person' ? declaredMark(parameters) : '.');
    this.parsers = wanted.map((index) =>
      this.marks.parser(columns[index]!.type, format.parser(columns[index]!)),
    );
    if (this.origin === 'person')
      this.totals = new TotalsCheck(numericPlaces(wanted.map((index) => columns[index]!)));
    this.positions = [...columns.keys()];
    this.headerLinesLeft = skippedLines(request, 'header');
    this.separateBy(format.separator, undefined);
  }

  rowsOf({ first, texts, endings }: Lines): Value[][] {
    const numeric = () => numericPlaces(this.request.columns).map((index) => this.positions[index]!);
    this.marks.lookAhead(() => cellsAt(texts, this.separator, numeric()));
    const rows: Value[][] = [];
    for (let index = first === 1 ? this.begin(texts) : 0; index < texts.length; index++) {
      const row = this.take(texts[index]!, first + index, endings?.[index]);
      if (row) rows.push(row);
    }
    return rows;
  }

  finish(): void {
    this.splitter.finish();
  }

  /** Returns how many of the first lines it has dealt with. */
  private begin(texts: readonly string[]): number {
    if (this.origin === 'person' && !this.request.parameters.has('skip.header.line.count')) this.head = texts;
    if (this.origin === 'us' || this.isOneText) return 0;
    const declared = declaredSeparator(texts[0] ?? '');
    if (declared !== undefined) this.separateBy(declared, undefined);
    const start = declared === undefined ? 0 : 1;
    const head = texts.slice(start, this.origin === 'engine' ? this.headerLinesLeft + 1 : undefined);
    this.headerLinesLeft = linesToHeader(head, this.headerLinesLeft, (text) => this.asHeader(text));
    return start;
  }

  /** The row that this line completes, if it does. */
  private take(given: string, line: number, ending: string | undefined): Value[] | undefined {
    const starts = this.origin === 'person' && !this.splitter.isInRecord;
    // Files that were joined keep their byte-order marks.
    const text = starts && given[0] === '\uFEFF' ? given.slice(1) : given;
    if (this.headerLinesLeft > 0 || (starts && this.isHeader(text))) return this.takeHeader(text, line);
    const place = { line: this.splitter.isInRecord ? this.splitter.line : line };
    try {
      if (starts) this.inspect(text);
      const cells = this.splitter.take(text, line, ending);
      if (!cells || this.isEmptyRow(cells, text)) return undefined;
      const isFirst = starts && !this.hasRows && !this.header;
      const row = this.rowOf(cells, text);
      if (isFirst && this.hasOwnNames(text, line)) throw this.doubtfulHeader(text, true);
      return row;
    } catch (error) {
      const cause = this.width === undefined ? this.wrongSeparator(text) : undefined;
      return badRow(this.request, at(place, cause ?? (line === 1 ? this.asWords(text, error) : error)));
    }
  }

  private separateBy(separator: string, spaced: boolean | undefined): void {
    [this.separator, this.marks.separator, this.spaced] = [separator, separator, spaced];
    const { header } = this;
    const aligned = this.origin === 'person' && header !== undefined && isAligned(header.text, separator);
    this.splitter = this.format.splitter(separator, { spaced, aligned });
  }

  private asHeader(text: string): Header {
    return new Header(text, this.names, this.separator);
  }

  /** Among the rows, as where files were joined. */
  private isHeader(text: string): boolean {
    if (this.isOneText) return false;
    if (text === this.header?.text && this.header.width > 0) return true;
    return this.startsLikeHeader(text) && this.asHeader(text).isCertain;
  }

  /** Of several skipped lines, the one that names the columns is the header, or else the last. */
  private takeHeader(text: string, line: number): undefined {
    this.headerLinesLeft = Math.max(0, this.headerLinesLeft - 1);
    const header = this.asHeader(text);
    if (!header.isCertain && (this.headerLinesLeft > 0 || this.header)) return;
    const { separator, width, namedCount } = header;
    try {
      this.positions = header.positions;
      // Below rows that had no header, it may well be a row, or they may be titles.
      if (this.hasRows && !this.header) throw this.doubtfulHeader(text);
    } catch (error) {
      throw at({ line }, error);
    }
    this.header = header;
    this.separateBy(
      separator,
      (this.origin === 'person' && header.isSpaced) || (namedCount > 0 ? false : undefined),
    );
    const tellsWidth = header.isCertain || namedCount === width || width === this.names.length;
    this.width = tellsWidth && width > 0 ? Math.min(width, this.format.maxCells) : undefined;
  }

  /** Looks for what would give other values than were meant, without any fault. */
  private inspect(text: string): void {
    const { separator, names, header, hasRows } = this;
    const isUndeclared = !hasRows && this.head !== undefined;
    if (this.isOneText) {
      const mayBeHeader = header ? text === header.text : isUndeclared && this.asHeader(text).isCertain;
      if (mayBeHeader && text !== '') throw this.doubtfulHeader(text);
    }
    if (names.length === 1) return;
    if (!hasRows && !header) {
      if (isUndeclared && this.asHeader(text).namedCount > names.length / 2) throw this.doubtfulHeader(text);
      const fault = separator === ',' && !PLAIN_COMMA.test(text) ? this.wrongSeparator(text) : undefined;
      if (fault) throw fault;
    }
    if (this.spaced === false || (this.spaced && header?.isSpaced) || !',;|'.includes(separator)) return;
    const spaced = isSpaced(text, separator);
    if (this.spaced === undefined) this.separateBy(separator, spaced);
    else if (spaced === false) {
      throw new DataError(
        'the rows above have a space after each separator, and this one has not. Put values that start with a space in quotes',
      );
    }
  }

  /** A first line of only words, which does not fit the columns' types, is a header with names of its own. */
  private asWords(text: string, error: unknown): unknown {
    if (!(error instanceof DataError) || error.place.column === undefined || /\d/.test(text)) return error;
    return new DataError(
      `${error.problem}. If this line is a header, set skip.header.line.count to 1`,
      error.place,
    );
  }

  /** For one that fits the columns that are read, as any does that are strings. */
  private hasOwnNames(text: string, line: number): boolean {
    const { head, format, request } = this;
    if (!head) return false;
    const cellsOf = (each: string) => roughCells(each, this.separator);
    const below = head.slice(line, line + SAMPLED_LINES).filter(Boolean);
    const columns = request.columns.map((column) => ({
      name: column.name,
      takes: (cell: string) => parses(format.parser(column), cell),
    }));
    return standsOutAsHeader(cellsOf(text), below.map(cellsOf), columns);
  }

  private doubtfulHeader(text: string, isFirst = !this.hasRows): DataError {
    const advice = isFirst
      ? 'If so, set skip.header.line.count to 1, or else to 0'
      : 'Remove any titles above it, and keep joined files apart';
    return new DataError(`${JSON.stringify(wholeSlice(text, 0, 60))} seems to be a header. ${advice}`);
  }

  /** Without a header, a line of separators is a row of nulls. Programs write a lone null as an empty line. */
  private isEmptyRow(cells: readonly Cell[], text: string): boolean {
    const { origin, format } = this;
    if (cells.length > 1) {
      if (!this.header || (origin === 'us' && this.request.mayLackColumns)) return false;
      if (origin !== 'person') return cells.every((cell) => cell === null);
      return filledWidth(cells) === 0 && text.replaceAll(this.separator, '').trim() === '';
    }
    if (cells[0]?.trim() || text.trim() !== '') return false;
    if (origin === 'person') return !(this.isOneText && format.hasEmptyStrings);
    return this.names.length > 1 && !this.request.mayLackColumns;
  }

  /** The first row may be as wide as the table once was. */
  private widthOf(cells: readonly Cell[], text: string): number {
    const { origin, request } = this;
    const count = this.names.length;
    const isOlderFile = origin !== 'person' && request.mayLackColumns;
    const fault = cells.length === 1 && !isOlderFile ? this.wrongSeparator(text) : undefined;
    if (fault) throw fault;
    if (cells.length < count) return origin !== 'person' || request.mayLackColumns ? cells.length : count;
    return origin !== 'person' || request.mayHaveMoreColumns ? Math.max(count, cells.length) : count;
  }

  private rowOf(cells: readonly Cell[], text: string): Value[] {
    this.hasRows = true;
    const width = (this.width ??= this.widthOf(cells, text));
    if (cells.length < width || (cells.length > width && filledWidth(cells) > width)) {
      const problem = `the row has ${cells.length} cell${cells.length === 1 ? '' : 's'}, not ${width}`;
      const cause = cells.length > width ? 'One may hold the separator' : 'It may have been cut short';
      throw new DataError(`${problem}: ${JSON.stringify(wholeSlice(text, 0, 60))}. ${cause}`);
    }
    const { parsers, positions } = this;
    const { wanted } = this.request;
    const row = new Array<Value>(parsers.length);
    let index = 0;
    try {
      for (; index < parsers.length; index++) {
        const cell = cells[positions[wanted[index]!]!] ?? null;
        row[index] = cell === null ? null : parsers[index]!(cell);
      }
    } catch (error) {
      throw below(this.names[wanted[index]!]!, error);
    }
    this.totals?.take(row, text);
    return row;
  }

  private wrongSeparator(text: string): DataError | undefined {
    const { names, separator, format } = this;
    const fits = (other: string) => other !== separator && roughCells(text, other).length === names.length;
    const isOnly = (other: string) => !text.includes(separator) && text.includes(other);
    // Nobody types the default of TEXTFILE, so there another separator tells even if the count is off.
    const finders = separator === '\x01' && this.origin === 'person' ? [fits, isOnly] : [fits];
    const other = names.length > 1 ? finders.flatMap((each) => COMMON_SEPARATORS.filter(each))[0] : undefined;
    if (other === undefined) return undefined;
    const [found, set] = [JSON.stringify(other), JSON.stringify(separator)];
    const advice = format.hasEmptyStrings ? '. For CSV, use STORED AS CSV' : '';
    return new DataError(
      `the cells seem to be separated by ${found}, but ${format.separatorParameter} is ${set}${advice}`,
    );
  }
}

export async function* readDelimited(request: ReadRequest, format: DelimitedFormat): AsyncGenerator<Batch> {
  const file = new DelimitedFile(request, format);
  for await (const lines of withWholeHead(linesOf(request))) yield { rows: file.rowsOf(lines) };
  file.finish();
}

/** Prints each value of a row, with its column in any error. */
export function cellPrinter(
  columns: readonly Column[],
  printerOf: (column: Column) => (value: Value) => string,
): (row: readonly Value[]) => string[] {
  const printers = columns.map(printerOf);
  return (row) =>
    printers.map((print, index) => {
      try {
        return print(row[index]!);
      } catch (error) {
        throw below(columns[index]!.name, error);
      }
    });
}
