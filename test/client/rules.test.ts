import { Deserializer, RegistryClient, Serializer } from '@schemalog/client';
import {
  adultsOnly,
  encryption,
  FORMATS,
  payloadEncryption,
  person,
  personSchema,
  registerRenamings,
  SECRET,
} from '../support/contracts';
import { uniqueName } from '../support/kafka';
import { eventually, startRegistry } from '../support/registry';

let url;
let registry;
let topic;
let subject;
beforeAll(async () => ({ url } = await startRegistry()));
beforeEach(() => {
  registry = new RegistryClient({ url, latestTtlMs: 50 });
  topic = uniqueName('rules');
  subject = `${topic}-value`;
});

const write = (value = person, options = {}, headers?) =>
  new Serializer({ registry, ...SECRET, ...options }).serialize(topic, value, headers);
const read = (bytes, options = {}, headers?) =>
  new Deserializer({ registry, ...SECRET, ...options }).deserialize(topic, bytes, headers);
const withRules = (schemaType, ...domainRules) => ({ ...personSchema(schemaType), ruleSet: { domainRules } });
const kekOf = (rule) => rule.params['encrypt.kek.name'];

describe.each(FORMATS)('%s', (schemaType) => {
  test('rules run however the schema is chosen', async () => {
    const schema = withRules(schemaType, adultsOnly, encryption());
    const { id } = await registry.register(subject, schema);
    const ways = [
      {},
      { id },
      { version: 1 },
      { schema },
      { schema: personSchema(schemaType) },
      { schema, autoRegister: false },
      { idLocation: 'header' },
    ];
    for (const options of ways) {
      const headers = {};
      const bytes = await write(person, options, headers);
      expect(bytes.includes(person.card)).toBe(false);
      expect(await read(bytes, {}, headers)).toEqual(person);
      await expect(write({ ...person, age: 3 }, options, {})).rejects.toMatchObject({
        name: 'RuleError',
        rule: 'adult',
      });
    }
    await expect(write(person, { schema, registry: undefined })).rejects.toThrow(
      'encryption needs a registry',
    );
  });

  test('migrates to the latest version, a numbered one, or one with given metadata', async () => {
    const forms = await registerRenamings(registry, subject, schemaType, [encryption()]);
    const [first, last] = [await write(forms[0], { version: 1 }), await write(forms[2])];
    await registry.deleteVersion(subject, 2);
    expect(await read(first)).toEqual(forms[0]);
    expect(await read(first, { readerVersion: 'latest' })).toEqual(forms[2]);
    expect(await read(last, { readerVersion: 1 })).toEqual(forms[0]);
    expect(await read(last, { readerVersion: { metadata: { major: '1' } } })).toEqual(forms[0]);
    await registry.deleteVersion(subject, 2, { permanent: true });
    await expect(read(first, { readerVersion: 3 })).rejects.toThrow('deleted permanently');
  });

  test("the writer's rules decrypt, whatever the reader's version says", async () => {
    await registry.setConfig(subject, { compatibilityLevel: 'NONE' });
    const records = [];
    for (const schema of [
      personSchema(schemaType),
      withRules(schemaType, encryption()),
      withRules(schemaType, adultsOnly),
    ]) {
      records.push(await write(person, { schema }));
    }
    const readers = [1, 2, 3].map((readerVersion) => ({ readerVersion }));
    for (const options of [...readers, { readerSchema: personSchema(schemaType, { tagged: false }) }]) {
      for (const bytes of records) expect(await read(bytes, options)).toEqual(person);
    }
  });

  test('a reader without the key gets an error, unless the rule says otherwise', async () => {
    const strict = [
      withRules(schemaType, encryption()),
      { ...personSchema(schemaType), ruleSet: { encodingRules: [payloadEncryption()] } },
    ];
    for (const schema of strict) {
      const bytes = await write(person, { schema });
      await expect(read(bytes, { ruleConfig: {} })).rejects.toThrow('set LOCAL_SECRET');
      await expect(read(bytes, { ruleConfig: { secret: 'a guess' } })).rejects.toThrow(
        'the secret is not the one',
      );
    }
    const bytes = await write(person, {
      schema: withRules(schemaType, encryption({}, { onFailure: 'ERROR,NONE' })),
    });
    expect(await read(bytes, { ruleConfig: {} })).toEqual({
      ...person,
      card: expect.stringMatching(/^[\w+/]{50}==$/),
    });
    await expect(write(person, { ruleConfig: {} })).rejects.toThrow('set LOCAL_SECRET');
  });
});

