// Rows stay what they were while a table, or the subject that it is cast over, changes.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { proto } from '../cli/cli';
import { everythingIn, useTables } from './support';

const { client, run, succeed, sql, newTable, rowsOf } = useTables();
const FORMATS = ['text', 'csv', 'json', 'avro', 'parquet', 'rcfile'];
const BY_NAME = ['json', 'avro', 'parquet'];

const write = (name: string, row: object, ...options: string[]) =>
  succeed(['table', 'write', name, ...options], JSON.stringify(row));

const avro = (name: string, ...fields: object[]) => ({ type: 'record', name, fields });
const text = (name: string, more = {}) => ({ name, type: 'string', ...more });
const stops = (...fields: object[]) => ({
  name: 'stops',
  type: { type: 'array', items: avro('Stop', ...fields) },
});
const jsonSchema = (...names: string[]) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
});

describe.each([
  {
    schemaType: 'AVRO',
    versions: [
      avro('Trip', text('note'), text('city'), stops(text('code'), text('gate'))),
      avro(
        'Trip',
        { name: 'seats', type: 'long', default: 2 },
        text('Town', { aliases: ['city'] }),
        stops(text('kind', { default: 'bus' }), text('id', { aliases: ['code'] })),
      ),
    ],
    written: { note: 'n', city: 'Oslo', stops: [{ code: 'a', gate: 'b' }] },
    followedBy: [],
    read: { seats: 2n, town: 'Oslo', stops: [{ kind: 'bus', id: 'a' }] },
  },
  {
    schemaType: 'PROTOBUF',
    versions: ['string note = 1;', 'string tier = 3;'].map((first) =>
      proto(`message Trip { ${first} string city = 2; }`),
    ),
    written: { note: 'n', city: 'Oslo' },
    followedBy: BY_NAME,
    read: { tier: null, city: 'Oslo' },
  },
  {
    schemaType: 'PROTOBUF',
    versions: ['string a = 1; string b = 2;', 'string b = 1; string a = 2;'].map((fields, at) =>
      proto(`message Trip { string ${['city', 'town'][at]} = 1; Stop stop = 2; } message Stop { ${fields} }`),
    ),
    written: { city: 'Oslo', stop: { a: 'first', b: 'second' } },
    followedBy: [],
    read: { town: 'Oslo', stop: { b: 'first', a: 'second' } },
  },
  {
    schemaType: 'JSON',
    versions: [jsonSchema('note', 'city'), jsonSchema('tier', 'city', 'note')],
    written: { note: 'n', city: 'Oslo' },
    followedBy: BY_NAME,
    read: { tier: null, city: 'Oslo', note: 'n' },
  },
])('when the fields of a $schemaType subject move', ({ schemaType, versions, written, followedBy, read }) => {
  test.each(FORMATS)('older %s files keep their values, with and without partitions', async (format) => {
    const subject = `${schemaType}-${format}-${Object.keys(read).join('-')}`;
    const register = (schema) =>
      client().register(subject, {
        schemaType: schemaType as 'AVRO',
        schema: typeof schema === 'string' ? schema : JSON.stringify(schema),
      });
    await register(versions[0]);
    await client().setConfig(subject, { compatibilityLevel: 'NONE' });
    const cast = { columns: undefined, schema: { subject }, format };
    const [daily, whole] = [await newTable({}, { day: 'string' }, cast), await newTable({}, {}, cast)];
    await write(daily.name, written, '--partition', 'day=1');
    await write(whole.name, written);

    await register(versions[1]);
    for (const { name } of followedBy.includes(format) ? [] : [daily, whole]) {
      const { schema } = await client().catalog.getTable(name);
      expect(schema).toMatchObject({
        version: 1,
        problem: expect.stringContaining(`table rewrite default.${name}`),
      });
      expect(await rowsOf(name)).toMatchObject([written]);
      await succeed(['table', 'rewrite', name]);
    }
    expect(await rowsOf(daily.name)).toEqual([{ ...read, day: '1' }]);
    expect((await client().catalog.getTable(whole.name)).schema).toEqual(
      expect.not.objectContaining({ problem: expect.anything() }),
    );
    await succeed(['table', 'write', whole.name, '--append'], await succeed(['table', 'read', whole.name]));
    expect(await rowsOf(whole.name)).toEqual([read, read]);

    await succeed(['table', 'write', whole.name, '--overwrite', '--allow-empty']);
    expect([await rowsOf(whole.name), everythingIn(whole.folder)]).toEqual([[], []]);
  });
});

