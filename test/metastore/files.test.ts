import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { readTable, writeTable } from '@schemalog/tables';
import { scratchDirectory, type Registry } from '../support/registry';
import type { Hive } from './client';
import { BY_DAY, dataFile, hiveTable, startMetastore, TEXT_FORMAT } from './support';

let hive: Hive;
let warehouse: string;
let registry: Registry;

const startWith = (properties = {}) =>
  beforeAll(async () => {
    ({ hive, warehouse, registry } = await startMetastore(properties));
  });
const createAt = (name: string, location: string, more = {}) =>
  hive.create_table(hiveTable('default', name, { sd: { location }, ...more }));
const EXTERNAL = { tableType: 'EXTERNAL_TABLE' };

async function rename(from: string, to: string, edit = (table) => table) {
  await hive.alter_table(
    'default',
    from,
    edit({ ...(await hive.get_table('default', from)), tableName: to }),
  );
  return hive.get_table('default', to);
}

describe('by default', () => {
  startWith();

  test('folders are made under the warehouse root, and nowhere else', async () => {
    const outside = scratchDirectory();
    symlinkSync(outside, join(warehouse, 'link'));
    await hive.create_database({ name: 'shop' });
    await hive.create_table(hiveTable('shop', 'orders', BY_DAY));
    await hive.add_partition({ dbName: 'shop', tableName: 'orders', values: ['../../x'] });
    await createAt('direct', `file://${outside}/direct`);
    await createAt('linked', `${warehouse}/link/linked`);
    await createAt('dotted', `${warehouse}/../${outside.split('/').at(-1)}/dotted`);
    expect(readdirSync(join(warehouse, 'shop.db/orders'))).toEqual(['day=..%2F..%2Fx']);
    expect(readdirSync(outside)).toEqual([]);
  });

  test('folders are made for what the REST API adds too', async () => {
    const tables = '/api/v1/catalog/databases/default/tables';
    await registry.request('POST', tables, {
      name: 'rest',
      columns: [{ name: 'id', type: 'int' }],
      ...BY_DAY,
    });
    expect(readdirSync(join(warehouse, 'rest'))).toEqual([]);
    await registry.request('POST', `${tables}/rest/partitions`, { partitions: [{ values: ['1'] }] });
    expect(readdirSync(join(warehouse, 'rest'))).toEqual(['day=1']);
  });

  test('our own writer fills a table whose folder was made for it', async () => {
    await hive.create_table(hiveTable('default', 'filled'));
    const options = { registry: registry.url };
    const rows = [{ id: 1n, item: 'kettle' }];
    await pipeline(rows, writeTable('filled', {}, options));
    expect(await Readable.from(readTable('filled', options)).toArray()).toEqual(rows);
  });

  test.each(['text', 'json', 'parquet'])(
    'our %s files keep their values whatever an engine alters',
    async (format) => {
      const name = `altered_${format}`;
      const columns = (...names) => names.map((each) => ({ name: each, type: 'string' }));
      const input = { name, format, columns: columns('first', 'last', 'city') };
      await registry.request('POST', '/api/v1/catalog/databases/default/tables', input);
      const options = { registry: registry.url };
      await pipeline([{ first: 'a', last: 'b', city: 'c' }], writeTable(name, {}, options));
      for (const names of ['first last town', 'first town', 'town first last city']) {
        const table = await hive.get_table('default', name);
        const serdeInfo = { ...table.sd.serdeInfo, parameters: { 'field.delim': ',' } };
        const sd = { ...table.sd, serdeInfo, cols: columns(...names.split(' ')) };
        await hive.alter_table('default', name, {
          ...table,
          sd,
          parameters: { 'skip.header.line.count': '1' },
        });
      }
      expect(await Readable.from(readTable(name, options)).toArray()).toEqual([
        { town: 'c', first: 'a', last: null, city: null },
      ]);
    },
  );

  test('a drop moves files to the trash', async () => {
    await hive.create_database({ name: 'kept' });
    await hive.create_table(hiveTable('kept', 'a', BY_DAY));
    await hive.create_table(hiveTable('kept', 'b'));
    await hive.append_partition_by_name('kept', 'a', 'day=1');
    const files = [dataFile(warehouse, 'kept.db/a/day=1'), dataFile(warehouse, 'kept.db/b')];
    await hive.drop_partition('kept', 'a', ['1'], true);
    await hive.drop_table('kept', 'a', true);
    await hive.drop_database('kept', true, true);
    expect(files.filter(existsSync)).toEqual([]);
    const trashed = readdirSync(join(warehouse, '.trash/kept'), { recursive: true }) as string[];
    expect(trashed.filter((path) => path.endsWith('part-0')).sort()).toEqual([
      expect.stringMatching(/^a\/[^/]+\/files\/day=1\/part-0$/),
      expect.stringMatching(/^b\/[^/]+\/files\/part-0$/),
    ]);
  });

  test('a managed table or partition takes its folder along when it is renamed', async () => {
    await hive.create_table(hiveTable('default', 'before', BY_DAY));
    await hive.append_partition_by_name('default', 'before', 'day=1');
    dataFile(warehouse, 'before/day=1');
    expect((await rename('before', 'after')).sd.location).toBe(`file:${warehouse}/after`);
    const partition = await hive.get_partition('default', 'after', ['1']);
    expect(partition.sd.location).toBe(`file:${warehouse}/after/day=1`);

    await hive.rename_partition('default', 'after', ['1'], { ...partition, values: ['2'] });
    expect((await hive.get_partition('default', 'after', ['2'])).sd.location).toBe(
      `file:${warehouse}/after/day=2`,
    );
    expect(readdirSync(join(warehouse, 'after'), { recursive: true })).toEqual(['day=2', 'day=2/part-0']);
    expect(existsSync(join(warehouse, 'before'))).toBe(false);
  });

  test('no partition comes to share the folder of one that cannot be moved', async () => {
    const renameIn = async (name, more) => {
      await createAt(name, `s3a://bucket/${name}`, { ...BY_DAY, ...more });
      const partition = await hive.append_partition_by_name('default', name, 'day=1');
      await hive.rename_partition('default', name, ['1'], { ...partition, values: ['2'] });
      return partition;
    };
    const refusal = /^InvalidOperationException.*under its old name would land/;
    await expect(renameIn('managed', {})).rejects.toThrow(refusal);
    expect((await hive.get_partition('default', 'managed', ['1'])).sd.location).toBe(
      's3a://bucket/managed/day=1',
    );
    await expect(renameIn('foreign', EXTERNAL)).rejects.toThrow(refusal);
  });

  test('a rename that stopped after the folder had moved can be repeated', async () => {
    await hive.create_table(hiveTable('default', 'halfway', BY_DAY));
    const partition = await hive.append_partition_by_name('default', 'halfway', 'day=1');
    renameSync(join(warehouse, 'halfway/day=1'), join(warehouse, 'halfway/day=2'));
    await hive.rename_partition('default', 'halfway', ['1'], { ...partition, values: ['2'] });
    expect((await hive.get_partition('default', 'halfway', ['2'])).sd.location).toMatch(/day=2$/);
  });

  test.each([
    ['asked', {}, { ifPurge: 'TRUE' }],
    ['skipping', { 'skip.trash': 'true' }, {}],
    ['auto', { 'auto.purge': 'true' }, {}],
  ])('a purge skips the trash: %s', async (name, parameters, properties) => {
    await hive.create_table(hiveTable('default', name, { ...BY_DAY, parameters }));
    for (const day of [1, 2]) await hive.append_partition_by_name('default', name, `day=${day}`);
    const files = [1, 2].map((day) => dataFile(warehouse, name, `day=${day}`));
    await hive.drop_partition_with_environment_context('default', name, ['1'], true, { properties });
    expect(files.map(existsSync)).toEqual([false, true]);
    await hive.drop_table_with_environment_context('default', name, true, { properties });
    expect(files.filter(existsSync)).toEqual([]);
    expect(readdirSync(join(warehouse, '.trash/default', name))).toEqual([]);
  });

  test('a purge of files that are out of reach is refused', async () => {
    await createAt('far', 's3a://bucket/far', BY_DAY);
    await hive.append_partition_by_name('default', 'far', 'day=1');
    const purge = { properties: { ifPurge: 'TRUE' } };
    await expect(
      hive.drop_partition_with_environment_context('default', 'far', ['1'], true, purge),
    ).rejects.toThrow(/^MetaException.*cannot purge/);
    await expect(hive.drop_table_with_environment_context('default', 'far', true, purge)).rejects.toThrow(
      /^MetaException.*cannot purge/,
    );
    await hive.get_partition('default', 'far', ['1']);
  });

  test('a new table is not put in the folder that a renamed one has kept', async () => {
    await hive.create_database({ name: 'far', locationUri: 's3a://bucket/far' });
    const table = hiveTable('far', 'a', { sd: { location: 's3a://bucket/far/a' } });
    await hive.create_table(table);
    await hive.alter_table('far', 'a', { ...table, tableName: 'b' });
    await expect(hive.create_table(table)).rejects.toThrow('show the rows of another');
    await hive.create_table({ ...table, ...EXTERNAL });
  });

  test('a rename that is refused moves nothing', async () => {
    await hive.create_table(hiveTable('default', 'stays'));
    await createAt('taken', 's3a://bucket/taken');
    const files = [dataFile(warehouse, 'stays'), dataFile(warehouse, 'occupied')];
    await expect(rename('stays', 'taken')).rejects.toThrow(/^InvalidOperationException.*already exists/);
    await expect(rename('stays', 'occupied')).rejects.toThrow(/^InvalidOperationException.*in the way/);
    expect(files.filter(existsSync)).toEqual(files);
  });

  test('a table whose folder cannot move keeps pointing at it', async () => {
    const withPath = (path) => ({ serdeInfo: { ...TEXT_FORMAT.serdeInfo, parameters: { path } } });
    await hive.create_table(
      hiveTable('default', 'remote', {
        sd: { location: 's3a://bucket/remote', ...withPath('s3a://bucket/remote') },
      }),
    );
    const { sd } = await rename('remote', 'moved', (table) => ({
      ...table,
      sd: { ...table.sd, ...withPath('s3a://bucket/moved') },
    }));
    expect(sd).toMatchObject({ location: 's3a://bucket/remote', ...withPath('s3a://bucket/remote') });
  });
});

