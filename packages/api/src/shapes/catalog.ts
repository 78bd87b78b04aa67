import type { Infer } from './basics';
import { choice, flag, int32, integer, listOf, mapOf, object, oneOf, remark, request } from './basics';
import { text, texts, time, within, z } from './basics';
import { SubjectVersion } from './schemas';
import { FORMAT_NAMES, formatNamed, OWNER_TYPES, SERDE_TYPES, TABLE_TYPES } from './vocabulary';

/** Kept exactly as given: engines store their own metadata here. */
const parameters = mapOf(text);
const format = choice(FORMAT_NAMES, formatNamed);
const tableType = choice(TABLE_TYPES);
const owners = { owner: text.optional(), ownerType: choice(OWNER_TYPES).optional() };
const stamps = { parameters, createdAt: time, revision: integer.describe('Rises with each alteration.') };
const changes = {
  parameters: parameters.optional(),
  revision: integer
    .optional()
    .describe('Refuses an alteration, with 40931, unless this is still the revision.'),
};

export const Column = request({
  name: text.describe('Kept in lower case.'),
  type: text.describe("In Hive's syntax, such as map<string,int>."),
  comment: text.optional(),
});
export type Column = Infer<typeof Column>;
const columns = listOf(Column);

export const SerDe = request({
  name: text.optional(),
  library: text.optional().describe("Hive's serializationLib: the class that turns rows into bytes."),
  parameters: parameters.default({}),
  description: text.optional(),
  serializerClass: text.optional(),
  deserializerClass: text.optional(),
  type: oneOf(SERDE_TYPES).optional(),
});
export type SerDe = Infer<typeof SerDe>;

export const StorageDescriptor = object({
  location: remark().describe('A path or URI. Views and topics have none.'),
  inputFormat: text.optional(),
  outputFormat: text.optional(),
  serde: SerDe,
  parameters,
  compressed: flag.optional(),
  bucketCount: int32.optional(),
  bucketColumns: texts.optional(),
  sortColumns: listOf(request({ column: text, ascending: flag })).optional(),
  skew: request({
    columns: texts,
    values: listOf(texts),
    locations: listOf(request({ values: texts, location: text })),
  }).optional(),
  storedAsSubDirectories: flag.optional(),
});
/** Where and how rows are stored. Hive's `cols` are the `columns` of the table or partition that has this. */
export type StorageDescriptor = Infer<typeof StorageDescriptor>;

const storageInput = {
  format: format.optional().describe('Sets the three classes of `storage`, in place of any that it names.'),
  storage: request(StorageDescriptor.partial().shape).optional(),
};
const storage = {
  storage: StorageDescriptor,
  storageFormat: format.optional().describe('What `storage` amounts to, if it is a known format.'),
};

const databaseDetails = {
  description: text.optional(),
  location: remark().describe('By default <warehouse root>/<name>.db.'),
  ...owners,
};
const databaseInput = <Name extends z.ZodType>(name: Name) =>
  request({ name, ...databaseDetails, ...changes }, { ignoring: ['createdAt'] });

export const DatabaseInput = databaseInput(text);
export type DatabaseInput = Infer<typeof DatabaseInput>;
export const DatabaseChanges = databaseInput(text.optional());

export const Database = object({ name: text, ...databaseDetails, ...stamps });
export type Database = Infer<typeof Database>;

export const TableName = object({ database: text, name: text });
export type TableName = Infer<typeof TableName>;

export const TableSchema = SubjectVersion.extend({
  follow: flag.describe('The table moves on to each new version of the subject.'),
  owned: flag.describe("The catalog made the subject from the table's columns, and keeps it up with them."),
  message: text.optional().describe('The Protobuf message whose fields are the columns.'),
  problem: text.optional().describe('Why a table that follows its subject is not at the newest version.'),
});
/** The version that a table's columns come from. */
export type TableSchema = Infer<typeof TableSchema>;

