// How a subject's settings in the registry differ from the manifest's, and the writes that would end that.
import { isDeepStrictEqual } from 'node:util';
import type { ConfigPatch, Metadata, RegistryClient } from '@schemalog/client';
import { configView, contextOf, effectiveConfig, governanceOf, policyOf } from '@schemalog/core';
import { qualify, readConfigPatch, resolveAlias, updateConfig, type Row } from '@schemalog/core';
import { CommandError } from '../command';
import { contractOf } from '../schemas/contract';
import type { Entry } from './entries';
import { SettingError } from './manifest/setting-error';
import type { Settings } from './manifest/settings';
import type { Sandbox } from './sandbox';
import { withoutSecrets, withSecretsOf } from './secrets';
import { putLevelBack } from './waived-level';

/** The manifest's keys for a subject's metadata, with the API's names and what holds where none is set. */
const GOVERNED = [
  ['owner', 'owner', undefined],
  ['group', 'group', undefined],
  ['description', 'description', undefined],
  ['review', 'reviewRequired', false],
  ['evolve', 'evolve', true],
] as const;

export interface Difference {
  readonly setting: string;
  readonly from?: unknown;
  readonly to?: unknown;
}

export interface Write {
  readonly differences: readonly Difference[];
  /** It must follow the subject's versions, which it would forbid. */
  readonly late?: boolean;
  send(client: RegistryClient): Promise<unknown>;
}

export const plain = <T>(value: unknown): T => JSON.parse(JSON.stringify(value)) as T;

/** A stored version's parts as the API gives them. */
export function storedContract({ metadata, ruleSet }: Pick<Row['schema'], 'metadata' | 'ruleSet'>) {
  return contractOf(plain({ metadata, ruleSet }));
}

export function difference(setting: string, from: unknown, to: unknown): Difference[] {
  if (isDeepStrictEqual(from, to)) return [];
  const shown = (value: unknown) => (value && /metadata$/i.test(setting) ? withoutSecrets(value) : value);
  return [{ setting, from: shown(from), to: shown(to) }];
}

/** Confluent without its licensed extension takes a rule set, and drops it without a word. */
export async function requireRulesKept(
  sent: object | null | undefined,
  readBack: () => Promise<object | null | undefined>,
): Promise<void> {
  const hasRules = (ruleSet: typeof sent) =>
    Object.values(ruleSet ?? {}).some((rules) => Array.isArray(rules) && rules.length > 0);
  if (!hasRules(sent) || hasRules(await readBack())) return;
  throw new CommandError(
    'This registry took the write and dropped its rules, so no producer will run them. Use a registry that keeps rules, or take them out of the manifest.',
  );
}

const settingOfField = (field: string) => (field === 'compatibilityLevel' ? 'level' : `config.${field}`);

function configOf(sandbox: Sandbox, subject: string): Record<string, unknown> {
  return plain(configView(effectiveConfig(sandbox, subject)));
}

function mendLevel(sandbox: Sandbox, subject: string): Write[] {
  const left = sandbox.leftAtNone.get(subject);
  if (!left) return [];
  const differences = [{ setting: 'level', from: 'NONE', to: configOf(sandbox, subject).compatibilityLevel }];
  return [{ differences, send: (client) => putLevelBack(client, subject, left.before, left.config) }];
}

function alignConfig(sandbox: Sandbox, subject: string, { settings, ownsConfig }: Entry): Write[] {
  if (!settings.config) return [];
  const before = configOf(sandbox, subject);
  const wanted: Record<string, unknown> = { ...settings.config };
  for (const field of ['defaultMetadata', 'overrideMetadata'])
    wanted[field] &&= withSecretsOf(before[field] as Metadata | undefined, wanted[field]);
  const read = (patch: ConfigPatch) => readConfigPatch({ ...patch, compatibility: patch.compatibilityLevel });
  const after = plain<Record<string, unknown>>(read(wanted));
  const fields = Object.keys(settings.config);
  const differences = fields.flatMap((field) =>
    difference(settingOfField(field), before[field], after[field]),
  );
  const inherits = !sandbox.hasOwnConfig(subject);
  if (differences.length === 0 && inherits && ownsConfig)
    differences.push({ setting: 'config', from: 'inherited', to: 'its own' });
  if (differences.length === 0) return [];
  // A config of its own hides all of the inherited one, rules included, so that is carried over.
  const patch: ConfigPatch = { ...(inherits ? before : {}), ...plain<ConfigPatch>(wanted) };
  sandbox.commit(updateConfig(sandbox.state, subject, read(patch)));
  sandbox.inheritors.delete(subject);
  const send = async (client: RegistryClient) => {
    await client.setConfig(subject, patch);
    for (const field of sandbox.governs ? [] : (['defaultRuleSet', 'overrideRuleSet'] as const))
      await requireRulesKept(patch[field], async () => (await client.getConfig(subject))[field]);
  };
  return [{ differences, send }];
}

