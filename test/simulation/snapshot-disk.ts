import type { Clock } from '@schemalog/log';
import type { SnapshotStore } from '../../packages/node/src/cluster/cluster-node';

/** Outlives the processes of one node. Saving takes time, in which the state changes and the process may die. */
export class SnapshotDisk {
  saved: { header: string; frames: Buffer[] } | undefined;

  storeFor(clock: Clock): SnapshotStore {
    return {
      header: this.saved && JSON.parse(this.saved.header),
      sameBrokers: true,
      isInPlace: () => true,
      frames: () => this.saved.frames,
      save: async (header, frames) => {
        const written = [];
        for (const frame of frames) {
          if (frame.length > 0) written.push(frame);
          await new Promise<void>((resolve) => clock.after(20, resolve));
        }
        this.saved = { header: JSON.stringify(header), frames: written };
      },
      setAside: () => undefined,
    };
  }
}
