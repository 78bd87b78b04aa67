// Holds a stored record to its contract, as far as one can who has no keys and changes nothing.
import { compileSchema, parseExactly, RuleError, stringifyExactJson } from '@schemalog/codecs';
import type { CodecOptions } from '@schemalog/codecs';
import type { SchemaSource } from '@schemalog/formats';
import { FieldFailure } from '../action';
import type { Action } from '../action';
import { encryptsFields, stepsOf } from '../contract';
import type { RuleList, Step } from '../contract';
import { Draft } from '../draft';
import { cannotEncrypt, encryptionOf, reachGuard, requireReachable } from '../encryption/actions';
import { fieldsUnder, leavesOf } from '../model/fields';
import type { NamedField } from '../model/fields';
import type { Property } from '../model/json-schema';
import type { Model } from '../model/model';
import type { Members } from '../model/shape';
import { BUILT_IN_TYPES, failureOf, loadCel, loadJsonata, requireFittingList } from '../run';
import { isPlainField, plainPayloadTest } from './plaintext';

/** The keywords that a string's ciphertext cannot be held to. */
const STRING_KEYWORDS = ['pattern', 'minLength', 'maxLength', 'format'];

/** A value that must be encrypted is not. */
export class PlaintextError extends RuleError {}

export interface InspectionOptions {
  readonly codecOptions: CodecOptions;
  /** Rule types, or `buf.validate`, that are left to producers. */
  readonly skippedTypes: readonly string[];
}

type Check = (draft: Draft) => void | Promise<void>;

function plaintextError({ rule }: Step, what: string, field?: string): PlaintextError {
  return new PlaintextError(
    `The rule "${rule.name}" (${rule.type}) requires encryption, but ${what} is not encrypted.`,
    rule.name,
    field,
  );
}

/** Compiles a rule. One that cannot run fails on each record, as it does in a client. */
function checkOf(step: Step, compile: () => Action | undefined): Check | undefined {
  const { onSuccess, onFailure } = step;
  if (onFailure === 'NONE' && onSuccess !== 'ERROR') return undefined;
  let action: Action | undefined;
  try {
    action = compile();
  } catch (error) {
    action = () => Promise.reject(error as Error);
  }
  if (!action) return undefined;
  return async (draft) => {
    try {
      await action(draft);
    } catch (error) {
      if (onFailure === 'NONE') return;
      throw error instanceof PlaintextError ? error : failureOf(step, error);
    }
    if (onSuccess === 'ERROR') throw failureOf(step, 'it held, and its onSuccess is ERROR');
  };
}

function ciphertextCheck(step: Step, model: Model, overwritten: ReadonlySet<string>): Action {
  const encryption = encryptionOf(step);
  requireReachable(step, model);
  const guard = reachGuard(step);
  return (draft) => {
    for (const { type, value, fullName } of leavesOf(model, step.rule, draft.value, guard)) {
      if (type !== 'STRING' && type !== 'BYTES') throw new FieldFailure(fullName, cannotEncrypt(type));
      if (overwritten.has(fullName) || !isPlainField(encryption, value as string | Uint8Array)) continue;
      throw plaintextError(step, `the field ${fullName}`, fullName);
    }
  };
}

/** A JSON Schema without what it asks of the text of these properties. */
function relaxed(source: SchemaSource, fields: readonly NamedField[]): SchemaSource {
  const sites = fields
    .flatMap(({ field }) => (field as Property).sites)
    .filter((site) => STRING_KEYWORDS.some((key) => site.get(key)));
  const edited = (name: string | undefined, text: string) => {
    const own = sites.filter(({ document }) => document.name === name);
    if (own.length === 0) return text;
    const json = parseExactly(text);
    for (const site of own) {
      const keys = site.lineage().slice(1);
      const subschema = keys.reduce((outer, { key }) => outer[key] as Members, json as Members);
      for (const keyword of STRING_KEYWORDS) delete subschema[keyword];
    }
    return stringifyExactJson(json);
  };
  const dependencies = source.dependencies.map((each) => ({ ...each, text: edited(each.name, each.text) }));
  return { ...source, text: edited(undefined, source.text), dependencies };
}

export function statesConstraints({ type, text, dependencies }: SchemaSource): boolean {
  return (
    type === 'PROTOBUF' &&
    [text, ...dependencies.map((each) => each.text)].some((each) => /\bbuf[./]validate\b/.test(each))
  );
}

export class Inspector {
  /** The fields that transforms change, by name and by full name. */
  private readonly changed = new Set<string>();
  /** Whether a transform of whole messages may change any. */
  private isRewritten = false;
  private readonly encrypted: NamedField[] = [];
  private readonly checks: Check[] = [];
  private readonly envelope: ((payload: Buffer) => boolean) | undefined;
  private readonly decode: (payload: Buffer) => unknown;

