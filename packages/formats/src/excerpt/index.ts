// Parts of a user's text. Half of a surrogate pair is no text: UTF-8 cannot hold it, and some JSON readers refuse it.

/** Like `slice`, but leaves out a character that either end would split. */
export function wholeSlice(text: string, start: number, end: number): string {
  const splits = (at: number) => (text.codePointAt(at - 1) ?? 0) > 0xffff;
  return text.slice(splits(start) ? start + 1 : start, splits(end) ? end - 1 : end);
}

/** Ends in an ellipsis if it was longer. */
export function cut(text: string, maxChars: number): string {
  return text.length > maxChars ? `${wholeSlice(text, 0, maxChars)}…` : text;
}
