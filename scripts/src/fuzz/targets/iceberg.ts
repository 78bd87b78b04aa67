// Iceberg's metadata files, commits and manifests, and its REST catalog.
import { strictEqual } from 'node:assert';
import { join } from 'node:path';
import * as iceberg from '@schemalog/catalog/iceberg';
import type { Table } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import { Failure } from '@schemalog/core';
import { JsonTextError } from '@schemalog/formats';
import { TableError } from '@schemalog/tables';
import * as container from '@schemalog/tables/dist/drivers/avro/container';
import { CONTENT, STATUS, writeManifest, writeManifestList } from '@schemalog/tables/dist/iceberg/manifests';
import { planScan } from '@schemalog/tables/dist/iceberg/scan';
import { IcebergTable } from '@schemalog/tables/dist/iceberg/table';
import { STATE_KEY, stateOf } from '@schemalog/tables/dist/sync/state';
import type { FileStore } from '@schemalog/warehouse';
import { StoreError } from '@schemalog/warehouse';
import type { Target } from '../target';
import { requestTarget } from './http';

const CONTEXT = { nowMs: 2000, uuid: '9c12d441-03fe-4693-9a96-a0705ddf69c1', location: '/lake/t' };
const LIST = '/lake/t/metadata/list.avro';
const MANIFEST = '/lake/t/metadata/manifest.avro';

const field = (id: number, name: string, type: unknown) => ({ id, name, required: false, type });
const schema = {
  'schema-id': 0,
  type: 'struct',
  fields: [
    field(1, 'id', 'long'),
    field(2, 'at', 'timestamptz'),
    field(3, 'price', 'decimal(9, 2)'),
    field(4, 'note', 'string'),
    field(5, 'tags', { type: 'list', 'element-id': 7, element: 'fixed[4]', 'element-required': true }),
    field(6, 'place', { type: 'struct', fields: [field(8, 'zip', 'int')] }),
  ],
};
const spec = {
  fields: [
    { name: 'at_day', transform: 'day', 'source-id': 2 },
    { name: 'price', transform: 'identity', 'source-id': 3 },
    { name: 'id_trunc', transform: 'truncate[10]', 'source-id': 1 },
  ],
};
const order = {
  fields: [{ transform: 'bucket[4]', 'source-id': 1, direction: 'asc', 'null-order': 'nulls-first' }],
};
const definition = {
  name: 't',
  schema,
  'partition-spec': spec,
  'write-order': order,
  properties: { a: 'b' },
};
const view = {
  name: 'v',
  schema,
  'view-version': {
    'version-id': 1,
    'timestamp-ms': 1000,
    'schema-id': 0,
    summary: {},
    'default-namespace': ['shop'],
    representations: [{ type: 'sql', sql: 'select 1', dialect: 'spark' }],
  },
};
const syncState = { v: 1, topic: 't', clusterId: 'c', sequence: 1, offsets: [5], lag: 0, lost: 0 };
const snapshot = (id: number) => ({
  'snapshot-id': id,
  'parent-snapshot-id': id > 1 ? id - 1 : undefined,
  'sequence-number': id,
  'timestamp-ms': 1000 + id,
  'manifest-list': LIST,
  summary: { operation: 'append', [STATE_KEY]: JSON.stringify(syncState) },
});
const append = (id: number) => ({
  requirements: [{ type: 'assert-ref-snapshot-id', ref: 'main', 'snapshot-id': id > 1 ? id - 1 : null }],
  updates: [
    { action: 'add-snapshot', snapshot: snapshot(id) },
    { action: 'set-snapshot-ref', 'ref-name': 'main', type: 'branch', 'snapshot-id': id },
  ],
});
const statistics = { 'snapshot-id': 1, 'statistics-path': 's', 'file-size-in-bytes': 9 };

