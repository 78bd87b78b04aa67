// A topic's records as rows: those that it holds when the reading starts, one partition after another.
import { fullName, mapTable } from '@schemalog/catalog';
import type { HiveType, Table } from '@schemalog/catalog';
import { Deserializer, isBadRecord, resolveReferences, SerializationError } from '@schemalog/client';
import type { DeserializerOptions, RegistryClient, RuleOptions, SchemaVersion } from '@schemalog/client';
import { ExactNumber, isHeldBy } from '@schemalog/codecs';
import { parseSchema } from '@schemalog/formats';
import { readTopic } from '@schemalog/kafka';
import type { KafkaConnection, StoredRecord } from '@schemalog/kafka';
import { rowAcceptor, withNulls } from '../conversion/accept';
import { tooManyDigits } from '../conversion/scalar-text';
import type { Column } from '../driver';
import { at, DataError, TableError } from '../errors';
import { epochOf } from '../scalars';
import { storageOf } from '../stored-table';
import type { Value } from '../values';
import { skipOrThrow } from './options';
import type { ReadOptions } from './options';

const REQUEST_TIMEOUT_MS = 30_000;
const BATCH_ROWS = 1000;
const LOCAL_TIME = /^(?:(\d{4}-\d\d-\d\d)T)?(\d\d:\d\d:\d\d)\.(\d{3}|\d{6}|\d{9})$/;

/** What is stored is read even if it breaks its JSON Schema, and some producers leave out Protobuf's indexes. */
const DECODING: DeserializerOptions = {
  validate: false,
  allowMissingIndexes: true,
  unions: 'tagged',
  jsonNames: 'declared',
  uniqueKeys: true,
};

const RECORD_FACTS = new Map<string, (record: StoredRecord, partition: number) => Value>([
  ['__key', ({ key }) => key && Buffer.from(key)],
  ['__partition', (_, partition) => partition],
  ['__offset', ({ offset }) => BigInt(offset)],
  ['__timestamp', ({ timestamp }) => BigInt(timestamp)],
]);

/** Avro's times of day and local timestamps are numbers to Hive. The client gives text, whose decimals tell the unit. */
function ticksOf(given: unknown): unknown {
  const [, day = '1970-01-01', clock, fraction] = (typeof given === 'string' && LOCAL_TIME.exec(given)) || [];
  if (fraction === undefined) return given;
  return BigInt(epochOf(`${day} ${clock}`).seconds) * 10n ** BigInt(fraction.length) + BigInt(fraction);
}

/** Protobuf's JSON has a field mask as one string, in camel case. */
function maskOf(given: unknown): unknown {
  if (typeof given !== 'string') return given;
  return {
    paths: given === '' ? [] : given.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).split(','),
  };
}

/** A record's number was not written with the column in mind, so none of its digits may be rounded away. */
function unrounded(kind: 'float' | 'double', given: unknown): unknown {
  const isNumber = typeof given === 'number' || typeof given === 'bigint' || given instanceof ExactNumber;
  if (isNumber && !isHeldBy(kind, given)) throw tooManyDigits(kind, String(given));
  return given;
}

export function reshape(type: HiveType): ((given: unknown) => unknown) | undefined {
  const { kind } = type;
  if (kind === 'float' || kind === 'double') return (given) => unrounded(kind, given);
  if (kind === 'int' || kind === 'bigint') return ticksOf;
  return type.kind === 'struct' && type.fields.length === 1 && type.fields[0]!.name === 'paths'
    ? maskOf
    : undefined;
}

/** Whether rules say how the subject's other versions are to be read as this one. */
async function readsByRules(registry: RegistryClient, { subject, ruleSet }: SchemaVersion): Promise<boolean> {
  if (ruleSet?.domainRules?.some(({ mode, type }) => mode !== 'WRITE' && type !== 'ENCRYPT')) return true;
  for await (const version of registry.listSchemas({ subjectPrefix: subject, deleted: true })) {
    if (version.subject === subject && version.ruleSet?.migrationRules?.length) return true;
  }
  return false;
}

