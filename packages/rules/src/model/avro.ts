import type { AvroRecord, AvroType } from '@schemalog/formats';
import { branchKey, isNamed, namesMatch } from '@schemalog/formats/avro';
import { isMembers, leaf, mapValues, NULL } from './shape';
import type { Field, LeafType, Members, RecordShape, Shape } from './shape';

const KINDS_OF_VALUE = {
  null: 'null',
  boolean: 'boolean',
  int: 'number',
  long: 'number',
  float: 'number',
  double: 'number',
  string: 'string',
  enum: 'string',
  bytes: 'bytes',
  fixed: 'bytes',
  array: 'array',
  map: 'object',
  record: 'object',
  union: 'union',
};

function kindOfValue(value: unknown): string {
  if (typeof value !== 'object') return typeof value === 'bigint' ? 'number' : typeof value;
  return value === null
    ? 'null'
    : Array.isArray(value)
      ? 'array'
      : Buffer.isBuffer(value)
        ? 'bytes'
        : 'object';
}

/** The codec leaves a union's value bare if its kind tells the branch. Otherwise it wraps all but null. */
function wraps(branches: readonly AvroType[]): boolean {
  return new Set(branches.map(({ kind }) => KINDS_OF_VALUE[kind])).size < branches.length;
}

function tagsIn(props: AvroType['props']): string[] {
  const list = props.get('confluent:tags');
  return (list?.kind === 'array' ? list.items : []).flatMap((tag) =>
    tag.kind === 'string' ? tag.value : [],
  );
}

/** A tag within a field's type, and not beside its name, is none of the field's. One on a named type describes that. */
export function strayAvroTag(root: AvroType, wanted: readonly string[]): string | undefined {
  const isTagged = (props: AvroType['props']) => tagsIn(props).some((tag) => wanted.includes(tag));
  const records = new Set<AvroRecord>();
  function holdsTag(type: AvroType): boolean {
    if (type.kind === 'record') records.add(type);
    if ('fullName' in type) return false;
    const inner =
      type.kind === 'union' ? type.branches : type.kind === 'array' || type.kind === 'map' ? [type.type] : [];
    return inner.map(holdsTag).includes(true) || isTagged(type.props);
  }

  if (holdsTag(root)) return 'the top of the schema';
  for (const record of records) {
    const unlisted = record.fields.find(({ props }) => {
      const tag = props.get('confluent:tags');
      return tag?.kind === 'string' && wanted.includes(tag.value);
    });
    if (unlisted) return `${record.fullName}.${unlisted.name}, which is not in a list,`;
    const field = record.fields.find(({ type, props }) => holdsTag(type) && !isTagged(props));
    if (field) return `the type of ${record.fullName}.${field.name}`;
  }
  return undefined;
}

export function avroFieldNames(root: AvroType): string[] {
  // A set's iteration reaches what is added on the way.
  const types = new Set([root]);
  for (const type of types) {
    if (type.kind === 'record') for (const field of type.fields) types.add(field.type);
    else if (type.kind === 'union') for (const branch of type.branches) types.add(branch);
    else if (type.kind === 'array' || type.kind === 'map') types.add(type.type);
  }
  return [...types].flatMap((type) => (type.kind === 'record' ? type.fields.map(({ name }) => name) : []));
}

/** The value may be of any shape. What is not recognized stays, and is judged when it is encoded. */
export function withoutAliases(type: AvroType, plain: unknown): unknown {
  if (type.kind === 'union') return branchWithoutAliases(type.branches, plain);
  if (type.kind === 'array' && Array.isArray(plain))
    return plain.map((item) => withoutAliases(type.type, item));
  if (!isMembers(plain)) return plain;
  if (type.kind === 'map') return mapValues(plain, (item) => withoutAliases(type.type, item));
  if (type.kind !== 'record') return plain;
  const members = new Map(Object.entries(plain));
  for (const { name, aliases, type: inner } of type.fields) {
    const others = aliases.filter((alias) => !type.fields.some((field) => field.name === alias));
    const key = [name, ...others].find((each) => members.get(each) !== undefined);
    if (key === undefined) continue;
    const value = members.get(key);
    members.delete(key);
    members.set(name, withoutAliases(inner, value));
  }
  return Object.fromEntries(members);
}

function branchWithoutAliases(branches: readonly AvroType[], plain: unknown): unknown {
  const kind = kindOfValue(plain);
  if (kind !== 'object' && kind !== 'array') return plain;
  const [only, rival] = branches.filter((branch) => KINDS_OF_VALUE[branch.kind] === kind);
  const keys = kind === 'object' ? Object.keys(plain as Members) : [];
  const key = keys.length === 1 ? keys[0] : undefined;
  const hasKey =
    only?.kind === 'record' && only.fields.some(({ name, aliases }) => [name, ...aliases].includes(key!));
  if (key !== undefined && (wraps(branches) || !(hasKey || only?.kind === 'map'))) {
    const named =
      branches.find((branch) => branchKey(branch) === key) ??
      branches.find(
        (reader) => isNamed(reader) && namesMatch({ reader, writer: { ...reader, fullName: key } }),
      );
    if (named) return { [branchKey(named)]: withoutAliases(named, (plain as Members)[key]) };
  }
  return only && !rival ? withoutAliases(only, plain) : plain;
}

/** Logical types count as their underlying ones, as in Confluent's clients. */
export function avroShape(root: AvroType): Shape {
  const records = new Map<AvroRecord, RecordShape>();
  const unfilled: [AvroRecord, Map<string, Field>][] = [];

  function union(types: readonly AvroType[]): Shape {
    const isWrapped = wraps(types);
    const branches = new Map<string | undefined, Shape>();
    for (const type of types.filter(({ kind }) => kind !== 'null')) {
      const [key, inner] = [branchKey(type), shapeOf(type)];
      if (isWrapped) branches.set(key, { kind: 'wrapped', key, inner });
      else branches.set(KINDS_OF_VALUE[type.kind], inner);
    }
    const keyOf = (value: unknown) => (isWrapped ? Object.keys(value as Members)[0] : kindOfValue(value));
    return {
      kind: 'choice',
      branches: [...branches.values(), ...(branches.size < types.length ? [NULL] : [])],
      pick: (value) => (value === null ? NULL : (branches.get(keyOf(value)) as Shape)),
    };
  }

  function shapeOf(type: AvroType): Shape {
    switch (type.kind) {
      case 'null':
        return NULL;
      case 'union':
        return union(type.branches);
      case 'array':
      case 'map':
        return { kind: type.kind === 'map' ? 'map' : 'list', inner: shapeOf(type.type) };
      case 'record':
        if (!records.has(type)) {
          const fields = new Map<string, Field>();
          records.set(type, { kind: 'record', name: type.fullName, fields });
          unfilled.push([type, fields]);
        }
        return records.get(type) as Shape;
      default:
        return leaf(type.kind.toUpperCase() as LeafType);
    }
  }

  const shape = shapeOf(root);
  for (const [record, fields] of unfilled) {
    for (const { name, type, props } of record.fields) {
      const tags = tagsIn(props);
      fields.set(name, { name, fullName: `${record.fullName}.${name}`, tags, shape: shapeOf(type) });
    }
  }
  return shape;
}
