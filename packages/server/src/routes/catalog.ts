// The catalog's queries and decisions check the caller's rights again, for Thrift's sake and for renames.
import { api } from '@schemalog/api';
import type { Table, TableName } from '@schemalog/catalog';
import {
  addPartitions,
  alterDatabase,
  alterPartitions,
  alterTable,
  createDatabase,
  createTable,
  databaseSubject,
  dropDatabase,
  dropPartitions,
  dropTable,
  findTables,
  getDatabase,
  getPartition,
  getTable,
  isComplete,
  listDatabases,
  listMarks,
  listPartitionNames,
  listPartitions,
  listTables,
  markComplete,
  partitionsByNames,
  tableSubject,
  unmark,
} from '@schemalog/catalog';
import {
  altersIceberg,
  asksForIceberg,
  commitFiles,
  previewRewrite,
  settleCommits,
} from '@schemalog/catalog';
import type { Action, Registry } from '@schemalog/core';
import { failures, qualify, quote, unlessRefused } from '@schemalog/core';
import {
  catalogAct,
  createFolders,
  discardPartitions,
  discardTables,
  movingPartition,
  withSurvey,
} from '@schemalog/metastore';
import { remainsOf, remainsOfDatabase, remainsOfPartitions } from '@schemalog/metastore';
import { loadIceberg } from '@schemalog/metastore/resident';
import { Answer } from '../http/answer';
import type { HttpCall } from '../http/call';
import { needs } from '../http/permission';
import type { Route } from '../http/route';
import { bodyOf, pageOf, serve } from '../http/serve';

const { catalog } = api;

/** Each partition repeats its columns, so a wide table's pages are shorter. */
const MAX_COLUMNS_PER_PAGE = 50_000;

function tableOf(call: HttpCall): TableName {
  return { database: call.parameter('database'), name: call.parameter('table') };
}

const onDatabase = (action: Action) =>
  needs.on(action, (call) => databaseSubject(call.parameter('database')));
const onTable = (action: Action) => needs.on(action, (call) => tableSubject(tableOf(call)));
const onNewDatabase = needs.on('write', (call) => databaseSubject(bodyOf(catalog.createDatabase, call).name));
const onNewTable = needs.on('write', (call) =>
  tableSubject({ database: call.parameter('database'), name: bodyOf(catalog.createTable, call).name }),
);

const databaseRoutes = [
  serve(catalog.listDatabases, needs.filtered, (call) =>
    call.read((registry) => pageOf(call, listDatabases(registry, catalogAct(call).warehouse))),
  ),
  serve(catalog.createDatabase, onNewDatabase, (call, { query, body }) =>
    call.write({ decide: (registry) => createDatabase(registry, body, catalogAct(call), query) }),
  ),
  serve(catalog.getDatabase, needs.filtered, (call, { database }) =>
    call.read((registry) => getDatabase(registry, database, catalogAct(call).warehouse)),
  ),
  serve(catalog.alterDatabase, onDatabase('write'), (call, { database, body }) =>
    call.write({
      decide: (registry) => alterDatabase(registry, database, { name: database, ...body }, catalogAct(call)),
    }),
  ),
  serve(catalog.dropDatabase, onDatabase('delete'), (call, { database, query }) =>
    call.write({
      decide(registry) {
        const plan = dropDatabase(registry, database, catalogAct(call), query);
        return { ...plan, reply: { dropped: plan.reply, remains: remainsOfDatabase(registry, database) } };
      },
      present: (_registry, { dropped, remains }) => discardTables(call, remains).then(() => dropped),
    }),
  ),
];

const tableRoutes = [
  serve(catalog.findTables, needs.filtered, (call, { query: { subject, ...query } }) => {
    if (query.version !== undefined && !subject)
      throw failures.badRequest('The parameter version needs a subject.');
    const asked = { ...query, subject: subject && qualify(subject) };
    return call.read((registry) => pageOf(call, findTables(registry, asked)));
  }),
  serve(catalog.listTables, needs.filtered, (call, { database }) =>
    call.read((registry) => pageOf(call, listTables(registry, database))),
  ),
  serve(catalog.createTable, onNewTable, async (call, { database, query, body }) => {
    const { database: named = database } = body;
    if (named.toLowerCase() !== database.toLowerCase())
      throw failures.badRequest(
        `The body names the database ${quote(named)}, and the path ${quote(database)}.`,
      );
    if (asksForIceberg(body))
      return loadIceberg().createIcebergTable(
        call,
        { database, name: body.name },
        body,
        query,
      ) as Promise<Table>;
    return call.write({
      decide: await withSurvey(call, { database, name: body.name }, (registry, survey) =>
        createTable(registry, { ...body, database }, catalogAct(call), { ...query, survey }),
      ),
      present: (_registry, table) => createFolders(call, [table]).then(() => table),
    });
  }),
  serve(catalog.getTable, onTable('read'), (call) =>
    call.read((registry) => getTable(registry, tableOf(call))),
  ),
  serve(catalog.alterTable, onTable('write'), async (call, { table, query, body }) => {
    if (await call.read((registry) => altersIceberg(registry, tableOf(call), body.parameters)))
      return loadIceberg().alterIcebergTable(call, tableOf(call), { name: table, ...body }) as Promise<Table>;
    const decide = await withSurvey(call, tableOf(call), (registry, survey) =>
      alterTable(registry, tableOf(call), { name: table, ...body }, { ...query, survey }),
    );
    return call.write({ decide });
  }),
  serve(catalog.dropTable, onTable('delete'), (call) =>
    call.write({
      decide(registry) {
        const plan = dropTable(registry, tableOf(call));
        return { ...plan, reply: { dropped: plan.reply, remains: remainsOf(registry, [plan.reply]) } };
      },
      present: (_registry, { dropped, remains }) => discardTables(call, remains).then(() => dropped),
    }),
  ),
];

