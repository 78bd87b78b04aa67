// The thread that runs a campaign. A fault ends it with an uncaught error.
import { parentPort, workerData } from 'node:worker_threads';
import { Random } from '../random';
import type { Campaign } from './campaign';
import { mutate } from './mutate';
import { Progress } from './progress';
import { requireClear, type OpenTarget, type Target } from './target';

const MAX_BRED_INPUTS = 500;
const MAX_BRED_BYTES = 8192;

const { campaign, scratch, memory } = workerData as {
  campaign: Campaign;
  scratch: string;
  memory: SharedArrayBuffer;
};

/** A parser may refuse with a RangeError, but these are the engine's own. */
const EXHAUSTION = /Maximum call stack|Invalid (array|string|typed array) length|allocation failed/;

async function accepts(target: Target, input: Buffer, random: Random): Promise<boolean> {
  try {
    return (await target.run(Buffer.from(input), random)) !== false;
  } catch (error) {
    if (!target.refusals?.some((kind) => error instanceof kind) || EXHAUSTION.test(String(error)))
      throw error;
    requireClear(String(error));
    return false;
  }
}

async function feed(): Promise<void> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { targets } = require(campaign.module) as { targets: Record<string, OpenTarget> };
  const target = await targets[campaign.name]!(scratch);
  const random = new Random(campaign.seed);
  const progress = new Progress(memory);
  const corpus: Buffer[] = target.seeds.map((seed) => Buffer.from(seed));
  const bredLimit = Math.min(MAX_BRED_INPUTS, 4 * corpus.length);
  let bred = 0;
  while (progress.tried < campaign.inputs) {
    const input = mutate(corpus, target.kind, random);
    progress.begin(input);
    if (!(await accepts(target, input, random))) continue;
    progress.accept();
    // Accepted inputs are mutated further, which leads far from the seeds and still past the first checks.
    if (input.length <= MAX_BRED_BYTES) corpus[target.seeds.length + (bred++ % bredLimit)] = input;
  }
  await target.close?.();
  parentPort!.postMessage('done');
}

void feed();
