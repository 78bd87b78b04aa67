import { parseExactJson } from '@schemalog/codecs';
import { avro, condition, json, onFields, pii, PII, proto, record, transform, under } from './support';

const order = { id: 7, price: 2, name: 'Zoë', lines: [{ n: 1 }, { n: 2 }], labels: { a: 'b' } };
const ORDERS = {
  Avro: avro({
    id: 'long',
    price: 'double',
    name: pii('string'),
    lines: { type: 'array', items: record('Line', { n: 'int' }) },
    labels: { type: 'map', values: 'string' },
  }),
  JSON: json({
    id: { type: 'integer' },
    price: { type: 'number' },
    name: pii('string'),
    lines: { type: 'array', items: { type: 'object', properties: { n: { type: 'integer' } } } },
    labels: { type: 'object', additionalProperties: { type: 'string' } },
  }),
  Protobuf: proto(`import "confluent/meta.proto";
    message Order { int64 id = 1; double price = 2; string name = 3 ${PII}; repeated Line lines = 4; map<string, string> labels = 5; }
    message Line { int32 n = 1; }`),
};
const jsonata = (rule) => ({ ...rule, type: 'JSONATA' });

describe.each(Object.entries(ORDERS))('%s', (_format, source) => {
  const stored = (...rules) => under(source, rules).stored(order);

  test.each([
    'message.id + 1 == 8 && message.id / 2 == 3 && message.id % 2 == 1',
    'type(message.price) == double && message.price / 4.0 == 0.5',
    'message.id * message.price == 14.0',
    'size(message.name) == 3 && message.name.lowerAscii().matches("^zo.$")',
    'message.lines.all(line, line.n > 0) && message.lines.map(line, line.n * 2) == [2, 4]',
    'message.lines.filter(line, line.n > 1).size() == 1 && message.lines.exists_one(line, line.n == 1)',
    'message.labels["a"] == "b" && !("c" in message.labels)',
    '"a@example.com".isEmail() && !"a@".isEmail() && "::1".isIpv6() && !"a b:".isUri()',
    'math.greatest(1, message.id, 2.5) == 7 && now > timestamp("2020-01-01T00:00:00Z")',
    'message.id == 0 ; false',
  ])('%s holds', async (expr) => {
    expect(await stored(condition(expr))).toEqual(order);
  });

  test.each([
    ['message.id < 0', 'message.id < 0 is false'],
    ['message.missing == 1', 'missing'],
    ['message.id / 0 == 1', 'divide by zero'],
    ['unknown(1)', 'unknown'],
    ['message.id', 'true or false'],
    ['message.id >', 'does not parse'],
    ['message.missing ; true', 'missing'],
    [undefined, 'no expression'],
  ])('%s fails', async (expr, cause) => {
    await expect(stored(condition(expr))).rejects.toMatchObject({
      name: 'RuleError',
      rule: 'check',
      message: expect.stringContaining(cause),
    });
  });

  test('transforms a message', async () => {
    const expr = '{"id": message.id + 1, "price": 0.5, "name": "x", "lines": message.lines, "labels": {}}';
    expect(await stored(transform(expr))).toEqual({ ...order, id: 8, price: 0.5, name: 'x', labels: {} });
    expect(await stored(transform('message'))).toEqual(order);
    expect(await stored(jsonata(transform('$ ~> |$|{"name": name & "!"}|')))).toEqual({
      ...order,
      name: 'Zoë!',
    });
    await expect(stored(transform('null'))).rejects.toThrow('no value');
    await expect(stored(jsonata(transform('missing')))).rejects.toThrow('no value');
  });

  test('transforms tagged fields, and leaves the value that it was given alone', async () => {
    const given = structuredClone(order);
    const rule = onFields(
      transform('name + ":" + value + ":" + typeName + ":" + tags[0] + string(message.id)'),
    );
    expect(await under(source, [rule]).stored(given)).toEqual({ ...order, name: 'name:Zoë:STRING:PII7' });
    expect(given).toEqual(order);
  });

  test('reaches fields within lists and maps', async () => {
    const rules = [
      onFields(transform('name == "n" ; value * 10'), []),
      onFields(transform('name == "labels" ; value + "!"'), []),
    ];
    expect(await stored(...rules)).toEqual({ ...order, lines: [{ n: 10 }, { n: 20 }], labels: { a: 'b!' } });
  });

  test('names the field that fails', async () => {
    await expect(stored(onFields(condition('name == "n" ; value < 2'), []))).rejects.toThrow(
      /on the field \S+\.n: /,
    );
    await expect(stored(onFields(transform('5')))).rejects.toThrow("not of the field's type, STRING");
  });

  test('takes tags from metadata', async () => {
    const contract = {
      ruleSet: { domainRules: [onFields(transform('0'), ['X'])] },
      metadata: { tags: { '**.?': ['X'], '*': ['X'] } },
    };
    expect(await under(source, contract).stored(order)).toEqual({ ...order, lines: [{ n: 0 }, { n: 0 }] });
  });
});

test.each([
  ['CEL', `1${' + 1'.repeat(16_000)} > 0`],
  ['JSONATA', `${'('.repeat(30_000)}true${')'.repeat(30_000)}`],
])('an expression in %s that exhausts the stack is refused in plain words', async (type, expr) => {
  await expect(under(ORDERS.Avro, [condition(expr, { type })]).stored(order)).rejects.toThrow(
    'it nests or chains too deeply',
  );
});

