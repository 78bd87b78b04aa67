import { compileFilter, fullName, partitionFilterOf, SourceError } from '@schemalog/catalog';
import type { Column as CatalogColumn, Filter, Table } from '@schemalog/catalog';
import { StoreError } from '@schemalog/warehouse';
import { connect } from '../connection';
import type { Connection } from '../connection';
import type { Column } from '../driver';
import { TableError } from '../errors';
import { fileFailure } from '../folders';
import { isIceberg, isTopic, typed } from '../stored-table';
import { structOf } from '../values';
import type { Row, Value } from '../values';
import { FileRows } from './file-rows';
import type { ReadOptions, RowSource } from './options';
import { snapshotOf } from './snapshot';
import type { Snapshot } from './snapshot';

const TOPIC_COLUMNS: readonly CatalogColumn[] = [
  { name: '__key', type: 'binary' },
  { name: '__partition', type: 'int' },
  { name: '__offset', type: 'bigint' },
  { name: '__timestamp', type: 'bigint' },
];

export interface RowBatch {
  readonly columns: readonly Column[];
  /** One value for each column. */
  readonly rows: Value[][];
}

function allColumns(table: Table): CatalogColumn[] {
  const implied = isTopic(table) ? TOPIC_COLUMNS : table.partitionKeys;
  return [...table.columns.filter(({ name }) => !implied.some((other) => other.name === name)), ...implied];
}

function select({ table, columns: all }: RowSource, names: readonly string[]): CatalogColumn[] {
  const selected = names.map((name) => {
    const column = all.find((candidate) => candidate.name === name.toLowerCase());
    if (column) return column;
    const known = all.map((candidate) => candidate.name).join(', ');
    throw new TableError(`${fullName(table)} has no column ${JSON.stringify(name)}. It has: ${known}.`);
  });
  const twice = selected.find((column, index) => selected.indexOf(column) !== index);
  if (twice) throw new TableError(`The column ${twice.name} is asked for twice.`);
  return selected;
}

function filterOver(text: string, columns: readonly CatalogColumn[]): Filter {
  try {
    return compileFilter(text, columns);
  } catch (error) {
    throw error instanceof SourceError ? new TableError(error.message, { cause: error }) : error;
  }
}

async function* storedRows(
  { client, files: objects }: Connection,
  { table, parts }: Snapshot,
  selected: readonly Column[],
  options: ReadOptions,
): AsyncGenerator<Value[][]> {
  if (isTopic(table)) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- files must not pay for loading Kafka's client
    const { topicRows } = require('./topic-rows') as typeof import('./topic-rows');
    yield* topicRows(client, table, selected, options);
  } else {
    const files = new FileRows(client, table, selected, options, objects);
    for (const part of parts) yield* files.of(part);
  }
}

async function sourceOf(connection: Connection, name: string, options: ReadOptions): Promise<RowSource> {
  const [{ client }, { filter = '' }] = [connection, options];
  const described = await client.catalog.getTable(name);
  if (isIceberg(described)) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- other tables must not pay for loading it
    const { icebergSource } = require('./iceberg-rows') as typeof import('./iceberg-rows');
    return icebergSource(connection, described, filter);
  }
  const snapshot = await snapshotOf(connection, described, (table) => {
    // A fault in the filter is reported in terms of all columns, and before any folder is listed.
    filterOver(filter, allColumns(table));
    return table.partitionKeys.length === 0 ? undefined : partitionFilterOf(filter, table.partitionKeys);
  });
  const { table } = snapshot;
  return {
    table,
    columns: allColumns(table),
    rows: (selected) => storedRows(connection, snapshot, selected, options),
  };
}

/** As `readTable`, in batches of arrays, which is faster. The first batch has no rows, and there always is one. */
export async function* readBatches(name: string, options: ReadOptions = {}): AsyncGenerator<RowBatch> {
  const connection = connect(options);
  try {
    const { filter = '' } = options;
    const source = await sourceOf(connection, name, options);
    const shown = options.columns ? select(source, options.columns) : source.columns;
    const filtered = select(source, filterOver(filter, source.columns).columns);
    const needed = [...new Set([...shown, ...filtered])];
    const passes = filterOver(filter, needed);
    const columns = typed(shown);
    yield { columns, rows: [] };
    for await (const stored of source.rows(typed(needed))) {
      const rows = filtered.length === 0 ? stored : stored.filter((row) => passes(row));
      if (needed.length > shown.length) for (const row of rows) row.length = shown.length;
      if (rows.length > 0) yield { columns, rows };
    }
  } catch (error) {
    throw error instanceof StoreError ? fileFailure('read', name, error) : error;
  } finally {
    connection.release();
  }
}

/** A table's rows in its present columns, however each partition is stored. Nothing is read ahead of the caller. */
export async function* readTable(name: string, options: ReadOptions = {}): AsyncGenerator<Row> {
  for await (const { columns, rows } of readBatches(name, options)) {
    for (const row of rows) yield structOf(columns, row);
  }
}
