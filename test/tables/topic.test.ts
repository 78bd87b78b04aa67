import { ExactNumber, Serializer } from '@schemalog/client';
import { TopicWriter } from '@schemalog/kafka';
import { readTable } from '@schemalog/tables';
import { proto, record } from '../cli/cli';
import { newTopic } from '../support/kafka';
import { describeWithKafka } from '../support/services';
import { useTables } from './support';

describeWithKafka('a topic as a table', (brokers) => {
  const { client, run, newTable, rowsOf } = useTables();

  async function topicWith(schema, schemaType = 'AVRO', partitions = 1) {
    const topic = await newTopic(brokers, { partitions, settings: { 'cleanup.policy': 'delete' } });
    const subject = `${topic}-value`;
    const text = (given) => (typeof given === 'string' ? given : JSON.stringify(given));
    await client().register(subject, { schema: text(schema), schemaType });
    const parameters = { 'kafka.topic': topic, 'kafka.bootstrap.servers': brokers.join() };
    const { name } = await newTable(
      {},
      {},
      { format: 'kafka', columns: undefined, storage: undefined, schema: { subject }, parameters },
    );

    /** A buffer and null are sent as they are. */
    async function send(...values) {
      const serializer = new Serializer({ registry: client(), schema: { schema: text(schema), schemaType } });
      const writer = await TopicWriter.open({ brokers }, topic);
      const records = [];
      for (const [at, value] of values.entries()) {
        const bytes =
          value === null || Buffer.isBuffer(value) ? value : await serializer.serialize(topic, value);
        records.push({ key: Buffer.from(`k${at}`), value: bytes, headers: [] });
      }
      await writer.write(records).finally(() => writer.close());
    }
    return { name, topic, subject, send };
  }

  const facts = (offset) => ({
    __key: Buffer.from(`k${offset}`),
    __partition: 0,
    __offset: BigInt(offset),
    __timestamp: expect.any(BigInt),
  });

  test('has Avro records, tombstones, and defaults for fields that came later', async () => {
    const logical = (type, logicalType, rest = {}) => ({ type, logicalType, ...rest });
    const order = record('Order', {
      id: 'long',
      price: logical('bytes', 'decimal', { precision: 6, scale: 2 }),
      at: logical('long', 'timestamp-micros'),
      opens: logical('int', 'time-millis'),
      local: logical('long', 'local-timestamp-millis'),
      event: ['null', record('Paid', { n: 'int' }), record('Refunded', { n: 'int' })],
    });
    const { name, subject, send } = await topicWith(order);
    await send(
      { id: 2n ** 62n, price: '1.5', at: 1, opens: 1001, local: -5, event: { Refunded: { n: 3 } } },
      null,
    );
    const fields = [...order.fields, { name: 'Currency', type: 'string', default: 'EUR' }];
    await client().register(subject, { schema: JSON.stringify({ ...order, fields }) });
    const [first, tombstone] = await rowsOf(name);
    expect(first).toEqual({
      id: 2n ** 62n,
      price: '1.50',
      at: '1970-01-01 00:00:00.000001',
      opens: 1001,
      local: -5n,
      event: { tag: 1, value: { n: 3 } },
      currency: 'EUR',
      ...facts(0),
    });
    expect(tombstone).toMatchObject({ id: null, currency: null, ...facts(1) });
  });

  test('has Protobuf records', async () => {
    const imports = ['timestamp', 'wrappers']
      .map((name) => `import "google/protobuf/${name}.proto";`)
      .join('');
    const fields = `uint64 order_id = 1 [json_name = "other"]; google.protobuf.Timestamp at = 2;
      google.protobuf.Int32Value count = 3; map<int32, bytes> parts = 4; float share = 5; string unset = 6;`;
    const { name, send } = await topicWith(proto(`${imports} message Order { ${fields} }`), 'PROTOBUF');
    await send({
      orderId: 2n ** 64n - 1n,
      at: { seconds: 1, nanos: 5 },
      count: { value: 2 },
      parts: { 7: Buffer.of(255) },
      share: 0.1,
    });
    expect(await rowsOf(name)).toEqual([
      {
        order_id: '18446744073709551615',
        at: '1970-01-01 00:00:01.000000005',
        count: 2,
        parts: new Map([[7, Buffer.of(255)]]),
        share: 0.1,
        unset: '',
        ...facts(0),
      },
    ]);
  });

  test('has JSON records', async () => {
    const properties = {
      orderId: { type: 'integer' },
      at: { type: 'string', format: 'date-time' },
      extra: {},
    };
    const { name, send } = await topicWith({ type: 'object', properties }, 'JSON');
    await send({ orderId: 2n ** 60n + 1n, at: '2026-01-01T02:00:00+02:00', extra: { a: [1] }, other: true });
    expect(await rowsOf(name)).toEqual([
      { orderid: 2n ** 60n + 1n, at: '2026-01-01 00:00:00', extra: '{"a":[1]}', ...facts(0) },
    ]);
  });

  test.each([
    ['JSON', { type: 'object', properties: { v: {} } }, [{ v: '1' }, { v: 1 }]],
    [
      'PROTOBUF',
      proto('import "google/protobuf/struct.proto"; message M { google.protobuf.Value v = 1; }'),
      [{ v: { stringValue: '1' } }, { v: { numberValue: 1 } }],
    ],
  ])('keeps a string apart from other JSON in a %s field of any type', async (type, schema, values) => {
    const { name, send } = await topicWith(schema, type);
    await send(...values);
    expect(await rowsOf(name, { columns: ['v'] })).toEqual([{ v: '"1"' }, { v: '1' }]);
  });

  test('keeps every value of a JSON record, or names its field', async () => {
    const schema = { type: 'object', properties: { n: { type: 'number' } } };
    const { name, topic, subject, send } = await topicWith(schema, 'JSON');
    const serializer = new Serializer({ registry: client() });
    const frame = (await serializer.serialize(topic, {})).subarray(0, 5);
    const twice = Buffer.concat([frame, Buffer.from('{"n":1,"n":2}')]);
    await send({ n: 0.1 }, { n: new ExactNumber('12345678901234567.89') }, twice);
    const faults = [];
    const onSkip = ({ message }) => faults.push(message);
    expect(await rowsOf(name, { onSkip, columns: ['n'] })).toEqual([{ n: 0.1 }]);
    expect(faults).toEqual([
      expect.stringContaining('offset 1, column n: expected a number that a double can hold'),
      expect.stringMatching(/offset 2.* the key "n" twice/),
    ]);
    const parameters = { 'kafka.topic': topic, 'kafka.bootstrap.servers': brokers.join() };
    for (const type of ['decimal(19,2)', 'string']) {
      const exact = await newTable({ n: type }, {}, { format: 'kafka', storage: undefined, parameters });
      expect((await rowsOf(exact.name, { onSkip }))[1].n).toBe('12345678901234567.89');
    }
    const produced = await run(['produce', topic, '--brokers', brokers.join(), '--subject', subject], {
      stdin: '{"n":1,"n":2}',
    });
    expect(produced).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('the key "n" twice') });
  });

  test('ends at what every partition held when the reading began', async () => {
    const { name, send } = await topicWith(record('Count', { n: 'int' }), 'AVRO', 3);
    const values = Array.from({ length: 30 }, (_, n) => ({ n }));
    await send(...values);
    const rows = [];
    for await (const row of readTable(name, { registry: client() }))
      if (rows.push(row) === 1) await send(...values);
    expect(rows.map(({ n }) => ({ n })).sort((a, b) => a.n - b.n)).toEqual(values);
    expect(new Set(rows.map((row) => row.__partition)).size).toBe(3);
  });

  test('is filtered by the command, which names a bad record and does not write to it', async () => {
    const { name, topic, send } = await topicWith(record('Count', { n: 'int' }));
    await send({ n: 5 }, { n: 6 });
    const args = ['table', 'read', name, '--filter', '__offset > 0', '--columns', 'n,__key'];
    expect((await run(args)).stdout).toBe('{"n":6,"__key":"azE="}\n');
    await send(Buffer.from('plain text'));
    expect(await run(args)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`topic ${topic}, partition 0, offset 2: `),
    });
    expect((await run(['table', 'write', name], { stdin: '{"n":1}' })).stderr).toContain('schemalog produce');
  });
});
