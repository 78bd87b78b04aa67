import type { Leaf } from './model/fields';
import type { Model } from './model/model';
import type { LeftOver } from './model/shape';

/** A record on its way through rules. A change either takes effect whole, or throws and leaves none. */
export class Draft {
  private decoded: { readonly value: unknown } | undefined;
  /** Set during a migration, where a value need not fit a schema before the last step. */
  private loose: { readonly plain: unknown; readonly leftOver: LeftOver } | undefined;

  constructor(
    public model: Model,
    private bytes: Buffer,
  ) {}

  get isLoose(): boolean {
    return this.loose !== undefined;
  }

  /** Of the last form that was encoded. */
  get sizeBytes(): number {
    return this.bytes.length;
  }

  get payload(): Buffer {
    if (this.loose) {
      this.followAliases();
      this.payload = this.model.values.writePlain(this.loose.plain, this.loose.leftOver);
    }
    return this.bytes;
  }

  set payload(bytes: Buffer) {
    this.bytes = bytes;
    this.decoded = this.loose = undefined;
  }

  /** Always decoded from the payload, so rules see just what a reader will: defaults filled in, one spelling. */
  get value(): unknown {
    const { payload } = this;
    return (this.decoded ??= { value: this.model.values.read(payload) }).value;
  }

  get plain(): unknown {
    if (this.loose) return this.loose.plain;
    return this.model.values.readPlain?.(this.bytes) ?? this.value;
  }

  set plain(plain: unknown) {
    if (plain == null) throw new Error('it gave no value');
    if (this.loose) this.loose = { ...this.loose, plain };
    else this.payload = this.model.values.writePlain(plain);
  }

  /** For code that may change what it is given. */
  detachedPlain(): unknown {
    const { plain } = this;
    this.decoded = undefined;
    return plain;
  }

  /** From here on, the value is on its way to this schema. */
  migrateTo(model: Model, leftOver: LeftOver): void {
    this.loose = { plain: this.plain, leftOver };
    this.model = model;
  }

  /** Also ends each step of a migration, as the next version need not repeat this one's aliases. */
  followAliases(): void {
    const { loose, model } = this;
    if (loose && model.values.withoutAliases)
      this.loose = { ...loose, plain: model.values.withoutAliases(loose.plain) };
  }

  /** Gives leaves of `value` new values. */
  replace(leaves: readonly Leaf[], results: readonly unknown[]): void {
    if (leaves.every(({ value }, index) => value === results[index])) return;
    const { value } = this;
    this.decoded = undefined;
    leaves.forEach(({ holder, key, wrapper }, index) => {
      const result = results[index];
      holder[key] = wrapper === undefined || result === null ? result : { [wrapper]: result };
    });
    this.store(value);
  }

  store(value: unknown): void {
    this.payload = this.model.values.write(value);
  }
}
