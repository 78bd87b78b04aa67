// Copying from where the table says that it stands, until the end or a failure. Nothing but commits outlasts it.
import type { Table } from '@schemalog/catalog';
import { isBadRecord } from '@schemalog/client';
import type { RegistryClient } from '@schemalog/client';
import { oneLine } from '@schemalog/codecs';
import type { NewRecord, StoredRecord, TopicChunk, TopicReader, TopicWriter } from '@schemalog/kafka';
import { wholeSlice } from '@schemalog/formats/excerpt';
import { at, DataError, TableError } from '../errors';
import { commitChange } from '../iceberg/commit';
import { DataFiles } from '../iceberg/data-files';
import type { IcebergTable } from '../iceberg/table';
import { completionAfter, dueMarks } from './completion';
import type { SyncOptions, SyncStatus } from './options';
import { RecordRows } from './record-rows';
import { isSameTopic, STATE_KEY, stateOf } from './state';
import type { SyncState, TopicIdentity } from './state';

/** Their statistics are held until the commit, which therefore comes early. */
const MAX_FILES = 1000;
const MAX_REPORTED_NAMES = 100;
const MAX_NAME_CHARS = 200;
const MAX_ERROR_CHARS = 1000;

/** What this session has read is void, and another must start from the table. */
export class Outdated extends Error {}

export interface Context {
  readonly client: RegistryClient;
  readonly described: Table;
  readonly table: IcebergTable;
  readonly topic: string;
  readonly reader: TopicReader;
  readonly deadLetterWriter: TopicWriter | undefined;
  readonly status: SyncStatus;
  /** The properties that were left out and told of, in any session. */
  readonly reported: Set<string>;
  readonly options: SyncOptions & Required<Pick<SyncOptions, 'commitIntervalMs' | 'latenessMs'>>;
}

/** The topic's ends, as they were no earlier than this time. */
interface Ends {
  readonly atMs: number;
  readonly offsets: readonly number[];
}

const withoutMoment = (state: SyncState | undefined) =>
  JSON.stringify(state && [state.topicId, state.offsets, state.completion?.through]);

export class Session {
  private readonly rows: RecordRows;
  private state: SyncState | undefined;
  private identity!: TopicIdentity;
  private files!: DataFiles;
  /** By partition, the next offset to read. A partition that was served goes to the back. */
  private readonly positions = new Map<number, number>();
  /** The oldest ends that have not been reached. */
  private goal!: Ends;
  private unsent: NewRecord[] = [];
  private uncommitted = { lost: 0, deadLetters: 0, leftOut: 0 };

  constructor(private readonly context: Context) {
    this.rows = new RecordRows(context.client, context.table, context.topic, (name) => this.leaveOut(name));
  }

  async run(): Promise<void> {
    await this.start();
    try {
      await this.copy();
    } finally {
      await this.files.abandon();
    }
  }

  private async start(): Promise<void> {
    const { table, reader, topic, options, status } = this.context;
    await table.refresh();
    const state = (this.state = stateOf(table));
    this.identity = { topic, ...(await reader.identity()) };
    const [starts, goal] = [await reader.offsets('start'), (this.goal = await this.ends())];
    const isCut = state?.offsets.some((offset, partition) => offset > (goal.offsets[partition] ?? -1));
    const isSame = state && isSameTopic(state, this.identity);
    // Without an id, going back is the only sign that a topic was created anew.
    const isNew = state && (!isSame || (isCut && state.topicId === undefined));
    if (isNew && !options.newTopic) {
      throw new TableError(
        `${table.label} was copied from another topic than the present ${topic}, or from one that has been deleted since. ` +
          'Its offsets mean nothing here. To add this topic from its start, sync with --new-topic.',
      );
    }
    if (isCut && !isNew)
      throw new TableError(
        `${table.label} has offsets beyond the end of ${topic}, so Kafka has lost records and will use their offsets again.`,
      );
    for (const partition of goal.offsets.keys())
      this.positions.set(
        partition,
        state && !isNew ? (state.offsets[partition] ?? 0) : (starts[partition] ?? 0),
      );
    status.lag = this.distanceTo(goal);
    options.onStatus?.(status);
    await this.mark(true);
    await this.startFiles();
  }

