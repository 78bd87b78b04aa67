// Reads a source that has only Confluent's API, again and again.
import type { RegistryClient } from '@schemalog/client';
import { isContextScope, StateFromApi, type Reading } from '@schemalog/core';
import { addScope, readListings } from './walk/read-state';
import { ifSupported } from './walk/requests';
import { eachKey, readScope, type ScopeSettings } from './walk/visit';

/** One request at a time, so that a 429 holds up all of them. */
const CONCURRENCY = 1;
/** A subject's config and mode take two requests. Reading all of them each time would keep new versions waiting. */
const MIN_SUBJECTS_PER_READING = 100;
const READINGS_PER_ROUND = 10;

export interface Poll extends Reading {
  /** Whether every subject's settings have been read at least once. */
  readonly isComplete: boolean;
  /** When the oldest of its parts was read, since settings and keys are kept from earlier readings. */
  readonly asOf: number;
}

export class Poller {
  /** The one that was read longest ago comes first. */
  private readonly settings = new Map<string, { found: ScopeSettings; readAt: number }>();
  private keys: { type: 'KEK' | 'DEK'; key: object }[] = [];
  private keysReadAt = 0;
  private subjectsUntilKeys = 0;

  constructor(
    private readonly client: RegistryClient,
    private readonly defaultLevel: string,
  ) {}

  async read(isWanted: (scope: string) => boolean): Promise<Poll> {
    const { client, settings } = this;
    const startedAt = Date.now();
    const built = new StateFromApi();
    const identity = await ifSupported(
      client.request<unknown>({ method: 'GET', path: '/v1/metadata/id' }),
    ).catch(unlessForbidden);
    const scopes = [...(await readListings(client, built, { concurrency: CONCURRENCY }))];
    const subjects = new Set(scopes.filter((scope) => !isContextScope(scope) && isWanted(scope)));
    for (const scope of settings.keys()) if (!subjects.has(scope)) settings.delete(scope);

    const unread = [...subjects].filter((subject) => !settings.has(subject));
    const share = Math.max(MIN_SUBJECTS_PER_READING, Math.ceil(subjects.size / READINGS_PER_ROUND));
    for (const subject of [...unread, ...settings.keys()].slice(0, share)) {
      const found = await readScope(client, subject);
      settings.delete(subject);
      settings.set(subject, { found, readAt: startedAt });
    }
    for (const [subject, { found }] of settings) addScope(built, subject, found);
    for (const scope of scopes.filter(isContextScope))
      addScope(built, scope, await readScope(client, scope), this.defaultLevel);

    this.subjectsUntilKeys -= share;
    if (this.subjectsUntilKeys <= 0) {
      await this.readKeys();
      this.keysReadAt = startedAt;
      this.subjectsUntilKeys = subjects.size;
    }
    for (const { type, key } of this.keys) built.addKey(type, key);
    const [oldest] = settings.values();
    const isComplete = unread.length <= share;
    return {
      state: built.state,
      via: 'polling',
      registry: identity === undefined ? undefined : JSON.stringify(identity),
      hasSettingsOf: (scope) => settings.has(scope) || !subjects.has(scope),
      isComplete,
      asOf: isComplete ? Math.min(this.keysReadAt, oldest?.readAt ?? startedAt) : 0,
    };
  }

  /** The keys that were kept from an earlier reading cannot confirm what that one lacked. */
  expireKeys(): void {
    this.subjectsUntilKeys = 0;
  }

  private async readKeys(): Promise<void> {
    const keys: typeof this.keys = [];
    await eachKey(this.client, CONCURRENCY, {
      kek: (key) => keys.push({ type: 'KEK', key }),
      dek: (key) => keys.push({ type: 'DEK', key }),
    });
    this.keys = keys;
  }
}

/** A hosted registry may keep the name of its cluster to itself. */
function unlessForbidden(error: { status?: number }): undefined {
  if (error.status === 401 || error.status === 403) return undefined;
  throw error as Error;
}
