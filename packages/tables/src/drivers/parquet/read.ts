import { UTC, WRITER_ZONE_KEY, zoneOf } from '../../conversion/instants';
import type { Batch, Column, ReadRequest } from '../../driver';
import { below } from '../../errors';
import type { Value } from '../../values';
import { calendarMender, mayBeJulian } from '../binary/calendar';
import { asDamage, damaged } from '../binary/faults';
import type { InputFile } from '../binary/input-file';
import { BATCH_BYTES, BATCH_ROWS, inCell, readFile } from '../binary/reading';
import { nameFinder } from '../binary/types';
import { noNameMatches, originOf, requireNoNearMiss, structCheck } from '../origin';
import { isOn } from '../text/syntax';
import { Assemblers } from './assemble';
import type { Assembler } from './assemble';
import { fetchFooter, readFooter, schemaTree } from './footer';
import type { SchemaNode } from './footer';
import { levelsDisagree } from './leaf-cursor';
import type { Scan } from './leaf-cursor';
import { loadLibrary } from './library';
import type { FileMetaData } from './library';
import { startOf } from './pages';

/** For each of the request's columns, the file's field, if these are not matched as Hive does. */
type Match = (root: SchemaNode) => readonly (SchemaNode | undefined)[];

type ColumnAssembler = Assembler & { readonly name: string };

function inColumn<T>(name: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw below(name, asDamage(error));
  }
}

function matchAsHive({ children }: SchemaNode, request: ReadRequest): ReturnType<Match> {
  if (isOn(request.parameters, 'parquet.column.index.access')) return children;
  const findByName = nameFinder(children, (node) => node.element.name);
  const nodes = request.columns.map(({ name }) => findByName(name));
  if (originOf(request) === 'us') return nodes;
  const found = children.map((node) => node.element.name);
  if (!nodes.some(Boolean)) throw noNameMatches(found, request);
  requireNoNearMiss(found, request);
  return nodes;
}

/** A key without a value gives the empty string. */
function noteIn({ key_value_metadata: notes }: FileMetaData, wanted: string): string | undefined {
  const note = notes?.find(({ key }) => key === wanted);
  return note && (note.value ?? '');
}

function assemblersOf(
  scan: Scan,
  metadata: FileMetaData,
  request: ReadRequest,
  match?: Match,
): ColumnAssembler[] {
  const writerZone = noteIn(metadata, WRITER_ZONE_KEY);
  const checkStruct = match || originOf(request) === 'us' ? undefined : structCheck(request);
  const assemblers = new Assemblers(
    scan,
    match ? UTC : zoneOf(request.parameters, writerZone || undefined),
    checkStruct,
  );
  const nodes = (match ?? matchAsHive)(schemaTree(metadata), request);
  return request.wanted.map((index) => {
    const [{ name, type }, node] = [request.columns[index] as Column, nodes[index]];
    if (!node) return { name, type, leaves: [], read: () => null };
    return { name, ...inColumn(name, () => assemblers.field(node, type)) };
  });
}

/** Positions and lengths. Chunks that follow each other are one range. */
function rangesOf(group: FileMetaData['row_groups'][number], columns: readonly ColumnAssembler[]) {
  const chunks = columns.flatMap(({ leaves }) =>
    leaves.flatMap(({ node }) => group.columns[node.chunkIndex]?.meta_data ?? []),
  );
  const ranges: [number, number][] = [];
  for (const chunk of chunks.sort((a, b) => startOf(a) - startOf(b))) {
    const [start, length, last] = [startOf(chunk), Number(chunk.total_compressed_size), ranges.at(-1)];
    if (last && last[0] + last[1] === start) last[1] += length;
    else ranges.push([start, length]);
  }
  return ranges;
}

/** No column of a row group has fewer values than the group has rows. */
function rowCountOf({ num_rows: rowCount, columns }: FileMetaData['row_groups'][number]): number {
  const fits = columns.every(({ meta_data: chunk }) => !chunk || chunk.num_values >= rowCount);
  if (rowCount === 0n || (rowCount > 0n && columns.length > 0 && fits)) return Number(rowCount);
  throw damaged(`a row group declares ${rowCount} rows`);
}

async function* batchesOf(file: InputFile, request: ReadRequest, match?: Match): AsyncGenerator<Batch> {
  const { fetch } = request;
  if (fetch) await fetchFooter(file, fetch);
  const scan: Scan = { file, library: await loadLibrary(), heldBytes: 0, batchBytes: 0 };
  const metadata = readFooter(file, scan.library);
  const columns = assemblersOf(scan, metadata, request, match);
  const types = columns.map((column) => column.type);
  // Other libraries name their files as Spark does.
  const isJavas = !match && metadata.created_by?.startsWith('parquet-mr') === true;
  const inCalendar = calendarMender(
    request,
    isJavas && mayBeJulian(request.path, (key) => noteIn(metadata, key)),
  );

  let rowsRead = 0;
  const readCell = ({ name, leaves, read }: ColumnAssembler): Value => {
    try {
      const value = read();
      for (const leaf of leaves) if (leaf.repetition !== 0) throw levelsDisagree();
      return value;
    } catch (error) {
      throw inCell(rowsRead, name, error);
    }
  };

  for (const group of metadata.row_groups) {
    const groupEnd = rowsRead + rowCountOf(group);
    if (groupEnd === rowsRead) continue;
    if (fetch) for (const range of rangesOf(group, columns)) await fetch(...range);
    for (const { name, leaves } of columns) inColumn(name, () => leaves.forEach((leaf) => leaf.open(group)));
    while (rowsRead < groupEnd) {
      const rows = [];
      scan.batchBytes = 0;
      for (; rowsRead < groupEnd && rows.length < BATCH_ROWS && scan.batchBytes < BATCH_BYTES; rowsRead++)
        rows.push(columns.map(readCell));
      yield inCalendar({ rows, types });
    }
    const overlong = columns.find(({ leaves }) => leaves.some((leaf) => !leaf.isAtEnd));
    if (overlong) throw below(overlong.name, levelsDisagree());
  }
}

export function read(request: ReadRequest, match?: Match): AsyncIterable<Batch> {
  return readFile(request.path, (file) => batchesOf(file, request, match));
}
