import {
  ErrorCode,
  type Fetched,
  type FetchedBatch,
  type KafkaError,
  type Partition,
} from '@schemalog/kafka';
import { Alarm, backoffMs, Moment, type Clock } from '../clock';
import { LogError, messageOf } from '../errors';
import type { Bookmark, Gap, Logger, LogReader, Problem, Resumption } from '../log';
import { gapBehind, misfitOf, type Misfit } from './bookmark-check';
import { gapsIn } from './gaps';
import type { LogHealth } from './log-health';
import { OffsetWaiters } from './offset-waiters';
import { TrackedReplay } from './tracked-replay';

const FETCH_WAIT_MS = 1_000;
const CATCH_UP_TIMEOUT_MS = 10_000;
/** How long a resumed replay waits to hear from a silent log before it serves alone. */
const FIRST_ANSWER_TIMEOUT_MS = 3_000;
const CONFIRM_LEADER_EVERY_MS = 2_000;
/** How long a replay may keep the event loop to itself. */
const SLICE_MS = 10;
/** A busy holder applies its own batches, so fetching each one back at once would be wasted work. */
const REST_AFTER_ECHO_MS = 10;
/** A throttled fetch comes back empty at once, and so does one that does not wait. */
const REST_AFTER_EMPTY_MS = 100;
/** An idle long poll alone leaves the replay a couple of seconds behind. Longer means that it was away. */
const AWAY_AFTER_MS = 5_000;

export interface FollowerOptions {
  readonly partition: Partition;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly health: LogHealth;
  readonly reader: LogReader;
  readonly deleteRetentionMs: () => number;
  readonly resumption?: Resumption;
}

interface FetchRequest {
  readonly offset: number;
  readonly sentAt: Moment;
  readonly response: Promise<Fetched>;
}

/** Reads the partition from its start and keeps following it, through any outage. */
export class Follower {
  replay: TrackedReplay;
  endOffset = 0;
  stopped = false;
  provisional = false;
  /** Of the topic that the replay has read. */
  topicId: string | undefined;

  private readonly waiters: OffsetWaiters;
  /** Rings when the follower stops. */
  private readonly stopping: Alarm;
  /** Also rings when someone starts to wait for an offset. */
  private readonly demand: Alarm;
  private prefetched: FetchRequest | undefined;
  private ownProducerId: string | undefined;
  private lastFetchSentAt: Moment;
  private lastFetchFailed = false;
  private outOfRangeConfirmed = false;
  private unfinishedRebuilds = 0;
  /** Until the resumed replay has caught up, or been given up. */
  private resumption: Resumption | undefined;
  private bookmarkFits = false;
  private bookmarkGap: Gap | undefined;
  /** Asked once, of the first replay that catches up after the bookmark was refuted. */
  private isRestored: Resumption['isRestored'];

  constructor(private readonly options: FollowerOptions) {
    this.waiters = new OffsetWaiters(options.clock);
    this.stopping = new Alarm(options.clock);
    this.demand = new Alarm(options.clock);
    this.lastFetchSentAt = new Moment(options.clock);
    const { resumption, clock, health } = options;
    this.resumption = resumption;
    this.replay = resumption?.replay
      ? new TrackedReplay(resumption.replay, {
          clock,
          health,
          clusterId: resumption.bookmark.clusterId,
        }).resume(resumption.bookmark)
      : this.newReplay();
  }

  /** Resolves once caught up, or once a resumed replay has to serve alone. */
  async start(): Promise<void> {
    void this.follow();
    void this.keepConfirmingLeader();
    while (!(await this.reached(0, this.resumption ? REST_AFTER_EMPTY_MS : CATCH_UP_TIMEOUT_MS))) {
      this.assertRunning();
      const isCutOff = this.lastFetchFailed || this.lastFetchSentAt.ageMs() > FIRST_ANSWER_TIMEOUT_MS;
      const resumed = this.resumption?.sameAddress && this.resumption.replay;
      if (!resumed || !isCutOff || this.outOfRangeConfirmed || !this.replay.whole) continue;
      this.provisional = true;
      return resumed.caughtUp();
    }
  }

  bookmark(): Bookmark | undefined {
    const { partition, deleteRetentionMs } = this.options;
    const mark = this.replay.bookmark();
    return (
      mark && {
        ...mark,
        clusterId: partition.clusterId,
        topicId: this.topicId,
        goodForMs: deleteRetentionMs(),
      }
    );
  }

