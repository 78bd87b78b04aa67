import type { Socket } from 'node:net';
import { hostname } from 'node:os';
import { createSecureContext, type SecureContext } from 'node:tls';
import type { RegistryClient } from '@schemalog/client';
import { liveBrokers, parseAddress, type BrokerAddress, type KafkaTls } from '@schemalog/kafka';
import { RecordChecker, type CheckRules } from './check/record';
import { GateError } from './errors';
import { defaultLimits, type GateLimits } from './limits';
import { rationedWarnings, type Logger } from './log';
import { Metrics, metricsServer } from './metrics';
import { Enforcer } from './produce/enforcer';
import { BatchInspector } from './produce/inspector';
import { Reporter } from './produce/reporter';
import { SIZE_BYTES } from './protocol/fields';
import { MemoryBudget } from './proxy/memory-budget';
import { listenOn, Ports } from './proxy/ports';
import { Session, type SessionContext } from './proxy/session';

const WILDCARD_HOSTS = new Set(['0.0.0.0', '::']);

export interface GateOptions {
  readonly listen: BrokerAddress;
  /** What clients are told to connect to. By default the listening host, or this machine's name. */
  readonly advertisedHost?: string;
  readonly brokers: readonly string[];
  /** These brokers get the ports after the listening one, in this order. Otherwise the id itself is added. */
  readonly brokerIds?: readonly number[];
  /** Which topics to check. See `topicMatcher`. */
  readonly covers: (topic: string) => boolean;
  /** A producer waits while it is asked, so give it short timeouts and few retries. */
  readonly registry: RegistryClient;
  readonly rules: CheckRules;
  readonly reportOnly?: boolean;
  /** In PEM, for clients. */
  readonly tls?: { readonly cert: Buffer; readonly key: Buffer };
  readonly brokerTls?: KafkaTls;
  readonly metricsListen?: BrokerAddress;
  readonly limits?: Partial<GateLimits>;
  readonly logger: Logger;
}

export interface Gate {
  /** The bootstrap address to give to clients. */
  readonly address: BrokerAddress;
  readonly metricsPort: number | undefined;
  /** Answers the requests that it has read, then closes every connection. */
  stop(): Promise<void>;
}

function secureContextOf(options: KafkaTls, whose: string): SecureContext {
  try {
    return createSecureContext(options);
  } catch (cause) {
    throw new GateError(`The TLS files for ${whose} cannot be used: ${(cause as Error).message}`, { cause });
  }
}

class RunningGate implements Gate {
  address: BrokerAddress;
  metricsPort: number | undefined;
  private readonly sessions = new Set<Session>();
  private readonly ports: Ports;
  private readonly context: SessionContext;
  private stopMetrics: (() => void) | undefined;

  constructor(private readonly options: GateOptions) {
    const { listen, brokers, brokerIds = [], covers, logger, tls, brokerTls } = options;
    const advertisedHost =
      options.advertisedHost ?? (WILDCARD_HOSTS.has(listen.host) ? hostname() : listen.host);
    const limits = { ...defaultLimits, ...options.limits };
    const metrics = new Metrics();
    const warn = rationedWarnings(logger);
    if (brokerTls) secureContextOf(brokerTls, 'brokers');

    this.address = { host: advertisedHost, port: listen.port };
    const checker = new RecordChecker(options.registry, options.rules, (result) =>
      metrics.lookups.inc({ result }),
    );
    const inspector = new BatchInspector({
      covers,
      checker,
      maxUnpackedBytes: limits.maxUnpackedBytes,
      metrics,
      warn,
    });
    const reporter = options.reportOnly ? new Reporter(inspector) : undefined;
    this.ports = new Ports({
      listen,
      advertisedHost,
      bootstrap: brokers.map(parseAddress),
      brokerIds,
      logger,
      accept: (socket, addresses) => this.accept(socket, addresses),
    });
    this.context = {
      limits,
      metrics,
      logger,
      warn,
      memory: new MemoryBudget(Math.max(limits.maxBufferedBytes, limits.maxFrameBytes + SIZE_BYTES)),
      clientTls: tls && secureContextOf(tls, 'clients'),
      brokerTls,
      standIn: (nodeId, address) => this.ports.standIn(nodeId, address),
      newFilter: (client) => reporter?.filterFor(client) ?? new Enforcer(inspector, client),
    };
  }

  async start(): Promise<void> {
    const { metricsListen } = this.options;
    if (metricsListen) {
      const server = metricsServer(this.context.metrics);
      this.metricsPort = await listenOn(server, metricsListen);
      this.stopMetrics = () => server.close().closeAllConnections();
    }
    this.address = { ...this.address, port: await this.ports.open() };
    await this.discoverBrokers();
  }

  async stop(): Promise<void> {
    this.ports.close();
    for (const session of this.sessions) session.stop();
    await Promise.all([...this.sessions].map(({ closed }) => closed));
    this.stopMetrics?.();
  }

  /** After a restart, clients come straight to the brokers' ports, so those cannot wait for a client's request. */
  private async discoverBrokers(): Promise<void> {
    const { brokers, brokerTls: tls, logger } = this.options;
    try {
      const found = await liveBrokers({ brokers, tls, clientId: 'schemalog-gate' });
      for (const [nodeId, address] of found) await this.ports.standIn(nodeId, address);
    } catch (error) {
      const message = 'Could not list the brokers, as is usual with SASL. They will be learnt from clients';
      logger.warn({ detail: (error as Error).message }, message);
    }
  }

  private accept(socket: Socket, brokers: readonly BrokerAddress[]): Session | undefined {
    const { limits, metrics, warn } = this.context;
    if (this.sessions.size >= limits.maxConnections) {
      metrics.closures.inc({ reason: 'full' });
      warn(
        { client: socket.remoteAddress, reason: 'full', limit: limits.maxConnections },
        'Closed a connection',
      );
      socket.destroy();
      return undefined;
    }
    const session = new Session(socket, brokers, this.context);
    metrics.connections.set(this.sessions.add(session).size);
    void session.closed.then(() => {
      this.sessions.delete(session);
      metrics.connections.set(this.sessions.size);
    });
    return session;
  }
}

export async function startGate(options: GateOptions): Promise<Gate> {
  const gate = new RunningGate(options);
  try {
    await gate.start();
  } catch (error) {
    await gate.stop();
    throw error;
  }
  return gate;
}
