// How a table that is made from a subject keeps its field ids from version to version.
import { isObject, quote } from '@schemalog/core';
import type { ParsedSchema } from '@schemalog/formats';
import { catalogFailures } from '../failures';
import { mapTable } from '../mapping/columns';
import type { SourceField } from '../mapping/iceberg-fields';
import { isKafkaColumn, KAFKA_COLUMNS, pairFields, sourceFields, widerKind } from '../mapping/iceberg-fields';
import type { Step } from '../state/iceberg-following';
import { type HiveType, isJsonText, JSON_TEXT } from '../types/hive-type';
import type { Field, Properties, TableMetadata, Type } from './metadata';
import { currentSchema, own } from './metadata';
import { fieldsIn, kindOf, typeWith } from './types';

/** It and the properties below it are the catalog's. */
export const SUBJECT_PROPERTY = 'schemalog.subject';
const VERSION_PROPERTY = `${SUBJECT_PROPERTY}.version`;
const MESSAGE_PROPERTY = `${SUBJECT_PROPERTY}.message`;
const PINNED_PROPERTY = `${SUBJECT_PROPERTY}.pinned`;
const FIELDS_PROPERTY = `${SUBJECT_PROPERTY}.fields`;

export const isLinkProperty = (key: string): boolean => `${key}.`.startsWith(`${SUBJECT_PROPERTY}.`);

/** The version whose fields are the table's. */
export interface Link {
  readonly subject: string;
  readonly version: number;
  readonly follow: boolean;
  readonly message?: string;
}

export function subjectOf({ properties }: { readonly properties: Properties }): Link | undefined {
  const subject = own(properties, SUBJECT_PROPERTY);
  const version = Number(own(properties, VERSION_PROPERTY));
  if (subject === undefined || !Number.isInteger(version)) return undefined;
  return {
    subject,
    version,
    follow: !own(properties, PINNED_PROPERTY),
    message: own(properties, MESSAGE_PROPERTY),
  };
}

/** What a field's present name does not tell of it. */
interface Origin {
  readonly number?: number;
  /** In earlier versions, a field of this name or number is another one. */
  readonly since?: number;
  /** Its strings are JSON. */
  readonly json?: true;
  /** Oldest first. */
  readonly formerly?: readonly { readonly name: string; readonly until: number }[];
}

function originsOf({ properties }: Pick<TableMetadata, 'properties'>): Map<number, Origin> {
  try {
    const origins: unknown = JSON.parse(own(properties, FIELDS_PROPERTY) ?? '{}');
    if (isObject(origins))
      return new Map(Object.entries(origins).map(([id, each]) => [Number(id), each as Origin]));
  } catch {
    // Refused below.
  }
  throw catalogFailures.invalidObject(`The table's property ${FIELDS_PROPERTY} is damaged.`);
}

/** The topic may hold records of versions that were deleted before the table saw them. */
function namesBefore({ aliases = [] }: SourceField): Origin['formerly'] {
  return aliases.length > 0 ? aliases.map((name) => ({ name, until: 0 })) : undefined;
}

/** A table's fields as they pass through the versions of its subject. */
export class Lineage {
  private origins = new Map<number, Origin>();
  private version = 0;
  private message: string | undefined;
  fields: readonly Field[] = [];
  lastId = 0;

  constructor(metadata?: TableMetadata) {
    if (!metadata) return;
    const link = subjectOf(metadata);
    this.origins = originsOf(metadata);
    this.version = link?.version ?? 0;
    this.message = link?.message;
    this.fields = currentSchema(metadata).fields;
    this.lastId = metadata['last-column-id'];
  }

  /** A type that cannot be promoted is replaced, which only a table without files may do. */
  pass({ fields, version, message }: Step): void {
    const origins = new Map<number, Origin>();
    const evolved = (olds: readonly Field[], sources: readonly SourceField[], isInNew: boolean): Field[] => {
      const pairs = pairFields(
        olds.map((old) => ({ ...old, number: this.origins.get(old.id)?.number })),
        sources,
      );
      const ids = sources.map((source) => pairs.get(source)?.id ?? ++this.lastId);
      return sources.map((source, at) => {
        const [id, old] = [ids[at]!, pairs.get(source)];
        const { since, formerly } = old
          ? (this.origins.get(id) ?? {})
          : {
              since: isInNew ? undefined : this.version + 1,
              formerly: isInNew ? namesBefore(source) : undefined,
            };
        const isRenamed = old && old.name !== source.name && source.number === undefined;
        origins.set(id, {
          number: source.number,
          since,
          json: isJsonText(source.source) || undefined,
          formerly: isRenamed ? [...(formerly ?? []), { name: old.name, until: this.version }] : formerly,
        });
        const kind = old && widerKind(kindOf(old.type), source.kind);
        const inner = evolved(kind ? fieldsIn(old.type) : [], source.fields, !kind);
        return {
          id,
          name: source.name,
          required: false,
          type: typeWith(kind ?? source.kind, inner),
          doc: source.doc,
        };
      });
    };
    const values = this.fields.filter((field) => !isKafkaColumn(field));
    this.fields = [
      ...evolved(values, sourceFields(fields), this.version === 0),
      ...this.fields.filter(isKafkaColumn),
    ];
    [this.origins, this.version, this.message] = [origins, version, message];
  }

  addKafkaColumns(): void {
    const missing = KAFKA_COLUMNS.filter(({ name }) => !this.fields.some((field) => field.name === name));
    this.fields = [
      ...this.fields,
      ...missing.map(({ name, type }) => ({ id: ++this.lastId, name, required: false, type })),
    ];
  }

