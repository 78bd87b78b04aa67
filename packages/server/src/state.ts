import { catalogExtension } from '@schemalog/catalog/state';
import { createState, type FeatureOptions, type RegistryState } from '@schemalog/core';
import { tableLocks } from '@schemalog/metastore/resident';

/** An empty state that knows every kind of record which this release writes. */
export function newRegistryState(options?: FeatureOptions): RegistryState {
  return createState(options, [catalogExtension, tableLocks]);
}
