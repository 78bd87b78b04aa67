import type { AddStep, Plan, Registry, RegistryState } from '@schemalog/core';
import { inReportedSteps, quote, requireWritable, rightsIn, sameJson } from '@schemalog/core';
import { checkedPartitionKeys, sameShape } from '../columns';
import { catalogFailures } from '../failures';
import { isManaged } from '../files/holdings';
import { icebergKindOf, POINTER_PARAMETER } from '../files/iceberg';
import { localPathOf } from '../local-path';
import { folderKey, locationUnder } from '../locations';
import type { SchemaVersion, StorageDescriptor, Table, TableInput, TableType } from '../model';
import type { TableName } from '../names';
import { DEFAULT_DATABASE, fullName, tableSubject, validName } from '../names';
import { located, requireDatabase } from '../queries/databases';
import { requireTable, tableView } from '../queries/tables';
import { catalogOf, upToDate } from '../state/catalog-state';
import type { Layout, StoredTable } from '../state/records';
import { layoutRecord, readTable, tableRecord, tombstones, within } from '../state/records';
import { formatOf, withFormat } from '../storage-formats';
import type { CatalogAct } from './act';
import { idFrom, nextRevision, overlaid, requireRevision, tableChange } from './act';
import type { GuardOptions, Survey } from './file-guard';
import { filesAfter } from './file-guard';
import { moveVersions, retireSubject } from './own-subject';
import { keepingCommit, NO_STORAGE, storageFrom } from './storage';
import { chooseSchema } from './table-schema';

function nameFrom(registry: Registry, input: TableInput, database: string): TableName {
  const name = {
    database: validName('database', input.database ?? database),
    name: validName('table', input.name),
  };
  rightsIn(registry).require('write', tableSubject(name));
  requireWritable(registry.state, tableSubject(name));
  requireDatabase(registry.state, name.database);
  if (input.partitioning?.length && !icebergKindOf({ parameters: input.parameters ?? {} }))
    throw catalogFailures.invalidObject(
      'Only an Iceberg table has a partitioning. Give this one partition keys.',
    );
  return name;
}

function alreadyExists(name: TableName): Error {
  return catalogFailures.alreadyExists(`The table ${quote(fullName(name))} already exists.`);
}

function ownSubjectOf({ schema }: StoredTable): string | undefined {
  return schema?.recordName === undefined ? undefined : schema.subject;
}

function usualLocation(
  state: RegistryState,
  { database, name }: TableName,
  act: CatalogAct,
): string | undefined {
  return locationUnder(located(requireDatabase(state, database), act.warehouse).location, name);
}

function isTaken(state: RegistryState, location: string | undefined): boolean {
  const key = folderKey(location);
  return catalogOf(state)
    .tables.all()
    .some(({ storage }) => folderKey(storage.location) === key);
}

/** Engines spell the usual folder out, and do not mean by it that they want the rows of a table that was renamed. */
function requireOwnFolder(
  state: RegistryState,
  name: TableName,
  given: string | undefined,
  act: CatalogAct,
): void {
  if (!given || folderKey(given) !== folderKey(usualLocation(state, name, act)) || !isTaken(state, given))
    return;
  throw catalogFailures.invalidOperation(
    `The table ${quote(fullName(name))} would lie in ${quote(given)}, and show the rows of another that lies there. Give it another location.`,
  );
}

/** A new table must not share the folder of a renamed one, nor find the files of a dropped one. */
function defaultLocation(
  state: RegistryState,
  table: TableName & { id: string; isCast: boolean },
  act: CatalogAct,
  survey: Survey | undefined,
): string | undefined {
  const location = usualLocation(state, table, act);
  if (location === undefined) return undefined;
  const isFilled = (survey?.(location, 0) ?? 'none') !== 'none';
  // On S3 a drop leaves the files. A table's own subject outlasts it, but of a cast table no trace stays.
  const mayBeFilled =
    localPathOf(location) === undefined &&
    (table.isCast || state.subjects.rows(tableSubject(table)).length > 0);
  return isTaken(state, location) || isFilled || mayBeFilled ? `${location}-${table.id}` : location;
}

