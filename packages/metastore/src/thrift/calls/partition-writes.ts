import type { PartitionInput, Table, TableName } from '@schemalog/catalog';
import {
  addPartitions,
  alterPartitions,
  catalogFailures,
  dropPartitions,
  fullName,
  getPartition,
  getTable,
  locationUnder,
  partitionName,
} from '@schemalog/catalog';
import type { Registry } from '@schemalog/core';
import { quote } from '@schemalog/core';
import { keepingStatistics } from '../column-statistics';
import { fromPartition } from '../conversion';
import { metastoreFailures } from '../exceptions';
import { discardPartitions, remainsOfPartitions } from '../../remains';
import { movingPartition } from '../../renames';
import type { Methods } from '../method';
import { method, operation, withOptionalContext, writing } from '../method';
import type { DropOptions } from '../purging';
import { requirePurgeable, skipsTrash } from '../purging';
import type { Session } from '../session';
import {
  ACID,
  catalogName,
  Columns,
  EnvironmentContext,
  NoFields,
  Partition,
  refused,
  tableName,
  tableNameAfterCatalog,
  writeId,
} from '../structs';
import { isSameFolder } from '../../warehouse';
import type { ValueOf } from '../wire/types';
import { bool, i32, list, REQUIRED, string, strings, struct, wrapped } from '../wire/types';
import { Partitions, readByNames, readOne, valuesOf } from './partition-reads';
import { readTable } from './table-reads';

const PartitionList = list(Partition);

function requireOfTable(table: TableName, partitions: readonly Partition[]): void {
  for (const { dbName: database = table.database, tableName: name = table.name } of partitions) {
    if (fullName({ database, name }) === fullName(table)) continue;
    throw catalogFailures.invalidObject(
      `A partition of ${quote(fullName({ database, name }))} is among those for ${quote(fullName(table))}.`,
    );
  }
}

/** The usual location is spelled as the table's is, so that the catalog knows it for that and need not store it. */
function inputFor(
  { storage: { location: folder }, partitionKeys }: Table,
  partition: Partition,
  at: number,
): PartitionInput {
  const input = fromPartition(partition, at);
  const usual = locationUnder(folder, partitionName(partitionKeys, input.values));
  const isUsual = input.storage?.location !== undefined && isSameFolder(input.storage.location, usual);
  return isUsual ? { ...input, storage: { ...input.storage, location: usual } } : input;
}

function editOf(registry: Registry, table: Table, values: readonly string[], changed: Partition, at: number) {
  const input = inputFor(table, changed, at);
  return {
    values,
    input: { ...input, parameters: keepingStatistics(getPartition(registry, table, values), input) },
  };
}

const additionFields = {
  ...tableName,
  partitions: [3, PartitionList, REQUIRED],
  ifNotExists: [4, bool],
} as const;
const add = operation('addPartitions', struct(additionFields), (registry, args, act) => {
  requireOfTable(args, args.partitions);
  const table = getTable(registry, args);
  const inputs = args.partitions.map((partition) => inputFor(table, partition, act.at));
  return addPartitions(registry, args, inputs, act, { ifNotExists: args.ifNotExists });
});

const Alteration = struct({ ...tableName, partitions: [3, PartitionList, REQUIRED] });
const alter = operation('alterPartitions', Alteration, (registry, args, act) => {
  const table = getTable(registry, args);
  const edits = args.partitions.map((each) => editOf(registry, table, each.values, each, act.at));
  return { ...alterPartitions(registry, args, edits), reply: null };
});

const Rename = struct({ ...tableName, values: [3, strings, REQUIRED], changed: [4, Partition, REQUIRED] });
const rename = operation('renamePartition', Rename, (registry, { values, changed, ...table }, act) =>
  alterPartitions(registry, table, [editOf(registry, getTable(registry, table), values, changed, act.at)]),
);

const Drop = struct({
  ...tableName,
  partitions: [3, list(strings), REQUIRED],
  deleteData: [4, bool],
  ifExists: [5, bool],
});
const drop = operation('dropPartitions', Drop, (registry, args) => {
  const plan = dropPartitions(registry, args, { partitions: args.partitions }, { ifExists: args.ifExists });
  return { ...plan, reply: remainsOfPartitions(registry, args, args.deleteData ? plan.reply : []) };
});

