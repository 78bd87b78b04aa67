import { appendFileSync, closeSync, fsyncSync, openSync } from 'node:fs';
import { open, rename, rm, stat } from 'node:fs/promises';
import { BACKUP_FORMAT, type RegistryState } from '@schemalog/core';
import { CommandError } from '../command';
import { fileError, loadBackup } from './read-backup';

/** It can hold wrapped keys and sensitive metadata. */
const OWNER_ONLY = 0o600;
const HEADER_BYTES = 256;

/** Calls `write` with each part of the file in turn. `write` never throws. */
type Source = (write: (part: string | Buffer) => void) => Promise<void>;

async function writeWhole(path: string, source: Source): Promise<void> {
  const file = openSync(path, 'wx', OWNER_ONLY);
  let failure: Error | undefined;
  try {
    await source((part) => {
      try {
        if (!failure) appendFileSync(file, part);
      } catch (error) {
        failure = error as Error;
      }
    });
    if (failure) throw failure;
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** A damaged backup counts, and so does one in UTF-16. */
async function startsAsBackup(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(HEADER_BYTES)).finally(() => file.close());
  return buffer.toString('latin1').replaceAll('\0', '').includes(`"${BACKUP_FORMAT}"`);
}

/** The file's name stands where other commands take their settings, and is easily that of the source. */
async function refuseOtherFile(path: string): Promise<void> {
  const found = await stat(path).catch(() => undefined);
  if (!found || (found.isFile() && (found.size === 0 || (await startsAsBackup(path))))) return;
  throw new CommandError(`Cannot write ${path}: it exists, and is not a backup. Name another file.`);
}

/** Writes beside `path`, reads that back, and only then renames, so that a failure never costs an earlier backup. */
export async function saveBackup(path: string, source: Source): Promise<RegistryState> {
  const partial = `${path}.${process.pid}.partial`;
  try {
    await refuseOtherFile(path);
    await writeWhole(partial, source);
    const state = await loadBackup(partial, 'The new backup');
    await rename(partial, path);
    return state;
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    throw fileError(error, `Cannot write ${path}`);
  }
}
