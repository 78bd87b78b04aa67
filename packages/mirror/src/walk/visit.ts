// Visits everything in a registry through Confluent's API, in its older versions too.
import { isDeepStrictEqual } from 'node:util';
import { orUndefined, type RegistryClient, type SchemaVersion } from '@schemalog/client';
import {
  contextOf,
  DEFAULT_CONTEXT,
  DEK_ALGORITHMS,
  GLOBAL_SCOPE,
  joinSubject,
  ROOT_SCOPE,
} from '@schemalog/core';
import { addressable, ifSupported, inParallel, lacksRoute } from './requests';

const WITH_DELETED = { deleted: true };

type Kek = Awaited<ReturnType<RegistryClient['keys']['getKek']>>;
type Dek = Awaited<ReturnType<RegistryClient['keys']['getDek']>>;

export interface ContextWalk {
  readonly context: string;
  /** All of the registry's, soft-deleted ones included. */
  readonly subjects: readonly string[];
  readonly concurrency: number;
  /** Receives the aliases that are met, which no listing of subjects shows. */
  readonly aliases: Set<string>;
}

/** The default context goes without, as registries that know no contexts need. */
export function prefixOf(context: string): string | undefined {
  return joinSubject(context, '') || undefined;
}

export async function listContexts(
  client: RegistryClient,
  subjects: readonly string[],
): Promise<Set<string>> {
  const listed = (await ifSupported(client.listContexts())) ?? [];
  return new Set([DEFAULT_CONTEXT, ...listed, ...subjects.map(contextOf)]);
}

async function listVersions(
  client: RegistryClient,
  { context, subjects, concurrency, aliases }: ContextWalk,
  deleted: boolean,
  visit: (version: SchemaVersion) => void,
): Promise<void> {
  try {
    for await (const version of client.listSchemas({
      subjectPrefix: prefixOf(context),
      deleted,
      aliases: deleted,
    })) {
      if (typeof version?.subject !== 'string' || !Array.isArray(version.aliases ?? []))
        throw new Error('The registry lists a version whose subject or aliases are missing or malformed.');
      for (const alias of version.aliases ?? []) aliases.add(alias);
      // An alias can bring in a subject of another context, which has its own turn.
      if (contextOf(version.subject) === context) visit(version);
    }
  } catch (error) {
    if (!lacksRoute(error)) throw error;
    // Before Confluent 6 there is no listing of schemas.
    const names = subjects.filter((subject) => contextOf(subject) === context).map(addressable);
    await inParallel(names, concurrency, async (subject) => {
      for (const number of (await orUndefined(client.listVersions(subject, { deleted }))) ?? []) {
        const version = await orUndefined(client.getVersion(subject, number, { deleted }));
        if (version) visit(version);
      }
    });
  }
}

/** Lists twice, because only Confluent 8 and later say of a version that it is soft-deleted. */
export async function eachVersion(
  client: RegistryClient,
  walk: ContextWalk,
  visit: (version: SchemaVersion & { deleted: boolean }) => void,
): Promise<void> {
  const live = new Set<string>();
  const nameOf = ({ subject, version }: SchemaVersion) => `${version} ${subject}`;
  await listVersions(client, walk, false, (version) => live.add(nameOf(version)));
  await listVersions(client, walk, true, (version) =>
    visit({ ...version, deleted: !live.has(nameOf(version)) }),
  );
}

async function readSettings(client: RegistryClient, subject?: string, options?: { defaultToGlobal: true }) {
  const config = await orUndefined(client.getConfig(subject, options));
  return { config, mode: await ifSupported(orUndefined(client.getMode(subject, options))) };
}

type Settings = Awaited<ReturnType<typeof readSettings>>;

export interface ScopeSettings extends Settings {
  /** The root scope answers with a default even where the global scope's value applies. */
  readonly root?: { readonly inherits: Record<keyof Settings, boolean>; readonly global: Settings };
}

/** What is set on a scope itself. */
export async function readScope(client: RegistryClient, scope: string): Promise<ScopeSettings> {
  if (scope !== ROOT_SCOPE) return readSettings(client, addressable(scope));
  const own = await readSettings(client);
  const applied = await readSettings(client, undefined, { defaultToGlobal: true });
  // Only what can be a default counts, so that most changes between the two requests do not.
  const inherits = {
    config: Object.keys(own.config ?? {}).length === 1 && !isDeepStrictEqual(own.config, applied.config),
    mode: own.mode === 'READWRITE' && applied.mode !== own.mode,
  };
  return { ...own, root: { inherits, global: await readSettings(client, GLOBAL_SCOPE) } };
}

/** Returns whether the registry has a DEK registry at all. */
export async function eachKey(
  { keys }: RegistryClient,
  concurrency: number,
  visit: { kek(kek: Kek): void; dek(dek: Dek): void },
): Promise<boolean> {
  const keks = await ifSupported(keys.listKeks(WITH_DELETED));
  const dekNames: { kek: string; subject: string }[] = [];
  await inParallel(keks ?? [], concurrency, async (kek) => {
    const found = await orUndefined(keys.getKek(kek, WITH_DELETED));
    if (found) visit.kek(found);
    const subjects = (await orUndefined(keys.listDekSubjects(kek, WITH_DELETED))) ?? [];
    for (const subject of subjects) dekNames.push({ kek, subject: addressable(subject) });
  });
  await inParallel(dekNames, concurrency, async ({ kek, subject }) => {
    for (const algorithm of DEK_ALGORITHMS) {
      const selector = { ...WITH_DELETED, algorithm };
      for (const version of (await orUndefined(keys.listDekVersions(kek, subject, selector))) ?? []) {
        const dek = await orUndefined(keys.getDek(kek, subject, { ...selector, version }));
        if (dek) visit.dek(dek);
      }
    }
  });
  return keks !== undefined;
}
