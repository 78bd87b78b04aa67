// An engine's word that it has added rows, which the metastore could not know otherwise.
import type { Partition, Table } from '@schemalog/catalog';
import { alterPartitions, alterTable, getPartition, getTable, tableSubject } from '@schemalog/catalog';
import { eventsOf } from '@schemalog/core';
import type { Methods } from '../method';
import { method, operation } from '../method';
import { catalogName, databaseName, refused } from '../structs';
import { bool, i64, list, REQUIRED, string, strings, struct, wrapped } from '../wire/types';

const LAST_INSERT = 'transient_lastInsertTime';

const Insert = wrapped(
  struct({
    succeeded: [1, bool],
    data: [
      2,
      struct({
        inserts: [2, list(struct({ values: [5, strings] }))],
        refresh: [3, refused(bool, 'refreshEvent', 'events for a refresh')],
      }),
    ],
    database: [3, databaseName, REQUIRED],
    name: [4, string, REQUIRED],
    values: [5, strings],
    catalog: [6, catalogName],
  }),
);

/** An event needs a change to go with, so the time of the insert is noted. */
const report = operation(
  'reportInsert',
  Insert,
  (registry, { succeeded = true, values, data, ...name }, act) => {
    if (!succeeded) return { records: [], reply: [] };
    const table = getTable(registry, name);
    const inserts = data?.inserts?.length ? data.inserts.map((insert) => insert.values ?? values) : [values];
    const named = inserts.flatMap((each) => (each?.length ? getPartition(registry, name, each) : []));
    const partitions = [...new Map(named.map((partition) => [partition.name, partition])).values()];
    const noted = ({ parameters }: Partition | Table) => ({
      ...parameters,
      [LAST_INSERT]: String(Math.max(act.at, (Number(parameters[LAST_INSERT]) || 0) + 1)),
    });
    const edits = partitions.map((each) => ({
      values: each.values,
      input: { values: each.values, parameters: noted(each) },
    }));
    const { records } = edits[0]
      ? alterPartitions(registry, name, edits)
      : alterTable(registry, name, { name: table.name, parameters: noted(table) });
    const details = {
      database: table.database,
      table: table.name,
      partitions: edits[0] && partitions.map((each) => each.name),
    };
    const change = { type: 'rows.inserted' as const, subject: tableSubject(table), details };
    return { records, change, reply: inserts.map(() => eventsOf(registry.state).lastSequence + 1) };
  },
);

export const insertOperations = [report];

export const insertMethods: Methods = {
  fire_listener_event: method({
    takes: Insert,
    gives: wrapped(list(i64)),
    throws: [],
    run: (insert, session) => session.write(report, insert),
  }),
};
