import { KafkaError, type Partition } from '@schemalog/kafka';

/** Stands for a partition that is still being looked for. Until it is found, every call fails as in an outage. */
export class AwaitedPartition implements Partition {
  found: Partition | undefined;
  /** Why it has not been found. */
  obstacle = 'Kafka has not answered yet.';

  constructor(private readonly expectedClusterId: string) {}

  get clusterId(): string {
    return this.found?.clusterId ?? this.expectedClusterId;
  }

  get topicId(): string | undefined {
    return this.found?.topicId;
  }

  get isThrottled(): boolean {
    return this.found?.isThrottled ?? false;
  }

  readonly fetch: Partition['fetch'] = (...args) => this.use((found) => found.fetch(...args));
  readonly append: Partition['append'] = (...args) => this.use((found) => found.append(...args));
  readonly endOffset = () => this.use((found) => found.endOffset());
  readonly newProducerId = () => this.use((found) => found.newProducerId());
  readonly confirmLeader = () => this.use((found) => found.confirmLeader());

  async close(): Promise<void> {
    await this.found?.close();
  }

  private use<T>(call: (found: Partition) => Promise<T>): Promise<T> {
    return this.found ? call(this.found) : Promise.reject(new KafkaError(this.obstacle, undefined));
  }
}
