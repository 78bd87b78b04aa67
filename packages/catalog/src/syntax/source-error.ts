import { Failure } from '@schemalog/core';
import { positionAt } from '@schemalog/formats';
import { cut, wholeSlice } from '@schemalog/formats/excerpt';

/** A stretch of a text, by character offsets. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

const SOURCE_ERROR_CODE = 42232;

/** How much of a long line is shown on either side of the place. */
const CONTEXT_CHARS = 60;

/** A fault in a type, filter or statement. The message shows the line, with carets under the token. */
export class SourceError extends Failure {
  readonly line: number;
  readonly column: number;

  constructor(
    readonly reason: string,
    source: string,
    readonly span: Span,
  ) {
    const { line, column } = positionAt(source, span.start);
    const message = `${reason} (line ${line}, column ${column})\n${excerpt(source, span, column)}`;
    super(422, SOURCE_ERROR_CODE, false, message);
    this.line = line;
    this.column = column;
  }
}

function excerpt(source: string, { start, end }: Span, column: number): string {
  const lead = Math.min(column - 1, CONTEXT_CHARS);
  const before = (lead < column - 1 ? '…' : '') + wholeSlice(source, start - lead, start);
  const rest = /^[^\r\n]*/.exec(source.slice(start, start + CONTEXT_CHARS + 1))?.[0] ?? '';
  const after = cut(rest, CONTEXT_CHARS);
  const carets = '^'.repeat(Math.max(1, Math.min(end - start, after.length)));
  // A tab would shift the carets, and other control characters would reach a terminal.
  return `  ${(before + after).replace(/\p{Cc}/gu, ' ')}\n  ${' '.repeat(before.length)}${carets}`;
}
