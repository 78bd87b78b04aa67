import { CopyNeeded, createState, StateFromApi, stepsOfFeed } from '@schemalog/core';
import { pageOf } from '../src/feed-answers';

const page = {
  cursor: '1.a',
  registry: 'file',
  reach: 5,
  idJump: 10,
  more: false,
  waitedMs: 0,
  records: null,
};

test.each([
  ['reach', { reach: undefined }],
  ['cursor', { cursor: 1 }],
  ['records', { records: {} }],
  ['records', { records: [{ key: 1, value: null }] }],
  ['event', { event: null }],
])('a page with a bad %s is refused by name', (name, change) => {
  expect(pageOf(page)).toBe(page);
  expect(() => pageOf({ ...page, ...change })).toThrow(`"${name}" is missing or malformed`);
});

const CONFIG = '{"keytype":"CONFIG","subject":"a","magic":0}';

test.each([
  ['#', '{}'],
  ['{"keytype":"OTHER"}', '{}'],
  [CONFIG, '{'],
  [CONFIG, '5'],
])('the record %s: %s cannot be read, and calls for a new copy', (key, value) => {
  const mirror = { source: 's', subjects: [], turn: 1, startedAt: 1, copied: true, omissions: [], ended: [] };
  const records = [{ key: Buffer.from(key), value: Buffer.from(value) }];
  expect(() => [...stepsOfFeed(createState(), mirror, records)]).toThrow(CopyNeeded);
});

test.each(['subject', 'version'])('a listed version without its %s is refused by name', (name) => {
  const version = { subject: 'a', version: 1, id: 1, schema: '"int"', [name]: undefined };
  expect(() => new StateFromApi().addVersion(version)).toThrow(`"${name}" is missing or malformed`);
});
