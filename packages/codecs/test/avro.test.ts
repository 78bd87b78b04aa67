import avsc from 'avsc';
import fc from 'fast-check';
import { parseExactJson, SerializationError, stringifyExactJson } from '../src';
import { compiled, hex, record, thrownBy, viaJsonLine } from './support';

const avro = (schema, options?) => compiled('AVRO', stringifyExactJson(schema), options).codec();
const logical = (type, logicalType, rest = {}) => ({ type, logicalType, ...rest });
const money = logical('bytes', 'decimal', { precision: 6, scale: 2 });
const color = (...symbols) => ({ type: 'enum', name: 'Color', symbols });

const everything = record('shop.All', {
  flag: 'boolean',
  int: 'int',
  long: 'long',
  float: 'float',
  double: 'double',
  text: 'string',
  bytes: 'bytes',
  color: color('RED', 'BLUE'),
  pair: { type: 'fixed', name: 'Pair', size: 2 },
  list: { type: 'array', items: ['null', 'string', 'int'] },
  map: { type: 'map', values: record('Inner', { color: 'Color' }) },
});

const anyEverything = fc.record(
  {
    flag: fc.boolean(),
    int: fc.integer(),
    long: fc.integer({ min: -(2 ** 51), max: 2 ** 51 }),
    float: fc.float(),
    double: fc.double(),
    text: fc.string({ unit: 'grapheme', maxLength: 90, size: 'max' }),
    bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    color: fc.constantFrom('RED', 'BLUE'),
    pair: fc.constant(hex('00ff')),
    list: fc.array(fc.oneof(fc.constant(null), fc.string({ maxLength: 70, size: 'max' }), fc.integer())),
    map: fc.dictionary(fc.string(), fc.constant({ color: 'RED' }), { noNullPrototype: true }),
  },
  { noNullPrototype: true },
);

