import type { Table as CatalogTable, TableInput, TableName } from '@schemalog/catalog';
import {
  alterTable,
  catalogFailures,
  createTable,
  dropTable,
  fullName,
  getDatabase,
  getTable,
  isManaged,
  listPartitionNames,
  locationUnder,
  relocatePartitions,
} from '@schemalog/catalog';
import type { Plan, Registry } from '@schemalog/core';
import { failures, inReportedSteps, quote } from '@schemalog/core';
import { keepingStatistics } from '../column-statistics';
import { fromTable } from '../conversion';
import { metastoreFailures } from '../exceptions';
import { claimsOn, discardTables, remainsOf } from '../../remains';
import { movingFolder, rebased } from '../../renames';
import type { OperationContext, Methods } from '../method';
import { each, method, operation, withOptionalContext } from '../method';
import type { DropOptions } from '../purging';
import { requirePurgeable, skipsTrash } from '../purging';
import type { Session } from '../session';
import { EnvironmentContext, NoFields, Table, tableName, tableNameAfterCatalog, writeId } from '../structs';
import { isSameFolder } from '../../warehouse';
import type { ValueOf } from '../wire/types';
import { bool, list, REQUIRED, string, struct, wrapped } from '../wire/types';
import { readTable } from './table-reads';

const create = operation('createTable', wrapped(Table), (registry, table, act) => ({
  ...createTable(registry, fromTable(table, act.at), act),
  reply: null,
}));

const Alteration = struct({
  ...tableName,
  changed: [3, Table, REQUIRED],
  context: [4, EnvironmentContext],
  cascade: [5, bool],
  /** Where the node that took the call has put the table's folder. */
  movedTo: [6, string],
});
type Alteration = Omit<ValueOf<typeof Alteration>, 'movedTo'>;

/** How Iceberg commits without a lock. It recognises a lost race by the words of the message. */
function requireExpectedParameter({ parameters }: CatalogTable, { context }: Alteration): void {
  const { expected_parameter_key: key, expected_parameter_value: expected } = context?.properties ?? {};
  if (key === undefined || expected === undefined || parameters[key] === expected) return;
  throw metastoreFailures.lostRace(
    `The table has been modified. The parameter value for key ${quote(key)} is not ${quote(expected)} any more.`,
  );
}

/** Spark finds a table's files by this parameter, and on a rename expects them to have moved. */
function withPathKept(input: TableInput, before: CatalogTable): TableInput {
  const { path } = before.storage.serde.parameters;
  const serde = input.storage?.serde;
  if (path === undefined || !serde) return input;
  return {
    ...input,
    storage: { ...input.storage, serde: { ...serde, parameters: { ...serde.parameters, path } } },
  };
}

function isRename({ changed, ...table }: Alteration): boolean {
  return fullName(table) !== fullName({ database: changed.dbName, name: changed.tableName });
}

function keepsLocation({ changed }: Alteration, { storage }: CatalogTable): boolean {
  return !changed.sd?.location || isSameFolder(changed.sd.location, storage.location);
}

function decideAlteration(
  registry: Registry,
  args: ValueOf<typeof Alteration>,
  act: OperationContext,
): Plan<null> {
  const before = getTable(registry, args);
  requireExpectedParameter(before, args);
  const given = fromTable(args.changed, act.at);
  const { movedTo } = args;
  const location =
    movedTo ?? (keepsLocation(args, before) ? before.storage.location : given.storage?.location);
  const placed = {
    ...given,
    parameters: keepingStatistics(before, given),
    storage: { ...given.storage, location },
  };
  const input =
    isRename(args) && location === before.storage.location ? withPathKept(placed, before) : placed;
  const cascade = args.cascade ?? args.context?.properties?.CASCADE?.toLowerCase() === 'true';
  const from = before.storage.location;
  return inReportedSteps(registry.state, (add) => {
    if (movedTo !== undefined && from !== undefined)
      add(relocatePartitions(registry, args, (location) => rebased(location, from, movedTo)));
    add(alterTable(registry, args, input, { cascade }));
    return null;
  });
}

const alter = operation('alterTable', Alteration, decideAlteration);

const Drop = struct({ ...tableName, deleteData: [3, bool], dropPartitions: [6, bool] });
const drop = operation('dropTable', Drop, (registry, table) => {
  if (table.dropPartitions === false && listPartitionNames(registry, table, { limit: 1 }).items.length > 0)
    throw catalogFailures.invalidOperation('The table has partitions, and dropPartitions is false.');
  return { ...dropTable(registry, table), reply: remainsOf(registry, [table]) };
});

export const tableOperations = [create, alter, drop];

