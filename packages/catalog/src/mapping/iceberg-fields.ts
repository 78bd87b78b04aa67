// A schema's fields as an Iceberg table has them, and which changes from one version to the next it can follow.
import { quote } from '@schemalog/core';
import { type HiveType, isJsonText, type PrimitiveType } from '../types/hive-type';
import type { MappedField } from './walk';

/** What a table that is synced from a topic has of each record, besides its value. */
export const KAFKA_COLUMNS = [
  { name: '__key', type: 'binary', hiveType: 'binary' },
  { name: '__partition', type: 'int', hiveType: 'int' },
  { name: '__offset', type: 'long', hiveType: 'bigint' },
  { name: '__timestamp', type: 'timestamptz', hiveType: 'timestamp' },
] as const;

export const isKafkaColumn = ({ name }: { readonly name: string }): boolean =>
  KAFKA_COLUMNS.some((column) => column.name === name.toLowerCase());

/** A field, a member of a union, a list's `element`, or a map's `key` or `value`. */
export interface SourceField {
  /** As the schema spells it. */
  readonly name: string;
  readonly number?: number;
  readonly aliases?: readonly string[];
  readonly doc?: string;
  /** Among the fields or members of its Hive type. */
  readonly index: number;
  readonly source: HiveType;
  /** A primitive type of Iceberg, or `struct`, `list` or `map`. */
  readonly kind: string;
  readonly fields: readonly SourceField[];
}

const RENAMED_KINDS: Partial<Record<PrimitiveType['kind'], string>> = {
  tinyint: 'int',
  smallint: 'int',
  bigint: 'long',
  char: 'string',
  varchar: 'string',
  timestamp: 'timestamptz',
  'timestamp with local time zone': 'timestamptz',
  interval_year_month: 'int',
  interval_day_time: 'long',
};

/** Undefined for a type that holds nothing. */
function contentOf(type: HiveType): Pick<SourceField, 'kind' | 'fields'> | undefined {
  const holding = (kind: string, members: readonly MappedField[], least = members.length) => {
    const fields = sourceFields(members);
    return fields.length >= least ? { kind, fields } : undefined;
  };
  switch (type.kind) {
    case 'void':
      return undefined;
    case 'struct':
      return holding('struct', type.fields, 1);
    case 'uniontype':
      return holding(
        'struct',
        type.members.map((member, at) => ({
          name: type.labels?.[at] ?? `member${at}`,
          aliases: type.aliases?.[at],
          type: member,
        })),
        1,
      );
    case 'array':
      return holding('list', [{ name: 'element', type: type.element }]);
    case 'map':
      return holding('map', [
        { name: 'key', type: type.key },
        { name: 'value', type: type.value },
      ]);
    case 'decimal':
      return { kind: `decimal(${type.precision}, ${type.scale})`, fields: [] };
    default:
      return {
        kind: ('icebergKind' in type && type.icebergKind) || (RENAMED_KINDS[type.kind] ?? type.kind),
        fields: [],
      };
  }
}

const known = new WeakMap<readonly MappedField[], SourceField[]>();

export function sourceFields(fields: readonly MappedField[]): SourceField[] {
  const result =
    known.get(fields) ??
    fields.flatMap(({ name, spelling = name, number, aliases, comment, type }, index) => {
      const content = contentOf(type);
      return content
        ? { name: spelling, number, aliases, doc: comment, index, source: type, ...content }
        : [];
    });
  known.set(fields, result);
  return result;
}

/** The type that holds the values of both, if Iceberg can promote one to the other. */
export function widerKind(a: string, b: string): string | undefined {
  if (a === b) return a;
  const pair = [a, b].sort().join();
  if (pair === 'int,long') return 'long';
  if (pair === 'double,float') return 'double';
  const [first, second] = [a, b].map((kind) => /^decimal\((\d+), ?(\d+)\)$/.exec(kind));
  if (!first || !second || first[2] !== second[2]) return undefined;
  return Number(first[1]) >= Number(second[1]) ? a : b;
}

