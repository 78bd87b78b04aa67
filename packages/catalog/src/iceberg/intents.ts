// Each way to change a table or view, in two parts: what the log allows now, and the metadata that follows from a file.
import type { Registry, RegistryState } from '@schemalog/core';
import { quote, sameJson } from '@schemalog/core';
import type { CatalogAct } from '../decisions/act';
import { isCast } from '../files/holdings';
import { icebergKindOf } from '../files/iceberg';
import { locationUnder } from '../locations';
import { located, requireDatabase } from '../queries/databases';
import { catalogOf } from '../state/catalog-state';
import { courseOf } from '../state/iceberg-following';
import type { StoredTable } from '../state/records';
import { requirementFailed } from './draft';
import type { Kind } from './entries';
import { requireEntry, requireFree } from './entries';
import { requireThat } from './failures';
import type { Metadata } from './files';
import type { Identifier } from './identifiers';
import { tableNameOf } from './identifiers';
import type { Link } from './lineage';
import { isLinkProperty, Lineage, SUBJECT_PROPERTY, subjectOf } from './lineage';
import type { Commit, Properties, TableMetadata, Update, ViewMetadata } from './metadata';
import { currentSchema, LAST_ADDED, own } from './metadata';
import type { CommitContext } from './table-commit';
import { commitToTable, createsTable } from './table-commit';
import { commitToView } from './view-commit';

export const TOPIC_PROPERTY = 'kafka.topic';
const MAX_FOLDER_NAME_CHARS = 200;

export interface Intent {
  readonly kind: Kind;
  readonly name: Identifier;
  /** Absent for a new one. */
  readonly old?: StoredTable;
  /** The file to start from, if it is not the one that `old` points at. */
  readonly registered?: string;
  /** It may run later than the decision, and gives `base` itself if nothing changes. */
  next(base: Metadata | undefined, context: CommitContext): Metadata;
}

/** No two tables get the same folder, even if one was dropped, renamed or only staged. */
export function placedIn(state: RegistryState, name: Identifier, { warehouse }: CatalogAct) {
  const table = tableNameOf(name);
  const folder = located(requireDatabase(state, table.database), warehouse).location;
  return (context: CommitContext): CommitContext => ({
    ...context,
    location: locationUnder(
      folder,
      `${table.name.slice(0, MAX_FOLDER_NAME_CHARS)}-${context.uuid.replaceAll('-', '')}`,
    ),
  });
}

const linkPropertiesOf = (properties: Properties) =>
  Object.entries(properties).filter(([key]) => isLinkProperty(key));

function withoutLink(metadata: TableMetadata): TableMetadata {
  if (linkPropertiesOf(metadata.properties).length === 0) return metadata;
  const kept = Object.entries(metadata.properties).filter(([key]) => !isLinkProperty(key));
  return { ...metadata, properties: Object.fromEntries(kept) };
}

/** What brings a table's schema to a lineage, with the columns of a record's position once it has a topic. */
function updatesFor(
  lineage: Lineage,
  link: Pick<Link, 'subject' | 'follow'>,
  properties: Properties,
): Update[] {
  if (own(properties, TOPIC_PROPERTY) !== undefined) lineage.addKafkaColumns();
  const schema = { type: 'struct', 'schema-id': 0, fields: lineage.fields } as const;
  const updates = lineage.properties(link);
  const removals = linkPropertiesOf(properties).flatMap(([key]) => (key in updates ? [] : key));
  return [
    { action: 'add-schema', schema, 'last-column-id': lineage.lastId },
    { action: 'set-current-schema', 'schema-id': LAST_ADDED },
    { action: 'remove-properties', removals },
    { action: 'set-properties', updates },
  ];
}

/** Further updates within the commit that has made `metadata`. */
function amended(metadata: TableMetadata, updates: readonly Update[], context: CommitContext): TableMetadata {
  return commitToTable(metadata, { requirements: [], updates }, { ...context, baseFile: undefined });
}

