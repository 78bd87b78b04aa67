// A table's files as rows of its present columns.
import { DEFAULT_PARTITION, isCast, printHiveType } from '@schemalog/catalog';
import type { HiveType, Table } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import { openFileStore, store } from '@schemalog/warehouse';
import type { DataFile, FileStore } from '@schemalog/warehouse';
import { textParser } from '../conversion/accept';
import { converter, matchColumns, named, unchanged } from '../conversion/convert';
import type { Converter, Evolution } from '../conversion/convert';
import type { Batch, Column, Driver, ReadRequest, Storage } from '../driver';
import { cutShort } from '../drivers/binary/faults';
import { at, TableError } from '../errors';
import { presentNames, readNote, spelled, storageAsWritten } from '../file-notes';
import { fileFailure, folderOf } from '../folders';
import { readLocally } from '../local-copy';
import type { LocalFile } from '../local-copy';
import { driverFor, storageOf, typed } from '../stored-table';
import type { Value } from '../values';
import { skipOrThrow } from './options';
import type { ReadOptions } from './options';
import { findMoved } from './snapshot';
import type { ListedPart } from './snapshot';

const MAX_MOVES = 3;

/** Files that are stored alike. */
interface Layout {
  readonly storage: Storage;
  readonly driver: Driver;
  /** How its columns are found among the table's present ones. */
  readonly matching: Driver['matchColumnsBy'];
  readonly evolution?: Evolution;
  /** What its columns are called now, where that is known and need not be matched. */
  readonly names?: readonly (string | undefined)[];
}

/** How the stored columns of a layout become the selected ones. */
class Resolution {
  readonly storage: Storage;
  readonly wanted: number[];
  /** For each selected column, its place among the wanted ones, or -1. */
  private readonly sources: number[];
  /** For each selected column that is newer than the layout, its default. */
  private readonly defaults: ((() => Value) | undefined)[];

  constructor(
    private readonly layout: Layout,
    present: readonly Column[],
    private readonly selected: readonly Column[],
    /** The partition's values, by key. */
    private readonly constants: ReadonlyMap<string, Value>,
  ) {
    const { storage: stored, driver, matching, evolution, names } = layout;
    const known = names && new Map(names.map((name, index) => [name, index]));
    const matches = known
      ? present.map(({ name }) => known.get(name) ?? -1)
      : matchColumns(stored.columns, present, matching, evolution);
    const newer = present.filter((_, index) => matches[index] === -1);
    const storedNames = new Set(stored.columns.map(({ name }) => name));
    // An engine may have put a new column into an old partition's files, and a file that names its columns says so.
    const added = driver.matchColumnsBy === 'name' ? newer.filter(({ name }) => !storedNames.has(name)) : [];
    this.storage = { ...stored, columns: [...stored.columns, ...added] };
    const places = new Map(present.map(({ name }, index) => [name, matches[index]!]));
    added.forEach(({ name }, index) => places.set(name, stored.columns.length + index));
    const indexes = selected.map(({ name }) => places.get(name) ?? -1);
    this.wanted = indexes.filter((index) => index !== -1).sort((a, b) => a - b);
    this.sources = indexes.map((index) => this.wanted.indexOf(index));
    this.defaults = selected.map((column) =>
      newer.some(({ name }) => name === column.name) ? evolution?.defaultOf(column) : undefined,
    );
  }

  /** For rows whose values have these types. */
  rowConverter(types: readonly HiveType[] | undefined): (row: Value[]) => Value[] {
    const { selected, sources, wanted, storage, constants, defaults } = this;
    const { matching, evolution } = this.layout;
    const fixed = selected.map(({ name }) => constants.get(name) ?? null);
    const converters = selected.map(({ name, type }, index): Converter => {
      const source = sources[index]!;
      const from = types?.[source] ?? storage.columns[wanted[source] ?? -1]?.type;
      const convert = from
        ? named(name, converter(from, type, matching, evolution?.within(name)))
        : unchanged;
      const makeDefault = defaults[index];
      return makeDefault ? (value) => convert(value) ?? makeDefault() : convert;
    });
    const isAsStored = sources.every((source, index) => source === index && converters[index] === unchanged);
    if (isAsStored) return (row) => row;
    return (row) =>
      sources.map((source, index) => converters[index]!(source === -1 ? fixed[index]! : row[source]!));
  }
}

async function* resolved(batches: AsyncIterable<Batch>, resolution: Resolution): AsyncGenerator<Value[][]> {
  let [typesSeen, convert] = ['', resolution.rowConverter(undefined)];
  let rowNumber = 0;
  for await (const { rows, types } of batches) {
    const spelling = types?.map(printHiveType).join() ?? '';
    if (spelling !== typesSeen) [typesSeen, convert] = [spelling, resolution.rowConverter(types)];
    try {
      for (let index = 0; index < rows.length; index++, rowNumber++) rows[index] = convert(rows[index]!);
    } catch (error) {
      throw at({ row: rowNumber + 1 }, error);
    }
    yield rows;
  }
}

