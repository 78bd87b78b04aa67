// Data files, as the storage drivers and `table write` read them. The seeds are files that Spark wrote.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { FormatName } from '@schemalog/catalog';
import { parseHiveType, STORAGE_FORMATS } from '@schemalog/catalog';
import { builtInDrivers, TableError } from '@schemalog/tables';
import { timePatterns } from '@schemalog/tables/dist/conversion/time-patterns';
import { printNote, readNote, storageAsWritten } from '@schemalog/tables/dist/file-notes';
import { CsvInput } from '@schemalog/tables/dist/pipe/csv-input';
import { linesIn } from '@schemalog/tables/dist/text/lines';
import { noteOf } from '@schemalog/warehouse';
import { inCheckout } from '../../stack';
import type { Target } from '../target';

const FILES = inCheckout('packages/tables/test/spark/files');

function columnsOf(struct: string) {
  const type = parseHiveType(`struct<${struct}>`);
  return type.kind === 'struct' ? type.fields : [];
}

const COLUMNS = columnsOf(`id:int, flag:boolean, tiny:tinyint, small:smallint, whole:int, big:bigint,
  single:float, wide:double, price:decimal(9,2), amount:decimal(18,4), huge:decimal(38,10), note:string,
  label:varchar(12), code:char(5), raw:binary, day:date, moment:timestamp, tags:array<string>,
  scores:map<string,double>, by_id:map<int,string>, address:struct<city:string,zip:int>`);

export const tableFile =
  (format: FormatName) =>
  (scratch: string): Target => {
    const driver = builtInDrivers.find(({ name }) => name === format)!;
    const path = join(scratch, `input${driver.extension}`);
    const names = readdirSync(FILES).filter((name) => name.endsWith(driver.extension));
    return {
      kind: ['text', 'csv', 'json'].includes(format) ? 'text' : 'bytes',
      seeds: names.sort().map((name) => readFileSync(join(FILES, name))),
      refusals: [TableError],
      async run(input, random) {
        if (input.length === 0) return false;
        writeFileSync(path, input);
        // The seeds differ in their later columns, and a reader may want any of them.
        const wanted = [...COLUMNS.keys()].filter((index) => index === 0 || random.chance(0.4));
        const request = { ...STORAGE_FORMATS[format], columns: COLUMNS, parameters: new Map(), path, wanted };
        let rowCount = 0;
        for await (const { rows } of driver.read({ ...request, mayHaveMoreColumns: random.chance(0.8) }))
          rowCount += rows.length;
        return rowCount > 0;
      },
    };
  };

export function pipedCsv(): Target {
  const columns = columnsOf('id:int, note:string, at:timestamp, tags:array<decimal(5,2)>');
  return {
    kind: 'text',
    seeds: [
      'id,note,at,tags\n1,"a ""b""\nc",2026-01-01 10:00:00.5,"[1.5]"\n2,\\N,,\n',
      '\uFEFFsep=;\r\nNote;ID;tags;at\r\n\r\nx;1;[];2026-01-01T10:00:00Z\r\n',
    ],
    refusals: [TableError],
    async run(input) {
      const csv = new CsvInput(columns);
      let line = 0;
      for await (const { texts } of linesIn(Readable.from([input]))) {
        for (const text of texts) csv.take(text, ++line, '\n');
      }
      csv.finish();
    },
  };
}

export function fileNote(scratch: string): Target {
  const path = join(scratch, 'part-1798731235385-00000-b44d91c4-67da-4b9e-9e36-dd5e59c4b6ac.txt');
  const parameters = new Map([['field.delim', ',']]);
  const storage = { ...STORAGE_FORMATS.text, columns: COLUMNS.slice(-3), parameters };
  return {
    kind: 'text',
    seeds: [printNote(storage, { table: 1, revision: 2, cast: false }), '[{"name":"id","type":"int"}]'],
    refusals: [TableError],
    async run(input) {
      writeFileSync(noteOf(path), input);
      storageAsWritten(path, await readNote(path), storage, builtInDrivers[0]!);
    },
  };
}

export const timePattern = (): Target => ({
  kind: 'text',
  seeds: ["yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX],millis", 'EEE\\, d MMM yyyy h:mm a z', 'yyyyMMddHHmmss'],
  refusals: [TableError],
  run: (input) => timePatterns(String(input)).map((each) => each.exec('2026-01-05T10:00:00.5+01:00')),
});
