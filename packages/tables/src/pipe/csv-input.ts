// CSV as people and spreadsheets save it. Its header says which cell is which column.
import { wholeSlice } from '@schemalog/formats/excerpt';
import { cellParser } from '../conversion/accept';
import { declaredMark, DecimalMarks, numericPlaces } from '../conversion/number-text';
import { isTextual } from '../conversion/scalar-text';
import type { Parser } from '../conversion/scalar-text';
import { PLAIN_TIMES } from '../conversion/time-text';
import type { TimeNotation } from '../conversion/time-text';
import type { Column } from '../driver';
import { at, below, DataError } from '../errors';
import { CsvParser, declaredSeparator, isBlank, quoted } from '../text/csv';
import type { Cell, CsvDialect } from '../text/csv';
import {
  cellsAt,
  filledWidth,
  headerStart,
  isAligned,
  isSpaced,
  isTitle,
  matchHeader,
  MAX_TITLE_LINES,
  roughCells,
  separatorOfHeader,
} from '../text/header';
import { unguarded } from '../text/spreadsheet';
import { TotalsCheck } from '../text/totals';
import type { InputRow } from '../write/row-sink';

/** The mark lets a row of nulls be told from an empty row. */
export const PIPE_CSV = { separator: ',', quote: '"', nullMark: '\\N' } as const satisfies CsvDialect;

const MAX_SHOWN_CHARS = 60;

export interface CsvInputOptions {
  /** The table's. */
  readonly parameters?: ReadonlyMap<string, string>;
  readonly times?: TimeNotation;
  /** An apostrophe before a formula belongs to the value. */
  readonly raw?: boolean;
}

export class CsvInput {
  private readonly names: string[];
  private readonly startsLikeHeader: (text: string) => boolean;
  private readonly marks: DecimalMarks;
  private readonly parsers: Parser[];
  private readonly totals: TotalsCheck;
  private readonly plainText: (cell: string) => string;
  private declaredSeparator: string | undefined;
  /** The lines so far that are not the header. */
  private readonly titles: { text: string; line: number }[] = [];
  private parser: CsvParser | undefined;
  private headerText = '';
  private lastText = '';
  /** For each cell, its column. A cell without a name has -1, and must be empty. */
  private header: number[] = [];

  constructor(
    private readonly columns: readonly Column[],
    { parameters = new Map(), times = PLAIN_TIMES, raw }: CsvInputOptions = {},
  ) {
    this.names = columns.map(({ name }) => name);
    this.startsLikeHeader = headerStart(this.names);
    this.marks = new DecimalMarks(declaredMark(parameters));
    this.parsers = columns.map(({ type }) => this.marks.parser(type, cellParser(type, times)));
    this.totals = new TotalsCheck(numericPlaces(columns));
    this.plainText = raw ? (cell) => cell : unguarded;
  }

  /** Where the last row began. */
  get line(): number {
    return this.parser?.line ?? 0;
  }

  /** Shows the lines that are about to be taken. */
  preview(texts: readonly string[]): void {
    const numeric = () => numericPlaces(this.columns).map((column) => this.header.indexOf(column));
    this.marks.lookAhead(() => cellsAt(texts, this.marks.separator, numeric()));
  }

  take(given: string, line: number, ending: string | undefined): InputRow | undefined {
    this.lastText = given;
    const starts = !this.parser?.isInRecord;
    // Files that were joined keep their byte-order marks.
    const text = starts && given[0] === '\uFEFF' ? given.slice(1) : given;
    if (!this.parser) return this.takeAboveRows(text, line);
    if (starts && this.isHeaderAgain(text, line)) return this.takeHeader(text, line);
    const cells = this.parser.take(text, line, ending);
    if (!cells || this.isEmpty(cells, text)) return undefined;
    const row = this.rowOf(cells, this.header);
    try {
      this.totals.take(row, starts ? text : '');
    } catch (error) {
      throw at({ line }, error);
    }
    return row;
  }

  finish(): void {
    if (!this.parser && this.titles.length > 0) throw this.noHeader();
    this.parser?.finish();
    // Among nulls alone, a read that is killed has no other place to stop at.
    if (this.lastText !== PIPE_CSV.nullMark[0]) return;
    const problem = `the input ends in half of ${PIPE_CSV.nullMark}, so it was cut off. Put a lone backslash in quotes`;
    throw new DataError(problem, { line: this.line });
  }

  private separatorOf(text: string): string {
    return this.declaredSeparator ?? separatorOfHeader(text, this.names, this.marks.separator);
  }

  /** How many cells a line fills, and how many columns they name. */
  private survey(text: string): { filled: number; named: number } {
    const cells = roughCells(text, this.separatorOf(text)).filter(Boolean);
    return { filled: cells.length, named: new Set([-1, ...matchHeader(cells, this.names)]).size - 1 };
  }

