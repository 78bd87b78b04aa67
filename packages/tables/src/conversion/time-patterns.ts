// The patterns of Hive's `timestamp.formats`, in Java's letters. JavaScript's date libraries stop at milliseconds.
import { TableError } from '../errors';

/** The parts of a time as text has them, not yet checked. */
export type TimeParts = Partial<
  Record<'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' | 'fraction' | 'half' | 'zone', string>
> & { readonly millis?: string };

export const FORMATS_PARAMETER = 'timestamp.formats';
export const ZONE_TEXT = String.raw`[+-]\d\d(?::?\d\d)?|Z|(?:UTC|GMT)(?:[+-]\d\d?(?::?\d\d)?)?|[a-z]+/[\w/+-]+`;

const MAX_PATTERN_CHARS = 200;
const TOKEN = /'((?:[^']|'')*)'|([a-z])\2*|[^]/gi;
const TWO_DIGITS = new Map(
  Object.entries({ M: 'month', d: 'day', H: 'hour', h: 'hour', m: 'minute', s: 'second' }),
);
/** We read the last two without being told. */
const NAMED = new Map([
  ['millis', [/^(?<millis>-?\d{1,15})(?:\.\d*)?$/]],
  ['iso8601', []],
  ['rfc1123', []],
]);

const literal = (text: string): string => text.replace(/[^\w\s]/g, '\\$&');

function sourceOf(run: string, isPacked: boolean): string | undefined {
  const letter = run[0]!;
  if (letter === 'M' && run.length > 2) return '(?<month>[a-z]{3,9})';
  const part = TWO_DIGITS.get(letter);
  if (part) return run.length > 2 ? undefined : `(?<${part}>\\d{${isPacked ? run.length : 1},2})`;
  // Engines disagree about the century of a year of two digits.
  if ('yuY'.includes(letter)) return run.length === 2 ? undefined : String.raw`(?<year>\d{4})`;
  if ('ZXxzV'.includes(letter)) return `(?<zone>${ZONE_TEXT})`;
  return { S: String.raw`(?<fraction>\d{1,9})`, a: '(?<half>[ap]m)', E: '[a-z]{3,9}' }[letter];
}

function compile(pattern: string): RegExp {
  if (pattern.length > MAX_PATTERN_CHARS)
    throw new TableError(`${FORMATS_PARAMETER} has a pattern of more than ${MAX_PATTERN_CHARS} characters.`);
  const refuse = (why: string) =>
    new TableError(`${FORMATS_PARAMETER} has ${JSON.stringify(pattern)}, which cannot be applied: ${why}.`);
  const isPacked = /([yMdHhms])(?!\1)[yMdHhmsS]/.test(pattern);
  let [source, letters] = ['', ''];
  for (const [token, quoted, letter] of pattern.matchAll(TOKEN)) {
    letters += letter ?? '';
    if (quoted !== undefined) source += literal(quoted.replaceAll("''", "'") || "'");
    else if (!letter) source += token === '[' ? '(?:' : token === ']' ? ')?' : literal(token);
    else if (sourceOf(token, isPacked)) source += sourceOf(token, isPacked)!;
    else throw refuse(`${token} is not supported`);
  }
  if (![/[yuY]/, /M/, /d/].every((part) => part.test(letters))) throw refuse('it needs a year, M and d');
  if (letters.includes('h') !== letters.includes('a'))
    throw refuse('h and a go together, and H stands alone');
  try {
    return new RegExp(`^${source}$`, 'i');
  } catch {
    throw refuse('it has a part twice, or an unpaired bracket');
  }
}

/** Each one's groups are `TimeParts`. */
export function timePatterns(formats = ''): RegExp[] {
  return formats
    .split(/(?<!\\),/)
    .map((pattern) => pattern.replaceAll('\\,', ',').trim())
    .filter((pattern) => pattern !== '')
    .flatMap((pattern) => NAMED.get(pattern.toLowerCase()) ?? compile(pattern));
}
