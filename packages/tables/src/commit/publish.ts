// Makes complete files a table's rows, all in one write to the catalog. Of writers that race, the log lets one win.
import { randomUUID } from 'node:crypto';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { COMMIT_PARAMETER, commitLocation, fullName } from '@schemalog/catalog';
import type { CommitPart, Partition, Table } from '@schemalog/catalog';
import { orUndefined } from '@schemalog/client';
import type { RegistryClient } from '@schemalog/client';
import { dataFileName, entryName, isVisible, noteOf, ownExtensionOf, store } from '@schemalog/warehouse';
import type { TrashRecord } from '@schemalog/warehouse';
import { TableError } from '../errors';
import { writableTrash } from '../folders';
import { holderOf, Offer, settle, settledHolder, shareWithNote } from './offer';
import type { Holder } from './offer';
import { alreadyThere, liesIn, namesHeldBy, requireOnlyLeftovers } from './destination';
import type { Destination } from './destination';
import { commitOf, isStale, requireKnownOutcome } from './request';
import type { Shipment, Shipping } from './request';

const MAX_ATTEMPTS = 50;
const MAX_BACKOFF_MS = 500;

export interface Publication extends Shipping {
  /** A folder of the write's own, on the table's file system. */
  readonly staging: string;
}

/** Another writer got in between, and the attempt can be made again. */
class Overtaken extends Error {}

/** One shipment's files, put where the catalog can take them. */
interface Delivery {
  readonly part: Omit<CommitPart, 'layout'>;
  readonly isOffer?: boolean;
  /** Of a new partition's folder. */
  readonly firstFile?: string;
  /** False if a later write has taken the files with the others, and so counts on them. */
  withdraw(): Promise<boolean | void>;
}

class Attempt {
  private readonly id = randomUUID();
  private readonly deliveries: Delivery[] = [];
  private trashEntry: Promise<string> | undefined;

  constructor(
    private readonly client: RegistryClient,
    private readonly publication: Publication,
    /** As it is now. */
    private readonly table: Table,
  ) {}

  async run(): Promise<void> {
    const { client, table, deliveries } = this;
    try {
      for (const shipment of this.publication.shipments) await this.deliver(shipment);
      await this.commit();
    } catch (error) {
      requireKnownOutcome(error);
      const withdrawn: unknown[] = [];
      for (const delivery of deliveries) withdrawn.push(await delivery.withdraw());
      if (withdrawn.includes(false)) return;
      throw error;
    }
    const offers = deliveries
      .filter(({ isOffer }) => isOffer)
      .map(({ part: { values, location } }) => ({ values, location }));
    // The rows are committed, and can be read where they are. If this fails, the next write does it, or says why not.
    await settle(client, table, offers).catch(() => {});
  }

  private async commit(): Promise<void> {
    const { client, table, id } = this;
    const parts = this.deliveries.map(({ part }) => part);
    const commit = commitOf(id, this.publication, parts);
    const first = parts[0]!;
    for (let attempt = 1; ; attempt++) {
      try {
        return await client.catalog.commitFiles(table, commit);
      } catch (error) {
        if (!isStale(error)) throw error;
        if (await this.isAccepted()) return;
        // A lone file stays while another write is finished, since readers may have seen it.
        const isLone = first.revision === undefined && attempt < MAX_ATTEMPTS;
        const holder = isLone ? await settledHolder(client, table, first.values) : undefined;
        if (holder?.storage.location !== first.location) throw error;
      }
    }
  }

  /** A request that reached the leader twice is refused for what it did itself. */
  private async isAccepted(): Promise<boolean> {
    const [{ part, firstFile }, another] = this.deliveries as [Delivery, Delivery?];
    const holder = await holderOf(this.client, this.table, part.values);
    const stamp = holder?.parameters[COMMIT_PARAMETER];
    if (stamp !== undefined || another || firstFile === undefined) return stamp === this.id;
    return holder?.storage.location === part.location && store.exists(firstFile);
  }

  private async deliver(shipment: Shipment): Promise<void> {
    const { destination, files } = shipment;
    const holder = await settledHolder(this.client, this.table, destination.values);
    if (destination.holder && holder?.storage.location !== destination.holder.storage.location)
      throw new TableError(
        `${destination.label} was dropped or moved during the write, so nothing was written.`,
      );
    const isLone = files.length <= 1 && this.publication.shipments.length === 1;
    if (destination.mode === 'append' && liesIn(holder, destination.folder) && destination.appends && isLone)
      return this.add(shipment);
    if (!holder && !(await store.exists(destination.folder))) return this.found(shipment);
    return this.offer(shipment, holder);
  }

  /** One file appears in one step, so it needs no offer. */
  private async add({ destination, files }: Shipment): Promise<void> {
    const { client, table } = this;
    const paths = this.namesFor(files, []).map((name) => join(destination.folder, name));
    let isThere = false;
    this.deliveries.push({
      part: { values: [...destination.values], location: destination.location, appends: true },
      async withdraw() {
        const holder = await orUndefined(settledHolder(client, table, destination.values)).catch(
          () => undefined,
        );
        const wasThere = paths[0] === undefined || (await store.remove(paths[0]));
        for (const path of paths) await store.remove(noteOf(path));
        return wasThere || !isThere || !holder;
      },
    });
    await store.makeFolder(destination.folder);
    for (const [index, path] of paths.entries()) await shareWithNote(files[index]!, path);
    isThere = true;
    await store.syncFolder(destination.folder);
  }

