import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import type { Registry } from '@schemalog/core';
import type { Write } from '@schemalog/node';
import { Call } from '@schemalog/node';
import { catalogAct, type CatalogCall, warehouseOf } from '../act';
import type { MetastoreServices } from '../services';
import type { Warehouse } from '../warehouse';
import type { Operation } from './method';
import { ONE_WAY } from './wire/protocol';
import { message } from './wire/replies';

export function writeOf<Input, Reply>(
  call: CatalogCall,
  operation: Operation<Input, Reply>,
  input: Input,
): Write<Reply> {
  return {
    decide: (registry) =>
      operation.decide(registry, input, {
        ...call.act,
        ...catalogAct(call),
        settings: call.services.settings,
      }),
    withoutEvent: operation.withoutEvent,
  };
}

/** One Thrift call, made as the configured principal. Each query and operation checks the access rules itself. */
export class Session extends Call<MetastoreServices> {
  constructor(
    services: MetastoreServices,
    socket: Socket,
    private readonly method: string,
  ) {
    super(services, services.settings.metastore.principal, randomUUID(), socket);
  }

  get warehouseRoot(): string | undefined {
    return this.services.settings.catalog.warehouse;
  }

  get warehouse(): Warehouse {
    return warehouseOf(this);
  }

  /** For work that follows a `read` and parses a schema for each item. Other requests are answered in between. */
  async peekAtEach<Item, T>(
    items: readonly Item[],
    query: (registry: Registry, item: Item) => T,
  ): Promise<T[]> {
    const results = [];
    for (const item of items) {
      // A call of its own, because one call may hand only so many jobs to the worker.
      const call = new Call(this.services, this.identity, this.requestId, this.connection);
      results.push(await call.peek((registry) => query(registry, item)));
      await setImmediate();
    }
    return results;
  }

  /** Answers or refuses as `write` would now, and changes nothing. */
  rehearse<Input, Reply>(operation: Operation<Input, Reply>, input: NoInfer<Input>): Promise<Reply> {
    return this.read((registry) => writeOf(this, operation, input).decide(registry).reply);
  }

  async write<Input, Reply>(operation: Operation<Input, Reply>, input: NoInfer<Input>): Promise<Reply> {
    const header = { kind: ONE_WAY, method: operation.name, sequenceId: 0 };
    const relay = this.services.relayOperation(
      this,
      Buffer.concat([...message(header, operation.input, input)]),
    );
    const result = await this.submit(writeOf(this, operation, input), relay);
    return (result.kind === 'forwarded' ? result.answer() : result.reply) as Reply;
  }

  protected override describe() {
    return { method: this.method };
  }
}
