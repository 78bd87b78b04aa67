// Iceberg tables that are created and altered through the catalog's own API, as by `STORED BY ICEBERG`.
import type { Registry } from '@schemalog/core';
import { quote, sameJson } from '@schemalog/core';
import { checkedColumns, sameShape } from '../columns';
import type { CatalogAct } from '../decisions/act';
import { requireRevision } from '../decisions/act';
import { castOver } from '../decisions/table-schema';
import { catalogFailures } from '../failures';
import { isCast } from '../files/holdings';
import { isKafkaColumn, sourceFields, stepBetween } from '../mapping/iceberg-fields';
import type { Column, Parameters, TableInput } from '../model';
import type { TableName } from '../names';
import { fullName, validName } from '../names';
import { requireTable, tableView } from '../queries/tables';
import type { Step } from '../state/iceberg-following';
import { courseOf, stepAt } from '../state/iceberg-following';
import type { StoredTable } from '../state/records';
import { parseHiveType } from '../types/parse-type';
import { OWN_PARAMETERS, requireFree } from './entries';
import type { Intent } from './intents';
import { changing, commitKeepingLink, following, placedIn, TOPIC_PROPERTY } from './intents';
import { isLinkProperty, Lineage, SUBJECT_PROPERTY } from './lineage';
import type { Schema, TableMetadata, UnboundSpec, Update } from './metadata';
import { currentSchema, LAST_ADDED, own } from './metadata';
import { commitToTable, creation } from './table-commit';
import { fieldsById } from './types';

const NAME_SUFFIXES: Readonly<Record<string, string>> = { identity: '', truncate: '_trunc', void: '_null' };

function propertiesIn(parameters: Parameters = {}): Parameters {
  return Object.fromEntries(
    Object.entries(parameters).filter(([key]) => !OWN_PARAMETERS.includes(key) && !isLinkProperty(key)),
  );
}

function specOf(schema: Schema, { partitioning = [], partitionKeys = [] }: TableInput): UnboundSpec {
  const columns = new Map(
    Array.from(fieldsById(schema).values(), (field) => [field.path.toLowerCase(), field]),
  );
  const identities = partitionKeys.map(({ name }) => ({
    column: name,
    transform: 'identity',
    name: undefined,
  }));
  const fields = [...identities, ...partitioning].map(({ column, transform, name }) => {
    const source = columns.get(column.toLowerCase());
    if (!source) {
      const advice = isKafkaColumn({ name: column }) ? ` It comes with the property ${TOPIC_PROPERTY}.` : '';
      throw catalogFailures.invalidObject(`There is no column ${quote(column)} to partition by.${advice}`);
    }
    const [word = ''] = transform.split('[');
    return {
      name: name ?? source.path + (own(NAME_SUFFIXES, word) ?? `_${word}`),
      transform,
      'source-id': source.id,
    };
  });
  return { fields };
}

/** Through every live version up to the table's, so that records of each can be told where their fields go. */
function stepsOfSubject(registry: Registry, input: TableInput) {
  const { state } = registry;
  const { schema } = castOver(registry, input.schema!, { partitionKeys: [] });
  const { subject, version, follow, message } = schema!;
  const steps = state.subjects
    .liveRows(subject)
    .filter((row) => row.version <= version)
    .map((row) => stepAt(state, row, message))
    .filter((step) => 'version' in step);
  const usable = steps.filter((step) => !faultOf(step));
  const fault = faultOf(steps.at(-1)!);
  if (!fault) return { steps: usable, link: { subject, follow } };
  throw catalogFailures.invalidObject(
    `Version ${version} of subject ${quote(subject)} cannot be an Iceberg table: ${fault}.`,
  );
}

function faultOf({ fields }: Step): string | undefined {
  const step = stepBetween([], sourceFields(fields), []);
  return 'fault' in step ? step.fault : undefined;
}

function stepOfColumns(columns: readonly Column[]): Step {
  const all = checkedColumns(columns);
  const fields = all.map(({ name, type, comment }) => ({ name, type: parseHiveType(type), comment }));
  const kept = new Set(sourceFields(fields).map(({ name }) => name));
  const lost = all.find(({ name }) => !kept.has(name));
  if (lost)
    throw catalogFailures.invalidObject(
      `Iceberg has no type for the column ${quote(lost.name)}, of type ${lost.type}.`,
    );
  return { columns: all, fields, version: 0 };
}

