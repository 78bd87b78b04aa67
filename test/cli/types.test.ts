// The generated types before the real compiler: right uses pass, wrong ones do not, and so do decoded values.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as client from '@schemalog/client';
import ts from 'typescript';
import { folder, proto, record, useRegistry } from './cli';

const { registry, run, json } = useRegistry();
const ROOT = join(__dirname, '../..');

const logical = (type, logicalType, more = {}) => ({ type, logicalType, ...more });
const SCHEMAS = {
  'money.avsc': record('shop.Money', { amount: logical('bytes', 'decimal', { precision: 9, scale: 2 }) }),
  'orders-key.avsc': '"long"',
  'orders-value.avsc': {
    type: 'record',
    name: 'shop.Order',
    doc: 'An order. */ Still a comment.',
    fields: [
      { name: 'id', type: 'long', doc: 'Never reused.' },
      { name: 'price', type: 'Money' },
      { name: 'state', type: { type: 'enum', name: 'State', symbols: ['NEW', 'PAID'] }, default: 'NEW' },
      { name: 'next', type: ['null', 'Order'], default: null },
      { name: 'amount', type: ['null', 'int', 'double', 'string'], default: null },
      { name: 'at', type: logical('long', 'timestamp-millis'), default: 0 },
      { name: 'exact', type: logical('long', 'timestamp-nanos'), default: 0 },
      { name: 'day', type: logical('int', 'date'), default: 0 },
      {
        name: 'wait',
        type: logical('fixed', 'duration', { name: 'Wait', size: 12 }),
        default: '\0'.repeat(12),
      },
      { name: 'other', type: ['null', record('other.Money', { date: record('Date', {}) })], default: null },
      {
        name: 'files',
        type: { type: 'map', values: { type: 'array', items: ['bytes', 'string'] } },
        default: {},
      },
    ],
  },
  'card.proto':
    'syntax = "proto2"; package pay;\n/** A card. */\nmessage Card { required string last_four = 1; optional int32 year = 2; }',
  'payments-value.proto': proto(`package pay; import "card.proto"; import "google/protobuf/struct.proto";
    // Detached.

    // A payment.
    message Payment {
      int64 total_cents = 1; // With tax.
      optional string note = 2 [deprecated = true];
      oneof method { Card card = 3; string iban = 4; }
      enum Kind { SALE = 0; GIFT = 1; }
      repeated Kind kinds = 5;
      map<int32, bytes> receipts = 6;
      google.protobuf.Value extra = 7;
      optional string constructor = 8;
    }
    message Refund { uint32 cents = 1; }`),
  'loose.json': {
    $id: 'https://example.com/loose',
    properties: {
      list: { items: { type: 'string' } },
      open: { type: 'object', properties: { a: { type: 'string' } } },
      both: { type: 'object', allOf: [{ $ref: '#/definitions/named' }, { required: ['id'] }] },
      flag: { $id: 'inner', $ref: '#/definitions/flag', definitions: { flag: { type: 'string' } } },
    },
    definitions: { named: { properties: { name: { type: 'string' } } }, flag: { type: 'boolean' } },
  },
  'place.json': { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
  'users-value.yaml': `
title: user account
type: object
required: [name, age]
properties:
  name: { type: string, description: As in the passport. }
  age: { type: integer, minimum: 0, maximum: 200 }
  score: { type: [number, 'null'] }
  e-mail: { enum: [none, 1, null] }
  home: { $ref: place.json }
  friends: { type: array, items: { $ref: '#' } }
  point: { type: array, items: [{ type: string }, { type: boolean }], minItems: 1, additionalItems: false }
  flags: { type: object, additionalProperties: { type: boolean } }
  pet:
    type: [object, 'null']
    oneOf:
      - { properties: { kind: { const: cat }, lives: { type: string } }, required: [kind, lives] }
      - { type: object, properties: { kind: { const: dog } }, required: [kind] }
`,
};

/** For each subject, its type and values that a serializer takes. */
const RIGHT = {
  loose: ['Value', `'text'`, '[1]', '{ list: 1 }', `{ list: ['a'], both: { id: 1, name: 'a' }, flag: true }`],
  'orders-key': ['Value', '1', '2n ** 60n'],
  'orders-value': [
    'Order',
    `{ id: 1, price: { amount: '1.50' } }`,
    `{ id: 2n ** 60n, price: { amount: 2 }, state: 'PAID', next: { id: 1, price: { amount: '1' } }, amount: { int: 1 },
       at: 2n ** 62n, exact: new Date(0), day: 2 ** 30, other: { date: {} }, files: { a: [new Uint8Array(1), 'b'] } }`,
  ],
  'payments-value': [
    'Payment',
    '{}',
    `{ totalCents: 2n ** 60n, note: '', card: { lastFour: '1234' }, kinds: ['GIFT', 7], receipts: { 1: new Uint8Array(1) },
       extra: { listValue: { values: [{ boolValue: true }] } } }`,
  ],
  'users-value': [
    'UserAccount',
    `{ name: 'a', age: 1, pet: null }`,
    `{ name: 'a', age: 1, score: 2n ** 70n, 'e-mail': 1, home: { city: 'Oslo' }, friends: [{ name: 'b', age: 2 }],
       point: ['x'], flags: { a: true }, pet: { kind: 'cat', lives: 'nine' } }`,
  ],
};
/** Both the compiler and the serializer must refuse these. */
const WRONG = {
  loose: ['{ list: [1] }', `{ both: 'a' }`, '{ both: { id: 1, name: 1 } }', `{ flag: 'a' }`],
  'orders-key': ['true'],
  'orders-value': [
    '{ id: 1 }',
    `{ id: 1, price: { amount: '1' }, state: 'LOST' }`,
    `{ id: 1, price: { amount: '1' }, amount: { boolean: true } }`,
    `{ id: 1, price: { amount: '1' }, files: { a: [1] } }`,
  ],
  'payments-value': [
    `{ totlCents: 1 }`,
    `{ card: { lastFour: '1' }, iban: 'x' }`,
    '{ card: {} }',
    `{ kinds: ['LOAN'] }`,
  ],
  'users-value': [
    `{ name: 'a' }`,
    `{ name: 'a', age: 1, home: {} }`,
    `{ name: 'a', age: 1, 'e-mail': 2 }`,
    `{ name: 'a', age: 1, point: ['x', true, 1] }`,
    `{ name: 'a', age: 1, pet: { kind: 'cat' } }`,
  ],
};

const USES = `
export async function uses(message: { key: Buffer; value: Buffer }) {
  const orders = new RecordSerde({ registry, key: subjects['orders-key'], value: subjects['orders-value'] });
  const { key, value } = await orders.decode({ topic: 't', message });
  const fields: [number | bigint | null, string, 'NEW' | 'PAID', string] = [key, value!.price.amount, value!.state, value!.exact];
  await orders.encode({ topic: 't', messages: [{ key, value, partition: 1 }, { value: { id: 1, price: { amount: 1 } } }] });
  // @ts-expect-error
  await orders.encode({ topic: 't', messages: [{ value: { id: 1 } }] });
  // @ts-expect-error
  await orders.encode({ topic: 't', messages: [{ key: 'a', value: null }] });
  // @ts-expect-error
  const id: number = value!.id;
  // @ts-expect-error
  value!.nope;

  const payment = (await new Deserializer({ registry, ...subjects['payments-value'] }).deserialize('t', message.value))!;
  const present: [number | bigint, number, string | undefined] = [payment.totalCents, payment.kinds.length, payment.card?.lastFour];
  // @ts-expect-error
  payment.note.length;
  const refunds = new Serializer({ registry, ...messages['payments-value']['pay.Refund'] });
  await refunds.serialize('t', { cents: 1 });
  // @ts-expect-error
  await refunds.serialize('t', { totalCents: 1 });

  const user = (await new Deserializer(subjects['users-value']).deserialize('t', message.value))!;
  const known: [number, string] = [user.age, user.pet?.kind === 'cat' ? user.pet.lives : ''];
  // A decoded object keeps what the schema does not list.
  const loose: import('./loose.js').Value = { open: { b: 1 }, other: 1 };
  const name = (both: import('./loose.js').NamedObject): string | undefined => both.name;
  // Programs that name their own types, or none, compile as before.
  await new RecordSerde<{ a: 1 }>({ registry }).encode({ topic: 't', messages: [{ value: { a: 1 } }] });
  await new RecordSerde({ registry }).encode({ topic: 't', messages: [{ key: 'k', value: 1 }] });
}`;

function compile(directory: string): string[] {
  const program = ts.createProgram(
    readdirSync(directory).map((name) => join(directory, name)),
    {
      ...{
        strict: true,
        noEmit: true,
        skipLibCheck: true,
        exactOptionalPropertyTypes: true,
        erasableSyntaxOnly: true,
      },
      ...{ module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022, lib: ['lib.es2023.d.ts'] },
      paths: { 'schemalog/client': [join(ROOT, 'packages/client/dist/index.d.ts')] },
      typeRoots: [join(ROOT, 'node_modules/@types')],
      types: ['node'],
    },
  );
  return ts.getPreEmitDiagnostics(program).map(({ file, start, messageText }) => {
    const line = file?.text
      .slice(file.text.lastIndexOf('\n', start) + 1)
      .split('\n', 2)
      .join(' ');
    return `${line}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
  });
}

function load(directory: string) {
  const exports = { subjects: {} };
  const { outputText } = ts.transpileModule(readFileSync(join(directory, 'index.ts'), 'utf8'), {
    compilerOptions: { module: ts.ModuleKind.CommonJS },
  });
  new Function('exports', outputText)(exports);
  return exports;
}

/** A value as an expression of the same type. */
function spelled(value): string {
  if (typeof value === 'bigint') return `${value}n`;
  if (Buffer.isBuffer(value)) return 'Buffer.alloc(0)';
  if (value?.getTime) return 'new Date()';
  if (Array.isArray(value)) return `[${value.map(spelled).join()}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}: ${spelled(member)}`)}}`;
}

const evaluate = (text: string) => new Function(`return ${text}`)();

test('the types take what the serializer takes, and hold what the deserializer gives', async () => {
  const out = folder({});
  const schemas = folder(SCHEMAS);
  expect(await run(['types', schemas, '--out', out])).toMatchObject({ exitCode: 0, stderr: '' });
  expect((await run(['apply', schemas])).exitCode).toBe(0);
  const { subjects } = load(out);
  const lines = [
    `import { Deserializer, RecordSerde, RegistryClient, Serializer } from 'schemalog/client';`,
    `import { messages, subjects } from './index.js';`,
    'declare const registry: RegistryClient;',
    USES,
  ];
  for (const [subject, [type, ...values]] of Object.entries(RIGHT)) {
    const options = {
      registry: new client.RegistryClient(registry().url),
      ...subjects[subject],
      subjectStrategy: () => subject,
    };
    const [serializer, deserializer] = [new client.Serializer(options), new client.Deserializer(options)];
    const write = (text) => `void new Serializer(subjects['${subject}']).serialize('t', ${text});`;
    for (const text of values) {
      const decoded = await deserializer.deserialize(
        subject,
        await serializer.serialize(subject, evaluate(text)),
      );
      lines.push(write(text), write(spelled(decoded)));
      lines.push(`void ((${spelled(decoded)}) satisfies import('./${subject}.js').${type});`);
    }
    for (const text of WRONG[subject]) {
      await expect(serializer.serialize(subject, evaluate(text))).rejects.toThrow('Cannot encode');
      lines.push('// @ts-expect-error', write(text));
    }
  }
  const payments = { registry: new client.RegistryClient(registry().url), ...subjects['payments-value'] };
  const refunds = new client.Serializer({ ...payments, recordName: 'pay.Refund' });
  await expect(
    new client.Deserializer(payments).deserialize(
      'payments',
      await refunds.serialize('payments', { cents: 1 }),
    ),
  ).rejects.toThrow('The value is a pay.Refund, but the reader takes only a pay.Payment.');

  folder({ 'uses.ts': lines.join('\n') }, out);
  expect(compile(out)).toEqual([]);

  const text = (subject) => readFileSync(join(out, `${subject}.ts`), 'utf8');
  expect(text('orders-value')).toContain('/** Never reused. */\n  id: number | bigint;');
  expect(text('users-value')).toContain('/** As in the passport. */\n  name: string;');
  for (const doc of [
    'A payment. */\nexport type Payment',
    'With tax. */\n  totalCents',
    'A card. */',
    '@deprecated */\n  note',
  ])
    expect(text('payments-value')).toContain(`/** ${doc}`);
}, 120_000);

test("a subject's types come from the registry, and hold for records of its other versions", async () => {
  const api = new client.RegistryClient(registry().url);
  const first = record('Visit', { n: 'int' });
  const second = {
    ...first,
    fields: [
      { name: 'n', type: 'long' },
      { name: 'by', type: 'string', default: 'x' },
    ],
  };
  const bytes = await new client.Serializer({
    registry: api,
    schema: { schema: JSON.stringify(first) },
  }).serialize('../visits', { n: 1 });
  await api.register('../visits-value', { schema: JSON.stringify(second) });
  await api.register('index', { schema: '"int"' });

  const out = folder({});
  const { subjects } = await json([
    'types',
    ':.:../visits-value',
    'index',
    '--out',
    out,
    '--longs',
    'bigint',
  ]);
  expect(readdirSync(out).sort()).toEqual(['index-2.ts', 'index.ts', 'visits-value.ts']);
  expect(readFileSync(join(out, subjects[0].file), 'utf8')).toContain('n: bigint;');
  const deserializer = new client.Deserializer({ registry: api, ...load(out).subjects['../visits-value'] });
  expect(await deserializer.deserialize('visits', bytes)).toEqual({ n: 1n, by: 'x' });

  await api.register(':.staging:a', { schema: '"int"' });
  expect((await json(['types', 'a', '--context', 'staging', '--out', out])).subjects).toMatchObject([
    { subject: 'a' },
  ]);
});

test("the options find the version with the manifest's tags and rules, and register none", async () => {
  const rule = {
    name: 'mask',
    kind: 'TRANSFORM',
    mode: 'WRITE',
    type: 'CEL_FIELD',
    tags: ['PII'],
    expr: '"***"',
  };
  const settings = { tags: { 'Guest.email': ['PII'] }, ruleSet: { domainRules: [rule] } };
  const schemas = folder({
    'guests-value.avsc': record('Guest', { email: 'string' }),
    'schemalog.json': { subjects: { 'guests-value.avsc': settings } },
  });
  const out = folder({});
  await run(['types', schemas, '--out', out]);
  const options = () => ({
    registry: new client.RegistryClient(registry().url),
    ...load(out).subjects['guests-value'],
  });
  const write = () => new client.Serializer(options()).serialize('guests', { email: 'a@example.com' });
  await expect(write()).rejects.toThrow('not found');
  await run(['apply', schemas]);
  expect(await new client.Deserializer(options()).deserialize('guests', await write())).toEqual({
    email: '***',
  });
});

test('only generated files are replaced, and a broken folder changes none', async () => {
  const out = folder({ 'mine.ts': 'export {};' });
  const types = (files) => run(['types', folder(files), '--out', out]);
  await types({ 'a.avsc': '"int"' });
  await types({ 'b.avsc': '"int"' });
  expect(readdirSync(out).sort()).toEqual(['b.ts', 'index.ts', 'mine.ts']);

  expect(await types({ 'mine.avsc': '"int"' })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('was not generated'),
  });
  const broken = await types({ 'c.avdl': 'record C {\n  int c = "x";\n}' });
  expect(broken).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('c.avdl:2:') });
  expect(existsSync(join(out, 'b.ts'))).toBe(true);
});
