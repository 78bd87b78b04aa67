import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RegistryClient } from '@schemalog/client';
import { start } from '../cli/cli';
import { avroRecord, onFile, scratchDirectory, startRegistry, type Registry } from '../support/registry';

const user = (...fields) => ({ schema: JSON.stringify(avroRecord('User', ...fields)) });
const conflict = (code: number) => ({ status: 409, code });

let node: Registry;
let client: RegistryClient;
let subject: string;
let made = 0;
const settings = onFile(scratchDirectory());

async function connect() {
  node = await startRegistry(settings);
  client = new RegistryClient(node.url);
}
beforeAll(connect);
afterAll(() => client.close());
beforeEach(async () => {
  subject = `users-${++made}`;
  await client.register(subject, user('name'));
});

async function move(draft: string, ...states) {
  let moved;
  for (const state of states) moved = await client.governance.setDraftState(subject, draft, state);
  return moved;
}

async function drafted(field: string, ...states) {
  const { draft } = await client.governance.submitDraft(subject, user('name', field));
  await move(draft, ...states);
  return draft;
}

test('a write from a version that is no longer the latest is refused, and a check shows what it would undo', async () => {
  const { governance, schemalog } = client;
  const fromFirst = { baseVersion: 1 };
  expect(
    await governance.register(subject, user('name', 'email'), { ...fromFirst, description: 'For receipts.' }),
  ).toMatchObject({ version: 2, created: true });
  expect((await governance.getVersion(subject, 2)).description).toBe('For receipts.');

  const points = user('name', 'points');
  await expect(governance.register(subject, points, fromFirst)).rejects.toMatchObject(conflict(40987));
  await expect(governance.submitDraft(subject, points, fromFirst)).rejects.toMatchObject(conflict(40987));
  await expect(governance.register(subject, points, { baseVersion: 0 })).rejects.toThrow('already exists');
  const { stale } = await schemalog.check(subject, points, fromFirst);
  expect(stale.changes).toContainEqual(
    expect.objectContaining({ kind: 'removed', location: expect.stringMatching(/email$/) }),
  );
  const file = join(scratchDirectory(), 'user.avsc');
  writeFileSync(file, points.schema);
  const added = await start(['add', subject, file, '--base-version', '1', '--url', node.url]).done;
  expect(added).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('has changed since') });
  expect(await client.listVersions(subject)).toEqual([1, 2]);
});

test('of simultaneous writes from one version, one lands', async () => {
  const outcomes = await Promise.allSettled(
    ['a', 'b', 'c'].map((field) =>
      client.governance.register(subject, user('name', field), { baseVersion: 1 }),
    ),
  );
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
});

test('an older text registers nothing, and a rollback makes it the latest without later metadata', async () => {
  const { governance, schemalog } = client;
  await client.register(subject, { ...user('name', 'email'), metadata: { properties: { stage: 'late' } } });
  expect((await schemalog.check(subject, user('name'))).sameAs).toBe(1);
  expect(await governance.register(subject, user('name'))).toMatchObject({ version: 1, created: false });
  await expect(governance.rollBack(subject, 1, { baseVersion: 1 })).rejects.toMatchObject(conflict(40987));
  expect(await governance.rollBack(subject, 1, { baseVersion: 2 })).toMatchObject({
    version: 3,
    created: true,
  });
  const { schema, metadata } = await client.getVersion(subject);
  expect([schema, metadata.properties.stage]).toEqual([user('name').schema, undefined]);
});

test('a draft whose base has moved needs a fresh review, in whatever state it was', async () => {
  const first = await drafted('email', 'start_review', 'reviewed');
  const approved = await drafted('points', 'start_review', 'reviewed');
  const waiting = await drafted('age', 'start_review');
  const unsent = await drafted('city');
  await move(first, 'enabled');
  await expect(move(approved, 'enabled')).rejects.toMatchObject(conflict(40989));
  await expect(
    client.governance.setDraftState(subject, approved, 'enabled', undefined, { baseVersion: 2 }),
  ).rejects.toMatchObject(conflict(40989));
  await expect(move(waiting, 'reviewed')).rejects.toMatchObject(conflict(40989));
  await expect(move(unsent, 'enabled')).rejects.toMatchObject(conflict(40989));

  const { stdout } = await start(['draft', 'show', subject, approved, '--url', node.url]).done;
  expect(stdout).toMatch(/needs a fresh review[^]*removed +\S*email/);
  expect(await client.governance.reviseDraft(subject, waiting, user('name', 'email', 'age'))).toMatchObject({
    state: 'initiated',
    outdated: false,
  });
  expect(await move(approved, 'start_review', 'reviewed', 'enabled')).toMatchObject({ version: 3 });
});

