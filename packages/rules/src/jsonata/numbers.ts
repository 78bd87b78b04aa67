// JSONata knows only doubles. It would print a `bigint` or an `ExactNumber` rounded, and take it for no number and
// for false, so the operands that this matters for pass through a function of ours.
import { ExactNumber, parseNumber, stringifyExactJson } from '@schemalog/codecs';
import { printNumberValue } from '@schemalog/formats';
import type jsonata from 'jsonata';
import { isMembers } from '../model/shape';

const MAX_LITERAL_CHARS = 400;

interface Node {
  type: string;
  value?: unknown;
  position?: number;
  lhs?: Node;
  rhs?: Node;
  condition?: Node;
  procedure?: Node;
  arguments?: Node[];
  expressions?: Node[];
}

function isExact(value: unknown): value is bigint | ExactNumber {
  return typeof value === 'bigint' || value instanceof ExactNumber;
}

function holdsExact(value: unknown): boolean {
  const isData = Array.isArray(value) || (isMembers(value) && value._jsonata_lambda !== true);
  return isData ? Object.values(value).some(holdsExact) : isExact(value);
}

function forExact(convert: (number: bigint | ExactNumber) => unknown) {
  const one = (value: unknown) => (isExact(value) ? convert(value) : value);
  return (value: unknown) => (Array.isArray(value) && value.some(isExact) ? value.map(one) : one(value));
}

/** Good enough to tell a value's type and truth. */
export const nearest = forExact(Number);

/** Equal for equal numbers, and for nothing else that a record would hold. */
const comparable = forExact((number) => {
  const double = Number(number);
  const isDouble = typeof number === 'bigint' && Number.isFinite(double) && BigInt(double) === number;
  return isDouble ? double : `\0number ${printNumberValue(String(number))}`;
});

/** No expression can spell these names. */
const CONVERSIONS = {
  'the exact text': (value: unknown) => (holdsExact(value) ? stringifyExactJson(value) : value),
  'the nearest double': nearest,
  'the comparable form': comparable,
};

function through(name: keyof typeof CONVERSIONS, operand: Node): Node {
  return { type: 'function', procedure: { type: 'variable', value: name }, arguments: [operand] };
}

/** An operator's result is never such a number. */
function tested(operand: Node): Node {
  return operand.type === 'binary' ? operand : through('the nearest double', operand);
}

/** The parser has rounded a literal, so its digits come from the text. */
function restoreLiteral(node: Node, text: string): void {
  const { type, value, position = 0, expressions = [] } = node;
  if (type === 'unary' && value === '[') for (const item of expressions) restoreLiteral(item, text);
  if (type !== 'number' || typeof value !== 'number') return;
  const before = text.slice(Math.max(0, position - MAX_LITERAL_CHARS), position);
  const literal = (value < 0 ? '-' : '') + /\d+(\.\d+)?(e[+-]?\d+)?$/i.exec(before)?.[0];
  if (Number(literal) === value) node.value = parseNumber(literal);
}

/** Such a literal equals no exact number in any form. Most comparisons have one, and so cost nothing more. */
function isPlainLiteral({ type, value }: Node): boolean {
  return type === 'string' || type === 'value' || (type === 'number' && Number.isSafeInteger(value));
}

function rewrite(node: Node, text: string): void {
  const { type, value, lhs, rhs, condition, procedure, arguments: args } = node;
  if (type === 'condition' && condition) node.condition = tested(condition);
  if (type === 'function' && procedure?.value === 'string' && args?.[0])
    args[0] = through('the exact text', args[0]);
  if (type !== 'binary' || !lhs || !rhs) return;
  const both = (wrap: (operand: Node) => Node) => Object.assign(node, { lhs: wrap(lhs), rhs: wrap(rhs) });
  if (value === '&') both((operand) => through('the exact text', operand));
  if (value === 'and' || value === 'or') both(tested);
  if (value !== '=' && value !== '!=' && value !== 'in') return;
  for (const operand of [lhs, rhs]) restoreLiteral(operand, text);
  if (![lhs, rhs].some(isPlainLiteral)) both((operand) => through('the comparable form', operand));
}

export function keepNumbersExact(expression: jsonata.Expression, text: string): void {
  const seen = new Set<unknown>();
  function visit(node: unknown): void {
    if (typeof node !== 'object' || node === null || seen.has(node)) return;
    seen.add(node);
    for (const child of Object.values(node)) visit(child);
    rewrite(node as Node, text);
  }
  visit(expression.ast());
  for (const [name, convert] of Object.entries(CONVERSIONS)) expression.assign(name, convert);
}
