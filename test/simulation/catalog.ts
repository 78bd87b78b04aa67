// Commands that write databases, tables, partitions and commits, and what they can observe of a state.
import * as catalog from '@schemalog/catalog';
import * as core from '@schemalog/core';
import type { Command, Plan, Registry, RegistryState } from '@schemalog/core';
import type { Random } from '../../scripts/src/random';
import { registryOf } from './registry';

const act = { timestamp: 1, warehouse: '/lake' };
/** What cast tables follow. */
const SUBJECT = 'rows';
const COMMIT_ID = '00000000-0000-0000-0000-000000000000';

const columnsOf = (names: readonly string[]) => names.map((name) => ({ name, type: 'string' }));

/** As a writer does after staging its files: it finishes an earlier commit, or offers its own. */
function writeFiles(registry: Registry, name: catalog.TableName, day: string): Plan<unknown> {
  const table = catalog.getTable(registry, name);
  const values = table.partitionKeys.length > 0 ? [day] : [];
  const holder =
    values.length > 0 ? core.unlessRefused(() => catalog.getPartition(registry, name, values)) : table;
  const { location = `${table.storage.location}/day=${day}` } = holder?.storage ?? {};
  if (location !== catalog.homeOf(location))
    return catalog.settleCommits(registry, name, [{ values, location }]);
  const { createdAt, columns, storage } = table;
  const part = {
    values,
    location: catalog.commitLocation(location, COMMIT_ID),
    revision: holder?.revision ?? 0,
    layout: 0,
  };
  const commit = { id: COMMIT_ID, createdAt, layouts: [{ columns, storage, parameters: {} }], parts: [part] };
  return catalog.commitFiles(registry, name, commit, act);
}

export function randomCatalogCommand(random: Random): Command<unknown> {
  const [name, other] = [0, 1].map(() => ({
    database: random.pick(['default', 'default', 'lake']),
    name: random.pick(['t', 'u']),
  }));
  const names = random.pick([['a'], ['a', 'b'], ['b', 'a'], ['a', 'b', 'c']]);
  const day = random.pick(['1', '2']);
  const cascade = random.chance(0.3);
  const definition = {
    ...name,
    ...(random.chance(0.4) ? { schema: { subject: SUBJECT } } : { columns: columnsOf(names) }),
    partitionKeys: columnsOf(random.chance(0.7) ? ['day'] : []),
    format: random.pick(['text', 'parquet'] as const),
  };
  const request = core.readSchemaRequest({
    schema: JSON.stringify({ type: 'record', name: 'Row', fields: columnsOf(names) }),
  });
  const survey = () => 'written' as const;
  const change = random.pick<(registry: Registry) => Plan<unknown>>([
    (registry) => core.register(registry, { subject: SUBJECT, request, normalize: false }),
    (registry) =>
      catalog.alterTable(registry, name, { ...name, columns: columnsOf(names) }, { cascade, survey }),
    (registry) => catalog.alterTable(registry, name, other),
    (registry) => catalog.addPartitions(registry, name, [{ values: [day] }], act),
    (registry) => catalog.dropPartitions(registry, name, { partitions: [[day]] }),
    (registry) => catalog.markComplete(registry, name, {}, act),
    (registry) => writeFiles(registry, name, day),
    (registry) => writeFiles(registry, name, day),
    (registry) =>
      cascade ? catalog.dropDatabase(registry, 'lake', act, { cascade }) : catalog.dropTable(registry, name),
  ]);
  // What is missing is made first, so that few commands are refused.
  const decide = (registry: Registry): Plan<unknown> => {
    if (!core.unlessRefused(() => catalog.getDatabase(registry, name.database)))
      return catalog.createDatabase(registry, { name: name.database }, act);
    const exists = core.unlessRefused(() => catalog.getTable(registry, name));
    return exists ? change(registry) : catalog.createTable(registry, definition, act);
  };
  return { decide: (state) => ({ ...decide(registryOf(state)), reply: null, receipt: undefined }) };
}

export function describeCatalog(state: RegistryState): string {
  const registry = registryOf(state);
  const tables = catalog.findTables(registry, {}).map((name) => [
    catalog.getTable(registry, name),
    // A disaster may have taken a partition's layout.
    core.unlessRefused(() => catalog.listPartitions(registry, name).items),
    catalog.listMarks(registry, name),
  ]);
  return JSON.stringify([catalog.listDatabases(registry), tables]);
}
