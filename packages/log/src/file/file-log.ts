import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { splitIntoBatches } from '../batching';
import type { Clock } from '../clock';
import { AppendError, LogError, messageOf } from '../errors';
import type { Gap, Lease, Log, Logger, LogReader, LogStatus, NewRecord, Replay, Writer } from '../log';
import { lockDirectory, type DirectoryLock } from './directory-lock';
import { EndMark } from './end-mark';
import { encodeFrame, frameSizeBytes, MAX_FRAME_BYTES, type Frame } from './format';
import { syncDirectory } from './io';
import { LogFile } from './log-file';
import { recoverFile } from './recovery';
import { listGaps, logPathIn } from './traces';

const VERIFY_EVERY_MS = 500;

export interface FileLogOptions {
  /** Created if it is missing. */
  readonly directory: string;
  readonly clock: Clock;
  readonly logger: Logger;
  /** A smaller file is never compacted. Default 1 MiB. */
  readonly compactFromBytes?: number;
  /** Default and most: 64 MiB. */
  readonly batchLimitBytes?: number;
}

interface Opened {
  readonly file: LogFile;
  readonly replay: Replay;
  readonly mark: EndMark;
  readonly lock: DirectoryLock;
  readonly gaps: readonly Gap[];
}

/** A log in one local file, for a single node. */
export class FileLog implements Log {
  readonly shared = false;
  readonly clusterId = 'file';
  readonly foreignRecords = 0;
  readonly batchLimitBytes: number;
  position = 0;

  private readonly closing = new AbortController();
  private opening: Promise<Opened> | undefined;
  private opened: Opened | undefined;
  private lease: Lease | undefined;
  private claims = 0;
  private appending: Promise<unknown> = Promise.resolve();
  private appendFailure: string | undefined;
  private compacting: Promise<void> | undefined;
  private compactedBytes = 0;
  private verifying: NodeJS.Timeout | undefined;

  constructor(private readonly options: FileLogOptions) {
    this.batchLimitBytes = Math.min(options.batchLimitBytes ?? Infinity, MAX_FRAME_BYTES);
  }

  get failed(): boolean {
    return this.opened?.file.failure !== undefined;
  }

  async open(reader: LogReader): Promise<void> {
    this.opening = this.lockAndReplay(reader.newReplay());
    const opened = (this.opened = await this.opening);
    opened.replay.caughtUp();
    if (this.closing.signal.aborted) return;
    this.verifying = setInterval(() => void this.verify(opened, reader), VERIFY_EVERY_MS).unref();
  }

  catchUp(): Promise<void> {
    return Promise.resolve();
  }

  reached(offset: number): Promise<boolean> {
    return Promise.resolve(this.position >= offset);
  }

  holder(): Lease | undefined {
    return this.lease;
  }

  owns(producerId: string): boolean {
    return this.lease?.producerId === producerId && !this.failed;
  }

  async claim(url: string): Promise<Writer> {
    const { opened } = this;
    if (!opened || this.closing.signal.aborted) throw new LogError('The log is not open.');
    const producerId = String(this.claims++);
    this.lease = { producerId, url, clusterId: this.clusterId, newer: false };
    await this.appending;

    const isLive = () => this.owns(producerId);
    return {
      get live() {
        return isLive();
      },
      append: (records) => {
        const result = this.append(opened, records, isLive);
        this.appending = result.catch(() => undefined);
        return result;
      },
      resign: async () => {
        if (isLive()) this.lease = undefined;
        await this.appending;
      },
    };
  }

  sizeBytes(records: readonly NewRecord[]): number {
    return frameSizeBytes(records);
  }

  gaps(): readonly Gap[] {
    return this.opened?.gaps ?? [];
  }

  status(): LogStatus {
    const failure = this.opened?.file.failure;
    const message = this.appendFailure;
    return {
      offset: this.position,
      endOffset: this.position,
      fence: 'notNeeded',
      problems: failure ? [failure] : message ? [{ kind: 'appendsFailing', message }] : [],
    };
  }

  /** Removes dead records now. Appends start this by themselves whenever the file has doubled. */
  compact(): Promise<void> {
    return (this.compacting ??= this.compactOnce().finally(() => (this.compacting = undefined)));
  }

  async close(): Promise<void> {
    if (this.closing.signal.aborted) return;
    this.closing.abort();
    clearInterval(this.verifying);
    this.lease = undefined;
    const opened = await this.opening?.catch(() => undefined);
    await this.appending;
    await this.compacting;
    if (!opened) return;
    try {
      await opened.file.verify();
      await opened.file.close();
      await opened.mark.close();
      await this.markReplacement(opened);
    } finally {
      await opened.lock.release();
    }
  }

