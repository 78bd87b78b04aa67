// How one record changes the state. This is the only way in, for our own writes too.
import type { JsonObject } from '../model/input';
import { MAX_INT32, readInteger, readObject, required } from '../model/input';
import { contextOf, DEFAULT_CONTEXT, scopeMatcher } from '../model/subject';
import type { LoggedRecord } from '../plan';
import type { ParsedKey, RecordKey, SchemaKey, ScopedKey } from '../records/keys';
import { parseKey, parseOwnKey, spellKey } from '../records/keys';
import { OWN_FORMAT_VERSION, readSchemaValue } from '../records/values';
import type { RegistryState } from './registry-state';

/** Kinds that the log keeps for itself. */
const LOG_KINDS = new Set(['writer']);

export function replay(state: RegistryState, record: LoggedRecord): void {
  const keyText = record.key?.toString() ?? null;
  // Karapace deletes with an empty value.
  const valueText = record.value?.length ? record.value.toString() : undefined;
  let parsed: ParsedKey | undefined;
  try {
    if (keyText === null) throw new Error('The record has no key.');
    if (valueText === undefined || !applyPlain(state, keyText, valueText)) {
      parsed = parseKey(keyText);
      applyRecord(state, record, parsed, keyText, valueText);
    }
    if (!state.recentRecords || state.journal.isRecording || (parsed && !isKept(parsed.key))) return;
    const identity = parsed?.spelling ?? keyText;
    state.recentRecords.applied(
      identity,
      valueText === undefined ? undefined : [identity, keyText, valueText, record.offset, record.timestamp],
    );
  } catch (error) {
    state.rejects.skip(record.offset, keyText, (error as Error).message);
    if (valueText !== undefined) reserveIds(state, parsed?.key, keyText ?? '', valueText);
    if (parsed?.key.keytype === 'SCHEMA' && keyText === parsed.spelling)
      state.rejects.rejectVersion(parsed.key);
    // It may have had an effect all the same, as an access rule that cannot be read allows nothing.
    if (parsed && isKept(parsed.key))
      state.recentRecords?.rejected([
        parsed.spelling,
        keyText ?? '',
        valueText ?? '',
        record.offset,
        record.timestamp,
      ]);
  }
}

/** Whether a snapshot holds the record itself. Of the others it holds the versions that they led to. */
function isKept(key: RecordKey): boolean {
  if (key.keytype === 'NOOP') return holdsState(key);
  return key.keytype !== 'SCHEMA' && key.keytype !== 'DELETE_SUBJECT' && key.keytype !== 'CLEAR_SUBJECT';
}

/** A short cut with the effect of `applyRecord`, where that has nothing else to keep track of. */
function applyPlain(state: RegistryState, keyText: string, valueText: string): boolean {
  if (state.newerRecords || state.spellings.isTracked(keyText)) return false;
  for (const records of state.plainReaders) if (records.applyPlain?.(keyText, valueText)) return true;
  return false;
}

function applyRecord(
  state: RegistryState,
  record: LoggedRecord,
  { key, spelling, expectedOffset = record.offset }: ParsedKey,
  keyText: string,
  valueText: string | undefined,
): void {
  if (key.keytype === 'NOOP' && !holdsState(key)) return;
  const isTombstone = valueText === undefined;
  if (!isTombstone && expectedOffset !== record.offset && !state.options.ignoreRedpandaSeq) {
    throw new Error(
      `Redpanda wrote it for offset ${expectedOffset} and ignores it anywhere else. ` +
        'If the topic was copied, set schemalog.ignore.redpanda.seq=true.',
    );
  }
  const value = isTombstone ? undefined : required(readObject)(JSON.parse(valueText), 'The value');
  const tracked = keyText !== spelling || state.spellings.isTracked(spelling);
  const hadValue = tracked && hasValue(state, key);
  applyValue(state, key, spelling, value, record);
  if (tracked) state.spellings.note(spelling, { keyText, isTombstone, hadValue });
}

function holdsState(key: ScopedKey): boolean {
  const own = parseOwnKey(key);
  return own !== undefined && !LOG_KINDS.has(own.kind);
}

