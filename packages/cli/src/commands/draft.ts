import type { Draft, DraftOptions, RegistryClient, VersionState } from '@schemalog/client';
import type { Command } from 'commander';
import { examples, type Terminal } from '../command';
import { performs, type Outcome, onSubject } from '../governance/subcommand';
import { changeLines, lifecycleLines, listing, stateLine, timeOf } from '../governance/views';
import { wholeNumber } from '../io/arguments';
import {
  baseVersionOption,
  pinReferences,
  readSchemaInput,
  referenceOption,
  typeOption,
} from '../schemas/schema-input';
import type { SchemaFileOptions } from '../schemas/schema-input';

const MOVES: readonly (readonly [verb: string, state: VersionState, description: string])[] = [
  ['review', 'start_review', 'ask for a review'],
  ['reject', 'changes_required', 'ask the author for changes'],
  ['approve', 'reviewed', 'approve a draft that is under review'],
  ['enable', 'enabled', 'check it again, and give it an id and a version'],
  ['archive', 'archived', 'set it aside for good'],
  ['delete', 'deleted', 'close it, and keep its history'],
];

type SubmitOptions = DraftOptions & SchemaFileOptions;
type Named = [subject: string, draft: string];

const changed = (draft: Draft): Outcome => [draft, [stateLine(draft)]];
const withReason = (command: Command) =>
  command.option('--reason <text>', 'why, for the history').addOption(baseVersionOption());
const withRevision = (command: Command) =>
  command.option('--revision <number>', 'refuse unless the draft is still at this revision', wholeNumber);

function withSchemaFile(command: Command): Command {
  return withReason(command)
    .argument('<file>', 'the schema, or - for standard input')
    .option('--description <text>', "becomes the version's description")
    .addOption(typeOption())
    .addOption(referenceOption())
    .option('--normalize', 'ignore differences of order and spelling');
}

export function define(command: Command, terminal: Terminal): void {
  command
    .description('Take a schema through review. No Kafka client sees a draft until it is enabled.')
    .addHelpText(
      'after',
      examples(
        ['schemalog draft submit orders-value order.avsc', "Submit a file, and get the draft's id"],
        ['schemalog draft list --state start_review', 'See what waits for a review'],
        [
          'schemalog draft reject orders-value 5f0c1a9e77b2 --reason "Amounts need a currency."',
          'Ask for changes',
        ],
      ),
    );
  const onDraft = (name: string, description: string) =>
    onSubject(command, name, description).argument('<draft>', "the draft's id");
  const schemaOf = async (client: RegistryClient, file: string, { type, ref }: SubmitOptions) => ({
    ...(await readSchemaInput(file, terminal, type)),
    references: await pinReferences(client, ref),
  });

  const submit = withSchemaFile(onSubject(command, 'submit', 'check a schema file, and store it as a draft'));
  performs(submit, terminal, async (client, [subject, file]: [string, string], options: SubmitOptions) =>
    changed(await client.governance.submitDraft(subject, await schemaOf(client, file, options), options)),
  );

  const revise = withSchemaFile(withRevision(onDraft('revise', "replace a draft's schema")));
  performs(
    revise,
    terminal,
    async (client, [subject, draft, file]: [...Named, string], options: SubmitOptions) =>
      changed(
        await client.governance.reviseDraft(subject, draft, await schemaOf(client, file, options), options),
      ),
  );

  const list = command
    .command('list')
    .description('list drafts, oldest first')
    .argument('[subject]')
    .option('--state <state>', 'only those in this state');
  performs(
    list,
    terminal,
    async ({ governance }, [subject]: [string?], { state }: { state?: VersionState }) => {
      const drafts = await governance.listDrafts({ subject, state });
      const lines = listing(drafts, {
        SUBJECT: (each) => each.subject,
        DRAFT: (each) => each.draft,
        STATE: (each) => each.state,
        AUTHOR: (each) => each.author,
        CHANGED: (each) => timeOf(each.history.at(-1)?.at),
        DESCRIPTION: (each) => each.description,
      });
      return [drafts, lines];
    },
  );

  performs(
    onDraft('show', 'print a draft, its history, what it would change and its schema'),
    terminal,
    async ({ governance }, named: Named) => {
      const draft = await governance.getDraft(...named);
      const diff = await governance.diffDraft(...named);
      return [
        draft,
        [
          ...lifecycleLines(draft),
          ...changeLines(diff),
          '',
          ...draft.schema.replaceAll('\t', '  ').trimEnd().split(/\r?\n/),
        ],
      ];
    },
  );

  for (const [verb, state, description] of MOVES) {
    performs(
      withReason(withRevision(onDraft(verb, description))),
      terminal,
      async ({ governance }, named: Named, options: DraftOptions) =>
        changed(await governance.setDraftState(...named, state, options.reason, options)),
    );
  }

  performs(
    withRevision(onDraft('discard', 'remove a draft in any state, with its history')),
    terminal,
    async ({ governance }, [subject, draft]: Named, { revision }: DraftOptions) => [
      await governance.discardDraft(subject, draft, { revision }),
      [`Discarded draft ${draft} of ${subject}.`],
    ],
  );
}
