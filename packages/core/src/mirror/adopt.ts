// Turns the source's records into records of the mirror's log, with what must go before and after each.
import {
  deletionMarkTombstones,
  attachedTombstones,
  protectIds,
  requireUnused,
  settleClashes,
} from '../decisions/purge';
import { Failure, quote } from '../failures';
import { describeRecords, NOTHING_TO_TELL } from '../features/events/describe';
import type { Origin, StoredEvent } from '../features/events/event';
import { EVENT_KIND, eventView, readStoredEvent } from '../features/events/event';
import type { Retention } from '../features/events/recording';
import { eventRecords } from '../features/events/recording';
import { KEY_KIND, keysOf } from '../features/keys/key';
import type { Mirror } from '../features/mirror/record';
import { isWhole } from '../features/mirror/record';
import { isOwnKind, kindOf } from '../features/mirror/territory';
import { sealRecord } from '../features/sensitive/sealing';
import { chunkNames, FILE_KIND, serdesOf } from '../features/serdes/records';
import type { JsonObject } from '../model/input';
import { contextOf, DEFAULT_CONTEXT, isKeptSubject, qualify } from '../model/subject';
import type { Change, EncodedRecord } from '../plan';
import type { RecordKey, SchemaKey } from '../records/keys';
import { parseKey, parseOwnKey } from '../records/keys';
import { contextRecord, readSchemaValue } from '../records/values';
import { KEYSET_KIND } from '../state/encoder';
import { ID_MARK_KIND } from '../state/id-marks';
import { LOSS_KIND } from '../state/losses';
import type { RegistryState } from '../state/registry-state';
import type { Row } from '../state/schema';
import { clash, parseValue, Projection } from './projection';

const nameOf = (key: RecordKey) => (key.keytype === 'NOOP' && parseOwnKey(key)?.name) || '';

/** Whether a record of the source that each log keeps for itself adds to what this one knows. */
export function addsToOwn(state: RegistryState, key: RecordKey, value: JsonObject | undefined): boolean {
  if (kindOf(key) === ID_MARK_KIND) return Number(value?.highest) > state.ids.highest(nameOf(key));
  if (kindOf(key) !== LOSS_KIND || !value) return false;
  const known = state.losses.get(nameOf(key));
  return !known || (known.acknowledgedBy === undefined && value.acknowledgedBy !== undefined);
}

/** For a version that is about to go, or to give its number to another schema. */
function release(state: RegistryState, mirror: Mirror, row: Row): EncodedRecord[] {
  const [kept] = state.schemas
    .referringTo(row.subject, row.version)
    .flatMap(({ holders }) => holders.filter(({ subject }) => isKeptSubject(subject)));
  const gone = `The source has deleted version ${row.version} of subject ${quote(row.subject)}`;
  if (kept && !isKeptSubject(row.subject))
    throw clash(`${gone}, to which ${quote(kept.subject)} refers here.`);
  try {
    // Tables are the source's too in a whole mirror, and it has dropped those that used this version.
    if (mirror.context !== undefined) requireUnused(state, row);
  } catch (error) {
    throw error instanceof Failure ? clash(`${gone}. ${error.message}`) : error;
  }
  return [...protectIds(state, [row]), ...attachedTombstones(state, row)];
}

function versionRecords(
  state: RegistryState,
  mirror: Mirror,
  key: SchemaKey,
  record: EncodedRecord,
): EncodedRecord[] {
  const { subject, version } = key;
  const row = state.subjects.row(subject, version);
  if (!record.value) {
    if (!row) return [];
    const isLast = state.subjects.rows(subject).length === 1;
    return [
      ...release(state, mirror, row),
      ...state.spellings.tombstones(key),
      ...(isLast ? deletionMarkTombstones(state, subject) : []),
    ];
  }
  const context = contextOf(subject);
  const isNewContext =
    mirror.context === context && context !== DEFAULT_CONTEXT && !state.contextRecords.has(context);
  const before =
    row &&
    (row.schema.id === parseValue(record)?.id ? settleClashes(state, [row]) : release(state, mirror, row));
  return [...(isNewContext ? [contextRecord(context)] : []), ...(before ?? []), sealRecord(state, record)];
}

/** The log's records for one that is already in the mirror's names. */
function adopt(state: RegistryState, mirror: Mirror, record: EncodedRecord): EncodedRecord[] {
  const { key } = parseKey(record.key.toString());
  if (key.keytype === 'SCHEMA') return versionRecords(state, mirror, key, record);
  return record.value ? [sealRecord(state, record)] : state.spellings.tombstones(key);
}

/** An event that the mirror tells of, under a sequence number of its own. */
export interface Told {
  readonly event: Change & Omit<Origin, 'timestamp'>;
  readonly timestamp: number;
}

