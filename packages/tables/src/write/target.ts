// The rows of one partition, as files that nobody sees yet.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { fullName, isCast } from '@schemalog/catalog';
import type { Table } from '@schemalog/catalog';
import { dataFileName, noteOf, store } from '@schemalog/warehouse';
import type { NewFile } from '@schemalog/warehouse';
import type { Destination } from '../commit/destination';
import type { Shipment } from '../commit/request';
import type { Driver, FileWriter, Storage } from '../driver';
import { TableError } from '../errors';
import { earlierDriverOf, printNote } from '../file-notes';
import { driverFor, layoutOf, storageOf } from '../stored-table';
import type { Part } from '../stored-table';
import type { Value } from '../values';

const FORMATS_OF_BLOCKS = new Set(['avro', 'rcfile']);

export class Target {
  private readonly part: Part;
  private readonly storage: Storage;
  private readonly driver: Driver;
  private readonly files: string[] = [];
  private open:
    { readonly path: string; readonly file: NewFile; writer?: FileWriter; hasRows?: boolean } | undefined;

  constructor(
    private readonly table: Table,
    readonly destination: Destination,
    private readonly staging: string,
    drivers: readonly Driver[] | undefined,
  ) {
    const { label, name, appends, holder, held } = destination;
    this.part = appends && name !== '' ? holder! : table;
    if ((this.part.storage.bucketCount ?? 0) > 0)
      throw new TableError(`${label} is bucketed. Write it with an engine such as Spark or Trino.`);
    this.storage = storageOf(table, this.part);
    this.driver = driverFor(this.storage, label, drivers);
    // Engines read all files of a folder in one format.
    const earlier = appends && held.map((file) => earlierDriverOf(file, this.driver)).find(Boolean);
    if (!earlier) return;
    throw new TableError(
      `${label} has ${earlier.name} files, so ${this.driver.name} cannot be appended. First run: schemalog table rewrite ${fullName(table)}`,
    );
  }

  get shipment(): Shipment {
    return { destination: this.destination, files: this.files, layout: layoutOf(this.table, this.part) };
  }

  async write(rows: readonly (readonly Value[])[]): Promise<void> {
    const writer = this.open?.writer ?? (await this.startFile());
    if (rows.length === 0) return;
    this.open!.hasRows = true;
    await writer.write(rows);
  }

  /** More rows go to a new file. */
  async endFile(): Promise<void> {
    const { open } = this;
    if (!open) return;
    await open.writer?.finish();
    this.open = undefined;
    await open.file.finish();
    if (!open.hasRows) return;
    const { driver, storage, table } = this;
    const sizeBytes = FORMATS_OF_BLOCKS.has(driver.name)
      ? (await store.describe(open.path))?.sizeBytes
      : undefined;
    const about = { table: table.createdAt, revision: table.revision, cast: isCast(table.schema), sizeBytes };
    await store.writeText(noteOf(open.path), printNote(storage, about));
    this.files.push(open.path);
  }

  async abandon(): Promise<void> {
    await this.open?.file.abandon();
  }

  private async startFile(): Promise<FileWriter> {
    const { driver, storage, staging } = this;
    await store.makeFolder(staging);
    const path = join(staging, dataFileName(randomUUID(), 0, driver.extension));
    const file = await store.createFile(path);
    this.open = { path, file };
    return (this.open.writer = await driver.write({ ...storage, append: (bytes) => file.append(bytes) }));
  }
}
