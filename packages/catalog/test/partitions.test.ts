import { refusal } from '../../core/test/test-registry';
import * as catalog from '../src';
import { act, columns, TestCatalog } from './test-catalog';

const { CATALOG_CODES: codes } = catalog;
const logs = { database: 'default', name: 'logs' };
let lake: TestCatalog;

beforeEach(() => {
  lake = new TestCatalog();
  lake.create('logs', { partitionKeys: columns('site string; hour int') });
});

const names = (query?) => catalog.listPartitionNames(lake, logs, query).items;
const alter = (values, input) =>
  lake.write(catalog.alterPartitions(lake, logs, [{ values, input: { values, ...input } }]));

test('a partition keeps the format, columns and folder that it was written with', () => {
  lake.add('logs', ['a', '1']);
  lake.alter('logs', {
    format: 'rcfile',
    columns: columns('id bigint; url string'),
    storage: { location: '/new' },
  });
  lake.add('logs', ['a', '2']);
  const seen = () =>
    lake
      .partitions('logs')
      .map(({ storage, columns, schema }) => [
        catalog.formatOf(storage),
        storage.location,
        columns.length,
        schema.version,
      ]);
  expect(seen()).toEqual([
    ['text', '/lake/logs/site=a/hour=1', 1, 1],
    ['rcfile', '/new/site=a/hour=2', 2, 2],
  ]);
  lake.alter('logs', {}, { cascade: true });
  expect(seen()[0]).toEqual(['text', '/lake/logs/site=a/hour=1', 2, 2]);
});

test('filters and values compare by the type of the key', () => {
  lake.add('logs', ['a', '09'], ['a', '10'], ['b', '9']);
  expect(names({ filter: 'hour < 10' })).toEqual(['site=a/hour=9', 'site=b/hour=9']);
  expect(names({ values: ['', '010'] })).toEqual(['site=a/hour=10']);
  expect(catalog.partitionsByNames(lake, logs, ['SITE=b/hour=09', 'site=c/hour=1', 'junk'])).toHaveLength(1);
  expect(() => lake.add('logs', ['a', '9'])).toThrow(refusal(codes.alreadyExists));
});

test('pages neither skip nor repeat while partitions come and go', () => {
  lake.add('logs', ['b', '1'], ['d', '1'], ['e', '1'], ['f', '1']);
  const { next } = catalog.listPartitionNames(lake, logs, { limit: 2 });
  lake.write(catalog.dropPartitions(lake, logs, { filter: 'site = "d"' }));
  lake.add('logs', ['a', '1']);
  expect(catalog.listPartitionNames(lake, logs, { after: next, limit: 2 })).toEqual({
    items: ['site=e/hour=1', 'site=f/hour=1'],
  });
});

test.each(['..', '../../etc', '/etc', '..\\..', '%2F..'])(
  "the value %j stays in the table's folder",
  (value) => {
    lake.add('logs', [value, '1']);
    expect(lake.partitions('logs')).toMatchObject([
      {
        values: [value, '1'],
        storage: { location: expect.stringMatching(/^\/lake\/logs\/site=[^/\\]+\/hour=1$/) },
      },
    ]);
  },
);

test.each([
  [['a'], /partitioned by site, hour, but 1/],
  [['a', 'noon'], /'noon' is not a value/],
  [['a', '01'], /given twice/],
  [['x'.repeat(2000), '1'], /cannot name a partition/],
])('%j is refused, and the others with it', (values, message) => {
  expect(() => lake.add('logs', ['a', '1'], values)).toThrow(message);
  expect(names()).toEqual([]);
});

