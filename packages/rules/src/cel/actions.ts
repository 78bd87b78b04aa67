// The rule types CEL and CEL_FIELD.
import type { CelInput } from '@bufbuild/cel';
import { isReflectMessage } from '@bufbuild/protobuf/reflect';
import { isPrimitive, onLeaves, requireTrue } from '../action';
import type { Action } from '../action';
import type { Step } from '../contract';
import type { Draft } from '../draft';
import { Budget } from '../limits';
import type { NamedField } from '../model/fields';
import { ANY_JSON } from '../model/json-schema';
import type { Model } from '../model/model';
import { leaf as leafShape } from '../model/shape';
import type { LeafType, RecordShape } from '../model/shape';
import { childrenOf, compileCel, parseRule, spendOn } from './program';
import type { Bindings, Expr } from './program';
import { fromCel, toCel } from './values';
import type { Rounded } from './values';

export interface Parsed {
  readonly guard: Expr | undefined;
  /** A condition holds if all of them do. A transform has one. */
  readonly bodies: readonly Expr[];
  /** Fields to pass over: by full name, or in JSON Schema by name. */
  readonly hidden?: ReadonlySet<string>;
}

function parsed(step: Step): Parsed {
  const { guard, body } = parseRule(step);
  return { guard, bodies: [body] };
}

function roundedFor({ isCondition }: Step): Rounded | undefined {
  return isCondition ? undefined : new Map();
}

/** Gives undefined if the guard is false. */
function guarded({ guard, bodies }: Parsed, { values: { registry } }: Model) {
  const applies = guard && compileCel(guard, registry);
  const programs = bodies.map((body) => compileCel(body, registry));
  return (bindings: Bindings, budget: Budget) => {
    const verdict = applies ? applies(bindings, budget) : true;
    if (verdict === false) return undefined;
    if (verdict !== true) throw new Error('a guard must give true or false');
    let result;
    for (const program of programs) if ((result = program(bindings, budget)) !== true) break;
    return result;
  };
}

/** The fields that are selected from `message`, with undefined for any other use of it. */
function selections(expr: Expr): (string | undefined)[] {
  const isMessage = (node?: Expr) =>
    node?.exprKind.case === 'identExpr' && node.exprKind.value.name === 'message';
  const { case: kind, value } = expr.exprKind;
  if (kind === 'selectExpr' && isMessage(value.operand)) return [value.field];
  return isMessage(expr) ? [undefined] : childrenOf(expr).flatMap(selections);
}

export function messageAction(step: Step, model: Model, expression = parsed(step)): Action {
  const evaluate = guarded(expression, model);
  const { root, registry } = model.values;
  const names = [...expression.bodies, ...(expression.guard ? [expression.guard] : [])].flatMap(selections);
  const readPart = names.every((name) => name !== undefined) ? model.values.readerOf?.(names) : undefined;
  const messageOf = (draft: Draft, rounded: Rounded | undefined) => {
    if (draft.isLoose) return toCel(ANY_JSON, draft.plain, rounded);
    return registry ? (readPart?.(draft.payload) ?? draft.value) : toCel(root, draft.value, rounded);
  };
  return (draft) => {
    const budget = new Budget(draft.sizeBytes);
    const rounded = roundedFor(step);
    const result = evaluate({ message: messageOf(draft, rounded) as CelInput }, budget);
    if (result === undefined) return;
    if (step.isCondition) return requireTrue(step, result);
    spendOn(result, budget);
    if (isReflectMessage(result) && result.desc.typeName === (root as RecordShape).name)
      draft.store(result.message);
    else draft.plain = fromCel(result, model.values, rounded);
  };
}

/** All that an expression can know of a field without seeing a record. */
export function factsOf({ field, fullName, tags }: NamedField, type: LeafType): Bindings {
  return { name: field.name, fullName, typeName: type, tags };
}

export function fieldAction(step: Step, model: Model, expression = parsed(step)): Action {
  const evaluate = guarded(expression, model);
  const { registry } = model.values;
  /** By record, or each of a list's items would convert the list anew. */
  const views = new WeakMap<object, { message: CelInput; rounded: Rounded | undefined }>();
  return onLeaves(step, (leaf, budget) => {
    const { type, field, record, recordShape } = leaf;
    const untouched = step.isCondition ? true : leaf.value;
    if (!isPrimitive(type) || expression.hidden?.has(field.fullName ?? field.name)) return untouched;
    let view = views.get(record);
    if (!view) {
      const rounded = roundedFor(step);
      view = { message: registry ? (record as CelInput) : toCel(recordShape, record, rounded), rounded };
      views.set(record, view);
    }
    const bindings = factsOf(leaf, type);
    bindings.message = view.message;
    bindings.value = toCel(leafShape(type), leaf.value);
    const result = evaluate(bindings, budget);
    if (result === undefined || (!step.isCondition && result === bindings.value)) return untouched;
    spendOn(result, budget);
    return fromCel(result, model.values, view.rounded);
  });
}

/** Tells whether a guard is false for a field whatever the record holds. CEL's logic absorbs what is unbound. */
export function exclusionBy(guard: Expr | undefined): (field: NamedField, type: LeafType) => boolean {
  const applies = guard && compileCel(guard);
  const budget = new Budget(0);
  return (field, type) => {
    try {
      return !isPrimitive(type) || applies?.(factsOf(field, type), budget) === false;
    } catch {
      return false;
    }
  };
}
