import type { Bench } from '../harness/bench';
import { count, digits } from '../harness/format';
import { expectFields, get } from '../harness/http';
import { median, percentile, type Limit } from '../harness/results';
import { timed } from '../harness/timing';
import { FULL_VERSIONS, subjectFor } from '../harness/workload';

const QUERIES = 100;
/** Every seeded schema has these fields, so each query has to count and rank all versions. */
const COMMON_FIELDS = 10;
const SORTS = ['subject', '-subject', 'id', '-id'];
const MAX_BUILD_ATTEMPTS = 30;

export async function searchByField(bench: Bench): Promise<Limit[]> {
  const topic = await bench.topics.shared(bench.scaled(FULL_VERSIONS));
  const registry = await bench.start(bench.ours, topic);
  const search = (number: number) => {
    const query = `name=field_${number % COMMON_FIELDS}&sort=${SORTS[number % SORTS.length]}`;
    return expectFields(registry.url, get(`/api/v1/search/fields?${query}`), { total: topic.versions });
  };
  // A search gives up waiting for the index after a while, and the building goes on.
  const build = (attempt: number): Promise<unknown> =>
    search(0).catch((error: Error) => {
      if (attempt === MAX_BUILD_ATTEMPTS || !error.message.includes('is being built')) throw error;
      return build(attempt + 1);
    });

  const beforeMb = registry.residentMb();
  const buildMs = await timed(() => build(1));
  const timesMs: number[] = [];
  for (let number = 0; number < QUERIES; number++) timesMs.push(await timed(() => search(number)));
  return [
    {
      work: `Search by a field that all ${count(topic.versions)} versions have, median`,
      measured: { value: median(timesMs), unit: 'ms' },
      bound: 'under',
      target: 50,
      detail: `p95 ${digits(percentile(timesMs, 95))} ms`,
    },
    {
      work: 'The first such search, which builds the index',
      measured: { value: buildMs / 1000, unit: 's' },
      bound: 'under',
      target: 5,
      detail: `resident memory went from ${digits(beforeMb)} MB to ${digits(registry.residentMb())} MB, worker included`,
    },
  ];
}

/** What the console's search box asks for while a name is typed, from no letter to all of them. */
export async function searchByName(bench: Bench): Promise<Limit[]> {
  const topic = await bench.topics.shared(bench.scaled(FULL_VERSIONS));
  const registry = await bench.start(bench.ours, topic);
  const name = subjectFor(topic.versions);
  const timesMs: number[] = [];
  for (let number = 0; number < QUERIES; number++) {
    const typed = name.slice(0, number % (name.length + 1));
    const total = 'events-'.startsWith(typed) ? { total: topic.versions } : {};
    timesMs.push(
      await timed(() => expectFields(registry.url, get(`/api/v1/search/names?q=${typed}&limit=50`), total)),
    );
  }
  return [
    {
      work: `Search by name among ${count(topic.versions)} subjects, as it is typed, p95`,
      measured: { value: percentile(timesMs, 95), unit: 'ms' },
      bound: 'under',
      target: 100,
      detail: `median ${digits(median(timesMs))} ms`,
    },
  ];
}
