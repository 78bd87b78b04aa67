import type { JsonSite } from '@schemalog/formats';
import { type HiveType, JSON_TEXT, type SimpleKind } from '../types/hive-type';
import type { MappedField, Walk } from './walk';

/** All the schemas that one value must satisfy. */
type Parts = readonly JsonSite[];

const FORMATS = new Map<string | undefined, SimpleKind>([
  ['date', 'date'],
  ['date-time', 'timestamp'],
]);

export function jsonSchemaColumns(root: JsonSite, walk: Walk): MappedField[] {
  const mapper = new Mapper(walk);
  const parts = mapper.partsOf([root]);
  const fields = jsonTypeOf(parts) === 'object' ? mapper.fieldsOf(parts) : [];
  if (fields.length === 0) throw walk.refusal('is not an object with properties, so it has no columns');
  return fields;
}

class Mapper {
  private readonly ids = new Map<JsonSite, number>();

  constructor(private readonly walk: Walk) {}

  /** Follows `$ref` and `allOf`, and a choice between one schema and null. */
  partsOf(sites: Parts, throughChoices = true): Parts {
    const parts = new Set<JsonSite>();
    const pending = sites.toReversed();
    for (let part = pending.pop(); part; part = pending.pop()) {
      if (parts.has(part)) continue;
      parts.add(part);
      const choices = throughChoices ? this.choicesOf(part) : [];
      const inner = [...part.targets(), ...part.list('allOf'), ...(choices.length === 1 ? choices : [])];
      this.walk.spend(inner.length);
      for (const next of inner.reverse()) pending.push(next);
    }
    return [...parts];
  }

  fieldsOf(parts: Parts): MappedField[] {
    const holders = keyword(parts, 'properties');
    const properties = new Map<string, JsonSite[]>();
    for (const [name, site] of holders.flatMap((holder) => [...holder.inside()])) {
      this.walk.spend(1);
      if (!properties.get(name)?.push(site)) properties.set(name, [site]);
    }
    const members = [...properties]
      .filter(([, sites]) => !sites.some((site) => site.isFalse))
      .map(([name, sites]) => ({
        name,
        comment: sites.map((site) => annotation(site, 'description')).find(Boolean),
        type: () => this.typeOf(sites),
      }));
    return this.walk.fields(this.identityOf(holders), members);
  }

  private typeOf(sites: Parts): HiveType {
    const parts = this.partsOf(sites);
    switch (jsonTypeOf(parts)) {
      case 'object': {
        const fields = this.fieldsOf(parts);
        if (fields.length > 0) return { kind: 'struct', fields };
        const values = keyword(parts, 'additionalProperties').filter((site) => !site.isFalse);
        if (values.length === 0 || keyword(parts, 'patternProperties').length > 0) return JSON_TEXT;
        return { kind: 'map', key: { kind: 'string' }, value: this.elementOf(values) };
      }
      case 'array': {
        const items = keyword(parts, 'items');
        if (items.length === 0 || parts.some((part) => part.tuple().length > 0)) return JSON_TEXT;
        return { kind: 'array', element: this.elementOf(items) };
      }
      case undefined:
        return this.commonScalar(parts.flatMap((part) => this.choicesOf(part)));
      default: {
        const kind = scalarOf(parts);
        return kind ? { kind } : JSON_TEXT;
      }
    }
  }

  private elementOf(sites: Parts): HiveType {
    return this.walk.once(this.identityOf(sites), () => this.walk.element(() => this.typeOf(sites)));
  }

  private commonScalar(choices: Parts): HiveType {
    const members = choices.map((choice) => this.partsOf([choice]));
    const [kind, ...others] = new Set(members.map(scalarOf));
    if (kind && others.length === 0) return { kind };
    return kind && members.every((parts) => jsonTypeOf(parts) === 'string') ? { kind: 'string' } : JSON_TEXT;
  }

  /** The members of `oneOf` and `anyOf`, but for null. */
  private choicesOf(site: JsonSite): Parts {
    const choices = [...site.list('oneOf'), ...site.list('anyOf')];
    this.walk.spend(choices.length);
    return choices.filter((choice) => jsonTypeOf(this.partsOf([choice], false)) !== 'null');
  }

  private identityOf(sites: Parts): string {
    for (const site of sites) if (!this.ids.has(site)) this.ids.set(site, this.ids.size);
    return sites.map((site) => this.ids.get(site)).join();
  }
}

function keyword(parts: Parts, name: string): Parts {
  return parts.flatMap((part) => part.get(name) ?? []);
}

/** Reads a key even if the draft does not know it, or ignores it beside a `$ref`. */
function annotation(site: JsonSite, key: string): string | undefined {
  const value = site.inside().get(key)?.value;
  return value?.kind === 'string' ? value.value : undefined;
}

function scalarOf(parts: Parts): SimpleKind | undefined {
  const first = (key: string) => parts.map((part) => annotation(part, key)).find(Boolean);
  switch (jsonTypeOf(parts)) {
    case 'null':
      return 'void';
    case 'boolean':
      return 'boolean';
    case 'integer':
      return /^int(8|16|32)$/.test(first('connect.type') ?? '') ? 'int' : 'bigint';
    case 'number':
      return 'double';
    case 'string':
      return FORMATS.get(first('format')) ?? 'string';
    default:
      return undefined;
  }
}

/** The one JSON type, beside null, that the parts allow. `mixed` if they allow several, undefined if any. */
function jsonTypeOf(parts: Parts): string | undefined {
  const [first, ...others] = parts.flatMap(allowedTypes);
  if (!first) {
    if (keyword(parts, 'properties').length + keyword(parts, 'additionalProperties').length > 0)
      return 'object';
    return keyword(parts, 'items').length > 0 ? 'array' : undefined;
  }
  const allowed = new Set(first.filter((type) => others.every((other) => other.includes(type))));
  if (allowed.has('number')) allowed.delete('integer');
  if (allowed.size > 1) allowed.delete('null');
  return allowed.size === 1 ? [...allowed][0] : 'mixed';
}

/** One list for each keyword that limits the type. An integer is a number too. */
function allowedTypes(site: JsonSite): string[][] {
  const declared = site.get('type')?.names();
  if (declared) return [declared.includes('number') ? [...declared, 'integer'] : declared];
  const constant = site.get('const');
  const types = new Set<string>();
  for (const { value } of constant ? [constant] : site.list('enum')) {
    types.add(value.kind === 'number' && /^-?\d+$/.test(value.text) ? 'integer' : value.kind);
  }
  return types.size > 0 ? [[...types]] : [];
}