describe.each(['AVRO', 'PROTOBUF'])('a migration of %s', (schemaType) => {
  /** Each field is a list of its names, the newest first. */
  function version(fields: string[][], expr?: string) {
    const avro = fields.map(([name, ...aliases]) => ({ name, aliases, type: 'string', default: '' }));
    const proto = fields.map(([name], at) => `string ${name} = ${at + 1};`).join(' ');
    const schema =
      schemaType === 'AVRO'
        ? JSON.stringify({ type: 'record', name: 'Box', fields: avro })
        : `syntax = "proto3"; message Box { ${proto} }`;
    const migrationRules = [{ name: 'move', mode: 'UPGRADE', type: 'JSONATA', expr }];
    return { schemaType, schema, ruleSet: { migrationRules: expr ? migrationRules : [] } };
  }
  async function migrated(...versions) {
    const bytes = await write({ size: 'L', tint: 'red' }, { schema: version([['size'], ['tint']]) });
    for (const each of versions) await registry.register(subject, each);
    return read(bytes, { readerVersion: 'latest' });
  }
  const move = (to: string) => `$merge([$, {"${to}": size}])`;

  test('drops a key that a version had, and refuses one that none has', async () => {
    expect(await migrated(version([['height'], ['tint']], move('height')))).toEqual({
      height: 'L',
      tint: 'red',
    });
    await expect(migrated(version([['depth'], ['tint']], move('dpeth')))).rejects.toThrow(/"move".*dpeth/);
  });

  test('follows a rename without rules, before a rule and after it', async () => {
    const values = await migrated(
      version([['size'], ['hue', 'tint']]),
      version([['height'], ['hue']], move('height')),
      version([['length', 'height'], ['hue']]),
    );
    expect(values).toEqual({ length: 'L', hue: 'red' });
  });

  test('follows a rename in a version that inherits the rules', async () => {
    const heir = {
      ...version([
        ['length', 'height'],
        ['hue', 'tint'],
      ]),
      ruleSet: undefined,
    };
    const values = await migrated(version([['height'], ['tint']], move('height')), heir);
    expect((await registry.getVersion(subject)).ruleSet.migrationRules).toHaveLength(1);
    expect(values).toEqual({ length: 'L', hue: 'red' });
  });

  test('runs a repeated rule that names a new field towards that field', async () => {
    const expr = '$exists(height) ? {"depth": height} : {"height": size}';
    const values = await migrated(version([['height']], expr), version([['tint'], ['depth']], expr));
    expect(values).toEqual({ tint: '', depth: 'L' });
  });
});

