// Finds what reading one schema's records takes: their subject, the reader's version, and the versions between.
import { compileSchema } from '@schemalog/codecs';
import type { Codec } from '@schemalog/codecs';
import type { SchemaSource } from '@schemalog/formats';
import { clientSteps, migrationBetween, Model, readerOf } from '@schemalog/rules';
import type { Contract, Migration } from '@schemalog/rules';
import type { RegistryClient } from '../../api/client';
import type { SchemaVersion, SubjectVersion } from '../../api/types';
import { SingleFlight } from '../../cache';
import { qualify } from '../../contexts';
import { orUndefined, RegistryError, SerializationError } from '../../errors';
import { resolveReferences } from '../../references';
import type { RecordPart } from '../frame';
import { associatedSubjects, subjectName } from '../subjects';
import type { SubjectOptions } from '../subjects';
import { codecsOf, runtimeOf } from './runtime';
import type { Options } from './runtime';
import type { ReaderVersion } from './options';

const MAX_TRIED_SUBJECTS = 20;
const MAX_MIGRATED_VERSIONS = 1000;

export interface Versioned {
  readonly source: SchemaSource;
  readonly contract: Contract;
}

export interface Written extends Versioned {
  readonly topic: string;
  readonly part: RecordPart;
  /** Absent without a registry. */
  readonly registered?: { readonly id: number; readonly context: string };
}

interface Plan {
  readonly codec: Codec;
  readonly read: (payload: Buffer) => Promise<unknown>;
  readonly readerId: number | undefined;
  readonly expiresAt: number;
}

type ReaderOptions = Options &
  SubjectOptions & { readonly readerVersion?: ReaderVersion; readonly recordName?: string };

export class ContractReader {
  /** By the writer's codec: each message of a Protobuf file has its own. */
  private readonly plans = new Map<Codec, Plan>();
  private readonly loads = new SingleFlight<Plan>();

  constructor(
    private readonly written: Written,
    private readonly readerSchema: Versioned | undefined,
    private readonly options: ReaderOptions,
  ) {}

  planFor(codec: Codec): Plan | Promise<Plan> {
    const known = this.plans.get(codec);
    if (known && (known.expiresAt === Infinity || known.expiresAt > Date.now())) return known;
    return this.loads.run(codec.recordName ?? '', async () => {
      const plan = await this.plan(codec.recordName, known).catch((error: unknown) => {
        if (!known || !(error instanceof RegistryError && error.retriable)) throw error;
        return known;
      });
      const { readerVersion, registry } = this.options;
      const follows = registry && readerVersion !== undefined && typeof readerVersion !== 'number';
      this.plans.set(codec, { ...plan, expiresAt: follows ? Date.now() + registry.latestTtlMs : Infinity });
      return plan;
    });
  }

  private async plan(recordName: string | undefined, known: Plan | undefined): Promise<Plan> {
    const { written, options } = this;
    const { registry, readerVersion } = options;
    const { subjects, holders } = await this.place(recordName);
    const [subject = '', ...others] = new Set(subjects);
    const writer = new Model(written.source, written.contract, recordName);
    let reader =
      this.readerSchema && new Model(this.readerSchema.source, this.readerSchema.contract, recordName);
    let migrations: Migration[] = [];
    let readerId: number | undefined;
    if (registry && readerVersion !== undefined) {
      const target = await (typeof readerVersion === 'object'
        ? registry.getVersionWithMetadata(subject, readerVersion.metadata)
        : registry.getVersion(subject, readerVersion));
      if (known && known.readerId === target.id) return known;
      readerId = target.id;
      const from = holders.find((holder) => holder.subject === target.subject)?.version;
      migrations =
        target.id === written.registered?.id ? [] : await this.migrations(registry, from, target, recordName);
      reader = migrations[0]
        ? await this.modelOf(registry, target, recordName)
        : new Model(await resolveReferences(registry, target), target, recordName);
    }
    if (reader && migrations.length === 0 && reader.source.type !== written.source.type) {
      throw new SerializationError(
        `The ${written.part} is ${written.source.type}, but the reader's schema is ${reader.source.type}.`,
      );
    }
    const codecs = (of: 'writer' | 'reader') =>
      codecsOf(options, (compile) => {
        if (reader && of === 'reader') return compile(reader.source).codec(reader.recordName);
        const codec = compile(written.source).codec(recordName);
        return reader ? compile(reader.source).reading(codec) : codec;
      });
    const place = { topic: written.topic, part: written.part, subject };
    const runtime = runtimeOf(options, place, others.slice(0, MAX_TRIED_SUBJECTS));
    // A program's own schema without rules gives the shape, and does not switch the writer's rules off.
    const ruling = readerId !== undefined || reader?.contract.ruleSet ? reader : undefined;
    return { ...readerOf({ writer, reader: ruling, migrations, codecs }, runtime), readerId, expiresAt: 0 };
  }

