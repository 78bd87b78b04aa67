// Rules work on the messages of @bufbuild/protobuf, to which its CEL gives Protobuf's presence, enums and times.
import {
  createFileRegistry,
  fromBinary,
  fromJson,
  getExtension,
  ScalarType,
  toBinary,
  toJson,
} from '@bufbuild/protobuf';
import type { DescField, DescMessage, FileRegistry, JsonValue, Message } from '@bufbuild/protobuf';
import { BinaryReader } from '@bufbuild/protobuf/wire';
import { FeatureSet_FieldPresence, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { messageOf, SerializationError } from '@schemalog/codecs';
import { descriptorSet } from '@schemalog/formats';
import type { SchemaSource } from '@schemalog/formats';
import { isMembers, leaf } from './shape';
import type { Field, LeafType, LeftOver, Members, RecordShape, Shape, Values } from './shape';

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

function messageShape(root: DescMessage, registry: FileRegistry): Shape {
  const meta = registry.getExtension('confluent.field_meta');
  const records = new Map<DescMessage, RecordShape & { fields: Map<string, Field> }>();

  function recordOf(message: DescMessage): Shape {
    if (!records.has(message))
      records.set(message, { kind: 'record', name: message.typeName, fields: new Map() });
    return records.get(message) as Shape;
  }

  function elementOf({ message, scalar }: DescField): Shape {
    if (message) return isWellKnown(message) ? { kind: 'opaque', name: message.typeName } : recordOf(message);
    return leaf(scalar === undefined ? 'ENUM' : (LEAF_TYPES.get(scalar) ?? 'INT'));
  }

  const shape = recordOf(root);
  for (const [message, { fields }] of records) {
    for (const field of message.fields) {
      const [{ name, fieldKind: kind }, inner] = [field, elementOf(field)];
      fields.set(name, {
        name,
        fullName: `${message.typeName}.${name}`,
        tags:
          (meta &&
            field.proto.options &&
            (getExtension(field.proto.options, meta) as { tags?: string[] }).tags) ??
          [],
        shape: kind === 'list' || kind === 'map' ? { kind, inner } : inner,
        locate: locator(field),
      });
    }
  }
  return shape;
}

/** Without the keys that are left over. The library's own option for that would drop unknown enum names too. */
function jsonFor(message: DescMessage | undefined, plain: unknown, leftOver: LeftOver): unknown {
  if (typeof plain === 'bigint')
    return message?.typeName === 'google.protobuf.Value' ? Number(plain) : String(plain);
  if (plain instanceof Uint8Array) return Buffer.from(plain).toString('base64');
  // Whatever lies within a Struct is a Value.
  const free = /^google\.protobuf\.(Struct|Value|ListValue)$/.test(message?.typeName ?? '');
  const within = free ? message?.file.messages.find(({ name }) => name === 'Value') : message;
  if (Array.isArray(plain)) return plain.map((item) => jsonFor(within, item, leftOver));
  if (!isMembers(plain)) return plain;
  if (!message || isWellKnown(message))
    return mapValues(plain, (item) => jsonFor(free ? within : undefined, item, leftOver));
  const entries = Object.entries(plain).flatMap(([key, value]) => {
    const field =
      message.fields.find(({ name }) => name === key) ??
      message.fields.find(({ jsonName }) => jsonName === key);
    if (!field) {
      if (key.startsWith('[')) return [[key, value]];
      if (value === undefined || leftOver === 'ignore' || leftOver.includes(key)) return [];
      throw new SerializationError(`${message.typeName} has no field ${key}.`);
    }
    const convert = (item: unknown) => jsonFor(field.message, item, leftOver);
    return [
      [key, field.fieldKind === 'map' && isMembers(value) ? mapValues(value, convert) : convert(value)],
    ];
  });
  return Object.fromEntries(entries);
}

function mapValues(members: Members, convert: (value: unknown) => unknown): Members {
  return Object.fromEntries(Object.entries(members).map(([key, value]) => [key, convert(value)]));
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
  return {
    root: messageShape(type, registry),
    registry,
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
    toPlain: (message) => toJson(type, message as Message, { registry, alwaysEmitImplicit: true }),
    writePlain: (plain, leftOver = []) =>
      Buffer.from(toBinary(type, fromJson(type, jsonFor(type, plain, leftOver) as JsonValue, { registry }))),
    fieldNames: () =>
      [...registry].flatMap((each) =>
        each.kind === 'message' ? each.fields.flatMap(({ name, jsonName }) => [name, jsonName]) : [],
      ),
  };
}
