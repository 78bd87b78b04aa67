import { randomUUID } from 'node:crypto';
import { failures, openRestore, restoreUnfinished, type Command, type RegistryState } from '@schemalog/core';
import { Alarm, messageOf, within, type ElectionResult, type Problem } from '@schemalog/log';
import type {
  ClusterNode,
  ClusterNodeOptions,
  ClusterStatus,
  Freshness,
  NodeTrouble,
  Probe,
  ProblemKind,
  Role,
  WriteRequest,
  WriteResult,
} from './cluster-node';
import { FreshnessCheck } from './freshness';
import { HolderProbe } from './holder-probe';
import { Leadership } from './leadership';
import { TruncationNote } from './losses';
import { NotHolder } from './not-holder';
import { ProblemJournal } from './problem-journal';
import { Replica } from './replica';
import { RoutedWrite, type RoutingContext } from './routed-write';
import { Snapshots } from './snapshots';

const WRITE_TIMEOUT_MS = 4_500;
const ELECTION_TIMEOUT_MS = 15_000;
const FIRST_CLAIM_TIMEOUT_MS = 2_000;
const LEAVE_TIMEOUT_MS = 2_000;
const ROUND_EVERY_MS = 1_000;
const MAX_PENDING_WRITES = 4_096;

export function createClusterNode(options: ClusterNodeOptions): ClusterNode {
  return new Node(options);
}

class Node implements ClusterNode {
  private readonly context: RoutingContext;
  private readonly journal: ProblemJournal;
  private readonly truncationNote: TruncationNote;
  private readonly snapshots: Snapshots | undefined;
  /** Rings at an election, when the last pending write ends, and on stopping. */
  private readonly milestones: Alarm;
  private caughtUp = false;
  /** Until then, not being in the election is no problem. */
  private electionIsDue = false;
  private pendingWrites = 0;
  private cancelNextRound: (() => void) | undefined;
  private drained: Promise<void> | undefined;
  private stopped: Promise<void> | undefined;

  constructor(private readonly options: ClusterNodeOptions) {
    const { url, mode, log, clock, logger, events = {} } = options;
    const parts = {
      url,
      mode,
      log,
      clock,
      logger,
      events,
      replica: new Replica(options.createState),
      freshness: new FreshnessCheck(log, clock),
      holderProbe: new HolderProbe(options),
    };
    this.context = {
      ...parts,
      leadership: new Leadership(parts),
      writeTimeoutMs: options.writeTimeoutMs ?? WRITE_TIMEOUT_MS,
      newRequestId: options.newRequestId ?? randomUUID,
      troubles: () =>
        this.problems()
          .map(({ message }) => message)
          .join(' '),
    };
    this.journal = new ProblemJournal(logger);
    this.truncationNote = new TruncationNote(log, logger);
    this.snapshots = options.snapshots && new Snapshots(options.snapshots, parts.replica, options);
    this.milestones = new Alarm(clock);
  }

  get state(): RegistryState {
    return this.context.replica.state;
  }

  async start(): Promise<void> {
    const { log, replica, leadership, freshness, clock } = this.context;
    const { snapshots } = this;
    const resumption = snapshots && (await snapshots.load());
    if (this.stopped) return;
    this.scheduleRound(log.position);
    try {
      await log.open(
        { newReplay: () => (snapshots ?? replica).newReplay(), changed: () => this.review() },
        resumption,
      );
    } catch (error) {
      this.cancelNextRound?.();
      throw error;
    }
    if (log.provisional) freshness.goStale();
    leadership.review();
    this.caughtUp = true;
    // Only now: other products send their writes to the nominee at once, caught up or not.
    await this.completeFirstElection();
    if (log.provisional) return;
    while (leadership.foreign.that('undecided') && !leadership.draining)
      await leadership.nextChange(ROUND_EVERY_MS);
    await within(clock, FIRST_CLAIM_TIMEOUT_MS, leadership.lookAfterHolder());
  }

