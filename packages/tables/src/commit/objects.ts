// Writes to a table in folders on S3, where nothing can be renamed or linked. Only two kinds of write still appear in
// one step: new partitions, which nobody reads before the catalog has them, and one more file.
import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { locationUnder, partitionName } from '@schemalog/catalog';
import type { Table } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import { dataObjects, isOnS3, noteOf } from '@schemalog/warehouse';
import type { FileStore } from '@schemalog/warehouse';
import { TableError } from '../errors';
import { labelOf } from '../stored-table';
import { holderOf } from './offer';
import { alreadyThere, hasColumnsOf } from './destination';
import type { Destination, WriteMode } from './destination';
import { commitOf, isStale, requireKnownOutcome } from './request';
import type { Shipment } from './request';

function cannot(what: string): TableError {
  return new TableError(`On S3, ${what} in one step. Use a table that is STORED BY ICEBERG.`);
}

export async function destinationOnS3(
  client: RegistryClient,
  files: FileStore,
  table: Table,
  values: readonly string[],
  mode: WriteMode,
): Promise<Destination> {
  const name = partitionName(table.partitionKeys, values);
  const label = labelOf(table, name);
  const holder = await holderOf(client, table, values);
  const location = holder ? holder.storage.location : locationUnder(table.storage.location, name);
  if (!isOnS3(location)) throw new TableError(`${label} is not on S3, as its table is.`);
  const held = (await dataObjects(files, location)).map(({ path }) => basename(path));
  if (held.length > 0 && !holder)
    throw new TableError(
      `${label} does not exist, but ${location} has files already. Add the partition, or remove them.`,
    );
  if (held.length > 0 && mode === 'overwrite') throw cannot(`the files in ${location} cannot be replaced`);
  if (held.length > 0 && mode === 'create') throw alreadyThere(`${label} has files in ${location} already`);
  if (holder && !hasColumnsOf(holder, table))
    throw new TableError(`${label} has older columns than its table, so rows cannot be appended.`);
  return {
    label,
    name,
    values,
    mode,
    holder,
    held,
    appends: holder !== undefined,
    location,
    folder: location,
  };
}

async function upload(files: FileStore, path: string, location: string): Promise<void> {
  // A reader never finds the file without its note.
  await files.write(noteOf(location), await readFile(noteOf(path)));
  const file = await files.create(location);
  try {
    for await (const chunk of createReadStream(path)) await file.append(chunk as Buffer);
    await file.finish();
  } catch (error) {
    await file.abandon();
    throw error;
  }
}

/** Whether the table is what the write was to make it. */
async function hasJust(
  client: RegistryClient,
  files: FileStore,
  table: Table,
  shipments: readonly Shipment[],
) {
  for (const { destination, files: paths } of shipments) {
    const holder = await holderOf(client, table, destination.values);
    if (holder?.storage.location !== destination.location) return false;
    if ((await dataObjects(files, destination.location)).length !== destination.held.length + paths.length)
      return false;
  }
  return true;
}

export async function publishOnS3(
  client: RegistryClient,
  files: FileStore,
  table: Table,
  shipments: readonly Shipment[],
): Promise<void> {
  if (shipments.length === 0) return;
  const uploads = shipments.flatMap(({ destination, files }) =>
    files.map((path) => ({ path, location: locationUnder(destination.location, basename(path))! })),
  );
  if (
    shipments.some(({ destination }) => destination.appends) &&
    Math.max(uploads.length, shipments.length) > 1
  )
    throw cannot('a write cannot add to a partition that exists and also to others');
  const parts = shipments.map(({ destination: { values, location, appends, holder, mode } }) => ({
    values: [...values],
    location,
    appends,
    // Of two writes that both found it empty, one fails.
    revision: appends && mode === 'append' ? undefined : (holder?.revision ?? 0),
  }));
  try {
    for (const { path, location } of uploads) await upload(files, path, location);
    await client.catalog.commitFiles(table, commitOf(randomUUID(), { table, shipments }, parts));
  } catch (error) {
    requireKnownOutcome(error);
    // A request that reached the leader twice is refused for what it did itself.
    if (isStale(error) && (await hasJust(client, files, table, shipments))) return;
    await Promise.allSettled(
      uploads.map(({ location }) => files.remove(location).then(() => files.remove(noteOf(location)))),
    );
    throw error;
  }
}
