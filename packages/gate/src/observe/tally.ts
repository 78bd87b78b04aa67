// Counts what the records of a partition name, in spans of offsets, so that retention can take a span away.
import type { RecordPart } from '@schemalog/codecs/framing';
import type { FetchedBatch } from '@schemalog/kafka';
import { visitNames, type Visitor } from './names';

/** The others are counted together, as `untracked`. */
const MAX_NAMES = { key: 32, value: 256 };
const MAX_SPANS_PER_NAME = 20;

const UNTRACKED = { key: 'key:untracked', value: 'value:untracked' };

export interface Span {
  first: number;
  last: number;
  count: number;
  newest: number;
  /** It is being counted again, and stands in until that is done. */
  superseded: boolean;
}

/** Every offset in it is one of its records, so what retention leaves can be worked out. */
export const isDense = ({ first, last, count }: Span): boolean => count === last - first + 1;

export const isUntracked = (name: string): boolean => name === UNTRACKED.key || name === UNTRACKED.value;

export function partNamedBy(name: string): RecordPart | undefined {
  return /^(key|value):(?!un)/.exec(name)?.[1] as RecordPart | undefined;
}

export const untrackedOf = (part: RecordPart): string => UNTRACKED[part];

export function joinSpans(spans: readonly Span[]): Span {
  return {
    first: Math.min(...spans.map(({ first }) => first)),
    last: Math.max(...spans.map(({ last }) => last)),
    count: spans.reduce((sum, { count }) => sum + count, 0),
    newest: Math.max(...spans.map(({ newest }) => newest)),
    superseded: false,
  };
}

/** Joins the narrowest neighbours. The first stays as it is, since retention comes to it next. */
function thin(spans: Span[]): void {
  let best: number | undefined;
  const widthAt = (at: number) => spans[at + 1]!.last - spans[at]!.first;
  for (let at = 1; at < spans.length - 1; at++) {
    if (spans[at]!.superseded || spans[at + 1]!.superseded) continue;
    if (best === undefined || widthAt(at) < widthAt(best)) best = at;
  }
  if (best !== undefined) spans.splice(best, 2, joinSpans(spans.slice(best, best + 2)));
}

/** Most records name what the one before did, and so need no look-up. */
class Run {
  name = '';
  span: Span | undefined;
}

export class Tally {
  /** By the names that a report has. Each list is in the order of its offsets. */
  readonly spans = new Map<string, Span[]>();
  /** The width from which a span with gaps is closed. It bounds what has to be read again. */
  spanWidth = Infinity;

  /** @param wanted If given, only these names are counted, each up to its offset. */
  constructor(private readonly wanted?: ReadonlyMap<string, number>) {}

  /** Takes the records from offset `from` up to `to`, and keeps nothing of their bytes. */
  count(batches: readonly FetchedBatch[], from: number, to: number): void {
    const [records, keys, values] = [new Run(), new Run(), new Run()];
    const visit: Visitor = (offset, timestamp, key, value) => {
      if (offset < from || offset >= to) return;
      this.addTo(records, 'records', offset, timestamp);
      if (key) this.addTo(keys, key, offset, timestamp);
      if (value) this.addTo(values, value, offset, timestamp);
    };
    for (const batch of batches)
      if (!visitNames(batch, visit) && batch.nextOffset <= to)
        this.add('unreadable', batch.nextOffset - 1, 0);
  }

  /** Puts another tally's spans in the place of the superseded ones. */
  adopt(recounted: Tally): void {
    this.keep((span) => !span.superseded);
    for (const [name, earlier] of recounted.spans) {
      const spans = [...earlier, ...(this.spans.get(name) ?? [])];
      for (let excess = spans.length - MAX_SPANS_PER_NAME; excess > 0; excess--) thin(spans);
      this.spans.set(name, spans);
    }
  }

  keep(stays: (span: Span) => boolean): void {
    for (const [name, spans] of this.spans) {
      if (!spans.some(stays)) this.spans.delete(name);
      else if (!spans.every(stays)) this.spans.set(name, spans.filter(stays));
    }
  }

  private addTo(run: Run, name: string, offset: number, timestamp: number): void {
    if (run.name === name && !this.wanted && this.extend(run.span, offset, timestamp)) return;
    run.name = name;
    run.span = this.add(name, offset, timestamp);
  }

  private extend(span: Span | undefined, offset: number, timestamp: number): boolean {
    if (span === undefined || span.superseded) return false;
    if (offset - span.first >= this.spanWidth && offset - span.first !== span.count) return false;
    span.last = offset;
    span.count += 1;
    if (timestamp > span.newest) span.newest = timestamp;
    return true;
  }

  /** Gives the span that now holds the record. */
  private add(name: string, offset: number, timestamp: number): Span | undefined {
    if (this.wanted && offset > (this.wanted.get(name) ?? -1)) return undefined;
    const spans = this.spans.get(name);
    const open = spans?.[spans.length - 1];
    if (this.extend(open, offset, timestamp)) return open;
    const part = spans ? undefined : partNamedBy(name);
    if (part && this.isFull(part)) return this.add(UNTRACKED[part], offset, timestamp);
    const span = { first: offset, last: offset, count: 1, newest: Math.max(timestamp, 0), superseded: false };
    if (!spans) this.spans.set(name, [span]);
    else if (spans.push(span) > MAX_SPANS_PER_NAME) thin(spans);
    return spans?.at(-1) ?? span;
  }

  private isFull(part: RecordPart): boolean {
    if (this.spans.size < MAX_NAMES[part]) return false;
    let names = 0;
    for (const name of this.spans.keys()) if (name[0] === part[0] && name[part.length + 1] !== 'u') names++;
    return names >= MAX_NAMES[part];
  }
}