test('partitions share a descriptor, which goes with the last of them', () => {
  const { storage, columns } = lake.table('logs');
  lake.add('logs', ['a', '1'], {
    values: ['a', '2'],
    columns,
    storage: { ...storage, location: '/elsewhere' },
  });
  expect(lake.recordsOf('layout')).toHaveLength(1);
  alter(['a', '2'], { format: 'avro' });
  expect(lake.recordsOf('layout')).toHaveLength(2);
  lake.write(catalog.dropPartitions(lake, logs, { partitions: [['a', '1']] }));
  expect(lake.recordsOf('layout')).toHaveLength(1);
  expect(lake.partitions('logs')[0].storage.location).toBe('/elsewhere');
});

test('a renamed partition keeps a folder of its own, and a stale alteration is refused', () => {
  lake.add('logs', { values: ['a', '1'], parameters: { rows: '5' }, storage: { location: '/own' } });
  const [{ revision }] = lake.partitions('logs');
  alter(['a', '1'], { values: ['b', '1'], revision });
  expect(lake.partitions('logs')).toMatchObject([
    { name: 'site=b/hour=1', parameters: { rows: '5' }, storage: { location: '/own' } },
  ]);
  expect(() => alter(['b', '1'], { revision })).toThrow(refusal(codes.staleRevision));
  expect(() => lake.alter('logs', { partitionKeys: [] })).toThrow(refusal(codes.invalidOperation));
});

test('a commit of files is never split in the log', () => {
  lake.add('logs', ['a', '1']);
  const { createdAt, storage, columns } = lake.table('logs');
  const parts = [{ values: ['a', '2'], location: '/lake/logs/site=a/hour=2', revision: 0, layout: 0 }];
  const commit = { id: 'id', createdAt, layouts: [{ columns, storage, parameters: {} }], parts };
  expect(lake.withEvents(catalog.commitFiles(lake, logs, commit, act)).isIndivisible).toBe(true);
});

test("a table's folder moves with one record for all the partitions that lie as they are named", () => {
  const inside = { values: ['b', '1'], storage: { location: '/lake/logs/late' } };
  lake.add('logs', ['a', '1'], ['a', '2'], inside, { values: ['c', '1'], storage: { location: '/other' } });
  const plan = catalog.relocatePartitions(lake, logs, (location) => location?.replace('/lake/logs', '/new'));
  lake.write(plan);
  expect(plan.records).toHaveLength(2);
  expect(lake.partitions('logs').map(({ storage }) => storage.location)).toEqual([
    '/new/site=a/hour=1',
    '/new/site=a/hour=2',
    '/new/late',
    '/other',
  ]);
});

test.each([{}, { schema: { subject: 'cast' } }])(
  'on S3, where a drop leaves the files, a new table with %j does not find them',
  (rest) => {
    const fields = [{ name: 'id', type: 'long' }];
    lake.register('cast', { schema: JSON.stringify({ type: 'record', name: 'R', fields }) });
    lake.write(catalog.createDatabase(lake, { name: 'far', location: 's3://bucket/far' }, act));
    const { location } = lake.create('far.t', rest).storage;
    expect(location === 's3://bucket/far/t').toBe(!('schema' in rest));
    lake.drop('far.t');
    expect(lake.create('far.t', rest).storage.location).not.toBe(location);
  },
);

test('events name every partition of a large addition, each after its record', () => {
  const inputs = Array.from({ length: 5_000 }, (_, hour) => ({ values: ['a', String(hour)] }));
  const { records, reply } = lake.withEvents(catalog.addPartitions(lake, logs, inputs, act));
  const told = () => lake.events('partition.added').flatMap(({ details }) => details.partitions);
  for (const record of records) {
    lake.commit({ records: [record] });
    if (String(record.key).includes(':event:')) expect(new Set(told())).toEqual(new Set(names()));
  }
  expect(told()).toEqual(reply);
  expect(lake.events('partition.added').length).toBeGreaterThan(1);
});

