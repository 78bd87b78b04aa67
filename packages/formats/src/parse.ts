/* eslint-disable @typescript-eslint/no-require-imports -- a registry that only replays and reads needs no parser */
import type {
  FormatLimits,
  ParsedSchema,
  ParseOptions,
  Parser,
  SchemaSource,
  SchemaType,
} from './common/format';
import { defaultFormatLimits } from './common/format';
import type * as Idl from './avro/idl';
import type * as Skim from './avro/skim';
import type * as Yaml from './json-text/yaml';
import type { Outline } from './common/outline';
import { avroDialect, jsonSchemaDialect, requireNothingDropped } from './json-text';
import { modelOf } from './models';

function onFirstUse<Module>(load: () => Module): () => Module {
  let loaded: Module | undefined;
  return () => (loaded ??= load());
}

const avro = onFirstUse(() => require('./avro') as typeof import('./avro'));
const jsonSchema = onFirstUse(() => require('./json-schema') as typeof import('./json-schema'));
const protobuf = onFirstUse(() => require('./protobuf') as typeof import('./protobuf'));
const idl = onFirstUse(() => require('./avro/idl') as typeof Idl);
const skim = onFirstUse(() => require('./avro/skim') as typeof Skim);
const yaml = onFirstUse(() => require('./json-text/yaml') as typeof Yaml);

const parsers: Record<SchemaType, () => Parser> = {
  AVRO: () => avro().parseAvro,
  JSON: () => jsonSchema().parseJsonSchema,
  PROTOBUF: () => protobuf().parseProtobuf,
};

function withoutMark<Source extends { readonly text: string }>(source: Source): Source {
  return source.text.startsWith('\uFEFF') ? { ...source, text: source.text.slice(1) } : source;
}

/** Throws `InvalidSchemaError`. */
export function parseSchema(
  source: SchemaSource,
  options: ParseOptions,
  limits: FormatLimits = defaultFormatLimits,
): ParsedSchema {
  return parsers[source.type]()(withoutMark(source), options, limits);
}

/**
 * Refuses a Protobuf schema that `buf build` refuses, although Confluent may take it. One that is `registered`
 * may have lost imports and options on its way in, so it is held only to what gives its records their meaning.
 */
export function requireBuildable(schema: ParsedSchema, { registered = false } = {}): void {
  const parsed = schema.type === 'PROTOBUF' ? modelOf(schema) : undefined;
  if (parsed?.type !== 'PROTOBUF') return;
  if (registered) protobuf().requireSoundRecords(parsed.model);
  else protobuf().requireBuildable(parsed.model);
}

/** Refuses JSON of which a registry stores only a part, as a bad merge or a stray brace leaves it. */
export function requireWholeText(
  source: Pick<SchemaSource, 'type' | 'text'>,
  { maxDepth }: FormatLimits = defaultFormatLimits,
): void {
  const { type, text } = withoutMark(source);
  if (type !== 'PROTOBUF')
    requireNothingDropped(text, type === 'AVRO' ? avroDialect : jsonSchemaDialect, maxDepth);
}

/** What a text offers to other files and needs from them. Of a faulty text, as much as can be told. */
export function outline(type: SchemaType, text: string): Outline {
  if (type === 'AVRO') return avro().outlineAvro(text);
  return type === 'JSON' ? jsonSchema().outlineJsonSchema(text) : protobuf().outlineProtobuf(text);
}

/** The schemas of a file in Avro IDL, or of a protocol in JSON. Throws `InvalidSchemaError`. */
export const avroDefinitions: typeof Idl.avroDefinitions = (...given) => idl().avroDefinitions(...given);

/** The fields of an ordinary Avro schema, for a fraction of a parse. Otherwise undefined. */
export const skimAvro: typeof Skim.skimAvro = (source, limits) => skim().skimAvro(source, limits);

/** Each document of a YAML text as JSON. Throws `InvalidSchemaError`. */
export const translateYaml: typeof Yaml.translateYaml = (text) => yaml().translateYaml(text);

/** Avro's Parsing Canonical Form. It drops defaults and logical types, so it is no identity. */
export function parsingCanonicalForm(schema: ParsedSchema): string {
  return avro().parsingCanonicalForm(schema);
}

/** CRC-64-AVRO, as 16 hex digits of the big-endian value. */
export function fingerprint64(canonicalForm: string): string {
  return avro().fingerprint64(canonicalForm);
}

/** A Protobuf schema and all that it needs as a `FileDescriptorSet`, the schema's own file last. */
export function descriptorSet(source: SchemaSource): Uint8Array {
  return protobuf().descriptorSet(withoutMark(source));
}