/** The format that goes with the SerDe. Without one it is text, or Parquet where a subject can move the columns. */
function withMissingClasses(given: StorageDescriptor, { schema }: TableInput): StorageDescriptor {
  const format = given.serde.library ? formatOf(given) : schema && !schema.owned ? 'parquet' : 'text';
  if (!format) return given;
  const filled = withFormat(given, format);
  return { ...filled, serde: overlaid(filled.serde, given.serde) };
}

function newStorage(input: TableInput, type: TableType, locate: () => string | undefined): StorageDescriptor {
  const given = storageFrom(NO_STORAGE, input);
  if (type === 'VIRTUAL_VIEW') return given;
  const storage =
    given.inputFormat || input.parameters?.storage_handler ? given : withMissingClasses(given, input);
  return storage.location || formatOf(storage) === 'kafka' ? storage : { ...storage, location: locate() };
}

export function createTable(
  registry: Registry,
  input: TableInput,
  act: CatalogAct,
  { ifNotExists = false, survey }: { readonly ifNotExists?: boolean; readonly survey?: Survey } = {},
): Plan<Table> {
  const { state } = registry;
  const catalog = catalogOf(state);
  const name = nameFrom(registry, input, DEFAULT_DATABASE);
  const existing = catalog.table(name);
  if (existing && ifNotExists) return { records: [], reply: tableView(state, existing) };
  if (existing) throw alreadyExists(name);

  const stamps = { createdAt: act.timestamp, revision: nextRevision(state) };
  const id = idFrom(JSON.stringify([name, stamps]), (each) => !catalog.tables.has(each));
  const type = input.type ?? (input.storage?.location ? 'EXTERNAL_TABLE' : 'MANAGED_TABLE');
  const isCast = Boolean(input.schema && !input.schema.owned);
  const storage = newStorage(input, type, () => defaultLocation(state, { ...name, id, isCast }, act, survey));
  const partitionKeys = checkedPartitionKeys(input.partitionKeys ?? []);
  const managed = isManaged({ type, parameters: input.parameters ?? {} });
  if (managed) requireOwnFolder(state, name, input.storage?.location, act);
  const isOurs = managed && !input.storage?.location;
  const files = { contents: isOurs && !act.hasEngines ? 'none' : 'placed' };
  return inReportedSteps(state, (add) => {
    const source = chooseSchema(registry, add, { name, input, partitionKeys });
    const table = readTable(
      { ...input, ...name, id, type, storage, partitionKeys, files, ...source, ...stamps },
      '',
    );
    add({ records: [tableRecord(table)], reply: null, change: tableChange('table.created', table) });
    return tableView(state, table);
  });
}

function alteredKeys(state: RegistryState, old: StoredTable, input: TableInput) {
  const keys = checkedPartitionKeys(input.partitionKeys ?? old.partitionKeys);
  const catalog = catalogOf(state);
  if (sameShape(keys, old.partitionKeys)) return keys;
  if (catalog.partitions.of(old.id).size === 0 && catalog.marksOf(old).length === 0) return keys;
  throw catalogFailures.invalidOperation(
    `The partition keys of table ${quote(fullName(old))} cannot change while it has partitions or marks.`,
  );
}

/** Copies the table's own subject to its new name, and gives the function that re-points a reference to it. */
function followRename(state: RegistryState, add: AddStep, old: StoredTable, name: TableName) {
  const from = ownSubjectOf(old);
  const to = tableSubject(name);
  const moved = from && from !== to ? moveVersions(state, add, from, to) : undefined;
  return <T extends SchemaVersion>(schema: T | undefined): T | undefined =>
    schema && schema.subject === from ? { ...schema, ...moved?.get(schema.version) } : schema;
}

