import { backquote } from '../syntax/tokens';

/** The types that take no arguments, each as Hive prints it. */
export const SIMPLE_KINDS = [
  'void',
  'boolean',
  'tinyint',
  'smallint',
  'int',
  'bigint',
  'float',
  'double',
  'string',
  'binary',
  'date',
  'timestamp',
  'timestamp with local time zone',
  'interval_year_month',
  'interval_day_time',
] as const;
export type SimpleKind = (typeof SIMPLE_KINDS)[number];

export interface StructField {
  /** In the case in which it was written. Hive compares these names without regard to case. */
  readonly name: string;
  readonly type: HiveType;
}

export type PrimitiveType =
  | {
      readonly kind: SimpleKind;
      /** If it came from a schema's time that Hive has only a number for, whose unit may differ between versions. */
      readonly icebergKind?: 'long' | 'timestamp';
      /** Of a string that holds any value as JSON, so that a string among them is in quotes. */
      readonly isJson?: true;
    }
  | { readonly kind: 'char' | 'varchar'; readonly length: number }
  | { readonly kind: 'decimal'; readonly precision: number; readonly scale: number };

export type HiveType =
  | PrimitiveType
  | { readonly kind: 'array'; readonly element: HiveType }
  | { readonly kind: 'map'; readonly key: HiveType; readonly value: HiveType }
  | { readonly kind: 'struct'; readonly fields: readonly StructField[] }
  | {
      readonly kind: 'uniontype';
      readonly members: readonly HiveType[];
      /** What tells the members apart in any order, if the union came from a schema. */
      readonly labels?: readonly string[];
      /** By member, the labels that it may have in other versions. */
      readonly aliases?: readonly (readonly string[])[];
    };

/** For a schema's values that have no one shape. */
export const JSON_TEXT: PrimitiveType = { kind: 'string', isJson: true };

export const isJsonText = (type: HiveType): boolean => 'isJson' in type;

export const MAX_DECIMAL_PRECISION = 38;
export const MAX_LENGTH = { char: 255, varchar: 65_535 } as const;
/** A level can take six in the text of an Avro schema, which may have 400. */
export const MAX_TYPE_DEPTH = 60;

export function isPrimitive(type: HiveType): type is PrimitiveType {
  return type.kind !== 'array' && type.kind !== 'map' && type.kind !== 'struct' && type.kind !== 'uniontype';
}

/** The one spelling of a type, which `parseHiveType` reads back. */
export function printHiveType(type: HiveType): string {
  switch (type.kind) {
    case 'char':
    case 'varchar':
      return `${type.kind}(${type.length})`;
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'array':
      return `array<${printHiveType(type.element)}>`;
    case 'map':
      return `map<${printHiveType(type.key)},${printHiveType(type.value)}>`;
    case 'struct':
      return `struct<${type.fields.map(printField).join(',')}>`;
    case 'uniontype':
      return `uniontype<${type.members.map(printHiveType).join(',')}>`;
    default:
      return type.kind;
  }
}

function printField({ name, type }: StructField): string {
  return `${/^[\p{L}\p{M}\d_]+$/u.test(name) ? name : backquote(name)}:${printHiveType(type)}`;
}
