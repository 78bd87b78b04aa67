// From one file to the schemas that it holds: none, one, or one for each type.
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { schemaTypeOfFile } from '@schemalog/client';
import {
  InvalidSchemaError,
  outline,
  requireWholeText,
  type Outline,
  type Position,
} from '@schemalog/formats';
import { readSourceFile, UnreadableError } from '../io/input';
import { isData, isSchemaDocument } from '../schemas/content-type';
import { problem, type Problem } from '../schemas/problems';
import { detectType, type SchemaText } from '../schemas/schema-input';
import { languageOf, mainSchemaOf, translate, type Translated } from '../schemas/translate';
import { MANIFEST, type Manifest } from './manifest';
import { defaultSubject } from './subjects';

const AVRO_DATA_MAGIC = Buffer.from('Obj\x01');
const NAMED_FOR_A_TOPIC = /-(?:key|value)\.\w+$/;
const LEAVE_OUT = `If it is no schema, list it under "exclude" in ${MANIFEST}.`;

export interface SchemaFile extends SchemaText, Outline {
  /** From the folder, with `/` between its parts. */
  readonly path: string;
  /** As the user would type it. */
  readonly file: string;
  /** Where the manifest names none. */
  readonly subject: string;
  /** Why the text could not be read. */
  readonly unreadable?: Problem;
  /** Present if `schema` was made from the file. Gives the file's place for one in `schema`. */
  readonly origin?: (position: Position) => Position;
  /** Present for a type that only a `record` of the manifest takes from its file. */
  readonly isPicked?: boolean;
  /** Its path from the import root that it lies under, if it is a dependency. */
  readonly inRoot?: string;
  /** The paths that import roots give to what it imports. */
  readonly imports?: ReadonlyMap<string, string>;
  /** Present if it is one of several files that each hold a version of a subject. */
  readonly series?: { readonly subject: string; readonly version: string };
}

export function describeFile(path: string, file: string, text: SchemaText): SchemaFile {
  return { path, file, subject: defaultSubject(path), ...text, ...outline(text.schemaType, text.schema) };
}

/** `.avro` is the ending of both a schema and a file of records. */
function isAvroData(file: string): boolean {
  const start = Buffer.alloc(AVRO_DATA_MAGIC.length);
  try {
    const descriptor = openSync(file, 'r');
    readSync(descriptor, start);
    closeSync(descriptor);
  } catch {
    // Reading it as a schema says why it cannot be read.
  }
  return start.equals(AVRO_DATA_MAGIC);
}

function problemOf(file: string, error: unknown): Problem {
  if (error instanceof InvalidSchemaError) {
    const advice = languageOf(file) === 'yaml' ? `. ${LEAVE_OUT}` : '';
    return problem('INVALID_SCHEMA', error.reason + advice, error.position);
  }
  if (!(error instanceof UnreadableError)) throw error;
  const { reason, line } = error;
  return problem('UNREADABLE_FILE', `${reason}.`, line ? { line, column: 1 } : undefined);
}

export class SchemaReader {
  /** @param roots Where an IDL file's imports are looked for, after its own directory. */
  constructor(
    private readonly directory: string,
    private readonly manifest: Manifest,
    private readonly roots: readonly string[],
  ) {}

  /** A file that cannot be read comes back as one schema that says why. */
  read(path: string): SchemaFile[] {
    const file = join(this.directory, path);
    const refused = (unreadable: Problem) => {
      const blank = { schema: '', schemaType: schemaTypeOfFile(path) ?? 'AVRO' };
      return [{ ...describeFile(path, file, blank), unreadable }];
    };
    const isClaimed = this.manifest.claims(path);
    const isMeant = isClaimed || NAMED_FOR_A_TOPIC.test(path);
    if (/\.avro$/i.test(path) && isAvroData(file))
      return isClaimed
        ? refused(problem('NOT_A_SCHEMA', 'This is a file of Avro records, not a schema.'))
        : [];
    try {
      const text = readSourceFile(file);
      const language = languageOf(path);
      const schemas = language && translate(file, text, this.roots);
      // Most YAML in a repository is settings.
      if (language === 'yaml' && !isMeant && !schemas!.some((each) => isSchemaDocument(each.text))) return [];
      if (text.trim() === '') throw new UnreadableError('the file is empty');
      const found = schemas ? this.chosen(path, file, schemas) : [this.plain(path, file, text)];
      const mayBeData = !isClaimed && (language === 'yaml' || /\.json$/i.test(path));
      if (mayBeData && found.some(({ schema }) => isData(schema))) {
        const description = `This looks like data: no keyword makes it a schema. ${LEAVE_OUT} If it is one, give it a "$schema".`;
        return refused(problem('NOT_A_SCHEMA', description, { line: 1, column: 1 }));
      }
      // Here, because a change that is dropped leaves the file equal to its latest version.
      for (const { schemaType: type, schema, origin } of found)
        if (!origin) requireWholeText({ type, text: schema });
      return found;
    } catch (error) {
      return refused(problemOf(file, error));
    }
  }

  private plain(path: string, file: string, schema: string): SchemaFile {
    const schemaType = this.manifest.typeOf(path) ?? detectType(path, schema);
    if (!schemaType) throw new InvalidSchemaError(`Its type cannot be told. Give it a "type" in ${MANIFEST}`);
    const isYaml = schemaType === 'JSON' && !schemaTypeOfFile(path) && !/^\s*[{[]/.test(schema);
    if (!isYaml) return describeFile(path, file, { schema, schemaType });
    return this.described(path, file, mainSchemaOf(translate(file, schema), ''));
  }

  /** A file that stands for one subject gives its main schema, and any other each of its types. */
  private chosen(path: string, file: string, schemas: readonly Translated[]): SchemaFile[] {
    const placements = this.manifest.placementsOf(path);
    const records = new Set(placements.flatMap(({ record }) => record ?? []));
    const isNamed = placements.some(({ subject, record }) => subject !== undefined && record === undefined);
    const impliesOne = NAMED_FOR_A_TOPIC.test(path) || schemas.some(({ name }) => name === undefined);
    const main =
      isNamed || (impliesOne && records.size === 0)
        ? mainSchemaOf(schemas, `Choose one with "record" in ${MANIFEST}`)
        : undefined;
    const picked = schemas.filter((each) => each === main || records.has(each.name ?? ''));
    return (picked.length > 0 ? picked : schemas).map((each) => ({
      ...this.described(path, file, each),
      isPicked: picked.length > 0 && each !== main,
      subject: each === main ? defaultSubject(path) : (each.name ?? defaultSubject(path)),
    }));
  }

  private described(path: string, file: string, { text, schemaType, origin }: Translated): SchemaFile {
    return { ...describeFile(path, file, { schema: text, schemaType }), origin };
  }
}
