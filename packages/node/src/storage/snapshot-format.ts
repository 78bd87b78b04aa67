// A snapshot's bytes: frames of a length, a running CRC-32 and a body, ended by an empty one. The first is JSON.
import { createCipheriv, createDecipheriv, hkdfSync, randomUUID, type KeyObject } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { SnapshotHeader } from '../cluster/cluster-node';

/** Of the frames after the first. That one must stay readable, since it is what shows a loss. */
const FORMAT = 1;
const PREFIX_BYTES = 8;
const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const IV_BYTES = 12;
const TAG_BYTES = 16;
const KEY_ID_BYTES = 8;
const DAMAGED = 'it is cut short or damaged';

export interface Source {
  readonly topic: string;
  readonly brokers: readonly string[];
}

interface FileHeader extends SnapshotHeader, Source {
  readonly format: number;
  /** Gives each file a key of its own, so that a frame's number can be its IV. */
  readonly salt: string;
  /** Present if the other frames are encrypted. */
  readonly keyId?: string;
}

class FrameCipher {
  readonly keyId: string;
  private readonly key: Buffer;
  private frames = 0;

  constructor(secret: KeyObject, salt: string) {
    const derived = Buffer.from(hkdfSync('sha256', secret, salt, 'snapshot', KEY_BYTES + KEY_ID_BYTES));
    this.key = derived.subarray(0, KEY_BYTES);
    this.keyId = derived.toString('hex', KEY_BYTES);
  }

  encrypt(frame: Buffer): Buffer {
    const cipher = createCipheriv(CIPHER, this.key, this.nextIv());
    return Buffer.concat([cipher.update(frame), cipher.final(), cipher.getAuthTag()]);
  }

  decrypt(sealed: Buffer): Buffer {
    const decipher = createDecipheriv(CIPHER, this.key, this.nextIv(), { authTagLength: TAG_BYTES });
    const frame = decipher.setAuthTag(sealed.subarray(-TAG_BYTES)).update(sealed.subarray(0, -TAG_BYTES));
    decipher.final();
    return frame;
  }

  private nextIv(): Buffer {
    const iv = Buffer.alloc(IV_BYTES);
    iv.writeUInt32BE(this.frames++);
    return iv;
  }
}

function* framesOf(descriptor: number): Generator<Buffer, undefined> {
  const { size } = fstatSync(descriptor);
  let position = 0;
  const read = (length: number) => {
    if (position + length > size) throw new Error(DAMAGED);
    const bytes = Buffer.allocUnsafe(length);
    position += readSync(descriptor, bytes, 0, length, position);
    return bytes;
  };
  for (let checksum = 0; ;) {
    const prefix = read(PREFIX_BYTES);
    const frame = read(prefix.readUInt32BE(0));
    if (frame.length > 0) checksum = crc32(frame, checksum);
    if (checksum !== prefix.readUInt32BE(4)) throw new Error('it is damaged');
    if (frame.length === 0) return;
    yield frame;
  }
}

/** An empty frame is left out, and lets other work run. */
export async function writeSnapshot(
  file: FileHandle,
  header: SnapshotHeader & Source,
  frames: Iterable<Buffer>,
  secret: KeyObject | undefined,
): Promise<void> {
  let checksum = 0;
  const write = (frame: Buffer) => {
    const prefix = Buffer.alloc(PREFIX_BYTES);
    if (frame.length > 0) checksum = crc32(frame, checksum);
    prefix.writeUInt32BE(frame.length, 0);
    prefix.writeUInt32BE(checksum, 4);
    return file.appendFile(Buffer.concat([prefix, frame]));
  };
  const salt = randomUUID();
  const cipher = secret && new FrameCipher(secret, salt);
  const first: FileHeader = { format: FORMAT, ...header, salt, keyId: cipher?.keyId };
  await write(Buffer.from(JSON.stringify(first)));
  for (const frame of frames) await (frame.length > 0 ? write(cipher?.encrypt(frame) ?? frame) : nextTurn());
  await write(Buffer.alloc(0));
  await file.sync();
}

/** Holds the file open, whatever becomes of its name. */
export class SnapshotReader {
  readonly header: FileHeader;
  /** The one that opens it. */
  readonly secret: KeyObject | undefined;
  private readonly descriptor: number;
  private readonly firstFrame: Buffer;

  constructor(path: string, secrets: readonly KeyObject[]) {
    this.descriptor = openSync(path, 'r');
    try {
      const [first] = framesOf(this.descriptor);
      if (!first) throw new Error(DAMAGED);
      this.firstFrame = first;
      const { salt, keyId, bookmark, brokers } = (this.header = JSON.parse(String(first)) as FileHeader);
      if (typeof bookmark?.position !== 'number' || !Array.isArray(brokers)) this.refuseFormat();
      this.secret = secrets.find((secret) => keyId && new FrameCipher(secret, salt).keyId === keyId);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Those after the header. */
  *frames(): Generator<Buffer> {
    const { header, secret } = this;
    if (header.format !== FORMAT) this.refuseFormat();
    if (header.keyId && !secret) throw new Error('it is encrypted under a secret that the settings lack');
    const cipher = secret && new FrameCipher(secret, header.salt);
    const frames = framesOf(this.descriptor);
    if (!frames.next().value?.equals(this.firstFrame)) throw new Error('it has been overwritten');
    for (const frame of frames) yield cipher?.decrypt(frame) ?? frame;
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private refuseFormat(): never {
    throw new Error(`it has format ${this.header.format}`);
  }
}
