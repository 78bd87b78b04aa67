// One stretch of mirroring on the leader, from its first request until something goes wrong.
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import type { MirrorPosition } from '@schemalog/client';
import type { Copy, Mirror, Reading, RegistryState, Step, Told } from '@schemalog/core';
import {
  activeMirror,
  CopyNeeded,
  KeysetNeeded,
  nextMirrorRecord,
  planCopy,
  Projection,
  recordsOfSteps,
  ROOT_SCOPE,
  stepsOfFeed,
  withOwnEvents,
} from '@schemalog/core';
import type { NodeServices } from '@schemalog/node';
import type { Poller } from './poller';
import type { MirrorSettings } from './settings';
import type { Source } from './source';

/** How often the log learns that a quiet source is still being followed. */
const HEARTBEAT_MS = 30_000;
const BATCH_BYTES = 256 * 1024;
const BATCH_RECORDS = 500;
/** A polled source has no history to pass on. Up to this many changes at once get an event each. */
const MAX_DESCRIBED_CHANGES = 100;
const SLICE_MS = 5;
const NEWSWORTHY = [
  'via',
  'copied',
  'reach',
  'sourceJump',
  'registry',
  'trouble',
  'omissions',
  'consent',
] as const;
const ACTOR = 'mirror';
const FEED_GONE =
  'The source no longer answers at /api/v1/mirror, so drafts, SerDes, access rules and tables are not mirrored.';

/** The mirror's record has changed, as by a promotion, or another node leads. */
export class Superseded extends Error {}

export interface SessionParts {
  readonly services: NodeServices;
  readonly settings: MirrorSettings;
  readonly source: Source;
  readonly poller: Poller;
  readonly newState: () => RegistryState;
}

async function inSlices<T>(work: Generator<void, T>): Promise<T> {
  for (;;) {
    const deadline = performance.now() + SLICE_MS;
    do {
      const step = work.next();
      if (step.done) return step.value;
    } while (performance.now() < deadline);
    await setImmediate();
  }
}

