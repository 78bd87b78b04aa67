// What was dropped or overwritten, and the way back.
import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import {
  CATALOG_CODES,
  decidesValues,
  fullName,
  homeOf,
  icebergKindOf,
  isCast,
  parseTableName,
  POINTER_PARAMETER,
} from '@schemalog/catalog';
import type { FileLayout, Table, TableInput, TableName } from '@schemalog/catalog';
import { isNotFound, orUndefined, RegistryError } from '@schemalog/client';
import type { RegistryClient } from '@schemalog/client';
import { dataFileName, noteOf, ownExtensionOf, store } from '@schemalog/warehouse';
import type { TrashedPart, TrashEntry, TrashRecord } from '@schemalog/warehouse';
import { settledHolders } from './commit/offer';
import { destinationOf } from './commit/destination';
import { publish } from './commit/publish';
import type { Shipment } from './commit/request';
import { removeStaging, stagingFolder } from './commit/staging';
import { withClient } from './connection';
import type { RegistryOption } from './connection';
import { TableError } from './errors';
import { presentNames, printMovedNote, readNote, spelled } from './file-notes';
import { fileFailure, isInWarehouse, trashesOf } from './folders';
import { layoutOf } from './stored-table';

const PARTS_PER_COMMIT = 1000;

export interface TrashItem {
  readonly id: string;
  readonly table: string;
  readonly cause: TrashRecord['cause'];
  readonly at: number;
  readonly expiresAt: number;
  readonly partitions: readonly string[];
  readonly folder: string;
}

export interface RestoreOptions extends RegistryOption {
  /** By default the table's newest entry. */
  readonly id?: string;
  /** Makes a new table of this name, and leaves the present one alone. */
  readonly as?: string;
}

interface Found {
  readonly entry: TrashEntry;
  readonly record: TrashRecord;
}

function itemOf({ entry: { id, expiresAt, folder }, record: { table, cause, at, parts } }: Found): TrashItem {
  const partitions = parts.flatMap(({ partition }) => partition?.name ?? []).sort();
  return { id, table: fullName(table), cause, at, expiresAt, partitions, folder };
}

/** The newest first. */
async function entriesOf(client: RegistryClient, name: TableName | undefined): Promise<Found[]> {
  const table = name && (await orUndefined(client.catalog.getTable(name)));
  const found: Found[] = [];
  for (const trash of await trashesOf(await client.catalog.getWarehouse(), table)) {
    for (const each of name ? [name] : await trash.tables()) {
      for (const entry of await trash.entriesOf(each)) {
        const record = entry.expiresAt > Date.now() ? await entry.read() : undefined;
        if (record) found.push({ entry, record });
      }
    }
  }
  return found.sort((a, b) => b.record.at - a.record.at);
}

/** What the trash holds of one table, or of all. The newest comes first. */
export function listTrash(name?: string, options: RegistryOption = {}): Promise<TrashItem[]> {
  return withClient(options, async (client) => {
    const found = await entriesOf(client, name === undefined ? undefined : tableNamed(name));
    return found.map(itemOf);
  }).catch((error: unknown) => {
    throw fileFailure('read', 'the trash', error);
  });
}

function tableNamed(text: string): TableName {
  try {
    return parseTableName(text);
  } catch (cause) {
    throw new TableError((cause as Error).message, { cause });
  }
}

/** Pinned, since the subject may have moved on to what its files do not suit. */
function definitionOf(table: Table): TableInput {
  const { schema, storage } = table;
  const pinned = schema && isCast(schema) ? { ...schema, follow: false } : null;
  return {
    ...table,
    schema: pinned,
    storage: { ...storage, location: homeOf(storage.location) },
    revision: undefined,
  };
}

/** Whoever may restore a table need not be allowed to create its database, if that is still there. */
async function provideDatabase({ catalog }: RegistryClient, { database }: TableName): Promise<void> {
  if (!(await orUndefined(catalog.getDatabase(database))))
    await catalog.createDatabase({ name: database }, { ifNotExists: true });
}

async function createAgain(client: RegistryClient, { table }: TrashRecord, name: TableName): Promise<Table> {
  const { catalog } = client;
  const warehouse = await catalog.getWarehouse();
  const isCopy = fullName(name) !== fullName(table);
  const home = homeOf(table.storage.location);
  const isPlacedAnew = isInWarehouse(warehouse, table) || (isCopy && warehouse.location !== undefined);
  const location = isPlacedAnew ? undefined : isCopy ? `${home}-${name.name}` : home;
  // Spark would go on reading the folder that this parameter names.
  const { path, ...others } = table.storage.serde.parameters;
  const serde = isCopy ? { ...table.storage.serde, parameters: others } : table.storage.serde;
  const input = { ...definitionOf(table), ...name, storage: { ...table.storage, serde, location } };
  if (!isCopy) await provideDatabase(client, name);
  return catalog.createTable(input).catch((error: unknown) => {
    if (isNotFound(error) && input.schema) return catalog.createTable({ ...input, schema: null });
    throw error;
  });
}

