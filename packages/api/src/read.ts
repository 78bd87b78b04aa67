// Holds values to their shapes, and words what is wrong with them.
import type { BodyOf, Endpoint, QueryOf, Shapes } from './endpoints/define';
import { loadShapes, specOf } from './load';
import type { Infer, z } from './shapes/basics';

/** Makes the error to throw. */
type Refuse = (message: string) => Error;

const BODY = 'The body';
const MAX_QUOTED_CHARS = 200;
const TYPE_NAMES = new Map([
  ['string', 'a string'],
  ['boolean', 'true or false'],
  ['number', 'a number'],
  ['int', 'a whole number'],
  ['array', 'a list'],
  ['object', 'an object'],
]);

/** A user's text as it appears in a message: quoted, and cut if long. */
export function quote(text: string): string {
  return `'${cut(text)}'`;
}

/** Leaves no half of a surrogate pair. */
function cut(text: string): string {
  return text.length > MAX_QUOTED_CHARS
    ? `${text.slice(0, MAX_QUOTED_CHARS).replace(/\p{Surrogate}$/u, '')}…`
    : text;
}

/** A value that is not what was expected, as it appears in a message. */
export function describeValue(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'string') return `the text ${quote(value)}`;
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

/** What a value must be, for a shape that does not say so itself. */
function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES.get(issue.expected) ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      if (typeof issue.input === 'number') return `must be at least ${issue.minimum}`;
      return issue.minimum === 1
        ? 'must have some content'
        : `must have a length of at least ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    default:
      return 'must have another form';
  }
}

function complaint(issue: z.core.$ZodIssue, place: string, whole: string): string {
  const { input } = issue;
  const name = place || whole;
  if (issue.code === 'custom' && issue.params?.known) {
    const { unknown, known } = issue.params as { unknown: string; known: string[] };
    return `The field ${quote(unknown)} is unknown ${place ? `in ${place}` : 'here'}. Use ${known.join(', ')}.`;
  }
  if (input == null || (input === '' && issue.code === 'too_small')) return `${name} is required.`;
  if (issue.code === 'too_big' && (typeof input === 'string' || Array.isArray(input))) {
    const unit = Array.isArray(input) ? 'entries' : 'characters';
    return `${name} has ${input.length} ${unit}, and may have ${issue.maximum}.`;
  }
  const isAboutParts = issue.code === 'custom' && typeof input === 'object';
  return `${name} ${issue.message}${isAboutParts ? '' : `, not ${describeValue(input)}`}.`;
}

/** Without `abortEarly`, a list of a million wrong items would make a million issues. */
const PARSING = { error: expectation, reportInput: true, abortEarly: true };

function placeOf(issue: z.core.$ZodIssue): string {
  const steps = issue.path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${cut(String(key))}`));
  return steps.join('').slice(1);
}

function parse(shape: z.ZodType, value: unknown, name: string, refuse: Refuse): unknown {
  const { data, error } = shape.safeParse(value, PARSING);
  const issue = error?.issues[0];
  if (!issue) return data;
  // The items of a parameter are not numbered.
  throw refuse(complaint(issue, name === BODY ? placeOf(issue) : '', name));
}

export type Shape = z.ZodType;

/** Of a union, what is wrong with the branch that is for this kind of value. */
function innermostIssue(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code !== 'invalid_union') return issue;
  const firsts = issue.errors.flatMap(([first]) => first ?? []);
  const inner = firsts.find(({ code, path }) => code !== 'invalid_type' || path.length > 0);
  if (inner) return innermostIssue({ ...inner, path: [...issue.path, ...inner.path] });
  const kinds = firsts.map(({ message }) => message.replace('must be ', ''));
  return { ...issue, message: `must be ${kinds.join(' or ')}` };
}

/** For a file that people write, where the path of a fault leads to its line. */
export function findFault<S extends Shape>(shape: S, given: unknown, whole: string) {
  const { data, error } = shape.safeParse(given, PARSING);
  const value = data as Infer<S>;
  if (!error) return { value };
  const issue = innermostIssue(error.issues[0]!);
  const path = issue.path as (string | number)[];
  const unknown = issue.code === 'custom' ? (issue.params?.unknown as string | undefined) : undefined;
  const message = complaint(issue, placeOf(issue), whole);
  return { value, fault: { path: unknown === undefined ? path : [...path, unknown], message } };
}

/** For a value that comes by another way than an endpoint's body or query. */
export function readValue<S extends Shape>(
  pick: (shapes: Shapes) => S,
  value: unknown,
  refuse: Refuse,
  name = BODY,
): Infer<S> {
  return parse(pick(loadShapes()), value, name, refuse) as Infer<S>;
}

export function readBody<E extends Endpoint>(endpoint: E, json: () => unknown, refuse: Refuse): BodyOf<E> {
  const { body } = specOf(endpoint);
  return (body && parse(body, json(), BODY, refuse)) as BodyOf<E>;
}

function innermost(shape: z.core.$ZodType): z.core.$ZodTypes['_zod']['def'] {
  const { def } = (shape as z.core.$ZodTypes)._zod;
  return 'innerType' in def ? innermost(def.innerType) : def.type === 'pipe' ? innermost(def.in) : def;
}

/** Text that does not spell a value of the shape's type stays as it is, for the shape to refuse. */
function fromText(shape: z.core.$ZodType, text: string): unknown {
  const { type } = innermost(shape);
  if (type === 'string') return text;
  if (type === 'number' && /^[+-]?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (type === 'boolean' && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return text || undefined;
}

export function readQuery<E extends Endpoint>(
  endpoint: E,
  given: URLSearchParams,
  refuse: Refuse,
): QueryOf<E> {
  const shapes = new Map(Object.entries(specOf(endpoint).query ?? {}));
  const unknown = [...given.keys()].find((name) => !shapes.has(name));
  if (unknown !== undefined) {
    const advice = shapes.size > 0 ? `Use ${[...shapes.keys()].join(', ')}` : 'This route takes none';
    throw refuse(`The parameter ${quote(unknown)} is unknown here. ${advice}.`);
  }
  const entries = [...shapes].map(([name, shape]) => {
    const texts = given.getAll(name);
    const inner = innermost(shape);
    const isList = inner.type === 'array';
    if (!isList && texts.length > 1) throw refuse(`The parameter ${name} is given more than once.`);
    const values = texts.map((text) => fromText(isList ? inner.element : shape, text));
    const value = isList && values.length > 0 ? values : values[0];
    return [name, parse(shape, value, `The parameter ${name}`, refuse)];
  });
  return Object.fromEntries(entries) as QueryOf<E>;
}