  /**
   * The subjects that the writer may have used, the likeliest first. Without a strategy, that is one that holds
   * the schema. The topic's own counts even if it does not, as it may be an alias.
   */
  private async place(
    recordName: string | undefined,
  ): Promise<{ subjects: string[]; holders: SubjectVersion[] }> {
    const { registry, subjectStrategy = 'associated', clusterId } = this.options;
    const { topic, part, registered } = this.written;
    if (!registry || !registered) return { subjects: [`${topic}-${part}`], holders: [] };
    const { id, context } = registered;
    const holders =
      (await orUndefined(registry.listVersionsOfId(id, { subject: `:${context}:`, deleted: true }))) ?? [];
    const holding = holders.map(({ subject }) => subject);
    const parts = { topic, part, recordName };
    const own = qualify(subjectName(subjectStrategy, parts), context);
    if (subjectStrategy !== 'associated') return { subjects: [own, ...holding], holders };
    const associated = await associatedSubjects(registry, parts, clusterId);
    const likely = [...associated, own, `${topic}-${recordName}`, `${recordName}`].map((name) =>
      qualify(name, context),
    );
    const held = likely.filter((name) => holding.includes(name));
    const only = holding.length === 1 || !topic ? holding : [];
    return { subjects: [...held, ...only, ...likely.slice(0, 1), ...holding], holders };
  }

  /** A step's rules are on its higher version. */
  private async migrations(
    registry: RegistryClient,
    from: number | undefined,
    target: SchemaVersion,
    recordName: string | undefined,
  ) {
    const { subject, version: to } = target;
    const [low, high] = from === undefined ? [0, Infinity] : [Math.min(from, to), Math.max(from, to)];
    const direction = (from ?? 0) < to ? 'UPGRADE' : 'DOWNGRADE';
    const numbers = (await registry.listVersions(subject, { deleted: true })).filter(
      (number) => number >= low && number <= high,
    );
    if (numbers.length > MAX_MIGRATED_VERSIONS) {
      throw new SerializationError(
        `More than ${MAX_MIGRATED_VERSIONS} versions of ${subject} lie between writer and reader.`,
      );
    }
    const migrations: Migration[] = [];
    let lower: SchemaVersion | undefined;
    for (const number of numbers) {
      const higher = await registry.getVersion(subject, number, { deleted: true });
      const steps = clientSteps(higher, 'migrationRules', direction, this.options.ruleOverrides);
      if (lower && steps.length > 0) {
        const below = await this.modelOf(registry, lower, recordName);
        migrations.push(migrationBetween(below, await this.modelOf(registry, higher, recordName), steps));
      }
      lower = higher;
    }
    if (migrations.length > 0 && numbers.length !== high - low + 1) {
      const why =
        from === undefined
          ? "the record's schema is not a version of it"
          : 'a version between was deleted permanently';
      throw new SerializationError(`The record cannot be migrated to version ${to} of ${subject}: ${why}.`);
    }
    return direction === 'UPGRADE' ? migrations : migrations.reverse();
  }

  /** A migration may rename a Protobuf message. It is then the one that the caller names, or the first. */
  private async modelOf(
    registry: RegistryClient,
    version: SchemaVersion,
    written: string | undefined,
  ): Promise<Model> {
    const source = await resolveReferences(registry, version);
    if (source.type !== 'PROTOBUF') return new Model(source, version);
    const compiled = compileSchema(source, this.options);
    for (const name of [written, this.options.recordName]) {
      try {
        if (name !== undefined) return new Model(source, version, compiled.codec(name).recordName);
      } catch {
        // It has no message of this name.
      }
    }
    return new Model(source, version, compiled.codec().recordName);
  }
}