describe('a migration of Avro', () => {
  const record = (name, ...fields) => ({ type: 'record', name, fields });
  const version = (fields, ruleSet?) => ({ schema: JSON.stringify(record('Box', ...fields)), ruleSet });
  const rule = (mode, expr) => ({ migrationRules: [{ name: 'move', mode, type: 'JSONATA', expr }] });
  const text = (name, ...aliases) => ({ name, aliases, type: 'string', default: '' });

  test('follows the aliases of what its rule leaves alone, at any depth', async () => {
    const fields = (lid, ...names) => [
      { name: 'parts', type: { type: 'array', items: ['null', record('Part', text(...names))] } },
      { name: 'top', type: [{ ...record(lid, text(...names)), aliases: ['Lid'] }, 'Part'] },
      { name: 'named', type: { type: 'map', values: 'Part' } },
    ];
    const box = (lid, part) => ({ parts: [null, part], top: { [lid]: part }, named: { tint: part } });
    const schema = version([text('size'), ...fields('Lid', 'tint')]);
    const bytes = await write({ size: 'L', ...box('Lid', { tint: 'red' }) }, { schema });
    const moved = rule('UPGRADE', '$merge([$, {"height": size & "!"}])');
    await registry.register(
      subject,
      version([text('height', 'size'), ...fields('Cap', 'hue', 'tint')], moved),
    );
    expect(await read(bytes, { readerVersion: 2 })).toEqual({ height: 'L!', ...box('Cap', { hue: 'red' }) });
  });

  test('converts a unit that changes in a version which inherits the rules', async () => {
    const at = (unit) => ({ name: 'at', type: { type: 'long', logicalType: `timestamp-${unit}` } });
    const first = await write({ at: 1000 }, { schema: version([at('millis')]) });
    await registry.register(subject, version([at('millis'), text('note')], rule('UPDOWN', '$')));
    const last = await write({ at: 1_000_000 }, { schema: version([at('micros'), text('note')]) });
    expect(await read(first, { readerVersion: 3 })).toEqual({ at: '1970-01-01T00:00:01.000000Z', note: '' });
    expect(await read(last, { readerVersion: 1 })).toEqual({ at: new Date(1000) });
  });

  test("gives a reader's rules a default that is no UUID", async () => {
    const bytes = await write({ size: 'L' }, { schema: version([text('size')]) });
    const key = { name: 'key', type: { type: 'string', logicalType: 'uuid' }, default: '' };
    const domainRules = [{ name: 'ok', mode: 'READ', kind: 'CONDITION', type: 'CEL', expr: 'true' }];
    await registry.register(subject, version([text('size'), key], { domainRules }));
    expect(await read(bytes, { readerVersion: 2 })).toEqual({ size: 'L', key: '' });
  });
});

test("a header that is passed on from another record does not outvote the record's own id", async () => {
  const headers = { trace: 't' };
  await write(
    person,
    { schema: personSchema('JSON'), idLocation: 'header', subjectStrategy: () => topic },
    headers,
  );
  const bytes = await write(person, { schema: personSchema('AVRO') }, headers);
  expect(await read(bytes, {}, headers)).toEqual(person);
  expect(headers).toEqual({ trace: 't' });
});

describe('a reader version', () => {
  test("resolves Avro where no rule migrates, runs the reader's rules, and follows the latest", async () => {
    const bytes = await write(person, { schema: personSchema('AVRO') });
    const reader = new Deserializer({ registry, readerVersion: 'latest' });
    expect(await reader.deserialize(topic, bytes)).toEqual(person);
    const wider = JSON.parse(personSchema('AVRO').schema);
    wider.fields.push({ name: 'city', type: 'string', default: 'Oslo' });
    const mask = { name: 'mask', mode: 'READ', type: 'CEL_FIELD', tags: ['PII'], expr: 'message.city' };
    await registry.register(subject, { schema: JSON.stringify(wider), ruleSet: { domainRules: [mask] } });
    await eventually(async () =>
      expect(await reader.deserialize(topic, bytes)).toEqual({ ...person, city: 'Oslo', card: 'Oslo' }),
    );
  });

  test('blames the rule whose result does not fit', async () => {
    await registry.setConfig(subject, { compatibilityLevel: 'NONE' });
    const bytes = await write(person, { schema: personSchema('AVRO') });
    const migrationRules = [{ name: 'idle', mode: 'UPGRADE', type: 'JSONATA', expr: '$' }];
    await registry.register(subject, {
      ...personSchema('AVRO', { nameField: 'label' }),
      ruleSet: { migrationRules },
    });
    await expect(read(bytes, { readerVersion: 2 })).rejects.toThrow(/"idle".*field label/);
  });

  test.each([0, '2', {}, null])('cannot be %j', (readerVersion) => {
    expect(() => new Deserializer({ registry, readerVersion })).toThrow('A readerVersion is');
  });
});

