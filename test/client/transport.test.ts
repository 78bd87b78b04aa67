// The client against servers that misbehave on purpose.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { orUndefined, RegistryClient, RegistryError, Serializer } from '@schemalog/client';
import { freePort } from '../../scripts/src/services';
import { eventually, scratchDirectory } from '../support/registry';
import { describeNeeding, program } from '../support/services';

const servers = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

const reply =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
const ok = (body) => reply(200, body);
const refuse = (code, headers = {}) =>
  reply(Number(String(code).slice(0, 3)), { error_code: code, message: 'No.' }, headers);
const hangUp = (response) => response.destroy();
const stall = () => {};
const schema = { schema: '"int"' };

/** Gives the answers in order, and the last one from then on. */
async function serve(answers, server = http.createServer()) {
  const requests = [];
  server.on('request', (request, response) => {
    requests.push({ line: `${request.method} ${request.url}`, headers: request.headers, at: Date.now() });
    const answer = answers[requests.length - 1] ?? answers.at(-1);
    request.resume().on('end', () => answer(response));
  });
  servers.push(server.listen(0, '127.0.0.1'));
  await once(server, 'listening');
  const url = `${server instanceof https.Server ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  return {
    url,
    requests,
    client: (options = {}) => new RegistryClient({ url, retryDelayMs: 1, ...options }),
  };
}

const failureOf = (call) =>
  call.then(
    () => Promise.reject(new Error('It succeeded.')),
    (error) => error,
  );

describe('failover and retries', () => {
  test('moves on from a dead and a failing URL, and stays with the one that works', async () => {
    const [failing, good] = [await serve([refuse(50001)]), await serve([ok({ mode: 'IMPORT' })])];
    const client = good.client({
      url: `http://127.0.0.1:${await freePort()}, ${failing.url},${good.url}/base/`,
    });
    expect([await client.getMode(), await client.getMode()]).toEqual(['IMPORT', 'IMPORT']);
    expect(failing.requests).toHaveLength(1);
    expect(good.requests[0].line).toBe('GET /base/mode');
  });

  test('gives up after the stated number of retries, and never retries a refusal', async () => {
    const [busy, firm] = [await serve([refuse(50002)]), await serve([refuse(40401)])];
    await expect(busy.client({ retries: 2 }).getMode()).rejects.toMatchObject({
      status: 500,
      code: 50002,
      retriable: true,
    });
    await expect(firm.client().getMode()).rejects.toMatchObject({
      message: 'No. (error 40401)',
      retriable: false,
    });
    expect([busy.requests.length, firm.requests.length]).toEqual([3, 1]);
  });

  test('waits as long as Retry-After asks, unless that is beyond the limit', async () => {
    const { client, requests } = await serve([
      refuse(429, { 'Retry-After': 1 }),
      ok(3),
      refuse(429, { 'Retry-After': 3600 }),
    ]);
    expect(await client().deleteVersion('s', 'latest')).toBe(3);
    expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(990);
    await expect(client().getMode()).rejects.toMatchObject({ status: 429 });
    expect(requests).toHaveLength(3);
  });

  test.each([hangUp, refuse(50002), reply(503, 'upstream reset')])(
    'a write that may have landed is sent once (%#)',
    async (answer) => {
      const { client, requests } = await serve([answer]);
      await expect(client().deleteVersion('s', 'latest')).rejects.toMatchObject({ outcomeUnknown: true });
      await expect(client().register('s', schema, { version: -1 })).rejects.toMatchObject({
        outcomeUnknown: true,
      });
      expect(requests).toHaveLength(2);
    },
  );

  test('a write that cannot have landed moves on', async () => {
    const { url, client } = await serve([refuse(50004), ok([1])]);
    expect(await client({ url: [`http://127.0.0.1:${await freePort()}`, url] }).deleteSubject('s')).toEqual([
      1,
    ]);
  });

  test('a registration with a lost answer is looked up before it is repeated', async () => {
    const landed = await serve([hangUp, ok({ ...schema, subject: 's', id: 4, version: 1 })]);
    expect(await landed.client().register('s', schema)).toMatchObject({ id: 4 });
    expect(landed.requests.map(({ line }) => line)).toEqual([
      'POST /subjects/s/versions',
      'POST /subjects/s',
    ]);
    const lost = await serve([hangUp, refuse(40401), ok({ id: 5 })]);
    expect(await lost.client().register('s', schema)).toEqual({ id: 5 });
  });

  test('a producer keeps the last known version while the registry is down', async () => {
    const { client } = await serve([
      ok([]),
      ok({ ...schema, subject: 't-value', id: 4, version: 1 }),
      hangUp,
    ]);
    const serializer = new Serializer({ registry: client({ latestTtlMs: 0 }) });
    expect(await serializer.serialize('t', 1)).toEqual(await serializer.serialize('t', 1));
  });
});

