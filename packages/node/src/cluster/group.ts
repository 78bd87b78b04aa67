import {
  failures,
  openRestore,
  restoreUnfinished,
  type Command,
  type EncodedRecord,
  type Plan,
} from '@schemalog/core';
import {
  RecordTooLargeError,
  splitIntoBatches,
  type Clock,
  type Log,
  type NewRecord,
  type RecordHeader,
} from '@schemalog/log';
import type { LocalResult } from './cluster-node';
import type { Deadline } from './deadline';
import { Deferred } from './deferred';
import { receiptHeaders } from './receipts';
import type { Replica } from './replica';

const MAX_GROUP_COMMANDS = 512;
/** Reads wait while a group is decided. */
const MAX_DECIDING_MS = 10;
/** Deciding for longer than this counts as progress, and not against the write's time limit. */
const SLOW_DECISION_MS = 250;

export interface Write<Reply> {
  readonly command: Command<Reply>;
  /** Set once the write has been forwarded, and so may be tried more than once. */
  readonly requestId?: string;
  readonly headers?: readonly RecordHeader[];
  readonly deadline?: Deadline;
  /** The holder's own, which nobody waits for and no restore holds up. */
  readonly isUpkeep?: boolean;
}

export interface QueuedWrite<Reply = unknown> {
  readonly write: Write<Reply>;
  /** With undefined: nothing was done, so route the write again. */
  resolve(result: LocalResult<Reply> | undefined): void;
  reject(error: unknown): void;
}

export type Outcome = { readonly reply: unknown } | { readonly refusal: unknown };

/** Nothing in it may reach the caller before the group's batch is replayed. */
export interface Decision {
  readonly queued: QueuedWrite;
  readonly outcome: Outcome;
  readonly records: readonly (EncodedRecord & NewRecord)[];
  readonly sizeBytes: number;
}

export interface GroupContext {
  readonly replica: Replica;
  readonly log: Log;
  readonly clock: Clock;
}

/** Commands decided in order, each seeing the effect of those before it, to be appended as one batch. */
export class Group {
  readonly decisions: Decision[] = [];
  sizeBytes = 0;
  private readonly requestIds = new Set<string>();

  constructor(
    private readonly context: GroupContext,
    private readonly answeredWithoutRecords: ReadonlyMap<string, Outcome>,
  ) {}

  /** Takes as many writes as fit from the front of the queue. The state is left as it was. */
  fillFrom(queue: QueuedWrite[]): void {
    const { replica, clock } = this.context;
    const startedAt = clock.monotonic();
    const hasRoom = () =>
      this.decisions.length < MAX_GROUP_COMMANDS && clock.monotonic() - startedAt < MAX_DECIDING_MS;

    replica.state.tentatively((apply) => {
      for (let next = queue[0]; next && this.take(next); next = queue[0]) {
        queue.shift();
        if (queue.length === 0 || !hasRoom()) break;
        const last = this.decisions.at(-1);
        if (last?.queued === next) apply(last.records);
      }
    });
    if (clock.monotonic() - startedAt < SLOW_DECISION_MS) return;
    for (const { queued } of this.decisions) queued.write.deadline?.renew();
  }

  /** Returns false if the write has to wait for the next group. */
  private take(queued: QueuedWrite): boolean {
    const { requestId, deadline } = queued.write;
    if (deadline?.passed) {
      queued.resolve(undefined);
      return true;
    }
    // A second copy must find the first one's receipt, which exists only after replay.
    if (requestId !== undefined && this.requestIds.has(requestId)) return false;

    const decision = this.decide(queued);
    if (!decision) return true;
    // Half, so that an estimate that is a little low never splits a group in the middle of an operation.
    const fits = this.sizeBytes + decision.sizeBytes <= this.context.log.batchLimitBytes / 2;
    if (this.sizeBytes > 0 && !fits) return false;

    this.decisions.push(decision);
    this.sizeBytes += decision.sizeBytes;
    if (requestId !== undefined) this.requestIds.add(requestId);
    return true;
  }