describe('values', () => {
  test('give the bytes that plain avsc gives, and come back from bytes and from JSON', () => {
    const codec = avro(everything);
    const oracle = avsc.Type.forSchema(JSON.parse(JSON.stringify(everything)));
    fc.assert(
      fc.property(anyEverything, (value) => {
        const bytes = codec.encode(value);
        expect(bytes).toEqual(oracle.toBuffer(value));
        expect(codec.decode(bytes)).toStrictEqual(value);
        expect(viaJsonLine(codec, value)).toEqual(value);
      }),
    );
  });

  test('every 64-bit integer is exact', () => {
    const codec = avro('long', { longs: 'bigint' });
    const near = fc.tuple(fc.integer({ min: 0, max: 62 }), fc.bigInt(-2n, 2n), fc.constantFrom(1n, -1n));
    const longs = fc.oneof(
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      near.map(([bits, offset, sign]) => sign * 2n ** BigInt(bits) + offset),
    );
    fc.assert(
      fc.property(
        longs,
        (value) => codec.decode(codec.encode(value)) === value && viaJsonLine(codec, value) === value,
      ),
      { numRuns: 2000 },
    );
  });

  test.each([
    ['long', 2n ** 63n - 1n, 'feffffffffffffffff01', '9223372036854775807'],
    ['long', -(2n ** 63n), 'ffffffffffffffffff01', '-9223372036854775808'],
    ['long', -(2 ** 53 - 1), 'fdffffffffffff1f', '-9007199254740991'],
    ['double', NaN, '000000000000f87f', '"NaN"'],
    ['double', -0, '0000000000000080', '-0'],
    ['bytes', hex('00ff'), '00ff', '"AP8="'],
    [money, '-1.29', 'ff7f', '"-1.29"'],
    [money, '1.28', '0080', '"1.28"'],
    [money, '-1.28', '80', '"-1.28"'],
    [{ ...money, type: 'fixed', name: 'M', size: 4 }, '-0.01', 'ffffffff', '"-0.01"'],
    [logical('bytes', 'big-decimal'), '1.5', '020f02', '"1.5"'],
    [logical('int', 'date'), '1969-12-31', '01', '"1969-12-31"'],
    [logical('int', 'time-millis'), '00:00:00.001', '02', '"00:00:00.001"'],
    [logical('long', 'time-micros'), '00:00:00.000063', '7e', '"00:00:00.000063"'],
    [logical('long', 'timestamp-millis'), new Date(1), '02', '"1970-01-01T00:00:00.001Z"'],
    [logical('long', 'timestamp-millis'), 2n ** 63n - 1n, 'feffffffffffffffff01', '9223372036854775807'],
    [
      logical('long', 'timestamp-micros'),
      '1969-12-31T23:59:59.999999Z',
      '01',
      '"1969-12-31T23:59:59.999999Z"',
    ],
    [
      logical('long', 'local-timestamp-nanos'),
      '1970-01-01T00:00:00.000000002',
      '04',
      '"1970-01-01T00:00:00.000000002"',
    ],
    [
      logical('fixed', 'duration', { name: 'D', size: 12 }),
      { months: 1, days: 2, milliseconds: 3 },
      '010000000200000003000000',
      '{"months":1,"days":2,"milliseconds":3}',
    ],
    [
      logical('fixed', 'uuid', { name: 'U', size: 16 }),
      '123e4567-e89b-12d3-a456-426614174000',
      '123e4567e89b12d3a456426614174000',
      '"123e4567-e89b-12d3-a456-426614174000"',
    ],
    [logical('string', 'decimal', { precision: 2 }), 'a', '0261', '"a"'],
    [['null', 'int', 'long'], { long: 1 }, '0402', '{"long":1}'],
    [['string', 'bytes'], hex('61'), '020261', '{"bytes":"YQ=="}'],
    [[record('a.A', {}), record('b.B', {})], { 'b.B': {} }, '02', '{"b.B":{}}'],
    [
      { type: 'map', values: 'int' },
      JSON.parse('{"__proto__":1}'),
      '02125f5f70726f746f5f5f0200',
      '{"__proto__":1}',
    ],
    [color('toString'), 'toString', '00', '"toString"'],
  ])('case %#', (schema, value, bytes, json) => {
    const codec = avro(schema);
    expect(codec.encode(value)).toEqual(hex(bytes));
    expect(codec.decode(hex(bytes))).toEqual(value);
    expect(stringifyExactJson(codec.toJson(value))).toBe(json);
    expect(viaJsonLine(codec, value)).toEqual(value);
  });

  test.each([
    [money, 1.5, '1.50'],
    [logical('long', 'timestamp-millis'), '1970-01-01T01:00+01:00', new Date(0)],
    [logical('long', 'timestamp-micros'), new Date(1), '1970-01-01T00:00:00.001000Z'],
    [logical('int', 'date'), 1, '1970-01-02'],
    [['null', 'string'], { string: 'a' }, 'a'],
    [['float', 'double'], 0.1, { double: 0.1 }],
    [['float', 'double'], 1e300, { double: 1e300 }],
    [['float', 'double'], 0.5, { float: 0.5 }],
    [['float', 'long'], 16777217, { long: 16777217 }],
    [['int', 'double'], -0, { double: -0 }],
    [['null', { type: 'map', values: 'int' }], { map: { a: 1 } }, { a: 1 }],
    [['null', { type: 'map', values: 'int' }], { map: 1 }, { map: 1 }],
    [['string', record('R', { a: ['null', 'int'] }, { a: null })], { string: 'a' }, 'a'],
    [['int', 'long'], 2 ** 40, { long: 2 ** 40 }],
    [['null', 'long'], '9007199254740993', 9007199254740993n],
  ])('other spelling %#', (schema, given, value) => {
    const codec = avro(schema);
    expect(codec.decode(codec.encode(given))).toEqual(value);
  });

  test("Avro's own JSON form of a union", () => {
    const codec = avro(
      record('R', { a: ['null', record('shop.Addr', { city: ['null', 'string'] }, { city: null })] }),
    );
    const given = { a: { 'shop.Addr': { city: { string: 'Oslo' } } } };
    expect(codec.encode(given)).toEqual(hex('0202084f736c6f'));
    expect(codec.encode(codec.fromJson(given))).toEqual(hex('0202084f736c6f'));
    expect(() => codec.encode({ a: { 'shop.Adr': { city: 'Oslo' } } })).toThrow(
      'field a: the union has no branch',
    );
  });

  test.each([
    [
      logical('bytes', 'decimal', { precision: 38, scale: 18 }),
      '1.123456789012345678',
      '"1.123456789012345678"',
    ],
    [['float', 'double'], '0.10000000000000001', '{"double":0.1}'],
    ['float', '0.1', '0.1'],
    [['bytes', 'string'], '"abcd"', '{"string":"abcd"}'],
  ])('line %# keeps its value', (schema, line, printed) => {
    const codec = avro(schema);
    const value = codec.decode(codec.encode(codec.fromJson(parseExactJson(line))));
    expect(stringifyExactJson(codec.toJson(value))).toBe(printed);
  });

  test('any name that a topic may hold', () => {
    const fields = ['größe', 'constructor', '__proto__'].map((name) => ({ name, type: 'int', default: 7 }));
    const codec = avro({ type: 'record', name: 'Größe', namespace: 'db-1.shop', fields });
    const value = Object.fromEntries(fields.map(({ name }, index) => [name, index]));
    expect(codec.encode(value)).toEqual(hex('000204'));
    expect(Object.entries(viaJsonLine(codec, codec.decode(hex('000204'))))).toEqual(Object.entries(value));
    expect(codec.encode({})).toEqual(hex('0e0e0e'));
  });

  test('what a laxer writer stored still prints', () => {
    const codec = avro(logical('string', 'uuid'));
    expect(codec.toJson(codec.decode(hex('0261')))).toBe('a');
  });

  test('logical types can be left alone', () => {
    expect(avro(logical('int', 'date'), { logicalTypes: false }).decode(hex('02'))).toBe(1);
  });

  test('defaults that only Java accepts are used, and impossible ones are ignored', () => {
    const fields = { big: 'long', late: ['null', 'string'], price: money, wrong: 'string' };
    const codec = avro(
      record('constructor', fields, { big: 2n ** 63n - 1n, late: 'x', price: '\u0001', wrong: null }),
    );
    const value = { big: 2n ** 63n - 1n, late: 'x', price: '0.01', wrong: 'w' };
    expect(codec.decode(codec.encode({ wrong: 'w' }))).toEqual(value);
    expect(codec.fromJson({ wrong: 'w' })).toEqual(value);
    expect(codec.toJson({ wrong: 'w' })).toEqual(value);
  });

  test('a value larger than the scratch buffer', () => {
    const codec = avro({ type: 'array', items: ['double', 'string'] });
    const value = Array.from({ length: 200_000 }, (_, index) => (index % 2 ? `é${index}` : index));
    expect(codec.decode(codec.encode(value))).toEqual(value);
  });
});

