import type { Journal, JsonObject, Slice } from '@schemalog/core';
import { compareText } from '@schemalog/core';
import { folderKey } from '../locations';
import type { StoredPartition } from './records';
import { readPartition, within } from './records';

function count(counts: Map<string, number>, key: string | undefined, step: number): void {
  if (key === undefined) return;
  const sum = (counts.get(key) ?? 0) + step;
  if (sum === 0) counts.delete(key);
  else counts.set(key, sum);
}

/** One table's partitions. */
export class PartitionSet {
  private readonly byName = new Map<string, StoredPartition>();
  private readonly countByLayout = new Map<string, number>();
  /** Of those with a location of their own. Built on first use. */
  private countByLocation: Map<string, number> | undefined;
  /** The last sorted listing, and the names that have changed since. */
  private listing: { sorted: readonly StoredPartition[]; changed: Set<string> } | undefined;

  get size(): number {
    return this.byName.size;
  }

  get(name: string): StoredPartition | undefined {
    return this.byName.get(name);
  }

  countWithLayout(layout: string): number {
    return this.countByLayout.get(layout) ?? 0;
  }

  /** Whether a partition has this location of its own. */
  hasOwnLocation(location: string): boolean {
    if (!this.countByLocation) {
      this.countByLocation = new Map();
      for (const partition of this.byName.values())
        count(this.countByLocation, folderKey(partition.location), 1);
    }
    return this.countByLocation.has(folderKey(location)!);
  }

  /** By name. Later changes leave the result alone, so it can be walked across waits. */
  sorted(): readonly StoredPartition[] {
    const { listing, byName } = this;
    if (listing?.changed.size === 0) return listing.sorted;
    // The sort is cheap when most of its input is already in order.
    const sorted = (
      listing
        ? listing.sorted
            .filter(({ name }) => !listing.changed.has(name))
            .concat([...listing.changed].flatMap((name) => byName.get(name) ?? []))
        : [...byName.values()]
    ).sort((a, b) => compareText(a.name, b.name));
    this.listing = { sorted, changed: new Set() };
    return sorted;
  }

  put(name: string, partition: StoredPartition | undefined): void {
    const previous = this.byName.get(name);
    if (previous) this.count(previous, -1);
    if (partition) this.count(partition, 1);
    if (partition) this.byName.set(name, partition);
    else this.byName.delete(name);
    // The limit keeps a listing that is never asked for again from gathering names without end.
    if (this.listing && this.listing.changed.add(name).size > this.size) this.listing = undefined;
  }

  private count({ layout, location }: StoredPartition, step: number): void {
    count(this.countByLayout, layout, step);
    if (this.countByLocation) count(this.countByLocation, folderKey(location), step);
  }
}

export type PartitionsOfTable = Omit<PartitionSet, 'put'>;

const NONE: PartitionsOfTable = new PartitionSet();

/** All partitions, by their table's id. In a compacted log they may come before their table and layout. */
export class Partitions implements Slice {
  private readonly byTable = new Map<string, PartitionSet>();

  constructor(private readonly journal: Journal) {}

  of(table: string): PartitionsOfTable {
    return this.byTable.get(table) ?? NONE;
  }

  apply(recordName: string, value: JsonObject | undefined): void {
    const table = recordName.slice(0, recordName.indexOf(':'));
    const partition = value && readPartition(value, '');
    if (partition && within(table, partition.name) !== recordName)
      throw new Error("The partition's name is not the one in its key.");
    // The value's copy is a string of its own, while the key's is a slice that would keep the key alive.
    this.put(table, partition?.name ?? recordName.slice(table.length + 1), partition);
  }

  private put(table: string, name: string, partition: StoredPartition | undefined): void {
    const set = this.byTable.get(table) ?? new PartitionSet();
    if (this.journal.isRecording) {
      const previous = set.get(name);
      this.journal.onUndo(() => this.put(table, name, previous));
    }
    set.put(name, partition);
    if (set.size === 0) this.byTable.delete(table);
    else this.byTable.set(table, set);
  }
}
