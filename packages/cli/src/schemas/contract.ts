import type { RuleSet, SchemaInput } from '@schemalog/client';

export const VERSION_STAMP = 'confluent:version';
export const RULE_LISTS = ['migrationRules', 'domainRules', 'encodingRules'] as const;

export const rulesOf = (ruleSet: RuleSet = {}) => RULE_LISTS.flatMap((list) => ruleSet[list] ?? []);

function unlessEmpty<T extends object>(parts: T | undefined): T | undefined {
  const isFilled = (part: unknown) =>
    typeof part === 'object' ? Object.keys(part ?? {}).length > 0 : !!part;
  const filled = Object.entries(parts ?? {}).filter(([, part]) => isFilled(part));
  return filled.length > 0 ? (Object.fromEntries(filled) as T) : undefined;
}

/** What a version has besides its text, without empty parts and without the stamp of its own number. */
export function contractOf({ references, metadata, ruleSet }: Omit<SchemaInput, 'schema'>) {
  const properties = Object.entries(metadata?.properties ?? {}).filter(([name]) => name !== VERSION_STAMP);
  return {
    references: references?.length ? references : undefined,
    metadata: unlessEmpty({ ...metadata, properties: Object.fromEntries(properties) }),
    ruleSet: unlessEmpty(ruleSet),
  };
}
