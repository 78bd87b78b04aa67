// Converts a table's files in one process, and with them makes a change that the old files would not survive.
import { changedTable, fullName, homeOf, SourceError } from '@schemalog/catalog';
import type { Partition, Rename, Table, TableChange, TableInput } from '@schemalog/catalog';
import type { RegistryClient } from '@schemalog/client';
import { settledHolder } from '../commit/offer';
import { hasColumnsOf } from '../commit/destination';
import { withClient } from '../connection';
import { converter, leftBehind, renaming } from '../conversion/convert';
import { at, TableError } from '../errors';
import { fileFailure } from '../folders';
import { evolutionOf, FileRows } from '../read/file-rows';
import type { ReadOptions } from '../read/options';
import { listPart } from '../read/snapshot';
import { plainTable, typed } from '../stored-table';
import { structOf } from '../values';
import type { Struct, Value } from '../values';
import { MAX_PARTITIONS, TableWrite, writtenTimes } from './table-write';
import type { WriteOptions, WriteResult } from './row-sink';

export interface RewriteOptions
  extends Pick<WriteOptions, 'signal'>, Pick<ReadOptions, 'registry' | 'drivers' | 'onSkip'> {
  /** Gives the table as it is to be, as `alterTable`'s `edit` does. */
  readonly alter?: (table: Table) => TableInput;
  /** For each new column that takes the values of an old one, the old name. `address.city` is a struct's field. */
  readonly renames?: Readonly<Record<string, string>>;
}

export interface RewriteResult extends WriteResult {
  /** The columns whose values were left behind, and such fields of structs as `address.city`. */
  readonly dropped: readonly string[];
}

/** The options for changes such as follow `ALTER TABLE name`, made one after the other. */
export function rewriteFor(changes: readonly TableChange[]): Pick<RewriteOptions, 'alter' | 'renames'> {
  const sources = new Map<string, string>();
  for (const change of changes) {
    if (change.kind !== 'changeColumn') continue;
    const source = sources.get(change.old.text) ?? change.old.text;
    sources.delete(change.old.text);
    if (source !== change.column.name) sources.set(change.column.name, source);
  }
  const alter = (table: Table) => {
    try {
      return changes.reduce<TableInput>(
        (input, change) => changedTable({ ...table, ...input } as Table, change),
        table,
      );
    } catch (error) {
      throw error instanceof SourceError ? new TableError(error.message, { cause: error }) : error;
    }
  };
  return { alter: changes.length > 0 ? alter : undefined, renames: Object.fromEntries(sources) };
}

function givenRenames(before: Table, after: Table, { renames = {} }: RewriteOptions): Rename[] {
  return Object.entries(renames).map(([to, from]) => {
    const has = ({ columns }: Table, name: string) =>
      columns.some((column) => column.name === name.toLowerCase());
    const path = has(after, to) ? [to.toLowerCase()] : to.toLowerCase().split('.');
    const isNested = path.length > 1;
    if (has(after, path[0]!) && (isNested || has(before, from)))
      return { path, from: (isNested ? from.split('.').at(-1)! : from).toLowerCase() };
    throw new TableError(
      `${from} cannot be renamed to ${to}: the table must have the first now, and the second afterwards.`,
    );
  });
}

class Rewrite {
  constructor(
    private readonly client: RegistryClient,
    private readonly before: Table,
    private readonly after: Table,
    private readonly convert: (row: Value[]) => Value[],
    private readonly options: RewriteOptions,
  ) {}

  /** In one commit. */
  parts(group: readonly (readonly string[])[], alteration: TableInput | undefined): Promise<WriteResult> {
    const { client, before, after, options } = this;
    const settings = {
      ...options,
      mode: 'overwrite',
      allowEmpty: true,
      alteration,
      maxPartitions: group.length,
    } as const;
    const old = new FileRows(client, before, typed(before.columns), options);
    return TableWrite.into(client, after, {}, settings, async (write) => {
      for (const values of group) {
        // Opened before it is read, so that the commit is refused if it has changed since.
        const { holder, label } = await write.open(values);
        if (!holder) throw new TableError(`${label} was dropped during the rewrite.`);
        const partition = values.length > 0 ? (holder as Partition) : undefined;
        const part = await listPart({ ...before, storage: holder.storage }, partition);
        let count = 0;
        const placeOf = (index: number) => ({ file: label, row: count + index + 1 });
        for await (const rows of old.of(part)) {
          const converted = rows.map((row, index) => {
            try {
              return this.convert(row);
            } catch (error) {
              throw at(placeOf(index), error);
            }
          });
          await write.addTo(values, converted, placeOf);
          count += rows.length;
        }
        await write.close(values);
      }
      if (!hasColumnsOf(await client.catalog.getTable(before), before))
        throw new TableError(`The columns of ${fullName(before)} were changed during the rewrite.`);
    });
  }
}

async function rewrite(
  client: RegistryClient,
  name: string,
  options: RewriteOptions,
): Promise<RewriteResult> {
  let before = await plainTable(client, name);
  if (before.storage.location !== homeOf(before.storage.location)) {
    await settledHolder(client, before, []);
    before = await plainTable(client, name);
  }
  const input = { ...(options.alter?.(before) ?? before), revision: before.revision };
  const {
    table: after,
    renames: declared,
    maxPartitions,
  } = await client.catalog.previewRewrite(before, input);
  const alters = options.alter !== undefined || after.schema?.version !== before.schema?.version;
  const renames = [...declared, ...givenRenames(before, after, options)];
  const [from, to] = [typed(before.columns), typed(after.columns)];
  const evolution = renaming(
    renames,
    alters ? await evolutionOf(client, after) : undefined,
    writtenTimes(after),
  );
  const convert = converter(
    { kind: 'struct', fields: from },
    { kind: 'struct', fields: to },
    'name',
    evolution,
  );
  const convertRow = (row: Value[]) => {
    const struct = convert(structOf(from, row)) as Struct;
    return to.map((column) => struct[column.name] ?? null);
  };
  const isUnchanged = hasColumnsOf(before, after) && renames.length === 0;
  const rewriting = new Rewrite(client, before, after, isUnchanged ? (row) => row : convertRow, options);

  const parts: (readonly string[])[] = before.partitionKeys.length === 0 ? [[]] : [];
  if (parts.length === 0)
    for await (const { values } of client.catalog.partitions(before)) parts.push(values);
  if (alters && parts.length > maxPartitions)
    throw new TableError(
      `A rewrite that changes its table is one commit, which can convert ${maxPartitions} partitions, not ${parts.length}. ` +
        `On Kafka, raising the max.message.bytes of the registry's topic allows up to 10,000.`,
    );
  if (alters && parts.length === 0) await client.catalog.alterTable(before, () => input);
  const results: WriteResult[] = [];
  const size = alters ? parts.length : Math.min(MAX_PARTITIONS, maxPartitions);
  for (let start = 0; start < parts.length; start += size)
    results.push(await rewriting.parts(parts.slice(start, start + size), alters ? input : undefined));

  return {
    rows: results.reduce((sum, { rows }) => sum + rows, 0),
    partitions: results.flatMap(({ partitions }) => partitions),
    dropped: leftBehind(from, to, evolution),
  };
}

/**
 * Stores all rows again, in the table's present format and columns or in those that `alter` gives it. A table that
 * follows its subject moves to the newest version. The old files go to the trash.
 */
export function rewriteTable(name: string, options: RewriteOptions = {}): Promise<RewriteResult> {
  return withClient(options, (client) =>
    rewrite(client, name, options).catch((error: unknown) => {
      throw fileFailure('write', name, error);
    }),
  );
}