  /** Nobody reads the folder of a partition that does not exist, so it needs no offer either. */
  private async found({ destination, files, parameters }: Shipment): Promise<void> {
    const ready = join(this.publication.staging, `${this.id}-${this.deliveries.length}`);
    const names = this.namesFor(files, []);
    await store.makeFolder(ready);
    for (const [index, name] of names.entries()) await shareWithNote(files[index]!, join(ready, name));
    await store.syncFolder(ready);
    const parent = join(destination.folder, '..');
    const made = await store.makeFolder(parent);
    if (!(await store.claim(ready, destination.folder))) throw new Overtaken();
    this.deliveries.push({
      part: { values: [...destination.values], location: destination.location, revision: 0, parameters },
      firstFile: names[0] && join(destination.folder, names[0]),
      async withdraw() {
        for (const path of names.map((name) => join(destination.folder, name)))
          for (const each of [path, noteOf(path)]) await store.remove(each);
        // An empty folder would be discovered as a partition.
        for (const folder of [destination.folder, ...made]) await store.removeIfEmpty(folder);
      },
    });
    await store.syncFolder(parent);
  }

  private async offer(
    { destination, files, parameters }: Shipment,
    holder: Holder | undefined,
  ): Promise<void> {
    const { folder, mode, label } = destination;
    const offer = new Offer(commitLocation(folder, this.id));
    const isHome = liesIn(holder, folder);
    const appends = isHome && (destination.appends || (mode === 'append' && !destination.holder));
    const location = commitLocation(destination.location, this.id);
    const part = {
      values: [...destination.values],
      location,
      revision: holder?.revision ?? 0,
      appends,
      parameters,
    };
    this.deliveries.push({ part, isOffer: true, withdraw: () => offer.remove() });
    // Made before the folder is listed: from here on, nobody can put another in its place.
    await store.makeFolder(offer.rows);
    const all = (await store.namesIn(folder)) ?? [];
    const names = all.filter(isVisible);
    const held = isHome ? names : await namesHeldBy(holder);
    const isAsBefore = !holder === !destination.holder && held.join('/') === destination.held.join('/');
    if (!isAsBefore && !(mode === 'append' && appends)) {
      if (mode === 'create') throw alreadyThere(`${label} was written meanwhile`);
      throw new TableError(`${label} was changed by another write meanwhile, so nothing was written.`);
    }
    try {
      if (!isHome) await requireOnlyLeftovers(this.table, destination, names);
      for (const [index, name] of this.namesFor(files, names).entries())
        await shareWithNote(files[index]!, join(offer.rows, name));
      const [kept, replaced] = appends ? [names, []] : [[], names];
      const trash =
        names.length > 0 ? await this.trashFor(destination, isHome ? holder : undefined) : undefined;
      await offer.complete({ kept, replaced, rivals: offer.rivalsAmong(all), trash });
    } catch (error) {
      throw store.isMissing(error) && (await store.exists(files[0] ?? folder)) ? new Overtaken() : error;
    }
  }

  /** Ours get names that were never used. Others keep theirs, unless a file that is to go has it. */
  private namesFor(files: readonly string[], taken: readonly string[]): string[] {
    return files.map((path, index) => {
      const [extension, name] = [ownExtensionOf(path), basename(path)];
      if (extension) return dataFileName(this.id, index, extension);
      return taken.includes(name) ? `${this.id.slice(0, 8)}-${name}` : name;
    });
  }

  private async trashFor({ name, values }: Destination, holder: Holder | undefined) {
    const { table } = this;
    const leftovers = { ...table, name, values: [...values], parameters: {} };
    const partition = name === '' ? undefined : ((holder ?? leftovers) as Partition);
    const cause = this.publication.alteration ? 'altered' : holder ? 'overwritten' : 'partition dropped';
    const record: TrashRecord = { cause, at: Date.now(), table, parts: [{ partition, path: name }] };
    return { entry: await (this.trashEntry ??= this.nameTrashEntry()), record };
  }

  /** Finds out before the commit whether the old files have somewhere to go. */
  private async nameTrashEntry(): Promise<string> {
    const warehouse = await this.client.catalog.getWarehouse();
    if (this.publication.shipments.some(({ destination }) => !destination.appends)) {
      const trash = await writableTrash(warehouse, this.table);
      await trash.sweep(Date.now(), this.table).catch(() => {});
    }
    return entryName(Date.now() + warehouse.trashMs, this.id);
  }
}

export async function publish(client: RegistryClient, publication: Publication): Promise<void> {
  if (publication.shipments.length === 0) return;
  for (let attempt = 1; ; attempt++) {
    const table = await client.catalog.getTable(publication.table);
    if (table.createdAt !== publication.table.createdAt)
      throw new TableError(`${fullName(table)} was dropped during the write, so nothing was written.`);
    const { alteration } = publication;
    if (alteration && table.revision !== alteration.revision)
      throw new TableError(`${fullName(table)} was changed during the write, so nothing was written.`);
    try {
      return await new Attempt(client, publication, table).run();
    } catch (error) {
      if (!(error instanceof Overtaken) && !isStale(error)) throw error;
      if (attempt === MAX_ATTEMPTS)
        throw new TableError(
          `Other writes to ${fullName(table)} got in between ${attempt} times, so nothing was written.`,
        );
      await sleep(Math.random() * Math.min(MAX_BACKOFF_MS, 10 * 2 ** attempt));
    }
  }
}
