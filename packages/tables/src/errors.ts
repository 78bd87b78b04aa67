import { wholeSlice } from '@schemalog/formats/excerpt';

/** Where a fault lies. Whoever knows a part adds it on the way out. */
export interface Place {
  readonly file?: string;
  /** Counted from 1, in formats that have lines. */
  readonly line?: number;
  /** Counted from 1, in formats that do not. */
  readonly row?: number;
  /** A column, or a path into one such as `lines[2].price`. */
  readonly column?: string;
}

function printPlace({ file, line, row, column }: Place): string {
  const parts = [
    file,
    line !== undefined ? `line ${line}` : row !== undefined ? `row ${row}` : undefined,
    column === undefined ? undefined : `column ${column}`,
  ];
  return parts.filter((part) => part !== undefined).join(', ');
}

/** The table cannot be read or written as asked. */
export class TableError extends Error {
  override readonly name: string = 'TableError';
}

/** A bad value, row or file: `/data/t/part-0, line 3, column price: expected an int, but got "x".` */
export class DataError extends TableError {
  override readonly name = 'DataError';

  constructor(
    /** In lower case and without a full stop. */
    readonly problem: string,
    readonly place: Place = {},
    options?: ErrorOptions,
  ) {
    const where = printPlace(place);
    super(`${where && `${where}: `}${problem}.`, options);
  }
}

/** Adds what the caller knows to a `DataError`'s place. Any other error is returned as it is. */
export function at(place: Place, error: unknown): unknown {
  if (!(error instanceof DataError)) return error;
  const options = error.cause === undefined ? undefined : { cause: error.cause };
  return new DataError(error.problem, { ...place, ...error.place }, options);
}

/** Puts a column, a field or an index in front of a `DataError`'s path. */
export function below(step: string | number, error: unknown): unknown {
  if (!(error instanceof DataError)) return error;
  const { column = '' } = error.place;
  const head = typeof step === 'number' ? `[${step}]` : step;
  const path = column === '' || column.startsWith('[') ? head + column : `${head}.${column}`;
  return new DataError(error.problem, { ...error.place, column: path });
}

const MAX_SHOWN_CHARS = 60;

function shown(value: unknown): string {
  if (typeof value === 'string') {
    return (
      JSON.stringify(wholeSlice(value, 0, MAX_SHOWN_CHARS)) + (value.length > MAX_SHOWN_CHARS ? '…' : '')
    );
  }
  if (typeof value !== 'object' || value === null) return String(value).slice(0, MAX_SHOWN_CHARS);
  if (value instanceof Uint8Array) return `${value.length} byte(s)`;
  return Array.isArray(value) ? 'an array' : 'an object';
}

export function expected(what: string, value: unknown): DataError {
  return new DataError(`expected ${what}, but got ${shown(value)}`);
}
