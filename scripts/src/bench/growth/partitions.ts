import type { Bench } from '../harness/bench';
import { count, digits } from '../harness/format';
import { get, send } from '../harness/http';
import { median, percentile, type Limit } from '../harness/results';
import { timed } from '../harness/timing';

const FULL_DAYS = 1_000;
const SITES_PER_DAY = 100;
const DAYS_PER_REQUEST = 50;
const QUERIES = 50;
const TABLES = '/api/v1/catalog/databases/default/tables';

const dayAt = (number: number) => new Date(Date.UTC(2020, 0, 1 + number)).toISOString().slice(0, 10);
const range = (length: number, start = 0) => Array.from({ length }, (_, index) => start + index);

async function fill(url: string, days: number): Promise<void> {
  const post = (path: string, body: object) =>
    send(url, { method: 'POST', path, body: JSON.stringify(body) });
  await post(TABLES, {
    name: 'visits',
    columns: range(20).map((number) => ({ name: `column_${number}`, type: 'string' })),
    partitionKeys: [
      { name: 'day', type: 'date' },
      { name: 'site', type: 'int' },
    ],
    storage: { location: '/warehouse/visits' },
  });
  for (let first = 0; first < days; first += DAYS_PER_REQUEST) {
    const partitions = range(Math.min(DAYS_PER_REQUEST, days - first), first).flatMap((day) =>
      range(SITES_PER_DAY).map((site) => ({ values: [dayAt(day), String(site)] })),
    );
    await post(`${TABLES}/visits/partitions`, { partitions });
  }
}

export async function partitionFilter(bench: Bench): Promise<Limit[]> {
  const days = bench.scaled(FULL_DAYS);
  const registry = await bench.start(bench.ours, await bench.topics.scratch(1));
  const beforeMb = registry.residentMb();
  const fillMs = await timed(() => fill(registry.url, days));

  // Neither side of the `or` lets a partition be passed over, and the matches fit one page: all are tested.
  const filter = async (number: number) => {
    const day = dayAt((number * 37) % days);
    const text = `(day between '${day}' and '${day}' and site >= 50) or site > ${SITES_PER_DAY}`;
    const answer = await send(
      registry.url,
      get(`${TABLES}/visits/partitions?filter=${encodeURIComponent(text)}`),
    );
    const { length } = (JSON.parse(answer) as { items: unknown[] }).items;
    if (length !== SITES_PER_DAY - 50) throw new Error(`${length} partitions match ${text}.`);
  };
  const firstMs = await timed(() => filter(0));
  const timesMs: number[] = [];
  for (let number = 1; number <= QUERIES; number++) timesMs.push(await timed(() => filter(number)));
  return [
    {
      work: `Filter ${count(days * SITES_PER_DAY)} partitions by a date and an integer, median`,
      measured: { value: median(timesMs), unit: 'ms' },
      bound: 'under',
      target: 100,
      detail:
        `p95 ${digits(percentile(timesMs, 95))} ms; the first, which sorts them, ${digits(firstMs)} ms; adding them took ` +
        `${digits(fillMs / 1000)} s; resident memory went from ${digits(beforeMb)} MB to ${digits(registry.residentMb())} MB`,
    },
  ];
}
