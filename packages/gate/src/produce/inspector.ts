import { wholeSlice } from '@schemalog/codecs';
import { faultsInBatch, type BatchFault } from '../check/batch';
import type { RecordChecker } from '../check/record';
import type { Lookups } from '../check/schemas';
import type { Warn } from '../log';
import type { BatchOutcome, Metrics } from '../metrics';
import type { PartitionData } from '../protocol/produce-request';

const MAX_CLIENT_ID_CHARS = 200;

export type Verdict = { readonly faults: readonly BatchFault[] } | { readonly outage: string };

interface Sender {
  readonly client: string;
  readonly clientId: string;
}

interface InspectorOptions {
  readonly covers: (topic: string) => boolean;
  readonly checker: RecordChecker;
  readonly maxUnpackedBytes: number;
  readonly metrics: Metrics;
  readonly warn: Warn;
}

export function summary(faults: readonly BatchFault[]): string {
  const { index, message } = faults[0]!;
  const others = faults.length > 1 ? ` More bad records: ${faults.length - 1}.` : '';
  return `${index === undefined ? '' : `Record ${index}: `}${message}${others}`;
}

/** Checks produced batches, and logs and counts what it finds. */
export class BatchInspector {
  readonly covers;

  constructor(private readonly options: InspectorOptions) {
    this.covers = options.covers;
  }

  /** Never rejects: whatever keeps a batch from being judged is no fault of the batch. */
  async inspect(
    { topic, partition, records }: PartitionData,
    lookups: Lookups,
    sender: Sender,
  ): Promise<Verdict> {
    const { checker, maxUnpackedBytes, metrics, warn } = this.options;
    const where = () => ({
      topic,
      partition,
      ...sender,
      clientId: wholeSlice(sender.clientId, 0, MAX_CLIENT_ID_CHARS),
    });
    try {
      const faults = await faultsInBatch(records, { topic, checker, lookups, maxUnpackedBytes });
      for (const { reason } of faults) metrics.countFault(topic, reason);
      if (faults[0])
        warn({ ...where(), reason: faults[0].reason, detail: summary(faults) }, 'Found a bad batch');
      return { faults };
    } catch (error) {
      const outage = (error as Error).message;
      warn({ ...where(), detail: outage }, 'Could not check a batch');
      return { outage };
    }
  }

  count(topic: string, outcome: BatchOutcome): void {
    if (this.covers(topic)) this.options.metrics.countBatch(topic, outcome);
  }
}
