// Metadata files, which the server reads and writes only under the roots that the operator has named.
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { locationUnder } from '@schemalog/catalog';
import type { Kind, Metadata } from '@schemalog/catalog/iceberg';
import { icebergFailures, isSet, isView, own, parseTableMetadata } from '@schemalog/catalog/iceberg';
import { parseViewMetadata, printMetadata } from '@schemalog/catalog/iceberg';
import { Failure, failures, quote } from '@schemalog/core';
import { JsonTextError } from '@schemalog/formats';
import { systemClock, within } from '@schemalog/log';
import type { Logger } from '@schemalog/node';
import type { FileStore } from '@schemalog/warehouse';
import { liesUnder, openFileStore, StoreError } from '@schemalog/warehouse';
import { LRUCache } from 'lru-cache';
import type { CatalogSettings } from '../services';

/** Some 40,000 snapshots. It is also what a node with the default limits relays from the leader. */
const MAX_METADATA_BYTES = 30 * 1024 * 1024;
const CACHED_BYTES = 32 * 1024 * 1024;
/** Beyond what the S3 client allows itself, for a mounted disk that hangs. */
const STORAGE_TIMEOUT_MS = 40_000;
const GZIP_START = 0x1f;

export interface MetadataFile {
  readonly location: string;
  readonly metadata: Metadata;
  readonly text: string;
}

async function inStorage<Result>(location: string, work: Promise<Result>): Promise<Result> {
  try {
    const done = await within(
      systemClock,
      STORAGE_TIMEOUT_MS,
      work.then((result) => ({ result })),
    );
    if (done) return done.result;
    throw new StoreError('unavailable', `${location} did not answer in time.`);
  } catch (error) {
    if (!(error instanceof StoreError)) throw error;
    if (error.fault !== 'unavailable') throw icebergFailures.invalid(error.message);
    throw failures.unavailable(`The storage failed, and nothing was changed. ${error.message}`);
  }
}

function folderOf({ properties, location }: Metadata): string {
  return own(properties, 'write.metadata.path') ?? locationUnder(location, 'metadata')!;
}

export class MetadataFiles {
  readonly store: FileStore = openFileStore();
  private readonly roots: readonly string[];
  /** A file never changes once a table points at it. */
  private readonly cache = new LRUCache<string, MetadataFile>({
    maxSize: CACHED_BYTES,
    sizeCalculation: ({ text }) => text.length,
  });
  private readonly reading = new Map<string, Promise<MetadataFile>>();

  constructor(
    { warehouse, roots }: CatalogSettings['catalog'],
    private readonly logger: Logger,
  ) {
    this.roots = warehouse === undefined ? roots : [warehouse, ...roots];
  }

  async isInRoots(location: string): Promise<boolean> {
    for (const root of this.roots) if (await inStorage(root, liesUnder(location, root))) return true;
    return false;
  }

  async requireInRoots(location: string): Promise<void> {
    if (await this.isInRoots(location)) return;
    throw icebergFailures.invalid(
      `The location ${quote(location)} is not under schemalog.warehouse.dir or any of schemalog.warehouse.roots.`,
    );
  }

  /** Where the table's files go is the engines' business, but they too take it from here. */
  async requirePlaceable(metadata: Metadata, base?: Metadata): Promise<void> {
    if (metadata.location !== base?.location) await this.requireInRoots(metadata.location);
    for (const key of ['write.data.path', 'write.metadata.path']) {
      const path = own(metadata.properties, key);
      if (path !== undefined && path !== own(base?.properties ?? {}, key)) await this.requireInRoots(path);
    }
  }

  async read(kind: Kind, location: string): Promise<MetadataFile> {
    const cached = this.cache.get(location);
    if (cached && isView(cached.metadata) === (kind === 'view')) return cached;
    const key = `${kind} ${location}`;
    const pending =
      this.reading.get(key) ?? this.readAnew(kind, location).finally(() => this.reading.delete(key));
    this.reading.set(key, pending);
    return pending;
  }

  async readAnew(kind: Kind, location: string): Promise<MetadataFile> {
    await this.requireInRoots(location);
    const bytes = await inStorage(location, this.store.read(location, MAX_METADATA_BYTES));
    try {
      const plain =
        bytes[0] === GZIP_START
          ? await promisify(gunzip)(bytes, { maxOutputLength: MAX_METADATA_BYTES })
          : bytes;
      const text = plain.toString();
      const file = {
        location,
        text,
        metadata: kind === 'view' ? parseViewMetadata(text) : parseTableMetadata(text),
      };
      this.cache.set(location, file);
      return file;
    } catch (error) {
      // The cause may quote the file, which need not be one that the caller may read.
      const isRefusal =
        error instanceof Failure || error instanceof JsonTextError || 'code' in (error as Error);
      if (!isRefusal) throw error;
      this.logger.warn({ location, cause: (error as Error).message }, 'A metadata file was refused');
      throw icebergFailures.invalid(
        `${location} is not the metadata of an Iceberg ${kind}. The server's log has the cause.`,
      );
    }
  }

  async write(metadata: Metadata, previous: string | undefined): Promise<MetadataFile> {
    const text = printMetadata(metadata);
    const bytes = Buffer.from(text);
    if (bytes.length > MAX_METADATA_BYTES)
      throw failures.bodyTooLarge(
        `The metadata would be over ${MAX_METADATA_BYTES} bytes. Expire some snapshots first.`,
      );
    const isCompressed =
      own(metadata.properties, 'write.metadata.compression-codec')?.toLowerCase() === 'gzip';
    const number = Number(/\/(\d{1,9})-[^/]*$/.exec(previous ?? '')?.[1] ?? -1) + 1;
    const name = `${String(number).padStart(5, '0')}-${randomUUID()}${isCompressed ? '.gz' : ''}.metadata.json`;
    const location = locationUnder(folderOf(metadata), name)!;
    // A new name cannot be a link, so its folder says where it lies.
    await this.requireInRoots(folderOf(metadata));
    await inStorage(
      location,
      this.store.write(location, isCompressed ? await promisify(gzip)(bytes) : bytes),
    );
    const file = { location, metadata, text };
    this.cache.set(location, file);
    return file;
  }

  /** Once `file` has taken the place of `base`. */
  async retire(base: MetadataFile, { metadata }: MetadataFile): Promise<void> {
    this.cache.delete(base.location);
    if (
      isView(metadata) ||
      isView(base.metadata) ||
      !isSet(metadata.properties, 'write.metadata.delete-after-commit.enabled')
    )
      return;
    const kept = new Set(metadata['metadata-log'].map((entry) => entry['metadata-file']));
    const folder = locationUnder(folderOf(base.metadata), '')!;
    for (const { 'metadata-file': location } of base.metadata['metadata-log']) {
      // A registered table's log may name anything.
      const isOwn =
        location.startsWith(folder) && /^[^/]+\.metadata\.json$/.test(location.slice(folder.length));
      if (isOwn && !kept.has(location)) await this.remove(location);
    }
  }

  /** A failure is only logged: the file is not in use. */
  async remove(location: string): Promise<void> {
    this.cache.delete(location);
    try {
      await this.requireInRoots(location);
      await inStorage(location, this.store.remove(location));
    } catch (error) {
      this.logger.warn({ location, cause: (error as Error).message }, 'An unused file was not deleted');
    }
  }
}
