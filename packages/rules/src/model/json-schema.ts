// Several subschemas may describe one value. Its shape is what they say together, so each field is visited once.
import { ExactNumber, isNumeric } from '@schemalog/codecs';
import type { JsonNode, JsonSite as Site } from '@schemalog/formats';
import { LRUCache } from 'lru-cache';
import { isMembers, leaf, NULL } from './shape';
import type { Field, Shape } from './shape';

const MAX_CACHED_SHAPES = 5000;
const ALTERNATIVES = ['anyOf', 'oneOf'];
/** Those that `mayFit` judges in full. */
const CHECKED_KEYWORDS = ['type', 'required', '$ref', 'allOf'];

function typeOf(value: unknown): string {
  if (typeof value === 'bigint' || Number.isInteger(value)) return 'integer';
  if (typeof value !== 'object') return typeof value;
  return value === null ? 'null' : Array.isArray(value) ? 'array' : isMembers(value) ? 'object' : 'number';
}

function mayEqual(node: JsonNode, value: unknown): boolean {
  if (node.kind === 'string' || node.kind === 'boolean') return node.value === value;
  if (node.kind === 'number') return isNumeric(value) && Number(node.text) === Number(value);
  return node.kind === typeOf(value);
}

function constantsOf(site: Site): Site[] | undefined {
  const constant = site.get('const');
  return constant ? [constant] : site.get('enum') && site.list('enum');
}

/** These subschemas, those that always apply with them, and the branches that `choose` adds. */
function closure(sites: Iterable<Site>, choose: (site: Site) => Site[] = () => []): Site[] {
  const all = new Set(sites);
  for (const site of all) {
    for (const next of [...site.targets(), ...site.list('allOf'), ...choose(site)]) all.add(next);
  }
  return [...all];
}

function everyBranch(site: Site): Site[] {
  const conditional = ['then', 'else'].flatMap((keyword) => site.get(keyword) ?? []);
  return [...ALTERNATIVES.flatMap((keyword) => site.list(keyword)), ...conditional];
}

/**
 * Goes by types, required properties and constants. What else a schema asks of a string is left aside, because
 * a reader must take the writer's branch while the string is still encrypted.
 */
function mayFit(branch: Site, value: unknown, withProperties = true): boolean {
  // It may be whole, though it is not written so.
  const type = value instanceof ExactNumber ? 'integer' : typeOf(value);
  return closure([branch]).every((site) => {
    const types = site.get('type')?.names() ?? [type];
    if (site.isFalse || !(types.includes(type) || (type === 'integer' && types.includes('number'))))
      return false;
    if (constantsOf(site)?.some((constant) => mayEqual(constant.value, value)) === false) return false;
    if (!withProperties || !isMembers(value)) return true;
    const properties = site.entries('properties');
    const closed = site.get('additionalProperties')?.isFalse && !site.get('patternProperties');
    return (
      [...site.required()].every((name) => Object.hasOwn(value, name)) &&
      Object.entries(value).every(([name, member]) => {
        const property = properties.get(name);
        return property ? member === null || mayFit(property, member, false) : !closed;
      })
    );
  });
}

/** Whether types, required properties and constants are all that the schema asks, and the value has them. */
function surelyFits(schema: Site, value: unknown): boolean {
  if (value instanceof ExactNumber) return false;
  const holds = ([{ key }, { role }]: ReturnType<Site['keywords']>[number], site: Site) => {
    if (key === 'const' || key === 'enum')
      return typeof value === 'string' || typeof value === 'boolean' || Number.isSafeInteger(value);
    if (key !== 'properties') return role === 'annotation' || CHECKED_KEYWORDS.includes(key);
    return (
      !isMembers(value) ||
      [...site.entries(key)].every(
        ([name, property]) => !Object.hasOwn(value, name) || surelyFits(property, value[name]),
      )
    );
  };
  return (
    mayFit(schema, value) &&
    closure([schema]).every((site) => site.keywords().every((each) => holds(each, site)))
  );
}

