import type { EncodedRecord, Snapshot } from '@schemalog/core';
import { failures, housekeeping, KeysetNeeded, sealRecord, type RegistryState } from '@schemalog/core';
import type { Writer } from '@schemalog/log';
import { AppendError, LogError, messageOf, systemClock, within } from '@schemalog/log';
import { gapRecords } from '../cluster/losses';
import { Replica } from '../cluster/replica';
import { StartupError } from '../problem';
import type { Storage } from './storage';
import { snapshotOf } from './storage';

const MAX_RECORDS_PER_APPEND = 500;
/** Running nodes take the lease back whenever they have a write. */
const MAX_FRUITLESS_CLAIMS = 10;
const CLAIM_RETRY_MS = 500;
const STEP_TIMEOUT_MS = 30_000;
/** Nodes probe a holder at its URL, and this one answers nowhere. */
const NO_URL = '';

export interface Records {
  records(): Iterable<EncodedRecord>;
}

function* inChunks<T>(items: Iterable<T>, size: number): Generator<T[]> {
  let chunk: T[] = [];
  for (const item of items) {
    if (chunk.push(item) < size) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}

async function inTime<T>(work: Promise<T>): Promise<T> {
  const outcome = await within(
    systemClock,
    STEP_TIMEOUT_MS,
    work.then((value) => ({ value })),
  );
  if (outcome) return outcome.value;
  throw failures.timedOut(`The log did not answer within ${STEP_TIMEOUT_MS} ms.`);
}

/** A server's log, opened by a tool: no listener, no election, and no lease unless it writes. */
export class OfflineLog {
  private constructor(
    private readonly storage: Storage,
    private readonly replica: Replica,
  ) {}

  /** Resolves once the log is replayed. */
  static async open(storage: Storage, createState: () => RegistryState): Promise<OfflineLog> {
    const replica = new Replica(createState);
    const opened = new OfflineLog(storage, replica);
    try {
      await storage.log.open({ newReplay: () => replica.newReplay(), changed: () => undefined });
      await storage.keysets.openFor(replica.state);
      return opened;
    } catch (error) {
      await opened.close();
      throw error instanceof LogError ? new StartupError(error.message) : error;
    }
  }

  get state(): RegistryState {
    return this.replica.state;
  }

  snapshot(): Snapshot {
    return snapshotOf(this.state, this.storage);
  }

  /** Decides as `write` will: after the log's own losses are recorded. */
  preview<Plan>(decide: (state: RegistryState) => Plan): Plan {
    const { state } = this;
    return state.tentatively((apply) => {
      apply(gapRecords(this.storage.log, state));
      return decide(state);
    });
  }

  /** Refuses now what would stop a write halfway. */
  requireRoomFor(plan: Records): void {
    const { log } = this.storage;
    if (this.state.newerRecords)
      throw failures.notPermitted('The log has records of a later release. Upgrade first.');
    for (const record of plan.records()) {
      const sizeBytes = log.sizeBytes([record]);
      if (sizeBytes <= log.batchLimitBytes) continue;
      throw failures.schemaTooLarge(
        `A record takes ${sizeBytes} bytes, and the log accepts ${log.batchLimitBytes}. Raise the topic's max.message.bytes.`,
      );
    }
  }

  /** Writes as the fenced writer. If a node takes the lease meanwhile, `decide` is asked what is left to do. */
  async write(
    decide: (state: RegistryState) => Records,
    onProgress?: (records: number) => void,
  ): Promise<void> {
    for (let fruitless = 1; ; fruitless++) {
      let writer: Writer | undefined;
      try {
        writer = await inTime(this.storage.log.claim(NO_URL));
        const upkeep = [
          ...housekeeping.decide(this.state).records,
          ...gapRecords(this.storage.log, this.state),
        ];
        if (upkeep.length > 0) await inTime(writer.append(upkeep));
        for (const chunk of inChunks(decide(this.state).records(), MAX_RECORDS_PER_APPEND)) {
          await inTime(writer.append(await this.sealed(chunk, writer)));
          onProgress?.(chunk.length);
          fruitless = 0;
        }
        return await this.keepKeyset(writer, { create: false });
      } catch (error) {
        if (writer && !(error instanceof AppendError)) throw error;
        if (fruitless >= MAX_FRUITLESS_CLAIMS)
          throw failures.storeFailed(`The log cannot be written. ${messageOf(error)}`);
        await new Promise<void>((resolve) => systemClock.after(CLAIM_RETRY_MS, resolve));
      } finally {
        if (writer) await within(systemClock, STEP_TIMEOUT_MS, writer.resign());
      }
    }
  }

  private async sealed(records: readonly EncodedRecord[], writer: Writer): Promise<EncodedRecord[]> {
    const seal = () => records.map((record) => sealRecord(this.state, record));
    try {
      return seal();
    } catch (error) {
      if (!(error instanceof KeysetNeeded)) throw error;
      await this.keepKeyset(writer, { create: true });
      return seal();
    }
  }

  private keepKeyset(writer: Writer, options: { create: boolean }): Promise<void> {
    const { state } = this;
    return this.storage.keysets.synchronize(
      { state, write: (decide) => inTime(writer.append(decide(state))) },
      options,
    );
  }

  async close(): Promise<void> {
    await this.storage.log.close();
    await this.storage.close();
  }
}
