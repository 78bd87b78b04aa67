import { rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { freePort } from '../../scripts/src/services';
import { file, folder, proto, record, useRegistry, utf16 } from './cli';

const { registry, run } = useRegistry();

async function lines(script: string, ...options: string[]) {
  const { stdout, stderr, exitCode } = await run(['sql', script, ...options]);
  if (exitCode !== 0) throw new Error(stderr);
  return stdout.split('\n').slice(0, -1);
}

/** The result of the last statement. */
const sql = async (script: string) => JSON.parse((await lines(script, '--json')).at(-1)!);

const columnsOf = async (table: string) =>
  (await sql(`DESCRIBE ${table}`)).columns.map(({ name, type }) => `${name} ${type}`);

test('databases', async () => {
  expect(
    await lines(`
      CREATE DATABASE Shop COMMENT 'Sales' LOCATION '/data/shop' WITH DBPROPERTIES ('a' = '1');
      CREATE SCHEMA IF NOT EXISTS shop;
      ALTER DATABASE shop SET DBPROPERTIES ('b' = '2');
      ALTER DATABASE shop SET OWNER ROLE \`orders-team\`;
      USE shop; CREATE TABLE items (id int); SHOW TABLES; SHOW DATABASES LIKE 'SH*|none'`),
  ).toEqual([
    'Created database shop.',
    'Database shop already exists.',
    'Altered database shop.',
    'Altered database shop.',
    'Created table shop.items, with the columns of :.catalog:shop.items version 1.',
    'items',
    'shop',
  ]);
  expect(await sql('DESCRIBE DATABASE shop')).toMatchObject({
    description: 'Sales',
    parameters: { a: '1', b: '2' },
    owner: 'orders-team',
    ownerType: 'ROLE',
  });
  expect(await lines('SHOW COLUMNS IN items', '--database', 'shop')).toEqual(['id']);
  await expect(sql('DROP DATABASE shop')).rejects.toThrow(/cascade/i);
  await sql('DROP DATABASE shop CASCADE');
  expect(await lines('DROP DATABASE IF EXISTS shop; DROP TABLE IF EXISTS shop.items')).toEqual([
    'There is no database shop.',
    'There is no table shop.items.',
  ]);
});

test('columns change, and each change is a version', async () => {
  await sql(`
    CREATE TABLE people (id int COMMENT 'The key', name string) PARTITIONED BY (day date);
    ALTER TABLE people ADD PARTITION (day = 2026-01-01);
    ALTER TABLE people ADD COLUMNS (tags array<string>, age tinyint);
    ALTER TABLE people CHANGE id person_id bigint AFTER name;
    ALTER TABLE people CHANGE COLUMN age age smallint FIRST`);
  expect(await columnsOf('people')).toEqual([
    'age smallint',
    'name string',
    'person_id bigint',
    'tags array<string>',
  ]);
  expect(await lines('DESCRIBE people person_id')).toEqual(['person_id  bigint  The key']);
  expect((await sql('DESCRIBE people')).schema.version).toBe(4);
  expect(await columnsOf("people PARTITION (day = '2026-01-01')")).toEqual(['id int', 'name string']);

  await sql(
    'ALTER TABLE people REPLACE COLUMNS (only_one string) CASCADE; ALTER TABLE people RENAME TO persons',
  );
  expect(await columnsOf("persons PARTITION (day = '2026-01-01')")).toEqual(['only_one string']);
  await expect(sql('DESCRIBE people')).rejects.toThrow('default.people');
});

test('a table over a subject follows it, is pinned, and is set free', async () => {
  await registry().register('cast-value', record('Order', { id: 'long' }));
  await sql(`
    CREATE TABLE following FROM SUBJECT 'cast-value' STORED AS AVRO;
    CREATE TABLE pinned FROM SUBJECT 'cast-value' VERSION 1;
    CREATE TABLE alike LIKE following;
    ALTER TABLE following SET TBLPROPERTIES ('a' = 'b')`);
  const next = record('Order', { id: 'long' });
  await registry().register('cast-value', {
    ...next,
    fields: [...next.fields, { name: 'note', type: 'string', default: '' }],
  });
  expect(await columnsOf('following')).toEqual(['id bigint', 'note string']);
  expect(await columnsOf('alike')).toEqual(['id bigint', 'note string']);
  expect(await columnsOf('pinned')).toEqual(['id bigint']);
  expect(await lines('SHOW CREATE TABLE pinned')).toContain("FROM SUBJECT 'cast-value' VERSION 1");
  await expect(sql('ALTER TABLE pinned ADD COLUMNS (x int)')).rejects.toThrow(
    'takes its columns from subject',
  );

  await sql(
    `ALTER TABLE pinned SET SUBJECT 'cast-value' VERSION 2; ALTER TABLE pinned UNSET SUBJECT; ALTER TABLE pinned ADD COLUMN x int`,
  );
  expect(await columnsOf('pinned')).toEqual(['id bigint', 'note string', 'x int']);
});

test('a recursive schema is refused with its path', async () => {
  await run(['add', 'tree-value', file('tree.proto', proto('message Node { repeated Node children = 1; }'))]);
  await expect(sql("CREATE TABLE tree FROM SUBJECT 'tree-value'")).rejects.toThrow(
    "'children[]' is recursive",
  );
});

test('partitions are added, listed, altered and dropped, and keep their format', async () => {
  await sql(String.raw`
    CREATE EXTERNAL TABLE logs (line string) PARTITIONED BY (site string, hour int) LOCATION '/data/logs';
    ALTER TABLE logs ADD PARTITION (hour = 09, site = 'a/b') PARTITION (site = "it's", hour = 10) LOCATION 'late';
    ALTER TABLE logs SET FILEFORMAT RCFILE;
    ALTER TABLE logs ADD IF NOT EXISTS PARTITION (site = 'a/b', hour = 9), PARTITION (site = 'c\\', hour = 11)`);
  expect(await sql('SHOW PARTITIONS logs WHERE hour > 9')).toEqual([
    'site=c%5C/hour=11',
    'site=it%27s/hour=10',
  ]);
  expect(await sql(`SHOW PARTITIONS logs PARTITION (site = "it's")`)).toEqual(['site=it%27s/hour=10']);
  expect(await sql('SHOW PARTITIONS logs LIMIT 1')).toEqual(['site=a%2Fb/hour=9']);

  const storage = async (clause: string) =>
    (await lines(`DESCRIBE FORMATTED logs PARTITION (${clause})`)).flatMap(
      (line) => /^(?:location|format): +(.*)/.exec(line)?.[1] ?? [],
    );
  expect(await storage(`site = "it's", hour = 10`)).toEqual(['/data/logs/late', 'text']);
  expect(await storage("site = 'c\\\\', hour = 11")).toEqual(['/data/logs/site=c%5C/hour=11', 'rcfile']);
  await sql(`
    ALTER TABLE logs PARTITION (site = 'a/b', hour = 9) SET FILEFORMAT PARQUET;
    ALTER TABLE logs PARTITION (site = 'a/b', hour = 9) SET LOCATION 'file:/old';
    ALTER TABLE logs PARTITION (site = 'a/b', hour = 9) RENAME TO PARTITION (site = 'a', hour = 1)`);
  expect(await storage("site = 'a', hour = 1")).toEqual(['file:/old', 'parquet']);

  await expect(
    sql("ALTER TABLE logs DROP PARTITION (site = 'a', hour = 1), PARTITION (site = 'x', hour = 1)"),
  ).rejects.toThrow('site=x/hour=1');
  expect(await sql('ALTER TABLE logs DROP PARTITION (hour < 2), PARTITION (hour = 10)')).toEqual({
    dropped: ['site=a/hour=1', 'site=it%27s/hour=10'],
  });
  expect(await sql('ALTER TABLE logs DROP IF EXISTS PARTITION (hour < 2)')).toEqual({ dropped: [] });
});

test('a statement adds more partitions than one request of the client takes', async () => {
  await sql("CREATE EXTERNAL TABLE many (a int) PARTITIONED BY (n int) LOCATION '/data/many'");
  const clauses = Array.from({ length: 1001 }, (_, n) => `PARTITION (n = ${n})`).join(' ');
  expect((await sql(`ALTER TABLE many ADD ${clauses}`)).added).toHaveLength(1001);
});

test('SHOW CREATE TABLE makes the same table again', async () => {
  await sql(String.raw`
    CREATE EXTERNAL TABLE again (a struct<b:int> COMMENT 'one\ntwo') COMMENT 'it''s' PARTITIONED BY (day date)
    CLUSTERED BY (a) INTO 4 BUCKETS ROW FORMAT DELIMITED FIELDS TERMINATED BY '\001' LOCATION 'some/where';
    ALTER TABLE again SET SERDEPROPERTIES ('x' = '1'); ALTER TABLE again SET TBLPROPERTIES ('k' = 'v', 'gone' = '');
    ALTER TABLE again UNSET TBLPROPERTIES ('gone')`);
  const before = await sql('DESCRIBE again');
  expect(before.storage).toMatchObject({
    location: resolve('some/where'),
    serde: { parameters: { x: '1', 'field.delim': '\x01' } },
  });
  expect(await sql('SHOW TBLPROPERTIES again')).toEqual({ comment: "it's", k: 'v' });
  const statement = (await lines('SHOW CREATE TABLE again')).join('\n');
  const { columns, partitionKeys, parameters, storage, type } = before;
  expect(await sql(`DROP TABLE again; ${statement}`)).toMatchObject({
    columns,
    partitionKeys,
    parameters,
    storage,
    type,
  });
});

describe('discovery', () => {
  const create = (name: string, location: string) =>
    sql(`CREATE EXTERNAL TABLE ${name} (a int) PARTITIONED BY (day date, hour int) LOCATION '${location}'`);

  test('adds the folders that fit, reports the others, and drops only when told', async () => {
    const root = folder({
      'day=2026-01-01/hour=07/part-0': '',
      'day=2026-01-01/hour=7/part-0': '',
      'day=2026-01-01/hour=8/part-0': '',
      'day=2026-01-01/hour=noon/part-0': '',
      'day=2026-01-01/stray.txt': '',
      'old/hour=1/part-0': '',
      '_temporary/hour=1/part-0': '',
      '.staging/part-0': '',
    });
    symlinkSync(folder({ 'HOUR=1/part-0': '' }), join(root, 'day=2026-01-02'));
    await create('found', `file://${root}`);
    const names = ['day=2026-01-01/hour=7', 'day=2026-01-01/hour=8', 'day=2026-01-02/hour=1'];
    expect(await sql('MSCK TABLE found')).toMatchObject({ added: [], notInCatalog: names });

    const { stdout, stderr } = await run(['sql', 'MSCK REPAIR TABLE found']);
    expect(stdout).toBe('Added 3 partitions to default.found.\n');
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringMatching(/hour=7: The partition .* has another folder/),
      expect.stringMatching(/hour=noon: 'noon' is not a value/),
      expect.stringMatching(/stray.txt: Only folders/),
      expect.stringMatching(/old: A folder here must be named day=/),
    ]);
    const { storage } = await sql("DESCRIBE found PARTITION (day = '2026-01-01', hour = 7)");
    expect(storage.location).toBe(`file://${root}/day=2026-01-01/hour=07`);

    await sql(
      "ALTER TABLE found PARTITION (day = '2026-01-02', hour = 1) RENAME TO PARTITION (day = '2026-01-03', hour = 1)",
    );
    rmSync(join(root, names[1]), { recursive: true });
    expect(await sql('ALTER TABLE found RECOVER PARTITIONS')).toMatchObject({
      added: [],
      dropped: [],
      missingFolder: [names[1]],
    });
    expect(await sql('MSCK REPAIR TABLE found SYNC PARTITIONS')).toMatchObject({
      added: [],
      dropped: [names[1]],
    });

    rmSync(root, { recursive: true });
    await expect(sql('MSCK REPAIR TABLE found DROP PARTITIONS')).rejects.toThrow('no such file');
    expect(await sql('SHOW PARTITIONS found')).toHaveLength(2);
  });

  test('looks only at local folders', async () => {
    await create('remote', 's3a://bucket/logs');
    await expect(sql('MSCK REPAIR TABLE remote')).rejects.toThrow('Only local folders');
  });
});