/** Where the condition is in doubt, both count: a field had better be encrypted once too often. */
function consequencesFor(site: Site, value: unknown): Site[] {
  const [condition, then, otherwise] = ['if', 'then', 'else'].map((keyword) => site.get(keyword));
  if (!condition) return [];
  return [
    ...(then && mayFit(condition, value) ? [then] : []),
    ...(otherwise && !surelyFits(condition, value) ? [otherwise] : []),
  ];
}

function branchesFor(site: Site, value: unknown): Site[] {
  const fitting = ALTERNATIVES.flatMap((keyword) => {
    const branches = site.list(keyword);
    const some = branches.filter((branch) => mayFit(branch, value));
    // A value that is not checked may fit none. Its tagged fields must still be found.
    return some.length > 0 ? some : branches;
  });
  return [...fitting, ...consequencesFor(site, value)];
}

function itemsOf(site: Site): Site[] {
  const rest = ['items', 'additionalItems'].flatMap((keyword) => site.get(keyword) ?? []);
  return [...site.tuple(), ...rest.filter(({ value }) => value.kind !== 'array')];
}

function othersOf(site: Site): Site[] {
  const additional = site.get('additionalProperties');
  return [...site.list('patternProperties'), ...(additional?.value.kind === 'object' ? [additional] : [])];
}

function declaredTypes(sites: readonly Site[]): Set<string> {
  return new Set(
    sites.flatMap((site) => site.get('type')?.names() ?? (site.get('properties') ? 'object' : [])),
  );
}

function tagsOf(site: Site): string[] {
  return site.inside().get('confluent:tags')?.names() ?? [];
}

/** What `patternProperties` or `additionalProperties` say of a name. A pattern that we cannot run may match or not. */
function othersByName(site: Site): (name: string) => Site[] {
  const { patternTest } =
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- rules for other formats do not need it
    require('@schemalog/formats/json-schema') as typeof import('@schemalog/formats/json-schema');
  const patterns = site
    .list('patternProperties')
    .map((schema) => ({ schema, test: patternTest(schema.key) }));
  const additional = site.get('additionalProperties');
  return (name) => {
    const matching = patterns.filter(({ test }) => test?.(name) ?? true);
    const isTaken = site.entries('properties').has(name) || matching.some(({ test }) => test);
    return [...matching.map(({ schema }) => schema), ...(additional && !isTaken ? [additional] : [])];
  };
}

function leadsToTag(sites: readonly Site[]): boolean {
  const inner = (site: Site) => [
    ...everyBranch(site),
    ...itemsOf(site),
    ...site.list('properties'),
    ...othersOf(site),
  ];
  return closure(sites, inner).some((site) => tagsOf(site).length > 0);
}

/** Subschemas that describe values, and that field rules never enter, in any client. */
function unvisitedOf(site: Site): Site[] {
  const keywords = ['contains', 'unevaluatedProperties', 'unevaluatedItems'];
  // Up to draft 7, a `$ref` switches off what stands beside it.
  const switchedOff = site.get('properties') ? undefined : site.inside().get('properties');
  return [
    ...(switchedOff?.inside().values() ?? []),
    ...site.dependencies('schemas').values(),
    ...keywords.flatMap((keyword) => site.get(keyword) ?? []),
  ];
}

/** A tag on an object with properties may describe the object, and is left alone. */
export function strayJsonTag(root: Site, wanted: readonly string[]): string | undefined {
  type Place = 'property' | 'taggedProperty' | 'noProperty' | 'unvisited';
  const isTagged = (site: Site) => tagsOf(site).some((tag) => wanted.includes(tag));
  const queue: [Site, Place][] = [];
  const seen = new Map<Site, Place[]>();
  function enter(sites: readonly Site[], place: Place): void {
    for (const site of sites) {
      const places = seen.get(site) ?? [];
      if (places.includes(place)) continue;
      seen.set(site, [...places, place]);
      queue.push([site, place]);
    }
  }

  enter([root], 'noProperty');
  for (const [site, outer] of queue) {
    const place = outer === 'property' && isTagged(site) ? 'taggedProperty' : outer;
    const isStray = (place === 'noProperty' || place === 'unvisited') && isTagged(site);
    if (isStray && !closure([site], everyBranch).some((each) => each.get('properties')))
      return `${site.document.name ?? ''}${site.pointer}`;
    enter([...site.targets(), ...site.list('allOf'), ...everyBranch(site), ...itemsOf(site)], place);
    enter(site.list('properties'), place === 'unvisited' ? place : 'property');
    enter(othersOf(site), place === 'property' ? 'noProperty' : place);
    enter(unvisitedOf(site), 'unvisited');
  }
  return undefined;
}

