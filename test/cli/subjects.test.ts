import { join } from 'node:path';
import { freePort } from '../../scripts/src/services';
import { avroRecord } from '../support/registry';
import { file, folder, proto, record, useRegistry, utf16 } from './cli';

const { registry, run, json } = useRegistry();

async function withVersions(subject, ...schemas) {
  for (const schema of schemas) expect((await registry().register(subject, schema)).status).toBe(200);
}

const latest = async (subject) => (await registry().get(`/subjects/${subject}/versions/latest`)).json;

describe('add', () => {
  test('registers once, and says so when repeated', async () => {
    const path = file('order.avsc', avroRecord('Order', 'a'));
    const first = await json(['add', 'add-once', path]);
    expect(first).toMatchObject({ status: 'new', version: 1, id: (await latest('add-once')).id });
    expect((await run(['add', 'add-once', path])).stdout).toBe(
      `Already registered: add-once version 1, id ${first.id}.\n`,
    );
  });

  test.each([
    ['AVRO', '"string"'],
    ['AVRO', JSON.stringify(avroRecord('A'))],
    ['JSON', '{"type": "object"}'],
    ['PROTOBUF', `// A comment.\n${proto('message A {}')}`],
  ])('tells %s by the content of standard input', async (schemaType, stdin) => {
    const { id } = await json(['add', `add-${stdin.length}`, '-'], { stdin });
    expect(await json(['print', '--id', String(id)])).toMatchObject({ schemaType });
  });

  test('does not guess between Avro and JSON Schema', async () => {
    const stdin = '{"type": "string"}';
    expect(await run(['add', 'add-unsure', '-'], { stdin })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('--type'),
    });
    expect((await run(['add', 'add-unsure', '-', '--type', 'json'], { stdin })).exitCode).toBe(0);
  });

  test('a file as Windows saves it is the same schema', async () => {
    const text = JSON.stringify(avroRecord('Saved', 'a'), null, 2);
    const { id } = await json(['add', 'add-saved', file('a.avsc', text)]);
    const saved = file('My Schema.AVSC', utf16(`\r\n${text.replaceAll('\n', '\r\n')}\r\n`));
    expect(await json(['add', 'add-saved', saved])).toMatchObject({ id, status: 'unchanged' });
  });

  test('pins a reference to the latest version', async () => {
    await withVersions('add-money', avroRecord('Money'), avroRecord('Money', 'a'));
    await run([
      'add',
      'add-price',
      file('p.avsc', record('Price', { net: 'Money' })),
      '--ref',
      'Money=add-money',
    ]);
    expect((await latest('add-price')).references).toEqual([
      { name: 'Money', subject: 'add-money', version: 2 },
    ]);
  });

  test('a refusal names the place and a fix', async () => {
    await withVersions('add-refused', record('R', { a: 'int' }));
    const path = file('r.avsc', record('R', { a: 'int', b: 'int' }));
    const { exitCode, stderr } = await run(['add', 'add-refused', path]);
    expect(exitCode).toBe(1);
    expect(stderr).toContain(`${path}:9:5: error: `);
    expect(stderr).toMatch(/fix: .*default/);
    const broken = file('b.avsc', '{\n  "type": "record",,\n}');
    expect((await run(['add', 'add-refused', broken])).stderr).toContain(`${broken}:2:20: `);
  });
});

test('list shows subjects and versions, and deleted ones on request', async () => {
  await withVersions('list-a', avroRecord('L'), avroRecord('L', 'a'));
  await withVersions('list-b', avroRecord('L'));
  await run(['delete', 'list-a', '1']);
  await run(['delete', 'list-b']);
  expect((await run(['list', '--prefix', 'list-'])).stdout).toBe('list-a\n');
  expect(await json(['list', '--prefix', 'list-', '--deleted'])).toEqual(['list-a', 'list-b']);
  expect((await run(['list', 'list-a'])).stdout).toMatch(/^VERSION.*\n2 +\d+ +AVRO +\d{4}-\S+\n$/);
  expect(await json(['list', 'list-a', '--deleted'])).toMatchObject([{ deleted: true }, { deleted: false }]);
});

