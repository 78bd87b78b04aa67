// When a node saves its state, and how it starts from what it saved. A snapshot is only a cache of the log.
import { lineageCheck, prepareForSaving, saveState, StateLoader, type RegistryState } from '@schemalog/core';
import { messageOf, Moment, type Replay, type Resumption } from '@schemalog/log';
import { VERSION } from '../version';
import type { ClusterNodeOptions, SnapshotStore } from './cluster-node';
import { unrecordedLosses } from './losses';
import { Receipts } from './receipts';
import type { Replica } from './replica';

const MIN_INTERVAL_MS = 2_000;
const MAX_INTERVAL_MS = 300_000;
/** Saving may take one part of the time in this many. */
const REST_FACTOR = 50;
/** Of the time for which a snapshot is good. An idle node renews it that often. */
const RENEW_AT_SHARE = 0.1;
const RECEIPTS_PER_FRAME = 1_000;
/** The first byte of a frame of receipts: a JSON list. */
const LIST_START = 0x5b;

function readerOf({ slices, options }: RegistryState): string {
  return [VERSION, options.ignoreRedpandaSeq ?? false, ...[...slices.keys()].sort()].join(' ');
}

export class Snapshots {
  /** Why the last attempt to save failed. */
  failure: string | undefined;
  private saving: Promise<void> | undefined;
  /** The state that the store's snapshot is of. Weak, as a new pass over the log replaces it. */
  private last: { state: WeakRef<RegistryState>; position: number; at: Moment } | undefined;
  private rest: { since: Moment; ms: number } | undefined;

  constructor(
    private readonly store: SnapshotStore,
    private readonly replica: Replica,
    private readonly options: Pick<ClusterNodeOptions, 'log' | 'clock' | 'logger' | 'createState'>,
  ) {}

  newReplay(): Replay {
    const state = this.options.createState();
    prepareForSaving(state);
    return this.replica.newReplay(state);
  }

  /** A snapshot whose state cannot be used still tells how far the log once went. */
  async load(): Promise<Resumption | undefined> {
    const { store } = this;
    const { clock, logger, createState } = this.options;
    if (!store.header) return undefined;
    const { reader, bookmark } = store.header;
    const state = createState();
    const ageMs = clock.now() - bookmark.caughtUpAt;
    let replay: Replay | undefined;
    let wentThrough: ((later: RegistryState) => boolean) | undefined;
    try {
      if (reader !== readerOf(state)) throw new Error('another release or other settings made it');
      if (ageMs > bookmark.goodForMs) throw new Error("it is older than the topic's delete.retention.ms");
      const receipts = await this.fill(state);
      this.last = { state: new WeakRef(state), position: bookmark.position, at: new Moment(clock, ageMs) };
      logger.info({ offset: bookmark.position }, 'Starting from the snapshot');
      wentThrough = lineageCheck(state);
      replay = this.replica.newReplay(state, receipts);
    } catch (error) {
      store.setAside(messageOf(error), { lost: false });
    }
    return {
      bookmark,
      replay,
      sameAddress: store.sameBrokers,
      refuted: (reason, found) => store.setAside(`the topic does not fit it: ${reason}`, found),
      isRestored: () => wentThrough?.(this.replica.state) ?? false,
    };
  }

  /** Starts to save, if that is due. */
  review(): void {
    if (this.rest && this.rest.since.ageMs() < this.rest.ms) return;
    this.saving ??= this.saveIfOutdated().finally(() => (this.saving = undefined));
  }

  /** Never rejects. */
  async finish(): Promise<void> {
    await this.saving;
    await this.saveIfOutdated();
  }

  private async fill(state: RegistryState): Promise<Receipts> {
    const loader = new StateLoader(state);
    const saved: ReturnType<Receipts['save']>[] = [];
    for (const frame of this.store.frames()) {
      if (frame[0] === LIST_START) saved.push(JSON.parse(frame.toString()) as (typeof saved)[number]);
      else loader.take(frame);
      await this.options.clock.nextTurn();
    }
    loader.finish();
    const receipts = new Receipts();
    receipts.load(saved.flat());
    return receipts;
  }

  private *earlierFrames(): Generator<Buffer> {
    try {
      yield* this.store.frames();
    } catch (cause) {
      throw new Error(`It is made from the last one, but ${messageOf(cause)}. Restart this node.`, { cause });
    }
  }

  private async saveIfOutdated(): Promise<void> {
    const { log, clock } = this.options;
    const { state, receipts } = this.replica;
    const bookmark = log.bookmark?.();
    // The old snapshot is the evidence, until the log has the loss.
    const isEvidence =
      log.gaps().some(({ fromBookmark }) => fromBookmark) && unrecordedLosses(log, state).length > 0;
    if (!bookmark || isEvidence) return;
    const last = this.last?.state.deref() === state ? this.last : undefined;
    const at = new Moment(clock, clock.now() - bookmark.caughtUpAt);
    const gainMs = (last?.at.ageMs() ?? 0) - at.ageMs();
    const isRecent = last?.position === bookmark.position && gainMs < bookmark.goodForMs * RENEW_AT_SHARE;
    if (isRecent && this.store.isInPlace()) return;

    const startedAt = new Moment(clock);
    const saved = saveState(state, last ? this.earlierFrames() : []);
    const recent = receipts.save();
    function* frames() {
      yield* saved.frames;
      for (let from = 0; from < recent.length; from += RECEIPTS_PER_FRAME)
        yield Buffer.from(JSON.stringify(recent.slice(from, from + RECEIPTS_PER_FRAME)));
    }
    try {
      await this.store.save({ reader: readerOf(state), bookmark }, frames());
      saved.stored();
      this.last = { state: new WeakRef(state), position: bookmark.position, at };
      this.failure = undefined;
    } catch (error) {
      this.failure = messageOf(error);
    }
    const ms = Math.min(MAX_INTERVAL_MS, Math.max(MIN_INTERVAL_MS, startedAt.ageMs() * REST_FACTOR));
    this.rest = { since: new Moment(clock), ms };
  }
}