  private async copy(): Promise<void> {
    const { reader, options } = this.context;
    const [first, total] = [this.goal, this.distanceTo(this.goal)];
    let isCatchingUp = true;
    for (let isIdle = false, committedAtMs = performance.now(); !options.signal?.aborted;) {
      const left = this.distanceTo(first);
      if (isCatchingUp) options.onProgress?.(total - left, total);
      if (left === 0 && options.once) break;
      if ((left === 0 && isCatchingUp) || performance.now() - committedAtMs >= options.commitIntervalMs) {
        committedAtMs = performance.now();
        await this.commit();
        this.rows.forgetStrangers();
      }
      isCatchingUp = left > 0;
      const wanted = [...this.positions].filter(
        ([partition, offset]) => !options.once || offset < (first.offsets[partition] ?? 0),
      );
      // While records flow, a broker that has none must not hold up the others.
      const chunks = reader.fetch(new Map(wanted), isIdle);
      isIdle = true;
      for await (const chunk of chunks) {
        isIdle = false;
        await this.take(chunk);
        await this.sendDeadLetters();
      }
    }
    await this.commit();
  }

  private async ends(): Promise<Ends> {
    return { atMs: Date.now(), offsets: await this.context.reader.offsets('end') };
  }

  private distanceTo({ offsets }: Ends): number {
    return offsets.reduce(
      (sum, end, partition) => sum + Math.max(0, end - (this.positions.get(partition) ?? 0)),
      0,
    );
  }

  private async startFiles(): Promise<void> {
    this.files = await DataFiles.start(this.context.table);
    this.rows.bind();
  }

  private placeOf(partition: number, offset: number) {
    return { file: `topic ${this.context.topic}, partition ${partition}, offset ${offset}` };
  }

  private async take({ partition, batches, offset, nextOffset, removed }: TopicChunk): Promise<void> {
    const { positions, context } = this;
    if (removed) {
      this.uncommitted.lost += nextOffset - offset;
      context.options.onWarning?.(
        `Offsets ${offset} to ${nextOffset - 1} of ${context.topic}, partition ${partition}, were removed before they were copied, and are lost.`,
      );
    }
    for (const { records, unreadable, baseOffset } of batches) {
      if (unreadable) {
        positions.set(partition, Math.max(offset, baseOffset));
        await this.commit();
        throw new DataError(`the batch cannot be read: ${unreadable}`, this.placeOf(partition, baseOffset));
      }
      for (const record of records) {
        const outcome = this.add(record, partition);
        if (outcome !== false) await this.attendTo(record, partition, outcome);
      }
    }
    positions.delete(partition);
    positions.set(partition, nextOffset);
    if (this.files.settle()) await this.files.makeRoom();
    if (this.files.fileCount >= MAX_FILES) await this.commit();
  }

  /** Anything but false needs attending to: memory is full (true), the schema is unknown, or the record failed. */
  private add(record: StoredRecord, partition: number): boolean | undefined | Error {
    try {
      const row = this.rows.rowOf(record, partition);
      return row && this.files.add(row);
    } catch (error) {
      return error as Error;
    }
  }

  private async attendTo(
    record: StoredRecord,
    partition: number,
    outcome: true | undefined | Error,
  ): Promise<void> {
    this.positions.set(partition, record.offset);
    let result: boolean | undefined | Error = outcome;
    result ??= await this.rows.load(record).then(
      () => undefined,
      (error: Error) => error,
    );
    if (result === undefined) {
      await this.followTable();
      result = this.add(record, partition) ?? new Error('A schema that was loaded is not known.');
    }
    if (result instanceof Error) await this.reject(record, partition, result);
    this.positions.set(partition, record.offset + 1);
    if (result === true) await this.files.makeRoom();
    if (this.files.fileCount >= MAX_FILES) await this.commit();
  }

  /** Loading the table makes it follow its subject. A file has one schema, so a new one starts new files. */
  private async followTable(): Promise<void> {
    const { table } = this.context;
    await table.refresh();
    if (table.metadata['current-schema-id'] === this.files.layout.schema['schema-id']) this.rows.bind();
    else await this.commit();
  }

  private leaveOut(name: string): void {
    const { reported, options } = this.context;
    this.uncommitted.leftOut++;
    const shown = oneLine(name, MAX_NAME_CHARS);
    if (reported.size >= MAX_REPORTED_NAMES || reported.has(shown)) return;
    const last = reported.add(shown).size === MAX_REPORTED_NAMES ? ' Further names are only counted.' : '';
    options.onWarning?.(
      `The property ${JSON.stringify(shown)} is left out, since its record's schema or the table does not declare it.${last}`,
    );
  }