export const partitionOperations = [add, alter, rename, drop];

/** To save bytes, a request may give its partitions' columns once. */
const sharedColumns = { skipColumns: [8, bool], columns: [9, Columns] } as const;

function withColumns<Args extends ValueOf<typeof Alteration>>({
  columns,
  ...args
}: Args & { columns?: ValueOf<typeof Columns> }) {
  const complete = (each: Partition) =>
    each.sd?.cols?.length ? each : { ...each, sd: { ...each.sd, cols: columns } };
  return columns?.length ? { ...args, partitions: args.partitions.map(complete) } : args;
}

/** Hive 4's requests name a partition in either way. */
async function namedValues(
  args: TableName & { partition?: string; values?: readonly string[] },
  session: Session,
) {
  return args.partition ? valuesOf(await readTable(args, session), args.partition) : (args.values ?? []);
}

const eitherName = { ...tableNameAfterCatalog, partition: [4, string], values: [5, strings] } as const;

/** Gives those that were added. */
async function runAdd(args: ValueOf<typeof add.input>, session: Session) {
  const names = await session.write(add, args);
  const added = [...(await readByNames({ ...args, names }, session))];
  await session.warehouse.create(added.map(({ sd }) => sd?.location));
  return added;
}

async function addOne(args: TableName, partition: Partition, session: Session): Promise<Partition> {
  await runAdd({ ...args, partitions: [partition] }, session);
  return readOne({ ...args, values: partition.values }, session);
}

function tableOf({ dbName: database = '', tableName: name = '' }: Partition): TableName {
  return { database, name };
}

async function runAlter(args: ValueOf<typeof Alteration>, session: Session): Promise<void> {
  await session.write(alter, args);
}

async function runRename(args: ValueOf<typeof Rename>, session: Session): Promise<void> {
  const { values, changed } = args;
  const at = (location: string | undefined) =>
    location ? { ...args, changed: { ...changed, sd: { ...changed.sd, location } } } : args;
  const input = { values: changed.values, storage: { location: changed.sd?.location } };
  await movingPartition(
    session,
    args,
    { values, input },
    {
      rehearse: (movedTo) => session.rehearse(rename, at(movedTo)),
      write: (movedTo) => session.write(rename, at(movedTo)),
    },
  );
}

async function runDrop(args: ValueOf<typeof Drop> & DropOptions, session: Session): Promise<true> {
  await requirePurgeable(session, args, () => session.rehearse(drop, args));
  const dropped = await session.write(drop, args);
  await discardPartitions(session, dropped, skipsTrash(session, args)(dropped.table));
  return true;
}

const dropOptions = { deleteData: [4, bool], context: [5, EnvironmentContext] } as const;

const DropRequest = struct({
  ...tableName,
  which: [3, struct({ names: [1, strings] }), REQUIRED],
  deleteData: [4, bool],
  ifExists: [5, bool],
  context: [7, EnvironmentContext],
  needResult: [8, bool],
  catalog: [9, catalogName],
  skipColumns: [10, bool],
});

async function runDropRequest(args: ValueOf<typeof DropRequest>, session: Session) {
  const { which, ifExists = true, needResult = true } = args;
  const { names } = which;
  if (!names)
    throw metastoreFailures.unsupported("This metastore cannot read Hive's expressions. Drop by name.");
  const table = await readTable(args, session);
  const found = await readByNames({ ...args, names }, session);
  await runDrop({ ...args, ifExists, partitions: names.map((name) => valuesOf(table, name)) }, session);
  return { partitions: needResult ? found : undefined };
}

const ADD_THROWS = ['InvalidObject', 'AlreadyExists', 'Meta'] as const;
const ALTER_THROWS = ['InvalidOperation', 'Meta'] as const;
const DROP_THROWS = ['NoSuchObject', 'Meta'] as const;
const Result = struct({ partitions: [1, Partitions], columns: [3, Columns] });

