// A mirror of a registry that has only Confluent's API. Each test goes on from where the last one ended.
import { join } from 'node:path';
import { compare, schemalog } from '../doctor/cli';
import { populate } from '../migration/populate';
import {
  eventually,
  onFile,
  ownCalls,
  scratchDirectory,
  startRegistry,
  type Registry,
} from '../support/registry';
import {
  add,
  caughtUp,
  clientOf,
  expectEqual,
  problemOf,
  purge,
  run,
  startMirror,
  startProxy,
} from './support';

let source: Registry, mirror: Registry, proxy;
const subjects = async () => (await mirror.get('/subjects?deleted=true')).json;

beforeAll(async () => {
  source = await startRegistry();
  await populate(clientOf(source), 'early');
  proxy = await startProxy(source, { hidesOwnApi: true });
  mirror = await startMirror(proxy, { 'schemalog.mirror.max.deletions': 2 });
});

test('copies everything, and follows changes and both kinds of delete', async () => {
  await expectEqual(source, mirror);
  expect((await mirror.status()).mirror.via).toBe('polling');
  const client = clientOf(source);
  await add(source, 'late');
  await client.deleteVersion('early-orders', 2);
  await client.deleteVersion('early-orders', 3, { permanent: true });
  await client.deleteConfig('early-orders');
  await client.deleteMode('early-invoices');
  await client.keys.deleteDek('early-kek', 'hidden', { permanent: true });
  await client.associations.delete('early-resource');
  await purge(source, 'early-reborn');
  await expectEqual(source, mirror);
  const { events } = await ownCalls(mirror)('GET', '/events?subject=late');
  expect(events).toMatchObject([{ type: 'version.registered', actor: 'mirror' }]);
});

test('a backup through the same API holds what the mirror holds', async () => {
  const [file, directory] = [join(scratchDirectory(), 'backup.jsonl'), scratchDirectory()];
  expect(await schemalog('backup', file, '--url', proxy.url)).toMatchObject({ exitCode: 0 });
  expect(await schemalog('restore', file, '--data-dir', directory)).toMatchObject({ exitCode: 0 });
  await expectEqual(await startRegistry(onFile(directory)), mirror);
});

test('writes nothing while the source is unchanged', async () => {
  const { lastEvent } = await mirror.status();
  await caughtUp(mirror);
  await caughtUp(mirror);
  expect((await mirror.status()).lastEvent).toBe(lastEvent);
});

test('deletes nothing that a single listing has missed', async () => {
  const { lastEvent } = await mirror.status();
  let shifted = false;
  proxy.rewrite = (path: string) => {
    if (shifted || !/^\/schemas\?(?!.*(offset|subjectPrefix)).*deleted=true/.test(path)) return path;
    shifted = true;
    return `${path}&offset=1`;
  };
  await eventually(() => expect(shifted).toBe(true));
  await expectEqual(source, mirror);
  expect((await mirror.status()).lastEvent).toBe(lastEvent);
});

test('sends nothing for as long as a 429 asks', async () => {
  proxy.refusals = 2;
  await add(source, 'throttled');
  await expectEqual(source, mirror);
  const { arrivals, refusedAt } = proxy;
  expect(refusedAt).toHaveLength(2);
  // Only a lower bound, which a slow machine cannot break.
  for (const at of refusedAt) expect(arrivals[at + 1] - arrivals[at]).toBeGreaterThan(990);
});

test('pauses at a mass deletion, and follows it with consent', async () => {
  for (const name of ['a', 'b', 'c']) await add(source, name);
  await caughtUp(mirror);
  proxy.to = undefined;
  for (const name of ['a', 'b', 'c']) await purge(source, name);
  proxy.to = source;
  await problemOf(mirror, 'mirrorSourceChanged', /many versions at once, and lacks 3 of/);
  expect(await subjects()).toEqual(expect.arrayContaining(['a', 'b', 'c']));
  await run(mirror, 'mirror', 'resume', '--delete');
  await expectEqual(source, mirror);
});

