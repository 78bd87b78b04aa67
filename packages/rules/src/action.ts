// What rule types have in common.
import { cut, messageOf } from '@schemalog/codecs';
import type { Step } from './contract';
import type { Draft } from './draft';
import { Budget } from './limits';
import { leavesOf } from './model/fields';
import type { Leaf, OutOfReach } from './model/fields';

const MAX_SHOWN_EXPRESSION_CHARS = 200;

/** Applies one rule to a record, and throws if the rule fails. */
export type Action = (draft: Draft) => void | Promise<void>;

/** A failure that one field is to blame for. */
export class FieldFailure extends Error {
  constructor(
    readonly field: string,
    cause: unknown,
  ) {
    super(messageOf(cause), { cause });
  }
}

export function requireTrue({ rule: { doc, expr } }: Step, result: unknown): void {
  if (result === true) return;
  if (result !== false) throw new Error('a condition must give true or false');
  throw new Error(doc ?? `${cut(expr ?? 'the condition', MAX_SHOWN_EXPRESSION_CHARS)} is false`);
}

/** Protobuf's encoder would turn some values of a wrong type into text. */
function fitted(draft: Draft, { type, value }: Leaf, result: unknown): unknown {
  const isProtobuf = draft.model.source.type === 'PROTOBUF';
  if (result === value || (result === null && !isProtobuf)) return result;
  const isNumber = typeof result === 'number' || typeof result === 'bigint';
  if (type === 'INT' || type === 'LONG') {
    if (Number.isSafeInteger(result) || typeof result === 'bigint') {
      return Number.isSafeInteger(Number(result)) && !(isProtobuf && type === 'LONG')
        ? Number(result)
        : result;
    }
  } else if (type === 'FLOAT' || type === 'DOUBLE') {
    const real = type === 'FLOAT' && isNumber ? Math.fround(Number(result)) : result;
    // An infinity must be meant, not the result of rounding.
    if (isNumber && Number.isFinite(Number(real)) === Number.isFinite(Number(result))) return Number(real);
  } else if (type === 'BYTES' || type === 'FIXED') {
    if (result instanceof Uint8Array) return Buffer.from(result.buffer, result.byteOffset, result.length);
  } else if (typeof result === typeof value) {
    return result;
  }
  throw new Error(`the result is not of the field's type, ${type}`);
}

/** Applies a function, which may be asynchronous, to each leaf under the rule. */
export function onLeaves(
  step: Step,
  apply: (leaf: Leaf, budget: Budget) => unknown,
  outOfReach?: OutOfReach,
): Action {
  return async (draft) => {
    const leaves = leavesOf(draft.model, step.rule, draft.value, outOfReach);
    const budget = new Budget(draft.sizeBytes);
    const results = [];
    for (const leaf of leaves) {
      try {
        let result = apply(leaf, budget);
        if (result instanceof Promise) result = await result;
        if (step.isCondition) requireTrue(step, result);
        else results.push(fitted(draft, leaf, result));
      } catch (error) {
        throw new FieldFailure(leaf.fullName, error);
      }
    }
    if (!step.isCondition) draft.replace(leaves, results);
  };
}

/** Confluent's clients pass over enums and fixed. */
export function isPrimitive(type: Leaf['type']): boolean {
  return type !== 'ENUM' && type !== 'FIXED';
}
