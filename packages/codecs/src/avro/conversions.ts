import { validLogicalType } from '@schemalog/formats';
import type { AvroType } from '@schemalog/formats/avro';
import type { CodecOptions } from '../codec';
import { below, expected, isObject, Misfit } from '../misfit';
import { bigDecimal, decimal, MAX_DECIMAL_DIGITS } from './decimals';
import { date, timeOfDay, timestamp } from './times';
import { uuidText } from '../framing';

/** The meaning of a logical type. Both directions are exact, or throw. */
export interface Conversion {
  /** Two conversions of one family understand each other's values. */
  readonly family: string;
  /** Within a family, equal where the stored form means the same. */
  readonly unit?: number;
  readonly decodedKinds: readonly string[];
  readonly acceptedKinds: readonly string[];
  fromRaw(raw: unknown): unknown;
  toRaw(value: unknown): unknown;
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const DURATION_PARTS = ['months', 'days', 'milliseconds'];

function requireUuid(value: unknown): string {
  if (typeof value !== 'string' || !UUID.test(value)) throw expected('a UUID', value);
  return value;
}

const textUuid: Conversion = {
  family: 'uuid',
  decodedKinds: ['string'],
  acceptedKinds: [],
  fromRaw: (raw) => raw,
  toRaw: requireUuid,
};

export const fixedUuid: Conversion = {
  ...textUuid,
  fromRaw: uuidText,
  toRaw: (value) => Buffer.from(requireUuid(value).replaceAll('-', ''), 'hex'),
};

const duration: Conversion = {
  family: 'duration',
  decodedKinds: ['object'],
  acceptedKinds: [],
  fromRaw: (raw: Buffer) =>
    Object.fromEntries(DURATION_PARTS.map((part, index) => [part, raw.readUInt32LE(4 * index)])),
  toRaw(value) {
    const raw = Buffer.alloc(12);
    for (const [index, part] of DURATION_PARTS.entries()) {
      const amount = isObject(value) ? value[part] : undefined;
      if (typeof amount !== 'number' || amount >>> 0 !== amount)
        throw expected(`a whole number of ${part}`, amount);
      raw.writeUInt32LE(amount, 4 * index);
    }
    const other = Object.keys(value as object).find((key) => !DURATION_PARTS.includes(key));
    if (other !== undefined) throw below(other, new Misfit('a duration has no such part'));
    return raw;
  },
};

const conversions = new Map<string, Conversion>([
  ['big-decimal', bigDecimal],
  ['duration', duration],
  ['date', date],
  ['time-millis', timeOfDay(3)],
  ['time-micros', timeOfDay(6)],
  ['timestamp-millis', timestamp(3, true)],
  ['timestamp-micros', timestamp(6, true)],
  ['timestamp-nanos', timestamp(9, true)],
  ['local-timestamp-millis', timestamp(3, false)],
  ['local-timestamp-micros', timestamp(6, false)],
  ['local-timestamp-nanos', timestamp(9, false)],
]);

/** The specification has readers ignore a logical type that is unknown or does not fit. */
export function conversionFor(
  type: AvroType,
  { logicalTypes, validate }: CodecOptions,
): Conversion | undefined {
  const logical = logicalTypes === false ? undefined : validLogicalType(type);
  const size = type.kind === 'fixed' ? type.size : undefined;
  if (logical?.name === 'uuid') return size ? fixedUuid : validate === false ? undefined : textUuid;
  if (!logical?.decimal) return logical && conversions.get(logical.name);
  const { precision, scale } = logical.decimal;
  return precision <= MAX_DECIMAL_DIGITS ? decimal(precision, scale, size) : undefined;
}