  properties({ subject, follow }: Pick<Link, 'subject' | 'follow'>): Properties {
    const told = [...this.origins].filter(([, origin]) =>
      Object.values(origin).some((each) => each !== undefined),
    );
    return {
      [SUBJECT_PROPERTY]: subject,
      [VERSION_PROPERTY]: String(this.version),
      [FIELDS_PROPERTY]: JSON.stringify(Object.fromEntries(told)),
      ...(this.message !== undefined && { [MESSAGE_PROPERTY]: this.message }),
      ...(!follow && { [PINNED_PROPERTY]: 'true' }),
    };
  }
}

/** Where a part of a record goes in the table. */
export interface Binding {
  readonly id: number;
  /** The table's, which may be wider than the source. */
  readonly type: Type;
  readonly source: HiveType;
  /** Of a struct or a union. */
  readonly fields?: readonly BoundField[];
  readonly element?: Binding;
  readonly key?: Binding;
  readonly value?: Binding;
}

export interface BoundField extends Binding {
  /** Among the columns, the fields or the members of its source. */
  readonly index: number;
  /** As the writer's schema spells it. */
  readonly name: string;
}

/** Besides Iceberg's promotions, those that lose nothing. */
const CONVERSIONS = ['int double', 'string binary', 'binary string', 'timestamptz timestamp'];

function holds(type: Type, { kind }: SourceField): boolean {
  const target = kindOf(type);
  return widerKind(target, kind) === target || CONVERSIONS.includes(`${kind} ${target}`);
}

/** A type whose parts are as they were bound. */
function withParts(type: HiveType, parts: readonly BoundField[]): HiveType {
  const sources = new Map(parts.map(({ index, source }) => [index, source]));
  if (type.kind === 'array') return { ...type, element: sources.get(0) ?? type.element };
  if (type.kind === 'map') return { ...type, value: sources.get(1) ?? type.value };
  if (type.kind !== 'struct') return type;
  return {
    ...type,
    fields: type.fields.map((field, at) => ({ ...field, type: sources.get(at) ?? field.type })),
  };
}

/**
 * Where the fields of a writer's schema go in the table's current schema. `version` is that schema's in the table's
 * subject, if it has one there. Fields that the table has dropped are left out. Throws a `Failure` if the table
 * cannot hold such records.
 */
export function bindRecord(
  metadata: TableMetadata,
  writer: ParsedSchema,
  version: number | undefined,
): BoundField[] {
  const link = subjectOf(metadata);
  const origins = link ? originsOf(metadata) : new Map<number, Origin>();
  const passed = link && version !== undefined && version <= link.version ? version : undefined;
  const refusal = (reason: string) =>
    catalogFailures.invalidObject(
      `The table cannot hold ${version === undefined ? 'this schema' : `version ${version}`}: ${reason}.`,
    );

  function pairsOf(
    fields: readonly Field[],
    sources: readonly SourceField[],
  ): Map<SourceField, { field: Field }> {
    if (!link) {
      const byName = new Map(fields.map((field) => [field.name.toLowerCase(), { field }]));
      const find = ({ name, aliases = [] }: SourceField) =>
        [name, ...aliases].map((each) => byName.get(each.toLowerCase())).find(Boolean);
      return new Map(sources.flatMap((source) => (find(source) ? [[source, find(source)!] as const] : [])));
    }
    const candidates = fields.flatMap((field) => {
      const { number, since = 0, formerly = [] } = origins.get(field.id) ?? {};
      if (since > (passed ?? Infinity)) return [];
      const former = formerly.find(({ until }) => until >= (passed ?? Infinity));
      return { field, number, name: former?.name ?? field.name };
    });
    const pairs = pairFields(candidates, sources);
    // A version that the table has not been at may have any of a field's earlier names.
    const taken = new Set(pairs.values());
    const free = new Map(
      sources.filter((source) => !pairs.has(source)).map((source) => [source.name, source]),
    );
    for (const candidate of candidates.filter((each) => !taken.has(each))) {
      const former = origins.get(candidate.field.id)?.formerly?.findLast(({ name }) => free.has(name));
      if (!former) continue;
      pairs.set(free.get(former.name)!, candidate);
      free.delete(former.name);
    }
    return pairs;
  }

  function bound(fields: readonly Field[], sources: readonly SourceField[], prefix: string): BoundField[] {
    const pairs = pairsOf(fields, sources);
    const filled = new Set(Array.from(pairs.values(), ({ field }) => field));
    const empty = fields.find((field) => field.required && !filled.has(field));
    if (empty) throw refusal(`it lacks the required field ${quote(prefix + empty.name)}`);
    return sources.flatMap((source) => {
      const { name, index, kind } = source;
      const field = pairs.get(source)?.field;
      if (!field && link && passed === undefined)
        throw refusal(`it has no column for ${quote(prefix + name)}`);
      if (!field) return [];
      if (!holds(field.type, source))
        throw refusal(`${quote(prefix + name)} is of type ${kind}, and its column of ${kindOf(field.type)}`);
      const holdsJson = origins.get(field.id)?.json;
      if (link && !holdsJson && isJsonText(source.source))
        throw refusal(`${quote(prefix + name)} is JSON of any type, and its column holds plain strings`);
      const inner = bound(fieldsIn(field.type), source.fields, `${prefix}${name}.`);
      const parts =
        kind === 'struct' ? { fields: inner } : Object.fromEntries(inner.map((part) => [part.name, part]));
      const taken = holdsJson && kind === 'string' ? JSON_TEXT : withParts(source.source, inner);
      return { id: field.id, type: field.type, source: taken, index, name, ...parts };
    });
  }

  const { fields } = mapTable(writer, writer.type === 'PROTOBUF' ? link?.message : undefined);
  return bound(
    currentSchema(metadata).fields.filter((field) => !isKafkaColumn(field)),
    sourceFields(fields),
    '',
  );
}
