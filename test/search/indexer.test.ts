// On the built packages, since the worker thread needs them.
import { createState, defaultRegistryOptions } from '../../packages/core/dist';
import { Analysis, upToDateIndex } from '../../packages/node/dist';

const KINDS = [
  (name) => ({ schema: JSON.stringify({ type: 'record', name: 'R', fields: [{ name, type: 'int' }] }) }),
  (name) => ({
    schema: `/* For the parser */ {"type":"record","name":"R","fields":[{"name":"${name}","type":"int"}]}`,
  }),
  (name) => ({ schemaType: 'JSON', schema: JSON.stringify({ properties: { [name]: { type: 'integer' } } }) }),
  (name) => ({ schemaType: 'PROTOBUF', schema: `syntax = "proto3"; message R { int32 ${name} = 1; }` }),
  (name) => ({ schema: JSON.stringify({ type: 'record', name: 'R', fields: [{ name, type: 'Missing' }] }) }),
];

test('skimmed, parsed and unreadable schemas are each indexed as themselves, over several batches', async () => {
  const state = createState();
  const ids = Array.from({ length: 1500 }, (_, index) => index + 1);
  for (const id of ids) {
    const key = { keytype: 'SCHEMA', subject: `s${id}`, version: 1, magic: 1 };
    const value = { subject: key.subject, version: 1, id, ...KINDS[id % KINDS.length](`f${id}`) };
    const [keyBytes, valueBytes] = [key, value].map((each) => Buffer.from(JSON.stringify(each)));
    state.apply({ offset: id, timestamp: 0, key: keyBytes, value: valueBytes });
  }
  const analysis = new Analysis({
    maxSchemaDepth: 400,
    maxComparisonSteps: 1_000_000,
    cacheBytes: 2 ** 20,
    analysisTimeoutMs: 60_000,
  });
  const services = { analysis, health: {}, registryOptions: defaultRegistryOptions } as never;
  try {
    const [index] = await Promise.all([1, 2].map(() => upToDateIndex(services, state, 'searchContent')));
    const isBroken = (id) => id % KINDS.length === 4;
    const found = ids.map((id) => index.withField({ name: `f${id}` }).map((schema) => schema.id));
    expect(found).toEqual(ids.map((id) => (isBroken(id) ? [] : [id])));
    expect(Array.from(index.unreadable(), ({ id }) => id)).toEqual(ids.filter(isBroken));
  } finally {
    analysis.worker.stop();
  }
});