/** Each applies to a table that has its first snapshot. */
const TABLE_COMMITS = [
  append(2),
  {
    requirements: [{ type: 'assert-last-assigned-field-id', 'last-assigned-field-id': 8 }],
    updates: [
      { action: 'add-schema', schema: { ...schema, fields: [...schema.fields, field(9, 'more', 'uuid')] } },
      { action: 'set-current-schema', 'schema-id': -1 },
      { action: 'add-spec', spec: { fields: [{ name: 'n', transform: 'bucket[8]', 'source-id': 4 }] } },
      { action: 'set-default-spec', 'spec-id': -1 },
      { action: 'add-sort-order', 'sort-order': { fields: [] } },
      { action: 'set-default-sort-order', 'sort-order-id': -1 },
    ],
  },
  {
    updates: [
      { action: 'set-snapshot-ref', 'ref-name': 'a', type: 'tag', 'snapshot-id': 1, 'max-ref-age-ms': 5 },
      { action: 'set-partition-statistics', 'partition-statistics': statistics },
      { action: 'set-properties', updates: { 'write.metadata.previous-versions-max': '2' } },
      { action: 'remove-properties', removals: ['a'] },
      { action: 'remove-snapshots', 'snapshot-ids': [1] },
      { action: 'remove-schemas', 'schema-ids': [5] },
      { action: 'upgrade-format-version', 'format-version': 3 },
    ],
  },
];
const VIEW_COMMIT = {
  updates: [
    { action: 'add-view-version', 'view-version': { ...view['view-version'], summary: { a: 'b' } } },
    { action: 'set-current-view-version', 'view-version-id': -1 },
  ],
};

const commitOf = (text: string) => iceberg.shapes.commit(iceberg.parseIcebergJson(text), '');

function tableMetadata(): iceberg.TableMetadata {
  const created = iceberg.commitToTable(
    undefined,
    iceberg.creation(definition as iceberg.TableDefinition),
    CONTEXT,
  );
  return iceberg.commitToTable(created, commitOf(JSON.stringify(append(1))), CONTEXT);
}

const viewMetadata = () =>
  iceberg.commitToView(undefined, iceberg.viewCreation(view as iceberg.ViewDefinition), CONTEXT);

/** What the catalog writes, it must read again as it was. */
function requireStorable(metadata: iceberg.Metadata): void {
  const parse = iceberg.isView(metadata) ? iceberg.parseViewMetadata : iceberg.parseTableMetadata;
  try {
    const text = iceberg.printMetadata(parse(iceberg.printMetadata(metadata)));
    strictEqual(iceberg.printMetadata(parse(text)), text);
  } catch (cause) {
    throw new Error(`The metadata to be stored does not parse: ${String(cause)}`, { cause });
  }
}

/** A table as its readers see it, on files in memory. */
function openTable(metadata: iceberg.TableMetadata, contents: Map<string, Buffer>): Promise<IcebergTable> {
  const client = { request: () => Promise.resolve(`{"metadata":${iceberg.printMetadata(metadata)}}`) };
  const files: Pick<FileStore, 'read' | 'write'> = {
    read: (path) =>
      contents.has(path)
        ? Promise.resolve(contents.get(path)!)
        : Promise.reject(new StoreError('missing', path)),
    write: (path, bytes) => Promise.resolve(void contents.set(path, Buffer.from(bytes))),
  };
  const table = { database: 'shop', name: 't' } as Table;
  return IcebergTable.load(client as unknown as RegistryClient, files as FileStore, table);
}

/** As a registered file is read, served, committed to, and used by a reader. */
export function icebergMetadata(): Target {
  const table = tableMetadata();
  const commits = TABLE_COMMITS.map((commit) => commitOf(JSON.stringify(commit)));
  const older = { ...table, 'format-version': 1 } as const;
  return {
    kind: 'text',
    seeds: [table, older, viewMetadata()].map(iceberg.printMetadata),
    refusals: [Failure, JsonTextError, TableError],
    async run(input, random) {
      if (input.includes('view-uuid')) {
        const base = iceberg.parseViewMetadata(String(input));
        return requireStorable(iceberg.commitToView(base, commitOf(JSON.stringify(VIEW_COMMIT)), CONTEXT));
      }
      const base = iceberg.parseTableMetadata(String(input));
      if (random.chance(0.5))
        return requireStorable(iceberg.commitToTable(base, random.pick(commits), CONTEXT));
      const opened = await openTable(base, new Map());
      stateOf(opened);
      opened.layout();
    },
  };
}

