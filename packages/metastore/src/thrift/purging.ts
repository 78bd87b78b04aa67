// When an engine's drop skips the trash, as Hive decides that.
import type { Table, TableName } from '@schemalog/catalog';
import { getTable, isManaged } from '@schemalog/catalog';
import { unrestricted } from '@schemalog/core';
import type { Session } from './session';
import type { EnvironmentContext } from './structs';
import type { ValueOf } from './wire/types';

const SKIPPING_PARAMETERS = ['skip.trash', 'auto.purge'];

export interface DropOptions {
  readonly deleteData?: boolean;
  readonly context?: ValueOf<typeof EnvironmentContext>;
}

const isTrue = (text: string | undefined) => text?.toLowerCase() === 'true';
const asksToPurge = ({ context }: DropOptions) => isTrue(context?.properties?.ifPurge);

export function skipsTrash({ services }: Session, options: DropOptions): (table: Table) => boolean {
  const always = services.settings.metastore.deleteData || asksToPurge(options);
  return ({ parameters }) => always || SKIPPING_PARAMETERS.some((name) => isTrue(parameters[name]));
}

/** `rehearse` refuses as the drop would, so that nobody learns of a table that they may not drop. */
export async function requirePurgeable(
  session: Session,
  args: TableName & DropOptions,
  rehearse: () => Promise<unknown>,
): Promise<void> {
  if (!args.deleteData || !asksToPurge(args)) return;
  await rehearse();
  const table = await session.read((registry) => getTable(unrestricted(registry), args));
  // As in Hive, an external table's files stay. Iceberg's client deletes those of its tables itself.
  if (isManaged(table)) await session.warehouse.requirePurgeable(table.storage.location);
}
