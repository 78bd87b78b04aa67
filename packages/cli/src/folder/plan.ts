// Registers a folder in a sandbox, to learn what a registry would say to each file.
import { isDeepStrictEqual } from 'node:util';
import type { CompatibilityLevel, SchemaInput, SchemaReference } from '@schemalog/client';
import {
  checkCompatibility,
  contextOf,
  effectiveConfig,
  effectiveMode,
  explain,
  Failure,
  faultOf,
} from '@schemalog/core';
import { governanceOf, qualify, readSchemaRequest, register, resolveAlias, type Row } from '@schemalog/core';
import { entryOf } from '@schemalog/formats';
import { problem, problemsOf, type Problem } from '../schemas/problems';
import { alignSettings, difference, plain, storedContract, unmanagedSettings } from './drift';
import { prerequisitesOf, type Entry, type EntryLink } from './entries';
import { placedInFile, problemAt } from './link';
import { MANIFEST } from './manifest';
import { SettingError } from './manifest/setting-error';
import type { Sandbox } from './sandbox';
import type { Step } from './step';
import { droppedTags, positionOfEntity } from './tags';
import { Wanted } from './wanted';

const REFUSAL_TYPES = new Map([
  [40901, 'INCOMPATIBLE'],
  [40981, 'VERSION_WITHDRAWN'],
  [40982, 'MAY_NOT_EVOLVE'],
  [42201, 'INVALID_SCHEMA'],
]);

const UNGUARDED_WRITE = '; this registry needs the level set to NONE, for all writers, during that write';
/** For a refusal of the schema as a whole. */
const FILE_START = { line: 1, column: 1 };
/** They say less about a dropped tag than we do. */
const RULE_TAG_WARNINGS = new Set(['RULE_TAG_DROPPED', 'RULE_TAG_UNUSED']);

export interface PlanOptions {
  readonly context: string;
  readonly normalize?: boolean;
  /** Stands in for every subject's own. */
  readonly level?: CompatibilityLevel;
  /** A check is about the schemas, so it should also work against a read-only registry. */
  readonly ignoreModes?: boolean;
  /** The folder is only there to be compared with, so its own versions need no verdict. */
  readonly isBaseline?: boolean;
}

type Outcome = Omit<Step, 'entry'>;

/** What is known of a subject when its first file's turn comes. */
interface Opening extends Pick<Step, 'writes' | 'unmanaged'> {
  /** The highest version that the registry itself holds. */
  readonly highest: number;
}

