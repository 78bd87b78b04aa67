// What tells a reader of a table's files may be damaged too, and is then refused by name.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { noteOf } from '@schemalog/warehouse';
import { timePatterns } from '../src/conversion/time-patterns';
import { asDamage } from '../src/drivers/binary/faults';
import { readNote } from '../src/file-notes';
import { boundFrom, primitiveOf } from '../src/iceberg/datum';
import { checkManifest, entryCheck } from '../src/iceberg/manifest-checks';
import { bindSpec } from '../src/iceberg/partitioning';
import { scratchPaths } from './binary/files';

const newPath = scratchPaths();

test.each([
  null,
  { columns: {} },
  [{ name: 1, type: 'int' }],
  { columns: [], names: 'a' },
  { columns: [], revision: '1' },
  { columns: [], format: { parameters: null } },
])('the note %j is damaged', async (note) => {
  const path = join(dirname(newPath()), 'part-1798731235385-00000-b44d91c4-67da-4b9e-9e36-dd5e59c4b6ac.txt');
  writeFileSync(noteOf(path), JSON.stringify(note));
  await expect(readNote(path)).rejects.toThrow(/columns: it is damaged/);
});

test("a library's stumble over bad bytes is not told in the engine's words", () => {
  expect(String(asDamage(new TypeError('a.map is not a function')))).toMatch(
    /damaged: a part of it is missing/,
  );
});

test('a time pattern has a limit', () => {
  expect(() => timePatterns(`yyyy-MM-dd${' EEE'.repeat(50)}`)).toThrow('more than 200 characters');
});

describe("Iceberg's manifests", () => {
  const column = { id: 1, name: 'a', type: 'long', required: false };
  const spec = {
    'spec-id': 0,
    fields: [{ name: 'a', transform: 'identity', 'source-id': 1, 'field-id': 1000 }],
  };
  const checkWith = (...fields) => entryCheck(bindSpec(spec, { type: 'struct', 'schema-id': 0, fields }));
  const file = {
    file_path: 'f',
    file_format: 'PARQUET',
    partition: { a: 1 },
    record_count: 1,
    file_size_in_bytes: 9,
  };
  const manifest = { manifest_path: 'm', manifest_length: 9, partition_spec_id: 0 };

  test('may lack what format version 1 lacks, and hold any value for a dropped column', () => {
    expect(checkManifest(manifest)).toBe(true);
    expect(checkWith(column)({ status: 1, data_file: file })).toBe(true);
    expect(checkWith()({ status: 1, data_file: { ...file, partition: { a: 'text' } } })).toBe(true);
  });

  test.each([
    ['status', { data_file: file }],
    ['status', { status: 3, data_file: file }],
    ['file_path', { status: 1 }],
    ['partition', { status: 1, data_file: { ...file, partition: { a: 'text' } } }],
    ['partition', { status: 1, data_file: { ...file, partition: {} } }],
    ['value', { status: 1, data_file: { ...file, lower_bounds: [{ key: 1, value: 1 }] } }],
  ])('are refused for the %s of an entry', (name, entry) => {
    expect(() => checkWith(column)(entry)).toThrow(`its field ${name} is missing, or`);
  });

  test('are refused for a summary or a bound that cannot be one', () => {
    expect(() => checkManifest({ ...manifest, partitions: [{}] })).toThrow('contains_null');
    expect(() => boundFrom(primitiveOf('long'), Buffer.of(1, 2))).toThrow('a bound of type long has 2 bytes');
  });
});
