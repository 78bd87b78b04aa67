import type { Random } from '../random';

/** A parser, with what uses its result. */
export interface Target {
  /** `text` is also mutated word by word, and as JSON wherever it is JSON. */
  readonly kind: 'text' | 'bytes';
  /** Good inputs to start from. */
  readonly seeds: readonly (Buffer | string)[];
  /** Returns false, or throws one of `refusals`, if it refuses the input. Any other error is a fault. */
  run(input: Buffer, random: Random): unknown;
  readonly refusals?: readonly (abstract new (...args: never[]) => Error)[];
  close?(): unknown;
}

/** `scratch` is an empty directory, which is removed afterwards. */
export type OpenTarget = (scratch: string) => Target | Promise<Target>;

/** The engine's words for a slip of ours. They tell a user nothing, whatever error carries them. */
const SLIP =
  /Cannot (read propert|destructure|convert (undefined|null|object)|mix BigInt|use 'in')|is not (a function|iterable)|argument must be/;

export function requireClear(message: string): void {
  if (SLIP.test(message)) throw new Error(`It was refused in words that name no cause: ${message}`);
}
