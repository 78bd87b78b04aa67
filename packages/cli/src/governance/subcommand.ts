import type { RegistryClient } from '@schemalog/client';
import type { Command } from 'commander';
import type { Terminal } from '../command';
import { withRegistry } from '../io/failures';
import { printResult } from '../io/output';
import { addRegistryOptions, type RegistryOptions } from '../registry-options';

/** What a command found: as data for `--json`, and in words. */
export type Outcome = readonly [result: unknown, lines: readonly string[]];

export function onSubject(parent: Command, name: string, description: string): Command {
  return parent.command(name).description(description).argument('<subject>');
}

/** Completes a command that makes a request and prints the outcome. `work` gets its arguments and options. */
export function performs<Arguments extends unknown[], Options extends object = object>(
  command: Command,
  terminal: Terminal,
  work: (client: RegistryClient, args: Arguments, options: Options) => Promise<Outcome>,
): void {
  addRegistryOptions(command).action(async () => {
    const options = command.opts<RegistryOptions>();
    const outcome = await withRegistry(options, terminal, (client) =>
      work(client, command.processedArgs as Arguments, options as Options),
    );
    printResult(terminal, options, ...outcome);
  });
}
