// The import roots that Buf's files declare: the modules of a workspace, and the dependencies in Buf's cache.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { loadShapes } from '@schemalog/api';
import { InvalidSchemaError, translateYaml } from '@schemalog/formats';
import { readSourceFile, UnreadableError } from '../io/input';
import { usageError } from '../io/output';
import { placeOf } from '../schemas/problems';

export const BUF_FILES = ['buf.work.yaml', 'buf.yaml'];
/** Where Buf keeps a module's files, by the kind of its digest. */
const CACHE_LAYOUTS = ['b5', 'b4', 'shake256'];

/** All paths are absolute. */
export interface Workspace {
  readonly modules: string[];
  readonly excluded: string[];
  readonly dependencies: string[];
}

function readSettings(file: string) {
  if (!existsSync(file)) return undefined;
  const { z } = loadShapes();
  const [text, paths] = [z.string().optional(), z.array(z.string()).nullish()];
  const shape = z.object({
    directories: paths,
    build: z.object({ roots: paths, excludes: paths }).nullish(),
    modules: z.array(z.object({ path: z.string(), excludes: paths })).nullish(),
    deps: z
      .array(
        z.union([
          z.string(),
          z.object({ name: text, remote: text, owner: text, repository: text, commit: text }),
        ]),
      )
      .nullish(),
  });
  try {
    const [document] = translateYaml(readSourceFile(file));
    const { data, error } = shape.safeParse(JSON.parse(document?.text ?? 'null') ?? {});
    if (data) return data;
    throw new InvalidSchemaError(`"${error.issues[0]!.path.join('.')}" is not as Buf defines it`);
  } catch (error) {
    if (!(error instanceof InvalidSchemaError || error instanceof UnreadableError)) throw error;
    const place = placeOf(file, 'position' in error ? error.position : undefined);
    throw usageError(`${place}: ${error.reason}.`);
  }
}

/** What `buf.lock` pins and `buf` has fetched. We fetch nothing ourselves. */
function cachedDependencies(directory: string): string[] {
  const { BUF_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const cache = BUF_CACHE_DIR ?? join(XDG_CACHE_HOME ?? LOCALAPPDATA ?? join(homedir(), '.cache'), 'buf');
  return (readSettings(join(directory, 'buf.lock'))?.deps ?? []).flatMap((pin) => {
    if (typeof pin === 'string' || !pin.commit) return [];
    const name = pin.name ?? [pin.remote, pin.owner, pin.repository].join('/');
    return CACHE_LAYOUTS.map((layout) =>
      resolve(cache, 'v3/modules', layout, name, pin.commit!, 'files'),
    ).filter(existsSync);
  });
}

export function readWorkspace(directory: string): Workspace {
  const within = (base: string, paths?: string[] | null) => (paths ?? []).map((path) => resolve(base, path));
  const members = readSettings(join(directory, 'buf.work.yaml'))?.directories;
  const parts = within(directory, members ?? ['.']).map((base): Workspace => {
    const { build, modules } = readSettings(join(base, 'buf.yaml')) ?? {};
    return {
      modules: within(base, modules?.map(({ path }) => path) ?? build?.roots ?? ['.']),
      excluded: within(base, modules?.flatMap(({ excludes }) => excludes ?? []) ?? build?.excludes),
      dependencies: cachedDependencies(base),
    };
  });
  const all = (key: keyof Workspace) => parts.flatMap((part) => part[key]);
  return { modules: all('modules'), excluded: all('excluded'), dependencies: all('dependencies') };
}

/** The directories above one that hold Buf's files, outermost first. Its repository is as far as it goes. */
export function workspacesAbove(directory: string): string[] {
  const parent = dirname(directory);
  if (parent === directory || existsSync(join(directory, '.git'))) return [];
  const isWorkspace = BUF_FILES.some((name) => existsSync(join(parent, name)));
  return [...workspacesAbove(parent), ...(isWorkspace ? [parent] : [])];
}
