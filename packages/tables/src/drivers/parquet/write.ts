import { gzipSync } from 'node:zlib';
import type { ParquetWriter, SchemaElement } from 'hyparquet-writer' with { 'resolution-mode': 'import' };
import type { FileWriter, WriteRequest } from '../../driver';
import { at, below } from '../../errors';
import type { Value } from '../../values';
import { PROLEPTIC_KEYS } from '../binary/calendar';
import { chosenCodec } from '../binary/compression';
import { WRITER_ZONE_KEY, zoneOf } from '../../conversion/instants';
import { MAX_WRITTEN_ROW_BYTES, requireWithin } from '../binary/limits';
import type { CompressionCodec } from './library';
import { standsForInt96, StoredForms } from './stored-forms';

/** In memory, where the library needs all of a row group's values at once. */
const GROUP_BYTES = 8 * 2 ** 20;

/** Node 20 makes neither Zstandard nor LZ4. Each file names its own codec, so readers take the stand-ins. */
const CODECS = new Map<string, CompressionCodec>([
  ['snappy', 'SNAPPY'],
  ['gzip', 'GZIP'],
  ['uncompressed', 'UNCOMPRESSED'],
  ['none', 'UNCOMPRESSED'],
  ['zstd', 'GZIP'],
  ['lz4', 'SNAPPY'],
  ['lz4_raw', 'SNAPPY'],
]);

/**
 * The library's dictionary takes -0 for 0. Engines skip row groups by their statistics, which leave out NaN and
 * cannot order an INT96.
 */
function optionsFor(elements: readonly SchemaElement[]) {
  const hasFloats = elements.some(({ type }) => type === 'FLOAT' || type === 'DOUBLE');
  return {
    encoding: hasFloats ? ('PLAIN' as const) : undefined,
    statistics: !hasFloats && !elements.some(standsForInt96),
    offsetIndex: false,
  };
}

function renameInt96({ schema, row_groups: groups }: ParquetWriter): void {
  for (const [index, leaf] of schema.filter((element) => element.type).entries()) {
    if (!standsForInt96(leaf)) continue;
    Object.assign(leaf, { type: 'INT96', type_length: undefined });
    for (const { columns } of groups) Object.assign(columns[index]?.meta_data ?? {}, { type: 'INT96' });
  }
}

export async function write({ columns, parameters, append }: WriteRequest): Promise<FileWriter> {
  const zone = zoneOf(parameters);
  const forms = new StoredForms(zone);
  const fields = columns.map(({ name, type }) => ({
    name,
    ...forms.field(name, type, name),
    data: [] as unknown[],
  }));
  const library = await import('hyparquet-writer');
  const output = new library.ByteWriter();
  const parquet = new library.ParquetWriter({
    writer: output,
    schema: [
      { name: 'hive_schema', num_children: fields.length },
      ...fields.flatMap((field) => field.elements),
    ],
    codec: chosenCodec(parameters, 'parquet.compression', CODECS),
    compressors: { GZIP: (bytes) => gzipSync(bytes) },
    kvMetadata: [
      { key: WRITER_ZONE_KEY, value: zone.name },
      { key: PROLEPTIC_KEYS.parquet, value: 'true' },
    ],
    // Hive 2 takes an INT96 for an instant, as other engines do, only if the writer's name begins like this.
    createdBy: 'parquet-mr-schemalog version 1.0.0 (build hyparquet)',
  });

  const flush = async () => {
    await append(output.getBytes());
    output.index = 0;
  };
  const endGroup = async () => {
    const columnData = fields.map(({ name, data, elements }) => ({ name, data, ...optionsFor(elements) }));
    await parquet.write({ columnData, rowGroupSize: Number.MAX_SAFE_INTEGER });
    for (const field of fields) field.data = [];
    forms.sizeBytes = 0;
    await flush();
  };
  const add = (row: readonly Value[]) => {
    const startBytes = forms.sizeBytes;
    fields.forEach(({ name, data, store }, index) => {
      try {
        data.push(store(row[index] as Value));
      } catch (error) {
        throw below(name, error);
      }
    });
    requireWithin('the row', forms.sizeBytes - startBytes, MAX_WRITTEN_ROW_BYTES);
  };
  return {
    async write(rows) {
      for (const [index, row] of rows.entries()) {
        try {
          add(row);
        } catch (error) {
          throw at({ row: index + 1 }, error);
        }
        if (forms.sizeBytes >= GROUP_BYTES) await endGroup();
      }
    },
    async finish() {
      await endGroup();
      renameInt96(parquet);
      await parquet.finish();
      await flush();
    },
  };
}