describe('values', () => {
  test('a condition sees what is written: defaults, underlying types, and bare unions', async () => {
    const source = avro({
      at: { type: 'long', logicalType: 'timestamp-millis' },
      either: ['null', 'int', 'long'],
      big: 'long',
      kind: { ...pii('string'), default: 'new' },
    });
    const expr =
      'message.at == 5 && message.either == 3 && message.big == 9007199254740993 && message.kind == "new"';
    const value = { at: new Date(5), either: { long: 3 }, big: '9007199254740993' };
    expect((await under(source, [condition(expr)]).stored(value)).big).toBe(9007199254740993n);
  });

  test('a field keeps its branch of a union', async () => {
    const source = avro({
      n: pii(['null', 'int', 'long']),
      who: [record('A', { s: pii('string') }), record('B', { s: 'string' })],
    });
    const { stored } = under(source, [onFields(transform('value + value'))]);
    expect(await stored({ n: { long: 2 }, who: { 'shop.A': { s: 'a' } } })).toEqual({
      n: { long: 4 },
      who: { 'shop.A': { s: 'aa' } },
    });
    expect(await stored({ n: null, who: { 'shop.B': { s: 'b' } } })).toEqual({
      n: null,
      who: { 'shop.B': { s: 'b' } },
    });
  });

  test('Protobuf has its presence, enums, times and declared names', async () => {
    const source = proto(`import "google/protobuf/timestamp.proto";
      message Order { optional int32 a = 1; int32 zero_n = 2; State state = 3; google.protobuf.Timestamp at = 4; uint32 u = 5; oneof o { string s = 6; } }
      enum State { NEW = 0; PAID = 1; }`);
    const expr = `has(message.a) && !has(message.zero_n) && message.state == shop.State.PAID && message.u == 2u
      && message.at == timestamp("1970-01-01T00:00:09Z")`;
    const rules = [condition(expr), onFields(transform('typeName == "STRING" ; value + "!"'), [])];
    const value = { a: 0, zeroN: 0, state: 'PAID', at: { seconds: 9, nanos: 0 }, u: 2, s: '' };
    expect(await under(source, rules).stored(value)).toEqual({ ...value, s: '!' });
  });

  test('JSON follows references and the branch that fits, and changes a field once', async () => {
    const card = { properties: { kind: { const: 'card' }, no: { $ref: '#/definitions/secret' } } };
    const cash = { properties: { kind: { const: 'cash' }, no: { type: 'string' } } };
    const source = json(
      {
        pay: { type: 'array', items: { oneOf: [card, cash] } },
        twice: { allOf: [pii('string'), pii('string')] },
        next: { $ref: '#' },
      },
      { definitions: { secret: pii('string') } },
    );
    const value = (mark) => ({
      pay: [
        { kind: 'card', no: `1${mark}` },
        { kind: 'cash', no: '2' },
      ],
      next: { twice: `3${mark}` },
    });
    expect(await under(source, [onFields(transform('value + "!"'))]).stored(value(''))).toEqual(value('!'));
  });

  test('JSONata prints every digit', async () => {
    const value = parseExactJson('{"big": 4611686018427387905, "fine": 12345678901234567.89, "few": [1, 2]}');
    const expr =
      '{"a": $string(big), "b": fine & "/" & missing & few[0], "c": few.($string($) & %.big), "d": $string(few)}';
    expect(await under(json({}), [jsonata(transform(expr))]).stored(value)).toEqual({
      a: '4611686018427387905',
      b: '12345678901234567.89/1',
      c: ['14611686018427387905', '24611686018427387905'],
      d: '[1,2]',
    });
  });

  test('JSONata keeps the digits and bytes that it only moves', async () => {
    const source = avro({ big: 'long', ratio: 'double', raw: 'bytes', n: 'int' });
    const value = { big: 2n ** 62n + 1n, ratio: 0.1 + 0.2, raw: Buffer.of(1, 255), n: 1 };
    expect(await under(source, [jsonata(transform('$ ~> |$|{"n": n + 1}|'))]).stored(value)).toEqual({
      ...value,
      n: 2,
    });
    await expect(
      under(source, [jsonata(transform('$merge([$, {"big": big + 1}])'))]).stored(value),
    ).rejects.toThrow('number');
  });
});

describe('limits', () => {
  const source = avro({ items: { type: 'array', items: 'int' }, text: 'string' });
  const value = (length) => ({
    items: Array.from({ length }, (_, index) => index),
    text: `${'a'.repeat(40)}!`,
  });
  const doubled = (step) => `[${step === 'x + x' ? 'message.text' : '1'}]${`.map(x, ${step})`.repeat(60)}`;

  test.each([
    condition('message.items.all(a, message.items.all(b, message.items.all(c, true))) || true'),
    condition(`size(${doubled('x + x')}) > 0`),
    condition(`${doubled('[x, x]')} == ${doubled('[x, x]')}`),
    jsonata(condition('($f := function($n) { $f($n + 1) }; $f(0))')),
    jsonata(
      condition('$length($reduce([1..60], function($s) { $s & $s }, "a")) > 0'.replace('($s)', '($s, $i)')),
    ),
    jsonata(condition('$string($reduce([1..60], function($s, $i) { {"a": $s, "b": $s} }, 1)) = ""')),
    jsonata(condition('$count($distinct([1..500000])) > 0')),
    jsonata(condition('$contains(text, /^(a+)+$/)')),
  ])('$type stops $expr', async (rule) => {
    await expect(under(source, [rule]).write(value(2000))).rejects.toThrow(/takes more than \d+ (steps|ms)/);
  });

  test('a long list can be mapped, and a pattern takes linear time', async () => {
    const expr =
      'message.items.map(n, n + 1).filter(n, n > 1).size() == 29999 && !message.text.matches("^(a+)+$")';
    expect((await under(source, [condition(expr)]).stored(value(30_000))).items).toHaveLength(30_000);
  });
});
