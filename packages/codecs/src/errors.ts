import { wholeSlice } from '@schemalog/formats/excerpt';

const MAX_MESSAGE_CHARS = 2000;

/** Text from elsewhere, made safe to print: one line, no terminal escapes, bounded. */
export function oneLine(text: string, maxChars = MAX_MESSAGE_CHARS): string {
  const line = wholeSlice(text, 0, maxChars).replace(/\s*[\p{Cc}\u2028\u2029][\s\p{Cc}]*/gu, ' ');
  return text.length > maxChars ? `${line}…` : line.trim();
}

export function messageOf(error: unknown): string {
  return String((error as Partial<Error> | undefined)?.message ?? error);
}

/** A value that does not fit its schema, bytes that do not decode, or a schema or option that cannot be used. */
export class SerializationError extends Error {
  override readonly name: string = 'SerializationError';

  constructor(
    message: string,
    /** The field at fault, such as `lines[2].price`. Empty for the value as a whole. */
    readonly field = '',
  ) {
    super(oneLine(message));
  }
}

/** A record that a rule of its contract refuses, or a rule that cannot run. */
export class RuleError extends SerializationError {
  override readonly name = 'RuleError';

  constructor(
    message: string,
    /** The rule's name. */
    readonly rule: string,
    field?: string,
  ) {
    super(message, field);
  }
}
