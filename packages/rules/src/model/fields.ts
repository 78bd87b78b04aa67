// The fields that a rule applies to: in a value, and in the schema.
import type { Rule } from '../contract';
import type { Model } from './model';
import { alternativesOf, isMembers, NULL } from './shape';
import type { Definite, Field, LeafType, Members, RecordShape, Shape } from './shape';

const JSON_ROOT = '$';
/** A JSON Schema has a field for each way to a property, and there may be no end to those. */
const MAX_REPEATED_FIELDS = 20_000;
const MAX_PLACES = 200_000;
const MAX_ANY_DEPTH = 100;
const UNTAGGED = { tags: [] };
const OPEN_OBJECT: Shape = { kind: 'record', name: 'the object', fields: new Map() };
const UNDESCRIBED: Shape = {
  kind: 'choice',
  branches: undefined,
  pick: (value) =>
    Array.isArray(value) ? { kind: 'list', inner: UNDESCRIBED } : isMembers(value) ? OPEN_OBJECT : NULL,
};

export interface NamedField {
  readonly field: Field;
  readonly fullName: string;
  readonly tags: readonly string[];
  readonly recordShape: RecordShape;
}

/** A scalar that is not null: a field's value, or one within the field's lists and maps. */
export interface Leaf extends NamedField {
  readonly type: LeafType;
  readonly value: unknown;
  readonly record: Members;
  /** The value is `holder[key]`, or, with a `wrapper`, that property of it. */
  readonly holder: Members;
  readonly key: string | number;
  readonly wrapper: string | undefined;
}

export function applies({ tags: wanted }: Rule, tags: readonly string[]): boolean {
  return !wanted?.length || (tags.length > 0 && wanted.some((tag) => tags.includes(tag)));
}

/** Is told of what the rule should take and cannot reach, as only the value shows: `what` lies at that field. */
export type OutOfReach = (fullName: string, what: 'object' | 'Any' | 'undeclared') => void;

export function leavesOf(model: Model, rule: Rule, value: unknown, outOfReach?: OutOfReach): Leaf[] {
  const leaves: Leaf[] = [];
  let anyDepth = 0;
  type Owner = (NamedField & { readonly record: Members }) | undefined;

  function visitRecord(recordShape: RecordShape, record: Members, path: string, outer: Owner): void {
    for (const field of recordShape.fields.values()) {
      const fullName = field.fullName ?? `${path}.${field.name}`;
      const tags = model.tagsOf(field, fullName);
      const owner = applies(rule, tags) ? { field, fullName, tags, recordShape, record } : undefined;
      if (!owner && field.shape.kind === 'leaf') continue;
      const place = field.locate?.(record);
      if (place) visit(field.shape, ...place, fullName, owner);
      else if (!field.locate && Object.hasOwn(record, field.name))
        visit(field.shape, record, field.name, fullName, owner);
    }
    const { rest, fields } = recordShape;
    if (rest)
      for (const key of Object.keys(record)) if (!fields.has(key)) visit(rest, record, key, path, outer);
    if (!outOfReach || model.source.type !== 'JSON' || (outer && rest)) return;
    if (outer && fields.size === 0 && Object.keys(record).length > 0) outOfReach(outer.fullName, 'object');
    if (model.hasMetadataTags) checkUndeclared(recordShape, record, path);
  }

  /** A glob may name a property that the schema allows without declaring it. */
  function checkUndeclared({ fields, rest }: RecordShape, record: Members, path: string): void {
    for (const key of Object.keys(record)) {
      if (fields.has(key) || record[key] == null) continue;
      const fullName = `${path}.${key}`;
      if (applies(rule, model.tagsOf(UNTAGGED, fullName))) outOfReach?.(fullName, 'undeclared');
      if (!rest && typeof record[key] === 'object') visit(UNDESCRIBED, record, key, fullName, undefined);
    }
  }

  function visit(given: Shape, holder: Members, key: string | number, path: string, owner: Owner): void {
    let value = holder[key];
    if (value == null) return;
    let shape = given.kind === 'choice' ? given.pick(value) : given;
    let wrapper: string | undefined;
    if (shape.kind === 'wrapped')
      [wrapper, value, shape] = [shape.key, (value as Members)[shape.key], shape.inner];
    if (shape.kind === 'record') {
      visitRecord(shape, value as Members, path, owner);
    } else if (shape.kind === 'list' || shape.kind === 'map') {
      const keys = shape.kind === 'list' ? (value as unknown[]).keys() : Object.keys(value as Members);
      for (const inner of keys) visit(shape.inner, value as Members, inner, path, owner);
    } else if (shape.kind === 'opaque') {
      const [inner, message] = (outOfReach && shape.unpack?.(value)) ?? [];
      if (!inner) return;
      if (++anyDepth > MAX_ANY_DEPTH) throw new Error(`an Any nests more than ${MAX_ANY_DEPTH} deep`);
      visit(inner, { message }, 'message', path, undefined);
      anyDepth--;
    } else if (shape.kind === 'leaf' && owner && anyDepth > 0) {
      outOfReach?.(owner.fullName, 'Any');
    } else if (shape.kind === 'leaf' && owner) {
      const { field, fullName, tags, recordShape, record } = owner;
      leaves.push({
        field,
        fullName,
        tags,
        recordShape,
        record,
        type: shape.type,
        value,
        holder,
        key,
        wrapper,
      });
    }
  }

  visit(model.values.root, { value }, 'value', JSON_ROOT, undefined);
  return leaves;
}

function requireBounded(places: number): void {
  if (places > MAX_PLACES) throw new Error(`the schema has more than ${MAX_PLACES} places for a field`);
}

/** What a field of this shape may hold, at the bottom of its lists and maps. */
export function contentsOf(shape: Shape): Definite[] {
  const contents: Definite[] = [];
  const shapes = new Set([shape]);
  for (const each of shapes) {
    requireBounded(shapes.size);
    for (const found of alternativesOf(each) ?? []) {
      const inner = found.kind === 'record' ? found.rest : 'inner' in found ? found.inner : undefined;
      if (inner) shapes.add(inner);
      if (found.kind === 'record' ? found.fields.size > 0 || !inner : !inner) contents.push(found);
    }
  }
  return contents;
}

/** The fields at any depth below a shape, outermost first. No way passes through one type twice. */
export function fieldsOf(model: Model, shape = model.values.root, path = JSON_ROOT): NamedField[] {
  const byWay = model.source.type === 'JSON';
  const found: NamedField[] = [];
  const seen = new Set<Shape>();
  const queue = [{ shape, path, way: [] as Shape[] }];
  for (const { shape, path, way } of queue) {
    requireBounded(queue.length);
    for (const recordShape of contentsOf(shape)) {
      if (recordShape.kind !== 'record' || way.includes(recordShape)) continue;
      if (seen.has(recordShape) && (!byWay || found.length > MAX_REPEATED_FIELDS)) continue;
      seen.add(recordShape);
      const further = byWay ? [...way, recordShape] : way;
      for (const field of recordShape.fields.values()) {
        const fullName = field.fullName ?? `${path}.${field.name}`;
        found.push({ field, fullName, tags: model.tagsOf(field, fullName), recordShape });
        queue.push({ shape: field.shape, path: fullName, way: further });
      }
    }
  }
  return found;
}

export function fieldsUnder(model: Model, rule: Rule): NamedField[] {
  return fieldsOf(model).filter(({ tags }) => applies(rule, tags));
}
