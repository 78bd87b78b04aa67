import { deepStrictEqual } from 'node:assert';
import { contentSkimmer, LocalAnalyzer, type SearchEntry } from '@schemalog/core';
import type { ParsedSchema, SchemaType } from '@schemalog/formats';
import { defaultFormatLimits, InvalidSchemaError, outline, parseSchema } from '@schemalog/formats';
import type { Random } from '../../random';
import type { Target } from '../target';
import { recordedSchemas } from './recordings';

const parse = (type: SchemaType, text: string, strict = false) =>
  parseSchema({ type, text, references: [], dependencies: [] }, { strict });

/** The seeds that need no references. */
export function parsedSeeds(type: SchemaType): ParsedSchema[] {
  return recordedSchemas(type).flatMap((text) => {
    try {
      return [parse(type, text, true)];
    } catch {
      return [];
    }
  });
}

function use(schema: ParsedSchema, previous: ParsedSchema, random: Random): void {
  schema.fields();
  schema.taggedEntities();
  schema.equivalenceKey();
  schema.normalize().print(random.pick(['', 'resolved', 'serialized', 'ignore_extensions']));
  const options = {
    direction: random.pick(['backward', 'forward'] as const),
    policy: random.pick(['STRICT', 'LENIENT'] as const),
  };
  for (const { fixes } of schema.compare(previous, options).slice(0, 3)) fixes[0]?.apply?.();
  schema.warnings(previous, options, () => []);
  schema.diff(previous);
  schema.describeNearMiss(previous);
}

/** What is stored must open again, or a registration would leave behind a version that nobody can read. */
function requireStorable(schema: ParsedSchema): void {
  schema.validate({ validateFields: false });
  try {
    parse(schema.type, schema.canonical);
  } catch (cause) {
    throw new Error(`The text to be stored does not parse: ${String(cause)}`, { cause });
  }
}

function schemaTarget(type: SchemaType, seeds: Target['seeds'], encoding?: 'base64'): Target {
  const others = parsedSeeds(type);
  let last = others[0]!;
  return {
    kind: encoding ? 'bytes' : 'text',
    seeds,
    refusals: [InvalidSchemaError],
    run(input, random) {
      if (!encoding) outline(type, String(input));
      const strict = random.chance(0.5);
      const schema = parse(type, input.toString(encoding), strict);
      const previous = random.chance(0.5) ? last : random.pick(others);
      last = schema;
      use(schema, previous, random);
      if (strict) requireStorable(schema);
    },
  };
}

export const schemaText = (type: SchemaType) => () => schemaTarget(type, recordedSchemas(type));

export function protobufDescriptor(): Target {
  const seeds = parsedSeeds('PROTOBUF').map((schema) => Buffer.from(schema.print('serialized'), 'base64'));
  return schemaTarget('PROTOBUF', seeds, 'base64');
}

const comparable = (entry: SearchEntry | null | undefined) =>
  entry && {
    terms: new Set(entry.terms),
    fields: entry.fields.map(({ name, type, namespace }) => JSON.stringify([name, type, namespace])).sort(),
  };

/** Whatever the search index skims, the parser must take too, and find the same in it. */
export function avroSkim(): Target {
  const [skim, analyzer] = [contentSkimmer(defaultFormatLimits), new LocalAnalyzer()];
  return {
    kind: 'text',
    seeds: recordedSchemas('AVRO'),
    run(input) {
      const source = { type: 'AVRO' as const, text: String(input), references: [], dependencies: [] };
      const skimmed = skim(source);
      if (!skimmed) return false;
      const [parsed] = analyzer.run('searchContent', { others: [{ source }] });
      return deepStrictEqual(comparable(skimmed), comparable(parsed));
    },
  };
}
