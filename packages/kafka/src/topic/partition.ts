import { decodeBatches } from '../batch/decode';
import { encodeBatch } from '../batch/encode';
import type { FetchedBatch, ProducerBatch } from '../batch/records';
import type { KafkaConnection } from '../network/connection';
import type { FetchAnswer } from '../wire/partition-requests';
import { Topic } from './topic';

/** A broker still returns a larger first batch whole. */
const FETCH_SIZE_BYTES = 1024 * 1024;

export interface Fetched {
  /** Complete batches only. The first may begin before the requested offset. */
  readonly batches: readonly FetchedBatch[];
  /** The offset after the last complete batch, so that the next fetch can start before these are decoded. */
  readonly nextOffset: number;
  /** The last stable offset. */
  readonly endOffset: number;
  readonly startOffset: number;
}

export interface Appended {
  readonly baseOffset: number;
  /** The broker's time on a `LogAppendTime` topic, else the batch's own. */
  readonly timestamp: number;
}

/**
 * One partition, read committed. Each call is a single attempt with a bounded wait: it finds the partition's
 * leader anew after a failure, but retrying is the caller's business. Failures are `KafkaError`s.
 */
export interface Partition {
  readonly clusterId: string;
  /** As last seen, on Kafka 2.8 and later. It changes when the topic is deleted and created again. */
  readonly topicId?: string;
  /** Whether a quota has lately held requests back. */
  readonly isThrottled?: boolean;
  /** Waits up to `maxWaitMs` for data. Does not hold up the other calls. */
  fetch(offset: number, maxWaitMs: number): Promise<Fetched>;
  /** The last stable offset, from a request sent after this call. */
  endOffset(): Promise<number>;
  newProducerId(): Promise<string>;
  /** Appends one idempotent batch with `acks=all`. With `topicId`, not to a later topic of the same name. */
  append(batch: ProducerBatch, topicId?: string): Promise<Appended>;
  /** Asks another broker who leads the partition, and drops the connections to a deposed leader. */
  confirmLeader(): Promise<void>;
  close(): Promise<void>;
}

class FirstPartition implements Partition {
  private startOffset = 0;

  constructor(private readonly topic: Topic) {}

  get clusterId(): string {
    return this.topic.cluster.id;
  }

  get topicId(): string | undefined {
    return this.topic.id;
  }

  get isThrottled(): boolean {
    return this.topic.isThrottled;
  }

  async fetch(offset: number, maxWaitMs: number): Promise<Fetched> {
    const [answer] = await this.topic.fetch([{ partition: 0, offset }], maxWaitMs, FETCH_SIZE_BYTES);
    if (!answer) {
      // A throttled request mutes its socket, and reads wait on the one that `endOffset` uses.
      const endOffset = (await this.topic.offsets('end', [0], 'fetch'))[0]!.offset;
      return { batches: [], nextOffset: offset, endOffset, startOffset: this.startOffset };
    }
    this.startOffset = answer.startOffset;
    return decodeFetched(answer, offset);
  }

  async endOffset(): Promise<number> {
    return (await this.topic.offsets('end', [0]))[0]!.offset;
  }

  newProducerId(): Promise<string> {
    return this.topic.newProducerId(0);
  }

  async append(batch: ProducerBatch, topicId?: string): Promise<Appended> {
    const [answer] = await this.topic.produce(
      [{ partition: 0, batch: encodeBatch(batch) }],
      undefined,
      topicId,
    );
    const { baseOffset, logAppendTime } = answer!;
    return { baseOffset, timestamp: logAppendTime < 0 ? batch.timestamp : logAppendTime };
  }

  confirmLeader(): Promise<void> {
    return this.topic.findLeaders();
  }

  close(): Promise<void> {
    this.topic.cluster.close();
    return Promise.resolve();
  }
}

export async function decodeFetched(answer: FetchAnswer, offset: number, leaveEncoded = false) {
  const { bytes, aborted, endOffset, startOffset } = answer;
  const batches = await decodeBatches(bytes, { aborted, leaveEncoded });
  const last = batches.at(-1);
  // A damaged batch may understate its extent, and must not be fetched forever.
  const nextOffset = last ? Math.max(last.nextOffset, offset + 1) : offset;
  return { batches, nextOffset, endOffset, startOffset };
}

/** Opens partition 0 of an existing topic, in a single attempt. */
export async function openPartition(connection: KafkaConnection, topic: string): Promise<Partition> {
  return new FirstPartition(await Topic.open(connection, topic));
}
