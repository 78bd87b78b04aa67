import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { copyVersions, createState, purgeSubject, withEvent } from '@schemalog/core';
import { FileLog, systemClock as clock } from '@schemalog/log';
import { PROMPT } from '../../../../test/simulation/broker-link';
import { register, softDeleteSubject } from '../../../../test/simulation/operations';
import type { SimulatedNode } from '../../../../test/simulation/simulated-cluster';
import { silentLogger as logger } from '../../../log/test/harness';
import { createClusterNode, Deferred } from '../../src/cluster';
import { SILENCE, TestCluster } from './harness';

let cluster: TestCluster;
let a: SimulatedNode, b: SimulatedNode;

beforeEach(async () => {
  cluster = new TestCluster({ maxMessageBytes: 10_000 });
  [a, b] = await cluster.start('eligible', 'eligible');
});

const together = (at: SimulatedNode, commands) =>
  cluster.settle(
    Promise.all(commands.map((command) => cluster.write(at, command).catch(({ code }) => code))),
  );

test('each batch of a purge that needs several tells what it removed', async () => {
  const copies = (state) => {
    const [row] = state.subjects.rows('s');
    return copyVersions(state, Array(400).fill(row), 's');
  };
  for (const command of [register('s', 'A'), { decide: copies }, softDeleteSubject('s')])
    await cluster.run(a, command);
  const before = cluster.broker.batches.length;
  const origin = { actor: 'tester', requestId: 'r', timestamp: 1 };
  const retention = { count: 1000, ageMs: Infinity, webhooks: [], backlogCount: 0 };

  await cluster.run(b, { decide: (state) => withEvent(state, purgeSubject(state, 's'), origin, retention) });

  const batches = cluster.broker.batches.slice(before).map(({ records }) => ({
    removed: records.flatMap(({ key }) => JSON.parse(String(key)).version ?? []).reverse(),
    events: records
      .filter(({ key }) => key.includes(':event:'))
      .map(({ value }) => JSON.parse(String(value))),
  }));
  expect(batches.pop().events.at(-1)).toMatchObject({ type: 'subject.purged', details: { versions: 401 } });
  expect(batches.length).toBeGreaterThan(1);
  for (const { removed, events } of batches) {
    const told = events
      .reverse()
      .flatMap(({ details }) => Array.from({ length: details.count }, (_, i) => details.from + i));
    expect([told, events[0].type]).toEqual([removed, 'version.purged']);
  }
});

describe('group commit', () => {
  test('decides queued commands in order, and appends them as one batch', async () => {
    const commands = [
      register('s', 'A'),
      register('s', 'A'),
      register('s', 'B'),
      softDeleteSubject('none'),
      softDeleteSubject('s'),
    ];

    const replies = await together(a, commands);

    expect(replies).toEqual([
      { id: 1, version: 1 },
      { id: 1, version: 1 },
      { id: 2, version: 2 },
      40401,
      [1, 2],
    ]);
    expect(cluster.batchesWith('"s"').map((records) => records.length)).toEqual([3]);
  });

  test('shows nothing and answers nobody until the batch is in the log', async () => {
    cluster.brokerFate = (_, call) => (call === 'append' ? { requestMs: 500, responseMs: 1 } : PROMPT);
    const answered = jest.fn();
    for (const command of [register('s', 'A'), register('s', 'A'), softDeleteSubject('none')]) {
      cluster.write(a, command).then(answered, answered);
    }

    await cluster.wait(400);
    expect([answered.mock.calls.length, a.node.state.subjects.size]).toEqual([0, 0]);
    await cluster.wait(200);
    expect([answered.mock.calls.length, a.node.state.subjects.size]).toEqual([3, 1]);
  });

  test('starts a new batch before one overflows, and refuses only the write that can never fit', async () => {
    const sizes = [3_000, 3_000, 20_000, 8_000, 10];

    const replies = await together(
      a,
      sizes.map((size, i) => register(`s${i}`, `S${i}`.padEnd(size, 'x'))),
    );

    expect(replies.map((reply) => reply.id ?? reply)).toEqual([1, 2, 42209, 3, 4]);
    await expect(cluster.run(a, register('s', 'S'.repeat(20_000)))).rejects.toThrow(
      /10000.*max\.message\.bytes/,
    );
  });

  test('refuses a write that must not be split, where it would split another', async () => {
    await cluster.run(a, register('s', 'S'));
    const copies = (isIndivisible: boolean) => ({
      decide: (state) => ({
        ...copyVersions(state, Array(400).fill(state.subjects.row('s', 1)), 's'),
        isIndivisible,
      }),
    });

    await expect(cluster.run(a, copies(true))).rejects.toThrow(/all or nothing.*max\.message\.bytes/);
    expect(a.node.state.subjects.versionCount).toBe(1);
    await cluster.run(a, copies(false));
    expect(a.node.state.subjects.versionCount).toBe(401);
  });

  test('keeps a command that throws from harming the others', async () => {
    const faulty = { decide: () => JSON.parse('{') };

    const [first, , last] = await together(a, [register('s', 'A'), faulty, register('s', 'B')]);

    expect([first.id, last.id]).toEqual([1, 2]);
  });

  test('gives a late copy of a refused request the same refusal, though it could now succeed', async () => {
    const copy = () =>
      cluster.settle(a.node.write(softDeleteSubject('s'), { requestId: 'late', forward: jest.fn() }));
    await expect(copy()).rejects.toMatchObject({ code: 40401 });
    await cluster.run(a, register('s', 'S'));

    await expect(copy()).rejects.toMatchObject({ code: 40401 });
  });

  test('does one write for two copies of a forwarded request', async () => {
    await cluster.run(a, register('s', 'S'));
    const copy = () => a.node.write(softDeleteSubject('s'), { requestId: 'twice', forward: jest.fn() });

    expect(await cluster.settle(Promise.all([copy(), copy()]))).toMatchObject([
      { reply: [1] },
      { reply: [1] },
    ]);
  });
});

