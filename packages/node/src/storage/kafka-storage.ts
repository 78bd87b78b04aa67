import { setTimeout as sleep } from 'node:timers/promises';
import type { KafkaConnection, TopicDescription } from '@schemalog/kafka';
import {
  AuthenticationError,
  describeTopic,
  ensureTopic,
  ErrorCode,
  KafkaError,
  openPartition,
  topicProblems,
} from '@schemalog/kafka';
import type { Election } from '@schemalog/log';
import { Alarm, kafkaElection, KafkaLog, systemClock, zooKeeperElection } from '@schemalog/log';
import type { Logger } from '../logger';
import { MissingLogError, StartupError } from '../problem';
import type { KafkaLogSettings, NodeSettings } from '../settings';
import { AwaitedPartition } from './awaited-partition';
import { EncoderTopic } from './encoder-topic';
import { KeyTopic } from './key-topic';
import { KeysetKeeper } from './keyset-keeper';
import { SnapshotFile } from './snapshot-file';
import type { Storage } from './storage';
import { TopicWatch } from './topic-watch';

export type KafkaAccess = Pick<KafkaConnection, 'tls' | 'sasl'>;

const RETRY_MS = 500;
const RETRIES_PER_WARNING = 10;
/** How long a node with a snapshot waits for a silent Kafka before it serves without. */
const FIRST_ANSWER_TIMEOUT_MS = 3_000;
const RETRY_REFUSAL_MS = 5_000;
const INVALID_TOPIC = 17;
const INVALID_CONFIG = 40;
const POLICY_VIOLATION = 44;
/** Refusals that waiting will not change. */
const FINAL_REFUSALS = new Set<number | undefined>([
  ErrorCode.topicAuthorizationFailed,
  INVALID_TOPIC,
  INVALID_CONFIG,
  POLICY_VIOLATION,
]);

/** Brokers that start together with the registry need a while. */
async function whenReachable<T>(
  attempt: () => Promise<T>,
  timeoutMs: number,
  logger: Logger,
  signal: AbortSignal,
  onFailure: (error: KafkaError) => void,
) {
  const deadline = performance.now() + timeoutMs;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof KafkaError)) throw error;
      if (error instanceof AuthenticationError || FINAL_REFUSALS.has(error.code))
        throw new StartupError(error.message);
      if (performance.now() > deadline) {
        throw new StartupError(
          `Kafka was not usable within ${timeoutMs} ms (kafkastore.init.timeout.ms). ${error.message}`,
        );
      }
      onFailure(error);
      if (failures % RETRIES_PER_WARNING === 0) logger.warn({ cause: error.message }, 'Waiting for Kafka');
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
}

async function findTopic(connection: KafkaConnection, settings: NodeSettings, log: KafkaLogSettings) {
  const { topic: name, replicationFactor, topicConfig } = log;
  const topic = settings.shadow
    ? await describeTopic(connection, name)
    : await ensureTopic(connection, { name, replicationFactor, settings: Object.fromEntries(topicConfig) });
  if (!topic) throw new MissingLogError(`Topic ${name} does not exist, and a shadow node creates nothing.`);
  return topic;
}

function requireSafeTopic(topic: TopicDescription): void {
  const fatal = topicProblems(topic).filter(({ severity }) => severity === 'fatal');
  if (fatal.length > 0)
    throw new StartupError(fatal.map(({ message, fix }) => `${message} To repair it: ${fix}`).join('\n'));
}

async function openEncoderTopic(
  connection: KafkaConnection,
  settings: NodeSettings,
  log: KafkaLogSettings,
  logger: Logger,
) {
  const { encoderTopic: name, replicationFactor } = log;
  const mayCreate = !settings.shadow && settings.encoderSecrets.secret !== undefined;
  const topic = await (mayCreate
    ? ensureTopic(connection, { name, replicationFactor, settings: {} })
    : describeTopic(connection, name));
  return topic && EncoderTopic.open(name, await openPartition(connection, name), logger);
}

