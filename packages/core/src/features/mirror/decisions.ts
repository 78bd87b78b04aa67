// What an admin does to a mirror: end it, or let it go on.
import type { Promotion } from '@schemalog/api';
import { DEFAULT_ID_JUMP, lossName, recordLoss } from '../../decisions/loss';
import { failures } from '../../failures';
import { MAX_INT32 } from '../../model/input';
import { GLOBAL_SCOPE, joinSubject, ROOT_SCOPE } from '../../model/subject';
import type { EncodedRecord, Plan } from '../../plan';
import { effectiveMode } from '../../queries/scopes';
import { modeRecord, ownRecord } from '../../records/values';
import { ID_MARK_KIND } from '../../state/id-marks';
import type { RegistryState } from '../../state/registry-state';
import type { Mirror, MirrorScope } from './record';
import { activeMirror, mirrorOf, nextMirrorRecord, scopeName } from './record';

/** The source may have issued a jump's worth unseen, be restored and jump itself, and then go on issuing. */
const JUMPS = 3;
/** The most that a promotion skips at random. As a share of the ids left, it never uses them up. */
const RANDOM_SHARE = 1 / 64;

const notMirroring = () =>
  failures.notPermitted('This registry is no mirror: schemalog.mirror.source is not set.');

export interface PromotionTerms {
  readonly now: number;
  /** The leader's own knowledge, which is later than the log's. */
  readonly syncedAt?: number;
  /** An id that the source is known to have reached. */
  readonly reached?: number;
  readonly count?: number;
  /** Drawn at random from 0 to 1, so that two standbys of one source land far apart. */
  readonly chance: number;
}

function promotionOf(state: RegistryState, mirror: Mirror): Promotion {
  const { source, context, syncedAt, promotedAt = 0, copied } = mirror;
  return {
    source,
    context,
    promotedAt,
    syncedAt,
    lagMs: Math.max(0, promotedAt - (syncedAt ?? mirror.startedAt)),
    complete: copied,
    idsAbove: context === undefined ? state.ids.floor : state.ids.next(context) - 1,
  };
}

/** A source is usually frozen with READONLY before a planned move, and the mirror has copied that. */
function thaw(state: RegistryState, { context }: Mirror): EncodedRecord[] {
  const scopes = context === undefined ? [GLOBAL_SCOPE, ROOT_SCOPE] : [joinSubject(context, '')];
  return scopes
    .filter((scope) => state.modes.has(scope) && effectiveMode(state, scope) !== 'READWRITE')
    .map((scope) => modeRecord(scope, 'READWRITE'));
}

function skipIds(state: RegistryState, mirror: Mirror, terms: PromotionTerms): EncodedRecord[] {
  const { context, source, syncedAt } = mirror;
  if (mirror.reach === undefined && terms.reached === undefined) {
    throw failures.notPermitted(
      "The mirror has never copied from its source, and so knows none of its ids. Give the source's highest id as --reached.",
    );
  }
  const reached = Math.max(mirror.reach ?? 0, terms.reached ?? 0);
  const jump = Math.max(state.options.idJump ?? DEFAULT_ID_JUMP, mirror.sourceJump ?? 0);
  const count = terms.count ?? JUMPS * jump + Math.floor(terms.chance * RANDOM_SHARE * (MAX_INT32 - reached));
  if (context !== undefined) {
    const highest = Math.min(MAX_INT32, Math.max(reached, state.ids.highest(context)) + count);
    return [ownRecord(ID_MARK_KIND, context, { highest })];
  }
  const lacks =
    syncedAt === undefined
      ? 'before its first copy was complete'
      : `and lacks what was written there after ${new Date(syncedAt).toISOString()}`;
  const message = `This registry was promoted from a mirror of ${source}, ${lacks}.`;
  return recordLoss(state, { ...promotionLoss(mirror), message, reached, count });
}

const promotionLoss = ({ source, promotedAt }: Mirror) => ({
  cause: 'promoted',
  evidence: `${source} ${promotedAt}`,
});

/** Repeating it gives the first answer again. */
export function promote(
  state: RegistryState,
  wanted: MirrorScope | undefined,
  terms: PromotionTerms,
): Plan<Promotion> {
  const mirror = activeMirror(state, wanted, terms.now);
  const earlier = mirrorOf(state);
  if (!mirror && earlier) return { records: [], reply: promotionOf(state, earlier) };
  if (!mirror) throw notMirroring();
  const promoted: Mirror = {
    ...mirror,
    syncedAt: Math.max(mirror.syncedAt ?? 0, mirror.copied ? (terms.syncedAt ?? 0) : 0) || undefined,
    promotedAt: terms.now,
    trouble: undefined,
    omissions: [],
    ended: [...new Set([...mirror.ended, scopeName(mirror), scopeName(wanted ?? mirror)])],
  };
  // The ids move first, so that no prefix is writable without the jump.
  const records = [...skipIds(state, promoted, terms), ...thaw(state, mirror), nextMirrorRecord(promoted)];
  const reply = state.tentatively((apply) => {
    apply(records);
    const name = lossName(promotionLoss(promoted));
    return { ...promotionOf(state, promoted), loss: state.losses.has(name) ? name : undefined };
  });
  const details = { lagMs: reply.lagMs, idsAbove: reply.idsAbove };
  return { records, reply, change: { type: 'mirror.promoted', subject: ROOT_SCOPE, details } };
}

/** Lets a paused mirror follow its source as that is now, though it lacks versions. */
export function resumeMirror(state: RegistryState, { keepIds }: { keepIds: boolean }): Plan<null> {
  const mirror = activeMirror(state, undefined);
  if (mirror?.trouble?.kind !== 'mirrorSourceChanged') {
    throw failures.notPermitted(
      mirror?.trouble?.kind === 'mirrorClash'
        ? 'A clash cannot be overruled. Delete what clashes, here or at the source, and the mirror goes on by itself.'
        : 'No mirror is waiting for consent.',
    );
  }
  const consent = { removals: mirror.trouble.removals ?? 0, keepIds };
  return {
    records: [nextMirrorRecord(mirror, { consent, trouble: undefined })],
    reply: null,
    change: { type: 'mirror.resumed', subject: ROOT_SCOPE, details: consent },
  };
}

/** Lets the settings begin a mirror that was promoted once more, as after a failback. */
export function demote(state: RegistryState, wanted: MirrorScope | undefined): Plan<null> {
  if (!wanted) throw notMirroring();
  const last = mirrorOf(state);
  if (!last || activeMirror(state, wanted)) return { records: [], reply: null };
  const ended = last.ended.filter((name) => name !== scopeName(wanted));
  return {
    records: [nextMirrorRecord(last, { ended })],
    reply: null,
    change: { type: 'mirror.demoted', subject: ROOT_SCOPE },
  };
}
