// A state as the frames of a local snapshot. Versions are most of a log, and are saved as they are held, with
// their texts still compressed. The rest is saved as records, and replayed.
import { deserialize, serialize } from 'node:v8';
import type { JsonObject } from '../model/input';
import { unlessEmpty } from '../model/input';
import { contextOf } from '../model/subject';
import { readSchemaValue, type StoredContent } from '../records/values';
import { RecentRecords, type KeptRecord, type Rewrite } from './recent-records';
import type { RegistryState } from './registry-state';
import type { Row, Schema } from './schema';
import { TextBlock } from './text-block';
import { Text } from './text-store';

/** A frame's first byte. They come in this order, except that a block comes just before the rows that need it. */
const BLOCK = 1;
const ROWS = 2;
const RECORDS = 3;
const FACTS = 4;
/** About what takes a millisecond or two, so that reads are served between frames. */
const FRAME_CHARS = 128 * 1024;
const ROW_CHARS = 64;
const DELETED = 1;
const DELETED_IN_RECORD = 2;

/** A text is given whole, by its number among those given whole, or by its place in a block. */
type SavedText =
  [hash: number, text: string] | [number: number] | [hash: number, block: number, start: number, end: number];
/** A subject is left out where it repeats. `form` is the rest of a version's record, or just its type's number. */
type SavedRow = [
  subject: string | 0,
  version: number,
  id: number,
  flags: number,
  timestamp: number,
  form: JsonObject | number,
  ...SavedText,
];

function frame(kind: number, ...parts: Buffer[]): Buffer {
  return Buffer.concat([Buffer.of(kind), ...parts]);
}

const jsonFrame = (kind: number, items: readonly unknown[]) =>
  frame(kind, Buffer.from(JSON.stringify(items)));
const itemsOf = <Item>(bytes: Buffer) => JSON.parse(bytes.toString('utf8', 1)) as Item[];

/** What depends on records that compaction, or a snapshot, leaves out. Each part is some fields of its owner. */
function factsOf({ ids, rejects, spellings, subjects, newerKeys }: RegistryState) {
  return {
    ids: ids.save(),
    rejects: rejects.save(),
    spellings: spellings.save(),
    subjects: subjects.save(),
    own: { newerKeys },
  };
}

const TYPES = ['AVRO', 'JSON', 'PROTOBUF'] as const;

function formOf(schema: Schema): JsonObject | number {
  const { type: schemaType, references, ruleSet, md5 } = schema;
  const metadata = schema.sealed ?? schema.metadata;
  if (references.length === 0 && !metadata && !ruleSet && md5 === undefined) return TYPES.indexOf(schemaType);
  return { schemaType, references: unlessEmpty(references), metadata, ruleSet, md5 };
}

const contentOf = (form: JsonObject): StoredContent => readSchemaValue('', 0, { ...form, id: 0 }).schema;

function* rowFrames(rows: readonly Row[]): Generator<Buffer> {
  const blocks = new Map<TextBlock<Text>, number>();
  const texts = new Map<Text, number>();
  let saved: SavedRow[] = [];
  let chars = 0;
  let lastSubject: string | undefined;
  for (const { subject, version, schema, deleted, deletedInRecord, timestamp } of rows) {
    const { storedText } = schema;
    const { home, hash, start, end } = storedText;
    let text: SavedText;
    // A block with a deleted text in it is not copied, so that a permanent delete reaches the disk too.
    if (typeof home !== 'string' && home.isWhole) {
      if (!blocks.has(home)) {
        blocks.set(home, blocks.size);
        const size = Buffer.alloc(4);
        size.writeUInt32BE(home.usedBytes);
        yield frame(BLOCK, size, home.packed());
      }
      text = [hash, blocks.get(home)!, start, end];
    } else if (texts.has(storedText)) {
      text = [texts.get(storedText)!];
    } else {
      texts.set(storedText, texts.size);
      text = [hash, storedText.read()];
      chars += text[1].length;
    }
    const flags = (deleted ? DELETED : 0) | (deletedInRecord ? DELETED_IN_RECORD : 0);
    saved.push([
      subject === lastSubject ? 0 : subject,
      version,
      schema.id,
      flags,
      timestamp,
      formOf(schema),
      ...text,
    ]);
    lastSubject = subject;
    if ((chars += ROW_CHARS) < FRAME_CHARS) continue;
    yield jsonFrame(ROWS, saved);
    [saved, chars] = [[], 0];
  }
  yield jsonFrame(ROWS, saved);
}

