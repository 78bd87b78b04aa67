// The folder that a write goes to, and what it must not do to the files that are there.
import { join } from 'node:path';
import { fullName, homeOf, locationUnder, partitionName } from '@schemalog/catalog';
import type { Table } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import { store } from '@schemalog/warehouse';
import { TableError } from '../errors';
import { readNote } from '../file-notes';
import { folderOf } from '../folders';
import { labelOf } from '../stored-table';
import { settledHolder } from './offer';
import type { Holder } from './offer';

export const WRITE_MODES = ['create', 'append', 'overwrite'] as const;
export type WriteMode = (typeof WRITE_MODES)[number];

const MAX_FOLDER_NAME_BYTES = 255;

/** As it was when the write began. */
export interface Destination {
  /** For messages, such as `The partition day=1 of shop.orders`. */
  readonly label: string;
  /** Empty for a table without partitions. */
  readonly name: string;
  readonly values: readonly string[];
  readonly mode: WriteMode;
  readonly holder: Holder | undefined;
  /** The names in the holder's folder. */
  readonly held: readonly string[];
  /** The rows join those of the holder, in its folder and format. All others go below the table's own folder. */
  readonly appends: boolean;
  /** As the catalog will have it. */
  readonly location: string;
  readonly folder: string;
}

export function alreadyThere(what: string): TableError {
  return new TableError(`${what}. Choose append or overwrite to write to it.`);
}

export function hasColumnsOf(holder: Pick<Holder, 'columns'>, { columns }: Pick<Table, 'columns'>): boolean {
  const spell = (list: Table['columns']) => JSON.stringify(list.map(({ name, type }) => [name, type]));
  return spell(holder.columns) === spell(columns);
}

export function liesIn(holder: Holder | undefined, folder: string): boolean {
  return store.pathOf(homeOf(holder?.storage.location)) === folder;
}

export async function namesHeldBy(holder: Holder | undefined): Promise<string[]> {
  const folder = store.pathOf(holder?.storage.location);
  return (folder === undefined ? undefined : await store.visibleNames(folder)) ?? [];
}

/** A partition may have been given the folder of another name. */
async function requireNoOtherPartition(
  client: RegistryClient,
  table: Table,
  { folder, label, name }: Destination,
) {
  for await (const other of client.catalog.partitions(table)) {
    if (other.name === name || !liesIn(other, folder)) continue;
    throw new TableError(
      `${label} would lie in ${folder}, where the partition ${other.name} does. Move that one, and set its location.`,
    );
  }
}

/** A location such as `.` or a database's folder holds much that is not the table's. */
async function requireOnlyFiles({ folder, label, held }: Destination): Promise<void> {
  for (const name of held) {
    if (!(await store.describe(join(folder, name)))?.isFolder) continue;
    throw new TableError(
      `Overwriting ${label} would delete the folder ${join(folder, name)}. Remove it yourself, or give the table a location of its own.`,
    );
  }
}

/**
 * Files in the folder of a partition that does not exist never become its rows. Those that were written to this very
 * table were dropped or never committed, and may go to the trash. Others may still be waiting to be added.
 */
export async function requireOnlyLeftovers(
  table: Table,
  { folder, label, mode }: Destination,
  names: readonly string[],
) {
  for (const name of mode === 'overwrite' ? [] : names) {
    const path = join(folder, name);
    if ((await readNote(path))?.table === table.createdAt || !(await store.exists(path))) continue;
    throw new TableError(
      `${label} does not exist, but ${folder} has files already. Add the partition to keep their rows, or overwrite them.`,
    );
  }
}

export async function destinationOf(
  client: RegistryClient,
  table: Table,
  values: readonly string[],
  mode: WriteMode,
  { keepsLayout = true } = {},
): Promise<Destination> {
  const name = partitionName(table.partitionKeys, values);
  const label = labelOf(table, name);
  if (name.split('/').some((step) => Buffer.byteLength(step) > MAX_FOLDER_NAME_BYTES)) {
    throw new TableError(
      `A partition's key and value name a folder, so they can have ${MAX_FOLDER_NAME_BYTES} bytes.`,
    );
  }
  const holder = await settledHolder(client, table, values);
  const held = await namesHeldBy(holder);
  if (mode === 'create' && held.length > 0) {
    const where = folderOf(holder!.storage, label);
    throw alreadyThere(name === '' ? `${label} has files in ${where} already` : `${label} exists already`);
  }
  const root = homeOf(table.storage.location);
  const usual = name === '' ? root : locationUnder(root, name);
  // DDL adds a partition before it has files, and then only its format and folder are worth keeping.
  const isOutdated = name !== '' && holder !== undefined && !hasColumnsOf(holder, table);
  const isRenewed = isOutdated && held.length === 0 && holder.storage.location === usual;
  const appends = holder !== undefined && mode !== 'overwrite' && keepsLayout && !isRenewed;
  if (appends && isOutdated) {
    throw new TableError(
      `${label} has older columns than its table, so rows cannot be appended. First run: schemalog table rewrite ${fullName(table)}`,
    );
  }
  const location = appends ? holder.storage.location : usual;
  const folder = folderOf({ location }, appends ? label : fullName(table));
  const destination = { label, name, values, mode, holder, held, appends, location: location!, folder };
  if (name === '' && mode === 'overwrite') await requireOnlyFiles(destination);
  const strays = liesIn(holder, folder) ? undefined : await store.visibleNames(folder);
  if (strays && name !== '') await requireNoOtherPartition(client, table, destination);
  await requireOnlyLeftovers(table, destination, strays ?? []);
  return destination;
}