  fresh(): Freshness | Promise<Freshness> {
    return this.context.freshness.check();
  }

  async write<Reply, Answer>(
    command: Command<Reply>,
    request: WriteRequest<Answer>,
  ): Promise<WriteResult<Reply, Answer>> {
    // First, because any other refusal would reach a client whose write the real holder could take.
    if (request.lease !== undefined && !this.context.leadership.holds(request.lease)) throw new NotHolder();
    if (this.options.mode === 'shadow') {
      throw failures.notPermitted(
        'This node is a shadow: it only follows the topic. Write to the live registry.',
      );
    }
    if (!this.caughtUp) throw failures.unavailable('This node is still reading its log.');
    if (this.pendingWrites >= (this.options.maxPendingWrites ?? MAX_PENDING_WRITES)) {
      throw failures.overloaded(
        `${this.pendingWrites} writes are already waiting on this node. Try again shortly.`,
      );
    }
    this.pendingWrites++;
    try {
      // The holder would refuse it too, but looking for one would take the lease from the restore.
      if (request.lease === undefined && openRestore(this.state)) await this.refuseWhileRestoring();
      return await new RoutedWrite(this.context, command, request).result;
    } finally {
      if (--this.pendingWrites === 0 && this.stopped) this.milestones.ring();
    }
  }

  async answerProbe({ clusterId, producerId }: Probe): Promise<boolean> {
    const { log, leadership } = this.context;
    if (clusterId !== log.clusterId) return false;
    if (producerId === undefined) {
      void leadership.ensureHolder();
      return leadership.mayLead && !leadership.draining;
    }
    // A holder that is cut off from the log has the lease, but cannot append under it.
    const isAble = () => leadership.holds(producerId) && !leadership.cannotAppend;
    return isAble() && (await this.fresh()) === 'fresh' && isAble();
  }

  status(): ClusterStatus {
    const { log, leadership, freshness, url } = this.context;
    const { offset, endOffset, fence, problems } = log.status();
    return {
      role: this.role(),
      leader: leadership.queue ? url : (leadership.foreignLeader ?? log.holder())?.url,
      ready: this.caughtUp && !leadership.draining && !log.failed,
      draining: leadership.draining,
      // A node that gets no reads never checks its freshness.
      stale: freshness.stale || log.failed || problems.some(({ kind }) => kind === 'logUnreachable'),
      offset,
      endOffset,
      lag: endOffset - offset,
      pendingWrites: this.pendingWrites,
      members: leadership.election?.members ?? [],
      fence,
      problems: this.problems(),
    };
  }

  drain(): Promise<void> {
    return (this.drained ??= this.handOver());
  }

  stop(): Promise<void> {
    return (this.stopped ??= this.shutDown());
  }

  private async completeFirstElection(): Promise<void> {
    const { url, mode, election, electionTimeoutMs = ELECTION_TIMEOUT_MS, logger } = this.options;
    const { leadership, events } = this.context;
    if (mode === 'shadow' || leadership.draining) return;
    if (!election) {
      const self = { url, eligible: mode === 'eligible', foreign: false };
      return leadership.elected({ nominee: self.eligible ? self : undefined, members: [self] });
    }
    election.join((result: ElectionResult) => {
      logger.info({ nominee: result.nominee?.url, foreign: result.nominee?.foreign }, 'Election complete');
      events.elected?.();
      leadership.elected(result);
      if (!this.stopped) this.milestones.ring();
    });
    if (!leadership.election && !this.options.log.provisional) await this.milestones.sleep(electionTimeoutMs);
    this.electionIsDue = true;
  }

  private async refuseWhileRestoring(): Promise<void> {
    await this.fresh();
    if (openRestore(this.state)) throw restoreUnfinished();
  }

  private review(): void {
    this.context.leadership.review();
    void this.noteAnyTruncation();
  }