export type Step = EncodedRecord | Told;

/** Undefined for an event of something that is not mirrored. */
export function retell(stored: StoredEvent, mirror: Mirror, projection: Projection): Told | undefined {
  const { timestamp } = stored;
  // A type that only the source's release has is passed on as it is.
  const event = eventView(stored) as Told['event'];
  if (event.type.startsWith('mirror.')) return undefined;
  if (isWhole(mirror)) return { event, timestamp };
  if (event.subject === '' || !projection.takes(event.subject)) return undefined;
  return { event: { ...event, subject: projection.place(event.subject) }, timestamp };
}

/** For a source that has no history: each record is followed by an event that says what it does. */
export function* withOwnEvents(
  state: RegistryState,
  steps: readonly Step[],
  origin: Origin,
): Generator<Step> {
  for (const step of steps) {
    const change = 'key' in step ? describeRecords(state, [step]) : undefined;
    yield step;
    if (change && change.type !== NOTHING_TO_TELL)
      yield { event: { ...change, ...origin }, timestamp: origin.timestamp };
  }
}

/** `steps` is read as it goes, and so sees the effect of the earlier ones. The state is left as it was. */
export function recordsOfSteps(
  state: RegistryState,
  mirror: Mirror,
  steps: Iterable<Step>,
  retention: Retention,
): EncodedRecord[] {
  return state.tentatively((apply) => {
    const all: EncodedRecord[] = [];
    for (const step of steps) {
      const records =
        'event' in step
          ? eventRecords(state, step.event, { ...step.event, timestamp: step.timestamp }, retention)
          : adopt(state, mirror, step);
      try {
        apply(records);
      } catch (error) {
        throw clash(`A record of the source cannot be used here. ${(error as Error).message}`);
      }
      all.push(...records);
    }
    return all;
  });
}

/** The source's changes cannot be taken one by one here. A new copy sorts it out, or finds the clash. */
export class CopyNeeded extends Error {}

function fitsVersion(state: RegistryState, { subject, version }: SchemaKey, json: JsonObject): boolean {
  const { id, schema } = readSchemaValue(subject, version, json);
  const context = contextOf(subject);
  const [holder] = state.schemas.withId(context, id);
  if (holder && state.schemas.intern(context, id, schema) !== holder) return false;
  return schema.references.every((each) => state.subjects.row(qualify(each.subject, context), each.version));
}

function fits(state: RegistryState, mirror: Mirror, key: RecordKey, value: JsonObject | undefined): boolean {
  if (!value) return true;
  if (key.keytype === 'SCHEMA') return fitsVersion(state, key, value);
  const kind = kindOf(key);
  // A leader that took over in the middle of an upload has swept its first chunks away.
  if (kind === FILE_KIND) {
    const file = { fileId: nameOf(key), sizeBytes: Number(value.sizeBytes) };
    return chunkNames(file).every((name) => serdesOf(state).chunks.has(name));
  }
  const present = kind === KEY_KIND ? keysOf(state).get(nameOf(key))?.key : undefined;
  if (!present) return kind !== KEYSET_KIND;
  // All contexts share the KEKs, and a DEK may be one that a failback kept.
  if (present.type === 'KEK')
    return mirror.context === undefined && (value.purged === true || value.kmsKeyId === present.kmsKeyId);
  return value.purged === true || value.encryptedKeyMaterial === present.encryptedKeyMaterial;
}

function stepOf(
  state: RegistryState,
  mirror: Mirror,
  projection: Projection,
  original: EncodedRecord,
): Step | undefined {
  const { key: originalKey } = parseKey(original.key.toString());
  if (kindOf(originalKey) === EVENT_KIND) {
    const value = parseValue(original);
    return value && retell(readStoredEvent('0', value), mirror, projection);
  }
  if (projection.isInherited(originalKey, !original.value)) throw new CopyNeeded();
  const record = projection.ofRecord(original);
  if (!record) return undefined;
  const [{ key }, value] = [parseKey(record.key.toString()), parseValue(record)];
  if (!fits(state, mirror, key, value)) throw new CopyNeeded();
  return !isOwnKind(state, kindOf(key)) || addsToOwn(state, key, value) ? record : undefined;
}

/** The steps for a page of the source's feed. Throws `CopyNeeded`. */
export function* stepsOfFeed(
  state: RegistryState,
  mirror: Mirror,
  records: readonly EncodedRecord[],
): Generator<Step> {
  const projection = new Projection(mirror, state);
  for (const record of records) {
    let step;
    try {
      step = stepOf(state, mirror, projection, record);
    } catch (error) {
      // Asking for the same page again would never get past a record that cannot be read.
      throw error instanceof SyntaxError || error instanceof Failure ? new CopyNeeded() : error;
    }
    if (step) yield step;
  }
}
