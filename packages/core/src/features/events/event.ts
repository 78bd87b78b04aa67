import type { RegistryEvent } from '@schemalog/api';
import type { JsonObject } from '../../model/input';
import { readObject, readText, required, wrongType } from '../../model/input';
import type { Change, EncodedRecord } from '../../plan';
import { OWN_FORMAT_VERSION } from '../../records/values';

export type { RegistryEvent };

export const EVENT_KIND = 'event';

/** Who made a change, when, and in which request. */
export interface Origin {
  readonly actor: string;
  readonly requestId: string;
  readonly timestamp: number;
}

/** An event as the state holds it. Most are never read, so the record's value stays unparsed. */
export interface StoredEvent {
  /** The name in its record's key, which a later event may take over. */
  readonly slot: string;
  readonly sequence: number;
  readonly timestamp: number;
  readonly json: string;
}

interface EventValue extends Omit<Change, 'type'>, Omit<Origin, 'timestamp'> {
  readonly type: string;
  readonly seq: number;
  readonly ts: number;
}

function printValue({ seq, ts, type, subject, actor, requestId, details }: EventValue): string {
  return JSON.stringify({ v: OWN_FORMAT_VERSION, seq, ts, type, subject, actor, requestId, details });
}

/** A slot is made of digits, so the key needs no escaping. */
function eventKey(slot: string): Buffer {
  return Buffer.from(`{"keytype":"NOOP","subject":"schemalog:${EVENT_KIND}:${slot}","magic":0}`);
}

export function eventRecord(slot: string, seq: number, change: Change, origin: Origin): EncodedRecord {
  const { type, subject, details } = change;
  const { timestamp: ts, actor, requestId } = origin;
  const json = printValue({ seq, ts, type, subject, actor, requestId, details });
  return { key: eventKey(slot), value: Buffer.from(json) };
}

/** Under a key named by its sequence number, which is free in any log whose history it continues. */
export function copiedEventRecord({ sequence, json }: StoredEvent): EncodedRecord {
  return { key: eventKey(String(sequence)), value: Buffer.from(json) };
}

/** Sequence numbers and times, which outgrow 32 bits. Up to 15 digits, so that any of them is a valid date. */
export function readCount(value: unknown, path: string): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < 1e15) return value;
  throw wrongType(path, 'a whole number', value);
}

export function readStoredEvent(slot: string, value: JsonObject): StoredEvent {
  if (!/^\d{1,15}$/.test(slot)) throw wrongType("An event's name", 'a whole number', slot);
  const text = (name: string) => required(readText)(value[name], name);
  const event = {
    seq: readCount(value.seq, 'seq'),
    ts: readCount(value.ts, 'ts'),
    type: text('type'),
    subject: text('subject'),
    actor: text('actor'),
    requestId: text('requestId'),
    details: readObject(value.details, 'details') as Change['details'],
  };
  return { slot, sequence: event.seq, timestamp: event.ts, json: printValue(event) };
}

const COUNT = '(?:0|[1-9]\\d{0,14})';
const TEXT = '"[ !#-[\\]-~]*"';
const DETAIL = `"\\w+":(?:${COUNT}|${TEXT}|true|false)`;
const PLAIN_KEY = /^\{"keytype":"NOOP","subject":"schemalog:event:(\d{1,15})","magic":0\}$/;
const PLAIN_VALUE = new RegExp(
  `^\\{"v":1,"seq":(${COUNT}),"ts":(${COUNT}),"type":${TEXT},"subject":${TEXT},"actor":${TEXT},` +
    `"requestId":${TEXT}(?:,"details":\\{${DETAIL}(?:,${DETAIL})*\\})?\\}$`,
);

/** Half of a log's records may be events. Matching the usual ones spares start-up two parses each. */
export function matchPlainEvent(keyText: string, json: string): StoredEvent | undefined {
  const slot = PLAIN_KEY.exec(keyText)?.[1];
  if (slot === undefined) return undefined;
  const match = PLAIN_VALUE.exec(json);
  return match ? { slot, sequence: Number(match[1]), timestamp: Number(match[2]), json } : undefined;
}

export function eventView({ json }: StoredEvent): RegistryEvent {
  const {
    seq,
    ts,
    type,
    subject,
    actor,
    requestId,
    details = {},
  } = JSON.parse(json) as EventValue & Partial<Pick<RegistryEvent, 'details'>>;
  return { sequence: seq, time: new Date(ts).toISOString(), type, subject, actor, requestId, details };
}