test('a deposed holder that does not know it yet gives no refusal from its old state', async () => {
  cluster.httpFate = () => 'refused';
  cluster.brokerFate = (node, call) =>
    node === a && call === 'fetch' ? { requestMs: 1, responseMs: 800 } : PROMPT;
  await cluster.wait(1_500);
  await cluster.run(b, register('s', 'S'));
  cluster.httpFate = () => PROMPT;
  expect(cluster.roles()).toEqual(['leader', 'leader']);

  expect(await cluster.run(a, softDeleteSubject('s'))).toEqual([1]);
});

test('a deferred command holds up no other, and may take longer than a write timeout', async () => {
  let done = false;
  const ready = new Promise<void>((resolve) => cluster.scheduler.after(5_500, resolve)).then(
    () => void (done = true),
  );
  const slow = cluster.write(b, {
    decide(state) {
      if (!done) throw new Deferred(ready);
      return register('slow', 'Slow').decide(state);
    },
  });
  await cluster.wait(10);

  expect(await cluster.run(a, register('quick', 'Quick'))).toMatchObject({ id: 1 });
  expect(await cluster.settle(slow)).toMatchObject({ id: 2 });
});

test('writes beyond the limit are turned away at once, and those that time out are never written', async () => {
  cluster.brokerFate = () => SILENCE;

  const codes = await together(
    a,
    Array.from({ length: 4_100 }, (_, i) => register(`s${i}`, `S${i}`)),
  );

  expect(codes).toEqual([...Array(4_096).fill(50002), 503, 503, 503, 503]);
  cluster.brokerFate = () => PROMPT;
  await cluster.wait(10_000);
  expect(cluster.batchesWith('"SCHEMA"')).toHaveLength(1);
});

test('the holder keeps the ids of a foreign writer and of an unreadable batch from being issued again', async () => {
  const [{ key, value }] = register('s', 'Foreign').decide(a.node.state).records;
  cluster.broker.appendRaw(String(key), String(value));
  cluster.broker.appendUnreadable(2);
  cluster.broker.appendRaw(String(key), null);
  await cluster.wait(100);
  cluster.broker.compact();
  cluster.kill(a);
  cluster.kill(b);

  expect(await cluster.run(await cluster.add(a.url), register('s', 'Ours'))).toMatchObject({ id: 1_000_004 });
});

describe('freshness', () => {
  test('reads that arrive together share one request', async () => {
    const { endOffset } = b.link.calls;

    const answers = await cluster.settle(Promise.all(Array.from({ length: 100 }, () => b.node.fresh())));

    expect([new Set(answers), b.link.calls.endOffset - endOffset]).toEqual([new Set(['fresh']), 1]);
  });

  test('a read never shares a request that left before it arrived', async () => {
    const slow = { endOffset: { requestMs: 1, responseMs: 50 }, fetch: { requestMs: 1, responseMs: 500 } };
    cluster.brokerFate = (node, call) => (node === b && slow[call]) || PROMPT;
    await cluster.wait(1_500);
    void b.node.fresh();
    await cluster.wait(5);
    await cluster.run(a, register('s', 'S'));

    expect([await cluster.settle(b.node.fresh()), b.node.state.subjects.size]).toEqual(['fresh', 1]);
  });

  test("a pause of the node's own does not make a read stale", async () => {
    const read = b.node.fresh();
    await cluster.wait(0.5);
    b.process.freeze();
    await cluster.wait(2_000);
    b.process.thaw();

    expect(await cluster.settle(read)).toBe('fresh');
  });

  test('an idle node sends under two requests a second', async () => {
    const requests = () => Object.values(b.link.calls).reduce((sum, count) => sum + count);
    const before = requests();

    await cluster.wait(60_000);

    expect(requests() - before).toBeLessThan(120);
  });
});

test('on the file log, a node leads at once, needs no freshness check, and keeps its writes', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'node-'));
  try {
    for (const id of [1, 2]) {
      const node = createClusterNode({
        ...{ url: 'http://only', mode: 'eligible', clock, logger, probe: jest.fn() },
        log: new FileLog({ directory, clock, logger }),
        createState: () => createState(),
      });
      await node.start();
      const { role } = node.status();
      await node.drain();
      const result = await node
        .write(register('s', `S${id}`), { forward: jest.fn() })
        .finally(() => node.stop());

      expect([role, node.fresh(), result]).toMatchObject(['leader', 'fresh', { reply: { id } }]);
    }
  } finally {
    rmSync(directory, { recursive: true });
  }
});
