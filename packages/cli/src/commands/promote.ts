import type { NewPromotion, RegistryClient } from '@schemalog/client';
import type { Command } from 'commander';
import { examples, type Terminal } from '../command';
import { performs, type Outcome } from '../governance/subcommand';
import { wholeNumber } from '../io/arguments';

async function promote(
  { mirror }: RegistryClient,
  _arguments: [],
  { reached, count }: NewPromotion,
): Promise<Outcome> {
  const promotion = await mirror.promote({ reached, count });
  const { source, context, lagMs, syncedAt, complete, idsAbove, loss } = promotion;
  const lines = [
    `${context === undefined ? 'This registry' : `Context ${context}`} no longer mirrors ${source}, and takes writes.`,
    complete && syncedAt !== undefined
      ? `It was at most ${Math.ceil(lagMs / 100) / 10} s behind: it has all that was written there up to ${new Date(syncedAt).toISOString()}.`
      : 'Its first copy had not finished, so any part of the source may be missing.',
    `New ids start above ${idsAbove}.`,
    ...(loss ? [`Nodes report the jump until you run: schemalog loss acknowledge ${loss}`] : []),
  ];
  return [promotion, lines];
}

export function define(command: Command, terminal: Terminal): void {
  command
    .description(
      'End mirroring for good, and let the registry take writes. New ids skip all that the source may have issued. ' +
        'It works with the source gone, and says how far behind the mirror was.',
    )
    .option(
      '--reached <id>',
      'an id that the source is known to have issued; the jump starts there',
      wholeNumber,
    )
    .option(
      '--count <number>',
      'how many ids to skip (default: three times schemalog.loss.id.jump, and a random number more)',
      wholeNumber,
    )
    .addHelpText(
      'after',
      examples(['schemalog promote --url http://standby:8081', 'Take over from a lost site']),
    );
  performs(command, terminal, promote);
}