/** As in Hive, a managed table that is where its name put it follows that name. */
function plannedMove(registry: Registry, args: Alteration, warehouse: string | undefined) {
  const before = getTable(registry, args);
  const placeOf = ({ database, name }: TableName) =>
    locationUnder(
      getDatabase({ ...registry, rights: undefined }, database, warehouse).location,
      name.toLowerCase(),
    );
  const from = before.storage.location;
  if (!isManaged(before) || !keepsLocation(args, before)) return undefined;
  const newName = { database: args.changed.dbName, name: args.changed.tableName };
  const to = placeOf(newName);
  if (!from || !to || !isSameFolder(from, placeOf(before))) return undefined;
  const lookUps = {
    old: (now: Registry) => getTable(now, args),
    new: (now: Registry) => getTable(now, newName),
  };
  return { from, to, location: to, claims: claimsOn(registry, { table: before }), lookUps };
}

async function runAlter(args: Alteration, session: Session): Promise<void> {
  const move = isRename(args)
    ? await session.read((registry) => plannedMove(registry, args, session.warehouseRoot))
    : undefined;
  await movingFolder(session, move, {
    rehearse: (movedTo) => session.rehearse(alter, { ...args, movedTo }),
    write: (movedTo) => session.write(alter, { ...args, movedTo }),
  });
}

const Constraints = list(NoFields);

/** Hive has six kinds of constraint, each a list in a field of its own. */
function constraintsFrom(id: number) {
  return {
    primary: [id, Constraints],
    foreign: [id + 1, Constraints],
    unique: [id + 2, Constraints],
    notNull: [id + 3, Constraints],
    defaults: [id + 4, Constraints],
    checks: [id + 5, Constraints],
  } as const;
}

async function runCreate({ table, ...constraints }: { table: Table }, session: Session): Promise<void> {
  if (Object.values<readonly unknown[]>(constraints).some(({ length }) => length > 0))
    throw metastoreFailures.unsupported(
      'This metastore keeps no constraints. Create the table without them.',
    );
  await session.write(create, table);
  const { storage } = await readTable({ database: table.dbName, name: table.tableName }, session);
  await session.warehouse.create([storage.location]);
}

async function runDrop(args: ValueOf<typeof Drop> & DropOptions, session: Session): Promise<void> {
  await requirePurgeable(session, args, () => session.rehearse(drop, args));
  const remains = await session.write(drop, args);
  if (args.deleteData) await discardTables(session, remains, skipsTrash(session, args));
}

const AlterRequest = struct({
  ...tableNameAfterCatalog,
  changed: [4, Table, REQUIRED],
  context: [5, EnvironmentContext],
  writeId: [6, writeId],
  expectedKey: [10, string],
  expectedValue: [11, string],
});

/** Older calls carry the expected parameter in their context. */
function withExpectation({ expectedKey, expectedValue, ...args }: ValueOf<typeof AlterRequest>): Alteration {
  if (expectedKey === undefined && expectedValue === undefined) return args;
  if (expectedKey === undefined || expectedValue === undefined)
    throw failures.badRequest('Give both expectedParameterKey and expectedParameterValue, or neither.');
  const expectation = { expected_parameter_key: expectedKey, expected_parameter_value: expectedValue };
  return { ...args, context: { properties: { ...args.context?.properties, ...expectation } } };
}

const CREATE_THROWS = ['AlreadyExists', 'InvalidObject', 'Meta', 'NoSuchObject'] as const;
const ALTER_THROWS = ['InvalidOperation', 'Meta'] as const;

export const tableWriteMethods: Methods = {
  ...each(
    ['create_table', 'create_table_with_environment_context', 'create_table_with_constraints'],
    method({
      takes: struct({ table: [1, Table, REQUIRED], ...constraintsFrom(2) }),
      throws: CREATE_THROWS,
      run: runCreate,
    }),
  ),
  create_table_req: method({
    takes: wrapped(struct({ table: [1, Table, REQUIRED], ...constraintsFrom(3) })),
    throws: CREATE_THROWS,
    run: runCreate,
  }),

  ...withOptionalContext(
    'alter_table',
    method({
      takes: struct({ ...tableName, changed: [3, Table, REQUIRED], context: [4, EnvironmentContext] }),
      throws: ALTER_THROWS,
      run: runAlter,
    }),
  ),
  alter_table_with_cascade: method({
    takes: struct({ ...tableName, changed: [3, Table, REQUIRED], cascade: [4, bool] }),
    throws: ALTER_THROWS,
    run: runAlter,
  }),
  alter_table_req: method({
    takes: wrapped(AlterRequest),
    gives: NoFields,
    throws: ALTER_THROWS,
    run: (args, session) => runAlter(withExpectation(args), session).then(() => ({})),
  }),

  ...withOptionalContext(
    'drop_table',
    method({
      takes: struct({ ...tableName, deleteData: [3, bool], context: [4, EnvironmentContext] }),
      throws: ['NoSuchObject', 'Meta'],
      run: runDrop,
    }),
  ),
  drop_table_req: method({
    takes: wrapped(
      struct({
        ...tableNameAfterCatalog,
        deleteData: [4, bool],
        context: [5, EnvironmentContext],
        dropPartitions: [6, bool],
      }),
    ),
    throws: ['NoSuchObject', 'Meta'],
    run: runDrop,
  }),
};