/** Only its subject changes the columns of a table that is made from one, until an engine removes the link. */
export function commitKeepingLink(
  old: StoredTable,
  base: TableMetadata,
  commit: Commit,
  context: CommitContext,
) {
  const next = commitToTable(base, commit, context);
  if (next === base) return base;
  const link = isCast(old.schema) ? subjectOf(base) : undefined;
  if (!link || own(next.properties, SUBJECT_PROPERTY) === undefined) return withoutLink(next);
  const [before, after] = [base, next].map(({ properties }) => linkPropertiesOf(properties).sort());
  requireThat(
    currentSchema(next) === currentSchema(base) && sameJson(before, after),
    `The table takes its columns from subject ${quote(link.subject)}. To change them, register a new version there, ` +
      `or first remove the table's property ${SUBJECT_PROPERTY}.`,
  );
  const hasNewTopic = own(base.properties, TOPIC_PROPERTY) !== own(next.properties, TOPIC_PROPERTY);
  return hasNewTopic ? amended(next, updatesFor(new Lineage(next), link, next.properties), context) : next;
}

export function tableCreation(
  registry: Registry,
  name: Identifier,
  commit: Commit,
  act: CatalogAct,
  taken?: () => Error,
): Intent {
  requireFree(registry, 'table', name, taken);
  const placed = placedIn(registry.state, name, act);
  // An engine copies a table's properties into the next, which has other field ids.
  return {
    kind: 'table',
    name,
    next: (_, context) => withoutLink(commitToTable(undefined, commit, placed(context))),
  };
}

export function tableCommit(registry: Registry, name: Identifier, commit: Commit, act: CatalogAct): Intent {
  const existing = catalogOf(registry.state).table(tableNameOf(name));
  // A table that is there may be the one that this commit has made.
  if (createsTable(commit) && !(existing && icebergKindOf(existing) === 'table'))
    return tableCreation(registry, name, commit, act, () => requirementFailed('table already exists'));
  const old = requireEntry(registry, 'table', name, 'write');
  return {
    kind: 'table',
    name,
    old,
    next: (base, context) => commitKeepingLink(old, base as TableMetadata, commit, context),
  };
}

export function viewCommit(registry: Registry, name: Identifier, commit: Commit): Intent {
  const old = requireEntry(registry, 'view', name, 'write');
  return {
    kind: 'view',
    name,
    old,
    next: (base, context) => commitToView(base as ViewMetadata, commit, context),
  };
}

export function newView(registry: Registry, name: Identifier, commit: Commit, act: CatalogAct): Intent {
  requireFree(registry, 'view', name);
  const placed = placedIn(registry.state, name, act);
  return { kind: 'view', name, next: (_, context) => commitToView(undefined, commit, placed(context)) };
}

export function registration(
  registry: Registry,
  kind: Kind,
  name: Identifier,
  file: string,
  overwrite = false,
): Intent {
  let old: StoredTable | undefined;
  try {
    requireFree(registry, kind, name);
  } catch (error) {
    if (!overwrite) throw error;
    old = requireEntry(registry, kind, name, 'write');
    requireEntry(registry, kind, name, 'delete');
  }
  return { kind, name, old, registered: file, next: (base) => base! };
}

/** A change that the catalog makes to a table of its own accord, or for its own API. */
export function changing(
  old: StoredTable,
  next: (base: TableMetadata, context: CommitContext) => Metadata,
): Intent {
  const name = { namespace: [old.database], name: old.name };
  return { kind: 'table', name, old, next: (base, context) => next(base as TableMetadata, context) };
}

/** Takes a table through the versions of its subject that it has yet to follow, up to `last`. */
export function following(
  state: RegistryState,
  old: StoredTable,
  { follow = true, last = Infinity } = {},
): Intent {
  const { steps } = courseOf(state, old, last);
  return changing(old, (base, context) => {
    const link = subjectOf(base);
    // Someone has moved the pointer by hand. The record takes what the file says, and goes on from there.
    if (link?.subject !== old.schema?.subject || link?.version !== old.schema?.version) return base;
    const lineage = new Lineage(base);
    for (const step of steps) lineage.pass(step);
    const updates = updatesFor(lineage, { ...link!, follow }, base.properties);
    return commitToTable(base, { requirements: [], updates }, context);
  });
}
