// The catalog's description of a table, in the terms of drivers.
import {
  decidesValues,
  keeperOf,
  DEFAULT_PARTITION,
  formatOf,
  fullName,
  icebergKindOf,
  KAFKA_STORAGE_HANDLER,
  normalizePartitionValue,
} from '@schemalog/catalog';
import { parseHiveType, STORAGE_FORMATS } from '@schemalog/catalog';
import type { Column as CatalogColumn, FileLayout, Partition, Table } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import { printScalar } from './conversion/scalar-text';
import type { Column, Driver, Storage } from './driver';
import { builtInDrivers } from './drivers';
import { TableError } from './errors';
import type { Value } from './values';

/** Values for partition keys, by key. A null or empty one means the default partition. */
export type PartitionValues = Readonly<Record<string, string | number | bigint | boolean | null>>;

/** A partition, or the table for its own files and for new partitions. */
export type Part = Pick<Partition, 'columns' | 'storage' | 'parameters'>;

export function typed(columns: readonly CatalogColumn[]): Column[] {
  return columns.map(({ name, type }) => ({ name, type: parseHiveType(type) }));
}

/** For messages. `partition` is empty for the table itself. */
export function labelOf(table: Table, partition = ''): string {
  return partition === '' ? fullName(table) : `The partition ${partition} of ${fullName(table)}`;
}

export function isTopic(table: Table): boolean {
  return formatOf(table.storage) === 'kafka' || table.parameters.storage_handler === KAFKA_STORAGE_HANDLER;
}

export function isIceberg(table: Table): boolean {
  return icebergKindOf(table) === 'table';
}

/** A table whose rows are all that its files or its topic hold. */
export async function plainTable(client: RegistryClient, name: string): Promise<Table> {
  return requirePlain(await client.catalog.getTable(name));
}

export function requirePlain(table: Table): Table {
  const refuse = (what: string) =>
    new TableError(`${fullName(table)} ${what}. Use an engine such as Spark or Trino.`);
  if (table.type === 'VIRTUAL_VIEW') throw refuse('is a view');
  if (table.parameters.transactional?.toLowerCase() === 'true') throw refuse('is transactional');
  // Their folders also hold the files of rows that have been deleted or replaced.
  if (keeperOf(table)) throw refuse(`is kept by ${keeperOf(table)}`);
  return table;
}

export function storageOf(table: Table, { columns, storage, parameters }: Part): Storage {
  return {
    columns: typed(columns),
    inputFormat: storage.inputFormat ?? '',
    serde: storage.serde.library ?? '',
    parameters: new Map(Object.entries({ ...storage.serde.parameters, ...table.parameters, ...parameters })),
  };
}

/** The same, as the catalog takes it. */
export function layoutOf(table: Table, { columns, storage, parameters }: Part): FileLayout {
  const deciding = Object.entries({ ...table.parameters, ...parameters }).filter(([name]) =>
    decidesValues(name),
  );
  return { columns, storage, parameters: Object.fromEntries(deciding) };
}

export function driverFor(storage: Storage, label: string, drivers: readonly Driver[] = []): Driver {
  const driver = [...drivers, ...builtInDrivers].find((candidate) => candidate.handles(storage));
  if (driver) return driver;
  const { inputFormat, serde } = storage;
  const format = serde === STORAGE_FORMATS.orc.serde ? 'ORC' : `${inputFormat} with ${serde}`;
  const known = builtInDrivers.map(({ name }) => name).join(', ');
  throw new TableError(`${label} is stored as ${format}, for which there is no driver. There are: ${known}.`);
}

/** As the catalog spells it. */
export function partitionValue(key: CatalogColumn, value: Value): string {
  if (value === null) return DEFAULT_PARTITION;
  try {
    return normalizePartitionValue(key, printScalar(value));
  } catch (error) {
    throw new TableError((error as Error).message);
  }
}

/** One for each partition key, in their order, and undefined for a key that is not given. */
export function valuesOfKeys(table: Table, given: PartitionValues): (string | undefined)[] {
  const names = table.partitionKeys.map(({ name }) => name);
  const values = new Array<string | undefined>(names.length).fill(undefined);
  for (const [name, value] of Object.entries(given)) {
    const index = names.indexOf(name.toLowerCase());
    if (index === -1) {
      const keys = names.length === 0 ? 'It has none' : `It has: ${names.join(', ')}`;
      throw new TableError(`${fullName(table)} has no partition key ${JSON.stringify(name)}. ${keys}.`);
    }
    if (values[index] !== undefined)
      throw new TableError(`The partition key ${names[index]} is given twice.`);
    if (typeof value === 'undefined' || (typeof value === 'object' && value !== null)) {
      throw new TableError(
        `Give the partition key ${names[index]} as a string, a number, a boolean or null.`,
      );
    }
    values[index] = partitionValue(table.partitionKeys[index]!, value);
  }
  return values;
}
