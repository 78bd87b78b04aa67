// Adds an event to each write, and removes old ones in the same batch.
import type { Change, Cut, EncodedRecord, Plan } from '../../plan';
import { ownKey } from '../../records/keys';
import type { RegistryState } from '../../state/registry-state';
import { firstCursors } from './cursors';
import { describePurged, describeRecords } from './describe';
import type { Origin, StoredEvent } from './event';
import { EVENT_KIND, eventRecord } from './event';
import { eventsOf } from './event-log';

/** Keeps a write small when many events expire at once. Later writes and sweeps take the rest. */
const MAX_EXPIRED_PER_WRITE = 8;
const MAX_EXPIRED_PER_SWEEP = 1_000;

export interface Retention {
  readonly count: number;
  readonly ageMs: number;
  /** The webhooks whose undelivered events outlast `count` and `ageMs`. */
  readonly webhooks: readonly string[];
  /** The most events that are kept for their sake. */
  readonly backlogCount: number;
}

/** The oldest events that are due to go, once `adding` more are there. The newest of all never is. */
function expiredEvents(
  state: RegistryState,
  { count, ageMs, webhooks, backlogCount }: Retention,
  { now, adding, limit }: { now: number; adding: number; limit: number },
): StoredEvent[] {
  const { all } = eventsOf(state);
  const delivered = Math.min(
    ...webhooks.map((name) => eventsOf(state).cursors.get(name)?.sequence ?? Infinity),
  );
  const expired: StoredEvent[] = [];
  for (const event of all) {
    const held = all.length + adding - expired.length;
    const isDue =
      event.sequence > delivered
        ? held > Math.max(count, backlogCount)
        : held > count || now - event.timestamp > ageMs;
    if (!isDue || held === 1 || expired.length === limit) break;
    expired.push(event);
  }
  return expired;
}

function tombstones(state: RegistryState, events: readonly StoredEvent[]): EncodedRecord[] {
  return events.flatMap(({ slot }) => state.spellings.tombstones(ownKey(EVENT_KIND, slot)));
}

interface PlacedChange {
  readonly change: Change;
  /** The number of the write's records that it follows. */
  readonly after: number;
}

/**
 * One run of records for each change, which ends in its event, so that no prefix tells of a change that it lacks.
 * An event takes over the key of one that has expired, which needs no tombstone. Otherwise its own sequence number
 * names a new key.
 */
function runsWithEvents(
  state: RegistryState,
  records: readonly EncodedRecord[],
  changes: readonly PlacedChange[],
  origin: Origin,
  retention: Retention,
): EncodedRecord[][] {
  const adding = changes.length;
  const expiry = { now: origin.timestamp, adding, limit: MAX_EXPIRED_PER_WRITE + adding - 1 };
  const expired = expiredEvents(state, retention, expiry);
  const slots = changes.map(() => expired.pop()?.slot);
  return changes.map(({ change, after }, index) => {
    const sequence = eventsOf(state).lastSequence + 1 + index;
    return [
      ...records.slice(changes[index - 1]?.after ?? 0, after),
      ...(index === 0 ? [...firstCursors(state, retention.webhooks), ...tombstones(state, expired)] : []),
      eventRecord(slots[index] ?? String(sequence), sequence, change, origin),
    ];
  });
}

/** An event by itself, for a change whose records the caller has put before it. */
export function eventRecords(
  state: RegistryState,
  change: Change,
  origin: Origin,
  retention: Retention,
): EncodedRecord[] {
  return runsWithEvents(state, [], [{ change, after: 0 }], origin, retention).flat();
}

/** What a part of a change's records does. Where they do not say, it names the event that will complete them. */
function describePart(state: RegistryState, part: readonly EncodedRecord[], whole: Change): Change {
  const details = { partOf: whole.type, records: part.length };
  return describePurged(state, part) ?? { type: 'write.split', subject: whole.subject, details };
}

/** Adds a change for each part that would end in none, since the write may be interrupted after any of them. */
function changesOfParts(
  state: RegistryState,
  plan: Plan<unknown>,
  changes: readonly PlacedChange[],
  cut: Cut,
): PlacedChange[] {
  return changes.flatMap((whole, index) => {
    let after = changes[index - 1]?.after ?? 0;
    const parts = cut(plan.records.slice(after, whole.after)).slice(0, -1);
    const earlier = parts.map((part) => ({
      change: describePart(state, part, whole.change),
      after: (after += part.length),
    }));
    return [...earlier, whole];
  });
}

export function withEvent<Reply>(
  state: RegistryState,
  plan: Plan<Reply>,
  origin: Origin,
  retention: Retention,
): Plan<Reply> {
  if (plan.records.length === 0) return plan;
  const last = { change: plan.change ?? describeRecords(state, plan.records), after: plan.records.length };
  const changes = [...(plan.earlierChanges ?? []), last];
  const runs = (all: readonly PlacedChange[]) => runsWithEvents(state, plan.records, all, origin, retention);
  return {
    records: runs(changes).flat(),
    reply: plan.reply,
    receipt: plan.receipt,
    isIndivisible: plan.isIndivisible,
    inParts: plan.takesEffectLast ? undefined : (cut) => runs(changesOfParts(state, plan, changes, cut)),
  };
}

/** Removes expired events from a registry too quiet for its writes to do so. */
export function sweepEvents(state: RegistryState, retention: Retention, now: number): Plan<null> {
  const expired = expiredEvents(state, retention, { now, adding: 0, limit: MAX_EXPIRED_PER_SWEEP });
  return { records: tombstones(state, expired), reply: null };
}
