/* eslint-disable @typescript-eslint/no-require-imports -- a node loads only the logins that it uses */
import { isUtf8 } from 'node:buffer';
import type { Socket } from 'node:net';
import { quote } from '@schemalog/core';
import type { Logger, NodeProblem } from '@schemalog/node';
import { ANONYMOUS, type Identity } from '@schemalog/node';
import { forwardingOf } from '../forwarding';
import type { RequestHead } from '../forwarding';
import type { LoginSettings } from '../settings/logins';
import { principalOf } from '../settings/principal-rules';
import { peerCertificate } from '../tls/client-certificates';
import type * as PasswordFileModule from './password-file';
import type * as TokensModule from './tokens';
import { forbidden, isUsableName, unauthorized, type Verified, VerifiedCache } from './verified';
import { CALLER_HEADER, digestOf, readVoucher, type Voucher } from './vouching';

const HOW_TO_LOG_IN = {
  basic: 'a name and password',
  bearer: 'a bearer token',
  certificate: 'a client certificate',
};

function basicCredentials(encoded: string): [name: string, password: string] {
  const bytes = Buffer.from(encoded, 'base64');
  // The standard leaves the encoding open, and clients use both.
  const [name = '', ...rest] = bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1').split(':');
  return [name, rest.join(':')];
}

/** Tells who a request is from. */
export class Logins {
  /** Whether a caller must log in. */
  readonly enabled: boolean;
  private readonly passwords: PasswordFileModule.PasswordFile | undefined;
  private readonly tokens: TokensModule.Tokens | undefined;
  private readonly cache = new VerifiedCache();
  private readonly checks = new WeakMap<Identity, Verified>();
  private readonly certified = new WeakMap<Socket, Identity | undefined>();

  /** Throws a `StartupError` if the password file cannot be read. */
  constructor(private readonly settings: LoginSettings) {
    const { methods, passwordFile, hashQueueSize, tokens } = settings;
    this.enabled = methods.length > 0;
    if (passwordFile !== undefined) {
      const { PasswordFile } = require('./password-file') as typeof PasswordFileModule;
      this.passwords = new PasswordFile(passwordFile, hashQueueSize);
    }
    if (tokens) this.tokens = new (require('./tokens') as typeof TokensModule).Tokens(tokens);
  }

  /** Keeps users and keys up to date. */
  watch(logger: Logger): void {
    this.passwords?.watch(logger);
    this.tokens?.keySet.watch();
  }

  stop(): void {
    this.passwords?.stop();
    this.tokens?.keySet.stop();
  }

  problems(): NodeProblem[] {
    return [...(this.passwords?.problems() ?? []), ...(this.tokens?.keySet.problems() ?? [])];
  }

  /** What another node says, under the shared secret, about the sender of a forwarded write. */
  voucherOf(request: RequestHead): Voucher | undefined {
    const { method, url, headers } = request;
    const header = headers[CALLER_HEADER];
    if (typeof header !== 'string') return undefined;
    return readVoucher(this.settings.nodeSecrets, header, { ...forwardingOf(request), method, url });
  }

  /**
   * Fails with 401 or 403 if a login is needed and the request has none. Synchronous, except for credentials
   * that are not known yet: `beforeChecking` may refuse the work on those.
   */
  identify(request: RequestHead, beforeChecking: () => void): Identity | Promise<Identity> {
    if (!this.enabled) return this.byCertificate(request) ?? ANONYMOUS;
    const { authorization } = request.headers;
    if (authorization === undefined || !(this.passwords ?? this.tokens)) return this.withoutHeader(request);
    const known = this.cache.find(authorization);
    if (known) return this.admitted(known);
    beforeChecking();
    return this.check(authorization, request.socket.remoteAddress).then((verified) => {
      if (verified.identity) this.checks.set(verified.identity, verified);
      return this.admitted(verified);
    });
  }

  /** For a request that lasts. False once its token has expired, or its user or the issuer's keys have changed. */
  stillHolds(identity: Identity): boolean {
    return this.checks.get(identity)?.stillHolds() ?? true;
  }

  /** The user that refused credentials were for, if there is one. Any other name may be a misplaced password. */
  attemptedUser({ headers: { authorization = '' } }: RequestHead): string | undefined {
    const [name] = basicCredentials(/^basic +(.*)/i.exec(authorization)?.[1] ?? '');
    return this.passwords?.has(name) ? name : undefined;
  }

  /** Marks the ids of a caller's forwarded writes, so that nobody else is given their receipts. */
  writerTag(identity: Identity): string | undefined {
    const leaderKnows = this.enabled || this.settings.nodeSecrets.length > 0;
    return leaderKnows && identity.via !== 'anonymous' ? digestOf(identity.name).slice(0, 22) : undefined;
  }

  /** The `WWW-Authenticate` values of a 401. */
  challenges({ headers }: RequestHead): string[] {
    const realm = `realm="${this.settings.realm.replace(/[^ -~]|["\\]/g, '_')}"`;
    // A page with a login form of its own does not want the browser's.
    const basic = headers['x-requested-with'] === undefined ? 'Basic' : 'xBasic';
    const challenges = {
      basic: `${basic} ${realm}, charset="UTF-8"`,
      bearer: `Bearer ${realm}${/^bearer /i.test(headers.authorization ?? '') ? ', error="invalid_token"' : ''}`,
      certificate: `Certificate ${realm}`,
    };
    return this.settings.methods.map((method) => challenges[method]);
  }

  private withoutHeader(request: RequestHead): Identity {
    const identity = this.settings.methods.includes('certificate') && this.byCertificate(request);
    if (identity) return identity;
    if (request.headers[CALLER_HEADER] === undefined) throw unauthorized(this.advice());
    throw unauthorized(
      'The leader does not accept the signature on this forwarded write. Give all nodes the same ' +
        'schemalog.node.secret, and the right time.',
    );
  }

  private advice(): string {
    return `Log in with ${this.settings.methods.map((method) => HOW_TO_LOG_IN[method]).join(' or ')}.`;
  }

  private check(authorization: string, address = ''): Promise<Verified> {
    const [, scheme = '', value = ''] = /^(\w+) +(\S+)$/.exec(authorization) ?? [];
    const { passwords, tokens } = this;
    if (passwords && /^basic$/i.test(scheme))
      return this.cache.check(authorization, () => passwords.verify(...basicCredentials(value), address));
    if (tokens && /^bearer$/i.test(scheme))
      return this.cache.check(authorization, () => tokens.verify(value));
    const refusal = `The Authorization header is not of a kind that this registry takes. ${this.advice()}`;
    return Promise.resolve({ identity: undefined, refusal, stillHolds: () => false });
  }

  private admitted({ identity, refusal }: Verified): Identity {
    if (!identity) throw unauthorized(refusal ?? this.advice());
    if (this.hasRole(identity)) return identity;
    throw forbidden(`${quote(identity.name)} is in none of the groups that authentication.roles admits.`);
  }

  private hasRole({ groups }: Identity): boolean {
    return this.settings.roles?.some((role) => groups.includes(role)) ?? true;
  }

  private byCertificate(request: RequestHead): Identity | undefined {
    const subject = peerCertificate(request)?.subject;
    // The certificate on a forwarded write is the node's, whose rights must not pass to the caller.
    if (!subject || forwardingOf(request).hops) return undefined;
    if (!this.certified.has(request.socket)) {
      const name = principalOf(this.settings.principalRules, subject);
      this.certified.set(
        request.socket,
        isUsableName(name) ? { name, groups: [], via: 'certificate' } : undefined,
      );
    }
    return this.certified.get(request.socket);
  }
}
