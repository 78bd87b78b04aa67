// What is in a cell depends on the table's SerDe. The file does not say.
import { isPrimitive } from '@schemalog/catalog';
import { zoneOf } from '../../conversion/instants';
import type { Zone } from '../../conversion/instants';
import type { Column, Storage } from '../../driver';
import { DataError, TableError } from '../../errors';
import { isText } from '../binary/types';
import { fieldCodec } from '../text/fields';
import { textSyntax } from '../text/syntax';
import type { TextSyntax } from '../text/syntax';
import { lazyBinary, padChar } from './lazy-binary';
import type { Codec } from './lazy-binary';
import { writeByte } from './vint';

export const TEXT_SERDE = 'org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe';
/** An empty cell is null, so an empty string is this byte, which alone is not UTF-8. */
const EMPTY_STRING = 0xbf;

function binaryCell({ name, type }: Column, zone: Zone): Codec {
  const codec = lazyBinary(type, name, zone, true);
  const holdsText = isText(type);
  return {
    read(reader) {
      const length = reader.end - reader.pos;
      if (length === 0) return null;
      if (holdsText && length === 1 && reader.bytes[reader.pos] === EMPTY_STRING) return '';
      const value = codec.read(reader);
      // A struct may have had more fields when it was written, and Trino adds a byte to an empty array or map.
      if (reader.pos === reader.end || !isPrimitive(type)) return value;
      throw new DataError(`the cell's ${length} byte(s) are not one ${type.kind}`);
    },
    write(writer, value) {
      if (value === null) return;
      const start = writer.pos;
      codec.write(writer, value);
      if (writer.pos > start) return;
      // Hive's SerDe knows the mark only in a string.
      if (type.kind !== 'string')
        throw new DataError(`an RCFile cannot tell an empty ${type.kind} from null`);
      writeByte(writer, EMPTY_STRING);
    },
  };
}

function textCell({ type }: Column, syntax: TextSyntax): Codec {
  const codec = fieldCodec(type, syntax);
  return {
    read: (reader) => codec.parse(reader.text(reader.end - reader.pos)),
    write(writer, value) {
      // Trino can read on into the next cell if a char is not padded, as Hive pads it.
      const stored = type.kind === 'char' && value !== null ? padChar(value as string, type.length) : value;
      writer.raw(Buffer.from(codec.print(stored)));
    },
  };
}

export function cellCodecs(storage: Storage, columns: readonly Column[]): Codec[] {
  if (storage.serde === TEXT_SERDE) {
    const encoding = storage.parameters.get('serialization.encoding') ?? 'UTF-8';
    if (!/^utf-?8$/i.test(encoding))
      throw new TableError(`serialization.encoding=${encoding} is not supported: an RCFile's text is UTF-8.`);
    const syntax = textSyntax(storage);
    return columns.map((column) => textCell(column, syntax));
  }
  const zone = zoneOf(storage.parameters);
  return columns.map((column) => binaryCell(column, zone));
}
