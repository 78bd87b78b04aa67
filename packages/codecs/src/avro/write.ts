import type { AvroType, RecordType, UnionType } from '@schemalog/formats/avro';
import { Code, propertyCode } from '../code';
import type { CodecOptions } from '../codec';
import { below, expected, Misfit, requireObject } from '../misfit';
import { conversionFor } from './conversions';
import { encodedDefault } from './defaults';
import { UnionForm } from './unions';
import { branchWriter, listWriter, once, scalarWriter, writeString, type Write } from './wire';

function arrayWriter(writeItem: Write): Write {
  const write = listWriter(writeItem);
  return (writer, value) => {
    if (!Array.isArray(value)) throw expected('an array', value);
    write(writer, value);
  };
}

function mapWriter(writeValue: Write): Write {
  const write = listWriter<[string, unknown]>(
    (writer, [key, value]) => {
      try {
        writeString(writer, key);
        writeValue(writer, value);
      } catch (error) {
        throw below(key, error);
      }
    },
    (_index, error) => error,
  );
  return (writer, value) => write(writer, Object.entries(requireObject(value)));
}

/** An omitted field gets its default, so a misspelled one would otherwise vanish without a trace. */
export function extraRefuser({ fullName, fields }: RecordType, { extraProperties }: CodecOptions) {
  const names = new Set(fields.map(({ name }) => name));
  const ignored = typeof extraProperties === 'object' ? extraProperties : [];
  return (record: Record<string, unknown>, key: string): void => {
    if (!names.has(key) && Object.hasOwn(record, key) && record[key] !== undefined && !ignored.includes(key))
      throw below(key, new Misfit(`${fullName} has no such field`));
  };
}

export class Writers {
  private readonly records = new Map<RecordType, Write>();

  constructor(private readonly options: CodecOptions) {}

  of(type: AvroType): Write {
    switch (type.kind) {
      case 'array':
      case 'map':
        return (type.kind === 'map' ? mapWriter : arrayWriter)(this.of(type.type));
      case 'record':
        return once(this.records, type, () => this.record(type));
      case 'union':
        return this.union(type);
      default: {
        const write = scalarWriter(type);
        const conversion = conversionFor(type, this.options);
        return conversion ? (writer, value) => write(writer, conversion.toRaw(value)) : write;
      }
    }
  }

  private union(union: UnionType): Write {
    const form = new UnionForm(union, 'value', this.options);
    const writes = union.branches.map((branch, index) => branchWriter(index, this.of(branch)));
    return (writer, value) => {
      const branch = form.plainBranch(value);
      if (branch) return writes[branch.index]!(writer, value);
      const start = writer.pos;
      form.attempt(value, ({ index }, inner) => {
        writer.pos = start;
        writes[index]!(writer, inner);
      });
    };
  }

  private record(type: RecordType): Write {
    const { fields } = type;
    const code = new Code();
    const steps = fields.map((field) => {
      const fallback = encodedDefault(field);
      return `at = ${JSON.stringify(field.name)};
        value = ${propertyCode('record', field.name)};
        ${fallback ? `if (value === undefined) writer.raw(${code.use(fallback)}); else` : ''}
        ${code.use(this.of(field.type))}(writer, value);`;
    });
    // Keys mostly come in the schema's order, and are then not looked up.
    const refuseExtras = `let next = 0;
      for (const key in record) {
        if (key === ${code.use(fields.map(({ name }) => name))}[next]) next++;
        else ${code.use(extraRefuser(type, this.options))}(record, key);
      }`;
    return code.run(`return (writer, record) => {
      ${code.use(requireObject)}(record);
      let at, value;
      try {
        ${steps.join('\n')}
      } catch (error) {
        throw ${code.use(below)}(at, error);
      }
      ${this.options.extraProperties === 'ignore' ? '' : refuseExtras}
    };`);
  }
}
