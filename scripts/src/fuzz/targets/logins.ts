// What logins are set up with. Credentials themselves arrive through the HTTP targets.
import { generateKeyPairSync } from 'node:crypto';
import { parseStoredPassword } from '@schemalog/server/dist/auth/passwords';
import { InvalidValue } from '@schemalog/server/dist/settings/errors';
import { parseJaasFile } from '@schemalog/server/dist/settings/jaas';
import { parsePrincipalRules } from '@schemalog/server/dist/settings/principal-rules';
import { readStore, UnusableStore } from '@schemalog/server/dist/tls/store-formats';
import { asn1, pkcs12, pki } from 'node-forge';
import type { Target } from '../target';

export const storedPassword = (): Target => ({
  kind: 'text',
  seeds: [
    'plain',
    'MD5:164c88b302622e17050af52c89945d44',
    'OBF:1v2j1uum1xtv1zej1zer1xtn1uvk1v1v',
    'CRYPT:adpexzg3FUZAk',
  ],
  run: async (input) => (await parseStoredPassword(String(input))?.matches('password')) !== undefined,
});

export const jaasFile = (): Target => ({
  kind: 'text',
  seeds: [
    'Registry { a.PropertyFileLoginModule required file="/a/b" debug=false; /* c */ };\nOther { b.C optional; };',
  ],
  refusals: [InvalidValue],
  run: (input) => parseJaasFile(String(input)),
});

export const principalRules = (): Target => ({
  kind: 'text',
  seeds: ['RULE:^CN=(.*?),OU=Service\\/s.*$/$1/L, RULE:^CN=(.*)$/$1@x/, DEFAULT'],
  refusals: [InvalidValue],
  run: (input) => parsePrincipalRules(String(input)),
});

export function keyStore(): Target {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 512 });
  const key = pki.privateKeyFromPem(String(privateKey.export({ type: 'pkcs8', format: 'pem' })));
  const certificate = pki.createCertificate();
  certificate.publicKey = pki.setRsaPublicKey(key.n, key.e);
  certificate.sign(key);
  // With no checksum or encryption, which no edit survives.
  const store = pkcs12.toPkcs12Asn1(key, certificate, null, { useMac: false });
  return {
    kind: 'bytes',
    seeds: [
      pki.certificateToPem(certificate) + pki.privateKeyToPem(key),
      Buffer.from(asn1.toDer(store).getBytes(), 'binary'),
    ],
    refusals: [UnusableStore],
    run: (input) => readStore(input, undefined).keys(undefined),
  };
}
