import {
  abandonRestore,
  DEFAULT_CONTEXT,
  openRestore,
  parseContext,
  parseInt32,
  planRestore,
  qualify,
  quote,
} from '@schemalog/core';
import { Failure, type RegistryState, type RestorePlan, type Selection } from '@schemalog/core';
import type { OfflineLog } from '@schemalog/node';
import { newRegistryState } from '@schemalog/server';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { withOfflineLog } from '../backup/offline';
import { loadBackup } from '../backup/read-backup';
import { openRestoreNote, type RestoreNote } from '../backup/restore-note';
import { CommandError, examples, exitCodes, type Terminal } from '../command';
import { startProgress } from '../progress';
import { addSetOption, type SettingsOptions } from '../settings-options';

const MAX_SHOWN_CLASHES = 10;

interface Options extends SettingsOptions {
  readonly subject?: string;
  readonly id?: number;
  readonly context?: string;
  readonly nothingLost?: boolean;
  readonly withAccessRules?: boolean;
  readonly abandon?: string | true;
  readonly dryRun?: boolean;
  readonly json?: boolean;
}

function parseId(text: string): number {
  const id = parseInt32(text);
  if (id === undefined || id < 0) throw new InvalidArgumentError('Give a whole number.');
  return id;
}

export function define(command: Command, terminal: Terminal): void {
  command
    .description(
      "Write a backup into a server's Kafka topic or file log, keeping every id and version. It adds only what " +
        'is missing, so it can be repeated, and resumes after an interruption. A damaged file, or an id or ' +
        'version that means something else in the log, is refused before anything is written. Schemalog nodes ' +
        'on Kafka may keep running, and refuse writes until it has finished; stop a server on a file log, and ' +
        'any Confluent node, first. Ids that may have been issued after the backup was taken are skipped.',
    )
    .argument('[backup]', 'a file that schemalog backup wrote')
    .argument('[properties]', "the server's settings");
  addSetOption(command)
    .option('--data-dir <directory>', 'the file log to fill')
    .addOption(
      new Option('--subject <name>', 'bring back only this subject, and what it refers to').conflicts('id'),
    )
    .option('--id <number>', 'bring back only the versions with this id, and what they refer to', parseId)
    .option('--context <name>', 'the context of that subject or id')
    .option('--nothing-lost', 'a planned move: no id was issued after the backup was taken, so skip none')
    .addOption(
      new Option('--with-access-rules', 'bring back access rules even if the log is not empty').conflicts([
        'subject',
        'id',
      ]),
    )
    .addOption(
      new Option(
        '--abandon [properties]',
        'give up an interrupted restore, and let writers back in',
      ).conflicts(['subject', 'id', 'context', 'nothingLost', 'withAccessRules', 'dryRun']),
    )
    .option('--dry-run', 'say what would be written')
    .option('--json', 'print JSON, for scripts')
    .addHelpText(
      'after',
      examples(
        ['schemalog restore registry.jsonl server.properties', "Fill a server's empty log"],
        ['schemalog restore registry.jsonl server.properties --subject orders-value', 'Undo a deletion'],
        ['schemalog restore registry.jsonl new.properties --nothing-lost', 'Move a registry that is stopped'],
        ['schemalog restore registry.jsonl --data-dir ./data', 'Make a local copy of a registry'],
      ),
    )
    .action((backup: string | undefined, file: string | undefined, options: Options) => {
      if (backup !== undefined && !options.abandon) return restore(backup, file, options, terminal);
      if (backup === undefined && options.abandon) return abandon(options, terminal);
      throw new CommandError('Give either a backup file or --abandon.', exitCodes.usage);
    });
}

function selectionOf({ subject, id, context: name }: Options): Selection | undefined {
  const context = name === undefined ? DEFAULT_CONTEXT : parseContext(name);
  if (subject !== undefined) return { subject: qualify(subject, context) };
  if (id !== undefined) return { id, context };
  if (name !== undefined) throw new CommandError('--context needs --subject or --id.', exitCodes.usage);
  return undefined;
}

