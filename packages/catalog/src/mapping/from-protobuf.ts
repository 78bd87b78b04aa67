import { quote } from '@schemalog/core';
import type { ProtobufField, ProtobufModel, ProtobufPlace, ProtobufType } from '@schemalog/formats';
import { protobufMembers } from '@schemalog/formats';
import { type HiveType, JSON_TEXT, type SimpleKind } from '../types/hive-type';
import type { MappedField, Walk } from './walk';

const UINT64: HiveType = { kind: 'decimal', precision: 20, scale: 0 };

function each(type: SimpleKind | HiveType, ...names: string[]): [string, HiveType][] {
  return names.map((name) => [name, typeof type === 'string' ? { kind: type } : type]);
}

const wellKnown = (name: string) => `google.protobuf.${name}`;

/** Scalars, and the messages that stand for one value. Unsigned integers widen, so that every value fits. */
const LEAVES = new Map([
  ...each('boolean', 'bool', wellKnown('BoolValue')),
  ...each('int', 'int32', 'sint32', 'sfixed32', wellKnown('Int32Value')),
  ...each('bigint', 'int64', 'sint64', 'sfixed64', wellKnown('Int64Value')),
  ...each('bigint', 'uint32', 'fixed32', wellKnown('UInt32Value')),
  ...each(UINT64, 'uint64', 'fixed64', wellKnown('UInt64Value')),
  ...each('float', 'float', wellKnown('FloatValue')),
  ...each('double', 'double', wellKnown('DoubleValue')),
  ...each('string', 'string', wellKnown('StringValue')),
  ...each('binary', 'bytes', wellKnown('BytesValue')),
  ...each('timestamp', wellKnown('Timestamp')),
  ...each('interval_day_time', wellKnown('Duration')),
  ...each(JSON_TEXT, ...['Any', 'Struct', 'Value', 'ListValue'].map(wellKnown)),
]);

/** The file's first message is the one that serializers use by default. A name finds its message in any package. */
function messageNamed(model: ProtobufModel, name: string | undefined) {
  const messages = model.messages();
  if (name === undefined) return messages[0];
  const sameLastName = messages.filter(({ node }) => node.name === name.split('.').at(-1));
  return (
    sameLastName.find(({ scope }) => scope.fullName === name) ??
    (sameLastName[1] ? undefined : sameLastName[0])
  );
}

export function protobufColumns(
  model: ProtobufModel,
  docs: ReadonlyMap<string, string | undefined>,
  walk: Walk,
  message: string | undefined,
): { fields: MappedField[]; message: string } {
  function fieldsOf(identity: object, fields: readonly ProtobufField[], place: ProtobufPlace): MappedField[] {
    const members = fields.map((field) => ({
      name: field.name,
      number: field.number,
      comment: docs.get(place.scope.qualify(field.name)),
      type: () => fieldType(field, place),
    }));
    return walk.fields(identity, members).filter(({ type }) => !holdsNothing(type));
  }

  function fieldType(field: ProtobufField, place: ProtobufPlace): HiveType {
    const type = model.fieldType(field, place);
    const single = (): HiveType =>
      field.group ? { kind: 'struct', fields: fieldsOf(field, field.group, place) } : typeOf(type);
    const isList = field.label === 'repeated' && type.kind !== 'map';
    return isList ? { kind: 'array', element: walk.element(single) } : single();
  }

  function typeOf(type: ProtobufType): HiveType {
    if (type.kind === 'enum') return { kind: 'string' };
    if (type.kind === 'map') {
      const inner = (part: ProtobufType) => walk.element(() => typeOf(part));
      return { kind: 'map', key: inner(type.key), value: inner(type.value) };
    }
    const leaf = LEAVES.get(type.name);
    if (leaf) return leaf;
    const symbol = type.kind === 'message' ? type.symbol : undefined;
    if (!symbol) throw walk.refusal(`is of the type ${quote(type.name)}, which is not defined`);
    return { kind: 'struct', fields: fieldsOf(symbol.node, protobufMembers(symbol.node), symbol) };
  }

  const root = messageNamed(model, message);
  if (!root && message !== undefined) throw walk.refusal(`has no message ${quote(message)}`);
  if (!root) throw walk.refusal('declares no message, and only a message has columns');
  return { fields: fieldsOf(root.node, protobufMembers(root.node), root), message: root.scope.fullName };
}

/** Engines cannot read a struct without fields, so an empty message is left out, as Spark does. */
function holdsNothing(type: HiveType): boolean {
  if (type.kind === 'array') return holdsNothing(type.element);
  if (type.kind === 'map') return holdsNothing(type.value);
  return type.kind === 'struct' && type.fields.length === 0;
}
