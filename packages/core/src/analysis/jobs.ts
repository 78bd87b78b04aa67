import { createHash } from 'node:crypto';
import type { ParsedSchema, SchemaSource } from '@schemalog/formats';
import { fingerprint64, parsingCanonicalForm, requireBuildable, requireWholeText } from '@schemalog/formats';
import type { TagEdit } from '../model/schema-request';
import { compare } from './compare';
import { nearest } from './nearest';
import { outline } from './outline';
import type { ParseCache, Prepared } from './parse-cache';
import { mapStepwise, unlessInvalid } from './parse-cache';
import { rules } from './rules';
import { searchJobs } from './search-entries';

export interface PrepareJob {
  readonly source: SchemaSource;
  readonly strict: boolean;
  readonly normalize: boolean;
  /** Absent for an import, which is not validated. */
  readonly validation?: { readonly validateFields: boolean };
  /** Our own routes also refuse what a compiler refuses, and a text that would lose a part. Confluent's keep its verdict. */
  readonly buildable?: boolean;
  readonly tagEdits?: readonly TagEdit[];
  /** Whether the result will be compared with stored versions. */
  readonly withEquivalence: boolean;
}

function equivalenceOf(schema: ParsedSchema): string {
  return createHash('sha256').update(schema.equivalenceKey()).digest('base64');
}

function prepareAnew(cache: ParseCache, job: PrepareJob): Prepared {
  let schema = cache.submitted(job.source, job);
  if (job.buildable) {
    requireWholeText(job.source, cache.limits);
    requireBuildable(schema);
  }
  for (const { add, remove } of job.tagEdits ?? []) schema = schema.withTags(add, remove);
  if (job.validation) schema.validate(job.validation);
  if (job.normalize) schema = schema.normalize();
  return { text: schema.canonical, equivalence: job.withEquivalence ? equivalenceOf(schema) : undefined };
}

/** Turns submitted text into the text that is stored. */
function prepare(cache: ParseCache, job: PrepareJob): Prepared {
  const isLookUp =
    !job.strict && !job.buildable && !job.tagEdits?.length && job.validation && job.withEquivalence;
  if (!isLookUp) return prepareAnew(cache, job);
  const variant = `${Number(job.normalize)}${Number(job.validation.validateFields)}`;
  return cache.remember(job.source, variant, () => prepareAnew(cache, job));
}

function equivalences(cache: ParseCache, job: { others: readonly { source: SchemaSource }[] }) {
  return mapStepwise(job.others, ({ source }) =>
    unlessInvalid(() => equivalenceOf(cache.submitted(source, { strict: false }))),
  );
}

function print(cache: ParseCache, job: { source: SchemaSource; format: string }) {
  return cache.stored(job.source).print(job.format);
}

function tags(cache: ParseCache, job: { source: SchemaSource }) {
  return cache.stored(job.source).taggedEntities();
}

function diff(cache: ParseCache, job: { source: SchemaSource; others: readonly [{ source: SchemaSource }] }) {
  return cache.stored(job.source).diff(cache.stored(job.others[0].source));
}

function canonicalForm(cache: ParseCache, job: { source: SchemaSource }) {
  const text = parsingCanonicalForm(cache.submitted(job.source, { strict: false }));
  return { canonicalForm: text, fingerprint: fingerprint64(text) };
}

export const jobs = {
  prepare,
  equivalences,
  compare,
  nearest,
  rules,
  print,
  tags,
  diff,
  outline,
  canonicalForm,
  ...searchJobs,
};
