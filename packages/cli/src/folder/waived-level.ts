// Confluent's routes cannot waive the level for one write, so it is set to NONE and back. Meanwhile the config of
// another name holds the old level, from which the next run mends what a killed one left.
import { orUndefined, RegistryError, type Config, type RegistryClient } from '@schemalog/client';
import { reworded } from '../io/failures';
import { printable } from '../io/output';
import { interruptible } from '../stop-signal';

export interface LevelBefore {
  readonly level: Config['compatibilityLevel'];
  /** Otherwise the subject had no config, and is to inherit again. */
  readonly isOwn: boolean;
}

const noteName = (subject: string, isOwn: boolean) =>
  `${subject}~${isOwn ? 'level' : 'inherited'}-before-apply`;

/** For a subject at level NONE: what it had, if a run has left it so. */
export async function findLevelBefore(
  client: RegistryClient,
  subject: string,
): Promise<LevelBefore | undefined> {
  for (const isOwn of [true, false]) {
    const note = await orUndefined(client.getConfig(noteName(subject, isOwn))).catch((error: unknown) => {
      // A login that may not read such a name cannot have written it.
      if (error instanceof RegistryError && error.status === 403) return undefined;
      throw error;
    });
    if (note) return { level: note.compatibilityLevel, isOwn };
  }
  return undefined;
}

export async function putLevelBack(
  client: RegistryClient,
  subject: string,
  { level, isOwn }: LevelBefore,
  config: Config,
): Promise<void> {
  if (isOwn) await client.setConfig(subject, { ...config, compatibilityLevel: level });
  else await orUndefined(client.deleteConfig(subject));
  await orUndefined(client.deleteConfig(noteName(subject, isOwn)));
}

/** A signal waits until the level is back. */
export function atLevelNone<T>(client: RegistryClient, subject: string, write: () => Promise<T>): Promise<T> {
  return interruptible(async (signal) => {
    const own = await orUndefined(client.getConfig(subject));
    const config = own ?? (await client.getConfig(subject, { defaultToGlobal: true }));
    const before = { level: config.compatibilityLevel, isOwn: own !== undefined };
    const restore = () =>
      putLevelBack(client, subject, before, config).catch((error: unknown) => {
        const remedy = `The level of ${printable(subject)} may still be NONE. The next apply puts it back.`;
        throw reworded(error, (message) => `${message}\n${remedy}`);
      });
    await orUndefined(client.deleteConfig(noteName(subject, !before.isOwn)));
    await client.setConfig(noteName(subject, before.isOwn), { compatibilityLevel: before.level });
    await client
      .setConfig(subject, { ...config, compatibilityLevel: 'NONE' })
      .catch(async (error: unknown) => {
        if (error instanceof RegistryError && error.outcomeUnknown) await restore();
        else await client.deleteConfig(noteName(subject, before.isOwn)).catch(() => undefined);
        throw error;
      });
    const result = await write().finally(restore);
    signal.throwIfAborted();
    return result;
  });
}
