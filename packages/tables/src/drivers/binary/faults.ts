import { StoreError } from '@schemalog/warehouse';
import { DataError, TableError } from '../../errors';

export function damaged(detail: string, cause?: unknown): DataError {
  return new DataError(`the file is damaged: ${detail}`, {}, cause === undefined ? undefined : { cause });
}

export function cutShort(): DataError {
  return damaged('it ends too early');
}

/** Decoders and libraries meet bad bytes with errors of their own. Failures of the disk stay as they are. */
export function asDamage(error: unknown): unknown {
  if (error instanceof TableError || error instanceof StoreError) return error;
  const { name, message, syscall } = error as NodeJS.ErrnoException;
  // Its message would speak of a library's code.
  if (name === 'TypeError') return damaged('a part of it is missing, or of the wrong kind', error);
  return syscall ? error : damaged(message.replace(/\.$/, ''), error);
}
