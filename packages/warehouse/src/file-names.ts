// What the name of a file in a table's folder tells.
import { basename } from 'node:path';

const OWN_NAME = /^part-\d+-\d{5,}-[\da-f-]{36}(\.\w+)$/;
const SPARK_OR_HIVE_NAME = /^(part-\d{5}|\d{6}_\d+)/;
const TRINO_NAME = /^\d{8}_\d{6}_\d{5}_/;

/** Engines pass over the others. */
export function isVisible(name: string): boolean {
  return !/^[_.]/.test(name);
}

/** By time first, so that appended rows are read after those before them. */
export function dataFileName(writeId: string, index: number, extension: string): string {
  return `part-${Date.now()}-${String(index).padStart(5, '0')}-${writeId}${extension}`;
}

/** Undefined for a file that is not ours. */
export function ownExtensionOf(path: string): string | undefined {
  return OWN_NAME.exec(basename(path))?.[1];
}

export function isNamedBySparkOrHive(path: string): boolean {
  return SPARK_OR_HIVE_NAME.test(basename(path)) && !ownExtensionOf(path);
}

export function isNamedByEngine(path: string): boolean {
  return isNamedBySparkOrHive(path) || TRINO_NAME.test(basename(path));
}

/** The hidden file, beside one of ours, that says how it was written. */
export function noteOf(path: string): string {
  const name = basename(path);
  return `${path.slice(0, -name.length)}.${name}.columns`;
}
