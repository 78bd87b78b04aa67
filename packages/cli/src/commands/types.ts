import { statSync } from 'node:fs';
import type { RegistryClient } from '@schemalog/client';
import { qualify, resolveAlias, storedSource } from '@schemalog/core';
import type { Command } from 'commander';
import { CommandError, examples, type Terminal } from '../command';
import { loadFolder, planFolder, type FolderOptions } from '../folder/folder-options';
import { locateRegistered } from '../folder/locate';
import { sourceOf } from '../folder/neighbours';
import { Sandbox } from '../folder/sandbox';
import { oneOf } from '../io/arguments';
import { withRegistry } from '../io/failures';
import { cannotRead } from '../io/input';
import { count, printable, printResult, table, usageError } from '../io/output';
import { addRegistryOptions } from '../registry-options';
import { describeProblem } from '../schemas/problems';
import { includeOption } from '../schemas/schema-input';
import { generate, type TypeSource } from '../types/generate';
import { writeGenerated } from '../types/write';

interface TypesOptions extends FolderOptions {
  readonly out: string;
  readonly longs?: 'auto' | 'bigint';
  readonly logicalTypes: boolean;
}

export function define(command: Command, terminal: Terminal): void {
  command
    .description(
      "Generate TypeScript types for the values of schemalog/client's serializers and deserializers: a module " +
        'for each subject, and an index.ts with the options that tie them together.',
    )
    .argument('<source...>', 'a folder of schemas, SUBJECT or SUBJECT@VERSION')
    .requiredOption('--out <dir>', 'where to write; what an earlier run wrote there is replaced')
    .addOption(includeOption())
    .option('--longs <form>', 'auto (a number where that is exact) or bigint', oneOf(['auto', 'bigint']))
    .option('--no-logical-types', "leave Avro's logical types as their underlying values");
  addRegistryOptions(command)
    .addHelpText(
      'after',
      examples(
        ['schemalog types schemas --out src/generated', 'From a folder, with no registry'],
        ['schemalog types orders-value orders-key@1 --out src/generated', 'From the registry'],
      ),
    )
    .action((names: string[], options: TypesOptions) =>
      withRegistry(options, terminal, async (client) => {
        const sources = await gather(client, terminal, names, options);
        const { out, longs, logicalTypes } = options;
        const { files, subjects } = generate(sources, { longs, logicalTypes: logicalTypes && undefined });
        const { removed } = writeGenerated(out, files);
        printResult(terminal, options, { subjects, removed }, [
          ...table(subjects.map(({ subject, file, type = '' }) => [subject, file, type])),
          ...removed.map((file) => `Removed ${file}, which an earlier run wrote.`),
          `Wrote the types of ${count(subjects.length, 'subject')} to ${out}.`,
        ]);
      }),
    );
}

async function gather(
  client: RegistryClient,
  terminal: Terminal,
  names: readonly string[],
  options: TypesOptions,
) {
  const sources = new Map<string, TypeSource>();
  for (const name of names) {
    for (const source of isDirectory(name)
      ? fromFolder(name, options, terminal)
      : [await fromRegistry(client, name)]) {
      const rival = sources.get(source.subject);
      if (rival) {
        const message = `Both ${rival.label} and ${source.label} are ${source.subject}. Give each an --out of its own.`;
        throw usageError(message);
      }
      sources.set(source.subject, source);
    }
  }
  return [...sources.values()];
}

function isDirectory(name: string): boolean {
  try {
    return statSync(name).isDirectory();
  } catch (error) {
    // A path that is mistyped should not be looked up as a subject.
    if (/^\.{0,2}[/\\]/.test(name)) throw cannotRead(name, error);
    return false;
  }
}

async function fromRegistry(client: RegistryClient, name: string): Promise<TypeSource> {
  const { label, source, registered } = await locateRegistered(client, name);
  // Without the context of --context, so that the same code serves another.
  const [subject, prefix] = [registered?.subject ?? name, `:${client.context}:`];
  return { subject: subject.startsWith(prefix) ? subject.slice(prefix.length) : subject, label, source };
}

/** The latest version of each subject. The files must be valid, but need not be compatible. */
function fromFolder(directory: string, options: TypesOptions, terminal: Terminal): TypeSource[] {
  const entries = loadFolder(directory, options, terminal);
  const sandbox = new Sandbox();
  const steps = planFolder(sandbox, terminal, entries, { context: '.', level: 'NONE', ignoreModes: true });
  const failed = steps.filter(({ version }) => version === undefined);
  if (failed.length > 0) {
    const lines = failed.flatMap(({ entry, problems }) =>
      problems.flatMap((found) => describeProblem(entry.file.file, found)),
    );
    throw new CommandError([...lines, 'Nothing was written.'].map(printable).join('\n'));
  }
  const { state } = sandbox;
  return entries
    .filter((entry) => entry.series.at(-1) === entry)
    .map((entry) => ({
      subject: entry.subject,
      label: entry.file.file,
      source: sourceOf(entry, ({ file }) => file),
      stored: storedSource(
        sandbox,
        state.subjects.latest(resolveAlias(state, qualify(entry.subject)))!.schema,
      ),
    }));
}
