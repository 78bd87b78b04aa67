import {
  avro,
  condition,
  encrypt,
  json,
  onFields,
  pii,
  proto,
  PII,
  record,
  transform,
  under,
} from './support';

const source = avro({ s: pii('string') });
const append = (mark, rest = {}) =>
  onFields(transform(`value + "${mark}"`, { name: mark, mode: 'WRITEREAD', ...rest }), []);
const stored = (rules, runtime?) => under(source, rules, runtime).stored({ s: '' });

test('rules run in order on writing, and in reverse on reading', async () => {
  const { write, read } = under(source, [
    append('a'),
    append('b'),
    append('w', { mode: 'WRITE' }),
    append('r', { mode: 'READ' }),
  ]);
  expect(await read(await write({ s: '' }))).toEqual({ s: 'abwrba' });
});

test('of transforms with the same tags, the first runs', async () => {
  const { write, read } = under(
    source,
    [append('a'), append('b')].map((rule) => ({ ...rule, tags: ['PII'] })),
  );
  expect(await read(await write({ s: '' }))).toEqual({ s: 'aa' });
});

test.each([
  ['ALL', 'a'],
  ['CLIENT', 'a'],
  ['GATEWAY', ''],
  ['SERVER', ''],
  ['NONE', ''],
])('enableAt %s', async (enableAt, s) => {
  expect(
    await stored({ ruleSet: { enableAt, domainRules: [append('a'), append('b', { disabled: true })] } }),
  ).toEqual({ s });
});

test('onFailure and onSuccess decide, each way on its own', async () => {
  expect(await stored([condition('false', { onFailure: 'NONE' }), append('a')])).toEqual({ s: 'a' });
  await expect(stored([condition('true', { onSuccess: 'ERROR' })])).rejects.toThrow('onSuccess is ERROR');
  const { write, read, plain } = under(source, [
    condition('false', { mode: 'WRITEREAD', onFailure: 'ERROR,NONE', doc: 'Never' }),
  ]);
  await expect(write({ s: '' })).rejects.toThrow('The rule "check" (CEL) failed: Never.');
  expect(await read(plain({ s: 'x' }))).toEqual({ s: 'x' });
});

test('a transform that fails leaves nothing half changed', async () => {
  const rule = onFields(transform('value * 2', { onFailure: 'NONE' }), []);
  const value = { a: 1, b: 2 ** 30 };
  expect(await under(avro({ a: 'int', b: 'int' }), [rule]).stored(value)).toEqual(value);
});

test.each([
  ['Avro', source],
  ['Protobuf', proto('message Order { string s = 1; }')],
])("a key of a transform's result that is no %s field refuses the record", async (_, schema) => {
  const ruleTypes = { OWN: { message: (value) => ({ ...value, typo: 'x' }) } };
  for (const rule of [
    transform('{"s": "a", "typo": "x"}'),
    transform('$merge([$, {"typo": "x"}])', { type: 'JSONATA' }),
    transform('', { type: 'OWN' }),
  ])
    await expect(under(schema, [rule], { ruleTypes }).write({ s: '' })).rejects.toThrow(/"change".*typo/);
});

test('an unknown type or action refuses the record, unless it is overridden', async () => {
  await expect(stored([{ name: 'x', type: 'constructor' }])).rejects.toThrow(
    'the rule type constructor is unknown',
  );
  await expect(stored([condition('true', { onSuccess: 'LOG' })])).rejects.toThrow('the action LOG');
  await expect(stored([condition('false', { onFailure: 'DLQ' })])).rejects.toThrow(
    /is false.*the action DLQ/,
  );
  expect(await stored([{ name: 'x', type: 'X' }], { ruleOverrides: { X: { disabled: true } } })).toEqual({
    s: '',
  });
});

test("a caller's action is told, and the record is still refused", async () => {
  const DLQ = jest.fn();
  await expect(stored([condition('false', { onFailure: 'DLQ' })], { ruleActions: { DLQ } })).rejects.toThrow(
    'is false',
  );
  expect(DLQ).toHaveBeenCalledWith(
    { s: '' },
    expect.objectContaining({ subject: 't-value' }),
    expect.objectContaining({ rule: 'check' }),
  );
});

