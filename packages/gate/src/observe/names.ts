// Finds which schemas records name, as clients do: in the last id header if there is one, else in the first bytes.
import {
  guidAt,
  ID_HEADER_FIRST_BYTE,
  idAt,
  SCHEMA_ID_HEADERS,
  type RecordPart,
} from '@schemalog/codecs/framing';
import { batchLayout, type FetchedBatch, type Reader, type StoredRecord } from '@schemalog/kafka';

const RECENT_NAMES = 1024;

/** A name is as in a report, such as `value:12`. A null key or value has none. */
export type Visitor = (offset: number, timestamp: number, key?: string, value?: string) => void;

class PartNames {
  readonly header: string;
  private readonly unframed: string;
  /** Records mostly name the same few ids, and must not each make a string. */
  private readonly recent = Array.from({ length: RECENT_NAMES }, () => ({ id: 0, name: '' }));

  constructor(private readonly part: RecordPart) {
    this.header = SCHEMA_ID_HEADERS[part];
    this.unframed = `${part}:unframed`;
  }

  at(bytes: Buffer, at: number, length: number): string {
    const id = idAt(bytes, at, length);
    if (id === undefined) {
      const guid = guidAt(bytes, at, length);
      return guid ? `${this.part}:${guid}` : this.unframed;
    }
    // A small number that was written as a long starts like this.
    if (id <= 0) return this.unframed;
    const slot = this.recent[id % RECENT_NAMES]!;
    if (slot.id !== id) {
      slot.id = id;
      slot.name = `${this.part}:${id}`;
    }
    return slot.name;
  }

  /** Steps over the bytes at the reader, which begin with their length. */
  next(reader: Reader): string | undefined {
    const length = reader.varint();
    return length < 0 ? undefined : this.at(reader.buffer, reader.skip(length), length);
  }

  of(item: Buffer | null): string | undefined {
    return item ? this.at(item, 0, item.length) : undefined;
  }
}

const keys = new PartNames('key');
const values = new PartNames('value');

/** Makes no object for a record, which would cost several times the rest of the work. */
function visitEncoded({ header, reader }: NonNullable<FetchedBatch['encoded']>, visit: Visitor): void {
  const { baseOffset, baseTimestamp, maxTimestamp, recordCount } = header;
  const hasBrokersTime = header.attributes & batchLayout.attribute.logAppendTime;
  for (let left = recordCount; left > 0; left--) {
    const length = reader.varint();
    const end = reader.skip(1) + length; // Attributes, of which records have none.
    const createTime = baseTimestamp + reader.varint();
    const offset = baseOffset + reader.varint();
    const key = keys.next(reader);
    const value = values.next(reader);
    let keyHeader = key;
    let valueHeader = value;
    for (let headers = reader.varint(); headers > 0; headers--) {
      const nameLength = reader.varint();
      const at = reader.skip(nameLength);
      const name =
        reader.buffer[at] === ID_HEADER_FIRST_BYTE && reader.buffer.toString('latin1', at, at + nameLength);
      if (name === keys.header) keyHeader = keys.next(reader) ?? key;
      else if (name === values.header) valueHeader = values.next(reader) ?? value;
      else reader.skip(Math.max(0, reader.varint()));
    }
    if (reader.position !== end) throw new RangeError('a record is not as long as it says');
    visit(offset, hasBrokersTime ? maxTimestamp : createTime, key && keyHeader, value && valueHeader);
  }
}

/** Only Kafka's formats before 0.11 come decoded, and those have no headers. */
function visitDecoded({ offset, timestamp, key, value }: StoredRecord, visit: Visitor): void {
  visit(offset, timestamp, keys.of(key), values.of(value));
}

/** Tells whether the whole batch could be read. */
export function visitNames({ records, encoded, unreadable }: FetchedBatch, visit: Visitor): boolean {
  for (const record of records) visitDecoded(record, visit);
  try {
    if (encoded) visitEncoded(encoded, visit);
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
  return unreadable === undefined;
}
