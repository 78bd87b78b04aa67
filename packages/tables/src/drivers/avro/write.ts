import { randomBytes } from 'node:crypto';
import { WRITER_ZONE_KEY, zoneOf } from '../../conversion/instants';
import type { FileWriter, WriteRequest } from '../../driver';
import { at } from '../../errors';
import type { Value } from '../../values';
import { ByteWriter, writtenBy } from '../binary/bytes';
import { PROLEPTIC_KEYS } from '../binary/calendar';
import { chosenCodec } from '../binary/compression';
import { MAX_WRITTEN_ROW_BYTES, requireWithin } from '../binary/limits';
import { CODEC_KEY, encodeBlock, encodeHeader, MARKER_BYTES, SCHEMA_KEY, WRITE_CODECS } from './container';
import { Encoders } from './encode';
import { declaredSchema, derivedSchema } from './table-schema';

const BLOCK_BYTES = 256 * 1024;
const BLOCK_ROWS = 100_000;

export async function write(request: WriteRequest): Promise<FileWriter> {
  const { columns, parameters, append } = request;
  const schema = declaredSchema(request) ?? derivedSchema(request);
  const codec = chosenCodec(parameters, 'avro.output.codec', WRITE_CODECS);
  const zone = zoneOf(parameters);
  const writeRow = new Encoders(zone).record<readonly Value[]>(
    schema.record,
    columns,
    (row, _, index) => row[index] as Value,
  );
  const marker = randomBytes(MARKER_BYTES);
  const metadata = new Map([
    [SCHEMA_KEY, schema.text],
    [CODEC_KEY, codec.name],
    [WRITER_ZONE_KEY, zone.name],
    [PROLEPTIC_KEYS.avro, 'true'],
  ]);
  await append(encodeHeader(metadata, marker));

  const block = new ByteWriter();
  let rowCount = 0;
  const endBlock = async () => {
    if (rowCount > 0) await append(encodeBlock(rowCount, codec.pack(writtenBy(block)), marker));
    block.pos = rowCount = 0;
  };
  return {
    async write(rows) {
      for (const [index, row] of rows.entries()) {
        try {
          const start = block.pos;
          writeRow(block, row);
          requireWithin('the row', block.pos - start, MAX_WRITTEN_ROW_BYTES);
        } catch (error) {
          throw at({ row: index + 1 }, error);
        }
        if (++rowCount >= BLOCK_ROWS || block.pos >= BLOCK_BYTES) await endBlock();
      }
    },
    finish: endBlock,
  };
}