describe('print', () => {
  test('finds a schema by version, id and guid, and keeps every digit', async () => {
    const text =
      '{"type":"record","name":"P","fields":[{"name":"n","type":"long","default":9007199254740993}]}';
    await withVersions('print-a', text, avroRecord('P', 'x'));
    const { id, guid } = await json(['print', 'print-a', '1']);
    for (const args of [
      ['print-a@1'],
      ['--id', String(id)],
      ['--guid', guid],
      [file('p.avsc', ` ${text}\n`)],
    ]) {
      expect((await run(['print', ...args, '--format', 'canonical'])).stdout).toBe(`${text}\n`);
    }
    expect((await run(['print', 'print-a', '1'])).stdout).toContain('\n      "default": 9007199254740993\n');
  });

  test('resolves a file with the files beside it', async () => {
    const money = record('Money', { cents: 'long' });
    const directory = folder({ 'price.avsc': record('Price', { net: 'Money' }), 'money.avsc': money });
    const { stdout } = await run(['print', join(directory, 'price.avsc'), '--format', 'resolved']);
    expect(JSON.parse(stdout)).toEqual(record('Price', { net: money }));
  });

  test('normalizes', async () => {
    const path = file('n.json', '{"type": "object", "description": "d"}');
    expect((await run(['print', path, '--format', 'normalized'])).stdout).toBe(
      '{"description":"d","type":"object"}\n',
    );
  });
});

describe('diff', () => {
  test('compares versions and files, and exits with 1 if they differ', async () => {
    await withVersions('diff-a', avroRecord('D', 'a'), avroRecord('D', 'b'));
    const { exitCode, stdout } = await run(['diff', 'diff-a']);
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/^--- diff-a@1\n\+\+\+ diff-a@2\n/);
    expect(stdout).toMatch(/^\+ D\.b: string/m);
    expect(stdout).toMatch(/^- D\.a: string/m);
    expect(await run(['diff', 'diff-a@1', file('d.avsc', avroRecord('D', 'a'))])).toMatchObject({
      exitCode: 0,
      stdout: 'No differences.\n',
    });
  });

  test('a file can use the references of the version that it is compared with', async () => {
    await withVersions('diff-money', avroRecord('Money'));
    const references = [{ name: 'Money', subject: 'diff-money', version: 1 }];
    await registry().register('diff-price', record('Price', { net: 'Money' }), { references });
    const { changes } = await json([
      'diff',
      'diff-price',
      file('p.avsc', record('Price', { net: 'Money', n: 'int' })),
    ]);
    expect(changes).toMatchObject([{ kind: 'added', location: 'Price.n' }]);
  });
});

describe('delete', () => {
  test('a permanent delete of latest removes that one version', async () => {
    await withVersions('delete-a', avroRecord('X'), avroRecord('X', 'a'));
    expect(await json(['delete', 'delete-a', 'latest', '--permanent'])).toMatchObject({ versions: [2] });
    expect(await json(['list', 'delete-a', '--deleted'])).toMatchObject([{ version: 1, deleted: false }]);
  });

  test('asks a person first', async () => {
    await withVersions('delete-b', avroRecord('X'));
    const args = ['delete', 'delete-b', '--permanent'];
    expect((await run(args, { interactive: true, stdin: '\n' })).exitCode).toBe(1);
    expect((await latest('delete-b')).version).toBe(1);
    expect((await run(args, { interactive: true, stdin: 'y\n' })).exitCode).toBe(0);
    expect((await run(['list', 'delete-b', '--deleted'])).exitCode).toBe(1);
  });
});

test('config shows what applies, changes it, and catches slips', async () => {
  expect(await json(['config', 'c'])).toMatchObject({ compatibilityLevel: 'BACKWARD', inherited: true });
  expect(
    await json(['config', 'c', '--level', 'full', '--set', 'normalize=true', '--warnings', 'refuse']),
  ).toEqual({
    subject: 'c',
    inherited: false,
    compatibilityLevel: 'FULL',
    normalize: true,
    warnings: 'refuse',
  });
  expect(await json(['config', 'c', '--unset', 'normalize'])).not.toHaveProperty('normalize');
  expect(await json(['config', 'c', '--reset'])).toMatchObject({ inherited: true });
  for (const args of [['c', '--set', 'normalise=true'], ['FULL']]) {
    expect((await run(['config', ...args])).exitCode).toBe(2);
  }
});

test('mode freezes a subject and thaws it', async () => {
  const add = ['add', 'm', file('m.avsc', '"int"')];
  expect((await run(['mode', 'm', '--set', 'readonly'])).stdout).toBe('READONLY\n');
  expect((await run(add)).exitCode).toBe(1);
  expect((await run(['mode', 'm', '--reset'])).stdout).toBe('READWRITE (inherited)\n');
  expect((await run(add)).exitCode).toBe(0);
});

