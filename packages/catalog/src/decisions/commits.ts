// The one step in which a write becomes visible: each of its folders is given to its table or partition, or none is.
import type { AddStep, Plan, Registry, RegistryState } from '@schemalog/core';
import { inReportedSteps, inSteps, joinPlans, quote, sameJson } from '@schemalog/core';
import { fieldsAcross } from '../casting';
import { checkedColumns } from '../columns';
import { catalogFailures } from '../failures';
import { columnFault, fieldsOf, renamesBetween } from '../files/column-faults';
import type { Decoding } from '../files/decoding';
import { decidesValues, decodingFault } from '../files/decoding';
import { holdingOf, worthKeeping } from '../files/holdings';
import { checkedLocation, COMMIT_PARAMETER, homeOf } from '../locations';
import type { Commit, CommitPart, FileLayout, Parameters, Partition, PartitionInput } from '../model';
import type { RewritePreview, Settlement, TableInput } from '../model';
import type { TableName } from '../names';
import { fullName } from '../names';
import { identify, partitionView } from '../queries/partitions';
import { requireTable, tableView } from '../queries/tables';
import { catalogOf, upToDate } from '../state/catalog-state';
import type { StoredTable } from '../state/records';
import { readTable, tableRecord } from '../state/records';
import type { CatalogAct } from './act';
import { nextRevision, requireRevision, tableChange } from './act';
import { addPartitions, alterPartitions } from './partitions';
import { alterTable } from './tables';

/** Engines answer `count(*)` and plan joins from these, so stale ones are worse than none. */
const STATISTICS =
  /^(numRows|numFiles|totalSize|rawDataSize|COLUMN_STATS_ACCURATE|spark\.sql\.statistics\..*)$/;

const MAX_PARTITIONS_PER_COMMIT = 10_000;
/** A partition's name is in its record's key, name, values and location, and in the event. */
const NAMES_PER_PARTITION = 5;
const PARTITION_OVERHEAD_BYTES = 480;
const TABLE_OVERHEAD_BYTES = 2_000;

function without(parameters: Parameters, isUnwanted: (name: string) => boolean): Parameters {
  return Object.fromEntries(Object.entries(parameters).filter(([name]) => !isUnwanted(name)));
}

function findPartition(state: RegistryState, table: StoredTable, values: readonly string[]) {
  const stored = catalogOf(state).partitions.of(table.id).get(identify(table, values).name);
  return stored && partitionView(state, table, stored);
}

function requireUnchanged(
  part: CommitPart,
  holder: Pick<Partition, 'revision' | 'storage'> | undefined,
  what: string,
) {
  requireRevision(what, holder ?? { revision: 0 }, part);
  if (part.revision !== undefined || (part.appends && holder?.storage.location === part.location)) return;
  throw catalogFailures.staleRevision(`${what} is no longer at ${quote(part.location)}. Read it again.`);
}

function requireReadable(table: StoredTable, layout: FileLayout, decoding: Decoding | undefined): void {
  const change = {
    before: fieldsOf(layout.tableColumns ?? layout.columns),
    after: fieldsOf(table.columns),
    cast: true,
  };
  const fault = columnFault(holdingOf(layout), change) ?? (decoding && decodingFault(layout, decoding));
  if (!fault) return;
  throw catalogFailures.wouldMisread(
    `The table ${quote(fullName(table))} has changed since these files were written: ${fault}.`,
  );
}

function rewritten(
  state: RegistryState,
  add: AddStep,
  old: StoredTable,
  alteration: Plan<unknown>,
): StoredTable {
  add(alteration);
  const table = upToDate(state, catalogOf(state).tables.get(old.id)!);
  const fixed = (each: StoredTable) => [fullName(each), each.storage.location, each.partitionKeys];
  if (sameJson(fixed(table), fixed(old))) return table;
  throw catalogFailures.invalidOperation(
    "A rewrite cannot change a table's name, location or partition keys.",
  );
}

