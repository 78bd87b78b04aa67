import { perObject } from '../../common/memo';
import { wholeSlice } from '../../excerpt';
import { printJson, type JsonNode } from '../../json-text';
import { printNumber, printNumberValue } from './numbers';

const MAX_EXCERPT_CHARS = 80;

export function canonicalText(value: JsonNode): string {
  return printJson(value, { number: printNumber });
}

export function normalizedText(value: JsonNode): string {
  return printJson(value, { number: printNumber, sortKeys: true });
}

/** Equal for two values exactly when a validator takes them to be equal. */
export function valueKey(value: JsonNode): string {
  return printJson(value, { number: printNumberValue, sortKeys: true });
}

export function shorten(text: string): string {
  return text.length > MAX_EXCERPT_CHARS ? `${wholeSlice(text, 0, MAX_EXCERPT_CHARS - 1)}…` : text;
}

/** A value, short enough for a message. */
export const excerpt = perObject((value: JsonNode) => shorten(canonicalText(value)));

/** `a`, `a and b`, `a, b and c`. */
export function listOf(items: readonly string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

/** A step from a value to one inside it: a property's name, a tuple position, or a mark for "any". */
export type Step = string | number;
export const ANY_ITEM = '[]';
export const ANY_PROPERTY = '*';

/** A place in the data by name, such as `lines[].price`. */
export function locationOf(steps: readonly Step[]): string {
  if (steps.length === 0) return '(root)';
  const spelled = steps.map((step) =>
    typeof step === 'number' ? `[${step}]` : step === ANY_ITEM ? step : `.${step}`,
  );
  return spelled.join('').replace(/^\./, '');
}

/** A location as it reads in a sentence. */
export function placeOf(steps: readonly Step[]): string {
  return steps.length === 0 ? 'the root' : `"${locationOf(steps)}"`;
}