describe('rollback', () => {
  test('names the rules that it ends', async () => {
    const rule = { name: 'positive', kind: 'CONDITION', type: 'CEL', mode: 'WRITE', expr: 'true' };
    for (const more of [{}, { ruleSet: { domainRules: [rule] } }])
      await registry().request('POST', '/subjects/back-rules/versions', { schema: '"int"', ...more });
    expect(await run(['rollback', 'back-rules', '1'])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining('The CEL rule positive of version 2 no longer applies'),
    });
  });

  test('makes an old version the latest, keeps the others, and does nothing when repeated', async () => {
    await withVersions('back-a', avroRecord('B', 'a'), avroRecord('B', 'b'));
    const result = await json(['rollback', 'back-a', '1']);
    expect(result).toMatchObject({ changed: true, version: 3 });
    expect(await latest('back-a')).toMatchObject({
      id: result.id,
      schema: JSON.stringify(avroRecord('B', 'a')),
    });
    expect(await json(['rollback', 'back-a', '1'])).toMatchObject({ changed: false, version: 3 });
    expect(await json(['rollback', 'back-a', '2'])).toMatchObject({ changed: true, version: 4 });
    expect(await json(['rollback', 'back-a', '3'])).toMatchObject({ changed: true, version: 5 });
    expect((await run(['diff', 'back-a@1', 'back-a'])).exitCode).toBe(0);
    expect(await json(['list', 'back-a'])).toHaveLength(5);
  });

  test('undoes metadata and rules too', async () => {
    await withVersions('back-b', avroRecord('B'));
    await registry().register('back-b', avroRecord('B'), {
      metadata: { properties: { owner: 'x' } },
      ruleSet: { domainRules: [{ name: 'r', type: 'CEL', kind: 'CONDITION', mode: 'WRITE', expr: 'true' }] },
    });
    expect(await json(['rollback', 'back-b', '1'])).toMatchObject({ version: 3 });
    expect(JSON.stringify(await latest('back-b'))).not.toMatch(/owner|CEL/);
    expect(await json(['rollback', 'back-b', '1'])).toMatchObject({ changed: false });
  });

  test('obeys the compatibility level', async () => {
    await withVersions('back-c', record('B', { a: 'int' }), record('B', { a: 'long' }));
    expect(await run(['rollback', 'back-c', '1'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/TYPE_MISMATCH.*Nothing was changed/s),
    });
  });
});

test('a context keeps its subjects apart', async () => {
  await run(['add', 'in-context', file('c.avsc', '"int"'), '--context', 'staging']);
  expect(await json(['list', '--context', 'staging'])).toEqual([':.staging:in-context']);
});

test('an unreachable registry is one line and exit code 3, and a second URL is tried', async () => {
  const dead = `http://127.0.0.1:${await freePort()}`;
  expect(await run(['list', '--url', dead])).toEqual({
    exitCode: 3,
    stdout: '',
    stderr: expect.stringMatching(/^schemalog: Cannot reach the registry at .*\n$/),
  });
  expect((await run(['list', '--url', `${dead},${registry().url}`])).exitCode).toBe(0);
});

test.each([
  [['add', 's', 'missing.avsc'], 2, 'Cannot read missing.avsc: no such file or directory.'],
  [['print'], 2, 'Name one schema'],
  [['print', 'nobody'], 1, "'nobody' not found"],
  [['rollback', 's', 'first'], 2, 'whole number'],
  [['list', '--url', 'localhost:8081'], 2, 'Write http://host:port'],
  [['list', '--user', 'secret'], 2, 'name:password'],
])('%j fails in one line', async (args, exitCode, text) => {
  const result = await run(args);
  expect(result).toEqual({ exitCode, stdout: '', stderr: expect.stringMatching(/^schemalog: .*\n$/) });
  expect(result.stderr).toContain(text);
});

test.each(
  'add list print diff delete undelete config mode rollback check apply pull produce consume decode'.split(
    ' ',
  ),
)('%s --help has examples and --json', async (name) => {
  expect((await run([name, '--help'])).stdout).toMatch(
    new RegExp(`--json.*Examples:.*schemalog ${name}`, 's'),
  );
});
