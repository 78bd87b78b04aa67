import type { Change, RegistryClient } from '@schemalog/client';
import { InvalidSchemaError } from '@schemalog/formats';
import type { Command } from 'commander';
import { CommandError, examples, type Terminal } from '../command';
import { addLocateOptions, isFileLocator, locate, LOCATOR_HELP, parseLocated } from '../folder/locate';
import type { Located, LocateOptions } from '../folder/locate';
import { subjectAndVersion } from '../io/arguments';
import { withRegistry } from '../io/failures';
import { count, printable, printResult, usageError } from '../io/output';
import { addRegistryOptions, type RegistryOptions } from '../registry-options';
import { contractOf } from '../schemas/contract';

const SIGNS = { added: '+', removed: '-', changed: '~' };

type DiffOptions = RegistryOptions & LocateOptions;

export function define(command: Command, terminal: Terminal): void {
  command
    .description(
      `Show what changed between two schemas, field by field. The exit code is 1 if they differ.\n\n${LOCATOR_HELP}`,
    )
    .argument('<old>', 'a schema; a subject alone compares that version with the one before')
    .argument('[new]', 'another schema');
  addRegistryOptions(addLocateOptions(command))
    .addHelpText(
      'after',
      examples(
        ['schemalog diff orders-value', 'What the latest version changed'],
        ['schemalog diff orders-value@1 orders-value@4', 'Two versions'],
        ['schemalog diff orders-value order.avsc', 'The latest version and a file'],
        ['schemalog diff old/order.proto order.proto', 'Two files, with no registry'],
      ),
    )
    .action((first: string, second: string | undefined, options: DiffOptions) =>
      withRegistry(options, terminal, async (client) => {
        const [oldName, newName] =
          second === undefined ? await withPredecessor(client, first) : [first, second];
        const before = await locate(client, terminal, oldName, options);
        const after = await locate(client, terminal, newName, options);
        const changes = [...bodyChanges(before, after), ...contractChanges(before, after)];
        const lines = [`--- ${before.label}`, `+++ ${after.label}`, ...changes.map(describe)];
        const result = { from: before.label, to: after.label, changes };
        printResult(terminal, options, result, changes.length > 0 ? lines : ['No differences.']);
        if (changes.length > 0) throw new CommandError(`${count(changes.length, 'difference')}.`);
      }),
    );
}

async function withPredecessor(client: RegistryClient, text: string): Promise<[string, string]> {
  if (isFileLocator(text) || /^(gu)?id:/.test(text)) {
    throw usageError(`Name a second schema to compare ${text} with.`);
  }
  const { subject, version } = subjectAndVersion(text);
  const versions = await client.listVersions(subject);
  const to = typeof version === 'number' ? version : Math.max(...versions);
  const from = versions.findLast((earlier) => earlier < to);
  if (from !== undefined) return [`${subject}@${from}`, `${subject}@${to}`];
  throw new CommandError(`${printable(subject)} has no live version before version ${to}.`);
}

/** A file that refers to what is not beside it can use what the registered side refers to. */
function borrowing(located: Located, other: Located): Located {
  const { source } = located;
  if (located.registered || !other.registered) return located;
  const own = new Set(source.dependencies.map(({ name }) => name));
  const isWanted = ({ name }: { name: string }) => !own.has(name);
  const references = [...source.references, ...other.source.references.filter(isWanted)];
  const dependencies = [...other.source.dependencies.filter(isWanted), ...source.dependencies];
  return { ...located, source: { ...source, references, dependencies } };
}

function parseSide(located: Located, other: Located) {
  try {
    const parsed = parseLocated(located);
    parsed.validate({ validateFields: false });
    return parsed;
  } catch (error) {
    if (!(error instanceof CommandError || error instanceof InvalidSchemaError)) throw error;
    return parseLocated(borrowing(located, other));
  }
}

function bodyChanges(before: Located, after: Located): Change[] {
  const [old, current] = [before.source.type, after.source.type];
  if (old !== current)
    return [{ kind: 'changed', location: '', attribute: 'schemaType', before: old, after: current }];
  return parseSide(after, before).diff(parseSide(before, after));
}

function contractChanges({ registered: before }: Located, { registered: after }: Located): Change[] {
  if (!before || !after) return [];
  const [old, current] = [contractOf(before), contractOf(after)];
  return (['references', 'metadata', 'ruleSet'] as const)
    .map((attribute): Change => {
      const [was, is] = [JSON.stringify(old[attribute]), JSON.stringify(current[attribute])];
      return { kind: 'changed', location: '', attribute, before: was, after: is };
    })
    .filter((change) => change.before !== change.after);
}

function describe({ kind, location, attribute, before, after }: Change): string {
  const what = [location, attribute].filter(Boolean).join(' ');
  const detail = kind === 'changed' ? `${before ?? '(none)'} → ${after ?? '(none)'}` : (after ?? before);
  return `${SIGNS[kind]} ${what}${detail === undefined ? '' : `: ${detail}`}`;
}
