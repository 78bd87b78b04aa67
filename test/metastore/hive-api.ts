// The part of Hive's interface that the tests use, written down apart from the server's own declarations.

/** Each field is `id name type`. A type is a scalar, a struct's name, `[item]` or `{key:value}`. */
export const structs: Record<string, string> = {
  Empty: '',
  Context: '1 properties {string:string}',
  Database:
    '1 name string, 2 description string, 3 locationUri string, 4 parameters {string:string}, 6 ownerName string, ' +
    '7 ownerType i32, 8 catalogName string',
  Field: '1 name string, 2 type string, 3 comment string',
  SerDe:
    '1 name string, 2 serializationLib string, 3 parameters {string:string}, 4 description string, ' +
    '5 serializerClass string, 6 deserializerClass string, 7 serdeType i32',
  Order: '1 col string, 2 order i32',
  Skew: '1 names [string], 2 values [[string]]',
  Storage:
    '1 cols [Field], 2 location string, 3 inputFormat string, 4 outputFormat string, 5 compressed bool, ' +
    '6 numBuckets i32, 7 serdeInfo SerDe, 8 bucketCols [string], 9 sortCols [Order], 10 parameters {string:string}, ' +
    '11 skewedInfo Skew',
  Table:
    '1 tableName string, 2 dbName string, 3 owner string, 4 createTime i32, 7 sd Storage, 8 partitionKeys [Field], ' +
    '9 parameters {string:string}, 10 viewOriginalText string, 11 viewExpandedText string, 12 tableType string, ' +
    '99 fromTheFuture {string:[Order]}',
  TableRequest: '1 dbName string, 2 tblName string, 4 catName string',
  TableResult: '1 table Table',
  TableMeta: '1 dbName string, 2 tableName string, 3 tableType string, 4 comments string',
  CreateTableRequest: '1 table Table, 3 primaryKeys [Empty]',
  Partition:
    '1 values [string], 2 dbName string, 3 tableName string, 4 createTime i32, 6 sd Storage, 7 parameters {string:string}',
  Partitions: '1 partitions [Partition]',
  AddRequest: '1 dbName string, 2 tblName string, 3 parts [Partition], 4 ifNotExists bool, 5 needResult bool',
  Names: '1 names [string]',
  DropRequest: '1 dbName string, 2 tblName string, 3 parts Names, 4 deleteData bool, 5 ifExists bool',
  List: '1 items [Empty]',
  LongStats: '1 lowValue i64, 2 highValue i64, 3 numNulls i64, 4 numDVs i64',
  StatsData: '2 longStats LongStats',
  ColumnStats: '1 colName string, 2 colType string, 3 statsData StatsData',
  StatsDesc: '1 isTblLevel bool, 2 dbName string, 3 tableName string, 4 partName string',
  Statistics: '1 statsDesc StatsDesc, 2 statsObj [ColumnStats]',
  StatsRequest: '1 dbName string, 2 tblName string, 3 colNames [string], 4 partNames [string]',
  TableStats: '1 tableStats [ColumnStats]',
  PartitionStats: '1 partStats {string:[ColumnStats]}',
  LockComponent: '1 type i32, 2 level i32, 3 dbname string, 4 tablename string, 5 partitionname string',
  LockRequest:
    '1 component [LockComponent], 2 txnid i64, 3 user string, 4 hostname string, 5 agentInfo string',
  Lock: '1 lockid i64, 2 state i32',
  LockFilter: '1 dbname string, 2 tablename string',
  ShownLock:
    '1 lockid i64, 2 dbname string, 3 tablename string, 5 state i32, 6 type i32, 10 user string, 13 agentInfo string',
  ShownLocks: '1 locks [ShownLock]',
  EventId: '1 eventId i64',
  EventRequest: '1 lastEvent i64, 2 maxEvents i32, 3 eventTypeSkipList [string]',
  Event:
    '1 eventId i64, 2 eventTime i32, 3 eventType string, 4 dbName string, 5 tableName string, 6 message string, ' +
    '7 messageFormat string',
  Events: '1 events [Event]',
  CountRequest: '1 fromEventId i64, 2 dbName string',
  Count: '1 eventsCount i64',
  FireRequest:
    '1 successful bool, 2 data Empty, 3 dbName string, 4 tableName string, 5 partitionVals [string]',
  ISchema:
    '1 schemaType i32, 2 name string, 3 catName string, 4 dbName string, 5 compatibility i32, 6 validationLevel i32, ' +
    '7 canEvolve bool, 8 schemaGroup string, 9 description string',
  SchemaName: '1 catName string, 2 dbName string, 3 schemaName string',
  AlterSchemaRequest: '1 name SchemaName, 3 newSchema ISchema',
  SchemaVersion:
    '1 schema SchemaName, 2 version i32, 3 createdAt i64, 4 cols [Field], 5 state i32, 6 description string, ' +
    '7 schemaText string, 8 fingerprint string, 9 name string, 10 serDe SerDe',
  VersionName: '1 schema SchemaName, 2 version i32',
  FindRequest: '1 colName string, 2 colNamespace string, 3 type string',
  Found: '1 schemaVersions [VersionName]',
  MapRequest: '1 schemaVersion VersionName, 2 serdeName string',
  StateRequest: '1 schemaVersion VersionName, 2 state i32',
  SerDeRequest: '1 serdeName string',
};

