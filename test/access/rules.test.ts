import { get } from 'node:http';
import { join } from 'node:path';
import { start } from '../cli/cli';
import { basic, passwordOf } from '../security/logins';
import {
  avroRecord,
  eventually,
  onFile,
  scratchDirectory,
  startRegistry,
  type Registry,
} from '../support/registry';
import { as, runAs, schemaBody, secured, startSecured, type User } from './support';

const RULES = '/api/v1/access/rules';
const USERS = ['ci,orders-team', 'lead', 'reviewer', 'app'];

let node: Registry;
let root: User;

beforeAll(async () => {
  node = await startSecured(USERS);
  root = as(node, 'root');
});

afterEach(async () => {
  for (const { name } of (await root.ok(`GET ${RULES}`)).items) await root.ok(`DELETE ${RULES}/${name}`);
});

const command = (user: string, line: string) => runAs(node, user, line.split(' '));

test('the command line grants, shows and revokes', async () => {
  const ci = as(node, 'ci');
  expect((await command('ci', 'access whoami')).stdout).toContain('No rule allows you anything.');
  await command('root', 'access grant orders --to-group orders-team --allow write,delete --on orders-*');
  const id = await ci.register('orders-value', avroRecord('Order'));
  expect(await ci.status(`GET /schemas/ids/${id}`)).toBe(200);
  expect((await command('ci', 'access whoami orders-value')).stdout).toMatch(/may: +read, write, delete\n/);
  expect((await command('root', 'access list')).stdout).toMatch(
    /orders +- +orders-team +write, delete +orders-\*/,
  );
  expect((await command('root', 'access show orders')).stdout).toMatch(/groups: +orders-team/);
  expect(await command('ci', 'access revoke orders')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("User 'ci' lacks the admin permission"),
  });
  expect((await command('root', 'access grant x --allow read --on a')).exitCode).toBe(2);

  await command('root', 'access revoke orders');
  expect(await ci.status(`GET /schemas/ids/${id}`)).toBe(404);
  expect(await ci.status('POST /subjects/orders-value/versions', schemaBody(avroRecord('Order')))).toBe(403);
  expect((await root.ok('GET /api/v1/events?type=access')).events.slice(-2)).toMatchObject([
    { type: 'access.updated', actor: 'root', details: { rule: 'orders', actions: 'write,delete' } },
    { type: 'access.deleted', actor: 'root', details: { rule: 'orders', subjects: 'orders-*' } },
  ]);
});

test('a refusal is logged and counted, without the credentials', async () => {
  const count = async () =>
    Number(
      /schemalog_access_refusals_total\{action="delete"\} (\d+)/.exec(
        (await root.ask('GET /metrics')).text,
      )[1],
    );
  const before = await count();
  const { headers } = await as(node, 'app').ask('DELETE /subjects/audited');
  expect(await count()).toBe(before + 1);
  const line = await eventually(() =>
    JSON.parse(
      node
        .output()
        .split('\n')
        .find((each) => each.includes(headers['x-request-id'])),
    ),
  );
  expect(line).toMatchObject({
    user: 'app',
    action: 'delete',
    resource: "subject 'audited'",
    method: 'DELETE',
  });
  expect(node.output()).not.toContain(passwordOf('app'));
  expect(node.output()).not.toContain(basic('app').Authorization.slice(6));
});

test.each([
  ['plain', {}],
  ['with-contract', { defaultMetadata: { properties: { owner: 'orders-team' } } }],
])('a reader may register what the subject holds, and nothing else: %s', async (subject, config) => {
  const app = as(node, 'app');
  await root.ok(`PUT /config/${subject}`, config);
  const id = await root.register(subject, avroRecord('Known'));
  await root.grant('app', ['read'], subject);
  expect(await app.register(subject, avroRecord('Known'))).toBe(id);
  for (const schema of [avroRecord('Known', 'more'), 'int'])
    expect(await app.status(`POST /subjects/${subject}/versions`, schemaBody(schema))).toBe(403);
  expect(await app.ok(`GET /subjects/${subject}/versions`)).toEqual([1]);
});

test('a verdict needs review, and is never the author’s', async () => {
  const [ci, reviewer] = [as(node, 'ci'), as(node, 'reviewer')];
  await root.grant('ci', ['write'], 'reviewed');
  await root.grant('reviewer', ['review'], 'reviewed');
  const { draft } = await ci.ok('POST /api/v1/subjects/reviewed/drafts', schemaBody(avroRecord('Draft')));
  const move = async (user: User, state: string) =>
    (await user.ask(`POST /api/v1/subjects/reviewed/drafts/${draft}/state`, { state })).json;

  await move(ci, 'start_review');
  expect(await move(ci, 'reviewed')).toMatchObject({ error_code: 40301 });
  await root.grant('ci', ['write', 'review'], 'reviewed');
  expect(await move(ci, 'reviewed')).toMatchObject({ error_code: 40380 });
  expect(await move(reviewer, 'reviewed')).toMatchObject({ author: 'ci', reviewers: ['reviewer'] });
  expect(await move(reviewer, 'enabled')).toMatchObject({ error_code: 40301 });
  expect(await move(ci, 'enabled')).toMatchObject({ version: 1 });
  // The draft's id now leads to a version, and withdrawing that is a delete.
  expect(await move(ci, 'disabled')).toMatchObject({ error_code: 40301 });
});

