// The built command, where the Parquet libraries are loaded as they are published.
import { execFile } from 'node:child_process';
import { readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { file } from '../cli/cli';
import { schemalogBin } from '../support/registry';
import { everythingIn, useTables } from './support';

const { registry, run, newTable } = useTables();
const FORMATS = ['avro', 'parquet', 'rcfile'];

function table(...args: string[]) {
  return promisify(execFile)(process.execPath, [schemalogBin, 'table', ...args, '--url', registry().url]);
}

test('days in different formats and with different columns are read as one stream', async () => {
  const types = { id: 'smallint', code: 'char(4)', seen: 'timestamp', prices: 'map<int,decimal(5,2)>' };
  const { name } = await newTable(types, { day: 'string' });
  const row = { id: 1, code: 'ab', seen: '2026-01-05 08:00:00.5', prices: { 7: '1.50' } };
  for (const format of FORMATS) {
    expect(await run(['sql', `ALTER TABLE ${name} SET FILEFORMAT ${format}`])).toMatchObject({ exitCode: 0 });
    await table('write', name, file('row.jsonl', JSON.stringify(row)), '--partition', `day=${format}`);
  }
  expect(await run(['sql', `ALTER TABLE ${name} ADD COLUMNS (note string)`])).toMatchObject({ exitCode: 0 });

  const { stdout } = await table('read', name);
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(FORMATS.map((day) => ({ ...row, note: null, day })));
});

test.each(FORMATS)('%s: a file that was cut short fails the read, which names it', async (format) => {
  const { name, folder } = await newTable({ id: 'int' }, {}, { format });
  await table('write', name, file('row.jsonl', '{"id": 1000}'));
  const path = join(folder, everythingIn(folder).at(-1));
  truncateSync(path, statSync(path).size - 2);
  await expect(table('read', name)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^"schemalog: the read failed/),
    stderr: expect.stringContaining(`${path}: the file is damaged`),
  });
});

test('so does an Avro file that was cut between two blocks', async () => {
  const { name, folder } = await newTable({ id: 'int' }, {}, { format: 'avro' });
  await run(['table', 'write', name], { stdin: '{"id": 1000}' });
  const path = join(folder, everythingIn(folder).at(-1));
  // The header and each block end in the same marker.
  const bytes = readFileSync(path);
  truncateSync(path, bytes.indexOf(bytes.subarray(-16)) + 16);
  expect(await run(['table', 'read', name])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`${path}: the file is damaged`),
  });
});
