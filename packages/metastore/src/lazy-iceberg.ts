// A node loads nothing of Iceberg until a request or a table needs it.
import { CatalogState, isBehind } from '@schemalog/catalog/state';
import { activeMirror } from '@schemalog/core';
import type { CatalogCall } from './act';
import type * as Iceberg from './iceberg';

const FOLLOW_INTERVAL_MS = 1_000;
const FOLLOW_RETRY_MS = 30_000;

export type IcebergOperation = keyof typeof Iceberg.operations;

let loaded: typeof Iceberg | undefined;

export function loadIceberg(): typeof Iceberg {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- kept out of start-up
  return (loaded ??= require('./iceberg') as typeof Iceberg);
}

/** While this node leads, it moves Iceberg tables on with their subjects. The result stops it, and releases the storage. */
export function keepIcebergFollowing(services: CatalogCall['services']): () => void {
  const { node } = services;
  let pausedUntilMs = 0;
  const timer = setInterval(() => {
    const followers = node.state.extension(CatalogState).icebergFollowers();
    if (followers.length === 0 || Date.now() < pausedUntilMs || node.status().role !== 'leader') return;
    if (!followers.some((table) => isBehind(node.state, table))) return;
    // A mirror's tables move with their source's.
    const mirror = activeMirror(node.state, services.settings.mirror);
    if (mirror && mirror.context === undefined) return;
    pausedUntilMs = Infinity;
    void loadIceberg()
      .catchUpAll(services)
      .then((isDone) => (pausedUntilMs = isDone ? 0 : Date.now() + FOLLOW_RETRY_MS));
  }, FOLLOW_INTERVAL_MS).unref();
  return () => {
    clearInterval(timer);
    loaded?.sharedBy({ services }).files.store.close();
  };
}