function alignAliases(sandbox: Sandbox, subject: string, { aliases = [] }: Settings): Write[] {
  return aliases.flatMap((written, at) => {
    const name = qualify(written, contextOf(subject));
    const meant = resolveAlias(sandbox.state, name);
    if (meant === subject) return [];
    if (sandbox.state.subjects.latest(name))
      throw new SettingError(
        ['aliases', at],
        `The alias ${written} would hide the subject of that name. Choose another.`,
      );
    const differences = difference(`alias ${written}`, meant === name ? undefined : meant, subject);
    sandbox.commit(updateConfig(sandbox.state, name, { alias: subject }));
    return [{ differences, send: (client) => client.setConfig(name, { alias: subject }) }];
  });
}

function alignGovernance(sandbox: Sandbox, subject: string, settings: Settings): Write[] {
  const stored = governanceOf(sandbox.state).metadataOf(subject);
  const writes = GOVERNED.flatMap(([key, field]): Write[] => {
    const differences =
      settings[key] === undefined ? [] : difference(key, stored[field], settings[key] ?? undefined);
    if (differences.length === 0) return [];
    const patch = { [field]: settings[key] };
    const late = key === 'evolve' && !settings.evolve && sandbox.state.subjects.rows(subject).length === 0;
    if (!late) sandbox.putMetadata(subject, patch);
    return [{ differences, late, send: (client) => client.governance.setMetadata(subject, patch) }];
  });
  const { warnings: allowed } = policyOf(sandbox.state, subject);
  const { warnings = allowed } = settings;
  if (warnings !== allowed) {
    sandbox.putPolicy(subject, { warnings });
    const differences = difference('warnings', allowed, warnings);
    writes.push({ differences, send: (client) => client.schemalog.setPolicy(subject, { warnings }) });
  }
  if (writes.length === 0 || sandbox.governs) return writes;
  const keys = writes.map(({ differences }) => differences[0]!.setting);
  throw new SettingError(
    keys.slice(0, 1),
    `Only Schemalog keeps "${keys.join('" and "')}", and this registry is another. Remove that from the manifest.`,
  );
}

/** Makes the changes in the sandbox, and gives the writes that would make them in the registry. */
export function alignSettings(sandbox: Sandbox, subject: string, entry: Entry): Write[] {
  return [
    ...mendLevel(sandbox, subject),
    ...alignConfig(sandbox, subject, entry),
    ...alignAliases(sandbox, subject, entry.settings),
    ...alignGovernance(sandbox, subject, entry.settings),
  ];
}

export function governedSettings({ state }: Sandbox, subject: string): Settings {
  const stored = governanceOf(state).metadataOf(subject);
  const set = GOVERNED.flatMap(([key, field, usual]) =>
    stored[field] === usual ? [] : [[key, stored[field]] as const],
  );
  const { warnings } = policyOf(state, subject);
  return { ...Object.fromEntries(set), ...(warnings === 'refuse' && { warnings }) };
}

/** What the registry has for this subject alone, and the manifest does not mention. */
export function unmanagedSettings(sandbox: Sandbox, subject: string, settings: Settings): Difference[] {
  const latest = sandbox.state.subjects.latest(subject)?.schema;
  const { metadata, ruleSet } = latest?.metadata || latest?.ruleSet ? storedContract(latest) : contractOf({});
  const config = sandbox.hasOwnConfig(subject) ? configOf(sandbox, subject) : {};
  const unnamed = (held: object, named: object = {}) =>
    Object.entries(held).filter(([key]) => !(key in named));
  return [
    ...unnamed(config, settings.config).flatMap(([field, value]) =>
      difference(settingOfField(field), value, undefined),
    ),
    ...unnamed({ ...governedSettings(sandbox, subject), metadata, ruleSet }, settings).flatMap(
      ([key, value]) => difference(key, value, undefined),
    ),
  ];
}
