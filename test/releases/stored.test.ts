// What a release stored opens whole in every later one. Commit 189a959 wrote the files in `0.1.0`, with its
// warehouse at /srv/lake, and gave the answers in `answers.jsonl`. They must never be written again.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { start } from '../cli/cli';
import { avroRecord, onFile, scratchDirectory, startRegistry, type Registry } from '../support/registry';

const RELEASE = join(__dirname, '0.1.0');
const WAREHOUSE = '/srv/lake';
const HIGHEST_ID = 7;
const answers = readFileSync(join(RELEASE, 'answers.jsonl'), 'utf8')
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));

/** A backup does not keep the times at which versions and associations were written. */
const withoutTimes = (json) =>
  JSON.parse(
    JSON.stringify(json, (name, value) => (name === 'at' || name === 'updateTs' ? undefined : value)),
  );

function copyOf(folder: string): string {
  const copy = scratchDirectory();
  cpSync(join(RELEASE, folder), copy, { recursive: true });
  return copy;
}

async function schemalog(args: string[], env = {}): Promise<string> {
  const { exitCode, stdout, stderr } = await start(args, { env }).done;
  expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
  return stdout;
}

async function restored(): Promise<string> {
  const directory = scratchDirectory();
  await schemalog(['restore', join(copyOf('.'), 'backup.jsonl'), '--set', `schemalog.data.dir=${directory}`]);
  return directory;
}

describe.each([
  ['its log', async () => copyOf('data')],
  ['its backup', restored],
])('0.1.0, from %s', (source, dataDirectory) => {
  let registry: Registry;
  let lake: string;
  beforeAll(async () => {
    lake = copyOf('lake');
    registry = await startRegistry({ ...onFile(await dataDirectory()), 'schemalog.warehouse.dir': lake });
  });
  const run = (...args: string[]) => schemalog(args, { SCHEMALOG_URL: registry.url });

  test.each(answers)('$path', async ({ path, json }) => {
    const answer = (await registry.get(path)).json;
    // A restore has events of its own, which follow those that it brings back.
    if (json.events) expect(answer.events.slice(0, json.events.length)).toMatchObject(json.events);
    else expect(answer).toMatchObject(source === 'its log' ? json : withoutTimes(json));
  });

  test('a stored file', async () => {
    const { fileId } = (await registry.get('/api/v1/serdes/orders')).json;
    expect(await (await fetch(`${registry.url}/api/v1/files/${fileId}`)).text()).toBe('classes');
  });

  test.each(['textfile', 'csv', 'jsonfile', 'avro', 'parquet', 'rcfile'])('a table of %s', async (format) => {
    const table = `shop.${format}_sales`;
    const { items: partitions } = (
      await registry.get(`/api/v1/catalog/databases/shop/tables/${format}_sales/partitions`)
    ).json;
    for (const { values, storage } of partitions) {
      const location = storage.location.replace(WAREHOUSE, lake);
      await run('sql', `ALTER TABLE ${table} PARTITION (day = '${values[0]}') SET LOCATION '${location}'`);
    }
    expect((await run('table', 'read', table)).split('\n')).toEqual([
      '{"id":9007199254740993,"item":"tea, \\"green\\"","price":"3.50","shop":null,"day":"2026-01-05"}',
      '{"id":2,"item":"größe","price":null,"shop":null,"day":"2026-01-06"}',
      '{"id":3,"item":"milk","price":"2.00","shop":"Oslo","day":"2026-01-06"}',
      '',
    ]);
  });

  test('a table whose file has a note of its columns', async () => {
    await run('sql', `ALTER TABLE shop.events SET LOCATION '${lake}/shop.db/events'`);
    expect(await run('table', 'read', 'shop.events')).toBe('{"name":"opened"}\n');
  });

  test('nothing is skipped, and the id of a purged schema is not issued again', async () => {
    const { skippedRecords, idClashes } = await registry.status();
    expect([skippedRecords.count, idClashes.count]).toEqual([0, 0]);
    const { id } = (await registry.register('new', avroRecord('New'))).json;
    if (source === 'its log') expect(id).toBe(HIGHEST_ID + 1);
    else expect(id).toBeGreaterThan(HIGHEST_ID);
  });
});
