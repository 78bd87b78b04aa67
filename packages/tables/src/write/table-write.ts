// One write to a table: rows are staged, and only a commit shows them.
import { fullName } from '@schemalog/catalog';
import type { Table, TableInput } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import { isOnS3, openFileStore } from '@schemalog/warehouse';
import type { FileStore } from '@schemalog/warehouse';
import { destinationOnS3, publishOnS3 } from '../commit/objects';
import { destinationOf, WRITE_MODES } from '../commit/destination';
import type { Destination, WriteMode } from '../commit/destination';
import { publish } from '../commit/publish';
import { removeStaging, stagingFolder } from '../commit/staging';
import { withClient } from '../connection';
import { withNulls } from '../conversion/accept';
import { timeNotation } from '../conversion/time-text';
import type { TimeNotation } from '../conversion/time-text';
import type { Column } from '../driver';
import { at, DataError, TableError } from '../errors';
import type { Place } from '../errors';
import { fileFailure } from '../folders';
import {
  isIceberg,
  isTopic,
  partitionValue,
  requirePlain,
  storageOf,
  typed,
  valuesOfKeys,
} from '../stored-table';
import type { PartitionValues } from '../stored-table';
import type { Value } from '../values';
import { roughBytes } from './rough-bytes';
import { noRows } from './row-sink';
import type { InputRow, RowSink, WriteOptions, WriteResult } from './row-sink';
import { Target } from './target';

/** So that a commit is one batch in the log. */
export const MAX_PARTITIONS = 1000;
const MAX_OPEN_FILES = 32;
/** A columnar writer holds its rows back, so the files beside the one in use end once they may hold this much. */
const MAX_OPEN_BYTES = 128 * 2 ** 20;
const MAX_FILES_PER_PARTITION = 5;
const FORMATS_OF_CLOCKS = new Set<string | undefined>(['text', 'csv', 'json']);

interface Settings extends WriteOptions {
  readonly mode: WriteMode;
  /** Makes the table what the write takes it for, in the same commit. */
  readonly alteration?: TableInput;
  readonly maxPartitions?: number;
}

/** How the times that a table is given as text are read. */
export function writtenTimes(table: Table): TimeNotation {
  const keepsInstants = !FORMATS_OF_CLOCKS.has(table.storageFormat);
  return { ...timeNotation(storageOf(table, table).parameters), keepsInstants };
}

export class TableWrite implements RowSink {
  /** The table's columns and then its partition keys. */
  readonly columns: readonly Column[];
  /** The table's. */
  readonly parameters: ReadonlyMap<string, string>;
  readonly times: TimeNotation;
  private readonly given: readonly (string | undefined)[];
  private readonly targets = new Map<string, Target>();
  /** Those with an open file, the least recently used first, and how many bytes it has been given. */
  private readonly writing = new Map<Target, number>();
  private readonly maxPartitions: number;
  private readonly staging: string;
  /** For a table on S3. */
  private readonly objects: FileStore | undefined;
  private rowCount = 0;
  private fileCount = 0;

  private constructor(
    private readonly client: RegistryClient,
    private readonly table: Table,
    partition: PartitionValues,
    private readonly options: Settings,
  ) {
    if (isTopic(table))
      throw new TableError(`${fullName(table)} is a topic. Write to it with schemalog produce.`);
    this.columns = typed([...table.columns, ...table.partitionKeys]);
    this.parameters = storageOf(table, table).parameters;
    this.times = writtenTimes(table);
    this.given = valuesOfKeys(table, partition);
    this.maxPartitions = Math.max(MAX_PARTITIONS, options.maxPartitions ?? 0);
    this.objects = isOnS3(table.storage.location) ? openFileStore(options.s3) : undefined;
    this.staging = stagingFolder(table);
  }

  /** Commits once `fill` has added all rows. However it ends, nothing is left staged. */
  static async run(
    name: string,
    partition: PartitionValues,
    { mode = 'create', ...options }: WriteOptions,
    fill: (sink: RowSink) => Promise<void>,
  ): Promise<WriteResult> {
    if (!WRITE_MODES.includes(mode))
      throw new TableError(`The mode must be one of ${WRITE_MODES.join(', ')}.`);
    return withClient(options, async (client, files) => {
      const table = await client.catalog.getTable(name);
      if (!isIceberg(table))
        return TableWrite.into(client, requirePlain(table), partition, { ...options, mode }, fill);
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- other tables must not pay for loading it
      const { writeIceberg } = require('./iceberg-write') as typeof import('./iceberg-write');
      return writeIceberg({ client, files }, table, partition, { ...options, mode }, fill).catch(
        (error: unknown) => {
          throw fileFailure('write', fullName(table), error);
        },
      );
    });
  }

  static async into(
    client: RegistryClient,
    table: Table,
    partition: PartitionValues,
    settings: Settings,
    fill: (write: TableWrite) => Promise<void>,
  ): Promise<WriteResult> {
    const write = new TableWrite(client, table, partition, settings);
    try {
      // What is wrong with a known destination is said before any row is read.
      if (!write.given.includes(undefined)) await write.open(write.given as string[]);
      await fill(write);
      return await write.commit();
    } catch (error) {
      throw fileFailure('write', fullName(table), error);
    } finally {
      for (const target of write.targets.values()) await target.abandon();
      await removeStaging(write.staging);
      write.objects?.close();
    }
  }

