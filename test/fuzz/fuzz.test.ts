import { runCampaign } from '../../scripts/dist/fuzz/campaign';
import { targets } from '../../scripts/dist/fuzz/targets';

const caps = { seed: 1, inputs: 1000, maxMsPerInput: 30_000, maxMegabytes: 512 };
/** Each input costs these several milliseconds. */
const FEWER_INPUTS = new Map(
  ['cel', 'yaml', 'buf-workspace', 'key-store', 'proxy-protocol', 'iceberg-api'].map((name) => [name, 200]),
);
const timeoutMs = 300_000;

test.each(Object.keys(targets))(
  'no input to %s crashes it, hangs it or gets a 500',
  async (name) => {
    const module = require.resolve('../../scripts/dist/fuzz/targets');
    const inputs = FEWER_INPUTS.get(name) ?? caps.inputs;
    const { tried, accepted, fault } = await runCampaign({ ...caps, inputs, module, name });
    expect(fault && { ...fault, input: fault.input.toString('latin1', 0, 2000) }).toBeUndefined();
    expect(tried).toBe(inputs);
    // Or the inputs never got past the first check.
    expect(accepted).toBeGreaterThan(tried / 100);
  },
  timeoutMs,
);

test.each([
  ['crash', {}, /TypeError/],
  ['unclear', {}, /name no cause/],
  ['recursion', {}, /call stack/],
  ['hang', { maxMsPerInput: 2000 }, /over 2000 ms/],
  ['heap', { maxMegabytes: 64 }, /memory limit|over 128 MB/],
  ['buffers', { maxMegabytes: 64 }, /over 128 MB/],
])('a planted fault is found, with its input: %s', async (name, lower, description) => {
  const { fault } = await runCampaign({ ...caps, ...lower, module: require.resolve('./planted.cjs'), name });
  expect(fault.description).toMatch(description);
  expect(fault.input.includes(0)).toBe(true);
});