describe('with schemalog.metastore.delete.data', () => {
  startWith({ 'schemalog.metastore.delete.data': true });

  test("a managed table's files go if the client asks, but not what a link in there leads to", async () => {
    const outside = scratchDirectory();
    for (const name of ['asked', 'unasked']) await hive.create_table(hiveTable('default', name, BY_DAY));
    for (const day of [1, 2]) await hive.append_partition_by_name('default', 'asked', `day=${day}`);
    const files = ['asked/day=1', 'asked/day=2', 'unasked']
      .map((path) => dataFile(warehouse, path))
      .concat(dataFile(outside));
    symlinkSync(outside, join(warehouse, 'asked/link'));

    await hive.drop_partition('default', 'asked', ['1'], true);
    expect(files.map(existsSync)).toEqual([false, true, true, true]);
    await hive.drop_table('default', 'asked', true);
    await hive.drop_table('default', 'unasked', false);
    expect(files.map(existsSync)).toEqual([false, false, true, true]);
    expect(readdirSync(join(warehouse, '.trash/default/asked'))).toEqual([]);
  });

  test.each([
    ['is external', () => createAt('t', `${warehouse}/external`, EXTERNAL)],
    [
      'is external by its parameter',
      () => createAt('t', `${warehouse}/marked`, { parameters: { EXTERNAL: 'true' } }),
    ],
    ['lies outside the root', () => createAt('t', scratchDirectory())],
    ['lies at the root', () => createAt('t', `${warehouse}/.`)],
    [
      'leads outside through a link',
      () => (symlinkSync(scratchDirectory(), `${warehouse}/out`), createAt('t', `${warehouse}/out/t`)),
    ],
    [
      "is a database's folder",
      () => hive.create_database({ name: 'whole' }).then(() => createAt('t', `${warehouse}/whole.db`)),
    ],
    [
      "holds another's folder",
      () =>
        createAt('inner', `${warehouse}/outer/inner`, EXTERNAL).then(() =>
          createAt('t', `${warehouse}/outer`),
        ),
    ],
    [
      "lies in another's folder",
      () => createAt('around', `${warehouse}/around`).then(() => createAt('t', `${warehouse}/around/t`)),
    ],
    [
      'is what another reaches through a link',
      async () => {
        const link = join(scratchDirectory(), 'link');
        mkdirSync(`${warehouse}/shared`);
        symlinkSync(`${warehouse}/shared`, link);
        await createAt('alias', link, EXTERNAL);
        await createAt('t', `${warehouse}/shared`);
      },
    ],
    [
      "holds another's partition",
      async () => {
        await createAt('borrower', 's3a://bucket/borrower', { ...EXTERNAL, ...BY_DAY });
        await hive.add_partition({
          dbName: 'default',
          tableName: 'borrower',
          values: ['1'],
          sd: { location: `${warehouse}/lender/x` },
        });
        await createAt('t', `${warehouse}/lender`);
      },
    ],
  ])('the files stay of a table that %s', async (_, create) => {
    await create();
    const file = dataFile((await hive.get_table('default', 't')).sd.location.replace('file:', ''));
    await hive.drop_table('default', 't', true);
    expect(existsSync(file)).toBe(true);
  });

  test("dropping a database spares its external tables' files", async () => {
    await hive.create_database({ name: 'mixed' });
    await hive.create_table(hiveTable('mixed', 'own'));
    await hive.create_table(hiveTable('mixed', 'foreign', EXTERNAL));
    const files = ['own', 'foreign'].map((name) => dataFile(warehouse, 'mixed.db', name));
    await hive.drop_database('mixed', true, true);
    expect(files.map(existsSync)).toEqual([false, true]);
  });
});
