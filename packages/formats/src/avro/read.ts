import { Budget, expansionBudget, FREE_EXPANDED_CHARS, sourceChars } from '../common/budgets';
import { InvalidSchemaError } from '../common/errors';
import { defaultFormatLimits, type Dependency, type FormatLimits, type ParseOptions } from '../common/format';
import { distinct, type Outline } from '../common/outline';
import { avroDialect, describeKind, parseSchemaJson, stringMember } from '../json-text';
import type { JsonArray, JsonNode, JsonObject, JsonString } from '../json-text';
import { AttributeReader, reservedKeys } from './attributes';
import { isValidDefault } from './defaults';
import { relink } from './graph';
import { branchKey, isImported, isNamed, isPrimitiveKind, noProps } from './model';
import type {
  AvroDocument,
  AvroNode,
  AvroType,
  NamedType,
  RecordField,
  RecordType,
  UnionType,
} from './model';
import { namespaceOf, qualify, withoutLeadingDot } from './names';
import { excerpt, shorten, typePhrase } from './notation';
import { doubleNode, parseJavaDouble } from './numbers';
import { Names, reworded, sharedReading, type Reading } from './references';
import { definitionShape } from './shape';
import { explainUnknownType } from './unknown-type';

export interface ReadSettings extends ParseOptions {
  readonly dependencies: readonly Dependency[];
  readonly limits: FormatLimits;
}

export interface ReadResult {
  readonly document: AvroDocument;
  /** False if printing may move a definition or change what a name means, so that it may not parse again. */
  readonly printsAsWritten: boolean;
}

/** What the texts of a schema and its references share while they are read. */
interface Scope extends ReadSettings {
  /** Those of the texts that have been read to their end. */
  readonly names: Map<string, NamedType>;
  readonly external: Set<string>;
  readonly expansion: Budget;
}

function newScope(text: string, settings: ReadSettings): Scope {
  const expansion = expansionBudget(sourceChars({ text, dependencies: settings.dependencies }));
  return { names: new Map(), external: new Set(), expansion, ...settings };
}

export function outlineAvro(text: string): Outline {
  const scope = newScope(text, { dependencies: [], strict: false, limits: defaultFormatLimits });
  const reader = new TypeReader(text, scope, { imported: false });
  try {
    reader.read();
  } catch (error) {
    // It stops at a fault, or once all is read, for want of the very types that are asked for here.
    if (!(error instanceof InvalidSchemaError)) throw error;
  }
  const names = reader.names.defined;
  const needs = Array.from(reader.standIns, ([type, { value, offset = 0 }]) => ({
    name: withoutLeadingDot(branchKey(type)),
    written: value,
    offset,
  }));
  return {
    name: [...names.values()].find(({ offset }) => offset === reader.rootOffset)?.fullName,
    innerNames: [...names.keys()],
    needs: distinct(needs.filter(({ name, written }) => !names.has(name) && !names.has(written))),
  };
}

export function readDocument(text: string, settings: ReadSettings): ReadResult {
  const scope = newScope(text, settings);
  const { dependencies, names, external, expansion } = scope;
  let hasAmbiguousAlias = false;
  const take = (reading: Reading): AvroType => {
    for (const [name, type] of reading.names.defined) names.set(name, type);
    hasAmbiguousAlias ||= reading.hasAmbiguousAlias;
    return reading.type;
  };
  const taken = new Set<string>();
  for (const dependency of dependencies) {
    if (taken.has(dependency.text)) continue;
    taken.add(dependency.text);
    const type = take(readDependency(dependency, scope));
    if (isNamed(type)) external.add(type.fullName);
  }
  const reader = new TypeReader(text, scope, { imported: false });
  const written = take(reader.read());
  const type = reader.wordings.size > 0 ? reworded(written, reader.wordings, names) : written;
  return {
    document: { kind: 'document', type, names, external, hasAmbiguousAlias },
    // The printed text may be shorter, and so be allowed less expansion.
    printsAsWritten:
      dependencies.length === 0 && reader.printsAsWritten && expansion.spent <= FREE_EXPANDED_CHARS,
  };
}

