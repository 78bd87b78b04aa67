// Manifests and manifest lists: Avro files that name a snapshot's files. They are written in format version 2.
import { randomBytes } from 'node:crypto';
import type { PartitionSpec, Schema } from '@schemalog/catalog/iceberg';
import { printIcebergJson } from '@schemalog/catalog/iceberg';
import { compileSchema } from '@schemalog/codecs';
import { loadZstd, packers } from '@schemalog/codecs/compression';
import type { FileStore } from '@schemalog/warehouse';
import {
  CODEC_KEY,
  encodeBlock,
  encodeHeader,
  MARKER_BYTES,
  readBlocks,
  readHeader,
  SCHEMA_KEY,
} from '../drivers/avro/container';
import { ByteWriter, fromTwosComplement, toTwosComplement } from '../drivers/binary/bytes';
import { asDamage, cutShort } from '../drivers/binary/faults';
import { at } from '../errors';
import { boundBytes, narrow, Statistics } from './datum';
import type { Integer, Primitive, Scalar } from './datum';
import { checkManifest, entryCheck } from './manifest-checks';
import type { BoundPartitionField, Tuple } from './partitioning';

const MAX_MANIFEST_BYTES = 128 * 2 ** 20;
const BLOCK_RECORDS = 500;

export const STATUS = { existing: 0, added: 1, deleted: 2 } as const;
export const CONTENT = { data: 0, positionDeletes: 1, equalityDeletes: 2 } as const;

/** By field id. */
export type ByField<T> = readonly { readonly key: number; readonly value: T }[] | null;

export interface ContentFile {
  readonly content: number;
  readonly file_path: string;
  readonly file_format: string;
  readonly partition: Tuple;
  readonly record_count: number;
  readonly file_size_in_bytes: number;
  readonly column_sizes?: ByField<number>;
  readonly value_counts?: ByField<number>;
  readonly null_value_counts?: ByField<number>;
  readonly nan_value_counts?: ByField<number>;
  readonly lower_bounds?: ByField<Buffer>;
  readonly upper_bounds?: ByField<Buffer>;
  readonly key_metadata?: Buffer | null;
  readonly split_offsets?: readonly number[] | null;
  readonly referenced_data_file?: string | null;
}

/** What is null is inherited from the manifest, so a manifest of new files serves any attempt to commit. */
export interface ManifestEntry {
  readonly status: number;
  readonly snapshot_id: Integer | null;
  readonly sequence_number: number | null;
  readonly file_sequence_number: number | null;
  readonly data_file: ContentFile;
}

export interface FieldSummary {
  readonly contains_null: boolean;
  readonly contains_nan?: boolean | null;
  readonly lower_bound?: Buffer | null;
  readonly upper_bound?: Buffer | null;
}

export interface ManifestFile {
  readonly manifest_path: string;
  readonly manifest_length: number;
  readonly partition_spec_id: number;
  /** 0 for data files, 1 for delete files. */
  readonly content: number;
  readonly sequence_number: number;
  readonly min_sequence_number: number;
  readonly added_snapshot_id: Integer;
  readonly added_files_count: number;
  readonly existing_files_count: number;
  readonly deleted_files_count: number;
  readonly added_rows_count: number;
  readonly existing_rows_count: number;
  readonly deleted_rows_count: number;
  readonly partitions?: readonly FieldSummary[] | null;
  readonly key_metadata?: Buffer | null;
}

/** A schema and a spec, which each manifest repeats. */
export interface Layout {
  readonly schema: Schema;
  readonly spec: PartitionSpec;
  readonly fields: readonly BoundPartitionField[];
}

const required = (id: number, name: string, type: unknown) => ({ name, type, 'field-id': id });
const optional = (id: number, name: string, type: unknown) => ({
  ...required(id, name, ['null', type]),
  default: null,
});
const record = (name: string, fields: unknown[]) => ({ type: 'record', name, fields });
const list = (id: number, items: unknown) => ({ type: 'array', items, 'element-id': id });
const byField = (keyId: number, value: string) => ({
  type: 'array',
  logicalType: 'map',
  items: record(`k${keyId}_v${keyId + 1}`, [
    required(keyId, 'key', 'int'),
    required(keyId + 1, 'value', value),
  ]),
});

const LIST_SCHEMA = record('manifest_file', [
  required(500, 'manifest_path', 'string'),
  required(501, 'manifest_length', 'long'),
  required(502, 'partition_spec_id', 'int'),
  required(517, 'content', 'int'),
  required(515, 'sequence_number', 'long'),
  required(516, 'min_sequence_number', 'long'),
  required(503, 'added_snapshot_id', 'long'),
  required(504, 'added_files_count', 'int'),
  required(505, 'existing_files_count', 'int'),
  required(506, 'deleted_files_count', 'int'),
  required(512, 'added_rows_count', 'long'),
  required(513, 'existing_rows_count', 'long'),
  required(514, 'deleted_rows_count', 'long'),
  optional(
    507,
    'partitions',
    list(
      508,
      record('r508', [
        required(509, 'contains_null', 'boolean'),
        optional(518, 'contains_nan', 'boolean'),
        optional(510, 'lower_bound', 'bytes'),
        optional(511, 'upper_bound', 'bytes'),
      ]),
    ),
  ),
  optional(519, 'key_metadata', 'bytes'),
]);

