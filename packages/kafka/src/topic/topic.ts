import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster } from '../network/cluster';
import { formatAddress, isSameAddress, timeoutsOf, type KafkaConnection } from '../network/connection';
import { ErrorCode, isRetriable, KafkaError, refusal, type Attempt } from '../wire/errors';
import { libraryRequest } from '../wire/kafkajs';
import type { BrokerAddress, Metadata } from '../wire/metadata';
import { fetchRequest, offsetsRequest, produceRequest } from '../wire/partition-requests';
import type { Edge, EncodedBatch, InPartition, Position, TopicResponse } from '../wire/partition-requests';
import type { Request } from '../wire/request';
import { QuotaPace } from './quota-pace';

/** Long enough for another broker to take a partition over. */
const RETRY_FOR_MS = 30_000;
const MIN_RETRY_DELAY_MS = 20;
const MAX_RETRY_DELAY_MS = 1000;
/** Lets the broker's own verdict on a slow append arrive before we give up on it. */
const APPEND_GRACE_MS = 500;

/** Each has its own socket, so that a waiting fetch or append holds up nothing else. */
const LANES = {
  control: { action: 'describe', operation: 'Describe' },
  fetch: { action: 'read', operation: 'Read' },
  offsets: { action: 'give the offsets of', operation: 'Describe' },
  append: { action: 'append to', operation: 'Write' },
} as const satisfies Record<string, Partial<Attempt>>;

type Lane = keyof typeof LANES;

export async function retrying<T>(attempt: () => Promise<T>): Promise<T> {
  for (const startedAt = performance.now(); ;) {
    try {
      return await attempt();
    } catch (error) {
      const elapsedMs = performance.now() - startedAt;
      if (!isRetriable(error) || elapsedMs > RETRY_FOR_MS) throw error;
      await sleep(Math.min(Math.max(elapsedMs / 4, MIN_RETRY_DELAY_MS), MAX_RETRY_DELAY_MS));
    }
  }
}

/** Rises with each change of leader and each new partition, so it tells which broker is behind. */
function generationOf({ topic }: Metadata): number {
  if (!topic?.partitions.length) return -1;
  return topic.partitions.reduce((sum, { leaderEpoch }) => sum + leaderEpoch + 1, 0);
}

/**
 * Sends requests to the leaders of a topic's partitions. Each call is a single attempt with a bounded wait,
 * and the one after a failure finds the leaders anew.
 */
export class Topic {
  /** As last seen, on Kafka 2.8 and later. */
  id: string | undefined;
  private readonly requestMs: number;
  /** By partition. Undefined for one that has none. */
  private leaders: readonly (BrokerAddress | undefined)[] = [];
  private generation = 0;
  private readonly offsetsPace = new QuotaPace();
  private inDoubt = false;
  private lookup: Promise<void> | undefined;

  constructor(
    readonly cluster: Cluster,
    private readonly name: string,
  ) {
    this.requestMs = timeoutsOf(cluster.connection).requestMs;
  }

  /** The caller closes its `cluster`. */
  static async open(connection: KafkaConnection, name: string): Promise<Topic> {
    const topic = new Topic(new Cluster(connection), name);
    try {
      await topic.findLeaders();
      return topic;
    } catch (error) {
      topic.cluster.close();
      throw error;
    }
  }

  get isThrottled(): boolean {
    return this.offsetsPace.isThrottled(performance.now());
  }

  get partitions(): number[] {
    return [...this.leaders.keys()];
  }

  /** A quota can leave partitions unanswered. */
  fetch(positions: readonly Position[], maxWaitMs: number, maxBytes: number) {
    return this.send(
      'fetch',
      positions,
      (led) => fetchRequest(this.name, led, maxWaitMs, maxBytes),
      maxWaitMs,
    );
  }

  /** The end is the last stable offset. */
  offsets(edge: Edge, partitions: readonly number[], lane: 'offsets' | 'fetch' = 'offsets') {
    const items = partitions.map((partition) => ({ partition }));
    return this.send(lane, items, (led) => offsetsRequest(this.name, led, edge));
  }

  /** With `topicId`, nothing is sent once the name is known to stand for another topic. */
  produce(batches: readonly EncodedBatch[], graceMs = APPEND_GRACE_MS, topicId?: string) {
    const requestFor = (led: readonly EncodedBatch[]) => {
      if (topicId !== undefined && this.id !== undefined && this.id !== topicId)
        throw new KafkaError(`Topic ${this.name} was deleted and created anew.`, undefined);
      return produceRequest(this.name, led, this.requestMs);
    };
    return this.send('append', batches, requestFor, graceMs);
  }

