// Decisions do no I/O, but some depend on whether a folder has files.
import type { Contents, Survey, TableName } from '@schemalog/catalog';
import { CatalogState, isManaged } from '@schemalog/catalog';
import type { Registry } from '@schemalog/core';
import { unlessRefused } from '@schemalog/core';
import { isNamedByEngine, ownExtensionOf, store } from '@schemalog/warehouse';
import type { CatalogCall } from './act';

/** An engine's files in an external table may have been written for another, so that this one only describes them. */
async function look(
  location: string,
  { managed, hasWarehouse }: { managed: boolean; hasWarehouse: boolean },
) {
  const folder = store.pathOf(location);
  if (folder === undefined) return undefined;
  const files = await store.dataFiles(folder);
  // A node without a warehouse may well have none of the writers' disks.
  if (!files) return hasWarehouse ? 'none' : undefined;
  if (files.some(({ path }) => ownExtensionOf(path) ?? (managed && isNamedByEngine(path)))) return 'written';
  return files.length > 0 ? 'placed' : 'none';
}

/**
 * Tries the decision, to learn which folders it asks about, and looks at those. Any other that it asks about later
 * has changed meanwhile, and is taken to have files.
 */
export async function withSurvey<Result, Given = never>(
  call: CatalogCall,
  table: TableName,
  decide: (registry: Registry, survey: Survey, given?: Given) => Result,
): Promise<(registry: Registry, given?: Given) => Result> {
  const asked = new Map<string, string>();
  const keyOf = (location: string, revision: number) => `${revision} ${location}`;
  const managed = await call.read((registry) => {
    unlessRefused(() =>
      decide(registry, (location, revision) => (asked.set(keyOf(location, revision), location), 'none')),
    );
    const stored = registry.state.extension(CatalogState).table(table);
    return stored !== undefined && isManaged(stored);
  });
  const hasWarehouse = call.services.settings.catalog.warehouse !== undefined;
  const seen = new Map<string, Contents | undefined>();
  for (const [key, location] of asked) {
    const contents = await look(location, { managed, hasWarehouse }).catch(() => undefined);
    if (contents === 'written') break;
    seen.set(key, contents);
  }
  const survey: Survey = (location, revision) =>
    seen.has(keyOf(location, revision)) ? seen.get(keyOf(location, revision)) : 'written';
  return (registry, given) => decide(registry, survey, given);
}
