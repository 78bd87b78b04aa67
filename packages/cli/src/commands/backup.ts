import type { RegistryClient } from '@schemalog/client';
import { backupLines, Failure, wrappingKey, type RegistryState, type Snapshot } from '@schemalog/core';
import { inParts, snapshotOf } from '@schemalog/node';
import { Option, type Command } from 'commander';
import { withOfflineLog, withSnapshot } from '../backup/offline';
import { saveBackup } from '../backup/save-backup';
import { walkRegistry } from '../backup/walk-registry';
import { CommandError, examples, type Terminal } from '../command';
import { ifSupported } from '@schemalog/mirror';
import { startProgress, type Progress } from '../progress';
import { addRegistryOptions, withClient, type RegistryOptions } from '../registry-options';

interface Options extends RegistryOptions {
  readonly from?: string;
  readonly brokers?: string;
  readonly topic?: string;
  readonly dataDir?: string;
  readonly snapshot?: string;
}

interface Saved {
  readonly state: RegistryState;
  readonly notes: string[];
}

export function define(command: Command, terminal: Terminal): void {
  const direct = (flags: string, help: string) => new Option(flags, help).conflicts('url');
  command
    .description(
      'Save a whole registry to a checksummed JSON Lines file: ids, versions (soft-deleted ones too), config, ' +
        "modes, associations, keys and Schemalog's own records. It reads a running Schemalog node, any registry " +
        "with Confluent's API, or a log directly. It never writes to the source.",
    )
    .argument('<file>', 'the backup to write; an existing one is replaced only by a complete one')
    .addOption(direct('--from <properties>', "read the log that a server's settings name"))
    .addOption(direct('--brokers <list>', 'read a topic on these brokers'))
    .addOption(direct('--topic <name>', 'that topic (default: _schemas)'))
    .addOption(direct('--data-dir <directory>', 'read the file log of a server that is not running'))
    .addOption(
      direct('--snapshot <file>', "read a node's snapshot, with the secrets of --from").conflicts([
        'brokers',
        'topic',
        'dataDir',
      ]),
    );
  addRegistryOptions(command)
    .addHelpText(
      'after',
      examples(
        ['schemalog backup registry.jsonl', 'From the node on this machine'],
        ['schemalog backup registry.jsonl --url http://confluent:8081', 'From another registry'],
        ['schemalog backup registry.jsonl --brokers kafka:9092', 'From the topic, with no registry running'],
      ),
    )
    .action((file: string, options: Options) => backup(file, options, terminal));
}

function unusable(count: number): string[] {
  return count > 0
    ? [`${count} unusable record(s) in the log are not in the backup. Their ids stay reserved.`]
    : [];
}

function save(file: string, snapshot: Snapshot, progress: Progress): Promise<RegistryState> {
  return saveBackup(file, async (write) => {
    for await (const part of inParts(backupLines(snapshot))) write(counted(part, progress));
  });
}

function counted<Part extends string | Buffer>(part: Part, progress: Progress): Part {
  for (let at = part.indexOf('\n'); at !== -1; at = part.indexOf('\n', at + 1)) progress.advance();
  return part;
}

function fromLog(file: string, options: Options, terminal: Terminal, progress: Progress): Promise<Saved> {
  const { from, brokers, topic, dataDir, snapshot } = options;
  const saveState = async (state: RegistryState, contents: Snapshot) => {
    const { skippedCount, clashCount } = state.rejects;
    return { state: await save(file, contents, progress), notes: unusable(skippedCount + clashCount) };
  };
  if (snapshot)
    return withSnapshot(snapshot, { file: from }, terminal, (state) => saveState(state, snapshotOf(state)));
  const set = [brokers && `kafkastore.bootstrap.servers=${brokers}`, topic && `kafkastore.topic=${topic}`];
  // A topic whose settings lose data is the one that most needs a backup.
  if (brokers) set.push('kafkastore.topic.skip.validation=true');
  const source = { file: from, set: set.flatMap((pair) => pair || []), dataDir, purpose: 'reading' } as const;
  return withOfflineLog(source, terminal, (log) => saveState(log.state, log.snapshot()));
}

async function fromRegistry(
  file: string,
  client: RegistryClient,
  { env }: Terminal,
  progress: Progress,
): Promise<Saved> {
  const status = await ifSupported(client.schemalog.status());
  if (!status) {
    const secret = env.METADATA_ENCODER_SECRET ? wrappingKey(env.METADATA_ENCODER_SECRET) : undefined;
    const state = await save(file, await walkRegistry(client, progress, { secret }), progress);
    const notes = [
      'The API hides the config and mode of names that have no versions. A backup of the topic has them.',
    ];
    if (state.encoder.isInUse && !secret)
      notes.push(
        'The API gives sensitive metadata in the clear. Set METADATA_ENCODER_SECRET to encrypt it in the file.',
      );
    return { state, notes };
  }
  const state = await saveBackup(file, (write) =>
    client.schemalog.backup((part) => write(counted(part, progress))),
  );
  const notes = unusable(status.skippedRecords.count + status.idClashes.count);
  if (status.stale || !status.ready)
    notes.push('The node cannot follow its log, so the backup is what it last knew.');
  return { state, notes };
}

async function backup(file: string, options: Options, terminal: Terminal): Promise<void> {
  const progress = startProgress(terminal, 'Backing up');
  const saving =
    (options.from ?? options.brokers ?? options.topic ?? options.dataDir ?? options.snapshot)
      ? fromLog(file, options, terminal, progress)
      : withClient({ ...options, context: undefined }, terminal, (client) =>
          fromRegistry(file, client, terminal, progress),
        );
  const { state, notes } = await saving
    .catch((error: unknown) => {
      throw error instanceof Failure ? new CommandError(error.message) : error;
    })
    .finally(() => progress.finish());
  if (state.losses.list().some(({ acknowledgedBy }) => acknowledgedBy === undefined))
    notes.push(
      'The log has an open loss, so it may lack schemas that older backups hold. See schemalog loss list.',
    );
  const { size: subjects, versionCount: versions } = state.subjects;
  if (options.json) {
    terminal.stdout.write(`${JSON.stringify({ file, subjects, versions, notes })}\n`);
    return;
  }
  terminal.stdout.write(`Saved ${versions} version(s) of ${subjects} subject(s) to ${file}.\n`);
  for (const note of notes) terminal.stderr.write(`Note: ${note}\n`);
}
