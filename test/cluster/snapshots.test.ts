import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { freePort } from '../../scripts/src/services';
import { deleteTopic, newTopic, uniqueName } from '../support/kafka';
import { startRelay } from '../support/kafka-relay';
import {
  onKafka,
  schemalogBin,
  scratchDirectory,
  startRegistry,
  stopAllRegistries,
} from '../support/registry';
import { describeWithKafka } from '../support/services';
import { eventually, until } from '../support/waiting';

const SECRET = 'a value that is sensitive';
const RESUMED = 'Starting from the snapshot';

const withSecret = () => ({
  'metadata.encoder.secret': 'secret',
  'metadata.encoder.topic': uniqueName('encoders'),
});

/** Gives the file another header, with right checksums. */
function editHeader(file: string, edit: (header) => unknown) {
  const bytes = readFileSync(file);
  const frames = [];
  for (let at = 0; at < bytes.length; at += 8 + frames.at(-1).length)
    frames.push(bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at)));
  const header = JSON.parse(frames[0]);
  edit(header);
  let checksum = 0;
  const parts = frames.with(0, Buffer.from(JSON.stringify(header))).flatMap((frame) => {
    const prefix = Buffer.alloc(8);
    if (frame.length > 0) checksum = crc32(frame, checksum);
    prefix.writeUInt32BE(frame.length);
    prefix.writeUInt32BE(checksum, 4);
    return [prefix, frame];
  });
  writeFileSync(file, Buffer.concat(parts));
}

