// Trino copies a file of ours into a table of its own, and we read the copy.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { printHiveType } from '@schemalog/catalog';
import type { FormatName, HiveType } from '@schemalog/catalog';
import {
  readRows,
  scratchPaths,
  storageOf,
  TEXT_CELLS,
  writeRows,
} from '../../packages/tables/test/binary/files';
import { everyType, manyRows } from '../../packages/tables/test/spark/rows';
import type { Data } from '../../packages/tables/test/spark/rows';
import { describeOptional, serviceStartTimeoutMs, variable } from '../support/services';
import { startTrino } from './trino';
import type { Trino } from './trino';

const TRINO_NAMES: Record<string, string> = { string: 'varchar', float: 'real', binary: 'varbinary' };

function trinoType(type: HiveType, digits: number): string {
  const inner = (part: HiveType) => trinoType(part, digits);
  if (type.kind === 'array') return `array(${inner(type.element)})`;
  if (type.kind === 'map') return `map(${inner(type.key)}, ${inner(type.value)})`;
  if (type.kind === 'struct')
    return `row(${type.fields.map((field) => `${field.name} ${inner(field.type)}`)})`;
  return type.kind === 'timestamp' ? `timestamp(${digits})` : (TRINO_NAMES[type.kind] ?? printHiveType(type));
}

const CASES: { name: string; format: FormatName; data: Data; parameters?: Record<string, string> }[] = [
  { name: 'AVRO', format: 'avro', data: everyType('tiny', 'small', 'by_id', 'micros') },
  { name: 'PARQUET', format: 'parquet', data: everyType() },
  // Trino 434 fails on a whole second before 1970, in the only form that the format has for it.
  { name: 'RCBINARY', format: 'rcfile', data: everyType('raw', 'emptyBytes', 'awkward', 'ancient') },
  // It also writes the year 1 with one digit.
  { name: 'RCTEXT', format: 'rcfile', data: everyType('delimiters', 'ancient') },
  { name: 'AVRO', format: 'avro', data: manyRows(), parameters: { 'avro.output.codec': 'snappy' } },
  { name: 'PARQUET', format: 'parquet', data: manyRows(), parameters: { 'parquet.compression': 'gzip' } },
  ...['deflate', 'gzip', 'snappy'].map((codec) => ({
    name: 'RCBINARY',
    format: 'rcfile' as const,
    data: manyRows(),
    parameters: { 'rcfile.compression': codec },
  })),
];

jest.setTimeout(serviceStartTimeoutMs);

const needs = [variable('SCHEMALOG_TEST_TRINO', 'the folder of a conda environment with trino-server')];

describeOptional(needs, 'file formats with Trino', () => {
  let trino: Trino;
  // Ahead of the hook that removes its folder.
  afterAll(() => trino.stop());
  const newPath = scratchPaths();
  const newFolder = () => mkdirSync(newPath(), { recursive: true })!;
  let tableCount = 0;

  beforeAll(async () => {
    const catalog = (precision: string) => ({
      'connector.name': 'hive',
      'hive.metastore': 'file',
      'hive.metastore.catalog.dir': `file://${newFolder()}`,
      'hive.non-managed-table-writes-enabled': true,
      'hive.timestamp-precision': precision,
    });
    trino = await startTrino(newFolder(), {
      digits3: catalog('MILLISECONDS'),
      digits6: catalog('MICROSECONDS'),
    });
    for (const digits of [3, 6]) await trino.sql(`CREATE SCHEMA digits${digits}.files`);
  });

  test.each(CASES.map((each) => ({ parameters: {}, ...each })))(
    '$name $parameters',
    async ({ name, format, data, parameters }) => {
      const storage = storageOf(format, data.types, parameters, name === 'RCTEXT' ? TEXT_CELLS : undefined);
      const digits = format === 'avro' ? 3 : 6;
      async function createTable(folder: string): Promise<string> {
        const table = `digits${digits}.files.sample${tableCount++}`;
        const columns = storage.columns.map((column) => `${column.name} ${trinoType(column.type, digits)}`);
        await trino.sql(
          `CREATE TABLE ${table} (${columns}) WITH (format = '${name}', external_location = 'file://${folder}')`,
        );
        return table;
      }
      const [ours, theirs] = [newFolder(), newFolder()];
      await writeRows(join(ours, 'part-0'), storage, data.rows);
      await trino.sql(`INSERT INTO ${await createTable(theirs)} SELECT * FROM ${await createTable(ours)}`);

      const copies = readdirSync(theirs).filter((file) => !file.startsWith('.'));
      const rows = await Promise.all(copies.map((file) => readRows(join(theirs, file), storage)));
      expect(rows.flat().sort((a, b) => Number(a[0]) - Number(b[0]))).toEqual(data.rows);
    },
  );
});