  /** Any broker could answer. Asking that partition's leader opens the socket for the first append. */
  async newProducerId(partition: number): Promise<string> {
    const args = { transactionalId: null, transactionTimeout: this.requestMs };
    if (this.inDoubt) await this.findLeaders();
    const leader = this.leaderOf(partition, 'append');
    return (await this.exchange('append', leader, libraryRequest('InitProducerId', args))).producerId;
  }

  /** Drops the connections to a deposed leader. Callers at the same time share one look-up. */
  findLeaders(): Promise<void> {
    return (this.lookup ??= this.askWhoLeads().finally(() => (this.lookup = undefined)));
  }

  private async send<Item extends InPartition, Answer>(
    lane: Lane,
    items: readonly Item[],
    requestFor: (led: readonly Item[]) => Request<TopicResponse<Answer>>,
    waitMs?: number,
  ): Promise<Answer[]> {
    const delayMs = lane === 'offsets' ? this.offsetsPace.delayMs(performance.now()) : 0;
    if (delayMs > 0) await sleep(Math.min(delayMs, this.requestMs));
    if (this.inDoubt) await this.findLeaders();
    // The log's one partition is the hot path.
    const { answers, throttleMs } = await (items.length === 1
      ? this.exchange(lane, this.leaderOf(items[0]!.partition, lane), requestFor(items), waitMs)
      : this.sendToEachLeader(lane, items, requestFor, waitMs));
    if (lane === 'offsets') this.offsetsPace.answered(performance.now(), throttleMs ?? 0);
    else if (throttleMs) await sleep(Math.min(throttleMs, this.requestMs));
    return answers;
  }

  private async sendToEachLeader<Item extends InPartition, Answer>(
    lane: Lane,
    items: readonly Item[],
    requestFor: (led: readonly Item[]) => Request<TopicResponse<Answer>>,
    waitMs?: number,
  ) {
    const byLeader = new Map<BrokerAddress, Item[]>();
    for (const item of items) {
      const leader = this.leaderOf(item.partition, lane);
      if (!byLeader.get(leader)?.push(item)) byLeader.set(leader, [item]);
    }
    const responses = await Promise.all(
      [...byLeader].map(([leader, led]) => this.exchange(lane, leader, requestFor(led), waitMs)),
    );
    const answers = responses.flatMap((each) => each.answers);
    return { answers, throttleMs: answers.length === 0 ? responses[0]?.throttleMs : 0 };
  }

  private leaderOf(partition: number, lane: Lane): BrokerAddress {
    const leader = this.leaders[partition];
    if (leader) return leader;
    this.inDoubt = true;
    throw this.refused(ErrorCode.leaderNotAvailable, lane);
  }

  private async exchange<Response extends { errorCode: number }>(
    lane: Lane,
    leader: BrokerAddress,
    request: Request<Response>,
    waitMs?: number,
  ): Promise<Response> {
    try {
      const response = await this.cluster.socket(leader, lane).send(request, waitMs);
      if (response.errorCode !== 0) throw this.refused(response.errorCode, lane);
      return response;
    } catch (error) {
      this.inDoubt = true;
      throw error;
    }
  }

  /** Brokers are asked in turn, since any one may be behind. A leader that is cut off still names itself. */
  private async askWhoLeads(): Promise<void> {
    const { inDoubt, generation: known } = this;
    if (this.leaders.length > 0) this.cluster.rotate();
    let best: Metadata | undefined;
    for await (const metadata of this.cluster.opinions(this.name, this.leaders[0])) {
      const generation = generationOf(metadata);
      const isAnotherTopic = generation >= 0 && metadata.topic?.topicId !== this.id;
      if (isAnotherTopic || generation > known || (generation === known && !inDoubt))
        return this.follow(metadata);
      if (!best || generation > generationOf(best)) best = metadata;
    }
    // Epochs do go back: before Kafka 2.8, nothing else shows that a topic was created anew.
    if (inDoubt || this.leaders.length === 0) this.follow(best!);
  }

  private follow(metadata: Metadata): void {
    const { topic, brokers } = metadata;
    if (!topic?.partitions.length) {
      throw this.refused(topic?.errorCode || ErrorCode.unknownTopicOrPartition, 'control');
    }
    const before = new Set(this.leaders);
    this.leaders = topic.partitions.map(({ leader }) => brokers.get(leader));
    this.id = topic.topicId;
    this.generation = generationOf(metadata);
    this.inDoubt = false;
    for (const leader of before) {
      if (!leader || this.leaders.some((each) => isSameAddress(leader, each))) continue;
      this.cluster.disconnect(leader);
      const fields = { topic: this.name, deposed: formatAddress(leader) };
      this.cluster.connection.logger?.info(fields, "The partition's leader changed");
    }
  }

  private refused(code: number, lane: Lane): Error {
    return refusal(code, { ...LANES[lane], resource: 'topic', name: this.name });
  }
}
