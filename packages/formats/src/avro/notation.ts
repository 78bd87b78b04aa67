import { cut } from '../excerpt';
import { printJson, quote, type JsonNode } from '../json-text';
import { declaredLogicalType, printLogicalType } from './logical-types';
import { elementKey, isCollection, isNamed, type AvroType } from './model';
import { printProps } from './print';

const MAX_EXCERPT_CHARS = 200;
/** More would be cut off anyway, and a wide union may be named in each of many findings. */
const MAX_EXCERPT_BRANCHES = 70;

/** Keeps a message short, however long the user's text is. */
export function shorten(text: string): string {
  return cut(text, MAX_EXCERPT_CHARS);
}

export function excerpt(value: JsonNode): string {
  return shorten(printJson(value));
}

/** A type in the manner of Avro IDL, such as `union { null, array<shop.Item> }`. */
export function typeLabel(type: AvroType): string {
  return label(type, Infinity);
}

function label(type: AvroType, maxBranches: number): string {
  const inner = (each: AvroType) => label(each, maxBranches);
  if (isNamed(type)) return type.fullName;
  if (type.kind === 'union') return `union { ${type.branches.slice(0, maxBranches).map(inner).join(', ')} }`;
  if (isCollection(type)) return `${type.kind}<${inner(type.type)}>`;
  const logical = declaredLogicalType(type);
  return logical ? `${type.kind} (${printLogicalType(logical)})` : type.kind;
}

/** A type for a sentence. A named one comes with its kind, which may be all that changed. */
export function typePhrase(type: AvroType): string {
  return shorten(isNamed(type) ? `${type.kind} ${type.fullName}` : label(type, MAX_EXCERPT_BRANCHES));
}

/** A type as it would be written in a schema that defines its named types elsewhere. */
export function typeJson(type: AvroType, maxBranches = Infinity): string {
  const inner = (each: AvroType) => typeJson(each, maxBranches);
  if (isNamed(type)) return quote(type.fullName);
  if (type.kind === 'union') return `[${type.branches.slice(0, maxBranches).map(inner).join(', ')}]`;
  const element = isCollection(type) ? `,"${elementKey(type)}":${inner(type.type)}` : '';
  const rest = element + printProps(type.props);
  return rest ? `{"type":"${type.kind}"${rest}}` : `"${type.kind}"`;
}

/** A type for an instruction. */
export function typeExcerpt(type: AvroType): string {
  return isNamed(type) ? typePhrase(type) : shorten(typeJson(type, MAX_EXCERPT_BRANCHES));
}

/** `a`, `a and b`, `a, b and c`. */
export function listPhrase(items: readonly string[]): string {
  return items.length < 2 ? items.join() : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}
