import type { EncodedRecord, Plan, Registry, RegistryState, EventType } from '@schemalog/core';
import { joinPlans, quote, sameJson } from '@schemalog/core';
import { checkedColumns, sameShape } from '../columns';
import { catalogFailures } from '../failures';
import { folderKey, locationUnder } from '../locations';
import type { PartitionChoice, Partition, PartitionInput, StorageDescriptor } from '../model';
import type { TableName } from '../names';
import { fullName } from '../names';
import {
  identify,
  matchingPartitions,
  partitionNotFound,
  partitionView,
  requirePartition,
} from '../queries/partitions';
import { requireTable } from '../queries/tables';
import { catalogOf, currentSchema } from '../state/catalog-state';
import type { StoredPartition, StoredTable } from '../state/records';
import { layoutRecord, partitionRecord, readPartition, tombstones, within } from '../state/records';
import type { CatalogAct } from './act';
import { nextRevision, overlaid, requireRevision, tableChange } from './act';
import type { Survey } from './file-guard';
import { requirePartitionReadable } from './file-guard';
import type { LayoutContent } from './layouts';
import { LayoutLedger } from './layouts';
import { keepingCommit, storageFrom } from './storage';

const MAX_PARTITIONS_PER_WRITE = 100_000;
/** An event lists partitions up to this length, and further ones go into further events. */
const MAX_EVENT_CHARS = 32_000;

type Columns = Pick<LayoutContent, 'columns' | 'schema'>;

/** One write to a table's partitions. */
class PartitionWrite {
  readonly names: string[] = [];
  private readonly layouts: LayoutLedger;
  private readonly current: Columns;
  private readonly events: {
    type: EventType;
    records: EncodedRecord[];
    partitions: string[];
    chars: number;
  }[] = [];
  private plainLayout: string | undefined;

  constructor(
    private readonly state: RegistryState,
    private readonly table: StoredTable,
  ) {
    this.layouts = new LayoutLedger(state, table);
    const { columns, schema } = currentSchema(state, table);
    this.current = { columns, schema: schema && { subject: schema.subject, version: schema.version } };
  }

  /** The layout and location of a new partition, or of one that was `old`. */
  place(name: string, input: PartitionInput, old?: Partition): Pick<StoredPartition, 'layout' | 'location'> {
    const { storage: own } = this.table;
    if (!old && !input.format && !input.storage && !input.columns)
      return { layout: (this.plainLayout ??= this.layouts.idOf({ ...this.current, storage: own })) };
    const usual = locationUnder(own.location, name);
    const storage = storageFrom(old?.storage ?? { ...own, location: usual }, input);
    const content = { ...this.columnsOf(input, old), storage: { ...storage, location: own.location } };
    return {
      layout: this.layouts.idOf(content),
      location: storage.location === usual ? undefined : storage.location,
    };
  }

  put(type: EventType, partition: StoredPartition, replaced?: StoredPartition): void {
    if (replaced) this.layouts.leave(replaced);
    const records = [...this.layouts.enter(partition), partitionRecord(this.table.id, partition)];
    this.report(type, partition.name, records);
  }

  drop(partition: StoredPartition): void {
    this.layouts.leave(partition);
    const records = tombstones(this.state, 'partition', within(this.table.id, partition.name));
    this.report('partition.dropped', partition.name, records);
  }

  /** Each event follows its own partitions, so that a write which stops halfway has told of most that it did. */
  plan<Reply>(reply: Reply): Plan<Reply> {
    const steps = this.events.map(({ type, records, partitions }) => {
      const change = tableChange(type, this.table, { count: partitions.length, partitions });
      return { records, reply: null, change };
    });
    return joinPlans([...steps, { records: this.layouts.freed(), reply: null }], reply);
  }

  private columnsOf({ columns: given }: PartitionInput, old: Partition | undefined): Columns {
    const inherited = old ? { columns: old.columns, schema: old.schema } : this.current;
    if (!given?.length || sameShape(given, inherited.columns)) return inherited;
    const columns = checkedColumns(given);
    return [inherited, this.current].find((each) => sameShape(columns, each.columns)) ?? { columns };
  }