/** An estimate on the safe side, so that a rewrite can be refused before it converts anything. */
function partitionsPerCommit(state: RegistryState, table: StoredTable, roomBytes: number): number {
  let largestBytes = 0;
  for (const { name, parameters } of catalogOf(state).partitions.of(table.id).sorted()) {
    const sizeBytes =
      NAMES_PER_PARTITION * Buffer.byteLength(name) + Buffer.byteLength(JSON.stringify(parameters));
    largestBytes = Math.max(largestBytes, sizeBytes);
  }
  const eachBytes = PARTITION_OVERHEAD_BYTES + Buffer.byteLength(table.storage.location ?? '') + largestBytes;
  return Math.min(MAX_PARTITIONS_PER_COMMIT, Math.max(1, Math.floor(roomBytes / eachBytes)));
}

/** What a table would be after a rewrite with this change. Nothing is written. */
export function previewRewrite(
  registry: Registry,
  name: TableName,
  input: TableInput,
  batchLimitBytes: number,
): RewritePreview {
  const { state } = registry;
  const old = upToDate(state, requireTable(registry, name, 'write'));
  return inSteps(state, (add) => {
    const table = rewritten(state, add, old, alterTable(registry, old, input, { replacesFiles: true }));
    // Its columns are in the table's record, a layout and a schema, which is more than twice as long.
    const tableBytes = TABLE_OVERHEAD_BYTES + 5 * tableRecord(table).value!.length;
    const maxPartitions = partitionsPerCommit(state, table, batchLimitBytes - tableBytes);
    const { before, after } = fieldsAcross(state, old, table);
    return { table: tableView(state, table), renames: renamesBetween(before, after), maxPartitions };
  }).reply;
}

class Committing {
  private readonly layouts: readonly FileLayout[];
  private readonly stamp: Parameters;

  constructor(
    private readonly registry: Registry,
    private readonly commit: Commit,
    private readonly act: CatalogAct,
  ) {
    const { layouts, parts, id } = commit;
    this.layouts = layouts.map((layout) => ({ ...layout, columns: checkedColumns(layout.columns) }));
    // Readers start again when this changes. One file or one new folder appears at once, and need not trouble them.
    const isOneStep = parts.length === 1 && homeOf(parts[0]!.location) === parts[0]!.location;
    this.stamp = isOneStep ? {} : { [COMMIT_PARAMETER]: id };
  }

  replacesAll({ id, partitionKeys }: StoredTable): boolean {
    const replaced = this.commit.parts.filter(({ appends, revision }) => !appends && revision).length;
    return (
      replaced === (partitionKeys.length === 0 ? 1 : catalogOf(this.registry.state).partitions.of(id).size)
    );
  }

  /** What a table with partitions must know of the files. It is no alteration. */
  note(table: StoredTable): Plan<null> {
    const noted = readTable(this.withFiles(table, this.replacesAll(table)), '');
    const isNoted = sameJson(noted, catalogOf(this.registry.state).tables.get(table.id));
    return { records: isNoted ? [] : [tableRecord(noted)], reply: null };
  }

  ofWhole(old: StoredTable, table: StoredTable): Plan<null> {
    const [part, another] = this.commit.parts;
    if (!part || another || part.values.length > 0)
      throw catalogFailures.invalidObject('A table without partitions takes one part, with no values.');
    requireUnchanged(part, old, `The table ${quote(fullName(old))}`);
    requireReadable(table, this.layoutOf(part), table);
    const committed = {
      ...this.withFiles(table, !part.appends),
      storage: { ...table.storage, location: checkedLocation(part.location) },
      parameters: { ...without(table.parameters, (name) => STATISTICS.test(name)), ...this.stamp },
      revision: nextRevision(this.registry.state, table),
    };
    return {
      records: [tableRecord(readTable(committed, ''))],
      reply: null,
      change: tableChange('table.altered', table),
    };
  }

  ofPartitions(table: StoredTable): Plan<null> {
    const { registry, act } = this;
    const { state } = registry;
    const added: PartitionInput[] = [];
    const altered: PartitionInput[] = [];
    for (const part of this.commit.parts) {
      const old = findPartition(state, table, part.values);
      requireUnchanged(part, old, `The partition ${quote(identify(table, part.values).name)}`);
      (old ? altered : added).push(this.inputOf(table, part, old));
    }
    return inReportedSteps(state, (add) => {
      add(addPartitions(registry, table, added, act));
      const edits = altered.map((input) => ({ values: input.values, input }));
      add(alterPartitions(registry, table, edits, { isWritten: true }));
      return null;
    });
  }

