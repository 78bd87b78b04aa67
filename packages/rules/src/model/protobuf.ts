// Rules work on the messages of @bufbuild/protobuf, to which its CEL gives Protobuf's presence, enums and times.
import { createFileRegistry, fromBinary, getExtension, ScalarType, toBinary } from '@bufbuild/protobuf';
import type { DescExtension, DescField, DescMessage, FileRegistry, Message } from '@bufbuild/protobuf';
import { BinaryReader } from '@bufbuild/protobuf/wire';
import { FeatureSet_FieldPresence, FileDescriptorSetSchema, type Any } from '@bufbuild/protobuf/wkt';
import { messageOf, SerializationError } from '@schemalog/codecs';
import { losslessJson, UNKNOWN } from '@schemalog/codecs/protobuf';
import { descriptorSet } from '@schemalog/formats';
import type { SchemaSource } from '@schemalog/formats';
import { isMembers, leaf, mapValues } from './shape';
import type { Field, LeafType, LeftOver, Members, Shape, Values } from './shape';

const ANY = 'google.protobuf.Any';
const LEAF_TYPES = new Map<ScalarType, LeafType>([
  [ScalarType.STRING, 'STRING'],
  [ScalarType.BYTES, 'BYTES'],
  [ScalarType.BOOL, 'BOOLEAN'],
  [ScalarType.FLOAT, 'FLOAT'],
  [ScalarType.DOUBLE, 'DOUBLE'],
  [ScalarType.INT64, 'LONG'],
  [ScalarType.UINT64, 'LONG'],
  [ScalarType.SINT64, 'LONG'],
  [ScalarType.FIXED64, 'LONG'],
  [ScalarType.SFIXED64, 'LONG'],
]);

function isWellKnown({ typeName }: DescMessage): boolean {
  return typeName.startsWith('google.protobuf.');
}

/** The library would keep `foo_bar` and `fooBar` in one property, and a long as text if an option says so. */
function keepFieldsApart({ members, fields }: DescMessage): void {
  const taken = new Set<string>();
  for (const member of new Set([...members, ...fields])) {
    let { localName } = member;
    while (taken.has(localName)) localName += '$';
    taken.add(localName);
    Object.assign(member, { localName }, 'longAsString' in member && { longAsString: false });
  }
}

export function registryOf(source: SchemaSource): FileRegistry {
  const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, descriptorSet(source)));
  for (const type of registry) if (type.kind === 'message') keepFieldsApart(type);
  return registry;
}

/** The messages that the schema's own file declares at its top. */
export function topMessagesOf(registry: FileRegistry): string[] {
  return [...registry.files].at(-1)?.messages.map(({ typeName }) => typeName) ?? [];
}

function locator({ oneof, localName, presence, fieldKind }: DescField): Field['locate'] {
  const always = presence === FeatureSet_FieldPresence.IMPLICIT && fieldKind !== 'message';
  return (message) => {
    if (!oneof) return always || Object.hasOwn(message, localName) ? [message, localName] : undefined;
    const chosen = message[oneof.localName] as Members;
    return chosen.case === localName ? [chosen, 'value'] : undefined;
  };
}

function tagsOf({ proto: { options } }: DescField | DescExtension, registry: FileRegistry): string[] {
  const meta = registry.getExtension('confluent.field_meta');
  return (meta && options && (getExtension(options, meta) as { tags?: string[] }).tags) ?? [];
}

/** No client's field rules enter an extension. */
function taggedExtension(root: DescMessage, registry: FileRegistry, wanted: readonly string[]) {
  const reachedFrom = (start: DescMessage | undefined) => {
    const messages = new Set(start && [start]);
    for (const { fields } of messages) for (const { message } of fields) if (message) messages.add(message);
    return messages;
  };
  const extendable = reachedFrom(root);
  for (const each of registry) {
    if (each.kind !== 'extension' || !extendable.has(each.extendee)) continue;
    const fields = [each, ...[...reachedFrom(each.message)].flatMap(({ fields }) => fields)];
    if (fields.some((field) => tagsOf(field, registry).some((tag) => wanted.includes(tag))))
      return `the extension ${each.typeName}`;
  }
  return undefined;
}

