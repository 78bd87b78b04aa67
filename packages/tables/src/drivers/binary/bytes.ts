import { fromTwosComplement, type ByteWriter } from '@schemalog/codecs';

export { ByteReader, ByteWriter, fromTwosComplement, toTwosComplement } from '@schemalog/codecs';
export { uuidText } from '@schemalog/codecs/framing';

/** Up to six bytes fit a number, which is much the faster way. */
export function unscaledFrom(stored: Buffer): number | bigint {
  return stored.length > 0 && stored.length <= 6
    ? stored.readIntBE(0, stored.length)
    : fromTwosComplement(stored);
}

/** A view of what has been written. It holds until the writer's next use. */
export function writtenBy(writer: ByteWriter): Buffer {
  return writer.bytes.subarray(0, writer.pos);
}
