import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { RegistryClient } from '../../packages/client/src';
import { scratchDirectory, startRegistry } from '../support/registry';
import { folder, proto, record, useRegistry } from './cli';

const { registry, run, json } = useRegistry();

const avro = (...args: Parameters<typeof record>) => ({ schema: JSON.stringify(record(...args)) });
const ruleSet = {
  domainRules: [{ name: 'positive', kind: 'CONDITION', mode: 'WRITE', type: 'CEL', expr: 'true' }],
} as const;
const ODD_NAMES = [
  '../up',
  '/etc/x',
  'a\\..\\b',
  'CON',
  'Case',
  'case',
  'schemalog',
  '.hidden',
  'x/',
  '{name}*',
  'é'.repeat(200),
  '__proto__',
];
const newFolder = () => join(scratchDirectory(), 'pulled');
const clientOf = (url) => new RegistryClient({ url, latestTtlMs: 0 });

/** All that a promotion carries, which is everything but ids. */
async function contents(client: RegistryClient) {
  const versions = [];
  for await (const { subject, version, schema, references, metadata, ruleSet } of client.listSchemas({
    subjectPrefix: ':*:',
  })) {
    const config = await client.getConfig(subject, { defaultToGlobal: true });
    versions.push({
      subject,
      version,
      schema,
      references,
      ruleSet,
      config,
      properties: metadata?.properties,
    });
  }
  return versions;
}

