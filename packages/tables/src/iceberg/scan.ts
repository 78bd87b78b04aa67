// Which files a read of the current snapshot needs, and which deletes apply to each.
import { compileRangeFilter, printHiveType } from '@schemalog/catalog';
import type { Range } from '@schemalog/catalog';
import { currentSnapshot, type Field } from '@schemalog/catalog/iceberg';
import { printScalar } from '../conversion/scalar-text';
import { at } from '../errors';
import { boundFrom, hiveTypeOf, primitiveOf, valueOf } from './datum';
import type { Primitive, Scalar } from './datum';
import { CONTENT, readManifest } from './manifests';
import type { ByField, ContentFile, FieldSummary, Layout, ManifestEntry, ManifestFile } from './manifests';
import { sourceBounds, tupleKey } from './partitioning';
import type { BoundPartitionField, Tuple } from './partitioning';
import type { IcebergTable } from './table';

/** The ids of a position delete file's columns. */
export const DELETE_IDS = { path: 2147483546, position: 2147483545 };
const MANIFESTS_AT_ONCE = 8;

export interface FileTask {
  readonly path: string;
  readonly sizeBytes: number;
  readonly rowCount: number;
  readonly layout: Layout;
  readonly partition: Tuple;
  readonly deletes: readonly ContentFile[];
}

const of = <T>(values: ByField<T> | undefined, id: number) => values?.find(({ key }) => key === id)?.value;
const isFloating = ({ kind }: Primitive) => kind === 'float' || kind === 'double';

/** A filter puts NaN above all numbers, and Java orders UUIDs as signed. */
function printBounds(type: Primitive, [lower, upper]: readonly (Scalar | undefined)[], mayHaveNan: boolean) {
  if (type.kind === 'uuid' || Number.isNaN(lower) || Number.isNaN(upper)) return {};
  const print = (bound: Scalar | undefined) => {
    try {
      return bound === undefined ? undefined : printScalar(valueOf(type, bound));
    } catch {
      // A time beyond the year 9999.
      return undefined;
    }
  };
  return { lower: print(lower), upper: mayHaveNan && isFloating(type) ? undefined : print(upper) };
}

function rangeInFile(file: ContentFile, { id, type }: Field): Range[] {
  if (typeof type !== 'string') return [];
  const primitive = primitiveOf(type);
  const nulls = of(file.null_value_counts, id);
  const bounds = [of(file.lower_bounds, id), of(file.upper_bounds, id)].map(
    (bytes) => bytes && boundFrom(primitive, bytes),
  );
  const mayHaveValue = nulls === undefined || nulls !== of(file.value_counts, id);
  return [
    {
      ...printBounds(primitive, bounds, of(file.nan_value_counts, id) !== 0),
      mayHaveNull: nulls !== 0,
      mayHaveValue,
    },
  ];
}

function rangeInPartition(field: BoundPartitionField, value: Scalar | null): Range {
  if (value === null) return { mayHaveNull: true, mayHaveValue: false };
  return {
    ...printBounds(field.source, sourceBounds(field, value, value), false),
    mayHaveNull: false,
    mayHaveValue: true,
  };
}

function rangeInManifest(field: BoundPartitionField, summary: FieldSummary): Range {
  const {
    lower_bound: lower,
    upper_bound: upper,
    contains_nan: hasNan,
    contains_null: mayHaveNull,
  } = summary;
  const bounds =
    lower && upper ? sourceBounds(field, boundFrom(field.result, lower), boundFrom(field.result, upper)) : [];
  return { ...printBounds(field.source, bounds, hasNan !== false), mayHaveNull, mayHaveValue: true };
}

/** `rangeOf` is given each partition field that says something of the column, with its place in the spec. */
function partitionRanges(
  { fields }: Layout,
  { id }: Field,
  rangeOf: (field: BoundPartitionField, index: number) => Range | undefined,
): Range[] {
  const tells = ({ transform }: BoundPartitionField) =>
    /^(identity|hour|day|month|year|bucket|truncate)\b/.test(transform);
  return fields.flatMap((field, index) =>
    field['source-id'] === id && tells(field) ? (rangeOf(field, index) ?? []) : [],
  );
}

function mayName(
  { referenced_data_file: only, lower_bounds: lower, upper_bounds: upper }: ContentFile,
  path: string,
): boolean {
  const [least, greatest, name] = [of(lower, DELETE_IDS.path), of(upper, DELETE_IDS.path), Buffer.from(path)];
  return only
    ? only === path
    : !(least && least.compare(name) > 0) && !(greatest && greatest.compare(name) < 0);
}

/** Names the file in an error about its data. */
function within<T>(file: string | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw at({ file }, error);
  }
}

