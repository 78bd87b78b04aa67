// An RCFile does not describe its cells, so a binary column writes and shows their bytes.
import { readRows, scratchPaths, storageOf, TEXT_CELLS, writeRows } from './files';

const newPath = scratchPaths();
const rawCells = storageOf('rcfile', { a: 'binary' });

async function readCell(hex: string, type: string) {
  const path = await writeRows(newPath(), rawCells, [[Buffer.from(hex, 'hex')]]);
  return (await readRows(path, storageOf('rcfile', { a: type })))[0][0];
}

test('an empty array or map is read as Trino writes it', async () => {
  expect(await readCell('0000', 'array<int>')).toEqual([]);
  expect(await readCell('0000', 'map<int,int>')).toEqual(new Map());
});

test('a cell of another type is refused', () =>
  expect(readCell('313233', 'int')).rejects.toThrow(
    "row 1, column a: the cell's 3 byte(s) are not one int.",
  ));

test.each([undefined, TEXT_CELLS])('a char is padded to its length (%s)', async (serde) => {
  const path = await writeRows(newPath(), storageOf('rcfile', { a: 'char(4)' }, {}, serde), [['é🙂']]);
  expect(await readRows(path, rawCells)).toEqual([[Buffer.from('é🙂  ')]]);
});

test("an empty varchar, which Hive's SerDe would read as another text, is refused", () =>
  expect(writeRows(newPath(), storageOf('rcfile', { a: 'varchar(3)' }), [['']])).rejects.toThrow(
    'cannot tell an empty varchar from null',
  ));
