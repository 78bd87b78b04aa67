import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inCheckout } from '../../scripts/src/stack';
import { describeNeeding, program } from '../support/services';
import { getJson, launch, register, run, scratch, untilStatus } from './processes';

function serve(args: string[], options = {}) {
  return launch(inCheckout('node_modules/.bin/schemalog'), ['serve', ...args], {
    cwd: scratch(),
    ...options,
  });
}

/** Accepts connections and never answers. */
async function silentServer() {
  const server = createServer((socket) => socket.on('error', () => {}).resume());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server: server.unref(), port: (server.address() as AddressInfo).port };
}

test.each(['SIGTERM', 'SIGINT'] as const)(
  '%s stops it cleanly, and a restart has the data',
  async (signal) => {
    const args = ['--port', '0', '--data-dir', scratch()];
    const first = serve(args);
    const id = await register(await first.serving(), 'kept', '"long"');
    first.child.kill(signal);
    expect(await first.exited).toBe(0);

    expect(await getJson(`${await serve(args).serving()}/schemas/ids/${id}`)).toMatchObject({
      schema: '"long"',
    });
  },
);

test('a file, variables and options combine, and standard output is JSON lines', async () => {
  const file = join(scratch(), 'registry.properties');
  writeFileSync(file, 'listeners=http://127.0.0.1:1\nschema.compatibility.level=none\nmode.mutabilty=true\n');
  const server = serve([file, '--port', '0'], {
    env: { SCHEMA_REGISTRY_SCHEMA_COMPATIBILITY_LEVEL: 'full' },
  });
  expect(await getJson(`${await server.serving()}/config`)).toMatchObject({ compatibilityLevel: 'FULL' });
  await server.stop();

  const entries = server.output.stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(entries).toContainEqual(
    expect.objectContaining({ level: 'warn', msg: expect.stringContaining('Did you mean mode.mutability?') }),
  );
});

test('a security setting refuses start-up in one line, with code 2', async () => {
  const server = serve(['--port', '0'], { env: { SCHEMA_REGISTRY_CONFIG_PROVIDERS: 's3cret' } });
  expect(await server.exited).toBe(2);
  expect(server.output).toEqual({
    stdout: '',
    stderr: expect.stringMatching(/^schemalog: config\.providers .*\n$/),
  });
  expect(server.output.stderr).not.toContain('s3cret');
});

test('a port in use fails in one line, with code 1', async () => {
  const { server: occupant, port } = await silentServer();
  const server = serve(['--port', String(port)]);
  expect(await server.exited).toBe(1);
  expect(server.output.stderr).toMatch(new RegExp(`^schemalog: .*${port}.*\n$`));
  occupant.close();
});

test('a data directory in use fails in one line, with code 1', async () => {
  const args = ['--port', '0', '--data-dir', scratch()];
  await serve(args).serving();
  const second = serve(args);
  expect(await second.exited).toBe(1);
  expect(second.output.stderr).toMatch(/^schemalog: .*\n$/);
});

test('SIGTERM stops it cleanly while it is still waiting for Kafka', async () => {
  const { server: broker, port } = await silentServer();
  const server = serve([
    ...['--set', 'listeners=http://127.0.0.1:0'],
    ...['--set', `kafkastore.bootstrap.servers=127.0.0.1:${port}`],
    ...['--set', 'kafkastore.init.timeout.ms=600000'],
  ]);
  await once(broker, 'connection');
  expect(await server.stop()).toBe(0);
  expect(server.output.stderr).toBe('');
  broker.close();
});

test('a draining node serves on, until a second signal ends it at once', async () => {
  const server = serve(['--port', '0', '--set', 'schemalog.drain.ms=600000']);
  const url = await server.serving();
  server.child.kill('SIGTERM');
  await untilStatus(`${url}/health/ready`, 503);
  expect(await getJson(`${url}/subjects`)).toEqual([]);

  // A signal that follows at once is taken for an echo of the first.
  await sleep(600);
  expect(await server.stop()).toBe(143);
});

describeNeeding([program('curl')], 'the greeting', () => {
  test('has a curl line that works as printed', async () => {
    const server = serve(['--port', '0']);
    await server.serving();
    const [, line] = /^Try: (.*)$/m.exec(server.output.stderr);
    expect(JSON.parse(await run('sh', ['-c', line]))).toMatchObject({ id: 1 });
  });
});

test('a node that only registers and reads loads no other feature', async () => {
  const spy = join(scratch(), 'spy.js');
  writeFileSync(spy, "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));");
  const server = serve(['--port', '0', '--data-dir', scratch()], { env: { NODE_OPTIONS: `-r "${spy}"` } });
  const url = await server.serving();
  await getJson(`${url}/schemas/ids/${await register(url, 'kept', '"long"')}`);
  server.child.kill('SIGTERM');
  await server.exited;

  const loaded = server.output.stderr.split('\n');
  expect(loaded).toContainEqual(expect.stringContaining('formats/dist/avro/read.js'));
  const unused =
    /\/(express|zod|kafkajs|yaml|@aws-sdk|@bufbuild)\/|\/(warehouse|tables|gate|client)\/dist\/|\/dist\/(ddl|iceberg|thrift|idl)\//;
  expect(loaded.filter((file) => unused.test(file))).toEqual([]);
});