describe('errors', () => {
  test.each([
    [stall, { timeoutMs: 300, retries: 0 }, 'no answer within 300 ms'],
    [(response) => response.write('['), { timeoutMs: 300, retries: 0 }, 'no answer within 300 ms'],
    [ok('x'.repeat(2000)), { maxResponseBytes: 1000 }, 'larger than maxResponseBytes'],
    [ok('<html>\n</html>'), {}, 'did not answer with JSON'],
    [ok({}), {}, 'holds no schema'],
    [reply(404, '<html>'), {}, 'answered 404 Not Found. Check that the URL'],
    [reply(302, '', { Location: '/elsewhere' }), {}, 'Redirects are not followed'],
    [reply(400, { message: 'two\n\u001b[31mlines' }), {}, 'two [31mlines'],
  ])('case %#', async (answer, options, message) => {
    const error = await failureOf(orUndefined((await serve([answer])).client(options).getSchemaById(1)));
    expect(error).toBeInstanceOf(RegistryError);
    expect(error.message).toContain(message);
  });

  test('no password shows in an error or in a printed client', async () => {
    const port = await freePort();
    const client = new RegistryClient({ url: `http://me:hunter2@127.0.0.1:${port}`, retries: 0 });
    const error = await failureOf(client.getMode());
    expect(error.message).toBe(`Cannot reach the registry at http://127.0.0.1:${port}: connection refused.`);
    const echo = await serve([reply(401, { message: 'Bad token hunter2' })]);
    const withToken = echo.client({ auth: { token: 'hunter2' } });
    const echoed = await failureOf(withToken.getMode());
    expect(inspect([client, error, withToken, echoed], { depth: 5 })).not.toContain('hunter2');
  });

  test.each(['me:hunter2@host', 'http://me:hunter/2@host', 'http://me:12/hunter@host', 'ftp://host'])(
    '%s is no URL',
    (url) => {
      expect(() => new RegistryClient(url)).toThrow(/^Registry URL number 1 is not valid\.(?!.*hunter)/);
    },
  );

  test('a name cannot leave its path segment', async () => {
    const { client, requests } = await serve([ok([])]);
    await client().deleteSubject('a/b?c#d %');
    expect(requests[0].line).toBe('DELETE /subjects/a%2Fb%3Fc%23d%20%25');
    await expect(client().deleteSubject('..')).rejects.toThrow('cannot be used as a name');
    await expect(client({ context: 'a' }).deleteConfig('')).rejects.toThrow('is empty');
  });
});

test('credentials come from the URL, an option or a function', async () => {
  const { url, client, requests } = await serve([ok({})]);
  const tokens = ['one', 'two'];
  const renewing = client({ auth: { token: async () => tokens.shift() } });
  await client({ url: url.replace('//', '//me:p%40ss,@') }).getConfig();
  await client({ auth: { username: 'é', password: ':' } }).getConfig();
  await renewing.getConfig();
  await renewing.getConfig();
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([
    `Basic ${btoa('me:p@ss,')}`,
    'Basic w6k6Og==',
    'Bearer one',
    'Bearer two',
  ]);
});

describe('the cache', () => {
  test('makes one request for concurrent misses, and fills in what old registries omit', async () => {
    const { client, requests } = await serve([ok(schema)]);
    const registry = client();
    const answers = await Promise.all(Array.from({ length: 20 }, () => registry.getSchemaById(1)));
    expect([answers[19], await registry.getSchemaById(1)]).toEqual(
      Array(2).fill({ ...schema, schemaType: 'AVRO', references: [] }),
    );
    expect(requests).toHaveLength(1);
  });

  test('forgets a miss and `latest` in time', async () => {
    const { client } = await serve([
      refuse(40403),
      ok({ ...schema, version: 1 }),
      ok({ ...schema, version: 1 }),
      ok({ ...schema, version: 2 }),
    ]);
    const registry = client({ missTtlMs: 50, latestTtlMs: 50 });
    await expect(registry.getSchemaById(1)).rejects.toMatchObject({ code: 40403 });
    await eventually(() => registry.getSchemaById(1));
    expect((await registry.getVersion('s')).version).toBe(1);
    await eventually(async () => expect((await registry.getVersion('s')).version).toBe(2));
  });

  test('drops the oldest entry when it is full', async () => {
    const { client, requests } = await serve([ok({ schema: 'x'.repeat(2000) })]);
    const registry = client({ cacheBytes: 10_000 });
    for (const id of [1, 2, 3, 3, 2, 1]) await registry.getSchemaById(id);
    expect(requests.map(({ line }) => line.at(-1))).toEqual(['1', '2', '3', '1']);
  });
});

test('paging survives a server that caps pages, and one that ignores the offset', async () => {
  expect(await (await serve([ok(['a']), ok(['b']), ok([])])).client().listSubjects()).toEqual(['a', 'b']);
  expect(await (await serve([ok(['a', 'b'])])).client().listSubjects()).toEqual(['a', 'b']);
});

test.each([
  ['an entry is added before the page', (names) => names.unshift('new')],
  ['one is removed', (names) => names.shift()],
  ['a whole page is removed', (names) => names.splice(0, 4)],
])('a list holds each lasting entry once when %s', async (_, change) => {
  for (const shape of [(items) => items, (items, total) => ({ items, total })]) {
    const names = [...'abcdefghij'];
    const { client, requests } = await serve([
      (response) => {
        if (requests.length === 2) change(names);
        const offset = Number(/offset=(\d+)/.exec(requests.at(-1).line)?.[1] ?? 0);
        ok(shape(names.slice(offset, offset + 4), names.length))(response);
      },
    ]);
    const listed = await (shape.length === 1
      ? client().listSubjects()
      : client().governance.listVersions('s'));
    expect(listed.filter((name) => name !== 'new')).toEqual([...'abcdefghij']);
  }
});

describeNeeding([program('openssl')], 'TLS', () => {
  test('verifies the server and presents a client certificate', async () => {
    const directory = scratchDirectory();
    const command =
      'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', command.split(' '), { cwd: directory, stdio: 'ignore' });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(directory, name)));
    const { client } = await serve(
      [ok({ mode: 'IMPORT' })],
      https.createServer({ key, cert, ca: cert, requestCert: true }),
    );
    expect(await client({ tls: { ca: cert, key, cert } }).getMode()).toBe('IMPORT');
    await expect(client().getMode()).rejects.toThrow('self-signed certificate');
    await expect(client({ tls: { ca: cert } }).getMode()).rejects.toBeInstanceOf(RegistryError);
  });
});
