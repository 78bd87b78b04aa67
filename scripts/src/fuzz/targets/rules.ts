// Contract rules: their expressions, as a registry checks them and a client runs them, and what they encrypt.
import { compileSchema, SerializationError } from '@schemalog/codecs';
import type { SchemaSource } from '@schemalog/formats';
import type { ClientRuntime, Contract, Rule } from '@schemalog/rules';
import { aesGcm, Inspector, Model, readerOf, ruleWarnings, writerOf } from '@schemalog/rules';
import { requireClear, type Target } from '../target';

const line = { type: 'record', name: 'Line', fields: [{ name: 'n', type: 'int' }] };
const source: SchemaSource = {
  type: 'AVRO',
  text: JSON.stringify({
    type: 'record',
    name: 'Order',
    fields: [
      { name: 'id', type: 'long' },
      { name: 'price', type: ['null', 'double'] },
      { name: 'name', type: 'string', 'confluent:tags': ['PII'] },
      { name: 'lines', type: { type: 'array', items: line } },
      { name: 'labels', type: { type: 'map', values: 'string' } },
    ],
  }),
  references: [],
  dependencies: [],
};
const ORDER = { id: 7, price: 2, name: 'Zoë', lines: [{ n: 1 }, { n: 2 }], labels: { a: 'b' } };

const EXPRESSIONS = {
  CEL: [
    'message.id + 1 == 8 && message.id / 2 == 3 || -message.price * 1.5e3 < 2u',
    'size(message.name) == 3 && message.name.lowerAscii().matches("^z(o|a).+$") ? true : b"\\x00" == bytes(r"a")',
    'message.lines.all(line, line.n > 0) && message.lines.map(line, line.n * 2) == [2, 4]',
    'has(message.labels.a) && !("c" in message.labels) && "a@b.c".isEmail() && "::1".isIpv6()',
    'math.greatest(1, message.id, 2.5) == 7 && now - duration("1h") > timestamp("2020-01-01T00:00:00Z")',
    '{"id": int("1"), "price": null, "name": string(message.id), "lines": message.lines.filter(l, l.n > 1), "labels": {}}',
    'name == "name" ; value.substring(1).replace("o", tags[0]) + typeName',
  ],
  JSONATA: [
    'id > 1 and $count(lines[n > 0]) = 2 and $contains(name, /^z(o|a)/i)',
    '$ ~> |$|{"name": $uppercase(name) & "!" & $string(id)}, ["none"]|',
    '$merge([$, {"lines": $map([1..3], function($n) { {"n": $n * 2} })^(>n), "price": $sum(lines.n)}])',
    '($f := function($n)<n:n> { $n <= 1 ? 1 : $n * $f($n - 1) }; $f(id) > $length($join($sort($keys(labels)))))',
    '$formatNumber(price, "#,##0.00") != $fromMillis(0, "[Y]-[M01]") and $exists(**.n) /* Why */',
  ],
};

function under(contract: Contract) {
  const codecs = {
    checking: compileSchema(source).codec(),
    lenient: compileSchema(source, { validate: false }).codec(),
  };
  const cipher = aesGcm(Buffer.alloc(32, 7));
  const runtime: ClientRuntime = {
    place: { topic: 'orders', part: 'value', subject: 'orders-value' },
    keys: () => ({
      forWriting: () => ({ version: 1, cipher }),
      decrypt: (_version, bytes) =>
        cipher.decrypt(bytes) ?? Promise.reject(new Error('The key does not open it.')),
    }),
  };
  const model = new Model(source, contract);
  return {
    model,
    write: writerOf(model, codecs, runtime),
    read: readerOf({ writer: model, migrations: [], codecs: () => codecs }, runtime).read,
  };
}

export const ruleExpression = (language: keyof typeof EXPRESSIONS) => (): Target => ({
  kind: 'text',
  seeds: EXPRESSIONS[language],
  refusals: [SerializationError],
  async run(input, random) {
    const onFields = language === 'CEL' && random.chance(0.3);
    const rule: Rule = {
      name: 'check',
      kind: random.pick(['CONDITION', 'TRANSFORM'] as const),
      mode: 'WRITE',
      expr: String(input),
      ...(onFields ? { type: 'CEL_FIELD', tags: ['PII'] } : { type: language }),
    };
    const contract = { ruleSet: { domainRules: [rule] } };
    for (const { description } of ruleWarnings({ source, contract })) requireClear(description);
    await under(contract).write(ORDER);
  },
});

/** As a gate inspects it without the keys, and as a consumer opens it. */
export async function encryptedPayload(): Promise<Target> {
  const params = { 'encrypt.kek.name': 'k', 'encrypt.dek.expiry.days': '30' };
  const rule = { name: 'seal', kind: 'TRANSFORM', mode: 'WRITEREAD', params } as const;
  const contracts = [
    under({ ruleSet: { domainRules: [{ ...rule, type: 'ENCRYPT', tags: ['PII'] }] } }),
    under({ ruleSet: { encodingRules: [{ ...rule, type: 'ENCRYPT_PAYLOAD' }] } }),
  ].map((each) => ({
    ...each,
    inspector: new Inspector(each.model, { codecOptions: {}, skippedTypes: [] }),
  }));
  return {
    kind: 'bytes',
    seeds: await Promise.all(contracts.map(async ({ write }) => write(ORDER))),
    refusals: [SerializationError],
    async run(input, random) {
      const { inspector, read } = random.pick(contracts);
      await (random.chance(0.5) ? inspector.inspect(input) : read(input));
    },
  };
}
