import { ErrorCode } from '@schemalog/kafka';
import { Lookups } from '../check/schemas';
import { emptied, encodeProduce, type PartitionData, type ProduceRequest } from '../protocol/produce-request';
import { amendProduceResponse, partitionKey, type Rejection } from '../protocol/produce-response';
import { unchanged, type ProduceFilter, type Screened } from './filter';
import { Gaps, isIdempotent, isTransactional } from './gaps';
import { summary, type BatchInspector, type Verdict } from './inspector';

const MAX_RECORD_ERRORS = 100;
/** kafkajs stops here, and nothing else on the wire tells it from other clients. */
const LAST_VERSION_OF_REWINDING_CLIENTS = 7;

/** Of the errors that every client retries, this is the one that also says that nothing was stored. */
function tryAgain(why: string): Rejection {
  const message = `The schema gate held this batch back: ${why}`;
  return { errorCode: ErrorCode.notEnoughReplicas, message, recordErrors: [] };
}

const behindGap = tryAgain('an earlier batch for the partition did not pass.');
const besideRejected = tryAgain('another batch of the request did not pass.');

function rejectionFor(verdict: Verdict): Rejection | undefined {
  if ('outage' in verdict) return tryAgain('the schema registry cannot be asked.');
  if (verdict.faults.length === 0) return undefined;
  return {
    errorCode: ErrorCode.invalidRecord,
    message: `The schema gate refused this batch. ${summary(verdict.faults)}`,
    recordErrors: verdict.faults
      .slice(0, MAX_RECORD_ERRORS)
      .flatMap(({ index, message }) => (index === undefined ? [] : [{ index, message }])),
  };
}

/** Keeps bad batches from the broker. */
export class Enforcer implements ProduceFilter {
  private readonly gaps = new Gaps();

  constructor(
    private readonly inspector: BatchInspector,
    private readonly client: string,
  ) {}

  async screen(request: ProduceRequest): Promise<Screened> {
    const rejections = new Map<string, Rejection>();
    const lookups = new Lookups();
    for (const data of request.partitions) {
      const rejection = this.gaps.blocks(data) ? behindGap : await this.check(request, data, lookups);
      if (rejection) rejections.set(partitionKey(data), rejection);
    }
    if (rejections.size > 0 && request.version <= LAST_VERSION_OF_REWINDING_CLIENTS) {
      this.holdIdempotentBatches(request, rejections);
    }
    for (const data of request.partitions) {
      const errorCode = rejections.size > 0 ? rejections.get(partitionKey(data))?.errorCode : undefined;
      const outcome = errorCode === ErrorCode.invalidRecord ? 'refused' : errorCode ? 'deferred' : 'passed';
      this.inspector.count(data.topic, outcome);
    }
    return rejections.size === 0 ? unchanged(request) : withoutRejected(request, rejections);
  }

  private async check(
    request: ProduceRequest,
    data: PartitionData,
    lookups: Lookups,
  ): Promise<Rejection | undefined> {
    if (!this.inspector.covers(data.topic)) return undefined;
    const sender = { client: this.client, clientId: request.clientId };
    const rejection = rejectionFor(await this.inspector.inspect(data, lookups, sender));
    // What follows a refusal in a transaction is aborted anyway, and librdkafka's next one skips the hole.
    const endsTransaction = rejection?.errorCode === ErrorCode.invalidRecord && isTransactional(data);
    if (rejection && !endsTransaction) this.gaps.open(data);
    return rejection;
  }

  /**
   * After an error for one partition, kafkajs takes back the sequence numbers of all in the request. Had one of
   * them been stored, the broker would take the next batch for a repeat, and acknowledge it without storing it.
   * Other clients send these batches again, and they pass then.
   */
  private holdIdempotentBatches({ partitions }: ProduceRequest, rejections: Map<string, Rejection>): void {
    for (const data of partitions) {
      if (!isIdempotent(data) || rejections.has(partitionKey(data))) continue;
      rejections.set(partitionKey(data), besideRejected);
      this.gaps.open(data);
    }
  }
}

function withoutRejected(request: ProduceRequest, rejections: ReadonlyMap<string, Rejection>): Screened {
  const passes = (data: PartitionData) => !rejections.has(partitionKey(data));
  if (request.acks === 0) {
    // Here a broker would answer an empty partition by hanging up, and lose the good requests behind it.
    const passed = request.partitions.filter(passes);
    return { frame: passed.length > 0 ? encodeProduce(request, passed) : undefined, rewrite: undefined };
  }
  // Rejected partitions go on without their records, so that the broker still applies its ACLs and quotas, and
  // answers every request in its turn.
  const partitions = request.partitions.map((data) => (passes(data) ? data : emptied(data)));
  return {
    frame: encodeProduce(request, partitions),
    rewrite: (response) => amendProduceResponse(response, request.version, rejections),
  };
}