function avroTypeOf({ kind, sizeBytes: size, precision, scale }: Primitive, id: number): unknown {
  const fixed = { type: 'fixed', name: `fixed_${id}`, size };
  switch (kind) {
    case 'date':
      return { type: 'int', logicalType: 'date' };
    case 'time':
      return { type: 'long', logicalType: 'time-micros' };
    case 'timestamp':
    case 'timestamptz':
      return { type: 'long', logicalType: 'timestamp-micros', 'adjust-to-utc': kind === 'timestamptz' };
    case 'decimal':
      return { ...fixed, logicalType: 'decimal', precision, scale };
    case 'uuid':
      return { ...fixed, logicalType: 'uuid' };
    case 'fixed':
      return fixed;
    default:
      return kind === 'binary' ? 'bytes' : kind;
  }
}

/** Readers go by the id, so a name that Avro does not allow can be replaced. */
const avroName = (field: BoundPartitionField) =>
  /^(?!__proto__$)[A-Za-z_]\w*$/.test(field.name) ? field.name : `_${field['field-id']}`;

function entrySchema(fields: readonly BoundPartitionField[]): unknown {
  const partition = fields.map((field) =>
    optional(field['field-id'], avroName(field), avroTypeOf(field.result, field['field-id'])),
  );
  return record('manifest_entry', [
    required(0, 'status', 'int'),
    optional(1, 'snapshot_id', 'long'),
    optional(3, 'sequence_number', 'long'),
    optional(4, 'file_sequence_number', 'long'),
    required(
      2,
      'data_file',
      record('r2', [
        required(134, 'content', 'int'),
        required(100, 'file_path', 'string'),
        required(101, 'file_format', 'string'),
        required(102, 'partition', record('r102', partition)),
        required(103, 'record_count', 'long'),
        required(104, 'file_size_in_bytes', 'long'),
        optional(108, 'column_sizes', byField(117, 'long')),
        optional(109, 'value_counts', byField(119, 'long')),
        optional(110, 'null_value_counts', byField(121, 'long')),
        optional(137, 'nan_value_counts', byField(138, 'long')),
        optional(125, 'lower_bounds', byField(126, 'bytes')),
        optional(128, 'upper_bounds', byField(129, 'bytes')),
        optional(131, 'key_metadata', 'bytes'),
        optional(132, 'split_offsets', list(133, 'long')),
        optional(135, 'equality_ids', list(136, 'int')),
        optional(140, 'sort_order_id', 'int'),
      ]),
    ),
  ]);
}

function codecOf(text: string) {
  return compileSchema(
    { type: 'AVRO', text, references: [], dependencies: [] },
    { logicalTypes: false, extraProperties: 'ignore' },
  ).codec();
}

async function readRecords<T>(
  files: FileStore,
  location: string,
  check: (record: unknown) => void,
): Promise<T[]> {
  const [bytes] = await Promise.all([files.read(location, MAX_MANIFEST_BYTES), loadZstd()]);
  const peek = (position: number, length: number) => bytes.subarray(position, position + length);
  const read = (position: number, length: number) => {
    if (position + length > bytes.length) throw cutShort();
    return peek(position, length);
  };
  try {
    const file = { sizeBytes: bytes.length, peek, read };
    const header = readHeader(file);
    // A block's records are encoded as the items of an array are.
    const codec = codecOf(`{"type":"array","items":${header.metadata.get(SCHEMA_KEY)}}`);
    return [...readBlocks(file, header)].flatMap((block) => {
      const array = new ByteWriter();
      array.zigzag(block.rowCount);
      array.raw(block.bytes);
      if (block.rowCount > 0) array.zigzag(0);
      const records = codec.decode(array.finish()) as T[];
      records.forEach(check);
      return records;
    });
  } catch (error) {
    throw at({ file: location }, asDamage(error));
  }
}

function encodeRecords(
  schema: unknown,
  records: readonly unknown[],
  metadata: Record<string, string>,
): Buffer {
  const [text, marker] = [JSON.stringify(schema), randomBytes(MARKER_BYTES)];
  const codec = codecOf(text);
  const entries = { [SCHEMA_KEY]: text, [CODEC_KEY]: 'deflate', 'format-version': '2', ...metadata };
  const parts = [encodeHeader(new Map(Object.entries(entries)), marker)];
  for (let start = 0; start < records.length; start += BLOCK_RECORDS) {
    const block = records.slice(start, start + BLOCK_RECORDS).map((each) => codec.encode(each));
    parts.push(encodeBlock(block.length, packers.deflate(Buffer.concat(block)), marker));
  }
  return Buffer.concat(parts);
}

/** The records may be of any format version, and so have other fields. */
function only(schema: { fields: unknown[] }, given: object): Record<string, unknown> {
  const names = (schema.fields as { name: string }[]).map(({ name }) => name);
  return Object.fromEntries(names.map((name) => [name, (given as Record<string, unknown>)[name] ?? null]));
}

