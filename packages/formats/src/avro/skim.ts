// A short cut for listing the fields of very many schemas. It builds no model and explains no fault: whatever is
// wrong, or would be printed with other words, is left to the parser.
import { expansionBudget, sourceChars, type Budget } from '../common/budgets';
import { InvalidSchemaError } from '../common/errors';
import type { FormatLimits, SchemaSource } from '../common/format';
import { isIntegerLiteral } from '../json-text';
import { reservedKeys } from './attributes';
import { printLogicalType } from './logical-types';
import { isPrimitiveKind } from './model';
import { isValidName, namespaceOf, qualify, shortName } from './names';
import { parseJavaDouble } from './numbers';

export interface SkimmedField {
  readonly name: string;
  /** As `typeLabel` writes it. */
  readonly type: string;
  /** Of the record that declares it. */
  readonly namespace: string | undefined;
  readonly doc: string | undefined;
}

export interface Skimmed {
  /** It has the same names and docs as the canonical text. */
  readonly json: unknown;
  readonly fields: readonly SkimmedField[];
  /** Those of the references that it leads to. */
  readonly importedFields: readonly SkimmedField[];
}

type Declaration = Readonly<Record<string, unknown>>;

const NAMED_KEYS = ['name', 'namespace', 'doc', 'aliases'];
/** The reserved keys that mean something to each kind, besides `type`. The parser drops the others. */
const KEYS_BY_KIND = new Map([
  ['record', [...NAMED_KEYS, 'fields']],
  ['error', [...NAMED_KEYS, 'fields']],
  ['enum', [...NAMED_KEYS, 'symbols']],
  ['fixed', [...NAMED_KEYS, 'size']],
  ['array', ['items']],
  ['map', ['values']],
]);
const ORDERS: readonly unknown[] = [undefined, 'ascending', 'descending', 'ignore'];
const MAX_USUAL_INTEGER = 2 ** 30;
const MAX_USUAL_NUMBER_CHARS = 40;
const NUMBER = /[\d.eE+-]+/y;
const [QUOTE, BACKSLASH, ZERO, NINE] = [0x22, 0x5c, 0x30, 0x39];
const [OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [0x5b, 0x5d, 0x7b, 0x7d];

function expect(isUsual: boolean): asserts isUsual {
  if (!isUsual) throw new InvalidSchemaError('The schema needs the parser');
}

/** Checks what `JSON.parse` does not tell of a valid text: how deep it nests, and how its numbers are spelled. */
function checkSpelling(text: string, maxDepth: number): void {
  for (let at = 0, depth = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (let inner; (inner = text.charCodeAt(++at)) !== QUOTE;) if (inner === BACKSLASH) at++;
    } else if (code === OPEN_BRACE || code === OPEN_BRACKET) expect(++depth <= maxDepth);
    else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) depth--;
    else if (code >= ZERO && code <= NINE) {
      NUMBER.lastIndex = at;
      const [written = ''] = NUMBER.exec(text) ?? [];
      expect(written.length <= MAX_USUAL_NUMBER_CHARS && Number.isFinite(Number(written)));
      // To the parser `4.0` is no size or precision.
      if (Number.isInteger(Number(written)) && !isIntegerLiteral(written))
        expect(text.endsWith('"default":', at) || text.endsWith('"default":-', at));
      at += written.length - 1;
    }
  }
}

function declarationOf(value: unknown): Declaration {
  expect(typeof value === 'object' && value !== null);
  return value as Declaration;
}

function listOf(value: unknown): readonly unknown[] {
  expect(Array.isArray(value));
  return value;
}

function stringOf(value: unknown): string {
  expect(typeof value === 'string');
  return value;
}

function nameOf(value: unknown): string {
  const name = stringOf(value);
  expect(isValidName(name, false));
  return name;
}

function countOf(value: unknown): number {
  expect(typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_USUAL_INTEGER);
  return value;
}

function primitiveLabel(kind: string, { logicalType: name, precision, scale = 0 }: Declaration): string {
  if (typeof name !== 'string') return kind;
  const decimal = name === 'decimal' ? { precision: countOf(precision), scale: countOf(scale) } : undefined;
  return `${kind} (${printLogicalType({ name, decimal })})`;
}

/** What the texts of a schema and its references share. */
interface Scope {
  readonly maxDepth: number;
  readonly expansion: Budget;
  /** For each named type, the text that defines it. */
  readonly names: Map<string, SkimmedText>;
}

/** The methods that read a type return its label. */
class SkimmedText {
  readonly json: unknown;
  readonly fields: SkimmedField[] = [];
  readonly imports = new Set<SkimmedText>();
  private readonly label: string;

  constructor(
    text: string,
    private readonly scope: Scope,
  ) {
    this.json = JSON.parse(text);
    checkSpelling(text, scope.maxDepth);
    this.label = this.type(this.json, '');
  }

