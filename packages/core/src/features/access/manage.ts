// Reading and changing rules. A caller manages those whose patterns all lie within what they are an admin of.
import type { AccessRule, NewAccessRule } from '@schemalog/api';
import { wholeSlice } from '@schemalog/formats/excerpt';
import { defineFailure, failures, quote } from '../../failures';
import { sameJson } from '../../model/input';
import { ROOT_SCOPE } from '../../model/subject';
import type { Change, Plan } from '../../plan';
import { ownKey } from '../../records/keys';
import type { View } from '../../registry';
import { rightsIn } from '../../registry';
import { requireValidPattern } from '../../rights/patterns';
import { ACCESS_KIND, accessRuleRecord, accessRulesOf, ANY_USER, readAccessRule } from './rules';

const MAX_RULES = 10_000;
const MAX_DETAIL_CHARS = 1_000;

const ruleNotFound = defineFailure(40465);
const tooManyRules = defineFailure(42265);

/** The rule as it is stored, if it makes sense. */
export function checkedRule(name: string, body: NewAccessRule): AccessRule {
  if (!/^\w[\w.@-]{0,127}$/.test(name)) {
    throw failures.badRequest(
      `${quote(name)} cannot name a rule. Use a letter, digit or _, then up to 127 of those or . @ -`,
    );
  }
  if ((body.name ?? name) !== name)
    throw failures.badRequest(`The body names another rule than the path, which names ${quote(name)}.`);
  const rule = readAccessRule({ ...body, name });
  const names = [...rule.users.filter((user) => user !== ANY_USER), ...rule.groups];
  if (rule.users.length + rule.groups.length === 0)
    throw failures.badRequest('A rule needs "users" or "groups".');
  if (names.some((each) => each.includes('*')))
    throw failures.badRequest(
      'Users and groups are not patterns. The user * alone stands for all who log in.',
    );
  if (rule.subjects.length === 0)
    throw failures.badRequest('A rule needs "subjects": patterns such as orders-* or :.prod:*');
  rule.subjects.forEach(requireValidPattern);
  return rule;
}

function manages(view: View, { subjects }: AccessRule): boolean {
  return subjects.every((pattern) => rightsIn(view).covers('admin', pattern));
}

/** By name. */
export function listRules(view: View): AccessRule[] {
  const accessRules = accessRulesOf(view.state);
  return accessRules
    .names()
    .flatMap((name) => accessRules.get(name) ?? [])
    .filter((rule) => manages(view, rule));
}

export function requireRule(view: View, name: string): AccessRule {
  const rule = accessRulesOf(view.state).get(name);
  if (rule && manages(view, rule)) return rule;
  throw ruleNotFound(`The access rule ${quote(name)} was not found.`);
}

function changeOf(type: Change['type'], { name, users, groups, actions, subjects }: AccessRule): Change {
  const lists = Object.entries({ users, groups, actions, subjects }).map(
    ([field, entries]) => [field, wholeSlice(entries.join(','), 0, MAX_DETAIL_CHARS) || undefined] as const,
  );
  return { type, subject: ROOT_SCOPE, details: { rule: name, ...Object.fromEntries(lists) } };
}

/** No mode stands in the way: access must be revocable while the registry is read-only. */
export function putRule(view: View, rule: AccessRule): Plan<AccessRule> {
  const rights = rightsIn(view);
  const accessRules = accessRulesOf(view.state);
  for (const pattern of rule.subjects) rights.requireCover('admin', pattern);
  const existing = accessRules.get(rule.name);
  if (existing && !manages(view, existing))
    throw rights.denial('admin', `what the present rule ${quote(rule.name)} covers`);
  if (sameJson(existing, rule)) return { records: [], reply: rule };
  if (!existing && accessRules.all().length >= MAX_RULES)
    throw tooManyRules(`There are ${MAX_RULES} access rules, which is the limit. Merge some, or use groups.`);
  return { records: [accessRuleRecord(rule)], reply: rule, change: changeOf('access.updated', rule) };
}

export function deleteRule(view: View, name: string): Plan<AccessRule> {
  const rule = requireRule(view, name);
  const records = view.state.spellings.tombstones(ownKey(ACCESS_KIND, name));
  return { records, reply: rule, change: changeOf('access.deleted', rule) };
}
