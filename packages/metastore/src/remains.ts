// What becomes of the files of a table or partition that is dropped. Only a managed table's own folder ever goes.
import type { Partition, Table, TableName } from '@schemalog/catalog';
import { CatalogState, fullName, getTable, homeOf, isManaged, listPartitions } from '@schemalog/catalog';
import { locationUnder, partitionsByNames } from '@schemalog/catalog';
import type { Registry } from '@schemalog/core';
import { unlessRefused, unrestricted } from '@schemalog/core';
import type { CatalogCall } from './act';
import { warehouseOf } from './act';
import type { Claims, Dropped } from './warehouse';
import { isSameFolder } from './warehouse';

/** Spark keeps the location of its own kinds of table in a parameter. */
function locationsOf({ storage }: Pick<Table, 'storage'>): string[] {
  return [homeOf(storage.location), storage.serde.parameters.path].flatMap((location) => location ?? []);
}

interface Exemption {
  readonly table: TableName;
  /** Only the folders that its partitions' names give them are free, and not the table's as a whole. */
  readonly partitionsOnly?: boolean;
}

/** Every location in the catalog, whatever the caller may read. */
export function claimsOn({ state }: Registry, exemption?: Exemption): Claims {
  const catalog = state.extension(CatalogState);
  const data = catalog.tables.all().flatMap((table) => {
    const isExempt = exemption && fullName(exemption.table) === fullName(table);
    if (isExempt && !exemption.partitionsOnly) return [];
    const folder = table.storage.location;
    const elsewhere = catalog.partitions
      .of(table.id)
      .sorted()
      .flatMap(({ name, location }) =>
        !location || isSameFolder(homeOf(location), locationUnder(folder, name)) ? [] : homeOf(location),
      );
    const bases = [table, ...catalog.layoutsOf(table)].flatMap(locationsOf);
    return [...new Set(isExempt ? bases.filter((base) => !isSameFolder(base, folder)) : bases), ...elsewhere];
  });
  return { data, containers: catalog.databases.all().flatMap(({ location }) => location ?? []) };
}

/** Whether a partition of a managed table lies where its name puts it. */
export function liesAsNamed(table: Table, { name, storage: { location } }: Partition): boolean {
  const usual = locationUnder(table.storage.location, name);
  return isManaged(table) && location !== undefined && isSameFolder(homeOf(location), usual);
}

/** Tables as they were before they were dropped. */
export interface Remains {
  readonly managed: readonly Dropped[];
  /** Locations that are no longer in the catalog, and still not ours to move. */
  readonly external: readonly string[];
}

/** For the decision that drops them. */
export function remainsOf(registry: Registry, names: readonly TableName[]): Remains {
  const tables = names.map((name) => getTable(unrestricted(registry), name));
  const partitionsOf = (table: Table) =>
    unlessRefused(() => listPartitions(unrestricted(registry), table).items);
  return {
    managed: tables.filter(isManaged).map((table) => ({ table, partitions: partitionsOf(table) ?? [] })),
    external: tables.filter((table) => !isManaged(table)).flatMap(locationsOf),
  };
}

export function remainsOfDatabase(registry: Registry, database: string): Remains {
  return remainsOf(registry, registry.state.extension(CatalogState).tablesIn(database.toLowerCase()));
}

export function remainsOfPartitions(registry: Registry, name: TableName, names: readonly string[]): Dropped {
  const table = getTable(unrestricted(registry), name);
  const partitions = unlessRefused(() => partitionsByNames(unrestricted(registry), name, names)) ?? [];
  return { table, partitions: partitions.filter((partition) => liesAsNamed(table, partition)) };
}

/** To the trash, or for good not even there. */
export async function discardTables(
  call: CatalogCall,
  { managed, external }: Remains,
  isForGood: (table: Table) => boolean = () => false,
) {
  await warehouseOf(call).discardTables(managed, isForGood, () =>
    call.read((registry) => {
      const { data, containers } = claimsOn(registry);
      return { data: [...data, ...external], containers };
    }),
  );
}

export async function discardPartitions(call: CatalogCall, dropped: Dropped, forGood = false) {
  const { table, partitions } = dropped;
  await warehouseOf(call).discardPartitions(dropped, forGood, () =>
    call.read((registry) => {
      const { data, containers } = claimsOn(registry, { table, partitionsOnly: true });
      const names = partitions.map(({ name }) => name);
      const addedAgain = unlessRefused(() => partitionsByNames(unrestricted(registry), table, names)) ?? [];
      return { data: [...data, ...addedAgain.flatMap(locationsOf)], containers };
    }),
  );
}