describeWithKafka('a node with a snapshot', (brokers) => {
  afterEach(stopAllRegistries);

  /** The settings of a node that has registered ids 1 and 2, and stopped. */
  async function stopped(more = {}, topic = uniqueName('schemas')) {
    const directory = scratchDirectory();
    const settings = { ...onKafka(brokers, topic), 'schemalog.snapshot.dir': directory, ...more };
    const node = await startRegistry(settings);
    await node.register('a', '"int"');
    await node.register(
      'b',
      '"long"',
      more['metadata.encoder.secret'] && { metadata: { properties: { key: SECRET }, sensitive: ['key'] } },
    );
    await node.request('PUT', '/config/a', { compatibility: 'NONE' });
    await node.stop();
    return { settings, directory, topic, file: join(directory, 'snapshot') };
  }
  const kinds = async (node) => (await node.status()).problems.map(({ kind }) => kind);

  test('replays only the rest, and saves again as it runs', async () => {
    const { settings, file } = await stopped();
    const other = await startRegistry({ ...settings, 'schemalog.snapshot.dir': '' });
    await other.register('c', '"string"');
    await other.request('DELETE', '/subjects/b');
    await other.stop();

    const node = await startRegistry(settings);
    expect(node.output()).toContain(RESUMED);
    expect((await node.get('/subjects')).json).toEqual(['a', 'c']);
    expect((await node.get('/config/a')).json.compatibilityLevel).toBe('NONE');
    expect((await node.register('fourth', '"float"')).json.id).toBe(4);
    expect(await kinds(node)).toEqual(['topicReplication']);
    await until(() => readFileSync(file).includes('fourth'));
    expect(statSync(file).mode & 0o077).toBe(0);
  });

  test('serves without Kafka, and leads only once Kafka is back', async () => {
    let target = brokers[0];
    const relay = await startRelay(() => target);
    try {
      const { settings } = await stopped({ 'kafkastore.bootstrap.servers': relay.address, ...withSecret() });
      target = `127.0.0.1:${await freePort()}`;

      const node = await startRegistry({ ...settings, 'kafkastore.timeout.ms': 1000 });
      expect((await node.get('/health/ready')).status).toBe(200);
      expect((await node.get('/schemas/ids/2')).json.metadata.properties.key).toBe(SECRET);
      expect((await node.register('a', '"int"')).json.id).toBe(1);
      expect((await node.get('/schemas/ids/3')).status).toBe(503);
      expect((await node.register('c', '"string"')).status).toBeGreaterThanOrEqual(500);
      expect(await node.status()).toMatchObject({ stale: true, role: 'follower', leader: null });
      expect(await kinds(node)).toContain('logUnreachable');

      target = brokers[0];
      await eventually(async () => expect((await node.register('c', '"string"')).json.id).toBe(3));
      await eventually(async () => expect((await node.get('/schemas/ids/4')).status).toBe(404));
    } finally {
      relay.close();
    }
  });

  test('one that is damaged, foreign or too old is set aside', async () => {
    const [{ settings, directory, file }, foreign, old] = await Promise.all([
      stopped(),
      stopped(),
      newTopic(brokers, { settings: { 'delete.retention.ms': '1' } }).then((topic) => stopped({}, topic)),
    ]);
    const good = readFileSync(file);
    const flipped = Buffer.from(good);
    flipped[good.indexOf('long')] ^= 1;
    const cases = [
      [settings, 'it is damaged', () => writeFileSync(file, flipped)],
      [settings, 'cut short', () => writeFileSync(file, good.subarray(0, -8))],
      [settings, 'it is of topic', () => cpSync(foreign.file, file)],
      [old.settings, 'delete.retention.ms', () => undefined],
    ];
    for (const [given, reason, spoil] of cases) {
      spoil();
      const node = await startRegistry(given);
      expect(node.output()).toMatch(new RegExp(`${reason}.*set aside|set aside.*${reason}`));
      expect((await node.get('/schemas/ids/2')).json.schema).toBe('"long"');
      expect(await kinds(node)).not.toContain('idsLost');
      await node.stop();
    }
    expect(readdirSync(directory).sort()).toEqual(['snapshot', 'snapshot.unused']);
  });

  test('without Kafka, a damaged one does not keep the node from giving up', async () => {
    const relay = await startRelay(() => brokers[0]);
    const { settings, file } = await stopped({ 'kafkastore.bootstrap.servers': relay.address });
    relay.close();
    writeFileSync(file, readFileSync(file).subarray(0, -8));
    await expect(startRegistry({ ...settings, 'kafkastore.init.timeout.ms': 2000 })).rejects.toThrow(
      'Kafka was not usable',
    );
  });

  test.each(['the node itself', 'a node without one'])(
    'one that is ahead of the topic is a loss, where %s leads',
    async (leader) => {
      const { settings, directory, topic } = await stopped();
      await deleteTopic(brokers, topic);
      if (leader !== 'the node itself') await startRegistry({ ...settings, 'schemalog.snapshot.dir': '' });

      const node = await startRegistry(settings);
      await eventually(async () => expect((await node.get('/api/v1/losses')).text).toContain('snapshot'));
      expect((await node.get('/subjects')).json).toEqual([]);
      await eventually(async () => expect((await node.register('c', '"string"')).json.id).toBe(1_000_003));
      await until(() => readdirSync(directory).some((name) => name.startsWith('snapshot.lost-')));
      await node.stop();
      expect((await kinds(await startRegistry(settings))).filter((kind) => kind === 'idsLost')).toHaveLength(
        1,
      );
    },
  );

  test.each([
    ['all that it holds is no loss', false, [3, ['topicReplication']]],
    ['less than it holds is a loss', true, [1_000_003, expect.arrayContaining(['idsLost'])]],
  ])('a planned move of %s', async (_, writesLater, expected) => {
    const { settings, directory, topic } = await stopped();
    const run = (...args: string[]) =>
      expect(spawnSync(process.execPath, [schemalogBin, ...args]).status).toBe(0);
    const backup = join(directory, 'backup.jsonl');
    let node = await startRegistry(settings);
    run('backup', backup, '--url', node.url);
    // Its id is below the highest of the default context.
    if (writesLater) await node.register(':.other:a', '"int"');
    await node.stop();
    await deleteTopic(brokers, topic);
    run('restore', backup, node.propertiesFile, '--nothing-lost');

    node = await startRegistry(settings);
    expect([(await node.register('c', '"string"')).json.id, await kinds(node)]).toEqual(expected);
  });

  test.each([
    ['too old', (header) => (header.bookmark.caughtUpAt = 0)],
    ['of another release', (header) => (header.reader = '0.0.1')],
    ['of another format', (header) => (header.format = 99)],
  ])('one that is %s still shows that the topic was recreated', async (_, edit) => {
    const { settings, file, topic } = await stopped();
    editHeader(file, edit);
    await deleteTopic(brokers, topic);
    const node = await startRegistry(settings);
    expect(node.output()).not.toContain(RESUMED);
    await eventually(async () => expect((await node.register('c', '"string"')).json.id).toBe(1_000_003));
  });

  test.each([
    ['at the same address is a loss', brokers, 1_000_003],
    ['at another address is only foreign', ['elsewhere:9092'], 1],
  ])('another cluster %s', async (_, savedWith, id) => {
    const { settings, file, topic } = await stopped();
    await deleteTopic(brokers, topic);
    editHeader(file, (header) => {
      header.bookmark.clusterId = 'another';
      header.brokers = savedWith;
    });
    const node = await startRegistry(settings);
    expect(node.output()).toContain('another cluster');
    expect((await node.register('c', '"string"')).json.id).toBe(id);
  });

  test('is encrypted once there is a secret, also what the topic has in the clear', async () => {
    const { settings, file } = await stopped();
    const isLegible = () => /compatibilityLevel|"long/.test(readFileSync(file, 'latin1').split('"salt"')[1]);
    const startWith = async (secrets: string) => {
      const replica = { 'leader.eligibility': false, 'schemalog.node.secret': secrets };
      const node = await startRegistry({ ...settings, ...replica });
      expect((await node.get('/schemas/ids/2')).json.schema).toBe('"long"');
      await node.stop();
      return node.output();
    };
    const [first, second] = ['1'.repeat(64), '2'.repeat(64)];
    expect(isLegible()).toBe(true);
    expect(await startWith(first)).toContain(RESUMED);
    expect(isLegible()).toBe(false);
    expect(await startWith(`${second},${first}`)).toContain(RESUMED);
    expect(await startWith(first)).toContain('a secret that the settings lack');
  });

  test('gives the backup that the topic gives', async () => {
    const { settings, directory, file } = await stopped(withSecret());
    const { propertiesFile } = await startRegistry({ ...settings, 'schemalog.snapshot.dir': '' });
    const backUp = (name: string, ...source: string[]) =>
      spawnSync(process.execPath, [schemalogBin, 'backup', join(directory, name), ...source], {
        encoding: 'utf8',
      });
    expect(backUp('none', '--snapshot', file)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('a secret that the settings lack'),
    });
    expect(backUp('saved', '--snapshot', file, '--from', propertiesFile).stdout).toContain('2 version(s)');
    backUp('read', '--from', propertiesFile);
    const [saved, read] = ['saved', 'read'].map((name) => readFileSync(join(directory, name), 'utf8'));
    expect(saved).toBe(read);
    expect(saved).not.toContain(SECRET);
  });

  test('is saved again once deleted, and never made from one that was overwritten', async () => {
    const [{ settings, directory, file }, other] = await Promise.all([stopped(), stopped()]);
    const [abandoned, inProgress] = [`${file}.1.tmp`, `${file}.2.tmp`];
    for (const path of [abandoned, inProgress]) writeFileSync(path, '');
    utimesSync(abandoned, 0, 0);
    utimesSync(inProgress, new Date(), new Date(Date.now() + 3_600_000));
    const node = await startRegistry({ ...settings, 'leader.eligibility': false });
    rmSync(file);
    await eventually(async () =>
      expect(readdirSync(directory).sort()).toEqual(['snapshot', 'snapshot.2.tmp']),
    );

    writeFileSync(file, readFileSync(other.file));
    await startRegistry({ ...settings, 'schemalog.snapshot.dir': '' });
    await eventually(async () => expect((await node.get('/api/v1/status')).text).toContain('overwritten'));
  });

  test('a folder that cannot be written is a warning', async () => {
    const blocked = join(scratchDirectory(), 'file');
    writeFileSync(blocked, '');
    const node = await startRegistry({
      ...onKafka(brokers),
      'schemalog.snapshot.dir': join(blocked, 'below'),
    });
    expect((await node.register('a', '"int"')).json.id).toBe(1);
    await eventually(async () => expect(await kinds(node)).toContain('snapshotFailed'));
    expect(existsSync(join(blocked, 'below'))).toBe(false);
  });
});
