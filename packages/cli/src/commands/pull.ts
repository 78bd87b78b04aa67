import type { RegistryClient } from '@schemalog/client';
import { contextOf, joinSubject } from '@schemalog/core';
import type { Command } from 'commander';
import { CommandError, examples, exitCodes, type Terminal } from '../command';
import { loadFolder, planFolder } from '../folder/folder-options';
import { describePlan } from '../folder/report';
import { mapConcurrently } from '../io/concurrency';
import { count, note, printable, printResult } from '../io/output';
import { startProgress } from '../progress';
import { layOut } from '../pull/layout';
import { listSubjects, select } from '../pull/select';
import { filesInTheWay, writeFolder } from '../pull/write-folder';
import { addRegistryOptions, withClient, type RegistryOptions } from '../registry-options';

interface PullOptions extends RegistryOptions {
  readonly prefix?: string;
  readonly latest?: boolean;
  readonly sensitive?: boolean;
  readonly force?: boolean;
}

export function define(command: Command, terminal: Terminal): void {
  command
    .description(
      'Write a registry, or some subjects and what they refer to, as a folder with its manifest. Applying it ' +
        'to the same registry changes nothing. Applying it to another promotes schemas, config and rules.',
    )
    .argument('<dir>', 'where to write')
    .argument('[subjects...]', 'default: all')
    .option('--prefix <text>', 'only the subjects that start with it')
    .option('--latest', 'only the latest versions, and the versions that they refer to')
    .option('--sensitive', 'write the values of sensitive metadata too')
    .option('--force', "first remove all the folder's schema files, of any subject, and its manifest");
  addRegistryOptions(command)
    .addHelpText(
      'after',
      examples(
        ['schemalog pull registry', 'Write every version of every subject'],
        ['schemalog pull orders orders-value --latest', 'Write one subject as it is now'],
      ),
    )
    .action((directory: string, subjects: string[], options: PullOptions) =>
      withClient(options, terminal, (client) => pull(client, directory, subjects, options, terminal)),
    );
}

async function pull(
  client: RegistryClient,
  directory: string,
  named: readonly string[],
  options: PullOptions,
  terminal: Terminal,
) {
  const { context } = client;
  const { prefix, latest, sensitive } = options;
  if (prefix !== undefined && named.length > 0)
    throw new CommandError('Give subjects or --prefix, not both.', exitCodes.usage);
  const replaced = filesInTheWay(directory, options);
  const aliases = await listSubjects(client);
  const names =
    named.length > 0
      ? named
      : [...(prefix === undefined ? aliases : await listSubjects(client, prefix)).keys()];
  if (names.length === 0) throw new CommandError('There is no subject to write.');

  const progress = startProgress(terminal, 'Reading the registry', names.length);
  const selection = await select(client, names, { latest, aliases }, progress).finally(() =>
    progress.finish(),
  );
  const subjects = [...selection.versions.keys()];
  const inherited = new Map(
    await mapConcurrently([...new Set([context, ...subjects.map(contextOf)])], async (each) => {
      const config = await client.getConfig(joinSubject(each, '') || undefined, { defaultToGlobal: true });
      return [each, config] as const;
    }),
  );
  const files = layOut(selection, { context, inherited, sensitive });
  writeFolder(directory, files, replaced);
  for (const path of replaced)
    if (!files.has(path)) note(terminal, `Removed ${path}, which is no part of this pull.`);

  // The promise that it changes nothing at home is tried, not assumed.
  const plan = planFolder(selection.sandbox, terminal, loadFolder(directory, {}, terminal), {
    context,
    ignoreModes: true,
  });
  const changing = plan.filter(({ status, writes = [] }) => status !== 'unchanged' || writes.length > 0);
  if (changing.length > 0) {
    const lines = [
      `${directory} is written, but applying it here would not leave the registry as it is:`,
      ...describePlan(changing),
    ];
    throw new CommandError(lines.map(printable).join('\n'));
  }
  printResult(terminal, options, { directory, subjects, files: [...files.keys()] }, [
    `Wrote ${count(plan.length, 'version')} of ${count(subjects.length, 'subject')} to ${directory}, with its manifest.`,
  ]);
}
