// A renamed partition must leave the folder of its old name. The registry moves only a managed one in its warehouse.
import { dirname, join } from 'node:path';
import { fullName, isManaged, locationUnder, partitionName } from '@schemalog/catalog';
import type { Partition, Table } from '@schemalog/catalog';
import { RegistryError } from '@schemalog/client';
import type { RegistryClient } from '@schemalog/client';
import { store } from '@schemalog/warehouse';
import { settledHolder } from './commit/offer';
import { liesIn } from './commit/destination';
import { TableError } from './errors';
import { readNote } from './file-notes';
import { fileFailure, isInWarehouse } from './folders';
import { partitionValue } from './stored-table';

interface Move {
  readonly source: string;
  readonly target: string;
  /** The target, as the catalog will have it. */
  readonly location: string;
}

async function holdsOnlyOurs(folder: string, { createdAt }: Table): Promise<boolean> {
  for (const name of (await store.visibleNames(folder)) ?? [])
    if ((await readNote(join(folder, name)))?.table !== createdAt) return false;
  return true;
}

/** Undefined leaves it to the registry, which moves the folder, has no need to, or refuses. */
async function plannedMove(
  client: RegistryClient,
  table: Table,
  from: readonly string[],
  to: readonly string[],
): Promise<Move | undefined> {
  const { partitionKeys: keys, storage } = table;
  const root = store.pathOf(storage.location);
  if (root === undefined || !(await store.exists(root))) return undefined;
  if (isManaged(table) && isInWarehouse(await client.catalog.getWarehouse(), table)) return undefined;
  const nameOf = (values: readonly string[]) =>
    partitionName(
      keys,
      keys.map((key, index) => partitionValue(key, values[index]!)),
    );
  const [oldName, newName] = [nameOf(from), nameOf(to)];
  const [source, target] = [join(root, oldName), join(root, newName)];
  if (!liesIn(await settledHolder(client, table, from), source)) return undefined;
  for await (const other of client.catalog.partitions(table))
    if (
      other.name === newName ||
      (other.name !== oldName && (liesIn(other, source) || liesIn(other, target)))
    )
      return undefined;
  // Without the source, an earlier try has moved it and not got further, or it never had a folder.
  if (!(await holdsOnlyOurs((await store.exists(source)) ? source : target, table))) return undefined;
  return { source, target, location: locationUnder(storage.location, newName)! };
}

/** False if there was nothing to move. */
async function moveFolder({ source, target }: Move): Promise<boolean> {
  if (!(await store.exists(source))) return false;
  await store.makeFolder(dirname(target));
  if (!(await store.claim(source, target)))
    throw new TableError(`${target} is in the way. Move or delete it first.`);
  await store.syncFolder(dirname(target));
  return true;
}

/** Where the registry does not reach, this moves the folder, if all of its files are ones that we wrote to the table. */
export async function renamePartition(
  client: RegistryClient,
  table: Table,
  from: readonly string[],
  to: readonly string[],
): Promise<Partition> {
  try {
    const move = await plannedMove(client, table, from, to);
    const isMoved = move !== undefined && (await moveFolder(move));
    const edit = (old: Partition) => ({
      ...old,
      values: [...to],
      storage: { ...old.storage, location: move?.location ?? old.storage.location },
    });
    return await client.catalog.alterPartition(table, from, edit).catch(async (error: unknown) => {
      if (!isMoved || (error instanceof RegistryError && error.outcomeUnknown)) throw error;
      // Someone else may have finished the same rename.
      const renamed = await client.catalog.getPartition(table, to).catch(() => undefined);
      if (!liesIn(renamed, move.target)) await store.rename(move.target, move.source);
      throw error;
    });
  } catch (error) {
    throw fileFailure('write', fullName(table), error);
  }
}
