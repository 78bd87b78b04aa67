// What a rule does not touch stays as it was, and what it should encrypt never stays in the clear.
import { ExactNumber } from '@schemalog/codecs';
import { Inspector } from '@schemalog/rules';
import { avro, condition, encrypt, json, onFields, PII, proto, sourceOf, transform, under } from './support';

const jsonata = (expr) => transform(expr, { type: 'JSONATA' });
const hex = (text: string) => Buffer.from(text, 'hex');

describe('a transform of a whole Protobuf message', () => {
  const source = proto(`
    import "google/protobuf/any.proto";
    message Order { string id = 1; repeated Line lines = 2; google.protobuf.Any extra = 3; float rate = 4; }
    message Line { int32 count = 1; }`);
  const lines = [{ count: 1, $unknown: [hex('4807')] }, { count: 2 }];
  const order = { id: 'a', lines, rate: 0, $unknown: [hex('7a0178')] };
  const ruleTypes = {
    OURS: { message: (value) => ({ ...value, id: 'b', lines: value.lines.toReversed() }) },
  };

  test.each([
    jsonata('$merge([$, {"id": "b", "lines": $reverse(lines)}])'),
    transform(undefined, { type: 'OURS' }),
  ])('by $type keeps unknown fields with their messages', async (rule) => {
    const payload = await under(source, [rule], { ruleTypes }).write(order);
    expect(payload.toString('hex')).toBe('0a0162' + '12020802' + '120408014807' + '7a0178');
  });

  test('that builds a new one keeps those of the messages that it takes over', async () => {
    for (const rule of [transform('{"lines": message.lines}'), jsonata('{"lines": lines}')])
      expect((await under(source, [rule]).write(order)).toString('hex')).toBe('120408014807' + '12020802');
  });

  test('passes an Any of a type that is not imported, and rounds what it computes for a float', async () => {
    const extra = { typeUrl: 'type.googleapis.com/other.Thing', value: hex('0801') };
    const rules = [condition('id = "a"', { type: 'JSONATA' }), jsonata('$merge([$, {"rate": 1 / 3}])')];
    const stored = await under(source, rules).stored({ id: 'a', extra });
    expect(stored.extra).toEqual(extra);
    expect(Math.fround(stored.rate)).toBe(Math.fround(1 / 3));
  });

  test('keeps foo_bar and fooBar apart', async () => {
    const twins = sourceOf(
      'PROTOBUF',
      'message M { optional int32 foo_bar = 1; optional int32 fooBar = 2; }',
    );
    const payload = await under(twins, [jsonata('$')]).write({ foo_bar: 1, fooBar: 2 });
    expect(payload.toString('hex')).toBe('08011002');
  });
});

test.each([new ExactNumber('12345678901234567.89'), 12345678901234567891n])(
  'CEL does not round %s by moving it',
  async (total) => {
    const source = json({ total: { type: 'number' }, all: { items: { type: 'number' } }, inner: {} });
    const value = { total, all: [total], inner: { total } };
    for (const expr of ['{"total": message.total}', '{"all": message.all}'])
      await expect(under(source, [transform(expr)]).write(value)).rejects.toThrow(`round ${total}`);
    const payload = await under(source, [transform('{"inner": message.inner, "total": 0.5}')]).write(value);
    expect(payload.toString()).toBe(`{"inner":{"total":${total}},"total":0.5}`);
  },
);

describe('JSONata knows a number that a double would round for a number', () => {
  const value = { id: 9007199254740993n, even: 2n ** 60n, total: new ExactNumber('-12345678901234567.89') };

  test.each([
    '(id ? "set" : "unset") = "set"',
    'id and true',
    'false or id',
    '$boolean(id) and id.$boolean() and $not($not(id))',
    '$type(id) = "number" and $type(total) = "number" and (id ~> $type()) = "number"',
    'id = 9007199254740993 and id != 9007199254740992 and id != 0',
    'even = 1152921504606846976 and even != 1152921504606846977',
    'total = -12345678901234567.89 and total != -12345678901234567.88',
    'id in [1, 9007199254740993] and $not(id in [9007199254740992])',
  ])('%s', async (expr) => {
    expect(await under(json({}), [condition(expr, { type: 'JSONATA' })]).stored(value)).toEqual(value);
  });
});

test('a result that is too large for a float is no infinity', async () => {
  const { write } = under(avro({ rate: 'float' }), [onFields(transform('value * 1e300'), [])]);
  await expect(write({ rate: 1 })).rejects.toThrow('shop.Order.rate');
});

