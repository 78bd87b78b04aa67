import { createFileRegistry, fromBinary, isMessage, toBinary } from '@bufbuild/protobuf';
import type { DescMessage, Registry } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { descriptorSet, modelOf, parseSchema, type SchemaModel, type SchemaSource } from '@schemalog/formats';
import { messageIndexes } from '@schemalog/formats/protobuf';
import { NO_BYTES, type Codec, type CodecOptions, type CompiledSchema, type Json } from '../codec';
import { SerializationError } from '../errors';
import { failure } from '../misfit';
import { JsonParser, JsonPrinter } from './json';
import { MessageCodecs, type MessageCodec } from './message';

export { UNKNOWN } from './read-loop';

class ProtobufCodec implements Codec {
  readonly schemaType = 'PROTOBUF';
  readonly recordName: string;
  private readonly message: MessageCodec;

  constructor(
    private readonly descriptor: DescMessage,
    readonly messageIndexes: readonly number[],
    private readonly codecs: MessageCodecs,
    private readonly options: CodecOptions,
  ) {
    this.recordName = descriptor.typeName;
    this.message = codecs.of(descriptor);
  }

  encode(value: unknown, prefix = NO_BYTES): Buffer {
    try {
      // Code from protoc-gen-es has its own shapes for oneofs and well-known types.
      return isMessage(value, this.descriptor)
        ? Buffer.concat([prefix, toBinary(this.descriptor, value)])
        : this.message.encode(value, prefix);
    } catch (error) {
      throw failure('encode', this.recordName, error);
    }
  }

  decode(bytes: Buffer, start = 0): unknown {
    try {
      return this.message.decode(bytes, start);
    } catch (error) {
      throw failure('decode', this.recordName, error);
    }
  }

  toJson(value: unknown): Json {
    const bytes = this.encode(value);
    try {
      const printer = new JsonPrinter(this.codecs, this.options.jsonNames === 'declared');
      return printer.print(this.descriptor, this.message.decode(bytes)) as Json;
    } catch (error) {
      throw failure('print', this.recordName, error);
    }
  }

  fromJson(json: Json): unknown {
    try {
      return this.message.decode(
        this.message.encode(new JsonParser(this.codecs).parse(this.descriptor, json)),
      );
    } catch (error) {
      throw failure('encode', this.recordName, error);
    }
  }
}

/** Between payloads and canonical JSON in which each message keeps its unknown fields, so that none is lost. */
export function losslessJson(registry: Registry) {
  const codecs = new MessageCodecs(registry, false);
  return {
    print(type: DescMessage, payload: Buffer): unknown {
      try {
        return new JsonPrinter(codecs, false, true).print(type, codecs.of(type).decode(payload));
      } catch (error) {
        throw failure('decode', type.typeName, error);
      }
    },
    parse(type: DescMessage, json: unknown): Buffer {
      try {
        return codecs.of(type).encode(new JsonParser(codecs, true).parse(type, json));
      } catch (error) {
        throw failure('encode', type.typeName, error);
      }
    },
  };
}

export function compileProtobuf(source: SchemaSource, options: CodecOptions): CompiledSchema {
  const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, descriptorSet(source)));
  const builder = new MessageCodecs(registry, options.longs === 'bigint');
  const { model } = modelOf(parseSchema(source, { strict: false })) as SchemaModel & { type: 'PROTOBUF' };

  /** By full name, by name within the package, and by indexes joined with commas. */
  const codecs = new Map<string, Codec>();
  for (const { fullName, localName, indexes } of messageIndexes(model)) {
    // The entry of a map has an index, but is no record.
    const descriptor = registry.getMessage(fullName);
    if (!descriptor) continue;
    const codec = new ProtobufCodec(descriptor, indexes, builder, options);
    if (!codecs.has(localName)) codecs.set(localName, codec);
    codecs.set(fullName, codec).set(indexes.join(), codec);
  }
  const first = codecs.get('0');

  function codec(message: string | readonly number[] = [0]): Codec {
    const byName = typeof message === 'string';
    if (first && !byName && message.length === 1 && message[0] === 0) return first;
    const found = codecs.get(byName ? message : message.join());
    if (found) return found;
    const wanted = byName ? `named ${message}` : `at the indexes [${message.join(', ')}]`;
    throw new SerializationError(`The Protobuf schema has no message ${wanted}.`);
  }

  return { schemaType: 'PROTOBUF', codec, reading: (written) => codec(written.recordName) };
}
