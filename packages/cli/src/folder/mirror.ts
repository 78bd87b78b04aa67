// Copies what a plan depends on into a sandbox. Confluent's routes suffice, so any registry can be judged.
import { orUndefined, type Config, type RegistryClient, type SchemaVersion } from '@schemalog/client';
import { contextOf, qualify, resolveAlias } from '@schemalog/core';
import { entryOf } from '@schemalog/formats';
import { CommandError } from '../command';
import { mapConcurrently } from '../io/concurrency';
import { printable } from '../io/output';
import type { Progress } from '../progress';
import { ifOffered, liveVersions } from '../schemas/registration';
import type { Entry } from './entries';
import { Sandbox } from './sandbox';
import { findLevelBefore } from './waived-level';

/** Every version of a subject, each marked as soft-deleted or not. */
async function fetchVersions(client: RegistryClient, subject: string): Promise<SchemaVersion[]> {
  const all = (await orUndefined(client.listVersions(subject, { deleted: true }))) ?? [];
  const live = new Set(all.length > 0 ? await liveVersions(client, subject) : []);
  return mapConcurrently(all, async (version) => ({
    ...(await client.getVersion(subject, version, { deleted: true })),
    deleted: !live.has(version),
  }));
}

const OPEN_STATES = ['initiated', 'start_review', 'changes_required', 'reviewed'] as const;

export class Mirror {
  readonly sandbox = new Sandbox();
  private readonly settings = new Map<string, Promise<void>>();
  private readonly inherited = new Map<string, Promise<Config>>();
  private readonly copied = new Set<string>();

  constructor(private readonly client: RegistryClient) {}

  /** The settings that apply to a subject, inherited or not, become its own. */
  copySettings(subject: string): Promise<void> {
    return entryOf(this.settings, subject, async () => {
      const { client, sandbox } = this;
      const [own, mode, policy, metadata] = await Promise.all([
        this.ownConfig(subject),
        ifOffered(client.getMode(subject, { defaultToGlobal: true })),
        sandbox.governs ? ifOffered(client.schemalog.getPolicy(subject)) : undefined,
        sandbox.governs ? ifOffered(client.governance.getMetadata(subject)) : undefined,
      ]);
      if (!own) sandbox.inheritors.add(subject);
      sandbox.putConfig(subject, own ?? (await this.inheritedConfig(subject)));
      // Before the mode, which may forbid them.
      if (policy?.warnings === 'refuse') sandbox.putPolicy(subject, policy);
      if (metadata?.createdAt !== undefined) {
        const { type, owner, group, description, evolve, reviewRequired } = metadata;
        sandbox.putMetadata(subject, { type, owner, group, description, evolve, reviewRequired });
      }
      if (metadata?.reviewRequired) await this.copyDrafts(subject);
      if (mode) sandbox.putMode(subject, mode);
    });
  }

  /** Learns whether the registry has our own routes. */
  async start(): Promise<this> {
    this.sandbox.governs = (await ifOffered(this.client.governance.getStateMachine())) !== undefined;
    return this;
  }

  async copyVersions(subject: string): Promise<void> {
    if (this.copied.has(subject)) return;
    this.copied.add(subject);
    const { client, sandbox } = this;
    const versions = await fetchVersions(client, subject);
    for (const version of versions) await this.copyVersion(version);
    if (!sandbox.governs || !versions.some(({ deleted }) => deleted)) return;
    const withdrawn = await client.governance.listVersions(subject, { state: ['disabled', 'archived'] });
    for (const { version, state } of withdrawn) sandbox.withdraw(subject, version, state);
  }

  async copyUsage(subject: string): Promise<void> {
    const { client, sandbox } = this;
    if (!sandbox.governs || sandbox.usage.has(subject)) return;
    const usage = await ifOffered(client.usage.ofSubject(subject));
    if (!usage) return;
    sandbox.usage.set(subject, usage);
    for (const reference of usage.readers.flatMap(({ schema }) => schema?.references ?? []))
      await ifOffered(this.copyVersions(qualify(reference.subject, contextOf(subject))));
  }

  private async ownConfig(subject: string): Promise<Config | undefined> {
    const { client, sandbox } = this;
    const config = await orUndefined(client.getConfig(subject));
    if (sandbox.governs || config?.compatibilityLevel !== 'NONE') return config;
    const before = await findLevelBefore(client, subject);
    if (!before) return config;
    sandbox.leftAtNone.set(subject, { before, config });
    return before.isOwn ? { ...config, compatibilityLevel: before.level } : undefined;
  }

  private inheritedConfig(subject: string): Promise<Config> {
    const { client } = this;
    return entryOf(
      this.inherited,
      contextOf(subject),
      async () =>
        (await orUndefined(client.getConfig(subject, { defaultToGlobal: true }))) ?? client.getConfig(),
    );
  }

  private async copyDrafts(subject: string): Promise<void> {
    const { governance } = this.client;
    const open = await governance.listDrafts({ subject, state: OPEN_STATES });
    this.sandbox.drafts.set(
      subject,
      await mapConcurrently(open, ({ draft }) => governance.getDraft(subject, draft)),
    );
  }

  private async copyVersion(stored: SchemaVersion): Promise<void> {
    const { client, sandbox } = this;
    const { subjects } = sandbox.state;
    sandbox.putVersion(stored, stored.deleted === true);
    if (!subjects.row(stored.subject, stored.version)) {
      // Judging without it could pass a change that the registry refuses.
      throw new CommandError(
        printable(`Version ${stored.version} of ${stored.subject} cannot be understood.`),
      );
    }
    for (const { subject: written, version } of stored.references) {
      const subject = qualify(written, contextOf(stored.subject));
      if (subjects.row(subject, version)) continue;
      const target = await orUndefined(client.getVersion(subject, version, { deleted: true }));
      // A copy of the whole subject, which knows better what is deleted, may have come in between.
      if (target && !subjects.row(target.subject, target.version)) await this.copyVersion(target);
    }
  }
}

export async function mirrorRegistry(
  client: RegistryClient,
  entries: readonly Entry[],
  progress: Progress,
): Promise<Sandbox> {
  const mirror = await new Mirror(client).start();
  await mapConcurrently(entries, async ({ subject: written, links, settings }) => {
    const named = qualify(written, client.context);
    await mirror.copySettings(named);
    const subject = resolveAlias(mirror.sandbox.state, named);
    for (const name of [subject, ...(settings.aliases ?? [])]) {
      await mirror.copySettings(qualify(name, contextOf(subject)));
      await mirror.copyVersions(qualify(name, contextOf(subject)));
    }
    await mirror.copyUsage(subject);
    for (const { need, target } of links) {
      // A name that cannot be a subject is simply not found.
      if (!target && /^(?!\.*$)[^\p{Cc}\p{Surrogate}]+$/u.test(need.name)) {
        await ifOffered(mirror.copyVersions(qualify(need.name, contextOf(subject))));
      }
    }
    progress.advance();
  });
  return mirror.sandbox;
}
