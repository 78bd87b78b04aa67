// Files as editors, merges and checkouts leave them.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { file, folder, record, useRegistry } from './cli';

const { registry, run } = useRegistry();
const check = (directory: string) => run(['check', directory, '--offline']);
const USER = record('User', { name: 'string' });

describe.each([
  [
    'AVRO',
    'a.avsc',
    '{"type": "record", "name": "A", "fields": [{"name": "a", "type": "int"}],\n"fields": []}',
  ],
  ['JSON', 'twice.json', '{"properties": {"a": {"type": "string"},\n"a": {"type": "integer"}}}'],
  ['JSON', 'closed-early.json', '{"properties": {"a": {"type": "string"}}}\n, "required": ["a"]}'],
])('%s in %s, of which a parser drops a part', (schemaType, name, schema) => {
  const cause = /is written twice|more text after the end/;
  const subject = `lost-${name}`;

  test('is refused at its line by check and add', async () => {
    const path = file(name, schema);
    for (const { exitCode, stdout, stderr } of [
      await check(join(path, '..')),
      await run(['add', subject, path]),
    ]) {
      expect(stdout + stderr).toContain(`${name}:2:1`);
      expect(stdout + stderr).toMatch(cause);
      expect(exitCode).toBe(1);
    }
  });

  test("is refused by our routes, and taken by Confluent's", async () => {
    const post = (path: string) => registry().request('POST', path, { schemaType, schema });
    for (const route of ['check', 'drafts', 'versions'])
      expect(await post(`/api/v1/subjects/${subject}/${route}`)).toMatchObject({
        status: 422,
        json: { message: expect.stringMatching(cause) },
      });
    expect((await post(`/subjects/${subject}/versions`)).status).toBe(200);
    // What is left of it is the latest version now, which does not make the file unchanged.
    const checked = await run(['check', folder({ [name]: schema }), '--subject', `${name}=${subject}`]);
    expect(checked).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(cause) });
  });
});

test('a key may be repeated with the same value, but not with another in a protocol', async () => {
  const same = '{"properties": {"a": {"type": "string"}, "a": { "type":"string" }}}';
  expect((await check(folder({ 'a.json': same }))).exitCode).toBe(0);
  const protocol = `{"protocol": "P", "types": [],\n"types": [${JSON.stringify(USER)}]}`;
  expect((await check(folder({ 'p.avpr': protocol }))).stdout).toMatch(/p.avpr:2:1.*written twice/);
});

test.each([
  ['UTF-16LE', Buffer.from('"string"', 'utf16le')],
  ['UTF-16BE', Buffer.from('"string"', 'utf16le').swap16()],
  [
    'UTF-32',
    Buffer.from([0xff, 0xfe, 0, 0, ...[...Buffer.from('"int"')].flatMap((byte) => [byte, 0, 0, 0])]),
  ],
])('%s that cannot be told by its mark is refused', async (_name, bytes) => {
  const path = file('a.avsc', bytes);
  expect((await check(join(path, '..'))).stdout).toContain('not valid JSON');
  expect((await run(['add', 'wide', path])).stderr).toContain('not valid JSON');
});

test('a link that leads nowhere may stand for a folder of schemas, so it is named', async () => {
  const root = folder({ 'user.avsc': USER });
  symlinkSync('../submodule/schemas', join(root, 'common'));
  symlinkSync('circle', join(root, 'circle'));
  expect(await check(root)).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('links that lead nowhere: circle, common.'),
  });
});

describe("a manifest that is not the folder's own", () => {
  const tree = (manifest: object) => ({ 'team/topics/user.avsc': USER, 'team/schemalog.json': manifest });

  test.each([{ defaults: { review: true } }, { subjects: { 'topics/*.avsc': '{name}-value' } }])(
    'is not passed over, from above or from below: %j',
    async (manifest) => {
      const root = folder(tree(manifest));
      for (const directory of [root, join(root, 'team/topics')]) {
        const { exitCode, stderr } = await run(['apply', directory]);
        expect(stderr).toContain(join(root, 'team/schemalog.json'));
        expect(exitCode).toBe(2);
      }
      expect((await registry().get('/subjects')).text).not.toContain('user');
    },
  );

  test('is no obstacle if it says nothing of the files, or is set aside on purpose', async () => {
    const reviewed = tree({ defaults: { review: true } });
    const excluding = tree({ defaults: { review: true }, exclude: ['topics'] });
    for (const directory of [
      folder(tree({})),
      join(folder(excluding), 'team/topics'),
      folder({ ...reviewed, 'schemalog.json': { exclude: ['team/schemalog.json'] } }),
      join(folder({ ...reviewed, 'team/topics/schemalog.json': {} }), 'team/topics'),
    ])
      expect(await check(directory)).toMatchObject({ exitCode: 0, stderr: '' });
  });
});
