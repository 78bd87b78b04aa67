import type * as Thrift from './thrift';

export * from './act';
export * from './lazy-iceberg';
export * from './remains';
export { movingPartition } from './renames';
export type * from './services';
export { withSurvey } from './survey';
export { tableLocks } from './table-locks';
export type { RunningMetastore } from './thrift';

export function loadThrift(): typeof Thrift {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- kept out of start-up
  return require('./thrift') as typeof Thrift;
}
