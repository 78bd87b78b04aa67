import type { EventType } from './event-types';

/** A record as it goes to the log. A null value is a tombstone. */
export interface EncodedRecord {
  readonly key: Buffer;
  readonly value: Buffer | null;
}

/** A record as it comes from the log. */
export interface LoggedRecord {
  readonly offset: number;
  readonly timestamp: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
}

/** What a write did, as its event in the history tells it. */
export interface Change {
  /** A noun and a past participle, such as `version.registered`. */
  readonly type: EventType;
  /** The subject or scope that was changed, which decides who may read the event. Empty for the whole registry. */
  readonly subject: string;
  /** A few small facts, such as a version number. Never a schema's text or a secret. */
  readonly details?: Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;
}

export interface Plan<Reply> {
  /** Ordered so that every prefix is a valid log, in case they do not fit in one batch. */
  readonly records: readonly EncodedRecord[];
  readonly reply: Reply;
  /** A small JSON stand-in for a large reply, from which `Command.recall` rebuilds it. */
  readonly receipt?: unknown;
  /** Without it, the event is worked out from the records. A plan with no records has no event. */
  readonly change?: Change;
  /** For a write with several events: those before `change`, each with the number of records that it follows. */
  readonly earlierChanges?: readonly { readonly change: Change; readonly after: number }[];
  /** Nobody sees any of it before its last record, so a log that must split it needs no further events. */
  readonly takesEffectLast?: boolean;
  /** No prefix of it may be stored, so a log that would have to split it refuses it. */
  readonly isIndivisible?: boolean;
  /** The same write for a log that must split it. Each part ends in an event that tells what it did. */
  readonly inParts?: (cut: Cut) => (readonly EncodedRecord[])[];
}

/** Divides records, in order, into runs that leave room for an event in a batch. */
export type Cut = (records: readonly EncodedRecord[]) => (readonly EncodedRecord[])[];