function rewriteLayouts(state: RegistryState, table: StoredTable, edit: (layout: Layout) => Layout) {
  return catalogOf(state)
    .layoutsOf(table)
    .flatMap((layout) => (sameJson(layout, edit(layout)) ? [] : layoutRecord(edit(layout))));
}

function notesAfter({ iceberg, parameters }: StoredTable, { parameters: given = parameters }: TableInput) {
  return (
    iceberg &&
    given[POINTER_PARAMETER] !== parameters[POINTER_PARAMETER] && { iceberg: { ...iceberg, moved: true } }
  );
}

interface AlterOptions extends GuardOptions {
  /** The same write replaces all of the table's files. */
  readonly replacesFiles?: boolean;
}

/** What the input leaves out stays. */
export function alterTable(
  registry: Registry,
  oldName: TableName,
  input: TableInput,
  { replacesFiles, ...options }: AlterOptions = {},
): Plan<Table> {
  const { state } = registry;
  const old = upToDate(state, requireTable(registry, oldName, 'write'));
  requireRevision(`The table ${quote(fullName(old))}`, old, input);
  const name = nameFrom(registry, input, old.database);
  const from = fullName(name) === fullName(old) ? undefined : fullName(old);
  if (from) rightsIn(registry).require('delete', tableSubject(old));
  if (from && catalogOf(state).table(name)) throw alreadyExists(name);
  const partitionKeys = alteredKeys(state, old, input);
  const storage = keepingCommit(old.storage, storageFrom(old.storage, input));

  return inReportedSteps(state, (add) => {
    const ownSubject = ownSubjectOf(old);
    const repoint = followRename(state, add, old, name);
    const choice = {
      name,
      input,
      partitionKeys,
      replacesFiles,
      old: { ...old, schema: repoint(old.schema) },
    };
    const { columns, schema } = chooseSchema(registry, add, choice, ownSubject);
    const { id, createdAt, revision } = old;
    const fixed = { ...name, id, createdAt, revision, partitionKeys, storage, columns, schema };
    const changed = readTable(
      { ...overlaid(old, input), ...fixed, files: old.files, ...notesAfter(old, input) },
      '',
    );
    const files = replacesFiles ? old.files : filesAfter(state, old, changed, options);
    const altered = readTable({ ...changed, files }, '');
    const version = schema && { subject: schema.subject, version: schema.version };
    const layouts = rewriteLayouts(state, old, (layout) =>
      options.cascade
        ? { ...layout, columns, schema: version }
        : { ...layout, schema: repoint(layout.schema) },
    );
    if (layouts.length === 0 && sameJson(changed, old)) return tableView(state, old);

    const table = { ...altered, revision: nextRevision(state, old) };
    const change = tableChange('table.altered', table, { from });
    add({ records: [tableRecord(table), ...layouts], reply: null, change });
    if (ownSubject && ownSubject !== schema?.subject) retireSubject(state, add, ownSubject);
    return tableView(state, table);
  });
}

/** The table's own record goes after its contents, so that a drop which stops halfway can be repeated. */
export function dropTable(registry: Registry, name: TableName): Plan<Table> {
  const { state } = registry;
  const catalog = catalogOf(state);
  const table = requireTable(registry, name, 'delete');
  const { id } = table;
  const records = [
    ...catalog.marksOf(table).flatMap((mark) => tombstones(state, 'mark', within(id, mark.name))),
    ...catalog.partitions
      .of(id)
      .sorted()
      .flatMap((each) => tombstones(state, 'partition', within(id, each.name))),
    ...catalog.layoutsOf(table).flatMap((layout) => tombstones(state, 'layout', within(id, layout.id))),
    ...tombstones(state, 'table', id),
  ];
  const reply = tableView(state, table);
  return inReportedSteps(state, (add) => {
    add({ records, reply, change: tableChange('table.dropped', table) });
    const ownSubject = ownSubjectOf(table);
    if (ownSubject) retireSubject(state, add, ownSubject);
    return reply;
  });
}