function readDependency({ text, name, subject, version }: Dependency, scope: Scope): Reading {
  const { strict, memo, names, expansion } = scope;
  const spentBefore = expansion.spent;
  try {
    const reading = sharedReading({ text, strict, memo }, names, () =>
      new TypeReader(text, scope, { imported: true }).read(),
    );
    // A limit must not depend on what happens to be remembered.
    expansion.spend(spentBefore + reading.expandedChars - expansion.spent);
    return reading;
  } catch (error) {
    if (!(error instanceof InvalidSchemaError)) throw error;
    throw new InvalidSchemaError(
      `The reference ${name} (subject ${subject}, version ${version}) cannot be used: ${error.message}`,
    );
  }
}

/** What a second definition of a name may change. */
const redefinable = { docs: true, aliases: true, enumDefaults: true };

class TypeReader {
  printsAsWritten = true;
  rootOffset: number | undefined;
  /** Imported types that this text defines again, with that definition. */
  readonly wordings = new Map<NamedType, NamedType>();
  readonly names = new Names();
  private hasAmbiguousAlias = false;
  private readonly attributes: AttributeReader;
  private readonly defaultSteps: Budget;
  /** The names of the records whose fields are still being read. */
  private readonly open = new Set<string>();
  /** Stand-ins for names used before their definition. Java judges defaults against an empty record there. */
  readonly standIns = new Map<AvroType, JsonString>();
  /** The named types that this text has used or defined again. */
  private readonly used = new Set<NamedType>();
  private recursiveUses = 0;
  private readonly holders: AvroNode[] = [];
  private readonly defaults: { field: RecordField; subject: string; value: JsonNode }[] = [];

  constructor(
    private readonly text: string,
    private readonly scope: Scope,
    private readonly origin: { readonly imported: boolean },
  ) {
    this.attributes = new AttributeReader(text, scope.strict, scope.expansion, scope.anyNames);
    this.defaultSteps = new Budget(
      scope.limits.maxComparisonSteps + text.length,
      'Checking defaults',
      'steps',
    );
  }

  read(): Reading {
    const { expansion, limits } = this.scope;
    const spentBefore = expansion.spent;
    const tree = parseSchemaJson(this.text, avroDialect, limits.maxDepth);
    this.rootOffset = tree.offset;
    const type = this.type(tree, '');
    if (this.standIns.size > 0) this.replaceStandIns();
    const { names, hasAmbiguousAlias } = this;
    return { type, names, hasAmbiguousAlias, expandedChars: expansion.spent - spentBefore };
  }

  private find(name: string): NamedType | undefined {
    return this.names.get(name, this.scope.names);
  }

  private replaceStandIns(): void {
    this.printsAsWritten = false;
    const definitions = new Map([...this.standIns].map(([type, use]) => [type, this.resolve(type, use)]));
    for (const holder of this.holders) relink(holder, (type) => definitions.get(type) ?? type);
    for (const { field, subject, value } of this.defaults) this.checkDefault(field, subject, value);
  }

  private resolve(standIn: AvroType, use: JsonString): NamedType {
    const fullName = branchKey(standIn);
    const found = this.find(fullName);
    if (found) return found;
    const known = new Map([...this.scope.names, ...this.names.defined]);
    const { reason, code } = explainUnknownType(use.value, fullName, known);
    this.attributes.fail(reason, use, code);
  }

  private type(node: JsonNode, namespace: string): AvroType {
    if (node.kind === 'object') return this.declaration(node, namespace);
    if (node.kind === 'array') return this.union(node, namespace);
    if (node.kind === 'string') return this.use(node, namespace);
    const hint = node.kind === 'null' ? '; the null type is written in quotes, as "null"' : '';
    this.attributes.fail(`A type is a name, an object or an array, not ${describeKind(node)}${hint}`, node);
  }

