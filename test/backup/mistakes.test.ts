// Slips at the command line that must cost nothing.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeTopic } from '@schemalog/kafka';
import { asOptions, schemalog } from '../doctor/cli';
import { uniqueName } from '../support/kafka';
import { eventually, onFile, onKafka, scratchDirectory, startRegistry } from '../support/registry';
import { describeWithKafka } from '../support/services';

async function backedUp(subject: string) {
  const [file, directory] = [join(scratchDirectory(), 'backup.jsonl'), scratchDirectory()];
  const node = await startRegistry(onFile(directory));
  await node.register(subject, '"int"');
  await schemalog('backup', file, '--url', node.url);
  return { file, directory, node };
}

test('a backup replaces no file but a backup', async () => {
  const { file, directory, node } = await backedUp('a');
  for (const path of [node.propertiesFile, join(directory, 'schemas.log')]) {
    const before = readFileSync(path);
    expect(await schemalog('backup', path, '--url', node.url)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('is not a backup'),
    });
    expect(readFileSync(path)).toEqual(before);
  }
  expect((await schemalog('backup', file, '--url', node.url)).exitCode).toBe(0);
});

test('a restore stays out of what is mirrored', async () => {
  const [source, mirrored, own] = await Promise.all([backedUp('a'), backedUp(':.old:b'), backedUp('b')]);
  const directory = scratchDirectory();
  const standby = await startRegistry({
    ...onFile(directory),
    'schemalog.mirror.source': source.node.url,
    'schemalog.mirror.context': '.old',
  });
  await eventually(async () => expect((await standby.get('/subjects')).json).toEqual([':.old:a']));
  await standby.stop();

  expect(await schemalog('restore', mirrored.file, '--data-dir', directory)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Context '.old' is a mirror"),
  });
  expect((await schemalog('restore', own.file, '--data-dir', directory)).exitCode).toBe(0);
});

describeWithKafka('with settings that name a topic', (brokers) => {
  const topic = uniqueName();
  let file: string;
  beforeAll(async () => ({ file } = await backedUp('a')));

  test('--data-dir is refused, not passed over', async () => {
    const settings = asOptions(onKafka(brokers, topic));
    expect(await schemalog('restore', file, ...settings, '--data-dir', scratchDirectory())).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`topic ${topic}`),
    });
    expect(await describeTopic({ brokers }, topic)).toBeUndefined();
  });

  test('a dry run needs no log, and makes none', async () => {
    const [missing, directory] = [uniqueName(), join(scratchDirectory(), 'new')];
    for (const target of [asOptions(onKafka(brokers, missing)), ['--data-dir', directory]])
      expect((await schemalog('restore', file, ...target, '--dry-run')).stdout).toContain('Would restore 1');
    expect([await describeTopic({ brokers }, missing), existsSync(directory)]).toEqual([undefined, false]);
    expect((await schemalog('backup', file, '--brokers', brokers[0], '--topic', missing)).stderr).toBe(
      `schemalog: Topic ${missing} does not exist.\n`,
    );
  });
});
