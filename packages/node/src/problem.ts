import type { NodeProblem } from '@schemalog/api';

/** Something wrong, as status, the metrics and the doctor show it. */
export type { NodeProblem };

export interface ProblemSource {
  problems(): NodeProblem[];
}

/** The server cannot start, for a cause that the operator can remove. The message says how. */
export class StartupError extends Error {
  override readonly name = 'StartupError';
}

/** There is no such topic or data directory, and whoever opens it may not create one. */
export class MissingLogError extends StartupError {}