export const TableSchemaInput = request(
  {
    subject: text,
    version: z
      .union([int32, oneOf(['latest'])], 'must be a number or latest')
      .optional()
      .describe('A number pins the table to that version.'),
    message: text
      .optional()
      .describe('Of a Protobuf schema. By default the one that the table has, or the first.'),
    follow: flag.optional().describe('By default, true unless `version` is a number.'),
    owned: flag
      .optional()
      .describe('Set in a copy of a table of plain columns, which gets a subject of its own.'),
  },
  { ignoring: ['problem'] },
);
export type TableSchemaInput = Infer<typeof TableSchemaInput>;

/** The catalog keeps these for engines, and gives them no meaning. */
const tableDetails = {
  ...owners,
  lastAccessedAt: time.optional(),
  retention: int32.optional(),
  viewOriginalText: text.optional(),
  viewExpandedText: text.optional(),
  rewriteEnabled: flag.optional(),
};

export const PartitionTerm = request({
  column: text.describe('A field of a struct follows a dot.'),
  transform: text.describe('identity, year, month, day, hour, bucket[N] or truncate[N].'),
  name: text.optional().describe('By default such as ts_day.'),
});
export type PartitionTerm = Infer<typeof PartitionTerm>;
const partitioning = listOf(PartitionTerm)
  .optional()
  .describe('Of an Iceberg table, in place of partition keys.');

const tableInput = <Name extends z.ZodType>(name: Name) =>
  request(
    {
      database: text.optional().describe('In an alteration, another database or name renames the table.'),
      name,
      type: tableType
        .optional()
        .describe('By default EXTERNAL_TABLE if it has a location, else MANAGED_TABLE.'),
      columns: columns.optional().describe('Without the partition keys. A table that is cast needs none.'),
      schema: TableSchemaInput.nullish().describe(
        'Casts the table over a subject. In an alteration, null gives it a subject of its own.',
      ),
      partitionKeys: columns.optional(),
      partitioning,
      ...storageInput,
      ...tableDetails,
      ...changes,
    },
    { ignoring: ['createdAt', 'storageFormat', 'partitionCount', 'columnHistory'] },
  );

export const TableInput = tableInput(text);
/** A `Table` is one too, so that it can be read, changed and sent back. Its comment is the parameter `comment`. */
export type TableInput = Infer<typeof TableInput>;
export const TableChanges = tableInput(text.optional()).describe('What is left out stays.');

export const FormerColumn = object({
  name: text,
  renamedTo: text.optional().describe('Absent if it was dropped.'),
  revision: integer.describe('The first without it.'),
});
export type FormerColumn = Infer<typeof FormerColumn>;

export const Table = TableName.extend({
  type: tableType,
  columns,
  schema: TableSchema.optional().describe('Absent only if the table has no columns.'),
  partitionKeys: columns,
  partitioning,
  ...storage,
  partitionCount: integer.optional(),
  columnHistory: listOf(FormerColumn).optional().describe('What became of columns that its files may have.'),
  ...tableDetails,
  ...stamps,
});
export type Table = Infer<typeof Table>;

export const TableSummary = TableName.extend({
  type: tableType,
  format: format.optional(),
  comment: text.optional(),
  schema: TableSchema.optional(),
  partitionCount: integer,
});
export type TableSummary = Infer<typeof TableSummary>;

export const partitionValues = texts.describe('One for each partition key, in their order.');

const partitionInput = <Values extends z.ZodType>(values: Values) =>
  request(
    { values, columns: columns.optional(), ...storageInput, lastAccessedAt: time.optional(), ...changes },
    { ignoring: ['name', 'schema', 'storageFormat', 'createdAt'] },
  );

export const PartitionInput = partitionInput(partitionValues);
/** What it leaves out is taken from the table, or in an alteration from the partition as it was. */
export type PartitionInput = Infer<typeof PartitionInput>;
export const PartitionChanges = partitionInput(partitionValues.optional());

export const Partition = object({
  name: text.describe('Such as day=2026-01-01/hour=7.'),
  values: partitionValues,
  columns: columns.describe("Those that its files were written with. The table's may have changed since."),
  schema: SubjectVersion.optional().describe('The version that those columns came from.'),
  ...storage,
  lastAccessedAt: time.optional(),
  ...stamps,
});
export type Partition = Infer<typeof Partition>;

