// What the server does to data folders. It touches none but those strictly inside the warehouse root.
import { randomUUID } from 'node:crypto';
import { dirname, join, relative } from 'node:path';
import type { Partition, Table } from '@schemalog/catalog';
import { catalogFailures, homeOf } from '@schemalog/catalog';
import { quote } from '@schemalog/core';
import type { Logger } from '@schemalog/node';
import type { TrashedPart, TrashRecord } from '@schemalog/warehouse';
import { entryName, store, Trash } from '@schemalog/warehouse';
import type { CatalogSettings } from './services';

const { isWithin, pathOf, resolveLinks } = store;

export function isSameFolder(a: string | undefined, b: string | undefined): boolean {
  return (pathOf(a) ?? a) === (pathOf(b) ?? b);
}

/** A table, or some of its partitions, as they were. */
export interface Dropped {
  readonly table: Table;
  readonly partitions: readonly Partition[];
}

/** The locations that the catalog still uses. */
export interface Claims {
  /** Nothing in or around one of these may go. */
  readonly data: readonly string[];
  /** One of these may hold what goes, but may not go with it. */
  readonly containers: readonly string[];
}

export interface Move {
  readonly from: string;
  readonly to: string;
  readonly claims: Claims;
  /** A folder that is at `to` already, and not at `from`, was moved by the node that relayed the call, or by an earlier try. */
  readonly mayBeDone?: boolean;
}

async function resolveAll(locations: readonly string[]): Promise<string[]> {
  const paths = [];
  for (const path of locations.flatMap((location) => pathOf(location) ?? []))
    paths.push(path, await resolveLinks(path).catch(() => path));
  return paths;
}

/** Tells whether a folder is in use. Links count by both ends, since deleting either loses the data. */
async function useTest(claims: Claims): Promise<(folder: string) => boolean> {
  const data = new Set(await resolveAll(claims.data));
  const held = new Set<string>();
  for (const path of [...data, ...(await resolveAll(claims.containers))])
    for (let each = path; !held.has(each); each = dirname(each)) held.add(each);
  const isInsideData = (path: string): boolean =>
    data.has(path) || (path !== dirname(path) && isInsideData(dirname(path)));
  return (folder) => held.has(folder) || isInsideData(folder);
}

export class Warehouse {
  private readonly root: string | undefined;

  constructor(
    private readonly settings: CatalogSettings['catalog'],
    private readonly logger: Logger,
  ) {
    this.root = pathOf(settings.warehouse);
  }

  /** A failure is only logged: the table is there already, and engines make what they write to. */
  async create(locations: readonly (string | undefined)[]): Promise<void> {
    for (const location of this.root ? locations : []) {
      await this.attempt('created', location, (folder) => store.makeFolder(folder));
    }
  }

  /** For a drop whose caller counts on the files being gone. */
  async requirePurgeable(location: string | undefined): Promise<void> {
    if (location === undefined || (await this.inside(location))) return;
    throw catalogFailures.invalidOperation(
      `The metastore cannot purge ${quote(location)}, which is not in a local warehouse. Drop without PURGE, and delete the files yourself.`,
    );
  }

  /** Takes each table's folder with all that is in it, unless something else uses it. */
  async discardTables(
    dropped: readonly Dropped[],
    isForGood: (table: Table) => boolean,
    claims: () => Promise<Claims>,
  ): Promise<void> {
    let isInUse: ((folder: string) => boolean) | undefined;
    for (const { table, partitions } of dropped) {
      const [home, forGood] = [homeOf(table.storage.location), isForGood(table)];
      await this.attempt('moved to the trash', home, async (folder) => {
        if (!(await store.namesIn(folder))?.length) return;
        if ((isInUse ??= await useTest(await claims()))(folder))
          throw new Error('Another table or database uses it.');
        const partOf = (partition?: Partition): TrashedPart => {
          const path = pathOf((partition ?? table).storage.location);
          return {
            partition,
            path: path && isWithin(path, pathOf(home)!) ? relative(pathOf(home)!, path) : undefined,
          };
        };
        const parts = table.partitionKeys.length === 0 ? [partOf()] : partitions.map((each) => partOf(each));
        const entry = await this.newEntry({ cause: 'table dropped', table, parts }, folder);
        await entry.takeFolder(folder);
        if (forGood) await entry.remove();
        this.logger.info(
          { folder },
          forGood ? 'Data files were deleted' : 'Data files were moved to the trash',
        );
      });
    }
  }

