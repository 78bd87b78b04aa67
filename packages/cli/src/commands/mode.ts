import { MODES } from '@schemalog/api';
import { orUndefined, type Mode, type RegistryClient } from '@schemalog/client';
import { Option, type Command } from 'commander';
import { CommandError, examples, exitCodes, type Terminal } from '../command';
import { oneOf } from '../io/arguments';
import { printResult } from '../io/output';
import { addRegistryOptions, withClient, type RegistryOptions } from '../registry-options';

interface ModeOptions extends RegistryOptions {
  readonly set?: Mode;
  readonly force?: boolean;
  readonly reset?: boolean;
}

export function define(command: Command, terminal: Terminal): void {
  command
    .description(
      'Show or change the mode of a subject, or the default of a context. That of :.__GLOBAL: holds for every context that sets none.',
    )
    .argument('[subject]', 'such as orders-value')
    .option('--set <mode>', MODES.join(', '), oneOf(MODES))
    .option('--force', 'enter IMPORT although there are schemas')
    .addOption(new Option('--reset', 'drop the mode, so that the default applies').conflicts('set'));
  addRegistryOptions(command)
    .addHelpText(
      'after',
      examples(
        ['schemalog mode --set READONLY', 'Freeze the default context'],
        ['schemalog mode :.__GLOBAL: --set READONLY', 'Freeze all that has no mode of its own'],
        ['schemalog mode orders-value', 'Show the mode that applies to one subject'],
      ),
    )
    .action((subject: string | undefined, options: ModeOptions) =>
      withClient(options, terminal, async (client) => {
        await change(client, subject, options);
        const own = await orUndefined(client.getMode(subject));
        const mode = own ?? (await client.getMode(subject, { defaultToGlobal: true }));
        printResult(terminal, options, { subject, inherited: !own, mode }, [own ?? `${mode} (inherited)`]);
      }),
    );
}

async function change(
  client: RegistryClient,
  subject: string | undefined,
  { set, force, reset }: ModeOptions,
) {
  if (set) await client.setMode(subject, set, { force });
  else if (reset) await orUndefined(client.deleteMode(subject));
  else if (MODES.some((mode) => mode === subject)) {
    throw new CommandError(`To set the mode, write --set ${subject}.`, exitCodes.usage);
  }
}
