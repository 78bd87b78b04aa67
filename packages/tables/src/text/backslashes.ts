// Spark and we escape with a backslash in CSV. Hive's writer and spreadsheets do not, and to them `"C:\"` is a path.
import { wholeSlice } from '@schemalog/formats/excerpt';
import { DataError } from '../errors';
import { CsvParser } from './csv';
import type { Cell, CsvDialect } from './csv';

type Outcome = Cell[] | DataError | undefined;

function attempt(parser: CsvParser, text: string, line: number, ending?: string): Outcome {
  try {
    return parser.take(text, line, ending);
  } catch (error) {
    if (error instanceof DataError) return error;
    throw error;
  }
}

/** Reads a record with and without the escape character, and takes the reading that the file bears out. */
export class EitherCsvParser {
  line = 0;
  private readonly plain: CsvParser;
  private readonly escaping: CsvParser;
  /** Those that are within a record. */
  private open: CsvParser[] = [];
  /** What the table says, or else what earlier records showed. */
  private likely: CsvParser | undefined;

  constructor(
    private readonly dialect: CsvDialect & { readonly escape: string },
    private readonly escapes: boolean | undefined,
  ) {
    this.plain = new CsvParser({ ...dialect, escape: undefined });
    this.escaping = new CsvParser(dialect);
    if (escapes !== undefined) this.likely = escapes ? this.escaping : this.plain;
  }

  take(text: string, line: number, ending?: string): Cell[] | undefined {
    const { plain, escaping, open } = this;
    if (open.length === 0) this.line = line;
    this.open = [];
    const one = attempt(open[0] ?? plain, text, line, ending);
    if (open.length === 1) return this.follow(open[0]!, one);
    if (open.length === 0 && Array.isArray(one) && !text.includes(this.dialect.escape)) return one;
    const other = attempt(escaping, text, line, ending);
    if (!one && !other) {
      this.open = [plain, escaping];
      return undefined;
    }
    const chosen = this.choose(one, other);
    (chosen === plain ? escaping : plain).abandon();
    return this.follow(chosen, chosen === plain ? one : other);
  }

  get isInRecord(): boolean {
    return this.open.length > 0;
  }

  finish(): void {
    this.open[0]?.finish();
  }

  private follow(parser: CsvParser, outcome: Outcome): Cell[] | undefined {
    if (outcome instanceof DataError) throw outcome;
    if (!outcome) this.open = [parser];
    return outcome;
  }

  private choose(one: Outcome, other: Outcome): CsvParser {
    const { plain, escaping } = this;
    if (one instanceof DataError) return other instanceof DataError ? plain : this.shown(escaping);
    // Whoever escapes leaves no escape character alone.
    if (other instanceof DataError || escaping.hasLoneEscape) return this.shown(plain);
    if (!one || !other) return this.likely ?? this.shown(one ? plain : escaping);
    const differing = one.findIndex((cell, index) => cell !== other[index]);
    if (differing === -1 || this.likely) return this.likely ?? plain;
    const [kept, unescaped] = [one, other].map(
      (cells) => cells[differing] && wholeSlice(cells[differing], 0, 60),
    );
    throw new DataError(
      `cell ${differing + 1} may be ${kept} or ${unescaped}. Set escapeChar to a backslash if the file escapes with one, or else to a double quote`,
      { line: this.line },
    );
  }

  private shown(parser: CsvParser): CsvParser {
    if (!this.escapes) this.likely = parser;
    return parser;
  }
}
