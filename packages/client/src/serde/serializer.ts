import { InvalidSchemaError, parseSchema, requireBuildable, type SchemaSource } from '@schemalog/formats';
import { LRUCache } from 'lru-cache';
import type { RegistryClient } from '../api/client';
import type { SchemaInput, VersionSelector } from '../api/types';
import { SingleFlight } from '../cache';
import { compileSchema, NO_BYTES } from '@schemalog/codecs';
import type { Codec, CodecOptions, Json } from '@schemalog/codecs';
import { RegistryError, RuleError, SerializationError } from '../errors';
import { resolveReferences } from '../references';
import { SCHEMA_ID_HEADERS, writeFrame } from './frame';
import type { HeaderMap, RecordPart } from './frame';
import { publish, sourceOf } from './local-schema';
import { hasRules, loadRules } from './load-rules';
import type { LocalSchema } from './local-schema';
import type { Writing } from './rules';
import type { RuleOptions } from './rules/options';
import { subjectOf } from './subjects';
import type { SubjectOptions } from './subjects';
import type { Typed } from './typed-schema';

const MAX_CACHED_TOPICS = 1000;

export interface SerializerOptions extends CodecOptions, RuleOptions, SubjectOptions {
  /** Without one, `schema` is used as it is, and only `id` gives the payload a prefix. */
  readonly registry?: RegistryClient;
  /** `value` if absent. */
  readonly part?: RecordPart;
  /** With a registry but no `schema`, `version` or `id`, the subject's latest version is used. */
  readonly schema?: LocalSchema;
  /** `false` only looks `schema` up. */
  readonly autoRegister?: boolean;
  readonly normalize?: boolean;
  /** Writes with this version of the subject, and registers nothing. */
  readonly version?: VersionSelector;
  /** Writes with the schema that has this id, and registers nothing. */
  readonly id?: number;
  /** Which Protobuf message to write. For the record strategies it also stands in for a missing `schema`. */
  readonly recordName?: string;
  /** `header` leaves the payload bare, and puts the schema's guid in a header. */
  readonly idLocation?: 'prefix' | 'header';
}

interface Binding {
  readonly id: number | undefined;
  readonly subject: string;
  readonly codec: Codec;
  /** Present if there are rules. Gives the payload. */
  readonly write: ((value: unknown) => Promise<Buffer>) | undefined;
  readonly prefix: Buffer;
  readonly header: Buffer | undefined;
  readonly expiresAt: number;
}

function checkOptions({ registry, schema, version, id, idLocation }: SerializerOptions): void {
  if (!registry && !schema) throw new SerializationError('A serializer needs a registry, a schema, or both.');
  if (version !== undefined && id !== undefined)
    throw new SerializationError('Give a version or an id, not both.');
  if (!registry && (version !== undefined || idLocation === 'header')) {
    throw new SerializationError('A version or a guid header needs a registry.');
  }
}

/** A registry takes Protobuf that no compiler does, and nobody could read the records. */
function requireReadable(source: SchemaSource, options: { registered: boolean }): void {
  if (source.type !== 'PROTOBUF') return;
  try {
    requireBuildable(parseSchema(source, { strict: false }), options);
  } catch (error) {
    if (!(error instanceof InvalidSchemaError)) throw error;
    throw new SerializationError(`The schema cannot be used: ${error.message}.`);
  }
}

/** Some registries drop rules without a word, and the record would then be written in the clear. */
function requireEncryptionKept(given: SchemaInput | undefined, stored: Pick<SchemaInput, 'ruleSet'>): void {
  const encrypting = ({ ruleSet }: typeof stored = {}) =>
    [...(ruleSet?.domainRules ?? []), ...(ruleSet?.encodingRules ?? [])].filter(({ type }) =>
      type.startsWith('ENCRYPT'),
    );
  const lost = encrypting(given).find(
    ({ name, disabled }) => !disabled && !encrypting(stored).some((rule) => rule.name === name),
  );
  if (lost)
    throw new RuleError(
      `The schema in the registry lacks the rule "${lost.name}" (${lost.type}).`,
      lost.name,
    );
}

/** Turns the keys or the values of records into bytes. `null` stays `null`: a tombstone. */
export class Serializer<T = unknown> {
  private readonly part: RecordPart;
  private readonly headerName: string;
  private readonly bindings = new LRUCache<string, Binding>({ max: MAX_CACHED_TOPICS });
  private readonly loads = new SingleFlight<Binding>();

  constructor(private readonly options: SerializerOptions & Typed<unknown, T>) {
    checkOptions(options);
    this.part = options.part ?? 'value';
    this.headerName = SCHEMA_ID_HEADERS[this.part];
  }

  /** With `idLocation: 'header'`, the header is added to `headers`; otherwise it is removed from them. */
  async serialize(topic: string, value: T | null | undefined, headers?: HeaderMap): Promise<Buffer | null> {
    if (value == null) return null;
    return this.encode(this.current(topic) ?? (await this.load(topic)), value, headers);
  }

  /** Takes the value in the form that `Codec.toJson` gives. */
  async serializeJson(topic: string, json: Json | undefined, headers?: HeaderMap): Promise<Buffer | null> {
    if (json == null) return null;
    const binding = this.current(topic) ?? (await this.load(topic));
    return this.encode(binding, binding.codec.fromJson(json), headers);
  }

