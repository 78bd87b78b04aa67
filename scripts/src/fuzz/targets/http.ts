// A whole node on a file log. Its state builds up, so later requests meet what earlier ones left.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import type { IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createLogger, loadSettings, startServer } from '@schemalog/server';
import { requireClear, type Target } from '../target';
import { LatestDraft, ownRequests } from './own-requests';
import { recordedRequests } from './recordings';

export async function startNode(scratch: string, settings: Record<string, string> = {}) {
  const overrides = { listeners: 'http://127.0.0.1:0', 'schemalog.data.dir': scratch, ...settings };
  const server = await startServer(loadSettings({ env: {}, overrides }).settings, {
    logger: createLogger('error'),
  });
  const portOf = (url = '') => Number(url.split(':').at(-1));
  return {
    port: portOf(server.urls[0]),
    metastorePort: portOf(server.metastoreUri),
    stop: () => server.stop(),
  };
}

/** Resolves with all that came back once the other side has closed too. */
export async function exchangeBytes(port: number, bytes: Buffer): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const socket = connect(port, '127.0.0.1').on('data', (chunk: Buffer) => chunks.push(chunk));
  await new Promise((resolve) => socket.on('error', resolve).on('close', resolve).end(bytes));
  socket.destroy();
  return Buffer.concat(chunks);
}

interface Sent {
  readonly method?: unknown;
  readonly path?: unknown;
  readonly body?: unknown;
}

/** Undefined for what no HTTP client could send. */
function asRequest(input: Buffer) {
  try {
    const { method = 'GET', path, body } = JSON.parse(String(input)) as Sent;
    if (typeof method !== 'string' || !/^(GET|POST|PUT|DELETE)$/.test(method)) return undefined;
    if (typeof path !== 'string' || !path.startsWith('/')) return undefined;
    return { method, path: path.replace(/[^!-~]/gu, encodeURIComponent), body: JSON.stringify(body) ?? '' };
  } catch {
    return undefined;
  }
}

export async function requestTarget(scratch: string, seeds: readonly Sent[], settings = {}): Promise<Target> {
  const node = await startNode(scratch, settings);
  const agent = new Agent({ keepAlive: true });
  const draft = new LatestDraft();
  const send = async (input: Buffer) => {
    const sent = asRequest(input);
    // Node's own limit on a head is tested elsewhere, and ends the connection before the answer is read.
    if (!sent || sent.path.length > 8000) return false;
    const headers = { 'Content-Type': 'application/json', 'Content-Length': Buffer.byteLength(sent.body) };
    const to = { host: '127.0.0.1', port: node.port, path: draft.into(sent.path) };
    const pending = request({ ...to, method: sent.method, agent, headers }).end(sent.body);
    const [response] = (await once(pending, 'response')) as [IncomingMessage];
    const text = String(Buffer.concat((await response.toArray()) as Buffer[]));
    draft.learnFrom(text);
    if (response.statusCode === 500) throw new Error(`${sent.method} ${sent.path} gave 500: ${text}`);
    if (response.statusCode! >= 400) requireClear(text);
    return response.statusCode! < 400;
  };
  const inputs = seeds.map(({ method, path, body }) => Buffer.from(JSON.stringify({ method, path, body })));
  let next = 0;
  return {
    kind: 'text',
    seeds: inputs,
    async run(input) {
      // The seeds run too, in order and over and over, to make the subjects and tables that the others name.
      await send(inputs[next++ % inputs.length]!);
      return send(input);
    },
    close: () => (agent.destroy(), node.stop()),
  };
}

export const confluentApi = (scratch: string) => requestTarget(scratch, recordedRequests());
export const ownApi = (scratch: string) => requestTarget(scratch, ownRequests);

const BODY = '{"schema":"\\"int\\""}';
const POST = 'POST /subjects/a/versions HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n';
export const HEADS = [
  'GET /schemas/ids/1?format=resolved HTTP/1.1\r\nHost: localhost\r\nAccept: application/json; q=0.5, */*\r\n\r\n',
  'GET /contexts/.a/subjects HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\nX-Request-ID: 1\r\n\r\n',
  'GET /ui/assets/a.js HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\nIf-None-Match: "a"\r\n\r\n',
  `${POST}Content-Length: ${BODY.length}\r\n\r\n${BODY}`,
  `${POST}Transfer-Encoding: chunked\r\n\r\n${BODY.length.toString(16)}\r\n${BODY}\r\n0\r\n\r\n`,
  `${POST}Content-Length: ${BODY.length}\r\n\r\n${BODY}GET /schemas/ids/1 HTTP/1.1\r\nHost: localhost\r\n\r\n`,
];

/** With logins and access rules on, and everything allowed to the one user. */
export function httpWithLogin(scratch: string): Promise<Target> {
  const file = join(scratch, 'passwords');
  writeFileSync(file, 'root: secret,staff');
  const login = `\r\nAuthorization: Basic ${btoa('root:secret')}\r\nSchemalog-Caller: e30.${'a'.repeat(43)}\r\n`;
  const settings = {
    'authentication.method': 'BASIC',
    'schemalog.password.file': file,
    'schemalog.access.admins': 'root',
  };
  return httpBytes(
    scratch,
    settings,
    HEADS.map((head) => head.replace('\r\n', login)),
  );
}

export async function httpBytes(
  scratch: string,
  settings = {},
  seeds: Target['seeds'] = HEADS,
): Promise<Target> {
  const node = await startNode(scratch, settings);
  return {
    kind: 'text',
    seeds,
    async run(input) {
      const answer = (await exchangeBytes(node.port, input)).toString('latin1');
      if (answer.includes('HTTP/1.1 500')) throw new Error(answer);
      return answer.startsWith('HTTP/1.1 200');
    },
    close: node.stop,
  };
}
