import type { RegistryState, Snapshot } from '@schemalog/core';
import { failures, keyRecord, keysOf, newerEntries, openRestore, takeSnapshot } from '@schemalog/core';
import type { Election, Log } from '@schemalog/log';
import { FileLog, systemClock } from '@schemalog/log';
import type { SnapshotStore } from '../cluster/cluster-node';
import { gapRecords } from '../cluster/losses';
import type { Logger } from '../logger';
import type { NodeProblem } from '../problem';
import type { NodeSettings } from '../settings';
import { openKafkaStorage, type KafkaAccess } from './kafka-storage';
import type { KeyTopic } from './key-topic';
import { KeysetKeeper } from './keyset-keeper';

/** The log that the settings name, not yet replayed, and what comes with it. */
export interface Storage {
  readonly log: Log;
  readonly election?: Election;
  readonly snapshots?: SnapshotStore;
  /** Still pending if a snapshot let the storage open without Kafka. Rejects once that is given up. */
  readonly connected: Promise<void>;
  /** Confluent's DEK topic, where there is one. Known once connected. */
  readonly keyTopic?: KeyTopic;
  readonly keysets: KeysetKeeper;
  problems(): NodeProblem[];
  /** The log and the election are closed by the node that uses them. */
  close(): Promise<void>;
}

export async function openStorage(
  settings: NodeSettings,
  logger: Logger,
  access: KafkaAccess,
  signal?: AbortSignal,
): Promise<Storage> {
  if (settings.log.kind === 'kafka') return openKafkaStorage(settings, settings.log, logger, access, signal);
  const log = new FileLog({ directory: settings.log.directory, clock: systemClock, logger });
  const keysets = new KeysetKeeper(settings.encoderSecrets);
  return {
    log,
    connected: Promise.resolve(),
    keysets,
    problems: () => keysets.problems(),
    close: () => keysets.close(),
  };
}

export function snapshotOf(state: RegistryState, { log, keyTopic }: Partial<Storage> = {}): Snapshot {
  if (state.newerRecords) {
    throw failures.notPermitted(
      'The log has records of a later release, which this backup would lack. Upgrade first.',
    );
  }
  if (openRestore(state))
    throw failures.notPermitted('A restore into this log has not finished, so a backup would be incomplete.');
  return state.tentatively((apply) => {
    // Where the log has failed, the state in memory is whole, and is what a backup is taken for.
    if (log && !log.failed) apply(gapRecords(log, state));
    if (keyTopic) apply(newerEntries(keyTopic.keys.table, keysOf(state)).map(keyRecord));
    return takeSnapshot(state);
  });
}
