import type { Registry, RegistryState } from '@schemalog/core';
import { failures, quote, unlessRefused } from '@schemalog/core';
import { catalogFailures } from '../failures';
import { compileFilter } from '../filter/compile-filter';
import { locationUnder } from '../locations';
import type { Partition, PartitionPage, PartitionQuery } from '../model';
import type { TableName } from '../names';
import { fullName } from '../names';
import { normalizePartitionValue, parsePartitionName, partitionName } from '../partition-name';
import { catalogOf } from '../state/catalog-state';
import type { StoredPartition, StoredTable } from '../state/records';
import { within } from '../state/records';
import { formatOf } from '../storage-formats';
import { inNameOrder, inValueOrder } from './partition-order';
import { requireTable } from './tables';

const MAX_NAME_CHARS = 1_024;

type Keyed = Pick<StoredTable, 'database' | 'name' | 'partitionKeys'>;

export function describeKeys(table: Keyed): string {
  const keys = table.partitionKeys.map(({ name }) => name).join(', ');
  return `Table ${quote(fullName(table))} is ${keys ? `partitioned by ${keys}` : 'not partitioned'}`;
}

export function boundedName(name: string): string {
  if (name.length <= MAX_NAME_CHARS && name.isWellFormed()) return name;
  throw catalogFailures.invalidObject(
    `${quote(name)} cannot name a partition. Keys and values may have ${MAX_NAME_CHARS} characters of valid Unicode.`,
  );
}

function wrongCount(table: Keyed, values: readonly string[]): Error {
  return catalogFailures.invalidObject(`${describeKeys(table)}, but ${values.length} value(s) were given.`);
}

/** Checks values against a table's keys, and gives them and their name in their one spelling. */
export function identify(table: Keyed, given: readonly string[]): { name: string; values: string[] } {
  const keys = table.partitionKeys;
  if (keys.length === 0 || given.length !== keys.length) throw wrongCount(table, given);
  const values = keys.map((key, index) => normalizePartitionValue(key, given[index] ?? null));
  return { name: boundedName(partitionName(keys, values)), values };
}

export function partitionNotFound(table: StoredTable, name: string): Error {
  return catalogFailures.partitionNotFound(
    `The partition ${quote(name)} of table ${quote(fullName(table))} was not found.`,
  );
}

export function requirePartition(
  state: RegistryState,
  table: StoredTable,
  values: readonly string[],
): StoredPartition {
  const { name } = identify(table, values);
  const partition = catalogOf(state).partitions.of(table.id).get(name);
  if (!partition) throw partitionNotFound(table, name);
  return partition;
}

export function partitionView(state: RegistryState, table: StoredTable, stored: StoredPartition): Partition {
  const { name, values, parameters, createdAt, lastAccessedAt, revision } = stored;
  const layout = catalogOf(state).layouts.get(within(table.id, stored.layout));
  if (!layout) {
    throw failures.internal(
      `The log lacks the storage descriptor of partition ${quote(name)}. Restore a backup, or drop the partition and add it again.`,
    );
  }
  const { columns, schema } = layout;
  const storage = {
    ...layout.storage,
    location: stored.location ?? locationUnder(layout.storage.location, name),
  };
  const storageFormat = formatOf(storage);
  return {
    name,
    values,
    columns,
    schema,
    storage,
    storageFormat,
    parameters,
    createdAt,
    lastAccessedAt,
    revision,
  };
}

function matcher(
  table: StoredTable,
  { filter, values = [] }: PartitionQuery,
): (values: readonly string[]) => boolean {
  const keys = table.partitionKeys;
  if (values.length > keys.length) throw wrongCount(table, values);
  const passes = filter?.trim() ? compileFilter(filter, keys) : () => true;
  if (values.length === 0) return passes;
  const wanted = keys.map((key, index) => values[index] && normalizePartitionValue(key, values[index]));
  return (own) => wanted.every((value, index) => !value || value === own[index]) && passes(own);
}

export function matchingPartitions(
  state: RegistryState,
  table: StoredTable,
  query: PartitionQuery,
): PartitionPage<StoredPartition> {
  const { after = '', limit = Infinity } = query;
  const matches = matcher(table, query);
  const byName = catalogOf(state).partitions.of(table.id).sorted();
  const { sorted, start } =
    query.sort === 'value' ? inValueOrder(byName, table.partitionKeys, after) : inNameOrder(byName, after);
  const total = query.count
    ? byName.reduce((sum, { values }) => sum + Number(matches(values)), 0)
    : undefined;
  const items: StoredPartition[] = [];
  for (let position = start; position < sorted.length; position++) {
    const partition = sorted[position];
    if (!partition || !matches(partition.values)) continue;
    if (items.length >= limit) return { items, next: items.at(-1)?.name ?? after, total };
    items.push(partition);
  }
  return { items, total };
}

export function listPartitions(
  registry: Registry,
  name: TableName,
  query: PartitionQuery = {},
): PartitionPage {
  const table = requireTable(registry, name, 'read');
  const { items, ...page } = matchingPartitions(registry.state, table, query);
  return { items: items.map((each) => partitionView(registry.state, table, each)), ...page };
}

export function listPartitionNames(
  registry: Registry,
  name: TableName,
  query: PartitionQuery = {},
): PartitionPage<string> {
  const { items, ...page } = matchingPartitions(registry.state, requireTable(registry, name, 'read'), query);
  return { items: items.map((each) => each.name), ...page };
}

export function getPartition(registry: Registry, name: TableName, values: readonly string[]): Partition {
  const table = requireTable(registry, name, 'read');
  return partitionView(registry.state, table, requirePartition(registry.state, table, values));
}

/** As in Hive, a name that no partition has is passed over. */
export function partitionsByNames(
  registry: Registry,
  name: TableName,
  names: readonly string[],
): Partition[] {
  const { state } = registry;
  const table = requireTable(registry, name, 'read');
  const partitions = catalogOf(state).partitions.of(table.id);
  const respelt = (text: string) => {
    const { keys, values } = parsePartitionName(text);
    const hasOwnKeys = keys.every((key, index) => key === table.partitionKeys[index]?.name);
    return hasOwnKeys ? partitions.get(identify(table, values).name) : undefined;
  };
  const found = new Set(
    names.flatMap((text) => partitions.get(text) ?? unlessRefused(() => respelt(text)) ?? []),
  );
  return [...found].map((each) => partitionView(state, table, each));
}
