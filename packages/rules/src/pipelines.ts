// The order in which a record meets its schema and its rules.
import { isDeepStrictEqual } from 'node:util';
import { compileSchema, messageOf, RuleError, SerializationError } from '@schemalog/codecs';
import type { Codec } from '@schemalog/codecs';
import { encryptsFields, stepsOf } from './contract';
import type { Contract, Direction, RuleList, RuleOverrides, Step } from './contract';
import { Draft } from './draft';
import type { Model } from './model/model';
import type { LeftOver } from './model/shape';
import { Sequence } from './run';
import type { Runtime } from './run';

export interface ClientRuntime extends Runtime {
  readonly ruleOverrides?: RuleOverrides;
}

/** The caller's codec, with and without its check against a JSON Schema. */
export interface Codecs {
  readonly checking: Codec;
  readonly lenient: Codec;
}

/** The rules that lead from one version to the next. They are those of the higher one. */
export interface Migration {
  readonly steps: readonly Step[];
  readonly from: Model;
  readonly target: Model;
}

/**
 * A version that is registered without rules inherits those of the one before, and they run again in every client.
 * They know nothing of what it changed, so they run on the lower version's side, and a reader crosses the rest.
 */
function inheritsMigration(lower: Model, higher: Model): boolean {
  const [before, rules = []] = [lower, higher].map(({ contract }) => contract.ruleSet?.migrationRules);
  if (lower.source.type !== higher.source.type || !isDeepStrictEqual(before, rules)) return false;
  const known = new Set(lower.values.fieldNames());
  const added = new Set(higher.values.fieldNames()?.filter((name) => !known.has(name)));
  // One rule may also be written for several steps. It then names a new field, or is code that we cannot read.
  return rules.every(
    ({ expr }) => expr?.split(/[^\p{L}\p{N}_$]+/u).some((word) => added.has(word)) === false,
  );
}

export function migrationBetween(lower: Model, higher: Model, steps: readonly Step[]): Migration {
  if (inheritsMigration(lower, higher)) return { steps, from: lower, target: lower };
  return steps[0]?.direction === 'UPGRADE'
    ? { steps, from: lower, target: higher }
    : { steps, from: higher, target: lower };
}

export function clientSteps(
  contract: Contract,
  list: RuleList,
  direction: Direction,
  overrides?: RuleOverrides,
): Step[] {
  return stepsOf(contract, list, direction, { places: ['CLIENT'], overrides });
}

/** Gives a value's payload. A JSON Schema judges the value as it is just before any field is encrypted. */
export function writerOf(model: Model, { checking, lenient }: Codecs, runtime: ClientRuntime) {
  const steps = (list: RuleList) => clientSteps(model.contract, list, 'WRITE', runtime.ruleOverrides);
  const domain = steps('domainRules');
  const sealing = domain.some(encryptsFields) ? domain.findIndex(encryptsFields) : domain.length;
  const open = new Sequence(domain.slice(0, sealing), model, runtime);
  const sealed = new Sequence([...domain.slice(sealing), ...steps('encodingRules')], model, runtime);
  const checksLater = open.transforms && checking.schemaType === 'JSON';
  return async (value: unknown): Promise<Buffer> => {
    const draft = new Draft(model, (checksLater ? lenient : checking).encode(value));
    if (open.steps.length > 0) await open.run(draft);
    if (checksLater) checking.encode(draft.value);
    if (sealed.steps.length > 0) await sealed.run(draft);
    return draft.payload;
  };
}

export interface Reading {
  readonly writer: Model;
  /** Given if its rules take the place of the writer's. */
  readonly reader?: Model;
  /** Only those with rules. */
  readonly migrations: readonly Migration[];
  /** Gives the caller's codecs, for a payload in the writer's schema or in the reader's. */
  readonly codecs: (of: 'writer' | 'reader') => Codecs;
}

/** Turns a payload of the writer's schema into one of the reader's. Only Avro's bytes differ. */
function resolver(writer: Model, reader: Model): (payload: Buffer) => Buffer {
  if (writer.source.type !== 'AVRO' || writer.source.text === reader.source.text) return (payload) => payload;
  // What could be read must be written again, such as a default that is no UUID.
  const compiled = compileSchema(reader.source, { validate: false });
  const resolving = compiled.reading(compileSchema(writer.source).codec());
  return (payload) => compiled.codec().encode(resolving.decode(payload));
}

