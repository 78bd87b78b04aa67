import type { Command } from '@schemalog/core';
import { randomCatalogCommand } from './catalog';
import { Checker, type Operation, type Violation } from './checker';
import { Disasters, DISASTERS, needsWitness, type Disaster } from './disasters';
import { FAULTS, Faults, type Fault } from './faults';
import { randomGovernanceCommand } from './governance';
import { purgeSubject, recorded, register, softDeleteLatest, softDeleteSubject } from './operations';
import { SimulatedCluster, type SimulatedNode } from './simulated-cluster';
import { SnapshotDisk } from './snapshot-disk';

/** Kafka's day-long defaults, scaled down so that a run outlasts them. */
const BROKER_SETTINGS = { deleteRetentionMs: 20_000, producerExpiryMs: 60_000, receiptLifetimeMs: 15_000 };
const BURSTS = 25;
const HEALING_MS = 30_000;
/** Longer than any request is under way. */
const SETTLING_MS = 25_000;

export interface Outcome {
  readonly violations: readonly Violation[];
  readonly acknowledged: number;
  readonly freshReads: number;
  readonly claims: number;
  readonly startsFromSnapshot: number;
  /** The kinds of our own records that reached the log. */
  readonly ownKinds: readonly string[];
  /** Differs between any two runs that are not the same. */
  readonly fingerprint: string;
}

/** Runs a cluster through faults, then heals it. The seed picks everything, by default the faults too. */
export function simulate(seed: number, faults?: readonly Fault[], disaster?: Disaster): Promise<Outcome> {
  // Every other seed loses records, in each way by turns.
  const byTurns = seed % 2 === 0 ? DISASTERS[(seed / 2) % DISASTERS.length] : undefined;
  return new Simulation(seed).run(faults, faults ? disaster : byTurns);
}

class Simulation {
  private readonly cluster: SimulatedCluster;
  private readonly checker: Checker;
  private readonly faults: Faults;
  private readonly disasters: Disasters;
  private readonly everyProcess: SimulatedNode[] = [];
  private readonly serving = new Set<SimulatedNode>();
  private readonly waiting = new Map<Operation, SimulatedNode>();
  private readonly subjects: string[];
  private schemas = 0;
  private drafts = 0;
  private acknowledged = 0;
  private freshReads = 0;

  constructor(seed: number) {
    this.cluster = new SimulatedCluster(seed, BROKER_SETTINGS);
    this.checker = new Checker(this.cluster.broker, () => this.cluster.scheduler.time);
    this.faults = new Faults(this.cluster, this.checker, (node) => this.relaunch(node));
    this.disasters = new Disasters(this.cluster.broker, this.cluster.random);
    this.subjects = ['a', 'b', 'c', 'd'].slice(this.cluster.random.below(4));
  }

  async run(chosenFaults?: readonly Fault[], disaster?: Disaster): Promise<Outcome> {
    const { random, scheduler, broker } = this.cluster;
    // Leaving faults out finds bugs that the others would mask.
    const faults = chosenFaults ?? ['crash' as const, ...FAULTS.filter(() => random.chance(0.6))];
    for (let i = 0, count = random.pick([2, 3, 3, 4]); i < count; i++) {
      if (random.chance(0.6)) this.cluster.disks.set(`http://node-${i}`, new SnapshotDisk());
      this.launch(`http://node-${i}`, i > 1 && random.chance(0.3) ? 'replica' : 'eligible');
    }
    await scheduler.runUntil(() => this.serving.size === this.cluster.nodes.size);

    for (let i = 0; i < BURSTS; i++) {
      if (disaster && i === Math.floor(BURSTS / 2)) await this.strike(disaster);
      await this.burst(faults);
      if (random.chance(0.15)) await this.lull(faults);
    }
    await scheduler.runUntil(() => this.faults.active === 0, 1_000_000);
    await scheduler.runFor(HEALING_MS);
    await this.checkHealed();

    return {
      violations: this.checker.violations,
      acknowledged: this.acknowledged,
      freshReads: this.freshReads,
      claims: this.everyProcess.flatMap(({ claims }) => claims).length,
      startsFromSnapshot: this.everyProcess.filter(({ logged }) =>
        logged.some(({ message }) => message.includes('from the snapshot')),
      ).length,
      ownKinds: [...this.checker.ownKinds].sort(),
      fingerprint: `${scheduler.time} ${broker.endOffset} ${random.next()}`,
    };
  }

  /** Requests close enough together to race, with faults falling among them. */
  private async burst(faults: readonly Fault[]): Promise<void> {
    const { random, scheduler } = this.cluster;
    const lengthMs = random.duration(20, 2_000);
    const sometime = (action: () => void) => scheduler.after(random.next() * lengthMs, action);
    for (let i = random.below(3); i > 0; i--) sometime(() => this.faults.inject(random.pick(faults)));
    for (let i = random.below(25); i >= 0; i--) {
      sometime(() => this.atSomeNode((node) => this.write(node, this.randomCommand())));
      sometime(() => this.atSomeNode((node) => this.read(node)));
    }
    await scheduler.runFor(lengthMs + random.duration(10, 10_000));
  }

