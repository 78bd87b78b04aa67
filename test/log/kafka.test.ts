// What only a real broker can show.
import { createTopic, openPartition } from '@schemalog/kafka';
import { KafkaLog, systemClock } from '@schemalog/log';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { logOpener, record, silentLogger, URL } from '../../packages/log/test/harness';
import {
  administer,
  compact,
  deleteTopic,
  newTopic,
  produceRaw,
  quickTombstoneRemoval,
  uniqueName,
} from '../support/kafka';
import { describeWithKafka } from '../support/services';
import { until } from '../support/waiting';

describeWithKafka('a log on Kafka', (brokers) => {
  const track = logOpener();
  const kafka = new Kafka({
    brokers,
    logLevel: logLevel.NOTHING,
    retry: { retries: 20, maxRetryTime: 1_000 },
  });
  const open = async (topic: string) =>
    track(
      new KafkaLog({
        partition: await openPartition({ brokers }, topic),
        clock: systemClock,
        logger: silentLogger,
      }),
    );

  test('catches up with a log that ends in a transaction marker, and never delivers aborted records', async () => {
    const topic = await newTopic(brokers);
    const following = await open(topic);
    const producer = kafka.producer({
      transactionalId: uniqueName(),
      createPartitioner: Partitioners.DefaultPartitioner,
    });
    await producer.connect();
    try {
      for (const end of ['abort', 'commit', 'abort'] as const) {
        const transaction = await producer.transaction();
        await transaction.send({ topic, messages: [{ key: end, value: 'v' }] });
        await transaction[end]();
      }
    } finally {
      await producer.disconnect();
    }
    expect(await following.log.reached(6, 45_000)).toBe(true);

    const late = await open(topic);

    expect([following.keys, late.keys, late.log.position]).toEqual([['commit'], ['commit'], 6]);
    await (await late.log.claim(URL)).append([record('after')]);
    expect(late.keys).toEqual(['commit', 'after']);
  });

  test('catches up across a gap that compaction left, up to the last record', async () => {
    const topic = await newTopic(brokers, { settings: quickTombstoneRemoval });
    const rows = [
      ['kept', '1'],
      ['gone', '1'],
      ['gone', '2'],
      ['gone', null],
    ];
    await produceRaw(
      brokers,
      topic,
      rows.map(([key, value]) => ({ key, value })),
    );
    await compact(brokers, topic, (records) => records.every(({ key }) => key !== 'gone'));

    const { keys, log } = await open(topic);

    expect(keys).toEqual(['kept']);
    await log.catchUp();
    expect(log.status()).toMatchObject({ offset: log.status().endOffset, problems: [] });
  });

  test('reads a topic whose first records were deleted', async () => {
    const topic = await newTopic(brokers, { settings: { 'cleanup.policy': 'compact,delete' } });
    await produceRaw(
      brokers,
      topic,
      ['a', 'b', 'c'].map((key) => ({ key, value: 'v' })),
    );
    await administer(brokers, async (admin) => {
      // kafkajs finds the partition's leader only in metadata that it already has.
      await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '2' }] });
    });

    const { keys, log } = await open(topic);
    expect([keys, log.gaps()]).toMatchObject([['c'], [{ cause: 'deleted', watermark: 2 }]]);
  });

  test('a write that waits for its deleted topic stays out of the next one of that name', async () => {
    const name = await newTopic(brokers);
    const read = await open(name);
    const writer = await read.log.claim(URL);
    await deleteTopic(brokers, name);
    await until(() => read.problems.includes('logUnreachable'));
    const write = writer.append([record('stale')]).catch((error) => error);
    await until(() => read.problems.includes('appendsFailing'));

    await until(() =>
      createTopic({ brokers }, { name, partitions: 1, replicationFactor: 1 }).catch(() => false),
    );

    expect(await write).toMatchObject({ name: 'AppendError' });
    expect([read.log.failed, (await open(name)).log.position]).toEqual([true, 0]);
  });

  test('notices a recreated topic, stops writing and keeps what it had read', async () => {
    const name = await newTopic(brokers);
    const read = await open(name);
    const writer = await read.log.claim(URL);
    await writer.append([record('precious')]);

    await deleteTopic(brokers, name);
    await until(() =>
      createTopic({ brokers }, { name, partitions: 1, replicationFactor: 1 }).catch(() => false),
    );

    await until(() => read.log.failed);
    expect([read.problems, read.keys, writer.live]).toEqual([['logTruncated'], ['precious'], false]);
    await expect(read.log.catchUp()).rejects.toThrow(/truncated or recreated/);
    await expect(read.log.claim(URL)).rejects.toThrow();
    expect((await open(name)).log.position).toBe(0);
  });
});
