import type { FieldQuery, FieldShape } from '../../analysis/fields';
import { fieldTerms, queryTerms } from '../../analysis/fields';
import { Postings } from './postings';

/** The fields of one type. */
interface OfType {
  readonly terms: readonly string[];
  readonly byNamespaceAndName: Map<string | undefined, Map<string, number>>;
}

/** Numbers each distinct shape of field, and finds those that meet a query. */
export class Shapes {
  /** Nested, since a joined key would have to be built and hashed for each field of each schema. */
  private readonly byType = new Map<string, OfType>();
  private readonly byTerm = new Postings<string>();
  private count = 0;

  numberOf({ name, type, namespace }: FieldShape): number {
    let ofType = this.byType.get(type);
    if (!ofType)
      this.byType.set(
        type,
        (ofType = { terms: fieldTerms({ name: '', type }), byNamespaceAndName: new Map() }),
      );
    let byName = ofType.byNamespaceAndName.get(namespace);
    if (!byName) ofType.byNamespaceAndName.set(namespace, (byName = new Map<string, number>()));
    const known = byName.get(name);
    if (known !== undefined) return known;
    byName.set(name, this.count);
    for (const term of ofType.terms) this.byTerm.add(term, this.count);
    for (const term of queryTerms({ name, namespace })) this.byTerm.add(term, this.count);
    return this.count++;
  }

  forEachMeeting(query: FieldQuery, visit: (shape: number) => void): void {
    const terms = queryTerms(query);
    const met = new Uint8Array(this.count);
    for (const term of terms) {
      this.byTerm.forEach(term, (shape) => {
        met[shape] = (met[shape] ?? 0) + 1;
        if (met[shape] === terms.length) visit(shape);
      });
    }
  }
}
