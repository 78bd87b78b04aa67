// One topic, and its form in a report.
import type { TopicObservation } from '@schemalog/client';
import { isRetriable } from '@schemalog/kafka';
import { wholeSlice } from '@schemalog/codecs';
import { ObservedPartition } from './partition';
import { joinSpans, partNamedBy, untrackedOf, type Span } from './tally';

/** A topic counts as complete while all that it held this long ago has been read. */
const MAX_LAG_MS = 90_000;
/** Long enough for another broker to take a partition over. */
export const PATIENCE_MS = 30_000;
/** With the groups' offsets, these keep a report under a broker's usual limit for a record. */
const MAX_REPORTED_SPANS = 8_000;
const MAX_REPORTED_OFFSETS = 15_000;
const MAX_REPORTED_GROUPS = 200;
const MAX_GROUP_NAME_CHARS = 500;
export const MAX_PARTITIONS = 1_000;
export const MAX_PROBLEM_CHARS = 1_000;
/** A guid, or an id of eight digits or more. */
const CHANCE_KEY = /^key:[\da-f]{8}/;

type Contents = Map<string, Map<number, Span>>;

const countOf = (spans: Map<number, Span> | undefined) =>
  [...(spans?.values() ?? [])].reduce((sum, { count }) => sum + count, 0);

/** Counts the rarest schemas together: until the rest fits, and where binary keys only happen to look framed. */
function fold(contents: Contents): void {
  let size = [...contents.values()].reduce((sum, spans) => sum + spans.size, 0);
  const ranked = [...contents].map(([name, spans]) => ({ name, spans, count: countOf(spans) }));
  const keys = ranked.reduce((sum, { name, count }) => sum + (name.startsWith('key:') ? count : 0), 0);
  const hasPlainKeys = countOf(contents.get('key:unframed')) * 2 > keys;
  for (const { name, spans, count } of ranked.sort((a, b) => a.count - b.count)) {
    const part = partNamedBy(name);
    const isChance = hasPlainKeys && count === 1 && CHANCE_KEY.test(name);
    if (!part || (size <= MAX_REPORTED_SPANS && !isChance)) continue;
    const rest = contents.get(untrackedOf(part)) ?? new Map<number, Span>();
    contents.set(untrackedOf(part), rest).delete(name);
    for (const [partition, span] of spans) {
      const other = rest.get(partition);
      rest.set(partition, other ? joinSpans([other, span]) : span);
      if (other) size -= 1;
    }
  }
}

export class ObservedTopic {
  readonly partitions: ObservedPartition[] = [];
  /** Undefined until its settings have been asked for. */
  compacted: boolean | undefined;
  /** Why it cannot be looked at. What was seen before stays, as the best that is known. */
  obstacle: Error | 'absent' | undefined;
  /** Rises whenever its report may have changed, apart from its state. */
  revision = 0;
  /** When its records last changed, and when they were last counted whole. */
  changedAt = Date.now();
  recountedAt = Date.now();
  private groups: TopicObservation['groups'] = [];
  private groupsOmitted: number | undefined;

  constructor(
    readonly name: string,
    readonly id: string | undefined,
  ) {}

  static resume(stored: TopicObservation): ObservedTopic {
    const topic = new ObservedTopic(stored.topic, stored.topicId);
    topic.grow(stored.partitions.length);
    for (const [at, [start = 0, position = 0, end = 0]] of stored.partitions.entries())
      Object.assign(topic.partitions[at]!, { start, position, end });
    for (const { name, spans } of stored.contents)
      for (const [at = 0, first = 0, last = 0, count = 0, newest = 0] of spans)
        topic.partitions[at]?.tally.spans.set(name, [{ first, last, count, newest, superseded: false }]);
    topic.groups = stored.groups;
    topic.groupsOmitted = stored.groupsOmitted;
    return topic;
  }

  get records(): number {
    const spans = this.partitions.flatMap(({ tally }) => tally.spans.get('records') ?? []);
    return spans.reduce((sum, { count }) => sum + count, 0);
  }

  grow(count: number): void {
    const onChange = () => (this.revision += 1);
    while (this.partitions.length < count) {
      this.partitions.push(new ObservedPartition(this.name, this.partitions.length, onChange));
      onChange();
    }
  }

  setGroups(committed: ReadonlyMap<string, readonly (number | undefined)[]> = new Map()): void {
    if (committed.size + this.groups.length === 0) return;
    const room = Math.min(MAX_REPORTED_GROUPS, MAX_REPORTED_OFFSETS / this.partitions.length);
    const names = [...committed.keys()].filter(({ length }) => length <= MAX_GROUP_NAME_CHARS);
    const groups = names
      .sort()
      .slice(0, room)
      .map((name) => ({ name, offsets: this.partitions.map((_, at) => committed.get(name)![at] ?? -1) }));
    if (JSON.stringify(groups) !== JSON.stringify(this.groups)) this.revision += 1;
    this.groups = groups;
    this.groupsOmitted = committed.size - groups.length || undefined;
  }

  condition(now: number): Pick<TopicObservation, 'state' | 'problem'> {
    const { obstacle, partitions } = this;
    if (obstacle === 'absent') return { state: 'absent' };
    const failed = partitions.find(
      ({ failure }) => failure && (!isRetriable(failure.error) || now - failure.since > PATIENCE_MS),
    );
    const error = obstacle ?? failed?.failure?.error;
    if (error) return { state: 'failed', problem: wholeSlice(error.message, 0, MAX_PROBLEM_CHARS) };
    return {
      state: partitions.every(({ caughtUpAt }) => now - caughtUpAt <= MAX_LAG_MS) ? 'complete' : 'reading',
    };
  }

  /** All that it held at that time has been read, or its report says why not. */
  isSettledSince(at: number, now: number): boolean {
    const { state } = this.condition(now);
    return (
      state === 'absent' || state === 'failed' || this.partitions.every(({ caughtUpAt }) => caughtUpAt >= at)
    );
  }

  observation(now: number): TopicObservation {
    const contents: Contents = new Map();
    for (const { partition, tally } of this.partitions) {
      for (const [name, spans] of tally.spans)
        contents.set(name, (contents.get(name) ?? new Map<number, Span>()).set(partition, joinSpans(spans)));
    }
    fold(contents);
    return {
      topic: this.name,
      topicId: this.id,
      ...this.condition(now),
      compacted: this.compacted ?? true,
      partitions: this.partitions.map(({ start, position, end }) => [start, position, end]),
      contents: [...contents.keys()].sort().map((name) => ({
        name,
        spans: [...contents.get(name)!].map(([at, { first, last, count, newest }]) => [
          at,
          first,
          last,
          count,
          newest,
        ]),
      })),
      groups: this.groups,
      groupsOmitted: this.groupsOmitted,
    };
  }
}
