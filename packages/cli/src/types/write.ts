import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CommandError } from '../command';
import { causeOf } from '../io/input';
import { usageError } from '../io/output';
import { HEADER } from './generate';

/** Replaces what an earlier run wrote, and nothing else. An unchanged file is not touched, which spares a rebuild. */
export function writeGenerated(directory: string, files: ReadonlyMap<string, string>): { removed: string[] } {
  const wanted = new Set([...files.keys()].map((name) => name.toLowerCase()));
  const earlier = new Map<string, string>();
  try {
    mkdirSync(directory, { recursive: true });
    for (const entry of readdirSync(directory, { withFileTypes: true })) {
      const path = join(directory, entry.name);
      const text = entry.isFile() && entry.name.endsWith('.ts') ? readFileSync(path, 'utf8') : '';
      if (text.startsWith(HEADER)) earlier.set(entry.name, text);
      else if (wanted.has(entry.name.toLowerCase()))
        throw usageError(`${path} was not generated, and would be lost. Move it, or give another --out.`);
    }
    const removed = [...earlier.keys()].filter((name) => !files.has(name));
    for (const name of removed) rmSync(join(directory, name));
    for (const [name, text] of files)
      if (earlier.get(name) !== text) writeFileSync(join(directory, name), text);
    return { removed };
  } catch (error) {
    throw error instanceof CommandError
      ? error
      : usageError(`Cannot write to ${directory}: ${causeOf(error)}.`);
  }
}
