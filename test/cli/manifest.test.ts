import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { RegistryClient } from '../../packages/client/src';
import { inCheckout } from '../../scripts/src/stack';
import { folder, proto, record, useRegistry } from './cli';

const { registry, run, json } = useRegistry();

let contexts = 0;
/** A context of the test's own, with a folder that `write` changes. */
function workspace(files) {
  const context = `manifest${++contexts}`;
  const directory = folder(files);
  const client = new RegistryClient({ url: registry().url, context, latestTtlMs: 0 });
  const command =
    (name) =>
    (...more) =>
      json([name, directory, '--context', context, ...more]);
  const text = (name, ...more) => run([name, directory, '--context', context, ...more]);
  return {
    client,
    text,
    check: command('check'),
    apply: command('apply'),
    write: (more) => folder(more, directory),
  };
}

const rows = ({ files }) => files.map(({ subject, status, version }) => `${subject} ${status} ${version}`);
const problemTypes = ({ files }) => files.flatMap(({ problems }) => problems.map(({ type }) => type));
const user = (...optional) => ({
  ...record('shop.User', {}),
  fields: ['email', ...optional].map((name) => ({ name, type: 'string', default: '' })),
});
const encrypt = {
  domainRules: [{ name: 'hide', type: 'ENCRYPT', tags: ['PII'], params: { 'encrypt.kek.name': 'k' } }],
};

describe('files and subjects', () => {
  test('a file goes to several subjects, by the manifest or by options', async () => {
    const { apply } = workspace({
      'schemalog.json': { subjects: { '*.avsc': ['{name}-key', '{name}-value'] } },
      'a.avsc': '"int"',
    });
    expect(rows(await apply())).toEqual(['a-key new 1', 'a-value new 1']);
    expect(rows(await apply('--subject', 'a.avsc=x', '--subject', 'a.avsc=y'))).toEqual([
      'x new 1',
      'y new 1',
    ]);
  });

  test('files with no extension are the versions of a subject, in the order of their numbers', async () => {
    const version = (maxLength) => ({ type: 'string', maxLength });
    const { apply, write } = workspace({
      'schemalog.json': {
        subjects: { '{vendor}/{event}/{version}': { subject: '{vendor}.{event}', type: 'json' } },
      },
      'acme/click/1-0-10': version(10),
      'acme/click/1-0-9': version(9),
    });
    expect(rows(await apply())).toEqual(['acme.click new 1', 'acme.click changed 2']);
    expect(rows(await apply())).toEqual(['acme.click unchanged 1', 'acme.click unchanged 2']);
    write({ 'acme/click/1-1-0': version(1) });
    expect(rows(await apply()).at(-1)).toBe('acme.click incompatible 3');
    write({ 'acme/click/1-1-0': version(12), 'acme/click/1-0-9': version(11) });
    const edited = await apply();
    expect([edited.ok, problemTypes(edited)]).toEqual([false, ['VERSION_OUT_OF_ORDER']]);
  });

  test('"breaking" waives the level only against the file before', async () => {
    const { apply, write, client } = workspace({
      'schemalog.json': { subjects: { 'v{version}.avsc': 's', 'v2.avsc': { breaking: true } } },
      'v1.avsc': '"int"',
      'v2.avsc': '"string"',
    });
    expect((await apply()).registered).toBe(2);
    await expect(client.getConfig('s')).rejects.toMatchObject({ status: 404 });
    expect((await client.governance.getVersion('s', 2)).history[0].reason).toContain('as breaking');
    write({ 'v2.avsc': '"boolean"' });
    expect(rows(await apply()).at(-1)).toBe('s incompatible 3');
  });

  const schema = JSON.parse(readFileSync(inCheckout('schemalog.schema.json'), 'utf8'));
  const fitsSchema = new Ajv({ strict: false }).compile(schema);

  test.each([
    [{ subject: {} }, 2, "'subject' is unknown"],
    [{ subjects: { 'a.avsc': { subject: 'a', levle: 'FULL' } } }, 5, "'levle' is unknown"],
    [{ defaults: { level: 'STRONG' } }, 3, 'must be one of NONE'],
    [{ subjects: { 'a.avsc': 5 } }, 3, 'must be null or a string'],
    [{ defaults: { ruleSet: { domainRules: [{ nam: 'x' }] } } }, 6, "'nam' is unknown"],
  ])('%j is refused at its line, and by the published schema', async (manifest, line, message) => {
    const { exitCode, stderr } = await run([
      'check',
      folder({ 'schemalog.json': manifest, 'a.avsc': '"int"' }),
      '--offline',
    ]);
    expect([exitCode, stderr]).toEqual([
      2,
      expect.stringMatching(`schemalog.json:${line}:\\d+: .*${message}`),
    ]);
    expect(fitsSchema(manifest)).toBe(false);
    expect(
      fitsSchema({ defaults: { level: 'FULL' }, subjects: { a: null, b: ['x'], c: { ruleSet: encrypt } } }),
    ).toBe(true);
  });

  test.each([
    ['{"subjects": {\n"*.avsx": "a"}}', 'matches no schema file'],
    ['{"subjects": {\n"*.avsc": "{topic}"}}', '{topic} is no part'],
    ['{"subjects": {"a.avsc": "a",\n"a.avsc": "b"}}', 'written twice'],
    ['{\n"defaults": {"ruleSet": "rules.json"}}', 'no rule set at'],
    [`{"subjects": {\n"${'*a'.repeat(11)}": "a"}}`, '10 wildcards'],
    [`{"subjects": {\n"*${'a'.repeat(1000)}": "a"}}`, '1000 characters'],
    [`${'['.repeat(100)}\n[`, 'limit of 100 levels'],
  ])('%j is refused', async (manifest, message) => {
    const { stderr } = await run([
      'check',
      folder({ 'schemalog.json': manifest, 'a.avsc': '"int"' }),
      '--offline',
    ]);
    expect(stderr).toContain('schemalog.json:2:1: ');
    expect(stderr).toContain(message);
  });
});

