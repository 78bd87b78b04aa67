// Our own kinds of record, as they come from a log, a mirror's source or a snapshot.
import { deepStrictEqual } from 'node:assert';
import { createSecretKey } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { RegistryClient } from '@schemalog/client';
import type { EncodedRecord, Mirror, RegistryState } from '@schemalog/core';
import * as core from '@schemalog/core';
import { FeedError, pageOf } from '@schemalog/mirror/dist/feed-answers';
import { readSnapshot, StartupError } from '@schemalog/node';
import type { SnapshotHeader } from '@schemalog/node';
import { writeSnapshot } from '@schemalog/node/dist/storage/snapshot-format';
import { newRegistryState } from '@schemalog/server/dist/state';
import { requireClear, type Target } from '../target';
import { startNode } from './http';
import { LatestDraft, ownRequests } from './own-requests';

const INPUTS_PER_STATE = 25;
const SECRET = 'a secret for sensitive metadata';

interface TextRecord {
  readonly key: string;
  readonly value: string | null;
}

const MIRROR: Mirror = {
  source: 'source',
  subjects: [],
  turn: 1,
  startedAt: 1,
  copied: true,
  omissions: [],
  ended: [],
};
const sensitive = { properties: { password: 'a' }, sensitive: ['password'] };
const MORE_REQUESTS = [
  { method: 'POST', path: '/subjects/sealed/versions', body: { schema: '"int"', metadata: sensitive } },
  { method: 'PUT', path: '/api/v1/subjects/sealed/policy', body: { warnings: 'refuse' } },
  { method: 'POST', path: '/dek-registry/v1/keks', body: { name: 'k', kmsType: 'local', kmsKeyId: 'a' } },
  { method: 'POST', path: '/dek-registry/v1/keks/k/deks/orders', body: { encryptedKeyMaterial: 'AAE=' } },
  {
    method: 'POST',
    path: '/associations',
    body: {
      ...{ resourceName: 'orders', resourceNamespace: 'main', resourceId: '1', resourceType: 'topic' },
      associations: [{ subject: 'orders', associationType: 'value', lifecycle: 'WEAK' }],
    },
  },
  { method: 'POST', path: '/api/v1/losses', body: { reason: 'A lost disk' } },
];
/** The kinds that take more than a request to come about. */
const RARER_RECORDS = Object.entries({
  'ids:.': { highest: 50 },
  'gaps:.': { gaps: [{ from: 10, to: 20 }] },
  'ceiling:.': { highest: 50, ceiling: 2_000_000_000 },
  'webhook:chat': { sequence: 1, lost: 2, lostAt: 1000 },
  'lock:1': { id: 1, targets: [{ type: 'EXCLUSIVE', database: 'shop', table: 'sales' }], heartbeatAt: 1000 },
  'mirror:current': { ...MIRROR, promotedAt: 1000, trouble: { kind: 'mirrorClash', message: 'Why' } },
  'restore:open': { backup: 'a', part: 'all', highest: 5, nothingLost: false, withAccessRules: true },
}).map(([name, value]) => ({
  key: JSON.stringify({ keytype: 'NOOP', subject: `schemalog:${name}`, magic: 0 }),
  value: JSON.stringify({ v: 1, ...value }),
}));

/** What a node writes for good requests, as its feed gives it to a mirror. */
async function writtenRecords(scratch: string): Promise<readonly TextRecord[]> {
  const node = await startNode(scratch, { 'metadata.encoder.secret': SECRET });
  const client = new RegistryClient({ url: `http://127.0.0.1:${node.port}` });
  const draft = new LatestDraft();
  try {
    const { cursor } = await client.mirror.changes({});
    for (const { method, path, body } of [...ownRequests, ...MORE_REQUESTS])
      if (method === 'POST' || method === 'PUT')
        draft.learnFrom(JSON.stringify(await client.request({ method, path: draft.into(path), body })) ?? '');
    return (await client.mirror.changes({ after: cursor })).records!;
  } finally {
    client.close();
    await node.stop();
  }
}

