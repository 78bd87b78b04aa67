import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { haproxyProgram, inCheckout, startStack, until, type Stack } from '../../scripts/src/stack';
import { uniqueName } from '../support/kafka';
import {
  describeNeeding,
  program,
  serviceStartTimeoutMs,
  sharedBrokers,
  sharedKafka,
} from '../support/services';
import { getJson, register } from './processes';

const read = (path: string) => readFileSync(inCheckout(path), 'utf8');
const ruleQueries = parse(read('docker/prometheus/alerts.yml')).groups.flatMap(({ rules }) =>
  rules.map(({ expr }) => expr),
);
const panelQueries = JSON.parse(read('docker/grafana/dashboard.json')).panels.flatMap(({ targets }) =>
  targets.map(({ expr }) => expr),
);

/** What is left of a query without its labels, ranges, functions and operators. */
function metricsIn(query: string): string[] {
  const bare = query.replace(/\{.*?\}|\[.*?\]|\b(by|on) \(.*?\)/gs, '');
  return bare.match(/\b(?!(and|or)\b)[a-z_]\w*\b(?! *\()/g);
}

const needs = [sharedKafka, program(haproxyProgram, 'apt-get install haproxy'), program('prometheus')];

describeNeeding(needs, 'three nodes behind HAProxy, watched by Prometheus', () => {
  let stack: Stack;
  const query = async (text: string) =>
    (await getJson(`${stack.prometheus.url}/api/v1/query?query=${encodeURIComponent(text)}`)).data.result;

  beforeAll(async () => {
    const name = uniqueName('stack');
    const settings = {
      'kafkastore.topic': name,
      'dek.registry.topic': `${name}-keys`,
      'schema.registry.group.id': name,
    };
    stack = await startStack({ brokers: sharedBrokers, settings });
    await register(stack.haproxy.url, 'first', '"int"');
  }, serviceStartTimeoutMs);
  afterAll(() => stack?.stop());

  test('promtool finds no fault in the metrics', async () => {
    const input = await (await fetch(`${stack.nodes[0].url}/metrics`)).text();
    expect(input).toContain('schemalog_subjects 1');
    expect(execFileSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' })).toBe('');
  });

  test('alerts and panels use only metrics that a node exports', async () => {
    const text = await (await fetch(`${stack.nodes[0].url}/metrics`)).text();
    const exported = [...text.matchAll(/^# TYPE (\w+) (\w+)/gm)].map(([, name, type]) =>
      type === 'histogram' ? `${name}_bucket` : name,
    );
    const used = [...ruleQueries, ...panelQueries].flatMap(metricsIn);
    expect([...new Set(used)].filter((name) => !exported.includes(name))).toEqual([
      'up',
      // `table sync` exports these.
      'schemalog_sync_current_as_of_seconds',
      'schemalog_sync_lost_offsets_total',
    ]);
  });

  test('every panel has data, and no critical alert is pending', async () => {
    for (const template of panelQueries.filter((text) => !text.startsWith('schemalog_problems'))) {
      const text = template.replaceAll('$job', 'schemalog').replaceAll('$__rate_interval', '1m');
      // The panel of errors needs one to show.
      await fetch(`${stack.nodes[0].url}/subjects/missing/versions`);
      await until(`${text} has data`, async () => (await query(text)).length > 0);
    }
    await until('three nodes have met', async () => (await query('min(schemalog_members) == 3')).length > 0);
    await until('three nodes are ready', async () => (await query('sum(schemalog_ready) == 3')).length > 0);
    expect(await query('ALERTS{severity="critical"}')).toEqual([]);
  }, 300_000);

  test('a rolling restart fails no request, and every write can be read at once', async () => {
    const { url } = stack.haproxy;
    const failures: string[] = [];
    const ids: number[] = [];
    let restarting = true;
    async function client(name: string) {
      for (let n = 0; restarting; n++) {
        const schema = JSON.stringify({ type: 'fixed', name: `${name}${n}`, size: 1 });
        try {
          const id = await register(url, `${name}${n}`, schema);
          ids.push(id);
          expect(await getJson(`${url}/subjects/${name}${n}/versions/latest`)).toMatchObject({ id, schema });
        } catch (error) {
          failures.push(String(error));
        }
        await sleep(10);
      }
    }

    const clients = ['a', 'b', 'c'].map(client);
    try {
      for (const node of stack.nodes) {
        await node.restart();
        await stack.haproxy.allUp();
      }
    } finally {
      restarting = false;
      await Promise.all(clients);
    }
    expect(failures).toEqual([]);
    expect(ids.length).toBeGreaterThan(clients.length);
    expect(new Set(ids).size).toBe(ids.length);
  }, 300_000);
});
