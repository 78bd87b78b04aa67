import { Script, createContext } from 'node:vm';

const BASE_STEPS = 1_000_000;
const STEPS_PER_BYTE = 4;
export const CHARS_PER_STEP = 16;
const MAX_EXPRESSION_CHARS = 65_536;
const MAX_UNCOUNTED_MS = 1000;

/** The work that one rule may do on one record. Steps, unlike time, come out the same on a busy machine. */
export class Budget {
  readonly steps: number;
  private spent = 0;

  constructor(payloadBytes: number) {
    this.steps = BASE_STEPS + STEPS_PER_BYTE * payloadBytes;
  }

  spend(steps: number): void {
    if ((this.spent += steps) > this.steps) throw new Error(`it takes more than ${this.steps} steps`);
  }
}

export function requireExpression(text: string | undefined): string {
  if (!text?.trim()) throw new Error('it has no expression');
  if (text.length <= MAX_EXPRESSION_CHARS) return text;
  throw new Error(`its expression has more than ${MAX_EXPRESSION_CHARS} characters`);
}

/** The libraries recurse over an expression, and JSONata's even over a row of comments. */
export function inPlainWords(message: string): string {
  return message.replaceAll('Maximum call stack size exceeded', 'it nests or chains too deeply');
}

let timed: { script: Script; context: { call?: () => unknown } } | undefined;

/** For a library's work that cannot be counted. Only a script can be given a timeout. */
export function withTimeLimit<T>(call: () => T): T {
  timed ??= { script: new Script('call()'), context: createContext({}) };
  timed.context.call = call;
  try {
    return timed.script.runInContext(timed.context, { timeout: MAX_UNCOUNTED_MS }) as T;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw cause;
    throw new Error(`it takes more than ${MAX_UNCOUNTED_MS} ms`, { cause });
  } finally {
    timed.context.call = undefined;
  }
}
