// How a file of ours was written. Its table may have changed since, so a hidden note beside it tells.
import { decidesValues, parseHiveType, printHiveType, STORAGE_FORMATS } from '@schemalog/catalog';
import type { Column as CatalogColumn, FormatName, Table } from '@schemalog/catalog';
import { isOnS3, noteOf, ownExtensionOf, store } from '@schemalog/warehouse';
import type { FileStore, StoreError } from '@schemalog/warehouse';
import type { Column, Driver, Storage } from './driver';
import { builtInDrivers } from './drivers';
import { TableError } from './errors';

const VERSION = 2;
const MAX_NOTE_BYTES = 32 * 2 ** 20;

interface StoredNote {
  readonly v?: number;
  /** When the table that it was written to was created. Another may have had the name and the folder since. */
  readonly table?: number;
  /** That table's, when the write began. */
  readonly revision?: number;
  /** Of a restored file: what its columns were called at that revision, with null for a dropped one. */
  readonly names?: readonly (string | null)[];
  /** Of a file that is made of blocks and has no footer, so that nothing else would tell of a cut between two. */
  readonly sizeBytes?: number;
  /** The columns came from a subject. */
  readonly cast: boolean;
  readonly columns: readonly CatalogColumn[];
  readonly format?: Pick<Storage, 'inputFormat' | 'serde'> & { readonly parameters: Record<string, string> };
}

export type Note = Omit<StoredNote, 'columns'> & { readonly columns: readonly Column[] };

/** The zone changes nothing for engines, but it does for us. */
const isNoted = (parameter: string) => decidesValues(parameter) || parameter === 'schemalog.time.zone';

export function spelled(columns: readonly Column[]): CatalogColumn[] {
  return columns.map(({ name, type }) => ({ name, type: printHiveType(type) }));
}

export function printNote(
  storage: Storage,
  about: Pick<Note, 'table' | 'revision' | 'cast' | 'sizeBytes'>,
): string {
  const { inputFormat, serde, columns } = storage;
  const parameters = Object.fromEntries([...storage.parameters].filter(([name]) => isNoted(name)));
  const note: StoredNote = {
    v: VERSION,
    ...about,
    columns: spelled(columns),
    format: { inputFormat, serde, parameters },
  };
  return JSON.stringify(note);
}

function readObject(objects: FileStore, location: string): Promise<string | undefined> {
  return objects.read(location, MAX_NOTE_BYTES).then(String, (error: StoreError) => {
    if (error.fault === 'missing') return undefined;
    throw error;
  });
}

const isText = (value: unknown) => typeof value === 'string';

function isListOf<Item>(list: readonly Item[], fits: (item: Item) => boolean): boolean {
  return Array.isArray(list) && list.every(fits);
}

function isWellFormed({ v = 0, table = 0, revision = 0, names = [], columns, format }: StoredNote): boolean {
  return (
    [v, table, revision].every(Number.isInteger) &&
    isListOf(names, (name) => name === null || isText(name)) &&
    isListOf(columns, (column) => isText(column?.name) && isText(column.type)) &&
    (format === undefined ||
      (typeof format?.parameters === 'object' &&
        format.parameters !== null &&
        [format.inputFormat ?? '', format.serde ?? '', ...Object.values(format.parameters)].every(isText)))
  );
}

/** Undefined for a file that is not ours. The first release noted only a cast table's columns, as a list. */
export async function readNote(path: string, objects?: FileStore): Promise<Note | undefined> {
  if (!ownExtensionOf(path)) return undefined;
  try {
    const text = await (objects && isOnS3(path)
      ? readObject(objects, noteOf(path))
      : store.readText(noteOf(path)));
    if (text === undefined) return undefined;
    const read = JSON.parse(text) as StoredNote | CatalogColumn[] | null;
    const note: StoredNote | null = Array.isArray(read) ? { cast: true, columns: read } : read;
    if (typeof note?.v === 'number' && note.v > VERSION) throw new Error('a later release wrote it');
    if (!note || !isWellFormed(note)) throw new Error('it is damaged');
    const columns = note.columns.map(({ name, type }) => ({
      name: name.toLowerCase(),
      type: parseHiveType(type),
    }));
    return { ...note, columns };
  } catch (cause) {
    throw new TableError(`Cannot read the columns in ${noteOf(path)}: ${(cause as Error).message}`, {
      cause,
    });
  }
}

/** The driver that wrote a file, if that was a built-in one other than the table's present one. */
export function earlierDriverOf(path: string, present: Driver): Driver | undefined {
  const extension = ownExtensionOf(path);
  return extension === present.extension
    ? undefined
    : builtInDrivers.find((driver) => driver.extension === extension);
}

/** What the note leaves out is told by the file's name, or is as its table or partition has it now. */
export function storageAsWritten(
  path: string,
  note: Note | undefined,
  present: Storage,
  driver: Driver,
): Storage {
  const columns = note?.columns ?? present.columns;
  if (note?.format) {
    const others = [...present.parameters].filter(([name]) => !isNoted(name));
    return {
      ...note.format,
      columns,
      parameters: new Map([...others, ...Object.entries(note.format.parameters)]),
    };
  }
  const earlier = earlierDriverOf(path, driver);
  const { inputFormat, serde } = earlier ? STORAGE_FORMATS[earlier.name as FormatName] : present;
  return { ...present, inputFormat, serde, columns };
}

/** What each of a file's columns is called now, or undefined if it was dropped. Nothing, if the table cannot tell. */
export function presentNames(note: Note | undefined, table: Table): (string | undefined)[] | undefined {
  if (note?.revision === undefined || note.cast || note.table !== table.createdAt) return undefined;
  const names: (string | undefined)[] =
    note.names?.map((name) => name ?? undefined) ?? note.columns.map(({ name }) => name);
  for (const { name, renamedTo, revision } of table.columnHistory ?? [])
    if (revision > note.revision && names.includes(name)) names[names.indexOf(name)] = renamedTo;
  return names;
}

/** For a file that leaves the history of one table for that of another, or of the same at a later time. */
export function printMovedNote(note: Note, from: Table, to: Table): string {
  const names = presentNames(note, from)?.map((name) => name ?? null);
  const revision = names && to.revision;
  return JSON.stringify({
    ...note,
    v: VERSION,
    columns: spelled(note.columns),
    table: to.createdAt,
    revision,
    names,
  });
}
