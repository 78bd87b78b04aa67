import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { fullName, homeOf, isManaged } from '@schemalog/catalog';
import type { Partition, Table, TableName, Warehouse } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import { entryName, store } from '@schemalog/warehouse';
import type { TrashedPart, TrashRecord } from '@schemalog/warehouse';
import { settledHolders } from './commit/offer';
import { readNote } from './file-notes';
import { fileFailure, isInWarehouse, writableTrash } from './folders';

/**
 * The registry touches no folder outside its warehouse. So whoever drops a managed table that lies elsewhere, or some
 * of its partitions, does so through this, which moves the files that we wrote to that table. A `drop` of partitions
 * gives their names.
 */
export async function droppingFiles<T extends object>(
  client: RegistryClient,
  names: readonly TableName[],
  drop: () => Promise<T>,
): Promise<T> {
  const warehouse = await client.catalog.getWarehouse();
  const isOurs = (table: Table) =>
    isManaged(table) && store.pathOf(table.storage.location) && !isInWarehouse(warehouse, table);
  const before = new Map<Table, (Partition | undefined)[]>();
  for (const name of names) {
    // What keeps it from being read is for the drop to report, if it matters there.
    const table = await client.catalog.getTable(name).catch(() => undefined);
    if (table && isOurs(table)) before.set(table, await settledHolders(client, table));
  }
  const startedAt = Date.now();
  const result = await drop();
  const dropped = Array.isArray(result) ? new Set<unknown>(result) : undefined;
  for (const [table, holders] of before) {
    const gone = holders.filter((holder) => !dropped || dropped.has(holder?.name ?? ''));
    const record = { cause: dropped ? 'partition dropped' : 'table dropped', at: startedAt, table } as const;
    await discard(warehouse, record, gone).catch((error: unknown) => {
      throw fileFailure('write', fullName(table), error);
    });
  }
  return result;
}

async function discard(
  warehouse: Warehouse,
  record: Omit<TrashRecord, 'parts'>,
  holders: readonly (Partition | undefined)[],
) {
  const { table, at } = record;
  const parts: (TrashedPart & { folder?: string; names: string[] })[] = [];
  for (const partition of holders) {
    const folder = store.pathOf(homeOf((partition ?? table).storage.location));
    const names: string[] = [];
    for (const name of (folder && (await store.visibleNames(folder))) || [])
      if ((await readNote(join(folder!, name)))?.table === table.createdAt) names.push(name);
    parts.push({ partition, path: names.length > 0 ? (partition?.name ?? '') : undefined, folder, names });
  }
  if (parts.every(({ path }) => path === undefined)) return;
  const entry = (await writableTrash(warehouse, table)).entry(
    table,
    entryName(at + warehouse.trashMs, randomUUID()),
  );
  const described = parts.map(({ partition, path }) => ({ partition, path }));
  await entry.describe({ ...record, parts: described }, store.pathOf(homeOf(table.storage.location))!);
  for (const { partition, path, folder, names } of parts) {
    if (path === undefined) continue;
    await entry.takeFiles(folder!, names, path);
    if (partition) await store.removeIfEmpty(folder!);
  }
}
