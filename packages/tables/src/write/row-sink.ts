import type { WriteMode } from '../commit/destination';
import type { TableOptions } from '../connection';
import type { TimeNotation } from '../conversion/time-text';
import type { Column } from '../driver';
import { TableError } from '../errors';
import type { Place } from '../errors';
import type { Value } from '../values';

export interface WriteOptions extends TableOptions {
  /** What to do if the partition, or a table without partitions, has rows. `create`, the default, refuses. */
  readonly mode?: WriteMode;
  /** Without this, a write of no rows fails: that is also what a failed step before it delivers. */
  readonly allowEmpty?: boolean;
  /** Ends the write as a failure does. */
  readonly signal?: AbortSignal;
}

export interface WriteResult {
  readonly rows: number;
  /** Names such as `day=2026-01-01`. */
  readonly partitions: readonly string[];
}

/** One value for each of the write's columns. A missing one is undefined. */
export type InputRow = (Value | undefined)[];

/** A write under way, to a table of any kind. */
export interface RowSink {
  readonly columns: readonly Column[];
  /** The table's. */
  readonly parameters: ReadonlyMap<string, string>;
  readonly times: TimeNotation;
  /** Takes the rows over. `placeOf` tells where the one at an index came from. */
  add(rows: InputRow[], placeOf: (index: number) => Place): Promise<void>;
}

export function noRows(): TableError {
  return new TableError('There are no rows, so nothing was written. If that is meant, allow an empty write.');
}
