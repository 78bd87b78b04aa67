import type { AnswerOf, Endpoint, PathNames, SentBody, SentQuery } from '@schemalog/api';
import { API_ROOT, segment, withQuery, type Query } from '../navigation/urls';
import { stored } from '../storage';
import { inFormWords } from './advice';

/** Above the longest wait that the server makes on purpose. */
const TIMEOUT_MS = 60_000;

/** The `Authorization` header. It ends with the tab, and no cookie exists that another site could ride on. */
export const credentials = stored('sessionStorage', 'authorization');

class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if nothing answered. */
    readonly status: number,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

/** The path's parameters by name, the query and the body. */
export type Input<E extends Endpoint> = Readonly<Record<PathNames<E>, string | number>> & {
  readonly query?: SentQuery<E>;
} & (undefined extends SentBody<E> ? { readonly body?: undefined } : { readonly body: SentBody<E> });

export function targetOf<E extends Endpoint>({ path }: E, input: Input<E>): string {
  const filled = path.replace(/\{(\w+)\}/g, (_whole, name: PathNames<E>) => segment(input[name]));
  return withQuery(filled, input.query as Query);
}

interface Sending {
  readonly signal?: AbortSignal;
  readonly authorization?: string;
}

export function send<E extends Endpoint>(
  endpoint: E,
  input: Input<E>,
  sending?: Sending,
): Promise<AnswerOf<E>> {
  return exchange({ method: endpoint.method, target: targetOf(endpoint, input), body: input.body }, sending);
}

interface Exchange {
  readonly method: string;
  readonly target: string;
  readonly body?: unknown;
  readonly parse?: (text: string) => unknown;
}

/** For the routes that `api` does not define. */
export async function exchange<Answer>(
  { method, target, body, parse = JSON.parse }: Exchange,
  { signal, authorization = credentials.get() }: Sending = {},
): Promise<Answer> {
  const response = await fetch(API_ROOT + target, {
    method,
    headers: {
      Accept: 'application/json',
      // Keeps the browser's own password prompt away.
      'X-Requested-With': 'console',
      ...(body !== undefined && { 'Content-Type': 'application/json' }),
      ...(authorization && { Authorization: authorization }),
    },
    body: body === undefined ? undefined : JSON.stringify(body),
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
  }).catch(() => {
    const outcome = method === 'GET' ? '' : ' A change may or may not have been made.';
    throw new ApiError(`The registry does not answer. Check that it runs and is within reach.${outcome}`, 0);
  });
  const answer: unknown = await response
    .text()
    .then(parse)
    .catch(() => undefined);
  if (response.ok && answer !== undefined) return answer as Answer;
  // Iceberg's routes nest their message.
  const { error, message = error?.message } = (answer ?? {}) as {
    message?: string;
    error?: { message?: string };
  };
  throw new ApiError(
    inFormWords(message ?? `Something other than the registry answered, with HTTP ${response.status}.`),
    response.status,
  );
}
