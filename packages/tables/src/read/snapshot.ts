// The files that a table had at one moment, although neither the catalog's pages nor folders are read in one step.
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { COMMIT_PARAMETER, fullName, homeOf } from '@schemalog/catalog';
import type { Partition, Table } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import { dataObjects, isOnS3, store } from '@schemalog/warehouse';
import type { DataFile, FileStore } from '@schemalog/warehouse';
import type { Connection } from '../connection';
import { TableError } from '../errors';
import { fileFailure, folderOf, trashesOf } from '../folders';
import { isTopic, labelOf, plainTable, requirePlain } from '../stored-table';

const MAX_ROUNDS = 30;
const PAUSE_MS = 20;

/** A partition, or a table without partitions. */
export interface ListedPart {
  readonly partition?: Partition;
  readonly label: string;
  /** Throws what kept them from being listed, and gives undefined for a folder that does not exist. */
  files(): readonly DataFile[] | undefined;
}

export interface Snapshot {
  readonly table: Table;
  readonly parts: readonly ListedPart[];
}

/** Without `objects`, a location on S3 is refused. */
export async function listPart(
  table: Table,
  partition?: Partition,
  objects?: FileStore,
): Promise<ListedPart> {
  const label = labelOf(table, partition?.name);
  const { storage } = partition ?? table;
  try {
    const { location } = storage;
    const files = await (objects && isOnS3(location)
      ? dataObjects(objects, location)
      : store.dataFiles(folderOf(storage, label)));
    return { partition, label, files: () => files };
  } catch (error) {
    const files = () => {
      throw fileFailure('read', storage.location ?? label, error);
    };
    return { partition, label, files };
  }
}

/** It changes with every write that could be seen half done. */
function stampOf({ createdAt, storage, parameters }: Table | Partition): string {
  return JSON.stringify([createdAt, storage.location, parameters[COMMIT_PARAMETER]]);
}

/** Asks the catalog again after listing the folders, until nothing has changed in between. */
export async function snapshotOf(
  { client, files }: Connection,
  described: Table,
  filterFor: (table: Table) => string | undefined,
): Promise<Snapshot> {
  const name = fullName(described);
  let listed = new Map<string, { stamp: string; part: ListedPart }>();
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const table = round === 1 ? requirePlain(described) : await plainTable(client, name);
    const filter = filterFor(table);
    if (isTopic(table)) return { table, parts: [] };
    const holders =
      table.partitionKeys.length === 0 ? [undefined] : await partitionsOf(client, table, filter);
    const found = holders.map((partition) => {
      const [key, stamp] = [partition?.name ?? '', stampOf(partition ?? table)];
      return {
        partition,
        key,
        stamp,
        known: listed.get(key)?.stamp === stamp ? listed.get(key)!.part : undefined,
      };
    });
    const kept = found.flatMap(({ known, partition }) => (known ? [{ ...known, partition }] : []));
    // A partition that has been added by itself is simply later than the snapshot.
    const missesCommit = found.some(
      ({ known, partition }) => !known && partition?.parameters[COMMIT_PARAMETER],
    );
    if (round > 1 && kept.length === listed.size && !missesCommit) return { table, parts: kept };
    if (round > 2) await sleep(Math.random() * PAUSE_MS * round);
    listed = new Map();
    for (const { partition, key, stamp, known } of found)
      listed.set(key, { stamp, part: known ?? (await listPart(table, partition, files)) });
  }
  throw new TableError(`${name} was overwritten ${MAX_ROUNDS} times while its files were being listed.`);
}

/** Partitions with the same columns share one list of them, since there may be very many. */
async function partitionsOf(
  client: RegistryClient,
  table: Table,
  filter: string | undefined,
): Promise<Partition[]> {
  const lists = new Map<string, Partition['columns']>();
  const partitions: Partition[] = [];
  for await (const partition of client.catalog.partitions(table, { filter })) {
    const json = JSON.stringify(partition.columns);
    if (!lists.has(json)) lists.set(json, partition.columns);
    partitions.push({ ...partition, columns: lists.get(json)! });
  }
  return partitions;
}

/** Where a file of a snapshot has gone. Files move from a commit's folder to their own, and on to the trash. */
export async function findMoved(
  client: RegistryClient,
  table: Table,
  { partition, label }: ListedPart,
  file: DataFile,
): Promise<string | undefined> {
  const folder = folderOf((partition ?? table).storage, label);
  const within = relative(folder, file.path);
  const isIt = async (path: string) => {
    const found = await store.describe(path);
    return found?.sizeBytes === file.sizeBytes && Math.abs(found.modifiedAt - file.modifiedAt) < 2;
  };
  if (await isIt(join(homeOf(folder), within))) return join(homeOf(folder), within);
  for (const trash of await trashesOf(await client.catalog.getWarehouse(), table)) {
    for (const entry of (await trash.entriesOf(table)).reverse()) {
      const path = entry.pathOf(join(partition?.name ?? '', within));
      if (await isIt(path)) return path;
    }
  }
  return undefined;
}
