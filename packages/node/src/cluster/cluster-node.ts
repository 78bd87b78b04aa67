import type { Command, RegistryState } from '@schemalog/core';
import type {
  Bookmark,
  Clock,
  Election,
  FenceProof,
  Log,
  Logger,
  LogProblemKind,
  Member,
  Problem,
  RecordHeader,
} from '@schemalog/log';

export interface Probe {
  readonly clusterId: string;
  /**
   * With it: "can you append under this lease?" Without it: "I have a write and cannot lead, so claim the
   * log if nobody holds it."
   */
  readonly producerId?: string;
}

/** Hooks for metrics. */
export interface ClusterEvents {
  elected?(): void;
  claimed?(outcome: 'won' | 'failed', durationMs: number): void;
  /** This node lost its lease without choosing to. */
  fenced?(): void;
  appended?(batch: { commands: number; records: number; sizeBytes: number; durationMs: number }): void;
}

export interface SnapshotHeader {
  /** Another release may read the same records otherwise. */
  readonly reader: string;
  readonly bookmark: Bookmark;
}

/** Keeps one snapshot: the last that was saved. */
export interface SnapshotStore {
  /** Of the one that was there at the start, if it is of a topic with this one's name. */
  readonly header: SnapshotHeader | undefined;
  /** Whether that was saved with a broker that this node is given. */
  readonly sameBrokers: boolean;
  /** False once it has been deleted, or is not under the present secret. */
  isInPlace(): boolean;
  /** Throws as it comes to what cannot be read. */
  frames(): Iterable<Buffer>;
  /** Replaces the snapshot, or rejects and leaves it. Other work runs between frames. */
  save(header: SnapshotHeader, frames: Iterable<Buffer>): Promise<void>;
  /** It stays where it is until the next one is saved, as it may be the only evidence of a loss. */
  setAside(reason: string, found: { lost: boolean }): void;
}

export interface ClusterNodeOptions {
  /** Where other nodes reach this one. */
  readonly url: string;
  /** A `replica` never leads. A `shadow` also refuses writes, and joins no election. */
  readonly mode: 'eligible' | 'replica' | 'shadow';
  /** Not yet open. The node opens and closes it. */
  readonly log: Log;
  /** Without one, an eligible node takes itself for the nominee. */
  readonly election?: Election;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly events?: ClusterEvents;
  readonly createState: () => RegistryState;
  readonly snapshots?: SnapshotStore;
  /** Gets the `answerProbe` of the node at `url`. A rejection counts as no. */
  readonly probe: (url: string, probe: Probe, signal: AbortSignal) => Promise<boolean>;
  /** How long a write may go without progress. Default 4,500. */
  readonly writeTimeoutMs?: number;
  /** How long `start` waits for the first election. Default 15,000. */
  readonly electionTimeoutMs?: number;
  /** How many writes may wait on this node. Default 4,096. */
  readonly maxPendingWrites?: number;
  readonly newRequestId?: () => string;
}

export interface ForwardTarget {
  readonly url: string;
  /** Another product's node. */
  readonly foreign: boolean;
}

/** What travels with a forwarded write, to be handed to the receiver's `write` unchanged. */
export interface Forwarding {
  /** Made by the node that first forwarded the write. Never a client's own request id. */
  readonly requestId?: string;
  /** The producer id of the lease that the write is meant for. It runs under that lease or not at all. */
  readonly lease?: string;
  /** How often the write has been forwarded, by any product. */
  readonly hops?: number;
}

export interface ForwardAttempt extends Forwarding {
  readonly requestId: string;
  readonly hops: number;
  readonly signal: AbortSignal;
}

export type ForwardResult<Answer> =
  | { readonly kind: 'unreachable'; readonly reason?: string }
  /** The receiver's `write` threw `NotHolder`. */
  | { readonly kind: 'notHolder' }
  /** Any other answer, refusals too. `offset` is that of the receiver's local result. */
  | { readonly kind: 'answered'; readonly answer: Answer; readonly offset?: number };

export interface WriteRequest<Answer> extends Forwarding {
  /** Stands for the caller. It ends the write's request id, so that no caller is given another's receipt. */
  readonly owner?: string;
  /** Put on every record, if this node does the write itself. */
  readonly headers?: readonly RecordHeader[];
  /** Sends the same request to another node. A rejection counts as `unreachable`. */
  readonly forward: (target: ForwardTarget, attempt: ForwardAttempt) => Promise<ForwardResult<Answer>>;
}

export interface LocalResult<Reply> {
  readonly kind: 'local';
  readonly reply: Reply;
  /** A replay that has got this far includes the write. */
  readonly offset: number;
}

export type WriteResult<Reply, Answer> =
  LocalResult<Reply> | { readonly kind: 'forwarded'; readonly answer: Answer };

export type Freshness = 'fresh' | 'stale';

export type Role = 'leader' | 'follower' | 'replica' | 'shadow';

export type ProblemKind =
  LogProblemKind | 'newerRecords' | 'electionFailed' | 'groupShared' | 'claimFailed' | 'snapshotFailed';

export interface NodeTrouble extends Problem<ProblemKind> {
  /** An error, unless it says otherwise. */
  readonly severity?: 'warning';
}

export interface ClusterStatus {
  readonly role: Role;
  /** The URL that writes go to. */
  readonly leader: string | undefined;
  /** Caught up once, not draining, and the log has not failed for good. A broker outage leaves it true. */
  readonly ready: boolean;
  readonly draining: boolean;
  /** Reads are being answered from memory without a freshness check. */
  readonly stale: boolean;
  readonly offset: number;
  readonly endOffset: number;
  readonly lag: number;
  readonly pendingWrites: number;
  readonly members: readonly Member[];
  readonly fence: FenceProof;
  readonly problems: readonly NodeTrouble[];
}

/** One registry node, without any transport: its replica of the log, and its road for writes. */
export interface ClusterNode {
  /** Read it anew after every `await`: a rebuild replaces it. */
  readonly state: RegistryState;
  /** Resolves once caught up, and one election is complete or given up on. */
  start(): Promise<void>;
  /** Waits until `state` has every write acknowledged before this call, or says that it may not. */
  fresh(): Freshness | Promise<Freshness>;
  /**
   * Runs the command here or forwards it, and resolves once `state` includes it. Rejects with the command's
   * own refusal, a retriable `Failure`, or (only if the request names a lease) `NotHolder`.
   */
  write<Reply, Answer>(
    command: Command<Reply>,
    request: WriteRequest<Answer>,
  ): Promise<WriteResult<Reply, Answer>>;
  answerProbe(probe: Probe): Promise<boolean>;
  status(): ClusterStatus;
  /** Turns readiness off, hands over the lease and leaves the election. Reads and writes still work. */
  drain(): Promise<void>;
  /** Drains, lets pending writes finish, and closes the log. */
  stop(): Promise<void>;
}