  private use(node: JsonString, namespace: string): AvroType {
    const name = node.value;
    if (isPrimitiveKind(name)) return { kind: name, props: noProps, offset: this.offsetOf(node) };
    const fullName = qualify(name, namespace);
    this.scope.expansion.spend(fullName.length);
    const known = this.find(fullName) ?? this.find(name);
    if (known) {
      this.used.add(known);
      if (this.open.has(known.fullName)) this.recursiveUses += 1;
      return known;
    }
    const standIn: RecordType = {
      kind: 'record',
      keyword: 'record',
      fullName,
      doc: undefined,
      aliases: [],
      props: noProps,
      offset: undefined,
      fields: [],
    };
    this.standIns.set(standIn, node);
    return standIn;
  }

  private declaration(node: JsonObject, namespace: string): AvroType {
    const keyword = this.keyword(node);
    const kind = keyword.value;
    if (kind === 'record' || kind === 'error') return this.record(node, kind, namespace);
    if (kind === 'enum') {
      const named = this.named(node, 'An enum', namespace, reservedKeys.enum);
      return this.define(
        { kind, ...named, ...this.attributes.symbols(node, `Enum ${named.fullName}`) },
        node,
      );
    }
    if (kind === 'fixed') {
      const named = this.named(node, 'A fixed', namespace, reservedKeys.type);
      return this.define(
        { kind, ...named, size: this.attributes.size(node, `Fixed ${named.fullName}`) },
        node,
      );
    }
    const props = this.attributes.props(node, reservedKeys.type);
    const offset = this.offsetOf(node);
    if (kind === 'array' || kind === 'map') {
      const element =
        kind === 'array'
          ? this.attributes.required(node, 'items', 'An array')
          : this.attributes.required(node, 'values', 'A map');
      return this.hold({ kind, type: this.type(element, namespace), props, offset });
    }
    return isPrimitiveKind(kind) ? { kind, props, offset } : this.use(keyword, namespace);
  }

  private keyword(node: JsonObject): JsonString {
    const keyword = node.members.get('type');
    if (keyword?.kind === 'object' || keyword?.kind === 'array') {
      const hint = 'write the inner type without the {"type": …} around it';
      this.attributes.fail(`The "type" of a type is a name, not ${describeKind(keyword)}; ${hint}`, keyword);
    }
    return this.attributes.string(node, 'type', 'A type');
  }

  private union(node: JsonArray, namespace: string): UnionType {
    const keys = new Set<string>();
    const branches = node.items.map((item) => {
      const branch = this.type(item, namespace);
      if (branch.kind === 'union')
        this.attributes.fail('A union cannot hold a union; merge their branches', item);
      const key = branchKey(branch);
      if (keys.has(key))
        this.attributes.fail(`A union can have only one branch of type ${shorten(key)}`, item);
      keys.add(key);
      return branch;
    });
    return this.hold({ kind: 'union', branches, props: noProps, offset: this.offsetOf(node) });
  }

  private named(node: JsonObject, subject: string, namespace: string, reserved: ReadonlySet<string>) {
    const fullName = this.attributes.fullName(node, subject, namespace);
    if (isPrimitiveKind(fullName)) {
      this.attributes.fail(
        `${subject} without a namespace cannot be named ${fullName}, like a primitive`,
        node,
      );
    }
    return {
      fullName,
      doc: stringMember(node, 'doc'),
      aliases: this.attributes.typeAliases(node, fullName),
      props: this.attributes.props(node, reserved),
      offset: this.offsetOf(node),
    };
  }

  private record(node: JsonObject, keyword: RecordType['keyword'], enclosing: string): NamedType {
    const named = this.named(node, 'A record', enclosing, reservedKeys.type);
    const { fullName } = named;
    const record: RecordType = { kind: 'record', keyword, ...named, fields: [] };
    // Entered before its fields are read, so that they can use it.
    const first = this.find(fullName);
    if (!first) this.names.defined.set(fullName, record);
    const recursiveUsesBefore = this.recursiveUses;
    if (this.open.has(fullName))
      this.attributes.fail(`Record ${fullName} is defined again inside itself`, node);
    this.open.add(fullName);
    const namespace = namespaceOf(fullName);
    const taken = new Set<string>();
    for (const item of this.attributes.list(node, 'fields', `Record ${fullName}`)) {
      const field = this.field(item, fullName, namespace);
      if (taken.has(field.name))
        this.attributes.fail(`Record ${fullName} has the field ${field.name} twice`, item);
      taken.add(field.name);
      record.fields.push(field);
    }
    this.open.delete(fullName);
    this.hasAmbiguousAlias ||= record.fields.some(({ aliases }) => aliases.some((alias) => taken.has(alias)));
    if (first && !isImported(first) && this.recursiveUses > recursiveUsesBefore) {
      this.attributes.fail(
        `The recursive type ${fullName} is defined twice; use it by its name instead`,
        node,
      );
    }
    return this.define(record, node);
  }

