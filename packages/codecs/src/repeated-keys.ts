// `JSON.parse` keeps the last value of a repeated key, and says nothing of the others.
import { wholeSlice } from '@schemalog/formats/excerpt';

const isSpace = (code: number): boolean => code <= 0x20;

function keyCount(root: unknown): number {
  let count = 0;
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    if (Array.isArray(value)) {
      for (const item of value) if (typeof item === 'object') pending.push(item);
    } else if (typeof value === 'object' && !(value instanceof Number)) {
      for (const key in value) {
        count++;
        const member = (value as Record<string, unknown>)[key];
        if (typeof member === 'object') pending.push(member);
      }
    }
  }
  return count;
}

/** Counts the colons that follow a quote. Few strings hold one. */
function mostKeysIn(text: string): number {
  let count = 0;
  for (let colon = text.indexOf(':'); colon !== -1; colon = text.indexOf(':', colon + 1)) {
    let at = colon - 1;
    while (isSpace(text.charCodeAt(at))) at--;
    if (text[at] === '"' && (text[at - 1] !== '\\' || text[at - 2] === '\\')) count++;
  }
  return count;
}

function search(text: string): string | undefined {
  const objects: Set<string>[] = [];
  let [start, end] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '{') objects.push(new Set());
    else if (char === '}') objects.pop();
    else if (char === '"') {
      for (start = at++; text[at] !== '"'; at++) if (text[at] === '\\') at++;
      end = at + 1;
    } else if (char === ':') {
      const [key, keys] = [JSON.parse(text.slice(start, end)) as string, objects.at(-1)!];
      if (keys.has(key)) return key;
      keys.add(key);
    }
  }
  return undefined;
}

const MAX_SHOWN_CHARS = 100;

/** A clause that names a key which one object has twice, if there is one. `parsed` is the value of the valid `text`. */
export function repeatedKeyFault(text: string, parsed: unknown): string | undefined {
  const key = mostKeysIn(text) === keyCount(parsed) ? undefined : search(text);
  if (key === undefined) return undefined;
  return `an object has the key ${JSON.stringify(wholeSlice(key, 0, MAX_SHOWN_CHARS))} twice`;
}
