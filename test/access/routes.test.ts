// Generated from the route table, so that a new route is tried as soon as it exists.
import { ACTIONS } from '@schemalog/core';
import { routeTable } from '../../packages/server/src/routes';
import { loadSettings } from '../../packages/server/src/settings';
import type { Registry } from '../support/registry';
import { sampleFor, SECRET, SECRET_PATTERNS } from './samples';
import { as, startSecured, type User } from './support';

const routes = routeTable(loadSettings({ env: {} }).settings)
  .all()
  .map((route) => ({
    ...route,
    title: `${route.method} ${route.path}`,
  }));

const WITHOUT_LOGIN = /^GET \/(health\/|ui\b|api\/v1\/login$)|^POST .*\/probe$/;

let node: Registry;
let root: User;

beforeAll(async () => {
  node = await startSecured(['stranger', 'outsider', 'lesser', 'permitted']);
  root = as(node, 'root');
  await root.grant('outsider', [...ACTIONS], ':.elsewhere:*');
});

const lastEvent = async () => (await root.ok('GET /api/v1/status')).lastEvent;

test('every route declares its permission', () => {
  const isDeclared = ({ permission }) =>
    ACTIONS.includes(permission?.kind)
      ? typeof permission.check === 'function'
      : ['nothing', 'filtered'].includes(permission?.kind);
  expect(routes.filter((route) => !isDeclared(route)).map(({ title }) => title)).toEqual([]);
});

test.each(routes)('$title', async ({ method, path, title, permission: { kind } }) => {
  const sample = await sampleFor(root, method, path);
  const { line, body, name } = sample;
  const action = sample.action ?? (ACTIONS.includes(kind) ? kind : 'read');
  const patterns = [...SECRET_PATTERNS, ...(sample.alsoOn ?? [])];
  const others = ACTIONS.filter((each) => ![action, sample.orAction, 'admin'].includes(each));
  await root.grant('permitted', [action], ...patterns);
  await root.grant('lesser', action === 'read' ? ['read'] : others, ...patterns);
  const send = (user: string | undefined) => as(node, user).ask(line, body);
  const before = await lastEvent();

  const anonymous = await send(undefined);
  expect(anonymous.status === 401).toBe(!WITHOUT_LOGIN.test(title));
  const stranger = await send('stranger');
  const outsider = await send('outsider');
  // An answer may repeat the name that the request gave, and no other.
  const given = `${line} ${Buffer.isBuffer(body) ? body : JSON.stringify(body)}`.includes(name) ? name : '\0';
  for (const { text } of [anonymous, stranger, outsider])
    expect(text.replaceAll(given, '')).not.toContain(SECRET);
  for (const { status } of [stranger, outsider]) expect(status).toBeLessThan(500);

  if (ACTIONS.includes(kind)) {
    expect(stranger.json).toMatchObject({ error_code: 40301 });
    // As an admin of other subjects, the outsider reaches the rules, and sees none of these.
    if (!path.includes('/access/rules')) expect(outsider.json).toMatchObject({ error_code: 40301 });
  }
  const lesser = await send('lesser');
  expect(lesser.status === 403).toBe(action !== 'read');
  expect(await lastEvent()).toBe(before);

  const permitted = await send('permitted');
  const outcome = permitted.status < 400 ? 'success' : `${permitted.status} ${permitted.text}`;
  expect(outcome).toMatch(new RegExp(`^(${sample.status ?? 'success'})`));
  const { events } = await root.ok(`GET /api/v1/events?after=${before}`);
  expect(events.filter(({ actor }) => actor !== 'permitted')).toEqual([]);
  // What a caller gets from a filtered route depends on their rights.
  if (kind === 'filtered')
    expect([permitted.status, permitted.text]).not.toEqual([stranger.status, stranger.text]);
});