  private define(type: NamedType, node: JsonObject): NamedType {
    const first = this.find(type.fullName);
    if (!first) this.names.defined.set(type.fullName, type);
    if (!first || first === type) return type;
    if (definitionShape(first, redefinable) === definitionShape(type, redefinable)) {
      return this.merge(first, type);
    }
    const where = isImported(first) ? 'in a reference' : 'earlier in the schema';
    const hint = 'use it by its name, or give this one another name';
    this.attributes.fail(`The type ${type.fullName} is defined differently ${where}; ${hint}`, node);
  }

  /** A type nested in a reference is printed in full again, and then in the words of the text that repeats it. */
  private merge(first: NamedType, second: NamedType): NamedType {
    const isNested = isImported(first) && !this.scope.external.has(first.fullName);
    if (isNested && !this.origin.imported && !this.used.has(first)) this.wordings.set(first, second);
    this.used.add(first);
    return first;
  }

  private field(node: JsonNode, owner: string, namespace: string): RecordField {
    if (node.kind !== 'object') {
      this.attributes.fail(`A field of ${owner} must be an object, not ${describeKind(node)}`, node);
    }
    const name = this.attributes.fieldName(node, owner);
    const subject = `Field ${owner}.${name}`;
    const field = this.hold<RecordField>({
      kind: 'field',
      name,
      type: this.type(this.attributes.required(node, 'type', subject), namespace),
      doc: stringMember(node, 'doc'),
      default: node.members.get('default'),
      order: this.attributes.order(node, subject),
      aliases: this.attributes.fieldAliases(node, subject),
      props: this.attributes.props(node, reservedKeys.field),
      offset: this.offsetOf(node),
    });
    if (field.default) field.default = this.fieldDefault(field, subject, field.default);
    return field;
  }

  private fieldDefault(field: RecordField, subject: string, value: JsonNode): JsonNode {
    if (value.kind === 'string' && (field.type.kind === 'float' || field.type.kind === 'double')) {
      return doubleNode(parseJavaDouble(value.value) ?? this.refuseDefault(field, subject, value));
    }
    if (this.scope.strict) {
      this.checkDefault(field, subject, value);
      this.defaults.push({ field, subject, value });
    }
    return value;
  }

  private checkDefault(field: RecordField, subject: string, value: JsonNode): void {
    const onRecord = (record: RecordType): void => {
      if (!this.open.has(record.fullName)) return;
      this.attributes.fail(
        `${subject} cannot have a default that holds its enclosing ${record.fullName}`,
        value,
      );
    };
    if (!isValidDefault(field.type, value, { budget: this.defaultSteps, onRecord })) {
      this.refuseDefault(field, subject, value);
    }
  }

  private refuseDefault({ type }: RecordField, subject: string, value: JsonNode): never {
    const cause = `${subject} has the default ${excerpt(value)}`;
    if (this.standIns.has(type)) {
      this.attributes.fail(`${cause}, but its type ${branchKey(type)} is not defined before it`, value);
    }
    const hint = value.kind === 'null' ? '; to allow null, make the type a union with "null" first' : '';
    this.attributes.fail(`${cause}, which is not a value of its type, ${typePhrase(type)}${hint}`, value);
  }

  private hold<T extends AvroNode>(holder: T): T {
    this.holders.push(holder);
    return holder;
  }

  private offsetOf(node: JsonNode): number | undefined {
    return this.origin.imported ? undefined : node.offset;
  }
}
