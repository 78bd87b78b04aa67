// The rule types ENCRYPT and ENCRYPT_PAYLOAD. Keys come from the caller.
import { isUtf8 } from 'node:buffer';
import { FieldFailure, onLeaves } from '../action';
import type { Action } from '../action';
import type { Step } from '../contract';
import { applies, contentsOf, fieldsOf, fieldsUnder } from '../model/fields';
import type { Leaf, OutOfReach } from '../model/fields';
import type { Model } from '../model/model';
import { taggedOnlyByReference } from '../model/referenced-tags';
import { ALGORITHMS } from './ciphers';
import type { Algorithm, Cipher } from './ciphers';

/** With rotation, a ciphertext starts with a zero and the DEK's version. */
const VERSION_BYTES = 5;

export interface Encryption {
  readonly kekName: string;
  readonly kmsType: string | undefined;
  readonly kmsKeyId: string | undefined;
  readonly algorithm: Algorithm;
  /** 0 if the DEK is never rotated. */
  readonly expiryDays: number;
}

export interface WritingKey {
  readonly version: number;
  readonly cipher: Cipher;
}

/** The DEKs of one rule. Each method answers without a promise when it can. */
export interface Keys {
  forWriting(): WritingKey | Promise<WritingKey>;
  decrypt(version: number, ciphertext: Buffer): Buffer | Promise<Buffer>;
}

export function encryptionOf({ parameter, isCondition, list, rule }: Step): Encryption {
  const home = rule.type === 'ENCRYPT' ? 'domainRules' : 'encodingRules';
  if (isCondition || list !== home) throw new Error(`${rule.type} must be a TRANSFORM in ${home}`);
  const kekName = parameter('encrypt.kek.name');
  if (!kekName) throw new Error('it lacks the parameter encrypt.kek.name');
  const algorithm = parameter('encrypt.dek.algorithm') || 'AES256_GCM';
  if (!Object.hasOwn(ALGORITHMS, algorithm)) {
    throw new Error(
      `encrypt.dek.algorithm is ${algorithm}, not one of ${Object.keys(ALGORITHMS).join(', ')}`,
    );
  }
  const expiryDays = Number(parameter('encrypt.dek.expiry.days') ?? 0);
  if (!(expiryDays >= 0)) throw new Error('encrypt.dek.expiry.days is not a number of days');
  const [kmsType, kmsKeyId] = [
    parameter('encrypt.kms.type') || undefined,
    parameter('encrypt.kms.key.id') || undefined,
  ];
  return { kekName, kmsType, kmsKeyId, algorithm: algorithm as Algorithm, expiryDays };
}

/** Undefined if the bytes cannot be a ciphertext of this rule. */
export function openEnvelope({ algorithm, expiryDays }: Encryption, bytes: Buffer) {
  const start = expiryDays > 0 ? VERSION_BYTES : 0;
  if (bytes.length < start + ALGORITHMS[algorithm].overheadBytes) return undefined;
  const version = start === 0 ? 1 : bytes[0] === 0 ? bytes.readInt32BE(1) : 0;
  return version > 0 ? { version, ciphertext: bytes.subarray(start) } : undefined;
}

function then<T, R>(value: T | Promise<T>, next: (value: T) => R): R | Promise<R> {
  return value instanceof Promise ? value.then(next) : next(value);
}

function coder(
  step: Step,
  keysFor: (encryption: Encryption) => Keys,
): (bytes: Buffer) => Buffer | Promise<Buffer> {
  const encryption = encryptionOf(step);
  const keys = keysFor(encryption);
  if (step.direction === 'READ') {
    return (bytes) => {
      const envelope = openEnvelope(encryption, bytes);
      if (!envelope) throw new Error('it is not encrypted');
      return keys.decrypt(envelope.version, envelope.ciphertext);
    };
  }
  return (bytes) =>
    then(keys.forWriting(), ({ version, cipher }) => {
      if (encryption.expiryDays === 0) return cipher.encrypt(bytes);
      const prefix = Buffer.alloc(VERSION_BYTES);
      prefix.writeInt32BE(version, 1);
      return Buffer.concat([prefix, cipher.encrypt(bytes)]);
    });
}

export function payloadEncryption(step: Step, keysFor: (encryption: Encryption) => Keys): Action {
  const code = coder(step, keysFor);
  return async (draft) => {
    draft.payload = await code(draft.payload);
  };
}

export function cannotEncrypt(type: string): string {
  return `only strings and bytes can be encrypted, and this is ${type}`;
}

/** A tag on a record does not reach its fields, and one elsewhere marks none. Confluent's clients then write in the clear. */
export function requireReachable({ rule }: Step, model: Model): void {
  if (!rule.tags?.length) return;
  const stray = model.values.strayTag?.(rule.tags);
  if (stray !== undefined)
    throw new Error(
      `the tag at ${stray} marks no field, so its values would stay in the clear; move it to a field`,
    );
  const inherited = taggedOnlyByReference(model, rule);
  if (inherited)
    throw new FieldFailure(
      inherited.fullName,
      `its tag is only in the metadata of the referenced subject ${inherited.subject}, which no client applies, so its values would stay in the clear; tag it in this schema's metadata.tags too`,
    );
  for (const { field, fullName } of fieldsUnder(model, rule)) {
    const contents = contentsOf(field.shape);
    const container = contents.find((shape) => shape.kind === 'record' || shape.kind === 'opaque');
    if (!container || fieldsOf(model, field.shape, fullName).some(({ tags }) => applies(rule, tags)))
      continue;
    const advice = container.kind === 'record' ? 'a record; tag the fields within it' : container.name;
    throw new FieldFailure(fullName, cannotEncrypt(advice));
  }
}

const OUT_OF_REACH = {
  object: cannotEncrypt('an object; declare and tag the properties within it'),
  Any: 'it lies within an Any, which no client enters, so its value would stay in the clear; give its message a field, or use ENCRYPT_PAYLOAD',
  undeclared:
    'the metadata tags it, but the schema does not declare it, so its value would stay in the clear',
};

/** Refuses what `requireReachable` cannot tell from the schema alone. */
export function reachGuard({ rule }: Step): OutOfReach | undefined {
  if (!rule.tags?.length) return undefined;
  return (fullName, what) => {
    throw new FieldFailure(fullName, OUT_OF_REACH[what]);
  };
}

export function fieldEncryption(step: Step, model: Model, keysFor: (encryption: Encryption) => Keys): Action {
  const code = coder(step, keysFor);
  const writes = step.direction === 'WRITE';
  if (writes) requireReachable(step, model);
  const apply = ({ type, value }: Leaf) => {
    if (type === 'BYTES') return code(Buffer.from(value as Uint8Array));
    if (type !== 'STRING') {
      if (writes) throw new Error(cannotEncrypt(type));
      return value;
    }
    const text = value as string;
    if (!writes) return then(code(Buffer.from(text, 'base64')), textOf);
    if (!text.isWellFormed()) throw new Error('the text has half of a surrogate pair');
    return then(code(Buffer.from(text)), (bytes) => bytes.toString('base64'));
  };
  return onLeaves(step, apply, writes ? reachGuard(step) : undefined);
}

function textOf(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new Error('what was encrypted is not UTF-8 text');
  return bytes.toString();
}