test("a caller's types work on fields, messages and payloads", async () => {
  const ruleTypes = {
    MARK: { field: async (value, { fullName, parameter }) => value + fullName + parameter('mark') },
    LOUD: { message: ({ s }) => ({ s: s.toUpperCase() }) },
    FLIP: { message: (bytes) => bytes.toReversed() },
  };
  const domainRules = [
    { name: 'a', type: 'MARK', mode: 'WRITE' },
    { name: 'b', type: 'LOUD', mode: 'READ' },
  ];
  const contract = {
    ruleSet: { domainRules, encodingRules: [{ name: 'c', type: 'FLIP' }] },
    metadata: { properties: { mark: '!' } },
  };
  const { write, read } = under(source, contract, { ruleTypes });
  const payload = await write({ s: '' });
  expect(payload.toString()).toBe('!s.redrO.pohs\x1a');
  expect(await read(payload)).toEqual({ s: 'SHOP.ORDER.S!' });
});

describe('encryption', () => {
  test('a JSON Schema judges the plaintext', async () => {
    const { write, read } = under(json({ s: { ...pii('string'), pattern: '^\\d+$' } }), [encrypt()]);
    expect(await read(await write({ s: '12' }))).toEqual({ s: '12' });
    await expect(write({ s: 'ab' })).rejects.toThrow('pattern');
  });

  test('logical types are encrypted as their underlying values', async () => {
    const fields = {
      id: pii({ type: 'string', logicalType: 'uuid' }),
      sum: pii({ type: 'bytes', logicalType: 'decimal', precision: 4, scale: 2 }),
    };
    const value = { id: '123e4567-e89b-12d3-a456-426614174000', sum: '12.50' };
    const { write, read } = under(avro(fields), [encrypt()]);
    const payload = await write(value);
    expect(payload.includes('123e4567')).toBe(false);
    expect(await read(payload)).toEqual(value);
  });

  test.each([
    [json({ s: { additionalProperties: pii('string') } }), '#/properties/s/additionalProperties'],
    [json({}, { patternProperties: { s: pii('string') } }), '#/patternProperties/s'],
    [
      json({}, { dependencies: { s: { properties: { s: pii('string') } } } }),
      '#/dependencies/s/properties/s',
    ],
    [json({ s: { contains: pii('string') } }), '#/properties/s/contains'],
    [
      json(
        { s: { $ref: '#/definitions/d' } },
        { additionalProperties: { $ref: '#/definitions/d' }, definitions: { d: pii('string') } },
      ),
      '#/definitions/d',
    ],
    [avro({ s: ['null', pii('string')] }), 'the type of shop.Order.s'],
  ])('a tag that marks no field refuses the record: %#', async (schema, place) => {
    await expect(under(schema, [encrypt()]).write({ s: 'secret' })).rejects.toThrow(
      `the tag at ${place} marks no field`,
    );
  });

  test("a Protobuf tag counts without its option's import, as a registry writes it", async () => {
    const { write, read } = under(proto(`message M { string s = 1 ${PII}; }`), [encrypt()]);
    const payload = await write({ s: 'secret' });
    expect(payload.includes('secret')).toBe(false);
    expect(await read(payload)).toEqual({ s: 'secret' });
  });

  test('a tag may also stand on the whole object, or again within a tagged map', async () => {
    const schema = json({ s: { ...pii('object'), additionalProperties: pii('string') } }, pii('object'));
    const { write, read } = under(schema, [encrypt()]);
    const payload = await write({ s: { a: 'secret' } });
    expect(payload.includes('secret')).toBe(false);
    expect(await read(payload)).toEqual({ s: { a: 'secret' } });
  });

  test.each([
    [avro({ s: pii('int') }), 1, 'INT'],
    [avro({ s: pii(record('Address', { city: 'string' })) }), { city: 'Oslo' }, 'a record'],
    [json({ s: pii('object') }), { city: 'Oslo' }, 'a record'],
    [
      proto(
        `import "confluent/meta.proto"; import "google/protobuf/wrappers.proto"; message M { google.protobuf.StringValue s = 1 ${PII}; }`,
      ),
      { value: 'Oslo' },
      'google.protobuf.StringValue',
    ],
  ])('a tagged field that cannot be encrypted is not written in the clear: %#', async (schema, s, what) => {
    await expect(under(schema, [encrypt()]).write({ s })).rejects.toThrow(
      `only strings and bytes can be encrypted, and this is ${what}`,
    );
  });
});
