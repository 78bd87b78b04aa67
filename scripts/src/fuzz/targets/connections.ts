// What reads a connection ahead of node:http.
import { deepStrictEqual } from 'node:assert';
import { createServer, type IncomingMessage } from 'node:http';
import { Duplex } from 'node:stream';
import { HeadReader } from '@schemalog/server/dist/http/lean-request';
import type { Target } from '../target';
import { HEADS, httpBytes } from './http';

/** Rejects with its error if node:http refuses the head. */
async function readByNode(head: Buffer): Promise<IncomingMessage> {
  const socket = new Duplex({ read: () => undefined, write: (_chunk, _encoding, done) => done() });
  try {
    return await new Promise((resolve, reject) => {
      createServer(resolve).on('clientError', reject).emit('connection', socket);
      socket.push(head);
    });
  } finally {
    socket.destroy();
  }
}

/** A head that the lean connection takes must mean the same to node:http, which may get the next one. */
export function leanHead(): Target {
  const reader = new HeadReader();
  return {
    kind: 'text',
    seeds: HEADS,
    async run(input) {
      const head = reader.read(input);
      if (!head) return false;
      const { method, url, headers } = await readByNode(input.subarray(0, head.headBytes));
      return deepStrictEqual([head.method, head.url, head.headers], [method, url, headers]);
    },
  };
}

const V2 = '0d0a0d0a000d0a515549540a';
const PROXY_HEADERS = [
  Buffer.from('PROXY TCP4 127.0.0.2 127.0.0.1 50000 8081\r\n'),
  Buffer.from('PROXY TCP6 ::1 ::1 50000 8081\r\n'),
  Buffer.from(`${V2}2111000c7f0000027f000001c3501f91`, 'hex'),
  Buffer.from(`${V2}21210024${'1'.padStart(32, '0').repeat(2)}c3501f91`, 'hex'),
  Buffer.from(`${V2}20000000`, 'hex'),
];

export async function proxyProtocol(scratch: string): Promise<Target> {
  const request = Buffer.from('GET / HTTP/1.1\r\nHost: localhost\r\n\r\n');
  const seeds = PROXY_HEADERS.map((header) => Buffer.concat([header, request]));
  return { ...(await httpBytes(scratch, { 'proxy.protocol.enabled': 'true' }, seeds)), kind: 'bytes' };
}
