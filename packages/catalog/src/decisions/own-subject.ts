// The subject that the catalog keeps for a table of plain columns.
import type { AddStep, Registry, RegistryState } from '@schemalog/core';
import { copyVersions, findRepeated, governanceOf, joinSubject, register } from '@schemalog/core';
import { softDeleteSubject, unlessRefused, updateConfig } from '@schemalog/core';
import { schemaOfColumns } from '../mapping/to-avro';
import type { Column, SchemaVersion } from '../model';
import { CATALOG_CONTEXT } from '../names';

const CONTEXT_SCOPE = joinSubject(CATALOG_CONTEXT, '');

/** Engines change columns freely. The level is the context's, so that one setting can change it for all tables. */
function defaultToNoChecks(state: RegistryState, add: AddStep): void {
  if (state.configs.get(CONTEXT_SCOPE)?.compatibilityLevel) return;
  const change = {
    type: 'config.updated' as const,
    subject: CONTEXT_SCOPE,
    details: { compatibility: 'NONE' },
  };
  add({ ...updateConfig(state, CONTEXT_SCOPE, { compatibilityLevel: 'NONE' }), change });
}

/** Registers the columns as the subject's next version, unless they are its latest. */
export function registerColumns(
  registry: Registry,
  add: AddStep,
  { subject, recordName }: { subject: string; recordName: string },
  columns: readonly Column[],
): number {
  const { state } = registry;
  defaultToNoChecks(state, add);
  const request = { type: 'AVRO', text: schemaOfColumns(recordName, columns), references: [] } as const;
  const registration = { subject, request, normalize: false };
  const repeated = findRepeated(registry, registration);
  // Going back to earlier columns is a change like any other, which the level must allow.
  const goesBack = repeated && repeated.version !== state.subjects.latest(subject)?.version;
  return add(
    register(
      registry,
      goesBack ? { ...registration, request: { ...request, version: 'next' } } : registration,
    ),
  ).version;
}

/**
 * Gives a renamed table's versions and config to the subject of its new name, and tells where each version went.
 * Undefined if that subject is in use or has rules of its own, which a copy would pass by.
 */
export function moveVersions(
  state: RegistryState,
  add: AddStep,
  from: string,
  subject: string,
): Map<number, SchemaVersion> | undefined {
  if (state.subjects.latest(subject) || governanceOf(state).metadata.has(subject)) return undefined;
  const config = state.configs.get(from);
  if (config && !state.configs.has(subject)) {
    const change = {
      type: 'config.updated' as const,
      subject,
      details: { compatibility: config.compatibilityLevel },
    };
    add({ ...updateConfig(state, subject, config), change });
  }
  const rows = state.subjects.liveRows(from);
  const versions = add(copyVersions(state, rows, subject));
  return new Map(versions.map((version, index) => [rows[index]?.version ?? 0, { subject, version }]));
}

/** A soft delete, so that its ids still resolve. The subject stays if anything else needs it. */
export function retireSubject(state: RegistryState, add: AddStep, subject: string): void {
  const plan = unlessRefused(() => softDeleteSubject(state, subject));
  if (plan) add({ ...plan, change: { type: 'subject.deleted', subject } });
}