const encoded = ({ key, value }: TextRecord): EncodedRecord => ({
  key: Buffer.from(key),
  value: value === null ? null : Buffer.from(value),
});

function jsonIn(input: Buffer): unknown {
  try {
    return JSON.parse(String(input));
  } catch {
    return undefined;
  }
}

/** Undefined unless it is JSON of a key and a value, which are texts. */
function recordIn(input: Buffer): EncodedRecord | undefined {
  const { key, value } = (jsonIn(input) ?? {}) as Partial<TextRecord>;
  const fits = typeof key === 'string' && (value === null || typeof value === 'string');
  return fits ? encoded({ key, value }) : undefined;
}

const newState = () => newRegistryState({ encoder: { secret: createSecretKey(Buffer.from(SECRET)) } });

function replayed(records: readonly TextRecord[]): RegistryState {
  const state = newState();
  core.prepareForSaving(state);
  records.forEach((record, offset) => state.apply({ ...encoded(record), offset, timestamp: 1000 }));
  return state;
}

const backupOf = (state: RegistryState) => [...core.backupLines(core.takeSnapshot(state))];
/** Without the header and the trailer, which tell the time. */
const contentsOf = (state: RegistryState) => backupOf(state).slice(1, -1);

function requireSeedOfEachKind(records: readonly TextRecord[]): void {
  const { slices, rejects } = replayed(records);
  const isSeeded = (kind: string) => records.some(({ key }) => new RegExp(`[":]${kind}[":]`).test(key));
  deepStrictEqual(rejects.skipped, []);
  deepStrictEqual(
    [...slices.keys()].filter((kind) => !isSeeded(kind)),
    [],
    'A kind of record has no seed.',
  );
}

/**
 * Replay must take anything, and a backup and a snapshot of what it accepts must open again. That is checked
 * for several inputs at once, so a fault may be that of an input before the one reported.
 */
export async function ownRecord(scratch: string): Promise<Target> {
  const written = await writtenRecords(scratch);
  const seeds = [...written, ...RARER_RECORDS];
  requireSeedOfEachKind(seeds);
  let state = replayed(written);
  let offset = written.length;
  return {
    kind: 'text',
    seeds: seeds.map((record) => JSON.stringify(record)),
    run(input) {
      const record = recordIn(input);
      if (!record) return false;
      const { skippedCount } = state.rejects;
      state.apply({ ...record, offset: offset++, timestamp: 1000 });
      const isTaken = state.rejects.skippedCount === skippedCount;
      if (offset % INPUTS_PER_STATE > 0) return isTaken;
      for (const { reason } of state.rejects.skipped) requireClear(reason);
      const reader = new core.BackupReader(newState());
      for (const line of backupOf(state).join('').trimEnd().split('\n')) reader.read(line);
      reader.finish();
      const loaded = newState();
      const loader = new core.StateLoader(loaded);
      for (const frame of core.saveState(state, []).frames) loader.take(frame);
      // Not compared: of two records that claim one table's name or one event's number, either may come first.
      backupOf(loaded);
      state = replayed(written);
      return isTaken;
    },
  };
}

export function confluentKey(): Target {
  const kek = { tenant: 'default', name: 'k', type: 'KEK' };
  const dek = {
    tenant: 'default',
    kekName: 'k',
    subject: 's',
    algorithm: 'AES256_GCM',
    version: 1,
    type: 'DEK',
  };
  const values = [
    [kek, { ...kek, kmsType: 'local', kmsKeyId: 'a', kmsProps: { a: 'b' }, shared: false, deleted: false }],
    [dek, { ...dek, encryptedKeyMaterial: 'AAE=', deleted: true }],
  ];
  return {
    kind: 'text',
    seeds: values.map(([key, value]) =>
      JSON.stringify({ key: JSON.stringify(key), value: JSON.stringify(value) }),
    ),
    run(input) {
      const [keys, record] = [new core.ConfluentKeys(), recordIn(input)];
      if (record) keys.apply({ ...record, offset: 0, timestamp: 1000 });
      for (const { reason } of keys.rejects.skipped) requireClear(reason);
      return record !== undefined && keys.rejects.skippedCount === 0;
    },
  };
}

