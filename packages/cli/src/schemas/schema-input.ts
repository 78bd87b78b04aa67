// A schema that the user brings: one file or standard input, and the options that go with it.
import { schemaTypeOfFile, SerializationError } from '@schemalog/client';
import { decodeSource } from '@schemalog/codecs/text';
import type { RegistryClient, SchemaReference, SchemaType } from '@schemalog/client';
import { InvalidSchemaError, requireWholeText } from '@schemalog/formats';
import { Option } from 'commander';
import { CommandError, exitCodes, type Terminal } from '../command';
import { countFromZero, oneOf, pair, repeated, subjectAndVersion, type Pair } from '../io/arguments';
import { inputName, readWhole } from '../io/input';
import { printable } from '../io/output';
import { typeOfContent } from './content-type';
import { placeOf } from './problems';
import { languageOf, mainSchemaOf, translate } from './translate';

export interface SchemaFileOptions {
  readonly type?: SchemaType;
  readonly ref?: readonly Pair[];
  readonly include?: readonly string[];
}

export interface SchemaText {
  readonly schema: string;
  readonly schemaType: SchemaType;
}

export function typeOption(): Option {
  return new Option(
    '--type <type>',
    'avro, json or protobuf (default: by the extension, then by the content)',
  ).argParser(oneOf<SchemaType>(['AVRO', 'JSON', 'PROTOBUF']));
}

export function referenceOption(flag = '--ref'): Option {
  return new Option(
    `${flag} <name=subject[@version]>`,
    'a registered schema that the file refers to by that name; may be repeated',
  ).argParser(repeated(pair));
}

export function includeOption(): Option {
  return new Option(
    '--include <dir>',
    'an import root, whose files count only when they are imported; may be repeated',
  ).argParser(repeated(String));
}

/** People keep Avro in `.json` files too, so there the content has the first word. */
export function detectType(file: string, text: string): SchemaType | undefined {
  const implied = schemaTypeOfFile(file);
  if (implied === 'JSON') return typeOfContent(text) === 'AVRO' ? 'AVRO' : 'JSON';
  return implied ?? typeOfContent(text);
}

function schemaIn(file: string, written: string, type?: SchemaType, roots?: readonly string[]): SchemaText {
  if (languageOf(file)) {
    const advice = 'Name one in a "schema" statement, or apply the file\'s folder';
    const { text, schemaType } = mainSchemaOf(translate(file, written, roots), advice);
    return { schema: text, schemaType: type ?? schemaType };
  }
  const schemaType = type ?? detectType(file, written);
  if (!schemaType)
    throw new CommandError(
      `${inputName(file)}: cannot tell the schema's type. Name the file .avsc, .json or .proto, or give --type.`,
      exitCodes.usage,
    );
  requireWholeText({ type: schemaType, text: written });
  return { schema: written, schemaType };
}

export async function readSchemaInput(
  file: string,
  terminal: Terminal,
  type?: SchemaType,
  roots?: readonly string[],
): Promise<SchemaText> {
  const name = inputName(file);
  const schema = decodeSource(await readWhole(file, terminal), name);
  if (schema.trim() === '') throw new SerializationError(`${name}: the file is empty.`);
  try {
    return schemaIn(file, schema, type, roots);
  } catch (error) {
    if (!(error instanceof InvalidSchemaError)) throw error;
    throw new CommandError(printable(`${placeOf(name, error.position)}: ${error.reason}.`));
  }
}

/** Pins each `--ref` to a version number, since not every registry takes `latest` there. */
export function pinReferences(
  client: RegistryClient,
  refs: readonly Pair[] = [],
): Promise<SchemaReference[]> {
  return Promise.all(
    refs.map(async ([name, target]) => {
      const { subject, version } = subjectAndVersion(target);
      return { name, subject, version: (await client.getVersion(subject, version)).version };
    }),
  );
}

export function baseVersionOption(): Option {
  return new Option(
    '--base-version <number>',
    'refuse unless this is still the latest version; 0 for none',
  ).argParser(countFromZero);
}
