// Values as JSON, without loss.
import { ExactNumber, repeatedKeyFault } from '@schemalog/codecs';
import { isPrimitive } from '@schemalog/catalog';
import type { HiveType } from '@schemalog/catalog';
import type { Column } from '../driver';
import { DataError } from '../errors';
import type { Struct, Union, Value } from '../values';
import { printScalar } from './scalar-text';

export type Printer = (value: Value) => string;
/** The keys for the names of columns or fields, if they are others. */
type Keys = (names: readonly string[]) => string[];

const MAY_BE_ROUNDED = /\d(?:[\d.]{15}|[eE][+-]?\d{3,}(?:[\s,\]}]|$))/;
const STRING_OR_LONG_NUMBER =
  /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d(?:[\d.]{15,}(?:e[+-]?\d+)?|[\d.]*e[+-]?\d{3,})/gi;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.]*(?:e[+-]?\d+)?/gi;
// eslint-disable-next-line no-control-regex -- these are what JSON escapes
const NEEDS_ESCAPE = /["\\\x00-\x1f\ud800-\udfff]/;

/** Puts the numbers' digits, from a copy in which they are strings, in place of their rounded values. */
function withDigits(rounded: unknown, digits: unknown): unknown {
  if (typeof rounded === 'number' && typeof digits === 'string') return new ExactNumber(digits);
  if (typeof rounded !== 'object' || rounded === null) return rounded;
  const members = rounded as Record<string, unknown>;
  for (const key of Object.keys(members))
    members[key] = withDigits(members[key], (digits as typeof members)[key]);
  return members;
}

/** Long numbers are `ExactNumber`s, and with `keepsSpelling` all are. */
export function parseJson(text: string, keepsSpelling = false): unknown {
  try {
    const parsed: unknown = JSON.parse(text);
    const fault = repeatedKeyFault(text, parsed);
    if (fault) throw new DataError(fault);
    if (!keepsSpelling && !MAY_BE_ROUNDED.test(text)) return parsed;
    const quoted = text.replace(keepsSpelling ? STRING_OR_NUMBER : STRING_OR_LONG_NUMBER, (token) =>
      token.startsWith('"') ? token : `"${token}"`,
    );
    return quoted.length === text.length ? parsed : withDigits(parsed, JSON.parse(quoted));
  } catch (error) {
    if (error instanceof DataError) throw error;
    const { name, message } = error as Error;
    throw new DataError(
      name === 'RangeError' ? 'the JSON is nested too deeply' : `this is not valid JSON (${message})`,
    );
  }
}

/** For a line of JSON lines, without the spaces around it. */
export function parseJsonLine(text: string): unknown {
  if (text === '{' || text.startsWith('['))
    throw new DataError('expected one whole JSON object on each line');
  return parseJson(text);
}

function quote(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}

function presentPrinter(type: HiveType, keysOf?: Keys): Printer {
  switch (type.kind) {
    case 'boolean':
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return String;
    case 'float':
    case 'double':
      return (value) => (Number.isFinite(value) ? printScalar(value) : `"${printScalar(value)}"`);
    case 'decimal':
    case 'date':
    case 'timestamp':
    case 'binary':
      return (value) => `"${printScalar(value)}"`;
    case 'array': {
      const element = jsonPrinter(type.element, keysOf);
      return (value) => `[${(value as Value[]).map((item) => element(item)).join()}]`;
    }
    case 'map': {
      const [key, member] = [textPrinter(type.key), jsonPrinter(type.value, keysOf)];
      const entry = ([name, value]: [Value, Value]) => `${quote(key(name))}:${member(value)}`;
      return (value) => `{${Array.from(value as Map<Value, Value>, entry).join()}}`;
    }
    case 'struct': {
      const print = jsonRowPrinter(type.fields, keysOf);
      return (value) => print(type.fields.map(({ name }) => (value as Struct)[name] ?? null));
    }
    case 'uniontype': {
      const members = type.members.map((member) => jsonPrinter(member, keysOf));
      return (union) => {
        const { tag, value } = union as Union;
        return `{"tag":${tag},"value":${members[tag]!(value)}}`;
      };
    }
    default:
      return (value) => quote(value as string);
  }
}

function jsonPrinter(type: HiveType, keysOf?: Keys): Printer {
  const print = presentPrinter(type, keysOf);
  return (value) => (value === null ? 'null' : print(value));
}

/** A row as one object. */
export function jsonRowPrinter(columns: readonly Column[], keysOf?: Keys): (row: readonly Value[]) => string {
  const names = columns.map(({ name }) => name);
  const labels = (keysOf?.(names) ?? names).map(
    (name, index) => `${index === 0 ? '' : ','}${JSON.stringify(name)}:`,
  );
  const printers = columns.map(({ type }) => presentPrinter(type, keysOf));
  return (row) => {
    let text = '{';
    for (let index = 0; index < labels.length; index++) {
      const value = row[index] ?? null;
      text += labels[index]! + (value === null ? 'null' : printers[index]!(value));
    }
    return `${text}}`;
  };
}

/** For a CSV cell or a map's key: a value that is not null, bare if it has no parts and otherwise as JSON. */
export function textPrinter(type: HiveType): Printer {
  return isPrimitive(type) ? printScalar : presentPrinter(type);
}
