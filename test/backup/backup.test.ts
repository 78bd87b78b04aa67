import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { backupLines, takeSnapshot } from '@schemalog/core';
import { TestRegistry, version } from '../../packages/core/test/test-registry';
import { startProcess } from '../../scripts/src/services';
import { send } from '../support/http';
import { deleteTopic, dumpTopic, newTopic, uniqueName, withPartition } from '../support/kafka';
import {
  avroRecord,
  eventually,
  onFile,
  onKafka,
  schemalogBin,
  scratchDirectory,
  startRegistry,
} from '../support/registry';
import { describeOptional, describeWithKafka, variable } from '../support/services';

const scratch = (name) => join(scratchDirectory(), name);
const text = (file) => readFileSync(file, 'utf8');
const asFlags = (properties) =>
  Object.entries(properties).flatMap(([name, value]) => ['--set', `${name}=${value}`]);

function schemalog(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [schemalogBin, ...args], {
    encoding: 'utf8',
    timeout: 55_000,
  });
  return { status, output: stdout + stderr };
}

function succeeds(...args) {
  const result = schemalog(...args);
  expect(result).toEqual({ status: 0, output: expect.any(String) });
  return result.output;
}

function backupOf(...source) {
  const file = scratch('my backup.jsonl');
  succeeds('backup', file, ...source);
  return file;
}

/** A little of everything, under `context`. The top id is deleted for good. */
async function fill(url, context = '') {
  const call = async (method, path, body?) =>
    expect((await send(url, { method, path, body })).status).toBeLessThan(300);
  const register = (subject, schema, rest = {}) =>
    call('POST', `/subjects/${encodeURIComponent(context + subject)}/versions`, {
      schema: JSON.stringify(schema),
      ...rest,
    });
  await register('money', avroRecord('Money', 'amount'));
  const order = {
    type: 'record',
    name: 'Order',
    doc: 'é😀\u2028',
    fields: [{ name: 'total', type: 'Money' }],
  };
  await register('orders', order, {
    references: [{ name: 'Money', subject: 'money', version: 1 }],
    metadata: {},
  });
  await register('old 😀', 'int');
  await register('old 😀', 'long');
  await call('DELETE', `/subjects/${encodeURIComponent(`${context}old 😀`)}/versions/1`);
  await register('gone', 'string');
  await call('DELETE', `/subjects/${context}gone`);
  await call('DELETE', `/subjects/${context}gone?permanent=true`);
  await call('PUT', `/config/${context}orders`, { compatibility: 'FULL' });
  await call('PUT', `/mode/${context}money`, { mode: 'READONLY' });
}

let source;
let file;

beforeAll(async () => {
  source = await startRegistry(onFile());
  await fill(source.url);
  await fill(source.url, ':.eu:');
  await source.request('PUT', '/api/v1/subjects/orders/policy', { warnings: 'refuse' });
  const resource = { resourceName: 'orders', resourceNamespace: 'shop', resourceId: 'r1' };
  await source.request('POST', '/associations', { ...resource, associations: [{ subject: ':.eu:orders' }] });
  await source.request('POST', '/dek-registry/v1/keks', {
    name: 'ring',
    kmsType: 'local-kms',
    kmsKeyId: 'k',
  });
  await source.request('POST', '/dek-registry/v1/keks/ring/deks/orders', { encryptedKeyMaterial: 'b25l' });
  file = backupOf('--url', source.url);
});

async function expectSameAsSource(registry) {
  succeeds('compare', source.url, registry.url);
  expect((await registry.get('/api/v1/subjects/orders/policy')).json).toEqual({ warnings: 'refuse' });
  expect(text(backupOf('--url', registry.url))).toBe(text(file));
  expect((await registry.register('new', '"float"')).json.id).toBe(6);
  expect((await registry.register(':.eu:new', '"float"')).json.id).toBe(6);
}

