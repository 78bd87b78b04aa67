// Which folders move with a table or partition that an engine renames.
import { relative } from 'node:path';
import { locationUnder } from '@schemalog/catalog';
import type { Registry } from '@schemalog/core';
import { Failure, requireOwnCatalog, unlessRefused } from '@schemalog/core';
import { store } from '@schemalog/warehouse';
import type { Claims } from '../warehouse';
import type { Session } from './session';

const UNCLEAR_RENAME =
  'A rename was not confirmed, so its folder was moved back. If it lands, move the folder again';

/** Where a location is once the folder `from` has become `to`. Undefined if it was not in there. */
export function rebased(location: string | undefined, from: string, to: string): string | undefined {
  const [path, folder] = [store.pathOf(location), store.pathOf(from)];
  if (!path || !folder || !store.isWithin(path, folder)) return undefined;
  return path === folder ? to : locationUnder(to, relative(folder, path));
}

export interface Move {
  readonly from: string;
  readonly to: string;
  readonly claims: Claims;
}

interface Rename {
  /** Gets the new location, if the folder was moved. */
  write(movedTo: string | undefined): Promise<unknown>;
  /** Throws a `Failure` unless the new name exists. */
  check(registry: Registry): unknown;
}

/** The folder moves first, because that can be undone and a write cannot. */
export async function movingFolder(session: Session, move: Move | undefined, rename: Rename): Promise<void> {
  if (move) requireOwnCatalog(session.services.node.state, session.services.settings.mirror);
  const undo = move && (await session.warehouse.move(move.from, move.to, move.claims));
  try {
    await rename.write(undo && move.to);
    if (move && !undo)
      session.services.logger.warn({ location: move.from }, 'A renamed table keeps its old folder');
  } catch (error) {
    if (!undo) throw error;
    const isUnclear = error instanceof Failure && error.retriable;
    if (isUnclear && (await session.read((registry) => unlessRefused(() => rename.check(registry))))) return;
    await undo();
    if (isUnclear) session.services.logger.warn({ from: move.from, to: move.to }, UNCLEAR_RENAME);
    throw error;
  }
}
