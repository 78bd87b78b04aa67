import { posix } from 'node:path';
import type { Table, TableAction } from '@schemalog/catalog';
import {
  changedStorage,
  clauseFilter,
  fullName,
  namesOnePartition,
  partitionValuesOf,
  whereFilter,
} from '@schemalog/catalog';
import { CommandError } from '../command';
import type { Outcome } from '../governance/subcommand';
import { count } from '../io/output';
import { isAbsolute, type Session } from './session';

/** As in Hive, a partition's relative location lies under its table's. */
function locationIn(table: Table, location: string): string {
  if (isAbsolute(location)) return location;
  const folder = table.storage.location;
  const path = posix.normalize(location);
  if (folder !== undefined && !/^\.\.(?:\/|$)/.test(path)) return `${folder.replace(/\/$/, '')}/${path}`;
  throw new CommandError(
    `A relative location must lie in the folder of ${fullName(table)}. Give the whole path.`,
  );
}

export function requirePartitioned(table: Table): void {
  if (table.partitionKeys.length === 0)
    throw new CommandError(`Table ${fullName(table)} is not partitioned.`);
}

export function changeLine(verb: 'Added' | 'Dropped', names: readonly string[], table: Table): string {
  const what = names.length === 1 ? `partition ${names.join()}` : count(names.length, 'partition');
  return `${verb} ${what} ${verb === 'Added' ? 'to' : 'from'} ${fullName(table)}.`;
}

export async function addPartitions(
  { catalog }: Session,
  table: Table,
  action: TableAction<'addPartitions'>,
): Promise<Outcome> {
  const inputs = action.partitions.map(({ clause, location }) => ({
    values: partitionValuesOf(clause, table.partitionKeys),
    storage: location === undefined ? undefined : { location: locationIn(table, location) },
  }));
  const added = await catalog.addPartitions(table, inputs, { ifNotExists: action.ifNotExists });
  return [{ added }, [changeLine('Added', added, table)]];
}

export async function alterPartition(
  session: Session,
  table: Table,
  action: TableAction<'alterPartition' | 'renamePartition'>,
): Promise<Outcome> {
  const keys = table.partitionKeys;
  const values = partitionValuesOf(action.partition, keys);
  const altered = await (action.kind === 'renamePartition'
    ? session.renamePartition(table, values, partitionValuesOf(action.to, keys))
    : session.catalog.alterPartition(table, values, (old) => {
        const { location } = action.storage;
        const change = location === undefined ? action.storage : { location: locationIn(table, location) };
        return { ...old, storage: changedStorage(old.storage, change) };
      }));
  return [altered, [`Altered partition ${altered.name} of ${fullName(table)}.`]];
}

export async function dropPartitions(
  session: Session,
  table: Table,
  action: TableAction<'dropPartitions'>,
): Promise<Outcome> {
  const keys = table.partitionKeys;
  const clauses = action.partitions;
  const which = clauses.every((clause) => namesOnePartition(clause, keys))
    ? { partitions: clauses.map((clause) => partitionValuesOf(clause, keys)) }
    : { filter: clauses.map((clause) => clauseFilter(clause, keys)).join(' or ') };
  const dropped = await session.dropping([table], () =>
    session.catalog.dropPartitions(table, which, { ifExists: action.ifExists }),
  );
  return [{ dropped }, [changeLine('Dropped', dropped, table)]];
}

export async function showPartitions(
  { catalog }: Session,
  table: Table,
  { partition, where, limit }: TableAction<'showPartitions'>,
): Promise<Outcome> {
  requirePartitioned(table);
  const keys = table.partitionKeys;
  const conditions = [partition && clauseFilter(partition, keys), where && `(${whereFilter(where, keys)})`];
  const filter = conditions.filter(Boolean).join(' and ') || undefined;
  const names: string[] = [];
  for await (const name of catalog.partitionNames(table, { filter })) if (names.push(name) === limit) break;
  return [names, names];
}
