import { isDeepStrictEqual } from 'node:util';
import type { Analyzer, JobInput, JobName, JobOutput, JobSources } from '@schemalog/core';
import { Failure, failures, LocalAnalyzer, schemaRefusal } from '@schemalog/core';
import { entryOf, sourceChars, type FormatLimits, type SchemaSource } from '@schemalog/formats';
import { Deferred } from '../cluster/deferred';
import type { AnalysisLimits } from '../settings';
import { AnalysisWorker } from './analysis-worker';
import type { Job, Outcome } from './protocol';

/** Jobs up to this size take a few milliseconds, and run on the main thread. */
const INLINE_CHARS = 32_000;
const CHARS_PER_SOURCE = 200;
const CHARS_PER_ENTRY = 40;
/** Small schemas can be built to make a comparison explode, so on the main thread it is cut short early. */
const INLINE_COMPARISON_STEPS = 20_000;
const COMPARING_JOBS = new Set<JobName>(['compare', 'diff', 'nearest']);
/** What all the small jobs of one batch may take on the main thread. */
const BATCH_INLINE_CHARS = 500_000;
/** Half of the worker's queue. */
const MAX_BATCH_JOBS_AT_ONCE = 128;
/** A request waits for a few jobs, and repeats one only when its subject changed meanwhile. */
const MAX_WAITS_PER_REQUEST = 100;
const MAX_REMEMBERED_JOBS = 8;

interface Started {
  readonly job: Job;
  readonly ready: Promise<void>;
  outcome?: Outcome | { error: unknown };
}

function sourceSize(source: SchemaSource): number {
  return sourceChars(source) + source.dependencies.length * CHARS_PER_ENTRY;
}

/** Counts only until it is plain that the job is large. */
function jobChars({
  source,
  others = [],
  tagEdits = [],
  reservedFields = [],
}: JobSources & JobLists): number {
  let chars = (source ? sourceSize(source) : 0) + reservedFields.length;
  for (const { tags } of tagEdits.flatMap(({ add, remove }) => [...add, ...remove]))
    chars += tags.reduce((sum, tag) => sum + tag.length, CHARS_PER_ENTRY + tags.length);
  for (const other of others) {
    if (chars > INLINE_CHARS) break;
    chars += sourceSize(other.source) + CHARS_PER_SOURCE;
  }
  return chars;
}

/** What a job's cost depends on besides its texts. */
type JobLists = Partial<Pick<JobInput<'prepare'>, 'tagEdits'> & Pick<JobInput<'compare'>, 'reservedFields'>>;

/** The server's means of parsing and comparing schemas. */
export class Analysis {
  readonly limits: FormatLimits;
  /** Answers at once, however long that takes. */
  readonly inline: Analyzer;
  readonly briefComparisons: Analyzer;
  readonly worker: AnalysisWorker;

  constructor({ maxSchemaDepth, maxComparisonSteps, cacheBytes, analysisTimeoutMs }: AnalysisLimits) {
    const limits = { maxDepth: maxSchemaDepth, maxComparisonSteps };
    const brief = {
      ...limits,
      brief: true,
      maxComparisonSteps: Math.min(maxComparisonSteps, INLINE_COMPARISON_STEPS),
    };
    this.limits = limits;
    this.inline = new LocalAnalyzer(limits, cacheBytes / 4);
    this.briefComparisons = new LocalAnalyzer(brief, cacheBytes / 4);
    this.worker = new AnalysisWorker({ limits, cacheBytes: cacheBytes * 2 }, analysisTimeoutMs);
  }
}

/**
 * One request's analyzer. For a large job it starts the worker and throws `Deferred`; when the request's query or
 * decision is run again, the same job finds its result here. So the core stays synchronous, and reads go on.
 */
export class RequestAnalyzer implements Analyzer {
  /** By the name of the job and the texts that it starts with. */
  private started: Map<string, Started[]> | undefined;
  private waits = 0;
  /** Set during a batch. */
  private inlineCharsLeft: number | undefined;

  /** @param caller Its signal is asked for only when a job is large, since making one has a cost. */
  constructor(
    private readonly analysis: Analysis,
    private readonly caller?: { readonly signal: AbortSignal },
  ) {}

  run<Name extends JobName>(name: Name, input: JobInput<Name>): JobOutput<Name> {
    // Rules bring libraries that the main thread need never load, and a cost that their texts do not show.
    const chars = name === 'rules' ? Infinity : jobChars(input);
    if (chars <= Math.min(INLINE_CHARS, this.inlineCharsLeft ?? Infinity)) {
      if (this.inlineCharsLeft !== undefined) this.inlineCharsLeft -= chars;
      if (!COMPARING_JOBS.has(name)) return this.analysis.inline.run(name, input);
      try {
        return this.analysis.briefComparisons.run(name, input);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
      }
    }
    return this.fromWorker({ name, input }) as JobOutput<Name>;
  }

  /** Going on past an item that has stepped aside spares a new run of the whole batch for each of its jobs. */
  each<Item, Result>(items: readonly Item[], work: (item: Item) => Result): Result[] {
    const results: Result[] = [];
    const pending: Promise<void>[] = [];
    this.inlineCharsLeft = BATCH_INLINE_CHARS;
    try {
      for (const item of items) {
        try {
          results.push(work(item));
        } catch (error) {
          if (error instanceof Deferred && pending.push(error.ready) < MAX_BATCH_JOBS_AT_ONCE) continue;
          if (pending.length === 0) throw error;
          break;
        }
      }
    } finally {
      this.inlineCharsLeft = undefined;
    }
    if (pending.length === 0) return results;
    this.countWait();
    throw new Deferred(Promise.all(pending).then(() => undefined));
  }

  private fromWorker(job: Job): unknown {
    const { source, others }: JobSources = job.input;
    const key = `${job.name} ${source?.text} ${others?.[0]?.source.text}`;
    const alike = entryOf((this.started ??= new Map<string, Started[]>()), key, () => []);
    const { ready, outcome } =
      alike.find((earlier) => isDeepStrictEqual(earlier.job, job)) ?? this.start(job, alike);
    if (!outcome) throw new Deferred(ready);
    if ('error' in outcome) throw outcome.error;
    if ('invalid' in outcome) throw schemaRefusal(outcome.invalid);
    return outcome.output;
  }

  private start(job: Job, alike: Started[]): Started {
    const inBatch = this.inlineCharsLeft !== undefined;
    if (!inBatch) this.countWait();
    const ready = this.analysis.worker
      .run(job, this.caller?.signal)
      .catch((error: unknown) => ({ error }))
      .then((outcome) => {
        started.outcome = outcome;
      });
    const started: Started = { job, ready };
    // The first jobs concern the request's own schema and stay true; later ones may have been overtaken.
    if (!inBatch && alike.length >= MAX_REMEMBERED_JOBS) alike.splice(MAX_REMEMBERED_JOBS / 2, 1);
    alike.push(started);
    return started;
  }

  private countWait(): void {
    this.waits += 1;
    if (this.waits <= MAX_WAITS_PER_REQUEST) return;
    throw failures.overloaded(
      'The subject keeps changing while this schema is checked against it. Retry shortly.',
    );
  }
}
