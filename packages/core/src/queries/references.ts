import type { Dependency, SchemaReference, SchemaSource } from '@schemalog/formats';
import { entryOf } from '@schemalog/formats';
import { Failure, failures, quote } from '../failures';
import type { Content } from '../model/content';
import { compareText } from '../model/input';
import { DEFAULT_CONTEXT, qualify } from '../model/subject';
import type { Version } from '../model/subject';
import type { Registry, View } from '../registry';
import { rightsIn } from '../registry';
import type { RegistryState } from '../state/registry-state';
import type { Row, Schema } from '../state/schema';
import { preferredRow } from '../state/schema';

const LATEST = -1;
/** Parsed, this much takes a third of the worker's heap. */
const MAX_REFERENCED_CHARS = 16_000_000;

/** The schema of a version, or of a draft. */
export type HeldSchema = Pick<Schema, 'type' | 'text' | 'references' | 'context' | 'metadata' | 'ruleSet'>;

function referredRow({ subjects }: RegistryState, subject: string, version: Version): Row | undefined {
  return version === LATEST ? subjects.latest(subject) : subjects.row(subject, version);
}

function target(view: View, reference: SchemaReference, context: string, liveOnly: boolean): Row {
  const refusal = (cause: string) =>
    failures.invalidSchema(`The reference ${quote(reference.name)} ${cause}.`);
  if (context !== DEFAULT_CONTEXT && reference.subject.startsWith(':.:')) {
    throw refusal(`names the default context, which cannot be reached from ${quote(context)}`);
  }
  const subject = qualify(reference.subject, context);
  // Whatever is worked out from a schema can show what it refers to.
  rightsIn(view).require('read', subject);
  const { version } = reference;
  const row = referredRow(view.state, subject, version);
  const named = `${version === LATEST ? 'the latest version' : `version ${version}`} of subject ${quote(subject)}`;
  if (!row) throw refusal(`names ${named}, which does not exist. Register it first`);
  if (liveOnly && row.deleted) throw refusal(`names ${named}, which is deleted. Refer to a live version`);
  return row;
}

/** Finds everything that a schema refers to, and pins its references to the latest version. */
export function resolveSource(
  registry: Omit<Registry, 'analyzer'>,
  { type, text, references }: Pick<Content, 'type' | 'text' | 'references'>,
  { context, liveOnly }: { context: string; liveOnly: boolean },
): SchemaSource {
  if (references.length === 0) return { type, text, references, dependencies: [] };
  const { options } = registry;
  const dependencies: Dependency[] = [];
  const seenNames = new Set<string>();
  // One schema may go by many names.
  const visited = new Map<Schema, Pick<Dependency, 'text' | 'references' | 'tags'>>();
  const texts = new Set<Schema['storedText']>();
  let referencedChars = 0;
  const contentOf = (schema: Schema, depth: number) => {
    const { text, storedText } = schema;
    if (!texts.has(storedText)) referencedChars += text.length;
    texts.add(storedText);
    if (referencedChars > MAX_REFERENCED_CHARS) {
      throw failures.invalidSchema(
        `The references bring in more than the limit of ${MAX_REFERENCED_CHARS} characters. Refer to fewer schemas.`,
      );
    }
    const references = schema.references.map((inner) => visit(inner, schema.context, depth + 1));
    const tags = schema.metadata?.tags;
    return tags?.size ? { text, references, tags: Object.fromEntries(tags) } : { text, references };
  };
  const visit = (reference: SchemaReference, from: string, depth: number): SchemaReference => {
    if (depth > options.maxReferenceDepth) {
      throw failures.invalidSchema(
        `References nest more than ${options.maxReferenceDepth} deep at ${quote(reference.name)}. ` +
          'The limit is schemalog.max.reference.depth.',
      );
    }
    const { schema, version } = target(registry, reference, from, liveOnly);
    const pinned = { ...reference, version };
    // A name is marked before its dependencies are visited, which also ends a cycle.
    if (seenNames.has(reference.name)) return pinned;
    seenNames.add(reference.name);
    const { name, subject } = reference;
    dependencies.push({
      name,
      subject,
      version,
      ...entryOf(visited, schema, () => contentOf(schema, depth)),
    });
    return pinned;
  };
  return {
    type,
    text,
    references: references.map((reference) => visit(reference, context, 1)),
    dependencies,
  };
}

export function storedSource(registry: Registry, schema: HeldSchema): SchemaSource {
  return resolveSource(registry, schema, { context: schema.context, liveOnly: false });
}

/** Whether the caller may read all that a schema refers to, and so what an index has learnt from it. */
export function mayReadReferences(view: View, schema: Pick<Schema, 'references' | 'context'>): boolean {
  const { isAdmin, mayRead } = rightsIn(view);
  if (isAdmin || schema.references.length === 0) return true;
  // A set's iteration reaches what is added on the way, and ends a cycle.
  const reached = new Set([schema]);
  for (const { references, context } of reached) {
    for (const reference of references) {
      const subject = qualify(reference.subject, context);
      if (!mayRead(subject)) return false;
      const row = referredRow(view.state, subject, reference.version);
      if (row) reached.add(row.schema);
    }
  }
  return true;
}

/** For work that can go on without a stored schema that is broken. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure && !error.retriable) return undefined;
    throw error;
  }
}

export function normalizeReferences(references: readonly SchemaReference[]): readonly SchemaReference[] {
  if (references.length < 2) return references;
  const distinct = new Map(references.map((reference) => [JSON.stringify(reference), reference]));
  return [...distinct.values()].sort((a, b) => compareText(a.subject, b.subject) || a.version - b.version);
}

/** The versions that refer to this one directly, soft-deleted ones included. */
export function referrersOf(state: RegistryState, { subject, version }: Row): Row[] {
  return state.schemas.referringTo(subject, version).flatMap((schema) => schema.holders);
}

/** The version that answers for a schema, among those that the caller may read. */
export function readableHolder(view: View, schema: Schema): Row | undefined {
  const { mayRead } = rightsIn(view);
  const preferred = schema.preferredHolder;
  if (!preferred || mayRead(preferred.subject)) return preferred;
  return preferredRow(schema.holders.filter(({ subject }) => mayRead(subject)));
}

export function referrerIds(view: View, row: Row, { deleted }: { deleted: boolean }): number[] {
  const isShown = (holder: Row | undefined) => holder !== undefined && (deleted || !holder.deleted);
  return view.state.schemas
    .referringTo(row.subject, row.version)
    .filter((schema) => isShown(readableHolder(view, schema)))
    .sort(byContextAndId)
    .map((schema) => schema.id);
}

export function byContextAndId(a: Schema, b: Schema): number {
  return compareText(a.context, b.context) || a.id - b.id;
}
