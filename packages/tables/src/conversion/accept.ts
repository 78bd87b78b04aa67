// Checks what a program or a line of JSON gives against its type, and brings it into the type's one form.
import { isDate, isMap, isUint8Array } from 'node:util/types';
import { isJsonText, isPrimitive, printHiveType } from '@schemalog/catalog';
import type { HiveType, PrimitiveType } from '@schemalog/catalog';
import { ExactNumber, stringifyExactJson } from '@schemalog/codecs';
import type { Column } from '../driver';
import { below, DataError, expected } from '../errors';
import { floatValue } from '../scalars';
import { structOf } from '../values';
import type { Value } from '../values';
import { parseJson, textPrinter } from './json-text';
import { isNumeric } from './number-text';
import { isTextual, printScalar, scalarParser } from './scalar-text';
import type { Parser } from './scalar-text';
import type { TimeNotation } from './time-text';

export type Acceptor = (given: unknown) => Value;

export interface Acceptance {
  /** For data that is stored already: fields without a column are passed over, and a string takes any JSON. */
  readonly lenient?: boolean;
  /** Called with the name of a field that is passed over. */
  readonly onPassedOver?: (name: string) => void;
  /** Called when a string takes other JSON, whose numbers may have been spelled otherwise, such as 1.10. */
  readonly onRespelled?: () => void;
  /** A program's numbers are results, not digits that someone gave, so a float takes the nearest. */
  readonly roundsFloats?: boolean;
  readonly times?: TimeNotation;
  /** Finds an object's keys among these names, if not just by ignoring case. */
  readonly finder?: (names: readonly string[]) => (key: string) => number;
  /** A key must have the case that the schema gives it. */
  readonly matchesCase?: boolean;
  /** Gives a type's values the shape that is accepted, if they arrive in another. */
  readonly reshape?: (type: HiveType) => ((given: unknown) => unknown) | undefined;
}

const MAX_REMEMBERED_NAMES = 10_000;
const MAX_SAFE_CHARS = 16;

export function isRecord(given: unknown): given is Record<string, unknown> {
  return Object.prototype.toString.call(given) === '[object Object]';
}

function digitsOf(number: number | bigint | ExactNumber, { kind }: PrimitiveType): string {
  if (number instanceof ExactNumber) {
    // In JSON, 2.000 and 2e3 have one meaning.
    const isPlain =
      !isTextual({ kind }) &&
      number.text.length < MAX_SAFE_CHARS &&
      !/e-\d{3}/i.test(number.text) &&
      Math.abs(Number(number.text)) <= Number.MAX_SAFE_INTEGER;
    return isPlain ? printScalar(Number(number.text)) : number.text;
  }
  const needsEveryDigit = kind === 'bigint' || kind === 'decimal';
  if (needsEveryDigit && typeof number === 'number' && Math.abs(number) > Number.MAX_SAFE_INTEGER) {
    throw new DataError(
      `the number ${number} may have been rounded. Give all its digits, as a bigint or a string`,
    );
  }
  return printScalar(number);
}

function scalar(type: PrimitiveType, { lenient, onRespelled, roundsFloats, times }: Acceptance): Acceptor {
  const { kind } = type;
  const parse = scalarParser(type, times);
  const takesNumbers = isNumeric(type) || (lenient && isTextual(type));
  return (given) => {
    if (typeof given === 'string') {
      if (given.isWellFormed()) return parse(given);
      throw new DataError('the text has half of a surrogate pair, which UTF-8 cannot hold');
    }
    if (roundsFloats && kind === 'float' && typeof given === 'number' && Number.isFinite(Math.fround(given)))
      return floatValue(given);
    if (isTextual(type) && typeof given !== 'boolean') onRespelled?.();
    if (typeof given === 'number' || typeof given === 'bigint' || given instanceof ExactNumber) {
      const mayBeMillis = kind.startsWith('timestamp') && times?.patterns.length;
      if (takesNumbers || mayBeMillis) return parse(digitsOf(given, type));
    }
    if (kind === 'boolean' && typeof given === 'boolean') return given;
    // Copied, since the caller may use its buffer again before the row is written.
    if (kind === 'binary' && isUint8Array(given)) return Buffer.from(given);
    if ((kind === 'date' || kind.startsWith('timestamp')) && isDate(given))
      return parse(given.toJSON() ?? 'Invalid Date');
    if (lenient && isTextual(type)) return parse(stringifyExactJson(given));
    throw expected(
      `a value of type ${printHiveType(type)}`,
      given instanceof ExactNumber ? Number(given.text) : given,
    );
  };
}

function within(step: string | number, accept: Acceptor, given: unknown): Value {
  try {
    return accept(given);
  } catch (error) {
    throw below(step, error);
  }
}