describe('keys', () => {
  test('writers that start together agree on one DEK, and readers create nothing', async () => {
    const rule = encryption();
    await registry.register(subject, withRules('AVRO', rule));
    const records = await Promise.all(
      [1, 2, 3, 4].map(() => write(person, { registry: new RegistryClient(url) })),
    );
    await registry.keys.deleteDek(kekOf(rule), subject);
    for (const bytes of records) expect(await read(bytes)).toEqual(person);
    await expect(write()).rejects.toThrow('is deleted');
    await registry.keys.deleteDek(kekOf(rule), subject, { permanent: true });
    await expect(read(records[0])).rejects.toThrow('has no DEK');
    expect(await registry.keys.listDekSubjects(kekOf(rule), { deleted: true })).toEqual([]);
  });

  test('a running writer rotates its DEK, and keeps the old one if it cannot', async () => {
    const rule = encryption({ 'encrypt.dek.expiry.days': '1', 'encrypt.kms.type': 'ours' });
    const flip = jest.fn((bytes) => bytes.map((byte) => ~byte));
    const kms = { ours: { wrap: flip, unwrap: flip } };
    const serializer = new Serializer({ registry, kms, schema: withRules('AVRO', rule) });
    const versionAt = async (days) => {
      const now = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + days * 86_400_000);
      const bytes = await serializer.serialize(topic, person).finally(() => now.mockRestore());
      expect(await read(bytes, { kms })).toEqual(person);
      const { card } = await read(bytes, { ruleOverrides: { ENCRYPT: { disabled: true } } });
      return Buffer.from(card, 'base64').readInt32BE(1);
    };
    expect([await versionAt(0), await versionAt(0.9), await versionAt(1.1)]).toEqual([1, 1, 2]);
    flip.mockRejectedValueOnce(new Error('down'));
    expect(await versionAt(2.2)).toBe(2);
  });

  test('a KEK must be the one that the rule names, in a KMS that is known', async () => {
    const rule = encryption();
    await registry.keys.createKek({ name: kekOf(rule), kmsType: 'local-kms', kmsKeyId: 'other' });
    await expect(write(person, { schema: withRules('AVRO', rule) })).rejects.toThrow(
      'but the rule names local-kms key',
    );
    await expect(
      write(person, { schema: withRules('AVRO', encryption({ 'encrypt.kms.type': 'hsm' })) }),
    ).rejects.toThrow('the KMS hsm');
  });

  test('a reader finds the DEK among the subjects that share a schema', async () => {
    const schema = withRules('AVRO', encryption());
    const records = [
      await write(person, { schema }),
      await write(person, { schema, subjectStrategy: () => uniqueName('other') }),
    ];
    const reader = new Deserializer({ registry, ...SECRET });
    for (const bytes of [...records, ...records]) expect(await reader.deserialize('', bytes)).toEqual(person);
    records[0][records[0].length - 8] ^= 1;
    await expect(reader.deserialize(topic, records[0])).rejects.toThrow('on the field shop.Person.card');
  });

  test('a reader finds the DEK of a subject that is an alias', async () => {
    const alias = uniqueName('people');
    await registry.register(alias, withRules('AVRO', encryption()));
    await registry.setConfig(subject, { alias });
    expect(await read(await write())).toEqual(person);
  });

  test('a version without the encryption that the program asks for is refused', async () => {
    await registry.register(subject, personSchema('AVRO'));
    await expect(write(person, { schema: withRules('AVRO', encryption()), version: 1 })).rejects.toThrow(
      'lacks the rule "pii"',
    );
  });
});

describe('subjects', () => {
  const associate = (name, cluster) =>
    registry.associations.create({
      resourceName: topic,
      resourceNamespace: cluster,
      resourceId: cluster + topic,
      associations: [{ subject: name, associationType: 'value' }],
    });

  test('an association is followed, into another context too, unless a strategy is named', async () => {
    const [here, there] = [uniqueName('here'), `:.${uniqueName('x')}:there`];
    await registry.register(here, personSchema('AVRO'));
    await registry.register(there, withRules('JSON', encryption()));
    await associate(there, 'a');
    expect(await read(await write())).toEqual(person);
    await expect(write(person, { subjectStrategy: 'topic' })).rejects.toMatchObject({ code: 40401 });
    await associate(here, 'b');
    await expect(write()).rejects.toThrow('several subjects');
    expect((await write(person, { clusterId: 'b' })).includes(person.card)).toBe(true);
  });

  test.each(['record', 'topic-record'])(
    'a client whose URL names a context reads its own %s records',
    async (subjectStrategy) => {
      registry = new RegistryClient(`${url}/contexts/.${uniqueName('x')}`);
      for (const schema of [personSchema('AVRO'), withRules('AVRO', encryption())]) {
        expect(await read(await write(person, { schema, subjectStrategy }))).toEqual(person);
      }
    },
  );
});