describe('scripts', () => {
  test('come from a file or standard input', async () => {
    const script = "-- A comment\r\nSHOW DATABASES 'default';\r\n";
    expect((await run(['sql', '-f', file('a.sql', utf16(script))])).stdout).toBe('default\n');
    expect((await run(['sql'], { stdin: `\uFEFF${script}` })).stdout).toBe('default\n');
    expect((await run(['sql', script])).stdout).toBe('default\n');
  });

  test('a syntax error stops everything, and shows its token', async () => {
    expect(await run(['sql', 'CREATE DATABASE never;\nDROP TABEL t'])).toEqual({
      exitCode: 1,
      stdout: '',
      stderr: [
        "schemalog: Expected TABLE, DATABASE or SCHEMA, but found 'TABEL' (line 2, column 6)",
        'schemalog:   DROP TABEL t',
        'schemalog:        ^^^^^\n',
      ].join('\n'),
    });
    expect(await sql("SHOW DATABASES 'never'")).toEqual([]);
  });

  test('a refusal says how far the script got, and points into it', async () => {
    const { exitCode, stderr } = await run([
      'sql',
      'CREATE TABLE half (a int) PARTITIONED BY (h int);\nSHOW PARTITIONS half WHERE x = 1; DROP TABLE half',
    ]);
    expect(exitCode).toBe(1);
    expect(stderr).toContain("There is no 'x' to filter by. Use one of: h (line 2, column 28)");
    expect(stderr).toContain('Stopped at statement 2 of 3, on line 2.');
    await expect(sql("ALTER TABLE half ADD PARTITION (h = 'x')")).rejects.toThrow(
      'whose type is int (line 1, column 37)',
    );
  });

  test('exit codes', async () => {
    expect(await run(['sql', 'SHOW TABLES', '--jsn'])).toMatchObject({
      exitCode: 2,
      stderr: "schemalog: unknown option '--jsn'\n",
    });
    expect((await run(['sql', 'SHOW', 'TABLES'])).exitCode).toBe(2);
    expect((await run(['sql', ' ; '])).exitCode).toBe(2);
    expect((await run(['sql', '-f', '/no/such.sql'])).exitCode).toBe(2);
    expect(
      (await run(['sql', 'SHOW TABLES', '--url', `http://127.0.0.1:${await freePort()}`])).exitCode,
    ).toBe(3);
  });
});
