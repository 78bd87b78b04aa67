// The wire format: how a record names its schema.
import type { SchemaType } from '@schemalog/formats';
import { ByteReader, ByteWriter } from '@schemalog/codecs';
import {
  GUID_FRAME_BYTES,
  GUID_MAGIC,
  guidAt,
  ID_FRAME_BYTES,
  ID_MAGIC,
  idAt,
  SCHEMA_ID_HEADERS,
  type RecordPart,
} from '@schemalog/codecs/framing';
import { SerializationError } from '../errors';

const MAX_MESSAGE_INDEXES = 100;
const FIRST_MESSAGE: readonly number[] = Object.freeze([0]);

export { SCHEMA_ID_HEADERS, type RecordPart };

type HeaderValue = Buffer | string | null | undefined;

/** Headers as kafkajs has them. */
export type HeaderMap = Record<string, HeaderValue | HeaderValue[]>;

export type RecordHeaders =
  Readonly<HeaderMap> | readonly { readonly key: string; readonly value: HeaderValue }[];

export type SchemaId =
  { readonly id: number; readonly guid?: undefined } | { readonly id?: undefined; readonly guid: string };

export type Frame = SchemaId & {
  readonly location: 'prefix' | 'header';
  /** Present if the schema type was given as `PROTOBUF`. */
  readonly messageIndexes: readonly number[] | undefined;
  /** The payload is `bytes.subarray(payloadStart)`. */
  readonly payloadStart: number;
};

export interface FrameOptions {
  /** `value` if absent. */
  readonly part?: RecordPart;
  readonly headers?: RecordHeaders;
  /** The bytes do not tell whether message indexes follow the id. Only the schema's type does. */
  readonly schemaType?: SchemaType;
  /** Also reads Protobuf from producers that leave the indexes out, such as @kafkajs/confluent-schema-registry. */
  readonly allowMissingIndexes?: boolean;
}

function lastHeader(headers: RecordHeaders, name: string): Buffer | undefined {
  const values = Array.isArray(headers)
    ? (headers as Extract<RecordHeaders, readonly unknown[]>).findLast(({ key }) => key === name)?.value
    : (headers as HeaderMap)[name];
  const value = Array.isArray(values) ? values.at(-1) : values;
  return typeof value === 'string' ? Buffer.from(value) : (value ?? undefined);
}

function unframed(bytes: Buffer, place: string): SerializationError {
  const [magic] = bytes;
  if (magic === undefined) return new SerializationError(`The ${place} is empty, so it names no schema.`);
  if (magic > GUID_MAGIC) {
    const guess = /^[{["]/.test(String.fromCharCode(magic)) ? 'It looks like plain JSON' : 'It was written';
    return new SerializationError(
      `The ${place} starts with the byte 0x${bytes.toString('hex', 0, 1)}, not the magic byte 0 or 1. ` +
        `${guess} without a schema id.`,
    );
  }
  const needed =
    magic === ID_MAGIC ? `a schema id takes ${ID_FRAME_BYTES}` : `a guid takes ${GUID_FRAME_BYTES}`;
  return new SerializationError(`The ${place} is truncated: it has ${bytes.length} byte(s), and ${needed}.`);
}

function readIndexes(reader: ByteReader, place: string, allowMissing: boolean): readonly number[] {
  // A payload starts with a tag, which is at least 8. As a count, that would be four levels of nesting.
  if (allowMissing && (reader.bytes[reader.pos] ?? 8) >= 8) return FIRST_MESSAGE;
  const next = (max: number) => {
    const value = reader.zigzag();
    if (value < 0 || value > max) throw new RangeError();
    return Number(value);
  };
  try {
    return Array.from({ length: next(MAX_MESSAGE_INDEXES) }, () => next(2 ** 31));
  } catch {
    throw new SerializationError(
      `The Protobuf message indexes in the ${place} are missing, truncated or damaged.`,
    );
  }
}

/** Finds which schema a key or value names: in the last id header if there is one, else in its first bytes. */
export function readFrame(bytes: Buffer, options: FrameOptions = {}): Frame {
  const { part = 'value', headers, schemaType, allowMissingIndexes = false } = options;
  const header = headers && lastHeader(headers, SCHEMA_ID_HEADERS[part]);
  const source = header ?? bytes;
  const place = header ? `header ${SCHEMA_ID_HEADERS[part]}` : part;
  let end = source[0] === ID_MAGIC ? ID_FRAME_BYTES : source[0] === GUID_MAGIC ? GUID_FRAME_BYTES : Infinity;
  if (source.length < end) throw unframed(source, place);

  let messageIndexes;
  if (schemaType === 'PROTOBUF' && source[end] === 0) {
    messageIndexes = FIRST_MESSAGE;
    end += 1;
  } else if (schemaType === 'PROTOBUF') {
    const reader = new ByteReader(source, end);
    messageIndexes = readIndexes(reader, place, allowMissingIndexes);
    end = reader.pos;
  }
  const location = header ? 'header' : 'prefix';
  const payloadStart = header ? 0 : end;
  const id = idAt(source, 0, end);
  if (id !== undefined) return { id, location, messageIndexes, payloadStart };
  return { guid: guidAt(source, 0, end)!, location, messageIndexes, payloadStart };
}

/** The bytes that name a schema, for the start of a record or for its header. */
export function writeFrame({ id, guid }: SchemaId, messageIndexes?: readonly number[]): Buffer {
  const writer = new ByteWriter();
  if (guid === undefined) {
    if ((id | 0) !== id || id < 0) throw new SerializationError(`${id} is not a schema id.`);
    writer.raw(Buffer.of(ID_MAGIC, id >>> 24, id >>> 16, id >>> 8, id));
  } else {
    writer.raw(Buffer.concat([Buffer.of(GUID_MAGIC), Buffer.from(guid.replaceAll('-', ''), 'hex')]));
    if (writer.pos !== GUID_FRAME_BYTES) throw new SerializationError(`${guid} is not a guid.`);
  }
  if (messageIndexes) {
    const numbers = messageIndexes.join() === '0' ? [0] : [messageIndexes.length, ...messageIndexes];
    for (const number of numbers) writer.zigzag(number);
  }
  return writer.finish();
}