describe('a value that does not fit', () => {
  const holder = (type) =>
    avro(record('R', { items: { type: 'array', items: ['null', record('I', { x: type })] } }));

  test.each([
    ['int', 2 ** 31, 'expected a 32-bit integer, but got 2147483648'],
    ['string', undefined, 'expected a string, but it is missing'],
    ['long', 2 ** 53, 'as a bigint'],
    ['float', 1e300, 'a 32-bit float can hold'],
    ['float', 1e-60, 'a 32-bit float can hold'],
    ['float', 16777217, 'a 32-bit float can hold'],
    ['double', 9007199254740993n, 'a double can hold'],
    ['string', 'a\ud800', 'half of a surrogate pair'],
    ['long', 2n ** 63n, 'a 64-bit integer'],
    [color('RED'), 'toString', 'one of RED'],
    [['null', 'int'], 'a', 'expected null or int'],
    [[record('A', {}), record('B', {})], {}, 'name one, as in {"A": …}'],
    [record('E', {}), 'text', 'expected an object'],
    [{ type: 'map', values: 'int' }, new Map([['a', 1]]), 'expected an object'],
    [money, '1.234', '4 digit(s) before the point and 2 after'],
    [money, '10000', '4 digit(s) before'],
    [logical('int', 'date'), '2023-02-30', 'a date such as'],
    [logical('long', 'timestamp-millis'), '2023-01-01T00:00:00', 'a Date or a time'],
    [logical('long', 'timestamp-millis'), '2023-01-01T00:00:00.0001Z', 'finer than'],
    [logical('string', 'uuid'), 'nope', 'a UUID'],
  ])('case %# names the field', (type, x, reason) => {
    const error = thrownBy(() => holder(type).encode({ items: [null, { x }] }));
    expect(error).toBeInstanceOf(SerializationError);
    expect(error.field).toBe('items[1].x');
    expect(error.message).toContain(reason);
  });

  test('JSON with a stray key or bad base64', () => {
    expect(() => holder('int').fromJson({ items: [{ x: 1, y: 2 }] })).toThrow(
      'field items[0].y: I has no such',
    );
    expect(() => holder('bytes').fromJson({ items: [{ x: 'a b' }] })).toThrow(
      'field items[0].x: expected bytes in',
    );
  });

  test('a value that contains itself', () => {
    const loop = { next: null };
    loop.next = loop;
    expect(() => avro(record('L', { next: ['null', 'L'] })).encode(loop)).toThrow('contains itself');
  });
});

