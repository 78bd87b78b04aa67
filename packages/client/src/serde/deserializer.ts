import { LRUCache } from 'lru-cache';
import type { RegistryClient } from '../api/client';
import type { SchemaInput } from '../api/types';
import { AnswerCache, SingleFlight } from '../cache';
import type { Codec, CodecOptions, CompiledSchema } from '@schemalog/codecs';
import { compileSchema } from '@schemalog/codecs';
import { contextOf, qualify } from '../contexts';
import { SerializationError } from '../errors';
import { Declarations, type DeclarationOptions } from './declarations';
import { readFrame } from './frame';
import type { Frame, RecordHeaders, RecordPart } from './frame';
import { sourceOf } from './local-schema';
import { hasRules, loadRules } from './load-rules';
import type { LocalSchema } from './local-schema';
import type { ContractReader } from './rules';
import type { ReaderVersion, RuleOptions } from './rules/options';
import { associatedSubjects } from './subjects';
import type { SubjectOptions } from './subjects';
import type { Typed } from './typed-schema';

const MAX_CACHED_WRITERS = 1000;
const MAX_ASSOCIATION_BYTES = 2 ** 20;

export interface DeserializerOptions extends CodecOptions, RuleOptions, SubjectOptions, DeclarationOptions {
  readonly registry?: RegistryClient;
  /** `value` if absent. */
  readonly part?: RecordPart;
  /** Without a registry: the schema that the records were written with. */
  readonly schema?: LocalSchema;
  /** Without a registry: the id that records must name, or `any`. If absent, they are bare payloads. */
  readonly id?: number | 'any';
  /** Which Protobuf message a bare payload holds. With a `readerSchema`, a record of another is refused. */
  readonly recordName?: string;
  /** Values take this schema's shape, whichever one they were written with. */
  readonly readerSchema?: LocalSchema;
  /** Values take the shape of this version of the subject, by way of the migration rules between. */
  readonly readerVersion?: ReaderVersion;
  /** See `FrameOptions`. */
  readonly allowMissingIndexes?: boolean;
}

export interface Decoded<T = unknown> {
  readonly value: T;
  /** Absent for a bare payload. */
  readonly frame: Frame | undefined;
  /** The writer's schema. */
  readonly schema: SchemaInput;
  /** `codec.toJson(value)` gives the value as JSON. */
  readonly codec: Codec;
}

interface Writer {
  readonly topic: string;
  readonly name: number | string | undefined;
  readonly schema: SchemaInput;
  readonly compiled: CompiledSchema;
  readonly reader: CompiledSchema | undefined;
  /** For each of the writer's codecs, the reader's. */
  readonly resolved: Map<Codec, Codec>;
  /** Present if there are rules, or a `readerVersion`. */
  readonly contract: ContractReader | undefined;
}

interface Fetched {
  readonly schema: SchemaInput;
  /** That of its references. */
  readonly context: string;
  readonly registration: () => Registration | Promise<Registration>;
}

type Registration = { readonly id: number; readonly context: string } | undefined;

function checkOptions(options: DeserializerOptions): void {
  const { registry, schema, readerSchema, readerVersion: version, application } = options;
  if (application !== undefined && !(registry && application))
    throw new SerializationError('An application needs a name, and a registry to declare itself to.');
  if (!registry && !schema) throw new SerializationError('A deserializer needs a registry or a schema.');
  if (version === undefined) return;
  if (!registry || readerSchema)
    throw new SerializationError('A readerVersion needs a registry, and no readerSchema.');
  const isValid =
    typeof version === 'object'
      ? Object.keys(version?.metadata ?? {}).length > 0
      : version === 'latest' || (Number.isInteger(version) && version > 0);
  if (isValid) return;
  throw new SerializationError(
    "A readerVersion is 'latest', a version's number, or { metadata: { name: 'value' } }.",
  );
}

/** Turns the keys or the values of records back into values, in any format. `null` stays `null`. */
export class Deserializer<T = unknown> {
  private readonly part: RecordPart;
  private readonly bare: boolean;
  private readonly writers = new LRUCache<string, Writer>({ max: MAX_CACHED_WRITERS });
  private readonly loads = new SingleFlight<Writer>();
  private readonly associations = new AnswerCache(MAX_ASSOCIATION_BYTES);
  /** Neighbouring records nearly always share a schema. */
  private recent: Writer | undefined;
  private readonly declarations: Declarations | undefined;

