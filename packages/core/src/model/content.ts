import { createHash, hash as digest } from 'node:crypto';
import type { Hash } from 'node:crypto';
import type { SchemaReference, SchemaType } from '@schemalog/formats';
import { failures, quote } from '../failures';
import type { Reader } from './input';
import { readInteger, readList, readObject, readText, sameJson, sortedMap, unlessEmpty } from './input';
import type { Metadata } from './metadata';
import type { Rule, RuleSet } from './rule-set';
import { allRules } from './rule-set';

export const SCHEMA_TYPES = ['JSON', 'PROTOBUF', 'AVRO'] as const satisfies SchemaType[];
const NO_REFERENCES: readonly SchemaReference[] = Object.freeze([]);

/** What an id stands for. */
export interface Content {
  readonly type: SchemaType;
  readonly text: string;
  readonly references: readonly SchemaReference[];
  readonly metadata: Metadata | undefined;
  readonly ruleSet: RuleSet | undefined;
}

export function parseSchemaType(text: string | undefined): SchemaType {
  if (text === undefined) return 'AVRO';
  const type = SCHEMA_TYPES.find((candidate) => candidate === text);
  if (type) return type;
  const meant = SCHEMA_TYPES.find((candidate) => candidate === text.trim().toUpperCase());
  const advice = meant ? `It is case-sensitive: send "schemaType": "${meant}"` : 'Use AVRO, JSON or PROTOBUF';
  throw failures.invalidSchema(`${quote(text)} is not a schemaType. ${advice}.`);
}

function readReference(value: unknown, path: string): SchemaReference {
  const reference = readObject(value, path);
  const name = readText(reference?.name, `${path}.name`);
  const subject = readText(reference?.subject, `${path}.subject`);
  const version = readInteger(reference?.version, `${path}.version`);
  if (name === undefined || subject === undefined || version === undefined) {
    throw failures.invalidSchema(`${path} needs a name, a subject and a version.`);
  }
  return { name, subject, version };
}

const readReferenceList: Reader<SchemaReference[]> = readList(readReference);

export function readReferences(value: unknown): readonly SchemaReference[] {
  return unlessEmpty(readReferenceList(value, 'references')) ?? NO_REFERENCES;
}

export function sameContent(a: Content, b: Content): boolean {
  return sameApartFromText(a, b) && a.text === b.text;
}

/** For contents that are known to share a text, which is costly to read. */
export function sameApartFromText(a: Content, b: Content): boolean {
  return (
    a.type === b.type &&
    sameJson(a.references, b.references) &&
    sameJson(a.metadata, b.metadata) &&
    sameJson(a.ruleSet, b.ruleSet)
  );
}

const PRESENT = '\u0001';

function metadataParts({ tags, properties, sensitive }: Metadata): string[] {
  return [PRESENT, ...[...tags].flat(2), ...[...properties].flat(), ...sensitive];
}

function ruleParts(rule: Rule): (string | undefined)[] {
  const params = [...sortedMap(Object.entries(rule.params ?? {}))].flat();
  const { name, doc, kind, mode, type, tags = [], expr, onSuccess, onFailure, disabled } = rule;
  return [
    name,
    doc,
    kind,
    mode,
    type,
    ...tags,
    ...params,
    expr,
    onSuccess,
    onFailure,
    disabled ? PRESENT : '',
  ];
}

function hashReference(hash: Hash, { name, subject, version }: SchemaReference): void {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(version);
  hash.update(name).update(subject).update(bytes);
}

/** Confluent's identity of a schema. The type is not part of it. */
export function guidOf({ text, references, metadata, ruleSet }: Content): string {
  // Making a `Hash` takes as long as hashing a usual text.
  if (references.length === 0 && !metadata && !ruleSet) return formatGuid(digest('md5', text));
  const hash = createHash('md5').update(text);
  for (const reference of references) hashReference(hash, reference);
  if (metadata) hash.update(metadataParts(metadata).join(''));
  if (ruleSet) hash.update([PRESENT, ...allRules(ruleSet).flatMap(ruleParts), ruleSet.enableAt].join(''));
  return formatGuid(hash.digest('hex'));
}

/** Differs for any two contents. */
export function unambiguousGuidOf({ type, text, references, metadata, ruleSet }: Content): string {
  const parts = JSON.stringify([type, text, references, metadata, ruleSet]);
  return formatGuid(createHash('md5').update(parts).digest('hex'));
}

export function guidToMd5(guid: string): string {
  return Buffer.from(guid.replaceAll('-', ''), 'hex').toString('base64');
}

export function formatGuid(hex: string): string {
  return [hex.slice(0, 8), hex.slice(8, 12), hex.slice(12, 16), hex.slice(16, 20), hex.slice(20)].join('-');
}

/** Accepts any letter case, with or without the hyphens. */
export function parseGuid(text: string): string | undefined {
  const hex = text.replaceAll('-', '').toLowerCase();
  return /^[0-9a-f]{32}$/.test(hex) ? formatGuid(hex) : undefined;
}
