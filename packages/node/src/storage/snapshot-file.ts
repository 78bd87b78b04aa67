// One snapshot in a folder.
import { randomUUID, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { StateLoader, type RegistryState } from '@schemalog/core';
import { messageOf, type Logger } from '@schemalog/log';
import type { SnapshotHeader, SnapshotStore } from '../cluster/cluster-node';
import { StartupError } from '../problem';
import { SnapshotReader, writeSnapshot, type Source } from './snapshot-format';

const NAME = 'snapshot';
const UNFINISHED = '.tmp';
/** Until then, an unfinished file may be that of another node in the same folder. */
const ABANDONED_AFTER_MS = 60_000;

async function removeAbandoned(directory: string): Promise<void> {
  for (const name of await readdir(directory)) {
    if (!name.startsWith(`${NAME}.`) || !name.endsWith(UNFINISHED)) continue;
    const path = join(directory, name);
    const found = await stat(path).catch(() => undefined);
    if (found && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { force: true });
  }
}

/** Fills an empty state from a snapshot of any topic and age. */
export function readSnapshot(path: string, secrets: readonly KeyObject[], state: RegistryState): void {
  let reader: SnapshotReader | undefined;
  try {
    reader = new SnapshotReader(path, secrets);
    const loader = new StateLoader(state);
    for (const frame of reader.frames()) loader.take(frame);
    loader.finish();
  } catch (error) {
    throw new StartupError(`The snapshot ${path} cannot be read: ${messageOf(error)}.`);
  } finally {
    reader?.close();
  }
}

export class SnapshotFile implements SnapshotStore {
  header: SnapshotHeader | undefined;
  sameBrokers = false;
  private readonly path: string;
  /** The next snapshot is made from this one. */
  private reader: SnapshotReader | undefined;
  /** The name under which it is kept once the next one is saved. */
  private asideAs: string | undefined;

  /** @param secrets The first encrypts, and any decrypts. */
  constructor(
    private readonly directory: string,
    private readonly source: Source,
    private readonly secrets: readonly KeyObject[],
    private readonly logger: Logger,
  ) {
    this.path = join(directory, NAME);
    try {
      const { header } = (this.reader = new SnapshotReader(this.path, secrets));
      if (header.topic !== source.topic) throw new Error(`it is of topic ${header.topic}`);
      this.header = header;
      this.sameBrokers = source.brokers.some((broker) => header.brokers.includes(broker));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT' && code !== 'ENOTDIR') this.setAside(messageOf(error), { lost: false });
    }
  }

  /** Whether the node may serve before Kafka has answered. */
  get servesAlone(): boolean {
    return this.sameBrokers && this.asideAs === undefined;
  }

  isInPlace(): boolean {
    return this.reader?.secret === this.secrets[0] && existsSync(this.path);
  }

  frames(): Iterable<Buffer> {
    return this.reader?.frames() ?? [];
  }

  async save(header: SnapshotHeader, frames: Iterable<Buffer>): Promise<void> {
    const { directory, path, secrets } = this;
    const { topic, brokers } = this.source;
    await mkdir(directory, { recursive: true, mode: 0o700 });
    await removeAbandoned(directory);
    const unfinished = `${path}.${randomUUID()}${UNFINISHED}`;
    const file = await open(unfinished, 'ax', 0o600);
    let reader: SnapshotReader | undefined;
    try {
      await writeSnapshot(file, { topic, brokers, ...header }, frames, secrets[0]);
      reader = new SnapshotReader(unfinished, secrets);
      // Keeping the old one is a courtesy, which must not stand in the new one's way.
      if (this.asideAs) await rename(path, this.asideAs).catch(() => undefined);
      await rename(unfinished, path);
      [reader, this.reader, this.asideAs] = [this.reader, reader, undefined];
    } finally {
      reader?.close();
      await Promise.all([file.close(), rm(unfinished, { force: true })]);
    }
  }

  setAside(reason: string, { lost }: { lost: boolean }): void {
    this.asideAs = `${this.path}.${lost ? `lost-${Date.now()}` : 'unused'}`;
    this.logger.warn(
      { file: this.asideAs, reason },
      'The snapshot is set aside; reading the topic from its start',
    );
  }

  close(): void {
    this.reader?.close();
    this.reader = undefined;
  }
}
