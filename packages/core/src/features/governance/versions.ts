// The states and descriptions of versions that have an id.
import type { RuleSet, SchemaInput, VersionStatus } from '@schemalog/api';
import { retireVersion } from '../../decisions/delete';
import { rowRecord, settleClashes } from '../../decisions/purge';
import { failures, quote } from '../../failures';
import type { VersionSelector } from '../../model/schema-request';
import type { EncodedRecord, Plan } from '../../plan';
import type { Candidate } from '../../queries/candidate';
import { prepareCandidate } from '../../queries/candidate';
import { judge } from '../../queries/compatibility';
import { incompatible } from '../../queries/explanations';
import { resolveSource } from '../../queries/references';
import { effectiveConfig, requireWritable } from '../../queries/scopes';
import { LIVE_OR_DELETED, requireVersion, subjectNotFound } from '../../queries/versions';
import type { EventType } from '../../event-types';
import type { Registry } from '../../registry';
import { rightsIn } from '../../registry';
import type { RegistryState } from '../../state/registry-state';
import type { Row } from '../../state/schema';
import { requireType } from './guards';
import type { Move } from './history';
import { withSteps } from './history';
import { isKnownSubject } from './metadata';
import type { Note } from './records';
import { governanceOf, noteRecord } from './records';
import { nextStates, requireTransition } from './states';
import { currentNote } from './upkeep';

export function statusOf(note: Note): VersionStatus {
  return { ...note, next: nextStates(note.state) };
}

/** In whatever state. `latest` is the newest enabled version. */
export function requireNote(state: RegistryState, subject: string, version: VersionSelector): Note {
  return currentNote(state, requireVersion(state, subject, version, LIVE_OR_DELETED));
}

/** Oldest first. */
export function listVersionStatuses(state: RegistryState, subject: string): VersionStatus[] {
  const rows = state.subjects.rows(subject);
  if (rows.length === 0 && !isKnownSubject(state, subject)) throw subjectNotFound(subject);
  return rows.map((row) => statusOf(currentNote(state, row)));
}

/** The schema of a version in any state, as a registration would send it. */
export function contentOf({ schema }: Row): SchemaInput {
  const { text, type, references, metadata, ruleSet } = schema;
  return {
    schema: text,
    schemaType: type,
    references,
    metadata: metadata?.toJSON(),
    ruleSet: ruleSet as RuleSet,
  };
}

export function describeVersion(
  state: RegistryState,
  subject: string,
  version: VersionSelector,
  description: string | undefined,
): Plan<VersionStatus> {
  const note = { ...requireNote(state, subject, version), description };
  requireWritable(state, subject);
  const change = {
    type: 'version.described' as const,
    subject,
    details: { version: note.version, id: note.id },
  };
  return { records: [noteRecord(note)], reply: statusOf(note), change };
}

export function storedCandidate(registry: Registry, { subject, schema }: Row): Candidate {
  return prepareCandidate(registry, subject, schema, {
    strict: false,
    normalize: false,
    validation: undefined,
  });
}

/** The version returns to its old place, so it must fit the enabled versions on both sides. */
function requireFitsAgain(registry: Registry, row: Row): void {
  const { subject, version, schema } = row;
  requireType(registry.state, subject, schema.type);
  resolveSource(registry, schema, { context: schema.context, liveOnly: true });
  const live = registry.state.subjects.liveRows(subject);
  const older = live.filter((other) => other.version < version);
  const verdict = judge(registry, subject, storedCandidate(registry, row), { against: older });
  if (!verdict.compatible) throw incompatible(verdict);

  const transitive = effectiveConfig(registry, subject).compatibilityLevel.endsWith('_TRANSITIVE');
  for (const newer of live.slice(older.length, transitive ? undefined : older.length + 1)) {
    const reverse = judge(registry, subject, storedCandidate(registry, newer), { against: [row] });
    if (reverse.compatible) continue;
    throw failures.incompatible(
      `Version ${version} cannot be enabled, because version ${newer.version} may not follow it. ` +
        incompatible(reverse).message,
    );
  }
}

/** The note takes effect only on a soft-deleted row, which fixes the order that keeps every prefix valid. */
function moveRecords(registry: Registry, row: Row, note: Note): EncodedRecord[] {
  const { state } = registry;
  if (note.state === 'enabled') {
    requireFitsAgain(registry, row);
    return [...settleClashes(state, [row]), rowRecord(row, { deleted: false }), noteRecord(note)];
  }
  if (row.deleted) return [noteRecord(note)];
  return [noteRecord(note), ...retireVersion(state, row)];
}

export function moveVersion(
  registry: Registry,
  subject: string,
  selector: VersionSelector,
  move: Move,
): Plan<VersionStatus> {
  const { state } = registry;
  // In any other state, clients see the version as deleted.
  rightsIn(registry).require(move.state === 'enabled' ? 'write' : 'delete', subject);
  // It was withdrawn for a reason, which outdates any approval that it had.
  if (move.state === 'enabled' && governanceOf(state).metadataOf(subject).reviewRequired)
    rightsIn(registry).require('review', subject);
  const row = requireVersion(state, subject, selector, LIVE_OR_DELETED);
  const before = currentNote(state, row);
  const { version, id } = before;
  requireTransition(`Version ${version} of subject ${quote(subject)}`, before.state, move.state);
  requireWritable(state, subject);
  const note = { ...before, state: move.state, history: withSteps(before.history, move) };
  return {
    records: moveRecords(registry, row, note),
    reply: statusOf(note),
    change: {
      // The transition has ruled out a draft's states.
      type: `version.${move.state}` as EventType,
      subject,
      details: { version, id, from: before.state, reason: move.reason },
    },
  };
}
