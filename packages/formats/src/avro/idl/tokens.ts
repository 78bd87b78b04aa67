// The tokens of Avro IDL, and the JSON values within it, whose literals are Java's.
import { InvalidSchemaError, positionAt } from '../../common/errors';
import { defaultFormatLimits } from '../../common/format';
import { jsonArray, jsonBoolean, jsonNull, jsonNumber, jsonObject, jsonString } from '../../json-text';
import type { JsonNode } from '../../json-text';
import { doubleNode, parseJavaDouble } from '../numbers';
import { wholeSlice } from '../../excerpt';

const PART = String.raw`(?:\x60[\p{XID_Start}_]\p{XID_Continue}*\x60|[\p{XID_Start}_]\p{XID_Continue}*)`;
const WORD = new RegExp(`${PART}(?:[.-]${PART})*`, 'uy');
const NUMBER = /[+-]?(?:NaN|Infinity|\.?\d(?:[eEpP][+-]\d|[\w.])*)/y;
const INTEGER = /^(-?)(0x[\da-f]+|0[0-7]*|[1-9]\d*)l?$/i;
const STRING = /"(?:[^"\\\n\r]|\\.)*"/y;
const ESCAPE = /\\(u[\da-fA-F]{4}|[0-3][0-7]{2}|[0-7]{1,2}|.)/g;
const BLANK = /[ \t\n\r\f]+|\/\/[^\n\r]*|\/\*[^]*?\*\//y;
const ESCAPED = new Map(
  Object.entries({ n: '\n', r: '\r', b: '\b', f: '\f', t: '\t', '\\': '\\', "'": "'", '"': '"' }),
);
const KEYWORD_VALUES = new Map<string, JsonNode>([
  ['null', jsonNull],
  ['true', jsonBoolean(true)],
  ['false', jsonBoolean(false)],
]);

/** As Java's tools do: the stars that start every line go, or else the indent of the second line. */
function docText(comment: string): string {
  const [first = '', ...rest] = comment
    .slice(3, -2)
    .trim()
    .split(/(?<=\n)/);
  const stars = ['**', '*'].find((mark) =>
    [first, ...rest].every((line) => line.trimStart().startsWith(mark)),
  );
  if (stars)
    return [first, ...rest]
      .map((line) =>
        line
          .trimStart()
          .slice(stars.length)
          .replace(/^[ \t]/, ''),
      )
      .join('');
  let indent = /^[ \t]*/.exec(rest[0] ?? '')![0];
  for (const line of rest) while (!line.startsWith(indent)) indent = indent.slice(0, -1);
  return first + rest.map((line) => line.slice(indent.length)).join('');
}

export class Tokens {
  /** Where the next token starts. */
  offset = 0;
  private comment?: string;
  private depth = 0;

  constructor(private readonly text: string) {
    this.advance(0);
  }

  /** The doc comment just before the next token. */
  get doc(): string | undefined {
    return this.comment && docText(this.comment);
  }

  /** Old systems end a file with Ctrl-Z. */
  get atEnd(): boolean {
    return this.offset >= this.text.length || this.at('\x1a');
  }

  at(token: string): boolean {
    return /^\w/.test(token) ? this.match(WORD) === token : this.text[this.offset] === token;
  }

  accept(token: string): boolean {
    const isNext = this.at(token);
    if (isNext) this.advance(token.length);
    return isNext;
  }

  expect(token: string): void {
    if (!this.accept(token)) throw this.expected(`"${token}"`);
  }

  /** As written, so that backticks still keep it from being a keyword. */
  peekWord(): string {
    return this.match(WORD);
  }

  name(what: string): string {
    return this.take(WORD, what).replaceAll('`', '');
  }

  string(what: string): string {
    const start = this.offset;
    return this.take(STRING, what)
      .slice(1, -1)
      .replace(ESCAPE, (written, code: string) => {
        if (/^(?:u.|[0-7])/.test(code))
          return String.fromCharCode(code.startsWith('u') ? parseInt(code.slice(1), 16) : parseInt(code, 8));
        if (ESCAPED.has(code)) return ESCAPED.get(code)!;
        throw this.error(`The escape ${written} is unknown: write a backslash as \\\\`, start);
      });
  }

  integer(what: string): JsonNode {
    if (!INTEGER.test(this.match(NUMBER))) throw this.expected(what);
    return this.number();
  }

  value(): JsonNode {
    const { offset } = this;
    return { ...this.nested(() => this.bareValue()), offset };
  }

  /** Items with commas between them, up to and including the closing token. */
  list<T>(closing: string, read: () => T): T[] {
    if (this.accept(closing)) return [];
    const items = [read()];
    while (this.accept(',')) items.push(read());
    if (!this.accept(closing)) throw this.expected(`"," or "${closing}"`);
    return items;
  }

  nested<T>(read: () => T): T {
    const { maxDepth } = defaultFormatLimits;
    if (++this.depth > maxDepth) throw this.error(`The schema nests deeper than ${maxDepth} levels`);
    const result = read();
    this.depth--;
    return result;
  }

  expected(what: string): InvalidSchemaError {
    const [character = ''] = this.text.slice(this.offset, this.offset + 2);
    const next = wholeSlice(this.match(WORD) || character, 0, 40);
    return this.error(`Expected ${what} but found ${this.atEnd ? 'the end of the text' : `"${next}"`}`);
  }

  error(cause: string, offset = this.offset): InvalidSchemaError {
    return new InvalidSchemaError(cause, positionAt(this.text, offset));
  }

  private bareValue(): JsonNode {
    if (this.accept('[')) return jsonArray(this.list(']', () => this.value()));
    if (this.accept('{')) return jsonObject(this.list('}', () => this.member()));
    if (this.at('"')) return jsonString(this.string('a string that ends on its line'));
    for (const [word, node] of KEYWORD_VALUES) if (this.accept(word)) return node;
    return this.number();
  }

  private member(): [string, JsonNode] {
    const key = this.string('a key in double quotes');
    this.expect(':');
    return [key, this.value()];
  }

  private number(): JsonNode {
    const start = this.offset;
    const text = this.take(NUMBER, 'a JSON value');
    const [, minus, digits] = INTEGER.exec(text) ?? [];
    if (digits) {
      const value = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (minus ? -1n : 1n);
      if (BigInt.asIntN(64, value) === value) return jsonNumber(value);
      throw this.error(`The number ${text} does not fit in 64 bits`, start);
    }
    const real = parseJavaDouble(text);
    if (real === undefined) throw this.error(`${text} is no number`, start);
    return doubleNode(real);
  }

  private take(pattern: RegExp, what: string): string {
    const token = this.match(pattern);
    if (token === '') throw this.expected(what);
    this.advance(token.length);
    return token;
  }

  private match(pattern: RegExp): string {
    pattern.lastIndex = this.offset;
    return pattern.exec(this.text)?.[0] ?? '';
  }

  private advance(length: number): void {
    this.offset += length;
    this.comment = undefined;
    for (let blank = this.match(BLANK); blank; blank = this.match(BLANK)) {
      if (blank.startsWith('/**') && blank !== '/**/') this.comment = blank;
      this.offset += blank.length;
    }
    if (this.text.startsWith('/*', this.offset)) throw this.error('This comment is never closed');
  }
}
