import { ScalarType } from '@bufbuild/protobuf';
import type { DescField } from '@bufbuild/protobuf';
import { FeatureSet_FieldPresence } from '@bufbuild/protobuf/wkt';
import { below, expected, requireObject, setOwn } from '../misfit';
import { isLong, type Element } from './scalars';
import { tagOf, WireType } from './wire';
import type { ProtoReader, ProtoWriter } from './wire';

const KEY_FIELD = 1;
const VALUE_FIELD = 2;

/** Takes what the field holds so far, and gives what it holds after this occurrence. */
type ReadOccurrence = (reader: ProtoReader, earlier: unknown) => unknown;

/** How a whole field is read and written, tags included. */
export interface FieldCodec {
  /** The value while the field has not been seen. Without one it is left out. */
  readonly initial: (() => unknown) | undefined;
  readonly readers: readonly (readonly [tag: number, read: ReadOccurrence])[];
  write(writer: ProtoWriter, value: unknown): void;
}

export function singularField(field: DescField, element: Element): FieldCodec {
  const tag = tagOf(field.number, element.wireType);
  const implicit = field.presence === FeatureSet_FieldPresence.IMPLICIT;
  return {
    initial: implicit ? () => element.zero : undefined,
    readers: [[tag, element.read]],
    write(writer, value) {
      const before = writer.pos;
      writer.varint(tag);
      let at = writer.pos;
      element.write(writer, value);
      if (!implicit) return;
      // A zero value is not sent. In every type it is the one whose bytes are all zero.
      while (at < writer.pos && writer.bytes[at] === 0) at++;
      if (at === writer.pos) writer.pos = before;
    },
  };
}

export function listField(field: DescField & { fieldKind: 'list' }, element: Element): FieldCodec {
  const tag = tagOf(field.number, element.wireType);
  const packedTag = tagOf(field.number, WireType.delimited);
  const { packed } = field;
  const readOne: ReadOccurrence = (reader, earlier) => {
    const items = earlier as unknown[];
    try {
      items.push(element.read(reader));
    } catch (error) {
      throw below(items.length, error);
    }
    return items;
  };
  const readPacked: ReadOccurrence = (reader, items) => {
    const end = reader.confine();
    while (reader.pos < reader.end) readOne(reader, items);
    reader.end = end;
    return items;
  };
  const packable = field.listKind !== 'message' && tag !== packedTag;
  return {
    initial: () => [],
    readers: packable
      ? [
          [tag, readOne],
          [packedTag, readPacked],
        ]
      : [[tag, readOne]],
    write(writer, items) {
      if (!Array.isArray(items)) throw expected('an array', items);
      if (items.length === 0) return;
      if (packed) writer.varint(packedTag);
      const start = packed ? writer.open() : 0;
      for (let index = 0; index < items.length; index++) {
        if (!packed) writer.varint(tag);
        try {
          element.write(writer, items[index]);
        } catch (error) {
          throw below(index, error);
        }
      }
      if (packed) writer.close(start);
    },
  };
}

/** The keys of an object are text, whatever the type of the map's. */
function parseKey(type: ScalarType, text: string): unknown {
  if (type === ScalarType.STRING) return text;
  if (type === ScalarType.BOOL) return text === 'true' || (text === 'false' ? false : text);
  // Two spellings of one number would be one entry.
  if (/^(-0|0\d)/.test(text)) throw expected('an integer without a leading zero', text);
  return !isLong(type) && /^-?\d+$/.test(text) ? Number(text) : text;
}

export function mapField(
  field: DescField & { fieldKind: 'map' },
  keys: Element,
  values: Element,
): FieldCodec {
  const tag = tagOf(field.number, WireType.delimited);
  const keyTag = tagOf(KEY_FIELD, keys.wireType);
  const valueTag = tagOf(VALUE_FIELD, values.wireType);
  const readEntry: ReadOccurrence = (reader, entries) => {
    const end = reader.confine();
    let key = keys.zero;
    let value: unknown;
    while (reader.pos < reader.end) {
      const found = reader.tag();
      if (found === keyTag) key = keys.read(reader);
      else if (found === valueTag) value = values.read(reader, value);
      else reader.skip(found);
    }
    reader.end = end;
    setOwn(entries as Record<string, unknown>, String(key), value ?? values.zero);
    return entries;
  };
  return {
    initial: () => ({}),
    readers: [[tag, readEntry]],
    write(writer, given) {
      const entries = requireObject(given);
      for (const key of Object.keys(entries)) {
        try {
          writer.varint(tag);
          const start = writer.open();
          writer.varint(keyTag);
          keys.write(writer, parseKey(field.mapKey, key));
          writer.varint(valueTag);
          values.write(writer, entries[key]);
          writer.close(start);
        } catch (error) {
          throw below(key, error);
        }
      }
    },
  };
}
