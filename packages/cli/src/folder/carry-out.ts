// Makes the writes of a plan that has passed.
import type { RegistryClient, SchemaInput } from '@schemalog/client';
import { CommandError } from '../command';
import { reworded } from '../io/failures';
import { count, printable } from '../io/output';
import type { Progress } from '../progress';
import { liveVersions, registerVersion, type Placed } from '../schemas/registration';
import { requireRulesKept } from './drift';
import type { Entry } from './entries';
import type { Step, Submission } from './step';
import { atLevelNone } from './waived-level';

/** Asks for a new version even though an older one is the same. */
const AS_NEXT_VERSION = -1;

export interface WriteOptions {
  readonly normalize?: boolean;
  /** Whether the registry has our own routes. */
  readonly governs: boolean;
}

export const needsSubmission = ({ submission, draft }: Step): boolean => !!submission && draft === undefined;

async function sendPlainly(
  client: RegistryClient,
  { subject, input, baseVersion, repeats }: Submission,
  { normalize }: WriteOptions,
): Promise<Placed> {
  const placed = await registerVersion(client, subject, input, {
    normalize,
    version: repeats ? AS_NEXT_VERSION : undefined,
  });
  await requireRulesKept(
    input.ruleSet,
    async () => (await client.getVersion(subject, placed.version)).ruleSet,
  );
  if (placed.version > baseVersion) return placed;
  throw new CommandError(
    `This registry answered with the older version ${placed.version}, so the file is not the latest.`,
  );
}

async function register(
  client: RegistryClient,
  submission: Submission,
  options: WriteOptions,
): Promise<Placed> {
  const { subject, input, baseVersion, waivesLevel } = submission;
  if (options.governs) {
    const asked = { normalize: options.normalize, baseVersion, breaking: waivesLevel || undefined };
    const { id, version } = await client.governance.register(subject, input, asked);
    return { id, version };
  }
  if (!waivesLevel) return sendPlainly(client, submission, options);
  const requireNoOther = async (consequence: string, own?: number) => {
    const other = (await liveVersions(client, subject)).find((each) => each > baseVersion && each !== own);
    if (other)
      throw new CommandError(
        `Someone else registered version ${other} of ${printable(subject)}${consequence}`,
      );
  };
  await requireNoOther(', and the file may only break with the files before it.');
  const placed = await atLevelNone(client, subject, () => sendPlainly(client, submission, options));
  await requireNoOther(' while its level was NONE, so nothing has checked that version.', placed.version);
  return placed;
}

/** A draft that an earlier run made from this file is revised, if it is not under review yet. */
async function submitDraft(
  { governance }: RegistryClient,
  { file }: Entry,
  submission: Submission,
  { normalize }: WriteOptions,
) {
  const { subject, input, baseVersion, openDrafts } = submission;
  const options = { normalize, baseVersion, description: `From ${file.path}.` };
  const earlier = openDrafts.findLast(
    ({ description, state }) =>
      description === options.description && (state === 'initiated' || state === 'changes_required'),
  );
  const { draft } = await (earlier
    ? governance.reviseDraft(subject, earlier.draft, input, options)
    : governance.submitDraft(subject, input, options));
  return { draft };
}

/** Settings go first, since the versions were judged by them. Gives the steps with their ids and drafts. */
export async function carryOut(
  client: RegistryClient,
  plan: readonly Step[],
  options: WriteOptions,
  progress: Progress,
): Promise<Step[]> {
  const done = new Map<Entry, Step>();
  const pending = plan.filter(needsSubmission);
  let submitted = 0;
  const attempt = <T>({ file }: Entry, write: Promise<T>) =>
    write.catch((error: unknown) => {
      const ending = `${submitted} of ${count(pending.length, 'schema')} were registered. It is safe to run apply again.`;
      throw reworded(error, (message) => `${printable(file.file)}: ${message}\n${ending}`);
    });
  const writeSettings = async (late: boolean) => {
    for (const { entry, writes = [] } of plan)
      for (const write of writes) if (!!write.late === late) await attempt(entry, write.send(client));
  };

  await writeSettings(false);
  for (const step of plan) {
    const { entry } = step;
    const before = entry.previous && done.get(entry.previous);
    if (!needsSubmission(step)) {
      // Two files in a row can be the same version.
      if (before && step.status === 'unchanged' && step.id === undefined)
        done.set(entry, { ...step, version: before.version, id: before.id });
      continue;
    }
    // Where no base version is sent, someone else may have taken the version that the plan expected for a reference.
    const references = step.references?.map((reference) => {
      const { target } = entry.links.find(({ need }) => need.name === reference.name) ?? {};
      return { ...reference, version: (target && done.get(target)?.version) ?? reference.version };
    });
    const input: SchemaInput = { ...step.submission!.input, references };
    const submission = { ...step.submission!, input };
    const write =
      step.status === 'draft'
        ? submitDraft(client, entry, submission, options)
        : register(client, submission, options);
    done.set(entry, { ...step, ...(await attempt<Partial<Step>>(entry, write)), references });
    submitted++;
    progress.advance();
  }
  await writeSettings(true);
  return plan.map((step) => done.get(step.entry) ?? step);
}
