import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { CommandError, examples, exitCodes, type Terminal } from './command';
import { commands, type CommandEntry } from './commands';

/** Runs one command line and returns its exit code. */
export async function runProgram(args: string[], terminal: Terminal, available = commands): Promise<number> {
  try {
    await createProgram(args, terminal, available).parseAsync(args, { from: 'user' });
    return exitCodes.ok;
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) return error.exitCode === 0 ? exitCodes.ok : exitCodes.usage;
    if (error instanceof CommandError) {
      for (const line of error.message.split('\n')) terminal.stderr.write(`schemalog: ${line}\n`);
      return error.exitCode;
    }
    terminal.stderr.write(`schemalog: unexpected failure: ${(error as Error).stack ?? String(error)}\n`);
    return exitCodes.failed;
  }
}

function createProgram(args: string[], terminal: Terminal, available: readonly CommandEntry[]): Command {
  const program = new Command('schemalog')
    .description("A schema registry for Kafka, with Confluent Schema Registry's API, topic and settings.")
    .version(version())
    // Or `--version` after a subcommand, where it can mean a schema's version, would be taken here.
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: (text) => terminal.stdout.write(text),
      writeErr: (text) => terminal.stderr.write(text),
      outputError: (text, write) =>
        write(
          `schemalog: ${text
            .replace(/^error: /, '')
            .trim()
            .replace('\n', ' ')}\n`,
        ),
    })
    .addHelpText(
      'after',
      examples(
        ['schemalog serve', 'Try it out on a local file'],
        ['schemalog help serve', 'Read about one command'],
      ),
    );
  for (const { name, summary, load } of available) {
    const command = program.command(name).summary(summary);
    if (args.includes(name)) load().define(command, terminal);
    const choices = command.commands.map((choice) => choice.name()).join(', ');
    if (choices) command.showHelpAfterError(`The commands of schemalog ${name} are: ${choices}.`);
  }
  return program;
}

function version(): string {
  const manifest = readFileSync(join(__dirname, '../package.json'), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}
