// What all of the catalog's decisions share.
import { createHash } from 'node:crypto';
import type { Change, RegistryState } from '@schemalog/core';
import { eventsOf } from '@schemalog/core';
import { catalogFailures } from '../failures';
import type { TableName } from '../names';
import { tableSubject } from '../names';

/** What a decision needs to know of the world outside the log. */
export interface CatalogAct {
  readonly timestamp: number;
  /** The folder under which databases lie by default. */
  readonly warehouse?: string;
  /** Engines can reach the catalog, and so can write files of which the log hears nothing. */
  readonly hasEngines?: boolean;
}

const ID_CHARS = 10;

/** The first of the ids that a text gives which `isUsable` accepts. */
export function idFrom(text: string, isUsable: (id: string) => boolean): string {
  for (let attempt = 0; ; attempt++) {
    const id = createHash('sha256').update(`${attempt} ${text}`).digest('base64url').slice(0, ID_CHARS);
    if (isUsable(id)) return id;
  }
}

/** It runs with the history, so that what is dropped and created again never repeats a revision. */
export function nextRevision(state: RegistryState, previous?: { readonly revision: number }): number {
  return Math.max(eventsOf(state).lastSequence, previous?.revision ?? 0) + 1;
}

export function requireRevision(
  what: string,
  stored: { revision: number },
  given: { revision?: number },
): void {
  if (given.revision === undefined || given.revision === stored.revision) return;
  throw catalogFailures.staleRevision(
    `${what} has changed since it was read: its revision is ${stored.revision}, not ${given.revision}. Read it again.`,
  );
}

/** `base` with the fields that `changes` gives. */
export function overlaid<Base extends object, Changes extends object>(
  base: Base,
  changes: Changes,
): Base & Changes {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  return { ...base, ...Object.fromEntries(given) } as Base & Changes;
}

export function tableChange(type: Change['type'], table: TableName, details?: Change['details']): Change {
  return {
    type,
    subject: tableSubject(table),
    details: { database: table.database, table: table.name, ...details },
  };
}