test.each([
  ['table.dropped', () => catalog.dropTable(lake, logs)],
  ['partition.dropped', (values) => catalog.dropPartitions(lake, logs, { partitions: values })],
])('each part of a split write that ends in %s has an event', (type, decide) => {
  const values = Array.from({ length: 25 }, (_, hour) => ['a', String(hour)]);
  lake.add('logs', ...values);
  const inTens = (records) =>
    [0, 10, 20].map((at) => records.slice(at, at + 10)).filter((part) => part.length);
  const parts = lake.withEvents(decide(values)).inParts(inTens);

  for (const [index, records] of parts.slice(0, 2).entries()) {
    lake.commit({ records });
    expect(names()).toHaveLength(15 - 10 * index);
    expect(lake.events('write.split')[index]).toMatchObject({
      subject: ':.catalog:default.logs',
      details: { partOf: type, records: 10 },
    });
  }
  lake.commit({ records: parts.slice(2).flat() });
  expect(lake.events(type)).toHaveLength(1);
});

test('a set is complete from its mark until that is taken back', () => {
  const mark = lake.write(catalog.markComplete(lake, logs, { HOUR: '07', site: 'a/b' }, act));
  expect(mark).toEqual({
    name: 'site=a%2Fb/hour=7',
    spec: { site: 'a/b', hour: '7' },
    markedAt: act.timestamp,
  });
  expect([mark.spec, { site: 'a/b' }].map((spec) => catalog.isComplete(lake, logs, spec))).toEqual([
    true,
    false,
  ]);
  expect(() => catalog.markComplete(lake, logs, { day: '1' }, act)).toThrow(/no key 'day'/);
  lake.write(catalog.unmark(lake, logs, mark.spec));
  expect(catalog.listMarks(lake, logs)).toEqual([]);
  expect(lake.events('set').map(({ type, details }) => [type, details.set])).toEqual([
    ['set.completed', mark.name],
    ['set.reopened', mark.name],
  ]);
});

test('partitions are paged by value and counted, also past one that was dropped', () => {
  for (const hour of ['10', '', '2', '-1', '0']) lake.add('logs', ['a', hour]);
  lake.add('logs', ['b', '1']);
  const hours = (query) => names({ sort: 'value', ...query }).map((name) => name.replace(/site=|hour=/g, ''));
  expect(hours({})).toEqual(['a/__HIVE_DEFAULT_PARTITION__', 'a/-1', 'a/0', 'a/2', 'a/10', 'b/1']);
  expect(hours({ after: 'site=a/hour=2' })).toEqual(['a/10', 'b/1']);
  expect(hours({ after: 'site=a/hour=1', limit: 1 })).toEqual(['a/2']);
  lake.add('logs', ['a', '3']);
  expect(
    catalog.listPartitionNames(lake, logs, { sort: 'value', filter: 'hour > 1', count: true, limit: 2 }),
  ).toEqual({
    items: ['site=a/hour=2', 'site=a/hour=3'],
    next: 'site=a/hour=3',
    total: 3,
  });
});

test.each([
  ['s3a://lake/t', undefined],
  ['s3a://lake/t', 's3a://lake/t/day=1'],
  ['s3a://lake/t', 's3://lake/t/day=1/'],
  ['file:/lake/t', 'file:///lake/t/day=1'],
  ['file:/lake/t', `file:/lake/t/day=1/.schemalog-commit-${'0'.repeat(36)}/rows`],
])('no two partitions of %s come to share the folder of a name, given as %s', (root, location) => {
  lake.create('t', { partitionKeys: columns('day int'), storage: { location: root } });
  lake.add('t', ['3'], { values: ['2'], storage: { location: `${root}/day=1` } });
  const storage = { location: location?.replace('day=1', 'day=3') };
  const rename = { values: ['3'], input: { values: ['4'], storage } };
  expect(() => catalog.alterPartitions(lake, catalog.parseTableName('t'), [rename])).toThrow(
    'where a write under its old name would land',
  );
  expect(() => lake.add('t', { values: ['1'], storage: { location } })).toThrow('show the rows of another');
  expect(lake.add('t', { values: ['1'], storage: { location: `${root}/other` } })).toEqual(['day=1']);
});
