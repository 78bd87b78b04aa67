// A backup is JSON Lines: a header, one line for each record, and a trailer with their count and checksum.
import { createHash } from 'node:crypto';
import { createState } from '../features';
import { isObject } from '../model/input';
import type { JsonObject } from '../model/input';
import type { Snapshot } from '../state/backup-parts';
import type { RegistryState } from '../state/registry-state';

export const BACKUP_FORMAT = 'schemalog-backup';
const FORMAT_VERSION = 1;

export class DamagedBackupError extends Error {
  override readonly name = 'DamagedBackupError';
}

/** Each line ends in a line feed. Nothing in them tells the time, so equal registries give equal files. */
export function* backupLines(snapshot: Snapshot): Generator<string> {
  const hash = createHash('sha256');
  const hashed = (line: string) => (hash.update(line), line);
  yield hashed(`${JSON.stringify({ format: BACKUP_FORMAT, v: FORMAT_VERSION })}\n`);
  for (const { key, value } of snapshot.records())
    yield hashed(`{"key":${String(key)},"value":${String(value)}}\n`);
  yield `${JSON.stringify({ records: snapshot.size, sha256: hash.digest('hex') })}\n`;
}

/** Reads a backup line by line. Line endings and blank lines may have changed on the way; nothing else may. */
export class BackupReader {
  private readonly hash = createHash('sha256');
  private lineNumber = 0;
  private records = 0;
  private part: 'header' | 'records' | 'end' = 'header';

  /** `state` must be empty. */
  constructor(private readonly state = createState()) {}

  read(text: string): void {
    this.lineNumber += 1;
    const line = text.trim();
    if (line === '') return;
    if (this.part === 'end') throw this.damage('something follows the end of the backup');
    const entry = this.parse(line);
    if (this.part === 'header') this.readHeader(entry);
    else if ('sha256' in entry) return this.readTrailer(entry);
    else this.readRecord(entry);
    this.hash.update(`${line}\n`);
  }

  finish(): RegistryState {
    if (this.part === 'end') return this.state;
    throw this.damage(
      this.part === 'header' ? 'the file is empty' : 'the backup is cut short: its last line is missing',
    );
  }

  private parse(line: string): JsonObject {
    try {
      const entry: unknown = JSON.parse(line);
      if (isObject(entry)) return entry;
    } catch {
      // The parser's message would quote the line, which may hold key material.
    }
    throw this.damage(
      this.part === 'header' ? 'this is not a Schemalog backup' : 'the line is damaged or cut short',
    );
  }

  private readHeader({ format, v }: JsonObject): void {
    if (format !== BACKUP_FORMAT) throw this.damage('this is not a Schemalog backup');
    if (v !== FORMAT_VERSION)
      throw this.damage(`the backup has format ${JSON.stringify(v)}, which needs a later release`);
    this.part = 'records';
  }

  private readRecord({ key, value }: JsonObject): void {
    if (!isObject(key) || !isObject(value)) throw this.damage('the line is damaged: it holds no record');
    const bytes = (json: JsonObject) => Buffer.from(JSON.stringify(json));
    this.state.apply({ offset: this.records++, timestamp: 0, key: bytes(key), value: bytes(value) });
    const { skipped, clashes } = this.state.rejects;
    if (skipped[0]) throw this.damage(`the record is damaged or too new. ${skipped[0].reason}`);
    if (clashes[0]) throw this.damage(`the backup is damaged: id ${clashes[0].id} stands for two schemas`);
  }

  private readTrailer({ records, sha256 }: JsonObject): void {
    if (records !== this.records || sha256 !== this.hash.digest('hex')) {
      throw this.damage('the checksum does not match, so the backup was damaged or edited');
    }
    this.part = 'end';
  }

  private damage(cause: string): DamagedBackupError {
    return new DamagedBackupError(`line ${Math.max(1, this.lineNumber)}: ${cause}`);
  }
}
