// How a record names its schema. An entry of its own, for those who step over records and decode none.
export const ID_MAGIC = 0;
export const GUID_MAGIC = 1;
export const ID_FRAME_BYTES = 5;
export const GUID_FRAME_BYTES = 17;

export type RecordPart = 'key' | 'value';

export const SCHEMA_ID_HEADERS = { key: '__key_schema_id', value: '__value_schema_id' } as const;
/** Tells most other headers from those without making a string. */
export const ID_HEADER_FIRST_BYTE = 0x5f;

/** The id in the `length` bytes from `at` on, if they begin with one. */
export function idAt(bytes: Buffer, at: number, length: number): number | undefined {
  if (length < ID_FRAME_BYTES || bytes[at] !== ID_MAGIC) return undefined;
  return (bytes[at + 1]! << 24) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 8) | bytes[at + 4]!;
}

export function guidAt(bytes: Buffer, at: number, length: number): string | undefined {
  if (length < GUID_FRAME_BYTES || bytes[at] !== GUID_MAGIC) return undefined;
  return uuidText(bytes.subarray(at + 1, at + GUID_FRAME_BYTES));
}

export function uuidText(bytes: Buffer): string {
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
