// A partition spec: from rows to partitions, and from a partition back to the values that it can hold.
import type { PartitionField, PartitionSpec, Schema, StructType } from '@schemalog/catalog/iceberg';
import { DataError, TableError } from '../errors';
import { dateFromDays } from '../scalars';
import { printScalar } from '../conversion/scalar-text';
import { boundBytes, kept, narrow, primitiveOf, valueOf } from './datum';
import type { Datum, Integer, Primitive, Scalar } from './datum';

export const TIME_UNITS = ['hour', 'day', 'month', 'year'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

const MS_PER_HOUR = 3_600_000;
const MS_PER_DAY = 86_400_000;
const NAME_CHARS: Record<TimeUnit, number> = { hour: 13, day: 10, month: 7, year: 4 };
const [INT, LONG, DATE] = [primitiveOf('int'), primitiveOf('long'), primitiveOf('date')];

/** One value for each field of a spec. */
export type Tuple = readonly (Scalar | null)[];

export interface BoundPartitionField extends PartitionField {
  /** The places of the source's column, and of the fields that lead to it. */
  readonly path: readonly number[];
  readonly source: Primitive;
  readonly result: Primitive;
  /** If each value stands for a stretch of time. */
  readonly unit: TimeUnit | undefined;
}

/** Whole units since 1970, in UTC. */
export function unitsAt(unit: TimeUnit, ms: number): number {
  if (unit === 'hour' || unit === 'day') return Math.floor(ms / (unit === 'hour' ? MS_PER_HOUR : MS_PER_DAY));
  const date = new Date(ms);
  const years = date.getUTCFullYear() - 1970;
  if (Number.isNaN(years)) throw new DataError('the time is too far from 1970 to have a partition');
  return unit === 'year' ? years : years * 12 + date.getUTCMonth();
}

function startMs(unit: TimeUnit, units: number): number {
  if (unit === 'hour' || unit === 'day') return units * (unit === 'hour' ? MS_PER_HOUR : MS_PER_DAY);
  return Date.UTC(1970, unit === 'year' ? 12 * units : units);
}

/** As Iceberg names a partition: `2026-01-31-23`, `2026-01-31`, `2026-01` or `2026`. */
export function printUnits(unit: TimeUnit, units: number): string {
  const ms = startMs(unit, units);
  const hour = String(new Date(ms).getUTCHours()).padStart(2, '0');
  return `${dateFromDays(Math.floor(ms / MS_PER_DAY))}-${hour}`.slice(0, NAME_CHARS[unit]);
}

function floorTo(value: Integer, width: number): Integer {
  if (typeof value === 'number' && Math.abs(value) < 2 ** 52)
    return value - (((value % width) + width) % width);
  const [big, step] = [BigInt(value), BigInt(width)];
  return narrow(big - (((big % step) + step) % step));
}

/** MurmurHash3, x86, 32 bits, with the seed 0. */
function murmur3(bytes: Buffer): number {
  const rotate = (word: number, bits: number) => (word << bits) | (word >>> (32 - bits));
  const scramble = (word: number) => Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
  const rest = bytes.length & 3;
  let hash = 0;
  for (let at = 0; at < bytes.length - rest; at += 4)
    hash = (Math.imul(rotate(hash ^ scramble(bytes.readInt32LE(at)), 13), 5) + 0xe6546b64) | 0;
  if (rest > 0) hash ^= scramble(bytes.readUIntLE(bytes.length - rest, rest));
  hash ^= bytes.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

const widthOf = (transform: string, name: string) =>
  Number(new RegExp(`^${name}\\[(\\d+)\\]$`).exec(transform)?.[1]);

function transformer({ transform, source, unit }: BoundPartitionField): (value: Scalar) => Scalar | null {
  if (transform === 'identity') return kept;
  if (transform === 'void') return () => null;
  if (unit && source.kind === 'date') return (days) => unitsAt(unit, (days as number) * MS_PER_DAY);
  const perMs = source.ticksPerSecond / 1000;
  if (unit) {
    return (ticks) => {
      const whole = floorTo(ticks as Integer, perMs);
      const units = unitsAt(unit, typeof whole === 'number' ? whole / perMs : Number(whole / BigInt(perMs)));
      if (units === (units | 0)) return units;
      throw new DataError('the time is too far from 1970 to have a partition');
    };
  }
  const [buckets, width] = [widthOf(transform, 'bucket'), widthOf(transform, 'truncate')];
  const hashed = source.kind === 'int' || source.kind === 'date' ? LONG : source;
  if (buckets) return (value) => (murmur3(boundBytes(hashed, value)) & 0x7fffffff) % buckets;
  if (!width) throw new TableError(`The partition transform ${transform} is not supported.`);
  if (source.kind === 'string')
    return (text) => [...(text as string).slice(0, 2 * width)].slice(0, width).join('');
  if (source.kind === 'binary') return (bytes) => Buffer.from((bytes as Buffer).subarray(0, width));
  const bits = { int: 32, long: 64 }[source.kind as string];
  // The least values wrap around, as they do in Java.
  return (value) => {
    const floor = floorTo(value as Integer, width);
    return bits && floor < -(2 ** 30) ? narrow(BigInt.asIntN(bits, BigInt(floor))) : floor;
  };
}

function locate({ fields }: StructType, id: number): { path: number[]; type: string } | undefined {
  for (const [index, field] of fields.entries()) {
    const { type } = field;
    if (field.id === id && typeof type === 'string') return { path: [index], type };
    const inner = typeof type !== 'string' && type.type === 'struct' ? locate(type, id) : undefined;
    if (inner) return { ...inner, path: [index, ...inner.path] };
  }
  return undefined;
}

/** A field whose column has been dropped has an empty path. */
export function bindSpec(spec: PartitionSpec, schema: Schema): BoundPartitionField[] {
  return spec.fields.map((field) => {
    const { transform } = field;
    const { path = [], type = 'int' } = locate(schema, field['source-id']) ?? {};
    const source = primitiveOf(type);
    const named = TIME_UNITS.find((unit) => unit === transform);
    const result = named === 'day' ? DATE : named || transform.startsWith('bucket') ? INT : source;
    const unit = named ?? (transform === 'identity' && source.kind === 'date' ? 'day' : undefined);
    return { ...field, path, source, result, unit };
  });
}

export function partitioner(fields: readonly BoundPartitionField[]): (row: readonly Datum[]) => Tuple {
  const parts = fields.map((field) => {
    const transform = transformer(field);
    return (row: readonly Datum[]) => {
      let value = field.path.length > 0 ? (row as Datum) : null;
      for (const index of field.path) value = (value as Datum[] | null)?.[index] ?? null;
      return value === null ? null : transform(value as Scalar);
    };
  });
  return (row) => parts.map((part) => part(row));
}

/** Equal exactly for equal tuples of one spec. */
export function tupleKey(tuple: Tuple): string {
  const keyOf = (value: Scalar | null) =>
    typeof value === 'string' ? JSON.stringify(value) : printScalar(value);
  return tuple.map((value) => (value === null ? '?' : keyOf(value))).join();
}

/** Such as `day=2026-01-01/country=de`, for people. */
export function printTuple(fields: readonly BoundPartitionField[], tuple: Tuple): string {
  const print = ({ unit, result }: BoundPartitionField, value: Scalar | null) => {
    try {
      if (value === null) return 'null';
      return unit ? printUnits(unit, value as number) : printScalar(valueOf(result, value));
    } catch {
      // A time beyond the year 9999.
      return printScalar(value);
    }
  };
  return fields.map((field, index) => `${field.name}=${print(field, tuple[index] ?? null)}`).join('/');
}

/** Bounds on the source's values in the partitions from `lower` to `upper`, as far as they tell any. */
export function sourceBounds(field: BoundPartitionField, lower: Scalar, upper: Scalar): [Scalar?, Scalar?] {
  const { transform, source, unit } = field;
  if (transform === 'identity') return [lower, upper];
  if (unit) {
    // Before Iceberg 0.11, times before 1970 went one partition too late.
    const first = Number(lower) - Number(Number(lower) <= 0);
    const [start, end] = [startMs(unit, first), startMs(unit, Number(upper) + 1)];
    if (Number.isNaN(start + end)) return [];
    if (source.kind === 'date') return [Math.floor(start / MS_PER_DAY), Math.ceil(end / MS_PER_DAY) - 1];
    const perMs = BigInt(source.ticksPerSecond / 1000);
    return [BigInt(start) * perMs, BigInt(end) * perMs - 1n];
  }
  const width = widthOf(transform, 'truncate');
  if (!width || !['string', 'int', 'long', 'decimal'].includes(source.kind)) return [];
  if (source.kind === 'string') return [lower];
  const last = BigInt(upper as Integer) + BigInt(width - 1);
  const bits = { int: 32, long: 64 }[source.kind as string];
  return bits && BigInt.asIntN(bits, last) !== last ? [] : [lower, narrow(last)];
}
