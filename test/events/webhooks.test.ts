import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { asOptions, schemalog } from '../doctor/cli';
import { eventually, onFile, startRegistry } from '../support/registry';
import { newSecret, range, registerEach, startReceiver, webhook } from './support';

const down = (response) => response.writeHead(500).end();
const up = (response) => response.end();

test('deliveries are filtered, and signed with each secret', async () => {
  const receiver = await startReceiver();
  const secrets = [newSecret(), newSecret()];
  const members = {
    url: receiver.url,
    secret: secrets.join(','),
    types: 'version',
    subjects: 'orders,:.eu:',
  };
  const registry = await startRegistry({ ...onFile(), ...webhook('ci', members) });
  await registerEach(registry, ['orders-é', 'other']);
  await registry.request('PUT', '/config/orders', { compatibility: 'NONE' });
  await registerEach(registry, [':.eu:x']);
  await eventually(() => expect(receiver.taken()).toEqual([1, 4]));

  const [{ headers, body, json }] = receiver.attempts;
  const [event] = (await registry.get('/api/v1/events')).json.events;
  expect(json).toEqual({ type: 'version.registered', timestamp: event.time, data: event });
  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  const sign = (secret) =>
    `v1,${createHmac('sha256', Buffer.from(secret.slice('whsec_'.length), 'base64'))
      .update(signed)
      .digest('base64')}`;
  expect(headers['webhook-signature']).toBe(secrets.map(sign).join(' '));
  await eventually(async () =>
    expect((await registry.status()).webhooks).toEqual([{ name: 'ci', cursor: 4, pending: 0, lost: 0 }]),
  );
});

test('errors, redirects and silence are retried in order, and hold up no other webhook', async () => {
  const [receiver, healthy] = [await startReceiver(), await startReceiver()];
  const secret = newSecret();
  const registry = await startRegistry({
    ...onFile(),
    ...webhook('flaky', { url: `${receiver.url}/TOKEN`, secret }),
    ...webhook('healthy', { url: healthy.url }),
    'schemalog.webhooks.timeout.ms': 1000,
    'schemalog.events.retention.count': 2,
  });
  const failures = [(response) => response.writeHead(307, { Location: '/moved' }).end(), () => undefined];
  receiver.respond = (response) => (failures.shift() ?? down)(response);
  await registerEach(registry, range(1, 6));
  await eventually(() => expect([...new Set(healthy.taken())]).toEqual(range(1, 6)));
  await eventually(() => expect(receiver.attempts.length).toBeGreaterThan(2));
  expect(new Set(receiver.attempts.map(({ path, headers }) => path + headers['webhook-id'])).size).toBe(1);

  receiver.respond = up;
  await eventually(() => expect([...new Set(receiver.taken())]).toEqual(range(1, 6)));
  const shown = registry.output() + JSON.stringify(await registry.status());
  expect(shown).toMatch(/redirects are not followed[^]*no answer came[^]*answered 500/);
  for (const hidden of ['TOKEN', secret.slice(-20)]) expect(shown).not.toContain(hidden);
});

test('a 410 stops deliveries, also after a restart, until the URL or secret changes', async () => {
  const receiver = await startReceiver();
  receiver.respond = (response) => response.writeHead(410).end();
  const [log, hook] = [onFile(), webhook('ci', { url: receiver.url })];
  const kinds = async (node) => (await node.status()).problems.map(({ kind }) => kind);
  for (const subject of [1, 2]) {
    const node = await startRegistry({ ...log, ...hook });
    await registerEach(node, [subject]);
    await eventually(async () => expect(await kinds(node)).toEqual(['webhookGone']));
    await sleep(300);
    await node.stop();
  }
  expect(receiver.attempts).toHaveLength(1);

  receiver.respond = up;
  const node = await startRegistry({ ...log, ...webhook('ci', { url: receiver.url }) });
  await eventually(() => expect(receiver.taken()).toEqual([1, 2]));
  expect(await kinds(node)).toEqual([]);
});

test.each([
  ['seconds', () => '50'],
  ['a date', () => new Date(Date.now() + 50_000).toUTCString()],
])('Retry-After is followed as %s', async (_, retryAfter) => {
  const receiver = await startReceiver();
  receiver.respond = (response) => response.writeHead(503, { 'Retry-After': retryAfter() }).end();
  const hook = { ...webhook('ci', { url: receiver.url }), 'schemalog.webhooks.max.backoff.ms': 20_000 };
  const node = await startRegistry({ ...onFile(), ...hook });
  await registerEach(node, [1]);
  await eventually(() => expect(node.output()).toContain('"retryInMs":20000'));
  expect(receiver.attempts).toHaveLength(1);
});

test('past the backlog limit the loss shows in status, metrics and the log, also after a restart', async () => {
  const receiver = await startReceiver();
  receiver.respond = down;
  const properties = {
    ...onFile(),
    ...webhook('ci', { url: receiver.url }),
    'schemalog.events.retention.count': 1,
    'schemalog.webhooks.backlog.count': 3,
  };
  const first = await startRegistry(properties);
  await registerEach(first, range(1, 5));
  await eventually(() => expect(receiver.attempts.at(-1).json.data.sequence).toBe(3));
  await first.stop();
  expect(first.output()).toContain('Events were removed before a webhook had received them');

  receiver.respond = up;
  const second = await startRegistry(properties);
  await eventually(() => expect(receiver.taken()).toEqual([3, 4, 5]));
  expect((await second.status()).problems).toMatchObject([{ kind: 'webhookEventsLost', severity: 'error' }]);
  expect((await second.get('/metrics')).text).toContain(
    'schemalog_webhook_lost_events_total{webhook="ci"} 2',
  );
});

test.each([
  [{ url: 'ftp://127.0.0.1/HIDDEN' }, 'ci.url must be'],
  [{ url: 'http://127.0.0.1:1', secret: 'HIDDEN' }, 'ci.secret must be'],
  [{ url: 'http://127.0.0.1:1', subject: 'HIDDEN' }, 'ci.subject is unknown'],
  [{ url: 'http://127.0.0.1:1', types: 'config,version.HIDDEN' }, 'version.registered, version.deleted'],
  [{ url: 'http://127.0.0.1:1', types: 'HIDDEN' }, 'ci.types has an entry that no event matches'],
])('the webhook %j refuses start-up', async (members, message) => {
  const { exitCode, stderr } = await schemalog(
    'serve',
    ...asOptions({ ...onFile(), ...webhook('ci', members) }),
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain('HIDDEN');
});
