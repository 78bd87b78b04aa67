// Values into CEL and back. The schema decides whether a number is an int or a double.
import { celList, celMap, isCelList, isCelMap, isCelType, isCelUint } from '@bufbuild/cel';
import type { CelInput, CelValue } from '@bufbuild/cel';
import { toJson } from '@bufbuild/protobuf';
import { isReflectMessage } from '@bufbuild/protobuf/reflect';
import { isHeldBy } from '@schemalog/codecs';
import { ANY_JSON } from '../model/json-schema';
import type { Members, Shape, Values } from '../model/shape';

/** What a view stands for. A record that passes through a transform keeps its branch and all its digits. */
const ORIGINAL = Symbol('original');

/** The numbers that CEL was given as the nearest double, by that double. */
export type Rounded = Map<number, unknown>;

/** Converts a member when it is first asked for: most conditions read few. */
class View implements Pick<ReadonlyMap<string, CelInput>, 'get' | 'size' | 'keys' | 'entries'> {
  private containers: Map<string, CelInput> | undefined;

  constructor(
    private readonly members: Members,
    private readonly shapeOf: (key: string) => Shape,
    private readonly rounded: Rounded | undefined,
  ) {}

  get size(): number {
    return Object.keys(this.members).length;
  }

  get(key: string): CelInput | undefined {
    if (typeof key !== 'string' || !Object.hasOwn(this.members, key)) return undefined;
    const member = this.members[key];
    if (typeof member !== 'object') return toCel(this.shapeOf(key), member, this.rounded);
    this.containers ??= new Map();
    if (!this.containers.has(key)) this.containers.set(key, toCel(this.shapeOf(key), member, this.rounded));
    return this.containers.get(key);
  }

  keys() {
    return Object.keys(this.members).values();
  }

  entries() {
    return Array.from(this.keys(), (key): [string, CelInput] => [key, this.get(key) as CelInput]).values();
  }
}

export function toCel(given: Shape, original: unknown, rounded?: Rounded): CelInput {
  if (original == null) return null;
  let shape = given.kind === 'choice' ? given.pick(original) : given;
  let value: unknown = original;
  if (shape.kind === 'wrapped') [value, shape] = [(value as Members)[shape.key], shape.inner];
  if (shape.kind === 'leaf') {
    if (shape.type === 'INT' || shape.type === 'LONG') return BigInt(value as number);
    if (shape.type !== 'DOUBLE' || typeof value === 'number') return value as CelInput;
    if (rounded && !isHeldBy('double', value as bigint)) rounded.set(Number(value), value);
    return Number(value);
  }
  const outer = shape;
  if (outer.kind === 'list')
    return celList((value as unknown[]).map((item) => toCel(outer.inner, item, rounded)));
  const view = new View(
    value as Members,
    (key) =>
      outer.kind === 'record'
        ? (outer.fields.get(key)?.shape ?? outer.rest ?? ANY_JSON)
        : (outer as { inner: Shape }).inner,
    rounded,
  );
  return Object.assign(celMap(view as unknown as ReadonlyMap<string, CelInput>), { [ORIGINAL]: original });
}

export function fromCel(value: CelValue, values: Values, rounded: Rounded | undefined): unknown {
  const convert = (inner: CelValue) => fromCel(inner, values, rounded);
  if (typeof value === 'number' && rounded?.has(value))
    throw new Error(`CEL has only doubles, and would round ${String(rounded.get(value))}`);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (ORIGINAL in value) return value[ORIGINAL];
  if (value instanceof Uint8Array) return Buffer.from(value);
  if (isCelUint(value)) return convert(value.value);
  if (isCelList(value)) return Array.from(value, convert);
  if (isCelMap(value)) {
    return Object.fromEntries(Array.from(value, ([key, member]) => [String(convert(key)), convert(member)]));
  }
  if (isCelType(value) || !isReflectMessage(value)) throw new Error('it gave a type, not a value');
  return (
    values.plainMessage?.(value.message) ?? toJson(value.desc, value.message, { registry: values.registry })
  );
}
