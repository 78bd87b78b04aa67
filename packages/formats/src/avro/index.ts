import type { ParsedSchema, Parser } from '../common/format';
import { AvroSchema } from './schema';

export { fingerprint64 } from './fingerprint';
export { branchKey, branchesOf, isNamed } from './model';
export type * from './model';
export { shortName } from './names';
export { isPromotion, namesMatch } from './resolution';
export { outlineAvro } from './read';

export const parseAvro: Parser = ({ text, dependencies }, options, limits) =>
  new AvroSchema(text, { dependencies, limits, ...options });

/** The specification's Parsing Canonical Form. It drops defaults and logical types, so it is no identity. */
export function parsingCanonicalForm(parsed: ParsedSchema): string {
  return AvroSchema.from(parsed).parsingCanonicalForm();
}
