import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { RegistryClient } from '@schemalog/client';
import { rewriteTable, writeTable } from '@schemalog/tables';
import { columns } from '../../packages/catalog/test/test-catalog';
import { settled } from '../cluster/support';
import { schemalog } from '../doctor/cli';
import { startReceiver, webhook } from '../events/support';
import { compact, deleteTopic, newTopic, quickCompaction } from '../support/kafka';
import { eventually, onFile, onKafka, scratchDirectory, startRegistry } from '../support/registry';
import { describeWithKafka } from '../support/services';

/** More than fit in one batch. */
const PARTITIONS = 8_000;
const TABLE = '/api/v1/catalog/databases/web/tables/visits';

async function contents(registry) {
  const read = async (path) => (await registry.get(TABLE + path)).json;
  const paths = ['', '/marks', '/partition-names', '/partitions?filter=n%3C3'];
  return Promise.all(paths.map(read));
}

describeWithKafka('the catalog on Kafka', (brokers) => {
  test('is written through a follower, and outlasts a crash, compaction, and backup and restore', async () => {
    const receiver = await startReceiver();
    const topic = await newTopic(brokers, { settings: quickCompaction });
    const properties = {
      ...onKafka(brokers, topic),
      // The large addition must not run out of time on a busy machine.
      'kafkastore.timeout.ms': 30_000,
      ...webhook('loads', { url: receiver.url, types: 'partition.added,set' }),
    };
    const [leader, follower] = await settled(
      await startRegistry(properties),
      await startRegistry(properties),
    );
    const client = new RegistryClient(follower.url);
    const { catalog } = client;

    await catalog.createDatabase({ name: 'web', location: '/lake/web' });
    await catalog.createTable({
      database: 'web',
      name: 'raw',
      columns: columns('url string'),
      partitionKeys: columns('n int'),
    });
    const partitions = Array.from({ length: PARTITIONS }, (_, n) => ({ values: [String(n)] }));
    const { json } = await follower.request('POST', '/api/v1/catalog/databases/web/tables/raw/partitions', {
      partitions,
    });
    expect(json).toEqual({ added: partitions.map(({ values }) => `n=${values[0]}`) });
    await catalog.alterTable('web.raw', (table) => ({ ...table, name: 'visits', format: 'parquet' }));
    await catalog.alterPartition('web.visits', ['1'], (partition) => ({ ...partition, format: 'avro' }));
    await catalog.dropPartitions('web.visits', { partitions: [['2']] });
    await catalog.markComplete('web.visits', {});
    const before = await contents(leader);
    expect(before).toMatchObject([
      { storageFormat: 'parquet', partitionCount: PARTITIONS - 1 },
      { total: 1 },
      {},
      { items: [{ storageFormat: 'text' }, { storageFormat: 'avro' }] },
    ]);
    expect(await contents(follower)).toEqual(before);
    await eventually(() => expect(receiver.attempts.at(-1).json.data.type).toBe('set.completed'));
    expect(new Set(receiver.attempts.flatMap(({ json }) => json.data.details.partitions ?? []))).toEqual(
      new Set(json.added),
    );

    await leader.kill();
    await eventually(() =>
      catalog.createTable({ name: 'later', columns: columns('a int') }, { ifNotExists: true }),
    );
    client.close();
    const [online, offline] = ['online', 'offline'].map((name) => join(scratchDirectory(), name));
    expect(await schemalog('backup', online, '--url', follower.url)).toMatchObject({ exitCode: 0 });
    await follower.stop();
    await compact(brokers, topic);
    expect(await schemalog('backup', offline, '--from', follower.propertiesFile)).toMatchObject({
      exitCode: 0,
    });
    const catalogLines = (file) =>
      readFileSync(file, 'utf8').match(/^.*"schemalog:(database|table|layout|partition|mark):.*$/gm);
    expect(catalogLines(offline)).toEqual(catalogLines(online));

    const directory = scratchDirectory();
    expect(await schemalog('restore', offline, '--data-dir', directory)).toMatchObject({ exitCode: 0 });
    for (const registry of [await startRegistry(properties), await startRegistry(onFile(directory))]) {
      expect(await contents(registry)).toEqual(before);
      expect((await registry.request('DELETE', '/subjects/:.catalog:web.visits')).json.error_code).toBe(
        42206,
      );
      await registry.stop();
    }
    await deleteTopic(brokers, topic);
  }, 180_000);

  test('a rewrite that would not fit one batch is refused before it converts anything', async () => {
    const topic = await newTopic(brokers, { settings: { 'max.message.bytes': '30000' } });
    const registry = await startRegistry(onKafka(brokers, topic));
    const options = { registry: new RegistryClient(registry.url) };
    const { catalog } = options.registry;
    const storage = { location: scratchDirectory() };
    await catalog.createTable({
      name: 't',
      columns: columns('a int'),
      partitionKeys: columns('n int'),
      storage,
    });
    const add = (count: number, from = 0) =>
      pipeline(
        Array.from({ length: count }, (_, n) => ({ a: 1, n: 100 + from + n })),
        writeTable('t', {}, options),
      );
    const rewrite = (format) => rewriteTable('t', { ...options, alter: (table) => ({ ...table, format }) });
    await add(30);
    await add(30, 30);
    await add(30, 60);
    expect((await rewriteTable('t', options)).rows).toBe(90);
    const { message } = await rewrite('json').catch((error) => error);
    const [, most] = /can convert (\d+) partitions.*max\.message\.bytes/.exec(message) ?? [];
    expect(Number(most)).toBeGreaterThan(30);

    await catalog.dropPartitions('t', { filter: `n >= ${100 + Number(most)}` });
    expect((await rewrite('json')).rows).toBe(Number(most));
    options.registry.close();
    await registry.stop();
    await deleteTopic(brokers, topic);
  });

  test("a follower moves a renamed partition's folder, and back if the leader refuses", async () => {
    const [topic, warehouse] = [await newTopic(brokers), scratchDirectory()];
    const properties = { ...onKafka(brokers, topic), 'schemalog.warehouse.dir': warehouse };
    const nodes = await settled(await startRegistry(properties), await startRegistry(properties));
    const table = '/api/v1/catalog/databases/default/tables/t';
    const ask = async (method, path, body) => (await nodes[1].request(method, path, body)).json;
    await ask('POST', dirname(table), {
      name: 't',
      columns: columns('a int'),
      partitionKeys: columns('n int'),
    });
    await ask('POST', `${table}/partitions`, { partitions: [{ values: ['1'] }] });
    // Only the log knows that this is too large.
    const parameters = { long: 'x'.repeat(1_100_000) };
    expect(await ask('PUT', `${table}/partition?value=1`, { values: ['2'], parameters })).toMatchObject({
      error_code: 42209,
    });
    expect(readdirSync(join(warehouse, 't'))).toEqual(['n=1']);
    expect(await ask('PUT', `${table}/partition?value=1`, { values: ['2'] })).toMatchObject({
      storage: { location: join(warehouse, 't/n=2') },
    });
    expect(readdirSync(join(warehouse, 't'))).toEqual(['n=2']);
    for (const node of nodes) await node.stop();
    await deleteTopic(brokers, topic);
  });
});
