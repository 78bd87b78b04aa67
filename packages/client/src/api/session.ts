import { AnswerCache } from '../cache';
import { contextName, contextOfUrl, qualify } from '../contexts';
import { RegistryError } from '../errors';
import { Transport } from '../http/transport';
import type { Request } from '../http/transport';
import { limitsOf } from '../options';
import type { ClientLimits, ClientOptions } from '../options';
import { eachPage, type Page } from './paging';
import type { SchemaInput } from './types';

function requireList<T>(items: readonly T[], path: string): readonly T[] {
  if (!Array.isArray(items)) throw new RegistryError(`The registry's answer to ${path} is not a list.`);
  return items as readonly T[];
}

async function gather<T>(pages: AsyncIterable<T[]>): Promise<T[]> {
  const all: T[][] = [];
  for await (const page of pages) all.push(page);
  return all.flat();
}

/** A template tag that keeps each value within its own path segment. */
export function path(literals: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: literals }, ...values.map(segment));
}

function segment(value: string | number): string {
  const text = String(value);
  // Proxies resolve dot segments, which would send the request to another route.
  if (/^\.{0,2}$|\p{Surrogate}/u.test(text)) {
    throw new RegistryError(`${JSON.stringify(text)} cannot be used as a name in a URL.`);
  }
  // Confluent finds an alias's context only if the colons are not encoded.
  return encodeURIComponent(text).replaceAll('%3A', ':');
}

/** Leaves out the id and version of a fetched schema, and what old registries would refuse as unknown. */
export function schemaBody({ schema, schemaType, references, metadata, ruleSet }: SchemaInput) {
  return {
    schema,
    schemaType: schemaType === 'AVRO' ? undefined : schemaType,
    references: references?.length ? references : undefined,
    metadata,
    ruleSet,
  };
}

/** What all parts of a client share: its connections, cache and context. */
export class Session {
  readonly limits: ClientLimits;
  readonly transport: Transport;
  readonly cache: AnswerCache;
  readonly context: string;

  constructor(options: ClientOptions) {
    this.limits = limitsOf(options);
    this.transport = new Transport(options, this.limits);
    this.cache = new AnswerCache(this.limits.cacheBytes);
    const named = contextName(options.context);
    this.context = named === '.' ? contextOfUrl(this.transport.urls[0]) : named;
  }

  qualify(subject: string): string {
    if (subject === '') throw new RegistryError('The subject name is empty.');
    return qualify(subject, this.context);
  }

  /** A subject or prefix that may be absent, and then stands for the client's context. */
  scope(subject: string | undefined): string | undefined {
    return qualify(subject ?? '', this.context) || undefined;
  }

  get<T>(path: string, query?: object): Promise<T> {
    return this.transport.send({ method: 'GET', path, query });
  }

  /** A POST that changes nothing. */
  ask<T>(path: string, body: unknown, query?: object): Promise<T> {
    return this.transport.send({ method: 'POST', path, body, query, repeatable: true });
  }

  /** Whatever the outcome, the next read must not be answered from before it. */
  write<T>(request: Request<T>): Promise<T> {
    return this.transport.send(request).finally(() => this.cache.expire());
  }

  pages<T>(path: string, query?: object, identify?: (item: T) => unknown): AsyncGenerator<T[]> {
    return eachPage(async (offset) => {
      const items = await this.get<T[]>(path, { ...query, offset: offset || undefined });
      return { items: requireList(items, path) };
    }, identify);
  }

  /** All of a list whose pages come with its total. */
  listItems<T>(path: string, query?: object): Promise<T[]> {
    return gather(
      eachPage(async (offset) => {
        const { items, total } = await this.get<Page<T>>(path, { ...query, offset: offset || undefined });
        return { items: requireList(items, path), total };
      }),
    );
  }

  list<T>(path: string, query?: object): Promise<T[]> {
    return gather(this.pages<T>(path, query));
  }
}