  private async reject(record: StoredRecord, partition: number, error: Error): Promise<void> {
    const { topic, deadLetterWriter, options } = this.context;
    const fault = isBadRecord(error)
      ? new DataError(error.message.replace(/\.$/, ''), {}, { cause: error })
      : error;
    const placed = at(this.placeOf(partition, record.offset), fault) as Error;
    if (!(fault instanceof DataError && deadLetterWriter)) {
      if (fault instanceof TableError) await this.commit();
      throw placed;
    }
    // One line for each commit, however many there are.
    if (this.uncommitted.deadLetters++ === 0)
      options.onWarning?.(`${placed.message} It goes to ${options.deadLetterTopic}.`);
    const facts = {
      topic,
      partition,
      offset: record.offset,
      timestamp: record.timestamp,
      error: wholeSlice(fault.message, 0, MAX_ERROR_CHARS),
    };
    const headers = Object.entries(facts).map(([name, value]) => ({
      key: `${STATE_KEY}.${name}`,
      value: Buffer.from(String(value)),
    }));
    this.unsent.push({
      key: record.key,
      value: record.value,
      headers: [...(record.headers ?? []), ...headers],
    });
  }

  private async sendDeadLetters(): Promise<void> {
    if (this.unsent.length > 0) await this.context.deadLetterWriter!.write(this.unsent.splice(0));
  }

  /** After a crash, some have been made already. */
  private async mark(onlyMissing: boolean): Promise<void> {
    const { client, described, table } = this.context;
    const { completion } = this.state ?? {};
    if (!table.layout().fields.some(({ name }) => name === completion?.field)) return;
    for (const spec of dueMarks(completion))
      if (!onlyMissing || !(await client.catalog.isComplete(described, spec)))
        await client.catalog.markComplete(described, spec);
  }

  private async commit(): Promise<void> {
    const { table, reader, topic, status, options } = this.context;
    const { state: before, uncommitted } = this;
    // Kafka is asked for records by the topic's name alone.
    if (!isSameTopic(this.identity, { topic, ...(await reader.identity()) }))
      throw new Outdated(`${topic} has been created anew.`);
    const ends = await this.ends();
    for (const partition of ends.offsets.keys())
      if (!this.positions.has(partition)) this.positions.set(partition, 0);
    const reached = [ends, this.goal].find((each) => this.distanceTo(each) === 0);
    await this.sendDeadLetters();
    const { layout, rowCount } = this.files;
    const files = await this.files.finish();
    const moment = {
      atMs: (reached ?? this.goal).atMs - options.latenessMs,
      isReached: reached !== undefined,
    };
    let state: SyncState = {
      v: 1,
      ...this.identity,
      sequence: 0,
      committedAt: Date.now(),
      offsets: ends.offsets.map((_, partition) => this.positions.get(partition)!),
      lag: this.distanceTo(ends),
      lost: (before?.lost ?? 0) + uncommitted.lost,
      deadLetters: (before?.deadLetters ?? 0) + uncommitted.deadLetters,
      completion: completionAfter(before?.completion, layout, files, moment),
    };
    const requireCurrent = () => {
      if (JSON.stringify(stateOf(table)) === JSON.stringify(before)) return;
      throw new Outdated(`Another sync has committed to ${table.label}, or it was rolled back.`);
    };
    const isNews =
      files.length > 0 || state.completion?.due.length || withoutMoment(state) !== withoutMoment(before);
    if (isNews) {
      await commitChange(table, {
        layout,
        files,
        prepare({ sequence }) {
          requireCurrent();
          state = { ...state, sequence };
          const entry = { [STATE_KEY]: JSON.stringify(state) };
          return { summary: entry, properties: entry };
        },
      });
      [this.state, this.uncommitted] = [state, { lost: 0, deadLetters: 0, leftOut: 0 }];
      status.commits++;
      status.rows += rowCount;
      status.leftOut += uncommitted.leftOut;
      status.lost += uncommitted.lost;
      status.deadLetters += uncommitted.deadLetters;
    } else {
      await table.refresh();
      requireCurrent();
    }
    if (reached) [this.goal, status.currentAsOf] = [ends, reached.atMs];
    status.lag = state.lag;
    options.onStatus?.(status);
    if (isNews) await this.mark(false);
    await this.startFiles();
  }
}
