// The analysis jobs that read what a search needs from schemas.
import { createHash } from 'node:crypto';
import type { FormatLimits, ParsedSchema, SchemaSource } from '@schemalog/formats';
import { parsingCanonicalForm, skimAvro } from '@schemalog/formats';
import { isObject } from '../model/input';
import type { FieldQuery, FieldShape, FoundField } from './fields';
import { fieldMatches } from './fields';
import type { ParseCache, Stepwise } from './parse-cache';
import { mapStepwise, unlessInvalid } from './parse-cache';
import { WordSplitter } from './words';

/** What one schema is found by. */
export interface Entry {
  /** Both lists may have repeats. */
  readonly terms: readonly string[];
  readonly fields: readonly FieldShape[];
}

export interface Batch {
  readonly others: readonly { readonly source: SchemaSource }[];
}

/** Where Avro and JSON Schema keep names, docs and tags. */
const PROSE_KEYS = new Set([
  ...['name', 'namespace', 'aliases', 'symbols', 'doc'],
  ...['title', 'description', 'enum', 'confluent:tags'],
]);
/** Declarations, enum constants and docs, as the stored text of a Protobuf schema prints them. */
const PROTOBUF_PROSE =
  /^\s*(?:package|message|enum|service|rpc|oneof) ([\w.]+)|^\s*(\w+) = -?\d|\bdoc(?::| =) "((?:[^"\\]|\\.)*)"/gm;

/** Undefined for Protobuf, and for the few stored texts that only our own parser reads. */
function jsonOf({ type, canonical }: ParsedSchema): unknown {
  if (type === 'PROTOBUF') return undefined;
  try {
    return JSON.parse(canonical);
  } catch {
    return undefined;
  }
}

function jsonProse(value: unknown, isProse: boolean, found: string[]): string[] {
  if (typeof value === 'string' && isProse) found.push(value);
  else if (Array.isArray(value)) for (const item of value) jsonProse(item, isProse, found);
  else if (isObject(value)) for (const key in value) jsonProse(value[key], PROSE_KEYS.has(key), found);
  return found;
}

function proseOf(schema: ParsedSchema, json: unknown): string[] {
  if (schema.type !== 'PROTOBUF') return jsonProse(json, false, []);
  return [
    ...Array.from(schema.canonical.matchAll(PROTOBUF_PROSE), (match) => match.slice(1).join('')),
    ...schema.taggedEntities().flatMap(({ tags }) => tags),
  ];
}

function documentNamespace(schema: ParsedSchema, json: unknown): string | undefined {
  if (schema.type === 'PROTOBUF') return /^package ([\w.]+);/m.exec(schema.canonical)?.[1];
  return isObject(json) && typeof json.$id === 'string' ? json.$id : undefined;
}

function fieldsOf(schema: ParsedSchema, json?: unknown): FoundField[] {
  const shared = schema.type === 'AVRO' ? undefined : documentNamespace(schema, json ?? jsonOf(schema));
  return schema.fields().map(({ name, location, type, doc, importedPackage }) => {
    if (schema.type !== 'AVRO')
      return { name, location, type, namespace: (importedPackage ?? shared) || undefined, doc };
    const record = location.slice(0, -name.length - 1);
    const namespace = record.slice(0, Math.max(0, record.lastIndexOf('.'))) || undefined;
    return { name, location, type, namespace, doc };
  });
}

/** Null for a stored schema that cannot be parsed. */
function eachParsed(cache: ParseCache, { others }: Batch, read: (schema: ParsedSchema) => Entry) {
  return mapStepwise(
    others,
    ({ source }) => unlessInvalid(() => read(cache.submitted(source, { strict: false }))) ?? null,
  );
}

function searchContent(cache: ParseCache, batch: Batch): Stepwise<(Entry | null)[]> {
  const splitter = new WordSplitter();
  return eachParsed(cache, batch, (schema) => {
    const json = jsonOf(schema);
    const fields = fieldsOf(schema, json);
    const prose = proseOf(schema, json);
    for (const { name, doc = '' } of fields) prose.push(name, doc);
    return {
      terms: [...new Set(splitter.split(prose))],
      fields: fields.map(({ name, type, namespace }) => ({ name, type, namespace })),
    };
  });
}

/** Gives what `searchContent` would, several times faster, for the schemas that need no parse. */
export function contentSkimmer(limits: FormatLimits): (source: SchemaSource) => Entry | undefined {
  const splitter = new WordSplitter();
  return (source) => {
    const skimmed = source.type === 'AVRO' && skimAvro(source, limits);
    if (!skimmed) return undefined;
    const { json, fields, importedFields } = skimmed;
    const prose = jsonProse(json, false, []);
    for (const { name, doc = '' } of importedFields) prose.push(name, doc);
    return { terms: splitter.split(prose), fields: fields.concat(importedFields) };
  };
}

/** Avro has a canonical form of its own. For the other formats it is the normalized text. */
function formTerm(schema: ParsedSchema): string {
  const form = schema.type === 'AVRO' ? parsingCanonicalForm(schema) : schema.normalize().canonical;
  return createHash('sha256').update(schema.type).update(form).digest().toString('latin1', 0, 16);
}

function searchForms(cache: ParseCache, batch: Batch): Stepwise<(Entry | null)[]> {
  return eachParsed(cache, batch, (schema) => ({ terms: [formTerm(schema)], fields: [] }));
}

/** The text as it would be stored, and the term of its canonical form. */
function searchProbe(cache: ParseCache, { source }: { source: SchemaSource }) {
  const schema = cache.submitted(source, { strict: false });
  return { text: schema.canonical, formTerm: formTerm(schema) };
}

function matchingFields(cache: ParseCache, job: { source: SchemaSource; query: FieldQuery; limit: number }) {
  const fields = fieldsOf(cache.submitted(job.source, { strict: false }));
  const matching = fields.filter((field) => fieldMatches(field, job.query));
  return { fields: matching.slice(0, job.limit), fieldCount: matching.length };
}

export const searchJobs = { searchContent, searchForms, searchProbe, matchingFields };
