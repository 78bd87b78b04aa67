// What a write asks of the catalog once its files are in place, on a disk or on S3.
import { CATALOG_CODES } from '@schemalog/catalog';
import type { Commit, CommitPart, FileLayout, Parameters, Table, TableInput } from '@schemalog/catalog';
import { RegistryError } from '@schemalog/client';
import type { Destination } from './destination';

/** Files for one folder. They stay where they are, and get a second name there. */
export interface Shipment {
  readonly destination: Destination;
  readonly files: readonly string[];
  readonly layout: FileLayout;
  /** For a partition. */
  readonly parameters?: Parameters;
}

export interface Shipping {
  /** As it was when the write began. */
  readonly table: Table;
  readonly shipments: readonly Shipment[];
  /** Changes the table in the same step. */
  readonly alteration?: TableInput;
  /** Of files that are older than their shipment's layout. */
  readonly olderLayouts?: readonly FileLayout[];
}

/** `parts` has one for each shipment. Layouts that differ only in their location are sent once. */
export function commitOf(
  id: string,
  { table, shipments, alteration, olderLayouts = [] }: Shipping,
  parts: readonly Omit<CommitPart, 'layout'>[],
): Commit {
  const layouts = new Map<string, number>();
  const indexOf = (layout: FileLayout) => {
    const json = JSON.stringify({ ...layout, storage: { ...layout.storage, location: undefined } });
    return layouts.get(json) ?? layouts.set(json, layouts.size).size - 1;
  };
  const indexed = parts.map((part, index) => ({ ...part, layout: indexOf(shipments[index]!.layout) }));
  olderLayouts.forEach(indexOf);
  return {
    id,
    createdAt: table.createdAt,
    layouts: [...layouts.keys()].map((json) => JSON.parse(json) as FileLayout),
    parts: indexed,
    alteration,
    empty: shipments.every(({ files }) => files.length === 0),
  };
}

export function isStale(error: unknown): boolean {
  return error instanceof RegistryError && error.code === CATALOG_CODES.staleRevision;
}

/** If the commit may have landed, taking its files back could leave the table without any. */
export function requireKnownOutcome(error: unknown): void {
  if (!(error instanceof RegistryError && error.outcomeUnknown)) return;
  const advice = 'The table has all of the rows or none of them: read it to see which.';
  throw new RegistryError(`${error.message} ${advice}`, { outcomeUnknown: true, cause: error });
}
