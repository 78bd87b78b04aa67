// Which files a folder stands for: its own, and those under its import roots that it imports.
import { existsSync, readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { join, posix, relative, resolve, sep } from 'node:path';
import { schemaTypeOfFile } from '@schemalog/client';
import type { Pair } from '../io/arguments';
import { cannotRead } from '../io/input';
import { usageError } from '../io/output';
import { languageOf } from '../schemas/translate';
import { BUF_FILES, readWorkspace, workspacesAbove, type Workspace } from './buf-modules';
import { Manifest, MANIFEST } from './manifest';
import { SchemaReader, type SchemaFile } from './schema-file';
import { defaultSubject } from './subjects';
import { Targets } from './targets';

const MAX_ENTRIES = 100_000;
const MAX_NAMED_IN_NOTE = 3;
/** Files that often lie beside schemas. */
export const NOT_SCHEMAS: ReadonlySet<string> = new Set([
  MANIFEST,
  'node_modules',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'renovate.json',
  'pnpm-lock.yaml',
]);

const BUF_SETTINGS = /(?:^|\/)buf(?:\.\w+)*\.yaml$/;

export interface Folder {
  readonly files: readonly SchemaFile[];
  readonly manifest: Manifest;
  /** The paths that are there for their own sake, not as dependencies. */
  readonly own: readonly string[];
  /** Which files were left out though the manifest does not say so, and why. */
  readonly notes: readonly string[];
}

const holds = (root: string, path: string) => `${path}${sep}`.startsWith(join(root, sep));
const isProto = (path: string) => schemaTypeOfFile(path) === 'PROTOBUF';

/** Undefined for a link to nothing, or in a circle. */
function targetOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOOP') throw error;
    return undefined;
  }
}

function listPaths(directory: string, start: string, isLeftOut: (path: string) => boolean): string[] {
  const paths: string[] = [];
  let entries = 0;

  function visit(within: string, ancestors: readonly string[]): void {
    const real = realpathSync(join(directory, within));
    // A symbolic link may lead back up.
    if (ancestors.includes(real)) return;
    for (const entry of readdirSync(real, { withFileTypes: true }).sort((a, b) =>
      a.name < b.name ? -1 : 1,
    )) {
      if (++entries > MAX_ENTRIES) throw new Error(`it holds more than ${MAX_ENTRIES} entries`);
      const { name } = entry;
      const path = posix.join(within, name);
      if (name.startsWith('.') || NOT_SCHEMAS.has(name) || isLeftOut(path)) continue;
      const kind = entry.isSymbolicLink() ? targetOf(join(real, name)) : entry;
      if (kind?.isDirectory()) visit(path, [...ancestors, real]);
      else paths.push(path);
    }
  }

  try {
    visit(start, []);
  } catch (error) {
    throw cannotRead((error as NodeJS.ErrnoException).path ?? directory, error);
  }
  return paths;
}

/** Its roots are absolute. A file's path starts at the folder, and may lead out of it. */
class FolderReader {
  private readonly base: string;
  private readonly reader: SchemaReader;
  private readonly files: SchemaFile[] = [];
  private readonly taken = new Set<string>();
  private workspaces: Workspace[] = [];

  constructor(
    private readonly directory: string,
    private readonly manifest: Manifest,
    private readonly included: readonly string[],
  ) {
    this.base = resolve(directory);
    this.reader = new SchemaReader(directory, manifest, included);
  }

  read(): Folder {
    const { directory, manifest, base, files } = this;
    const listed = listPaths(directory, '', (path) => manifest.leavesOut(path));
    const homes = listed
      .filter((path) => BUF_FILES.includes(posix.basename(path)))
      .map((path) => resolve(base, path, '..'));
    if (listed.some(isProto))
      this.workspaces = [...new Set([...workspacesAbove(base), ...homes.sort()])].map(readWorkspace);
    const candidates = this.candidates(listed);
    const libraries = this.libraries(candidates);
    const isNamed = (path: string) =>
      manifest.claims(path) || manifest.placementsOf(path)[0]!.subject !== undefined;
    for (const path of candidates) if (!this.liesUnder(libraries, path) || isNamed(path)) this.take(path);
    const own = files.map(({ path }) => path);
    // The loop also reaches the dependencies that it adds.
    for (const [at, file] of files.entries())
      if (file.schemaType === 'PROTOBUF') files[at] = this.withImports(file);
    this.addNamedDependencies();

    const held = new Set(files.map(({ path }) => path));
    const unused = candidates.filter((path) => !held.has(path));
    const likely = new Set(candidates);
    const notes = [
      leftOut(
        'they are links that lead nowhere',
        listed.filter((path) => !likely.has(path) && !existsSync(join(base, path))),
      ),
      leftOut(
        'they hold no schema',
        unused.filter((path) => this.taken.has(path)),
      ),
      leftOut(
        'they lie under an import root and nothing imports them',
        unused.filter((path) => !this.taken.has(path)),
      ),
    ];
    return { files, manifest, own, notes: notes.flat() };
  }

  private liesUnder(roots: readonly string[], path: string): boolean {
    return roots.some((root) => holds(root, join(this.base, path)));
  }