function* recordFrames(earlier: Iterable<Buffer>, rewrites: ReadonlyMap<string, Rewrite>): Generator<Buffer> {
  let records: KeptRecord[] = [];
  let chars = 0;
  function* add(more: readonly KeptRecord[]) {
    for (const record of more) {
      records.push(record);
      if ((chars += record[1].length + record[2].length) < FRAME_CHARS) continue;
      yield jsonFrame(RECORDS, records);
      [records, chars] = [[], 0];
    }
  }
  for (const bytes of earlier) {
    if (bytes[0] === RECORDS)
      yield* add(itemsOf<KeptRecord>(bytes).filter(([identity]) => !rewrites.get(identity)?.supersedes));
    // Nothing to write, but a chance to pause.
    yield Buffer.alloc(0);
  }
  for (const rewrite of rewrites.values()) yield* add(rewrite.records);
  yield jsonFrame(RECORDS, records);
}

export interface SavedState {
  /** They give the state as it was when it was saved, however it changes meanwhile. An empty one may be left out. */
  readonly frames: Iterable<Buffer>;
  /** Call once they are stored, and will be the next `earlier`. */
  stored(): void;
}

/** `earlier` is the last snapshot of this state, or the one that it was loaded from. */
export function saveState(state: RegistryState, earlier: Iterable<Buffer>): SavedState {
  const { recentRecords } = state;
  if (!recentRecords) throw new Error('This state has not kept its records for a snapshot.');
  const rows = state.subjects.allRows();
  const rewrites = new Map(recentRecords.byIdentity);
  const facts = frame(FACTS, serialize(factsOf(state)));
  function* frames() {
    yield* rowFrames(rows);
    yield* recordFrames(earlier, rewrites);
    yield facts;
  }
  return { frames: frames(), stored: () => recentRecords.forget(rewrites) };
}

/** Call on an empty state, before its first record. */
export function prepareForSaving(state: RegistryState): void {
  state.recentRecords = new RecentRecords();
}

/** Fills an empty state from frames. */
export class StateLoader {
  private isComplete = false;
  private readonly blocks: TextBlock<Text>[] = [];
  private readonly texts: Text[] = [];
  private readonly bareContents = TYPES.map((schemaType) => contentOf({ schemaType }));
  private subject = '';

  constructor(private readonly state: RegistryState) {}

  take(bytes: Buffer): void {
    try {
      this.takeFrame(bytes);
    } catch (cause) {
      // The cause names nothing that a user knows, and may quote the frame.
      throw new Error('it is damaged', { cause });
    }
  }

  /** Call after the last frame. */
  finish(): void {
    if (!this.isComplete) throw new Error('it is incomplete');
  }

  private takeFrame(bytes: Buffer): void {
    if (bytes[0] === BLOCK) this.blocks.push(TextBlock.of(bytes.subarray(5), bytes.readUInt32BE(1)));
    else if (bytes[0] === ROWS) for (const row of itemsOf<SavedRow>(bytes)) this.takeRow(row);
    else if (bytes[0] === RECORDS) this.takeRecords(itemsOf(bytes));
    else if (bytes[0] === FACTS) this.takeFacts(deserialize(bytes.subarray(1)) as ReturnType<typeof factsOf>);
  }

  private takeRow(row: SavedRow): void {
    const { schemas, subjects } = this.state;
    const form = row[5];
    const flags = row[3];
    const subject = (this.subject = row[0] === 0 ? this.subject : row[0]);
    const content = typeof form === 'number' ? this.bareContents[form]! : contentOf(form);
    subjects.load({
      subject,
      version: row[1],
      schema: schemas.load(contextOf(subject), row[2], this.textOf(row), content),
      deleted: (flags & DELETED) !== 0,
      deletedInRecord: (flags & DELETED_IN_RECORD) !== 0,
      timestamp: row[4],
    });
  }

  private textOf(row: SavedRow): Text {
    if (row.length === 7) return this.texts[row[6]]!;
    if (row.length === 8) {
      const text = new Text(row[7], row[6]);
      this.texts.push(text);
      return text;
    }
    const text = new Text(this.blocks[row[7]]!, row[6]);
    text.start = row[8];
    text.end = row[9];
    return text;
  }

  private takeRecords(records: readonly KeptRecord[]): void {
    for (const [, key, value, offset, timestamp] of records)
      this.state.apply({ key: Buffer.from(key), value: Buffer.from(value), offset, timestamp });
  }

  /** Last, since they replace whatever the records alone made of them. */
  private takeFacts({ ids, rejects, spellings, subjects, own }: ReturnType<typeof factsOf>): void {
    const { state } = this;
    Object.assign(state.ids, ids);
    Object.assign(state.rejects, rejects);
    Object.assign(state.spellings, spellings);
    Object.assign(state.subjects, subjects);
    Object.assign(state, own);
    prepareForSaving(state);
    this.isComplete = true;
  }
}