export function icebergCommit(): Target {
  const [table, firstView] = [tableMetadata(), viewMetadata()];
  const creation = iceberg.creation(definition as iceberg.TableDefinition);
  return {
    kind: 'text',
    seeds: [...TABLE_COMMITS, VIEW_COMMIT, creation].map((commit) => JSON.stringify(commit)),
    refusals: [Failure, JsonTextError],
    run(input) {
      const commit = commitOf(String(input));
      requireStorable(
        input.includes('view-version')
          ? iceberg.commitToView(firstView, commit, CONTEXT)
          : iceberg.commitToTable(iceberg.createsTable(commit) ? undefined : table, commit, CONTEXT),
      );
    },
  };
}

/** So that edits reach the records. */
function uncompressed(bytes: Buffer): Buffer {
  const peek = (position: number, length: number) => bytes.subarray(position, position + length);
  const file = { sizeBytes: bytes.length, peek, read: peek };
  const header = container.readHeader(file);
  const marker = Buffer.alloc(container.MARKER_BYTES);
  const entries = new Map([[container.SCHEMA_KEY, String(header.metadata.get(container.SCHEMA_KEY))]]);
  const blocks = Array.from(container.readBlocks(file, header), (block) =>
    container.encodeBlock(block.rowCount, block.bytes, marker),
  );
  return Buffer.concat([container.encodeHeader(entries, marker), ...blocks]);
}

export async function icebergManifest(): Promise<Target> {
  const contents = new Map<string, Buffer>();
  const table = await openTable(tableMetadata(), contents);
  const bounds = [1, 2, 3, 4].map((key) => ({ key, value: Buffer.from('0100000000000000', 'hex') }));
  const entries = [CONTENT.data, CONTENT.positionDeletes].map((content) => ({
    status: STATUS.added,
    snapshot_id: 1,
    sequence_number: null,
    file_sequence_number: null,
    data_file: {
      content,
      file_path: `/lake/t/data/${content}.parquet`,
      file_format: 'PARQUET',
      partition: [20_000, 150, 0],
      record_count: 2,
      file_size_in_bytes: 100,
      null_value_counts: [{ key: 1, value: 0 }],
      lower_bounds: bounds,
      upper_bounds: bounds,
    },
  }));
  const manifest = await writeManifest(table.files, MANIFEST, table.layout(), entries, {
    id: 1n,
    sequence: 1,
  });
  await writeManifestList(table.files, LIST, [manifest, { ...manifest, content: 1 }], {});
  const good = new Map([...contents].map(([path, bytes]) => [path, uncompressed(bytes)]));
  return {
    kind: 'bytes',
    seeds: [...good.values()],
    refusals: [TableError, StoreError],
    run(input) {
      for (const [path, bytes] of good) contents.set(path, bytes);
      contents.set(input.includes('manifest_entry') ? MANIFEST : LIST, input);
      return planScan(table, "id < 5 or price > 1.00 or note = 'a' or at is null");
    },
  };
}

const SHOP = '/namespaces/shop';
const identifier = (name: string) => ({ namespace: ['shop'], name });
const requests: [method: string, path: string, body?: unknown][] = [
  ['POST', '/namespaces', { namespace: ['shop'], properties: { a: 'b' } }],
  ['POST', `${SHOP}/properties`, { removals: ['a'], updates: { comment: 'Why' } }],
  ['POST', `${SHOP}/tables`, definition],
  ['POST', `${SHOP}/tables/t`, append(1)],
  ...TABLE_COMMITS.map((commit): [string, string, unknown] => ['POST', `${SHOP}/tables/t`, commit]),
  ['GET', `${SHOP}/tables/t?snapshots=refs`],
  ['GET', `${SHOP}/tables?pageToken=&pageSize=1`],
  ['POST', '/transactions/commit', { 'table-changes': [{ identifier: identifier('t'), updates: [] }] }],
  ['POST', `${SHOP}/views`, view],
  ['POST', `${SHOP}/views/v`, VIEW_COMMIT],
  ['POST', '/tables/rename', { source: identifier('t'), destination: identifier('u') }],
  ['DELETE', `${SHOP}/views/v`],
  ['DELETE', `${SHOP}/tables/u?purgeRequested=false`],
];

export function icebergApi(scratch: string): Promise<Target> {
  const seeds = requests.map(([method, path, body]) => ({ method, path: `/iceberg/v1${path}`, body }));
  return requestTarget(scratch, seeds, { 'schemalog.warehouse.dir': join(scratch, 'warehouse') });
}