function keyValues(table: Table, values: readonly string[]): Map<string, Value> {
  return new Map(
    typed(table.partitionKeys).map(({ name, type }, index) => {
      const text = values[index] ?? DEFAULT_PARTITION;
      return [name, text === DEFAULT_PARTITION ? null : textParser(type)(text)];
    }),
  );
}

/** What a file that does not tell its columns may have been written with. */
function formerWidths({
  schema,
  columnHistory = [],
}: Table): Pick<ReadRequest, 'mayLackColumns' | 'mayHaveMoreColumns'> {
  const hasChanged = (schema?.version ?? 1) > 1;
  const hasDropped = columnHistory.some(({ renamedTo }) => renamedTo === undefined);
  return { mayLackColumns: hasChanged, mayHaveMoreColumns: hasDropped || (hasChanged && isCast(schema)) };
}

/** The aliases and defaults of the Avro schema that a table is cast over. */
export async function evolutionOf(client: RegistryClient, { schema }: Table): Promise<Evolution | undefined> {
  if (!schema || schema.owned) return undefined;
  const cast = await client.getVersion(schema.subject, schema.version, { format: 'resolved' });
  if ((cast.schemaType ?? 'AVRO') !== 'AVRO') return undefined;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- other tables must not pay for loading Avro
  const { avroEvolution } = require('./avro-evolution') as typeof import('./avro-evolution');
  return avroEvolution(cast.schema);
}

/** Reads the files of one table, each by the layout that it was written with. */
export class FileRows {
  private readonly present: readonly Column[];
  private evolution: Promise<Evolution | undefined> | undefined;

  constructor(
    private readonly client: RegistryClient,
    private readonly table: Table,
    private readonly selected: readonly Column[],
    private readonly options: ReadOptions,
    private readonly objects: FileStore = openFileStore(),
  ) {
    this.present = typed(table.columns);
  }

  async *of(part: ListedPart): AsyncGenerator<Value[][]> {
    const { table, options } = this;
    const { partition, label } = part;
    const storage = storageOf(table, partition ?? table);
    const driver = driverFor(storage, label, options.drivers);
    const constants = keyValues(table, partition?.values ?? []);
    const files = part.files();
    // A new table has no folder yet. A partition without one may have lost its rows, or have them on another machine.
    if (partition && !files)
      skipOrThrow(
        options,
        new TableError(`${label} is at ${folderOf(partition.storage, label)}, which does not exist.`),
      );
    for (const file of files ?? []) {
      yield* this.wherever(part, file, async (path) => {
        const note = await readNote(path, this.objects);
        if (file.sizeBytes < (note?.sizeBytes ?? 0)) throw cutShort();
        const written = storageAsWritten(path, note, storage, driver);
        const cast = note?.cast ?? isCast(partition?.schema ?? table.schema);
        const layout = await this.layoutOf(written, driverFor(written, path, options.drivers), cast);
        const resolution = new Resolution(
          { ...layout, names: presentNames(note, table) },
          this.present,
          this.selected,
          constants,
        );
        const onBadRow = (error: unknown) => skipOrThrow(options, at({ file: path }, error));
        const widths = note ? {} : formerWidths(table);
        const request = { ...resolution.storage, wanted: resolution.wanted, ...widths, onBadRow };
        const read = (local: LocalFile) => layout.driver.read({ ...request, ...local });
        return resolved(
          readLocally(this.objects, { ...file, path }, layout.driver.fetchesRanges, read),
          resolution,
        );
      });
    }
  }

  /** A write may move the file at any time until it is open. */
  private async *wherever(
    part: ListedPart,
    file: DataFile,
    read: (path: string) => Promise<AsyncIterable<Value[][]>>,
  ): AsyncGenerator<Value[][]> {
    for (let [path, moves, isOpen] = [file.path, 0, false]; ; moves++) {
      try {
        for await (const rows of await read(path)) {
          isOpen = true;
          yield rows;
        }
        return;
      } catch (error) {
        const mayHaveMoved = store.isMissing(error) && !isOpen && moves < MAX_MOVES;
        const moved = mayHaveMoved ? await findMoved(this.client, this.table, part, file) : undefined;
        if (moved === undefined) throw fileFailure('read', path, at({ file: path }, error));
        path = moved;
      }
    }
  }

  /** A subject's versions add, drop and move fields anywhere, so only their names say which is which. */
  private async layoutOf(storage: Storage, driver: Driver, isFromSubject: boolean): Promise<Layout> {
    if (!isFromSubject) return { storage, driver, matching: driver.matchColumnsBy };
    const isOlder = JSON.stringify(spelled(storage.columns)) !== JSON.stringify(spelled(this.present));
    const evolution = isOlder ? await (this.evolution ??= evolutionOf(this.client, this.table)) : undefined;
    return { storage, driver, matching: 'name', evolution };
  }
}