describe('nothing that is tagged stays in the clear', () => {
  const tagged = (rest = {}) => ({ 'confluent:tags': ['PII'], ...rest });
  const otherwise = { else: { properties: { guardian: tagged({ type: 'string' }) } } };

  async function expectRefused(source, value, cause: string) {
    const { write, read, plain, model } = under(source, [encrypt()]);
    await expect(write(value)).rejects.toThrow(cause);
    const gate = new Inspector(model, { codecOptions: {}, skippedTypes: [] });
    await expect(gate.inspect(plain(value))).rejects.toThrow(cause);
    // Other clients write such records.
    expect(await read(plain(value))).toMatchObject(value);
  }

  test.each([
    { properties: { age: { minimum: 18 } } },
    { properties: { name: { pattern: '^Dr' } } },
    { properties: { note: { const: 'adult' } } },
    { properties: { home: { required: ['own'] } } },
    { not: { required: ['guardian'] } },
    { anyOf: [{ required: ['job'] }, { required: ['pension'] }] },
  ])('in the else of %j', async (test) => {
    const { write, read } = under(json({}, { if: test, ...otherwise }), [encrypt()]);
    const child = { age: 9, name: 'Bo', note: null, home: {}, guardian: 'secret' };
    const payload = await write(child);
    expect(payload.includes('secret')).toBe(false);
    expect(await read(payload)).toEqual(child);
  });

  test('but an else that surely does not apply tags nothing', async () => {
    const source = json(
      {},
      { if: { properties: { kind: { const: 'firm' } }, required: ['kind'] }, ...otherwise },
    );
    const firm = { kind: 'firm', guardian: 'public' };
    expect(await under(source, [encrypt()]).stored(firm)).toEqual(firm);
  });

  test.each([
    [{}, { a: 'secret' }],
    [{ type: 'array' }, [{ a: 'secret' }]],
    [{ type: 'object', additionalProperties: {} }, { a: { b: 'secret' } }],
  ])('in an object under %j', (schema, data) =>
    expectRefused(json({ data: tagged(schema) }), { data }, '$.data: only strings and bytes'),
  );

  test.each([`string card = 9 ${PII}`, 'Card card = 9'])('in the extension %s', (extension) =>
    expectRefused(
      sourceOf(
        'PROTOBUF',
        `import "confluent/meta.proto"; message M { extensions 9; }
        message Card { optional string code = 1 ${PII}; } extend M { optional ${extension}; }`,
      ),
      { $unknown: [hex('4a030a0178')] },
      'the extension card',
    ),
  );

  test('under a tag that is no list', () =>
    expectRefused(
      avro({ card: { type: 'string', 'confluent:tags': 'PII' } }),
      { card: 'x' },
      'shop.Order.card',
    ));

  test('beside a $ref that switches it off', () => {
    const card = { $ref: '#/definitions/any', properties: { code: tagged({ type: 'string' }) } };
    const source = json({ card }, { definitions: { any: {} } });
    return expectRefused(source, { card: { code: 'x' } }, '/card/properties/code');
  });

  test('in a branch for an integer with more digits than a double', async () => {
    const whole = { properties: { n: { type: 'integer' }, code: tagged({ type: 'string' }) } };
    const { write } = under(json({}, { anyOf: [whole, { minProperties: 9 }] }), [encrypt()]);
    const payload = await write({ n: new ExactNumber('12345678901234567891.0'), code: 'secret' });
    expect(payload.includes('secret')).toBe(false);
  });

  test('in a property that the metadata tags and the schema does not declare', async () => {
    const contract = { ruleSet: { domainRules: [encrypt()] }, metadata: { tags: { '**.code': ['PII'] } } };
    const { write, stored } = under(json({ card: { type: 'object' } }), contract);
    await expect(write({ card: { code: 'x' } })).rejects.toMatchObject({ field: '$.card.code' });
    await expect(write({ more: [{ code: 'x' }] })).rejects.toMatchObject({ field: '$.more.code' });
    const harmless = { code: null, more: [{ note: 'x' }] };
    expect(await stored(harmless)).toEqual(harmless);
  });

  const card = { properties: { code: tagged({ type: 'string' }) } };
  const declared = { properties: { myCard: { type: 'object' }, shop: { type: 'object' } } };

  test.each([
    { ...declared, patternProperties: { Card$: card } },
    { allOf: [declared, { properties: { shop: {} }, additionalProperties: card }] },
    { allOf: [declared, { patternProperties: { '^s': {} }, additionalProperties: card }] },
  ])('in a declared property that %j describes a second time', async (schema) => {
    const { write, read } = under(sourceOf('JSON', schema), [encrypt()]);
    const value = { myCard: { code: 'secret' }, shop: { code: 'public' } };
    const payload = await write(value);
    expect([payload.includes('secret'), payload.includes('public')]).toEqual([false, true]);
    expect(await read(payload)).toEqual(value);
  });

  test('in an Any', async () => {
    const source = proto(`
      import "confluent/meta.proto"; import "google/protobuf/any.proto";
      message Event { repeated google.protobuf.Any parts = 1; }
      message Card { string code = 1 ${PII}; }
      message Note { string text = 1; }`);
    const event = (type, value = hex('0a0178')) => ({ parts: [{ typeUrl: `x/shop.${type}`, value }] });
    const { stored, plain } = under(source, [encrypt()]);
    await expectRefused(source, event('Card'), 'shop.Card.code');
    await expectRefused(source, event('Event', plain(event('Card'))), 'shop.Card.code');
    for (const type of ['Note', 'Foreign']) expect(await stored(event(type))).toEqual(event(type));
  });
});
