// Files that define many Avro types: IDL, and protocols in JSON. Each type becomes a schema that stands alone,
// as Java's tools write it and so as generated classes register it.
import { InvalidSchemaError, positionAt } from '../../common/errors';
import { defaultFormatLimits } from '../../common/format';
import { avroDialect, jsonString, member, parseSchemaJson, printJson, stringMember } from '../../json-text';
import type { JsonNode, JsonObject } from '../../json-text';
import { translated, type Translation } from '../../json-text/translation';
import { isPrimitiveKind } from '../model';
import { parseIdl, type IdlImport } from './parser';

const NAMED_KINDS = ['record', 'error', 'enum', 'fixed'];
const { maxDepth: MAX_DEPTH } = defaultFormatLimits;

export interface AvroFile {
  /** The same for one file, however it is reached. */
  readonly path: string;
  readonly text: string;
}

/** Finds an imported file. If there is none to read, it throws `InvalidSchemaError`. */
export type AvroImporter = (path: string, from: AvroFile) => AvroFile;

export interface AvroDefinition extends Translation {
  /** The full name. Absent for the one that a `schema` statement names. */
  readonly name?: string;
  /** Whether another type of the file holds it. */
  readonly isPart: boolean;
}

interface Defined {
  /** With full names in place of all named types within. */
  readonly node: JsonObject;
  readonly file: AvroFile;
}

const changed = (node: JsonObject, key: string, value: JsonNode): JsonObject => ({
  ...node,
  members: new Map(node.members).set(key, value),
});

/** A copy of a type with each type directly inside it replaced. */
function mapTypes(node: JsonNode, change: (type: JsonNode) => JsonNode): JsonNode {
  if (node.kind === 'array') return { ...node, items: node.items.map(change) };
  if (node.kind !== 'object') return node;
  const within = (holder: JsonNode, key: string) => {
    const type = member(holder, key);
    return type && holder.kind === 'object' ? changed(holder, key, change(type)) : holder;
  };
  const [kind = '', fields] = [stringMember(node, 'type'), member(node, 'fields')];
  if (kind === 'array' || kind === 'map') return within(node, kind === 'map' ? 'values' : 'items');
  if (!NAMED_KINDS.includes(kind) || fields?.kind !== 'array') return node;
  return changed(node, 'fields', { ...fields, items: fields.items.map((field) => within(field, 'type')) });
}

function withoutOffsets(node: JsonNode): JsonNode {
  if (node.kind === 'array') return { kind: 'array', items: node.items.map(withoutOffsets) };
  if (node.kind !== 'object') return { ...node, offset: undefined };
  return {
    kind: 'object',
    members: new Map([...node.members].map(([key, value]) => [key, withoutOffsets(value)])),
  };
}

class Library {
  readonly types = new Map<string, Defined>();
  private readonly visited = new Set<string>();

  constructor(
    private readonly root: AvroFile,
    private readonly importer: AvroImporter,
  ) {}

  /** Gives the types that the file mentions without defining a name: its main schema first. */
  read(file: AvroFile, kind: IdlImport['kind'], depth = 0): { main?: JsonNode; mentioned?: JsonNode[] } {
    if (this.visited.has(file.path)) return {};
    this.visited.add(file.path);
    if (kind === 'idl') {
      const parsed = parseIdl(file.text);
      for (const each of parsed.imports) this.import(each, file, depth);
      for (const node of parsed.definitions) this.hoist(node, '', file);
      return parsed;
    }
    const tree = parseSchemaJson(file.text, { ...avroDialect, lossless: true }, MAX_DEPTH);
    const [name, types = { kind: 'array', items: [] }] = [
      stringMember(tree, 'protocol'),
      member(tree, 'types'),
    ];
    if (kind === 'schema') this.hoist(tree, '', file);
    else if (name === undefined || types.kind !== 'array')
      throw fault('A protocol needs a name under "protocol", and a list under "types"', tree, file);
    else
      for (const type of types.items)
        this.hoist(type, namespaceIn(name, stringMember(tree, 'namespace') ?? ''), file);
    return {};
  }

