// A subject's metadata: our own fields, and Confluent's level seen as a compatibility and a validation level.
import type { SubjectMetadata, SubjectMetadataPatch } from '@schemalog/api';
import { COMPATIBILITIES } from '@schemalog/api';
import { cut } from '@schemalog/formats/excerpt';
import { updateConfig } from '../../decisions/configure';
import { failures, quote } from '../../failures';
import type { CompatibilityLevel } from '../../model/config';
import { isContextScope, requireValidSubject } from '../../model/subject';
import type { Plan } from '../../plan';
import { effectiveConfig, requireWritable } from '../../queries/scopes';
import { subjectNotFound } from '../../queries/versions';
import type { Registry } from '../../registry';
import type { RegistryState } from '../../state/registry-state';
import type { Act } from './history';
import { DEFAULT_METADATA, governanceOf, metadataRecord } from './records';
import { governanceFailures } from './states';
import { metadataTombstones } from './upkeep';

const MAX_TOLD_CHARS = 256;
const OWN_FIELDS = ['type', 'group', 'owner', 'description', 'evolve', 'reviewRequired'] as const;
const LEVEL_OF = { none: 'NONE', backward: 'BACKWARD', forward: 'FORWARD', both: 'FULL' } as const;

type LevelView = Pick<SubjectMetadata, 'compatibility' | 'validationLevel'>;

function viewOfLevel(level: CompatibilityLevel): LevelView {
  return {
    compatibility: COMPATIBILITIES.find((each) => level.startsWith(LEVEL_OF[each])) ?? 'none',
    validationLevel: level.endsWith('_TRANSITIVE') ? 'all' : 'latest',
  };
}

function levelOfView({ compatibility, validationLevel }: LevelView): CompatibilityLevel {
  const level = LEVEL_OF[compatibility];
  return level === 'NONE' || validationLevel === 'latest' ? level : `${level}_TRANSITIVE`;
}

/** A subject may have metadata or drafts before its first version, and only withdrawn versions after its last. */
export function isKnownSubject(state: RegistryState, subject: string): boolean {
  const { subjects } = state;
  const governance = governanceOf(state);
  return (
    subjects.rows(subject).some((row) => governance.stateOf(row) !== 'deleted') ||
    governance.metadata.has(subject) ||
    governance.drafts.inGroup(subject).length > 0
  );
}

export function metadataView(
  registry: Registry,
  subject: string,
  stored = governanceOf(registry.state).metadataOf(subject),
  level = effectiveConfig(registry, subject).compatibilityLevel,
): SubjectMetadata {
  const { subjects } = registry.state;
  const latest = subjects.latest(subject);
  const type = stored.type ?? (latest ?? subjects.rows(subject).at(-1))?.schema.type;
  return { subject, ...stored, type, ...viewOfLevel(level), latestVersion: latest?.version };
}

export function requireMetadata(registry: Registry, subject: string): SubjectMetadata {
  if (!isKnownSubject(registry.state, subject)) throw subjectNotFound(subject);
  return metadataView(registry, subject);
}

/** For a name that is about to get metadata or a draft. */
export function requireSubjectName(subject: string): void {
  requireValidSubject(subject);
  if (isContextScope(subject))
    throw failures.invalidSubject(`${quote(subject)} names a context, not a subject.`);
}

function requireTypeOfLatest(state: RegistryState, subject: string, { type }: SubjectMetadataPatch): void {
  const latest = state.subjects.latest(subject);
  if (!type || !latest || latest.schema.type === type) return;
  throw governanceFailures.wrongType(
    `The latest version of subject ${quote(subject)} is ${latest.schema.type}, so its type cannot be ${type}.`,
  );
}

/** For an event: `owner.old` and `owner.new`, and so on for each field that changed. */
function oldAndNew(
  fields: readonly (keyof SubjectMetadataPatch)[],
  before: SubjectMetadata,
  after: SubjectMetadata,
) {
  const brief = (value: string | boolean | undefined) =>
    typeof value === 'string' ? cut(value, MAX_TOLD_CHARS) : value;
  return Object.fromEntries(
    fields
      .filter((field) => before[field] !== after[field])
      .flatMap((field) => [
        [`${field}.old`, brief(before[field])] as const,
        [`${field}.new`, brief(after[field])] as const,
      ]),
  );
}

/** Creates the metadata, or changes the fields that the patch has. */
export function updateMetadata(
  registry: Registry,
  subject: string,
  patch: SubjectMetadataPatch,
  { at }: Act,
): Plan<SubjectMetadata> {
  const { state } = registry;
  requireSubjectName(subject);
  requireWritable(state, subject);
  requireTypeOfLatest(state, subject, patch);
  const cleared = Object.entries(patch).map(([name, value]) => [name, value ?? undefined]);
  const { compatibility, validationLevel, ...own } = Object.fromEntries(cleared) as Partial<SubjectMetadata>;
  const merged = { ...governanceOf(state).metadataOf(subject), ...own };
  const stored = {
    ...merged,
    evolve: merged.evolve ?? DEFAULT_METADATA.evolve,
    reviewRequired: merged.reviewRequired ?? DEFAULT_METADATA.reviewRequired,
    createdAt: merged.createdAt ?? at,
    updatedAt: at,
  };
  const before = metadataView(registry, subject);
  const level = levelOfView({
    compatibility: compatibility ?? before.compatibility,
    validationLevel: validationLevel ?? before.validationLevel,
  });
  const setsLevel = compatibility !== undefined || validationLevel !== undefined;
  const config = setsLevel ? updateConfig(state, subject, { compatibilityLevel: level }).records : [];
  const after = metadataView(registry, subject, stored, level);
  const fields = Object.keys(patch) as (keyof SubjectMetadataPatch)[];
  return {
    records: [...config, metadataRecord(subject, stored)],
    reply: after,
    change: {
      type: 'metadata.updated',
      subject,
      details: { fields: fields.join(','), ...oldAndNew(fields, before, after) },
    },
  };
}

/** The level stays: it is Confluent's config. */
export function deleteMetadata(registry: Registry, subject: string): Plan<SubjectMetadata> {
  const records = metadataTombstones(registry.state, subject);
  if (records.length === 0)
    throw governanceFailures.metadataNotSet(`Subject ${quote(subject)} has no metadata.`);
  requireWritable(registry.state, subject);
  const before = metadataView(registry, subject);
  const details = oldAndNew(OWN_FIELDS, before, metadataView(registry, subject, DEFAULT_METADATA));
  return { records, reply: before, change: { type: 'metadata.deleted', subject, details } };
}
