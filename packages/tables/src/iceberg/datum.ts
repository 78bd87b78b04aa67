// Values in the form that Iceberg's files store, and their types in the terms of `values.ts`.
import type { HiveType } from '@schemalog/catalog';
import type { Type } from '@schemalog/catalog/iceberg';
import { UTC } from '../conversion/instants';
import { fromTwosComplement, toTwosComplement, uuidText } from '../drivers/binary/bytes';
import { damaged } from '../drivers/binary/faults';
import { TableError } from '../errors';
import { dateFromDays, decimalFromUnscaled, floatValue } from '../scalars';
import type { Value } from '../values';

/** A number wherever that is exact, so that equal values are `===`. */
export type Integer = number | bigint;

/** A date is its days, a time its microseconds, a decimal its digits, and a UUID its bytes. */
export type Scalar = boolean | Integer | string | Buffer;

/** A struct is its fields in order, a list its elements, and a map its `[key, value]` pairs. */
export type Datum = null | Scalar | Datum[];

const HIVE_KINDS = {
  boolean: 'boolean',
  int: 'int',
  long: 'bigint',
  float: 'float',
  double: 'double',
  date: 'date',
  time: 'string',
  timestamp: 'timestamp',
  timestamptz: 'timestamp with local time zone',
  string: 'string',
  uuid: 'string',
  fixed: 'binary',
  binary: 'binary',
} as const;

export interface Primitive {
  readonly kind: keyof typeof HIVE_KINDS | 'decimal';
  /** Of `fixed`, `uuid` and `decimal`. */
  readonly sizeBytes: number;
  readonly precision: number;
  readonly scale: number;
  /** Of times. */
  readonly ticksPerSecond: number;
}

export function narrow(integer: Integer): Integer {
  const number = Number(integer);
  return Number.isSafeInteger(number) ? number : integer;
}

export function primitiveOf(type: string): Primitive {
  const [, name = '', nanos, first = 0, second = 0] =
    /^([a-z]+)(_ns)?(?:[([]\s*(\d+)(?:,\s*(\d+))?\s*[)\]])?$/.exec(type) ?? [];
  if (name !== 'decimal' && !Object.hasOwn(HIVE_KINDS, name))
    throw new TableError(`Iceberg's type ${type} is not supported. Use an engine such as Spark or Trino.`);
  const size = Number(first);
  return {
    kind: name as Primitive['kind'],
    sizeBytes: name === 'uuid' ? 16 : name === 'decimal' ? Math.ceil((size * Math.log2(10) + 1) / 8) : size,
    precision: size,
    scale: Number(second),
    ticksPerSecond: nanos ? 1e9 : 1e6,
  };
}

export function hiveTypeOf(type: Type): HiveType {
  if (typeof type === 'string') {
    const { kind, precision, scale } = primitiveOf(type);
    return kind === 'decimal' ? { kind, precision, scale } : { kind: HIVE_KINDS[kind] };
  }
  if (type.type === 'list') return { kind: 'array', element: hiveTypeOf(type.element) };
  if (type.type === 'map') return { kind: 'map', key: hiveTypeOf(type.key), value: hiveTypeOf(type.value) };
  if (new Set(type.fields.map(({ name }) => name.toLowerCase())).size < type.fields.length)
    throw new TableError(
      'The table has fields whose names differ only in case. Use an engine such as Spark.',
    );
  return { kind: 'struct', fields: type.fields.map(({ name, type }) => ({ name, type: hiveTypeOf(type) })) };
}

export function valueOf({ kind, scale, ticksPerSecond }: Primitive, scalar: Scalar): Value {
  const clock = () => UTC.timestampOfTicks(scalar as Integer, ticksPerSecond);
  switch (kind) {
    case 'long':
      return BigInt(scalar as Integer);
    case 'float':
      return floatValue(scalar as number);
    case 'decimal':
      return decimalFromUnscaled(scalar as Integer, scale);
    case 'date':
      return dateFromDays(scalar as number);
    case 'time':
      return clock().slice(11);
    case 'timestamp':
      return clock();
    case 'timestamptz':
      return `${clock()}Z`;
    case 'uuid':
      return uuidText(scalar as Buffer);
    default:
      return scalar;
  }
}

/** By code point, which is the order of UTF-8. JavaScript's own puts emoji before U+E000. */
function isTextBefore(a: string, b: string): boolean {
  const length = Math.min(a.length, b.length);
  let at = 0;
  while (at < length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return at === length ? a.length < b.length : a.codePointAt(at)! < b.codePointAt(at)!;
}

/** For two values of one type, neither of them NaN. */
export function isBefore(a: Scalar, b: Scalar): boolean {
  if (typeof a === 'string') return isTextBefore(a, b as string);
  if (typeof a === 'object') return a.compare(b as Buffer) < 0;
  return a < b || (a === 0 && Object.is(a, -0) && Object.is(b, 0));
}

/** The specification's "single-value serialization", in which manifests hold bounds. */
export function boundBytes({ kind }: Primitive, scalar: Scalar): Buffer {
  if (typeof scalar === 'boolean') return Buffer.of(Number(scalar));
  if (typeof scalar === 'string' || typeof scalar === 'object') return Buffer.from(scalar);
  if (kind === 'decimal') return toTwosComplement(BigInt(scalar));
  const bytes = Buffer.alloc(kind === 'int' || kind === 'date' || kind === 'float' ? 4 : 8);
  if (kind === 'float') bytes.writeFloatLE(scalar as number);
  else if (kind === 'double') bytes.writeDoubleLE(scalar as number);
  else if (bytes.length === 4) bytes.writeInt32LE(scalar as number);
  else bytes.writeBigInt64LE(BigInt(scalar));
  return bytes;
}

/** A bound that is older than a promotion of its column still has four bytes. */
export function boundFrom({ kind }: Primitive, bytes: Buffer): Scalar {
  const sized = (...sizes: number[]) => {
    if (sizes.includes(bytes.length)) return bytes;
    throw damaged(`a bound of type ${kind} has ${bytes.length} bytes`);
  };
  switch (kind) {
    case 'boolean':
      return sized(1).readUInt8() !== 0;
    case 'float':
    case 'double':
      return sized(4, 8).length === 4 ? bytes.readFloatLE() : bytes.readDoubleLE();
    case 'decimal':
      return narrow(fromTwosComplement(bytes));
    case 'string':
      return bytes.toString();
    case 'uuid':
    case 'fixed':
    case 'binary':
      return bytes;
    default:
      return sized(4, 8).length === 4 ? bytes.readInt32LE() : narrow(bytes.readBigInt64LE());
  }
}

/** Bytes may be a view that would keep a whole fetch alive. */
export function kept(scalar: Scalar): Scalar {
  return typeof scalar === 'object' ? Buffer.from(scalar) : scalar;
}

/** What is known of some values of one column. The bounds leave out NaN. */
export class Statistics {
  values = 0;
  nulls = 0;
  nans = 0;
  lower: Scalar | undefined;
  upper: Scalar | undefined;

  include(scalar: Scalar): void {
    if (scalar !== scalar) this.nans++;
    else if (this.lower === undefined) this.lower = this.upper = kept(scalar);
    else if (isBefore(this.upper!, scalar)) this.upper = kept(scalar);
    else if (isBefore(scalar, this.lower)) this.lower = kept(scalar);
  }

  merge({ values, nulls, nans, lower, upper }: Statistics): void {
    this.values += values;
    this.nulls += nulls;
    this.nans += nans;
    if (lower !== undefined) this.include(lower);
    if (upper !== undefined) this.include(upper);
  }
}