function map(type: HiveType & { kind: 'map' }, acceptance: Acceptance): Acceptor {
  const [acceptKey, parseKey] = [acceptor(type.key, acceptance), textParser(type.key, acceptance.times)];
  const printKey = textPrinter(type.key);
  const acceptValue = acceptor(type.value, acceptance);
  return (given) => {
    if (!isMap(given) && !isRecord(given)) throw expected('an object or a Map', given);
    const entries = new Map<Value, Value>();
    // A `Map` would not notice two equal keys that are objects.
    const labels = new Set<string>();
    for (const [name, value] of isMap(given) ? given : Object.entries(given)) {
      const key = typeof name === 'string' && !isPrimitive(type.key) ? parseKey(name) : acceptKey(name);
      if (key === null) throw new DataError('a key of a map cannot be null');
      const label = printKey(key);
      if (labels.has(label)) throw expected('each key once', label);
      labels.add(label);
      entries.set(key, within(label, acceptValue, value));
    }
    return entries;
  };
}

function union(members: readonly Acceptor[]): Acceptor {
  return (given) => {
    const { tag, value } = isRecord(given) ? given : ({} as Record<string, unknown>);
    const accept = typeof tag === 'number' ? members[tag] : undefined;
    if (accept) return { tag: tag as number, value: within('value', accept, value) };
    throw expected(`{"tag": 0 to ${members.length - 1}, "value": …}`, given);
  };
}

function presentAcceptor(type: HiveType, acceptance: Acceptance): Acceptor {
  switch (type.kind) {
    case 'array': {
      const element = acceptor(type.element, acceptance);
      return (given) => {
        if (!Array.isArray(given)) throw expected('an array', given);
        return Array.from(given, (item, index) => within(index, element, item));
      };
    }
    case 'map':
      return map(type, acceptance);
    case 'struct': {
      const accept = rowAcceptor(type.fields, acceptance);
      return (given) => structOf(type.fields, accept(given));
    }
    case 'uniontype':
      return union(type.members.map((member) => acceptor(member, acceptance)));
    default:
      return isJsonText(type) ? stringifyExactJson : scalar(type, acceptance);
  }
}

export function acceptor(type: HiveType, acceptance: Acceptance = {}): Acceptor {
  const accept = presentAcceptor(type, acceptance);
  const reshape = acceptance.reshape?.(type);
  return (given) => (given === null || given === undefined ? null : accept(reshape ? reshape(given) : given));
}

/**
 * An object's properties in the order of the columns. A column that it lacks stays a hole, so that a missing
 * value can be told from a null.
 */
export type RowAcceptor = (given: unknown) => (Value | undefined)[];

export function rowAcceptor(
  columns: readonly (Column & { readonly spelling?: string })[],
  acceptance: Acceptance = {},
): RowAcceptor {
  const acceptors = columns.map(({ type }) => acceptor(type, acceptance));
  const fold = (name: string) => (acceptance.matchesCase ? name : name.toLowerCase());
  const names = columns.map(({ name, spelling = name }) => fold(acceptance.matchesCase ? spelling : name));
  const indexes = new Map<string, number>();
  const find = acceptance.finder?.(columns.map(({ name }) => name)) ?? ((key) => names.indexOf(fold(key)));

  function indexOf(key: string): number {
    const index = indexes.get(key) ?? find(key);
    if (indexes.size < MAX_REMEMBERED_NAMES && index !== -1) indexes.set(key, index);
    return index;
  }

  return (given) => {
    if (!isRecord(given)) throw expected('an object', given);
    const row = new Array<Value | undefined>(columns.length);
    for (const key of Object.keys(given)) {
      const index = indexOf(key);
      if (given[key] === undefined) continue;
      if (index === -1 && acceptance.lenient) {
        acceptance.onPassedOver?.(key);
        continue;
      }
      if (index === -1)
        throw new DataError(`there is no such name. Use ${names.join(', ')}`, { column: key });
      if (row[index] !== undefined) throw new DataError('it is given twice', { column: key });
      row[index] = within(key, acceptors[index]!, given[key]);
    }
    return row;
  };
}

export function withNulls(row: (Value | undefined)[]): Value[] {
  for (let index = 0; index < row.length; index++) row[index] ??= null;
  return row as Value[];
}

/** Reads what `textPrinter` wrote. */
export function textParser(type: HiveType, times?: TimeNotation): Parser {
  if (isPrimitive(type)) return scalarParser(type, times);
  const accept = acceptor(type, { times });
  return (text) => accept(parseJson(text));
}

/** As `textParser`, for a CSV cell: only a string or bytes can be empty, so for other types that is null. */
export function cellParser(type: HiveType, times?: TimeNotation): Parser {
  const parse = textParser(type, times);
  if (isTextual(type) || type.kind === 'binary') return parse;
  return (text) => (text.trim() === '' ? null : parse(text));
}
