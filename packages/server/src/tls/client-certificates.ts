// Whom a client's certificate names, and for how long its connection may go on under that name.
import type { X509Certificate } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Server, Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { Credentials } from './credentials';
import { isIssuedBy } from './material';

const MAX_TIMER_MS = 2 ** 31 - 1;

export interface PeerCertificate {
  /** In the form of RFC 2253, as Java prints it: `CN=orders,O=Example`. */
  readonly subject: string;
  readonly expiresAtMs: number;
  /** With whatever the client sent along as its issuers. */
  readonly certificate: X509Certificate;
}

const known = new WeakMap<Socket, PeerCertificate | undefined>();

function read(socket: TLSSocket): PeerCertificate | undefined {
  // A resumed session counts as authorized even if it never had a certificate.
  const certificate = socket.getPeerX509Certificate();
  if (!certificate) return undefined;
  const { subject = '', validTo } = certificate;
  // Node gives one escaped part a line, the most general first.
  return {
    subject: subject.replaceAll(' + ', '+').split('\n').reverse().join(','),
    expiresAtMs: Date.parse(validTo),
    certificate,
  };
}

/** The client's certificate, if it showed one that the listener's trust store vouches for. */
export function peerCertificate({ socket }: Pick<IncomingMessage, 'socket'>): PeerCertificate | undefined {
  if (!(socket as Partial<TLSSocket>).authorized) return undefined;
  if (!known.has(socket)) known.set(socket, read(socket as TLSSocket));
  return known.get(socket);
}

/** Only a full handshake checks the date, and an open connection or a resumed session can last without one. */
export function closeAtExpiry(socket: Socket): void {
  const { expiresAtMs } = peerCertificate({ socket }) ?? {};
  if (expiresAtMs === undefined) return;
  let timer: NodeJS.Timeout | undefined;
  const check = () => {
    const leftMs = expiresAtMs - Date.now();
    if (leftMs > 0) timer = setTimeout(check, Math.min(leftMs, MAX_TIMER_MS)).unref();
    else socket.destroy();
  };
  socket.once('close', () => clearTimeout(timer));
  check();
}

/** Follows signatures, since a client may send any certificate along with its own. */
function isVouchedFor(certificate: X509Certificate, trusted: readonly X509Certificate[]): boolean {
  const sent: X509Certificate[] = [];
  for (let next = certificate.issuerCertificate; next; next = next.issuerCertificate) sent.push(next);
  // A set's iteration reaches what is added on the way.
  const chain = new Set([certificate]);
  for (const each of chain) {
    if (trusted.some((one) => one.raw.equals(each.raw) || isIssuedBy(each, one))) return true;
    for (const issuer of sent) if (issuer.ca && isIssuedBy(each, issuer)) chain.add(issuer);
  }
  return false;
}

/** Only a handshake consults the trust store, and it uses the one from when its connection was accepted. */
export function closeWhenUntrusted(server: Server, credentials: Credentials): void {
  const [handshaking, certified] = [new Set<Socket>(), new Set<Socket>()];
  const track = (sockets: Set<Socket>, socket: Socket) =>
    sockets.add(socket.once('close', () => sockets.delete(socket)));
  server.on('connection', (socket) => track(handshaking, socket));
  server.on('secureConnection', (socket: TLSSocket & { _parent: Socket }) => {
    handshaking.delete(socket._parent);
    if (peerCertificate({ socket })) track(certified, socket);
  });
  credentials.onRenewal(({ trusted }) => {
    const remains = ({ raw }: X509Certificate) => trusted.some((each) => each.raw.equals(raw));
    if (credentials.material.trusted.every(remains)) return;
    for (const socket of handshaking) socket.destroy();
    for (const socket of certified) {
      const { certificate } = peerCertificate({ socket }) ?? {};
      if (!certificate || !isVouchedFor(certificate, trusted)) socket.destroy();
    }
  });
}