  private inputOf(table: StoredTable, part: CommitPart, old: Partition | undefined): PartitionInput {
    const layout = this.layoutOf(part);
    const { columns, storage } = part.appends && old ? old : layout;
    const isStale = (name: string) => STATISTICS.test(name) || (!part.appends && decidesValues(name));
    const parameters = {
      ...without(old?.parameters ?? {}, isStale),
      ...part.parameters,
      ...(old && { transient_lastDdlTime: String(Math.floor(this.act.timestamp / 1000)) }),
      ...this.stamp,
    };
    requireReadable(table, layout, { storage, parameters: { ...table.parameters, ...parameters } });
    return { values: part.values, columns, storage: { ...storage, location: part.location }, parameters };
  }

  private layoutOf({ layout }: CommitPart): FileLayout {
    if (this.layouts[layout]) return this.layouts[layout];
    throw catalogFailures.invalidObject(
      `A part names layout ${layout}, but there are ${this.layouts.length}.`,
    );
  }

  private withFiles(table: StoredTable, replacesAll: boolean): StoredTable {
    const { parts, empty } = this.commit;
    const described = new Set(table.partitionKeys.length > 0 ? parts.map(({ layout }) => layout) : []);
    const others = this.layouts.filter((_, index) => !described.has(index));
    for (const layout of others) requireReadable(table, layout, undefined);
    const { contents = 'placed', earlier = [], history } = replacesAll ? {} : (table.files ?? {});
    const holdings = [...earlier, ...others.map(holdingOf)];
    const files = {
      contents: empty ? contents : 'written',
      history,
      earlier: worthKeeping(holdings, holdingOf(table)),
    };
    return { ...table, files };
  }
}

export function commitFiles(
  registry: Registry,
  name: TableName,
  commit: Commit,
  act: CatalogAct,
): Plan<null> {
  const { state } = registry;
  const old = upToDate(state, requireTable(registry, name, 'write'));
  if (old.createdAt !== commit.createdAt)
    throw catalogFailures.invalidOperation(
      `The table ${quote(fullName(old))} was dropped and created again.`,
    );
  const committing = new Committing(registry, commit, act);
  if (commit.alteration && !committing.replacesAll(old))
    throw catalogFailures.invalidOperation(
      `The table ${quote(fullName(old))} has partitions that were not rewritten.`,
    );
  const { reply: plan } = inSteps(state, (add) => {
    const alteration =
      commit.alteration && alterTable(registry, old, commit.alteration, { replacesFiles: true });
    const altering = alteration ? [alteration] : [];
    const table = alteration ? rewritten(state, add, old, alteration) : old;
    if (table.partitionKeys.length === 0)
      return joinPlans([...altering, committing.ofWhole(old, table)], null);
    return joinPlans([committing.ofPartitions(table), ...altering, committing.note(table)], null);
  });
  return { ...plan, isIndivisible: true };
}

/** Points whatever is still at one of these folders of a commit back to its own folder. */
export function settleCommits(registry: Registry, name: TableName, parts: readonly Settlement[]): Plan<null> {
  const { state } = registry;
  const table = requireTable(registry, name, 'write');
  if (table.partitionKeys.length > 0) {
    const edits = parts
      .filter(({ values, location }) => findPartition(state, table, values)?.storage.location === location)
      .map(({ values, location }) => ({
        values,
        input: { values, storage: { location: homeOf(location) } },
      }));
    return joinPlans([alterPartitions(registry, table, edits, { isWritten: true })], null);
  }
  const { location } = parts.find((part) => part.location === table.storage.location) ?? {};
  if (location === undefined) return { records: [], reply: null };
  const storage = { ...table.storage, location: homeOf(location) };
  const settled = { ...table, storage, revision: nextRevision(state, table) };
  return { records: [tableRecord(settled)], reply: null, change: tableChange('table.altered', table) };
}
