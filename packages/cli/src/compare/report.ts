import { wholeSlice } from '@schemalog/formats/excerpt';
import { printable } from '../io/output';
import type { Comparison } from './compare';
import type { Difference } from './inventory';

const MAX_VALUE_CHARS = 100;
const LEAD_IN_CHARS = 30;

export function textReport({ equal, left, right, counts, differences }: Comparison): string {
  const compared = counts.filter((count) => count.left !== null && count.right !== null);
  const notes = counts.flatMap(({ kind, ...sides }) => {
    if (sides.left === null && sides.right)
      return `Not compared: ${sides.right} ${kind}(s) on the right. The left has no such feature.`;
    if (sides.right === null && sides.left)
      return `Not compared: ${sides.left} ${kind}(s) on the left. The right has no such feature.`;
    return [];
  });
  const totals = compared.map(
    ({ kind, left, right }) => `${left === right ? left : `${left}/${right}`} ${kind}(s)`,
  );
  const sections = [
    [`left   ${left}`, `right  ${right}`],
    differences.flatMap(describe),
    [`Compared ${totals.join(', ')}.`, ...notes, ...(equal ? ['The registries are equal.'] : [])],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function describe({ kind, name, field, left, right }: Difference): string[] {
  const item = `${kind} ${Object.values(name).map(quoted).join(' ')}`;
  if (field === undefined) {
    const fields = quoted(left ?? right);
    return [
      `${item}: only on the ${left === null ? 'right' : 'left'}${fields === '{}' ? '' : `: ${excerpt(fields, 0)}`}`,
    ];
  }
  const [leftText, rightText] = [quoted(left), quoted(right)];
  let shared = 0;
  while (shared < leftText.length && leftText[shared] === rightText[shared]) shared++;
  return [
    `${item}: ${quoted(field)} differs`,
    `  left   ${excerpt(leftText, shared)}`,
    `  right  ${excerpt(rightText, shared)}`,
  ];
}

/** JSON leaves some control characters as they are, and a terminal would obey them. */
const quoted = (value: unknown) => printable(JSON.stringify(value));

/** The part of a long text that begins shortly before `at`. */
function excerpt(text: string, at: number): string {
  if (text.length <= MAX_VALUE_CHARS) return text;
  const start = Math.max(0, at - LEAD_IN_CHARS);
  const end = start + MAX_VALUE_CHARS;
  return `${start > 0 ? '…' : ''}${wholeSlice(text, start, end)}${end < text.length ? '…' : ''}`;
}