  constructor(
    private readonly model: Model,
    private readonly options: InspectionOptions,
  ) {
    const { source, contract, recordName } = model;
    const steps = (list: RuleList) => stepsOf(contract, list, 'WRITE', { places: ['CLIENT', 'GATEWAY'] });
    // What is stored shows a rule's input only where no later rule has changed it.
    for (const step of steps('domainRules').reverse()) this.add(step);
    this.envelope = this.envelopeOf(steps('encodingRules'));
    if (statesConstraints(source) && !options.skippedTypes.includes('buf.validate')) {
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- few schemas need it
      const { constraintsOf } = require('./buf-validate') as typeof import('./buf-validate');
      const check = constraintsOf(source, recordName as string, this.changed);
      this.checks.push((draft) => check(draft.payload));
    }
    const stored = source.type === 'JSON' ? relaxed(source, this.encrypted) : source;
    const codec = compileSchema(stored, options.codecOptions).codec(recordName);
    this.decode = (payload) => codec.decode(payload);
  }

  /** Rejects with a `RuleError`, or with another `SerializationError` if the payload does not fit the schema. */
  async inspect(payload: Buffer): Promise<void> {
    if (this.envelope?.(payload)) return;
    this.decode(payload);
    const draft = new Draft(this.model, payload);
    for (const check of this.checks) await check(draft);
  }

  private isLeftToProducers({ rule }: Step): boolean {
    const forClients = this.model.contract.ruleSet?.enableAt === 'CLIENT' && !rule.type.startsWith('ENCRYPT');
    return forClients || this.options.skippedTypes.includes(rule.type);
  }

  private add(step: Step): void {
    const check = this.isLeftToProducers(step) ? undefined : checkOf(step, () => this.actionOf(step));
    if (check) this.checks.unshift(check);
    if (step.isCondition) return;
    const fields = this.fieldsChangedBy(step);
    if (!fields) this.isRewritten = true;
    for (const { field, fullName } of fields ?? []) this.changed.add(field.name).add(fullName);
    if (encryptsFields(step)) this.encrypted.push(...(fields ?? []));
  }

  private fieldsChangedBy(step: Step): NamedField[] | undefined {
    if (encryptsFields(step)) return fieldsUnder(this.model, step.rule);
    try {
      if (step.rule.type === 'CEL_FIELD')
        return loadCel()
          .targetsOf(step, this.model)
          .map(([field]) => field);
    } catch {
      return [];
    }
    return undefined;
  }

  private actionOf(step: Step): Action | undefined {
    const { type } = step.rule;
    const { model, changed } = this;
    if (!BUILT_IN_TYPES.has(type)) throw new Error(`the rule type ${type} is unknown here`);
    if (type.startsWith('ENCRYPT')) {
      const encryptedAgain = new Set(this.encrypted.map(({ fullName }) => fullName));
      return ciphertextCheck(step, model, encryptedAgain);
    }
    if (!step.isCondition) {
      if (model.contract.ruleSet?.enableAt === 'GATEWAY')
        throw new Error('it is enabled at the gateway only, which changes no record');
      return undefined;
    }
    if (this.isRewritten || (changed.size > 0 && (type === 'JSONATA' || step.onSuccess === 'ERROR')))
      return undefined;
    return type === 'JSONATA'
      ? loadJsonata().jsonataAction(step)
      : loadCel().conditionWithout(step, model, new Set(changed));
  }

  /** Gives a test that throws, or tells whether the payload is one that cannot be looked into. */
  private envelopeOf(steps: readonly Step[]): ((payload: Buffer) => boolean) | undefined {
    const transforms = steps.filter(({ isCondition }) => !isCondition);
    const outermost = transforms.at(-1);
    let culprit = outermost;
    try {
      for (culprit of steps.filter((step) => step.onFailure !== 'NONE' && !this.isLeftToProducers(step))) {
        const { type } = culprit.rule;
        if (!BUILT_IN_TYPES.has(type)) throw new Error(`the rule type ${type} is unknown here`);
        if (type.startsWith('ENCRYPT')) encryptionOf(culprit);
        else requireFittingList(culprit);
      }
      if (!outermost) return undefined;
      if (outermost.rule.type !== 'ENCRYPT_PAYLOAD' || this.isLeftToProducers(outermost)) return () => true;
      const isPlain = plainPayloadTest(
        encryptionOf((culprit = outermost)),
        this.model,
        transforms.length === 1,
      );
      return (payload) => {
        if (!isPlain(payload)) return true;
        if (outermost.onFailure === 'NONE') return transforms.length > 1;
        throw plaintextError(outermost, 'the payload');
      };
    } catch (error) {
      const failure = failureOf(culprit as Step, error);
      return () => {
        throw failure;
      };
    }
  }
}