  stop(): void {
    this.stopped = true;
    this.waiters.abandon();
    this.stopping.ring();
    this.demand.ring();
  }

  /** A sleep that ends early when the follower stops. */
  async pause(durationMs: number): Promise<void> {
    if (!this.stopped) await this.stopping.sleep(durationMs);
  }

  reached(offset: number, timeoutMs: number): Promise<boolean> {
    if (this.stopped) return Promise.resolve(false);
    if (this.settledPosition() >= offset) return Promise.resolve(true);
    this.demand.ring();
    return this.waiters.wait(offset, timeoutMs);
  }

  async catchUp(): Promise<void> {
    this.assertRunning();
    const askedAt = new Moment(this.options.clock);
    const { position } = this.replay;
    const endOffset = await this.options.partition.endOffset();
    if (this.resumption && !this.bookmarkFits) throw new LogError('The snapshot has yet to be checked.');
    this.checkTopicId();
    if (endOffset < position) {
      throw new LogError(`The broker says the log ends at ${endOffset}, but we have read up to ${position}.`);
    }
    this.heardOf(endOffset);
    if (!(await this.reached(endOffset, CATCH_UP_TIMEOUT_MS))) {
      this.assertRunning();
      throw new LogError(`The replay is at offset ${this.replay.position} and did not reach ${endOffset}.`);
    }
    this.replay.noteEnd(endOffset, askedAt);
  }

  heardOf(endOffset: number): void {
    this.endOffset = Math.max(this.endOffset, endOffset);
  }

  /** Takes a batch that the broker has acknowledged, which saves fetching it if it is the very next. */
  offer(batch: FetchedBatch): void {
    this.ownProducerId = batch.producerId;
    if (this.stopped || batch.baseOffset !== this.replay.position) return;
    this.apply(batch, batch.nextOffset);
    this.waiters.release(this.settledPosition());
  }

  gaps(): Gap[] {
    const { partition, health } = this.options;
    const truncated = health.failure?.kind === 'logTruncated';
    const gaps = gapsIn(this.replay, `${partition.clusterId}/${this.topicId ?? ''}`, { truncated });
    return this.bookmarkGap && this.replay.serving ? [...gaps, this.bookmarkGap] : gaps;
  }

  /** Stops for good: the log no longer holds what the replay has read. */
  truncated(evidence: string): void {
    if (this.resumption) return this.startOver({ reason: evidence, lost: true });
    this.fail({
      kind: 'logTruncated',
      message:
        `The topic was truncated or recreated: ${evidence}. Writes are stopped. This node still serves ` +
        'what it had read and may hold the only copy, so export it before restarting the node.',
      offsets: [this.replay.position],
    });
  }

  checkTopicId(): void {
    const { topicId } = this.options.partition;
    this.topicId ??= topicId;
    if (topicId === undefined || topicId === this.topicId) return;
    this.truncated(`its id has changed from ${this.topicId} to ${topicId}`);
  }

  private fail(problem: Problem): void {
    if (this.stopped) return;
    this.options.health.failure = problem;
    this.stop();
    this.options.reader.changed();
  }

  private assertRunning(): void {
    if (this.stopped) throw new LogError(this.options.health.failure?.message ?? 'The log is closed.');
  }

  private settledPosition(): number {
    return this.replay.serving && this.replay.whole ? this.replay.position : -1;
  }

  private newReplay(previous?: TrackedReplay): TrackedReplay {
    const { reader, clock, health, partition } = this.options;
    return new TrackedReplay(reader.newReplay(), { clock, health, clusterId: partition.clusterId }, previous);
  }

  private async follow(): Promise<void> {
    while (!this.stopped) {
      try {
        await this.readChunk();
      } catch (error) {
        await this.recover(error);
      }
    }
  }

