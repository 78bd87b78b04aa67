// Values. Compression and text have entries of their own, so that a server does not load this one.
export { cut, wholeSlice } from '@schemalog/formats/excerpt';
export { fromTwosComplement, printDecimal, toTwosComplement } from './avro/decimals';
export { ByteReader } from './byte-reader';
export { ByteWriter } from './byte-writer';
export * from './codec';
export { compileSchema } from './compile';
export * from './errors';
export { parseExactJson, parseExactly, stringifyExactJson } from './exact-json';
export { Misfit } from './misfit';
export { ExactNumber, isHeldBy, isNumeric, parseNumber, shortestFloat } from './numbers';
export { repeatedKeyFault } from './repeated-keys';