  private report(type: EventType, name: string, records: readonly EncodedRecord[]): void {
    let event = this.events.at(-1);
    if (event?.type !== type || event.chars + name.length > MAX_EVENT_CHARS)
      this.events.push((event = { type, records: [], partitions: [], chars: 0 }));
    event.records.push(...records);
    event.partitions.push(name);
    event.chars += name.length;
    this.names.push(name);
  }
}

function requireFewEnough({ length }: readonly unknown[]): void {
  if (length <= MAX_PARTITIONS_PER_WRITE) return;
  throw catalogFailures.invalidOperation(
    `One request may name ${MAX_PARTITIONS_PER_WRITE} partitions, not ${length}. Send them in parts.`,
  );
}

function alreadyExists(table: StoredTable, name: string): Error {
  return catalogFailures.alreadyExists(
    `The partition ${quote(name)} of table ${quote(fullName(table))} already exists.`,
  );
}

function givenTwice(name: string): Error {
  return catalogFailures.invalidObject(`The partition ${quote(name)} is given twice.`);
}

/** Its rows would be read twice. */
function folderTaken(name: string, location: string): Error {
  return catalogFailures.invalidOperation(
    `The partition ${quote(name)} would lie in ${quote(location)}, and show the rows of another that lies there. Give it another location.`,
  );
}

/** An engine writes its files before it adds their partition, so a refusal then would come too late. */
function requireVacated(table: StoredTable, oldName: string, { location }: StorageDescriptor): void {
  const usual = locationUnder(table.storage.location, oldName);
  if (usual === undefined || folderKey(location) !== folderKey(usual)) return;
  throw catalogFailures.invalidOperation(
    `The partition cannot stay in ${quote(usual)}, where a write under its old name would land, and the registry cannot move it. ` +
      "Move the folder, set the partition's location, and then rename it.",
  );
}

/** Replies with the names of those that were added. If one is refused, none is added. */
export function addPartitions(
  registry: Registry,
  tableName: TableName,
  inputs: readonly PartitionInput[],
  act: CatalogAct,
  { ifNotExists = false } = {},
): Plan<string[]> {
  const { state } = registry;
  const table = requireTable(registry, tableName, 'write');
  requireFewEnough(inputs);
  const present = catalogOf(state).partitions.of(table.id);
  const stamps = { createdAt: act.timestamp, revision: nextRevision(state) };
  const write = new PartitionWrite(state, table);
  const seen = new Set<string>();
  for (const input of inputs) {
    const { name, values } = identify(table, input.values);
    if (seen.has(name) || present.get(name)) {
      if (ifNotExists) continue;
      throw seen.has(name) ? givenTwice(name) : alreadyExists(table, name);
    }
    seen.add(name);
    const usual = locationUnder(table.storage.location, name);
    // Engines spell the usual folder out, and do not mean by it that they want another partition's rows.
    if (usual !== undefined && present.hasOwnLocation(usual)) {
      const given = input.storage?.location;
      if (!given || folderKey(given) === folderKey(usual)) throw folderTaken(name, usual);
    }
    write.put(
      'partition.added',
      readPartition({ ...input, name, values, ...write.place(name, input), ...stamps }, ''),
    );
  }
  return write.plan(write.names);
}

export interface PartitionEdit {
  /** Those that the partition has now. If the input has others, it is renamed. */
  readonly values: readonly string[];
  readonly input: PartitionInput;
  /** Where its files have just been moved. */
  readonly movedTo?: string;
}

interface EditOptions {
  /** With it, an edit after which the partition's files would be misread is refused. */
  readonly survey?: Survey;
  /** It is a commit's, and so a change even if no field has one. */
  readonly isWritten?: boolean;
}

