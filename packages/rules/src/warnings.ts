// What the registry can tell of a version's rules before any record is written.
import { messageOf } from '@schemalog/codecs';
import type { Finding, SchemaSource } from '@schemalog/formats';
import { FieldFailure } from './action';
import { RULE_LISTS, stepsOf } from './contract';
import type { Contract, Direction, Rule, Step } from './contract';
import { cannotEncrypt, encryptionOf, requireReachable } from './encryption/actions';
import { inPlainWords } from './limits';
import { applies, contentsOf, fieldsOf, fieldsUnder } from './model/fields';
import type { NamedField } from './model/fields';
import { loadProtobuf, Model } from './model/model';
import { BUILT_IN_TYPES, loadCel, loadJsonata, requireFittingList } from './run';

const DIRECTIONS: Direction[] = ['READ', 'WRITE', 'DOWNGRADE', 'UPGRADE'];
const MAX_CHECKED_RULES = 200;
const MAX_CHECKED_MESSAGES = 20;
const FIELD_TYPES = new Set(['CEL_FIELD', 'ENCRYPT']);

export interface Version {
  readonly source: SchemaSource;
  readonly contract: Contract;
}

/** A Protobuf record may hold any message of its file. */
function modelsOf({ source, contract }: Version): Model[] {
  if (source.type !== 'PROTOBUF') return [new Model(source, contract)];
  const { registryOf, topMessagesOf } = loadProtobuf();
  return topMessagesOf(registryOf(source))
    .slice(0, MAX_CHECKED_MESSAGES)
    .map((name) => new Model(source, contract, name));
}

/** Each rule that runs anywhere, once: if it runs both ways, as it writes or upgrades. */
function everyStep(contract: Contract): Step[] {
  const selection = { places: ['CLIENT', 'GATEWAY', 'SERVER'] };
  const steps = RULE_LISTS.flatMap((list) =>
    DIRECTIONS.flatMap((direction) => stepsOf(contract, list, direction, selection)),
  );
  return [...new Map(steps.map((step) => [step.rule.name, step])).values()];
}

function problemOf(step: Step, model: Model): string | undefined {
  const { type, expr } = step.rule;
  try {
    if (type.startsWith('ENCRYPT')) encryptionOf(step);
    else requireFittingList(step);
    if (type === 'JSONATA') loadJsonata().compileJsonata(expr);
    // A downgrade's fields are those of the version before.
    if (type === 'CEL' || (type === 'CEL_FIELD' && step.direction !== 'DOWNGRADE'))
      return loadCel().celProblem(step, model);
    if (type !== 'ENCRYPT') return undefined;
    requireReachable(step, model);
    for (const { field, fullName } of fieldsUnder(model, step.rule)) {
      const misfit = contentsOf(field.shape).find(
        (shape) => shape.kind === 'leaf' && shape.type !== 'STRING' && shape.type !== 'BYTES',
      );
      if (misfit?.kind === 'leaf') throw new FieldFailure(fullName, cannotEncrypt(misfit.type));
    }
    return undefined;
  } catch (error) {
    return (error instanceof FieldFailure ? `on the field ${error.field}, ` : '') + messageOf(error);
  }
}

function warning(type: string, { name }: Rule, description: string, fix: string, location = name): Finding {
  return { type, path: `/ruleSet/${name}`, location, description, fixes: [{ text: fix }] };
}

