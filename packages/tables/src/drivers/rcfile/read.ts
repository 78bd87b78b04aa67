import type { Batch, Column, ReadRequest } from '../../driver';
import type { Value } from '../../values';
import { ByteReader } from '../binary/bytes';
import { calendarMender, mayBeJulian } from '../binary/calendar';
import { unpack } from '../binary/compression';
import { damaged } from '../binary/faults';
import type { InputFile } from '../binary/input-file';
import { MAX_HELD_BYTES, requireWithin } from '../binary/limits';
import { BATCH_BYTES, BATCH_ROWS, inCell, readFile } from '../binary/reading';
import { cellCodecs, TEXT_SERDE } from './cells';
import { readHeader, readRowGroups } from './layout';
import type { Header, RowGroup, StoredColumn } from './layout';
import type { Codec } from './lazy-binary';
import { readVint } from './vint';

/** Walks over the cells of one column in one row group. */
class Cells {
  private readonly lengths: ByteReader;
  private readonly reader: ByteReader;
  private repeats = 0;
  length = 0;

  constructor(bytes: Buffer, stored: StoredColumn) {
    this.lengths = new ByteReader(stored.cellLengths, 0);
    this.reader = new ByteReader(bytes, 0);
    this.reader.end = 0;
  }

  /** A reader that ends with the next cell. */
  next(): ByteReader {
    if (this.repeats === 0) {
      const entry = readVint(this.lengths);
      if (entry >= 0) this.length = entry;
      this.repeats = entry >= 0 ? 1 : ~entry;
    }
    this.repeats--;
    const { reader } = this;
    reader.pos = reader.end;
    reader.end += this.length;
    return reader;
  }
}

/** Checked ahead of the rows, so that a wrong count cannot add, drop or shift any. */
function requireCells({ cellLengths, sizeBytes }: StoredColumn, rowCount: number): void {
  let [cellCount, totalBytes, length] = [0, 0, -1];
  for (const reader = new ByteReader(cellLengths, 0); reader.pos < reader.end;) {
    const entry = readVint(reader);
    if (entry >= 0) length = entry;
    const count = entry >= 0 ? 1 : ~entry;
    if (length < 0 || count === 0) throw damaged("a column's lengths are malformed");
    cellCount += count;
    totalBytes += count * length;
  }
  if (cellCount !== rowCount || totalBytes !== sizeBytes)
    throw damaged('a column does not match its row group');
}

/** Undefined for a column that was added to the table after the file was written. */
function openColumns(file: InputFile, header: Header, group: RowGroup, wanted: readonly number[]) {
  const stored = wanted.map((index) => group.columns[index]);
  const heldBytes = stored.reduce((sum, column) => sum + (column?.sizeBytes ?? 0), 0);
  requireWithin('a row group', heldBytes, MAX_HELD_BYTES);
  for (const column of [group.columns[0], ...stored]) if (column) requireCells(column, group.rowCount);
  return stored.map((column) => {
    if (!column) return undefined;
    const { position, packedBytes, sizeBytes } = column;
    // What the codecs make of nothing varies, and is not always readable.
    const bytes =
      sizeBytes === 0
        ? Buffer.alloc(0)
        : unpack(header.unpacker, file.read(position, packedBytes), sizeBytes);
    return new Cells(bytes, column);
  });
}

function* batchesOf(file: InputFile, request: ReadRequest): Generator<Batch> {
  const header = readHeader(file);
  const columns = request.wanted.map((index) => request.columns[index] as Column);
  const codecs = cellCodecs(request, columns);
  const inCalendar = calendarMender(request, request.serde !== TEXT_SERDE && mayBeJulian(request.path));
  let rowsRead = 0;
  for (const group of readRowGroups(file, header)) {
    const opened = openColumns(file, header, group, request.wanted);
    let batchBytes = 0;
    const readCell = (cells: Cells | undefined, index: number): Value => {
      if (!cells) return null;
      try {
        const reader = cells.next();
        batchBytes += cells.length;
        return (codecs[index] as Codec).read(reader);
      } catch (error) {
        throw inCell(rowsRead, columns[index]?.name, error);
      }
    };
    for (const groupEnd = rowsRead + group.rowCount; rowsRead < groupEnd; batchBytes = 0) {
      const rows = [];
      for (; rowsRead < groupEnd && rows.length < BATCH_ROWS && batchBytes < BATCH_BYTES; rowsRead++)
        rows.push(opened.map(readCell));
      yield inCalendar({ rows });
    }
  }
}

export function read(request: ReadRequest): AsyncIterable<Batch> {
  return readFile(request.path, (file) => batchesOf(file, request));
}
