import type { Bench } from '../harness/bench';
import { digits } from '../harness/format';
import { progress } from '../harness/progress';
import { checkoutContender, type Registry } from '../harness/registry';
import type { Limit } from '../harness/results';
import { play, workloads, type Workload } from './workloads';

const FACTOR = 10;
/** Sorting, and a move to the worker thread, may double it. Work for each pair of items would make it 100. */
const MAX_GROWTH = 20;
/** For each thread. A request that needs more ends the process or is refused, and so fails the scenario. */
const HEAP_CAP_MB = 256;
const MAX_RESIDENT_MB = 768;
/** A smaller cost is mostly noise, and counts as this. */
const MIN_COST_MS = 2;
/** Processor time is what counts, so a busy machine must not end the run. */
const PATIENT_SETTINGS = ['schemalog.analysis.timeout.ms=300000', 'kafkastore.timeout.ms=300000'];

/** By route, the least that each has cost in any round. */
async function costsOf(bench: Bench, registry: Registry, workload: Workload, size: number) {
  const costs = new Map<string, number>();
  for (let round = 0; round < bench.options.rounds; round++) {
    const name = `w${workloads.indexOf(workload)}_${size}_${round}`;
    await play(registry.url, workload.steps(size, name), name, ({ route, setUp }) => {
      if (setUp) return undefined;
      const spentMs = registry.meterProcessor();
      return () => costs.set(route, Math.min(spentMs(), costs.get(route) ?? Infinity));
    });
  }
  return costs;
}

/** How the processor time of each route grows with its input. Of a route's workloads, the worst is shown. */
export async function routeGrowth(bench: Bench): Promise<Limit[]> {
  const capped = checkoutContender([...bench.options.nodeFlags, `--max-old-space-size=${HEAP_CAP_MB}`]);
  const registry = await bench.start(
    bench.options.server ? bench.ours : capped,
    await bench.topics.scratch(0),
    [...PATIENT_SETTINGS, `schemalog.warehouse.dir=${bench.newFile()}`],
  );
  const worst = new Map<string, Limit>();
  for (const workload of workloads) {
    progress(`  ${workload.title}`);
    const size = bench.scaled(workload.usualSize);
    // The larger size first, which warms the code for the smaller.
    const larger = await costsOf(bench, registry, workload, FACTOR * size);
    for (const [route, usualMs] of await costsOf(bench, registry, workload, size)) {
      const largerMs = larger.get(route) ?? NaN;
      const value = largerMs / Math.max(usualMs, MIN_COST_MS);
      if (value <= (worst.get(route)?.measured.value ?? 0)) continue;
      worst.set(route, {
        work: `${route}, at ${FACTOR} times the size`,
        measured: { value, unit: '×' },
        bound: 'at most',
        target: MAX_GROWTH,
        detail: `${digits(largerMs)} ms against ${digits(usualMs)} ms; ${workload.title}`,
      });
    }
  }
  const memory: Limit = {
    work: 'Peak memory during all of those',
    measured: { value: registry.residentMb('peak'), unit: 'MB' },
    bound: 'under',
    target: MAX_RESIDENT_MB,
    detail: bench.options.server ? 'no cap on the heap' : `each thread's heap capped at ${HEAP_CAP_MB} MB`,
  };
  return [...[...worst.values()].sort((a, b) => b.measured.value - a.measured.value), memory];
}
