// What a manifest says of a subject besides its name. What it leaves undefined stays as the registry has it.
import type { ConfigPatch, Metadata, RuleSet } from '@schemalog/client';
import { RULE_LISTS, rulesOf } from '../../schemas/contract';
import type { WrittenSettings } from './shape';

const VERSION_KEYS = new Set(['metadata', 'tags', 'ruleSet']);

export interface Settings extends Omit<WrittenSettings, 'level' | 'config' | 'ruleSet'> {
  readonly config?: ConfigPatch;
  readonly ruleSet?: RuleSet;
}

/** Brings in the rule sets that are given as paths. */
export function settingsOf(
  { level, config, ruleSet, ...others }: WrittenSettings,
  readRules: (path: string) => RuleSet,
): Settings {
  const rules = <Other>(given: string | Other) => (typeof given === 'string' ? readRules(given) : given);
  const patch = defined({
    ...config,
    compatibilityLevel: level ?? config?.compatibilityLevel,
    defaultRuleSet: rules(config?.defaultRuleSet),
    overrideRuleSet: rules(config?.overrideRuleSet),
  });
  const hasConfig = Object.keys(patch).length > 0;
  return defined({ ...others, config: hasConfig ? patch : undefined, ruleSet: rules(ruleSet) });
}

/** The manifest's keys for the settings that are not a version's own. */
export function subjectWideKeys({ config = {}, ...others }: Settings): string[][] {
  return [
    ...Object.keys(config).map((field) => (field === 'compatibilityLevel' ? ['level'] : ['config', field])),
    ...Object.keys(others).flatMap((key) => (VERSION_KEYS.has(key) ? [] : [[key]])),
  ];
}

export function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

function both<T>(base: T | undefined, layer: T | undefined, merge: (base: T, layer: T) => T): T | undefined {
  return base && layer ? merge(base, layer) : (layer ?? base);
}

const byKey = <T extends object>(base: T, layer: T): T => ({ ...base, ...layer });

function mergeMetadata(base: Metadata, layer: Metadata): Metadata {
  return {
    tags: both(base.tags, layer.tags, byKey),
    properties: both(base.properties, layer.properties, byKey),
    sensitive: both(base.sensitive, layer.sensitive, (a, b) => [...a, ...b]),
  };
}

function mergeRules(base: RuleSet, layer: RuleSet): RuleSet {
  const replaced = new Set(rulesOf(layer).map(({ name }) => name));
  const lists = RULE_LISTS.map((list) => [
    list,
    [...(base[list] ?? []).filter(({ name }) => !replaced.has(name)), ...(layer[list] ?? [])],
  ]);
  return { ...base, ...layer, ...(Object.fromEntries(lists) as RuleSet) };
}

/** The layer wins key by key, and rule by rule, so that a subject's own rule does not drop a default one. */
export function mergeSettings(base: Settings, layer: Settings): Settings {
  return defined({
    ...base,
    ...layer,
    config: both(base.config, layer.config, byKey),
    tags: both(base.tags, layer.tags, byKey),
    metadata: both(base.metadata, layer.metadata, mergeMetadata),
    ruleSet: both(base.ruleSet, layer.ruleSet, mergeRules),
  });
}
