import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { allEndpoints } from '@schemalog/api';
import { VERSION } from '@schemalog/node';
import { routeTable } from '../src/routes';
import { loadSettings } from '../src/settings';

test('the routes under /api/v1 are exactly the endpoints that are defined', () => {
  const routes = routeTable(loadSettings({ env: {} }).settings)
    .all()
    .filter(({ path }) => path.startsWith('/api/v1/'));
  const lines = (all) => all.map(({ method, path }) => `${method} ${path}`).sort();
  expect(lines(routes)).toEqual(lines(allEndpoints().map(({ endpoint }) => endpoint)));
});

test("the server reports its package's version", () => {
  expect(VERSION).toBe(JSON.parse(readFileSync(join(__dirname, '../package.json'), 'utf8')).version);
});

test('every route that is marked hot is known before the features are loaded', () => {
  const table = routeTable(loadSettings({ env: {} }).settings);
  expect(table.hot).toEqual(table.all().filter(({ hot, lean }) => hot || lean));
});