  private async readChunk(): Promise<void> {
    if (this.resumption && !this.bookmarkFits) await this.checkBookmark(this.resumption);
    const { replay } = this;
    const request = this.prefetched ?? this.fetch(this.nextFetchOffset());
    this.prefetched = undefined;
    const fetched = await request.response;
    this.checkTopicId();
    // The log shows this gap by itself, but the state must be the one that every other node comes to.
    if (this.resumption && fetched.startOffset > replay.firstOffset)
      this.startOver({ reason: `its records before offset ${fetched.startOffset} were deleted`, lost: true });
    if (replay !== this.replay) return;
    const progressed = fetched.nextOffset > request.offset;
    this.lastFetchFailed = this.outOfRangeConfirmed = false;
    this.heardOf(fetched.endOffset);
    this.options.health.fetched(progressed || this.replay.position >= this.endOffset);

    if (progressed && fetched.nextOffset < fetched.endOffset && !this.stopped) {
      // One chunk ahead, never more. The turn lets the request leave before this chunk takes the CPU.
      this.prefetched = this.fetch(fetched.nextOffset);
      await this.options.clock.nextTurn();
    }
    const batches = batchesOf(fetched);
    await this.applyChunk(replay, batches, fetched.endOffset);
    if (this.stopped || replay !== this.replay) return;
    replay.startOffset = Math.max(replay.startOffset, fetched.startOffset);
    this.noteEnd(fetched.endOffset, request.sentAt);

    const echo = progressed && batches.every(({ producerId }) => producerId === this.ownProducerId);
    if (echo && !this.waiters.waiting) {
      await this.demand.sleep(REST_AFTER_ECHO_MS);
    } else if (!progressed && (request.offset < fetched.endOffset || !replay.serving)) {
      await this.pause(REST_AFTER_EMPTY_MS);
    }
  }

  private async checkBookmark(resumption: Resumption): Promise<void> {
    const misfit = await misfitOf(resumption, this.options.partition);
    this.bookmarkFits = !misfit;
    if (misfit) this.startOver(misfit);
    else if (!resumption.replay) this.resumption = undefined;
  }

  private startOver({ reason, lost }: Misfit): void {
    const { resumption } = this;
    if (!resumption) return;
    if (lost) this.bookmarkGap = gapBehind(resumption.bookmark);
    if (lost) this.isRestored = resumption.isRestored;
    this.resumption = this.prefetched = this.topicId = undefined;
    this.outOfRangeConfirmed = false;
    this.endOffset = 0;
    this.replay = this.newReplay();
    resumption.refuted(reason, { lost });
  }

  /** After a break, reads the last batch again: a recreated topic may have grown past our position. */
  private nextFetchOffset(): number {
    const { position, lastBatch } = this.replay;
    const isFirstAfterBookmark = position === this.resumption?.bookmark.position;
    const hadBreak =
      isFirstAfterBookmark || this.lastFetchFailed || this.lastFetchSentAt.ageMs() > AWAY_AFTER_MS;
    return hadBreak && lastBatch?.nextOffset === position ? position - 1 : position;
  }

  private fetch(offset: number): FetchRequest {
    const sentAt = (this.lastFetchSentAt = new Moment(this.options.clock));
    const response = this.options.partition.fetch(offset, this.replay.serving ? FETCH_WAIT_MS : 0);
    // A prefetch may fail before it is awaited, or be dropped.
    response.catch(() => undefined);
    return { offset, sentAt, response };
  }

  private async applyChunk(
    replay: TrackedReplay,
    batches: readonly FetchedBatch[],
    endOffset: number,
  ): Promise<void> {
    const { clock } = this.options;
    let sliceEnd = clock.monotonic() + SLICE_MS;
    for (const batch of batches) {
      if (this.stopped || replay !== this.replay) break;
      if (this.contradictsReplay(batch)) {
        this.truncated(`offset ${this.replay.position - 1} now holds another batch`);
      } else if (batch.nextOffset > this.replay.position) {
        if (this.mayHaveMissedTombstones(batch)) {
          this.rebuild();
          break;
        }
        this.apply(batch, endOffset);
      }
      if (clock.monotonic() >= sliceEnd) {
        this.waiters.release(this.settledPosition());
        await clock.nextTurn();
        sliceEnd = clock.monotonic() + SLICE_MS;
      }
    }
  }

  private apply(batch: FetchedBatch, endOffset: number): void {
    try {
      if (this.replay.apply(batch, endOffset) && this.replay.serving) this.options.reader.changed();
    } catch (error) {
      // Part of the batch may have been applied, so neither going on nor trying again gives the true state.
      this.options.logger.error({ err: error, offset: batch.baseOffset }, 'Replay failed');
      this.fail({
        kind: 'readerStuck',
        message: `Replay failed at offset ${batch.baseOffset} and has stopped: ${messageOf(error)}`,
        offsets: [batch.baseOffset],
      });
    }
  }

