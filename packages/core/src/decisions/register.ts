import { failures, quote } from '../failures';
import type { Mode } from '../model/config';
import { isImport } from '../model/config';
import { sameContent } from '../model/content';
import { MAX_INT32 } from '../model/input';
import { Metadata } from '../model/metadata';
import { requireValidRuleSet } from '../model/rule-set';
import type { SchemaRequest } from '../model/schema-request';
import { contextOf, DEFAULT_CONTEXT, joinSubject, requireValidSubject } from '../model/subject';
import type { SchemaId, Version } from '../model/subject';
import type { EncodedRecord, Plan } from '../plan';
import type { Candidate } from '../queries/candidate';
import {
  hasConfiguredContract,
  isStrict,
  layeredContract,
  prepareCandidate,
  tagEditsFor,
  validationFor,
} from '../queries/candidate';
import { judge } from '../queries/compatibility';
import { incompatible } from '../queries/explanations';
import { lookUpCandidate } from '../queries/lookup';
import type { Match } from '../queries/matching';
import {
  findByContent,
  findEquivalent,
  findMatch,
  findWithdrawn,
  guidFor,
  schemasWithContent,
} from '../queries/matching';
import { referrersOf } from '../queries/references';
import { effectiveConfig, effectiveMode, requireWritable } from '../queries/scopes';
import { LIVE } from '../queries/versions';
import type { PlacedContent } from '../queries/views';
import { contextRecord, schemaRecord } from '../records/values';
import type { Registry } from '../registry';
import { rightsIn } from '../registry';
import { requireUnmarked } from '../state/encoder';
import { isWithdrawn } from '../state/extension';
import type { RegistryState } from '../state/registry-state';
import type { Row } from '../state/schema';
import { noteGap, wasUsed } from './named-ids';
import {
  attachedTombstones,
  isUnused,
  requireNoReferrers,
  requireUnused,
  settleClashes,
  versionTombstones,
} from './purge';

export interface Registration {
  readonly subject: string;
  readonly request: SchemaRequest;
  readonly normalize: boolean;
  /** Set for a draft, which a subject that requires review takes. */
  readonly fromDraft?: boolean;
  /** Refuses Protobuf that a compiler refuses, as a draft always does. */
  readonly buildable?: boolean;
  /** Judges it as at level NONE, which is for those who could set that level. */
  readonly breaking?: boolean;
}

export interface Registered {
  readonly subject: string;
  readonly version: Version;
  readonly schema: PlacedContent;
  /** The stored version, where it was matched by equivalence. */
  readonly equivalent?: Row;
}

function registeredAs({ row, byEquivalence }: Match): Registered {
  return {
    subject: row.subject,
    version: row.version,
    schema: row.schema,
    equivalent: byEquivalence ? row : undefined,
  };
}

function mayBeKnown(registry: Registry, { subject, request }: Registration): boolean {
  if (request.text === undefined || request.tagEdit || request.propagateTags) return false;
  return !hasConfiguredContract(effectiveConfig(registry, subject));
}

/**
 * The live version that a registration only repeats. It is answered before the mode and the level are looked at,
 * and needs no leader.
 */
export function findRepeated(registry: Registry, registration: Registration): Registered | undefined {
  const { subject, request, normalize } = registration;
  requireValidRuleSet(request.ruleSet);
  requireValidSubject(subject);
  const latest = registry.state.subjects.latest(subject);
  if (!latest || !mayBeKnown(registry, registration)) return undefined;
  const candidate = lookUpCandidate(registry, subject, request, normalize);
  let match: Match | undefined;
  if (request.version !== 'next') match = findMatch(registry, subject, candidate, LIVE);
  else if (findEquivalent(registry, candidate, [latest])) match = { row: latest, byEquivalence: true };
  if (!match) return undefined;
  const { id, version } = request;
  const sameId = id === match.row.schema.id;
  const agrees =
    typeof version === 'number' ? sameId && version === match.row.version : sameId || id === undefined;
  return agrees ? registeredAs(match) : undefined;
}

function requireFittingMode(registry: Registry, registration: Registration): Mode {
  const { subject, request, normalize } = registration;
  const mode = effectiveMode(registry.state, subject);
  if (request.id === undefined ? mode === 'READWRITE' : isImport(mode)) return mode;
  // An invalid schema is reported before the mode.
  if (mayBeKnown(registry, registration)) lookUpCandidate(registry, subject, request, normalize);
  requireWritable(registry.state, subject);
  throw failures.notPermitted(
    isImport(mode)
      ? `Subject ${quote(subject)} is not in read-write mode, but in ${mode}. Send an "id", or set the mode to READWRITE.`
      : `Subject ${quote(subject)} is not in import mode, and only an import may name an id. Leave out "id", or set its mode to IMPORT.`,
  );
}

