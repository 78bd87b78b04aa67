// A mirror of another Schemalog. Within a `describe`, each test goes on from where the last one ended.
import { cpSync, readFileSync } from 'node:fs';
import { as, secured, serdesBody } from '../access/support';
import { settled } from '../cluster/support';
import { compare } from '../doctor/cli';
import { populate } from '../migration/populate';
import { passwordOf } from '../security/logins';
import {
  avroRecord,
  eventually,
  onFile,
  onKafka,
  ownCalls,
  scratchDirectory,
  startRegistry,
  stopAllRegistries,
  type Registry,
} from '../support/registry';
import { describeWithKafka } from '../support/services';
import {
  add,
  caughtUp,
  clientOf,
  expectEqual,
  mirrorOf,
  problemOf,
  purge,
  run,
  startMirror,
  startProxy,
} from './support';

const REFUSED = { status: 422, json: { error_code: 42205 } };

const referring = (name: string, type: string, subject: string, version: number) => ({
  schema: JSON.stringify({ type: 'record', name, fields: [{ name: 'part', type }] }),
  references: [{ name: type, subject, version }],
});

/** A backup's records, without those that each log keeps for itself. */
async function contentOf(node: Registry): Promise<string[]> {
  const { text } = await node.get('/api/v1/backup');
  return text
    .split('\n')
    .filter((line) => line.startsWith('{"key"') && !/"schemalog:(event|ids):|"purged":true/.test(line));
}

async function addOwnRecords(node: Registry, name: string): Promise<void> {
  const [own, { ok }] = [ownCalls(node), as(node, undefined)];
  await own('POST', `/subjects/${name}-orders/drafts`, {
    schema: JSON.stringify(avroRecord(`${name}Order`, 'drafted')),
  });
  await own('PUT', `/subjects/${name}-orders/policy`, { warnings: 'refuse' });
  const { fileId } = await ok('POST /api/v1/files', Buffer.alloc(300_000, name));
  await own('POST', '/serdes', serdesBody(name, fileId));
  await own('POST', '/catalog/databases', { name });
  const table = {
    name,
    columns: [{ name: 'a', type: 'int' }],
    partitionKeys: [{ name: 'day', type: 'string' }],
  };
  await own('POST', `/catalog/databases/${name}/tables`, table);
  await own('POST', `/catalog/databases/${name}/tables/${name}/partitions`, {
    partitions: [{ values: ['1'] }],
  });
}

describeWithKafka('a standby of two nodes', (brokers) => {
  let source: Registry, proxy, settings, nodes: Registry[];
  afterAll(stopAllRegistries);

  test('copies everything, and then follows every kind of change', async () => {
    source = await startRegistry();
    await populate(clientOf(source), 'early');
    await addOwnRecords(source, 'early');
    proxy = await startProxy(source);
    settings = { ...onKafka(brokers), ...mirrorOf(proxy) };
    nodes = await settled(...(await Promise.all([startRegistry(settings), startRegistry(settings)])));
    await expectEqual(source, nodes[0]);

    await populate(clientOf(source), 'late');
    await addOwnRecords(source, 'late');
    await ownCalls(source)('DELETE', '/catalog/databases/early?cascade=true');
    await expectEqual(source, nodes[0]);
    expect(await contentOf(nodes[1])).toEqual(await contentOf(source));
    const history = async (node) =>
      (await ownCalls(node)('GET', '/events?limit=1000')).events.map((event) => ({ ...event, sequence: 0 }));
    const told = await history(nodes[1]);
    expect(told.filter(({ type }) => type !== 'mirror.copied')).toEqual(await history(source));
    expect(told.filter(({ type }) => type === 'mirror.copied')).toHaveLength(1);
    expect((await nodes[0].get('/metrics')).text).toMatch(/^schemalog_mirror_lag_seconds [\d.]+$/m);
  });

  test('refuses writes on each node, and answers repeats', async () => {
    for (const node of nodes) {
      expect(await node.register('new', avroRecord('New'))).toMatchObject(REFUSED);
      expect(await node.register('late-orders', '"int"')).toMatchObject(REFUSED);
      expect(await node.request('DELETE', '/subjects/late-reborn')).toMatchObject(REFUSED);
      expect(await node.request('PUT', '/mode?force=true', { mode: 'IMPORT' })).toMatchObject(REFUSED);
      expect(await node.request('POST', '/api/v1/catalog/databases', { name: 'new' })).toMatchObject(REFUSED);
      expect(await add(node, 'late-orders', 'lateOrder')).toBe(await add(source, 'late-orders', 'lateOrder'));
    }
  });

  test('goes on after its leader dies, without copying again', async () => {
    const asked = [];
    proxy.rewrite = (path) => (asked.push(path), path);
    await nodes[0].kill();
    await purge(source, 'early-reborn');
    await add(source, 'afterFailover');
    await expectEqual(source, nodes[1]);
    expect(asked).not.toContain('/api/v1/mirror/snapshot');
  });

  test('catches up on deletions that a restarted source no longer has in its feed', async () => {
    proxy.to = undefined;
    await purge(source, 'late-reborn');
    await clientOf(source).deleteConfig('late-orders');
    await ownCalls(source)('DELETE', '/catalog/databases/late?cascade=true');
    await clientOf(source).keys.deleteDek('late-kek', 'hidden', { permanent: true });
    await source.stop();
    const directory = /^schemalog\.data\.dir=(.*)$/m.exec(readFileSync(source.propertiesFile, 'utf8'))[1];
    proxy.to = source = await startRegistry(onFile(directory));
    await expectEqual(source, nodes[1]);
    expect(await contentOf(nodes[1])).toEqual(await contentOf(source));
  });

  test('a planned promotion lacks nothing, lifts the freeze, and outlasts a restart', async () => {
    await clientOf(source).setMode(undefined, 'READONLY');
    await caughtUp(nodes[1]);
    const promotion = await run(nodes[1], 'promote');
    expect(promotion).toMatchObject({ complete: true, source: proxy.url });
    expect(await run(nodes[1], 'promote')).toEqual({ ...promotion, loss: undefined });
    await nodes[1].stop();
    const restarted = await startRegistry(settings);
    expect(await add(restarted, 'own')).toBe(promotion.idsAbove + 1);
    expect(await add(restarted, ':.late:own', 'own')).toBe(promotion.idsAbove + 1);
    expect((await restarted.status()).mirror.state).toBe('promoted');
  });
});

describe('a disaster', () => {
  const [east, west] = [onFile(), onFile()];
  let first: Registry, second: Registry, proxy, unseen: number[];
  afterAll(stopAllRegistries);

  test('a promotion without the source tells its lag, and skips its ids', async () => {
    first = await startRegistry(east);
    await add(first, 'part', 'Part');
    proxy = await startProxy(first);
    second = await startRegistry({ ...west, ...mirrorOf(proxy) });
    await caughtUp(second);
    proxy.to = undefined;
    const cutAt = Date.now();
    const part = await add(first, 'part', 'Part', 'east');
    unseen = [part, (await clientOf(first).register('whole', referring('Whole', 'Part', 'part', 2))).id];
    await first.kill();
    await problemOf(second, 'mirrorFailing');

    const { syncedAt, lagMs, promotedAt, idsAbove } = await run(second, 'promote');
    expect(syncedAt).toBeLessThanOrEqual(cutAt);
    expect(lagMs).toBe(promotedAt - syncedAt);
    expect(idsAbove).toBeGreaterThanOrEqual(3_000_001);
    expect(await add(second, 'part', 'Part', 'west')).toBe(idsAbove + 1);
  });

  test('failing back keeps the ids that only the old site issued, with what they refer to', async () => {
    first = await startRegistry({ ...east, ...mirrorOf(second) });
    await caughtUp(first);
    const client = clientOf(first);
    expect((await client.getVersion('part', 2)).schema).toContain('west');
    expect((await client.getSchemaById(unseen[0], { subject: 'part' })).schema).toContain('east');
    const [{ subject, version }] = (await client.getSchemaById(unseen[1])).references;
    expect((await client.getVersion(subject, version)).id).toBe(unseen[0]);
    const { differences } = await compare(first.url, second.url);
    expect(differences.filter(({ kind, name }) => kind !== 'id' && !name.subject.endsWith('~kept'))).toEqual(
      [],
    );
  });

  test('and the sites can change places again', async () => {
    await run(first, 'promote');
    expect(await add(first, 'part', 'Part', 'again')).toBeGreaterThan(6_000_000);
    proxy.to = first;
    await run(second, 'mirror', 'demote');
    await expectEqual(first, second);
    expect(await second.register('new', '"int"')).toMatchObject(REFUSED);
  });
});

describe('a source that comes back changed', () => {
  const older = scratchDirectory();
  let source: Registry, mirror: Registry, proxy;
  const expectWhole = async () => expect((await mirror.get('/subjects')).json).toEqual(['a', 'b']);
  const leadTo = async (other, kind: string, text: RegExp) => {
    proxy.to = other;
    await problemOf(mirror, kind, text);
    await expectWhole();
  };
  afterAll(stopAllRegistries);

  test('empty, or as another registry, pauses the mirror until the real one is back', async () => {
    const directory = scratchDirectory();
    const [real, other] = await Promise.all([startRegistry(onFile(directory)), startRegistry()]);
    source = real;
    await add(source, 'a');
    cpSync(directory, older, { recursive: true, filter: (path) => !/lock/.test(path) });
    await add(source, 'b');
    mirror = await startMirror((proxy = await startProxy(source)));
    await caughtUp(mirror);

    await leadTo(other, 'mirrorSourceChanged', /is empty/);
    await add(other, 'foreign');
    await leadTo(other, 'mirrorClash', /Id 1 of subject 'foreign' stands for another schema/);
    expect(await run(mirror, 'mirror', 'resume')).toMatch(/cannot be overruled/);
    expect(await mirror.register('new', '"int"')).toMatchObject(REFUSED);
    proxy.to = source;
    await expectEqual(source, mirror);
  });

  test('older, is followed only with consent, and the newer ids stay', async () => {
    await leadTo(await startRegistry(onFile(older)), 'mirrorSourceChanged', /is older/);
    await run(mirror, 'mirror', 'resume');
    await caughtUp(mirror);
    expect((await mirror.get('/subjects')).json).toEqual(['a', 'b~kept']);
    await add(proxy.to, 'c');
    await problemOf(mirror, 'mirrorClash', /Id 2 of subject 'c'/);
    await purge(mirror, 'b~kept');
    await expectEqual(proxy.to, mirror);
  });
});

describe('a merge into one context', () => {
  let source: Registry, mirror: Registry, root;
  const secret = { 'metadata.encoder.secret': 'a shared secret' };
  const subjects = async () => (await mirror.get('/subjects')).json;
  afterAll(stopAllRegistries);

  test('takes the chosen subjects and what they refer to, and leaves the rest writable', async () => {
    source = await startRegistry({ ...onFile(), ...secured([]), ...secret });
    root = as(source, 'root');
    for (const name of ['money', 'address', 'private']) await root.register(name, avroRecord(name));
    await root.ok('POST /subjects/shop-orders/versions', referring('Order', 'money', 'money', 1));
    await root.ok('PUT /config/:.__GLOBAL:', { compatibility: 'FULL' });
    mirror = await startMirror(source, {
      ...secret,
      'schemalog.mirror.context': 'old',
      'schemalog.mirror.subjects': 'shop-*',
      'schemalog.mirror.username': 'root',
      'schemalog.mirror.password': passwordOf('root'),
    });
    expect(await add(mirror, 'own')).toBe(1);
    await caughtUp(mirror);
    expect(await subjects()).toEqual([':.old:money', ':.old:shop-orders', 'own']);

    await root.ok('POST /subjects/shop-users/versions', referring('User', 'address', ':.:address', 1));
    const metadata = { properties: { token: 'hidden' }, sensitive: ['token'] };
    await root.register('shop-keys', avroRecord('Keys'), { metadata });
    await root.ok('DELETE /subjects/shop-orders');
    await caughtUp(mirror);
    expect(await subjects()).toEqual([
      ':.old:address',
      ':.old:money',
      ':.old:shop-keys',
      ':.old:shop-users',
      'own',
    ]);
    const client = clientOf(mirror);
    expect(await client.getVersion(':.old:shop-users')).toMatchObject({
      id: 5,
      references: [{ subject: 'address' }],
    });
    expect((await client.getVersion(':.old:shop-keys')).metadata).toEqual(metadata);
    expect([await client.getConfig(':.old:'), await client.getConfig()]).toMatchObject([
      { compatibilityLevel: 'FULL' },
      { compatibilityLevel: 'BACKWARD' },
    ]);
    expect(await mirror.register(':.old:new', '"int"')).toMatchObject(REFUSED);
  });

  test("its promotion skips the source's ids in that context alone", async () => {
    await run(mirror, 'promote', '--count', '500');
    expect([await add(mirror, ':.old:new', 'New'), await add(mirror, 'next')]).toEqual([507, 2]);
  });
});

test('a mirror does not begin on ids that its own log has purged', async () => {
  const settings = onFile();
  const [source, used] = await Promise.all([startRegistry(), startRegistry(settings)]);
  expect([await add(source, 'theirs'), await add(used, 'ours')]).toEqual([1, 1]);
  await purge(used, 'ours');
  await used.stop();
  const mirror = await startRegistry({ ...settings, ...mirrorOf(source) });
  await problemOf(mirror, 'mirrorSourceChanged', /issued and purged here/);
  expect((await mirror.get('/schemas/ids/1')).status).toBe(404);
});

describe('what is no version', () => {
  let source: Registry, mirror: Registry, proxy;
  const addDatabase = (node: Registry, name: string) =>
    ownCalls(node)('POST', '/catalog/databases', { name });
  const databases = async () =>
    (await ownCalls(mirror)('GET', '/catalog/databases')).items.map(({ name }) => name);
  afterAll(stopAllRegistries);

  test('is not deleted without consent when a registry becomes a mirror', async () => {
    const settings = onFile();
    [source, mirror] = await Promise.all([startRegistry(), startRegistry(settings)]);
    await add(source, 'theirs');
    await addDatabase(mirror, 'ours');
    await mirror.stop();
    mirror = await startRegistry({ ...settings, ...mirrorOf((proxy = await startProxy(source))) });
    await problemOf(mirror, 'mirrorSourceChanged', /only this registry has, and lacks 1 of the 1 other/);
    expect(await databases()).toEqual(['default', 'ours']);
    await run(mirror, 'mirror', 'resume');
    await caughtUp(mirror);
    expect(await databases()).toEqual(['default']);
  });

  test('is said to be missing while the feed is, and arrives when that is back', async () => {
    proxy.hidesOwnApi = true;
    await problemOf(mirror, 'mirrorIncomplete', /no longer answers/);
    await addDatabase(source, 'meanwhile');
    proxy.hidesOwnApi = false;
    await eventually(async () => expect(await databases()).toEqual(['default', 'meanwhile']));
    await caughtUp(mirror);
    expect((await mirror.status()).problems).toEqual([]);
  });

  test('outlasts a demotion to a source that never saw the promotion', async () => {
    await run(mirror, 'promote');
    await addDatabase(mirror, 'newer');
    await run(mirror, 'mirror', 'demote');
    await problemOf(mirror, 'mirrorSourceChanged', /does not know of this registry's promotion/);
    expect(await databases()).toContain('newer');
  });
});

test('a mirror that has never seen its source takes no writes, and is promoted only with an id to start from', async () => {
  const mirror = await startMirror(await startProxy(undefined));
  expect(await mirror.register('new', '"int"')).toMatchObject(REFUSED);
  await eventually(async () => expect((await run(mirror, 'mirror', 'status')).state).toBe('failing'));
  expect(await mirror.get('/api/v1/mirror/changes')).toMatchObject(REFUSED);
  expect(await run(mirror, 'promote')).toMatch(/--reached/);
  expect(await run(mirror, 'promote', '--reached', '500', '--count', '10')).toMatchObject({
    complete: false,
    idsAbove: 510,
  });
});
