// Tables' folders, and their trash, as a reader or writer finds them.
import { dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { homeOf } from '@schemalog/catalog';
import type { StorageDescriptor, Table, Warehouse } from '@schemalog/catalog';
import { isOnS3, store, StoreError, Trash } from '@schemalog/warehouse';
import { TableError } from './errors';

export function folderOf({ location }: Pick<StorageDescriptor, 'location'>, label: string): string {
  if (!location) {
    throw new TableError(
      `${label} has no location. Give it one with ALTER TABLE … SET LOCATION. New tables get one if the registry has schemalog.warehouse.dir.`,
    );
  }
  const path = store.pathOf(location);
  if (path !== undefined) return path;
  if (isOnS3(location))
    throw new TableError(`${label} is on S3, where files cannot be moved, as this would need.`);
  throw new TableError(
    `${label} is at ${location}. Only absolute local paths, and file: and s3: locations are supported.`,
  );
}

/** A failure of the file system as a `TableError`. Anything else is returned as it is. */
export function fileFailure(action: 'read' | 'write', path: string, error: unknown): unknown {
  if (error instanceof store.TooDeep || error instanceof StoreError)
    return new TableError(error.message, { cause: error });
  const { errno, syscall, code, path: failed = path } = error as NodeJS.ErrnoException;
  if (syscall === undefined || errno === undefined) return error;
  return new TableError(`Cannot ${action} ${failed}: ${getSystemErrorMap().get(errno)?.[1] ?? code}.`, {
    cause: error,
  });
}

export function isInWarehouse({ location }: Warehouse, table: Table): boolean {
  const [root, folder] = [store.pathOf(location), store.pathOf(table.storage.location)];
  return root !== undefined && folder !== undefined && store.isWithin(folder, root);
}

/** The warehouse's, and then the table's own, which serves where this machine cannot use the first. */
export async function trashesOf({ location }: Warehouse, table: Table | undefined): Promise<Trash[]> {
  const [root, own] = [store.pathOf(location), store.pathOf(homeOf(table?.storage.location))];
  const isHere = root !== undefined && (await store.exists(dirname(root)).catch(() => false));
  return [...(isHere ? [root] : []), ...(own === undefined ? [] : [own])].map((parent) => new Trash(parent));
}

export async function writableTrash(warehouse: Warehouse, table: Table): Promise<Trash> {
  for (const trash of await trashesOf(warehouse, table)) if (await trash.open(table)) return trash;
  throw new TableError(
    `Neither the warehouse nor the table's folder can hold a trash for the files that would go.`,
  );
}