  /** Registers or fetches the schema now, so that a problem shows at start-up and not with the first record. */
  async prepare(topic: string): Promise<Codec> {
    return (this.current(topic) ?? (await this.load(topic))).codec;
  }

  private encode(binding: Binding, value: unknown, headers: HeaderMap | undefined): Buffer | Promise<Buffer> {
    const { codec, prefix, header, write } = binding;
    if (header && !headers)
      throw new SerializationError("The schema's guid goes in a header, so pass the record's headers.");
    if (write)
      return write(value).then((payload) => this.named(Buffer.concat([prefix, payload]), header, headers));
    return this.named(codec.encode(value, prefix), header, headers);
  }

  private named(bytes: Buffer, header: Buffer | undefined, headers: HeaderMap | undefined): Buffer {
    if (!headers) return bytes;
    if (header) headers[this.headerName] = header;
    // One that came along from a consumed record would win over the prefix.
    else if (this.headerName in headers) delete headers[this.headerName];
    return bytes;
  }

  private current(topic: string): Binding | undefined {
    const binding = this.bindings.get(topic);
    return binding && (binding.expiresAt === Infinity || binding.expiresAt > Date.now())
      ? binding
      : undefined;
  }

  private load(topic: string): Promise<Binding> {
    return this.loads.run(topic, async () => {
      const binding = await this.bind(topic).catch((error: unknown) => {
        // The last known version is still a valid one, so an outage of the registry need not stop a producer.
        const known = this.bindings.get(topic);
        if (!known || !(error instanceof RegistryError && error.retriable)) throw error;
        return { ...known, expiresAt: this.nextRefresh() };
      });
      this.bindings.set(topic, binding);
      return binding;
    });
  }

  private async bind(topic: string): Promise<Binding> {
    const { options, part } = this;
    const { registry, schema, id, version, autoRegister = true, normalize } = options;
    const local = schema && (await sourceOf(schema, registry));
    if (local) requireReadable(local, { registered: false });
    const localCodec = local && compileSchema(local, options).codec(options.recordName);
    const recordName = localCodec?.recordName ?? options.recordName;
    if (!registry) {
      const stored = { source: local as SchemaSource, contract: { ...(schema as LocalSchema), id } };
      return this.binding({
        source: stored.source,
        recordName,
        stored,
        place: { topic, part, subject: `${topic}-${part}` },
      });
    }

    const subjectFor = (name: string | undefined) =>
      subjectOf(registry, { topic, part, recordName: name }, options);
    if (id !== undefined) {
      const contract = { ...(await registry.getSchemaById(id)), id };
      const source = await resolveReferences(registry, contract);
      // Only rules need to know the subject.
      const subject = hasRules(contract)
        ? await subjectFor(compileSchema(source, options).codec(recordName).recordName)
        : '';
      return this.binding({
        source,
        recordName,
        stored: { source, contract },
        place: { topic, part, subject },
      });
    }
    const subject = await subjectFor(recordName);
    const place = { topic, part, subject };
    if (local && version === undefined) {
      const contract = await publish({ registry, register: autoRegister, normalize }, subject, schema);
      // A nested message's index counts the map entries that the stored text spells out, which ours may not.
      const isNested = (localCodec?.messageIndexes?.length ?? 0) > 1;
      const source =
        isNested || hasRules(contract) ? await resolveReferences(registry, contract, subject) : local;
      return this.binding({
        source: isNested ? source : local,
        recordName,
        stored: { source, contract },
        place,
      });
    }
    const contract = await registry.getVersion(subject, version);
    const known = this.bindings.get(topic);
    const expiresAt = typeof version === 'number' ? Infinity : this.nextRefresh();
    // Its compiled rules and its keys are worth keeping.
    if (known?.id === contract.id && known.subject === subject) return { ...known, expiresAt };
    const source = await resolveReferences(registry, contract);
    return this.binding({ source, recordName, stored: { source, contract }, place }, expiresAt);
  }

  private binding(
    writing: Writing & { stored: { contract: { id?: number; guid?: string } } },
    expiresAt = Infinity,
  ): Binding {
    const { options } = this;
    const { contract } = writing.stored;
    const { id, guid } = contract;
    requireEncryptionKept(options.schema, contract);
    requireReadable(writing.source, { registered: true });
    const codec = compileSchema(writing.source, options).codec(writing.recordName);
    const write = hasRules(contract)
      ? loadRules().contractWriter({ ...writing, recordName: codec.recordName }, options)
      : undefined;
    const common = { id, subject: writing.place.subject, codec, write, expiresAt };
    if (options.idLocation !== 'header') {
      return {
        ...common,
        prefix: id === undefined ? NO_BYTES : writeFrame({ id }, codec.messageIndexes),
        header: undefined,
      };
    }
    if (!guid) throw new SerializationError("This registry has no guids, so idLocation cannot be 'header'.");
    return { ...common, prefix: NO_BYTES, header: writeFrame({ guid }, codec.messageIndexes) };
  }

  private nextRefresh(): number {
    return Date.now() + (this.options.registry?.latestTtlMs ?? 0);
  }
}
