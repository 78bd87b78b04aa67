// How a log stands to a backup: empty, a later state of the same registry, or neither.
import { createHash } from 'node:crypto';
import { eventView } from '../features/events/event';
import { eventsOf } from '../features/events/event-log';
import type { RegistryState } from '../state/registry-state';
import { attachedParts } from './snapshot';

/** Tells backups apart, whatever their encoding. */
export function fingerprintOf(state: RegistryState): string {
  const { ids, subjects } = state;
  const marks = ids.contexts().map((context) => [context, ids.highest(context)]);
  const facts = [ids.floor, marks, subjects.size, subjects.versionCount, eventsOf(state).all.at(-1)?.json];
  return createHash('sha256').update(JSON.stringify(facts)).digest('hex').slice(0, 16);
}

/** Nothing was ever stored here. What is said of a loss does not count: that is what leaves a log empty. */
export function isUnused(state: RegistryState): boolean {
  const { all, lastSequence, cursors } = eventsOf(state);
  return (
    state.ids.contexts().length === 0 &&
    all.length === lastSequence &&
    all.every((event) => eventView(event).type.startsWith('loss.')) &&
    attachedParts(state).size === all.length + cursors.names().length
  );
}

/** Whether the log went through the backup's state, and so knows every id that was issued after it. */
export function hasLivedOn(target: RegistryState, backup: RegistryState): boolean {
  if (isUnused(target)) return false;
  if (backup.ids.contexts().some((context) => backup.ids.highest(context) > target.ids.highest(context)))
    return false;
  const last = eventsOf(backup).all.at(-1);
  if (!last) return true;
  // A later one stands here if the backup's last event has since expired.
  const same = eventsOf(target).all[eventsOf(target).positionAfter(last.sequence - 1)];
  return same !== undefined && (same.sequence > last.sequence || same.json === last.json);
}

/**
 * Gives a test of whether another log holds this state's last write and all its ids. It is stricter than
 * `hasLivedOn`, since nobody has said that the two are one registry, and it keeps no hold on the state.
 */
export function lineageCheck(state: RegistryState): (later: RegistryState) => boolean {
  const { sequence = 0, json } = eventsOf(state).all.at(-1) ?? {};
  const { floor } = state.ids;
  const tops = state.ids.contexts().map((context) => {
    const id = state.ids.highest(context);
    return { context, id, guid: guidAt(state, context, id) };
  });
  return (later) => {
    const events = eventsOf(later);
    if (json === undefined || events.all[events.positionAfter(sequence - 1)]?.json !== json) return false;
    // Another product's writes have no events.
    return (
      later.ids.floor >= floor &&
      tops.every(
        ({ context, id, guid }) =>
          later.ids.highest(context) >= id && (guidAt(later, context, id) ?? guid) === guid,
      )
    );
  };
}

function guidAt({ schemas }: RegistryState, context: string, id: number): string | undefined {
  return schemas.withId(context, id)[0]?.guid;
}
