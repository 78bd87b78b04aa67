// Freshness checks against a broker that throttles them.
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { openPartition } from '@schemalog/kafka';
import { KafkaLog, systemClock as clock } from '@schemalog/log';
import { logOpener, record, silentLogger as logger, URL } from '../../packages/log/test/harness';
import { FreshnessCheck } from '../../packages/node/src/cluster/freshness';
import { kafkaClasspath } from '../../scripts/src/services';
import { newTopic, uniqueName } from '../support/kafka';
import { describeNeeding, javaAndMaven, sharedBrokers as brokers, sharedKafka } from '../support/services';
import { until } from '../support/waiting';

const FRESH_IN_A_ROW = 40;

describeNeeding([sharedKafka, javaAndMaven], 'under a request quota of 1%', () => {
  const track = logOpener();
  const open = async (topic: string, clientId?: string) =>
    track(new KafkaLog({ partition: await openPartition({ brokers, clientId }, topic), clock, logger }));

  test('busy readers settle below it, with fresh answers that see every write', async () => {
    const [topic, clientId] = [await newTopic(brokers), uniqueName('throttled')];
    await promisify(execFile)('java', [
      ...['-XX:TieredStopAtLevel=1', '-cp', await kafkaClasspath(), 'kafka.admin.ConfigCommand', '--alter'],
      ...['--bootstrap-server', brokers.join(), '--client', clientId, '--add-config', 'request_percentage=1'],
    ]);
    const writer = await (await open(topic)).log.claim(URL);
    const follower = await open(topic, clientId);
    const freshness = new FreshnessCheck(follower.log, clock);
    let isOver = false;
    const otherReads = (async () => {
      while (!isOver) if ((await freshness.check()) === 'stale') await sleep(10);
    })();
    try {
      await until(() => follower.log.isThrottled);
      // Until the first excess has left the quota's window, the broker answers no fetch, and reads are rightly stale.
      // Readers that were not paced would be throttled again and again, and never get through.
      let freshInARow = 0;
      for (let written = 1; follower.log.isThrottled || freshInARow < FRESH_IN_A_ROW; written++) {
        await writer.append([record(`key-${written}`)]);
        if ((await freshness.check()) === 'fresh') {
          expect(follower.keys).toHaveLength(written);
          freshInARow++;
        } else {
          await until(() => !freshness.stale);
          freshInARow = 0;
        }
      }
    } finally {
      isOver = true;
      await otherReads;
      freshness.stop();
    }
  }, 180_000);
});