describe('settings', () => {
  test('an alias cannot be given to two subjects', async () => {
    const { text, client } = workspace({
      'schemalog.json': { defaults: { aliases: ['member'] } },
      'a.avsc': user(),
      'b.avsc': user(),
    });
    expect(await text('apply')).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/schemalog.json:\d+.*The alias member is given to \S*a too/),
    });
    expect(await client.listSubjects()).toEqual([]);
  });

  test.each([
    [{ 'v2.avsc': { tags: { 'shop.User.mail': ['PII'] } } }, 'shop.User.mail', 'INVALID_SETTING'],
    [{ 'v2.avsc': [{ subject: 's', aliases: ['free', 'taken'] }] }, 'taken', 'INVALID_SETTING'],
    [
      { 'v2.avsc': { references: [{ name: 'x', file: 'gone.avsc' }] } },
      'references": [',
      'MISSING_REFERENCE',
    ],
    [{ 'v1.avsc': { owner: 'shop' } }, 'owner', 'SETTING_NOT_ON_LATEST'],
  ])('%j is reported at its line of the manifest', async (entries, word, type) => {
    const lines = JSON.stringify({ subjects: { 'v{version}.avsc': 's', ...entries } }, null, 2).split('\n');
    const { text, client } = workspace({
      'schemalog.json': lines.join('\n'),
      'v1.avsc': user(),
      'v2.avsc': user('a'),
    });
    await client.register('taken', { schema: '"int"' });
    const line = lines.findIndex((each) => each.includes(word)) + (word.endsWith('[') ? 2 : 1);
    const { stdout, exitCode } = await text('check');
    expect([exitCode, stdout]).toEqual([
      1,
      expect.stringMatching(`schemalog.json:${line}:\\d+: error: .*${type}`),
    ]);
  });

  test('apply makes them, check reports drift, and apply ends it', async () => {
    const { apply, check, text, client } = workspace({
      'schemalog.json': {
        defaults: { level: 'FULL', owner: 'shop', ruleSet: 'rules.json' },
        subjects: {
          'user.avsc': {
            config: { normalize: true },
            metadata: { properties: { team: 'a' } },
            tags: { 'shop.User.email': ['PII'], '**.phone': ['PII'] },
            aliases: ['member'],
          },
        },
      },
      'rules.json': encrypt,
      'user.avsc': user(),
    });
    const first = await apply();
    expect([first.registered, first.settings, problemTypes(first)]).toEqual([1, 4, []]);
    expect(await client.getConfig('user')).toEqual({ compatibilityLevel: 'FULL', normalize: true });
    expect(await client.getVersion('member')).toMatchObject({
      schema: expect.stringContaining('"confluent:tags":["PII"]'),
      metadata: { properties: { team: 'a' }, tags: { '**.phone': ['PII'] } },
      ruleSet: encrypt,
    });
    expect(await check('--fail-on-drift')).toMatchObject({ ok: true, drift: false });

    await client.setConfig('user', { compatibilityLevel: 'NONE' });
    await client.governance.setMetadata('user', { owner: null, group: 'g' });
    const { stdout, exitCode } = await text('check');
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(/level: NONE → FULL\n.*owner: none → shop\ndrift .*group: g/),
    ]);
    expect((await check('--fail-on-drift')).ok).toBe(false);
    expect(await apply()).toMatchObject({ registered: 0, settings: 2 });
    expect(await client.governance.getMetadata('user')).toMatchObject({
      owner: 'shop',
      group: 'g',
      compatibility: 'both',
    });
  });

  test("a level of the subject's own keeps the rules that it inherited", async () => {
    const { apply, client } = workspace({
      'schemalog.json': { defaults: { level: 'FULL' } },
      'user.avsc': user(),
    });
    await client.setConfig(undefined, { overrideRuleSet: encrypt });
    await apply();
    expect((await client.getVersion('user')).ruleSet).toMatchObject(encrypt);
    expect((await apply()).registered).toBe(0);
  });

  test('where review is required, a file becomes one draft, and those that need it wait', async () => {
    const { apply, check, write, client } = workspace({
      'user.avsc': user(),
      'order.avsc': record('shop.Order', { by: 'User' }),
    });
    await apply();
    await client.governance.setMetadata('user', { reviewRequired: true });
    write({ 'user.avsc': user('a') });
    expect(rows(await check())).toEqual(['user draft 2', 'order waiting 2']);
    expect(await apply()).toMatchObject({ registered: 0, drafts: 1 });
    expect(await apply()).toMatchObject({ registered: 0, drafts: 0 });
    write({ 'user.avsc': user('a', 'b') });
    await apply();
    const [{ draft }, ...others] = await client.governance.listDrafts({ subject: 'user' });
    expect(others).toEqual([]);
    for (const state of ['start_review', 'reviewed', 'enabled'] as const)
      await client.governance.setDraftState('user', draft, state);
    expect(rows(await apply())).toEqual(['user unchanged 2', 'order changed 2']);
    write({ 'user.avsc': user() });
    expect((await apply()).drafts).toBe(1);
  });
});