describe('with the row first=a, last=b, city=c', () => {
  const person = { first: 'string', last: 'string', city: 'string' };
  const row = { first: 'a', last: 'b', city: 'c' };
  const inOrder = async (name) => JSON.stringify(await rowsOf(name, { columns: await namesOf(name) }));
  const namesOf = async (name) =>
    (await client().catalog.getTable(name)).columns.map((column) => column.name);

  test.each([
    [
      'text',
      'REPLACE COLUMNS (first string, city string)',
      "'city' would show the values of 'last'",
      { first: 'a', city: 'c' },
    ],
    [
      'rcfile',
      'CHANGE city city string FIRST CASCADE',
      "'city' would show the values of 'first'",
      { city: 'c', first: 'a', last: 'b' },
    ],
    [
      'parquet',
      'CHANGE city town string',
      "'town' would not show the values of 'city'",
      { first: 'a', last: 'b', town: 'c' },
    ],
    [
      'json',
      'CHANGE city town string FIRST',
      "'town' would not show the values of 'city'",
      { town: 'c', first: 'a', last: 'b' },
    ],
    ['avro', 'CHANGE city city varchar(1)', 'is stored as string, and would be read as varchar(1)', row],
    ['text', "SET SERDEPROPERTIES ('field.delim' = ',')", "another 'field.delim'", row],
    ['csv', "SET TBLPROPERTIES ('skip.header.line.count' = '1')", "another 'skip.header.line.count'", row],
  ])('%s refuses %s, and a rewrite makes it', async (format, change, fault, read) => {
    for (const keys of [{}, { day: 'string' }]) {
      const [{ name }, empty] = [
        await newTable(person, keys, { format }),
        await newTable(person, keys, { format }),
      ];
      await sql(`ALTER TABLE ${empty.name} ${change}`);
      await write(name, 'day' in keys ? { ...row, day: '1' } : row);
      const { exitCode, stderr } = await run(['sql', `ALTER TABLE ${name} ${change}`]);
      expect([exitCode, await inOrder(name)]).toEqual([1, JSON.stringify([row])]);
      expect(stderr).toContain(
        `${fault}. To convert the files with the change, run: schemalog table rewrite`,
      );
      await succeed(['table', 'rewrite', name, '--alter', change]);
      expect(await inOrder(name)).toBe(JSON.stringify([read]));
    }
  });

  test.each([
    ['text', 'CHANGE city town string', { first: 'a', last: 'b', town: 'c' }],
    ['csv', 'REPLACE COLUMNS (first string, last string)', { first: 'a', last: 'b' }],
    ['parquet', 'REPLACE COLUMNS (city string, first string)', { city: 'c', first: 'a' }],
    ['text', "SET TBLPROPERTIES ('skip.header.line.count' = '0', 'tier' = 'gold')", row],
  ])('%s takes %s', async (format, change, read) => {
    const { name } = await newTable(person, {}, { format });
    await write(name, row);
    await sql(`ALTER TABLE ${name} ${change}`);
    expect(await inOrder(name)).toBe(JSON.stringify([read]));
  });

  test('REPLACE COLUMNS renames nothing', async () => {
    const { name } = await newTable(person);
    await write(name, row);
    const { stderr } = await run([
      'sql',
      `ALTER TABLE ${name} REPLACE COLUMNS (first string, last string, zip string)`,
    ]);
    expect(stderr).toContain("'zip' would show the values of 'city'");
  });

  test.each([{}, { day: 'string' }])(
    'a renamed column keeps its values through the trash, with keys %j',
    async (keys) => {
      const { name } = await newTable(person, keys);
      const place = 'day' in keys ? { day: '1' } : {};
      await write(name, { ...row, ...place });
      await sql(`ALTER TABLE ${name} CHANGE city town string`);
      await write(name, { town: 'new', ...place }, '--overwrite');
      await succeed(['table', 'restore', name]);
      expect(await rowsOf(name)).toEqual([{ first: 'a', last: 'b', town: 'c', ...place }]);
    },
  );

  test.each([
    ['text', 'zip'],
    ['parquet', 'city'],
  ])('a dropped %s column does not come back as %s', async (format, column) => {
    const { name } = await newTable(person, {}, { format });
    await write(name, row);
    await sql(`ALTER TABLE ${name} REPLACE COLUMNS (first string, last string)`);
    const add = `ALTER TABLE ${name} ADD COLUMNS (${column} string)`;
    expect((await run(['sql', add])).stderr).toMatch(/would show the values of (the|a) dropped/);
    await succeed(['table', 'rewrite', name]);
    await sql(add);
    expect(await rowsOf(name)).toEqual([{ first: 'a', last: 'b', [column]: null }]);
  });

  test("someone else's files can be described anew, but their columns cannot be moved", async () => {
    const { name, folder } = await newTable(person);
    writeFileSync(join(folder, 'people.csv'), 'first,last,city\na,b,c\n');
    await sql(
      `ALTER TABLE ${name} SET FILEFORMAT CSV; ALTER TABLE ${name} SET TBLPROPERTIES ('skip.header.line.count' = '1')`,
    );
    expect((await run(['sql', `ALTER TABLE ${name} CHANGE city city string FIRST`])).stderr).toContain(
      '(error 40932)',
    );
    expect(await rowsOf(name)).toEqual([row]);
  });

  test("a partition's own format cannot change under its files", async () => {
    const { name } = await newTable(person, { day: 'string' });
    await write(name, { ...row, day: '1' });
    const { stderr } = await run(['sql', `ALTER TABLE ${name} PARTITION (day = '1') SET FILEFORMAT PARQUET`]);
    expect(stderr).toContain('text files would be read as parquet');
  });
});