function tagWarnings({ rule }: Step, now: readonly NamedField[], before: readonly NamedField[]): Finding[] {
  const { name, type, tags = [] } = rule;
  const effect = type === 'ENCRYPT' ? 'be written in the clear' : 'be passed over';
  const covered = new Map<string, boolean>();
  for (const field of now)
    covered.set(field.fullName, covered.get(field.fullName) === true || applies(rule, field.tags));
  const untagged = new Map(
    before
      .filter((old) => applies(rule, old.tags) && covered.get(old.fullName) === false)
      .map((old) => [old.fullName, old]),
  );
  const warnings = [...untagged.values()].map(({ fullName, tags: had }) => {
    const lost = tags.filter((tag) => had.includes(tag)).join(', ');
    const description = `The field ${fullName} loses the tag ${lost}, which the rule "${name}" needs, so it would ${effect}`;
    return warning('RULE_TAG_DROPPED', rule, description, `tag ${fullName} with ${lost} again`, fullName);
  });
  const has = (fields: readonly NamedField[], tag: string) =>
    fields.some((field) => field.tags.includes(tag));
  const gone = tags.filter((tag) => has(before, tag) && !has(now, tag));
  if (warnings.length > 0 || gone.length === 0) return warnings;
  const description = `No field has the tag ${gone.join(', ')} any more, which the rule "${name}" needs. A field that took the place of a tagged one would ${effect}`;
  return [
    warning(
      'RULE_TAG_DROPPED',
      rule,
      description,
      'tag the field that holds this data now, or take the tag from the rule',
    ),
  ];
}

function runWarnings(step: Step, models: readonly Model[]): Finding[] {
  const { rule } = step;
  if (!BUILT_IN_TYPES.has(rule.type)) {
    const description = `The rule "${rule.name}" cannot run in a client that does not bring its type, ${rule.type}`;
    const fix = `use one of ${[...BUILT_IN_TYPES].join(', ')}, or give each client this type`;
    return [warning('RULE_TYPE_UNKNOWN', rule, description, fix)];
  }
  // An expression on whole messages need only suit one of a file's. Field rules meet them all.
  const problems = models.map((model) => problemOf(step, model));
  const problem = FIELD_TYPES.has(rule.type)
    ? problems.find(Boolean)
    : problems.every(Boolean) && problems[0];
  if (!problem) return [];
  const description = `The rule "${rule.name}" cannot run: ${inPlainWords(problem)}`;
  return [warning('RULE_CANNOT_RUN', rule, description, 'mend the rule or the schema, or disable the rule')];
}

function unusedWarnings({ rule }: Step, fields: readonly NamedField[]): Finding[] {
  if (!FIELD_TYPES.has(rule.type) || fields.some(({ tags }) => applies(rule, tags))) return [];
  const description = `The rule "${rule.name}" does nothing, as no field has the tag ${rule.tags?.join(' or ')}`;
  return [
    warning(
      'RULE_TAG_UNUSED',
      rule,
      description,
      "tag the fields that it is meant for, or mend the rule's tags",
    ),
  ];
}

/**
 * Warns of rules that cannot run, and of tags that they need and the new version lacks. `general` names the rules
 * that a config gives to every schema, which need not apply to this one.
 */
export function ruleWarnings(
  version: Version,
  previous?: Version,
  general: readonly string[] = [],
): Finding[] {
  const steps = everyStep(version.contract);
  const warnings: Finding[] = [];
  let models: Model[] | undefined;
  let now: NamedField[] | undefined;
  let before: NamedField[] | undefined;
  for (const [index, step] of steps.entries()) {
    const { rule } = step;
    try {
      if (index === MAX_CHECKED_RULES) throw new Error(`there are more than ${MAX_CHECKED_RULES} rules`);
      warnings.push(...runWarnings(step, (models ??= modelsOf(version))));
      if (!rule.tags?.length || step.list !== 'domainRules') continue;
      now ??= models.flatMap((model) => fieldsOf(model));
      before ??= previous ? modelsOf(previous).flatMap((model) => fieldsOf(model)) : [];
      const dropped = tagWarnings(step, now, before);
      warnings.push(...(dropped[0] || general.includes(rule.name) ? dropped : unusedWarnings(step, now)));
    } catch (error) {
      const description = `The check of the rules stopped at "${rule.name}": ${messageOf(error)}`;
      return [warning('SEARCH_CUT_SHORT', rule, description, 'review the rules yourself'), ...warnings];
    }
  }
  return warnings;
}