describe('no false green', () => {
  test.each([
    ['u.avsc', user(), user('a'), 'shop.User.email'],
    [
      'u.proto',
      proto('message U { string email = 1; }'),
      proto('message U { string email = 1; int32 a = 2; }'),
      'U.email',
    ],
    [
      'u.json',
      { type: 'object', properties: { email: { type: 'string' } } },
      { type: 'object', properties: { email: { type: 'string', description: 'x' } } },
      'object.email',
    ],
  ])('%s may not drop a tag that was added through the API', async (path, first, second, entityPath) => {
    const manifest = (tags?) => ({ 'schemalog.json': { subjects: { [path]: { subject: 'u', tags } } } });
    const { apply, write, client } = workspace({ [path]: first, ...manifest() });
    await apply();
    const tagsToAdd = [{ schemaEntity: { entityPath, entityType: 'sr_field' as const }, tags: ['PII'] }];
    await client.editTags('u', 1, { tagsToAdd, ruleSet: encrypt });
    for (const content of [first, second]) {
      write({ [path]: content });
      const result = await apply();
      expect([result.ok, problemTypes(result)]).toEqual([false, ['TAG_DROPPED']]);
    }
    write({ [path]: first, ...manifest({ [entityPath]: ['PII'] }) });
    expect(rows(await apply())).toEqual(['u unchanged 2']);
    write(manifest({ [entityPath]: [] }));
    expect(rows(await apply())).toEqual(['u changed 3']);
  });

  test('tags a Protobuf field, though the file does not import the option that holds the tag', async () => {
    const { apply, write, client } = workspace({
      'schemalog.json': { defaults: { tags: { 'U.e': ['PII'] } } },
      'u.proto': proto('message U { string e = 1; }'),
    });
    expect(rows(await apply())).toEqual(['u.proto new 1']);
    write({ 'u.proto': proto('message U { string e = 1; int32 n = 2; }') });
    expect(rows(await apply())).toEqual(['u.proto changed 2']);
    expect((await client.getVersion('u.proto')).schema).toContain('"PII"');
  });

  test("a moved file's findings have the lines of its own language", async () => {
    const before = folder({ 'a.json': { type: 'object', properties: { amount: { type: 'string' } } } });
    const { check } = workspace({ 'b.yaml': 'type: object\nproperties:\n  amount:\n    type: integer\n' });
    const [{ problems }] = (await check('--against', before)).files;
    expect(problems[0].position.line).toBeGreaterThan(2);
  });

  test('a tagged field may go, but not give way to an untagged one, though another keeps the tag', async () => {
    const rule = {
      name: 'mask',
      kind: 'TRANSFORM',
      mode: 'WRITE',
      type: 'CEL_FIELD',
      tags: ['PII'],
      expr: '"*"',
    };
    const pii = '[(confluent.field_meta).tags = "PII"]';
    const user = (field) => ({ 'u.proto': proto(`message U { string phone = 1 ${pii}; ${field} }`) });
    const { apply, check, write } = workspace({
      'schemalog.json': { defaults: { ruleSet: { domainRules: [rule] } } },
      ...user(`string email = 2 ${pii};`),
    });
    await apply();
    for (const [field, ok] of [
      ['string mail = 2;', false],
      [`string mail = 2 ${pii};`, true],
      ['reserved 2;', true],
    ]) {
      write(user(field));
      const result = await check();
      expect([field, result.ok, problemTypes(result).includes('TAG_DROPPED')]).toEqual([field, ok, !ok]);
    }
  });

  test('nor may a field that a pattern tags', async () => {
    const rule = {
      name: 'mask',
      kind: 'TRANSFORM',
      mode: 'WRITE',
      type: 'CEL_FIELD',
      tags: ['PII'],
      expr: '"*"',
    };
    const files = (field, more = {}) => ({
      'schemalog.json': {
        defaults: { ruleSet: { domainRules: [rule] }, tags: { '**.email*': ['PII'], ...more } },
      },
      'u.proto': proto(`message U { string id = 1; ${field} }`),
    });
    const { apply, check, write } = workspace(files('string email = 2;'));
    await apply();
    for (const [field, more, ok] of [
      ['string mail = 2;', {}, false],
      ['string mail = 2;', { '**.mail': ['PII'] }, true],
      ['string mail = 2;', { 'U.mail': [] }, true],
      ['string email_address = 2;', {}, true],
      ['string email = 2; string city = 3;', {}, true],
      ['reserved 2;', {}, true],
    ]) {
      write(files(field, more));
      const result = await check();
      expect([field, result.ok, problemTypes(result).includes('TAG_DROPPED')]).toEqual([field, ok, !ok]);
    }
  });

  test('"breaking" does not let a tag go', async () => {
    const entry = { tags: { 'shop.User.email': ['PII'] }, ruleSet: encrypt };
    const { check } = workspace({
      'schemalog.json': {
        subjects: { 'v{version}.avsc': 's', 'v1.avsc': entry, 'v2.avsc': { breaking: true } },
      },
      'v1.avsc': user(),
      'v2.avsc':
        '{"type": "record", "name": "shop.User", "fields": [\n{"name": "email", "type": "bytes"}, {"name": "n", "type": "int"}]}',
    });
    const { ok, files } = await check();
    expect([ok, files[1].problems]).toMatchObject([false, [{ type: 'TAG_DROPPED', position: { line: 2 } }]]);
  });

  test("the manifest's rules are tried on the schema", async () => {
    const ruleSet = {
      domainRules: [{ name: 'r', kind: 'CONDITION', mode: 'WRITE', type: 'CEL', expr: 'message.email +' }],
    };
    const { check } = workspace({ 'schemalog.json': { defaults: { ruleSet } }, 'u.avsc': user() });
    expect(problemTypes(await check())).toEqual(['RULE_CANNOT_RUN']);
  });

  test('check refuses what may not evolve, and a disabled version', async () => {
    const { apply, check, write, client } = workspace({ 'a.avsc': user(), 'b.avsc': '"int"' });
    await apply();
    write({ 'b.avsc': '"long"' });
    await apply();
    await client.governance.setMetadata('a', { evolve: false });
    await client.governance.setVersionState('b', 2, 'disabled');
    write({ 'a.avsc': user('a') });
    const result = await check();
    expect([result.ok, problemTypes(result)]).toEqual([false, ['MAY_NOT_EVOLVE', 'VERSION_WITHDRAWN']]);
  });

  test('a revert becomes the latest version, once, and within the level', async () => {
    const { apply, write, client } = workspace({ 'a.avsc': user(), 'b.avsc': '"int"' });
    await apply();
    write({ 'a.avsc': user('bad'), 'b.avsc': '"long"' });
    await apply();
    write({ 'a.avsc': user() });
    expect(rows(await apply())).toEqual(['a changed 3', 'b unchanged 2']);
    expect((await client.getVersion('a')).schema).not.toContain('bad');
    write({ 'b.avsc': '"int"' });
    expect(rows(await apply())).toEqual(['a unchanged 3', 'b incompatible 3']);
  });

  test('apply does not overwrite a version that came after its plan', async () => {
    const { apply, client } = workspace({
      'schemalog.json': { defaults: { level: 'NONE' } },
      'a.avsc': '"int"',
    });
    const { setConfig } = RegistryClient.prototype;
    jest.spyOn(RegistryClient.prototype, 'setConfig').mockImplementationOnce(async function (...args) {
      await client.register('a', { schema: '"string"' });
      return setConfig.apply(this, args);
    });
    await expect(apply()).rejects.toThrow('already exists');
    expect(await client.listVersions('a')).toEqual([1]);
  });

  test.each([
    ['a.avsc', record('A', { n: 'int' }), 'moved/b.avsc', record('A', { n: 'string' })],
    ['a.proto', proto('message A { int32 n = 1; }'), 'b.proto', proto('message A { string n = 1; }')],
    [
      'a.json',
      { properties: { n: { type: 'string' } } },
      'b.json',
      { properties: { n: { type: 'integer' } } },
    ],
  ])('%s is judged where it has moved to', async (from, before, to, after) => {
    const against = ['--against', folder({ [from]: before })];
    const broken = await json(['check', folder({ [to]: after }), ...against]);
    expect([broken.ok, broken.files.map(({ status }) => status)]).toEqual([
      false,
      ['incompatible', 'removed'],
    ]);
    const moved = await json(['check', folder({ [to]: before }), ...against]);
    expect([moved.ok, problemTypes(moved)]).toEqual([true, ['SUBJECT_REMOVED']]);
  });
});
