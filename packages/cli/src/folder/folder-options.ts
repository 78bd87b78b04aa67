// What `check` and `apply` share: their options, and the way from a directory to a plan.
import type { RegistryClient } from '@schemalog/client';
import type { Command } from 'commander';
import { type Terminal } from '../command';
import { pair, repeated, type Pair } from '../io/arguments';
import { note, usageError } from '../io/output';
import { startProgress } from '../progress';
import type { RegistryOptions } from '../registry-options';
import { includeOption } from '../schemas/schema-input';
import { entriesOf, withoutListedNeeds, type Entry } from './entries';
import { linkFiles } from './link';
import { mirrorRegistry } from './mirror';
import { requireSoleManifest } from './other-manifests';
import { Planner, type PlanOptions } from './plan';
import { readFolder, rootsOfCopy, type Folder } from './read-folder';
import type { ReportOptions } from './report';
import type { Sandbox } from './sandbox';
import type { Step } from './step';

export const SUBJECTS_HELP =
  "A file's subject is its path within the folder without the extension. A .proto file keeps the extension, " +
  "as Confluent's serializers name imports, unless it is called *-key or *-value. To name others, use " +
  '--subject, or put {"subjects": {"PATH": "SUBJECT"}} in DIR/schemalog.json.';

export interface FolderOptions extends RegistryOptions, ReportOptions {
  readonly subject?: readonly Pair[];
  readonly normalize?: boolean;
  readonly include?: readonly string[];
}

export function addFolderOptions(command: Command): Command {
  return command
    .argument('<dir>', 'a folder of .avsc, .avdl, .avpr, .proto, .json and .yaml files')
    .option(
      '--subject <path=subject>',
      'a subject of one file; may be repeated, for one file too',
      repeated(pair),
    )
    .addOption(includeOption())
    .option('--normalize', 'ignore differences of order and spelling')
    .option('--github', 'print GitHub annotations (default: when GITHUB_ACTIONS is true)')
    .option('--no-github', 'print none');
}

function link({ files, manifest }: Pick<Folder, 'files' | 'manifest'>): Entry[] {
  return entriesOf(linkFiles(withoutListedNeeds(files, manifest)), manifest);
}

/** Of an earlier copy of `directory`. */
export function readEntries(
  copy: string,
  directory: string,
  { subject, include = [] }: FolderOptions,
): Entry[] {
  return link(readFolder(copy, subject, rootsOfCopy(copy, directory, include)));
}

/** A mistyped path must not pass as a folder with nothing wrong in it. */
export function loadFolder(
  directory: string,
  { subject, include }: FolderOptions,
  terminal: Terminal,
): Entry[] {
  const { files, manifest, own, notes } = readFolder(directory, subject, include);
  requireSoleManifest(directory, manifest, own);
  for (const text of notes) note(terminal, text);
  if (files.length + manifest.readers.length === 0)
    throw usageError(`${directory} holds no .avsc, .avdl, .avpr, .proto, .json or .yaml file with a schema.`);
  manifest.requireAllUsed(files.map(({ path }) => path));
  return link({ files, manifest });
}

export async function fetchSandbox(
  client: RegistryClient,
  terminal: Terminal,
  entries: readonly Entry[],
): Promise<Sandbox> {
  const progress = startProgress(terminal, 'Reading the registry', entries.length);
  return mirrorRegistry(client, entries, progress).finally(() => progress.finish());
}

export function planFolder(
  sandbox: Sandbox,
  terminal: Terminal,
  entries: readonly Entry[],
  options: PlanOptions,
): Step[] {
  const planner = new Planner(sandbox, options);
  const progress = startProgress(terminal, 'Checking', entries.length);
  try {
    return entries.map((entry) => {
      progress.advance();
      return planner.plan(entry);
    });
  } finally {
    progress.finish();
  }
}
