import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import type { Act, Command, Plan, Registry, Rights } from '@schemalog/core';
import {
  AccessDenied,
  accessRulesOf,
  asSeenWith,
  Failure,
  failures,
  KeysetNeeded,
  openRestore,
  requireUnmirrored,
  sealRecord,
  UNRESTRICTED,
  withEvent,
} from '@schemalog/core';
import { RequestAnalyzer } from './analysis/analysis';
import type {
  ForwardAttempt,
  ForwardResult,
  ForwardTarget,
  WriteRequest,
  WriteResult,
} from './cluster/cluster-node';
import { Deferred } from './cluster/deferred';
import type { Identity } from './identity';
import type { NodeServices } from './services';

/** Throws `AccessDenied`. It is never called for an admin, or while access rules are off. */
export type AccessCheck = (registry: Registry) => void;

export interface Write<Reply> extends Pick<Command<Reply>, 'recall'> {
  readonly decide: (registry: Registry) => Plan<Reply>;
  /** For a write that changes nothing that anyone would look for in the history. */
  readonly withoutEvent?: boolean;
  /** For the one write that may change what a mirror holds: its promotion. */
  readonly ownsMirror?: boolean;
  /** Turns the reply into the answer, on the node that did the write. */
  readonly present?: (registry: Registry, reply: Reply) => unknown;
}

/** How a write reaches the leader, if that is another node. */
export interface Relay<Answer> extends Omit<WriteRequest<Answer>, 'headers'> {
  /** Whether another product's leader understands the write. */
  readonly portable: boolean;
}

/** Runs `work` again whenever it has stepped aside for the worker thread. */
function untilDone<T>(work: () => T | Promise<T>): T | Promise<T> {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Deferred)) throw error;
    return error.ready.then(() => untilDone(work));
  }
}

const hangUps = new WeakMap<Socket, AbortSignal>();

function hangUpOf(connection: Socket): AbortSignal {
  const controller = new AbortController();
  if (connection.destroyed) controller.abort();
  else connection.once('close', () => controller.abort());
  setMaxListeners(0, controller.signal);
  hangUps.set(connection, controller.signal);
  return controller.signal;
}

/** One caller's way into the registry, whatever protocol it came by. */
export class Call<Services extends NodeServices = NodeServices> {
  /** Set once a read was answered from a state that may be behind the log. */
  answeredStale = false;
  private demanded: AccessCheck[] | undefined;
  /** Set once a key has been asked for: what to answer if there is still none. */
  private keysetFailure: Failure | undefined;
  private readonly analyzer: RequestAnalyzer;

  constructor(
    readonly services: Services,
    readonly identity: Identity,
    readonly requestId: string,
    protected readonly connection: Socket,
  ) {
    this.analyzer = new RequestAnalyzer(services.analysis, this);
  }

  /** Fires when the caller's connection closes. */
  get signal(): AbortSignal {
    return hangUps.get(this.connection) ?? hangUpOf(this.connection);
  }

  /** Who is asking, as events and histories name them. */
  get actor(): string {
    return this.identity.name;
  }

  /** Who acts and when, for a decision, which has no clock. */
  get act(): Act {
    return { actor: this.actor, at: Date.now() };
  }

  /** By the rules as they are now. A query or decision has those of its own state in its `Registry`. */
  get rights(): Rights {
    return this.rightsOn(this.services.node.state);
  }

  /** Whether the actor may learn of a subject or scope. */
  mayRead(subject: string): boolean {
    return this.rights.mayRead(subject);
  }

  /** Runs `work` if the caller passes the check, and holds every read and write of the call to it. */
  guarded<T>(check: AccessCheck | undefined, work: () => T): T | Promise<T> {
    if (!this.services.settings.access) return work();
    try {
      const admitted = check && this.demand(check);
      const result = admitted ? admitted.then(work) : work();
      return result instanceof Promise ? result.catch((error) => this.audit(error)) : result;
    } catch (error) {
      return this.audit(error);
    }
  }

  /** Runs a query on the state as it is, which may lag behind the log. */
  peek<T>(query: (registry: Registry) => T | Promise<T>): T | Promise<T> {
    return untilDone(() => query(this.permitted()));
  }

  /**
   * Runs a query on a state that has every write acknowledged before this request. `stale` says that something
   * else which the query reads is behind.
   */
  async read<T>(query: (registry: Registry) => T | Promise<T>, { stale = false } = {}): Promise<T> {
    const { node, metrics } = this.services;
    const isFresh = (await node.fresh()) === 'fresh' && !stale;
    if (isFresh && !openRestore(node.state)) return this.peek(query);
    if (!isFresh) {
      this.answeredStale = true;
      metrics.events.answeredStale();
    }
    try {
      return await this.peek(query);
    } catch (error) {
      // Clients cache a 404, and this one may be false.
      if (!(error instanceof Failure && error.status === 404)) throw error;
      const doubt = isFresh
        ? 'A restore has not finished, so it may be still to come.'
        : 'This node cannot reach the log, so it may be behind.';
      throw failures.unavailable(`${error.message} ${doubt} Retry shortly.`);
    }
  }

