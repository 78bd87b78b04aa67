import { routeTable } from '../../packages/server/src/routes';
import { loadSettings } from '../../packages/server/src/settings';
import { FIXED_SIZE_ROUTES, play, workloads } from '../../scripts/src/bench/routes/workloads';
import { startRegistry } from '../support/registry';

const routes = routeTable(loadSettings({ env: {} }).settings)
  .all()
  .map(({ method, path }) => `${method} ${path}`);

const measured = new Set<string>();
for (const workload of workloads) {
  const steps = workload.steps(1, 'name');
  for (let next = steps.next(); !next.done; next = steps.next({}))
    if (!next.value.setUp) measured.add(next.value.route);
}

test('each route with a body has a workload in scripts/src/bench/routes/workloads.ts, or is listed there as fixed in size', () => {
  const isForgotten = (route) =>
    /^(POST|PUT|PATCH) /.test(route) && !measured.has(route) && !FIXED_SIZE_ROUTES.includes(route);
  expect(routes.filter(isForgotten)).toEqual([]);
});

test('the benchmark names no route that is gone', () => {
  expect([...measured, ...FIXED_SIZE_ROUTES].filter((route) => !routes.includes(route))).toEqual([]);
});

test('a node accepts every workload', async () => {
  const { url } = await startRegistry();
  const refusals = [];
  for (const [index, { title, steps }] of workloads.entries())
    await play(url, steps(3, `w${index}`), `w${index}`).catch((error) =>
      refusals.push(`${title}: ${error.message}`),
    );
  expect(refusals).toEqual([]);
});
