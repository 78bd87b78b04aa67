// One id, one schema, whatever the log loses.
import { copyFileSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeTopic } from '@schemalog/kafka';
import { ConfigResourceTypes } from 'kafkajs';
import { asOptions, doctor, schemalog } from '../doctor/cli';
import {
  administer,
  compact,
  dumpTopic,
  newTopic,
  produceRaw,
  quickTombstoneRemoval,
  withPartition,
} from '../support/kafka';
import {
  avroRecord,
  eventually,
  onFile,
  onKafka,
  scratchDirectory,
  startRegistry,
  stopAllRegistries,
} from '../support/registry';
import { describeWithKafka } from '../support/services';

const JUMP = 1_000_000;

afterEach(stopAllRegistries);

let schemas = 0;
async function nextId(node, context = '') {
  const name = `S${schemas++}`;
  const { status, json } = await node.register(context + name, avroRecord(name));
  expect({ status, json }).toMatchObject({ status: 200 });
  return json.id;
}

const kindsOf = async (node) => (await node.status()).problems.map(({ kind }) => kind);
const lossesOf = async (node) => (await kindsOf(node)).filter((kind) => kind === 'idsLost').length;

test('a restore into an empty log skips the ids that followed the backup', async () => {
  const [file, directory] = [join(scratchDirectory(), 'backup.jsonl'), scratchDirectory()];
  const source = await startRegistry(onFile());
  await nextId(source);
  await schemalog('backup', file, '--url', source.url);
  expect([await nextId(source), await nextId(source, ':.later:')]).toEqual([2, 1]);

  const { stderr } = await schemalog(
    'restore',
    file,
    '--data-dir',
    directory,
    '--set',
    'schemalog.loss.id.jump=500',
  );

  expect(stderr).toContain('new ones start above 501');
  expect((await doctor('--data-dir', directory)).errors).toEqual(['idsLost']);
  const node = await startRegistry(onFile(directory));
  expect([await nextId(node), await nextId(node, ':.later:')]).toEqual([502, 502]);
  expect((await node.get('/metrics')).text).toContain('schemalog_problems{kind="idsLost"} 1');
  expect((await node.get('/health/ready')).status).toBe(200);
  expect((await doctor('--url', node.url)).errors).toEqual(['idsLost']);

  expect((await schemalog('loss', 'acknowledge', '--url', node.url)).stdout).toContain(
    'Acknowledged restored-',
  );
  await node.stop();
  const restarted = await startRegistry(onFile(directory));
  expect([await kindsOf(restarted), await nextId(restarted, ':.new:')]).toEqual([[], 502]);
  expect((await doctor('--data-dir', directory)).errors).toEqual([]);
});

test('each restore of one backup file jumps past the one before', async () => {
  const file = join(scratchDirectory(), 'backup.jsonl');
  const source = await startRegistry(onFile());
  await nextId(source);
  await schemalog('backup', file, '--url', source.url);
  const floorOf = async (...more) => {
    const { stdout } = await schemalog('restore', file, '--data-dir', scratchDirectory(), '--json', ...more);
    return JSON.parse(stdout).idFloor;
  };

  expect([await floorOf('--dry-run'), await floorOf(), await floorOf()]).toEqual([
    JUMP + 1,
    JUMP + 1,
    2 * JUMP + 1,
  ]);

  // Nightly drills must not use up the ids.
  writeFileSync(`${file}.restored`, `${2 ** 30}\n`);
  expect(await floorOf()).toBe(101 * JUMP + 1);
});

test("a restore tells and notes the jump that it made, with that of the log's own loss", async () => {
  const [file, directory] = [join(scratchDirectory(), 'backup.jsonl'), scratchDirectory()];
  const source = await startRegistry(onFile(directory));
  await nextId(source);
  await schemalog('backup', file, '--url', source.url);
  await schemalog('loss', 'declare', 'Earlier', '--url', source.url);
  expect(await nextId(source)).toBe(JUMP + 2);
  await source.stop();
  rmSync(join(directory, 'schemas.log'));
  const floorOf = async (into, ...more) =>
    JSON.parse((await schemalog('restore', file, '--data-dir', into, '--json', ...more)).stdout).idFloor;

  const floors = [await floorOf(directory, '--dry-run'), await floorOf(directory)];

  const restored = await startRegistry(onFile(directory));
  expect([floors, await nextId(restored)]).toEqual([[2 * JUMP + 2, 2 * JUMP + 2], 2 * JUMP + 3]);
  expect(await floorOf(scratchDirectory())).toBe(3 * JUMP + 2);
  expect((await schemalog('backup', file, '--url', restored.url)).stderr).toContain('schemalog loss list');
});

test('an admin declares a loss that left no trace', async () => {
  const node = await startRegistry(onFile());
  const loss = (...args) => schemalog('loss', ...args, '--url', node.url);
  await loss('declare', 'A snapshot', '--reached', '40', '--count', '10');
  expect([await nextId(node), await kindsOf(node)]).toEqual([51, ['idsLost']]);

  const [{ name }] = JSON.parse((await loss('list', '--json')).stdout);
  expect(await loss('acknowledge', 'typo')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("'typo'"),
  });
  await loss('acknowledge', name);
  const { events } = (await node.get('/api/v1/events')).json;
  expect(events.map(({ type }) => type)).toEqual([
    'loss.declared',
    'version.registered',
    'loss.acknowledged',
  ]);
  expect(await kindsOf(node)).toEqual([]);
});

