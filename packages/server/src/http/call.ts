import { API_ROOT } from '@schemalog/api';
import type { JsonObject, Registry, SchemaRequest, VersionSelector } from '@schemalog/core';
import { ALL_CONTEXTS, parseVersion, qualify, readSchemaRequest, resolveAlias } from '@schemalog/core';
import type { AccessCheck, Identity, Write } from '@schemalog/node';
import { Call } from '@schemalog/node';
import type { RequestHead } from '../forwarding';
import { forwardingOf, OFFSET_HEADER } from '../forwarding';
import type { Answer } from './answer';
import { NO_BODY, parseBody } from './body';
import type { Permission } from './permission';
import type { Query } from './query';
import type { Services } from './services';
import type { Target } from './target';
import { ICEBERG_ROOT } from './target';

/** No other product's leader has these. */
const OWN_ROOTS = [`${API_ROOT}/`, `${ICEBERG_ROOT}/`];

export interface RouteWrite<Reply, Shown = unknown> extends Write<Reply> {
  readonly present?: (registry: Registry, reply: Reply) => Shown | Promise<Shown>;
  /** Needed besides the route's own. */
  readonly permission?: Permission;
}

/** One request, as a route's handler sees it. */
export class HttpCall extends Call<Services> {
  readonly query: Query;
  /** Names and values in turn, to be added to the response. */
  readonly responseHeaders: string[] = [];
  body: Buffer = NO_BODY;
  private sentSchema: SchemaRequest | undefined;

  constructor(
    services: Services,
    identity: Identity,
    requestId: string,
    readonly request: RequestHead,
    private readonly target: Target,
    private readonly parameters: Readonly<Record<string, string | undefined>>,
  ) {
    super(services, identity, requestId, request.socket);
    this.query = target.query;
  }

  parameter(name: string): string {
    return this.parameters[name] ?? '';
  }

  /** Puts a subject in the context of a leading `/contexts/{context}`, unless it names its own. */
  inContext(subject: string): string {
    return qualify(subject, this.target.context);
  }

  /** The path's subject without following an alias. With no subject in the path, the context itself. */
  get scope(): string {
    return this.inContext(this.parameter('subject'));
  }

  /** The path's subject, or the one that it is an alias of. */
  subject({ state }: Registry): string {
    return resolveAlias(state, this.scope);
  }

  version(): VersionSelector {
    return parseVersion(this.parameter('version'));
  }

  subjectPrefix(fallback: string): string {
    const prefix = this.query.text('subjectPrefix');
    const { context } = this.target;
    if (context === undefined) return prefix ?? fallback;
    return prefix?.startsWith(':.') || prefix?.startsWith(ALL_CONTEXTS)
      ? prefix
      : this.inContext(prefix ?? '');
  }

  json(): JsonObject {
    return parseBody(this.body);
  }

  schemaRequest(): SchemaRequest {
    return (this.sentSchema ??= readSchemaRequest(parseBody(this.body, { isSchema: true })));
  }

  /** Runs the handler if the caller has the permission. */
  handle<T>(permission: Permission, handler: (call: HttpCall) => T): T | Promise<T> {
    if (!this.services.settings.access) return handler(this);
    return this.guarded(this.checkOf(permission), () => handler(this));
  }

  /** Gives the write's reply if this node leads, and otherwise the leader's `Answer` to the same request. */
  async write<Reply, Shown = Reply>({
    permission,
    ...write
  }: RouteWrite<Reply, Shown>): Promise<NoInfer<Shown> | Answer> {
    const { peers, logins, settings } = this.services;
    const check = permission && settings.access && this.checkOf(permission);
    if (check) await this.demand(check);
    const forwarding = forwardingOf(this.request);
    const result = await this.submit(write, {
      owner: logins.writerTag(this.identity),
      portable: !OWN_ROOTS.some((root) => this.target.path.startsWith(root)),
      forward: (target, attempt) => peers.forward(this, target, attempt),
      ...forwarding,
    });
    if (result.kind === 'forwarded') return result.answer;
    if (forwarding.hops) this.responseHeaders.push(OFFSET_HEADER, String(result.offset));
    return result.reply as Shown;
  }

  protected override describe() {
    return { method: this.request.method, path: this.request.url?.split('?', 1)[0] };
  }

  private checkOf({ check }: Permission): AccessCheck | undefined {
    return check && ((registry) => check(this, registry));
  }
}
