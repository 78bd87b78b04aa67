import type { AccessRule } from '@schemalog/api';
import { failures } from '../../failures';
import type { JsonObject } from '../../model/input';
import { compareText, readChoice, readList, readText, readTextSet, required } from '../../model/input';
import type { EncodedRecord } from '../../plan';
import { ownRecord } from '../../records/values';
import { ACTIONS, ADMIN_GRANT, Rights } from '../../rights/rights';
import { tablePart } from '../../state/backup-parts';
import type { Extension, Records } from '../../state/extension';
import type { RegistryState } from '../../state/registry-state';
import { Table } from '../../state/table';
import type { Slice } from '../../state/table';

export const ACCESS_KIND = 'access';

/** Among a rule's users, everybody who has logged in. */
export const ANY_USER = '*';

export interface Grantees {
  readonly users: readonly string[];
  readonly groups: readonly string[];
}

export interface Principal {
  readonly name: string;
  readonly groups: readonly string[];
  /** How they logged in, or `anonymous`. */
  readonly via: string;
}

export function readAccessRule(value: JsonObject): AccessRule {
  const actions = readList(required(readChoice(ACTIONS)))(value.actions, 'actions') ?? [];
  const texts = (field: string) => readTextSet(value[field], field) ?? [];
  const rule = {
    name: required(readText)(value.name, 'name'),
    users: texts('users'),
    groups: texts('groups'),
    actions: ACTIONS.filter((action) => actions.includes(action)),
    subjects: texts('subjects'),
    description: readText(value.description, 'description') || undefined,
  };
  if (rule.actions.length === 0)
    throw failures.badRequest(`A rule needs "actions": any of ${ACTIONS.join(', ')}.`);
  return rule;
}

export function accessRuleRecord(rule: AccessRule): EncodedRecord {
  return ownRecord(ACCESS_KIND, rule.name, rule);
}

function isAmong({ name, groups, via }: Principal, grantees: Grantees): boolean {
  return (
    grantees.users.includes(name) ||
    (via !== 'anonymous' && grantees.users.includes(ANY_USER)) ||
    grantees.groups.some((group) => groups.includes(group))
  );
}

/** The rules by name, and what they come to for each caller. */
class AccessRules extends Table<AccessRule> implements Records {
  private known = new WeakMap<Principal, Rights>();

  constructor(private readonly state: RegistryState) {
    super(state.journal, readAccessRule);
  }

  slices(): [string, Slice][] {
    return [[ACCESS_KIND, this]];
  }

  override apply(name: string, value: JsonObject | undefined, timestamp: number): void {
    // A rule that cannot be read must not leave the one that it replaces in force.
    super.apply(name, undefined, timestamp);
    const forget = () => (this.known = new WeakMap());
    forget();
    this.state.journal.onUndo(forget);
    if (value) super.apply(name, { ...value, name }, timestamp);
  }

  /** The same object until a rule changes. `admins` must be the same on every call. */
  rightsOf(principal: Principal, admins: Grantees): Rights {
    let rights = this.known.get(principal);
    if (!rights) {
      const grants = this.all()
        .filter((rule) => isAmong(principal, rule))
        .sort((a, b) => compareText(a.name, b.name));
      rights = new Rights(principal.name, isAmong(principal, admins) ? [ADMIN_GRANT, ...grants] : grants);
      this.known.set(principal, rights);
    }
    return rights;
  }
}

export const accessRulesOf = (state: RegistryState) => state.extension(AccessRules);

export const access: Extension = {
  Records: AccessRules,
  backUp(state, restore) {
    const table = {
      noun: 'access rule',
      tableOf: accessRulesOf,
      recordOf: accessRuleRecord,
      selected: () => [],
    };
    const isWithheld = (name: string) =>
      !!restore && !restore.selection && !restore.withRights && !accessRulesOf(restore.target).has(name);
    return {
      ...tablePart(state, restore, table, (name) => !isWithheld(name)),
      withheld: accessRulesOf(state).names().filter(isWithheld),
    };
  },
};