/** Puts back some of an entry's parts, in one commit. */
async function ship(
  client: RegistryClient,
  { entry, record }: Found,
  table: Table,
  parts: readonly TrashedPart[],
) {
  const isSame = table.createdAt === record.table.createdAt;
  // Rows that a later table of the name has got are not ours to replace.
  const mode = isSame ? 'overwrite' : 'create';
  const staging = stagingFolder(table);
  const older = new Map<string, FileLayout>();

  async function noteAnew(file: string, layout: FileLayout): Promise<string> {
    const note = await readNote(file);
    if (!note) return file;
    const names = presentNames(note, record.table);
    const columns = spelled(note.columns).map(({ name, type }, index) => ({
      name: names?.[index] ?? name,
      type,
    }));
    // It may hold dropped columns, which the table must go on knowing of.
    if (
      columns.length > layout.columns.length &&
      new Set(columns.map(({ name }) => name)).size === columns.length
    )
      older.set(JSON.stringify(columns), { ...layout, columns });
    const staged = join(staging, dataFileName(randomUUID(), 0, ownExtensionOf(file)!));
    await store.writeText(noteOf(staged), printMovedNote(note, record.table, table));
    await store.share(file, staged);
    return staged;
  }

  try {
    await store.makeFolder(staging);
    const shipments: Shipment[] = [];
    for (const { partition, path } of parts) {
      const destination = await destinationOf(client, table, partition?.values ?? [], mode, {
        keepsLayout: false,
      });
      const [folder, layout] = [
        entry.pathOf(path!),
        { ...layoutOf(record.table, partition ?? record.table), tableColumns: record.table.columns },
      ];
      const files: string[] = [];
      for (const name of (await store.visibleNames(folder)) ?? [])
        files.push(await noteAnew(join(folder, name), layout));
      const own = Object.entries(partition?.parameters ?? {}).filter(([name]) => decidesValues(name));
      shipments.push({ destination, files, layout, parameters: partition && Object.fromEntries(own) });
    }
    const alteration =
      isSame && record.cause === 'altered'
        ? { ...definitionOf(record.table), revision: table.revision }
        : undefined;
    await publish(client, { table, shipments, staging, alteration, olderLayouts: [...older.values()] });
  } finally {
    await removeStaging(staging);
  }
}

async function restoreInto(client: RegistryClient, found: Found, name: TableName): Promise<void> {
  const { catalog } = client;
  const { parts, cause } = found.record;
  const moved = parts.filter(({ path }) => path !== undefined);
  const size = cause === 'altered' ? moved.length : PARTS_PER_COMMIT;
  for (let start = 0; start < moved.length; start += size)
    await ship(client, found, await catalog.getTable(name), moved.slice(start, start + size));
  const elsewhere = parts.flatMap(({ partition, path }) =>
    partition && path === undefined ? [{ ...partition, revision: undefined }] : [],
  );
  await catalog.addPartitions(name, elsewhere, { ifNotExists: true });
}

/** Its metadata names every file by its whole path, so the folder goes back where it was. */
async function restoreIceberg(
  client: RegistryClient,
  { entry, record: { table } }: Found,
  name: TableName,
): Promise<void> {
  const { catalog } = client;
  const home = store.pathOf(table.storage.location)!;
  if (await orUndefined(catalog.getTable(name)))
    throw new TableError(
      `${fullName(name)} exists. To restore the files as a new table, give it another name with --as.`,
    );
  await provideDatabase(client, name);
  // An earlier try may have moved it, and not got further.
  if (await store.exists(entry.pathOf(''))) {
    if (await store.exists(home)) throw new TableError(`${home} is in the way. Move or delete it first.`);
    await store.makeFolder(dirname(home));
    await store.move(entry.pathOf(''), home);
  }
  const registration = { name: name.name, 'metadata-location': table.parameters[POINTER_PARAMETER] };
  await client.request({
    method: 'POST',
    path: `/iceberg/v1/namespaces/${name.database}/register`,
    body: registration,
  });
}

const isMisread = (error: unknown) =>
  error instanceof RegistryError && error.code === CATALOG_CODES.wouldMisread;

async function restore(client: RegistryClient, text: string, { id, as }: RestoreOptions): Promise<TrashItem> {
  const { catalog } = client;
  const source = tableNamed(text);
  const present = await orUndefined(catalog.getTable(source));
  // A write that was killed may not have got its old files to the trash yet.
  if (present) await settledHolders(client, present);
  const found = (await entriesOf(client, source)).find(({ entry }) => id === undefined || entry.id === id);
  if (!found)
    throw new TableError(
      `The trash has ${id === undefined ? 'nothing' : `no entry ${id}`} of ${fullName(source)}.`,
    );
  const name = as === undefined ? source : tableNamed(as);
  if (icebergKindOf(found.record.table)) {
    await restoreIceberg(client, found, name);
    await found.entry.remove();
    return itemOf(found);
  }
  const isNew = as !== undefined || !present;
  const { table: was, cause } = found.record;
  if (isNew) await createAgain(client, found.record, name);
  try {
    const keysOf = ({ partitionKeys }: Table) => partitionKeys.map((key) => key.name).join();
    if (!isNew && keysOf(present) !== keysOf(was))
      throw new TableError(`${fullName(name)} has other partition keys now.`);
    await restoreInto(client, found, name);
  } catch (error) {
    const isRefusal =
      error instanceof TableError || (error instanceof RegistryError && !error.outcomeUnknown);
    if (!isRefusal) throw error;
    if (isNew) await catalog.dropTable(name).catch(() => {});
    if (isNew) throw error;
    const reason = error.message.replace(/ Choose append or overwrite.*/, '');
    throw new TableError(`${reason} To restore the files as a new table, give it another name with --as.`, {
      cause: error,
    });
  }
  if (was.schema?.follow && (isNew || cause === 'altered')) {
    await catalog
      .alterTable(name, (table) => ({
        ...table,
        schema: isCast(table.schema) ? { ...table.schema!, follow: true } : undefined,
      }))
      .catch((error: unknown) => {
        if (!isMisread(error)) throw error;
      });
  }
  await found.entry.remove();
  return itemOf(found);
}

/** Brings back an entry of the trash, and its table if that was dropped. The files that it replaces go to the trash. */
export function restoreTable(name: string, options: RestoreOptions = {}): Promise<TrashItem> {
  return withClient(options, (client) => restore(client, name, options)).catch((error: unknown) => {
    throw fileFailure('write', name, error);
  });
}
