import { readFileSync } from 'node:fs';
import type { FormatName } from '@schemalog/catalog';
import type { Value } from '../../src/values';
import { everyType, manyRows } from '../spark/rows';
import type { Data, Trait } from '../spark/rows';
import { readBatches, readRows, scratchPaths, storageOf, TEXT_CELLS, writeRows } from './files';

const newPath = scratchPaths();

const FORMATS: { name: string; format: FormatName; serde?: string; without: Trait[] }[] = [
  { name: 'Avro', format: 'avro', without: ['micros'] },
  { name: 'Parquet', format: 'parquet', without: [] },
  { name: 'RCFile', format: 'rcfile', without: ['emptyBytes'] },
  { name: 'RCFile of text', format: 'rcfile', serde: TEXT_CELLS, without: ['delimiters'] },
];

describe.each(FORMATS)('$name', ({ format, serde, without }) => {
  const table = (types: Data['types'], parameters = {}) => storageOf(format, types, parameters, serde);
  const written = ({ types, rows }: Data, parameters = {}) =>
    writeRows(newPath(), table(types, parameters), rows);
  const expectKept = async (data: Data) =>
    expect(await readRows(await written(data), table(data.types))).toEqual(data.rows);

  test('keeps every type', () => expectKept(everyType(...without)));

  test('keeps integers on both sides of every width', () => {
    const edges = Array.from({ length: 63 }, (_, bits) => 2n ** BigInt(bits));
    const rows = edges.flatMap((edge) => [[edge - 1n], [edge], [-edge], [-edge - 1n]]);
    return expectKept({ types: { a: 'bigint' }, rows });
  });

  test('keeps a file without rows', () => expectKept({ ...everyType(), rows: [] }));

  test('keeps columns that are all null', () =>
    expectKept({ types: { a: 'string', b: 'array<int>' }, rows: Array(3000).fill([null, null]) }));

  test('keeps -0 among many zeros', () =>
    expectKept({
      types: { a: 'double' },
      rows: Array.from({ length: 100 }, (_, index) => [index % 2 ? 0 : -0]),
    }));

  test('keeps maps with keys of any type, in order', async () => {
    const types = { a: 'map<bigint,map<date,int>>', b: 'map<string,int>' };
    const row = [
      new Map([[2n ** 62n, new Map([['2024-01-01', 1]])]]),
      new Map([
        ['10', 1],
        ['9', 2],
      ]),
    ];
    const [read] = await readRows(await written({ types, rows: [row] }), table(types));
    expect(read).toEqual(row);
    expect([...(read[1] as Map<Value, Value>).keys()]).toEqual(['10', '9']);
  });

  test('keeps wide structs, whatever their fields are called', () => {
    const names = ['__proto__', 'constructor', 'key', 'value', 'list', 'element', 'array', 'h', 'i', 'j'];
    const struct = Object.fromEntries(names.map((name, index) => [name, index % 4 === 3 ? null : index]));
    return expectKept({
      types: { a: `array<struct<${names.map((name) => `${name}:int`)}>>` },
      rows: [[[struct]]],
    });
  });

  test('reads a long file in small batches', async () => {
    const data = manyRows(120_000);
    let count = 0;
    for await (const { rows } of readBatches(await written(data), table(data.types))) {
      expect(rows.length).toBeLessThanOrEqual(1024);
      expect(rows.at(-1)).toEqual(data.rows[(count += rows.length) - 1]);
    }
    expect(count).toBe(120_000);
  });

  test('reads large rows a few at a time', async () => {
    const data = { types: { a: 'string' }, rows: Array(12).fill(['x'.repeat(500_000)]) };
    const counts = [];
    for await (const { rows } of readBatches(await written(data), table(data.types)))
      counts.push(rows.length);
    expect(counts).toEqual(Array(12).fill(1));
  });

  test('gives null for columns and fields that the table gained', async () => {
    const path = await written({ types: { a: 'int', b: 'struct<x:int>' }, rows: [[1, { x: 2 }]] });
    const wider = table({ a: 'bigint', b: 'struct<x:int,y:string>', c: 'string' });
    expect(await readRows(path, wider)).toEqual([[1n, { x: 2, y: null }, null]]);
    expect(await readRows(path, wider, [2])).toEqual([[null]]);
  });

  test('passes over columns and fields that the table lost', async () => {
    const types = { a: 'array<struct<x:int,y:map<string,int>>>', b: 'string' };
    const path = await written({
      types,
      rows: [
        [
          [
            { x: 1, y: new Map([['k', 1]]) },
            { x: 2, y: null },
          ],
          'gone',
        ],
      ],
    });
    expect(await readRows(path, table({ a: 'array<struct<x:int>>' }))).toEqual([[[{ x: 1 }, { x: 2 }]]]);
  });
});

test.each(['avro', 'parquet'] as const)(
  '%s finds columns and fields by name, in any case',
  async (format) => {
    const path = await writeRows(
      newPath(),
      storageOf(format, { Name: 'string', ID: 'struct<A:int,b:int>' }),
      [['x', { A: 1, b: 2 }]],
    );
    expect(await readRows(path, storageOf(format, { id: 'struct<b:int,a:int>', name: 'string' }))).toEqual([
      [{ b: 2, a: 1 }, 'x'],
    ]);
  },
);

