import { Writable } from 'node:stream';
import { stringifyExactJson } from '@schemalog/client';
import { CommandError, exitCodes, type Terminal } from '../command';

/** Users' text with its control characters spelled out, so that it can neither add lines nor drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** For wrong arguments or paths. The message may quote users' text. */
export function usageError(message: string): CommandError {
  return new CommandError(printable(message), exitCodes.usage);
}

export function printLines(stream: Terminal['stdout'], lines: readonly string[]): void {
  if (lines.length > 0) stream.write(`${lines.map(printable).join('\n')}\n`);
}

/** Prints a command's result: as one line of JSON for `--json`, otherwise as the given lines. */
export function printResult(
  terminal: Terminal,
  { json }: { readonly json?: boolean },
  result: unknown,
  lines: readonly string[],
): void {
  if (json) terminal.stdout.write(`${stringifyExactJson(result)}\n`);
  else printLines(terminal.stdout, lines);
}

/** A remark that is no part of the result. */
export function note(terminal: Terminal, text: string): void {
  printLines(terminal.stderr, [`schemalog: ${text}`]);
}

export function table(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  const padded = (cell: string, at: number) => cell.padEnd(widths[at] ?? 0);
  return rows.map((row) => row.map(padded).join('  ').trimEnd());
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Resolves once the reader has taken the text, and with false if it has left, as `head` does. */
export function writeAndWait({ stdout }: Terminal, text: string): Promise<boolean> {
  if (stdout instanceof Writable)
    return new Promise((resolve) => stdout.write(text, (error) => resolve(!error)));
  stdout.write(text);
  return Promise.resolve(true);
}