export const partitionWriteMethods: Methods = {
  ...withOptionalContext(
    'add_partition',
    method({
      takes: wrapped(Partition),
      gives: Partition,
      throws: ADD_THROWS,
      run: (partition, session) => addOne(tableOf(partition), partition, session),
    }),
  ),
  add_partitions: method({
    takes: wrapped(PartitionList),
    gives: i32,
    throws: ADD_THROWS,
    run: async (partitions, session) =>
      partitions[0] ? (await runAdd({ ...tableOf(partitions[0]), partitions }, session)).length : 0,
  }),
  add_partitions_req: method({
    takes: wrapped(
      struct({ ...additionFields, needResult: [5, bool], catalog: [6, catalogName], ...sharedColumns }),
    ),
    gives: Result,
    throws: ADD_THROWS,
    async run({ needResult = true, skipColumns, ...args }, session) {
      const partitions = await runAdd(withColumns(args), session);
      return needResult ? { partitions, columns: skipColumns ? partitions[0]?.sd?.cols : undefined } : {};
    },
  }),
  ...withOptionalContext(
    'append_partition',
    method({
      takes: struct({ ...tableName, values: [3, strings, REQUIRED] }),
      gives: Partition,
      throws: ADD_THROWS,
      run: (args, session) => addOne(args, { values: args.values }, session),
    }),
  ),
  ...withOptionalContext(
    'append_partition_by_name',
    method({
      takes: struct({ ...tableName, partition: [3, string, REQUIRED] }),
      gives: Partition,
      throws: ADD_THROWS,
      run: async (args, session) => addOne(args, { values: await namedValues(args, session) }, session),
    }),
  ),
  append_partition_req: method({
    takes: wrapped(struct(eitherName)),
    gives: Partition,
    throws: ADD_THROWS,
    run: async (args, session) => addOne(args, { values: await namedValues(args, session) }, session),
  }),

  ...withOptionalContext(
    'alter_partition',
    method({
      takes: struct({ ...tableName, partition: [3, Partition, REQUIRED] }),
      throws: ALTER_THROWS,
      run: (args, session) => runAlter({ ...args, partitions: [args.partition] }, session),
    }),
  ),
  ...withOptionalContext('alter_partitions', writing(alter, ALTER_THROWS)),
  alter_partitions_req: method({
    takes: wrapped(
      struct({
        ...tableNameAfterCatalog,
        partitions: [4, PartitionList, REQUIRED],
        writeId: [6, writeId],
        ...sharedColumns,
      }),
    ),
    gives: NoFields,
    throws: ALTER_THROWS,
    run: (args, session) => runAlter(withColumns(args), session).then(() => ({})),
  }),
  rename_partition: method({ takes: Rename, throws: ALTER_THROWS, run: runRename }),
  rename_partition_req: method({
    takes: wrapped(
      struct({
        ...tableNameAfterCatalog,
        values: [4, strings, REQUIRED],
        changed: [5, Partition, REQUIRED],
        clone: [8, refused(bool, 'clonePart', ACID)],
      }),
    ),
    gives: NoFields,
    throws: ALTER_THROWS,
    run: (args, session) => runRename(args, session).then(() => ({})),
  }),

  ...withOptionalContext(
    'drop_partition',
    method({
      takes: struct({ ...tableName, values: [3, strings, REQUIRED], ...dropOptions }),
      gives: bool,
      throws: DROP_THROWS,
      run: (args, session) => runDrop({ ...args, partitions: [args.values] }, session),
    }),
  ),
  ...withOptionalContext(
    'drop_partition_by_name',
    method({
      takes: struct({ ...tableName, partition: [3, string, REQUIRED], ...dropOptions }),
      gives: bool,
      throws: DROP_THROWS,
      run: async (args, session) =>
        runDrop({ ...args, partitions: [await namedValues(args, session)] }, session),
    }),
  ),
  drop_partition_req: method({
    takes: wrapped(struct({ ...eitherName, deleteData: [6, bool], context: [7, EnvironmentContext] })),
    gives: bool,
    throws: DROP_THROWS,
    run: async (args, session) =>
      runDrop({ ...args, partitions: [await namedValues(args, session)] }, session),
  }),
  drop_partitions_req: method({
    takes: wrapped(DropRequest),
    gives: Result,
    throws: DROP_THROWS,
    run: runDropRequest,
  }),
};
