import { defineFailure, type Failure, quote } from '@schemalog/core';
import { type HiveType, MAX_TYPE_DEPTH, type StructField } from '../types/hive-type';

const notATable = defineFailure(42233);

/** Hive has no named types, so one that is used twice at each of 30 levels would be written out 2^30 times. */
const MAX_EXPANDED_CHARS = 2_000_000;
/** What a type costs against that limit, beside its field's name. */
const CHARS_PER_TYPE = 8;

/** What tells that a field of another version, under another name, is this one. */
interface Identity {
  /** Protobuf's. */
  readonly number?: number;
  /** Avro's. */
  readonly aliases?: readonly string[];
}

export interface MappedField extends StructField, Identity {
  /** Its name as the schema has it. */
  readonly spelling?: string;
  readonly comment?: string;
}

/** A field of a record, message or object. */
export interface Member extends Identity {
  /** As the schema has it. */
  readonly name: string;
  /** By default, the name in lower case. */
  readonly hiveName?: string;
  readonly comment?: string;
  readonly type: () => HiveType;
}

/** One pass down a schema. It knows the path to where it is, and refuses what no Hive type can hold. */
export class Walk {
  private readonly path: string[] = [];
  private readonly open = new Set<unknown>();
  private chars = 0;

  /** Maps the items of an array or the keys or values of a map. */
  element(map: () => HiveType): HiveType {
    return this.step('[]', map);
  }

  /** `identity` is the same each time that the walk meets this record. */
  fields(identity: unknown, members: readonly Member[]): MappedField[] {
    return this.once(identity, () => {
      const written = new Map<string, string>();
      return members.map(({ name, hiveName = name.toLowerCase(), comment, type, ...identity }) => {
        if (hiveName === '') throw this.refusal('has a field with an empty name');
        const twin = written.get(hiveName.toLowerCase());
        if (twin !== undefined) {
          throw this.refusal(`has the fields ${quote(twin)} and ${quote(name)}, which differ only in case`);
        }
        written.set(hiveName.toLowerCase(), name);
        return {
          ...identity,
          name: hiveName,
          spelling: name,
          type: this.step(`.${name}`, type),
          ...(comment !== undefined && { comment }),
        };
      });
    });
  }

  /** Refuses if `map` comes back to the same identity. */
  once<Result>(identity: unknown, map: () => Result): Result {
    if (this.open.has(identity)) throw this.refusal('is recursive, and a column cannot contain itself');
    this.open.add(identity);
    const result = map();
    this.open.delete(identity);
    return result;
  }

  spend(chars = CHARS_PER_TYPE): void {
    this.chars += chars;
    if (this.chars > MAX_EXPANDED_CHARS) {
      throw this.refusal(
        `is where its types, written out, pass the limit of ${MAX_EXPANDED_CHARS} characters`,
      );
    }
  }

  refusal(predicate: string): Failure {
    const place = this.path.length === 0 ? 'its top level' : quote(this.path.join('').replace(/^\./, ''));
    return notATable(`The schema cannot be a table: ${place} ${predicate}.`);
  }

  step(label: string, map: () => HiveType): HiveType {
    // The first step leads to a column, which is not nested.
    if (this.path.length > MAX_TYPE_DEPTH)
      throw this.refusal(`nests more than ${MAX_TYPE_DEPTH} levels deep`);
    this.path.push(label);
    this.spend(CHARS_PER_TYPE + label.length);
    const type = map();
    this.path.pop();
    return type;
  }
}