  private candidates(listed: readonly string[]): string[] {
    const excluded = this.workspaces.flatMap((each) => each.excluded);
    const isLikely = (path: string) =>
      isProto(path) ? !this.liesUnder(excluded, path) : hasSchemaName(path) && !BUF_SETTINGS.test(path);
    return listed.filter((path) => isLikely(path) || this.manifest.claims(path));
  }

  /**
   * The roots within the folder that hold dependencies. As in `protoc -I proto -I vendor`, the first holds the
   * folder's own files instead, if no file outside the roots could import from them.
   */
  private libraries(candidates: readonly string[]): string[] {
    const roots = this.included.filter((root) => root !== this.base && holds(this.base, root));
    const schemas = roots.length > 0 ? candidates.filter((path) => languageOf(path) !== 'yaml') : [];
    const offered = new Set(schemas.filter((path) => this.liesUnder(roots, path)).map(isProto));
    const hasImporter = schemas.some((path) => !this.liesUnder(roots, path) && offered.has(isProto(path)));
    return hasImporter ? roots : roots.slice(1);
  }

  private take(path: string, subject?: string): void {
    if (this.taken.has(path)) return;
    this.taken.add(path);
    const placements = this.manifest.placementsOf(path);
    for (const file of this.reader.read(path)) {
      const { subject: named, version } =
        placements.find(({ record }) => !record || record === file.name) ?? {};
      const series = version === undefined ? undefined : { subject: named ?? file.subject, version };
      this.files.push({ ...file, subject: subject ?? file.subject, series });
    }
  }

  private withImports(file: SchemaFile): SchemaFile {
    const place = join(this.base, file.path);
    const homeIn = ({ modules, dependencies }: Workspace) =>
      [...modules, ...dependencies].find((root) => holds(root, place));
    const workspace = this.workspaces.find(homeIn);
    const roots = [
      ...(workspace ? [homeIn(workspace)!, ...workspace.modules] : []),
      ...this.included,
      ...(workspace?.dependencies ?? []),
    ];
    if (roots.length === 0) return file;
    const imports = new Map<string, string>();
    for (const { written } of file.needs) {
      if (written.split(/[/\\]/).includes('..')) continue;
      const path = roots
        .map((root) => this.pathOf(join(root, written)))
        .find((each) => this.taken.has(each) || existsSync(join(this.base, each)));
      if (path === undefined) continue;
      imports.set(written, path);
      // Confluent's serializers register an import under its path.
      this.take(path, written);
    }
    return { ...file, imports };
  }

  /** Avro and JSON Schema go by names, so a root has to be read to learn what it offers. */
  private addNamedDependencies(): void {
    const { directory, files, included } = this;
    const needy = files.filter(({ schemaType, needs }) => schemaType !== 'PROTOBUF' && needs.length > 0);
    if (needy.length === 0 || included.length === 0) return;
    const offered = included.flatMap((root) => {
      const start = this.pathOf(root);
      return listPaths(directory, start, (path) => this.taken.has(path))
        .filter((path) => hasSchemaName(path) && !isProto(path))
        .flatMap((path) => this.reader.read(path))
        .map((file) => {
          const inRoot = relative(root, join(this.base, file.path)).split(sep).join('/');
          return {
            ...file,
            inRoot,
            subject: file.subject === defaultSubject(file.path) ? defaultSubject(inRoot) : file.subject,
          };
        });
    });
    const [own, others] = [new Targets(files), new Targets(offered)];
    const added = new Set<SchemaFile>();
    for (const file of needy) {
      for (const need of file.needs) {
        const [target] = own.find(file, need).length > 0 ? [] : others.find(file, need);
        if (target && !added.has(target)) needy.push(target);
        if (target) added.add(target);
      }
    }
    for (const file of added) files.push(file);
  }

  private pathOf(absolute: string): string {
    return relative(this.base, absolute).split(sep).join('/');
  }
}

function hasSchemaName(path: string): boolean {
  return Boolean(schemaTypeOfFile(path) ?? languageOf(path));
}

function leftOut(reason: string, paths: readonly string[]): string[] {
  const more = paths.length > MAX_NAMED_IN_NOTE ? ` and ${paths.length - MAX_NAMED_IN_NOTE} more` : '';
  return paths.length > 0
    ? [`Left out because ${reason}: ${paths.slice(0, MAX_NAMED_IN_NOTE).join(', ')}${more}.`]
    : [];
}

/** An earlier copy of a folder has its own copies of the roots that lie within. */
export function rootsOfCopy(copy: string, directory: string, roots: readonly string[]): string[] {
  const isWithin = (root: string) => holds(resolve(directory), resolve(root));
  return roots
    .map((root) => (isWithin(root) ? join(copy, relative(directory, root)) : root))
    .filter(existsSync);
}

/** Every schema below a directory, sorted by path, then their dependencies. Hidden files are left out. */
export function readFolder(
  directory: string,
  subjects: readonly Pair[] = [],
  include: readonly string[] = [],
): Folder {
  const manifest = new Manifest(directory, subjects);
  const roots = [
    ...include,
    ...manifest.include.map((path) => (posix.isAbsolute(path) ? path : join(directory, path))),
  ];
  const missing = roots.find((root) => !statSync(root, { throwIfNoEntry: false })?.isDirectory());
  if (missing) throw usageError(`The import root ${missing} is no directory.`);
  return new FolderReader(
    directory,
    manifest,
    roots.map((root) => resolve(root)),
  ).read();
}