function* batchesOf(steps: Iterable<Step>): Generator<Step[]> {
  let [batch, sizeBytes]: [Step[], number] = [[], 0];
  for (const step of steps) {
    batch.push(step);
    sizeBytes += 'value' in step ? (step.value?.length ?? 0) : 0;
    if (batch.length < BATCH_RECORDS && sizeBytes < BATCH_BYTES) continue;
    yield batch;
    [batch, sizeBytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

export class Session {
  private hasFeed: boolean | undefined;
  /** What the next record will say, besides what the log has. */
  private pending: Partial<Mirror> = {};
  private lastPoll: { asOf: number; deletions: ReadonlySet<string>; lacksKeys: boolean } | undefined;

  constructor(
    private readonly parts: SessionParts,
    /** As the log has it. */
    public logged: Mirror,
  ) {}

  private get mirror(): Mirror {
    return { ...this.logged, ...this.pending };
  }

  private get hadFeed(): boolean {
    return this.mirror.via === 'feed' || this.mirror.omissions.includes(FEED_GONE);
  }

  /** Brings the mirror up to date once. Returns how long to wait before the next time. */
  async step(): Promise<number> {
    const { settings, source } = this.parts;
    const isNewScope =
      JSON.stringify([settings.source, settings.subjects]) !==
      JSON.stringify([this.logged.source, this.logged.subjects]);
    if (isNewScope)
      await this.write({ source: settings.source, subjects: settings.subjects, cursor: undefined });
    // A gateway may answer 404 just while the source restarts.
    if (this.hasFeed === undefined || (!this.hasFeed && this.hadFeed)) this.hasFeed = await source.hasFeed();
    if (!this.hasFeed) return this.poll();
    const { cursor } = this.mirror;
    if (cursor === undefined || !(await this.follow(cursor))) await this.copySnapshot();
    return 0;
  }

  /** Appends the steps and the mirror's next record as one write, unless the record has changed in the meantime. */
  async write(
    change: Partial<Mirror>,
    stepsOn: (state: RegistryState) => Iterable<Step> = () => [],
  ): Promise<void> {
    const { settings, services } = this.parts;
    const { node, storage } = services;
    const mirror = { ...this.mirror, ...change };
    const decide = (state: RegistryState) => {
      if (activeMirror(state, settings)?.turn !== mirror.turn) throw new Superseded();
      const records = recordsOfSteps(state, mirror, stepsOn(state), services.settings.events.retention);
      return { records: [...records, nextMirrorRecord(mirror)], reply: null };
    };
    const attempt = () => {
      if (node.status().role !== 'leader') throw new Superseded();
      return node.write({ decide }, { forward: () => Promise.reject(new Error('Another node leads now.')) });
    };
    await attempt().catch(async (error: unknown) => {
      if (!(error instanceof KeysetNeeded)) throw error;
      await storage.keysets.provide(node);
      await attempt();
    });
    [this.logged, this.pending] = [{ ...mirror, turn: mirror.turn + 1 }, {}];
  }

  /** False if the feed cannot go on from the cursor. */
  private async follow(after: string): Promise<boolean> {
    const sentAt = Date.now();
    const page = await this.parts.source.changes(after);
    if (!page.records) return false;
    this.noteReach(page.reach, page.idJump);
    const records = page.records.map(({ key, value }) => ({
      key: Buffer.from(key),
      value: value === null ? null : Buffer.from(value),
    }));
    const progress = {
      cursor: page.cursor,
      event: page.event,
      trouble: undefined,
      ...(!page.more && { syncedAt: Math.min(Date.now(), sentAt + page.waitedMs) }),
    };
    const stepsOn = (state: RegistryState) => stepsOfFeed(state, this.mirror, records);
    try {
      // Leases and the like are no reason to write.
      if (stepsOn(this.parts.services.node.state).next().done) await this.rest(progress);
      else await this.write(progress, stepsOn);
    } catch (error) {
      if (error instanceof CopyNeeded) return false;
      throw error;
    }
    this.announce();
    return true;
  }

  private async copySnapshot(): Promise<void> {
    const { source, newState } = this.parts;
    const [syncedAt, state] = [Date.now(), newState()];
    const position = await source.snapshot(state);
    this.noteReach(position.reach, position.idJump);
    const copy = await this.plan({ state, via: 'feed', registry: position.registry });
    await this.apply(copy, {
      ...copy.outcome,
      omissions: [...copy.outcome.omissions, ...this.levelOmissions(position)],
      cursor: position.cursor,
      registry: position.registry,
      copied: true,
      consent: undefined,
      syncedAt,
    });
  }

  private async poll(): Promise<number> {
    const { poller, services, settings } = this.parts;
    // After a pause, too, the keys that were read before it say nothing.
    if (!this.lastPoll || this.lastPoll.lacksKeys) poller.expireKeys();
    const projection = new Projection(this.mirror, services.node.state);
    const reading = await poller.read((scope) => projection.takes(scope));
    this.noteReach(reading.state.ids.reach());
    const feedGone = this.hadFeed ? [FEED_GONE] : [];
    const omissions = [...new Set([...this.mirror.omissions, ...feedGone])];
    this.pending = { ...this.pending, cursor: undefined, omissions };
    const copy = await this.plan(reading, this.lastPoll?.deletions ?? new Set());
    // What waits to be confirmed was not yet there when the reading before this one began.
    const asOf = copy.awaitsConfirmation ? this.lastPoll?.asOf : reading.asOf;
    const isWhole = asOf !== undefined && (reading.isComplete || this.mirror.copied);
    const reached = {
      omissions: [...copy.outcome.omissions, ...feedGone],
      registry: reading.registry,
      copied: true,
      consent: undefined,
      syncedAt: Math.max(asOf ?? 0, this.mirror.syncedAt ?? 0) || undefined,
    };
    await this.apply(copy, isWhole ? reached : {});
    this.lastPoll = { asOf: reading.asOf, deletions: copy.deletions, lacksKeys: copy.lacksKeys };
    return copy.awaitsConfirmation || !reading.isComplete ? 0 : settings.pollMs;
  }

  private async plan(reading: Reading, confirmed?: ReadonlySet<string>): Promise<Copy> {
    const { services, settings } = this.parts;
    this.pending = { ...this.pending, via: reading.via };
    const options = { maxDeletions: settings.maxDeletions, confirmed };
    const copy = await inSlices(planCopy(reading, services.node.state, this.mirror, options));
    if (this.mirror.trouble?.kind !== 'mirrorClash') return copy;
    // Until this is written clients may delete, and the plan would not know.
    await this.write({ trouble: undefined });
    return this.plan(reading, confirmed);
  }

  private async apply(copy: Copy, outcome: Partial<Mirror>): Promise<void> {
    const origin = { actor: ACTOR, requestId: randomUUID(), timestamp: Date.now() };
    const { via, copied } = this.mirror;
    const isDescribed =
      via === 'polling' && copied && copy.size <= MAX_DESCRIBED_CHANGES && copy.counts.kept === 0;
    // With no cursor, a leader that takes over halfway copies again.
    for (const batch of batchesOf(copy.steps()))
      await this.write({ begun: true, cursor: undefined, trouble: undefined }, (state) =>
        isDescribed ? withOwnEvents(state, batch, origin) : batch,
      );
    const event = { type: 'mirror.copied' as const, subject: ROOT_SCOPE, details: copy.counts, ...origin };
    const events: Told[] = [
      ...copy.events,
      ...(copy.size > 0 && !isDescribed ? [{ event, timestamp: origin.timestamp }] : []),
    ];
    const progress = { ...outcome, trouble: undefined };
    if (events.length > 0) await this.write(progress, () => events);
    else await this.rest(progress);
    if (copy.size > 0 && !isDescribed)
      this.parts.services.logger.info(copy.counts, 'The mirror has copied its source');
    this.announce();
  }

  /** Progress without records reaches the log only if others need to know, or it is time. */
  async rest(progress: Partial<Mirror>): Promise<void> {
    this.pending = { ...this.pending, ...progress };
    const { mirror, logged } = this;
    const essence = (each: Mirror) =>
      JSON.stringify(NEWSWORTHY.map((field) => each[field]).concat(each.cursor === undefined));
    if (
      essence(mirror) !== essence(logged) ||
      (mirror.syncedAt ?? 0) - (logged.syncedAt ?? 0) >= HEARTBEAT_MS
    )
      await this.write({});
  }

  /** Even a mirror that is paused must know how far a promotion has to jump. */
  private noteReach(reach: number, sourceJump?: number): void {
    this.pending = { ...this.pending, reach: Math.max(this.mirror.reach ?? 0, reach), sourceJump };
  }

  private announce(): void {
    this.parts.services.health.mirrorSyncedAt = this.mirror.syncedAt;
  }

  private levelOmissions({ compatibilityLevel }: MirrorPosition): string[] {
    const ours = this.parts.services.registryOptions.compatibilityLevel;
    if (ours === compatibilityLevel) return [];
    return [
      `Settings are not mirrored: schema.compatibility.level is ${compatibilityLevel} at the source, and ${ours} here.`,
    ];
  }
}
