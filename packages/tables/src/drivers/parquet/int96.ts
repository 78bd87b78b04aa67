// The timestamp that every Hive, Spark and Trino reads: the nanoseconds of the day, and then its Julian number.
import type { Zone } from '../../conversion/instants';
import { JULIAN_DAY_OF_1970 } from '../binary/calendar';

export const INT96_BYTES = 12;
const SECONDS_PER_DAY = 86_400;
const NANOS_PER_SECOND = 1e9;
const HALF = 2 ** 32;

export function timestampFromInt96(bytes: Buffer, start: number, zone: Zone): string {
  const nanosOfDay = bytes.readUInt32LE(start) + bytes.readInt32LE(start + 4) * HALF;
  const seconds = Math.floor(nanosOfDay / NANOS_PER_SECOND);
  const days = bytes.readInt32LE(start + 8) - JULIAN_DAY_OF_1970;
  return zone.timestamp(days * SECONDS_PER_DAY + seconds, nanosOfDay - seconds * NANOS_PER_SECOND);
}

export function int96Of(timestamp: string, zone: Zone): Buffer {
  const { seconds, nanos } = zone.instant(timestamp);
  const days = Math.floor(seconds / SECONDS_PER_DAY);
  const nanosOfDay = (seconds - days * SECONDS_PER_DAY) * NANOS_PER_SECOND + nanos;
  const bytes = Buffer.allocUnsafe(INT96_BYTES);
  bytes.writeUInt32LE(nanosOfDay % HALF, 0);
  bytes.writeUInt32LE(Math.floor(nanosOfDay / HALF), 4);
  bytes.writeInt32LE(days + JULIAN_DAY_OF_1970, 8);
  return bytes;
}
