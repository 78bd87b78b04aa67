// The way to the source, and its feed if it is a Schemalog.
import { readFile } from 'node:fs/promises';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientOptions, MirrorChanges, MirrorPosition, TlsOptions } from '@schemalog/client';
import { RegistryClient, RegistryError } from '@schemalog/client';
import { readLines } from '@schemalog/codecs/text';
import { BackupReader, type RegistryState } from '@schemalog/core';
import { pageOf, positionOf } from './feed-answers';
import type { MirrorSettings } from './settings';

const FEED_TIMEOUT_MS = 15_000;
/** A reading is many requests, and one that fails starts it again. */
const POLL_RETRIES = 6;
/** Far above the largest record that a log takes. */
const MAX_LINE_BYTES = 128 * 2 ** 20;

/** Spaces the calls evenly, so that no second holds more than the rate. */
function pacer(perSecond: number): () => Promise<void> {
  let nextMs = 0;
  return async () => {
    while (performance.now() < nextMs) await sleep(nextMs - performance.now());
    nextMs = performance.now() + 1000 / perSecond;
  };
}

/** How a registry, or a gateway before it, turns away a path that it does not have. A 200 is a web page. */
const isTurnedAway = (error: unknown): error is RegistryError =>
  error instanceof RegistryError && [200, 400, 401, 403, 404, 405, 501].includes(error.status ?? 0);

export class Source {
  /** For Confluent's API. It keeps to the rate, and waits as a 429 asks. */
  readonly api: RegistryClient;
  private readonly feed: RegistryClient;
  private readonly pace: () => Promise<void>;

  constructor({ urls, login, tokenFile, requestsPerSecond }: MirrorSettings, tls: TlsOptions | undefined) {
    const auth = tokenFile === undefined ? login : { token: () => readFile(tokenFile, 'utf8') };
    const options: ClientOptions = { url: urls, auth, tls, cacheBytes: 0, latestTtlMs: 0, missTtlMs: 0 };
    this.pace = pacer(requestsPerSecond);
    this.api = new RegistryClient({
      ...options,
      retries: POLL_RETRIES,
      beforeRequest: this.pace,
    });
    this.feed = new RegistryClient({ ...options, retries: 0, timeoutMs: FEED_TIMEOUT_MS });
  }

  /** A Schemalog that refuses the login must not be polled instead: it would hide what that login may not read. */
  async hasFeed(): Promise<boolean> {
    await this.pace();
    try {
      return (
        typeof (await this.feed.request<MirrorChanges>({ method: 'GET', path: '/api/v1/mirror/changes' }))
          .cursor === 'string'
      );
    } catch (error) {
      if (!isTurnedAway(error)) throw error;
      if (error.status !== 401 && error.status !== 403) return false;
      const status = await this.api.schemalog.status().catch((other: unknown) => {
        if (!isTurnedAway(other)) throw other;
      });
      if (status)
        throw new Error(`The mirror's login must be an admin at the source. ${error.message}`, {
          cause: error,
        });
      return false;
    }
  }

  async changes(after: string): Promise<MirrorChanges> {
    return pageOf(await this.feed.mirror.changes({ after }));
  }

  /** Fills `state`, which must be empty. */
  async snapshot(state: RegistryState): Promise<MirrorPosition> {
    const bytes = new PassThrough();
    const reader = new BackupReader(state);
    let position: MirrorPosition | undefined;
    const read = async () => {
      for await (const { texts } of readLines(bytes, { maxLineBytes: MAX_LINE_BYTES })) {
        for (const line of texts) {
          if (position) reader.read(line);
          else position = positionOf(JSON.parse(line));
        }
      }
    };
    const download = this.feed.mirror
      .snapshot((chunk) => bytes.write(chunk))
      .then(
        () => bytes.end(),
        (error: Error) => bytes.destroy(error),
      );
    await Promise.all([read(), download]);
    reader.finish();
    return position as MirrorPosition;
  }

  close(): void {
    this.api.close();
    this.feed.close();
  }
}
