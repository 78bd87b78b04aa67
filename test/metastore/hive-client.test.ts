// Hive 4's own client, which has no fallback for the calls that it added.
import { join } from 'node:path';
import { LIGHT_JVM_FLAGS } from '../../scripts/src/services/java';
import { resolveClasspath } from '../../scripts/src/services/maven';
import { run } from '../operations/processes';
import { describeNeeding, javaAndMaven, serviceStartTimeoutMs } from '../support/services';
import { startMetastore } from './support';

/** Its own list of dependencies holds most of Hadoop. */
const JARS = [
  'org.apache.hive:hive-standalone-metastore-common:4.0.1',
  'org.apache.hive:hive-storage-api:4.0.1',
  'org.apache.thrift:libthrift:0.16.0',
  'org.apache.thrift:libfb303:0.9.3',
  'org.apache.hadoop:hadoop-client-api:3.3.6',
  'org.apache.hadoop:hadoop-client-runtime:3.3.6',
  'org.apache.httpcomponents:httpclient:4.5.13',
  'org.apache.httpcomponents:httpcore:4.4.13',
  'org.apache.commons:commons-lang3:3.12.0',
  'commons-logging:commons-logging:1.2',
  'com.google.guava:guava:22.0',
  ...['core', 'databind', 'annotations'].map((name) => `com.fasterxml.jackson.core:jackson-${name}:2.16.1`),
  'org.slf4j:slf4j-api:1.7.36',
  'org.slf4j:slf4j-nop:1.7.36',
];

describeNeeding([javaAndMaven], "Hive 4's client", () => {
  let outcomes: Map<string, string>;
  beforeAll(async () => {
    const classpath = await resolveClasspath('hive-4.0.1', JARS, { transitive: false });
    const { uri } = await startMetastore();
    const output = await run('java', [
      ...LIGHT_JVM_FLAGS,
      '-cp',
      classpath,
      join(__dirname, 'HiveClient.java'),
      uri,
    ]);
    outcomes = new Map(output.split('\n').map((line) => line.split('\t')));
  }, serviceStartTimeoutMs);

  test.each([
    ['create a database', 'done'],
    ['create it again', /^AlreadyExistsException/],
    ['alter a database', 'Second'],
    ['databases by pattern', '[shop]'],
    ['a managed location', /^MetaException.*managedLocationUri/],
    ['create tables', 'done'],
    ['tables by pattern', '[sales]'],
    ['tables by type', '[sale_2]'],
    ['tables by name', '[sales]'],
    ['commit', 'done'],
    ['a commit that lost the race', /^MetaException: The table has been modified/],
    ['what was committed', 'v2'],
    ['a table with its statistics', '7'],
    ["another engine's statistics", '[]'],
    ['drop in another catalog', /no catalog 'spark'/],
    ['add partitions', '[1, 2]'],
    ['append by values', '[3]'],
    ['append by name', '[4]'],
    ['partition names', '[day=1, day=2, day=3]'],
    ['partitions by filter', '[3, 4]'],
    ['partitions by names', '[2, 4]'],
    ['some parameters and no columns', '{rows=1} []'],
    ['drop by values', 'true'],
    ['drop by name', 'true'],
    ['partitions left', '[3, 4]'],
    ["one table's notifications", '[CREATE_TABLE]'],
    ['columns left out', '2'],
    ['columns given once', '3'],
    ['purge a partition on S3', /^MetaException.*cannot purge/],
    ['purge a table on S3', /^MetaException.*cannot purge/],
    ['drop a table', 'done'],
    ['tables left', '[sale_2]'],
    ['drop a database', 'done'],
    ['drop it if it exists', 'done'],
    ['databases left', '[default]'],
  ])('%s', (name, expected) => {
    expect(outcomes.get(name)).toEqual(
      typeof expected === 'string' ? expected : expect.stringMatching(expected),
    );
  });
});
