// Only the folder's own manifest is read. Passing over another would lose its files' subjects, rules and review.
import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { entryOf } from '@schemalog/formats';
import { usageError } from '../io/output';
import { Manifest, MANIFEST } from './manifest';

/** From the innermost to the root of the repository. */
function directoriesAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path || existsSync(join(path, '.git')) ? [] : [parent, ...directoriesAbove(parent)];
}

function speaksOf(manifest: Manifest, parts: readonly string[]): boolean {
  if (parts.some((_part, at) => manifest.leavesOut(parts.slice(0, at + 1).join('/')))) return false;
  return manifest
    .placementsOf(parts.join('/'))
    .some(({ subject, settings }) => subject !== undefined || Object.keys(settings).length > 0);
}

/** `paths` are those of the folder's own files, without their dependencies. */
export function requireSoleManifest(directory: string, own: Manifest, paths: readonly string[]): void {
  const base = resolve(directory);
  const partsFrom = (home: string, path: string) => relative(home, path).split(sep);
  const read = (home: string) =>
    existsSync(join(home, MANIFEST)) ? [{ home, manifest: new Manifest(home) }] : [];
  const outer = existsSync(join(base, MANIFEST))
    ? undefined
    : directoriesAbove(base).find((home) => existsSync(join(home, MANIFEST)));
  const around = new Map([[base, outer === undefined ? [] : read(outer)]]);
  const manifestsAround = (home: string): ReturnType<typeof read> =>
    entryOf(around, home, () => [
      ...(own.leavesOut([...partsFrom(base, home), MANIFEST].join('/')) ? [] : read(home)),
      ...manifestsAround(dirname(home)),
    ]);

  for (const path of paths) {
    const file = join(base, path);
    const { home } =
      manifestsAround(dirname(file)).find((each) => speaksOf(each.manifest, partsFrom(each.home, file))) ??
      {};
    if (home === undefined) continue;
    const shown = join(directory, relative(base, home));
    const otherwise = home === outer ? `put a ${MANIFEST}` : `list it under "exclude" in a ${MANIFEST}`;
    throw usageError(
      `${join(shown, MANIFEST)} gives ${join(directory, path)} a subject or settings, but only the folder's own manifest is read. ` +
        `Run this on ${shown}. To do without that manifest, ${otherwise} in ${directory}.`,
    );
  }
}