  /** Takes the files that were there before it asked what is in use, so a partition that is written again keeps its own. */
  async discardPartitions({ table, partitions }: Dropped, forGood: boolean, claims: () => Promise<Claims>) {
    const found: { partition: Partition; folder: string; names: string[] }[] = [];
    for (const partition of this.root ? partitions : []) {
      await this.attempt('moved to the trash', partition.storage.location, async (folder) => {
        const names = ((await store.namesIn(folder)) ?? []).filter(
          (name) => !/^\.schemalog-|\.columns$/.test(name),
        );
        found.push({ partition, folder, names });
      });
    }
    if (found.length === 0) return;
    await this.attempt('moved to the trash', table.storage.location, async (home) => {
      const isInUse = await useTest(await claims());
      const free = found.filter(({ folder }) => !isInUse(homeOf(folder)));
      const filled = free.filter(({ names }) => names.length > 0);
      const parts = filled.map(({ partition }) => ({ partition, path: partition.name }));
      const entry =
        parts.length > 0 && (await this.newEntry({ cause: 'partition dropped', table, parts }, home));
      for (const { partition, folder, names } of free) {
        if (entry && names.length > 0) await entry.takeFiles(folder, names, partition.name);
        // Of a write that was not finished, the files that it replaced are still in the partition's own folder.
        if (entry && folder !== homeOf(folder))
          await store.move(homeOf(folder), join(entry.folder, `.${randomUUID()}`));
        await store.removeIfEmpty(homeOf(folder));
      }
      if (entry && forGood) await entry.remove();
    });
  }

  /** Deletes what has expired in the trash. */
  async sweep(): Promise<void> {
    try {
      if (this.root !== undefined) await new Trash(this.root).sweep(Date.now());
    } catch (error) {
      this.logger.warn({ cause: (error as Error).message }, 'The trash was not emptied');
    }
  }

  /** For a database's folder, which may also hold the files of external tables. */
  async deleteIfEmpty(location: string | undefined): Promise<void> {
    await this.attempt('deleted', location, (folder) => store.removeIfEmpty(folder));
  }

  /** Returns the way back, or undefined if the folder is not ours to move. */
  async move({ from, to, claims, mayBeDone }: Move): Promise<(() => Promise<void>) | undefined> {
    const [source, target] = [await this.inside(from), await this.inside(to)];
    if (!source || !target || isWithin(target, source)) return undefined;
    const isInUse = await useTest(claims);
    if (isInUse(source)) return undefined;
    // It may well exist on machines that have the warehouse mounted.
    if (!(await store.exists(source)))
      return mayBeDone && !isInUse(target) && (await store.exists(target)) ? async () => {} : undefined;
    if (await store.exists(target))
      throw catalogFailures.invalidOperation(
        `The folder ${quote(to)} is in the way. Move or delete it first.`,
      );
    try {
      await store.makeFolder(dirname(target));
      await store.rename(source, target);
    } catch (error) {
      throw catalogFailures.invalidOperation(
        `The folder ${quote(from)} cannot be moved (${(error as NodeJS.ErrnoException).code}).`,
      );
    }
    return () => store.rename(target, source);
  }

  private async newEntry(record: Omit<TrashRecord, 'at'>, source: string) {
    const at = Date.now();
    const entry = new Trash(this.root!).entry(
      record.table,
      entryName(at + this.settings.trashMs, randomUUID()),
    );
    await entry.describe({ ...record, at }, source);
    return entry;
  }

  /** The real path of a location, if that is below the root. */
  private async inside(location: string | undefined): Promise<string | undefined> {
    const path = pathOf(location);
    if (!path || !this.root) return undefined;
    const [folder, root] = [await resolveLinks(path), await resolveLinks(this.root)];
    return folder !== root && isWithin(folder, root) && !isWithin(folder, new Trash(root).folder)
      ? folder
      : undefined;
  }

  private async attempt(
    outcome: string,
    location: string | undefined,
    work: (folder: string) => Promise<unknown>,
  ) {
    try {
      const folder = await this.inside(location);
      if (folder) await work(folder);
    } catch (error) {
      this.logger.warn({ location, cause: (error as Error).message }, `A folder was not ${outcome}`);
    }
  }
}
