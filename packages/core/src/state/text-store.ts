import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { Journal } from './journal';
import type { Schema } from './schema';
import type { SmallSet } from './small-set';
import { MultiMap } from './small-set';
import { fitsInBlock, TextBlock } from './text-block';

/** Most registries hold less than this, and so never pay for compression. */
const MAX_PLAIN_CHARS = 8_000_000;
const MAX_RECENT_CHARS = 4_000_000;

/** Producers look up the same few schemas again and again. */
const recentlyRead = new LRUCache<Text, string>({
  maxSize: MAX_RECENT_CHARS,
  sizeCalculation: (text) => text.length + 1,
});

/** One distinct schema text, and the schemas that have it. It stays readable after it has left the store. */
export class Text {
  schemas: SmallSet<Schema>;
  start = 0;
  end = 0;

  constructor(
    public home: TextBlock<Text> | string,
    readonly hash: number,
  ) {}

  read(): string {
    if (typeof this.home === 'string') return this.home;
    let text = recentlyRead.get(this);
    if (text === undefined) recentlyRead.set(this, (text = this.home.read(this.start, this.end)));
    return text;
  }

  /** For a pass over all texts, which would flush the cache and leave each of them to a full collection. */
  readOnce(): string {
    return typeof this.home === 'string' ? this.home : this.home.read(this.start, this.end);
  }
}

/** A registration asks about the same text several times in a row. */
let lastHashed = { text: '', hash: 0 };

/** Cut to a small integer, which V8 stores without a box. */
function hashOf(text: string): number {
  if (text !== lastHashed.text) lastHashed = { text, hash: crc32(text) >> 1 };
  return lastHashed.hash;
}

/**
 * Holds each distinct text once. Texts are most of a large registry's memory, few of them are ever read, and
 * neighbours are much alike, so beyond the first few megabytes they are compressed together.
 */
export class TextStore {
  private readonly byHash = new MultiMap<number, Text>();
  private open: TextBlock<Text> | undefined;
  private plainChars = 0;

  constructor(
    private readonly journal: Journal,
    private readonly maxPlainChars = MAX_PLAIN_CHARS,
  ) {}

  find(text: string, hash = hashOf(text)): Text | undefined {
    return this.byHash.get(hash).find((candidate) => candidate.read() === text);
  }

  /** The stored text, or a new one that is not stored yet. */
  intern(text: string): Text {
    const hash = hashOf(text);
    return this.find(text, hash) ?? new Text(text, hash);
  }

  /** The stored text that equals this one, or else this one. */
  adopt(text: Text): Text {
    const isEqual = (other: Text) =>
      (other.home === text.home && other.start === text.start) || other.read() === text.read();
    return this.byHash.get(text.hash).find(isEqual) ?? text;
  }

  all(): Iterable<Text> {
    return this.byHash.values();
  }

  add(text: Text): void {
    this.byHash.add(text.hash, text);
    if (typeof text.home !== 'string') return text.home.hold(text, text.start, text.end);
    const string = text.home;
    // A tentative text is gone in a moment, and would only leave a hole.
    const staysPlain =
      this.plainChars < this.maxPlainChars || this.journal.isRecording || !fitsInBlock(string);
    if (staysPlain) this.plainChars += string.length;
    else this.pack(text, string);
  }

  remove(text: Text): void {
    this.byHash.remove(text.hash, text);
    const { home } = text;
    if (typeof home === 'string') {
      this.plainChars -= home.length;
      return;
    }
    text.home = text.read();
    recentlyRead.delete(text);
    home.release(text.start, text.end);
    if (home !== this.open) this.emptyIfSparse(home);
  }

  private pack(text: Text, string: string): void {
    const full = this.open?.hasRoomFor(string) === false ? this.open : undefined;
    if (full || !this.open) this.open = new TextBlock(full?.seal());
    text.home = this.open;
    text.start = this.open.usedBytes;
    text.end = this.open.append(text, string);
    if (full) this.emptyIfSparse(full);
  }

  /** Keeps deleted texts from holding on to more memory than live ones use. */
  private emptyIfSparse(block: TextBlock<Text>): void {
    if (!block.isSparse) return;
    for (const text of block.members)
      if (text.home === block) this.pack(text, block.read(text.start, text.end));
  }
}