export class Planner {
  private readonly steps = new Map<Entry, Step>();
  private readonly openings = new Map<readonly Entry[], Opening>();
  /** An alias can lead two names to one subject. */
  private readonly claims = new Map<string, Entry>();
  private readonly aliasOwners = new Map<string, string>();
  private readonly normalize: boolean;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly options: PlanOptions,
  ) {
    this.normalize = options.normalize === true;
  }

  /** Call it in the order of the entries. */
  plan(entry: Entry): Step {
    const outcome = this.decide(entry);
    const { writes, unmanaged } = (entry.series.at(-1) === entry && this.openings.get(entry.series)) || {};
    const step = {
      entry,
      ...outcome,
      problems: outcome.problems.flatMap((found) => (found.file ? found : placedInFile(entry.file, [found]))),
      writes,
      unmanaged,
    };
    this.steps.set(entry, step);
    return step;
  }

  private decide(entry: Entry): Outcome {
    const { file, links } = entry;
    if (entry.problems.length > 0) return { status: 'invalid', problems: entry.problems };
    const broken = prerequisitesOf(entry).find((needed) => !this.steps.get(needed)?.version);
    if (broken) return { status: 'skipped', problems: [], remark: `needs ${broken.file.path}` };

    const subject = resolveAlias(this.sandbox.state, qualify(entry.subject, this.options.context));
    const rival = entryOf(this.claims, subject, () => entry);
    if (rival.series !== entry.series) {
      const description = `${rival.file.path} goes to the subject ${subject} too, by another name. Keep one of them.`;
      return { status: 'invalid', problems: [problem('DUPLICATE_SUBJECT', description)] };
    }
    const found = links.map((link) => this.referenceFor(subject, link));
    const references = found.filter((reference) => reference !== undefined);
    const missing = links.filter((_link, at) => !found[at]).map((link) => missingTarget(entry, link));
    // An unknown Avro name is most often a slip such as "integer", which the parser explains better.
    if (missing.length > 0 && file.schemaType !== 'AVRO') return { status: 'invalid', problems: missing };
    try {
      const { highest } = entryOf(this.openings, entry.series, () =>
        this.open(subject, entry.series.at(-1)!),
      );
      const wanted = new Wanted(this.sandbox, entry, subject, references, this.normalize);
      const level = this.options.level ?? effectiveConfig(this.sandbox, subject).compatibilityLevel;
      const held = this.findHolder(wanted, highest);
      return { references, level, ...(held ? this.keep(wanted, held, highest) : this.add(wanted, level)) };
    } catch (error) {
      if (error instanceof SettingError)
        return {
          status: 'invalid',
          problems: [entry.series.at(-1)!.problemWith(error.key, 'INVALID_SETTING', error.message)],
        };
      if (!(error instanceof Failure)) throw error;
      const type = REFUSAL_TYPES.get(error.code) ?? 'REFUSED';
      const { reason, position, code } = faultOf(error);
      const isMissing = missing.length > 0 && code === 'UNDEFINED_NAME';
      const problems = isMissing ? missing : [problem(type, reason, position ?? FILE_START)];
      return { status: type === 'INVALID_SCHEMA' ? 'invalid' : 'refused', problems };
    }
  }

  /** A file of the folder, else what the latest version means by that name, else the subject of that name. */
  private referenceFor(subject: string, { need: { name }, target }: EntryLink): SchemaReference | undefined {
    if (target) return { name, subject: target.subject, version: this.steps.get(target)!.version! };
    const { subjects } = this.sandbox.state;
    const inherited = subjects.latest(subject)?.schema.references.find((known) => known.name === name);
    const namesake = subjects.latest(qualify(name, contextOf(subject)));
    return inherited ?? (namesake && { name, subject: name, version: namesake.version });
  }

  private open(subject: string, last: Entry): Opening {
    const { sandbox } = this;
    this.claimAliases(subject, last);
    if (this.options.ignoreModes && effectiveMode(sandbox.state, subject) !== 'READWRITE')
      sandbox.putMode(subject, 'READWRITE');
    const unmanaged = unmanagedSettings(sandbox, subject, last.settings);
    return {
      highest: sandbox.state.subjects.nextVersion(subject) - 1,
      unmanaged,
      writes: alignSettings(sandbox, subject, last),
    };
  }

  /** Two subjects would take an alias from each other in every run. */
  private claimAliases(subject: string, { settings: { aliases = [] } }: Entry): void {
    for (const [at, alias] of aliases.entries()) {
      const owner = entryOf(this.aliasOwners, qualify(alias, contextOf(subject)), () => subject);
      if (owner !== subject)
        throw new SettingError(
          ['aliases', at],
          `The alias ${alias} is given to ${owner} too. Give it to one subject.`,
        );
    }
  }

  /** The last file must be the latest version. An earlier one must be no older than the file before it. */
  private findHolder(wanted: Wanted, highest: number): Row | undefined {
    const { subjects } = this.sandbox.state;
    if (wanted.isLatest) {
      const latest = subjects.latest(wanted.subject);
      return latest && wanted.isHeldBy(latest) ? latest : undefined;
    }
    const floor = this.versionBefore(wanted.entry);
    const later = subjects
      .rows(wanted.subject)
      .filter(({ version }) => version > floor && version <= highest);
    const live = later.filter(({ deleted }) => !deleted);
    // Several versions can be the same, and a pulled file is named for its own.
    const named = later.find(({ version }) => String(version) === wanted.entry.version);
    const likeliest = [named, live[0], subjects.row(wanted.subject, floor)].find(
      (row) => row && wanted.isHeldBy(row),
    );
    const search = (rows: Row[]) =>
      rows.find((row) => wanted.isHeldBy(row)) ?? rows.find((row) => wanted.wasRegisteredAs(row));
    return likeliest ?? search(live) ?? search(later.filter(({ deleted }) => deleted));
  }

  private versionBefore({ previous }: Entry): number {
    return (previous && this.steps.get(previous)?.version) ?? 0;
  }

  private keep({ entry }: Wanted, { version, schema, deleted }: Row, highest: number): Outcome {
    const awaited = version > highest && this.awaitedBy(entry);
    if (awaited) return { status: 'waiting', problems: [], version, remark: `for the review of ${awaited}` };
    const id = version <= highest ? schema.id : undefined;
    return { status: 'unchanged', problems: [], version, id, remark: deleted ? 'not live' : undefined };
  }

  private awaitedBy(entry: Entry): string | undefined {
    return prerequisitesOf(entry).find((needed) =>
      ['draft', 'waiting'].includes(this.steps.get(needed)!.status),
    )?.subject;
  }

  private add(wanted: Wanted, level: CompatibilityLevel): Outcome {
    const { sandbox, normalize } = this;
    const { entry, subject } = wanted;
    const latest = sandbox.state.subjects.latest(subject);
    const misplaced = this.misplacement(wanted);
    if (misplaced) return { status: 'refused', problems: [misplaced] };

    // It goes in whatever the level, so that the files that refer to it are checked in this run too.
    const attempt = (input: SchemaInput) =>
      this.atLevel(subject, latest ? 'NONE' : undefined, () =>
        register(sandbox, { subject, request: readSchemaRequest({ ...input }), normalize, fromDraft: true }),
      );
    let input = wanted.after(latest);
    let plan = attempt(input);
    const repeated = plan.records.length === 0 ? plan.reply.version : undefined;
    if (repeated) plan = attempt((input = wanted.again(latest!)));
    if (this.options.isBaseline)
      return { status: 'new', problems: [], version: sandbox.commit(plan).version };
    const added = plan.reply.schema;

    const request = wanted.toCheck(added);
    const verdict = this.atLevel(subject, this.options.level, () =>
      checkCompatibility(sandbox, { subject, request, normalize, thorough: true }),
    );
    const { reviewRequired } = governanceOf(sandbox.state).metadataOf(subject);
    // Only against the folder's own history: never against a version that the folder does not know.
    const mayBreak = entry.breaking === true && latest?.version === this.versionBefore(entry);
    const waivesLevel = !verdict.compatible && mayBreak && !reviewRequired;
    const tagProblems = (latest ? droppedTags(sandbox, latest, added, entry.settings.tags) : []).map(
      (found) => ({ ...found, position: positionOfEntity(entry.file.schema, found.location!) }),
    );
    const findings = problemsOf(explain(verdict)).filter(
      ({ severity }) => !waivesLevel || severity === 'warning',
    );
    const isRepeated = ({ type }: Problem) => tagProblems.length > 0 && RULE_TAG_WARNINGS.has(type);
    const problems = [
      ...findings.filter((found) => !isRepeated(found)),
      ...tagProblems,
      ...missingSecrets(input),
    ];
    const [before, after] = [latest && storedContract(latest.schema), storedContract(added)];
    const differences = (['metadata', 'ruleSet'] as const).flatMap((part) =>
      difference(part, before?.[part], after[part]),
    );
    const outcome = { problems, differences, version: sandbox.commit(plan).version };
    if (!verdict.compatible && !waivesLevel) return { ...outcome, status: 'incompatible' };
    if (problems.some(({ severity }) => severity === 'error')) return { ...outcome, status: 'refused' };

    const awaited = this.awaitedBy(entry);
    if (awaited) return { ...outcome, status: 'waiting', remark: `for the review of ${awaited}` };
    const openDrafts = sandbox.drafts.get(subject) ?? [];
    const submission = {
      subject,
      input,
      baseVersion: latest?.version ?? 0,
      repeats: !!repeated,
      waivesLevel,
      openDrafts,
    };
    const remark = repeated
      ? `back to version ${repeated}`
      : waivesLevel
        ? `breaking at level ${level}${sandbox.governs ? '' : UNGUARDED_WRITE}`
        : undefined;
    if (!reviewRequired) return { ...outcome, status: latest ? 'changed' : 'new', remark, submission };
    const draft = openDrafts.find((open) => isSameSubmission(open, input))?.draft;
    return {
      ...outcome,
      status: 'draft',
      submission,
      draft,
      remark: draft ? `in review as draft ${draft}` : 'needs review',
    };
  }

  /** An earlier file that is new, while the registry has this one already, would become its successor. */
  private misplacement(wanted: Wanted): Problem | undefined {
    const { entry, subject } = wanted;
    if (!entry.previous || this.steps.get(entry.previous)!.id !== undefined) return undefined;
    const earlier = entry.series.slice(0, entry.series.indexOf(entry));
    const known = earlier.findLastIndex((each) => this.steps.get(each)?.id !== undefined);
    const floor = known < 0 ? 0 : this.steps.get(earlier[known]!)!.version!;
    const { highest } = this.openings.get(entry.series)!;
    const holder = this.sandbox.state.subjects
      .liveRows(subject)
      .find((row) => row.version > floor && row.version <= highest && wanted.wasRegisteredAs(row));
    const added = earlier[known + 1]!.file.path;
    return (
      holder &&
      problem(
        'VERSION_OUT_OF_ORDER',
        `The registry has this file as version ${holder.version}, and lacks ${added}, which comes before it. ` +
          `A version cannot be changed or put in between: undo the change to that file, or leave it out in ${MANIFEST}.`,
        FILE_START,
      )
    );
  }

  private atLevel<T>(subject: string, level: CompatibilityLevel | undefined, work: () => T): T {
    if (!level) return work();
    const { sandbox } = this;
    if (!sandbox.hasOwnConfig(subject)) sandbox.inheritors.add(subject);
    const config = effectiveConfig(sandbox, subject);
    sandbox.putConfig(subject, { ...config, compatibilityLevel: level });
    try {
      return work();
    } finally {
      sandbox.putConfig(subject, config);
    }
  }
}

function missingTarget({ file }: Entry, { need }: EntryLink): Problem {
  const description = `No file of the folder provides ${need.name}, and no subject has that name.`;
  const fixes = [
    { text: 'correct the name, add its file, or give the directory that holds it with --include' },
  ];
  return { ...problemAt(file, need, 'MISSING_REFERENCE', description), fixes };
}

function missingSecrets({ metadata: { sensitive = [], properties = {} } = {} }: SchemaInput): Problem[] {
  return sensitive
    .filter((name) => !Object.hasOwn(properties, name))
    .map((name) => ({
      ...problem(
        'NO_SENSITIVE_VALUE',
        `Neither ${MANIFEST} nor the registry has a value for the sensitive property ${name}. Give it in "metadata"; pull --sensitive writes it.`,
      ),
      severity: 'warning',
    }));
}

function isSameSubmission(a: SchemaInput, b: SchemaInput): boolean {
  const read = ({ schema, schemaType, references, metadata, ruleSet }: SchemaInput) =>
    plain(readSchemaRequest({ schema, schemaType, references, metadata, ruleSet }));
  return isDeepStrictEqual(read(a), read(b));
}
