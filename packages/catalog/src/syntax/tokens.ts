import { quote } from '@schemalog/core';
import { SourceError, type Span } from './source-error';

export interface Token extends Span {
  /**
   * A `name` is in backquotes. A `symbol` is one character, so that `>>` can close two types. Digits make a
   * `word`, since they can name a table, and only the parser knows where a number is due.
   */
  readonly kind: 'word' | 'name' | 'string' | 'symbol' | 'end';
  /** As written, with any quotes. */
  readonly text: string;
}

const MAX_SOURCE_CHARS = 4_000_000;

const SPACE = /\s+|--[^\n]*/y;
const WORD = /[\p{L}\p{M}\d_]+/uy;
const WORD_CHARACTER = /^\w/;

/** The tokens of a type, filter or script, read on demand, with the steps that their parsers share. */
export class Tokens {
  private current: Token;
  private consumedTo = 0;
  private depth = 0;

  constructor(readonly source: string) {
    if (source.length > MAX_SOURCE_CHARS) {
      throw this.error(`The text is longer than ${MAX_SOURCE_CHARS} characters`, { start: 0, end: 1 });
    }
    this.current = this.scan(0);
  }

  /** The next token, or the one that many beyond it. */
  peek(ahead = 0): Token {
    let token = this.current;
    for (let step = 0; step < ahead; step++) token = this.scan(token.end);
    return token;
  }

  take(): Token {
    const token = this.current;
    this.moveTo(token.end);
    return token;
  }

  /** Takes text that the usual tokens would cut up, such as an unquoted date. The pattern must be sticky. */
  takeMatch(pattern: RegExp): string | undefined {
    const text = this.match(pattern, this.current.start);
    if (text) this.moveTo(this.current.start + text.length);
    return text;
  }

  /** Whether these come next. Each is a keyword in upper case, or an operator. */
  at(...phrase: string[]): boolean {
    return this.endOf(phrase) !== undefined;
  }

  accept(...phrase: string[]): boolean {
    const end = this.endOf(phrase);
    if (end !== undefined) this.moveTo(end);
    return end !== undefined;
  }

  acceptOneOf<Choice extends string>(choices: readonly Choice[]): Choice | undefined {
    return choices.find((choice) => this.accept(choice));
  }

  expect(...phrase: string[]): void {
    for (const part of phrase) {
      if (!this.accept(part)) throw this.expected(WORD_CHARACTER.test(part) ? part : `'${part}'`);
    }
  }

  expectEnd(what: string): void {
    if (this.current.kind !== 'end') throw this.expected(what);
  }

  /** A word or a backquoted name, in the case in which it was written. */
  identifier(what: string): string {
    const { kind, text } = this.current;
    if (kind !== 'word' && (kind !== 'name' || text === '``')) throw this.expected(what);
    this.take();
    return kind === 'word' ? text : text.slice(1, -1).replaceAll('``', '`');
  }

  wholeNumber(what: string, min: number, max: number): number {
    const { text } = this.current;
    if (!/^\d+$/.test(text) || Number(text) < min || Number(text) > max) {
      throw this.expected(`${what} from ${min} to ${max}`);
    }
    this.take();
    return Number(text);
  }

  /** One or more items with commas between them. */
  separated<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  /** One or more items with commas between them, in brackets. */
  list<Item>(item: () => Item, open = '(', close = ')'): Item[] {
    this.expect(open);
    const items = this.separated(item);
    if (!this.accept(close)) throw this.expected(`',' or '${close}'`);
    return items;
  }

  /** Runs a step that may come back to itself, so that no text can overflow the stack. */
  nested<Result>(maxDepth: number, step: () => Result): Result {
    if (++this.depth > maxDepth) throw this.error(`This is nested more than ${maxDepth} levels deep`);
    const result = step();
    this.depth--;
    return result;
  }

  /** From the start of `first` to the end of what has been taken. */
  spanFrom(first: Span): Span {
    return { start: first.start, end: this.consumedTo };
  }

  expected(what: string): SourceError {
    const { kind, text } = this.current;
    if (kind === 'end') {
      return this.error(`Expected ${what}, but the text ends`, {
        start: this.consumedTo,
        end: this.consumedTo,
      });
    }
    return this.error(`Expected ${what}, but found ${kind === 'string' ? 'a string' : quote(text)}`);
  }

  error(reason: string, span: Span = this.current): SourceError {
    return new SourceError(reason, this.source, span);
  }

  private moveTo(offset: number): void {
    this.consumedTo = offset;
    this.current = this.scan(offset);
  }

  private endOf(phrase: readonly string[]): number | undefined {
    let end: number | undefined;
    for (const part of phrase) {
      const { kind, text, start }: Token = end === undefined ? this.current : this.scan(end);
      if (kind === 'symbol' && this.source.startsWith(part, start)) end = start + part.length;
      else if (kind === 'word' && text.toUpperCase() === part) end = start + text.length;
      else return undefined;
    }
    return end;
  }

  private scan(from: number): Token {
    const start = this.skipBlanks(from);
    const token = (kind: Token['kind'], text: string) => ({ kind, text, start, end: start + text.length });
    const first = this.source[start];
    if (first === undefined) return token('end', '');
    if (first === '`') return token('name', this.quoted(start));
    if (first === "'" || first === '"') return token('string', this.quoted(start));
    const word = this.match(WORD, start);
    if (word) return token('word', word);
    return token('symbol', String.fromCodePoint(this.source.codePointAt(start) ?? 0));
  }

  private skipBlanks(from: number): number {
    for (let at = from; ;) {
      const space = this.match(SPACE, at);
      if (space) at += space.length;
      else if (!this.source.startsWith('/*', at)) return at;
      else {
        const close = this.source.indexOf('*/', at + 2);
        if (close === -1) throw this.error('This comment is never closed', { start: at, end: at + 2 });
        at = close + 2;
      }
    }
  }

  /** A doubled quote stands for itself. In a string, a backslash protects the next character too. */
  private quoted(start: number): string {
    const { source } = this;
    const mark = source[start];
    for (let at = start + 1; at < source.length; at++) {
      if (source[at] === '\\' && mark !== '`') at++;
      else if (source[at] === mark && source[++at] !== mark) return source.slice(start, at);
    }
    throw this.error(`This ${mark} is never closed`, { start, end: start + 1 });
  }

  private match(pattern: RegExp, offset: number): string | undefined {
    pattern.lastIndex = offset;
    return pattern.exec(this.source)?.[0];
  }
}

export function backquote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}