/** What an input leaves out stays. Replies with the partitions' names as they are afterwards. */
export function alterPartitions(
  registry: Registry,
  tableName: TableName,
  edits: readonly PartitionEdit[],
  { survey, isWritten }: EditOptions = {},
): Plan<string[]> {
  const { state } = registry;
  const table = requireTable(registry, tableName, 'write');
  requireFewEnough(edits);
  const write = new PartitionWrite(state, table);
  const seen = new Set<string>();
  const names = edits.map(({ values: oldValues, input, movedTo }) => {
    const old = requirePartition(state, table, oldValues);
    requireRevision(`The partition ${quote(old.name)}`, old, input);
    const { name, values } = identify(table, input.values);
    const isRenamed = name !== old.name;
    if (isRenamed) requireTable(registry, tableName, 'delete');
    if (isRenamed && catalogOf(state).partitions.of(table.id).get(name)) throw alreadyExists(table, name);
    for (const each of new Set([old.name, name])) {
      if (seen.has(each)) throw givenTwice(each);
      seen.add(each);
    }
    const before = partitionView(state, table, old);
    const asked = storageFrom(before.storage, input);
    const storage = isWritten ? asked : keepingCommit(before.storage, asked);
    if (survey) {
      const { parameters = before.parameters } = input;
      const columns = input.columns?.length ? checkedColumns(input.columns) : before.columns;
      requirePartitionReadable(table, before, { ...before, columns, parameters, storage }, survey);
    }
    const placed = { ...storage, location: movedTo ?? storage.location };
    if (isRenamed) requireVacated(table, old.name, placed);
    const place = write.place(name, { ...input, storage: placed }, before);
    const fixed = { name, values, ...place, createdAt: old.createdAt, revision: old.revision };
    const altered = readPartition({ ...overlaid(old, input), ...fixed }, '');
    if (!isWritten && sameJson(altered, old)) return name;
    const partition = { ...altered, revision: nextRevision(state, old) };
    if (isRenamed) {
      write.put('partition.added', partition);
      write.drop(old);
    } else {
      write.put('partition.altered', partition, old);
    }
    return name;
  });
  return write.plan(names);
}

/** For a table whose folder has moved. A partition that lies as it is named follows its layout, and needs no record. */
export function relocatePartitions(
  registry: Registry,
  tableName: TableName,
  moved: (location: string | undefined) => string | undefined,
): Plan<null> {
  const table = requireTable(registry, tableName, 'write');
  const catalog = catalogOf(registry.state);
  const layouts = catalog.layoutsOf(table).flatMap((layout) => {
    const { storage } = layout;
    const location = moved(storage.location) ?? storage.location;
    return location === storage.location
      ? []
      : layoutRecord({ ...layout, storage: { ...storage, location } });
  });
  const partitions = catalog.partitions
    .of(table.id)
    .sorted()
    .flatMap((partition) => {
      const location = moved(partition.location) ?? partition.location;
      return location === partition.location ? [] : partitionRecord(table.id, { ...partition, location });
    });
  return { records: [...layouts, ...partitions], reply: null, isIndivisible: true };
}

function chosen(state: RegistryState, table: StoredTable, choice: PartitionChoice, ifExists: boolean) {
  if ('filter' in choice) {
    if (!choice.filter.trim())
      throw catalogFailures.invalidOperation('An empty filter would drop every partition.');
    const { items } = matchingPartitions(state, table, choice);
    if (items.length > 0 || ifExists) return items;
    throw partitionNotFound(table, choice.filter);
  }
  requireFewEnough(choice.partitions);
  const present = catalogOf(state).partitions.of(table.id);
  return choice.partitions.flatMap((values) =>
    ifExists ? (present.get(identify(table, values).name) ?? []) : requirePartition(state, table, values),
  );
}

/** Replies with the names of those that were dropped. */
export function dropPartitions(
  registry: Registry,
  tableName: TableName,
  choice: PartitionChoice,
  { ifExists = false } = {},
): Plan<string[]> {
  const table = requireTable(registry, tableName, 'delete');
  const write = new PartitionWrite(registry.state, table);
  for (const partition of new Set(chosen(registry.state, table, choice, ifExists))) write.drop(partition);
  return write.plan(write.names);
}