  private takeAboveRows(text: string, line: number): undefined {
    const { titles } = this;
    const declared = declaredSeparator(text);
    this.declaredSeparator ??= declared;
    if (declared !== undefined || /^[\s,;|]*$/.test(text)) return;
    const { filled, named } = this.survey(text);
    if (named === 0 || (named < filled && filled < this.names.length && named * 2 < filled)) {
      if (titles.push({ text, line }) > MAX_TITLE_LINES) throw this.noHeader();
      return;
    }
    const separator = this.separatorOf(text);
    const width = filledWidth(roughCells(text, separator));
    // Above a single column, only an empty line tells a title from a value.
    const isSetOff = width === 1 && line - (titles.at(-1)?.line ?? 0) > 1;
    if (!isSetOff && !titles.every((title) => isTitle(title.text, text, separator))) throw this.noHeader();
    this.takeHeader(text, line);
  }

  private noHeader(): DataError {
    const { text, line } = this.titles[0]!;
    const shown = JSON.stringify(wholeSlice(text, 0, MAX_SHOWN_CHARS));
    return new DataError(
      `the first line must be a header, or a title above one, but it is ${shown}. The columns are: ${this.names.join(', ')}`,
      { line },
    );
  }

  /** As where files were joined. A row that spells the header has its first cell in quotes. */
  private isHeaderAgain(text: string, line: number): boolean {
    if (text !== this.headerText && !this.startsLikeHeader(text)) return false;
    const { filled, named } = this.survey(text);
    const isLone = this.header.filter((column) => column !== -1).length === 1;
    if (named < filled || named < (isLone ? 1 : 2)) return false;
    const cells = roughCells(text, this.separatorOf(text));
    if (text !== this.headerText && filled < cells.length) return false;
    const allQuoted = cells.map((cell) => quoted(cell.trim(), PIPE_CSV)).join(this.separatorOf(text));
    if (text.startsWith('"') && text !== this.headerText && (isLone || text !== allQuoted)) return false;
    if (named > 1 || !isTextual(this.columns[Math.max(...this.header)]!.type)) return true;
    if (text !== this.headerText) return false;
    throw new DataError(
      `${text} may be a value or the header again. Remove it, or quote only one of the two`,
      { line },
    );
  }

  private takeHeader(text: string, line: number): undefined {
    const separator = (this.marks.separator = this.separatorOf(text));
    this.parser = new CsvParser({
      ...PIPE_CSV,
      separator,
      spaced: isSpaced(text, separator),
      aligned: isAligned(text, separator),
    });
    const cells = this.parser.take(text, line);
    if (!cells) throw new DataError('the header opens a quote that its line does not close', { line });
    this.headerText = text;
    this.header = this.headerOf(cells.map((cell) => cell && unguarded(cell)));
  }

  private isEmpty(cells: readonly Cell[], text: string): boolean {
    if (isBlank(cells)) return !text.includes(PIPE_CSV.nullMark);
    return filledWidth(cells) === 0 && text.replaceAll(this.marks.separator, '').trim() === '';
  }

  private headerOf(cells: readonly Cell[]): number[] {
    const header = matchHeader(cells, this.names);
    const fault = (problem: string) => new DataError(problem, { line: this.line });
    const known = this.names.join(', ');
    header.forEach((column, position) => {
      const name = cells[position] && wholeSlice(cells[position].trim(), 0, MAX_SHOWN_CHARS);
      if (column === -1 && name)
        throw fault(`the header names ${JSON.stringify(name)}, which is none of the columns: ${known}`);
      if (column !== -1 && header.indexOf(column) !== position)
        throw fault(`the header names ${this.names[column]} twice`);
    });
    return header;
  }

  private rowOf(cells: readonly Cell[], header: readonly number[]): InputRow {
    const { line } = this;
    const stray = cells.findIndex((cell, position) => cell?.trim() && (header[position] ?? -1) === -1);
    if (stray !== -1) {
      const problem = `cell ${stray + 1} has no name in the header. Put a value that holds the separator in quotes`;
      throw new DataError(problem, { line });
    }
    const row: InputRow = new Array<undefined>(this.names.length);
    header.forEach((column, position) => {
      if (column === -1) return;
      const cell = cells[position];
      try {
        if (cell === undefined)
          throw new DataError(`the row ends after ${cells.length} cell(s), before this one`);
        row[column] = cell === null ? null : this.parsers[column]!(this.plainText(cell));
      } catch (error) {
        throw at({ line }, below(this.names[column]!, error));
      }
    });
    return row;
  }
}