test('keeps its keys when the source loses them all, unless told to delete them', async () => {
  const keks = async () => (await mirror.get('/dek-registry/v1/keks')).json;
  proxy.rewrite = (path: string) => path.replace('/dek-registry', '/absent');
  await problemOf(mirror, 'mirrorSourceChanged', /has lost encryption keys, and lacks 2 of the 2/);
  await run(mirror, 'mirror', 'resume');
  await problemOf(mirror, 'mirrorSourceChanged', /only resume --delete/);
  expect(await keks()).toEqual(['early-kek']);
  await run(mirror, 'mirror', 'resume', '--delete');
  await caughtUp(mirror);
  expect(await keks()).toEqual([]);
  proxy.rewrite = (path: string) => path;
  await expectEqual(source, mirror);
});

test('tells a default that overrides the global scope from one that is only implied', async () => {
  const [theirs, ours] = [clientOf(source), clientOf(mirror)];
  const applied = async () => [
    (await ours.getConfig('late', { defaultToGlobal: true })).compatibilityLevel,
    await ours.getMode('late', { defaultToGlobal: true }),
  ];
  await theirs.setConfig(':.__GLOBAL:', { compatibilityLevel: 'FULL' });
  await theirs.setMode(':.__GLOBAL:', 'READONLY');
  await caughtUp(mirror);
  expect(await applied()).toEqual(['FULL', 'READONLY']);

  proxy.to = undefined;
  await theirs.setMode(undefined, 'READWRITE');
  await theirs.setConfig(undefined, { compatibilityLevel: 'BACKWARD' });
  expect((await compare(source.url, mirror.url)).differences).toHaveLength(2);
  proxy.to = source;
  await expectEqual(source, mirror);
  expect(await applied()).toEqual(['BACKWARD', 'READWRITE']);
});

test('pauses at an empty source, and is promoted past the ids that were purged', async () => {
  const [before, highest] = [await subjects(), await add(source, 'last')];
  await purge(source, 'last');
  await caughtUp(mirror);
  proxy.to = await startRegistry();
  await problemOf(mirror, 'mirrorSourceChanged', /is empty/);
  expect(await subjects()).toEqual(before);
  expect((await run(mirror, 'promote')).idsAbove).toBeGreaterThanOrEqual(highest + 3_000_000);
});

test('two standbys of one source are promoted to different ids', async () => {
  const standbys = await Promise.all([startMirror(source), startMirror(source)]);
  await Promise.all(standbys.map(caughtUp));
  const [first, second] = await Promise.all(standbys.map((standby) => run(standby, 'promote')));
  expect(first.idsAbove).not.toBe(second.idsAbove);
});

test('its lag covers the settings and keys that one reading leaves out', async () => {
  const large = await startRegistry();
  const names = Array.from({ length: 250 }, (_, at) => `s${at}`);
  await Promise.all(names.map((name) => add(large, name, 'Same')));
  const watched = await startProxy(large, { hidesOwnApi: true });
  const polling = await startMirror(watched);
  await caughtUp(polling);

  const asked = new Set<string>();
  watched.rewrite = (path: string) => {
    asked.add(decodeURIComponent(path.split('?')[0]).replace(':.:', ''));
    return path;
  };
  await caughtUp(polling);
  const due = [...names.map((name) => `/config/${name}`), '/dek-registry/v1/keks'];
  expect(due.filter((path) => !asked.has(path))).toEqual([]);
  await polling.stop();
});

test('keeps to its rate', async () => {
  const counting = await startProxy(source, { hidesOwnApi: true });
  const startedAt = performance.now();
  await startMirror(counting, { 'schemalog.mirror.requests.per.second': 10 });
  await eventually(() => expect(counting.arrivals.length).toBeGreaterThan(30));
  expect(counting.arrivals.length).toBeLessThanOrEqual(2 + (performance.now() - startedAt) / 100);
});