  /** Makes a partition part of the write, even if it gets no rows. */
  async open(values: readonly string[]): Promise<Destination> {
    const target = await this.targetOf(values);
    await this.writeTo(target, []);
    return target.destination;
  }

  /** For a partition that gets no more rows. */
  async close(values: readonly string[]): Promise<void> {
    const target = await this.targetOf(values);
    this.writing.delete(target);
    await target.endFile();
  }

  async add(rows: InputRow[], placeOf: (index: number) => Place): Promise<void> {
    for (const { values, indexes } of this.byPartition(rows, placeOf)) {
      const own = indexes.map((index) => rows[index] as Value[]);
      await this.addTo(values, own, (index) => placeOf(indexes[index]!));
    }
  }

  /** The same, for rows of one partition, without its keys. */
  async addTo(values: readonly string[], rows: Value[][], placeOf: (index: number) => Place): Promise<void> {
    this.options.signal?.throwIfAborted();
    const target = await this.targetOf(values);
    try {
      await this.writeTo(target, rows);
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      const { row, ...place } = error.place;
      throw new DataError(error.problem, row === undefined ? place : { ...place, ...placeOf(row - 1) });
    }
    this.rowCount += rows.length;
  }

  /** Also cuts the keys off each row, and fills its holes. */
  private byPartition(rows: InputRow[], placeOf: (index: number) => Place) {
    const width = this.table.columns.length;
    const groups = new Map<string, { values: string[]; indexes: number[] }>();
    let previous: { keys: InputRow; indexes: number[] } | undefined;
    rows.forEach((row, index) => {
      if (!previous || this.given.some((_, key) => row[width + key] !== previous!.keys[key])) {
        const keys = row.slice(width);
        const values = this.valuesOf(keys, placeOf(index));
        const id = JSON.stringify(values);
        if (!groups.has(id)) groups.set(id, { values, indexes: [] });
        previous = { keys, indexes: groups.get(id)!.indexes };
      }
      previous.indexes.push(index);
      row.length = width;
      withNulls(row);
    });
    return groups.values();
  }

  private valuesOf(keys: InputRow, place: Place): string[] {
    return this.table.partitionKeys.map((key, index) => {
      const [given, own] = [this.given[index], keys[index]];
      const value = own === undefined ? given : partitionValue(key, own);
      if (value !== undefined && (given ?? value) === value) return value;
      const problem =
        value === undefined
          ? 'this partition key has no value. Name the partition, or give the key in every row'
          : `the row belongs to ${JSON.stringify(value)}, but the write is for ${JSON.stringify(given)}`;
      throw at(place, new DataError(problem, { column: key.name }));
    });
  }

  private async targetOf(values: readonly string[]): Promise<Target> {
    const id = JSON.stringify(values);
    let target = this.targets.get(id);
    if (target) return target;
    const { client, table, options, maxPartitions, objects } = this;
    if (this.targets.size === maxPartitions)
      throw new TableError(`One write can reach ${maxPartitions} partitions.`);
    target = new Target(
      table,
      await (objects
        ? destinationOnS3(client, objects, table, values, options.mode)
        : destinationOf(client, table, values, options.mode)),
      this.staging,
      options.drivers,
    );
    this.targets.set(id, target);
    return target;
  }

  private async writeTo(target: Target, rows: Value[][]): Promise<void> {
    const { writing } = this;
    const earlierBytes = writing.get(target) ?? 0;
    const maxFiles = this.maxPartitions * MAX_FILES_PER_PARTITION;
    if (!writing.delete(target) && ++this.fileCount > maxFiles) {
      throw new TableError(`The rows would make over ${maxFiles} files. Sort them by their partition keys.`);
    }
    let otherBytes = [...writing.values()].reduce((sum, bytes) => sum + bytes, 0);
    for (const [oldest, bytes] of writing) {
      if (writing.size < MAX_OPEN_FILES && otherBytes <= MAX_OPEN_BYTES) break;
      writing.delete(oldest);
      otherBytes -= bytes;
      await oldest.endFile();
    }
    writing.set(target, earlierBytes + (this.given.includes(undefined) ? roughBytes(rows) : 0));
    await target.write(rows);
  }

  private async commit(): Promise<WriteResult> {
    for (const target of this.writing.keys()) await target.endFile();
    // Ctrl-C in a pipeline also ends the input, which must not pass for all of it.
    this.options.signal?.throwIfAborted();
    if (this.rowCount === 0 && !this.options.allowEmpty) throw noRows();
    const { client, table, staging, options } = this;
    const shipments = [...this.targets.values()].map(({ shipment }) => shipment);
    if (this.objects) await publishOnS3(client, this.objects, table, shipments);
    else await publish(client, { table, shipments, staging, alteration: options.alteration });
    return {
      rows: this.rowCount,
      partitions: shipments.flatMap(({ destination }) => destination.name || []),
    };
  }
}
