import { failures } from '@schemalog/core';
import { systemClock, within } from '@schemalog/log';

const MAX_WAIT_MS = 30_000;

export interface Turn {
  /** Undefined if nobody is ahead. */
  readonly ready: Promise<void> | undefined;
  end(): void;
}

/** Commits to one table go one at a time, or all but one of them would write its file in vain. The log has the last word. */
export class Turns {
  private readonly last = new Map<string, Promise<void>>();

  /** All at once, so that two transactions cannot wait for each other. */
  take(tables: readonly string[]): Turn {
    const ahead = tables.flatMap((table) => this.last.get(table) ?? []);
    let end!: () => void;
    const ended = new Promise<void>((resolve) => (end = resolve));
    const done: Promise<void> = Promise.all([...ahead, ended]).then(() => {
      for (const table of tables) if (this.last.get(table) === done) this.last.delete(table);
    });
    for (const table of tables) this.last.set(table, done);
    if (ahead.length === 0) return { ready: undefined, end };
    const ready = within(systemClock, MAX_WAIT_MS, Promise.all(ahead)).then((inTime) => {
      if (!inTime)
        throw failures.overloaded('Earlier commits to the table have not finished. Nothing was changed.');
    });
    return { ready, end };
  }
}
