/* eslint-disable @typescript-eslint/no-require-imports -- not every program reads text */
import { TextDecoder } from 'node:util';
import { SerializationError } from '../errors';

let library: { getBOMEncoding(bytes: Uint8Array): string | null } | undefined;

export const LINE_ENDINGS = /\r\n?|\n/g;

/** Bytes that are not text, or a line that is too long. */
export class TextError extends SerializationError {
  constructor(
    /** In lower case and without a full stop. */
    readonly reason: string,
    readonly line: number,
    fileName?: string,
  ) {
    super(`${fileName === undefined ? 'line ' : `${fileName}:`}${line}: ${reason}.`);
  }
}

/** The one way from bytes to text. A byte-order mark wins over `encoding`, and damage is never repaired. */
export function decoderFor(start: Uint8Array, encoding = 'utf-8'): TextDecoder {
  library ??= require('whatwg-encoding') as NonNullable<typeof library>;
  return new TextDecoder(library.getBOMEncoding(start) ?? encoding, { fatal: true });
}

/** Says where a decoder gave up. `bytes` start on `line`, perhaps within a character. */
export function notText({ encoding }: TextDecoder, bytes: Uint8Array, line: number, fileName?: string) {
  const [sound = ''] = new TextDecoder(encoding).decode(bytes).split(/(?<=[^\uFFFD])\uFFFD/, 1);
  const reason = `this is not valid ${encoding.toUpperCase()} text. Save it as UTF-8`;
  return new TextError(reason, line + (sound.match(LINE_ENDINGS)?.length ?? 0), fileName);
}

export function decodeText(bytes: Uint8Array, fileName?: string): string {
  const decoder = decoderFor(bytes);
  try {
    return decoder.decode(bytes);
  } catch {
    throw notText(decoder, bytes, 1, fileName);
  }
}

/** With `\n` for every line ending, so that a schema is the same on every system. */
export function decodeSource(bytes: Uint8Array, fileName?: string): string {
  return decodeText(bytes, fileName).replace(/\r\n?/g, '\n');
}
