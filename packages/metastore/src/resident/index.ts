// What every node holds of the metastore. The rest is loaded when a request, a table or a setting needs it.
/* eslint-disable @typescript-eslint/no-require-imports */
import type * as Act from '../act';
import type * as Thrift from '../thrift';

export * from '../lazy-iceberg';
export { tableLocks } from '../table-locks';
export type { RunningMetastore } from '../thrift';

const FIRST_SWEEP_AFTER_MS = 60_000;
const SWEEP_INTERVAL_MS = 3_600_000;

export function loadThrift(): typeof Thrift {
  return require('../thrift') as typeof Thrift;
}

/** Deletes what has expired in the warehouse's trash from now on, until the function that it gives is called. */
export function keepSweeping(services: Act.CatalogCall['services']): () => void {
  if (services.settings.catalog.warehouse === undefined) return () => {};
  const after = (delayMs: number): NodeJS.Timeout =>
    setTimeout(() => {
      timer = after(SWEEP_INTERVAL_MS);
      void (require('../act') as typeof Act).warehouseOf({ services }).sweep();
    }, delayMs).unref();
  let timer = after(FIRST_SWEEP_AFTER_MS);
  return () => clearTimeout(timer);
}