export async function readManifestList(files: FileStore, location: string): Promise<ManifestFile[]> {
  const manifests = await readRecords<Record<string, unknown>>(files, location, checkManifest);
  return manifests.map((manifest) => {
    // Before Iceberg 1.4, Java gave the counts other names.
    for (const status of Object.keys(STATUS))
      manifest[`${status}_files_count`] ??= manifest[`${status}_data_files_count`];
    return { content: 0, sequence_number: 0, min_sequence_number: 0, ...manifest } as unknown as ManifestFile;
  });
}

export function writeManifestList(
  files: FileStore,
  location: string,
  manifests: readonly ManifestFile[],
  metadata: Record<string, string>,
): Promise<void> {
  const records = manifests.map((manifest) => only(LIST_SCHEMA, manifest));
  return files.write(location, encodeRecords(LIST_SCHEMA, records, metadata));
}

/** The files that the manifest has, without those that it records as deleted. Nothing is left to inherit. */
export async function readManifest(
  files: FileStore,
  manifest: ManifestFile,
  fields: readonly BoundPartitionField[],
): Promise<ManifestEntry[]> {
  const entries = await readRecords<ManifestEntry>(files, manifest.manifest_path, entryCheck(fields));
  const tupleOf = (partition: object): Tuple =>
    Object.values(partition).map((value: Scalar | null, index) =>
      fields[index]?.result.kind === 'decimal' && Buffer.isBuffer(value)
        ? narrow(fromTwosComplement(value))
        : value,
    );
  return entries
    .filter(({ status }) => status !== STATUS.deleted)
    .map(({ data_file: file, ...entry }) => ({
      status: STATUS.existing,
      snapshot_id: entry.snapshot_id ?? manifest.added_snapshot_id,
      sequence_number: entry.sequence_number ?? manifest.sequence_number,
      file_sequence_number:
        entry.file_sequence_number ?? (entry.status === STATUS.added ? manifest.sequence_number : null),
      data_file: { ...file, content: file.content ?? CONTENT.data, partition: tupleOf(file.partition) },
    }));
}

function summarize({ result }: BoundPartitionField, values: readonly (Scalar | null)[]): FieldSummary {
  const statistics = new Statistics();
  for (const value of values) if (value !== null) statistics.include(value);
  const { lower, upper, nans } = statistics;
  return {
    contains_null: values.includes(null),
    contains_nan: nans > 0,
    lower_bound: lower === undefined ? null : boundBytes(result, lower),
    upper_bound: upper === undefined ? null : boundBytes(result, upper),
  };
}

/** Writes a manifest of data files, and describes it as part of the given snapshot. */
export async function writeManifest(
  files: FileStore,
  location: string,
  { schema, spec, fields }: Layout,
  entries: readonly ManifestEntry[],
  snapshot: { readonly id: bigint; readonly sequence: number },
): Promise<ManifestFile> {
  const avro = entrySchema(fields) as { fields: { type: { fields: unknown[] } }[] };
  const partitionOf = (tuple: Tuple) =>
    Object.fromEntries(
      fields.map((field, index) => {
        const [value = null, { kind, sizeBytes }] = [tuple[index], field.result];
        const isDecimal = kind === 'decimal' && value !== null;
        return [avroName(field), isDecimal ? toTwosComplement(BigInt(value as Integer), sizeBytes) : value];
      }),
    );
  const records = entries.map(({ data_file: file, ...entry }) => ({
    ...entry,
    data_file: only(avro.fields.at(-1)!.type, { ...file, partition: partitionOf(file.partition) }),
  }));
  const bytes = encodeRecords(avro, records, {
    schema: printIcebergJson(schema),
    'schema-id': String(schema['schema-id']),
    'partition-spec': printIcebergJson(spec.fields),
    'partition-spec-id': String(spec['spec-id']),
    content: 'data',
  });
  await files.write(location, bytes);

  const having = (status: number) => entries.filter((entry) => entry.status === status);
  const rowsIn = (status: number) =>
    having(status).reduce((sum, entry) => sum + entry.data_file.record_count, 0);
  return {
    manifest_path: location,
    manifest_length: bytes.length,
    partition_spec_id: spec['spec-id'],
    content: CONTENT.data,
    sequence_number: snapshot.sequence,
    min_sequence_number: having(STATUS.existing).reduce(
      (least, entry) => Math.min(least, entry.sequence_number!),
      snapshot.sequence,
    ),
    added_snapshot_id: snapshot.id,
    added_files_count: having(STATUS.added).length,
    existing_files_count: having(STATUS.existing).length,
    deleted_files_count: having(STATUS.deleted).length,
    added_rows_count: rowsIn(STATUS.added),
    existing_rows_count: rowsIn(STATUS.existing),
    deleted_rows_count: rowsIn(STATUS.deleted),
    partitions: fields.map((field, index) =>
      summarize(
        field,
        entries.map((entry) => entry.data_file.partition[index] ?? null),
      ),
    ),
  };
}