test.each([
  ['rcfile', {}],
  ['parquet', { 'parquet.column.index.access': 'true' }],
] as const)('%s finds columns by position with %j', async (format, parameters) => {
  const path = await writeRows(newPath(), storageOf(format, { a: 'int', b: 'int' }), [[1, 2]]);
  expect(await readRows(path, storageOf(format, { b: 'int', c: 'int' }, parameters))).toEqual([[1, 2]]);
});

test.each([
  ['avro', undefined],
  ['rcfile', undefined],
  ['rcfile', TEXT_CELLS],
] as const)('%s keeps unions (%s)', async (format, serde) => {
  const storage = storageOf(
    format,
    { a: 'uniontype<int,string,array<int>>', b: 'array<uniontype<bigint>>' },
    {},
    serde,
  );
  const rows = [
    [{ tag: 0, value: 1 }, [{ tag: 0, value: 2n }, null]],
    [{ tag: 1, value: 'x' }, []],
    [{ tag: 2, value: [1] }, null],
  ];
  expect(await readRows(await writeRows(newPath(), storage, rows), storage)).toEqual(rows);
});

test.each(['parquet', 'rcfile'] as const)('%s keeps nanoseconds', async (format) => {
  const storage = storageOf(format, { a: 'timestamp' });
  const rows = [
    ['0000-01-01 00:00:00.000000001'],
    ['1969-12-31 23:59:59.999999999'],
    ['9999-12-31 23:59:59.123456789'],
  ];
  expect(await readRows(await writeRows(newPath(), storage, rows), storage)).toEqual(rows);
});

describe.each([
  ['avro', 'avro.output.codec', 'null', ['deflate', 'snappy', 'zstandard']],
  ['parquet', 'parquet.compression', 'UNCOMPRESSED', ['SNAPPY', 'GZIP', 'ZSTD', 'LZ4']],
  ['rcfile', 'rcfile.compression', 'none', ['deflate', 'gzip', 'snappy']],
] as const)('the compression of %s', (format, parameter, none, codecs) => {
  const { types, rows } = manyRows(20_000);
  const writtenWith = (codec: string) =>
    writeRows(newPath(), storageOf(format, types, { [parameter]: codec }), rows);

  test.each(codecs)('%s makes the file smaller, and loses nothing', async (codec) => {
    const path = await writtenWith(codec);
    expect(readFileSync(path).length).toBeLessThan(0.8 * readFileSync(await writtenWith(none)).length);
    expect((await readRows(path, storageOf(format, types))).join('\n')).toBe(rows.join('\n'));
  });

  test('an unknown one is refused', () =>
    expect(writtenWith('lzo')).rejects.toThrow(`Cannot write with ${parameter}=lzo. Choose one of`));
});

describe.each(['avro', 'parquet', 'rcfile'] as const)('the time zone of %s', (format) => {
  const inZone = (zone: string) => storageOf(format, { a: 'timestamp' }, { 'schemalog.time.zone': zone });

  test('keeps clock readings around its changes', async () => {
    const rows = [
      ['2024-03-31 01:59:59'],
      ['2024-03-31 03:00:00'],
      ['2024-10-27 02:30:00'],
      ['1850-01-01 00:00:00'],
    ];
    const path = await writeRows(newPath(), inZone('Europe/Berlin'), rows);
    // Only an RCFile does not name its zone.
    expect(await readRows(path, inZone(format === 'rcfile' ? 'Europe/Berlin' : 'Asia/Tokyo'))).toEqual(rows);
  });

  test('refuses a reading that its clocks skip', () =>
    expect(writeRows(newPath(), inZone('Europe/Berlin'), [[null], ['2024-03-31 02:30:00']])).rejects.toThrow(
      'row 2, column a: the clocks of Europe/Berlin skip 2024-03-31 02:30:00.',
    ));

  test('must be known', () =>
    expect(writeRows(newPath(), inZone('Mars'), [])).rejects.toThrow('The time zone "Mars" is unknown.'));
});

test.each<[FormatName, string, Value, string]>([
  [
    'avro',
    'array<timestamp>',
    ['2024-01-01 00:00:00.0001'],
    "row 1, column a[0]: Avro's timestamp-millis cannot hold 2024-01-01 00:00:00.0001.",
  ],
  ['avro', 'uniontype<int,smallint>', null, 'Avro files cannot hold uniontype<int,smallint>, in column a.'],
  ['avro', 'struct<`a b`:int>', null, 'Avro files cannot hold a field named "a b".'],
  [
    'parquet',
    'array<uniontype<int,string>>',
    null,
    'Parquet files cannot hold uniontype<int,string>, in column a.',
  ],
  ['rcfile', 'binary', Buffer.alloc(0), 'row 1, column a: an RCFile cannot tell an empty binary from null.'],
])('%s refuses what it would lose of %s', (format, type, value, message) =>
  expect(writeRows(newPath(), storageOf(format, { a: type }), [[value]])).rejects.toThrow(message),
);
