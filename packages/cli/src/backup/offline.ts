import { Failure, type RegistryState } from '@schemalog/core';
import { createLogger, readSnapshot, StartupError, type OfflineLog } from '@schemalog/node';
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

/** Opens the log that the settings name. */
export function withOfflineLog<T>(
  source: Source & { readonly purpose: 'reading' | 'writing' },
  terminal: Terminal,
  work: (log: OfflineLog) => Promise<T>,
): Promise<T> {
  return withSettings(source, terminal, async (settings) => {
    const initTimeoutMs = Math.min(settings.initTimeoutMs, CONNECT_TIMEOUT_MS);
    const log = await openOfflineLog({ ...settings, initTimeoutMs }, source.purpose, createLogger('silent'));
    try {
      return await work(log);
    } finally {
      await log.close();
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
    const state = newRegistryState({ ...settings, encoder: settings.encoderSecrets });
    readSnapshot(path, settings.snapshotSecrets, state);
    return work(state);
  });
}
