import { randomBytes } from 'node:crypto';
import { writeSync } from 'node:fs';
import { constants, open, type FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { readAt } from './io';

// The layout is described in docs/internals/fencing.md.

const FORMAT_VERSION = 1;
const AT = { logId: 4, offset: 10, watermark: 16, checksum: 22 };
const WIDE = 6;
const SIZE_BYTES = 26;

export interface End {
  /** The offset after the last batch that was synced. */
  readonly offset: number;
  readonly watermark: number;
}

export function endMarkOf(logPath: string): string {
  return `${logPath}.end`;
}

/**
 * How far a log file is known to have reached, which tells damage from a write that a crash cut off. It is
 * written after each batch is synced, so it is never ahead, and synced before anyone learns of that batch.
 */
export class EndMark {
  private constructor(
    private readonly handle: FileHandle,
    /** Tells this log's gaps from those of another. */
    readonly logId: string,
    /** Undefined if there was no sound mark. */
    public end: End | undefined,
  ) {}

  static async open(logPath: string): Promise<EndMark> {
    const handle = await open(endMarkOf(logPath), constants.O_RDWR | constants.O_CREAT);
    const bytes = await readAt(handle, 0, SIZE_BYTES);
    const isSound =
      bytes.length === SIZE_BYTES &&
      bytes.readUInt32BE(0) === FORMAT_VERSION &&
      bytes.readUInt32BE(AT.checksum) === crc32(bytes.subarray(0, AT.checksum));
    if (!isSound) return new EndMark(handle, randomBytes(WIDE).toString('hex'), undefined);
    return new EndMark(handle, bytes.toString('hex', AT.logId, AT.offset), {
      offset: bytes.readUIntBE(AT.offset, WIDE),
      watermark: bytes.readUIntBE(AT.watermark, WIDE),
    });
  }

  /** It only reaches the page cache. */
  save(end: End): void {
    this.end = end;
    const bytes = Buffer.alloc(SIZE_BYTES);
    bytes.writeUInt32BE(FORMAT_VERSION);
    bytes.write(this.logId, AT.logId, 'hex');
    bytes.writeUIntBE(end.offset, AT.offset, WIDE);
    bytes.writeUIntBE(end.watermark, AT.watermark, WIDE);
    bytes.writeUInt32BE(crc32(bytes.subarray(0, AT.checksum)), AT.checksum);
    writeSync(this.handle.fd, bytes, 0, SIZE_BYTES, 0);
  }

  sync(): Promise<void> {
    return this.handle.datasync();
  }

  close(): Promise<void> {
    return this.sync().finally(() => this.handle.close());
  }
}
