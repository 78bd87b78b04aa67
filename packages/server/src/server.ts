import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { LogError, systemClock } from '@schemalog/log';
import { keepIcebergFollowing, keepSweeping, type RunningMetastore } from '@schemalog/metastore/resident';
import type * as Mirror from '@schemalog/mirror';
import {
  Analysis,
  ChunkSpill,
  createClusterNode,
  EventFeed,
  Health,
  startEvents,
  StartupError,
} from '@schemalog/node';
import type { Logger, Storage } from '@schemalog/node';
import { Logins } from './auth/logins';
import { Admission } from './http/admission';
import { RollCalls } from './http/roll-calls';
import { Listeners } from './http/listeners';
import { Peers } from './http/peers';
import { createLeanRouter, createRequestListener } from './http/request-listener';
import type { Services } from './http/services';
import { Metrics, snapshotOf, startReporters } from './metrics';
import { openLog } from './open-log';
import { routeTable } from './routes';
import { startMetastore } from './routes/metastore';
import type { Settings } from './settings';
import { withBoundPorts } from './settings';
import { newRegistryState } from './state';
import { Certificates } from './tls';
import { startObserving } from './usage';

export interface StartOptions {
  readonly logger: Logger;
  /** Gives up starting. It has no effect once the server runs. */
  readonly signal?: AbortSignal;
}

export interface RunningServer {
  /** One for each listener. */
  readonly urls: string[];
  /** Where the Hive metastore listens, if it does. */
  readonly metastoreUri?: string;
  /** Hands over leadership, lets requests in progress finish, and closes everything. */
  stop(): Promise<void>;
}

function assemble(
  settings: Settings,
  storage: Storage,
  certificates: Certificates,
  logins: Logins,
  logger: Logger,
): Services {
  const { advertised, limits, ignoreRedpandaSeq, idJump } = settings;
  const metrics: Metrics = new Metrics(() => snapshotOf(health.status(), certificates, node.state));
  const peerTls = settings.peerTls && certificates.of(settings.peerTls).forClient();
  const peers = new Peers(settings, metrics, peerTls);
  const scratch = settings.log.kind === 'file' ? settings.log.directory : tmpdir();
  const eventFeed = new EventFeed(settings.events.maxWaiters);
  const node = createClusterNode({
    url: advertised.url,
    mode: settings.shadow ? 'shadow' : advertised.identity.eligible ? 'eligible' : 'replica',
    log: storage.log,
    election: storage.election,
    snapshots: storage.snapshots,
    clock: systemClock,
    logger,
    events: metrics.events,
    createState: () =>
      eventFeed.watching(
        newRegistryState({
          chunkStore: new ChunkSpill(scratch, logger),
          encoder: storage.keysets.options,
          ignoreRedpandaSeq,
          idJump,
        }),
      ),
    probe: (url, probe, signal) => peers.probe(url, probe, signal),
    writeTimeoutMs: settings.writeTimeoutMs,
    maxPendingWrites: limits.writeQueueSize,
  });
  const health = new Health(settings, node, storage, [certificates, logins], logger);
  const registryOptions = { ...settings.registry, maxReferenceDepth: limits.maxReferenceDepth };
  return {
    settings,
    registryOptions,
    logger,
    node,
    storage,
    health,
    analysis: new Analysis(limits),
    metrics,
    peers,
    logins,
    admission: new Admission(settings, logins, logger),
    rollCalls: new RollCalls(),
    eventFeed,
  };
}

function withMirror(services: Services, certificates: Certificates): Services {
  const { mirror } = services.settings;
  if (!mirror) return services;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- only a mirror needs the client
  const { MirrorKeeper } = require('@schemalog/mirror') as typeof Mirror;
  const tls = mirror.tls && certificates.of(mirror.tls).forClient();
  return { ...services, mirror: new MirrorKeeper(services, mirror, { tls, newState: newRegistryState }) };
}

function unlessAborted(work: Promise<void>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', () => reject(signal.reason as Error), { once: true });
    work.then(resolve, reject);
  });
}

/** Resolves once the node has caught up with its log and serves requests. */
export async function startServer(given: Settings, { logger, signal }: StartOptions): Promise<RunningServer> {
  const certificates = new Certificates();
  // Read first, so that a bad store stops the node before it has opened anything.
  if (given.peerTls) certificates.of(given.peerTls);
  const logins = new Logins(given.logins);
  const listeners = await Listeners.open(given, certificates);
  const settings = withBoundPorts(given, listeners.ports);
  // Run in order, after the listeners have closed.
  const closers: (() => unknown)[] = [];
  let metastore: RunningMetastore | undefined;
  const close = async () => {
    await Promise.all([listeners.close(), metastore?.close()]);
    for (const closer of closers) await closer();
  };

  try {
    const storage = await openLog(settings, logger, certificates, signal);
    const services = withMirror(assemble(settings, storage, certificates, logins, logger), certificates);
    const { node, health, peers, analysis, metrics } = services;
    closers.push(
      keepSweeping(services),
      () => node.stop(),
      () => storage.close(),
      () => health.stop(),
      () => peers.close(),
      () => certificates.stop(),
      () => logins.stop(),
      () => analysis.worker.stop(),
    );
    certificates.watch(settings.certificateCheckMs, logger);
    logins.watch(logger);
    const routes = routeTable(settings);
    listeners.serve(createRequestListener(services, routes), createLeanRouter(services, routes.hot));
    const started = node.start().then(() => storage.keysets.start(node));
    const starting = Promise.race([started, storage.connected.then(() => started)]);
    await (health.starting = unlessAborted(starting, signal));
    health.starting = undefined;
    const { port } = settings.metastore;
    if (port !== undefined) metastore = await startMetastore(services, port);
    const reporters = await startReporters(settings.metrics, metrics, logger);
    closers.push(() => reporters.stop());
    health.start();
    closers.unshift(keepIcebergFollowing(services));
    storage.connected.then(
      () => storage.keyTopic?.keepInStepWith(node),
      // Only closing ends the attempts of a node that has started.
      () => undefined,
    );
    const stopEvents = startEvents(services);
    const stopObserving = startObserving(services);
    services.mirror?.start();

    const drainAndClose = async () => {
      health.draining = true;
      services.mirror?.stop();
      await Promise.all([stopEvents(), stopObserving(), storage.keyTopic?.synchronize(node)]);
      // The pause lets a load balancer see that readiness fails, while requests are still answered.
      await Promise.all([node.drain(), sleep(settings.drainMs)]);
      await close();
    };
    let stopping: Promise<void> | undefined;
    return { urls: listeners.urls, metastoreUri: metastore?.uri, stop: () => (stopping ??= drainAndClose()) };
  } catch (error) {
    await close();
    throw error instanceof LogError ? new StartupError(error.message, { cause: error }) : error;
  }
}