  /** Undefined if the command stepped aside. */
  private decide(queued: QueuedWrite): Decision | undefined {
    const { log } = this.context;
    const { requestId } = queued.write;
    const outcome = requestId === undefined ? undefined : this.answeredWithoutRecords.get(requestId);
    if (outcome) return { queued, outcome, records: [], sizeBytes: 0 };
    try {
      const plan = this.recall(queued.write) ?? this.plan(queued.write);
      let records = withHeaders(plan, queued.write);
      const sizeBytes = records.length > 0 ? log.sizeBytes(records) : 0;
      if (sizeBytes > log.batchLimitBytes) {
        if (plan.isIndivisible) throw tooLargeForOneBatch(sizeBytes, log);
        records = inParts(plan, queued.write, log) ?? records;
        // Only to refuse now what the writer would refuse, before later commands build on it.
        splitIntoBatches(records, log);
      }
      return { queued, outcome: { reply: plan.reply }, records, sizeBytes };
    } catch (error) {
      if (error instanceof Deferred) {
        void setAside(queued, error.ready);
        return;
      }
      const refusal = error instanceof RecordTooLargeError ? tooLarge(error, log) : error;
      return { queued, outcome: { refusal }, records: [], sizeBytes: 0 };
    }
  }

  private plan({ command, isUpkeep }: Write<unknown>): Plan<unknown> {
    const { state } = this.context.replica;
    if (!isUpkeep && openRestore(state)) throw restoreUnfinished();
    return command.decide(state);
  }

  /** The answer that an earlier attempt at this write was given, if one landed. */
  private recall({ command, requestId }: Write<unknown>): Plan<unknown> | undefined {
    const { receipts, state } = this.context.replica;
    const receipt = requestId === undefined ? undefined : receipts.find(requestId);
    if (!receipt) return undefined;
    if (!receipt.kept) {
      throw failures.storeFailed('The write was stored, but its answer was lost when the leader changed.');
    }
    return { records: [], reply: command.recall ? command.recall(state, receipt.value) : receipt.value };
  }
}

/** The receipt goes on the last record, so that it is in the log only if the whole operation is. */
function withHeaders(plan: Plan<unknown>, { requestId, headers }: Write<unknown>): Decision['records'] {
  if (requestId === undefined && !headers) return plan.records;
  return plan.records.map(({ key, value }, i) => {
    if (requestId === undefined || i < plan.records.length - 1) return { key, value, headers };
    const receipt = plan.receipt === undefined ? plan.reply : plan.receipt;
    return { key, value, headers: [...(headers ?? []), ...receiptHeaders(requestId, receipt)] };
  });
}

/** Lets each batch of a write that needs several end in an event, in case the next one never follows. */
function inParts(plan: Plan<unknown>, write: Write<unknown>, log: Log): Decision['records'] | undefined {
  const half = Math.floor(log.batchLimitBytes / 2);
  const halfBatches = {
    batchLimitBytes: half,
    // A record that takes more than half is a part by itself.
    sizeBytes(records: readonly NewRecord[]) {
      const sizeBytes = log.sizeBytes(
        records.map(({ key, value }) => ({ key, value, headers: write.headers })),
      );
      return records.length === 1 ? Math.min(sizeBytes, half) : sizeBytes;
    },
  };
  const parts = plan.inParts?.((records) => splitIntoBatches(records, halfBatches));
  if (!parts) return undefined;
  let count = 0;
  const ends = new Set(parts.map((part) => (count += part.length)));
  const records = withHeaders({ ...plan, records: parts.flat() }, write);
  return records.map((record, index) => ({ ...record, endsPart: ends.has(index + 1) }));
}

async function setAside(queued: QueuedWrite, ready: Promise<void>): Promise<void> {
  queued.write.deadline?.suspend();
  // If the work failed, the next decision says how.
  await ready.catch(() => undefined);
  queued.write.deadline?.renew();
  queued.resolve(undefined);
}

function tooLarge({ sizeBytes, limitBytes }: RecordTooLargeError, log: Log): Error {
  const remedy = log.shared ? "Raise the topic's max.message.bytes, or split" : 'Split';
  return failures.schemaTooLarge(
    `This write takes ${sizeBytes} bytes in the log, which accepts ${limitBytes}. ` +
      `${remedy} the schema into parts that refer to each other.`,
  );
}

function tooLargeForOneBatch(sizeBytes: number, log: Log): Error {
  const remedy = log.shared ? "Raise the topic's max.message.bytes, or change" : 'Change';
  return failures.schemaTooLarge(
    `This write is all or nothing, and takes ${sizeBytes} bytes in the log, which accepts ${log.batchLimitBytes} at once. ` +
      `Nothing was changed. ${remedy} less at a time.`,
  );
}
