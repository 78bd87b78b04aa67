import type { Method } from '@schemalog/api';
import type { BodyLimit } from './body';
import type { HttpCall } from './call';
import type { Permission } from './permission';

/** Returns an `Answer`, or any other value to be sent as JSON, or a promise of either. */
export type Handler = (call: HttpCall) => unknown;

export interface RouteOptions {
  /** Matched ahead of express, which costs several times more than these routes' own work. */
  readonly hot?: boolean;
  /** Hot, and served even ahead of node:http where the connection allows. Its answer must not stream. */
  readonly lean?: boolean;
  /** For machines that watch the node: answered before it has caught up, and whatever they accept. */
  readonly probe?: boolean;
  /** Takes a body of any media type, up to a limit of its own. */
  readonly rawBody?: BodyLimit;
  /** Answers with a file, whatever the client accepts. */
  readonly rawAnswer?: boolean;
  /** It can answer with Server-Sent Events in place of JSON. */
  readonly streamsEvents?: boolean;
}

export interface Route extends RouteOptions {
  readonly method: Method;
  /** With parameters as in OpenAPI: `/subjects/{subject}`. */
  readonly path: string;
  readonly permission: Permission;
  /** Includes the check of the permission. */
  readonly handle: Handler;
}

export function route(
  method: Method,
  path: string,
  permission: Permission,
  handle: Handler,
  options: RouteOptions = {},
): Route {
  return { method, path, permission, handle: (call) => call.handle(permission, handle), ...options };
}

export interface RouteTable {
  /** Those that are matched ahead of express. */
  readonly hot: readonly Route[];
  /** Loads the code of every feature. */
  all(): Route[];
}
