// What of the source a mirror takes, and under which names.
import { quote } from '../failures';
import { createState } from '../features';
import type { Mirror, Trouble } from '../features/mirror/record';
import { isWhole } from '../features/mirror/record';
import { kindOf, scopeOf } from '../features/mirror/territory';
import { KEY_KIND } from '../features/keys/key';
import { takeSnapshot } from '../backup/snapshot';
import { guidOf, guidToMd5 } from '../model/content';
import { readObject, required, type JsonObject } from '../model/input';
import {
  contextOf,
  DEFAULT_CONTEXT,
  GLOBAL_SCOPE,
  isContextScope,
  joinSubject,
  qualify,
  splitSubject,
} from '../model/subject';
import type { EncodedRecord } from '../plan';
import type { RecordKey, SchemaKey } from '../records/keys';
import { ownKey, parseKey, parseOwnKey, spellKey } from '../records/keys';
import { configRecord, contextKey, modeRecord, readSchemaValue } from '../records/values';
import { Pattern, splitPattern } from '../rights/patterns';
import { KEYSET_KIND } from '../state/encoder';
import { CEILING_KIND, ID_MARK_KIND } from '../state/id-marks';
import type { RegistryState } from '../state/registry-state';

/** The mirror stops here, and tries again later. */
export class MirrorPaused extends Error {
  override readonly name = 'MirrorPaused';

  constructor(readonly trouble: Trouble) {
    super(trouble.message);
  }
}

export const clash = (message: string) => new MirrorPaused({ kind: 'mirrorClash', message });

export const parseValue = ({ value }: EncodedRecord) =>
  value ? required(readObject)(JSON.parse(value.toString()), 'The value') : undefined;

/** The contexts of the source that these patterns name. */
export function contextsOfPatterns(patterns: readonly string[]): string[] {
  return [...new Set(patterns.map((pattern) => splitPattern(pattern).context))];
}

export class Projection {
  /** With a context to mirror into, the one that the copy comes from. */
  readonly from: string;
  private readonly patterns: readonly Pattern[];
  private readonly needed = new Set<string>();

  constructor(
    private readonly mirror: Mirror,
    private readonly target: RegistryState,
  ) {
    this.patterns = mirror.subjects.map((pattern) => new Pattern(pattern));
    this.from = contextsOfPatterns(mirror.subjects)[0] ?? DEFAULT_CONTEXT;
  }

  /** The source as the mirror should hold it. It yields often, so that the caller can let other work run. */
  *ofState(source: RegistryState): Generator<void, RegistryState> {
    if (isWhole(this.mirror)) return source;
    yield* this.followReferences(source);
    const projected = createState();
    for (const record of [...this.inheritedSettings(source), ...takeSnapshot(source).records()]) {
      const mapped = this.ofRecord(record);
      if (mapped) projected.apply({ ...mapped, offset: 0, timestamp: 0 });
      yield;
    }
    return projected;
  }

  /** Undefined for one that is not mirrored. */
  ofRecord(record: EncodedRecord): EncodedRecord | undefined {
    if (isWhole(this.mirror)) return record;
    const { key } = parseKey(record.key.toString());
    const scope = scopeOf(key);
    if (scope === undefined) return [KEY_KIND, KEYSET_KIND].includes(kindOf(key)) ? record : undefined;
    if (!this.takes(scope)) return undefined;
    const value = parseValue(record);
    const moved = this.moveKey(key, scope);
    return (
      moved && {
        key: Buffer.from(spellKey(moved)),
        value: value ? Buffer.from(JSON.stringify(this.moveValue(key, value, this.place(scope)))) : null,
      }
    );
  }

  /** Where a subject or context of the source goes. */
  place(scope: string): string {
    const { context } = this.mirror;
    return context === undefined ? scope : joinSubject(context, splitSubject(scope).name);
  }

  /** The source's name for one of the mirror's subjects or contexts. */
  origin(scope: string): string {
    return this.mirror.context === undefined ? scope : joinSubject(this.from, splitSubject(scope).name);
  }

