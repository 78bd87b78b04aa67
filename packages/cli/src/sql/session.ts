import { homedir } from 'node:os';
import { resolve } from 'node:path';
import {
  DEFAULT_DATABASE,
  type Partition,
  type Table,
  type TableName,
  type TableRef,
} from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import type * as Tables from '@schemalog/tables';
import { CommandError } from '../command';
import { printable } from '../io/output';

function withFiles<T>(work: (tables: typeof Tables) => Promise<T>): Promise<T> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- most statements touch no files
  const tables = require('@schemalog/tables') as typeof Tables;
  return work(tables).catch((error: unknown) => {
    throw error instanceof tables.TableError ? new CommandError(printable(error.message)) : error;
  });
}

/** What the statements of one script share. */
export class Session {
  readonly catalog: RegistryClient['catalog'];

  constructor(
    private readonly client: RegistryClient,
    /** Prints a remark that is no part of the result. */
    readonly warn: (text: string) => void,
    public database = DEFAULT_DATABASE,
  ) {
    this.catalog = client.catalog;
  }

  /** Runs a drop, and sees to the files that lie where the registry does not reach. */
  dropping<T extends object>(tables: readonly TableName[], drop: () => Promise<T>): Promise<T> {
    return withFiles(({ droppingFiles }) => droppingFiles(this.client, tables, drop));
  }

  renamePartition(table: Table, from: readonly string[], to: readonly string[]): Promise<Partition> {
    return withFiles(({ renamePartition }) => renamePartition(this.client, table, from, to));
  }

  nameOf({ database = this.database, name }: TableRef): TableName {
    return { database, name };
  }
}

/** A path from the root, or a URI. */
export function isAbsolute(location: string): boolean {
  return /^(?:\/|[a-z][a-z\d+.-]*:\/)/i.test(location);
}

/** Engines run in other folders than this command does, so a relative location would mean nothing to them. */
export function withAbsoluteLocation<Located extends { readonly location?: string }>(
  located: Located,
): Located {
  const { location } = located;
  if (!location || isAbsolute(location)) return located;
  // No shell expands a tilde within a statement's quotes.
  return { ...located, location: resolve(location.replace(/^file:/i, '').replace(/^~(?=\/|$)/, homedir)) };
}