  private type(value: unknown, namespace: string): string {
    if (typeof value === 'string') return isPrimitiveKind(value) ? value : this.use(value, namespace);
    if (Array.isArray(value)) return this.union(value, namespace);
    const node = declarationOf(value);
    const kind = stringOf(node.type);
    const keys = KEYS_BY_KIND.get(kind);
    for (const key in node) expect(key === 'type' || !reservedKeys.type.has(key) || !!keys?.includes(key));
    if (isPrimitiveKind(kind)) return primitiveLabel(kind, node);
    if (kind === 'array') return `array<${this.type(node.items, namespace)}>`;
    if (kind === 'map') return `map<${this.type(node.values, namespace)}>`;
    expect(keys !== undefined);
    const fullName = this.define(node, namespace);
    if (kind === 'fixed') countOf(node.size);
    else if (kind === 'enum') this.checkSymbols(node);
    else this.readFields(node, fullName);
    return fullName;
  }

  private use(name: string, namespace: string): string {
    const fullName = qualify(name, namespace);
    this.scope.expansion.spend(fullName.length);
    const home = this.scope.names.get(fullName);
    if (home === this) return fullName;
    // A type from deeper in a reference is printed in full, and leads to only some of that text's fields.
    expect(home?.label === fullName && declarationOf(home.json).name !== undefined);
    this.imports.add(home);
    return fullName;
  }

  private union(branches: readonly unknown[], namespace: string): string {
    const keys = new Set<unknown>();
    const labels = branches.map((branch) => {
      expect(!Array.isArray(branch));
      const label = this.type(branch, namespace);
      const isAnonymous = typeof branch !== 'string' && declarationOf(branch).name === undefined;
      keys.add(isAnonymous ? declarationOf(branch).type : label);
      return label;
    });
    expect(keys.size === branches.length);
    return `union { ${labels.join(', ')} }`;
  }

  private define(node: Declaration, enclosing: string): string {
    const name = stringOf(node.name);
    expect(node.namespace === undefined || !name.includes('.'));
    const fullName = qualify(name, node.namespace === undefined ? enclosing : stringOf(node.namespace));
    nameOf(shortName(fullName));
    expect(!fullName.startsWith('.') && !isPrimitiveKind(fullName) && !this.scope.names.has(fullName));
    this.scope.names.set(fullName, this);
    this.scope.expansion.spend(fullName.length);
    for (const alias of this.aliases(node))
      this.scope.expansion.spend(qualify(alias, namespaceOf(fullName)).length);
    if (node.doc !== undefined) stringOf(node.doc);
    return fullName;
  }

  private aliases({ aliases }: Declaration): string[] {
    return aliases === undefined ? [] : listOf(aliases).map(stringOf);
  }

  private checkSymbols(node: Declaration): void {
    const written = listOf(node.symbols);
    const symbols = new Set(written.map(nameOf));
    expect(symbols.size === written.length);
    expect(node.default === undefined || symbols.has(stringOf(node.default)));
  }

  private readFields(record: Declaration, owner: string): void {
    const namespace = namespaceOf(owner);
    const written = listOf(record.fields);
    const names = new Set<string>();
    for (const each of written) {
      const field = declarationOf(each);
      const name = nameOf(field.name);
      names.add(name);
      const doc = field.doc === undefined ? undefined : stringOf(field.doc);
      const type = this.type(field.type, namespace);
      this.fields.push({ name, type, namespace: namespace || undefined, doc });
      this.checkNotes(field);
    }
    expect(names.size === written.length);
    this.scope.expansion.spend(owner.length * written.length);
  }

  private checkNotes(field: Declaration): void {
    this.aliases(field);
    expect(ORDERS.includes(field.order));
    if (typeof field.default !== 'string') return;
    const kind = typeof field.type === 'string' ? field.type : declarationOf(field.type).type;
    expect((kind !== 'float' && kind !== 'double') || parseJavaDouble(field.default) !== undefined);
  }
}

/** Undefined unless the parser, when it is not strict, is sure to take the text and to find the same fields. */
export function skimAvro(source: SchemaSource, { maxDepth }: FormatLimits): Skimmed | undefined {
  try {
    const scope: Scope = { maxDepth, expansion: expansionBudget(sourceChars(source)), names: new Map() };
    for (const text of new Set(source.dependencies.map((each) => each.text))) new SkimmedText(text, scope);
    const { json, fields, imports } = new SkimmedText(source.text, scope);
    // A set's iteration reaches what is added on the way.
    for (const reached of imports) for (const further of reached.imports) imports.add(further);
    return { json, fields, importedFields: [...imports].flatMap((reached) => reached.fields) };
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof InvalidSchemaError) return undefined;
    throw error;
  }
}