/** Hides our own routes. `intercept` runs first, and may answer in the registry's place with a status. */
async function confluentRoutes(intercept?: (line: string) => Promise<number | undefined>) {
  const proxy = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const status = url.startsWith('/api/') ? 404 : await intercept?.(`${method} ${url}`);
    if (status) return outgoing.writeHead(status).end(`{"error_code":${status}}`);
    incoming.pipe(
      request(registry().url + url, { method, headers }, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  return { proxy, url: ['--url', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`] };
}

beforeAll(async () => {
  const client = clientOf(registry().url);
  await client.setConfig('money', { compatibilityLevel: 'NONE' });
  await client.register('money', avro('Money', { a: 'int' }));
  await client.register('money', avro('Money', { a: 'string' }));
  await client.setConfig('money', { compatibilityLevel: 'FULL_TRANSITIVE', normalize: true });
  const references = [{ name: 'Money', subject: 'money', version: 1 }];
  const metadata = { properties: { team: 'a', key: 'hush' }, sensitive: ['key'] };
  await client.register('order', { ...avro('Order', { net: 'Money' }), references, metadata, ruleSet });
  await client.governance.setMetadata('order', { owner: 'shop' });
  await client.setConfig('purchase', { alias: 'order' });
  await client.register('id', { schemaType: 'PROTOBUF', schema: proto('message Id {}') });
  await client.register('user', {
    schemaType: 'PROTOBUF',
    schema: proto('import "x/id.proto"; message User { Id id = 1; }'),
    references: [{ name: 'x/id.proto', subject: 'id', version: 1 }],
  });
  const tagged = { ...avro('Card', { n: 'string' }), metadata: { tags: { '**.n': ['A', 'B'] } } };
  const tagRules = { domainRules: [{ ...ruleSet.domainRules[0], type: 'CEL_FIELD', tags: ['A'] }] };
  await client.register('card', { ...tagged, ruleSet: tagRules });
  await client.register('card', { ...tagged, metadata: { tags: { '**.n': ['B'] } } });
  await client.setConfig(':.eu:', { compatibilityLevel: 'FORWARD' });
  await client.register(':.eu:any', { schemaType: 'JSON', schema: '{}' });
  await client.register('renovate', { schemaType: 'JSON', schema: '{}' });
  for (const name of ODD_NAMES) await client.register(name, { schema: '"int"' });
});

describe('pull', () => {
  test('changes nothing at home, and promotes everything under other ids', async () => {
    const directory = newFolder();
    await json(['pull', directory, '--sensitive']);
    expect(readdirSync(join(directory, '..'))).toEqual(['pulled']);
    expect(await json(['check', directory, '--fail-on-drift'])).toMatchObject({ ok: true });

    const { url } = await startRegistry();
    const [home, abroad] = [registry().url, url].map(clientOf);
    const { id } = await abroad.register('first', { schema: '"bytes"' });
    expect(await json(['apply', directory, '--url', url])).toMatchObject({ ok: true });
    expect((await abroad.getSchemaById(id)).schema).toBe('"bytes"');
    await abroad.deleteSubject('first');
    expect(await contents(abroad)).toEqual(await contents(home));
    expect(await abroad.governance.getMetadata('purchase')).toMatchObject({
      subject: 'order',
      owner: 'shop',
    });
    expect(await json(['apply', directory, '--url', url])).toMatchObject({ registered: 0, settings: 0 });
  });

  test("takes some subjects with what they refer to, through Confluent's routes alone, and no secret", async () => {
    const { url, proxy } = await confluentRoutes();
    try {
      const directory = newFolder();
      const { files } = await json(['pull', directory, 'order', '--latest', ...url]);
      expect(files).toEqual(['money/v1.avsc', 'money/v2.avsc', 'order.avsc', 'schemalog.json']);
      expect(readFileSync(join(directory, 'schemalog.json'), 'utf8')).not.toContain('hush');
      expect(await json(['apply', directory, ...url])).toMatchObject({
        ok: true,
        registered: 0,
        settings: 0,
      });
      expect(await json(['apply', directory, '--context', 'copy', ...url])).toMatchObject({ registered: 3 });
    } finally {
      proxy.close();
    }
  });

  test("takes a file that is added to a subject's directory as its next version, at its level", async () => {
    const directory = newFolder();
    await json(['pull', directory, 'money']);
    folder({ 'money/v3.avsc': record('Money', { a: 'long' }) }, directory);
    const { files } = await json(['check', directory]);
    expect(files.at(-1)).toMatchObject({
      subject: 'money',
      status: 'incompatible',
      level: 'FULL_TRANSITIVE',
    });
  });

  test('replaces files only with --force, and follows no link', async () => {
    const directory = newFolder();
    await json(['pull', directory, 'id']);
    expect((await run(['pull', directory, 'money'])).exitCode).toBe(2);
    const outside = join(scratchDirectory(), 'outside');
    mkdirSync(outside);
    symlinkSync(outside, join(directory, 'money'));
    expect((await run(['pull', directory, 'money', '--force'])).stderr).toContain('symbolic link');
    expect(readdirSync(outside)).toEqual([]);
    await json(['pull', directory, 'Case', '--force']);
    expect(readdirSync(directory)).toEqual(['Case.avsc', 'money', 'schemalog.json']);
  });

  test('keeps what is not a schema, even with --force', async () => {
    const kept = { 'sample.json': '{"id": 1}', 'ci.yaml': 'a: [', 'README.md': 'Ours.' };
    const directory = folder({ ...kept, 'old.avsc': '"int"' });
    const { stderr } = await run(['pull', directory, 'Case', '--force']);
    expect(stderr).toContain('Removed old.avsc');
    expect(readdirSync(directory).sort()).toEqual(
      [...Object.keys(kept), 'Case.avsc', 'schemalog.json'].sort(),
    );
    for (const [name, text] of Object.entries(kept))
      expect(readFileSync(join(directory, name), 'utf8')).toBe(text);
  });
});

test('apply fails where a registry takes rules and drops them', async () => {
  const client = clientOf(registry().url);
  await client.register('ruleless', { schema: '"int"' });
  // The write is answered as a success and not passed on, so the config has no rules when it is read back.
  await client.setConfig('ruleless', { compatibilityLevel: 'FULL' });
  const { url, proxy } = await confluentRoutes(async (line) =>
    line.startsWith('PUT /config') ? 200 : undefined,
  );
  const directory = folder({
    'ruleless.avsc': '"int"',
    'schemalog.json': { defaults: { config: { overrideRuleSet: ruleSet } } },
  });
  const { exitCode, stderr } = await run(['apply', directory, ...url]).finally(() => proxy.close());
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('dropped its rules')]);
});

describe("a breaking version, through Confluent's routes alone", () => {
  async function apply(subject: string, intercept) {
    const client = clientOf(registry().url);
    await client.register(subject, { schema: '"int"' });
    const directory = folder({
      'schemalog.json': { subjects: { 'v{version}.avsc': subject, 'v2.avsc': { breaking: true } } },
      'v1.avsc': '"int"',
      'v2.avsc': '"string"',
    });
    const { url, proxy } = await confluentRoutes((line) => intercept(line, client));
    return { client, ...(await run(['apply', directory, ...url]).finally(() => proxy.close())) };
  }

  test.each([
    ['inherited', undefined],
    ['own', { compatibilityLevel: 'FULL', normalize: true }],
  ])('an %s level that a killed run left at NONE is put back by the next', async (subject, config) => {
    const client = clientOf(registry().url);
    if (config) await client.setConfig(subject, config);
    const configs = async () => (await registry().get('/api/v1/backup')).text.match(/.*"CONFIG".*/g);
    const before = await configs();
    // As after a kill, nothing more reaches the registry.
    let isDead = false;
    await apply(subject, (line) => {
      if (isDead) return 403;
      isDead = line.startsWith(`POST /subjects/${subject}/versions`);
    });
    expect(await client.getConfig(subject)).toMatchObject({ compatibilityLevel: 'NONE' });

    const { stdout, exitCode } = await apply(subject, () => undefined);

    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('level: NONE →')]);
    expect(await configs()).toEqual(before);
  });

  test('is announced, and names a version that slipped in', async () => {
    const { client, stdout, stderr, exitCode } = await apply('raced', async (line, other) => {
      if (line.startsWith('POST /subjects/raced/versions'))
        await other.register('raced', { schema: '"boolean"' });
    });
    expect(stdout).toContain('level set to NONE, for all writers');
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringContaining('version 2 of raced while its level was NONE'),
    ]);
    await expect(client.getConfig('raced')).rejects.toMatchObject({ status: 404 });
  });

  test('says so if the level cannot be put back', async () => {
    const { stderr } = await apply('stuck', (line) => (line === 'DELETE /config/stuck' ? 403 : undefined));
    expect(stderr).toContain('The level of stuck may still be NONE');
  });
});

describe('undelete', () => {
  const deleted = async (subject, ...schemas) => {
    const client = clientOf(registry().url);
    const ids = [];
    for (const schema of schemas)
      ids.push((await client.register(subject, typeof schema === 'string' ? { schema } : schema)).id);
    await client.deleteSubject(subject);
    return { client, ids };
  };

  test('brings back one version or all, under their numbers and ids', async () => {
    const { client, ids } = await deleted('back', '"int"', '"long"', '"double"');
    expect(await json(['undelete', 'back', '2'])).toMatchObject({ versions: [2], ids: [ids[1]] });
    expect(await client.listVersions('back')).toEqual([2]);
    expect(await json(['undelete', 'back'])).toMatchObject({ versions: [1, 3], ids: [ids[0], ids[2]] });
    expect(await client.getVersion('back')).toMatchObject({ version: 3, id: ids[2] });
    expect((await json(['undelete', 'back'])).versions).toEqual([]);
    expect(await client.deleteSubject('back')).toEqual([1, 2, 3]);
    expect((await run(['undelete', 'back', '4'])).exitCode).toBe(1);
  });

  test('refuses versions that clash and were never live together', async () => {
    await deleted('apart', '"int"');
    const { client } = await deleted('apart', '"string"');
    expect((await run(['undelete', 'apart'])).stderr).toContain('version 2 may not follow');
    expect(await client.listSubjects()).not.toContain('apart');
    expect((await json(['undelete', 'apart', '2'])).versions).toEqual([2]);
  });

  test.each([
    ['reviewed', { reviewRequired: true }, 42280],
    ['frozen', { evolve: false }, 40982],
  ])('is no way round the rule of a %s subject', async (subject, rule, code) => {
    const { client } = await deleted(subject, '"int"', '"long"');
    await client.governance.undelete(subject, { version: 1 });
    const path = `/api/v1/subjects/${subject}`;
    await registry().request('PUT', `${path}/metadata`, rule);
    const refusal = async (body) =>
      (await registry().request('POST', `${path}/undelete`, body)).json.error_code;
    expect([await refusal({}), await refusal({ version: 2 })]).toEqual([code, code]);
    await client.deleteSubject(subject);
    expect([await refusal({}), await refusal({ version: 2 })]).toEqual([code, code]);
    await registry().request('DELETE', `${path}/metadata`);
    expect((await json(['undelete', subject])).versions).toEqual([1, 2]);
  });

  test('brings back the only schema of a subject that may not evolve', async () => {
    await deleted('single', '"int"');
    await registry().request('PUT', '/api/v1/subjects/single/metadata', { evolve: false });
    expect((await json(['undelete', 'single'])).versions).toEqual([1]);
  });

  test('refuses a version that breaks a live one, needs a deleted one, or is disabled', async () => {
    const { client } = await deleted('clash', '"int"');
    await client.register('clash', { schema: '"string"' });
    expect((await run(['undelete', 'clash'])).stderr).toContain('version 2 may not follow');
    await client.governance.setVersionState('clash', 2, 'disabled');
    expect((await run(['undelete', 'clash', '2'])).stderr).toContain('is disabled');
    expect((await json(['undelete', 'clash'])).versions).toEqual([1]);

    await client.register('part', avro('Part', {}));
    await deleted('whole', {
      ...avro('Whole', { p: 'Part' }),
      references: [{ name: 'Part', subject: 'part', version: 1 }],
    });
    await client.deleteSubject('part');
    expect((await run(['undelete', 'whole'])).stderr).toContain('Bring that back first');
  });
});
