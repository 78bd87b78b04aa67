import { isDeepStrictEqual } from 'node:util';
import { type Command, contextOf, Failure, type RegistryState } from '@schemalog/core';
import type { FetchedBatch, RecordHeader, StoredRecord } from '@schemalog/kafka';
import { Replica } from '@schemalog/node';
import type { BrokerModel } from './broker-model';
import { describeState } from './operations';
import type { SimulatedNode } from './simulated-cluster';
import { newState } from './registry';

const OPERATION_HEADER = 'simulation.operation';

/** A history may quote a row's time, which is unknown to a command decided in the same group as that row. */
const HISTORY_TIMES = /,"at":\d+/g;

/** The fields that Confluent knows in the keys that these operations write. */
const CONFLUENT_KEYS = new Map([
  ['CONFIG', ['keytype', 'subject', 'magic']],
  ['CONTEXT', ['keytype', 'tenant', 'context', 'magic']],
  ['NOOP', ['keytype', 'subject', 'magic']],
  ['SCHEMA', ['keytype', 'subject', 'version', 'magic']],
  ['DELETE_SUBJECT', ['keytype', 'subject', 'magic']],
]);

export type ViolationKind =
  // One id, one schema, forever.
  | 'idReused'
  | 'wrongSchemaServed'
  // An acknowledged write is in the log, once, as it was answered.
  | 'writeLost'
  | 'writeDoubled'
  | 'wrongAnswer'
  | 'decidedOnOldState'
  // State is a pure function of the log.
  | 'stateDiverged'
  | 'compactionChangedState'
  // A read sees every write acknowledged before it began.
  | 'staleRead'
  // Confluent can take the topic back.
  | 'unreadableToConfluent'
  // Loss is never silent.
  | 'silentLoss'
  | 'falseAlarm'
  // The cluster heals, and nothing in it throws.
  | 'noProgress'
  | 'unexpectedError';

export interface Violation {
  readonly kind: ViolationKind;
  readonly atMs: number;
  readonly detail: string;
}

export interface Operation {
  readonly number: number;
  readonly command: Command<unknown>;
  readonly headers: RecordHeader[];
  /** The reply that goes with its records, once they are in the log. */
  landed?: { reply: unknown };
  /** The client has been told that it changed nothing. */
  deniedEffect?: boolean;
}

/** Keeps the uncompacted history on the side, and judges every batch, answer and read by it. */
export class Checker {
  readonly violations: Violation[] = [];
  readonly ownKinds = new Set<string>();
  private reference = newState();
  private stateAt = new Map([[0, describeState(this.reference)]]);
  /** By context and id. */
  private readonly schemaById = new Map<string, string>();
  private losses = 0;
  private judging = true;
  private readonly operations: Operation[] = [];
  /** Operations that await an answer, with every answer that the log has justified for them so far. */
  private readonly noOpOutcomes = new Map<Operation, unknown[]>();
  private junkOffsets: number[] = [];

  constructor(
    private readonly broker: BrokerModel,
    private readonly now: () => number,
  ) {
    broker.appendListeners.add((batch) => this.judging && this.appended(batch));
  }

  report(kind: ViolationKind, detail: string): void {
    this.violations.push({ kind, atMs: Math.round(this.now()), detail });
  }

  begin(command: Command<unknown>): Operation {
    const number = this.operations.length;
    const operation = {
      number,
      command,
      headers: [{ key: OPERATION_HEADER, value: Buffer.from(String(number)) }],
    };
    this.operations.push(operation);
    this.noOpOutcomes.set(operation, []);
    this.noteNoOpOutcome(operation);
    return operation;
  }

  /** An answer is right if it goes with the operation's records, or held at some time while it waited. */
  answered(operation: Operation, outcome: { reply: unknown } | { error: unknown }): void {
    const justified = this.noOpOutcomes.get(operation);
    this.noOpOutcomes.delete(operation);
    if ('error' in outcome && !(outcome.error instanceof Failure)) {
      return this.report('unexpectedError', String((outcome.error as Error).stack));
    }
    if ('error' in outcome && (outcome.error as Failure).retriable) return;

    const answer = 'error' in outcome ? { code: (outcome.error as Failure).code } : outcome;
    const said = `Operation ${operation.number} was answered ${JSON.stringify(answer)}`;
    if (operation.landed) {
      if (!isDeepStrictEqual(answer, operation.landed)) {
        this.report('wrongAnswer', `${said}, but the log says ${JSON.stringify(operation.landed)}.`);
      }
    } else if (justified.some((each) => isDeepStrictEqual(each, answer))) {
      operation.deniedEffect = true;
    } else {
      this.report('reply' in answer ? 'writeLost' : 'wrongAnswer', `${said}, which the log never justified.`);
    }
  }

  /** For a client that will never hear back. */
  abandon(operation: Operation): void {
    this.noOpOutcomes.delete(operation);
  }

  /** A hit by id is served at any time, fresh or not. */
  checkIds({ url, node }: SimulatedNode): void {
    for (const subject of node.state.subjects.names()) {
      for (const { schema } of node.state.subjects.rows(subject)) {
        if (this.schemaById.get(`${schema.context} ${schema.id}`) === schema.text) continue;
        this.report('wrongSchemaServed', `${url} serves ${schema.text} as id ${schema.id}.`);
      }
    }
  }