test('where review is required, a writer alone cannot bring a disabled version back', async () => {
  const ci = as(node, 'ci');
  const move = (state: string) => ci.status('POST /api/v1/subjects/pulled/versions/1/state', { state });
  await root.register('pulled', avroRecord('Pulled'));
  await root.grant('ci', ['write', 'delete'], 'pulled');
  expect([await move('disabled'), await move('enabled'), await move('disabled')]).toEqual([200, 200, 200]);

  await root.ok('PUT /api/v1/subjects/pulled/metadata', { reviewRequired: true });
  expect(await move('enabled')).toBe(403);
  await root.grant('ci', ['write', 'review'], 'pulled');
  expect(await move('enabled')).toBe(200);
});

test('an admin of some subjects manages the rules within them', async () => {
  const lead = as(node, 'lead');
  await root.grant('lead', ['admin'], 'shop-*');
  await root.grant('app', ['read'], 'shop-a', 'bank-a');
  await lead.grant('ci', ['write'], 'shop-*-value');
  for (const pattern of ['*', 'shop*', ':*:shop-a', ':.prod:shop-a'])
    await expect(lead.grant('ci', ['write'], pattern)).rejects.toThrow('403');
  await expect(lead.grant('app', ['read'], 'shop-a')).rejects.toThrow('403');
  expect(await lead.status(`DELETE ${RULES}/app`)).toBe(404);
  expect((await lead.ok(`GET ${RULES}`)).items.map(({ name }) => name)).toEqual(['ci', 'lead']);
  expect(await lead.status('GET /api/v1/backup')).toBe(403);
  expect(await lead.ok(`DELETE ${RULES}/lead`)).toMatchObject({ name: 'lead' });
  expect(await lead.status(`GET ${RULES}`)).toBe(403);
});

test.each([
  [{ actions: [] }, 'needs "actions"'],
  [{ actions: ['own'] }, 'one of read, write'],
  [{ users: [] }, 'needs "users" or "groups"'],
  [{ users: ['team-*'] }, 'not patterns'],
  [{ users: 'ci' }, 'must be a list'],
  [{ subjects: [] }, 'needs "subjects"'],
  [{ subjects: [''] }, '1 to 512 characters'],
  [{ subjects: [':prod:*'] }, 'names no context'],
  [{ subjects: Array.from({ length: 101 }, (_, index) => `s${index}`) }, 'may have 100'],
  [{ subject: ['a'] }, "'subject' is unknown"],
  [{ name: 'other' }, 'another rule'],
])('a rule with %j is refused', async (change, message) => {
  const { status, json } = await root.ask(`PUT ${RULES}/bad`, {
    users: ['ci'],
    actions: ['read'],
    subjects: ['a'],
    ...change,
  });
  expect([status, json.message]).toEqual([400, expect.stringContaining(message)]);
});

test('an open event stream follows changes to the rules', async () => {
  await root.grant('app', ['read'], 'stream-a');
  const headers = { ...basic('app'), Accept: 'text/event-stream' };
  const response = await new Promise((resolve) =>
    get(`${node.url}/api/v1/events?after=latest`, { headers }, resolve),
  );
  let text = '';
  response.on('data', (part) => (text += part));
  const subjects = () => [...text.matchAll(/"subject":"(.*?)"/g)].map(([, subject]) => subject);
  try {
    for (const name of ['stream-b', 'stream-a']) await root.register(name, avroRecord('Streamed'));
    await eventually(() => expect(subjects()).toEqual(['stream-a']));
    await root.grant('app', ['read'], 'stream-c');
    for (const name of ['stream-a', 'stream-c']) await root.register(name, avroRecord('Streamed', 'more'));
    await eventually(() => expect(subjects()).toEqual(['stream-a', 'stream-c']));
  } finally {
    response.destroy();
  }
});

test('rules are restored from a backup, and a node that ignores them says so', async () => {
  await root.grant('app', ['write'], 'restored-*');
  const file = join(scratchDirectory(), 'backup.jsonl');
  expect((await command('app', `backup ${file}`)).exitCode).toBe(1);
  expect((await command('root', `backup ${file}`)).exitCode).toBe(0);
  const directory = scratchDirectory();
  expect(await start(['restore', file, '--data-dir', directory, '--nothing-lost']).done).toMatchObject({
    exitCode: 0,
  });

  const restored = await startRegistry({ ...onFile(directory), ...secured(USERS) });
  expect((await as(restored, 'app').ok('GET /api/v1/access/me?subject=restored-a')).actions).toEqual([
    'read',
    'write',
  ]);
  await restored.kill();
  const open = await startRegistry(onFile(directory));
  expect((await open.status()).problems).toMatchObject([{ kind: 'accessRulesOff' }]);
  expect((await open.get('/api/v1/access/me')).json).toMatchObject({ enforced: false, admin: true });
});
