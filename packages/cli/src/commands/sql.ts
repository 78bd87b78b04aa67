import { parseScript, SourceError, type Statement } from '@schemalog/catalog';
import { decodeSource } from '@schemalog/codecs/text';
import { positionAt } from '@schemalog/formats';
import type { Command } from 'commander';
import { CommandError, examples, exitCodes, type Terminal } from '../command';
import { asCommandError, reworded, withRegistry } from '../io/failures';
import { inputName, readWhole, STDIN } from '../io/input';
import { count, note, printable, printResult, usageError } from '../io/output';
import { addRegistryOptions, type RegistryOptions } from '../registry-options';
import { runStatement } from '../sql/run-statement';
import { Session } from '../sql/session';

interface SqlOptions extends RegistryOptions {
  readonly file?: string;
  readonly database?: string;
}

function requireOneScript(args: readonly string[]): void {
  const option = args.find((arg) => /^-\S+$/.test(arg));
  if (option) throw usageError(`unknown option '${option}'`);
  if (args.length > 1)
    throw new CommandError('Put the statements in quotes, as one argument.', exitCodes.usage);
}

async function readScript(
  text: string | undefined,
  { file }: SqlOptions,
  terminal: Terminal,
): Promise<string> {
  if (text !== undefined && file !== undefined) {
    throw new CommandError('Give statements or --file, not both.', exitCodes.usage);
  }
  if (text !== undefined && text !== STDIN) return text;
  return decodeSource(await readWhole(file ?? STDIN, terminal), inputName(file ?? STDIN));
}

/** A message may show its place on further lines, and those must stay lines. */
function asRefusal(error: unknown): unknown {
  return error instanceof SourceError
    ? new CommandError(error.message.split('\n').map(printable).join('\n'))
    : error;
}

function progress(script: string, statements: readonly Statement[], failed: Statement): string {
  if (statements.length === 1) return '';
  const done = statements.indexOf(failed);
  const where = `Stopped at statement ${done + 1} of ${statements.length}, on line ${positionAt(script, failed.start).line}`;
  return `\n${where}. ${done > 0 ? `The ${count(done, 'statement')} before it ran.` : 'Nothing ran before it.'}`;
}

async function run(script: string, options: SqlOptions, terminal: Terminal): Promise<void> {
  // All are parsed first, so that a typing error in the last one does not leave the script half done.
  const statements = parseScript(script);
  if (statements.length === 0) throw new CommandError('There is no statement to run.', exitCodes.usage);
  await withRegistry(options, terminal, async (client) => {
    const session = new Session(client, (text) => note(terminal, text), options.database?.toLowerCase());
    for (const statement of statements) {
      const outcome = await runStatement(session, statement).catch((error: unknown) => {
        throw reworded(asRefusal(error), (message) => message + progress(script, statements, statement));
      });
      printResult(terminal, options, ...outcome);
    }
  });
}

export function define(command: Command, terminal: Terminal): void {
  command
    .description("Create, alter, drop and list databases, tables and partitions, in Hive's DDL.")
    .argument('[statements]', 'with semicolons between them (default: standard input)')
    // A script may begin with a comment, which looks like an option.
    .allowUnknownOption()
    .allowExcessArguments()
    .option('-f, --file <path>', 'read the statements from a file')
    .option('--database <name>', 'the database of tables that name none (default: default)')
    .addHelpText(
      'after',
      examples(
        [
          `schemalog sql "CREATE EXTERNAL TABLE logs (line string) PARTITIONED BY (day date) LOCATION '/data/logs'"`,
          'Describe files that are there already',
        ],
        ['schemalog sql "MSCK REPAIR TABLE logs; SHOW PARTITIONS logs"', 'Find their partitions'],
        [
          `schemalog sql "CREATE TABLE orders FROM SUBJECT 'orders-value' STORED AS PARQUET"`,
          "Take a subject's columns",
        ],
      ),
    );
  addRegistryOptions(command).action(async (text: string | undefined, options: SqlOptions) => {
    requireOneScript(command.args);
    try {
      await run(await readScript(text, options, terminal), options, terminal);
    } catch (error) {
      throw asCommandError(asRefusal(error));
    }
  });
}
