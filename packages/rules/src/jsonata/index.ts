import { entryOf } from '@schemalog/formats';
import jsonata from 'jsonata';
import { requireTrue } from '../action';
import type { Action } from '../action';
import type { Step } from '../contract';
import { Budget, CHARS_PER_STEP, requireExpression, withTimeLimit } from '../limits';
import { isMembers } from '../model/shape';
import { keepNumbersExact, nearest } from './numbers';

/** No expression can spell this name. */
const BUDGET = 'the budget';
/** A node is asynchronous, and costs several times one of CEL. */
const STEPS_PER_NODE = 4;
const MAX_SEQUENCE_ITEMS = 2_000_000;
/** Functions whose work grows with the square of their first argument, and pairs of items to a step. */
const QUADRATIC = [
  { name: 'distinct', signature: '<x:x>', pairsPerStep: 64 },
  { name: 'sort', signature: '<af?:a>', pairsPerStep: 1024 },
];
/** Functions that ask only for a value's type or truth. */
const TESTS = { boolean: '<x-:b>', not: '<x-:b>', type: '<x:s>' };

type Builtin = { implementation: (this: jsonata.Focus, ...args: unknown[]) => unknown };

/** The library's own copy goes through JSON, which rounds numbers and loses bytes. This also drops its markers. */
function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return Array.from(value, copyOf);
  if (!isMembers(value) && typeof value !== 'function') return value;
  if (!isMembers(value) || value._jsonata_lambda === true || value._jsonata_function === true) {
    throw new Error('it gave a function');
  }
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copyOf(member)]));
}

const sizes = new WeakMap<object, number>();

/** In steps. Shared parts count each time, since a few steps can build a value that takes ages to print. */
function sizeOf(value: unknown): number {
  if (typeof value === 'string') return 1 + value.length / CHARS_PER_STEP;
  if (!Array.isArray(value) && (!isMembers(value) || value._jsonata_lambda === true)) return 1;
  let size = sizes.get(value);
  if (size === undefined) {
    sizes.set(value, 1);
    size = Object.values(value).reduce((sum: number, member) => sum + sizeOf(member), 1);
    sizes.set(value, size);
  }
  return size;
}

const builtins = new Map<string, Promise<Builtin>>();

function builtin(name: string): Promise<Builtin> {
  return entryOf(builtins, name, () => jsonata(`$${name}`).evaluate(null) as Promise<Builtin>);
}

function described(error: unknown): Error {
  const { message, position } = error as Partial<jsonata.JsonataError>;
  return new Error(position === undefined ? message : `${message}, at character ${position}`, {
    cause: error,
  });
}

export function compileJsonata(
  text: string | undefined,
): (input: unknown, budget: Budget) => Promise<unknown> {
  /** The library tells a pattern nothing of its evaluation, so it is charged to the one that took the last step. */
  let running: Budget;
  const budgetIn = (environment: jsonata.Environment) => (running = environment.lookup(BUDGET) as Budget);

  class LimitedRegExp extends RegExp {
    override exec(subject: string) {
      const before = process.cpuUsage();
      const match = withTimeLimit(() => super.exec(subject));
      running.spend(process.cpuUsage(before).user);
      return match;
    }
  }

  let expression;
  try {
    const RegexEngine = LimitedRegExp as unknown as RegExpConstructor;
    expression = jsonata(requireExpression(text), { RegexEngine, sequence: MAX_SEQUENCE_ITEMS });
  } catch (error) {
    throw described(error);
  }
  const hook = (name: string, call: (environment: jsonata.Environment, result: unknown) => void) =>
    expression.assign(
      Symbol.for(`jsonata.__evaluate_${name}`) as unknown as string,
      (_node: unknown, _input: unknown, environment: jsonata.Environment, result: unknown) =>
        call(environment, result),
    );
  hook('entry', (environment) => budgetIn(environment).spend(STEPS_PER_NODE));
  hook('exit', (environment, result) => {
    const budget = budgetIn(environment);
    if (typeof result === 'string' || Array.isArray(result)) budget.spend(result.length / CHARS_PER_STEP);
    if (sizeOf(result) > budget.steps) budget.spend(Infinity);
  });
  keepNumbersExact(expression, text as string);
  for (const [name, signature] of Object.entries(TESTS)) {
    const test: Builtin['implementation'] = async function (value) {
      return (await builtin(name)).implementation.call(this, nearest(value));
    };
    expression.registerFunction(name, test, signature);
  }
  expression.registerFunction('clone', copyOf, '<(oa)-:o>');
  for (const { name, signature, pairsPerStep } of QUADRATIC) {
    const limited: Builtin['implementation'] = async function (items, ...others) {
      if (Array.isArray(items)) budgetIn(this.environment).spend(items.length ** 2 / pairsPerStep);
      return (await builtin(name)).implementation.call(this, items, ...others);
    };
    expression.registerFunction(name, limited, signature);
  }

  return async (input, budget) => {
    try {
      return copyOf(await expression.evaluate(input, { [BUDGET]: budget }));
    } catch (error) {
      throw described(error);
    }
  };
}

export function jsonataAction(step: Step): Action {
  const evaluate = compileJsonata(step.rule.expr);
  return async (draft) => {
    const result = await evaluate(draft.plain, new Budget(draft.sizeBytes));
    if (step.isCondition) requireTrue(step, result);
    else draft.plain = result;
  };
}