function withoutClashes(plan: RestorePlan, target: RegistryState): RestorePlan {
  const { clashes } = plan;
  if (clashes.length === 0) return plan;
  const advice = target.subjects.size > 0 ? 'Restore into an empty log instead.' : 'Nothing was written.';
  const summary = `The backup clashes with the log in ${clashes.length} place(s). ${advice}`;
  throw new CommandError([...clashes.slice(0, MAX_SHOWN_CLASHES), summary].join('\n'));
}

async function fill(
  log: OfflineLog,
  decide: (state: RegistryState) => RestorePlan,
  note: RestoreNote,
  options: Options,
  terminal: Terminal,
) {
  const plan = log.preview(decide);
  log.requireRoomFor(plan);
  if ((plan.size === 0 && !plan.resumes) || options.dryRun) return plan;
  const failure = plan.idFloor === undefined ? undefined : await note.save(plan.idFloor);
  if (failure)
    terminal.stderr.write(
      `Warning: the jump cannot be noted beside the backup, so another restore of it would issue the same ids: ${failure}.\n`,
    );
  const progress = startProgress(terminal, 'Restoring', plan.size);
  await log.write(decide, (records) => progress.advance(records)).finally(() => progress.finish());
  // A node that still knows the lost log may have recorded a longer jump meanwhile.
  const { floor } = log.state.ids;
  if (plan.idFloor === undefined || floor <= plan.idFloor) return plan;
  await note.save(floor);
  return { ...plan, idFloor: floor };
}

async function abandon(options: Options, terminal: Terminal): Promise<void> {
  const file = typeof options.abandon === 'string' ? options.abandon : undefined;
  const onLog = <T>(purpose: 'reading' | 'writing', work: (log: OfflineLog) => Promise<T>) =>
    withOfflineLog({ ...options, file, purpose }, terminal, work);
  // Opening a log for writing would create one that is missing.
  const abandoned = await onLog('reading', (log) => Promise.resolve(openRestore(log.state) !== undefined));
  if (abandoned)
    await onLog('writing', (log) => log.write((state) => ({ records: () => abandonRestore(state) })));
  const said = abandoned
    ? 'The restore is given up. The ids of what it did not bring back are skipped: see schemalog loss list.'
    : 'Nothing to do: no restore is unfinished.';
  terminal.stdout.write(`${options.json ? JSON.stringify({ abandoned }) : said}\n`);
}

function notesOn({ kept, withheldRules, idFloor }: RestorePlan): string[] {
  return [
    ...kept.map((setting) => `the ${setting} differs in the log, and was kept as it is.`),
    ...withheldRules.map(
      (name) =>
        `the access rule ${quote(name)} is left out, since it may have been revoked. --with-access-rules brings it back.`,
    ),
    ...(idFloor === undefined
      ? []
      : [
          `ids may have been issued after the backup was taken, so new ones start above ${idFloor}. ` +
            'Nodes report this until you run schemalog loss acknowledge.',
        ]),
  ];
}

async function restore(
  path: string,
  file: string | undefined,
  options: Options,
  terminal: Terminal,
): Promise<void> {
  const backup = await loadBackup(path);
  const note = await openRestoreNote(path, backup);
  const decide = (target: RegistryState) =>
    withoutClashes(
      planRestore(backup, target, { ...options, reached: note.reached, selection: selectionOf(options) }),
      target,
    );
  try {
    // A selection that names nothing must not leave a new topic behind.
    decide(newRegistryState());
  } catch (error) {
    throw error instanceof Failure ? new CommandError(error.message) : error;
  }
  const source = { ...options, file, purpose: options.dryRun ? 'reading' : 'writing' } as const;
  const plan = await withOfflineLog(
    source,
    terminal,
    (log) => fill(log, decide, note, options, terminal),
    decide,
  );

  const { versions, size: records, kept, withheldRules, idFloor, resumes } = plan;
  const dryRun = options.dryRun === true;
  if (options.json) {
    terminal.stdout.write(`${JSON.stringify({ dryRun, versions, records, kept, withheldRules, idFloor })}\n`);
    return;
  }
  const done = `${dryRun ? 'Would restore' : 'Restored'} ${versions} version(s), in ${records} record(s).`;
  terminal.stdout.write(
    `${records === 0 && !resumes ? 'Nothing to do: the log already holds it all.' : done}\n`,
  );
  for (const note of notesOn(plan)) terminal.stderr.write(`Note: ${note}\n`);
}
