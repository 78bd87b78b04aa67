import { ID_HEADER_FIRST_BYTE, idAt, SCHEMA_ID_HEADERS, type RecordPart } from '@schemalog/codecs/framing';
import type { RecordChecker } from './record';

const schemaHeaders = new Set<string>(Object.values(SCHEMA_ID_HEADERS));
/** Fails every comparison, so that damage needs no test of its own. */
const unreadable = NaN;

/**
 * The fast path: steps over records without allocating, to see whether each begins with an id that is already
 * known to pass. It refuses nothing. Whatever it doubts goes to the full check.
 */
export class Skim {
  private position = 0;
  private readonly checksKeys: boolean;
  private readonly lastPassed = { key: unreadable, value: unreadable };

  constructor(
    private readonly bytes: Buffer,
    private readonly topic: string,
    private readonly checker: RecordChecker,
  ) {
    this.checksKeys = checker.rules.keyStrategy !== undefined;
  }

  allPass(recordCount: number): boolean {
    for (let left = recordCount; left > 0; left--) if (!this.recordPasses()) return false;
    return this.position === this.bytes.length;
  }

  private recordPasses(): boolean {
    const length = this.varint();
    const recordEnd = this.position + length;
    if (!(length > 0 && recordEnd <= this.bytes.length)) return false;
    this.position += 1; // Attributes.
    this.skipVarint(); // Timestamp.
    this.skipVarint(); // Offset.
    if (this.checksKeys) {
      if (!this.itemPasses('key')) return false;
    } else {
      this.skipBytes();
    }
    return this.itemPasses('value') && this.lacksSchemaHeaders(recordEnd) && this.position === recordEnd;
  }

  private itemPasses(part: RecordPart): boolean {
    const length = this.varint();
    if (length === -1) return true;
    const { bytes, position: at } = this;
    const id = at + length <= bytes.length ? idAt(bytes, at, length) : undefined;
    if (id === undefined) return false;
    this.position += length;
    if (id === (part === 'key' ? this.lastPassed.key : this.lastPassed.value)) return true;
    this.lastPassed[part] = id;
    return this.checker.passesById(this.topic, part, id);
  }

  private lacksSchemaHeaders(recordEnd: number): boolean {
    let left = this.varint();
    for (; left > 0 && this.position < recordEnd; left--) {
      const length = this.varint();
      const start = this.position;
      if (!(length >= 0)) return false;
      this.position += length;
      if (
        this.bytes[start] === ID_HEADER_FIRST_BYTE &&
        schemaHeaders.has(this.bytes.toString('latin1', start, this.position))
      ) {
        return false;
      }
      this.skipBytes();
    }
    return left === 0;
  }

  private skipBytes(): void {
    const length = this.varint();
    if (length !== -1) this.position += length >= 0 ? length : unreadable;
  }

  private skipVarint(): void {
    while (this.bytes[this.position++]! >= 0x80);
  }

  /** Up to four bytes, which is 128 MiB. */
  private varint(): number {
    let zigzag = 0;
    for (let shift = 0; shift < 28 && this.position < this.bytes.length; shift += 7) {
      const byte = this.bytes[this.position++]!;
      zigzag |= (byte & 0x7f) << shift;
      if (byte < 0x80) return (zigzag >>> 1) ^ -(zigzag & 1);
    }
    return unreadable;
  }
}
