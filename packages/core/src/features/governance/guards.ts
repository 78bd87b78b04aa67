// What a subject's metadata and states demand of every new version, however it is made.
import { quote } from '../../failures';
import { sameContent } from '../../model/content';
import { describeWithdrawn } from '../../queries/matching';
import type { NewVersion } from '../../state/extension';
import type { RegistryState } from '../../state/registry-state';
import { governanceOf } from './records';
import { governanceFailures } from './states';

export function subjectPath(subject: string): string {
  return `/api/v1/subjects/${encodeURIComponent(subject.replace(/\p{Surrogate}/gu, '\uFFFD'))}`;
}

export function requireAdmissible(state: RegistryState, added: NewVersion): void {
  const { subject, withdrawn } = added;
  if (withdrawn) {
    throw governanceFailures.withdrawn(
      `${describeWithdrawn(state, withdrawn)}, so it cannot be registered again. Use an enabled version, or ` +
        `change its state with POST ${subjectPath(subject)}/versions/${withdrawn.version}/state.`,
    );
  }
  if (governanceOf(state).metadata.has(subject)) requireFitsMetadata(state, added);
}

export function requireType(state: RegistryState, subject: string, given: string): void {
  const { type } = governanceOf(state).metadataOf(subject);
  if (!type || type === given) return;
  throw governanceFailures.wrongType(
    `Subject ${quote(subject)} takes ${type} schemas, not ${given}. Its type is set at ${subjectPath(subject)}/metadata.`,
  );
}

function requireFitsMetadata(state: RegistryState, { subject, content, fromDraft }: NewVersion): void {
  const { evolve, reviewRequired } = governanceOf(state).metadataOf(subject);
  const metadataPath = `${subjectPath(subject)}/metadata`;
  requireType(state, subject, content.type);
  // Soft-deleted versions count, because data written with them is still read. Only their own schema may return.
  if (
    !evolve &&
    state.subjects.rows(subject).some((row) => !row.deleted || !sameContent(row.schema, content))
  ) {
    throw governanceFailures.mayNotEvolve(
      `Subject ${quote(subject)} may not evolve, and already has a version. Use another subject, or set ` +
        `"evolve": true at ${metadataPath}.`,
    );
  }
  if (reviewRequired && !fromDraft) {
    throw governanceFailures.reviewRequired(
      `Subject ${quote(subject)} requires review. Submit the schema as a draft: send it to ` +
        `POST ${subjectPath(subject)}/drafts, or run "schemalog draft submit".`,
    );
  }
}