function messageShape(root: DescMessage, registry: FileRegistry): Shape {
  const records = new Map<DescMessage, Shape>();
  const unfilled: [DescMessage, Map<string, Field>][] = [];

  function recordOf(message: DescMessage): Shape {
    if (message.typeName === ANY) return { kind: 'opaque', name: ANY, unpack };
    if (isWellKnown(message) && message !== root) return { kind: 'opaque', name: message.typeName };
    if (!records.has(message)) {
      const fields = new Map<string, Field>();
      records.set(message, { kind: 'record', name: message.typeName, fields });
      unfilled.push([message, fields]);
    }
    return records.get(message) as Shape;
  }

  function elementOf({ message, scalar }: DescField): Shape {
    if (message) return recordOf(message);
    return leaf(scalar === undefined ? 'ENUM' : (LEAF_TYPES.get(scalar) ?? 'INT'));
  }

  function filled(outermost: DescMessage): Shape {
    const shape = recordOf(outermost);
    for (const [message, fields] of unfilled) {
      for (const field of message.fields) {
        const [{ name, fieldKind: kind }, inner] = [field, elementOf(field)];
        fields.set(name, {
          name,
          fullName: `${message.typeName}.${name}`,
          tags: tagsOf(field, registry),
          shape: kind === 'list' || kind === 'map' ? { kind, inner } : inner,
          locate: locator(field),
        });
      }
    }
    unfilled.length = 0;
    return shape;
  }

  function unpack(any: unknown): [Shape, Members] | undefined {
    const { typeUrl, value } = any as Any;
    const message = registry.getMessage(typeUrl.slice(typeUrl.lastIndexOf('/') + 1));
    return message && [filled(message), fromBinary(message, value)];
  }

  return filled(root);
}

/** Makes what a rule computed fit for parsing: bytes as text, floats rounded, and without the keys left over. */
function jsonFor(message: DescMessage | undefined, plain: unknown, leftOver: LeftOver | undefined): unknown {
  if (plain instanceof Uint8Array) return Buffer.from(plain).toString('base64');
  if (Array.isArray(plain)) return plain.map((item) => jsonFor(message, item, leftOver));
  if (!isMembers(plain)) return plain;
  if (!message || isWellKnown(message)) return mapValues(plain, (item) => jsonFor(undefined, item, leftOver));
  const entries = Object.entries(plain).flatMap(([key, value]) => {
    if (value === undefined) return [];
    const field =
      message.fields.find(({ name }) => name === key) ??
      message.fields.find(({ jsonName }) => jsonName === key);
    if (!field) {
      // Beyond a migration, an unknown field's number may mean something else.
      if (key.startsWith('[') || (key === UNKNOWN && !leftOver)) return [[key, value]];
      if (key === UNKNOWN || leftOver === 'ignore' || leftOver?.includes(key)) return [];
      throw new SerializationError(`${message.typeName} has no field ${key}.`);
    }
    const isFloat =
      field.scalar === ScalarType.FLOAT || field.message?.typeName === 'google.protobuf.FloatValue';
    const convert = (item: unknown) =>
      isFloat && typeof item === 'number' && Number.isFinite(Math.fround(item))
        ? Math.fround(item)
        : jsonFor(field.message, item, leftOver);
    if (field.fieldKind === 'map' && isMembers(value)) return [[key, mapValues(value, convert)]];
    return [[key, field.fieldKind === 'list' && Array.isArray(value) ? value.map(convert) : convert(value)]];
  });
  return Object.fromEntries(entries);
}

function withOnly(numbers: ReadonlySet<number>, payload: Buffer): Buffer {
  const kept = [];
  for (const reader = new BinaryReader(payload); reader.pos < reader.len;) {
    const start = reader.pos;
    const [number, wireType] = reader.tag();
    reader.skip(wireType, number);
    if (numbers.has(number)) kept.push(payload.subarray(start, reader.pos));
  }
  return Buffer.concat(kept);
}

export function protobufValues(registry: FileRegistry, typeName: string): Values {
  const type = registry.getMessage(typeName);
  if (!type) throw new Error(`the schema has no message ${typeName}`);
  const read = (payload: Buffer, numbers?: ReadonlySet<number>) => {
    try {
      return fromBinary(type, numbers ? withOnly(numbers, payload) : payload);
    } catch (error) {
      throw new SerializationError(`Cannot decode ${typeName}: ${messageOf(error)}.`);
    }
  };
  const json = losslessJson(registry);
  return {
    root: messageShape(type, registry),
    registry,
    strayTag: (wanted) => taggedExtension(type, registry, wanted),
    read,
    readerOf(names) {
      // A later field of its oneof would take a field's place.
      const fields = type.fields.flatMap((field) =>
        names.includes(field.name) ? (field.oneof?.fields ?? field) : [],
      );
      const numbers = new Set(fields.map(({ number }) => number));
      return (payload) => read(payload, numbers);
    },
    write: (message) => Buffer.from(toBinary(type, message as Message)),
    readPlain: (payload) => json.print(type, payload),
    plainMessage(message) {
      const known = registry.getMessage(message.$typeName);
      return known && json.print(known, Buffer.from(toBinary(known, message)));
    },
    writePlain: (plain, leftOver) => json.parse(type, jsonFor(type, plain, leftOver)),
    fieldNames: () =>
      [...registry].flatMap((each) =>
        each.kind === 'message' ? each.fields.flatMap(({ name, jsonName }) => [name, jsonName]) : [],
      ),
  };
}
