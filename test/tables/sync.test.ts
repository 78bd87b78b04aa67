import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { localPathOf } from '@schemalog/catalog';
import { writeFrame } from '@schemalog/client';
import { createTopic } from '@schemalog/kafka';
import { syncTable, waitForTable } from '@schemalog/tables';
import { freePort } from '../../scripts/src/services';
import { runAs, secured } from '../access/support';
import { proto, record } from '../cli/cli';
import { passwordOf } from '../security/logins';
import { launch } from '../operations/processes';
import { administer, deleteTopic, newTopic, readAll, withPartition } from '../support/kafka';
import { eventually, onFile, schemalogBin, scratchDirectory, startRegistry } from '../support/registry';
import { describeWithKafka } from '../support/services';
import { until } from '../support/waiting';
import { lakeAt, range } from './iceberg-support';
import type { Lake } from './iceberg-support';

jest.setTimeout(180_000);

describeWithKafka('table sync', (brokers) => {
  let lake: Lake;
  let url: string;
  beforeAll(async () => {
    ({ url } = await startRegistry({ ...onFile(), 'schemalog.warehouse.dir': scratchDirectory() }));
    lake = lakeAt([url], brokers);
  });
  afterAll(() => lake.client.close());

  const EVENT = record('Event', { id: 'long' });
  const events = (count: number, from = 0) => range(count, from).map((id) => ({ id }));
  const sync = (name: string, options = {}) =>
    syncTable(name, { registry: lake.client, once: true, ...options });
  const logical = (type, logicalType, rest = {}) => ({ type, logicalType, ...rest });
  const facts = (offset: number) => ({
    __key: Buffer.from(`k${offset}`),
    __partition: 0,
    __offset: BigInt(offset),
    __timestamp: expect.stringMatching(/^20.*Z$/),
  });

  test("copies Avro's types and tombstones, with each record's place", async () => {
    const { name, send } = await lake.newStream(
      record('Order', {
        id: 'long',
        price: logical('bytes', 'decimal', { precision: 6, scale: 2 }),
        at: logical('long', 'timestamp-millis'),
        day: ['null', logical('int', 'date')],
        ratio: 'float',
        state: { type: 'enum', name: 'State', symbols: ['NEW', 'PAID'] },
        lines: {
          type: 'array',
          items: record('Line', { Sku: 'string', tags: { type: 'map', values: 'bytes' } }),
        },
        either: ['null', 'int', 'string'],
      }),
    );
    const lines = [{ Sku: 'tea', tags: { a: Buffer.of(1) } }];
    await send([
      {
        id: 2n ** 62n,
        price: '-1.5',
        at: -1,
        day: '2026-01-31',
        ratio: 0.1,
        state: 'PAID',
        lines,
        either: 'x',
      },
      null,
    ]);
    expect(await lake.run(['table', 'sync', name, '--once'])).toEqual({
      exitCode: 0,
      stdout: `Copied 2 records to ${name}.\n`,
      stderr: '',
    });
    const [order, tombstone] = await lake.rowsOf(name);
    expect({ ...order, either: Object.values(order.either) }).toEqual({
      id: 2n ** 62n,
      price: '-1.50',
      at: '1969-12-31 23:59:59.999Z',
      day: '2026-01-31',
      ratio: 0.1,
      state: 'PAID',
      lines: [{ Sku: 'tea', tags: new Map([['a', Buffer.of(1)]]) }],
      either: [null, 'x'],
      ...facts(0),
    });
    expect(tombstone).toMatchObject({ id: null, lines: null, ...facts(1) });
    expect(await sync(name)).toMatchObject({ rows: 0, commits: 0 });
  });

  test('follows Protobuf by its numbers, and JSON by its names', async () => {
    const imports = 'import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";';
    const message = (fields: string) =>
      proto(
        `${imports} message M { ${fields} uint64 big = 3; google.protobuf.Timestamp at = 4; google.protobuf.Duration took = 5; map<int32, bool> seen = 6; }`,
      );
    const binary = await lake.newStream(message('string first = 1; string second = 2;'), {
      schemaType: 'PROTOBUF',
    });
    const times = { at: { seconds: 1, nanos: 2000 }, took: { seconds: -1, nanos: -500_000_000 } };
    await binary.send([{ first: '1', second: '2', big: 2n ** 64n - 1n, seen: { 7: true }, ...times }]);
    await binary.evolve(message('string second = 1; string first = 2;'));
    await binary.send([{ second: 'one' }]);
    await sync(binary.name);
    expect(await lake.rowsOf(binary.name)).toMatchObject([
      {
        second: '1',
        first: '2',
        big: '18446744073709551615',
        at: '1970-01-01 00:00:01.000002Z',
        took: -1_500_000n,
        seen: new Map([[7, true]]),
      },
      { second: 'one', first: '', big: '0', at: null },
    ]);

    const properties = { Id: { type: 'integer' }, at: { type: 'string', format: 'date-time' }, any: {} };
    const text = await lake.newStream({ type: 'object', properties }, { schemaType: 'JSON' });
    await text.send([{ Id: 2n ** 60n, at: '2026-01-01T02:00:00+02:00', any: { a: [1] } }]);
    await sync(text.name);
    expect(await lake.rowsOf(text.name)).toEqual([
      { id: 2n ** 60n, at: '2026-01-01 00:00:00Z', any: '{"a":[1]}', ...facts(0) },
    ]);
  });

  test('keeps a string apart from other JSON where a property may be either', async () => {
    const properties = { any: {}, list: { type: 'array', items: { type: ['string', 'integer'] } } };
    const { name, send } = await lake.newStream({ type: 'object', properties }, { schemaType: 'JSON' });
    await send([{ any: '1', list: ['1', 1] }, { any: 1 }, { any: 'true' }, { any: true }]);
    await sync(name);
    expect(await lake.rowsOf(name)).toMatchObject([
      { any: '"1"', list: ['"1"', '1'] },
      { any: '1' },
      { any: '"true"' },
      { any: 'true' },
    ]);
  });

  test('never mixes plain strings and JSON in a column', async () => {
    const holding = (v) => ({ type: 'object', properties: { s: { type: 'object', properties: { v } } } });
    const { name, topic, send, evolve } = await lake.newStream(holding({ type: 'string' }), {
      schemaType: 'JSON',
    });
    await send([{ s: { v: '1' } }]);
    await evolve(holding({ type: ['string', 'integer'] }));
    await send([{ s: { v: 1 } }]);
    await expect(sync(name)).rejects.toThrow("'s.v' is JSON of any type, and its column holds plain strings");
    const { schema, parameters } = await lake.client.catalog.getTable(name);
    expect(schema.problem).toContain("'s.v' changes between a plain string and JSON");

    await lake.sql(`CREATE TABLE ${name}_new FROM SUBJECT '${topic}-value' STORED BY ICEBERG TBLPROPERTIES
      ('kafka.topic' = '${topic}', 'kafka.bootstrap.servers' = '${parameters['kafka.bootstrap.servers']}')`);
    await sync(`${name}_new`);
    expect(await lake.rowsOf(`${name}_new`)).toMatchObject([{ s: { v: '"1"' } }, { s: { v: '1' } }]);
  });

  test('counts the JSON properties that it leaves out, and names each once', async () => {
    const object = (properties) => ({ type: 'object', properties });
    const schema = object({ id: { type: 'integer' }, inner: object({ a: { type: 'integer' } }) });
    const { name, send } = await lake.newStream(schema, { schemaType: 'JSON' });
    await send([{ id: 0, extra: 1 }, { id: 1, extra: 2, inner: { a: 1, deep: 3 } }, { id: 2 }]);
    const onWarning = jest.fn();
    expect(await sync(name, { onWarning })).toMatchObject({ rows: 3, leftOut: 3 });
    expect(onWarning.mock.calls).toEqual([
      [expect.stringContaining('extra')],
      [expect.stringContaining('deep')],
    ]);
  });

  test('takes up a renamed and an added field while it runs, and serves metrics', async () => {
    const { name, send, encode, evolve } = await lake.newStream(
      record('Event', { id: 'int', old: 'string' }),
    );
    const port = await freePort();
    const args = [
      'table',
      'sync',
      name,
      '--url',
      url,
      '--commit-interval',
      '0',
      '--metrics',
      `127.0.0.1:${port}`,
    ];
    const running = launch(process.execPath, [schemalogBin, ...args]);
    const late = await encode({ id: 2, old: 'c' });
    await send([{ id: 0, old: 'a' }]);
    await eventually(async () => expect(await lake.idsOf(name)).toEqual([0]));
    const fields = [
      { name: 'new', type: 'string', aliases: ['old'] },
      { name: 'id', type: 'long' },
      { name: 'more', type: 'int', default: 0 },
    ];
    await evolve({ type: 'record', name: 'Event', fields });
    await send([{ id: 1, new: 'b', more: 5 }, late]);
    await eventually(async () =>
      expect(await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).toContain(
        `schemalog_sync_rows_total{table="${name}"} 3`,
      ),
    );
    expect(await running.stop()).toBe(0);
    expect((await lake.rowsOf(name, { columns: ['id', 'new', 'more'] })).map(Object.values)).toEqual([
      [0n, 'a', null],
      [1n, 'b', 5],
      [2n, 'c', null],
    ]);
  });

  test('three at a time, with answers to commits lost and commits dropped, copy each record once', async () => {
    const { name, send } = await lake.newStream(EVENT, { partitions: 3 });
    let commits = 0;
    const proxy = createServer(async (request, response) => {
      const { method, headers } = request;
      const body = method === 'POST' ? Buffer.concat(await request.toArray()) : undefined;
      const fate = body && request.url.startsWith('/iceberg') ? commits++ % 3 : 2;
      const answer =
        fate === 1
          ? undefined
          : await fetch(url + request.url, {
              method,
              body,
              headers: { 'content-type': headers['content-type'] ?? '' },
            });
      if (fate === 2) response.writeHead(answer.status).end(await answer.text());
      else response.destroy();
    });
    await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
    const stop = new AbortController();
    const options = {
      registry: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
      once: false,
      commitIntervalMs: 0,
      signal: stop.signal,
    };
    const running = Promise.all(range(3).map(() => sync(name, options)));
    try {
      for (const round of range(4)) {
        await send(events(50, 50 * round));
        await until(async () => (await lake.idsOf(name)).length >= 50 * (round + 1));
      }
    } finally {
      stop.abort();
      await running.finally(() => proxy.close().closeAllConnections());
    }
    expect((await running).reduce((sum, { rows }) => sum + rows, 0)).toBe(200);
    expect(await lake.idsOf(name)).toEqual(range(200));
  });

  test('goes on rightly after a rollback, and after its snapshots have expired', async () => {
    const { name, send } = await lake.newStream(EVENT);
    const setMain = (snapshot) =>
      lake.update(name, {
        action: 'set-snapshot-ref',
        'ref-name': 'main',
        type: 'branch',
        'snapshot-id': snapshot['snapshot-id'],
      });
    const syncMore = async (from: number) => {
      await send(events(2, from));
      await sync(name);
      return lake.snapshotOf(name);
    };
    const first = await syncMore(0);
    await syncMore(2);
    await setMain(first);
    await syncMore(4);
    expect(await lake.idsOf(name)).toEqual(range(6));

    const expired = (await lake.metadataOf(name)).snapshots.map((snapshot) => snapshot['snapshot-id']);
    await lake.write(name, await lake.rowsOf(name), { mode: 'overwrite' });
    const compacted = await lake.snapshotOf(name);
    await lake.update(name, { action: 'remove-snapshots', 'snapshot-ids': expired });
    await syncMore(6);
    expect(await lake.idsOf(name)).toEqual(range(8));

    await setMain(compacted);
    await expect(sync(name)).rejects.toThrow('was rolled back to before its last sync');
  });

  test('commits up to a bad record and stops, or sets it aside', async () => {
    const { name, topic, id, send } = await lake.newStream(EVENT);
    const foreign = await lake.client.register('other', {
      schema: JSON.stringify(record('Other', { x: 'int' })),
    });
    const bad = [
      Buffer.from('{}'),
      writeFrame({ id }),
      writeFrame({ id: 999_999 }),
      Buffer.concat([writeFrame({ id: foreign.id }), Buffer.of(0)]),
    ];
    await send([{ id: 0 }, ...bad, { id: 1 }]);
    const stopped = await lake.run(['table', 'sync', name, '--once']);
    expect(stopped).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`topic ${topic}, partition 0, offset 1: `),
    });
    expect(await lake.idsOf(name)).toEqual([0]);

    const deadLetterTopic = await newTopic(brokers);
    expect(await sync(name, { deadLetterTopic })).toMatchObject({ rows: 1, deadLetters: 4 });
    const letters = await withPartition(brokers, deadLetterTopic, readAll);
    expect(letters.map(({ value }) => value)).toEqual(bad);
    expect(
      Object.fromEntries(letters[3].headers.map(({ key, value }) => [key, String(value)])),
    ).toMatchObject({
      'schemalog.sync.offset': '4',
      'schemalog.sync.error': expect.stringContaining('no column for'),
    });
  });

  test('reports what retention took, and refuses a topic that was created anew', async () => {
    const { name, topic, send } = await lake.newStream(EVENT);
    await send(events(1));
    await sync(name);
    await send(events(4, 1));
    await administer(brokers, async (admin) => {
      await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '3' }] });
    });
    expect(await lake.run(['table', 'sync', name, '--once'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`Offsets 1 to 2 of ${topic}, partition 0, were removed`),
    });

    await deleteTopic(brokers, topic);
    await eventually(() =>
      createTopic({ brokers }, { name: topic, partitions: 1, replicationFactor: 1, settings: {} }),
    );
    await eventually(() => send(events(6, 10)));
    await expect(sync(name)).rejects.toThrow('was copied from another topic');
    await sync(name, { newTopic: true });
    await sync(name, { newTopic: true });
    expect(await lake.idsOf(name)).toEqual([0, 3, 4, ...range(6, 10)]);
  });

  test('leaves the table as it was while the storage refuses, and then goes on', async () => {
    const { name, send } = await lake.newStream(EVENT);
    await send(events(1));
    await sync(name);
    await send(events(1, 1));
    const list = localPathOf((await lake.snapshotOf(name))['manifest-list']);
    const data = `${localPathOf((await lake.metadataOf(name)).location)}/data`;
    renameSync(data, `${list}.aside`);
    writeFileSync(data, '');
    const onWarning = jest.fn(() => {
      rmSync(data);
      renameSync(`${list}.aside`, data);
    });
    expect(await sync(name, { onWarning })).toMatchObject({ rows: 1, failures: 1 });
    expect(await lake.idsOf(name)).toEqual([0, 1]);
  });

  test('marks the partitions whose time has passed, with or without rows', async () => {
    const schema = record('Event', { id: 'long', at: logical('long', 'timestamp-millis') });
    const { name, send } = await lake.newStream(schema, { clauses: 'PARTITIONED BY (year(at))' });
    const year = new Date().getUTCFullYear();
    const marked = async () =>
      (await lake.client.catalog.listMarks(name))
        .map(({ spec }) => Number(spec.at_year) - year)
        .sort((a, b) => a - b);
    await send([-9, -2, 2].map((ago) => ({ id: ago, at: Date.UTC(year + ago, 5) })));
    await sync(name, { latenessMs: Date.now() - Date.UTC(year - 3, 5) });
    expect(await marked()).toEqual([-9]);
    await sync(name, { latenessMs: Date.now() - Date.UTC(year - 1, 5) });
    expect(await marked()).toEqual([-9, -3, -2]);
    const options = { registry: lake.client, complete: true, timeoutMs: 0 };
    expect(await waitForTable(name, { at_year: year - 3 }, options)).toBe(`at_year=${year - 3}`);
  });

  test('runs no rule, so an encrypted field stays as it was sent', async () => {
    const schema = {
      type: 'record',
      name: 'Person',
      fields: [{ name: 'ssn', type: 'string', 'confluent:tags': ['PII'] }],
    };
    const params = {
      'encrypt.kek.name': 'people',
      'encrypt.kms.type': 'local-kms',
      'encrypt.kms.key.id': 'k',
    };
    const ruleSet = {
      domainRules: [
        { name: 'hide', kind: 'TRANSFORM', type: 'ENCRYPT', mode: 'WRITEREAD', tags: ['PII'], params },
      ],
    };
    const { name, id, send } = await lake.newStream(schema, { ruleSet });
    await send([Buffer.concat([writeFrame({ id }), Buffer.from('\x08AQID')])]);
    await sync(name);
    expect(await lake.rowsOf(name)).toMatchObject([{ ssn: 'AQID' }]);
  });

  const setProperty = (name: string, key: string, value: string) =>
    lake.sql(`ALTER TABLE ${name} SET TBLPROPERTIES ('${key}' = '${value}')`);
  const framed = (id: number, payload: Buffer) => Buffer.concat([Buffer.of(0, 0, 0, 0, id), payload]);

  test('cuts nanoseconds in each format once the table has the property that the error names', async () => {
    const text = '1969-12-31T23:59:59.999999999Z';
    const imports = 'import "google/protobuf/timestamp.proto";';
    const streams = [
      // The long -1.
      ['AVRO', record('R', { at: logical('long', 'timestamp-nanos') }), Buffer.of(1)],
      [
        'PROTOBUF',
        proto(`${imports} message M { google.protobuf.Timestamp at = 1; }`),
        { at: { seconds: -1, nanos: 999_999_999 } },
      ],
      ['JSON', { type: 'object', properties: { at: { type: 'string', format: 'date-time' } } }, { at: text }],
    ] as const;
    for (const [schemaType, schema, value] of streams) {
      const { name, id, send } = await lake.newStream(schema, { schemaType });
      await send([Buffer.isBuffer(value) ? framed(id, value) : value]);
      await expect(sync(name)).rejects.toThrow("('schemalog.cut.nanos' = 'true')");
      await setProperty(name, 'schemalog.cut.nanos', 'true');
      await sync(name);
      await lake.write(name, [{ at: text }], { mode: 'append' });
      expect(await lake.rowsOf(name, { columns: ['at'] })).toEqual(
        Array(2).fill({ at: '1969-12-31 23:59:59.999999Z' }),
      );
    }
  });

  test("keeps the meaning of Avro's times when their unit changes, and of a branch that is widened", async () => {
    const version = (unit: string, whole: string) =>
      record('R', {
        at: logical('long', `local-timestamp-${unit}`),
        opens: logical(whole, `time-${unit}`),
        either: [whole, 'string'],
      });
    const { name, id, send, evolve } = await lake.newStream(version('millis', 'int'));
    await send([framed(id, Buffer.of(2, 2, 0, 14))]);
    await sync(name);
    const thousand = [0xd0, 0x0f];
    await send([framed(await evolve(version('micros', 'long')), Buffer.of(...thousand, ...thousand, 0, 14))]);
    await sync(name);
    expect(await lake.rowsOf(name, { columns: ['at', 'opens', 'either'] })).toEqual(
      Array(2).fill({
        at: '1970-01-01 00:00:00.001',
        opens: 1000n,
        either: { long: 7n, string: null },
      }),
    );
  });

  test('does not take a JSON property for one of another case', async () => {
    const object = (properties: object) => ({ type: 'object', properties });
    const whole = { type: 'integer' };
    const { name, send } = await lake.newStream(object({ id: whole, inner: object({ Key: whole }) }), {
      schemaType: 'JSON',
    });
    await send([
      { ID: 7, inner: { key: 8 } },
      { id: 1, ID: 7, inner: { Key: 2, KEY: 8 } },
    ]);
    expect(await sync(name)).toMatchObject({ leftOut: 4 });
    expect(await lake.rowsOf(name)).toMatchObject([
      { id: null, inner: { Key: null } },
      { id: 1n, inner: { Key: 2n } },
    ]);
  });

  test('goes past a version that the table cannot hold once the table lists it', async () => {
    const { name, topic, send, evolve } = await lake.newStream(EVENT);
    await lake.client.request({
      method: 'PUT',
      path: `/config/${topic}-value`,
      body: { compatibility: 'NONE' },
    });
    await evolve(record('Event', { id: 'string' }));
    await send([{ id: 'one' }]);
    await evolve(EVENT);
    await send(events(1, 2));
    const deadLetterTopic = await newTopic(brokers);
    await expect(sync(name, { deadLetterTopic })).rejects.toThrow("('schemalog.dead.letter.versions' = '2')");
    await setProperty(name, 'schemalog.dead.letter.versions', '2');
    expect(await sync(name, { deadLetterTopic })).toMatchObject({ rows: 1, deadLetters: 1 });
    expect(await lake.idsOf(name)).toEqual([2]);
  });

  test('makes no dead letters of records whose subject it may not read', async () => {
    const node = await startRegistry({
      ...onFile(),
      ...secured(['app']),
      'schemalog.warehouse.dir': scratchDirectory(),
    });
    const own = lakeAt([node.url.replace('//', `//root:${passwordOf('root')}@`)], brokers);
    const { name, topic, send } = await own.newStream(EVENT);
    await send(events(1));
    const grant = (action: string, on: string) =>
      own.run(['access', 'grant', action, '--to-user', 'app', '--allow', action, '--on', on]);
    const args = ['table', 'sync', name, '--once', '--dead-letter-topic', await newTopic(brokers)];
    await grant('write', `:.catalog:default.${name}`);
    expect(await runAs(node, 'app', args)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`read permission on subject '${topic}-value'`),
    });
    await grant('read', `${topic}-value`);
    expect(await runAs(node, 'app', args)).toMatchObject({ exitCode: 0 });
    expect(await own.idsOf(name)).toEqual([0]);
    own.client.close();
  });
});