describe.each(FORMATS)('the check of %s', (schemaType) => {
  const warningsFor = async (body) => {
    const { warnings } = await registry.request({
      method: 'POST',
      path: `/api/v1/subjects/${subject}/check`,
      body,
    });
    return warnings.map(({ type }) => type);
  };

  test('warns of rules that cannot run, and of a tag that an inherited rule loses', async () => {
    const typo = { ...adultsOnly, expr: 'message.aeg >= 18' };
    expect(await warningsFor(withRules(schemaType, typo))).toEqual(['RULE_CANNOT_RUN']);
    await registry.register(subject, withRules(schemaType, adultsOnly, encryption()));
    expect(await warningsFor(personSchema(schemaType))).toEqual([]);
    const untagged = personSchema(schemaType, { tagged: false });
    expect(await warningsFor(untagged)).toEqual(['RULE_TAG_DROPPED']);
    expect(await warningsFor({ ...untagged, propagateSchemaTags: true })).toEqual([]);

    await registry.request({
      method: 'PUT',
      path: `/api/v1/subjects/${subject}/policy`,
      body: { warnings: 'refuse' },
    });
    await expect(registry.register(subject, withRules(schemaType, typo))).rejects.toThrow('has no field aeg');
    await registry.register(subject, withRules(schemaType, { ...adultsOnly, type: 'OURS' }));
  });
});

const CARD_HOLDERS = {
  AVRO: {
    name: 'shop.Card',
    inner: '{"type":"record","name":"shop.Card","fields":[{"name":"code","type":"string"}]}',
    outer:
      '{"type":"record","name":"shop.Order","fields":[{"name":"code","type":"string"},{"name":"card","type":"shop.Card"}]}',
    globs: ['shop.Card.code', 'shop.Card.code'],
  },
  PROTOBUF: {
    name: 'card.proto',
    inner: 'syntax = "proto3"; package shop; message Card { string code = 1; }',
    outer:
      'syntax = "proto3"; package shop; import "card.proto"; message Order { string code = 1; Card card = 2; }',
    globs: ['shop.Card.code', 'shop.Card.code'],
  },
  JSON: {
    name: 'card.json',
    inner: '{"type":"object","properties":{"code":{"type":"string"}}}',
    outer: '{"type":"object","properties":{"code":{"type":"string"},"card":{"$ref":"card.json"}}}',
    globs: ['$.code', '$.card.code'],
  },
};

describe.each(FORMATS)("a referenced subject's metadata in %s", (schemaType) => {
  const {
    name,
    inner,
    outer,
    globs: [innerName, outerName],
  } = CARD_HOLDERS[schemaType];
  const order = { code: 'public', card: { code: 'secret' } };

  test.each([innerName, '**.code'])('leaves no field in the clear by tagging %s', async (glob) => {
    const rule = encryption();
    const tagged = (key) => ({ schemaType, metadata: { tags: { [key]: rule.tags } } });
    await registry.register(`${topic}-card`, { schema: inner, ...tagged(glob) });
    const references = [{ name, subject: `${topic}-card`, version: 1 }];
    const schema = { schemaType, schema: outer, references, ruleSet: { domainRules: [rule] } };
    const fault = `${outerName}, its tag is only in the metadata of the referenced subject ${topic}-card`;
    expect(JSON.stringify(await registry.schemalog.check(subject, schema))).toContain(fault);
    await expect(write(order, { schema })).rejects.toMatchObject({ name: 'RuleError', field: outerName });

    const mended = { ...schema, ...tagged(outerName) };
    expect(JSON.stringify(await registry.schemalog.check(subject, mended))).not.toContain('RULE_CANNOT_RUN');
    const bytes = await write(order, { schema: mended });
    expect([bytes.includes('public'), bytes.includes('secret')]).toEqual([true, false]);
    expect(await read(bytes)).toEqual(order);
  });
});
