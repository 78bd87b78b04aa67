// MSCK REPAIR TABLE. The folders are walked here and not by the server, which need not see the table's files.
import type { Dirent } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Column, Partition, Table, TableAction } from '@schemalog/catalog';
import {
  fullName,
  localPathOf,
  normalizePartitionValue,
  parsePartitionName,
  partitionName,
} from '@schemalog/catalog';
import { Failure, quote } from '@schemalog/core';
import { CommandError } from '../command';
import type { Outcome } from '../governance/subcommand';
import { mapConcurrently } from '../io/concurrency';
import { cannotRead } from '../io/input';
import { count } from '../io/output';
import { changeLine, requirePartitioned } from './partitions';
import type { Session } from './session';

const MAX_FOLDERS = 1_000_000;
const MAX_WARNINGS = 20;
const DROPS_PER_REQUEST = 1000;

interface Folder {
  /** Below the table's folder. */
  readonly path: string;
  readonly values: readonly string[];
}

interface Misfit {
  readonly path: string;
  readonly reason: string;
}

/** False only if it is known not to be one. Any other failure is thrown, lest a partition be dropped for it. */
async function isFolder(path: string): Promise<boolean> {
  try {
    return (await stat(path)).isDirectory();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return false;
    throw cannotRead(path, error);
  }
}

/** The value of `key` that an entry stands for, or why it does not fit. */
async function readEntry(
  directory: string,
  entry: Dirent,
  key: Column,
): Promise<{ value: string } | { reason: string }> {
  const wanted = `${key.name}=…`;
  if (!(entry.isSymbolicLink() ? await isFolder(join(directory, entry.name)) : entry.isDirectory())) {
    return { reason: `Only folders named ${wanted} are read here.` };
  }
  try {
    const { keys, values } =
      entry.name.indexOf('=') > 0 ? parsePartitionName(entry.name) : { keys: [], values: [] };
    if (keys[0] !== key.name) return { reason: `A folder here must be named ${wanted}` };
    return { value: normalizePartitionValue(key, values[0] ?? null) };
  } catch (error) {
    if (error instanceof Failure) return { reason: error.message };
    throw error;
  }
}

/** Goes down one level for each key, so a link that leads in a circle does no harm. */
async function findFolders(root: string, keys: readonly Column[], misfits: Misfit[]): Promise<Folder[]> {
  let level: Folder[] = [{ path: '', values: [] }];
  for (const key of keys) {
    const below: Folder[] = [];
    await mapConcurrently(level, async (parent) => {
      const directory = join(root, parent.path);
      const entries = await readdir(directory, { withFileTypes: true }).catch((error: unknown) =>
        Promise.reject(cannotRead(directory, error)),
      );
      for (const entry of entries) {
        // Engines keep their unfinished work under such names. But a key may begin with an underscore too.
        if (/^[_.]/.test(entry.name) && !entry.name.toLowerCase().startsWith(`${key.name}=`)) continue;
        const path = join(parent.path, entry.name);
        const read = await readEntry(directory, entry, key);
        if ('value' in read) below.push({ path, values: [...parent.values, read.value] });
        else misfits.push({ path, ...read });
      }
      if (below.length + misfits.length > MAX_FOLDERS) {
        throw new CommandError(`${root} holds more than the limit of ${count(MAX_FOLDERS, 'folder')}.`);
      }
    });
    level = below;
  }
  return level.sort(byPath);
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}

function rootOf(table: Table): { location: string; root: string } {
  const { location } = table.storage;
  const root = localPathOf(location);
  if (location !== undefined && root !== undefined) return { location: location.replace(/\/$/, ''), root };
  throw new CommandError(
    location === undefined
      ? `Table ${fullName(table)} has no location to look in. Give it one with ALTER TABLE … SET LOCATION.`
      : `Only local folders can be searched, and not ${quote(location)}. Use ADD PARTITION, or repair it in an engine.`,
  );
}

/** The folders that no partition has yet, by the names that they would get. */
function unregistered(
  table: Table,
  root: string,
  folders: readonly Folder[],
  known: readonly Partition[],
  misfits: Misfit[],
) {
  const names = new Set(known.map(({ name }) => name));
  // A partition may lie in the folder of another name, whose rows must not appear twice.
  const taken = new Set(known.map(({ storage }) => resolve(localPathOf(storage.location) ?? '/')));
  const fresh = new Map<string, Folder>();
  for (const folder of folders) {
    if (taken.has(resolve(root, folder.path))) continue;
    const name = partitionName(table.partitionKeys, folder.values);
    if (!names.has(name) && !fresh.has(name)) fresh.set(name, folder);
    else misfits.push({ path: folder.path, reason: `The partition ${name} has another folder.` });
  }
  return fresh;
}

async function withoutFolder(known: readonly Partition[]): Promise<Partition[]> {
  const gone = await mapConcurrently(known, async ({ storage }) => {
    const path = localPathOf(storage.location);
    return path !== undefined && !(await isFolder(path));
  });
  return known.filter((_, at) => gone[at]);
}

export async function repair(
  { catalog, warn }: Session,
  table: Table,
  { add, drop }: TableAction<'repair'>,
): Promise<Outcome> {
  requirePartitioned(table);
  const { location, root } = rootOf(table);
  const known: Partition[] = [];
  for await (const partition of catalog.partitions(table)) known.push(partition);

  // This fails if the table's own folder is missing, so that a disk that is not mounted drops nothing.
  const skipped: Misfit[] = [];
  const fresh = unregistered(
    table,
    root,
    await findFolders(root, table.partitionKeys, skipped),
    known,
    skipped,
  );
  const gone = await withoutFolder(known);
  for (const { path, reason } of skipped.sort(byPath).slice(0, MAX_WARNINGS))
    warn(`Skipped ${join(root, path)}: ${reason}`);
  if (skipped.length > MAX_WARNINGS)
    warn(`Skipped ${skipped.length - MAX_WARNINGS} more, which --json lists.`);

  const inputs = [...fresh].map(([name, { path, values }]) =>
    path === name ? { values } : { values, storage: { location: `${location}/${path}` } },
  );
  const added = add ? await catalog.addPartitions(table, inputs, { ifNotExists: true }) : [];
  const dropped: string[] = [];
  for (let start = 0; drop && start < gone.length; start += DROPS_PER_REQUEST) {
    const partitions = gone.slice(start, start + DROPS_PER_REQUEST).map(({ values }) => values);
    dropped.push(...(await catalog.dropPartitions(table, { partitions }, { ifExists: true })));
  }

  const notInCatalog = add ? [] : [...fresh.keys()];
  const missingFolder = drop ? [] : gone.map(({ name }) => name);
  const lines = [
    ...notInCatalog.map((name) => `Not in the catalog: ${name}`),
    ...missingFolder.map((name) => `No folder: ${name}`),
    ...(add ? [changeLine('Added', added, table)] : []),
    ...(drop ? [changeLine('Dropped', dropped, table)] : []),
  ];
  const result = { added, dropped, notInCatalog, missingFolder, skipped };
  return [result, lines.length > 0 ? lines : [`The partitions of ${fullName(table)} match its folders.`]];
}
