import {
  ErrorCode,
  type Appended,
  type KafkaError,
  type Partition,
  type ProducerBatch,
} from '@schemalog/kafka';
import { backoffMs, type Clock } from '../clock';
import { messageOf } from '../errors';
import type { NewRecord } from '../log';
import type { Follower } from './follower';
import { leaseTombstone } from './lease-record';
import type { LogHealth } from './log-health';

/** What everything that writes to the partition works with. */
export interface WriteContext {
  readonly partition: Partition;
  readonly clock: Clock;
  readonly follower: Follower;
  readonly health: LogHealth;
}

export type Delivery =
  | ({ readonly kind: 'acked' } & Appended)
  | {
      /**
       * - `tooLarge`, `refused`: the batch is not in the log, and the producer can go on.
       * - `barred`: the batch is not in the log, and the broker would take no other from this node.
       * - `fenced`, `unclear`: only the log can tell whether it landed, and the producer is spent.
       */
      readonly kind: 'tooLarge' | 'refused' | 'barred' | 'fenced' | 'unclear';
      readonly reason: string;
    };

const SEQUENCE_MODULUS = 2 ** 31;

export function isFenced(error: unknown): boolean {
  return verdictOn(error) === 'fenced';
}

function verdictOn(error: unknown): Exclude<Delivery['kind'], 'acked'> {
  switch ((error as KafkaError).code) {
    case ErrorCode.outOfOrderSequence:
    case ErrorCode.invalidProducerEpoch:
    case ErrorCode.unknownProducerId:
    case ErrorCode.duplicateSequence:
      return 'fenced';
    case ErrorCode.messageTooLarge:
    case ErrorCode.recordListTooLarge:
      return 'tooLarge';
    case ErrorCode.topicAuthorizationFailed:
    case ErrorCode.invalidTimestamp:
      return 'barred';
    case ErrorCode.invalidRecord:
      return 'refused';
    default:
      // Even "not the leader" can come after the broker has appended the batch.
      return 'unclear';
  }
}

/** Sends the same batch until the broker gives a verdict, asking `maySend` right before every attempt. */
async function deliver(
  context: WriteContext,
  batch: ProducerBatch,
  maySend: () => boolean,
): Promise<Delivery> {
  const { partition, clock, follower, health } = context;
  let reason = 'it was too late to send the batch';
  for (let attempt = 1; !follower.stopped && maySend(); attempt++) {
    try {
      // A new topic knows no fence, and would take a batch that was decided on the old one.
      const appended = await partition.append(batch, follower.topicId);
      health.appended();
      follower.heardOf(appended.baseOffset + batch.records.length);
      return { kind: 'acked', ...appended };
    } catch (error) {
      follower.checkTopicId();
      const kind = verdictOn(error);
      reason = messageOf(error);
      if (kind === 'fenced') return { kind, reason };
      if (kind === 'refused' || kind === 'barred' || attempt > 1) health.appendFailed(reason);
      // A refusal says nothing about an earlier attempt.
      if (kind !== 'unclear') return { kind: attempt === 1 ? kind : 'unclear', reason };
      await follower.pause(backoffMs(attempt, clock));
    }
  }
  return { kind: 'unclear', reason };
}

/**
 * Ends a lease and fences its producer in one step: once the tombstone is in the log under epoch 1, the
 * broker refuses all that the producer sends under epoch 0. Everyone who fences it sends this same batch, so
 * the broker keeps one copy and gives them all its offset.
 */
export function fence(context: WriteContext, producerId: string, maySend: () => boolean): Promise<Delivery> {
  const records = [leaseTombstone(producerId)];
  return deliver(
    context,
    { producerId, epoch: 1, sequence: 0, timestamp: context.clock.now(), records },
    maySend,
  );
}

/** Appends under one producer id, one batch at a time. */
export class Producer {
  private sequence = 0;

  constructor(
    private readonly context: WriteContext,
    readonly id: string,
  ) {}

  async send(records: readonly NewRecord[], maySend: () => boolean): Promise<Delivery> {
    const { follower, clock } = this.context;
    const { position } = follower.replay;
    const batch = { producerId: this.id, epoch: 0, sequence: this.sequence, timestamp: clock.now(), records };
    const delivery = await deliver(this.context, batch, maySend);
    if (delivery.kind !== 'acked') return delivery;

    this.sequence = (this.sequence + records.length) % SEQUENCE_MODULUS;
    const { baseOffset, timestamp } = delivery;
    if (baseOffset < position) {
      follower.truncated(`a new batch got offset ${baseOffset}, though this node had read up to ${position}`);
    }
    follower.offer({
      baseOffset,
      nextOffset: baseOffset + records.length,
      producerId: this.id,
      records: records.map(({ key, value, headers }, i) => ({
        key,
        value,
        headers,
        offset: baseOffset + i,
        timestamp,
      })),
    });
    return delivery;
  }
}
