import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MANIFEST } from '../folder/manifest';
import { readFolder } from '../folder/read-folder';
import { usageError } from '../io/output';

function inFolder<T>(directory: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw usageError(`Cannot write to ${directory}: ${(error as Error).message}.`);
  }
}

/** The files that a pull would replace: the manifest and the schemas. Any that stayed would join the folder. */
export function filesInTheWay(directory: string, { force }: { force?: boolean }): string[] {
  if (!existsSync(directory) || inFolder(directory, () => readdirSync(directory)).length === 0) return [];
  const schemas = readFolder(directory)
    // What could not be read as a schema may be someone's data or settings.
    .files.flatMap(({ path, unreadable }) => (unreadable ? [] : path))
    .filter((path) => !path.startsWith('../'));
  const paths = [...schemas, ...(existsSync(join(directory, MANIFEST)) ? [MANIFEST] : [])];
  if (paths.length === 0 || force) return paths;
  throw usageError(
    `${directory} holds ${paths[0]} already. Choose an empty folder, or give --force to replace its schemas and manifest.`,
  );
}

export function writeFolder(
  directory: string,
  files: ReadonlyMap<string, string>,
  replaced: readonly string[],
): void {
  inFolder(directory, () => {
    const parents = new Set([...files.keys(), ...replaced].map(dirname));
    for (const parent of parents) {
      if (parent === '.') continue;
      parents.add(dirname(parent));
      if (lstatSync(join(directory, parent), { throwIfNoEntry: false })?.isSymbolicLink())
        throw usageError(
          `${join(directory, parent)} is a symbolic link, which could lead out of the folder. Nothing was written.`,
        );
    }
    const known = new Set(replaced);
    const stranger = [...files.keys()].find(
      (path) => !known.has(path) && lstatSync(join(directory, path), { throwIfNoEntry: false }),
    );
    if (stranger)
      throw usageError(`${join(directory, stranger)} is in the way. Move it. Nothing was written.`);
    for (const path of known) rmSync(join(directory, path));
    for (const [path, text] of files) {
      mkdirSync(dirname(join(directory, path)), { recursive: true });
      writeFileSync(join(directory, path), text, { flag: 'wx' });
    }
  });
}
