export * from './act';
export * from './remains';
export { movingPartition } from './renames';
export type * from './services';
export { withSurvey } from './survey';
