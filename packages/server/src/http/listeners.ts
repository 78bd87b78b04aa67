import { once } from 'node:events';
import type { RequestListener, Server, ServerOptions } from 'node:http';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { StartupError } from '@schemalog/node';
import type { Listener, ListenerTls, Settings } from '../settings';
import { closeAtExpiry, closeWhenUntrusted, type Certificates } from '../tls';
import { ConnectionLimits, serverOptions } from './connection-limits';
import { answerHalfClosed } from './half-close';
import { LeanLane, type LeanRouter } from './lean-connection';
import { forwardingOf, NOT_HOLDER_STATUS } from '../forwarding';
import { acceptProxyProtocol } from './proxy-protocol';

const HANDSHAKE_TIMEOUT_MS = 10_000;
/** How long requests in progress may take to finish once the listeners have closed. */
const CLOSE_TIMEOUT_MS = 10_000;
const CLOSE_POLL_MS = 20;

const LISTEN_ADVICE = new Map([
  ['EADDRINUSE', 'another process uses that port. Stop it, or choose another port with --port'],
  ['EACCES', 'this user may not use that port. Choose one above 1023'],
  ['EADDRNOTAVAIL', 'this machine has no such address. Correct the listeners setting'],
]);

function createSecureServer(options: ServerOptions, tls: ListenerTls, certificates: Certificates): Server {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- plain servers start sooner without it
  const https = require('node:https') as typeof import('node:https');
  const credentials = certificates.of(tls);
  const server = https.createServer({
    ...options,
    ...credentials.material.options,
    allowHalfOpen: true,
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    requestCert: tls.clientAuthentication !== 'NONE',
    rejectUnauthorized: tls.clientAuthentication === 'REQUIRED',
  });
  credentials.onRenewal((material) => server.setSecureContext(material.options));
  if (tls.clientAuthentication !== 'NONE') closeWhenUntrusted(server, credentials);
  return server.on('secureConnection', closeAtExpiry);
}

interface OpenServer {
  readonly server: Server;
  readonly lane: LeanLane | undefined;
}

async function listen(
  { host, port, tls, proxyProtocol }: Listener,
  certificates: Certificates,
  connections: ConnectionLimits,
): Promise<OpenServer> {
  const options = serverOptions(connections.limits);
  const server = tls ? createSecureServer(options, tls, certificates) : createServer(options);
  const lane = tls ? undefined : new LeanLane(server);
  // After the lane, which takes over every listener for connections that it finds.
  connections.guard(server, { secure: tls !== undefined });
  answerHalfClosed(server, { secure: tls !== undefined });
  if (proxyProtocol) acceptProxyProtocol(server, HANDSHAKE_TIMEOUT_MS, { secure: tls !== undefined });
  server.on('request', answerStarting);
  try {
    // As in Java, that means every interface. Without a host, Node takes IPv6 too where the machine has it.
    await once(server.listen(port, host === '0.0.0.0' ? undefined : host), 'listening');
    return { server, lane };
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new StartupError(`Cannot listen on ${host}:${port}: ${LISTEN_ADVICE.get(code) ?? message}.`);
  }
}

async function close({ server, lane }: OpenServer): Promise<void> {
  const sweep = setInterval(() => {
    server.closeIdleConnections();
    lane?.close('idle');
  }, CLOSE_POLL_MS);
  const limit = setTimeout(() => {
    server.closeAllConnections();
    lane?.close('all');
  }, CLOSE_TIMEOUT_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(sweep);
  clearTimeout(limit);
}

const answerStarting: RequestListener = (request, response) => {
  if (request.url === '/health/live') {
    response.writeHead(200, { 'Content-Type': 'application/json' }).end('{"live":true}');
    return;
  }
  // A write meant for this address's previous process must send its sender looking for the holder.
  const status = forwardingOf(request).lease === undefined ? 503 : NOT_HOLDER_STATUS;
  response.writeHead(status, { 'Content-Type': 'application/json', 'Retry-After': '1' });
  response.end(JSON.stringify({ error_code: status, message: 'This node is starting. Retry shortly.' }));
};

/** The server's sockets. They open first, because a node must know its port before it tells others. */
export class Listeners {
  private constructor(
    private readonly listeners: readonly Listener[],
    private readonly servers: readonly OpenServer[],
  ) {}

  static async open({ listeners, http }: Settings, certificates: Certificates): Promise<Listeners> {
    const connections = new ConnectionLimits(http);
    const servers: OpenServer[] = [];
    try {
      for (const listener of listeners) servers.push(await listen(listener, certificates, connections));
    } catch (error) {
      await Promise.all(servers.map(close));
      throw error;
    }
    return new Listeners(listeners, servers);
  }

  get ports(): number[] {
    return this.addresses().map(({ port }) => port);
  }

  /** As a client on this machine would write them. */
  get urls(): string[] {
    return this.addresses().map(({ address, family, port }, index) => {
      const scheme = this.listeners[index]?.tls ? 'https' : 'http';
      if (address === '0.0.0.0' || address === '::') return `${scheme}://127.0.0.1:${port}`;
      return `${scheme}://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
    });
  }

  serve(listener: RequestListener, leanRouter: LeanRouter): void {
    for (const { server, lane } of this.servers) {
      server.off('request', answerStarting).on('request', listener);
      if (lane) lane.router = leanRouter;
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.map(close));
  }

  private addresses(): AddressInfo[] {
    return this.servers.map(({ server }) => server.address() as AddressInfo);
  }
}
