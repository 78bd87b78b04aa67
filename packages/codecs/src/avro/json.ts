// Between Avro's values and lines of JSON.
import type { AvroType, RecordField, RecordType, UnionType } from '@schemalog/formats/avro';
import { ByteWriter } from '../byte-writer';
import type { CodecOptions, Json } from '../codec';
import { expected, ownProperty, requireObject, within } from '../misfit';
import { shortestFloat } from '../numbers';
import { bytesFromJson, realFromJson, realToJson } from '../scalars';
import { conversionFor } from './conversions';
import type { Readers } from './read';
import { UnionForm, type Form } from './unions';
import { AvroReader, type Scalar } from './wire';
import { extraRefuser, type Writers } from './write';

type Convert = (given: unknown) => unknown;

const scratch = new ByteWriter();

/** One direction: to JSON, or from it. */
export class JsonConverter {
  private readonly built = new Map<AvroType, Convert>();

  constructor(
    private readonly to: Form,
    private readonly readers: Readers,
    private readonly writers: Writers,
    private readonly options: CodecOptions,
  ) {}

  convert(type: AvroType, given: unknown): Json {
    if (!this.built.has(type)) this.built.set(type, this.build(type));
    return this.built.get(type)!(given) as Json;
  }

  private build(type: AvroType): Convert {
    switch (type.kind) {
      case 'array':
        return (given) => {
          if (!Array.isArray(given)) throw expected('an array', given);
          return Array.from(given, (item, index) => within(index, () => this.convert(type.type, item)));
        };
      case 'map':
        return (given) =>
          Object.fromEntries(
            Object.entries(requireObject(given)).map(([key, item]) => [
              key,
              within(key, () => this.convert(type.type, item)),
            ]),
          );
      case 'record':
        return this.record(type);
      case 'union':
        return this.union(type);
      default:
        return this.to === 'json' ? this.scalarToJson(type) : this.scalarFromJson(type);
    }
  }

  /** Checks a value, and gives it as it would be decoded. */
  private recoder(type: AvroType): Convert {
    const [write, read] = [this.writers.of(type), this.readers.of(type)];
    return (value) => {
      scratch.pos = 0;
      write(scratch, value);
      return read(new AvroReader(scratch.bytes, 0));
    };
  }

  private scalarToJson(type: Scalar): Convert {
    const recode = this.recoder(type);
    const isLogical = conversionFor(type, this.options) !== undefined;
    return (given) => {
      // Other writers do not all enforce a decimal's precision or a UUID's form, and their records must still print.
      if (isLogical && typeof given === 'string') return given;
      const value = recode(given);
      if (value instanceof Date) return value.toISOString();
      if (Buffer.isBuffer(value)) return value.toString('base64');
      return typeof value === 'number'
        ? realToJson(type.kind === 'float' ? shortestFloat(value) : value)
        : value;
    };
  }

  private scalarFromJson(type: Scalar): Convert {
    const recode = this.recoder(type);
    if (type.kind === 'float' || type.kind === 'double') return (json) => recode(realFromJson(json));
    const isBinary = (type.kind === 'bytes' || type.kind === 'fixed') && !conversionFor(type, this.options);
    return isBinary ? (json) => recode(bytesFromJson(json)) : recode;
  }

  private union(union: UnionType): Convert {
    const from = new UnionForm(union, this.to === 'json' ? 'value' : 'json', this.options);
    const to = new UnionForm(union, this.to, this.options);
    return (given) =>
      from.attempt(given, (branch, inner) => to.wrap(branch, this.convert(branch.type, inner)));
  }

  /** What stands for an omitted field. A default that could not be given, such as an empty UUID, is left to the encoder. */
  private fallbackOf(field: RecordField): (() => unknown) | undefined {
    const fallback = this.readers.defaultOf(field);
    if (!fallback) return undefined;
    if (this.to === 'json') return () => this.convert(field.type, fallback());
    try {
      this.recoder(field.type)(fallback());
      return fallback;
    } catch {
      return () => undefined;
    }
  }

  private record(type: RecordType): Convert {
    const { fields } = type;
    const refuseExtra =
      this.to === 'value' && this.options.extraProperties !== 'ignore' && extraRefuser(type, this.options);
    const defaults = fields.map((field) => this.fallbackOf(field));
    return (given) => {
      const record = requireObject(given);
      const entries = fields.map((field, index) => {
        const value = ownProperty(record, field.name);
        const fallback = value === undefined ? defaults[index] : undefined;
        return [field.name, within(field.name, fallback ?? (() => this.convert(field.type, value)))] as const;
      });
      if (refuseExtra) for (const key in record) refuseExtra(record, key);
      return Object.fromEntries(entries);
    };
  }
}
