// All that a node needs of the catalog until someone asks about a table.
export { catalog as catalogExtension, CatalogState } from './catalog-state';
export { isBehind } from './iceberg-following';