const MARK_THROWS = 'Meta NoSuchObject UnknownDB UnknownTable UnknownPartition InvalidPartition';

/** Arguments, result and exceptions. */
export const methods = {
  set_ugi: ['string [string]', '[string]', 'Meta'],
  get_all_databases: ['', '[string]', 'Meta'],
  get_databases: ['string', '[string]', 'Meta'],
  get_database: ['string', 'Database', 'NoSuchObject Meta'],
  create_database: ['Database', '', 'AlreadyExists InvalidObject Meta'],
  alter_database: ['string Database', '', 'Meta NoSuchObject'],
  drop_database: ['string bool bool', '', 'NoSuchObject InvalidOperation Meta'],

  get_all_tables: ['string', '[string]', 'Meta'],
  get_tables: ['string string', '[string]', 'Meta'],
  get_tables_by_type: ['string string string', '[string]', 'Meta'],
  get_table_meta: ['string string [string]', '[TableMeta]', 'Meta'],
  get_table_names_by_filter: ['string string i16', '[string]', 'Meta InvalidOperation UnknownDB'],
  get_table: ['string string', 'Table', 'Meta NoSuchObject'],
  get_table_req: ['TableRequest', 'TableResult', 'Meta NoSuchObject'],
  get_table_objects_by_name: ['string [string]', '[Table]', ''],
  get_fields: ['string string', '[Field]', 'Meta UnknownTable UnknownDB'],
  get_schema: ['string string', '[Field]', 'Meta UnknownTable UnknownDB'],
  create_table: ['Table', '', 'AlreadyExists InvalidObject Meta NoSuchObject'],
  create_table_with_environment_context: [
    'Table Context',
    '',
    'AlreadyExists InvalidObject Meta NoSuchObject',
  ],
  create_table_req: ['CreateTableRequest', '', 'AlreadyExists InvalidObject Meta NoSuchObject'],
  alter_table: ['string string Table', '', 'InvalidOperation Meta'],
  alter_table_with_environment_context: ['string string Table Context', '', 'InvalidOperation Meta'],
  drop_table: ['string string bool', '', 'NoSuchObject Meta'],

  add_partition: ['Partition', 'Partition', 'InvalidObject AlreadyExists Meta'],
  add_partitions: ['[Partition]', 'i32', 'InvalidObject AlreadyExists Meta'],
  add_partitions_req: ['AddRequest', 'Partitions', 'InvalidObject AlreadyExists Meta'],
  append_partition_by_name: ['string string string', 'Partition', 'InvalidObject AlreadyExists Meta'],
  get_partition: ['string string [string]', 'Partition', 'Meta NoSuchObject'],
  get_partition_by_name: ['string string string', 'Partition', 'Meta NoSuchObject'],
  get_partitions: ['string string i16', '[Partition]', 'NoSuchObject Meta'],
  get_partitions_ps_with_auth: [
    'string string [string] i16 string [string]',
    '[Partition]',
    'NoSuchObject Meta',
  ],
  get_partitions_by_filter: ['string string string i16', '[Partition]', 'Meta NoSuchObject'],
  get_num_partitions_by_filter: ['string string string', 'i32', 'Meta NoSuchObject'],
  get_partitions_by_names: ['string string [string]', '[Partition]', 'Meta NoSuchObject'],
  get_partition_names: ['string string i16', '[string]', 'NoSuchObject Meta'],
  get_partition_names_ps: ['string string [string] i16', '[string]', 'Meta NoSuchObject'],
  alter_partition: ['string string Partition', '', 'InvalidOperation Meta'],
  alter_partitions_with_environment_context: [
    'string string [Partition] Context',
    '',
    'InvalidOperation Meta',
  ],
  rename_partition: ['string string [string] Partition', '', 'InvalidOperation Meta'],
  drop_table_with_environment_context: ['string string bool Context', '', 'NoSuchObject Meta'],
  drop_partition_with_environment_context: [
    'string string [string] bool Context',
    'bool',
    'NoSuchObject Meta',
  ],
  drop_partition: ['string string [string] bool', 'bool', 'NoSuchObject Meta'],
  drop_partitions_req: ['DropRequest', 'Partitions', 'NoSuchObject Meta'],
  partition_name_to_spec: ['string', '{string:string}', 'Meta'],

  get_all_functions: ['', 'List', 'Meta'],
  get_function: ['string string', 'Empty', 'Meta NoSuchObject'],
  create_function: ['Empty', '', 'AlreadyExists InvalidObject Meta NoSuchObject'],
  get_primary_keys: ['Empty', 'List', 'Meta NoSuchObject'],
  open_txns: ['Empty', 'Empty', ''],

  update_table_column_statistics: ['Statistics', 'bool', 'NoSuchObject InvalidObject Meta InvalidInput'],
  update_partition_column_statistics: ['Statistics', 'bool', 'NoSuchObject InvalidObject Meta InvalidInput'],
  delete_table_column_statistics: [
    'string string string',
    'bool',
    'NoSuchObject Meta InvalidObject InvalidInput',
  ],
  get_table_statistics_req: ['StatsRequest', 'TableStats', 'NoSuchObject Meta'],
  get_partitions_statistics_req: ['StatsRequest', 'PartitionStats', 'NoSuchObject Meta'],

  lock: ['LockRequest', 'Lock', 'NoSuchTxn TxnAborted'],
  check_lock: ['Lock', 'Lock', 'NoSuchTxn TxnAborted NoSuchLock'],
  unlock: ['Lock', '', 'NoSuchLock TxnOpen'],
  heartbeat: ['Lock', '', 'NoSuchLock NoSuchTxn TxnAborted'],
  show_locks: ['LockFilter', 'ShownLocks', ''],

  get_current_notificationEventId: ['', 'EventId', ''],
  get_next_notification: ['EventRequest', 'Events', ''],
  get_notification_events_count: ['CountRequest', 'Count', ''],
  fire_listener_event: ['FireRequest', 'Empty', ''],
  markPartitionForEvent: ['string string {string:string} i32', '', MARK_THROWS],
  isPartitionMarkedForEvent: ['string string {string:string} i32', 'bool', MARK_THROWS],

  create_ischema: ['ISchema', '', 'AlreadyExists NoSuchObject Meta'],
  alter_ischema: ['AlterSchemaRequest', '', 'NoSuchObject Meta'],
  get_ischema: ['SchemaName', 'ISchema', 'NoSuchObject Meta'],
  drop_ischema: ['SchemaName', '', 'NoSuchObject InvalidOperation Meta'],
  add_schema_version: ['SchemaVersion', '', 'AlreadyExists NoSuchObject Meta'],
  get_schema_version: ['VersionName', 'SchemaVersion', 'NoSuchObject Meta'],
  get_schema_latest_version: ['SchemaName', 'SchemaVersion', 'NoSuchObject Meta'],
  get_schema_all_versions: ['SchemaName', '[SchemaVersion]', 'NoSuchObject Meta'],
  drop_schema_version: ['VersionName', '', 'NoSuchObject Meta'],
  get_schemas_by_cols: ['FindRequest', 'Found', 'Meta'],
  map_schema_version_to_serde: ['MapRequest', '', 'NoSuchObject Meta'],
  set_schema_version_state: ['StateRequest', '', 'NoSuchObject InvalidOperation Meta'],
  add_serde: ['SerDe', '', 'AlreadyExists Meta'],
  get_serde: ['SerDeRequest', 'SerDe', 'NoSuchObject Meta'],
} as const;
