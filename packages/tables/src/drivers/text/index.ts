// Hive's delimited text, as its LazySimpleSerDe has it.
import { wholeSlice } from '@schemalog/formats/excerpt';
import type { Batch, FileWriter, ReadRequest, WriteRequest } from '../../driver';
import { DataError } from '../../errors';
import { COMMON_SEPARATORS } from '../../text/csv';
import { cellPrinter, readDelimited } from '../delimited';
import { lineWriter } from '../line-files';
import { originOf } from '../origin';
import { lineFieldCodec } from './fields';
import { splitAt, textSyntax } from './syntax';

/** CSV's quotes would stay in the value, and a separator within them would cut it. */
function requireNoQuotes(fields: readonly string[], separator: string): void {
  const opening = fields.findIndex((field) => field.startsWith('"'));
  const closing = fields.findIndex(
    (field, index) => index >= opening && field.includes('"', index === opening ? 1 : 0),
  );
  if (opening === -1 || !fields[closing]?.endsWith('"')) return;
  const cell = fields.slice(opening, closing + 1).join(separator);
  throw new DataError(
    `the cell ${wholeSlice(cell, 0, 60)} is in quotes, which TEXTFILE does not know. Use STORED AS CSV, or set escape.delim if they belong to the value`,
  );
}

export function read(request: ReadRequest): AsyncIterable<Batch> {
  const syntax = textSyntax(request);
  const lastIndex = request.columns.length - 1;
  const mayBeCsv = originOf(request) === 'person' && syntax.escape === undefined;
  return readDelimited(request, {
    separator: syntax.separators[0]!,
    separatorParameter: 'field.delim',
    hasEmptyStrings: true,
    maxCells: syntax.lastColumnTakesRest ? lastIndex + 1 : Infinity,
    parser: ({ type }) => lineFieldCodec(type, syntax).parse,
    splitter: (separator, { spaced, aligned }) => ({
      line: 0,
      isInRecord: false,
      take(this: { line: number }, text, line) {
        this.line = line;
        let fields = splitAt(text, separator, syntax.escape);
        if (syntax.lastColumnTakesRest && fields.length > lastIndex) {
          fields.push(fields.splice(lastIndex).join(separator));
        }
        if (aligned) fields = fields.map((field) => field.trim());
        else if (spaced) fields = fields.map((field, index) => (index > 0 ? field.replace(/^ /, '') : field));
        if (mayBeCsv && text.includes('"') && COMMON_SEPARATORS.includes(separator))
          requireNoQuotes(fields, separator);
        return fields;
      },
      finish() {},
    }),
  });
}

export function write(request: WriteRequest): FileWriter {
  const syntax = textSyntax(request);
  const [separator] = syntax.separators;
  const print = cellPrinter(request.columns, ({ type }) => lineFieldCodec(type, syntax).print);
  const header = request.columns.map(({ name }) => name).join(separator);
  return lineWriter(request, header, (row) => print(row).join(separator));
}