function createElection(
  connection: KafkaConnection,
  settings: NodeSettings,
  topic: string,
): Election | undefined {
  const { election } = settings;
  const { identity } = settings.advertised;
  if (election.kind === 'kafka') return kafkaElection({ ...election, connection, topic, identity });
  if (election.kind === 'zookeeper')
    return zooKeeperElection({ ...election, topic, identity, logger: connection.logger });
  return undefined;
}

export async function openKafkaStorage(
  settings: NodeSettings,
  logSettings: KafkaLogSettings,
  logger: Logger,
  access: KafkaAccess,
  signal?: AbortSignal,
): Promise<Storage> {
  const connection = { ...access, brokers: logSettings.brokers, clientId: 'schemalog', logger };
  const { snapshotDirectory, snapshotSecrets, initTimeoutMs } = settings;
  const snapshots = snapshotDirectory
    ? new SnapshotFile(snapshotDirectory, logSettings, snapshotSecrets, logger)
    : undefined;
  const partition = new AwaitedPartition(snapshots?.header?.bookmark.clusterId ?? '');
  const closing = new AbortController();
  const stop = AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]);
  const cutOff = new Alarm(systemClock);
  const reach = <T>(attempt: () => Promise<T>) =>
    whenReachable(attempt, initTimeoutMs, logger, stop, ({ message }) => {
      partition.obstacle = message;
      cutOff.ring();
    });
  const keysets = new KeysetKeeper(settings.encoderSecrets, () =>
    reach(() => openEncoderTopic(connection, settings, logSettings, logger)),
  );
  let watch: TopicWatch | undefined;
  let keyTopic: KeyTopic | undefined;
  let isOpen = false;

  /** The log gets its partition last, so that no read is fresh while the keys are missing. */
  async function connect(): Promise<void> {
    const { topic, found } = await reach(async () => {
      const topic = await findTopic(connection, settings, logSettings);
      if (!logSettings.skipValidation) requireSafeTopic(topic);
      return { topic, found: await openPartition(connection, topic.name) };
    });
    try {
      await keysets.open();
      keyTopic = await reach(() => KeyTopic.open(connection, logSettings.dekTopic, settings, logger));
      stop.throwIfAborted();
    } catch (error) {
      await found.close();
      throw error;
    }
    watch = new TopicWatch(connection, topic);
    partition.found = found;
  }

  /** A node that serves from its snapshot goes on trying, as a running one would, whatever the obstacle. */
  async function keepConnecting(): Promise<void> {
    for (;;) {
      try {
        return await connect();
      } catch (error) {
        if (!(error instanceof StartupError && isOpen && snapshots?.servesAlone)) throw error;
        partition.obstacle = error.message;
        await sleep(RETRY_REFUSAL_MS, undefined, { signal: stop });
      }
    }
  }

  async function close(): Promise<void> {
    closing.abort();
    watch?.stop();
    snapshots?.close();
    await Promise.all([keyTopic?.close(), keysets.close()]);
  }

  const connected = keepConnecting().catch(async (error: unknown) => {
    await close();
    throw error;
  });
  await Promise.race([
    connected,
    ...(snapshots?.servesAlone ? [cutOff.sleep(FIRST_ANSWER_TIMEOUT_MS)] : []),
  ]).finally(() => cutOff.ring());
  isOpen = true;
  return {
    log: new KafkaLog({
      partition: partition.found ?? partition,
      clock: systemClock,
      logger,
      topicLimits: () => watch?.limits() ?? {},
      soleWriter: logSettings.soleWriter,
    }),
    election: createElection(connection, settings, logSettings.topic),
    snapshots,
    connected,
    get keyTopic() {
      return keyTopic;
    },
    keysets,
    problems: () => [...(watch?.problems() ?? []), ...(keyTopic?.problems() ?? []), ...keysets.problems()],
    close,
  };
}
