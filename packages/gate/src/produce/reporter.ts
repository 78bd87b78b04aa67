import { Lookups } from '../check/schemas';
import type { ProduceRequest } from '../protocol/produce-request';
import { unchanged, type ProduceFilter } from './filter';
import type { BatchInspector } from './inspector';

const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;
/** What a waiting request costs beyond its frame. */
const REQUEST_OVERHEAD_BYTES = 1024;

/** Passes everything at once and checks it afterwards, so that not even a slow registry delays a producer. */
export class Reporter {
  private backlogBytes = 0;
  private queue = Promise.resolve();

  constructor(private readonly inspector: BatchInspector) {}

  filterFor(client: string): ProduceFilter {
    return {
      screen: (request) => {
        if (request.partitions.some(({ topic }) => this.inspector.covers(topic)))
          this.enqueue(request, client);
        return unchanged(request);
      },
    };
  }

  private enqueue(request: ProduceRequest, client: string): void {
    if (this.backlogBytes >= MAX_BACKLOG_BYTES) {
      for (const { topic } of request.partitions) this.inspector.count(topic, 'unchecked');
      return;
    }
    const sizeBytes = request.frame.length + REQUEST_OVERHEAD_BYTES;
    this.backlogBytes += sizeBytes;
    this.queue = this.queue.then(async () => {
      await this.report(request, client);
      this.backlogBytes -= sizeBytes;
    });
  }

  private async report({ partitions, clientId }: ProduceRequest, client: string): Promise<void> {
    const lookups = new Lookups();
    for (const data of partitions) {
      if (!this.inspector.covers(data.topic)) continue;
      const verdict = await this.inspector.inspect(data, lookups, { client, clientId });
      const outcome = 'outage' in verdict ? 'unchecked' : verdict.faults.length > 0 ? 'reported' : 'passed';
      this.inspector.count(data.topic, outcome);
    }
  }
}
