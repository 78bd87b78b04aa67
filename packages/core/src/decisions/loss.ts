// Keeps ids from being issued again when the log may have lost the records that issued them.
import { createHash } from 'node:crypto';
import { defineFailure, quote } from '../failures';
import { MAX_INT32 } from '../model/input';
import { ROOT_SCOPE } from '../model/subject';
import type { SchemaId } from '../model/subject';
import type { EncodedRecord, Plan } from '../plan';
import { ownRecord } from '../records/values';
import { ID_MARK_KIND, MAX_SHARED_ID } from '../state/id-marks';
import { lossRecord, type RecordedLoss } from '../state/losses';
import type { RegistryState } from '../state/registry-state';

export const DEFAULT_ID_JUMP = 1_000_000;

const lossNotFound = defineFailure(404);

/** Evidence that ids were issued which the log may not know. */
export interface Loss {
  /** One word, such as `restored`. */
  readonly cause: string;
  /** The same whenever and wherever this loss is found, and different for any other. */
  readonly evidence: string;
  /** What happened, for an operator. */
  readonly message: string;
  /** The state that knows the ids up to the loss, such as a backup's. By default, the log's own. */
  readonly source?: RegistryState;
  /** An id that is known to have been reached, whatever the source says. */
  readonly reached?: number;
  /** How many more may have been issued, where that is known. By default, the state's `idJump`. */
  readonly count?: number;
}

export function lossName({ cause, evidence }: Pick<Loss, 'cause' | 'evidence'>): string {
  return `${cause}-${createHash('sha256').update(evidence).digest('hex').slice(0, 10)}`;
}

/**
 * The one way to report a loss: these records move the next id of every context past it, and keep it open until
 * it is acknowledged. There are none if it is already recorded. They must precede any registration.
 */
export function recordLoss(state: RegistryState, loss: Loss): EncodedRecord[] {
  const name = lossName(loss);
  if (state.losses.has(name)) return [];
  const { cause, message, reached = 0, count = state.options.idJump ?? DEFAULT_ID_JUMP } = loss;
  const { ids } = loss.source ?? state;
  const past = (id: SchemaId) => Math.min(MAX_INT32, id + count);
  const marks = ids
    .contexts()
    .filter((context) => ids.highest(context) > MAX_SHARED_ID)
    .map((context) => {
      const highest = Math.max(past(ids.highest(context)), state.ids.highest(context));
      return ownRecord(ID_MARK_KIND, context, { highest });
    });
  // One floor for all: a context whose last records are lost may have been as far as any other.
  const floor = Math.max(state.ids.floor, past(Math.max(ids.reach(), reached)));
  return [...marks, lossRecord({ name, cause, message, floor })];
}

/** Each jump starts where the one before it ended. */
export function recordLosses(state: RegistryState, losses: readonly Loss[]): EncodedRecord[] {
  return state.tentatively((apply) =>
    losses.flatMap((loss) => {
      const records = recordLoss(state, loss);
      apply(records);
      return records;
    }),
  );
}

/** For a loss that has left no trace in the log. */
export function declareLoss(state: RegistryState, given: Omit<Loss, 'cause' | 'source'>): Plan<RecordedLoss> {
  const loss = { ...given, cause: 'declared' };
  const records = recordLoss(state, loss);
  const reply = state.tentatively((apply) => {
    apply(records);
    return requireLoss(state, lossName(loss));
  });
  const details = { name: reply.name, floor: reply.floor };
  return { records, reply, change: { type: 'loss.declared', subject: ROOT_SCOPE, details } };
}

export function acknowledgeLoss(
  state: RegistryState,
  name: string,
  { actor, at }: { actor: string; at: number },
): Plan<RecordedLoss> {
  const loss = requireLoss(state, name);
  if (loss.acknowledgedBy !== undefined) return { records: [], reply: loss };
  const reply = { ...loss, acknowledgedBy: actor, acknowledgedAt: at };
  const change = { type: 'loss.acknowledged' as const, subject: ROOT_SCOPE, details: { name } };
  return { records: [lossRecord(reply)], reply, change };
}

function requireLoss({ losses }: RegistryState, name: string): RecordedLoss {
  const loss = losses.get(name);
  if (loss) return loss;
  throw lossNotFound(`No loss is named ${quote(name)}. GET /api/v1/losses lists them.`);
}