export const partitionQuery = (maxLimit: number) => ({
  filter: text.optional().describe('Such as `day >= "2026-01-01" and hour < 12`.'),
  value: texts.optional().describe('Values for the first keys. An empty one matches anything.'),
  sort: oneOf(['name', 'value'])
    .optional()
    .describe("By name, as Hive lists them, or by each key's type, so that 2 comes before 10."),
  count: flag.optional().describe('Adds `total`.'),
  after: text.optional().describe('The `next` of the page before.'),
  limit: within(1, maxLimit).default(maxLimit),
});

/** As the client and the catalog take it: `values` is the parameter `value`. */
export type PartitionQuery = Partial<Omit<Infer<z.ZodObject<ReturnType<typeof partitionQuery>>>, 'value'>> & {
  readonly values?: readonly string[];
};

export const partitionPageOf = <Item extends z.ZodType>(item: Item) =>
  object({
    items: listOf(item),
    next: text.optional().describe('Absent on the last page.'),
    total: integer.optional().describe('How many match, on all pages.'),
  });
export type PartitionPage<Item = Partition> = Omit<Infer<ReturnType<typeof partitionPageOf>>, 'items'> & {
  readonly items: readonly Item[];
};

export type PartitionChoice =
  { readonly partitions: readonly (readonly string[])[] } | { readonly filter: string };
export const PartitionChoice = request({
  partitions: listOf(texts).optional(),
  filter: text.optional(),
}).refine(
  ({ partitions, filter }) => (partitions === undefined) !== (filter === undefined),
  'must have either "partitions" or "filter"',
) as z.ZodType<PartitionChoice, PartitionChoice>;

const spec = parameters.describe('Values for some or all partition keys, by key.');
export type PartitionSpec = Infer<typeof spec>;
export const PartitionSet = request({ spec });

export const Mark = object({
  name: text.describe('The spec as a partition name. Empty for the whole table.'),
  spec,
  markedAt: time,
});
/** Says that the set of partitions with these values is complete. */
export type Mark = Infer<typeof Mark>;

export const Warehouse = object({
  location: text.optional(),
  trashMs: integer.describe('How long dropped and overwritten files are kept.'),
});
export type Warehouse = Infer<typeof Warehouse>;

export const FileLayout = request({
  columns,
  tableColumns: columns
    .optional()
    .describe('Of restored files: those that their table had when they left it.'),
  storage: StorageDescriptor,
  parameters: parameters.describe("Those of the table or partition that override its SerDe's."),
});
/** How some files were written. */
export type FileLayout = Infer<typeof FileLayout>;

export const Settlement = request({ values: partitionValues, location: text });
export type Settlement = Infer<typeof Settlement>;

export const CommitPart = request({
  values: partitionValues,
  location: text,
  layout: int32.describe("An index into the commit's layouts."),
  revision: integer
    .optional()
    .describe(
      'What it must still be, or 0 for a new partition. Without it, the location must be the present one.',
    ),
  appends: flag.optional().describe('The files that were there stay.'),
  parameters: parameters.optional(),
});
export type CommitPart = Infer<typeof CommitPart>;

export const Commit = request({
  id: text,
  createdAt: time.describe("The table's, so that a later table of its name is not taken for it."),
  layouts: listOf(FileLayout),
  parts: listOf(CommitPart).describe(
    'One for each partition, or one without values for a table that has none.',
  ),
  alteration: TableInput.optional().describe(
    "Takes effect with the parts, which must replace all of the table's files.",
  ),
  empty: flag.optional().describe('It brings no file.'),
});
export type Commit = Infer<typeof Commit>;

export const Rename = object({ path: texts.describe('A column, and the fields within it.'), from: text });
export type Rename = Infer<typeof Rename>;

export const RewritePreview = object({
  table: Table,
  renames: listOf(Rename).describe("By Avro's aliases and Protobuf's numbers."),
  maxPartitions: integer.describe("How many of the table's partitions one commit can replace."),
});
export type RewritePreview = Infer<typeof RewritePreview>;
