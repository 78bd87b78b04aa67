export * from './ddl';
export * from './local-path';
export * from './failures';
export * from './model';
export * from './names';
export * from './storage-formats';
export * from './partition-name';
export * from './syntax/source-error';
export { canonicalValue } from './types/canonical-value';
export * from './types/hive-type';
export { parseHiveType } from './types/parse-type';
export * from './filter/compile-filter';
export * from './filter/range-filter';
export { columnsOf, mapTable } from './mapping/columns';
export { schemaOfColumns } from './mapping/to-avro';
export type { CatalogAct } from './decisions/act';
export * from './decisions/databases';
export * from './decisions/partitions';
export * from './decisions/tables';
export { castColumns, mapToColumns } from './casting';
export * from './decisions/commits';
export type { Survey } from './decisions/file-guard';
export * from './files';
export { COMMIT_PARAMETER, commitLocation, homeOf, locationUnder } from './locations';
export * from './marks';
export { getDatabase, listDatabases } from './queries/databases';
export {
  getPartition,
  identify,
  listPartitionNames,
  listPartitions,
  partitionsByNames,
} from './queries/partitions';
export { altersIceberg, findTables, getTable, listTables, tablesUsing } from './queries/tables';
export * from './state';
