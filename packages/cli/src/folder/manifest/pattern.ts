// Globs whose parts can be named, so that a path can be turned into a subject and a version.
import { posix } from 'node:path';
import { entryOf } from '@schemalog/formats';

const PART = /\{([A-Za-z]\w*)\}/g;
const TOKEN = /(?:\*\*\/)+|\*+|\?|\{[A-Za-z]\w*\}|\{[^{}]*,[^{}]*\}|\[!?[\w-]+\]|[^]/gu;

/** The engine refuses a very long expression, and each wildcard multiplies the ways that a path may be tried. */
const MAX_CHARS = 1_000;
const MAX_WILDCARDS = 10;
const WILDCARD = /\*+|\{[A-Za-z]\w*\}/g;

export type Parts = ReadonlyMap<string, string>;

export function tidyPath(path: string): string {
  return posix.normalize(path.replaceAll('\\', '/')).replace(/\/$/, '');
}

function sourceOf(glob: string, named: Set<string>): string {
  return glob.replace(TOKEN, (token) => {
    const inner = token.slice(1, -1);
    if (token.startsWith('**/')) return '(?:.*/)?';
    if (token.startsWith('*')) return token === '*' ? '[^/]*' : '.*';
    if (token === '?') return '[^/]';
    if (inner === '') return token.replace(/[$()+.[\\\]^{|}]/, '\\$&');
    if (token.startsWith('[')) return `[${inner.replace('!', '^/')}]`;
    if (inner.includes(','))
      return `(?:${inner
        .split(',')
        .map((each) => sourceOf(each, named))
        .join('|')})`;
    if (named.has(inner)) return `\\k<${inner}>`;
    named.add(inner);
    return `(?<${inner}>[^/]+)`;
  });
}

export class Pattern {
  readonly names = new Set<string>();
  private readonly expression: RegExp;

  /** Throws `SyntaxError` for a range that runs backwards, and `RangeError` beyond the limits. */
  constructor(readonly glob: string) {
    if (glob.length > MAX_CHARS || (glob.match(WILDCARD)?.length ?? 0) > MAX_WILDCARDS)
      throw new RangeError(
        `A pattern may have ${MAX_CHARS} characters and ${MAX_WILDCARDS} wildcards. Split it.`,
      );
    this.expression = new RegExp(`^${sourceOf(glob, this.names)}$`, 's');
  }

  match(path: string): Parts | undefined {
    const found = this.expression.exec(path);
    return found ? new Map(Object.entries(found.groups ?? {})) : undefined;
  }
}

/** Keeps patterns by the directory that they spell out, so that a path is tried only against those above it. */
export class PatternMap<T> {
  readonly values: T[] = [];
  private readonly byDirectory = new Map<string, { pattern: Pattern; rank: number }[]>();

  add(pattern: Pattern, value: T): void {
    const [directory] = /^(?:[^*?[{]*\/)?/.exec(pattern.glob)!;
    entryOf(this.byDirectory, directory, () => []).push({ pattern, rank: this.values.push(value) - 1 });
  }

  /** In the order in which they were added. */
  matching(path: string): { value: T; named: Parts }[] {
    return ['', ...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))]
      .flatMap((directory) => this.byDirectory.get(directory) ?? [])
      .sort((a, b) => a.rank - b.rank)
      .flatMap(({ pattern, rank }) => {
        const named = pattern.match(path);
        return named ? [{ value: this.values[rank]!, named }] : [];
      });
  }
}

export const isPattern = (text: string): boolean => /[*?[{]/.test(text);

/** What every template may use, besides the parts that its pattern names. */
export function partsOfPath(path: string): Parts {
  const { dir, name } = posix.parse(path);
  return new Map(Object.entries({ path: posix.join(dir, name), dir, name }));
}

export function partsUsedBy(template: string): string[] {
  return [...template.matchAll(PART)].map(([, part]) => part!);
}

export function fill(template: string, parts: Parts): string {
  return template.replace(PART, (written, part: string) => parts.get(part) ?? written);
}
