// One description of values for all three formats, so that fields are found, typed and checked by the same code.
import type { Message, Registry } from '@bufbuild/protobuf';

/** Named as in Confluent's clients. */
export type LeafType =
  'STRING' | 'BYTES' | 'INT' | 'LONG' | 'FLOAT' | 'DOUBLE' | 'BOOLEAN' | 'ENUM' | 'FIXED';

export type Members = Record<string, unknown>;

export interface Field {
  readonly name: string;
  /** Absent in JSON Schema, where a field is named by the way to it. */
  readonly fullName?: string;
  readonly tags: readonly string[];
  readonly shape: Shape;
  /** Present if the value is not simply the record's property of this name. */
  readonly locate?: (record: Members) => readonly [holder: Members, key: string] | undefined;
}

export interface RecordShape {
  readonly kind: 'record';
  readonly name: string;
  readonly fields: ReadonlyMap<string, Field>;
  /** The shape of members that are not fields. */
  readonly rest?: Shape;
}

/** A branch of a union whose values look like `{ [key]: value }`. */
interface Wrapped {
  readonly kind: 'wrapped';
  readonly key: string;
  readonly inner: Shape;
}

export type Definite =
  | { readonly kind: 'leaf'; readonly type: LeafType }
  | { readonly kind: 'list' | 'map'; readonly inner: Shape }
  | RecordShape
  /** One of Protobuf's well-known types, which CEL knows, and field rules do not enter. */
  | {
      readonly kind: 'opaque';
      readonly name: string;
      /** For an `Any`: the message within, if the schema knows its type. */
      readonly unpack?: (any: unknown) => readonly [Shape, Members] | undefined;
    }
  | { readonly kind: 'null' };

export type Shape =
  | Definite
  | Wrapped
  | {
      readonly kind: 'choice';
      /** Undefined if it may be anything. */
      readonly branches: readonly Shape[] | undefined;
      readonly pick: (value: unknown) => Shape;
    };

/** The keys that a migration need not remove, though its target lacks them. */
export type LeftOver = 'ignore' | readonly string[];

/** A schema's values as rules handle them. They do not depend on the options of a serializer. */
export interface Values {
  readonly root: Shape;
  /** Present for Protobuf, whose values are those of @bufbuild/protobuf. */
  readonly registry?: Registry;
  /** Where one of these tags stands in the schema without marking a field, if anywhere. */
  strayTag?(wanted: readonly string[]): string | undefined;
  read(payload: Buffer): unknown;
  /** Gives a faster `read` that may leave out all fields but these. */
  readerOf?(fieldNames: readonly string[]): (payload: Buffer) => unknown;
  write(value: unknown): Buffer;
  /** As JSONata and a caller's own rules see it, where that is not what `read` gives. */
  readPlain?(payload: Buffer): unknown;
  /** For Protobuf: the same of any message, or undefined if the schema does not know its type. */
  plainMessage?(message: Message): unknown;
  /** For Avro: a plain value with this schema's names, where it has their aliases instead. */
  withoutAliases?(plain: unknown): unknown;
  /** Gives the payload. A key that is no field is refused, unless `leftOver` says that it may go. */
  writePlain(plain: unknown, leftOver?: LeftOver): Buffer;
  /** Every key that a plain value's records may have. Undefined for JSON, whose objects may have any. */
  fieldNames(): readonly string[] | undefined;
}

export const NULL: Shape = { kind: 'null' };

export function leaf(type: LeafType): Shape {
  return { kind: 'leaf', type };
}

/** All that a value of this shape may be, or undefined if it may be anything. */
export function alternativesOf(shape: Shape): Definite[] | undefined {
  if (shape.kind === 'wrapped') return alternativesOf(shape.inner);
  if (shape.kind !== 'choice') return [shape];
  const all = shape.branches?.map(alternativesOf);
  return all?.every((some) => some !== undefined) ? all.flat() : undefined;
}

/** Whether its content lies in its properties, unlike that of a list, of bytes, or of a number kept as text. */
export function isMembers(value: unknown): value is Members {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function mapValues(members: Members, convert: (value: unknown) => unknown): Members {
  return Object.fromEntries(Object.entries(members).map(([key, value]) => [key, convert(value)]));
}
