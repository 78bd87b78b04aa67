import { failures } from '../failures';
import { createState } from '../features';
import { associationKey } from '../features/associations/association';
import type { Association } from '../features/associations/association';
import { KEY_KIND, keyName, readKeyId } from '../features/keys/key';
import { storeKeyset, wantedKeyset } from '../features/sensitive/upkeep';
import type { JsonObject } from '../model/input';
import type { Version } from '../model/subject';
import type { EncodedRecord } from '../plan';
import type { RecordKey } from '../records/keys';
import { contextRecord, encodeRecord, ownRecord } from '../records/values';
import type { EncoderSecrets } from '../state/encoder';
import { ID_MARK_KIND } from '../state/id-marks';
import type { RegistryState } from '../state/registry-state';

/** Builds a state from the answers of Confluent's API, which have nearly the shape of its records. */
export class StateFromApi {
  readonly state: RegistryState;

  constructor(encoder?: EncoderSecrets) {
    this.state = createState({ encoder: encoder?.secret && encoder });
  }

  /** The API gives sensitive values in the clear. With a secret, a snapshot has them under a key of its own. */
  addKeyset(randomBytes: (size: number) => Buffer): void {
    const keyset = wantedKeyset(this.state, { create: this.state.encoder.isInUse, randomBytes });
    for (const record of keyset === undefined ? [] : storeKeyset(this.state, keyset)) this.add(record);
  }

  addVersion(version: { readonly subject: string; readonly version: Version }): void {
    this.addUnder({ keytype: 'SCHEMA', subject: version.subject, version: version.version }, version);
  }

  addContext(context: string): void {
    this.add(contextRecord(context));
  }

  addHighestId(context: string, highest: number): void {
    this.add(ownRecord(ID_MARK_KIND, context, { highest }));
  }

  addSetting(keytype: 'CONFIG' | 'MODE', scope: string, value: object): void {
    this.addUnder({ keytype, subject: scope }, value);
  }

  addAssociation(association: Omit<Association, 'resourceType'>): void {
    const whole = { resourceType: 'topic', ...association };
    this.addUnder(associationKey(whole), whole);
  }

  addKey(type: 'KEK' | 'DEK', key: object): void {
    const value: JsonObject = { ...key, type };
    this.add(ownRecord(KEY_KIND, keyName(readKeyId(value)), value));
  }

  private addUnder(key: RecordKey, value: object): void {
    for (const [name, part] of Object.entries(key)) {
      if (name === 'version' ? !Number.isInteger(part) : typeof part !== 'string')
        throw failures.badRequest(`The registry gave an answer whose "${name}" is missing or malformed.`);
    }
    this.add(encodeRecord(key, value));
  }

  private add({ key, value }: EncodedRecord): void {
    this.state.apply({ offset: 0, timestamp: 0, key, value });
    const { skipped, clashes } = this.state.rejects;
    if (skipped[0])
      throw failures.badRequest(
        `The registry's answer for ${skipped[0].key} is unusable. ${skipped[0].reason}`,
      );
    if (clashes[0])
      throw failures.badRequest(
        `The registry lists two schemas under id ${clashes[0].id}. Back up its topic instead.`,
      );
  }
}