  private async noteAnyTruncation(): Promise<void> {
    const { log, leadership, url } = this.context;
    if (!this.caughtUp || this.options.mode === 'shadow') return;
    // A node that leads, or is about to, records the gap under its lease. Another's has no way to know of it.
    const othersLead =
      this.options.mode === 'replica' || (log.holder()?.url ?? url) !== url || leadership.foreignLeader;
    if (log.failed || othersLead) await this.truncationNote.leave(this.state);
  }

  private scheduleRound(lastPosition: number): void {
    const { log, leadership, clock } = this.context;
    this.cancelNextRound = clock.after(ROUND_EVERY_MS, () => {
      this.scheduleRound(log.position);
      this.journal.update(this.problems());
      if (!this.caughtUp) return;
      this.review();
      this.snapshots?.review();
      // A holder that is writing is alive, whether or not this node can reach it.
      if (log.position === lastPosition) void leadership.lookAfterHolder();
    });
  }

  private role(): Role {
    const { mode, leadership } = this.context;
    if (mode !== 'eligible') return mode;
    return leadership.queue ? 'leader' : 'follower';
  }

  /** Another product's writes are no fault while it leads, or seen from a shadow of it. */
  private isExpected({ kind, offsets = [] }: Problem): boolean {
    const { mode, log, leadership } = this.context;
    if (kind !== 'foreignWriter') return false;
    if (mode === 'shadow') return log.holder() === undefined;
    return offsets.every((offset) => offset < leadership.foreignLeadEnd);
  }

  private problems(): NodeTrouble[] {
    const { log, leadership } = this.context;
    const problems = log
      .status()
      .problems.map((problem): NodeTrouble =>
        this.isExpected(problem) ? { ...problem, severity: 'warning' } : problem,
      );
    const add = (kind: ProblemKind, message: string) => problems.push({ kind, message });
    if (leadership.metNewerRecords) {
      add(
        'newerRecords',
        'The log has records of a newer Schemalog, so this node will not lead. Upgrade it.',
      );
    }
    const electionProblem = this.electionIsDue && !leadership.draining && this.options.election?.problem();
    if (electionProblem) add('electionFailed', `This node is not in the election: ${electionProblem}`);
    const stranger = leadership.foreign.that('stranger');
    if (stranger) {
      const message =
        `Another product's node at ${stranger.url} is in this election, but does not write this topic, so it ` +
        'gets no writes. Give each registry its own schema.registry.group.id: it may send its writes here.';
      problems.push({ kind: 'groupShared', severity: 'warning', message });
    }
    if (leadership.claimFailure)
      add('claimFailed', `This node could not take the lead: ${leadership.claimFailure}`);
    if (this.snapshots?.failure !== undefined) {
      const message = `The snapshot cannot be saved, so a restart would need Kafka: ${this.snapshots.failure}`;
      problems.push({ kind: 'snapshotFailed', severity: 'warning', message });
    }
    return problems;
  }

  private async handOver(): Promise<void> {
    this.milestones.ring();
    await Promise.all([this.context.leadership.drain(), this.leaveElection()]);
  }

  private async leaveElection(): Promise<void> {
    const { election, clock, logger } = this.options;
    if (!election) return;
    try {
      await within(clock, LEAVE_TIMEOUT_MS, election.leave());
    } catch (error) {
      logger.warn(
        { reason: messageOf(error) },
        'The election was not left cleanly; the membership will expire',
      );
    }
  }

  private async shutDown(): Promise<void> {
    const { log, leadership, freshness, writeTimeoutMs } = this.context;
    await this.drain();
    if (this.pendingWrites > 0) await this.milestones.sleep(writeTimeoutMs);
    this.cancelNextRound?.();
    await leadership.stop();
    freshness.stop();
    await within(this.context.clock, LEAVE_TIMEOUT_MS, this.noteAnyTruncation());
    await log.close();
    await this.snapshots?.finish();
  }
}
