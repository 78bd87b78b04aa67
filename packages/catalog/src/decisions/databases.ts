import type { Action, Change, Plan, Registry } from '@schemalog/core';
import { inReportedSteps, quote, requireWritable, rightsIn, sameJson } from '@schemalog/core';
import { catalogFailures } from '../failures';
import { checkedLocation } from '../locations';
import type { Database, DatabaseInput } from '../model';
import { databaseSubject, DEFAULT_DATABASE, tableSubject, validName } from '../names';
import { findDatabase, located, requireDatabase } from '../queries/databases';
import { catalogOf } from '../state/catalog-state';
import { databaseRecord, readDatabase, tombstones } from '../state/records';
import type { CatalogAct } from './act';
import { nextRevision, overlaid, requireRevision } from './act';
import { dropTable } from './tables';

function requireAllowed(registry: Registry, action: Action, name: string): void {
  rightsIn(registry).require(action, databaseSubject(name));
  requireWritable(registry.state, databaseSubject(name));
}

function changeOf(verb: 'created' | 'altered' | 'dropped', { name }: Database): Change {
  return { type: `database.${verb}`, subject: databaseSubject(name), details: { database: name } };
}

export function createDatabase(
  registry: Registry,
  input: DatabaseInput,
  { timestamp, warehouse }: CatalogAct,
  { ifNotExists = false } = {},
): Plan<Database> {
  const name = validName('database', input.name);
  requireAllowed(registry, 'write', name);
  const existing = findDatabase(registry.state, name);
  if (existing && ifNotExists) return { records: [], reply: located(existing, warehouse) };
  if (existing) throw catalogFailures.alreadyExists(`The database ${quote(name)} already exists.`);
  const stamps = { createdAt: timestamp, revision: nextRevision(registry.state) };
  const given = readDatabase({ ...input, name, location: checkedLocation(input.location), ...stamps }, '');
  const database = located(given, warehouse);
  return { records: [databaseRecord(database)], reply: database, change: changeOf('created', database) };
}

/** What the input leaves out stays. Another location applies to new tables only. */
export function alterDatabase(
  registry: Registry,
  name: string,
  input: DatabaseInput,
  { warehouse }: CatalogAct,
): Plan<Database> {
  requireAllowed(registry, 'write', name);
  const old = requireDatabase(registry.state, name);
  requireRevision(`The database ${quote(old.name)}`, old, input);
  if (input.name.toLowerCase() !== old.name)
    throw catalogFailures.invalidOperation(
      'A database cannot be renamed. Create another, and move its tables.',
    );
  const { createdAt, revision } = old;
  const changes = {
    ...input,
    name: old.name,
    location: checkedLocation(input.location),
    createdAt,
    revision,
  };
  const altered = readDatabase(overlaid(old, changes), '');
  if (sameJson(altered, old)) return { records: [], reply: located(old, warehouse) };
  const database = { ...altered, revision: nextRevision(registry.state, old) };
  return {
    records: [databaseRecord(database)],
    reply: located(database, warehouse),
    change: changeOf('altered', database),
  };
}

export function dropDatabase(
  registry: Registry,
  name: string,
  { warehouse }: CatalogAct,
  { cascade = false } = {},
): Plan<Database> {
  const { state } = registry;
  requireAllowed(registry, 'delete', name);
  const database = requireDatabase(state, name);
  if (database.name === DEFAULT_DATABASE)
    throw catalogFailures.invalidOperation('The default database cannot be dropped.');
  const tables = catalogOf(state).tablesIn(database.name);
  if (tables.length > 0 && !cascade) {
    throw catalogFailures.invalidOperation(
      `The database ${quote(database.name)} is not empty. Drop its tables first, or drop it with cascade.`,
    );
  }
  // The refusal of one table would give away its name.
  if (!tables.every((table) => rightsIn(registry).may('delete', tableSubject(table))))
    throw rightsIn(registry).denial('delete', `the tables of database ${quote(database.name)}`);
  return inReportedSteps(state, (add) => {
    for (const table of tables) add(dropTable(registry, table));
    return add({
      records: tombstones(state, 'database', database.name),
      reply: located(database, warehouse),
      change: changeOf('dropped', database),
    });
  });
}
