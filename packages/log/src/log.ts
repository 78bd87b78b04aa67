import type { NewRecord, RecordHeader, StoredRecord } from '@schemalog/kafka';
import type { Moment } from './clock';

export type { NewRecord, RecordHeader, StoredRecord };

/** The part of pino's interface that the log needs. */
export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** One pass over the log, from its first record on. */
export interface Replay {
  /** Key, value and headers are views into a larger buffer: copy what must outlive the call. */
  apply(record: StoredRecord): void;
  /** The offsets from `offset` up to `nextOffset` held records that cannot be decoded. */
  lost(offset: number, nextOffset: number): void;
  /** Called once, when this pass reaches the end of the log. From then on it replaces any earlier pass. */
  caughtUp(): void;
  /** A rising number that the log keeps apart from its records, where it can, and gives back with a gap. */
  watermark?(): number;
}

/** A sign that the log lacks records which were once acknowledged. */
export interface Gap {
  readonly cause: 'deleted' | 'truncated' | 'unreadable' | 'copied' | 'damaged';
  /** The same on every node and at every start, and different for any other gap of any log. */
  readonly evidence: string;
  readonly message: string;
  /** The replay had the records before they went. */
  readonly replayed?: boolean;
  /** The replay's last watermark, or else how many offsets are missing. */
  readonly watermark?: number;
  /** Only a bookmark shows it. Its evidence is the same as that of any other such gap of this log. */
  readonly fromBookmark?: boolean;
}

/** Where a replay stood, as plain data, so that another process can go on from there. */
export interface Bookmark {
  readonly clusterId: string;
  readonly topicId: string | undefined;
  readonly position: number;
  readonly watermark: number;
  /** When it was last at the log's end, and for how long after that the log keeps the tombstones that follow. */
  readonly caughtUpAt: number;
  readonly goodForMs: number;
  /** The log's own notes. */
  readonly notes: unknown;
}

/** What an earlier process knew of the log. */
export interface Resumption {
  readonly bookmark: Bookmark;
  /** Brought up to the bookmark by other means. Without it, the bookmark only serves to detect a loss. */
  readonly replay: Replay | undefined;
  /**
   * Whether the log is looked for where it was. The replay is then served unchecked while the log is out of reach,
   * with its `caughtUp` called early too, and another cluster in that place is a loss.
   */
  readonly sameAddress: boolean;
  /** The log does not fit the bookmark, and is read from its start. `lost` says that it lacks records. */
  refuted(reason: string, found: { lost: boolean }): void;
  /** Whether what is served by now has all that the bookmark covered, as after a planned move. */
  readonly isRestored?: () => boolean;
}

export interface LogReader {
  /** Called on opening, and again whenever the log has to be read anew. */
  newReplay(): Replay;
  /** The holder changed, another product wrote, or the log failed for good. */
  changed(): void;
}

/** A node's claim to be the log's one writer. */
export interface Lease {
  readonly producerId: string;
  readonly clusterId: string;
  readonly url: string;
  /** Written in a format newer than this release knows. */
  readonly newer: boolean;
}

/** The signs that another product writes to the log: any record without a lease, a NOOP too. */
export interface ForeignActivity {
  /** Whether there is one after the last lease was taken. */
  sinceLastClaim: boolean;
  /** When the last one arrived. Those that were there before this process caught up do not count. */
  seenAt: Moment | undefined;
}

export interface Writer {
  /** False once this writer has resigned or is known to be fenced. Never true again. */
  readonly live: boolean;
  /**
   * Appends records that were decided on the replay as it is now, and resolves with the offset after them
   * once they are replayed. They form one atomic batch if they fit in one, and are split in order if not.
   * One call at a time. Rejects with an `AppendError` or a `RecordTooLargeError`.
   */
  append(records: readonly NewRecord[]): Promise<number>;
  /** Gives up the lease. Never rejects, but waits for as long as the log is open and out of reach. */
  resign(): Promise<void>;
}

export type LogProblemKind =
  | 'logUnreachable'
  | 'logTruncated'
  | 'readerStuck'
  | 'appendsFailing'
  | 'unreadableBatches'
  | 'foreignWriter'
  | 'fenceBroken'
  | 'diskFailed'
  | 'logReplaced';

export interface Problem<Kind extends string = LogProblemKind> {
  readonly kind: Kind;
  readonly message: string;
  readonly offsets?: readonly number[];
}

/** Whether the broker was seen to refuse a fenced producer. The file log has a lock instead. */
export type FenceProof = 'untested' | 'holds' | 'broken' | 'notNeeded';

export interface LogStatus {
  /** The next offset to replay. */
  readonly offset: number;
  /** The highest end of the log heard of. */
  readonly endOffset: number;
  readonly fence: FenceProof;
  readonly problems: readonly Problem[];
}

/** An ordered log of bytes with at most one writer at a time. */
export interface Log {
  /** Whether other processes may write. If not, the replay is always up to date. */
  readonly shared: boolean;
  readonly clusterId: string;
  /** The next offset to replay. */
  readonly position: number;
  /** How many records of other products' writers have been replayed since first catching up. */
  readonly foreignRecords: number;
  /** Only on a shared log. */
  readonly foreignActivity?: Readonly<ForeignActivity> | undefined;
  /** Whether the log has stopped for good, for a reason that `status` gives. */
  readonly failed: boolean;
  /** Whether the log answers, but is made slow by a quota. */
  readonly isThrottled?: boolean;
  /** The size of the largest batch, as `sizeBytes` counts it. */
  readonly batchLimitBytes: number;

  /** Replays the log, resolves once caught up, and keeps following. */
  open(reader: LogReader, resumption?: Resumption): Promise<void>;
  /** Nothing while the replay is not one that a reader of the whole log would also come to. */
  bookmark?(): Bookmark | undefined;
  /** Whether it is open on a resumption that it has yet to catch up from. */
  readonly provisional?: boolean;
  /** Replays everything acknowledged before this call. One bounded attempt: rejects if it cannot. */
  catchUp(): Promise<void>;
  /** Whether the replay got to `offset` in time. */
  reached(offset: number, timeoutMs: number): Promise<boolean>;
  /** The newest live lease. */
  holder(): Lease | undefined;
  /** Whether this process has that lease, or is in the middle of claiming it. */
  owns(producerId: string): boolean;
  /** Fences every earlier writer and replays all they wrote. One bounded attempt. */
  claim(url: string): Promise<Writer>;
  /** The size of these records as one batch. */
  sizeBytes(records: readonly NewRecord[]): number;
  /** Every gap that the replay has met. One stays listed for as long as its evidence lasts. */
  gaps(): readonly Gap[];
  /**
   * For a log that was cut back under this process, and so will show no gap to the next: appends without a
   * lease. One bounded attempt. The records must be harmless in any order, and if they land twice.
   */
  leaveNote?(records: readonly NewRecord[]): Promise<void>;
  status(): LogStatus;
  close(): Promise<void>;
}