/** For each field of a later version, the earlier one that it is: by Protobuf's number, or by name and Avro's aliases. */
export function pairFields<Old extends Pick<SourceField, 'name' | 'number'>>(
  before: readonly Old[],
  after: readonly SourceField[],
): Map<SourceField, Old> {
  const byNumber = before.some(({ number }) => number !== undefined) && after[0]?.number !== undefined;
  const free = new Map(before.map((old) => [byNumber ? old.number : old.name, old]));
  const pairs = new Map<SourceField, Old>();
  const claim = (
    fields: readonly SourceField[],
    keysOf: (field: SourceField) => readonly (string | number)[],
  ) => {
    for (const field of fields) {
      const key = pairs.has(field) ? undefined : keysOf(field).find((each) => free.has(each));
      if (key === undefined) continue;
      pairs.set(field, free.get(key)!);
      free.delete(key);
    }
  };
  if (byNumber) {
    claim(after, ({ number }) => [number!]);
    return pairs;
  }
  // As in Avro, a new name takes the field that its alias names, even if another field now has that name.
  const names = new Set(after.map(({ name }) => name));
  const newlyNamed = after.filter(({ name }) => !free.has(name));
  claim(newlyNamed, ({ aliases = [] }) => aliases.filter((alias) => !names.has(alias)));
  claim(newlyNamed, ({ aliases = [] }) => aliases);
  claim(after, ({ name }) => [name]);
  claim(after, ({ aliases = [] }) => aliases);
  return pairs;
}

const isRescaled = ({ source: time }: SourceField, { source: other }: SourceField): boolean =>
  time.kind === 'int' && 'icebergKind' in time && !('icebergKind' in other);

/** One that the schema now reads as a branch with a field of its own. To drop it would hide its values. */
function mergedBranch(
  before: readonly SourceField[],
  after: readonly SourceField[],
): SourceField | undefined {
  const kept = new Set(pairFields(before, after).values());
  const aliases = new Set(after.flatMap(({ aliases = [] }) => aliases));
  return before.find((branch) => !kept.has(branch) && aliases.has(branch.name));
}

/** A column that the table is partitioned or sorted by, as a path with dots. A partition field has a name too. */
export interface Need {
  readonly column: string;
  readonly name?: string;
}

export interface Fault {
  readonly fault: string;
  readonly path?: string;
}

/** What the table needs after the step, or why Iceberg cannot take it. */
export function stepBetween(
  before: readonly SourceField[],
  after: readonly SourceField[],
  needs: readonly Need[],
): { readonly needs: readonly Need[] } | Fault {
  const newPaths = new Map<string, string>(KAFKA_COLUMNS.map(({ name }) => [name, name]));
  function typeFault(
    olds: readonly SourceField[],
    news: readonly SourceField[],
    from: string,
    to: string,
    isKey: boolean,
    isMap: boolean,
  ): Fault | undefined {
    for (const [field, old] of pairFields(olds, news)) {
      const path = to + field.name;
      const inKey = isKey || (isMap && field.name === 'key');
      newPaths.set(from + old.name, path);
      if (inKey && (old.kind !== field.kind || old.fields.length !== field.fields.length))
        return { path, fault: `${quote(path)} is the key of a map, which cannot change` };
      if (!widerKind(old.kind, field.kind))
        return { path, fault: `${quote(path)} changes from ${old.kind} to ${field.kind}` };
      if (isRescaled(old, field) || isRescaled(field, old))
        return {
          path,
          fault: `${quote(path)} changes between a number and a time, which is kept in microseconds`,
        };
      if (isJsonText(old.source) !== isJsonText(field.source))
        return { path, fault: `${quote(path)} changes between a plain string and JSON of any type` };
      const merged = field.source.kind === 'uniontype' ? mergedBranch(old.fields, field.fields) : undefined;
      if (merged)
        return { path, fault: `${quote(path)} merges its branch ${quote(merged.name)} into another` };
      const fault = typeFault(
        old.fields,
        field.fields,
        `${from}${old.name}.`,
        `${path}.`,
        inKey,
        field.kind === 'map',
      );
      if (fault) return fault;
    }
    return undefined;
  }
  const reserved = after.find(isKafkaColumn);
  if (reserved) return { fault: `the name ${quote(reserved.name)} is kept for a record's key and position` };
  if (after.length === 0) return { fault: 'it has no field that holds a value' };
  const fault = typeFault(before, after, '', '', false, false);
  if (fault) return fault;
  const next: Need[] = [];
  for (const { column, name } of needs) {
    const path = newPaths.get(column);
    if (path === undefined)
      return {
        path: column,
        fault: `it drops ${quote(column)}, which the table is partitioned or sorted by`,
      };
    if (name !== path && after.some((field) => field.name === name))
      return { fault: `its field ${quote(name!)} has the name of a partition field` };
    next.push({ column: path, name });
  }
  return { needs: next };
}
