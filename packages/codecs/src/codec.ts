import type { SchemaType } from '@schemalog/formats';
import type { Numeric } from './numbers';

/** JSON in which a number that a double would round is a `bigint` or an `ExactNumber`. See `parseExactJson` and `stringifyExactJson`. */
export type Json = null | boolean | Numeric | string | Json[] | { [key: string]: Json };

export interface CodecOptions {
  /** How 64-bit integers of Avro and Protobuf are decoded. `auto`, the default: a number if that is exact. */
  readonly longs?: 'auto' | 'bigint';
  /** `false` leaves Avro's logical types as their underlying values. */
  readonly logicalTypes?: boolean;
  /**
   * `tagged` decodes an Avro union of several branches besides null as `{ tag, value }`, where `tag` counts those
   * branches from 0. Such values cannot be encoded.
   */
  readonly unions?: 'natural' | 'tagged';
  /** `ignore` has Avro's encoder leave out properties that are not fields, which it otherwise refuses. A list names the only ones. */
  readonly extraProperties?: 'refuse' | 'ignore' | readonly string[];
  /** `declared` has `toJson` name Protobuf's fields as the schema does. */
  readonly jsonNames?: 'camelCase' | 'declared';
  /** `false` skips the check against a JSON Schema, and that of an Avro string that is a `uuid`. */
  readonly validate?: boolean;
  /** Refuses to decode JSON in which an object has a key twice. Otherwise its last value counts, as in Java. */
  readonly uniqueKeys?: boolean;
  /** Bounds that check, which alternatives within alternatives can make slow. Set it for untrusted data. */
  readonly validationTimeoutMs?: number;
}

/** Turns the values of one type into bytes and back. Fails with `SerializationError`. */
export interface Codec {
  readonly schemaType: SchemaType;
  /** The name that the record strategies use. */
  readonly recordName: string | undefined;
  /** Protobuf only: the way to the message within its file. */
  readonly messageIndexes?: readonly number[];
  /** Returns the prefix and the payload in one buffer. */
  encode(value: unknown, prefix?: Buffer): Buffer;
  /** Reads from `start` to the end. Time and memory are bounded by the number of bytes. */
  decode(bytes: Buffer, start?: number): unknown;
  /** `fromJson` gives the value back without loss. */
  toJson(value: unknown): Json;
  fromJson(json: Json): unknown;
}

export interface CompiledSchema {
  readonly schemaType: SchemaType;
  /** A Protobuf message is chosen by name or by indexes, and is the first by default. Others have one codec. */
  codec(message?: string | readonly number[]): Codec;
  /** A codec of this schema that decodes what `writer` encoded. */
  reading(writer: Codec): Codec;
}

export const NO_BYTES: Buffer = Buffer.alloc(0);