test('a restore into a file log keeps everything, and does nothing when repeated', async () => {
  const directory = scratch('data');
  expect(succeeds('restore', file, '--data-dir', directory, '--nothing-lost')).toContain(
    'Restored 8 version(s)',
  );
  expect(succeeds('restore', file, '--data-dir', directory)).toContain('Nothing to do');
  expect(text(backupOf('--data-dir', directory))).toBe(text(file));
  await expectSameAsSource(await startRegistry(onFile(directory)));
});

test('a backup that went through Windows is still whole', () => {
  const saved = scratch('windows.jsonl');
  writeFileSync(saved, `\uFEFF${text(file).replaceAll('\n', '\r\n')}\r\n`, 'utf16le');
  expect(succeeds('restore', saved, '--data-dir', scratch('data'))).toContain('Restored 8 version(s)');
});

test.each([
  ['edited', (whole) => whole.replace('amount', 'Amount'), /line \d+: the checksum does not match/],
  ['short of a line', (whole) => whole.replace(/.*"MODE".*\n/, ''), /checksum/],
  ['cut short', (whole) => whole.slice(0, whole.lastIndexOf('{"records"')), /cut short/],
  ['cut in a line', (whole) => whole.slice(0, 100), /line 2: .*cut short/],
  ['of a later format', (whole) => whole.replace('"v":1', '"v":2'), /later release/],
  ['something else', () => 'a,b\n1,2\n', /line 1: this is not a Schemalog backup/],
])('a file that is %s is refused before anything is written', (_name, damage, cause) => {
  const [damaged, directory] = [scratch('damaged.jsonl'), scratch('data')];
  writeFileSync(damaged, damage(text(file)));
  expect(schemalog('restore', damaged, '--data-dir', directory)).toEqual({
    status: 1,
    output: expect.stringMatching(cause),
  });
  expect(existsSync(directory)).toBe(false);
});

test('a failed backup leaves the earlier one alone', () => {
  const before = text(file);
  expect(schemalog('backup', file, '--url', 'http://127.0.0.1:1')).toEqual({
    status: 3,
    output: expect.stringMatching(/^[^\n]+\n$/),
  });
  expect(schemalog('backup', file, '--data-dir', scratch('typo')).output).toContain('does not exist');
  expect(text(file)).toBe(before);
});

