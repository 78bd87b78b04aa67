import { purgeSubject, register, softDeleteSubject } from '../../../../test/simulation/operations';
import { SnapshotDisk } from '../../../../test/simulation/snapshot-disk';
import { TestCluster } from './harness';

test('a snapshot that seems young, by a clock since set back, brings no purged version back', async () => {
  const cluster = new TestCluster({ deleteRetentionMs: 20_000 });
  const disk = new SnapshotDisk();
  cluster.disks.set('http://b', disk);
  const [a, b] = await cluster.start('eligible', 'replica');
  b.process.wallClockSkewMs = 3_600_000;
  await cluster.run(a, register('gone', 'S'));
  // The jump may pass for a slow save, after which the node rests for five minutes.
  await cluster.wait(310_000);
  cluster.kill(b);
  expect(Buffer.concat(disk.saved.frames).includes('gone')).toBe(true);

  await cluster.run(a, softDeleteSubject('gone'));
  await cluster.run(a, purgeSubject('gone'));
  await cluster.run(a, register('kept', 'T'));
  cluster.broker.compact();
  await cluster.wait(30_000);
  cluster.broker.compact();
  const { node } = await cluster.add('http://b', 'replica');

  expect(node.state.subjects.names()).toEqual(['kept']);
});
