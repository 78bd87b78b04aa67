export * from './analysis/analyzer';
export { sourceChars } from '@schemalog/formats';
export * from './backup/file-format';
export { StateFromApi } from './backup/from-api';
export { lineageCheck } from './backup/lineage';
export { abandonRestore, openRestore, restoreUnfinished } from './backup/open-restore';
export * from './backup/restore';
export { takeSnapshot } from './backup/snapshot';
export * from './event-types';
export * from './plan';
export * from './decisions/configure';
export * from './decisions/delete';
export * from './decisions/edit-tags';
export * from './decisions/housekeeping';
export * from './decisions/loss';
export { rewindIds } from './decisions/named-ids';
export * from './decisions/register';
export * from './decisions/steps';
export * from './failures';
export * from './features';
export * from './mirror';
export * from './model/config';
export { SCHEMA_TYPES } from './model/content';
export * from './model/input';
export * from './model/schema-request';
export * from './model/subject';
export { prepareCandidate } from './queries/candidate';
export * from './queries/compatibility';
export * from './queries/diff';
export * from './queries/explanations';
export * from './queries/fingerprints';
export * from './queries/holding';
export * from './queries/ids';
export type { JudgingExtension } from './queries/impact';
export * from './queries/listings';
export { lookUpSchema } from './queries/lookup';
export * from './queries/outline';
export type { Match } from './queries/matching';
export {
  mayReadReferences,
  referrerIds,
  resolveSource,
  storedSource,
  unlessRefused,
} from './queries/references';
export * from './queries/scopes';
export * from './queries/versions';
export * from './queries/views';
export { ownKey } from './records/keys';
export { ownRecord } from './records/values';
export * from './registry';
export * from './rights/discretion';
export { EVERYTHING, requireValidPattern } from './rights/patterns';
export * from './rights/resources';
export * from './rights/rights';
export * from './state/backup-parts';
export type { FeatureWarning, Extension, Records, RollCall } from './state/extension';
export type { Journal } from './state/journal';
export type * from './state/registry-state';
export type { Row, Schema } from './state/schema';
export { Table as RecordTable, type Slice } from './state/table';
export * from './state/saved-state';
export type { Content } from './model/content';