  constructor(private readonly options: DeserializerOptions & Typed<T, unknown>) {
    checkOptions(options);
    this.part = options.part ?? 'value';
    this.bare = !options.registry && options.id === undefined;
    const { registry, application } = options;
    if (registry && application)
      this.declarations = new Declarations(registry, application, this.part, options);
  }

  async deserialize(
    topic: string,
    bytes: Buffer | null | undefined,
    headers?: RecordHeaders,
  ): Promise<T | null> {
    if (bytes == null) return null;
    const frame = this.frameOf(bytes, headers);
    const writer = this.known(topic, frame) ?? (await this.meet(topic, frame, bytes, headers));
    if (writer.contract) return (await this.readUnder(writer.contract, writer, bytes, headers, frame)).value;
    return this.read(writer, bytes, headers, frame).value;
  }

  /** Like `deserialize`, and also tells how the record was written. */
  async decode(topic: string, bytes: Buffer, headers?: RecordHeaders): Promise<Decoded<T>> {
    const frame = this.frameOf(bytes, headers);
    const writer = this.known(topic, frame) ?? (await this.meet(topic, frame, bytes, headers));
    if (writer.contract) return this.readUnder(writer.contract, writer, bytes, headers, frame);
    return this.read(writer, bytes, headers, frame);
  }

  private frameOf(bytes: Buffer, headers: RecordHeaders | undefined): Frame | undefined {
    if (!Buffer.isBuffer(bytes)) throw new SerializationError(`The ${this.part} to decode must be a Buffer.`);
    return this.bare ? undefined : readFrame(bytes, { part: this.part, headers });
  }

  private withIndexes(bytes: Buffer, headers: RecordHeaders | undefined): Frame {
    const { allowMissingIndexes } = this.options;
    return readFrame(bytes, { part: this.part, headers, schemaType: 'PROTOBUF', allowMissingIndexes });
  }

  private read(
    writer: Writer,
    bytes: Buffer,
    headers: RecordHeaders | undefined,
    frame: Frame | undefined,
  ): Decoded<T> {
    const { schema, compiled, reader, resolved } = writer;
    if (frame && compiled.schemaType === 'PROTOBUF') frame = this.withIndexes(bytes, headers);
    const written = compiled.codec(frame ? frame.messageIndexes : this.options.recordName);
    let codec = reader ? resolved.get(written) : written;
    if (!codec) resolved.set(written, (codec = reader?.reading(this.wanted(written, reader)) ?? written));
    return { value: codec.decode(bytes, frame?.payloadStart) as T, frame, schema, codec };
  }

  /** Apart from `read`, so that records without rules pay for no promise. */
  private async readUnder(
    contract: ContractReader,
    { schema, compiled, reader }: Writer,
    bytes: Buffer,
    headers: RecordHeaders | undefined,
    frame: Frame | undefined,
  ): Promise<Decoded<T>> {
    if (frame && compiled.schemaType === 'PROTOBUF') frame = this.withIndexes(bytes, headers);
    const { codec, read } = await contract.planFor(
      this.wanted(compiled.codec(frame ? frame.messageIndexes : this.options.recordName), reader),
    );
    return { value: (await read(bytes.subarray(frame?.payloadStart))) as T, frame, schema, codec };
  }

  /** A value of another message would not have the shape that the reader was promised. */
  private wanted(written: Codec, reader: CompiledSchema | undefined): Codec {
    const { recordName } = this.options;
    if (reader?.schemaType !== 'PROTOBUF' || recordName === undefined) return written;
    const own = reader.codec(recordName);
    if (reader.reading(written) === own) return written;
    throw new SerializationError(
      `The ${this.part} is a ${written.recordName}, but the reader takes only a ${own.recordName}.`,
    );
  }