/** Planning what to write for a page must leave the state as it was. */
export async function mirrorPage(scratch: string): Promise<Target> {
  const written = await writtenRecords(scratch);
  const states = [0, 0.5, 1].map((share) => replayed(written.slice(0, share * written.length)));
  const before = states.map(contentsOf);
  const mirrors = [MIRROR, { ...MIRROR, subjects: ['orders*'] }, { ...MIRROR, context: '.copy' }];
  const all = [...written, ...RARER_RECORDS];
  const position = { cursor: '1.a', registry: 'file', reach: 5, idJump: 10, more: false, waitedMs: 0 };
  const retention = { count: 100, ageMs: 1_000_000, webhooks: [], backlogCount: 100 };
  return {
    kind: 'text',
    seeds: all.map((_, at) => JSON.stringify({ ...position, records: all.slice(at, at + 3) })),
    refusals: [FeedError, core.CopyNeeded, core.MirrorPaused],
    run(input, random) {
      const [state, mirror] = [random.pick(states), random.pick(mirrors)];
      const records = pageOf(jsonIn(input)).records?.map(encoded) ?? [];
      return core.recordsOfSteps(state, mirror, core.stepsOfFeed(state, mirror, records), retention);
    },
    close: () => deepStrictEqual(states.map(contentsOf), before),
  };
}

/** The versions and settings that a registry without a feed lists, for a mirror or a backup. */
export function listedVersion(): Target {
  const version = {
    ...{ subject: ':.eu:orders', version: 2, id: 7, schemaType: 'AVRO', schema: '"int"', deleted: false },
    references: [{ name: 'a', subject: 'b', version: 1 }],
    metadata: { tags: { a: ['PII'] }, properties: { owner: 'shop' } },
    ruleSet: { domainRules: [{ name: 'a', kind: 'CONDITION', mode: 'WRITE', type: 'CEL', expr: 'true' }] },
  };
  return {
    kind: 'text',
    seeds: [JSON.stringify([version, { compatibilityLevel: 'FULL', normalize: true, alias: 'b' }])],
    refusals: [core.Failure],
    run(input) {
      const answers = jsonIn(input);
      if (!Array.isArray(answers) || !answers[0] || !answers[1]) return false;
      const built = new core.StateFromApi();
      built.addVersion(answers[0] as typeof version);
      built.addSetting('CONFIG', 'orders', answers[1] as object);
      return backupOf(built.state);
    },
  };
}

function repairChecksums(file: Buffer): void {
  for (let at = 0, checksum = 0; at + 8 <= file.length;) {
    const frame = file.subarray(at + 8, at + 8 + file.readUInt32BE(at));
    if (frame.length > 0) checksum = crc32(frame, checksum);
    file.writeUInt32BE(checksum, at + 4);
    at += 8 + frame.length;
  }
}

/** Damage must be noticed. Behind good checksums it need not be, but must not end or hang the process. */
export async function snapshotFile(scratch: string): Promise<Target> {
  const state = replayed((await writtenRecords(scratch)).slice(0, 12));
  const path = join(scratch, 'snapshot');
  const file = await open(path, 'ax');
  const header = { reader: 'fuzz', bookmark: { position: 12 } } as SnapshotHeader;
  await writeSnapshot(
    file,
    { ...header, topic: 't', brokers: [] },
    core.saveState(state, []).frames,
    undefined,
  );
  await file.close();
  return {
    kind: 'bytes',
    seeds: [await readFile(path)],
    refusals: [StartupError],
    run(input, random) {
      const isRepaired = random.chance(0.7);
      if (isRepaired) repairChecksums(input);
      writeFileSync(path, input);
      const loaded = newState();
      readSnapshot(path, [], loaded);
      if (!isRepaired) deepStrictEqual(contentsOf(loaded), contentsOf(state));
      // Or every input would be bred from one with bad checksums.
      return isRepaired;
    },
  };
}