/** Fills in what a new version takes from the latest one and from the config. */
function inherit(registry: Registry, subject: string, request: SchemaRequest): SchemaRequest {
  const { subjects } = registry.state;
  const latest = subjects.latest(subject);
  const contract = layeredContract(effectiveConfig(registry, subject), request, latest);
  const stamped = request.version !== undefined || contract.metadata?.versionStamp !== undefined;
  const metadata = stamped
    ? (contract.metadata ?? Metadata.empty).withVersionStamp(subjects.nextVersion(subject))
    : contract.metadata;
  const { type, text, references } = request.text === undefined && latest ? latest.schema : request;
  return { ...request, type, text, references, metadata, ruleSet: contract.ruleSet };
}

function candidateFor(
  registry: Registry,
  { subject, request, normalize, fromDraft, buildable = fromDraft }: Registration,
  mode: Mode,
): Candidate {
  const config = effectiveConfig(registry, subject);
  return prepareCandidate(registry, subject, isImport(mode) ? request : inherit(registry, subject, request), {
    strict: request.id === undefined && isStrict(registry, config),
    normalize: normalize || config.normalize === true,
    validation: isImport(mode) ? undefined : validationFor(registry, config),
    buildable,
    tagEdits: tagEditsFor(registry, subject, isImport(mode) ? { tagEdit: request.tagEdit } : request),
  });
}

/** The live version that the candidate turns out to be, once it has inherited. */
function findHeld(
  registry: Registry,
  subject: string,
  candidate: Candidate,
  id: SchemaId | undefined,
): Row | undefined {
  const hit = findByContent(registry.state, subject, candidate, LIVE);
  if (hit && hit.schema.id === id) return hit;
  const rows = registry.state.subjects
    .liveRows(subject)
    .filter((row) => id === undefined || row.schema.id === id);
  return findEquivalent(registry, candidate, rows);
}

function knownId(state: RegistryState, subject: string, candidate: Candidate): number | undefined {
  const schemas = schemasWithContent(state, contextOf(subject), candidate);
  if (schemas.length < 2) return schemas[0]?.id;
  return (findByContent(state, subject, candidate, LIVE)?.schema ?? schemas[0])?.id;
}

function chooseVersion(state: RegistryState, { subject, request }: Registration, mode: Mode): number {
  const next = state.subjects.nextVersion(subject);
  if (typeof request.version !== 'number') {
    if (next <= MAX_INT32) return next;
    throw failures.notPermitted(`Subject ${quote(subject)} has reached the highest version number.`);
  }
  if (isImport(mode) || request.version === next) return request.version;
  throw failures.invalidSchema(
    `The next version of subject ${quote(subject)} is ${next}, not ${request.version}. Send that, or no "version".`,
  );
}

function chooseId(
  state: RegistryState,
  context: string,
  candidate: Candidate,
  wanted: number | undefined,
): SchemaId {
  if (wanted === undefined) {
    const next = state.ids.next(context);
    if (next <= state.ids.last(context)) return next;
    throw failures.notPermitted(
      `Context ${quote(context)} has reached its highest id. If an import took it there, an admin's POST /api/v1/ids/rewind?context=${encodeURIComponent(context.replace(/\p{Surrogate}/gu, '\uFFFD'))} lets it go on below.`,
    );
  }
  const holders = state.schemas.withId(context, wanted);
  if (holders.length === 0 || holders.some((schema) => sameContent(schema, candidate))) return wanted;
  throw failures.notPermitted(
    `Overwrite new schema with id ${wanted} is not permitted: it stands for a different schema, and an id never changes meaning.`,
  );
}

/** What must precede an import into a version that is taken. Whatever id it holds must go on resolving. */
function makeRoom(state: RegistryState, occupant: Row, schema: PlacedContent): EncodedRecord[] {
  const { subject, version, deleted } = occupant;
  const repeats = sameContent(occupant.schema, schema);
  const losesId = !(repeats && occupant.schema.id === schema.id) && occupant.schema.holders.length === 1;
  if (losesId || !(repeats || deleted)) {
    throw failures.notPermitted(
      `Version ${version} of subject ${quote(subject)} ${deleted ? 'is soft-deleted, but still ' : ''}holds id ` +
        `${occupant.schema.id}. Import as another version, or delete that one permanently first.`,
    );
  }
  if (!repeats) {
    requireNoReferrers(occupant, referrersOf(state, occupant));
    requireUnused(state, occupant);
  }
  return settleClashes(state, [occupant]);
}

