import type { FieldQuery } from '../../analysis/fields';
import type { Entry } from '../../analysis/search-entries';
import type { Schema } from '../../state/schema';
import type { SchemaIndex } from '../../state/schema-index';
import { Postings } from './postings';
import { Shapes } from './shapes';

/** Below this many, removed schemas are not worth a rebuild. */
const MIN_GAPS_TO_REBUILD = 1_000;

/** Schemas are numbered as they are added, and so is each distinct shape of field, which many schemas share. */
class Tables {
  /** A removed schema leaves a gap, and its number stays in the postings. */
  readonly schemas: (Schema | undefined)[] = [];
  readonly numbers = new Map<Schema, number>();
  readonly schemasByTerm = new Postings<string>();
  readonly shapes = new Shapes();
  readonly schemasByShape = new Postings<number>();
  readonly unreadable = new Set<Schema>();
}

/**
 * Finds schemas by their terms and fields. It follows the state from its creation on, but parses nothing:
 * its owner takes the `pending` schemas away, and brings back their entries.
 */
export class SearchIndex {
  private tables = new Tables();
  /** Each with the value that `arrivals` had when it came. */
  private readonly waiting = new Map<Schema, number>();
  private arrivalCount = 0;

  constructor(schemas: SchemaIndex) {
    for (const schema of schemas.all()) this.add(schema);
    schemas.watch(this);
  }

  get arrivals(): number {
    return this.arrivalCount;
  }

  get pendingCount(): number {
    return this.waiting.size;
  }

  /** Oldest first, and none that arrives from now on. */
  *pending(): Generator<Schema, undefined> {
    const { arrivals } = this;
    for (const [schema, arrival] of this.waiting) {
      if (arrival >= arrivals) return;
      yield schema;
    }
  }

  /** Whether every schema that was there when `arrivals` had this value is indexed. */
  covers(arrivals: number): boolean {
    const [oldest = Infinity] = this.waiting.values();
    return oldest >= arrivals;
  }

  add(schema: Schema): void {
    this.waiting.set(schema, this.arrivalCount++);
  }

  remove(schema: Schema): void {
    const { numbers, schemas, unreadable } = this.tables;
    const number = numbers.get(schema);
    if (number !== undefined) schemas[number] = undefined;
    numbers.delete(schema);
    unreadable.delete(schema);
    this.waiting.delete(schema);
  }

  /** Without an entry, the schema could not be parsed. */
  settle(schema: Schema, entry: Entry | undefined): void {
    // It may have been deleted while it was being parsed.
    if (!this.waiting.delete(schema)) return;
    const { numbers, schemas, schemasByTerm, shapes, schemasByShape, unreadable } = this.tables;
    if (!entry) {
      unreadable.add(schema);
      return;
    }
    const number = schemas.push(schema) - 1;
    numbers.set(schema, number);
    for (const term of entry.terms) schemasByTerm.add(term, number);
    for (const field of entry.fields) schemasByShape.add(shapes.numberOf(field), number);
  }

  /** Starts over once most of the index is about removed schemas, so that churn cannot grow it for ever. */
  shedGaps(): void {
    const { numbers, schemas, unreadable } = this.tables;
    if (schemas.length - numbers.size <= Math.max(numbers.size, MIN_GAPS_TO_REBUILD)) return;
    const known = [...numbers.keys(), ...unreadable, ...this.waiting.keys()];
    this.tables = new Tables();
    this.waiting.clear();
    // As the earliest arrivals, so that those who are already waiting wait for these too.
    for (const schema of known) this.waiting.set(schema, -1);
  }

  unreadable(): Iterable<Schema> {
    return this.tables.unreadable;
  }

  withTerm(term: string): Schema[] {
    return this.marked((mark) => this.tables.schemasByTerm.forEach(term, mark));
  }

  /** The schemas in which one field meets the whole query. */
  withField(query: FieldQuery): Schema[] {
    const { shapes, schemasByShape } = this.tables;
    return this.marked((mark) =>
      shapes.forEachMeeting(query, (shape) => schemasByShape.forEach(shape, mark)),
    );
  }

  /** Each schema, with a bit set for each of the terms that it has. At most 31 terms. */
  forEachWithTerms(terms: readonly string[], visit: (schema: Schema, bits: number) => void): void {
    const { schemas, schemasByTerm, unreadable } = this.tables;
    const bits = new Int32Array(schemas.length);
    terms.forEach((term, position) =>
      schemasByTerm.forEach(term, (number) => (bits[number] = (bits[number] ?? 0) | (1 << position))),
    );
    schemas.forEach((schema, number) => schema && visit(schema, bits[number] ?? 0));
    for (const schema of unreadable) visit(schema, 0);
  }

  private marked(find: (mark: (number: number) => void) => void): Schema[] {
    const { schemas } = this.tables;
    const seen = new Uint8Array(schemas.length);
    const found: Schema[] = [];
    find((number) => {
      const schema = schemas[number];
      // A test for truth would fetch each schema from memory, which costs more than all the rest here.
      if (schema !== undefined && seen[number] === 0) found.push(schema);
      seen[number] = 1;
    });
    return found;
  }
}
