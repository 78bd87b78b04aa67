// Opens the log that the settings name, for a server or for a tool.
import { existsSync } from 'node:fs';
import type { Logger, Storage } from '@schemalog/node';
import { MissingLogError, OfflineLog, openStorage } from '@schemalog/node';
import { kafkaAccess } from './kafka-access';
import type { Settings } from './settings';
import { newRegistryState } from './state';
import type { Certificates } from './tls';

export function openLog(
  settings: Settings,
  logger: Logger,
  certificates?: Certificates,
  signal?: AbortSignal,
): Promise<Storage> {
  const { log } = settings;
  return openStorage(
    settings,
    logger,
    log.kind === 'kafka' ? kafkaAccess(log.security, certificates) : {},
    signal,
  );
}

/** Resolves once the log is replayed. A missing log is created only for writing. */
export async function openOfflineLog(
  given: Settings,
  purpose: 'reading' | 'writing',
  logger: Logger,
): Promise<OfflineLog> {
  const settings: Settings = {
    ...given,
    shadow: purpose === 'reading',
    election: { kind: 'none' },
    snapshotDirectory: undefined,
  };
  if (purpose === 'reading' && settings.log.kind === 'file' && !existsSync(settings.log.directory)) {
    throw new MissingLogError(`The data directory ${settings.log.directory} does not exist.`);
  }
  const storage = await openLog(settings, logger).catch((error: unknown) => {
    // A node's words for this speak of its being a shadow.
    throw error instanceof MissingLogError && settings.log.kind === 'kafka'
      ? new MissingLogError(`Topic ${settings.log.topic} does not exist.`)
      : error;
  });
  return OfflineLog.open(storage, () => newRegistryState({ ...settings, encoder: storage.keysets.options }));
}
