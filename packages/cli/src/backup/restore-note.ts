// Two logs that are filled from one backup know nothing of each other, so the file's neighbour remembers.
import { readFile, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { parseInt32, type RegistryState } from '@schemalog/core';

/** Drills on one file would otherwise use up the ids. */
const MAX_LEAD = 100_000_000;

export interface RestoreNote {
  /** The id above which the last restore of this file went on. */
  readonly reached: number | undefined;
  /** Gives what went wrong, if anything. A backup on a read-only volume must still be restorable. */
  save(floor: number): Promise<string | undefined>;
}

export async function openRestoreNote(backupPath: string, { ids }: RegistryState): Promise<RestoreNote> {
  if (!(await stat(backupPath)).isFile())
    return { reached: undefined, save: () => Promise.resolve('the backup is no file') };
  const path = `${await realpath(backupPath)}.restored`;
  const noted = parseInt32((await readFile(path, 'utf8').catch(() => '')).trim());
  return {
    reached: noted && Math.min(noted, ids.reach() + MAX_LEAD),
    async save(floor) {
      const draft = `${path}.${process.pid}`;
      try {
        await writeFile(draft, `${Math.max(floor, noted ?? 0)}\n`, { flag: 'wx', flush: true });
        await rename(draft, path);
        return undefined;
      } catch (error) {
        return (error as Error).message;
      }
    },
  };
}