describe('damaged bytes', () => {
  test.each([
    [{ type: 'array', items: 'null' }, 'feffffffffffff0f 00', 'more than data of this size can hold'],
    [{ type: 'array', items: record('E', {}) }, 'a09c01'.repeat(100), 'than data of this size can hold'],
    [{ type: 'map', values: 'int' }, 'feffffff07', 'more than data of this size can hold'],
    ['string', 'feffffff07 61', '1073741823 byte(s) are called for'],
    ['string', '02 ff', 'not valid UTF-8'],
    ['string', '01', '-1 byte(s)'],
    ['long', 'ff'.repeat(11), 'more than 64 bits'],
    ['int', '8080808010', 'too large for an int'],
    ['boolean', '02', 'not a boolean'],
    [['null', 'int'], '04', 'no branch number 2'],
    ['int', '02 00', '1 byte(s) are left over'],
    [record('L', { next: ['null', 'L'] }), '02'.repeat(100_000), 'nest more than 500 deep'],
    [money, '01'.repeat(100_000), 'longer than 1024 bytes'],
    [record('R', { a: 'int', b: 'double' }), '02 00', 'field b: 8 byte(s) are called for'],
  ])('case %#', (schema, bytes, reason) => {
    expect(() => avro(schema).decode(hex(bytes))).toThrow(reason);
  });

  test('every truncation is refused in one line', () => {
    const codec = avro(everything);
    const bytes = codec.encode(fc.sample(anyEverything, { numRuns: 1, seed: 1 })[0]);
    for (let length = 0; length < bytes.length; length++) {
      expect(() => codec.decode(bytes.subarray(0, length))).toThrow(/^Cannot decode shop\.All: field .*\.$/);
    }
  });

  test('blocks with a byte size are not damage', () => {
    expect(avro({ type: 'array', items: 'int' }).decode(hex('03 04 0204 02 06 00'))).toEqual([1, 2, 3]);
  });
});