/**
 * Crosses versions that have no rules as a reader would, so that a field which was renamed there keeps its value.
 * A value that cannot be resolved goes on by its names, and the last step tells whether it fits.
 */
function bridge(from: Model, to: Model): (draft: Draft) => Draft {
  const [{ type, text }, { source }] = [from.source, to];
  if (type === 'JSON' || type !== source.type || text === source.text) return (draft) => draft;
  let resolve: ((payload: Buffer) => Buffer) | undefined;
  return (draft) => {
    try {
      const resolved = new Draft(to, (resolve ??= resolver(from, to))(draft.payload));
      resolved.migrateTo(to, []);
      return resolved;
    } catch (error) {
      if (error instanceof SerializationError) return draft;
      throw error;
    }
  };
}

/** A key that no version knows is a rule's slip, and dropping it would leave a default in its field. */
function leftOverOf(models: readonly Model[]): LeftOver {
  const names = models.map(({ values }) => values.fieldNames());
  return names.every((some) => some !== undefined) ? [...new Set(names.flat())] : 'ignore';
}

/** Gives the payload in the reader's schema. */
function migrator(writer: Model, migrations: readonly Migration[], reader: Model, runtime: Runtime) {
  const leftOver = leftOverOf([writer, ...migrations.flatMap(({ from, target }) => [from, target])]);
  const moves = migrations.map(({ steps, from, target }, at) => ({
    approach: bridge(migrations[at - 1]?.target ?? writer, from),
    target,
    sequence: new Sequence(steps, target, runtime),
  }));
  const last = migrations.at(-1) as Migration;
  const arrive = bridge(last.target, reader);
  return async (draft: Draft): Promise<Buffer> => {
    // A payload that does not decode is no rule's fault.
    draft.migrateTo(draft.model, leftOver);
    for (const { approach, target, sequence } of moves) {
      draft = approach(draft);
      draft.migrateTo(target, leftOver);
      await sequence.run(draft);
      draft.followAliases();
    }
    try {
      draft = arrive(draft);
      draft.migrateTo(reader, leftOver);
      return draft.payload;
    } catch (error) {
      const { name } = (last.steps.at(-1) as Step).rule;
      throw new RuleError(
        `After the rule "${name}", the value does not fit the reader's version. ${messageOf(error)}`,
        name,
      );
    }
  };
}

/**
 * Decryption always follows the writer's rules, and comes before any migration. Confluent's clients follow the
 * reader's, which gives ciphertext as the value once a version drops a rule or a tag.
 */
export function readerOf({ writer, reader, migrations, codecs }: Reading, runtime: ClientRuntime) {
  const steps = ({ contract }: Model, list: RuleList) =>
    clientSteps(contract, list, 'READ', runtime.ruleOverrides);
  const written = steps(writer, 'domainRules');
  const sealing = written.findLastIndex(encryptsFields) + 1;
  const sealed = new Sequence(
    [...steps(writer, 'encodingRules'), ...written.slice(0, sealing)],
    writer,
    runtime,
  );
  const isDone = (step: Step) =>
    encryptsFields(step) || sealed.steps.some(({ rule }) => rule.name === step.rule.name);
  const rest = reader ? steps(reader, 'domainRules').filter((step) => !isDone(step)) : written.slice(sealing);
  const open = new Sequence(rest, reader ?? writer, runtime);
  const converts = reader && (migrations.length > 0 || rest.length > 0);
  const migrate = converts && migrations.length > 0 && migrator(writer, migrations, reader, runtime);
  const resolve = converts && !migrate && resolver(writer, reader);
  const { checking, lenient } = codecs(converts ? 'reader' : 'writer');

  async function read(payload: Buffer): Promise<unknown> {
    let draft = new Draft(writer, payload);
    // A rule may let ciphertext through, which no schema describes.
    const codec = sealed.steps.length === 0 || (await sealed.run(draft)) ? checking : lenient;
    if (migrate) draft = new Draft(reader, await migrate(draft));
    else if (resolve) draft = new Draft(reader, resolve(draft.payload));
    if (rest.length === 0) return codec.decode(draft.payload);
    // This comes first in any case, so that damage is not blamed on a rule.
    const value = codec.decode(draft.payload);
    const before = draft.payload;
    await open.run(draft);
    return draft.payload === before ? value : lenient.decode(draft.payload);
  }

  return { codec: checking, read };
}
