// Compiles CEL with a meter on every call and loop. The library has no limit of its own.
import { celEnv, celList, isCelError, isCelList, isCelMap, parse, plan } from '@bufbuild/cel';
import type { CelEnv, CelInput, CelList, CelValue } from '@bufbuild/cel';
import { toBinary } from '@bufbuild/protobuf';
import type { Registry } from '@bufbuild/protobuf';
import { isReflectMessage } from '@bufbuild/protobuf/reflect';
import { timestampNow } from '@bufbuild/protobuf/wkt';
import { messageOf } from '@schemalog/codecs';
import type { Step } from '../contract';
import { CHARS_PER_STEP, requireExpression } from '../limits';
import type { Budget } from '../limits';
import { FUNCTIONS, patternOf } from './functions';

export type Expr = NonNullable<ReturnType<typeof parse>['expr']>;
export type Bindings = Record<string, CelInput | undefined>;
export type Program = (bindings: Bindings, budget: Budget) => CelValue;

type Call = NonNullable<ReturnType<CelEnv['funcs']['find']>>['call'];

/** The parser's time grows faster than the depth of brackets. */
const MAX_BRACKET_DEPTH = 32;
const ACCUMULATOR = '@result';

export const STANDARD: CelEnv = celEnv({ funcs: FUNCTIONS, re2: { compile: patternOf } });

/** Evaluation is synchronous, so there is one at a time. */
let running: Budget;

function parseCel(text: string): Expr {
  let depth = 0;
  for (const [token] of text.matchAll(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[[\](){}]/g)) {
    if (token.length === 1 && (depth += '([{'.includes(token) ? 1 : -1) > MAX_BRACKET_DEPTH) {
      throw new Error(`its brackets nest more than ${MAX_BRACKET_DEPTH} deep`);
    }
  }
  try {
    return parse(text).expr;
  } catch (cause) {
    throw new Error(`its expression does not parse: ${messageOf(cause).replace('<input>:', 'at ')}`, {
      cause,
    });
  }
}

/** `guard ; body` is split at the first semicolon, even within a string, as in Confluent's clients. */
export function parseRule({ rule, parameter }: Step): { guard: Expr | undefined; body: Expr } {
  const text = requireExpression(rule.expr);
  const end = parameter('cel.ignore.guard.separator') === 'true' ? -1 : text.indexOf(';');
  const guard = text.slice(0, Math.max(0, end));
  return { guard: guard.trim() ? parseCel(guard) : undefined, body: parseCel(text.slice(end + 1)) };
}

export function childrenOf({ exprKind: { case: kind, value } }: Expr): Expr[] {
  const present = (...some: (Expr | undefined)[]) => some.filter((expr) => expr !== undefined);
  if (kind === 'selectExpr') return present(value.operand);
  if (kind === 'callExpr') return present(value.target, ...value.args);
  if (kind === 'listExpr') return value.elements;
  if (kind === 'structExpr') {
    return value.entries.flatMap(({ keyKind, value }) =>
      present(keyKind.case === 'mapKey' ? keyKind.value : undefined, value),
    );
  }
  if (kind !== 'comprehensionExpr') return [];
  return present(value.iterRange, value.accuInit, value.loopCondition, value.loopStep, value.result);
}

/** Makes each loop announce its length, and each `map` or `filter` append in place. Gives the number of nodes. */
function addMeters(expr: Expr): number {
  const nodes = childrenOf(expr).reduce((sum, child) => sum + addMeters(child), 1);
  const { case: kind, value } = expr.exprKind;
  if (kind === 'comprehensionExpr' && value.iterRange) {
    const [call, size] = [parse('f()').expr, parse(String(nodes)).expr];
    Object.assign(call.exprKind.value as object, { function: '@loop', args: [value.iterRange, size] });
    value.iterRange = call;
  } else if (kind === 'callExpr' && value.function === '_+_') {
    const [left, right] = value.args.map(({ exprKind }) => exprKind);
    if (left?.case === 'identExpr' && left.value.name === ACCUMULATOR && right?.case === 'listExpr')
      value.function = '@append';
  }
  return nodes;
}

