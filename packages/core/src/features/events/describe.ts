// Tells what a write did from its records, so that no write can be missing from the history.
import type { JsonObject } from '../../model/input';
import { readInteger, readText } from '../../model/input';
import { contextOf, joinSubject, ROOT_SCOPE } from '../../model/subject';
import type { Change, EncodedRecord } from '../../plan';
import type { RecordKey, SchemaKey, ScopedKey } from '../../records/keys';
import { parseKey, parseOwnKey } from '../../records/keys';
import { ID_GAPS_KIND } from '../../state/id-gaps';
import { ID_MARK_KIND } from '../../state/id-marks';
import type { RegistryState } from '../../state/registry-state';

/** A write is named after the first of these among its records. The others follow from that one. */
const PRECEDENCE = [
  'association.updated',
  'association.deleted',
  'mode.updated',
  'version.registered',
  'version.deleted',
  'version.purged',
  'subject.deleted',
];

/** The type of a write whose records only keep the books. */
export const NOTHING_TO_TELL = 'registry.updated';

function rankOf({ type }: Change): number {
  const rank = PRECEDENCE.indexOf(type);
  return rank === -1 ? PRECEDENCE.length : rank;
}

function updatedOrDeleted<Noun extends string>(noun: Noun, value: JsonObject | undefined) {
  return `${noun}.${value ? 'updated' : 'deleted'}` as const;
}

/** Nothing for a record that only restates what the state holds, to overrule another product's. */
function describeVersion(
  state: RegistryState,
  { subject, version }: SchemaKey,
  value: JsonObject | undefined,
): Change | undefined {
  const row = state.subjects.row(subject, version);
  if (!value) return row && { type: 'version.purged', subject, details: { version, id: row.schema.id } };
  const id = readInteger(value.id, 'id');
  if (row && row.schema.id === id && row.deleted === value.deleted) return undefined;
  return {
    type: value.deleted ? 'version.deleted' : 'version.registered',
    subject,
    details: { version, id },
  };
}

function describeOwn(
  state: RegistryState,
  key: ScopedKey,
  value: JsonObject | undefined,
): Change | undefined {
  const own = parseOwnKey(key);
  if (!own || own.kind === ID_MARK_KIND || own.kind === ID_GAPS_KIND) return undefined;
  for (const extension of state.extensions) {
    const change = extension.describe?.(own.kind, own.name, value);
    if (change) return change;
  }
  // A record that no feature describes is still told of, under its kind.
  return { type: updatedOrDeleted(own.kind, value) as Change['type'], subject: ROOT_SCOPE };
}

function describeRecord(
  state: RegistryState,
  key: RecordKey,
  value: JsonObject | undefined,
): Change | undefined {
  const text = (name: string) => readText(value?.[name], name);
  switch (key.keytype) {
    case 'SCHEMA':
      return describeVersion(state, key, value);
    case 'DELETE_SUBJECT':
    case 'CLEAR_SUBJECT':
      return value && { type: 'subject.deleted', subject: key.subject };
    case 'CONFIG': {
      const details = { compatibility: text('compatibilityLevel') };
      return { type: updatedOrDeleted('config', value), subject: key.subject, details };
    }
    case 'MODE':
      return { type: updatedOrDeleted('mode', value), subject: key.subject, details: { mode: text('mode') } };
    case 'CONTEXT':
      return { type: updatedOrDeleted('context', value), subject: joinSubject(key.context, '') };
    case 'ASSOC': {
      const { subject, resourceName, resourceNamespace, associationType } = key;
      const details = { resourceName, resourceNamespace, associationType };
      return { type: updatedOrDeleted('association', value), subject, details };
    }
    case 'NOOP':
      return describeOwn(state, key, value);
  }
}

/** The narrowest scope that holds all of these: a subject, a context or the whole registry. */
function commonScope(changes: readonly Pick<Change, 'subject'>[]): string {
  const [subject = ROOT_SCOPE, ...others] = new Set(changes.map((change) => change.subject));
  if (others.length === 0) return subject;
  const context = contextOf(subject);
  return others.every((other) => contextOf(other) === context) ? joinSubject(context, '') : ROOT_SCOPE;
}

/** The versions that some of a write's records remove, if any. `from` and `to` are given for a single subject. */
export function describePurged(state: RegistryState, records: readonly EncodedRecord[]): Change | undefined {
  const rows = new Set(
    records.flatMap(({ key, value }) => {
      const parsed = value ? undefined : parseKey(key.toString()).key;
      return (parsed?.keytype === 'SCHEMA' && state.subjects.row(parsed.subject, parsed.version)) || [];
    }),
  );
  if (rows.size === 0) return undefined;
  const subject = commonScope([...rows]);
  const versions = [...rows].map(({ version }) => version).sort((a, b) => a - b);
  const isOneSubject = [...rows].every((row) => row.subject === subject);
  const range = isOneSubject ? { from: versions[0], to: versions.at(-1) } : {};
  return { type: 'version.purged', subject, details: { count: rows.size, ...range } };
}

/** `state` is the one that the records were decided on. */
export function describeRecords(state: RegistryState, records: readonly EncodedRecord[]): Change {
  // A key that is deleted under several spellings counts once.
  const byKey = new Map<string, Change>();
  for (const { key, value } of records) {
    const parsed = parseKey(key.toString());
    const json = value ? (JSON.parse(value.toString()) as JsonObject) : undefined;
    const change = describeRecord(state, parsed.key, json);
    if (change) byKey.set(parsed.spelling, change);
  }
  const changes = [...byKey.values()];
  const [main] = changes.toSorted((a, b) => rankOf(a) - rankOf(b));
  if (!main) return { type: NOTHING_TO_TELL, subject: ROOT_SCOPE };

  const alike = changes.filter(({ type }) => type === main.type);
  if (main.type === 'version.purged' && alike.length === state.subjects.rows(main.subject).length)
    return { type: 'subject.purged', subject: commonScope(alike), details: { versions: alike.length } };
  if (alike.length === 1) return main;
  return { type: main.type, subject: commonScope(alike), details: { count: alike.length } };
}