/** A property of a JSON Schema. */
export interface Property extends Field {
  /** Every subschema that may describe its value, or the items of that. */
  readonly sites: readonly Site[];
}

export function jsonShape(root: Site): Shape {
  const ids = new Map<Site, number>();
  const shapes = new LRUCache<string, Shape>({ max: MAX_CACHED_SHAPES });

  function cached(role: string, sites: readonly Site[], build: () => Shape): Shape {
    const key = role + sites.map((site) => ids.get(site) ?? ids.set(site, ids.size).get(site)).join();
    if (!shapes.has(key)) shapes.set(key, build());
    return shapes.get(key) as Shape;
  }

  function record(sites: readonly Site[]): Shape {
    const declarations = new Map<string, Site[]>();
    for (const [name, property] of sites.flatMap((site) => [...site.entries('properties')])) {
      declarations.set(name, [...(declarations.get(name) ?? []), property]);
    }
    const fields = new Map<string, Property>();
    // Only those with tags, since the others would blur the types that a property is declared with.
    const tagging = sites.filter((site) => leadsToTag(othersOf(site))).map(othersByName);
    for (const [name, own] of declarations) {
      const declared = [...own, ...tagging.flatMap((othersFor) => othersFor(name))];
      const all = closure(declared, (site) => [...everyBranch(site), ...itemsOf(site)]);
      const tags = new Set(all.flatMap(tagsOf));
      fields.set(name, { name, tags: [...tags], shape: choice(declared), sites: all });
    }
    const others = sites.flatMap(othersOf);
    return { kind: 'record', name: 'the object', fields, rest: others[0] && choice(others) };
  }

  function definite(sites: readonly Site[], type: string): Shape {
    return cached(type, sites, () => {
      if (type === 'null') return NULL;
      if (type === 'object') return record(sites);
      if (type === 'array') return { kind: 'list', inner: choice(sites.flatMap(itemsOf)) };
      if (type === 'string') return leaf(sites.some(constantsOf) ? 'ENUM' : 'STRING');
      if (type === 'boolean') return leaf('BOOLEAN');
      const declared = declaredTypes(sites);
      return leaf(type === 'integer' && (declared.has(type) || !declared.has('number')) ? 'INT' : 'DOUBLE');
    });
  }

  function choice(declared: readonly Site[]): Shape {
    return cached('choice', declared, () => {
      const all = closure(declared, everyBranch);
      const branched = all.some((site) => everyBranch(site).length > 0);
      const byType = new Map<string, Shape>();
      return {
        kind: 'choice',
        get branches() {
          const types = [...declaredTypes(all)];
          return types[0] === undefined ? undefined : types.map((type) => definite(all, type));
        },
        pick(value) {
          const type = typeOf(value);
          if (branched)
            return definite(
              closure(declared, (site) => branchesFor(site, value)),
              type,
            );
          if (!byType.has(type)) byType.set(type, definite(all, type));
          return byType.get(type) as Shape;
        },
      };
    });
  }

  return choice([root]);
}

/** The shape of JSON that no schema describes. */
export const ANY_JSON: Shape = {
  kind: 'choice',
  branches: undefined,
  pick(value) {
    if (value instanceof Uint8Array) return leaf('BYTES');
    const type = typeOf(value);
    if (type === 'array' || type === 'object')
      return { kind: type === 'array' ? 'list' : 'map', inner: ANY_JSON };
    if (type === 'string' || type === 'boolean') return leaf(type === 'string' ? 'STRING' : 'BOOLEAN');
    return value == null ? NULL : leaf(type === 'integer' ? 'LONG' : 'DOUBLE');
  },
};
