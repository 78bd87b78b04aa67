// Authorities, certificates and stores, made by openssl and keytool as an operator would make them.
import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory } from '../support/registry';
import { program } from '../support/services';

/** Every secret in these suites contains it, so that one search finds any leak. */
export const secret = 's3cret';
export const storePassword = `store-${secret}`;
export const keyPassword = `key-${secret}`;
export const certificateTools = [
  program('openssl'),
  program('keytool', 'apt-get install default-jre-headless'),
];

const keyKinds = { ec: ['ec', '-pkeyopt', 'ec_paramgen_curve:P-256'], rsa: ['rsa:2048'] };

export const openssl = (...args) => execFileSync('openssl', args, { stdio: 'pipe' });
export const keytool = (...args) =>
  execFileSync('keytool', ['-J-XX:TieredStopAtLevel=1', ...args, '-noprompt'], { stdio: 'pipe' });
export const scratchFile = (name) => join(scratchDirectory(), name);

/** Without an issuer, an authority. */
export function certify(
  subject,
  { issuer, kind = 'ec', days = 30, names, authority = !issuer, signing = [] } = {},
) {
  const [keyFile, certFile, request, extensions] = ['key', 'crt', 'csr', 'ext'].map(scratchFile);
  openssl(
    'req',
    '-new',
    '-nodes',
    '-newkey',
    ...keyKinds[kind],
    '-keyout',
    keyFile,
    '-subj',
    subject,
    '-out',
    request,
  );
  writeFileSync(
    extensions,
    authority ? 'basicConstraints=critical,CA:true' : `subjectAltName=${names ?? 'IP:127.0.0.1'}`,
  );
  const signer = issuer ? ['-CA', issuer.certFile, '-CAkey', issuer.keyFile] : ['-signkey', keyFile];
  const terms = ['-days', String(days), '-set_serial', String(randomInt(2 ** 40)), '-extfile', extensions];
  openssl('x509', '-req', '-in', request, ...signer, ...terms, ...signing, '-out', certFile);
  const [key, cert] = [keyFile, certFile].map((file) => readFileSync(file, 'utf8'));
  return { keyFile, certFile, key, cert, chain: cert + (issuer?.chain ?? '') };
}

/** Only `openssl ca` can end a certificate within a day. */
export function certifyUntil(expiry: Date, issuer) {
  const { keyFile, key, certFile: selfSigned } = certify('/CN=brief');
  const certFile = scratchFile('crt');
  const config = fileOf(
    `[ca]\ndefault_ca=own\n[own]\ndatabase=${fileOf('')}\nnew_certs_dir=${scratchDirectory()}\n` +
      'rand_serial=yes\ndefault_md=sha256\npolicy=any\n[any]\ncommonName=supplied\n',
  );
  const end = expiry.toISOString().replace(/^20|[-:T]|\.\d+/g, '');
  const signer = ['-config', config, '-cert', issuer.certFile, '-keyfile', issuer.keyFile];
  openssl('ca', '-batch', '-notext', ...signer, '-ss_cert', selfSigned, '-enddate', end, '-out', certFile);
  return { keyFile, key, cert: readFileSync(certFile, 'utf8') };
}

export function fileOf(content) {
  const file = scratchFile('store');
  writeFileSync(file, content);
  return file;
}

export function pkcs12({ keyFile, chain }, ...flags) {
  const file = scratchFile('store');
  openssl(
    'pkcs12',
    '-export',
    '-inkey',
    keyFile,
    '-in',
    fileOf(chain),
    '-name',
    'own',
    '-passout',
    `pass:${storePassword}`,
    ...flags,
    '-out',
    file,
  );
  return file;
}

/** In JKS, the key has a password of its own. */
export function javaKeyStore(identity, type) {
  const file = scratchFile('store');
  const from = ['-srckeystore', pkcs12(identity), '-srcstorepass', storePassword, '-srcalias', 'own'];
  const to = ['-destkeystore', file, '-deststoretype', type, '-deststorepass', storePassword];
  keytool('-importkeystore', ...from, ...to, ...(type === 'JKS' ? ['-destkeypass', keyPassword] : []));
  return file;
}

export function javaTrustStore({ certFile }, type) {
  const file = scratchFile('store');
  keytool(
    '-importcert',
    '-file',
    certFile,
    '-keystore',
    file,
    '-storetype',
    type,
    '-storepass',
    storePassword,
  );
  return file;
}

/** As a properties file holds it: continued lines, which are joined without their line ends. */
export const inline = (pem) => pem.trim().replaceAll('\n', ' \\\n  ');
