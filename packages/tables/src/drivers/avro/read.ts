import { AvroReader } from '@schemalog/codecs/avro';
import { WRITER_ZONE_KEY, zoneOf } from '../../conversion/instants';
import type { Batch, Column, ReadRequest } from '../../driver';
import type { Value } from '../../values';
import { calendarMender, mayBeJulian } from '../binary/calendar';
import { damaged } from '../binary/faults';
import type { InputFile } from '../binary/input-file';
import { BATCH_BYTES, BATCH_ROWS, inCell, readFile } from '../binary/reading';
import { nameFinder } from '../binary/types';
import { noNameMatches, originOf, requireNoNearMiss, structCheck } from '../origin';
import { readBlocks, readHeader, SCHEMA_KEY } from './container';
import { Decoders } from './decode';
import { parseRecordSchema } from './schema';
import { declaredSchema } from './table-schema';

function* batchesOf(file: InputFile, request: ReadRequest): Generator<Batch> {
  const header = readHeader(file);
  const columns = request.wanted.map((index) => request.columns[index] as Column);
  const places = new Map(columns.map(({ name }, place) => [name, place]));
  const stored = parseRecordSchema(header.metadata.get(SCHEMA_KEY) ?? '');
  const declared = declaredSchema(request)?.record;
  const known = [
    ...request.columns.map(({ name }) => name),
    ...(declared?.fields.flatMap(({ aliases }) => aliases ?? []) ?? []),
  ];
  if (originOf(request) !== 'us' && !request.mayLackColumns && stored.fields.length > 0) {
    const found = stored.fields.map(({ name }) => name);
    if (!known.some(nameFinder(found, (name) => name))) throw noNameMatches(found, request);
    requireNoNearMiss(found, request, known);
  }
  // Under Avro's rules, later versions may have replaced every field of a record.
  const isTrusted = originOf(request) === 'us' || (declared && request.mayHaveMoreColumns);
  const zone = zoneOf(request.parameters, header.metadata.get(WRITER_ZONE_KEY));
  const fields = new Decoders(zone, isTrusted ? undefined : structCheck(request))
    .fields(stored, {
      wanted: { kind: 'struct', fields: columns },
      declared,
    })
    .map((field) => ({ ...field, place: field.isSkipped ? undefined : places.get(field.name) }));
  const types = columns.map((column) => column.type);
  for (const { place, type } of fields) if (place !== undefined) types[place] = type;

  const inCalendar = calendarMender(
    request,
    mayBeJulian(request.path, (key) => header.metadata.get(key)),
  );
  const blankRow = columns.map((): Value => null);
  let rowsRead = 0;
  const readRow = (reader: AvroReader): Value[] => {
    const row = blankRow.slice();
    for (const { name, place, read } of fields) {
      try {
        const value = read(reader);
        if (place !== undefined) row[place] = value;
      } catch (error) {
        throw inCell(rowsRead, name, error);
      }
    }
    rowsRead++;
    return row;
  };

  for (const { rowCount, bytes } of readBlocks(file, header)) {
    const reader = new AvroReader(bytes, 0);
    const blockEnd = rowsRead + rowCount;
    do {
      const rows = [];
      const batchEnd = reader.pos + BATCH_BYTES;
      while (rowsRead < blockEnd && rows.length < BATCH_ROWS && reader.pos < batchEnd)
        rows.push(readRow(reader));
      if (rowsRead === blockEnd && reader.pos < reader.end)
        throw damaged(`a block holds more than the ${rowCount} rows that it declares`);
      yield inCalendar({ rows, types });
    } while (rowsRead < blockEnd);
  }
}

export function read(request: ReadRequest): AsyncIterable<Batch> {
  return readFile(request.path, (file) => batchesOf(file, request));
}
