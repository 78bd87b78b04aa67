// Hive 2 and Spark 2 count old days as java.util.GregorianCalendar does.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readRows, scratchPaths, storageOf, writeRows } from './files';

const newPath = scratchPaths();
const types = { day: 'date', seen: 'array<struct<at:timestamp>>' };
const rowOf = (day: string) => [day, [{ at: `${day} 12:30:00` }]];
/** The same days by both calendars. */
const GREGORIAN = ['0000-12-30', '1000-01-06', '1582-10-14', '1582-10-15'].map(rowOf);
const JULIAN = ['0001-01-01', '1000-01-01', '1582-10-04', '1582-10-15'].map(rowOf);

describe.each(['avro', 'parquet', 'rcfile'] as const)('%s', (format) => {
  /** Without the note that it is Gregorian. */
  async function fileNamed(name: string, rows) {
    const path = await writeRows(join(dirname(newPath()), name), storageOf(format, types), rows);
    writeFileSync(path, readFileSync(path, 'latin1').replace('proleptic', 'something'), 'latin1');
    return (calendar?: string) =>
      readRows(path, storageOf(format, types, calendar ? { 'schemalog.calendar': calendar } : {}));
  }

  test("Hive's days before 1582 are read only once the table names their calendar", async () => {
    const read = await fileNamed('000000_0', GREGORIAN);
    await expect(read()).rejects.toThrow(/row 1, column day: .*Julian.*schemalog\.calendar/);
    expect(await read('julian')).toEqual(JULIAN);
    expect(await read('gregorian')).toEqual(GREGORIAN);
    await expect(read('lunar')).rejects.toThrow('must be julian or gregorian');
  });

  test('a day that only the Julian calendar has is refused', async () => {
    const read = await fileNamed('000000_0', [rowOf('1500-03-10')]);
    await expect(read('julian')).rejects.toThrow('1500-02-29');
  });

  test("later days, and Trino's, need no such thing", async () => {
    expect(await (await fileNamed('000000_0', GREGORIAN.slice(3)))()).toEqual(GREGORIAN.slice(3));
    expect(await (await fileNamed('20260105_120000_00001_abcde', GREGORIAN))('julian')).toEqual(GREGORIAN);
  });
});