export function columnsOf({ schema }: Layout): { name: string; type: string }[] {
  const { fields } = hiveTypeOf(schema) as ReturnType<typeof hiveTypeOf> & { kind: 'struct' };
  return fields.map(({ name, type }) => ({ name: name.toLowerCase(), type: printHiveType(type) }));
}

/** In the order in which the files were added. What cannot be honoured is refused here, before any row is read. */
export async function planScan(table: IcebergTable, filter: string): Promise<FileTask[]> {
  const current = table.layout();
  const mayPass = compileRangeFilter(filter, columnsOf(current));
  const byName = new Map(current.schema.fields.map((field) => [field.name.toLowerCase(), field]));
  const passes = (rangesOf: (column: Field) => Range[]) => {
    const known = new Map<string, Range[]>();
    return mayPass((name) => known.get(name) ?? known.set(name, rangesOf(byName.get(name)!)).get(name)!);
  };

  async function eachEntry(
    manifests: readonly ManifestFile[],
    take: (entry: ManifestEntry, layout: Layout) => void,
  ) {
    const list = currentSnapshot(table.metadata)?.['manifest-list'];
    const wanted = manifests
      .map((manifest) => ({ manifest, layout: table.layoutOf(manifest) }))
      .filter(({ manifest: { partitions }, layout }) =>
        within(list, () =>
          passes((column) =>
            partitionRanges(
              layout,
              column,
              (field, index) => partitions?.[index] && rangeInManifest(field, partitions[index]),
            ),
          ),
        ),
      );
    while (wanted.length > 0) {
      const some = wanted.splice(-MANIFESTS_AT_ONCE).reverse();
      if (some.some(({ manifest }) => manifest.key_metadata)) throw table.refusal('is encrypted');
      const lists = await Promise.all(
        some.map(({ manifest, layout }) => readManifest(table.files, manifest, layout.fields)),
      );
      for (const [index, { manifest, layout }] of some.entries())
        within(manifest.manifest_path, () => lists[index]!.forEach((entry) => take(entry, layout)));
    }
  }

  const placeOf = ({ spec }: Layout, partition: Tuple) => `${spec['spec-id']} ${tupleKey(partition)}`;
  const manifests = await table.manifests();
  const deletes = new Map<string, ManifestEntry[]>();
  let lastGlobalEquality = -1;
  await eachEntry(
    manifests.filter(({ content }) => content !== CONTENT.data),
    (entry, layout) => {
      const { content, partition } = entry.data_file;
      if (content === CONTENT.equalityDeletes && layout.fields.every(({ transform }) => transform === 'void'))
        lastGlobalEquality = Math.max(lastGlobalEquality, entry.sequence_number!);
      else if (!deletes.get(placeOf(layout, partition))?.push(entry))
        deletes.set(placeOf(layout, partition), [entry]);
    },
  );

  function requireReadable({ file_format: format, file_path: path, key_metadata: key }: ContentFile): void {
    if (key) throw table.refusal('is encrypted');
    if (format.toUpperCase() === 'PUFFIN') throw table.refusal(`has deletion vectors, in ${path}`);
    if (format.toUpperCase() !== 'PARQUET')
      throw table.refusal(`has ${format} files, such as ${path}, and only Parquet can be read`);
  }

  const tasks: (FileTask & { sequence: number })[] = [];
  await eachEntry(
    manifests.filter(({ content }) => content === CONTENT.data),
    ({ data_file: file, sequence_number: sequence }, layout) => {
      const { file_path: path, partition } = file;
      const rangesOf = (column: Field) => [
        ...partitionRanges(layout, column, (field, index) =>
          rangeInPartition(field, partition[index] ?? null),
        ),
        ...rangeInFile(file, column),
      ];
      if (!passes(rangesOf)) return;
      const applying = (deletes.get(placeOf(layout, partition)) ?? [])
        .filter(({ data_file: each, sequence_number: at }) =>
          each.content === CONTENT.equalityDeletes
            ? at! > sequence!
            : at! >= sequence! && mayName(each, path),
        )
        .map((entry) => entry.data_file);
      if (
        lastGlobalEquality > sequence! ||
        applying.some(({ content }) => content === CONTENT.equalityDeletes)
      )
        throw table.refusal('has equality deletes, which only a compaction would apply');
      [file, ...applying].forEach(requireReadable);
      tasks.push({
        path,
        sizeBytes: file.file_size_in_bytes,
        rowCount: file.record_count,
        layout,
        partition,
        deletes: applying,
        sequence: sequence!,
      });
    },
  );
  return tasks.sort((a, b) => a.sequence - b.sequence);
}
