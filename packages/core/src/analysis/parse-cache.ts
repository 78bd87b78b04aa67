import { createHash } from 'node:crypto';
import type { FormatLimits, ParsedSchema, ReferenceMemo, SchemaSource } from '@schemalog/formats';
import { entryOf, mayGiveUp, parseSchema, sourceChars } from '@schemalog/formats';
import { LRUCache } from 'lru-cache';

/** A rough measure of a parsed schema's size in memory. */
const PARSED_BYTES_PER_CHAR = 20;
const ENTRY_BYTES = 200;
const MAX_VARIANTS = 4;

/** V8 hashes a longer string by its length alone, which would make a map of them a list. */
const MAX_HASHED_CHARS = 16_000;

function digestOf(text: string): string {
  return `\0${createHash('sha256').update(text, 'utf16le').digest('base64')}`;
}

function textKey(text: string): string {
  return text.length > MAX_HASHED_CHARS ? digestOf(text) : text;
}

export interface Prepared {
  readonly text: string;
  readonly equivalence: string | undefined;
}

/** Parses schemas, and keeps those that are likely to be needed again. */
export class ParseCache {
  private readonly parsed: LRUCache<string, ParsedSchema>;
  private readonly prepared: LRUCache<string, Prepared>;
  /** For each referenced text, what the formats made of it. */
  private readonly referenced: LRUCache<string, Map<string, unknown>>;
  /** Those of the last schema, however large they are: the next version most likely has the same. */
  private lastReferenced = new Map<string, Map<string, unknown>>();
  private readonly digests = new Map<string, string>();

  constructor(
    readonly limits: FormatLimits,
    maxBytes: number,
  ) {
    const maxSize = Math.ceil((maxBytes + 1) / 3);
    this.parsed = new LRUCache({ maxSize });
    this.prepared = new LRUCache({ maxSize });
    this.referenced = new LRUCache({ maxSize });
  }

  /** Producers send the same text again and again. `variant` names everything else that the result depends on. */
  remember(source: SchemaSource, variant: string, prepare: () => Prepared): Prepared {
    const key = this.keyOf(source, variant);
    let result = this.prepared.get(key);
    if (!result) {
      result = prepare();
      this.prepared.set(key, result, { size: key.length + result.text.length + ENTRY_BYTES });
    }
    return result;
  }

  /** Not kept: most submitted schemas are seen once, and keeping them would only burden the collector. */
  submitted(source: SchemaSource, { strict }: { strict: boolean }): ParsedSchema {
    return parseSchema(source, { strict, memo: this.memoFor(source) }, this.limits);
  }

  stored(source: SchemaSource): ParsedSchema {
    const key = this.keyOf(source);
    let schema = this.parsed.get(key);
    if (!schema) {
      schema = this.submitted(source, { strict: false });
      this.parsed.set(key, schema, { size: (sourceChars(source) + 1) * PARSED_BYTES_PER_CHAR });
    }
    return schema;
  }

  /** Lets go of what is held beyond the cache's size. */
  endJob(): void {
    if (this.digests.size > 0) this.digests.clear();
    if (this.lastReferenced.size > 0) this.lastReferenced = new Map();
  }

  private keyOf({ type, text, references, dependencies }: SchemaSource, variant = ''): string {
    if (references.length === 0) return textKey(variant + type + text);
    const digest = (each: string) => entryOf(this.digests, each, () => digestOf(each));
    const reached = dependencies.map(({ name, subject, version, text }) => [
      name,
      subject,
      version,
      digest(text),
    ]);
    return digestOf(JSON.stringify([variant, type, digest(text), references, reached]));
  }

  private memoFor({ dependencies }: SchemaSource): ReferenceMemo | undefined {
    if (dependencies.length === 0) return undefined;
    const held = new Map<string, Map<string, unknown>>();
    for (const { text } of dependencies) {
      if (held.has(text)) continue;
      const variants =
        this.lastReferenced.get(text) ?? this.referenced.get(text) ?? new Map<string, unknown>();
      this.referenced.set(text, variants, { size: (text.length + 1) * PARSED_BYTES_PER_CHAR });
      held.set(text, variants);
    }
    this.lastReferenced = held;
    return <T>(text: string, variant: string, make: () => T) => {
      const variants = entryOf(held, text, () => new Map<string, unknown>());
      // A caller chooses the names that a text goes by, and each may be a variant.
      if (variants.size >= MAX_VARIANTS && !variants.has(variant)) variants.clear();
      return entryOf(variants, variant, make) as T;
    };
  }
}

/** A job on many versions pauses between them, so that whoever runs it can do something else, or drop it. */
export type Stepwise<Output> = Generator<undefined, Output, undefined>;

export function* mapStepwise<T, Output>(items: readonly T[], step: (item: T) => Output): Stepwise<Output[]> {
  const outputs: Output[] = [];
  for (const item of items) {
    outputs.push(step(item));
    yield;
  }
  return outputs;
}

/** An inherited log may hold schemas that we cannot parse, and one of them must not block its whole subject. */
export function unlessInvalid<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (mayGiveUp(error)) return undefined;
    throw error;
  }
}
