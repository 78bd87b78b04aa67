import { setImmediate } from 'node:timers/promises';
import {
  contentSkimmer,
  Failure,
  failures,
  metadataWords,
  resolveSource,
  SearchIndex,
  sourceChars,
  unlessRefused,
} from '@schemalog/core';
import type { RegistryState, Schema, SearchEntry } from '@schemalog/core';
import type { SchemaSource } from '@schemalog/formats';
import { systemClock, within } from '@schemalog/log';
import type { NodeServices } from '../services';
import { inSlices } from '../slices';
import { runJob } from './run-job';

/** Small enough that taking in a batch holds up no read, and a registration never waits long for the worker. */
const BATCH_CHARS = 128_000;
const BATCH_SCHEMAS = 500;
/** A few milliseconds of work. */
const MAX_SKIMMED_CHARS = 64_000;
/** Within the usual timeout of a client, which then asks again. */
const MAX_WAIT_MS = 20_000;

/** Fields and words are one index. Canonical forms are another, so that neither pays for the other. */
export type IndexName = 'searchContent' | 'searchForms';

type Skim = ReturnType<typeof contentSkimmer>;

interface Parsable {
  readonly schema: Schema;
  readonly source: SchemaSource;
}

/** Fills one index of one state, a little at a time, when a search needs it. */
class Indexer {
  readonly index: SearchIndex;
  private pass: Promise<void> | undefined;

  constructor(
    private readonly services: NodeServices,
    private readonly state: RegistryState,
    private readonly name: IndexName,
  ) {
    this.index = new SearchIndex(state.schemas);
  }

  /** Schemas that arrive meanwhile are not waited for, or steady writes could hold a search up for ever. */
  async catchUp(): Promise<true> {
    const { arrivals } = this.index;
    this.index.shedGaps();
    while (!this.index.covers(arrivals))
      await (this.pass ??= this.indexPending().finally(() => (this.pass = undefined)));
    return true;
  }

  /** This thread skims what it can and gathers the rest, while the worker parses the batch before. */
  private async indexPending(): Promise<void> {
    const pending = this.index.pending();
    const skim = this.name === 'searchContent' ? contentSkimmer(this.services.analysis.limits) : undefined;
    let batch: Parsable[] = [];
    do [, batch] = await Promise.all([this.indexBatch(batch), this.nextBatch(pending, skim)]);
    while (batch.length > 0);
  }

  /** Empty once nothing is pending. */
  private async nextBatch(pending: Iterator<Schema, undefined>, skim: Skim | undefined): Promise<Parsable[]> {
    const batch: Parsable[] = [];
    let chars = 0;
    await setImmediate();
    await inSlices((mayContinue) => {
      if (this.services.health.draining) throw failures.unavailable('This node is stopping. Try another.');
      do {
        const schema = pending.next().value;
        if (!schema) return true;
        const source = this.sourceOf(schema);
        const entry = source && sourceChars(source) <= MAX_SKIMMED_CHARS ? skim?.(source) : undefined;
        if (entry || !source) this.settle(schema, entry);
        else {
          batch.push({ schema, source });
          chars += sourceChars(source);
          if (batch.length === BATCH_SCHEMAS || chars >= BATCH_CHARS) return true;
        }
      } while (mayContinue());
      return false;
    });
    return batch;
  }

  private sourceOf({ type, storedText, references, context }: Schema): SchemaSource | undefined {
    const registry = { state: this.state, options: this.services.registryOptions };
    const content = { type, text: storedText.readOnce(), references };
    return unlessRefused(() => resolveSource(registry, content, { context, liveOnly: false }));
  }

  private async indexBatch(batch: readonly Parsable[]): Promise<void> {
    const entries = await this.parse(batch);
    batch.forEach(({ schema }, position) => this.settle(schema, entries[position] ?? undefined));
  }

  private async parse(batch: readonly Parsable[]): Promise<(SearchEntry | null)[]> {
    try {
      return await runJob(this.services.analysis, this.name, {
        others: batch.map(({ source }) => ({ source })),
      });
    } catch (error) {
      if (!(error instanceof Failure) || error.retriable) throw error;
      if (batch.length === 1) return [null];
      // The worker ran out of memory. Only a schema that does so by itself is given up on.
      const entries = [];
      for (const one of batch) entries.push(...(await this.parse([one])));
      return entries;
    }
  }

  private settle(schema: Schema, entry: SearchEntry | undefined): void {
    const words = entry && this.name === 'searchContent' ? metadataWords(schema) : [];
    this.index.settle(
      schema,
      entry && words.length > 0 ? { ...entry, terms: [...entry.terms, ...words] } : entry,
    );
  }
}

/** A state that is rebuilt takes its indexes with it. */
const indexers = new WeakMap<RegistryState, Partial<Record<IndexName, Indexer>>>();

/** The index, with every schema that the state has now. It is made on first use, and goes on building regardless. */
export async function upToDateIndex(
  services: NodeServices,
  state: RegistryState,
  name: IndexName,
): Promise<SearchIndex> {
  const ofState = indexers.get(state) ?? {};
  indexers.set(state, ofState);
  const indexer = (ofState[name] ??= new Indexer(services, state, name));
  if (await within(systemClock, MAX_WAIT_MS, indexer.catchUp())) return indexer.index;
  throw failures.unavailable(
    `The search index is being built, with ${indexer.index.pendingCount} schema(s) to go. Retry shortly.`,
  );
}