  private known(topic: string, frame: Frame | undefined): Writer | undefined {
    const name = frame?.id ?? frame?.guid;
    const { recent } = this;
    if (recent && recent.name === name && recent.topic === topic) return recent;
    return (this.recent = this.writers.get(`${name} ${topic}`));
  }

  /** For the first record of a topic with this schema. */
  private async meet(topic: string, frame: Frame | undefined, bytes: Buffer, headers?: RecordHeaders) {
    const writer = await this.load(topic, frame);
    if (this.declarations) {
      const { compiled } = writer;
      const indexes =
        compiled.schemaType === 'PROTOBUF' ? this.withIndexes(bytes, headers).messageIndexes : undefined;
      this.declarations.start(topic, compiled.codec(indexes).recordName);
    }
    return writer;
  }

  private load(topic: string, frame: Frame | undefined): Promise<Writer> {
    const { options, part } = this;
    const { registry, readerSchema, readerVersion } = options;
    const name = frame?.id ?? frame?.guid;
    return this.loads.run(`${name} ${topic}`, async () => {
      const fetched = registry && frame && (await this.fetch(registry, topic, frame));
      const schema = fetched?.schema ?? this.local(frame);
      const source = await sourceOf(schema, registry, fetched && `:${fetched.context}:`);
      const compiled = compileSchema(source, options);
      const wanted = readerSchema && {
        source: await sourceOf(readerSchema, registry),
        contract: readerSchema,
      };
      const reader = wanted && compileSchema(wanted.source, options);
      if (reader && reader.schemaType !== compiled.schemaType) {
        throw new SerializationError(
          `The ${part} is ${compiled.schemaType}, but the reader's schema is ${reader.schemaType}.`,
        );
      }
      let contract;
      if (readerVersion !== undefined || hasRules(schema) || hasRules(readerSchema ?? {})) {
        const written = { source, contract: schema, topic, part, registered: await fetched?.registration() };
        contract = new (loadRules().ContractReader)(written, wanted, options);
      }
      const writer = { topic, name, schema, compiled, reader, resolved: new Map(), contract };
      this.writers.set(`${name} ${topic}`, writer);
      return writer;
    });
  }

  private async fetch(registry: RegistryClient, topic: string, { id, guid }: Frame): Promise<Fetched> {
    if (guid === undefined) {
      const schema = await registry.getSchemaById(id, { subject: await this.scopeOf(registry, topic) });
      const context = schema.subject === undefined ? registry.context : contextOf(schema.subject);
      return { schema, context, registration: () => ({ id, context }) };
    }
    const schema = await registry.getSchemaByGuid(guid);
    // A guid belongs to no context, but its references and its subjects do.
    const registration = async () => {
      const holders = await registry.listIdsOfGuid(guid);
      const context =
        holders.length > 1
          ? contextOf(qualify((await this.scopeOf(registry, topic)) ?? '', registry.context))
          : '';
      return holders.find((holder) => holder.context === context) ?? holders[0];
    };
    const holder = schema.references.length === 0 ? undefined : await registration();
    return {
      schema,
      context: holder?.context ?? registry.context,
      registration: () => holder ?? registration(),
    };
  }

  /** As in Confluent's clients, the topic's subject lets the registry find an id that lives in another context. */
  private async scopeOf(registry: RegistryClient, topic: string): Promise<string | undefined> {
    if (registry.context !== '.' || !topic) return undefined;
    const { subjectStrategy = 'associated', clusterId } = this.options;
    const ask = () => associatedSubjects(registry, { topic, part: this.part }, clusterId);
    const associated =
      subjectStrategy === 'associated'
        ? await this.associations.get(topic, { hitMs: registry.latestTtlMs, missMs: 0 }, ask)
        : [];
    const [subject = `${topic}-${this.part}`] = associated.length === 1 ? associated : [];
    return contextOf(subject) === '.' ? subject : `:${contextOf(subject)}:`;
  }

  private local(frame: Frame | undefined): LocalSchema {
    const { id, schema } = this.options;
    if (frame && id !== 'any' && frame.id !== id) {
      throw new SerializationError(
        `The ${this.part} names the schema ${frame.id ?? frame.guid}, but the local one is ${id}.`,
      );
    }
    return schema as LocalSchema;
  }
}