  /** Decides a write here if this node leads, and otherwise relays it to the leader. */
  async submit<Reply, Answer>(
    { decide, recall, present, withoutEvent, ownsMirror }: Write<Reply>,
    relay: Relay<Answer>,
  ): Promise<WriteResult<unknown, Answer>> {
    const { node, health } = this.services;
    if (health.starting && relay.lease === undefined) await health.starting;
    // The node would take a rejection for a leader that it cannot reach.
    let refused: { refusal: unknown } | undefined;
    const forward = async (
      target: ForwardTarget,
      attempt: ForwardAttempt,
    ): Promise<ForwardResult<Answer | undefined>> => {
      try {
        if (target.foreign && !relay.portable) throw needsOwnLeader(target);
        // Another product knows nothing of the rules, so only a write that passes here is sent to it.
        if (target.foreign && !this.rights.isAdmin) await this.read(decide);
      } catch (refusal) {
        refused = { refusal };
        return { kind: 'answered', answer: undefined };
      }
      return relay.forward(target, attempt);
    };
    const planned = (state: Registry['state']) => {
      const plan = this.sealed(state, decide(this.permitted(state)));
      if (!ownsMirror) requireUnmirrored(state, this.services.settings.mirror, plan.records);
      return withoutEvent ? plan : this.recorded(state, plan);
    };
    const headers = [{ key: 'X-Request-ID', value: Buffer.from(this.requestId, 'latin1') }];
    const { requestId, lease, hops, owner } = relay;
    const result = await node.write(
      { decide: planned, recall },
      { requestId, lease, hops, owner, headers, forward },
    );
    if (refused) throw refused.refusal;
    if (result.kind === 'forwarded') return { ...result, answer: result.answer as Answer };
    // No second check: the write has landed, even if it took away the caller's own permission.
    return present
      ? { ...result, reply: await untilDone(() => present(this.registry(), result.reply)) }
      : result;
  }

  /**
   * Holds every later read and write to a check. If the caller seems to fail it, the promise tells whether
   * that is still so once this node has caught up: the rule that gives it may just have been written.
   */
  protected demand(check: AccessCheck): Promise<void> | undefined {
    (this.demanded ??= []).push(check);
    try {
      this.permitted();
      return undefined;
    } catch (error) {
      if (!(error instanceof AccessDenied)) throw error;
      return Promise.resolve(this.services.node.fresh()).then(() => {
        this.permitted();
      });
    }
  }

  /** What was asked for, as the log of refusals shows it. */
  protected describe(): Readonly<Record<string, string | undefined>> {
    return {};
  }

  /** Logs and counts the error if it is a refusal, and throws it on in words that the caller may see. */
  private audit(error: unknown): never {
    if (error instanceof AccessDenied) {
      const { identity, requestId, services } = this;
      const { action, what: resource } = error;
      services.logger.warn(
        { user: identity.name, via: identity.via, action, resource, ...this.describe(), requestId },
        'Access was refused',
      );
      services.metrics.events.refusedAccess(action);
    }
    throw error instanceof Failure ? asSeenWith(this.rights, error) : error;
  }

  /** The first sensitive value steps aside until there is a key for it. */
  private sealed<Reply>(state: Registry['state'], plan: Plan<Reply>): Plan<Reply> {
    try {
      return { ...plan, records: plan.records.map((record) => sealRecord(state, record)) };
    } catch (error) {
      if (!(error instanceof KeysetNeeded)) throw error;
      if (this.keysetFailure) throw this.keysetFailure;
      const { storage, node } = this.services;
      const provided = storage.keysets.provide(node).then(
        () => error,
        (failure: Failure) => failure,
      );
      throw new Deferred(
        provided.then((failure) => {
          this.keysetFailure = failure;
        }),
      );
    }
  }

  private recorded<Reply>(state: Registry['state'], plan: Plan<Reply>): Plan<Reply> {
    const origin = { actor: this.actor, requestId: this.requestId, timestamp: Date.now() };
    return withEvent(state, plan, origin, this.services.settings.events.retention);
  }

  private registry(state = this.services.node.state): Registry {
    const { analyzer, services } = this;
    return {
      state,
      analyzer,
      options: services.registryOptions,
      rights: this.rightsOn(state),
      clock: Date.now,
    };
  }

  private permitted(state = this.services.node.state): Registry {
    const registry = this.registry(state);
    if (this.demanded && !registry.rights?.isAdmin) for (const check of this.demanded) check(registry);
    return registry;
  }

  private rightsOn(state: Registry['state']): Rights {
    const { access } = this.services.settings;
    return access ? accessRulesOf(state).rightsOf(this.identity, access.admins) : UNRESTRICTED;
  }
}

function needsOwnLeader({ url }: ForwardTarget): Failure {
  return failures.unavailable(
    `This write needs a Schemalog node to lead, and the leader ${url} is another product's.`,
  );
}
