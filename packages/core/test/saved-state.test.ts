import { types } from 'node:util';
import { inflateRawSync } from 'node:zlib';
import { accessRulesOf, createState, prepareForSaving, saveState, StateLoader } from '../src';
import { schemaKey, schemaValue, TestRegistry } from './test-registry';

function newRegistry() {
  const registry = new TestRegistry();
  prepareForSaving(registry.state);
  return registry;
}

function save({ state }, earlier = []) {
  const saved = saveState(state, earlier);
  const frames = [...saved.frames].filter(({ length }) => length > 0);
  saved.stored();
  return frames;
}

function load(frames) {
  const registry = new TestRegistry();
  const loader = new StateLoader(registry.state);
  for (const frame of frames) loader.take(frame);
  loader.finish();
  return registry;
}

/** Also what only a later write would show. */
const everything = (registry) => {
  const { ids, rejects, spellings, subjects, newerKeys } = registry.state;
  return {
    ...registry.observable(),
    facts: JSON.stringify(
      [ids.save(), rejects.save(), spellings.save(), subjects.save(), newerKeys],
      (_, value) => (types.isMap(value) ? [...value] : value),
    ),
    rules: accessRulesOf(registry.state).all(),
  };
};

const own = (kind, name) => ({ keytype: 'NOOP', subject: `schemalog:${kind}:${name}`, magic: 0 });
const config = (subject) => ({ keytype: 'CONFIG', subject, magic: 0 });
const rule = { v: 1, name: 'r', users: ['ann'], groups: [], actions: ['read'], subjects: ['*'] };
const contract = {
  schemaType: 'JSON',
  references: [{ name: 'a', subject: 'a', version: 1 }],
  metadata: { tags: { x: ['PII'] }, properties: { owner: 'größe \ud83d' } },
  ruleSet: { domainRules: [{ name: 'r', kind: 'CONDITION', mode: 'WRITE', type: 'CEL', expr: 'true' }] },
};
const HISTORY = [
  [schemaKey('a', 1), schemaValue('a', 1, 1, '"int"')],
  [schemaKey(':.x:b', 1), schemaValue(':.x:b', 1, 7, '{}', contract)],
  [schemaKey('c', 1), schemaValue('c', 1, 1, '"int"')],
  [schemaKey('clash', 1), schemaValue('clash', 1, 1, '"long"')],
  [schemaKey('a', 2), schemaValue('a', 2, 9, '"long"')],
  [
    { keytype: 'DELETE_SUBJECT', subject: 'a', magic: 0 },
    { subject: 'a', version: 2 },
  ],
  [schemaKey('a', 2), null],
  [config('a'), { compatibilityLevel: 'NONE' }],
  ['{"magic":0,"subject":"a","keytype":"CONFIG"}', null],
  [config('c'), { compatibilityLevel: 'FULL' }],
  [config('c'), 'junk'],
  [own('access', 'r'), rule],
  [own('access', 'r'), { v: 1, users: 5 }],
  [own('access', 'r'), 'junk'],
  [own('policy', 'a'), { v: 2 }],
  [own('policy', 'a'), null],
  [schemaKey('d', 1), '{"id":40,'],
  [{ keytype: 'DELETE_SUBJECT', subject: 'a', magic: 0 }, null],
  [config('c'), null],
];

test.each([...HISTORY.keys()])(
  'a snapshot after %i records, and the rest, give the state from zero',
  (cut) => {
    const whole = newRegistry();
    for (const [key, value] of HISTORY.slice(0, cut)) whole.append(key, value);
    let frames = save(whole);
    let resumed = load(frames);
    for (const [key, value] of HISTORY.slice(cut)) {
      expect(everything(resumed)).toEqual(everything(whole));
      resumed.state.apply(whole.append(key, value).log.at(-1));
      // Each snapshot is made from the one before it.
      resumed = load((frames = save(resumed, frames)));
    }
    expect(everything(resumed)).toEqual(everything(whole));
  },
);

test('tentative records leave no trace', () => {
  const registry = newRegistry();
  const record = { key: Buffer.from(JSON.stringify(config('a'))), value: Buffer.from('{"normalize":true}') };
  registry.state.tentatively((apply) => apply([record]));
  expect(load(save(registry)).state.configs.names()).toEqual([]);
});

test('a state that has not kept its records is not saved', () => {
  expect(() => saveState(createState(), [])).toThrow('has not kept its records');
});

describe('with compressed texts', () => {
  const COUNT = 1_000;
  const textOf = (id) => JSON.stringify({ type: 'fixed', name: `N${id}_`, size: 1, doc: 'x'.repeat(10_000) });
  const texts = (registry) => Array.from({ length: COUNT }, (_, at) => registry.textOf(at + 1));
  function filled() {
    const registry = newRegistry();
    for (let id = 1; id <= COUNT; id++)
      registry.append(schemaKey(`s${id}`, 1), schemaValue(`s${id}`, 1, id, textOf(id)));
    return registry.append(schemaKey('twin', 1), schemaValue('twin', 1, 900, textOf(900)));
  }

  test('the frames give the state as it was, whatever happens while they are written', () => {
    const registry = filled();
    const expected = texts(registry);
    const frames = [];
    let next = COUNT;
    for (const frame of saveState(registry.state, []).frames) {
      frames.push(frame);
      registry.append(schemaKey(`s${next}`, 1), null);
      next -= 2;
    }
    const loaded = load(frames);
    expect(frames.some(([kind]) => kind === 1)).toBe(true);
    expect(texts(loaded)).toEqual(expected);
    expect(loaded.state.schemas.withText(textOf(900)).map(({ holders }) => holders.length)).toEqual([2]);
  });

  test('a text that was deleted permanently is in no later snapshot', () => {
    const frames = save(filled());
    const holds = (all) =>
      all.some((frame) => (frame[0] === 1 ? inflateRawSync(frame.subarray(5)) : frame).includes('N950_'));
    expect(holds(frames)).toBe(true);
    const later = save(load(frames).append(schemaKey('s950', 1), null), frames);
    expect(holds(later)).toBe(false);
    expect(load(later).textOf(951)).toBe(textOf(951));
  });
});