  checkFreshRead({ url, node }: SimulatedNode, endOffsetAtStart: number): void {
    const { offset } = node.status();
    if (offset < endOffsetAtStart) {
      this.report(
        'staleRead',
        `${url} read at offset ${offset}, but the log had reached ${endOffsetAtStart}.`,
      );
    }
    const [actual, expected] = [describeState(node.state), this.stateAt.get(offset)];
    if (actual !== expected) {
      this.report('stateDiverged', `At offset ${offset}, ${url} has "${actual}" instead of "${expected}".`);
    }
    const listed = new Set(node.state.rejects.skipped.map((record) => record.offset));
    for (const junk of this.junkOffsets) {
      if (junk < offset && !listed.has(junk))
        this.report('silentLoss', `${url} does not list offset ${junk}.`);
    }
  }

  /** From here on the log is judged by what is left of it. Every id that was ever issued still counts. */
  async acrossLoss(lose: () => Promise<void>): Promise<void> {
    this.judging = false;
    await lose();
    this.judging = true;
    this.losses++;
    this.reference = this.replayed();
    this.stateAt = new Map([[this.broker.endOffset, describeState(this.reference)]]);
    this.junkOffsets = [];
  }

  /** Each loss is recorded once, and nothing else is taken for one. */
  checkLosses({ url, node }: SimulatedNode): void {
    const { length } = node.state.losses.all();
    if (length !== this.losses)
      this.report(
        length < this.losses ? 'silentLoss' : 'falseAlarm',
        `${url} lists ${length} losses of ${this.losses}.`,
      );
  }

  checkCompacted(): void {
    const [actual, expected] = [describeState(this.replayed()), describeState(this.reference)];
    if (actual !== expected) this.report('compactionChangedState', `"${actual}" instead of "${expected}".`);
  }

  private replayed(): RegistryState {
    const replica = new Replica(newState);
    const replay = replica.newReplay();
    for (const { records, unreadable, baseOffset, nextOffset } of this.broker.batches) {
      if (unreadable) replay.lost(baseOffset, nextOffset);
      for (const record of records) replay.apply(record);
    }
    replay.caughtUp();
    return replica.state;
  }

  private appended(batch: FetchedBatch): void {
    let current: Operation | undefined;
    for (const record of batch.records) {
      const operation = this.operationOf(record);
      if (operation !== current)
        for (const waiting of this.noOpOutcomes.keys()) this.noteNoOpOutcome(waiting);
      if (operation && operation !== current) this.checkDecision(operation, batch);
      current = operation;
      // A follower's note of a loss has no producer either.
      if (batch.producerId === '-1' && !record.key?.includes('schemalog:'))
        this.junkOffsets.push(record.offset);
      else this.checkRecord(record);
      this.reference.apply(record);
    }
    if (current) for (const waiting of this.noOpOutcomes.keys()) this.noteNoOpOutcome(waiting);
    this.stateAt.set(batch.nextOffset, describeState(this.reference));
  }

  private operationOf({ headers }: StoredRecord): Operation | undefined {
    const header = headers?.find(({ key }) => key === OPERATION_HEADER);
    return header && this.operations[Number(header.value.toString())];
  }

  private decideNow({ command }: Operation) {
    try {
      return command.decide(this.reference);
    } catch (error) {
      return { records: [], code: (error as Failure).code };
    }
  }

  private noteNoOpOutcome(operation: Operation): void {
    if (operation.landed) return;
    const plan = this.decideNow(operation);
    if (plan.records.length > 0) return;
    this.noOpOutcomes.get(operation).push('code' in plan ? { code: plan.code } : { reply: plan.reply });
  }

  /** The log must be what deciding each operation on the whole log before it gives. */
  private checkDecision(operation: Operation, batch: FetchedBatch): void {
    const where = `Operation ${operation.number}, in the batch at ${batch.baseOffset},`;
    if (operation.landed) this.report('writeDoubled', `${where} had landed before.`);
    if (operation.deniedEffect) this.report('wrongAnswer', `${where} was answered as having no effect.`);

    const plan = this.decideNow(operation);
    const asText = (records: readonly { key: Buffer; value: Buffer | null }[]) =>
      records.map(({ key, value }) => `${key} ${value}`.replace(HISTORY_TIMES, '')).join('\n');
    const written = asText(batch.records.filter((record) => this.operationOf(record) === operation));
    if (written !== asText(plan.records)) {
      this.report('decidedOnOldState', `${where} wrote\n${written}\ninstead of\n${asText(plan.records)}`);
    }
    operation.landed = { reply: 'reply' in plan ? plan.reply : undefined };
  }

  private checkRecord({ offset, key, value }: StoredRecord): void {
    const parsedKey = JSON.parse(key.toString());
    const parsed = value && JSON.parse(value.toString());
    const known = CONFLUENT_KEYS.get(parsedKey.keytype) ?? [];
    if (Object.keys(parsedKey).some((field) => !known.includes(field)) || typeof parsed !== 'object') {
      this.report('unreadableToConfluent', `Offset ${offset} holds ${key} ${value}.`);
    }
    if (parsedKey.subject?.startsWith('schemalog:')) this.ownKinds.add(parsedKey.subject.split(':')[1]);
    if (parsedKey.keytype !== 'SCHEMA' || !parsed) return;

    const context = contextOf(parsedKey.subject);
    const earlier = this.schemaById.get(`${context} ${parsed.id}`);
    if (
      earlier === undefined ? parsed.id <= this.reference.ids.highest(context) : earlier !== parsed.schema
    ) {
      this.report(
        'idReused',
        `Offset ${offset} gives id ${parsed.id} to ${parsed.schema}, after ${earlier}.`,
      );
    }
    this.schemaById.set(`${context} ${parsed.id}`, earlier ?? parsed.schema);
  }
}