describe('a file log', () => {
  test('that is zeroed after a crash, and later removed, never issues an id again', async () => {
    const directory = scratchDirectory();
    const path = join(directory, 'schemas.log');
    let node = await startRegistry(onFile(directory));
    await nextId(node);
    const boundary = statSync(path).size;
    expect([await nextId(node), await nextId(node)]).toEqual([2, 3]);
    await node.kill();
    writeFileSync(path, readFileSync(path).fill(0, boundary));
    expect(await doctor('--data-dir', directory)).toMatchObject({ errors: ['idsLost'], warnings: [] });

    for (const id of [JUMP + 4, JUMP + 5]) {
      node = await startRegistry(onFile(directory));
      expect([await nextId(node), await kindsOf(node)]).toEqual([id, ['idsLost']]);
      await node.stop();
    }

    rmSync(path);
    expect((await doctor('--data-dir', directory)).errors).toContain('idsLost');
    expect(await nextId(await startRegistry(onFile(directory)))).toBeGreaterThan(2 * JUMP + 5);
  });

  test('that is replaced under its node takes no more writes, and can still be backed up', async () => {
    const directory = scratchDirectory();
    const path = join(directory, 'schemas.log');
    const node = await startRegistry(onFile(directory));
    copyFileSync(path, `${path}.copy`);
    await nextId(node);

    renameSync(`${path}.copy`, path);

    expect((await node.register('late', '"int"')).status).toBeGreaterThanOrEqual(500);
    expect([await kindsOf(node), (await node.get('/health/ready')).status]).toEqual([['logReplaced'], 503]);
    // Another node may be writing in its place.
    expect([(await node.get('/schemas/ids/2')).status, (await node.status()).stale]).toEqual([503, true]);
    const saved = await schemalog('backup', join(scratchDirectory(), 'backup.jsonl'), '--url', node.url);
    expect(saved.stdout).toContain('Saved 1 version(s)');
    await node.stop();
    expect(await nextId(await startRegistry(onFile(directory)))).toBe(JUMP + 2);
  });
});

describeWithKafka('a topic', (brokers) => {
  function deleteRecords(topic) {
    return administer(brokers, async (admin) => {
      const setPolicy = (value) =>
        admin.alterConfigs({
          resources: [
            {
              type: ConfigResourceTypes.TOPIC,
              name: topic,
              configEntries: [{ name: 'cleanup.policy', value }],
            },
          ],
        });
      await setPolicy('compact,delete');
      const [{ high }] = await admin.fetchTopicOffsets(topic);
      await eventually(() =>
        admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: high }] }),
      );
      await setPolicy('compact');
      await eventually(async () =>
        expect((await describeTopic({ brokers }, topic)).settings.get('cleanup.policy')).toBe('compact'),
      );
    });
  }

  test('whose records are deleted, again and again, never issues an id again', async () => {
    const topic = await newTopic(brokers);
    const settings = onKafka(brokers, topic);
    let node = await startRegistry(settings);
    let last = await nextId(node);
    for (let round = 0; round < 2; round++) {
      await node.stop();
      await deleteRecords(topic);
      expect((await doctor(...asOptions(settings))).errors).toContain('idsLost');
      node = await startRegistry(settings);
      const id = await nextId(node);
      expect([id > Math.max(last, JUMP), await lossesOf(node)]).toEqual([true, 1]);
      last = id;
    }

    // A node that runs meanwhile knows the ids, so none is skipped.
    await deleteRecords(topic);
    await eventually(async () =>
      expect(String((await dumpFromStart(topic)).map(({ key }) => key))).toContain('schemalog:loss'),
    );
    await node.stop();
    node = await startRegistry(settings);
    expect([await nextId(node), await lossesOf(node)]).toEqual([last + 1, 1]);
  }, 180_000);

  function dumpFromStart(topic) {
    return withPartition(brokers, topic, async (partition) => {
      const { startOffset } = await partition.fetch(await partition.endOffset(), 0);
      return [...(await partition.fetch(startOffset, 0)).batches].flatMap(({ records }) => records);
    });
  }

  test('that is compacted has lost nothing, but a lagging copy of it has, even with no lease left', async () => {
    const topic = await newTopic(brokers, { settings: quickTombstoneRemoval });
    let source = await startRegistry(onKafka(brokers, topic));
    await nextId(source);
    await source.stop();
    await compact(brokers, topic, (records) => !records.some(({ key }) => /schemalog:writer:\d/.test(key)));
    const copy = await newTopic(brokers);
    await produceRaw(brokers, copy, await dumpTopic(brokers, topic));
    source = await startRegistry(onKafka(brokers, topic));
    expect([await nextId(source), await lossesOf(source)]).toEqual([2, 0]);

    const standby = await doctor(...asOptions(onKafka(brokers, copy)));
    expect(standby.find('topicCopied').severity).toBe('warning');
    for (const id of [JUMP + 2, JUMP + 3]) {
      const promoted = await startRegistry(onKafka(brokers, copy));
      expect([await nextId(promoted), await lossesOf(promoted)]).toEqual([id, 1]);
      await promoted.stop();
    }
  }, 180_000);
});