describe('a reader schema', () => {
  const read = (writer, reader, value) =>
    compiled('AVRO', JSON.stringify(reader)).reading(avro(writer)).decode(avro(writer).encode(value));

  test('skips every kind of field, and fills in defaults, in another namespace', () => {
    const [value] = fc.sample(anyEverything, { numRuns: 1, seed: 2 });
    expect(read(everything, record('other.All', { added: 'long' }, { added: 7 }), value)).toEqual({
      added: 7,
    });
  });

  test.each([
    ['int', 'long', 1, 1],
    ['long', 'double', 2n ** 60n, 2 ** 60],
    ['long', ['double', 'long'], 2n ** 60n + 1n, { long: 2n ** 60n + 1n }],
    [['null', 'int'], ['string', 'null', 'double'], 3, 3],
    ['string', 'bytes', 'a', hex('61')],
    [color('RED', 'NEW'), { ...color('OTHER', 'RED'), default: 'OTHER' }, 'NEW', 'OTHER'],
    [{ type: 'array', items: 'int' }, { type: 'array', items: ['null', 'long'] }, [1], [1]],
    [{ type: 'map', values: 'int' }, { type: 'map', values: 'double' }, { a: 1 }, { a: 1 }],
    ['long', logical('long', 'timestamp-millis'), 5, new Date(5)],
    [logical('long', 'timestamp-millis'), 'long', new Date(5), 5],
    [
      logical('long', 'timestamp-millis'),
      logical('long', 'timestamp-micros'),
      5,
      '1970-01-01T00:00:00.005000Z',
    ],
    [money, { ...money, scale: 3 }, '1.25', '1.250'],
  ])('resolution %#', (writer, reader, value, expected) => {
    expect(read(record('R', { x: writer }), record('R', { x: reader }), { x: value })).toEqual({
      x: expected,
    });
  });

  test('takes defaults as Java does', () => {
    const fields = { nan: 'double', id: logical('string', 'uuid'), big: 'double', real: 'float' };
    const reader = record('R', fields, { nan: 'NaN', id: '', big: 12345678901234567890n, real: Math.PI });
    const value = { nan: NaN, id: '', big: 12345678901234567000, real: Math.fround(Math.PI) };
    const codec = avro(reader);
    expect(
      compiled('AVRO', reader)
        .reading(avro(record('R', {})))
        .decode(hex('')),
    ).toEqual(value);
    expect(codec.decode(codec.encode(codec.fromJson({})))).toEqual(value);
  });

  test('minds a branch that it cannot read only in records that use it', () => {
    expect(read(['int', 'string'], 'long', 1)).toBe(1);
    expect(() => read(['int', 'string'], ['null', 'long'], 'a')).toThrow('no branch for string');
  });

  test('follows aliases', () => {
    const reader = {
      type: 'record',
      name: 'New',
      aliases: ['Old'],
      fields: [{ name: 'b', aliases: ['a'], type: 'int' }],
    };
    expect(read(record('Old', { a: 'int' }), reader, { a: 1 })).toEqual({ b: 1 });
  });

  test('that cannot read the data says why', () => {
    expect(() => read(record('R', {}), record('R', { email: 'string' }), {})).toThrow('R.email');
    expect(() => read('string', { type: 'array', items: 'long' }, '')).toThrow('cannot read string as array');
  });
});

describe('a property that is not a field', () => {
  const line = { type: 'record', name: 'Line', fields: [{ name: 'note', type: 'string', default: '' }] };
  const order = record('Order', { id: 'int', line: ['null', line], more: { type: 'array', items: 'Line' } });
  const plain = { id: 1, line: { note: '' }, more: [{ note: '' }] };

  test.each([
    ['nope', { nope: null, ...plain }],
    ['line.noet', { ...plain, line: { noet: 'x' } }],
    ['line.noet', { ...plain, line: { Line: { noet: 'x' } } }],
    ['more[0].constructor', { ...plain, more: [{ note: '', constructor: 1 }] }],
  ])('is refused as %s, or left out on request', (field, value) => {
    const [codec, projecting] = [avro(order), avro(order, { extraProperties: 'ignore' })];
    expect(() => codec.encode(value)).toThrow(`field ${field}: `);
    expect(() => codec.fromJson(value)).toThrow('has no such field');
    expect(projecting.encode(value)).toEqual(codec.encode(plain));
    expect(projecting.fromJson(value)).toEqual(plain);
  });

  test('does not count if it is undefined or inherited, in any order', () => {
    const value = Object.assign(Object.create({ inherited: 1 }), {
      more: [{}],
      no: undefined,
      line: {},
      id: 1,
    });
    expect(avro(order).encode(value)).toEqual(avro(order).encode(plain));
  });
});

test.each([1n, -1n])('a long is promoted to the nearest float, not by way of a double (%p)', (sign) => {
  const written = avro('long');
  const bytes = written.encode(sign * (2n ** 60n + 2n ** 36n + 1n));
  expect(compiled('AVRO', '"float"').reading(written).decode(bytes)).toBe(Number(sign) * (2 ** 60 + 2 ** 37));
});

test('a duration has no other parts than its three', () => {
  const duration = avro(logical('fixed', 'duration', { name: 'D', size: 12 }));
  expect(() => duration.encode({ years: 4, months: 1, days: 1, milliseconds: 1 })).toThrow('years');
});
