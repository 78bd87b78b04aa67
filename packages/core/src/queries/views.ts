// The shapes in which Confluent's API shows a schema. Fields are in wire order; undefined ones are left out.
import type { SchemaReference, TaggedEntity } from '@schemalog/formats';
import type { Content } from '../model/content';
import { guidOf } from '../model/content';
import { unlessEmpty } from '../model/input';
import { DEFAULT_CONTEXT, qualify } from '../model/subject';
import type { SchemaId } from '../model/subject';
import type { Registry } from '../registry';
import type { Row } from '../state/schema';
import { storedSource } from './references';

export interface ViewOptions {
  readonly format?: string;
  readonly qualifiedReferences?: boolean;
  /** Lists the entities that carry any of these inline tags. `*` stands for all. */
  readonly findTags?: readonly string[];
}

/** Content with its place in a context. It need not be stored yet. */
export interface PlacedContent extends Content {
  readonly context: string;
  readonly id: SchemaId;
  readonly guid: string;
}

const FORMATS_BY_TYPE = new Map([
  ['AVRO', ['resolved']],
  ['PROTOBUF', ['serialized', 'ignore_extensions']],
]);

export function schemaText(registry: Registry, schema: PlacedContent, { format }: ViewOptions): string {
  if (!format || !FORMATS_BY_TYPE.get(schema.type)?.includes(format.toLowerCase())) return schema.text;
  return registry.analyzer.run('print', { source: storedSource(registry, schema), format });
}

function references(schema: PlacedContent, options: ViewOptions): readonly SchemaReference[] | undefined {
  if (!options.qualifiedReferences || schema.context === DEFAULT_CONTEXT)
    return unlessEmpty(schema.references);
  return unlessEmpty(
    schema.references.map((each) => ({ ...each, subject: qualify(each.subject, schema.context) })),
  );
}

function schemaTags(
  registry: Registry,
  schema: PlacedContent,
  { findTags }: ViewOptions,
): TaggedEntity[] | undefined {
  if (!findTags?.length) return undefined;
  const entities = registry.analyzer.run('tags', { source: storedSource(registry, schema) });
  const asked = new Set(findTags);
  const wanted = (tag: string) => asked.has(tag) || asked.has('*');
  return unlessEmpty(entities.filter((entity) => entity.tags.some(wanted)));
}

export function contentView(registry: Registry, schema: PlacedContent, options: ViewOptions) {
  return {
    guid: schema.guid,
    schemaType: schema.type,
    references: references(schema, options),
    metadata: schema.metadata,
    ruleSet: schema.ruleSet,
    schema: unlessEmpty(schemaText(registry, schema, options)),
    schemaTags: schemaTags(registry, schema, options),
  };
}

export function storageView({ timestamp, deleted }: Row) {
  return { ts: timestamp, deleted };
}

export function versionView(registry: Registry, row: Row, options: ViewOptions) {
  const { subject, version, schema } = row;
  const content = contentView(registry, schema, options);
  // Confluent hashes the references as it shows them here, though not in an answer by id.
  if (options.qualifiedReferences && content.references)
    content.guid = guidOf({ ...schema, text: schema.text, references: content.references });
  return { subject, version, id: schema.id, ...content, ...storageView(row) };
}

export function idView(registry: Registry, row: Row, options: ViewOptions) {
  return { subject: row.subject, version: row.version, ...guidView(registry, row, options) };
}

export function guidView(registry: Registry, row: Row, options: ViewOptions) {
  return { ...contentView(registry, row.schema, options), ...storageView(row) };
}
