import { createScanner, type JSONScanner } from 'jsonc-parser';
import { FaultError, InvalidSchemaError, positionAt } from '../common/errors';
import { cut } from '../excerpt';
import { printJson } from './print';
import type { JsonArray, JsonNode, JsonObject } from './tree';

export interface JsonDialect {
  /** Allow line and block comments before and inside the value. */
  readonly comments: boolean;
  /** Ignore whatever follows the value. Otherwise only whitespace may. */
  readonly trailingText: boolean;
  /** Allow bare `NaN` and `Infinity`. They become numbers spelled `NaN`, `Infinity` or `-Infinity`. */
  readonly nonFiniteNumbers: boolean;
  /** Refuse what would be dropped: trailing text, and the first of two values of one key. */
  readonly lossless?: boolean;
}

export const avroDialect: JsonDialect = { comments: true, trailingText: false, nonFiniteNumbers: false };
export const jsonSchemaDialect: JsonDialect = { comments: false, trailingText: true, nonFiniteNumbers: true };

/** Jackson's limit, so Java clients could not read a longer number. It also bounds arithmetic on numbers. */
const MAX_NUMBER_DIGITS = 1000;

// jsonc-parser declares its codes as const enums, which isolated modules cannot import.
const token = {
  openBrace: 1,
  closeBrace: 2,
  openBracket: 3,
  closeBracket: 4,
  comma: 5,
  colon: 6,
  null: 7,
  true: 8,
  false: 9,
  string: 10,
  number: 11,
  lineComment: 12,
  blockComment: 13,
  lineBreak: 14,
  whitespace: 15,
  end: 17,
} as const;

const SCAN_ERRORS = new Map<number, string>([
  [1, 'a comment is not closed'],
  [2, 'a string is not closed on its line'],
  [3, 'a number is incomplete'],
  [4, 'a \\u escape needs four hexadecimal digits'],
  [5, 'a string has an unknown escape; write a backslash as \\\\'],
  [6, 'a string has a raw control character; write it as an escape such as \\t'],
]);

/** Its reason is a clause that suits any kind of JSON text, such as `a string is not closed on its line`. */
export class JsonTextError extends FaultError {
  override readonly name = 'JsonTextError';
}

class TooDeepError extends JsonTextError {}
class DroppedTextError extends JsonTextError {}

/** As `parseJson`, but throws `InvalidSchemaError`. */
export function parseSchemaJson(text: string, dialect: JsonDialect, maxDepth: number): JsonNode {
  try {
    return parseJson(text, dialect, maxDepth);
  } catch (error) {
    if (!(error instanceof JsonTextError)) throw error;
    throw invalidSchema(error);
  }
}

function invalidSchema(error: JsonTextError): InvalidSchemaError {
  const verdict =
    error instanceof DroppedTextError
      ? 'would lose a part'
      : error instanceof TooDeepError
        ? 'cannot be read'
        : 'is not valid JSON';
  return new InvalidSchemaError(`The schema ${verdict}: ${error.reason}`, error.position);
}

/** Throws `InvalidSchemaError` if the dialect drops a part of the text. Any other fault is left to the parser. */
export function requireNothingDropped(text: string, dialect: JsonDialect, maxDepth: number): void {
  try {
    parseJson(text, { ...dialect, lossless: true }, maxDepth);
  } catch (error) {
    if (error instanceof DroppedTextError) throw invalidSchema(error);
    if (!(error instanceof JsonTextError)) throw error;
  }
}

/** Parses JSON text whose objects and arrays nest at most `maxDepth` deep, or throws `JsonTextError`. */
export function parseJson(text: string, dialect: JsonDialect, maxDepth: number): JsonNode {
  return new JsonReader(text, dialect, maxDepth).document();
}

class JsonReader {
  private readonly scanner: JSONScanner;

  constructor(
    private readonly text: string,
    private readonly dialect: JsonDialect,
    private readonly maxDepth: number,
  ) {
    this.scanner = createScanner(text);
  }

  document(): JsonNode {
    const root = this.value(this.next(), 1);
    const end = this.scanner.getPosition();
    const extra = this.text.slice(end).search(/[^ \t\r\n]/);
    const gluedToScalar = extra === 0 && !'}]"'.includes(this.text.charAt(end - 1));
    if (extra === -1) return root;
    const reason = 'there is more text after the end of the value';
    if (!this.dialect.trailingText || gluedToScalar) this.fail(reason, end + extra);
    if (this.dialect.lossless) this.drop(`${reason}. Look for a closing brace too many`, end + extra);
    return root;
  }