test('a revision that was not seen is neither approved, replaced nor discarded', async () => {
  const { governance } = client;
  const draft = await drafted('mail');
  const seen = { revision: 1 };
  expect(await governance.reviseDraft(subject, draft, user('name', 'email'), seen)).toMatchObject({
    revision: 2,
  });
  await expect(governance.reviseDraft(subject, draft, user('name', 'post'), seen)).rejects.toMatchObject(
    conflict(40988),
  );
  await expect(governance.discardDraft(subject, draft, seen)).rejects.toMatchObject(conflict(40988));
  await move(draft, 'start_review');
  const approve = (revision) =>
    start(['draft', 'approve', subject, draft, '--revision', revision, '--url', node.url]).done;
  expect((await approve('1')).stderr).toContain('has changed');
  expect((await approve('2')).exitCode).toBe(0);
});

test.each([
  [{ evolve: false }, {}, 40982],
  [{ reviewRequired: true }, {}, 42280],
  [{}, { mode: 'READONLY' }, 42205],
])('a check tells what else would refuse a schema: %j %j', async (metadata, patch, code) => {
  await client.governance.setMetadata(subject, metadata);
  await client.governance.setSettings(subject, patch);
  expect(await client.schemalog.check(subject, user('name', 'email'))).toMatchObject({
    compatible: true,
    refusal: { error_code: code },
  });
});

test('a deletion is tried without being made', async () => {
  const { governance } = client;
  expect(await governance.checkDeletion(subject)).toEqual({ subject });
  await client.register('referrer', { schema: '"int"', references: [{ name: 'User', subject, version: 1 }] });
  expect((await governance.checkDeletion(subject, { version: 1 })).refusal.error_code).toBe(42206);
});

test('the history has the old and the new value of metadata', async () => {
  for (const owner of ['sales', 'billing']) await client.governance.setMetadata(subject, { owner });
  const { events } = (await node.get(`/api/v1/events?subject=${subject}`)).json;
  expect(events.at(-1).details).toEqual({ fields: 'owner', 'owner.old': 'sales', 'owner.new': 'billing' });
});

test('a level that is set together with a mode has its own event', async () => {
  await client.governance.setSettings(subject, { level: 'NONE', mode: 'READONLY' });
  const { events } = (await node.get(`/api/v1/events?subject=${subject}&type=config&type=mode`)).json;
  expect(events).toMatchObject([
    { type: 'config.updated', details: { compatibility: 'NONE' } },
    { type: 'mode.updated', details: { mode: 'READONLY' } },
  ]);
});

test("a subject inherits the registry's level, with or without other config, also through an alias", async () => {
  const put = (path: string, body: object) => node.request('PUT', path, body);
  const level = async () => (await client.governance.getSettings('alias')).level;
  await put('/config', { compatibility: 'FULL_TRANSITIVE' });
  await put('/config/alias', { alias: subject });
  await put(`/config/${subject}`, { compatibility: 'NONE' });
  expect(await level()).toEqual({ value: 'NONE', own: true, inherited: 'FULL_TRANSITIVE' });
  await client.governance.setSettings('alias', { level: null });
  expect((await node.get(`/config/${subject}`)).status).toBe(404);

  await put(`/config/${subject}`, { compatibility: 'NONE', normalize: true });
  await client.governance.setSettings(subject, { level: null });
  expect((await node.register(subject, '"int"')).status).toBe(409);
  await put('/config', { compatibility: 'FORWARD' });
  client.close();
  await node.stop();
  await connect();
  expect(await level()).toEqual({ value: 'FORWARD', own: false, inherited: 'FORWARD' });
  expect((await node.get(`/config/${subject}`)).json).toEqual({
    compatibilityLevel: 'FORWARD',
    normalize: true,
  });
  await put(`/config/${subject}`, { compatibility: 'FULL' });
  expect(await level()).toMatchObject({ value: 'FULL', own: true });
});