const partitionRoutes = [
  serve(catalog.partitionPage, onTable('read'), (call, { query }) =>
    call.read((registry) => {
      const page = listPartitions(registry, tableOf(call), { ...query, values: query.value });
      let columns = 0;
      const items = page.items.filter((item) => (columns += item.columns.length) <= MAX_COLUMNS_PER_PAGE);
      return items.length === page.items.length ? page : { ...page, items, next: items.at(-1)?.name };
    }),
  ),
  serve(catalog.partitionNamePage, onTable('read'), (call, { query }) =>
    call.read((registry) => listPartitionNames(registry, tableOf(call), { ...query, values: query.value })),
  ),
  serve(catalog.addPartitions, onTable('write'), (call, { query, body }) =>
    call.write({
      decide: (registry) => addPartitions(registry, tableOf(call), body.partitions, catalogAct(call), query),
      async present(registry, added) {
        // The table may have been dropped since.
        await createFolders(
          call,
          unlessRefused(() => partitionsByNames(registry, tableOf(call), added)) ?? [],
        );
        return { added };
      },
    }),
  ),
  serve(catalog.dropPartitions, onTable('delete'), (call, { query, body }) =>
    call.write({
      decide(registry) {
        const plan = dropPartitions(registry, tableOf(call), body, query);
        return {
          ...plan,
          reply: { dropped: plan.reply, remains: remainsOfPartitions(registry, tableOf(call), plan.reply) },
        };
      },
      present: (_registry, { dropped, remains }) =>
        discardPartitions(call, remains).then(() => ({ dropped })),
    }),
  ),
  serve(catalog.getPartition, onTable('read'), (call, { query }) =>
    call.read((registry) => getPartition(registry, tableOf(call), query.value)),
  ),
  serve(catalog.alterPartition, onTable('write'), async (call, { query: { value: values }, body }) => {
    const input = { values, ...body };
    const table = tableOf(call);
    const decide = await withSurvey(call, table, (registry, survey, movedTo?: string) =>
      alterPartitions(registry, table, [{ values, input, movedTo }], { survey }),
    );
    const present = (registry: Registry) => getPartition(registry, table, input.values);
    const answer = await movingPartition(
      call,
      table,
      { values, input },
      {
        rehearse: (movedTo) => call.read((registry) => decide(registry, movedTo)),
        write: (movedTo) => call.write({ decide: (registry) => decide(registry, movedTo), present }),
        isRefusal: (result) => result instanceof Answer && result.status !== 200,
      },
    );
    return answer ?? call.read(present);
  }),
];

const fileRoutes = [
  // The default database, which everyone sees, lies at this root.
  serve(catalog.getWarehouse, needs.nothing, ({ services }) => {
    const { warehouse: location, trashMs } = services.settings.catalog;
    return { location, trashMs };
  }),
  serve(catalog.commitFiles, onTable('write'), (call, { body }) =>
    call.write({
      decide: (registry) => commitFiles(registry, tableOf(call), body, catalogAct(call)),
      present: () => ({}),
    }),
  ),
  serve(catalog.settleCommits, onTable('write'), (call, { body }) =>
    call.write({
      decide: (registry) => settleCommits(registry, tableOf(call), body.parts),
      present: () => ({}),
    }),
  ),
  serve(catalog.previewRewrite, onTable('write'), (call, { body }) =>
    call.read((registry) =>
      previewRewrite(registry, tableOf(call), body, call.services.storage.log.batchLimitBytes),
    ),
  ),
];

const markRoutes = [
  serve(catalog.listMarks, onTable('read'), (call) =>
    call.read((registry) => pageOf(call, listMarks(registry, tableOf(call)))),
  ),
  serve(catalog.markComplete, onTable('write'), (call, { body }) =>
    call.write({ decide: (registry) => markComplete(registry, tableOf(call), body.spec, catalogAct(call)) }),
  ),
  serve(catalog.isComplete, onTable('read'), (call, { body }) =>
    call.read((registry) => ({ complete: isComplete(registry, tableOf(call), body.spec) })),
  ),
  serve(catalog.unmark, onTable('write'), (call, { body }) =>
    call.write({ decide: (registry) => unmark(registry, tableOf(call), body.spec) }),
  ),
];

export const catalogRoutes: Route[] = [
  ...databaseRoutes,
  ...tableRoutes,
  ...partitionRoutes,
  ...fileRoutes,
  ...markRoutes,
];