  private value(first: number, depth: number): JsonNode {
    const offset = this.scanner.getTokenOffset();
    switch (first) {
      case token.string:
        return { kind: 'string', value: this.scanner.getTokenValue(), offset };
      case token.openBrace:
        return this.object(offset, depth);
      case token.openBracket:
        return this.array(offset, depth);
      case token.number:
        return { kind: 'number', text: this.numberText(), offset };
      case token.true:
      case token.false:
        return { kind: 'boolean', value: first === token.true, offset };
      case token.null:
        return { kind: 'null', offset };
      default:
        return { kind: 'number', text: this.nonFiniteText(offset), offset };
    }
  }

  private object(offset: number, depth: number): JsonObject {
    this.checkDepth(offset, depth);
    const members = new Map<string, JsonNode>();
    for (let at = this.next(); at !== token.closeBrace; at = this.afterElement(token.closeBrace, '}')) {
      if (at !== token.string) this.expected('a key in double quotes');
      const key = this.scanner.getTokenValue();
      const keyOffset = this.scanner.getTokenOffset();
      if (this.next() !== token.colon) this.expected("':'");
      const value = this.value(this.next(), depth + 1);
      const earlier = this.dialect.lossless && members.get(key);
      if (earlier && printJson(earlier) !== printJson(value))
        this.drop(
          `the key "${cut(key, 40)}" is written twice, with different values. Merge the two`,
          keyOffset,
        );
      members.set(key, value);
    }
    return { kind: 'object', members, offset };
  }

  private array(offset: number, depth: number): JsonArray {
    this.checkDepth(offset, depth);
    const items: JsonNode[] = [];
    for (let at = this.next(); at !== token.closeBracket; at = this.afterElement(token.closeBracket, ']')) {
      items.push(this.value(at, depth + 1));
    }
    return { kind: 'array', items, offset };
  }

  /** Moves to the closing token, or past a comma to the first token of the next element. */
  private afterElement(closing: number, closingText: string): number {
    const separator = this.next();
    if (separator === closing) return closing;
    if (separator !== token.comma) this.expected(`',' or '${closingText}'`);
    const commaOffset = this.scanner.getTokenOffset();
    const following = this.next();
    if (following === closing) this.fail(`a comma cannot come before '${closingText}'`, commaOffset);
    return following;
  }

  private numberText(): string {
    const text = this.scanner.getTokenValue();
    if (text.length > MAX_NUMBER_DIGITS && text.replace(/\D/g, '').length > MAX_NUMBER_DIGITS) {
      this.fail(`a number has more than ${MAX_NUMBER_DIGITS} digits`);
    }
    return text;
  }

  private nonFiniteText(offset: number): string {
    const word = /^(?:NaN|[+-]?Infinity|[+-]INF)\b/.exec(this.text.slice(offset, offset + 10))?.[0];
    if (word === undefined || !this.dialect.nonFiniteNumbers) this.expected('a value');
    this.scanner.setPosition(offset + word.length);
    return word.replace('+', '').replace('INF', 'Infinity');
  }

  private next(): number {
    for (;;) {
      const kind: number = this.scanner.scan();
      if (kind === token.whitespace || kind === token.lineBreak) continue;
      const isComment = kind === token.lineComment || kind === token.blockComment;
      if (isComment && !this.dialect.comments) this.fail('comments are not allowed');
      const error: number = this.scanner.getTokenError();
      if (error !== 0) this.fail(SCAN_ERRORS.get(error) ?? 'the text is malformed');
      if (!isComment) return kind;
    }
  }

  private checkDepth(offset: number, depth: number): void {
    if (depth <= this.maxDepth) return;
    const reason = `it nests deeper than the limit of ${this.maxDepth} levels`;
    throw new TooDeepError(reason, positionAt(this.text, offset));
  }

  private expected(what: string): never {
    const start = this.scanner.getTokenOffset();
    const found = this.text.slice(start, start + Math.min(this.scanner.getTokenLength(), 40));
    const kind: number = this.scanner.getToken();
    this.fail(`expected ${what} but ${kind === token.end ? 'the text ends' : `found '${found}'`}`);
  }

  private drop(reason: string, offset: number): never {
    throw new DroppedTextError(reason, positionAt(this.text, offset));
  }

  private fail(reason: string, offset = this.scanner.getTokenOffset()): never {
    throw new JsonTextError(reason, positionAt(this.text, offset));
  }
}