  /** A subject that came along for a reference stays mirrored. */
  takes(scope: string): boolean {
    if (this.mirror.context !== undefined && contextOf(scope) !== this.from) return false;
    if (this.patterns.length === 0 || isContextScope(scope) || this.needed.has(scope)) return true;
    const place = splitSubject(scope);
    return (
      this.patterns.some((pattern) => pattern.matches(place)) ||
      this.target.subjects.rows(this.place(scope)).length > 0
    );
  }

  /** Whether a change to this record of the source bears on the mirror in a way that only a new copy works out. */
  isInherited(key: RecordKey, isTombstone: boolean): boolean {
    if (this.mirror.context === undefined || (key.keytype !== 'CONFIG' && key.keytype !== 'MODE'))
      return false;
    return key.subject === GLOBAL_SCOPE || (isTombstone && key.subject === joinSubject(this.from, ''));
  }

  private *followReferences(source: RegistryState): Generator<void> {
    // A set's iteration reaches what is added on the way.
    const subjects = new Set(source.subjects.names().filter((subject) => this.takes(subject)));
    for (const subject of subjects) {
      this.needed.add(subject);
      for (const { schema } of source.subjects.rows(subject))
        for (const reference of schema.references) subjects.add(qualify(reference.subject, schema.context));
      yield;
    }
  }

  /** The mirror's global scope is its own, so the context takes over what it inherits at the source. */
  private inheritedSettings({ configs, modes }: RegistryState): EncodedRecord[] {
    if (this.mirror.context === undefined) return [];
    const [scope, config, mode] = [
      joinSubject(this.from, ''),
      configs.get(GLOBAL_SCOPE),
      modes.get(GLOBAL_SCOPE),
    ];
    return [...(config ? [configRecord(scope, config)] : []), ...(mode ? [modeRecord(scope, mode)] : [])];
  }

  private moveKey(key: RecordKey, scope: string): RecordKey | undefined {
    const place = this.place(scope);
    if (key.keytype === 'CONTEXT')
      return contextOf(place) === DEFAULT_CONTEXT ? undefined : contextKey(contextOf(place));
    if (key.keytype !== 'NOOP') return { ...key, subject: place };
    const { kind = '', name = '' } = parseOwnKey(key) ?? {};
    const isOfContext = kind === ID_MARK_KIND || kind === CEILING_KIND;
    return ownKey(kind, isOfContext ? contextOf(place) : name.slice(0, name.length - scope.length) + place);
  }

  private moveValue(key: RecordKey, value: JsonObject, place: string): JsonObject {
    if (key.keytype === 'CONTEXT') return { ...value, context: contextOf(place) };
    const isSetting = key.keytype === 'CONFIG' || key.keytype === 'MODE';
    // SerDes belong to no subject, and stay behind.
    const moved: Record<string, unknown> = { ...value, serdes: undefined };
    if (isSetting || 'subject' in value) moved.subject = place || undefined;
    for (const field of isSetting ? ['alias', 'aliasForDeks'] : [])
      if (typeof value[field] === 'string') moved[field] = this.moveName(value[field], place);
    return key.keytype === 'SCHEMA' ? { ...moved, ...this.moveReferences(key, value) } : moved;
  }

  private moveReferences({ subject, version }: SchemaKey, value: JsonObject): JsonObject {
    const { schema } = readSchemaValue(subject, version, value);
    const references = schema.references.map((each) => ({
      ...each,
      subject: this.moveName(each.subject, subject),
    }));
    if (references.every((each, index) => each.subject === schema.references[index]?.subject)) return {};
    return { references, md5: schema.md5 ?? guidToMd5(guidOf(schema)) };
  }

  /** A name without a context means the same anywhere. One with a context would mean a subject of ours. */
  private moveName(name: string, user: string): string {
    if (this.mirror.context === undefined) return name;
    const named = qualify(name, this.from);
    if (contextOf(named) === this.from)
      return this.mirror.context === this.from ? name : splitSubject(named).name;
    throw clash(
      `${quote(user)} refers to ${quote(name)}, which is in another context of the source and cannot come along. ` +
        'Leave it out with schemalog.mirror.subjects.',
    );
  }
}