function newVersionRecords(state: RegistryState, added: Registered): EncodedRecord[] {
  const { subject, version, schema } = added;
  const { context, id } = schema;
  const isNewContext = context !== DEFAULT_CONTEXT && !state.contextRecords.has(context);
  const twins = state.subjects
    .rows(subject)
    .filter((row) => row.deleted && row.schema.id === id && row.version < version)
    .filter((row) => referrersOf(state, row).length === 0 && !isWithdrawn(state, row))
    .filter((row) => isUnused(state, row));
  const occupant = state.subjects.row(subject, version);
  return [
    ...(isNewContext ? [contextRecord(context)] : []),
    ...(occupant ? makeRoom(state, occupant, schema) : []),
    // Another registry may have removed an earlier version of this number, and left our records of it.
    ...(occupant?.schema.id === id ? [] : attachedTombstones(state, added)),
    schemaRecord({ subject, version, id, schema, deleted: false }),
    // The soft-deleted twins go last, so that the id has a holder after every prefix.
    ...settleClashes(state, twins),
    ...versionTombstones(state, twins),
  ];
}

function requireAdmissible(
  registry: Registry,
  { subject, request, fromDraft }: Registration,
  candidate: Candidate,
): void {
  const { state } = registry;
  const occupant =
    typeof request.version === 'number' ? state.subjects.row(subject, request.version) : undefined;
  // An import that repeats a live version adds nothing.
  if (occupant && !occupant.deleted && occupant.schema.id === request.id) return;
  const withdrawn =
    occupant && isWithdrawn(state, occupant)
      ? occupant
      : findWithdrawn(registry, subject, request, candidate);
  for (const extension of state.extensions)
    extension.admit?.(state, { subject, content: candidate, withdrawn, fromDraft });
}

export function register(registry: Registry, given: Registration): Plan<Registered> {
  if (given.breaking) rightsIn(registry).require('configure', given.subject);
  const repeated = findRepeated(registry, given);
  if (repeated) return { records: [], reply: repeated };

  const { state } = registry;
  const { subject } = given;
  const request = given.request.tagEdit
    ? { ...given.request, version: given.request.version ?? 'next' }
    : given.request;
  const registration: Registration = { ...given, request };
  const mode = requireFittingMode(registry, registration);
  const candidate = candidateFor(registry, registration, mode);
  const wantedId = request.id ?? knownId(state, subject, candidate);
  const held = request.version === undefined ? findHeld(registry, subject, candidate, wantedId) : undefined;
  if (held) return { records: [], reply: registeredAs({ row: held, byEquivalence: false }) };

  const context = contextOf(subject);
  // All the subjects of a context share its ids.
  if (request.id !== undefined) rightsIn(registry).requireCover('write', joinSubject(context, '*'));
  requireUnmarked(candidate.metadata);
  requireAdmissible(registry, registration, candidate);
  if (!isImport(mode)) {
    const level = given.breaking ? 'NONE' : undefined;
    const verdict = judge(registry, subject, candidate, { contract: candidate, level });
    if (!verdict.compatible) throw incompatible(verdict);
  }
  const version = chooseVersion(state, registration, mode);
  const id = chooseId(state, context, candidate, wantedId);
  const { type, text, references, metadata, ruleSet } = candidate;
  const schema = { context, id, ...guidFor(state, candidate), type, text, references, metadata, ruleSet };
  const reply = { subject, version, schema };
  const records = [...newVersionRecords(state, reply), ...noteGap(state, context, id)];
  const reuse = { type: 'id.reused' as const, subject, details: { version, id } };
  return {
    records,
    earlierChanges: wasUsed(state, context, id) ? [{ change: reuse, after: records.length }] : undefined,
    reply,
    receipt: { subject, version, id },
    change: { type: 'version.registered', subject, details: { version, id } },
  };
}

/** Adds versions of the same context to a subject, after its own and with their ids. Nothing is compared. */
export function copyVersions(state: RegistryState, rows: readonly Row[], subject: string): Plan<number[]> {
  const first = state.subjects.nextVersion(subject);
  const copies = rows.map(({ schema }, index) => ({
    subject,
    version: first + index,
    id: schema.id,
    schema,
  }));
  return {
    records: copies.flatMap((copy) => [
      ...attachedTombstones(state, copy),
      schemaRecord({ ...copy, deleted: false }),
    ]),
    reply: copies.map(({ version }) => version),
    change: { type: 'version.registered', subject, details: { count: copies.length } },
  };
}

/** The answer to a registration that landed before its request was retried. */
export function recallRegistered(state: RegistryState, receipt: unknown): Registered {
  const { subject, version, id } = receipt as { subject: string; version: Version; id: SchemaId };
  const [schema] = state.schemas.withId(contextOf(subject), id);
  if (schema) return { subject, version, schema };
  throw failures.schemaNotFound(
    `Schema ${id} not found. It was registered, and has since been deleted permanently.`,
  );
}