  private async lockAndReplay(replay: Replay): Promise<Opened> {
    const { directory, logger } = this.options;
    const created = await mkdir(directory, { recursive: true }).catch((cause: unknown) => {
      throw new LogError(`The data directory cannot be created: ${messageOf(cause)}`, { cause });
    });
    if (created !== undefined) await syncDirectory(dirname(created));
    const lock = await lockDirectory(directory);
    const path = logPathIn(directory);
    const handles: { close(): Promise<void> }[] = [];
    try {
      const mark = await EndMark.open(path);
      handles.push(mark);
      const handle = await recoverFile(path, mark, logger, (frames) => {
        this.closing.signal.throwIfAborted();
        for (const frame of frames) this.apply(replay, frame);
      });
      handles.push(handle);
      this.markEnd(mark, replay);
      await mark.sync();
      await syncDirectory(directory);
      return { file: new LogFile(path, handle, lock), replay, mark, lock, gaps: listGaps(directory) };
    } catch (error) {
      await Promise.allSettled(handles.map((each) => each.close()));
      await lock.release();
      throw error;
    }
  }

  private markEnd(mark: EndMark, replay: Replay): void {
    const watermark = Math.max(mark.end?.watermark ?? 0, replay.watermark?.() ?? 0);
    mark.save({ offset: this.position, watermark });
  }

  /** So that an idle node, too, reports a file that was taken from it. */
  private async verify(opened: Opened, reader: LogReader): Promise<void> {
    await opened.file.verify();
    if (!this.failed) return;
    clearInterval(this.verifying);
    reader.changed();
    await this.markReplacement(opened);
  }

  /** The mark may have been replaced along with the file. The next start must still learn what is missing. */
  private async markReplacement({ file, mark: { end } }: Opened): Promise<void> {
    if (file.failure?.kind !== 'logReplaced' || !end) return;
    try {
      const found = await EndMark.open(file.path);
      if (end.offset > (found.end?.offset ?? 0)) found.save(end);
      await found.close();
    } catch (error) {
      this.options.logger.warn({ reason: messageOf(error) }, "The log's end could not be marked");
    }
  }

  private apply(replay: Replay, frame: Frame): void {
    for (const record of frame.records) replay.apply(record);
    this.position = frame.nextOffset;
  }

  private async append(
    opened: Opened,
    records: readonly NewRecord[],
    isLive: () => boolean,
  ): Promise<number> {
    for (const batch of splitIntoBatches(records, this)) {
      if (!isLive()) throw new AppendError('superseded', 'This writer has been replaced.');
      const frame = this.nextFrame(batch);
      try {
        await opened.file.append(encodeFrame(frame));
        this.appendFailure = undefined;
      } catch (error) {
        this.appendFailure = messageOf(error);
        throw error;
      }
      try {
        await this.markAndApply(opened, frame);
      } catch (cause) {
        this.appendFailure = `The log's end cannot be marked: ${messageOf(cause)}`;
        throw new AppendError('unknown', this.appendFailure, { cause });
      }
    }
    const { compactFromBytes = 1024 * 1024 } = this.options;
    if (opened.file.sizeBytes >= Math.max(compactFromBytes, 2 * this.compactedBytes)) void this.compact();
    return this.position;
  }

  /** Reads see a batch once it is applied. By then no power cut may make it pass for an unfinished write. */
  private async markAndApply({ mark, replay }: Opened, frame: Frame): Promise<void> {
    const watermark = mark.end?.watermark ?? 0;
    try {
      mark.save({ offset: frame.nextOffset, watermark });
      await mark.sync();
    } finally {
      this.apply(replay, frame);
    }
    this.markEnd(mark, replay);
    // The jump after a loss covers the ids of a batch, unless an import or an earlier jump has leapt ahead.
    if ((mark.end?.watermark ?? 0) > watermark + frame.records.length) await mark.sync();
  }

  private nextFrame(batch: readonly NewRecord[]): Frame {
    const timestamp = this.options.clock.now();
    const records = batch.map(({ key, value, headers }, i) => ({
      key,
      value,
      headers,
      offset: this.position + i,
      timestamp,
    }));
    return { records, nextOffset: this.position + records.length };
  }

  private async compactOnce(): Promise<void> {
    const { signal } = this.closing;
    if (!this.opened || this.failed) return;
    try {
      await this.opened.file.compact(signal);
    } catch (err) {
      if (!signal.aborted) this.options.logger.error({ err }, 'Compaction failed; the log file is unchanged');
    }
    this.compactedBytes = this.opened.file.sizeBytes;
  }
}