/** Pays for looking at all of a value, and so stops within one that is too large. */
export function spendOn(value: CelValue | undefined, budget = running): void {
  if (typeof value === 'string' || value instanceof Uint8Array)
    return budget.spend(1 + value.length / CHARS_PER_STEP);
  budget.spend(1);
  if (typeof value !== 'object') return;
  if (isCelList(value)) for (const item of value) spendOn(item, budget);
  else if (isCelMap(value)) for (const [, member] of value) spendOn(member, budget);
  else if (isReflectMessage(value) && !/\.(Timestamp|Duration)$/.test(value.desc.typeName)) {
    budget.spend(toBinary(value.desc, value.message).length);
  }
}

const accumulated = new WeakMap<CelList, CelValue[]>();

const METERS = new Map<string, Call>([
  [
    '@loop',
    (_id, _target, [range, nodes]) => {
      if (isCelList(range) || isCelMap(range)) running.spend(range.size * Number(nodes));
      return range;
    },
  ],
  [
    '@append',
    (_id, _target, args) => {
      const [list, added] = args as [CelList, CelList];
      const items = accumulated.get(list) ?? [...list];
      items.push(...added);
      const result = accumulated.has(list) ? list : celList(items);
      accumulated.set(result, items);
      return result;
    },
  ],
]);

const isContainer = (value: unknown) => typeof value === 'object' && value !== null;

function metered(name: string, call: Call): Call {
  const compares = name === '_==_' || name === '_!=_';
  // Their work grows with the product of their first and last operands.
  const multiplies = ['matches', 'replace', 'join', 'indexOf', 'lastIndexOf'].includes(name);
  return (id, target, args) => {
    const [first, last] = [target ?? args[0], args.at(-1)];
    const looksWithin = compares
      ? isContainer(first) && isContainer(last)
      : name !== 'size' && !(name === '@in' && isCelMap(last));
    for (const operand of target === undefined ? args : [target, ...args]) {
      if (looksWithin || !isContainer(operand)) spendOn(operand);
    }
    if (multiplies) {
      const lengths = args.map((arg) => (typeof arg === 'string' && arg !== first ? arg.length : 0));
      const length = typeof first === 'string' ? first.length : isCelList(first) ? first.size : 0;
      running.spend((length * Math.max(0, ...lengths)) / CHARS_PER_STEP ** (name === 'matches' ? 1.5 : 1));
    }
    // The library would chain the two, and walk the chain for each item.
    if (name === '_+_' && isCelList(first) && isCelList(last)) return celList([...first, ...last]);
    return call(id, target, args);
  };
}

const environments = new WeakMap<object, CelEnv>();

function environmentFor(registry: Registry | undefined): CelEnv {
  let environment = environments.get(registry ?? STANDARD);
  if (!environment) {
    const find = (name: string) => {
      const group = STANDARD.funcs.find(name);
      const call = METERS.get(name) ?? (group && metered(name, group.call.bind(group)));
      return call && { call };
    };
    environment = Object.create(celEnv({ registry }), { funcs: { value: { find } } }) as CelEnv;
    environments.set(registry ?? STANDARD, environment);
  }
  return environment;
}

/** The program throws where the expression errs. */
export function compileCel(expr: Expr, registry?: Registry): Program {
  const copy = structuredClone(expr);
  addMeters(copy);
  const evaluate = plan(environmentFor(registry), copy);
  const tellsTime = (node: Expr): boolean =>
    node.exprKind.case === 'identExpr'
      ? node.exprKind.value.name === 'now'
      : childrenOf(node).some(tellsTime);
  const needsNow = tellsTime(expr);
  return (bindings, budget) => {
    running = budget;
    const result = evaluate(
      (needsNow ? { ...bindings, now: timestampNow() } : bindings) as Record<string, CelInput>,
    );
    if (isCelError(result)) throw result;
    return result;
  };
}
