import { Failure, type RegistryState } from '@schemalog/core';
import { createLogger, MissingLogError, readSnapshot, StartupError, type OfflineLog } from '@schemalog/node';
import {
  loadSettings,
  newRegistryState,
  openOfflineLog,
  SettingsError,
  type Settings,
} from '@schemalog/server';
import { CommandError, exitCodes, type Terminal } from '../command';
import { overridesFrom, type SettingsOptions } from '../settings-options';

/** A person is waiting, where a server would give the brokers a minute to come up. */
const CONNECT_TIMEOUT_MS = 10_000;

type Source = SettingsOptions & { readonly file: string | undefined };

/** Reads a server's settings, and turns failures into one line. */
async function withSettings<T>(
  source: Source,
  { env }: Terminal,
  work: (settings: Settings) => Promise<T>,
): Promise<T> {
  try {
    return await work(loadSettings({ file: source.file, env, overrides: overridesFrom(source) }).settings);
  } catch (error) {
    if (error instanceof SettingsError) throw new CommandError(error.message, exitCodes.usage);
    throw error instanceof StartupError || error instanceof Failure ? new CommandError(error.message) : error;
  }
}

const emptyState = (settings: Settings) =>
  newRegistryState({ ...settings, encoder: settings.encoderSecrets });

/**
 * Opens the log that the settings name.
 * @param ifMissing Runs in place of `work` where there is no log to read, on the state of a new one.
 */
export function withOfflineLog<T>(
  source: Source & { readonly purpose: 'reading' | 'writing' },
  terminal: Terminal,
  work: (log: OfflineLog) => Promise<T>,
  ifMissing?: (state: RegistryState) => T,
): Promise<T> {
  return withSettings(source, terminal, async (settings) => {
    const { file, set, dataDir, purpose } = source;
    if (settings.log.kind === 'kafka' && dataDir !== undefined) {
      throw new CommandError(
        `--data-dir names a file log, but the settings or the environment name topic ${settings.log.topic} ` +
          'on Kafka. Leave out one of the two.',
        exitCodes.usage,
      );
    }
    if (settings.log.kind === 'file' && (file ?? set ?? dataDir) === undefined)
      terminal.stderr.write(`Note: no log is named, so this is the file log in ${settings.log.directory}.\n`);
    const initTimeoutMs = Math.min(settings.initTimeoutMs, CONNECT_TIMEOUT_MS);
    let log: OfflineLog | undefined;
    try {
      log = await openOfflineLog({ ...settings, initTimeoutMs }, purpose, createLogger('silent'));
      return await work(log);
    } catch (error) {
      if (ifMissing && error instanceof MissingLogError) return ifMissing(emptyState(settings));
      throw error;
    } finally {
      await log?.close();
    }
  });
}

/** Opens a node's snapshot, with the secrets in the settings. */
export function withSnapshot<T>(
  path: string,
  source: Source,
  terminal: Terminal,
  work: (state: RegistryState) => Promise<T>,
): Promise<T> {
  return withSettings(source, terminal, (settings) => {
    const state = emptyState(settings);
    readSnapshot(path, settings.snapshotSecrets, state);
    return work(state);
  });
}