/** Decodes by the table's own version where that can read a record, so that migrations, defaults and aliases apply. */
async function valueDecoder(
  registry: RegistryClient,
  cast: SchemaVersion | undefined,
  topic: string,
  options: RuleOptions,
) {
  const { ruleConfig, kms, ruleTypes, ruleActions, ruleOverrides } = options;
  const decoding = { ...DECODING, registry, ruleConfig, kms, ruleTypes, ruleActions, ruleOverrides };
  const migrating = cast &&
    (await readsByRules(registry, cast)) && {
      readerVersion: cast.version,
      subjectStrategy: () => cast.subject,
    };
  const first = new Deserializer({ ...decoding, ...migrating });
  const resolving =
    cast?.schemaType === 'AVRO' &&
    !migrating &&
    new Deserializer({ ...decoding, readerSchema: { ...cast, ruleSet: undefined } });

  return async ({ value: bytes, headers }: StoredRecord): Promise<unknown> => {
    if (bytes === null) return {};
    const { value, codec, frame } = await first.decode(topic, bytes, headers);
    if (codec.schemaType === 'PROTOBUF') return codec.toJson(value);
    if (!resolving || frame?.id === cast.id) return value ?? {};
    try {
      return (await resolving.deserialize(topic, bytes, headers)) ?? {};
    } catch (error) {
      if (!(error instanceof SerializationError)) throw error;
      return value ?? {};
    }
  };
}

/** With the types that the table's version maps to, which also tell the strings that hold JSON. */
async function asCast(
  registry: RegistryClient,
  cast: SchemaVersion,
  message: string | undefined,
  columns: readonly Column[],
): Promise<Column[]> {
  const parsed = parseSchema(await resolveReferences(registry, cast), { strict: false });
  const types = new Map(mapTable(parsed, message).fields.map(({ name, type }) => [name, type]));
  return columns.map(({ name, type }) => ({ name, type: types.get(name) ?? type }));
}

export function topicOf(
  table: Table,
  kafka: Partial<KafkaConnection> = {},
): { topic: string; connection: KafkaConnection } {
  const { parameters } = storageOf(table, table);
  const required = (name: string): string => {
    const value = parameters.get(name);
    if (value) return value;
    throw new TableError(`${fullName(table)} needs the table property ${name}.`);
  };
  const brokers =
    kafka.brokers ??
    required('kafka.bootstrap.servers')
      .split(',')
      .map((broker) => broker.trim());
  const defaults = { clientId: 'schemalog-tables', timeouts: { requestMs: REQUEST_TIMEOUT_MS } };
  return { topic: required('kafka.topic'), connection: { ...defaults, ...kafka, brokers } };
}

export async function* topicRows(
  registry: RegistryClient,
  table: Table,
  selected: readonly Column[],
  options: ReadOptions,
): AsyncGenerator<Value[][]> {
  const { topic, connection } = topicOf(table, options.kafka);
  const facts = selected.map(({ name }) => RECORD_FACTS.get(name));
  const [{ schema }, needsValues] = [table, facts.includes(undefined)];
  const cast =
    needsValues && schema && !schema.owned
      ? await registry.getVersion(schema.subject, schema.version)
      : undefined;
  const decode = needsValues ? await valueDecoder(registry, cast, topic, options) : undefined;
  const columns =
    cast && cast.schemaType !== 'AVRO' ? await asCast(registry, cast, schema?.message, selected) : selected;
  const accept = rowAcceptor(columns, { lenient: true, reshape });
  const placeOf = (partition: number, offset: number) => ({
    file: `topic ${topic}, partition ${partition}, offset ${offset}`,
  });

  async function rowOf(record: StoredRecord, partition: number): Promise<Value[] | undefined> {
    try {
      const row = withNulls(accept(decode ? await decode(record) : {}));
      facts.forEach((fact, index) => fact && (row[index] = fact(record, partition)));
      return row;
    } catch (error) {
      const fault = isBadRecord(error)
        ? new DataError(error.message.replace(/\.$/, ''), {}, { cause: error })
        : error;
      skipOrThrow(options, at(placeOf(partition, record.offset), fault));
      return undefined;
    }
  }

  for await (const { partition, batches } of readTopic(connection, topic)) {
    let rows: Value[][] = [];
    for (const { baseOffset, unreadable, records } of batches) {
      if (unreadable)
        skipOrThrow(
          options,
          new DataError(`the batch cannot be read: ${unreadable}`, placeOf(partition, baseOffset)),
        );
      for (const record of records) {
        const row = await rowOf(record, partition);
        if (!row || rows.push(row) < BATCH_ROWS) continue;
        yield rows;
        rows = [];
      }
    }
    yield rows;
  }
}
