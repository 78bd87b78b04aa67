// One write to an Iceberg table: its files are part of nothing until one commit names them.
import type { Table } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import type { FileStore } from '@schemalog/warehouse';
import { alreadyThere } from '../commit/destination';
import type { WriteMode } from '../commit/destination';
import { acceptor } from '../conversion/accept';
import { timeNotation } from '../conversion/time-text';
import type { TimeNotation } from '../conversion/time-text';
import type { Column } from '../driver';
import { MAX_WRITTEN_ROW_BYTES, requireWithin } from '../drivers/binary/limits';
import { at, below, DataError, TableError } from '../errors';
import type { Place } from '../errors';
import { commitChange } from '../iceberg/commit';
import { DataFiles } from '../iceberg/data-files';
import type { Datum } from '../iceberg/datum';
import { CONTENT, readManifest } from '../iceberg/manifests';
import type { ManifestFile } from '../iceberg/manifests';
import { partitioner, printTuple, tupleKey } from '../iceberg/partitioning';
import type { Tuple } from '../iceberg/partitioning';
import { columnsOf } from '../iceberg/scan';
import { IcebergTable } from '../iceberg/table';
import { boundToItself, cutsNanosIn, rowMaker, valueMaker } from '../iceberg/to-datum';
import { typed } from '../stored-table';
import type { PartitionValues } from '../stored-table';
import type { Value } from '../values';
import { roughBytes } from './rough-bytes';
import { noRows } from './row-sink';
import type { InputRow, RowSink, WriteOptions, WriteResult } from './row-sink';

/** Their statistics are held until the commit. */
const MAX_FILES = 10_000;

class IcebergWrite implements RowSink {
  readonly columns: readonly Column[];
  readonly parameters: ReadonlyMap<string, string>;
  readonly times: TimeNotation;
  /** By column: the partition that the write is for. */
  private readonly given = new Map<number, { value: Value; datum: Datum }>();
  private readonly makeRow;

  constructor(
    private readonly table: IcebergTable,
    private readonly files: DataFiles,
    partition: PartitionValues,
    private readonly options: WriteOptions & { readonly mode: WriteMode },
  ) {
    const { schema, fields } = files.layout;
    const bound = boundToItself(schema);
    this.columns = typed(columnsOf(files.layout));
    this.parameters = new Map(Object.entries(table.metadata.properties));
    this.times = timeNotation(this.parameters);
    const cutsNanos = cutsNanosIn(table.metadata);
    this.makeRow = rowMaker(schema, bound, cutsNanos);

    const keys = fields
      .filter(({ transform, path }) => transform === 'identity' && path.length === 1)
      .map(({ path }) => path[0]!);
    for (const [name, text] of Object.entries(partition)) {
      const index = keys.find((key) => this.columns[key]!.name === name.toLowerCase());
      if (index === undefined) {
        const names = keys.map((key) => this.columns[key]!.name).join(', ') || 'none';
        throw new TableError(
          `${table.label} is not partitioned by the values of ${JSON.stringify(name)}. Such columns: ${names}.`,
        );
      }
      try {
        const value = text === '' ? null : acceptor(this.columns[index]!.type, { times: this.times })(text);
        this.given.set(index, {
          value,
          datum: value === null ? null : valueMaker(bound[index]!, cutsNanos)(value as never),
        });
      } catch (error) {
        throw below(name, error);
      }
    }
  }

  async add(rows: InputRow[], placeOf: (index: number) => Place): Promise<void> {
    this.options.signal?.throwIfAborted();
    for (const [index, row] of rows.entries()) {
      let isFull;
      try {
        requireWithin('the row', roughBytes(row as Value[]), MAX_WRITTEN_ROW_BYTES);
        isFull = this.files.add(this.completed(row));
      } catch (error) {
        throw at(placeOf(index), error);
      }
      if (isFull) await this.files.makeRoom();
      if (this.files.fileCount > MAX_FILES)
        throw new TableError(
          `The rows would make over ${MAX_FILES} files. Sort them by partition, or write fewer at once.`,
        );
    }
    if (this.files.settle()) await this.files.makeRoom();
  }

  async commit(): Promise<WriteResult> {
    const { table, options } = this;
    const { layout, rowCount } = this.files;
    // Ctrl-C in a pipeline also ends the input, which must not pass for all of it.
    options.signal?.throwIfAborted();
    if (rowCount === 0 && !options.allowEmpty) throw noRows();
    const files = await this.files.finish();
    const tuples = [...this.namedPartition(), ...files.map((file) => file.partition)];
    const partitions = new Map(tuples.map((tuple) => [tupleKey(tuple), printTuple(layout.fields, tuple)]));
    const prepare = async (_: unknown, manifests: readonly ManifestFile[]) => {
      options.signal?.throwIfAborted();
      return options.mode === 'append' ? {} : { removes: await this.replaced(manifests, partitions) };
    };
    await commitChange(table, { layout, files, prepare });
    return { rows: rowCount, partitions: [...partitions.values()].filter(Boolean) };
  }

  private completed(row: InputRow): Datum[] {
    for (const [index, { value }] of this.given) if (row[index] === undefined) row[index] = value;
    const datums = this.makeRow(row);
    for (const [index, { datum }] of this.given) {
      const [own, wanted] = [datums[index], datum].map((each) => tupleKey([each] as Tuple));
      if (own !== wanted)
        throw new DataError('the row belongs to another partition than the write is for', {
          column: this.columns[index]!.name,
        });
    }
    return datums;
  }

  /** It is part of the write even if it gets no rows. */
  private namedPartition(): Tuple[] {
    const { fields } = this.files.layout;
    if (!fields.every(({ transform, path }) => transform === 'void' || this.given.has(path[0]!))) return [];
    return [partitioner(fields)(this.columns.map((_, index) => this.given.get(index)?.datum ?? null))];
  }

  /** The files that these partitions have. */
  private async replaced(manifests: readonly ManifestFile[], partitions: ReadonlyMap<string, string>) {
    const { table } = this;
    const { spec, fields } = this.files.layout;
    const isWhole = fields.every(({ transform }) => transform === 'void');
    const removes = new Map<string, Set<string>>();
    for (const manifest of manifests.filter(({ content }) => content === CONTENT.data)) {
      if (!isWhole && manifest.partition_spec_id !== spec['spec-id'])
        throw table.refusal('has files of an earlier partition spec, so it can only be appended to');
      const entries = await readManifest(table.files, manifest, table.layoutOf(manifest).fields);
      const held = entries
        .map((entry) => entry.data_file)
        .filter((file) => isWhole || partitions.has(tupleKey(file.partition)));
      if (held.length === 0) continue;
      removes.set(manifest.manifest_path, new Set(held.map((file) => file.file_path)));
      if (this.options.mode === 'overwrite') continue;
      const label = isWhole
        ? table.label
        : `The partition ${printTuple(fields, held[0]!.partition)} of ${table.label}`;
      throw alreadyThere(`${label} has rows already`);
    }
    return removes;
  }
}

export async function writeIceberg(
  { client, files: store }: { readonly client: RegistryClient; readonly files: FileStore },
  described: Table,
  partition: PartitionValues,
  options: WriteOptions & { readonly mode: WriteMode },
  fill: (sink: RowSink) => Promise<void>,
): Promise<WriteResult> {
  const table = await IcebergTable.load(client, store, described);
  const files = await DataFiles.start(table);
  try {
    const write = new IcebergWrite(table, files, partition, options);
    await fill(write);
    return await write.commit();
  } finally {
    await files.abandon();
  }
}
