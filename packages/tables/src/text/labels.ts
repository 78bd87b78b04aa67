// A header with names of its own fits columns of strings as well as any row. Only the rows below can give it away.

/** Fewer say nothing about what a column's values look like. */
const MIN_ROWS_FOR_SHAPES = 2;
const MIN_NAME_CHARS = 3;

const LABEL = /^[#_]?\p{L}[\p{L}\p{M}\d _.()/%#?-]{0,63}$/u;
/** What stands in a column of any shape for a value that is missing. */
const NO_VALUE = /^(?:|-|\\N|null|nil|none|n\/?a|nan|unknown)$/i;
const COMMON_LABELS = new Set(
  (
    'address amount category city code column comment company count country date description email field id key ' +
    'label name number phone price quantity region state status time title type url value zip'
  ).split(' '),
);

/** Of values that no label looks like. */
const SHAPES = [
  /^[-+(]?\p{Sc}?\d[\d\s.,:/()TZ+%\p{Sc}-]*$/u,
  /^[^\s@]+@[^\s@]+$/,
  /^[a-z][a-z\d+.-]*:\/\/\S+$/i,
  /^(?:true|false|yes|no)$/i,
  /^(?=.*\d)[\p{L}\d_-]+$/u,
  /^\p{Lu}{2,3}$/u,
];

const CASES = [/^\P{Lu}+$/u, /^\P{Ll}+$/u, /^\p{Lu}.*\p{Ll}/u];

const caseOf = (text: string): number => CASES.findIndex((pattern) => pattern.test(text));

function wordsOf(text: string): string[] {
  return text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\d]+/u);
}

export interface LabelledColumn {
  readonly name: string;
  /** Whether the text is a value of its type. */
  takes(text: string): boolean;
}

/** Whether a line of words stands out from the rows below it as a header would. */
export function standsOutAsHeader(
  first: readonly string[],
  below: readonly (readonly string[])[],
  columns: readonly LabelledColumn[],
): boolean {
  const cells = first.slice(0, columns.length);
  if (new Set(cells).size < cells.length) return false;
  if (!cells.every((cell) => LABEL.test(cell) && !NO_VALUE.test(cell))) return false;
  if (cells.some((cell, index) => !columns[index]!.takes(cell))) return true;
  const signs = cells.map((cell, index) => {
    const values = below.map((row) => row[index] ?? '').filter((value) => !NO_VALUE.test(value));
    const isOnlyOne = (test: (text: string) => boolean) => test(cell) && !values.some(test);
    const areAllOthers = (test: (text: string) => boolean) =>
      values.length >= MIN_ROWS_FOR_SHAPES && !test(cell) && values.every(test);
    const { name } = columns[index]!;
    const hasName = name.length >= MIN_NAME_CHARS && isOnlyOne((text) => wordsOf(text).includes(name));
    return {
      // With a space it may be a name such as Mexico City.
      hasName: hasName && !cell.includes(' '),
      lacksShape: SHAPES.some((shape) => areAllOthers((text) => shape.test(text))),
      isCommonLabel: hasName || isOnlyOne((text) => COMMON_LABELS.has(wordsOf(text).at(-1)!)),
      hasOtherCase: areAllOthers(
        (text) => caseOf(text) !== caseOf(cell) && caseOf(text) === caseOf(values[0]!),
      ),
    };
  });
  // The last two happen to one value often enough, so they count only in several columns.
  return (
    signs.some(({ hasName, lacksShape }) => (hasName && below.length > 0) || lacksShape) ||
    signs.filter(({ isCommonLabel }) => isCommonLabel).length > 1 ||
    (signs.length > 1 && signs.every(({ hasOtherCase }) => hasOtherCase))
  );
}
