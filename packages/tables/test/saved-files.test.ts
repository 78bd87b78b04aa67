// Files as people save them give the clean file's rows or a message, through `table write` and in place alike.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { timeNotation } from '../src/conversion/time-text';
import { CsvInput } from '../src/pipe/csv-input';
import { columnsOf, readRows, scratchPaths, storageOf, TEXT_CELLS, writeRows } from './binary/files';

const newPath = scratchPaths();
const price = { item: 'string', price: 'decimal(9,2)' };
const count = { a: 'string', n: 'int' };
const words = { city: 'string', land: 'string' };
const withHeader = { 'skip.header.line.count': '1' };
const commas = { 'field.delim': ',' };

function inPlace(format, types, text, parameters = {}, name = 'saved') {
  const path = join(dirname(newPath()), name);
  writeFileSync(path, text);
  return readRows(path, storageOf(format, types, parameters));
}

async function written(types, text, given = {}) {
  const parameters = new Map<string, string>(Object.entries(given));
  const input = new CsvInput(columnsOf(types), { parameters, times: timeNotation(parameters) });
  const lines = text.split('\n');
  input.preview(lines);
  const rows = lines.map((line, index) => input.take(line, index + 1, '\n')).filter(Boolean);
  input.finish();
  return rows;
}

describe.each([
  ['written', written],
  ['under a declared header', (types, text, more) => inPlace('csv', types, text, { ...withHeader, ...more })],
  ['under an undeclared header', (types, text, more) => inPlace('csv', types, text, more)],
])('CSV, %s,', (_how, read: (types, text, parameters?) => Promise<unknown[][]>) => {
  test.each([
    'item;price\ntea;3,50\nmilk;1.234,50',
    'item;price\ntea;3,5\nmilk;1\u00a0234,5',
    'item,price\ntea,3.50\nmilk,"1,234.50"',
    'item, price\ntea, 3.50\nmilk, 1234.50',
    'item,price\ntea,3.5\n   \n , \nmilk,1234.5\n\n',
    'Prices\n\n# of 5 Jan, 2026\nitem,price\ntea,3.5\nmilk,1234.5',
    'Prices, spring 2026\nitem,price\ntea,3.5\nmilk,1234.5',
    'item , price\ntea  ,    3.5\nmilk , 1234.5',
    'item,price\ntea,"3,50"\nmilk,"1.234,50"',
    'Prices;\n;\nitem;price\ntea;3,5\nmilk;1234,5',
    'item,price\ntea,3.5\n\uFEFF"Price";"Item"\n1234,5;milk',
  ])('reads %j', async (text) => {
    expect(await read(price, text)).toEqual([
      ['tea', '3.50'],
      ['milk', '1234.50'],
    ]);
  });

  test("leaves out a second file's header", async () => {
    expect(await read(words, 'city,land\nRom,I\ncity,land\nBern,CH')).toEqual([
      ['Rom', 'I'],
      ['Bern', 'CH'],
    ]);
  });

  test.each(['\\\\server\\share', '"\\\\server\\share"', '"C:\\"', 'a\\\\b'])('keeps %s', async (cell) => {
    expect(await read(words, `city,land\n${cell},x`)).toEqual([[cell.replaceAll('"', ''), 'x']]);
  });

  test.each([
    ['x;2.000;\ny;1;0,5', {}, 2000],
    ['x;2.000;\ny;1;0.5', {}, 2],
    ['x;2,000;\ny;1;1,234.5', {}, 2000],
    ['x;2.000;', { 'schemalog.decimal.mark': ',' }, 2000],
  ])('takes the decimal mark of %j from its other numbers, or from %j', async (rows, parameters, n) => {
    expect((await read({ ...count, share: 'double' }, `a;n;share\n${rows}`, parameters))[0][1]).toBe(n);
  });

  test.each([
    ['date', '2026/01/05', '2026-01-05'],
    ['date', '5 Jan 2026', '2026-01-05'],
    ['date', '"January 5, 2026"', '2026-01-05'],
    ['date', '20260105', '2026-01-05'],
    ['date', '25.01.2026', '2026-01-25'],
    ['date', '1/25/2026', '2026-01-25'],
    ['date', '2026-01-05 UTC', '2026-01-05'],
    ['timestamp', '2026-01-05 12:30:00 +0100 CET', '2026-01-05 11:30:00'],
    ['timestamp', '2026-01-05T12:30+01:00[Europe/Paris]', '2026-01-05 11:30:00'],
    [
      'timestamp',
      'Mon Jan 05 2026 12:30:00 GMT+0100 (Central European Standard Time)',
      '2026-01-05 11:30:00',
    ],
    ['timestamp', 'Mon Jan  5 12:30:00 UTC 2026', '2026-01-05 12:30:00'],
    ['timestamp', '2026-01-05 12:30:00 UTC', '2026-01-05 12:30:00'],
    ['timestamp', '05-Jan-2026 12:30 AM', '2026-01-05 00:30:00'],
    ['timestamp', '2026-07-01 12:00:00.5 Europe/Berlin', '2026-07-01 10:00:00.5'],
    ['timestamp with local time zone', '2026-07-01T12:00:00+02:00', '2026-07-01 10:00:00Z'],
    ['boolean', 't', true],
    ['boolean', 'F', false],
    ['double', '1.234', 1.234],
    ['double', '\u22121.5', -1.5],
    ['bigint', '"12,34,567"', 1234567n],
  ])('reads the %s %s', async (type, cell, value) => {
    expect(await read({ a: 'string', v: type }, `a,v\nx,${cell}`)).toEqual([['x', value]]);
  });

  test.each([
    ['2026-07-01T12:00:00+02:00', { 'schemalog.time.zone': 'Europe/Berlin' }, '2026-07-01 12:00:00'],
    ['2026-05-01 10:00', { 'timestamp.formats': 'yyyy-dd-MM HH:mm' }, '2026-01-05 10:00:00'],
    ['05/01/2026 1:02 PM', { 'timestamp.formats': 'millis,dd/MM/yyyy h:mm a' }, '2026-01-05 13:02:00'],
    ['1500', { 'timestamp.formats': 'millis' }, '1970-01-01 00:00:01.5'],
    ['20260105T1000+0100', { 'timestamp.formats': "yyyyMMdd'T'HHmmZ" }, '2026-01-05 09:00:00'],
  ])('reads %s by %j', async (cell, parameters, value) => {
    expect(await read({ a: 'string', v: 'timestamp' }, `a,v\nx,${cell}`, parameters)).toEqual([['x', value]]);
  });

  test('reads a date by timestamp.formats before any other spelling', async () => {
    const parameters = { 'timestamp.formats': 'yyyy/dd/MM' };
    expect(await read({ a: 'string', v: 'date' }, 'a,v\nx,2026/05/01', parameters)).toEqual([
      ['x', '2026-01-05'],
    ]);
  });

  test.each([
    [price, 'item,price\ntea,"3,50"', '"3,50" may be a number or a list'],
    [{ a: 'int', v: 'timestamp' }, 'a,v\n1,2026-01-05 12:30 EST', 'expected a timestamp'],
    [count, 'a;n\nx;2.000', 'line 2, column n: "2.000" may be 2 or 2000'],
    [count, 'a,n\nx,"2,000"', 'line 2, column n: "2,000" may be 2000 or 2'],
    [price, 'item;price\ntea;1.250', 'line 2, column price: "1.250" may be 1.25 or 1250'],
    [price, 'item,price\ntea,"1,23,4.5"', 'line 2, column price: expected a decimal'],
    [price, 'item,price\ntea,3,50', /line 2: (cell 3 has no name|the row has 3 cells)/],
    [price, 'item,price\ntea,3\nmil', /line 3.*the row (ends after|has) 1 cell/],
    [price, 'item,price\ntea,3\nmilk,2\nTotal,5', 'line 4: the row "Total" holds the sum'],
    [{ a: 'int', v: 'date' }, 'a,v\n1,01/05/2026', /line 2, column v: .*"01\/05\/2026".*either order/],
    [{ a: 'int', v: 'date' }, 'a,v\n1,30 Feb 2026', 'expected a date'],
    [{ a: 'int', v: 'timestamp with local time zone' }, 'a,v\n1,not a time', 'but got "not a time"'],
    [{ a: 'int', v: 'interval_day_time' }, 'a,v\n1,soon', 'expected an interval'],
    [{ city: 'string' }, 'city\nRom\ncity\nBern', /line \d: .*city.* header/],
  ])('for %j refuses %j', async (types, text, message) => {
    await expect(read(types, text)).rejects.toThrow(message);
  });
});