test.each(FORMATS)('a table without partitions stops being %s only by a rewrite', async (format) => {
  const { name, folder } = await newTable({ id: 'int', tags: 'array<string>' }, {}, { format });
  const [row, other] = [{ id: 1, tags: ['a', 'b'] }, format === 'csv' ? 'json' : 'csv'];
  await write(name, row);
  expect((await run(['sql', `ALTER TABLE ${name} SET FILEFORMAT ${other}`])).stderr).toContain(
    `would be read as ${other}`,
  );
  await succeed(['table', 'rewrite', name, '--alter', `SET FILEFORMAT ${other}`]);
  await write(name, row, '--append');
  expect(await rowsOf(name)).toEqual([row, row]);
  expect(readdirSync(folder).filter((file) => !file.includes(`.${other}`))).toEqual([]);
});

test('a rewrite whose values do not fit changes nothing', async () => {
  const { name } = await newTable({ n: 'string' });
  await write(name, { n: 'seven' });
  expect((await run(['table', 'rewrite', name, '--alter', 'CHANGE n n int'])).stderr).toContain(
    'row 1, column n: expected an int',
  );
  expect(await rowsOf(name)).toEqual([{ n: 'seven' }]);
});

test.each(['with', 'without'])(
  'a file of one column, %s its note, is read after ADD COLUMNS',
  async (how) => {
    const { name, folder } = await newTable({ text: 'string' });
    await succeed(['table', 'write', name], '{"text": "x, y"}\n{"text": ""}');
    // The first release wrote none for a table of plain columns.
    if (how === 'without')
      rmSync(
        join(
          folder,
          readdirSync(folder).find((file) => file.endsWith('.columns')),
        ),
      );
    await sql(`ALTER TABLE ${name} ADD COLUMNS (more string)`);
    expect(await rowsOf(name)).toEqual(['x, y', ''].map((text) => ({ text, more: null })));
  },
);

test('a cast table is Parquet, and keeps its Protobuf message', async () => {
  const register = (body) =>
    client().register('orders', { schemaType: 'PROTOBUF', schema: proto(`package shop; ${body}`) });
  await register('message Order { string id = 1; }');
  await sql("CREATE TABLE orders FROM SUBJECT 'orders'");
  await write('orders', { id: 'o1' });
  await register('message Address { string city = 1; } message Order { string id = 1; Address to = 2; }');
  expect(await client().catalog.getTable('orders')).toMatchObject({
    storageFormat: 'parquet',
    schema: { version: 2, message: 'shop.Order' },
  });
  await sql("ALTER TABLE orders SET SUBJECT 'orders' VERSION 2");
  expect(await rowsOf('orders')).toEqual([{ id: 'o1', to: null }]);
  expect(await sql('SHOW CREATE TABLE orders')).toContain("VERSION 2 MESSAGE 'shop.Order'");
  expect((await run(['sql', "CREATE TABLE o FROM SUBJECT 'orders' MESSAGE 'Odrer'"])).stderr).toContain(
    "no message 'Odrer'",
  );
});

test('a partition that was added empty takes rows after the table has gained a column', async () => {
  const { name } = await newTable({ id: 'int' }, { day: 'string' });
  await sql(`ALTER TABLE ${name} ADD PARTITION (day = '1'); ALTER TABLE ${name} ADD COLUMNS (more int)`);
  await write(name, { id: 1, more: 2 }, '--partition', 'day=1');
  expect(await rowsOf(name)).toEqual([{ id: 1, more: 2, day: '1' }]);
});