export function definedCreation(
  registry: Registry,
  table: TableName,
  input: TableInput,
  act: CatalogAct,
): Intent {
  const name = { namespace: [validName('database', table.database)], name: validName('table', table.name) };
  requireFree(registry, 'table', name);
  if (input.storage?.bucketColumns?.length || input.storage?.skew)
    throw catalogFailures.invalidObject(
      'An Iceberg table is neither clustered nor skewed. Partition it by bucket(N, column).',
    );
  const { steps, link } =
    input.schema && !input.schema.owned
      ? stepsOfSubject(registry, input)
      : {
          steps: [stepOfColumns([...(input.columns ?? []), ...(input.partitionKeys ?? [])])],
          link: undefined,
        };
  if (steps[0]!.fields.length === 0)
    throw catalogFailures.invalidObject('An Iceberg table needs columns or a subject.');
  const placed = placedIn(registry.state, name, act);
  return {
    kind: 'table',
    name,
    next(_, context) {
      const properties = propertiesIn(input.parameters);
      const lineage = new Lineage();
      for (const step of steps) lineage.pass(step);
      if (own(properties, TOPIC_PROPERTY) !== undefined) lineage.addKafkaColumns();
      const schema: Schema = { type: 'struct', 'schema-id': 0, fields: lineage.fields };
      const commit = creation({
        schema,
        'partition-spec': specOf(schema, input),
        location: input.storage?.location,
        properties: { ...properties, ...(link && lineage.properties(link)) },
      });
      return commitToTable(undefined, commit, placed(context));
    },
  };
}

function requireSameLayout(registry: Registry, old: StoredTable, input: TableInput): void {
  const { columns, partitionKeys, partitioning, storage, type, format } = input;
  const isKnown = (given: NonNullable<typeof columns>) =>
    [old, tableView(registry.state, old)].some((known) =>
      isCast(old.schema)
        ? sameShape(given, known.columns)
        : sameJson(given.slice(0, known.columns.length), known.columns),
    );
  const changed = [
    columns && !isKnown(checkedColumns(columns)) && 'columns',
    (partitionKeys?.length || (partitioning && !sameJson(partitioning, old.partitioning ?? []))) &&
      'partitioning',
    (format || (storage && !sameJson({ ...old.storage, ...storage }, old.storage))) && 'storage',
    type && type !== old.type && 'type',
  ].find(Boolean);
  if (!changed) return;
  const how =
    changed === 'columns' && isCast(old.schema)
      ? 'by a new version of its subject'
      : `by an engine, through /iceberg${changed === 'columns' ? ', except to add some' : ''}`;
  throw catalogFailures.invalidOperation(
    `The ${changed} of the Iceberg table ${quote(fullName(old))} can be changed only ${how}.`,
  );
}

/** Undefined if the table stays as it is with its subject. */
function relinking(
  { state }: Registry,
  old: StoredTable,
  { schema: wanted }: TableInput,
): Intent | undefined {
  if (!wanted || !old.schema || (wanted.subject === old.schema.subject && !isCast(old.schema)))
    return undefined;
  const { subject, version, message } = old.schema;
  const refusal = (reason: string) =>
    catalogFailures.invalidOperation(`The Iceberg table ${quote(fullName(old))} ${reason}.`);
  if (wanted.subject !== subject || (wanted.message ?? message) !== message)
    throw refusal('cannot take another subject or message, since its field ids come from its own');
  const follow = wanted.follow ?? typeof wanted.version !== 'number';
  const last = follow || typeof wanted.version !== 'number' ? Infinity : wanted.version;
  const { end, problem } = courseOf(state, old, last);
  if (last !== Infinity && end?.version !== last)
    throw refusal(
      `cannot go from version ${version} to ${last}${problem ? `. ${problem.slice(0, -1)}` : ''}`,
    );
  return following(state, old, { follow, last });
}

/** For a table without a subject: new columns at its end, and those of a record's position once it has a topic. */
function widening(base: TableMetadata, added: Step, hasNewTopic: boolean): Update[] {
  const schema = currentSchema(base);
  const lineage = new Lineage();
  lineage.lastId = base['last-column-id'];
  lineage.pass(added);
  lineage.fields = [...schema.fields, ...lineage.fields];
  if (hasNewTopic) lineage.addKafkaColumns();
  return [
    { action: 'add-schema', schema: { ...schema, fields: lineage.fields } },
    { action: 'set-current-schema', 'schema-id': LAST_ADDED },
  ];
}

/** The part of an alteration that is in the metadata: the properties, new columns, and the link to a subject. */
export function definedAlteration(registry: Registry, table: TableName, input: TableInput): Intent {
  const old = requireTable(registry, table, 'write');
  requireRevision(`The table ${quote(fullName(old))}`, old, input);
  requireSameLayout(registry, old, input);
  const [before, after] = [propertiesIn(old.parameters), propertiesIn(input.parameters ?? old.parameters)];
  const removals = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
  const updates: Update[] = [
    {
      action: 'remove-properties',
      removals: input.schema === null ? [...removals, SUBJECT_PROPERTY] : removals,
    },
    {
      action: 'set-properties',
      updates: Object.fromEntries(Object.entries(after).filter(([key, value]) => own(before, key) !== value)),
    },
  ];
  const relinked = relinking(registry, old, input);
  const added = isCast(old.schema)
    ? undefined
    : stepOfColumns(input.columns?.slice(old.columns.length) ?? []);
  const hasNewTopic = own(after, TOPIC_PROPERTY) !== undefined && own(before, TOPIC_PROPERTY) === undefined;
  return changing(old, (base, context) => {
    const wider = added ? widening(base, added, hasNewTopic) : [];
    const next = commitKeepingLink(old, base, { requirements: [], updates: [...updates, ...wider] }, context);
    return relinked?.next(next, next === base ? context : { ...context, baseFile: undefined }) ?? next;
  });
}
