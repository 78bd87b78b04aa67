import {
  alterDatabase,
  CATALOG_CODES,
  createDatabase,
  dropDatabase,
  getDatabase,
  listDatabases,
} from '@schemalog/catalog';
import type { Registry } from '@schemalog/core';
import { Failure } from '@schemalog/core';
import { fromDatabase, toDatabase } from '../conversion';
import { discardTables, remainsOfDatabase } from '../../remains';
import type { Methods } from '../method';
import { each, method, operation, writing } from '../method';
import { nameMatcher } from '../patterns';
import { skipsTrash } from '../purging';
import type { Session } from '../session';
import { ACID, catalogName, Database, databaseName, refused } from '../structs';
import type { ValueOf } from '../wire/types';
import { bool, REQUIRED, strings, struct, wrapped } from '../wire/types';

const create = operation('createDatabase', wrapped(Database), (registry, database, act) => ({
  ...createDatabase(registry, fromDatabase(database), act),
  reply: null,
}));

const Alteration = struct({ name: [1, databaseName, REQUIRED], changed: [2, Database, REQUIRED] });
const alter = operation('alterDatabase', Alteration, (registry, { name, changed }, act) => ({
  ...alterDatabase(registry, name, fromDatabase(changed), act),
  reply: null,
}));

const Drop = struct({ name: [1, databaseName, REQUIRED], deleteData: [2, bool], cascade: [3, bool] });
const drop = operation('dropDatabase', Drop, (registry, { name, cascade }, act) => {
  const plan = dropDatabase(registry, name, act, { cascade });
  return { ...plan, reply: { ...remainsOfDatabase(registry, name), location: plan.reply.location } };
});

export const databaseOperations = [create, alter, drop];

function databaseNames(registry: Registry, pattern: string | undefined): string[] {
  return listDatabases(registry)
    .map(({ name }) => name)
    .filter(nameMatcher(pattern));
}

function find(name: string, session: Session) {
  return session.read((registry) => getDatabase(registry, name, session.warehouseRoot));
}

async function runDrop(args: ValueOf<typeof Drop>, session: Session): Promise<void> {
  const remains = await session.write(drop, args);
  if (!args.deleteData) return;
  await discardTables(session, remains, skipsTrash(session, args));
  await session.warehouse.deleteIfEmpty(remains.location);
}

export const databaseMethods: Methods = {
  ...each(
    ['get_all_databases', 'get_databases'],
    method({
      takes: struct({ pattern: [1, databaseName] }),
      gives: strings,
      throws: ['Meta'],
      run: ({ pattern }, session) => session.read((registry) => databaseNames(registry, pattern)),
    }),
  ),

  get_database: method({
    takes: wrapped(databaseName),
    gives: Database,
    throws: ['NoSuchObject', 'Meta'],
    run: async (name, session) => toDatabase(await find(name, session)),
  }),

  get_database_req: method({
    takes: wrapped(struct({ name: [1, databaseName, REQUIRED], catalog: [2, catalogName] })),
    gives: Database,
    throws: ['NoSuchObject', 'Meta'],
    run: async ({ name }, session) => toDatabase(await find(name, session)),
  }),

  ...each(
    ['create_database', 'create_database_req'],
    method({
      takes: create.input,
      throws: ['AlreadyExists', 'InvalidObject', 'Meta'],
      async run(database, session) {
        await session.write(create, database);
        await session.warehouse.create([(await find(database.name, session)).location]);
      },
    }),
  ),

  alter_database: writing(alter, ['Meta', 'NoSuchObject']),
  alter_database_req: { ...writing(alter, ['Meta', 'NoSuchObject']), takes: wrapped(Alteration) },

  drop_database: method({ takes: Drop, throws: ['NoSuchObject', 'InvalidOperation', 'Meta'], run: runDrop }),

  drop_database_req: method({
    takes: wrapped(
      struct({
        name: [1, databaseName, REQUIRED],
        catalog: [2, catalogName],
        ifExists: [3, bool],
        deleteData: [4, bool],
        cascade: [5, bool],
        softDelete: [6, refused(bool, 'softDelete', ACID)],
      }),
    ),
    throws: ['NoSuchObject', 'InvalidOperation', 'Meta'],
    run: (args, session) =>
      runDrop(args, session).catch((error: unknown) => {
        const isMissing = error instanceof Failure && error.code === CATALOG_CODES.databaseNotFound;
        if (!(isMissing && args.ifExists)) throw error;
      }),
  }),
};
