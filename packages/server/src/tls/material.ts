import type { KeyObject, X509Certificate } from 'node:crypto';
import { constants } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { SecureContext, SecureContextOptions } from 'node:tls';
import { StartupError } from '@schemalog/node';
import { whyUnreadable, type StoreSettings, type TlsSettings } from '../settings';
import { readStore, toPem, UnusableStore, type StoreContents } from './store-formats';

/** One reading of a key store and a trust store. */
export interface Material {
  readonly options: SecureContextOptions;
  readonly context: SecureContext;
  /** Empty without a trust store. */
  readonly trusted: readonly X509Certificate[];
  /** Why a client that checks host names would refuse our certificate for `calledAs`. */
  readonly nameMismatch: string | undefined;
  /** When the first certificate of our chain, and the last one of the trust store, expire. */
  readonly expiresAtMs: { readonly keystore?: number; readonly truststore?: number };
}

/**
 * OpenSSL's suffix for "trusted for servers and clients". With it an intermediate can end a chain, as in a Java
 * trust store. Node's servers do not take `allowPartialTrustChain`, which does the same for clients.
 */
const TRUST_SUFFIX = Buffer.from('3016301406082b0601050507030106082b06010505070302', 'hex');

const expiryOf = ({ validTo }: X509Certificate) => Date.parse(validTo);

export const isIssuedBy = (issued: X509Certificate, issuer: X509Certificate): boolean =>
  issued.checkIssued(issuer) && issued.verify(issuer.publicKey);

function contentOf({ path, pem = '' }: StoreSettings): Buffer {
  try {
    return path === undefined ? Buffer.from(pem) : readFileSync(path);
  } catch (error) {
    throw new UnusableStore(whyUnreadable(error));
  }
}

function fromStore<T>(store: StoreSettings, take: (contents: StoreContents) => T): T {
  try {
    return take(readStore(contentOf(store), store.password));
  } catch (error) {
    if (!(error instanceof UnusableStore)) throw error;
    throw new StartupError(
      `${store.setting}${store.path ? ` (${store.path})` : ''} cannot be used: ${error.message}.`,
    );
  }
}

/** The first key that has a certificate, and its issuers in order. Of renewed issuers, the newest counts. */
function identityIn(
  contents: StoreContents,
  password: string | undefined,
): { key: KeyObject; chain: X509Certificate[] } {
  const keys = contents.keys(password);
  if (keys.length === 0) throw new UnusableStore('it holds no private key');
  const certificates = contents.certificates.toSorted((a, b) => expiryOf(b) - expiryOf(a));
  const issuerOf = (issued: X509Certificate) => certificates.find((other) => isIssuedBy(issued, other));
  for (const key of keys) {
    const chain: X509Certificate[] = [];
    let next = certificates.find((certificate) => certificate.checkPrivateKey(key));
    for (; next && !chain.includes(next); next = issuerOf(next)) chain.push(next);
    if (chain.length > 0) return { key, chain };
  }
  throw new UnusableStore('it holds no certificate for its private key');
}

function trustedIn({ trusted }: StoreContents): readonly X509Certificate[] {
  if (trusted.length === 0) throw new UnusableStore('it holds no certificate');
  return trusted;
}

/** Throws a `StartupError` that names the setting and the cause, and no secret. */
export function loadMaterial(settings: TlsSettings): Material {
  const { use, keyStore, keyPassword, trustStore, negotiation, calledAs } = settings;
  const identity =
    keyStore && fromStore(keyStore, (contents) => identityIn(contents, keyPassword ?? keyStore.password));
  const trusted = trustStore && fromStore(trustStore, trustedIn);
  const options: SecureContextOptions = {
    ...negotiation,
    key: identity?.key.export({ type: 'pkcs8', format: 'pem' }),
    cert: identity?.chain.join(''),
    ca: trusted?.map(({ raw }) =>
      toPem('TRUSTED CERTIFICATE', Buffer.concat([raw, TRUST_SUFFIX]).toString('base64')),
    ),
    allowPartialTrustChain: true,
    // A connection keeps the identity that it began with.
    secureOptions: constants.SSL_OP_NO_RENEGOTIATION,
  };
  const expiresAtMs = {
    keystore: identity && Math.min(...identity.chain.map(expiryOf)),
    truststore: trusted && Math.max(...trusted.map(expiryOf)),
  };
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- plain servers start sooner without it
    const { checkServerIdentity, createSecureContext } = require('node:tls') as typeof import('node:tls');
    const own = identity?.chain[0];
    const mismatch = calledAs && own ? checkServerIdentity(calledAs, own.toLegacyObject()) : undefined;
    const context = createSecureContext(options);
    return { options, context, trusted: trusted ?? [], expiresAtMs, nameMismatch: mismatch?.message };
  } catch (error) {
    throw new StartupError(`The TLS settings for ${use} cannot be used: ${(error as Error).message}.`);
  }
}
