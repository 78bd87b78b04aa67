import { resolve } from 'node:path';
import type { SecureVersion } from 'node:tls';
import { describe } from './entries';
import type { Findings } from './review';
import type { ListenerTls, StoreSettings, TlsSettings } from './settings';
import type { Values } from './values';

type Prefix = '' | 'kafkastore.' | 'schemalog.mirror.';
type InlineName = `${Prefix}ssl.${'keystore.key' | 'keystore.certificate.chain' | 'truststore.certificates'}`;

const VERSIONS = ['TLSv1.2', 'TLSv1.3'] as const;

/** `use` names the connections that the settings are for, in messages and metrics. */
export function resolveTls(values: Values, prefix: Prefix, use: string, findings: Findings): TlsSettings {
  const identification = `${prefix}ssl.endpoint.identification.algorithm` as const;
  const key = [`${prefix}ssl.keystore.key`, `${prefix}ssl.keystore.certificate.chain`] as const;
  return {
    use,
    keyStore: store(values, `${prefix}ssl.keystore`, key, findings),
    keyPassword: values.get(`${prefix}ssl.key.password`),
    trustStore: store(values, `${prefix}ssl.truststore`, [`${prefix}ssl.truststore.certificates`], findings),
    // Here alone an empty value means something: it is how Java turns the check off.
    checksHostName:
      values.entries.get(identification)?.value !== '' && values.get(identification) === 'https',
    ...negotiation(values, prefix, findings),
  };
}

/** The `ssl.*` settings, under those given for this listener alone. */
export function resolveListenerTls(all: Values, name: string, findings: Findings): ListenerTls {
  const values = all.overriddenFrom(`listener.name.${name}.`, findings.problems);
  const tls = resolveTls(values, '', name, findings);
  const clientAuthentication = clientAuthenticationOf(values);
  if (!tls.keyStore) {
    findings.problems.push(
      `The listener ${name} serves HTTPS, so it needs ssl.keystore.location or ssl.keystore.key.`,
    );
  }
  if (clientAuthentication !== 'NONE' && !tls.trustStore) {
    findings.problems.push(
      `The listener ${name} asks for client certificates, so it needs ssl.truststore.location or ssl.truststore.certificates.`,
    );
  }
  return { ...tls, clientAuthentication };
}

export function clientAuthenticationOf(values: Values): ListenerTls['clientAuthentication'] {
  return values.get('ssl.client.authentication') ?? (values.get('ssl.client.auth') ? 'REQUIRED' : 'NONE');
}

function store(
  values: Values,
  stem: `${Prefix}ssl.${'keystore' | 'truststore'}`,
  inlineNames: readonly InlineName[],
  { problems }: Findings,
): StoreSettings | undefined {
  const file = values.given(`${stem}.location`);
  const password = values.get(`${stem}.password`);
  const inline = inlineNames.flatMap((name) => values.given(name) ?? []);
  for (const entry of inline.filter(({ value }) => !value.includes('-----END '))) {
    problems.push(
      `${describe(entry)} is not whole PEM text. In a file, end each line but the last with a backslash.`,
    );
  }
  const [first] = inline;
  if (!first) return file && { setting: file.name, path: resolve(file.value), password };
  if (file) problems.push(`${describe(file)} and ${describe(first)} exclude each other. Remove one.`);
  return { setting: first.name, pem: inline.map(({ value }) => value).join('\n'), password };
}

function negotiation(
  values: Values,
  prefix: Prefix,
  { problems, warnings }: Findings,
): Pick<TlsSettings, 'negotiation'> {
  const [protocolsName, suitesName] = [
    `${prefix}ssl.enabled.protocols`,
    `${prefix}ssl.cipher.suites`,
  ] as const;
  const protocols = values.get(protocolsName) ?? [];
  const named = values.get(suitesName);
  const suites = named?.flatMap((name) => cipherSuite(name) ?? []);
  const skipped = [
    [protocolsName, protocols.filter((protocol) => !VERSIONS.some((version) => version === protocol))],
    [suitesName, named?.filter((name) => !cipherSuite(name)) ?? []],
  ] as const;
  for (const [setting, names] of skipped) {
    if (names.length > 0)
      warnings.push(`${setting} names what is unknown or too weak, and so skipped: ${names.join(', ')}.`);
  }
  // As in Java, a version is spoken only if one of its suites is listed.
  const versions = VERSIONS.filter(
    (version) => protocols.includes(version) && (suites?.some((suite) => suite.version === version) ?? true),
  );
  if (versions.length === 0) {
    problems.push(
      `${protocolsName} and ${suitesName} leave nothing to speak. Allow TLSv1.2 or TLSv1.3 and one of its suites.`,
    );
  }
  const ciphers = suites?.map(({ name }) => name).join(':');
  return { negotiation: { minVersion: versions[0], maxVersion: versions.at(-1), ciphers } };
}

export interface CipherSuite {
  /** As OpenSSL calls it. */
  readonly name: string;
  readonly version: SecureVersion;
}

const TLS_1_3 = /^TLS_(AES_128_GCM_SHA256|AES_256_GCM_SHA384|CHACHA20_POLY1305_SHA256)$/;
const TLS_1_2 =
  /^TLS_(?:(ECDHE_ECDSA|ECDHE_RSA|DHE_RSA)|RSA)_WITH_(?:AES_(128|256)_(?:CBC|(GCM))_(SHA(?:256|384)?)|CHACHA20_POLY1305_SHA256)$/;

/** Undefined for a suite that is unknown or too weak for Node to offer. */
function cipherSuite(javaName: string): CipherSuite | undefined {
  if (TLS_1_3.test(javaName)) return { name: javaName, version: 'TLSv1.3' };
  const [known, exchange, bits, mode, digest] = TLS_1_2.exec(javaName) ?? [];
  if (!known) return undefined;
  const parts = [exchange?.replace('_', '-'), bits ? `AES${bits}` : 'CHACHA20-POLY1305', mode, digest];
  return { name: parts.filter(Boolean).join('-'), version: 'TLSv1.2' };
}
