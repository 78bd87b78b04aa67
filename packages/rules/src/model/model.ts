/* eslint-disable @typescript-eslint/no-require-imports -- a format's libraries load when it is first used */
import { compileSchema } from '@schemalog/codecs';
import type { Codec } from '@schemalog/codecs';
import { entryOf, modelOf, parseSchema } from '@schemalog/formats';
import type { SchemaSource } from '@schemalog/formats';
import { LRUCache } from 'lru-cache';
import type { Contract } from '../contract';
import { avroFieldNames, avroShape, strayAvroTag, withoutAliases } from './avro';
import { globMatches } from './glob';
import { jsonShape, strayJsonTag } from './json-schema';
import type { Field, LeftOver, Values } from './shape';

const MAX_CACHED_NAMES = 10_000;
const AS_STORED = { logicalTypes: false, validate: false } as const;

export function loadProtobuf(): typeof import('./protobuf') {
  return require('./protobuf') as typeof import('./protobuf');
}

function valuesOf(source: SchemaSource, recordName: string | undefined): Values {
  if (source.type === 'PROTOBUF') {
    const { protobufValues, registryOf, topMessagesOf } = loadProtobuf();
    const registry = registryOf(source);
    return protobufValues(registry, recordName ?? topMessagesOf(registry)[0] ?? '');
  }
  const parsed = modelOf(parseSchema(source, { strict: false }));
  const json = parsed as typeof parsed & { type: 'JSON' };
  const codecs = new Map<LeftOver | undefined, Codec>();
  const codec = (extraProperties?: LeftOver) =>
    entryOf(codecs, extraProperties, () => compileSchema(source, { ...AS_STORED, extraProperties }).codec());
  return {
    root: parsed.type === 'AVRO' ? avroShape(parsed.root) : jsonShape(json.root),
    strayTag: (wanted) =>
      parsed.type === 'AVRO' ? strayAvroTag(parsed.root, wanted) : strayJsonTag(json.root, wanted),
    read: (payload) => codec().decode(payload),
    write: (value) => codec().encode(value),
    withoutAliases: parsed.type === 'AVRO' ? (plain) => withoutAliases(parsed.root, plain) : undefined,
    writePlain: (plain, leftOver) => codec(leftOver).encode(plain),
    fieldNames: () => (parsed.type === 'AVRO' ? avroFieldNames(parsed.root) : undefined),
  };
}

/** One type of record under its contract. The schema is parsed when a rule first needs it. */
export class Model {
  private built: Values | undefined;
  private readonly globs: [glob: string, tags: readonly string[]][];
  private readonly tagsByName = new LRUCache<string, readonly string[]>({
    maxSize: MAX_CACHED_NAMES * 64,
    sizeCalculation: (_tags, name) => 64 + name.length,
  });

  constructor(
    readonly source: SchemaSource,
    readonly contract: Contract,
    /** For Protobuf: the message's full name. */
    readonly recordName?: string,
  ) {
    this.globs = Object.entries(contract.metadata?.tags ?? {});
  }

  get values(): Values {
    return (this.built ??= valuesOf(this.source, this.recordName));
  }

  get hasMetadataTags(): boolean {
    return this.globs.length > 0;
  }

  /** Those in the schema's text, and those that its metadata gives by name. */
  tagsOf({ tags }: Pick<Field, 'tags'>, fullName: string): readonly string[] {
    if (this.globs.length === 0) return tags;
    let added = this.tagsByName.get(fullName);
    if (!added) {
      added = this.globs.flatMap(([glob, some]) => (globMatches(glob, fullName) ? some : []));
      this.tagsByName.set(fullName, added);
    }
    return added.length === 0 ? tags : [...new Set([...tags, ...added])];
  }
}
