// What a write would meet, learnt by deciding it and keeping nothing.
import type { CheckResult, Refusal } from '@schemalog/api';
import { purgeSubject, purgeVersion, softDeleteSubject, softDeleteVersion } from '../../decisions/delete';
import { register, type Registration } from '../../decisions/register';
import { Failure } from '../../failures';
import type { VersionSelector } from '../../model/schema-request';
import { holds } from '../../queries/holding';
import { rightsIn, type Registry } from '../../registry';
import { asSeenWith } from '../../rights/discretion';
import { changesByRequest } from './review';
import { isStale, latestBase, type Seen } from './staleness';

const INCOMPATIBLE = 40901;

function attempt<Decided>(
  registry: Registry,
  decide: () => Decided,
): { decided?: Decided; refusal?: Refusal } {
  try {
    return { decided: decide() };
  } catch (error) {
    if (!(error instanceof Failure) || error.retriable) throw error;
    return { refusal: { error_code: error.code, message: asSeenWith(rightsIn(registry), error).message } };
  }
}

/** All but compatibility, which a check explains at length. */
export function registrationProspects(
  registry: Registry,
  { baseVersion, baseId, ...registration }: Registration & Seen,
): Pick<CheckResult, 'sameAs' | 'refusal' | 'stale'> {
  const { decided, refusal } = attempt(registry, () => register(registry, registration));
  const latest = registry.state.subjects.latest(registration.subject);
  const base = latestBase(registry.state, registration.subject);
  const changes = () => (latest ? changesByRequest(registry, latest, registration.request) : []);
  const held = decided?.records.length === 0 ? decided.reply.version : undefined;
  // After a rollback two versions hold it, and a registration finds the older.
  const isLatest =
    held && latest && holds(registry, latest, registration.request, registration.normalize === true);
  return {
    sameAs: isLatest ? latest.version : held,
    refusal: refusal?.error_code === INCOMPATIBLE ? undefined : refusal,
    stale: isStale(base, { baseVersion, baseId })
      ? { latestVersion: base.version, latestId: base.id, changes: changes() }
      : undefined,
  };
}

export function deletionRefusal(
  registry: Registry,
  subject: string,
  { version, permanent }: { version: VersionSelector | undefined; permanent: boolean },
): Refusal | undefined {
  const { state, clock } = registry;
  // Only the delete itself waits for the observers.
  const options = { rollCall: clock && { now: clock(), isAnsweredBy: () => true } };
  return attempt(registry, () =>
    version === undefined
      ? (permanent ? purgeSubject : softDeleteSubject)(state, subject, options)
      : (permanent ? purgeVersion : softDeleteVersion)(state, subject, version, options),
  ).refusal;
}