describeWithKafka('on Kafka', (brokers) => {
  const endOffset = (topic) => withPartition(brokers, topic, (partition) => partition.endOffset());

  test('a restore moves a file log to a new topic, which can be backed up with no node running', async () => {
    const topic = uniqueName();
    succeeds('restore', file, '--nothing-lost', ...asFlags(onKafka(brokers, topic)));
    const offset = await endOffset(topic);
    succeeds('restore', file, ...asFlags(onKafka(brokers, topic)));
    expect(text(backupOf('--brokers', brokers.join(), '--topic', topic))).toBe(text(file));
    expect(await endOffset(topic)).toBe(offset);
    await expectSameAsSource(await startRegistry(onKafka(brokers, topic)));
  });

  test('one subject or id comes back, with what it refers to, beside a running node', async () => {
    const registry = await startRegistry(onKafka(brokers));
    succeeds('restore', file, registry.propertiesFile, '--subject', 'orders');
    expect((await registry.get('/subjects')).json).toEqual(['money', 'orders']);
    expect((await registry.get('/config/orders')).json).toEqual({ compatibilityLevel: 'FULL' });
    succeeds('restore', file, registry.propertiesFile, '--id', '4', '--context', 'eu');
    expect((await registry.get('/schemas/ids/4?subject=:.eu:')).json).toMatchObject({
      schema: '"long"',
      version: 2,
    });

    await registry.request('DELETE', '/subjects/orders');
    succeeds('restore', file, registry.propertiesFile, '--subject', 'orders');
    expect((await registry.get('/subjects/orders/versions')).json).toEqual([1]);
    expect(schemalog('restore', file, registry.propertiesFile, '--subject', 'typo').output).toContain(
      "no subject 'typo'",
    );
  });

  test('a clash is refused with nothing written', async () => {
    const topic = await newTopic(brokers);
    const registry = await startRegistry(onKafka(brokers, topic));
    await registry.register('other', '"bytes"');
    const offset = await endOffset(topic);
    expect(schemalog('restore', file, registry.propertiesFile)).toEqual({
      status: 1,
      output: expect.stringContaining("Id 1 of subject 'money' stands for another schema"),
    });
    expect(await endOffset(topic)).toBe(offset);
  });

  test('a restore that is killed keeps writers out, resumes, and writes no version twice', async () => {
    const versions = 20_000;
    const large = new TestRegistry();
    for (let id = 1; id <= versions; id++)
      large.append(...version(`s${id}`, 1, id, `{"type":"fixed","name":"F","size":${id}}`));
    const saved = scratch('large.jsonl');
    writeFileSync(saved, [...backupLines(takeSnapshot(large.state))].join(''));
    const topic = await newTopic(brokers, { settings: { 'max.message.bytes': '8000' } });
    const registry = await startRegistry(onKafka(brokers, topic));
    const args = ['restore', saved, registry.propertiesFile, '--nothing-lost'];
    const expectKeptOut = async () =>
      expect(await registry.register('intruder', '"int"')).toMatchObject({
        status: 503,
        json: { message: expect.stringContaining('has not finished') },
      });

    const interrupted = startProcess(process.execPath, [schemalogBin, ...args], scratch('output'));
    await eventually(async () => expect(await endOffset(topic)).toBeGreaterThan(100));
    await expectKeptOut();
    await interrupted.kill();
    await eventually(async () => expect((await registry.status()).role).toBe('leader'));
    await expectKeptOut();
    expect((await registry.status()).problems).toContainEqual(
      expect.objectContaining({ kind: 'restoreUnfinished' }),
    );
    // Clients keep a 404, and this id is only still to come.
    expect(await registry.get(`/schemas/ids/${versions}`)).toMatchObject({ status: 503 });
    expect(await registry.get(`/subjects/s${versions}/versions/1`)).toMatchObject({ status: 503 });
    expect(await registry.get('/schemas/ids/1')).toMatchObject({ status: 200 });
    expect(schemalog('backup', saved, '--url', registry.url).output).toContain('has not finished');
    const resumed = JSON.parse(succeeds(...args, '--json'));
    expect(resumed.versions).toBeLessThan(versions);
    expect((await dumpTopic(brokers, topic)).filter(({ key }) => key.includes('SCHEMA'))).toHaveLength(
      versions,
    );
    expect(text(backupOf('--brokers', brokers.join(), '--topic', topic))).toBe(text(saved));
    expect((await registry.register('later', '"int"')).json.id).toBe(versions + 1);
  }, 120_000);

  test('a node whose topic is gone says so, stops writing, and can still be backed up', async () => {
    const topic = uniqueName();
    succeeds('restore', file, '--nothing-lost', ...asFlags(onKafka(brokers, topic)));
    const registry = await startRegistry(onKafka(brokers, topic));
    await deleteTopic(brokers, topic);
    await eventually(async () =>
      expect((await registry.get('/metrics')).text).toContain('schemalog_problems{kind="topicDeleted"} 1'),
    );
    expect((await registry.register('late', '"float"')).status).toBeGreaterThanOrEqual(500);
    expect(text(backupOf('--url', registry.url))).toBe(text(file));
  });
});

describeOptional(
  [variable('SCHEMALOG_TEST_CONFLUENT_URL', 'the URL of a Confluent registry')],
  'from Confluent',
  () => {
    test('a backup through its API restores to an equal registry', async () => {
      const url = process.env.SCHEMALOG_TEST_CONFLUENT_URL;
      const context = `:.${uniqueName()}:`;
      await fill(url, context);
      const directory = scratch('data');
      succeeds('restore', backupOf('--url', url), '--data-dir', directory, '--nothing-lost');
      const restored = await startRegistry(onFile(directory));
      succeeds('compare', url, restored.url);
      expect((await restored.register(`${context}new`, '"float"')).json.id).toBe(6);
    }, 240_000);
  },
);
