// Which folders move with a table or partition that is renamed.
import { relative } from 'node:path';
import type { PartitionEdit, TableName } from '@schemalog/catalog';
import { getPartition, getTable, homeOf, identify, locationUnder } from '@schemalog/catalog';
import type { Registry } from '@schemalog/core';
import { Failure, requireOwnCatalog, unlessRefused, unrestricted } from '@schemalog/core';
import { store } from '@schemalog/warehouse';
import type { CatalogCall } from './act';
import { warehouseOf } from './act';
import { claimsOn, liesAsNamed } from './remains';
import type { Move } from './warehouse';
import { isSameFolder } from './warehouse';

const UNCLEAR_RENAME =
  'A rename was not confirmed, so its folder was moved back. If it lands, move the folder again';

/** Where a location is once the folder `from` has become `to`. Undefined if it was not in there. */
export function rebased(location: string | undefined, from: string, to: string): string | undefined {
  const [path, folder] = [store.pathOf(location), store.pathOf(from)];
  if (!path || !folder || !store.isWithin(path, folder)) return undefined;
  return path === folder ? to : locationUnder(to, relative(folder, path));
}

/** Its functions get the new location, if the folder moves. */
interface Rename<Result> {
  /** Refuses as `write` would, and changes nothing. */
  rehearse(movedTo: string): Promise<unknown>;
  write(movedTo: string | undefined): Promise<Result>;
  /** For a `write` that gives the leader's refusal, and does not throw it. */
  isRefusal?(result: Result): boolean;
}

interface PlannedMove extends Move {
  /** What the table or partition is to point at. */
  readonly location: string;
  /** Each throws a `Failure` unless the old name exists, or the new. */
  readonly lookUps: Record<'old' | 'new', (registry: Registry) => unknown>;
}

/** The folder moves first, because that can be undone and a write cannot. Undefined if only the answer was lost. */
export async function movingFolder<Result>(
  call: CatalogCall,
  move: PlannedMove | undefined,
  rename: Rename<Result>,
): Promise<Result | undefined> {
  if (!move) return rename.write(undefined);
  const { node, settings, logger } = call.services;
  requireOwnCatalog(node.state, settings.mirror);
  await rename.rehearse(move.location);
  const undo = await warehouseOf(call).move(move);
  if (!undo) {
    logger.warn({ location: move.from }, 'A folder cannot be moved to its new name');
    return rename.write(undefined);
  }
  // By this call whose answer was lost, or by another that found the folder moved.
  const hasLanded = () =>
    call.read((registry) => {
      const exists = (name: 'old' | 'new') => unlessRefused(() => move.lookUps[name](unrestricted(registry)));
      return !exists('old') && exists('new') !== undefined;
    });
  let result: Result;
  try {
    result = await rename.write(move.location);
  } catch (error) {
    const isUnclear = error instanceof Failure && error.retriable;
    if (await hasLanded()) {
      if (isUnclear) return undefined;
      throw error;
    }
    await undo();
    if (isUnclear) logger.warn({ from: move.from, to: move.to }, UNCLEAR_RENAME);
    throw error;
  }
  if (rename.isRefusal?.(result) && !(await hasLanded())) await undo();
  return result;
}

/** A managed partition that is where its name put it follows that name. */
function partitionMove(
  registry: Registry,
  name: TableName,
  { values, input }: PartitionEdit,
): PlannedMove | undefined {
  const [table, before] = [getTable(registry, name), getPartition(registry, name, values)];
  const newName = identify(table, input.values).name;
  if (newName === before.name || !liesAsNamed(table, before)) return undefined;
  const [from, to] = [homeOf(before.storage.location)!, locationUnder(table.storage.location, newName)!];
  if (!isSameFolder(homeOf(input.storage?.location || from), from)) return undefined;
  return {
    from,
    to,
    location: rebased(before.storage.location, from, to) ?? to,
    claims: claimsOn(registry, { table, partitionsOnly: true }),
    mayBeDone: true,
    lookUps: {
      old: (now) => getPartition(now, name, values),
      new: (now) => getPartition(now, name, input.values),
    },
  };
}

/** For any edit of a partition, since any may be a rename. */
export async function movingPartition<Result>(
  call: CatalogCall,
  table: TableName,
  edit: PartitionEdit,
  rename: Rename<Result>,
): Promise<Result | undefined> {
  // What is wrong with the edit is for the decision to say, once it has checked the caller's rights.
  const move = await call.read((registry) =>
    unlessRefused(() => partitionMove(unrestricted(registry), table, edit)),
  );
  return movingFolder(call, move, rename);
}