  /** Puts each named type's definition where it is first used. */
  expand(node: JsonNode, file: AvroFile, written: Set<string>, depth = 0): JsonNode {
    if (depth > MAX_DEPTH) throw new InvalidSchemaError(`The types nest deeper than ${MAX_DEPTH} levels`);
    if (node.kind !== 'string') return mapTypes(node, (type) => this.expand(type, file, written, depth + 1));
    if (isPrimitiveKind(node.value)) return node;
    // A short name may also mean a type without a namespace.
    const name = [node.value, node.value.slice(node.value.lastIndexOf('.') + 1)].find((each) =>
      this.types.has(each),
    );
    if (!name) {
      const within = file === this.root ? '' : `, which ${file.path} uses,`;
      throw fault(
        `The type ${node.value}${within} is not defined. Declare it, or import its file`,
        node,
        file,
      );
    }
    if (written.has(name)) return { ...node, value: name };
    written.add(name);
    const defined = this.types.get(name)!;
    const definition = this.expand(defined.node, defined.file, written, depth + 1);
    return defined.file === this.root ? definition : { ...definition, offset: node.offset };
  }

  private import({ kind, path, offset }: IdlImport, from: AvroFile, depth: number): void {
    try {
      if (depth > MAX_DEPTH) throw new InvalidSchemaError(`Imports nest deeper than ${MAX_DEPTH} levels`);
      this.read(this.importer(path, from), kind, depth + 1);
    } catch (error) {
      if (!(error instanceof InvalidSchemaError)) throw error;
      throw new InvalidSchemaError(
        `Cannot import "${path}": ${error.message}`,
        positionAt(from.text, offset),
      );
    }
  }

  /** Takes the named types out of a type, and leaves their full names. */
  private hoist(node: JsonNode, namespace: string, file: AvroFile): JsonNode {
    const qualified = (name: string, within: string) =>
      name.includes('.') || !within ? name : `${within}.${name}`;
    if (node.kind === 'string')
      return isPrimitiveKind(node.value) ? node : { ...node, value: qualified(node.value, namespace) };
    const kind = stringMember(node, 'type');
    if (
      node.kind !== 'object' ||
      kind === undefined ||
      kind === 'array' ||
      kind === 'map' ||
      isPrimitiveKind(kind)
    )
      return mapTypes(node, (type) => this.hoist(type, namespace, file));
    if (!NAMED_KINDS.includes(kind)) return this.hoist(member(node, 'type')!, namespace, file);

    const given = stringMember(node, 'name');
    if (!given) throw fault(`This ${kind} needs a "name"`, node, file);
    const own = namespaceIn(given, stringMember(node, 'namespace') ?? namespace);
    const name = qualified(given, own);
    const body = mapTypes(changed(node, 'namespace', jsonString(own)), (type) => this.hoist(type, own, file));
    const earlier = this.types.get(name);
    // Files of JSON stand alone, so several may each hold the same definition.
    if (earlier && printJson(earlier.node) !== printJson(body))
      throw fault(`${name} is already defined in ${earlier.file.path}. Keep one of them`, node, file);
    if (!earlier)
      this.types.set(name, { node: (file === this.root ? body : withoutOffsets(body)) as JsonObject, file });
    return { ...jsonString(name), offset: node.offset };
  }
}

function namespaceIn(name: string, otherwise: string): string {
  return name.includes('.') ? name.slice(0, name.lastIndexOf('.')) : otherwise;
}

function fault(cause: string, { offset }: JsonNode, { text }: AvroFile): InvalidSchemaError {
  return new InvalidSchemaError(cause, offset === undefined ? undefined : positionAt(text, offset));
}

/** The schema that a `schema` statement names, if there is one, then each type that the file itself defines. */
export function avroDefinitions(
  file: AvroFile,
  kind: 'idl' | 'protocol',
  importer: AvroImporter,
): AvroDefinition[] {
  const library = new Library(file, importer);
  const { main, mentioned = [] } = library.read(file, kind);
  const known = new Set<string>();
  for (const type of mentioned) library.expand(type, file, known);
  const parts = new Set<string>();
  const standalone = (type: JsonNode, name?: string) => {
    const written = new Set<string>();
    const tree = library.expand(type, file, written);
    for (const each of written) if (name && each !== name) parts.add(each);
    return { name, ...translated(tree, file.text) };
  };
  const own = [...library.types].filter(([, defined]) => defined.file === file);
  const schemas = [
    ...(main ? [standalone(main)] : []),
    ...own.map(([name]) => standalone(jsonString(name), name)),
  ];
  return schemas.map((schema) => ({ ...schema, isPart: parts.has(schema.name ?? '') }));
}
