import { readFrame, RuleError, SerializationError, subjectName } from '@schemalog/client';
import type { Codec, RecordPart, RegistryClient } from '@schemalog/client';
import type { NewRecord } from '@schemalog/kafka';
import { PlaintextError } from '@schemalog/rules';
import { cut } from '@schemalog/codecs';
import { Schemas } from './schemas';
import type { Association, KnownSchema, LookupResult, Lookups, SchemaName } from './schemas';

const MAX_MESSAGE_CHARS = 400;

const NO_ASSOCIATION: Association = { subjects: [] };

export const STRATEGIES = ['associated', 'topic', 'record', 'topic-record'] as const;
export type Strategy = (typeof STRATEGIES)[number];

export interface CheckRules {
  readonly valueStrategy: Strategy;
  /** Keys are checked only if this is set. */
  readonly keyStrategy?: Strategy;
  /** Whether the payload must also decode under its schema, and keep its contract. */
  readonly decode?: boolean;
  /** Types of rules that are left to producers. */
  readonly skipRules?: readonly string[];
  /** The Kafka cluster whose associations count. Any, if absent. */
  readonly clusterId?: string;
}

export type Reason =
  | 'no-schema-id'
  | 'unknown-schema'
  | 'wrong-subject'
  | 'bad-payload'
  | 'broken-rule'
  | 'not-encrypted'
  | 'unreadable-batch';

export interface Fault {
  readonly reason: Reason;
  readonly message: string;
  /** With `wrong-subject`: the one that should have held the schema. */
  readonly subject?: string;
}

/** A key or a value, with what it is checked against. */
interface Item {
  readonly topic: string;
  readonly part: RecordPart;
  readonly strategy: Strategy;
  readonly bytes: Buffer;
  readonly headers: NewRecord['headers'];
}

type Finding = Fault | undefined | Promise<Fault | undefined>;

export function fault(reason: Reason, message: string, subject?: string): Fault {
  return {
    reason,
    message: cut(message, MAX_MESSAGE_CHARS),
    subject,
  };
}

/** Anything but a `SerializationError` is not the record's doing, and is thrown on. */
function blame(error: unknown, reason: Reason, lead = ''): Fault {
  if (error instanceof SerializationError) return fault(reason, lead + error.message);
  throw error;
}

function blamePayload(error: unknown, { id }: KnownSchema, { part }: Item): Fault {
  if (!(error instanceof RuleError))
    return blame(error, 'bad-payload', `The ${part} does not fit schema ${id}. `);
  const reason = error instanceof PlaintextError ? 'not-encrypted' : 'broken-rule';
  return blame(error, reason, `The ${part} breaks the contract of schema ${id}. `);
}

function namesRecord(strategy: Strategy | undefined): boolean {
  return strategy === 'record' || strategy === 'topic-record';
}

function payloadOf(
  { content }: KnownSchema,
  { bytes, part, headers }: Item,
): { codec: Codec; start: number } {
  const { compiled } = content!;
  const { schemaType } = compiled;
  const frame = readFrame(bytes, { part, headers, schemaType, allowMissingIndexes: true });
  return { codec: compiled.codec(frame.messageIndexes), start: frame.payloadStart };
}

/** The one check that both the gate and the scan apply. It throws if the registry cannot say. */
export class RecordChecker {
  private readonly schemas: Schemas;

  constructor(
    registry: RegistryClient,
    readonly rules: CheckRules,
    onLookup?: (result: LookupResult) => void,
  ) {
    const { valueStrategy, keyStrategy, decode = false, clusterId } = rules;
    const withText = decode || namesRecord(valueStrategy) || namesRecord(keyStrategy);
    this.schemas = new Schemas(registry, { withText, clusterId, onLookup });
  }

  /** Answers without a promise when it can: most records name a schema that is cached. */
  check(topic: string, { key, value, headers }: NewRecord, lookups: Lookups): Finding {
    // Whatever its key, or a bad key could never be deleted.
    if (value === null) return undefined;
    const { valueStrategy, keyStrategy } = this.rules;
    const inValue = this.checkItem(
      { topic, part: 'value', strategy: valueStrategy, bytes: value, headers },
      lookups,
    );
    if (!keyStrategy || key === null) return inValue;
    const inKey = () =>
      this.checkItem({ topic, part: 'key', strategy: keyStrategy, bytes: key, headers }, lookups);
    return inValue instanceof Promise ? inValue.then((found) => found ?? inKey()) : (inValue ?? inKey());
  }

