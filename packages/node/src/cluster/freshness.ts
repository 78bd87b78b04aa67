import { Alarm, within, type Clock, type Log } from '@schemalog/log';
import type { Freshness } from './cluster-node';

const PATIENCE_MS = 1_000;
/** Timed separately: after a long pause of our own, timers fire before the answer that is waiting is read. */
const GRACE_MS = 250;
/** A quota holds each request back for up to a second, and catching up takes two. */
const THROTTLED_GRACE_MS = 2_500;
const RETRY_DELAY_MS = 100;
/** Waking the broker costs as much as several reads, so a round waits this long while more of them join it. */
const MAX_GATHERING_TURNS = 4;

/** Lets all reads that arrive together share one request for the log's end offset. */
export class FreshnessCheck {
  stale = false;

  private readonly stopping: Alarm;
  private stopped = false;
  private checks = 0;
  private running: Promise<Freshness> | undefined;
  private upcoming: Promise<Freshness> | undefined;

  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
  ) {
    this.stopping = new Alarm(clock);
  }

  check(): Freshness | Promise<Freshness> {
    // Another process may have taken a failed file log's place.
    if (!this.log.shared) return this.log.failed ? 'stale' : 'fresh';
    if (this.stale) return 'stale';
    this.checks++;
    // Never the running round: its request left before this read arrived, and may miss a write.
    return (this.upcoming ??= this.nextRound());
  }

  /** Reads are stale from now until the log has been caught up with. */
  goStale(caughtUp = this.keepCatchingUp()): void {
    this.stale = true;
    void caughtUp.then((recovered) => (this.stale = !recovered));
  }

  stop(): void {
    this.stopped = true;
    this.stopping.ring();
  }

  private async nextRound(): Promise<Freshness> {
    await this.running;
    for (let turns = 0, seen = -1; seen < this.checks && turns < MAX_GATHERING_TURNS; turns++) {
      seen = this.checks;
      await this.clock.nextTurn();
    }
    this.running = this.upcoming;
    this.upcoming = undefined;
    if (this.stale) return 'stale';

    const caughtUp = this.keepCatchingUp();
    const inTime =
      (await within(this.clock, PATIENCE_MS, caughtUp)) ??
      (await within(this.clock, this.log.isThrottled ? THROTTLED_GRACE_MS : GRACE_MS, caughtUp));
    if (inTime) return 'fresh';
    this.goStale(caughtUp);
    return 'stale';
  }

  private async keepCatchingUp(): Promise<boolean> {
    while (!this.stopped && !this.log.failed) {
      try {
        await this.log.catchUp();
        return true;
      } catch {
        // The log's status has the reason.
        if (!this.stopped) await this.stopping.sleep(RETRY_DELAY_MS);
      }
    }
    return false;
  }
}
