// No file system exchanges several files in one step, and engines read whatever a folder holds. So a write offers
// all the rows that a folder is to have in a hidden one within it, and the catalog is pointed there. Then the offer
// is unfolded into the folder itself, and the catalog is pointed back. Whoever finds that unfinished finishes it.
import { basename, dirname, join } from 'node:path';
import { homeOf } from '@schemalog/catalog';
import type { Partition, Settlement, Table } from '@schemalog/catalog';
import { orUndefined } from '@schemalog/client';
import type { RegistryClient } from '@schemalog/client';
import { noteOf, store } from '@schemalog/warehouse';
import type { TrashRecord } from '@schemalog/warehouse';
import { TableError } from '../errors';
import { folderOf, writableTrash } from '../folders';

const MANIFEST = 'manifest.json';
const MAX_SETTLE_ATTEMPTS = 10;

/**
 * It names each file that is to move, and no name is used twice. So a process that was held up while it unfolded
 * an offer does no harm when it goes on, even after later writes.
 */
export interface Manifest {
  /** The folder's files that the offer includes. */
  readonly kept: readonly string[];
  /** Those that go to the trash. */
  readonly replaced: readonly string[];
  /** Offers that were there before. Once this one is accepted, each of them is spent or can no longer win. */
  readonly rivals: readonly string[];
  readonly trash?: { readonly entry: string; readonly record: TrashRecord };
}

/** A table without partitions, or a partition. */
export type Holder = Pick<Partition, 'storage' | 'revision' | 'columns' | 'parameters'>;

/** The note comes first, so that the file is never seen without it. */
export async function shareWithNote(from: string, to: string): Promise<void> {
  if (await store.exists(noteOf(from))) await store.share(noteOf(from), noteOf(to));
  await store.share(from, to);
}

export class Offer {
  private readonly home: string;
  private readonly folder: string;

  /** `rows` is the folder that the catalog is to point at. */
  constructor(readonly rows: string) {
    this.home = homeOf(rows);
    this.folder = dirname(rows);
  }

  rivalsAmong(names: readonly string[]): string[] {
    return names.filter((name) => join(this.home, name) !== this.folder && this.isOffer(name));
  }

  /** Follows the write's own files. */
  async complete(manifest: Manifest): Promise<void> {
    for (const name of manifest.kept) await shareWithNote(join(this.home, name), join(this.rows, name));
    await store.writeText(join(this.folder, MANIFEST), JSON.stringify({ v: 1, ...manifest }));
    for (const folder of [this.rows, this.folder]) await store.syncFolder(folder);
  }

  /** Gives the folder the offer's files. False if the offer is gone, as it is once someone else has settled it. */
  async unfold(client: RegistryClient, table: Table): Promise<boolean> {
    const { home, rows } = this;
    try {
      const offered = new Set(await store.visibleNames(rows));
      // Read second: if it is still there, the list above is whole.
      const text = await store.readText(join(this.folder, MANIFEST));
      if (text === undefined) return false;
      const { kept, replaced, rivals, trash } = JSON.parse(text) as Manifest;
      for (const rival of this.rivalsAmong(rivals)) await store.remove(join(home, rival));
      // An engine may have overwritten the rows while the catalog pointed here.
      const gone = [...replaced, ...kept.filter((name) => !offered.has(name))].map((name) => basename(name));
      if (trash && gone.length > 0) {
        const bin = await writableTrash(await client.catalog.getWarehouse(), table);
        const entry = bin.entry(trash.record.table, trash.entry);
        await entry.describe(trash.record, home);
        await entry.takeFiles(home, gone, trash.record.parts[0]?.path ?? '');
      }
      for (const name of kept) offered.delete(name);
      for (const name of offered) await shareWithNote(join(rows, name), join(home, name));
      await store.syncFolder(home);
      return true;
    } catch (error) {
      if (store.isMissing(error) && !(await store.exists(this.folder))) return false;
      throw error;
    }
  }

  async remove(): Promise<void> {
    await store.remove(this.folder);
  }

  private isOffer(name: string): boolean {
    return homeOf(join(this.home, name, 'rows')) === this.home;
  }
}

/** Finishes commits that the catalog has accepted. */
export async function settle(
  client: RegistryClient,
  table: Table,
  parts: readonly Settlement[],
): Promise<void> {
  const unfolded: { part: Settlement; offer: Offer }[] = [];
  for (const part of parts) {
    const offer = new Offer(folderOf(part, 'A commit'));
    if (await offer.unfold(client, table)) unfolded.push({ part, offer });
  }
  if (unfolded.length === 0) return;
  await client.catalog.settleCommits(
    table,
    unfolded.map(({ part }) => part),
  );
  for (const { offer } of unfolded) await offer.remove();
}

export function holderOf(
  client: RegistryClient,
  table: Table,
  values: readonly string[],
): Promise<Holder | undefined> {
  return values.length === 0
    ? client.catalog.getTable(table)
    : orUndefined(client.catalog.getPartition(table, values));
}

/** As it is now, in its own folder. Undefined for a partition that does not exist. */
export async function settledHolder(
  client: RegistryClient,
  table: Table,
  values: readonly string[],
): Promise<Holder | undefined> {
  for (let attempt = 1; ; attempt++) {
    const holder = await holderOf(client, table, values);
    const location = holder?.storage.location;
    if (location === undefined || location === homeOf(location)) return holder;
    if (attempt === MAX_SETTLE_ATTEMPTS)
      throw new TableError(`An earlier write left its rows in ${location}, which is not on this machine.`);
    await settle(client, table, [{ values: [...values], location }]);
  }
}

/** Finishes every write to a table. Gives its partitions as they were, or for a table without any one undefined. */
export async function settledHolders(
  client: RegistryClient,
  table: Table,
): Promise<(Partition | undefined)[]> {
  const partitions: (Partition | undefined)[] = [];
  if (table.partitionKeys.length === 0) partitions.push(undefined);
  else for await (const partition of client.catalog.partitions(table)) partitions.push(partition);
  for (const partition of partitions) {
    const { location } = (partition ?? table).storage;
    if (location !== homeOf(location)) await settledHolder(client, table, partition?.values ?? []);
  }
  return partitions;
}