  /** Whether it is known that whatever follows this id passes. False only means that `check` must tell. */
  passesById(topic: string, part: RecordPart, id: number): boolean {
    const strategy = part === 'key' ? this.rules.keyStrategy : this.rules.valueStrategy;
    if (!strategy || this.rules.decode) return false;
    const association = this.cachedAssociation(strategy, topic, part);
    const known = association && this.schemas.cached(id, association.context);
    if (!association || !known?.subjects.size) return false;
    if (association.subjects.length > 0)
      return association.subjects.some((subject) => known.subjects.has(subject));
    if (!namesRecord(strategy)) return known.subjects.has(`${topic}-${part}`);
    // A Protobuf record chooses its message, and so its subject, after the id.
    const { compiled } = known.content!;
    const recordName = compiled.schemaType === 'PROTOBUF' ? undefined : compiled.codec().recordName;
    return Boolean(recordName) && known.subjects.has(subjectName(strategy, { topic, part, recordName }));
  }

  private cachedAssociation(strategy: Strategy, topic: string, part: RecordPart): Association | undefined {
    return strategy === 'associated' ? this.schemas.cachedAssociation(topic, part) : NO_ASSOCIATION;
  }

  private checkItem(item: Item, lookups: Lookups): Finding {
    let name: SchemaName;
    try {
      const frame = readFrame(item.bytes, item);
      name = frame.id ?? frame.guid;
    } catch (error) {
      return blame(error, 'no-schema-id');
    }
    const association = this.cachedAssociation(item.strategy, item.topic, item.part);
    const cached = association && this.schemas.cached(name, association.context);
    const found = cached && this.judgeSubject(cached, association, item);
    if (!cached || found?.reason === 'wrong-subject') return this.checkAfresh(name, item, lookups);
    return found ?? this.judgePayload(cached, item);
  }

  private async checkAfresh(name: SchemaName, item: Item, lookups: Lookups): Promise<Fault | undefined> {
    const { strategy, topic, part } = item;
    const association =
      strategy === 'associated'
        ? await this.schemas.currentAssociation(topic, part, lookups)
        : NO_ASSOCIATION;
    const known = await this.schemas.current(name, association.context, lookups);
    if (!known) return fault('unknown-schema', `The ${part} names schema ${name}, which is not registered.`);
    const found = this.judgeSubject(known, association, item);
    if (found) {
      if (found.subject === undefined) return found;
      const target = await this.schemas.aliasTarget(found.subject, lookups);
      if (target === undefined || !known.subjects.has(target)) return found;
      known.subjects.add(found.subject);
    }
    return this.judgePayload(known, item);
  }

  private judgeSubject(known: KnownSchema, { subjects }: Association, item: Item): Fault | undefined {
    const { topic, part, strategy } = item;
    const wrongSubject = (why: string, subject?: string) =>
      fault('wrong-subject', `The ${part} names schema ${known.id}, which ${why}.`, subject);
    if (known.subjects.size === 0) return wrongSubject('has been deleted');
    try {
      const recordName = namesRecord(strategy) ? payloadOf(known, item).codec.recordName : undefined;
      if (namesRecord(strategy) && !recordName)
        return wrongSubject(`has no name for the ${strategy} strategy`);
      const wanted = subjects.length > 0 ? subjects : [subjectName(strategy, { topic, part, recordName })];
      if (wanted.some((subject) => known.subjects.has(subject))) return undefined;
      return wrongSubject(`is not a version of subject ${wanted.join(' or ')}`, wanted[0]);
    } catch (error) {
      return blamePayload(error, known, item);
    }
  }

  private judgePayload(known: KnownSchema, item: Item): Finding {
    const { decode, skipRules = [] } = this.rules;
    if (!decode) return undefined;
    try {
      const { codec, start } = payloadOf(known, item);
      const inspector = known.content!.inspectorOf(codec, skipRules);
      if (!inspector) codec.decode(item.bytes, start);
      return inspector?.inspect(item.bytes.subarray(start)).then(
        () => undefined,
        (error: unknown) => blamePayload(error, known, item),
      );
    } catch (error) {
      return blamePayload(error, known, item);
    }
  }
}