  /** Deletes everything, then leaves time for compaction to remove the traces. */
  private async lull(faults: readonly Fault[]): Promise<void> {
    const { random, scheduler } = this.cluster;
    for (const deletion of [softDeleteSubject, purgeSubject]) {
      for (const subject of this.subjects) this.atSomeNode((node) => this.write(node, deletion(subject)));
      await scheduler.runFor(500);
    }
    this.faults.inject(random.pick(faults));
    await scheduler.runFor(random.duration(15_000, 50_000));
    this.faults.inject(random.pick(faults));
  }

  /** Ends with every node started anew, so that only the log can tell of the loss. */
  private async strike(disaster: Disaster): Promise<void> {
    const { cluster } = this;
    const { scheduler } = cluster;
    await scheduler.runUntil(() => this.faults.active === 0, 1_000_000);
    await scheduler.runFor(HEALING_MS);
    const nodes = [...cluster.nodes.values()];
    const stopAll = async () => {
      for (const node of nodes) cluster.kill(node);
      await scheduler.runFor(SETTLING_MS);
    };
    if (!needsWitness(disaster)) await stopAll();
    // Like a running node, a snapshot rightly keeps what a batch held before it was damaged.
    if (disaster === 'unreadableBatch') for (const disk of cluster.disks.values()) disk.saved = undefined;
    await this.checker.acrossLoss(async () => {
      this.disasters[disaster]();
      if (!needsWitness(disaster)) return;
      await scheduler.runFor(SETTLING_MS);
      await stopAll();
    });
    for (const node of nodes) this.relaunch(node);
  }

  private launch(url: string, mode: SimulatedNode['mode']): void {
    const node = this.cluster.launch(url, mode);
    node.link.batchesPerFetch = this.cluster.random.pick([2, 10, 100]);
    this.everyProcess.push(node);
    node.started.then(
      () => this.serving.add(node),
      (error) => node.node.status().draining || this.checker.report('unexpectedError', error.stack),
    );
  }

  private relaunch(dead: SimulatedNode): void {
    this.serving.delete(dead);
    for (const [operation, node] of this.waiting) {
      if (node !== dead) continue;
      this.waiting.delete(operation);
      this.checker.abandon(operation);
    }
    this.launch(dead.url, dead.mode);
  }

  /** A frozen node gets the request when it thaws. */
  private atSomeNode(request: (node: SimulatedNode) => unknown): void {
    const node = this.cluster.random.pick([...this.serving]);
    node?.process.after(0, () => request(node));
  }

  private randomCommand(): Command<unknown> {
    const { random } = this.cluster;
    const subject = random.pick(this.subjects);
    if (random.chance(0.3)) return randomGovernanceCommand(random, subject, `D${this.drafts++}`);
    if (random.chance(0.25)) return randomCatalogCommand(random);
    const roll = random.next();
    if (roll < 0.4) return register(subject, `S${this.schemas++}`);
    if (roll < 0.5) return register(subject, `S${Math.max(0, this.schemas - 1 - random.below(3))}`);
    if (roll < 0.6) return softDeleteLatest(subject);
    return roll < 0.8 ? softDeleteSubject(subject) : purgeSubject(subject);
  }

  private async write(node: SimulatedNode, command: Command<unknown>): Promise<boolean> {
    const operation = this.checker.begin(recorded(command));
    this.waiting.set(operation, node);
    const outcome = await this.cluster.write(node, operation.command, operation.headers).then(
      (reply) => ({ reply }),
      (error) => ({ error }),
    );
    this.waiting.delete(operation);
    this.checker.answered(operation, outcome);
    if ('reply' in outcome) this.acknowledged++;
    return 'reply' in outcome;
  }

  private async read(node: SimulatedNode): Promise<boolean> {
    const { endOffset } = this.cluster.broker;
    this.checker.checkIds(node);
    if ((await node.node.fresh()) === 'stale') return false;
    this.checker.checkFreshRead(node, endOffset);
    this.freshReads++;
    return true;
  }

  private async checkHealed(): Promise<void> {
    const { scheduler, nodes } = this.cluster;
    const { checker } = this;
    for (const [{ number }, { url }] of this.waiting) {
      checker.report('noProgress', `${url} never answered operation ${number}.`);
    }
    for (const node of nodes.values()) {
      const wrote = await scheduler.settle(this.write(node, register('last', `S${this.schemas++}`)));
      const read = await scheduler.settle(this.read(node));
      checker.checkLosses(node);
      if (!wrote || !read) checker.report('noProgress', `${node.url}: ${JSON.stringify(node.node.status())}`);
    }
    for (const { message, fields } of this.everyProcess.flatMap(({ logged }) => logged)) {
      if ('err' in fields && !(fields.err as { retriable?: boolean }).retriable) {
        checker.report('unexpectedError', `${message}: ${(fields.err as Error).stack}`);
      }
    }
  }
}
