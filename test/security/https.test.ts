import { X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { once } from 'node:events';
import { get, request } from 'node:https';
import { connect } from 'node:net';
import { diagnose } from '@schemalog/server';
import { freePort } from '../../scripts/src/services';
import { eventually, onFile, onKafka, startRegistry } from '../support/registry';
import { describeNeeding, sharedBrokers, sharedKafka } from '../support/services';
import {
  certificateTools,
  certify,
  certifyUntil,
  fileOf,
  inline,
  pkcs12,
  secret,
  storePassword,
} from './certificates';

async function call(url, tls, body) {
  const options = {
    ...tls,
    agent: false,
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json' },
  };
  const response = await new Promise((resolve, reject) => {
    request(url, options, resolve).on('error', reject).end(JSON.stringify(body));
  });
  const server = response.socket.getPeerCertificate().subject.CN;
  return { server, status: response.statusCode, text: (await response.toArray()).join('') };
}

/** A node with an HTTP listener, which the test support uses, and an HTTPS one named `secure`. */
async function startSecured(properties) {
  const [port, securePort] = [await freePort(), await freePort()];
  const listeners = {
    listeners: `http://127.0.0.1:${port},SECURE://127.0.0.1:${securePort}`,
    'listener.protocol.map': 'SECURE:https',
  };
  const node = await startRegistry({ ...listeners, ...properties }, port);
  return { ...node, secureUrl: `https://127.0.0.1:${securePort}` };
}

describeNeeding(certificateTools, 'a node with HTTPS', () => {
  test('renews its certificate without a restart, and keeps the old one while the new is unusable', async () => {
    const root = certify('/CN=root', { days: 400 });
    const [first, second] = [10, 90].map((days) => certify(`/CN=${days} days`, { issuer: root, days }));
    const file = fileOf(first.key + first.chain);
    const node = await startSecured({
      ...onFile(),
      'ssl.keystore.location': '/overridden/for/the/listener',
      'listener.name.secure.ssl.keystore.location': file,
      'schemalog.certificate.check.ms': 50,
    });
    const served = async () => (await call(`${node.secureUrl}/subjects`, { ca: root.cert })).server;
    const expectExpiryOf = async ({ cert }) =>
      expect((await node.get('/metrics')).text).toContain(
        `schemalog_certificate_expiry_timestamp_seconds{use="secure",store="keystore"} ${Date.parse(new X509Certificate(cert).validTo) / 1000}\n`,
      );
    expect(await served()).toBe('10 days');
    await expectExpiryOf(first);

    writeFileSync(file, (second.key + second.chain).slice(0, -200));
    await eventually(async () =>
      expect((await node.status()).problems).toMatchObject([
        { kind: 'certificateReloadFailed', message: expect.stringContaining('cut short') },
      ]),
    );
    expect(await served()).toBe('10 days');

    writeFileSync(file, second.key + second.chain);
    await eventually(async () => expect(await served()).toBe('90 days'));
    expect((await node.status()).problems).toEqual([]);
    await expectExpiryOf(second);
  });

  test("ends a connection with its client's certificate, and does not let its session resume", async () => {
    const root = certify('/CN=root');
    const own = certify('/CN=node', { issuer: root });
    const { secureUrl } = await startSecured({
      ...onFile(),
      'ssl.keystore.location': fileOf(own.key + own.chain),
      'ssl.truststore.location': root.certFile,
      'ssl.client.authentication': 'REQUIRED',
    });
    let session;
    const stream = await eventually(async () => {
      const { key, cert } = certifyUntil(new Date(Date.now() + 2_000), root);
      const options = { ca: root.cert, key, cert, agent: false, headers: { Accept: 'text/event-stream' } };
      const sent = get(`${secureUrl}/api/v1/events`, options).on('error', () => undefined);
      sent.on('socket', (socket) => socket.on('session', (ticket) => (session = ticket)));
      const [response] = await once(sent, 'response');
      return response.on('error', () => undefined).resume();
    });
    expect([stream.statusCode, session]).toEqual([200, expect.anything()]);

    await eventually(() => expect(stream.destroyed).toBe(true));
    await expect(call(`${secureUrl}/subjects`, { ca: root.cert, session })).rejects.toThrow();
  });

  test('ends the connections of an authority that leaves the trust store, and no others', async () => {
    const [kept, removed] = [certify('/CN=kept'), certify('/CN=removed')];
    const own = certify('/CN=node', { issuer: kept });
    const trustStore = fileOf(kept.cert + removed.cert);
    const { secureUrl, register } = await startSecured({
      ...onFile(),
      'ssl.keystore.location': fileOf(own.key + own.chain),
      'ssl.truststore.location': trustStore,
      'ssl.client.authentication': 'REQUIRED',
      'schemalog.certificate.check.ms': 50,
    });
    async function follow({ key, chain }, padding = '') {
      const seen = { text: '', closed: false, session: undefined };
      const tls = { ca: kept.cert, key, cert: chain + padding, agent: false };
      const sent = get(`${secureUrl}/api/v1/events`, { ...tls, headers: { Accept: 'text/event-stream' } });
      sent.on('socket', (socket) => socket.on('session', (ticket) => (seen.session = ticket)));
      const [response] = await once(sent, 'response');
      response.on('data', (part) => (seen.text += part)).on('error', () => undefined);
      response.on('close', () => (seen.closed = true));
      return seen;
    }
    const between = certify('/CN=between', { issuer: kept, authority: true });
    const staying = await follow(certify('/CN=a', { issuer: between }));
    const former = certify('/CN=b', { issuer: removed });
    // Showing a trusted certificate along with one's own is not being issued by it.
    const leaving = await follow(former, kept.cert);
    const early = connect(Number(new URL(secureUrl).port), '127.0.0.1').on('error', () => undefined);
    const earlyClosed = new Promise((resolve) => early.on('close', () => resolve('closed')));
    await once(early, 'connect');
    await call(`${secureUrl}/subjects`, { ca: kept.cert, key: own.key, cert: own.chain });

    writeFileSync(trustStore, kept.cert);

    await eventually(() => expect(leaving.closed).toBe(true));
    // A connection that was accepted earlier would finish its handshake under the old store.
    const late = { ca: kept.cert, key: former.key, cert: former.chain, socket: early };
    const answer = call(`${secureUrl}/subjects`, late).catch(() => 'closed');
    expect(await Promise.race([earlyClosed, answer])).toBe('closed');
    await register('later', '"int"');
    await eventually(() => expect(staying.text).toContain('later'));
    await expect(
      call(`${secureUrl}/subjects`, { ca: kept.cert, session: leaving.session }),
    ).rejects.toThrow();
  });

  test('does not start with a wrong password, and does not print it', async () => {
    const stores = {
      'ssl.keystore.location': pkcs12(certify('/CN=a')),
      'ssl.keystore.password': `wrong-${secret}`,
    };
    const { message } = await startSecured({ ...onFile(), ...stores }).catch((error) => error);
    expect(message).toMatch(/exited[^]*ssl.keystore.location .* its password is wrong/);
    expect(message).not.toContain(secret);
  });
});

describeNeeding([...certificateTools, sharedKafka], 'nodes that call each other by HTTPS', () => {
  test('forward and probe with their own certificates, and check the host name unless told not to', async () => {
    const root = certify('/CN=root');
    const member = certify('/CN=member', { issuer: root });
    const cluster = {
      ...onKafka(sharedBrokers),
      'inter.instance.protocol': 'https',
      'ssl.client.authentication': 'REQUIRED',
      'ssl.truststore.certificates': inline(root.cert),
      'ssl.keystore.location': pkcs12(member),
      'ssl.keystore.password': storePassword,
    };
    const replicaSettings = { ...cluster, 'leader.eligibility': false };
    const register = (node, type) => node.register(type, { type });
    const leader = await startSecured(cluster);
    const [replica, rival] = await Promise.all([startSecured(replicaSettings), startSecured(cluster)]);
    expect((await register(leader, 'int')).json.id).toBe(1);

    const asClient = { ca: root.cert, key: member.key, cert: member.cert };
    const forwarded = await call(`${replica.secureUrl}/subjects/a/versions`, asClient, { schema: '"long"' });
    expect(JSON.parse(forwarded.text).id).toBe(2);
    expect((await register(rival, 'float')).json.id).toBe(3);
    expect((await replica.status()).leader).toBe(leader.secureUrl);
    const findings = await diagnose({ sources: { file: replica.propertiesFile } });
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
    expect(JSON.stringify(findings)).toContain(leader.secureUrl);

    await Promise.all([rival.stop(), leader.stop()]);
    const misnamed = certify('/CN=other', { issuer: root, names: 'DNS:other.invalid' });
    const [, trusting] = await Promise.all([
      startSecured({ ...cluster, 'ssl.keystore.location': pkcs12(misnamed) }),
      startSecured({ ...replicaSettings, 'ssl.endpoint.identification.algorithm': '' }),
    ]);
    await eventually(async () => expect((await register(trusting, 'double')).json.id).toBe(4));
    const refused = await register(replica, 'string');
    expect(refused.status).toBeGreaterThanOrEqual(500);
    expect(refused.text).toMatch(/does not match certificate/);
  }, 180_000);
});
