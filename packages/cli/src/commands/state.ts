import type { VersionSelector, VersionState } from '@schemalog/client';
import type { Command } from 'commander';
import { examples, type Terminal } from '../command';
import { performs, onSubject } from '../governance/subcommand';
import { lifecycleLines, listing, stateLine } from '../governance/views';
import { versionSelector } from '../io/arguments';

const MOVES: readonly (readonly [verb: string, state: VersionState, description: string])[] = [
  ['disable', 'disabled', 'stop producers from using a version; its id still resolves'],
  ['enable', 'enabled', 'check a disabled version again, and bring it back'],
  ['archive', 'archived', 'disable a version for good'],
  ['delete', 'deleted', 'make an archived version an ordinary soft-deleted one'],
];

type Named = [subject: string, version: VersionSelector];

export function define(command: Command, terminal: Terminal): void {
  command
    .description("Read and change the states and descriptions of a subject's versions.")
    .addHelpText(
      'after',
      examples(
        ['schemalog state list orders-value', 'See the state of each version'],
        ['schemalog state disable orders-value 3 --reason "It exposes card numbers."', 'Withdraw a version'],
      ),
    );
  const onVersion = (name: string, description: string) =>
    onSubject(command, name, description).argument('<version>', 'a number, or latest', versionSelector);

  performs(
    onSubject(command, 'list', "list a subject's versions with their states"),
    terminal,
    async ({ governance }, [subject]: [string]) => {
      const versions = await governance.listVersions(subject);
      const lines = listing(versions, {
        VERSION: (each) => each.version,
        ID: (each) => each.id,
        STATE: (each) => each.state,
        SERDES: (each) => each.serdes,
        DESCRIPTION: (each) => each.description,
      });
      return [versions, lines];
    },
  );

  performs(
    onVersion('show', "print a version's state and history"),
    terminal,
    async ({ governance }, named: Named) => {
      const status = await governance.getVersion(...named);
      return [status, lifecycleLines(status)];
    },
  );

  for (const [verb, state, description] of MOVES) {
    const move = onVersion(verb, description).option('--reason <text>', 'why, for the history');
    performs(move, terminal, async ({ governance }, named: Named, { reason }: { reason?: string }) => {
      const status = await governance.setVersionState(...named, state, reason);
      return [status, [stateLine(status)]];
    });
  }

  const describe = onVersion('describe', "set a version's description").argument(
    '<text>',
    'empty to clear it',
  );
  performs(describe, terminal, async ({ governance }, args: [...Named, string]) => {
    const status = await governance.describeVersion(...args);
    return [status, lifecycleLines(status)];
  });

  performs(
    command.command('table').description('print the legal transitions'),
    terminal,
    async ({ governance }) => {
      const machine = await governance.getStateMachine();
      return [
        machine,
        listing(machine.states, {
          STATE: ({ name }) => name,
          NEXT: ({ next }) => next.join(', ') || undefined,
        }),
      ];
    },
  );
}
