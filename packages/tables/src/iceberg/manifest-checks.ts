// A manifest brings its own Avro schema, so its records may be anything. These hold them to what we rely on.
import { damaged } from '../drivers/binary/faults';
import type { BoundPartitionField } from './partitioning';

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === 'string';
const isFlag: Test = (value) => typeof value === 'boolean';
const isBytes: Test = (value) => Buffer.isBuffer(value);
const isInteger: Test = (value) => typeof value === 'bigint' || Number.isInteger(value);
const isCount: Test = (value) => Number.isInteger(value) && (value as number) >= 0;
const upTo =
  (highest: number): Test =>
  (value) =>
    isCount(value) && (value as number) <= highest;
const maybe =
  (fits: Test): Test =>
  (value) =>
    value == null || fits(value);
const listOf =
  (fits: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(fits);

/** It throws, so as to name the innermost field at fault. */
function record(tests: Readonly<Record<string, Test>>): Test {
  const entries = Object.entries(tests);
  return (value) => {
    for (const [name, fits] of entries) {
      if (!fits((value as Record<string, unknown> | null | undefined)?.[name]))
        throw damaged(`its field ${name} is missing, or is not as Iceberg defines it`);
    }
    return true;
  };
}

const byField = (fits: Test) => maybe(listOf(record({ key: isInteger, value: fits })));

/** What format version 1 lacks or leaves optional may be absent. */
export const checkManifest = record({
  manifest_path: isText,
  manifest_length: isInteger,
  partition_spec_id: isInteger,
  content: (value) => value === undefined || upTo(1)(value),
  sequence_number: (value) => value === undefined || isCount(value),
  min_sequence_number: maybe(isInteger),
  added_snapshot_id: maybe(isInteger),
  partitions: maybe(
    listOf(
      record({
        contains_null: isFlag,
        contains_nan: maybe(isFlag),
        lower_bound: maybe(isBytes),
        upper_bound: maybe(isBytes),
      }),
    ),
  ),
});

/** Writers spell a UUID as text or as bytes. */
const PARTITION_VALUES = new Map<string, Test>([
  ['boolean', isFlag],
  ['float', (value) => typeof value === 'number'],
  ['double', (value) => typeof value === 'number'],
  ['decimal', isBytes],
  ['string', isText],
  ['uuid', (value) => isText(value) || isBytes(value)],
  ['fixed', isBytes],
  ['binary', isBytes],
]);

/** The type is unknown once the column is dropped, and for a transform that is not Iceberg's own. */
function partitionTest({ path, transform, unit, result }: BoundPartitionField): Test {
  const isKnown = path.length > 0 && (unit !== undefined || /^(identity|bucket|truncate)\b/.test(transform));
  return isKnown ? maybe(PARTITION_VALUES.get(result.kind) ?? isInteger) : () => true;
}

export function entryCheck(fields: readonly BoundPartitionField[]): Test {
  const tests = fields.map(partitionTest);
  return record({
    status: upTo(2),
    snapshot_id: maybe(isInteger),
    sequence_number: maybe(isCount),
    file_sequence_number: maybe(isInteger),
    data_file: record({
      content: maybe(upTo(2)),
      file_path: isText,
      file_format: isText,
      partition: (value) => {
        const values = typeof value === 'object' && value !== null ? Object.values(value) : undefined;
        return values?.length === tests.length && tests.every((fits, index) => fits(values[index]));
      },
      // Java has written -1 for a count that it did not know.
      record_count: isInteger,
      file_size_in_bytes: isCount,
      value_counts: byField(isInteger),
      null_value_counts: byField(isInteger),
      nan_value_counts: byField(isInteger),
      lower_bounds: byField(isBytes),
      upper_bounds: byField(isBytes),
      referenced_data_file: maybe(isText),
    }),
  });
}