function applyValue(
  state: RegistryState,
  key: RecordKey,
  spelling: string,
  value: JsonObject | undefined,
  record: LoggedRecord,
): void {
  switch (key.keytype) {
    case 'SCHEMA':
      return applyVersion(state, key, spelling, value, record);
    case 'DELETE_SUBJECT':
      // Redpanda names no version, and means all.
      return state.subjects.markDeletedUpTo(
        key.subject,
        value && (readInteger(value.version, 'version') ?? MAX_INT32),
      );
    case 'CLEAR_SUBJECT':
      return value && clearDeletedVersions(state, key.subject);
    case 'CONFIG':
      return state.configs.apply(key.subject, value, record.timestamp);
    case 'MODE':
      return state.modes.apply(key.subject, value, record.timestamp);
    case 'CONTEXT':
      return state.contextRecords.apply(key.context, value, record.timestamp);
    case 'ASSOC':
      return state.slices.get(key.keytype)?.apply(spelling, value, record.timestamp);
    case 'NOOP':
      return applyOwn(state, key, value, record);
  }
}

function hasValue(state: RegistryState, key: RecordKey): boolean {
  switch (key.keytype) {
    case 'SCHEMA':
      return (
        state.subjects.row(key.subject, key.version) !== undefined || state.rejects.isRejected(spellKey(key))
      );
    case 'DELETE_SUBJECT':
      return state.subjects.hasDeletionMark(key.subject);
    case 'CONFIG':
      return state.configs.has(key.subject);
    case 'MODE':
      return state.modes.has(key.subject);
    case 'CONTEXT':
      return state.contextRecords.has(key.context);
    case 'ASSOC':
      return state.slices.get(key.keytype)?.has?.(spellKey(key)) ?? false;
    case 'CLEAR_SUBJECT':
    case 'NOOP':
      return false;
  }
}

function applyVersion(
  state: RegistryState,
  key: SchemaKey,
  spelling: string,
  json: JsonObject | undefined,
  { offset, timestamp }: LoggedRecord,
): void {
  const { subject, version } = key;
  if (json) {
    const value = readSchemaValue(subject, version, json);
    const { id } = value;
    const context = contextOf(subject);
    const holder = state.schemas.withId(context, id)[0];
    if (holder && holder.text !== value.schema.text) {
      if (state.journal.isRecording) throw new Error(`Id ${id} already holds another schema.`);
      return state.rejects.rejectVersion(key, { offset, context, id, subject, version });
    }
    state.ids.reserve(context, id);
    state.subjects.put(value, timestamp);
  } else {
    state.subjects.remove(subject, version);
  }
  state.rejects.supersede(spelling);
}

function clearDeletedVersions(state: RegistryState, scope: string): void {
  const rows = state.subjects
    .names()
    .filter(scopeMatcher(scope))
    .flatMap((subject) => state.subjects.rows(subject));
  for (const row of rows) if (row.deleted) state.subjects.remove(row.subject, row.version);
}

function applyOwn(
  state: RegistryState,
  key: ScopedKey,
  value: JsonObject | undefined,
  { timestamp }: LoggedRecord,
): void {
  const { kind = '', name = '' } = parseOwnKey(key) ?? {};
  const format = value && required(readInteger)(value.v, 'v');
  const isNewer = format !== undefined && format > OWN_FORMAT_VERSION;
  state.journal.put(state.newerKeys, key.subject, isNewer ? format : undefined);
  if (isNewer) throw new Error(`A later release wrote it, in format ${format}. Upgrade this node.`);
  const slice = state.slices.get(kind);
  if (slice) slice.apply(name, value, timestamp);
  else if (value) throw new Error(`This release knows no record of kind ${kind}.`);
}

/** Clients may hold whatever id a skipped record was given, so that id must never be issued again. */
function reserveIds(
  state: RegistryState,
  key: RecordKey | undefined,
  keyText: string,
  valueText: string,
): void {
  if (key && key.keytype !== 'SCHEMA') return;
  const named = /"subject"\s*:\s*"(:\.[^":]*)/.exec(keyText + valueText)?.[1];
  const subject = key?.subject ?? named;
  const context = subject === undefined ? DEFAULT_CONTEXT : contextOf(subject);
  const ids = [...valueText.matchAll(/(?<!\\)"id"\s*:\s*"?(\d{1,10})(?!\d)/g)]
    .map((match) => Number(match[1]))
    .filter((id) => id <= MAX_INT32);
  if (ids.length === 0 && keyText.includes('"SCHEMA"')) ids.push(state.ids.next(context));
  for (const id of ids) state.ids.reserve(context, id);
}
