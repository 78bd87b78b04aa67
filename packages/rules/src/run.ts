/* eslint-disable @typescript-eslint/no-require-imports -- a language loads when a rule first uses it */
import { messageOf, RuleError, SerializationError } from '@schemalog/codecs';
import { FieldFailure } from './action';
import type { Action } from './action';
import { own } from './contract';
import type { Step } from './contract';
import { contextOf, customAction, inTime } from './custom';
import type { RecordPlace, RuleAction, RuleType } from './custom';
import type { Draft } from './draft';
import { fieldEncryption, payloadEncryption } from './encryption/actions';
import type { Encryption, Keys } from './encryption/actions';
import { inPlainWords } from './limits';
import type { Model } from './model/model';

export const BUILT_IN_TYPES = new Set(['CEL', 'CEL_FIELD', 'JSONATA', 'ENCRYPT', 'ENCRYPT_PAYLOAD']);

export const loadCel = () => require('./cel') as typeof import('./cel');
export const loadJsonata = () => require('./jsonata') as typeof import('./jsonata');

/** What rules need from the program that runs them. */
export interface Runtime {
  readonly place: RecordPlace;
  readonly keys: (encryption: Encryption) => Keys;
  readonly ruleTypes?: Readonly<Record<string, RuleType>>;
  readonly ruleActions?: Readonly<Record<string, RuleAction>>;
  /** Tells an error that says nothing about the record, such as an outage. It is thrown on as it is. */
  readonly isPassing?: (error: unknown) => boolean;
}

export function requireFittingList({ rule, list }: Step): void {
  if (list === 'encodingRules')
    throw new Error(`${rule.type} works on values, so it cannot be among encodingRules`);
}

export function actionOf(step: Step, model: Model, runtime: Runtime): Action {
  const { type } = step.rule;
  const custom = own(runtime.ruleTypes, type);
  if (custom) return customAction(step, custom, runtime.place);
  if (!BUILT_IN_TYPES.has(type)) throw new Error(`the rule type ${type} is unknown here`);
  if (type === 'ENCRYPT') return fieldEncryption(step, model, runtime.keys);
  if (type === 'ENCRYPT_PAYLOAD') return payloadEncryption(step, runtime.keys);
  requireFittingList(step);
  if (type === 'JSONATA') return loadJsonata().jsonataAction(step);
  return loadCel()[type === 'CEL' ? 'messageAction' : 'fieldAction'](step, model);
}

export function failureOf({ rule }: Step, error: unknown, note = ''): RuleError {
  const field = error instanceof FieldFailure || error instanceof SerializationError ? error.field : '';
  const place = error instanceof FieldFailure ? ` on the field ${field}` : '';
  const cause = inPlainWords(messageOf(error)).replace(/\.$/, '');
  return new RuleError(
    `The rule "${rule.name}" (${rule.type}) failed${place}: ${cause}.${note}`,
    rule.name,
    field,
  );
}

/** Rules that run one after another, each followed by its action. */
export class Sequence {
  private readonly actions: Action[];

  constructor(
    readonly steps: readonly Step[],
    model: Model,
    private readonly runtime: Runtime,
  ) {
    // A rule that cannot be compiled fails like any other, and so its `onFailure` decides.
    this.actions = steps.map((step) => {
      try {
        return actionOf(step, model, runtime);
      } catch (error) {
        return () => {
          throw error;
        };
      }
    });
  }

  get transforms(): boolean {
    return this.steps.some(({ isCondition }) => !isCondition);
  }

  /** Gives false if a rule failed and the record may go on all the same. */
  async run(draft: Draft): Promise<boolean> {
    let allHeld = true;
    for (let index = 0; index < this.steps.length; index++) {
      const step = this.steps[index] as Step;
      try {
        const pending = (this.actions[index] as Action)(draft);
        if (pending) await pending;
      } catch (error) {
        if (step.onFailure !== 'NONE') throw await this.refusal(step, draft, error);
        allHeld = false;
        continue;
      }
      if (step.onSuccess !== 'NONE') await this.succeed(step, draft);
    }
    return allHeld;
  }

  /** Only NONE lets a record pass. Any other action, such as a dead-letter queue, is told of the refusal. */
  private async refusal(step: Step, draft: Draft, error: unknown): Promise<unknown> {
    const cause = error instanceof FieldFailure ? error.cause : error;
    if (this.runtime.isPassing?.(cause)) return cause;
    const failure = failureOf(step, error);
    try {
      if (step.onFailure !== 'ERROR') await this.act(step.onFailure, step, draft, failure);
      return failure;
    } catch (second) {
      return failureOf(step, error, ` Then ${messageOf(second)}.`);
    }
  }

  private async succeed(step: Step, draft: Draft): Promise<void> {
    try {
      if (step.onSuccess === 'ERROR') throw new Error('it held, and its onSuccess is ERROR');
      await this.act(step.onSuccess, step, draft, undefined);
    } catch (error) {
      throw failureOf(step, error);
    }
  }

  private async act(name: string, step: Step, draft: Draft, failure: Error | undefined): Promise<void> {
    const action = own(this.runtime.ruleActions, name);
    if (!action) throw new Error(`the action ${name} could not run, as it is unknown here`);
    try {
      const value = step.list === 'encodingRules' ? draft.payload : draft.detachedPlain();
      await inTime(action(value, contextOf(step, this.runtime.place), failure));
    } catch (cause) {
      throw new Error(`the action ${name} failed: ${messageOf(cause)}`, { cause });
    }
  }
}
