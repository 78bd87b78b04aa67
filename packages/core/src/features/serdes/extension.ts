import { joinParts, snapshotOfAll, tablePart } from '../../state/backup-parts';
import type { BackupPart, Restore } from '../../state/backup-parts';
import type { Extension } from '../../state/extension';
import type { RegistryState } from '../../state/registry-state';
import { governanceOf } from '../governance/records';
import { sweepChunks } from './files';
import { chunkNames, chunkRecord, fileRecord, serdesOf, serdesRecord, SerDesRecords } from './records';

function backUp(state: RegistryState, restore: Restore | undefined): BackupPart {
  const { definitions, files, chunks } = serdesOf(state);
  const mapped = restore?.selection?.rows.flatMap((row) => governanceOf(state).noteOf(row)?.serdes ?? []);
  const fileIds = mapped
    ? [...new Set(mapped.flatMap((name) => definitions.get(name)?.fileId ?? []))]
    : files.names();
  // None of an unfinished upload. A file that has lost a chunk goes as it is, or no backup could be taken.
  const missingChunks = fileIds
    .flatMap((fileId) => files.get(fileId) ?? [])
    .flatMap(chunkNames)
    .filter((name) => chunks.has(name))
    .filter((name) => !restore || !serdesOf(restore.target).chunks.has(name));
  return {
    ...joinParts([
      tablePart(state, restore, {
        noun: 'file',
        tableOf: (each) => serdesOf(each).files,
        recordOf: fileRecord,
        selected: () => fileIds,
      }),
      tablePart(state, restore, {
        noun: 'SerDes',
        tableOf: (each) => serdesOf(each).definitions,
        recordOf: serdesRecord,
        selected: () => mapped ?? [],
      }),
    ]),
    // Read one by one, so that the files are never all in memory.
    beforeVersions: snapshotOfAll(missingChunks, (name) => chunkRecord(name, chunks.read(name))),
  };
}

export const serdes: Extension = { Records: SerDesRecords, housekeeping: sweepChunks, backUp };
