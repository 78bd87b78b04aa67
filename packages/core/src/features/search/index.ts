export * from './dependents';
export { contentSkimmer, type Entry as SearchEntry } from '../../analysis/search-entries';
export type { FieldQuery } from '../../analysis/fields';
export * from './hits';
export * from './names';
export * from './search-index';
export * from './text';