test.each(['--overwrite', '--append'])("%s spares another partition's rows in its folder", async (mode) => {
  const { name } = await newTable({ id: 'int' }, { day: 'string' });
  await sql(`ALTER TABLE ${name} ADD PARTITION (day = 'new') LOCATION 'day=old'`);
  await succeed(['table', 'write', name], '{"id": 1, "day": "new"}');
  expect(await run(['table', 'write', name, mode], { stdin: '{"id": 2, "day": "old"}' })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('where the partition day=new does'),
  });
  expect(await rowsOf(name)).toEqual([{ id: 1, day: 'new' }]);
});

test('overwriting a table spares the folders within its own', async () => {
  const { name, folder } = await newTable({ id: 'int' });
  mkdirSync(join(folder, 'other table'));
  expect(await run(['table', 'write', name, '--overwrite'], { stdin: '{"id": 2}' })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('would delete the folder'),
  });
  expect(everythingIn(folder)).toEqual(['other table']);
});

test('a table needs no location on a registry without settings', async () => {
  await sql('CREATE DATABASE shop; CREATE TABLE shop.plain (id int, name string)');
  await succeed(['table', 'write', 'shop.plain'], 'id,name\n1,tea\n');
  expect(await rowsOf('shop.plain')).toEqual([{ id: 1, name: 'tea' }]);
  const { location = '' } = (await client().catalog.getTable('shop.plain')).storage;
  expect(location).toMatch(/\/warehouse\/shop\.db\/plain$/);
  expect(existsSync(location)).toBe(true);
});

test.each([
  ['~/lake/t', join(homedir(), 'lake/t')],
  ['~old', resolve('~old')],
  ['run:1', resolve('run:1')],
  ['file:lake/t', resolve('lake/t')],
  ['s3a://bucket/t', 's3a://bucket/t'],
])('LOCATION %s is %s', async (given, location) => {
  const { name } = await newTable({ id: 'int' });
  await sql(`ALTER TABLE ${name} SET LOCATION '${given}'`);
  expect((await client().catalog.getTable(name)).storage.location).toBe(location);
});

describe('a renamed partition', () => {
  const rename = (name: string) => `ALTER TABLE ${name} PARTITION (day = 1) RENAME TO PARTITION (day = 2)`;
  function engineWrites(folder: string) {
    mkdirSync(join(folder, 'day=1'), { recursive: true });
    writeFileSync(join(folder, 'day=1/000000_0'), 'y\n');
  }

  test.each([
    ['in the warehouse', { storage: undefined }],
    ['elsewhere', {}],
  ])('%s does not get what an engine writes under its old name', async (_, rest) => {
    const { name } = await newTable({ a: 'string' }, { day: 'int' }, rest);
    await write(name, { a: 'x', day: 1 });
    await sql(rename(name));
    engineWrites((await client().catalog.getTable(name)).storage.location!);
    await sql(`ALTER TABLE ${name} ADD PARTITION (day = 1)`);
    expect(await rowsOf(name)).toEqual([
      { a: 'y', day: 1 },
      { a: 'x', day: 2 },
    ]);
  });

  test("with others' files in an external table must first be moved by their owner", async () => {
    const { name, folder } = await newTable({ a: 'string' }, { day: 'int' });
    engineWrites(folder);
    const { stderr } = await run(['sql', `MSCK REPAIR TABLE ${name}; ${rename(name)}`]);
    expect(stderr).toContain('where a write under its old name would land');
    renameSync(join(folder, 'day=1'), join(folder, 'day=2'));
    await sql(`ALTER TABLE ${name} PARTITION (day = 1) SET LOCATION 'day=2'; ${rename(name)}`);
    expect(await rowsOf(name)).toEqual([{ a: 'y', day: 2 }]);
  });

  test('stays where it is if the rename is refused', async () => {
    const { name, folder } = await newTable({ a: 'string' }, { day: 'int' });
    await write(name, { a: 'x', day: 1 });
    const { stderr } = await run(['sql', `ALTER TABLE ${name} ADD PARTITION (day = 2); ${rename(name)}`]);
    expect(stderr).toContain('already exists');
    expect(readdirSync(folder)).toEqual(['day=1']);
  });
});

test("a rewrite names the struct's fields whose values it leaves behind", async () => {
  const { name } = await newTable({ s: 'array<struct<a:int,b:int,c:int>>' }, {}, { format: 'json' });
  await write(name, { s: [{ a: 1, b: 2, c: 3 }] });
  const change = ['--alter', 'CHANGE s s array<struct<a:int,x:int,y:int>>', '--rename', 's.c=s.y'];
  const { dropped } = JSON.parse(await succeed(['table', 'rewrite', name, ...change, '--json']));
  expect(dropped).toEqual(['s.b']);
  expect(await rowsOf(name)).toEqual([{ s: [{ a: 1, x: null, y: 3 }] }]);
});
