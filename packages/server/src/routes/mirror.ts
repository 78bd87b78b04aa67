// The feed that mirrors read, and what an admin does to a mirror.
import { api, type MirrorPosition, type MirrorStatus } from '@schemalog/api';
import type { RegistryState } from '@schemalog/core';
import {
  activeMirror,
  backupLines,
  demote,
  failures,
  openRestore,
  promote,
  restoreUnfinished,
  resumeMirror,
  Tail,
} from '@schemalog/core';
import { snapshotOf } from '@schemalog/node';
import { Answer } from '../http/answer';
import type { HttpCall } from '../http/call';
import { needs } from '../http/permission';
import type { Route } from '../http/route';
import { serve } from '../http/serve';

/** An idle mirror learns this often that it lacks nothing. */
const MAX_WAIT_MS = 1_000;

/** A mirror would take a state that is behind its log, or half restored, for a source that has lost data. */
function withTail<T>(
  call: HttpCall,
  query: (tail: Tail, position: MirrorPosition, state: RegistryState) => T,
) {
  const { storage, settings } = call.services;
  return call.read(({ state, options: { compatibilityLevel } }) => {
    if (call.answeredStale || storage.log.failed)
      throw failures.unavailable('This node cannot reach its log, so it may be behind.');
    if (openRestore(state)) throw restoreUnfinished();
    // Its mirror's lag would be untrue, and two that mirror each other would undo each other's last writes.
    const own = activeMirror(state, settings.mirror);
    if (own && own.context === undefined)
      throw failures.notPermitted(
        'This registry is a mirror itself. Mirror its source, or promote it first.',
      );
    const registry =
      settings.log.kind === 'kafka' ? `${storage.log.clusterId} ${settings.log.topic}` : 'file';
    const tail = Tail.of(state, registry, storage.log.position);
    const position = {
      cursor: tail.cursor,
      registry,
      reach: state.ids.reach(),
      idJump: settings.idJump,
      compatibilityLevel,
    };
    return query(tail, position, state);
  });
}

function snapshot(call: HttpCall) {
  return withTail(call, (_tail, position, state) => {
    const backup = snapshotOf(state, call.services.storage);
    function* lines() {
      yield `${JSON.stringify(position)}\n`;
      yield* backupLines(backup);
    }
    return Answer.stream(lines(), api.mirror.snapshot.traits.downloads);
  });
}

async function changes(call: HttpCall, after = '') {
  const read = (waitedMs: number) =>
    withTail(call, (tail, position) => ({
      tail,
      page: { ...position, ...(tail.after(after) ?? { records: null, more: false }), waitedMs },
    }));
  const startedAt = performance.now();
  const { tail, page } = await read(0);
  if (page.records?.length !== 0 || call.services.health.draining) return page;
  await new Promise<void>((resolve) => {
    if (tail.after(after)?.records.length !== 0) return resolve();
    const cancel = tail.onNext(() => {
      clearTimeout(timer);
      resolve();
    });
    const timer = setTimeout(() => {
      cancel();
      resolve();
    }, MAX_WAIT_MS);
  });
  return (await read(Math.floor(performance.now() - startedAt))).page;
}

const statusOf = ({ services }: HttpCall) => services.health.status().mirror as MirrorStatus;

export const mirrorRoutes: Route[] = [
  serve(api.mirror.snapshot, needs.admin, snapshot),
  serve(api.mirror.changes, needs.admin, (call, { query }) => changes(call, query.after)),
  serve(api.mirror.promote, needs.admin, async (call, { body }) => {
    const { settings, health, mirror } = call.services;
    await mirror?.catchUp();
    return call.write({
      ownsMirror: true,
      decide: ({ state }) =>
        promote(state, settings.mirror, {
          ...body,
          chance: Math.random(),
          now: Date.now(),
          syncedAt: health.mirrorSyncedAt,
        }),
    });
  }),
  serve(api.mirror.resume, needs.admin, (call, { body }) =>
    call.write({
      decide: ({ state }) => resumeMirror(state, { keepIds: !body.delete }),
      present: () => statusOf(call),
    }),
  ),
  serve(api.mirror.demote, needs.admin, (call) =>
    call.write({
      decide: ({ state }) => demote(state, call.services.settings.mirror),
      present: () => statusOf(call),
    }),
  ),
];