test('a write takes no row for a title', async () => {
  await expect(written(words, 'Rom,I\ncity,land\nBern,CH')).rejects.toThrow('line 1: the first line must be');
});

describe('in place', () => {
  test.each([
    ['csv', withHeader, 'Ware;Preis\ntea;3,50'],
    ['text', { ...commas, ...withHeader }, 'Ware;Preis\ntea;3,50'],
    ['csv', { separatorChar: ';' }, 'tea;3,50'],
    ['csv', {}, 'tea, 3.50'],
    ['text', commas, 'item, price\ntea, 3.50\n  \n,'],
    ['text', {}, 'item,price\ntea,3.50'],
    ['csv', { 'skip.header.line.count': '2' }, 'price,item\nEUR,\n3.5,tea'],
  ])('%s with %j reads %j', async (format, parameters, text) => {
    expect(await inPlace(format, price, text, parameters)).toEqual([['tea', '3.50']]);
  });

  test.each([
    ['csv', {}, 'tea;3,50', 'line 1: the cells seem to be separated by ";"'],
    ['csv', {}, '1,3,50', 'line 1: the row has 3 cells, not 2: "1,3,50"'],
    ['text', commas, '1,3,50', 'line 1: the row has 3 cells, not 2'],
    ['text', {}, '"milk, oat",2', 'line 1: the cells seem to be separated by ","'],
    ['text', {}, 'a,b,c', 'line 1: the cells seem to be separated by ","'],
    ['text', commas, 'a,1\n"milk, oat",2', 'line 2: the cell "milk, oat" is in quotes'],
    ['csv', {}, 'a, 1\nb,2', 'line 2: the rows above have a space'],
    ['csv', {}, 'Report,2026\ncity,land', 'line 2: "city,land" seems to be a header. Remove any titles'],
    ['csv', {}, 'a,b\nland,city', 'line 2: "land,city" seems to be a header'],
    ['csv', {}, '"a\\\\b",1', 'line 1: cell 1 may be a\\\\b or a\\b'],
    [
      'json',
      {},
      '{}\n{"ort":1}',
      "line 2: none of the file's names (ort) is one of the columns (city, land)",
    ],
    ['json', {}, '{"city":"a","la_nd":"b"}', 'line 1, column land: the key "la_nd"'],
    ['text', { 'line.delim': ';' }, 'a', 'line.delim=";" is not supported'],
    ['json', { 'json.binary.format': 'rawstring' }, '{}', 'json.binary.format=rawstring is not supported'],
    ['text', { 'timestamp.formats': 'yyyy-ww' }, 'a', 'timestamp.formats has "yyyy-ww"'],
  ])('%s with %j refuses %j', async (format, parameters, text, message) => {
    await expect(inPlace(format, words, text, parameters)).rejects.toThrow(message);
  });

  test.each([
    ['\\', 'a\\b'],
    ['"', 'a\\\\b'],
  ])('the escapeChar %s settles what two backslashes are', async (escapeChar, value) => {
    expect(await inPlace('csv', words, '"a\\\\b",x', { escapeChar })).toEqual([[value, 'x']]);
  });

  test('a header with names of its own is named as the cause', async () => {
    await expect(inPlace('csv', count, 'Name,Years\nx,1')).rejects.toThrow('set skip.header.line.count');
  });

  test.each([
    'Ort,PLZ\nRom,00100\nBern,3000',
    'Ort,Seit\nRom,2026-01-05\nBern,2026-01-06',
    'Ort,Post\nRom,a@example.org\nBern,b@example.org',
    'Ort,Nummer\nRom,A-17\nBern,B-203',
    'Ort,Staat\nRom,IT\nBern,CH\nOslo,NO',
    'ort,staat\nRom,Italien\nBern,Schweiz',
    'cityName,Staat\nRom,Italien',
    'Name,Country\nRom,Italien',
  ])('the first line of %j is not taken for a row of strings, unless the table says so', async (text) => {
    for (const [format, parameters] of [
      ['csv', {}],
      ['text', commas],
    ] as const) {
      const read = (more) => inPlace(format, words, text, { ...parameters, ...more });
      await expect(read({})).rejects.toThrow(/line 1: .* seems to be a header.*or else to 0/);
      const rows = text.split('\n').map((line) => line.split(','));
      expect(await read(withHeader)).toEqual(rows.slice(1));
      expect(await read({ 'skip.header.line.count': '0' })).toEqual(rows);
    }
  });

  test('nor is it when only the strings of a table are read', async () => {
    const path = join(dirname(newPath()), 'saved');
    writeFileSync(path, 'Wer,Jahre\nx,1');
    await expect(readRows(path, storageOf('csv', count), [0])).rejects.toThrow('seems to be a header');
  });

  test.each([
    'Rom,Italien\nBern,Schweiz\nOslo,Norwegen',
    'Rom,00100\nBern,3000\nOslo,0010',
    'Rom,unknown\nBern,3000\nOslo,0010',
    'Rom,keine\nBern,3000\nOslo,auch keine',
    'name,Ann\ncity,Rom\nemail,a@example.org',
    'Mexico City,Mexiko\nRom,Italien',
    'city one,x\ncity two,y',
  ])('the first line of %j is a row like the others', async (text) => {
    expect(await inPlace('csv', words, text)).toEqual(text.split('\n').map((line) => line.split(',')));
  });

  test("an engine's spaces, quotes and missing columns are as it wrote them", async () => {
    const types = { ...words, added: 'int' };
    expect(await inPlace('text', types, '"a", b', commas, '000000_0')).toEqual([['"a"', ' b', null]]);
  });

  test.each(['parquet', 'avro'] as const)('%s without any of the columns is refused', async (format) => {
    const path = await writeRows(newPath(), storageOf(format, count), [['x', 1]]);
    await expect(readRows(path, storageOf(format, words))).rejects.toThrow("none of the file's names (a, n)");
    expect(await readRows(path, storageOf(format, { ...words, n: 'int' }), [0])).toEqual([[null]]);
  });

  test.each(['parquet', 'avro'] as const)(
    '%s with a name that is nearly a column is refused',
    async (format) => {
      const path = await writeRows(newPath(), storageOf(format, { a: 'int', unitprice: 'int' }), [[1, 2]]);
      await expect(readRows(path, storageOf(format, { a: 'int', unit_price: 'int' }))).rejects.toThrow(
        'column unit_price: the file has "unitprice"',
      );
      const both = storageOf(format, { unitprice: 'int', unit_price: 'int' });
      expect(await readRows(path, both)).toEqual([[2, null]]);
    },
  );

  test.each([
    [{ 'mapping.a_b': 'Other' }, '{"a_b":2,"other":1}'],
    [{ 'dots.in.keys': 'true' }, '{"a.b":1}'],
    [{ 'case.insensitive': 'false', 'mapping.a_b': 'K' }, '{"k":2,"K":1}'],
  ])('JSON with %j reads %s', async (parameters, text) => {
    expect(await inPlace('json', { a_b: 'int' }, `{}\n${text}`, parameters)).toEqual([[null], [1]]);
  });

  describe.each(['parquet', 'avro', 'json'] as const)('a struct in %s', (format) => {
    const stored = { n: 'int', v: 'array<struct<s:struct<a:int,unitprice:int>>>' };
    async function readAs(fields, s: object | null = { a: 1, unitprice: 2 }) {
      const path = await writeRows(newPath(), storageOf(format, stored), [[1, [{ s }]]] as never);
      return readRows(path, storageOf(format, { n: 'int', v: `array<struct<s:struct<${fields}>>>` }));
    }

    test('is refused if no name matches, or one nearly does', async () => {
      await expect(readAs('x:int,y:int')).rejects.toThrow(
        /column v.*none of the file's names \(a, unitprice\) is one of the struct's fields \(x, y\)/,
      );
      await expect(readAs('a:int,unit_price:int')).rejects.toThrow(/column v.*unit_price: .*"unitprice"/);
    });

    test('may lack some fields, or be null', async () => {
      expect(await readAs('A:int,y:int')).toEqual([[1, [{ s: { A: 1, y: null } }]]]);
      expect(await readAs('x:int', null)).toEqual([[1, [{ s: null }]]]);
    });
  });

  test('a JSON struct may show its keys in a later row', async () => {
    expect(await inPlace('json', { s: 'struct<a:int>' }, '{"s":{"b":1}}\n{"s":{"a":2}}')).toEqual([
      [{ a: null }],
      [{ a: 2 }],
    ]);
  });

  test.each([
    ['json', { a: 'int' }, '{"a":1,"a":2}', 'line 1: an object has the key "a" twice'],
    ['json', { m: 'map<string,int>' }, '{"m":{"k":1,"k":2}}', 'the key "k" twice'],
    ['csv', { m: 'map<string,int>' }, '"{""k"":1,""k"":2}"', 'column m: an object has the key "k" twice'],
    ['json', { d: 'double' }, '{"d":12345678901234567.89}', 'column d: expected a number that a double can'],
    ['json', { d: 'double' }, '{"d":1e-400}', 'column d: expected a number that a double can hold'],
    ['json', { d: 'double' }, '{"d":1e400}', 'column d: expected a double'],
    ['json', { d: 'decimal(9,2)' }, '{"d":1e-400}', 'column d: expected a decimal'],
  ])('%s of %j loses no value of %s', async (format, types, text, message) => {
    await expect(inPlace(format, types, text)).rejects.toThrow(message);
  });

  test("a string keeps the spelling of JSON's numbers", async () => {
    const types = { v: 'string', w: 'string', n: 'int', m: 'bigint' };
    expect(await inPlace('json', types, '{"v":1.10,"w":[1E3,"2.0"],"n":2.000,"m":2e3}')).toEqual([
      ['1.10', '[1E3,"2.0"]', 2, 2000n],
    ]);
  });

  test("an RCFile's text is read by timestamp.formats", async () => {
    const path = await writeRows(newPath(), storageOf('rcfile', { v: 'string' }, {}, TEXT_CELLS), [
      ['05/01/2026'],
    ]);
    const storage = storageOf(
      'rcfile',
      { v: 'timestamp' },
      { 'timestamp.formats': 'dd/MM/yyyy' },
      TEXT_CELLS,
    );
    expect(await readRows(path, storage)).toEqual([['2026-01-05 00:00:00']]);
  });
});

test('JSON is written under the keys that the table maps its names to', async () => {
  const storage = storageOf('json', { a: 'struct<b:int>' }, { 'mapping.a': 'A 1', 'mapping.b': 'B.2' });
  expect(readFileSync(await writeRows(newPath(), storage, [[{ b: 1 }]]), 'utf8')).toBe('{"A 1":{"B.2":1}}\n');
});

test('a table whose timestamp.formats would misread what we write is not written', async () => {
  const storage = storageOf('text', { v: 'timestamp' }, { 'timestamp.formats': 'yyyy-dd-MM HH:mm:ss' });
  await expect(writeRows(newPath(), storage, [])).rejects.toThrow(
    'would read 2001-02-03 04:05:06 as 2001-03-02',
  );
});
