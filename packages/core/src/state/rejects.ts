import { wholeSlice } from '@schemalog/formats/excerpt';
import type { SchemaId, Version } from '../model/subject';
import type { SchemaKey } from '../records/keys';
import { spellKey } from '../records/keys';
import type { Journal } from './journal';

const MAX_LISTED_RECORDS = 1000;
const MAX_LISTED_CHARS = 300;

export interface SkippedRecord {
  readonly offset: number;
  readonly key: string | null;
  readonly reason: string;
}

/** A record that gave a taken id to a different schema. The first schema keeps the id. */
export interface IdClash {
  readonly offset: number;
  readonly context: string;
  readonly id: SchemaId;
  readonly subject: string;
  readonly version: Version;
}

/** The last record under a version's key, where the state does not reflect that record. */
export interface RejectedVersion {
  readonly key: SchemaKey;
  readonly clash?: IdClash;
}

/** The records that replay could not use. */
export class Rejects {
  skippedCount = 0;
  clashCount = 0;
  /** The first `MAX_LISTED_RECORDS` of each kind. */
  readonly skipped: SkippedRecord[] = [];
  readonly clashes: IdClash[] = [];
  private readonly versions = new Map<string, RejectedVersion>();

  constructor(private readonly journal: Journal) {}

  skip(offset: number, key: string | null, reason: string): void {
    if (this.journal.isRecording) throw new Error(`A decision produced an unusable record: ${reason}`);
    this.skippedCount += 1;
    if (this.skipped.length >= MAX_LISTED_RECORDS) return;
    this.skipped.push({ offset, key: key && shorten(key), reason: shorten(reason) });
  }

  rejectVersion(key: SchemaKey, clash?: IdClash): void {
    this.versions.set(spellKey(key), { key, clash });
    if (!clash) return;
    this.clashCount += 1;
    if (this.clashes.length < MAX_LISTED_RECORDS) this.clashes.push(clash);
  }

  /** A later record under the same key was usable. */
  supersede(spelling: string): void {
    if (this.versions.size > 0) this.journal.put(this.versions, spelling, undefined);
  }

  isRejected(spelling: string): boolean {
    return this.versions.has(spelling);
  }

  save() {
    const { skippedCount, clashCount, skipped, clashes, versions } = this;
    return { skippedCount, clashCount, skipped, clashes, versions };
  }

  outstanding(): RejectedVersion[] {
    return [...this.versions.values()];
  }
}

/** Copies, because a slice would keep the whole text alive. */
function shorten(text: string): string {
  return Buffer.from(wholeSlice(text, 0, MAX_LISTED_CHARS)).toString();
}