  private noteEnd(endOffset: number, askedAt: Moment): void {
    const wasServing = this.replay.serving;
    this.replay.noteEnd(endOffset, askedAt);
    this.waiters.release(this.settledPosition());
    if (wasServing || !this.replay.serving) return;
    if (this.isRestored?.()) this.bookmarkGap = undefined;
    this.unfinishedRebuilds = 0;
    this.resumption = this.isRestored = undefined;
    this.provisional = false;
    this.options.reader.changed();
  }

  /** Compaction may empty or remove a batch, but never gives its offsets to another. */
  private contradictsReplay(batch: FetchedBatch): boolean {
    const last = this.replay.lastBatch;
    if (!last || batch.baseOffset >= last.nextOffset || batch.nextOffset < last.nextOffset) return false;
    const same = batch.nextOffset === last.nextOffset && batch.producerId === last.producerId;
    return !same && batch.records.length > 0;
  }

  /** Where nothing is missing, nothing was missed, however long the replay was away. */
  private mayHaveMissedTombstones(batch: FetchedBatch): boolean {
    const { replay } = this;
    if (!replay.lastBatch || !replay.hasHoleUpTo(batch)) return false;
    // Only the wall clock tells a bookmark's age, and it may have been set back since.
    if (this.resumption?.replay) return true;
    // Doubling lets a replay finish in the end, even on a topic that keeps tombstones for less than it takes.
    const allowedMs =
      Math.max(this.options.deleteRetentionMs() / 2, AWAY_AFTER_MS) * 2 ** this.unfinishedRebuilds;
    return replay.caughtUpAt.ageMs() > allowedMs;
  }

  private rebuild(): void {
    this.options.logger.warn(
      { offset: this.replay.position, behindForMs: Math.round(this.replay.caughtUpAt.ageMs()) },
      'Compaction may have removed tombstones that this node never read; reading the topic anew',
    );
    if (!this.replay.serving) this.unfinishedRebuilds++;
    this.prefetched = this.resumption = undefined;
    this.options.health.replayRestarted();
    this.replay = this.newReplay(this.replay);
    this.options.reader.changed();
  }

  private async recover(error: unknown): Promise<void> {
    this.prefetched = undefined;
    this.lastFetchFailed = true;
    const failures = this.options.health.fetchFailed(messageOf(error));
    if ((error as KafkaError).code === ErrorCode.offsetOutOfRange) {
      // If this fails too, the next fetch brings us back here.
      await this.handleOutOfRange().catch(() => undefined);
    }
    await this.pause(backoffMs(failures, this.options.clock));
  }

  private async handleOutOfRange(): Promise<void> {
    const { partition, logger } = this.options;
    if (this.replay.position === 0 && !this.replay.serving) {
      const { startOffset } = await partition.fetch(await partition.endOffset(), 0);
      logger.warn({ startOffset }, 'The topic does not start at offset 0; any earlier records are gone');
      this.replay.position = this.replay.firstOffset = startOffset;
    } else if (this.outOfRangeConfirmed) {
      this.truncated(`it no longer has offset ${this.replay.position}, which this node had reached`);
    } else {
      // A deposed partition leader says the same about offsets that it never got.
      await partition.confirmLeader();
      this.outOfRangeConfirmed = true;
    }
  }

  /** A cut-off partition leader goes on answering with an old end offset. Only other brokers know better. */
  private async keepConfirmingLeader(): Promise<void> {
    for (;;) {
      await this.pause(CONFIRM_LEADER_EVERY_MS);
      if (this.stopped) return;
      // An outage shows in the fetches.
      await this.options.partition.confirmLeader().catch(() => undefined);
      this.checkTopicId();
    }
  }
}

/** A damaged batch may understate its extent. Believing that at the end of a chunk would fetch it forever. */
function batchesOf({ batches, nextOffset }: Fetched): readonly FetchedBatch[] {
  const last = batches.at(-1);
  return last?.unreadable === undefined ? batches : batches.with(-1, { ...last, nextOffset });
}
