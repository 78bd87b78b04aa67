// How the writes of a follower's Thrift clients reach the leader, which need not have a Thrift port itself.
import { api } from '@schemalog/api';
import { Failure } from '@schemalog/core';
import { loadThrift } from '@schemalog/metastore/resident';
import type { RunningMetastore } from '@schemalog/metastore/resident';
import type { Call, Relay } from '@schemalog/node';
import type { Answer } from '../http/answer';
import { needs } from '../http/permission';
import type { Route } from '../http/route';
import { serve } from '../http/serve';
import type { Services } from '../http/services';
import type { Settings } from '../settings';

const WRITE_REQUEST = {
  method: api.cluster.decideMetastoreWrite.method,
  url: api.cluster.decideMetastoreWrite.path,
  headers: { 'content-type': 'application/octet-stream', accept: 'application/json' },
} as const;
/** For what an operation's input has beyond the call's own arguments. */
const SLACK_BYTES = 4096;

function replyIn({ status, bytes }: Answer): unknown {
  const body: unknown = JSON.parse(Buffer.from(bytes, 'latin1').toString());
  if (status === 200) return body;
  const { error_code: code, message } = body as { error_code: number; message: string };
  throw new Failure(status, code, status >= 500 && status !== 501, message);
}

export function startMetastore(services: Services, port: number): Promise<RunningMetastore> {
  const relayOperation = ({ identity, requestId }: Call, body: Buffer): Relay<() => unknown> => ({
    owner: services.logins.writerTag(identity),
    portable: false,
    async forward(target, attempt) {
      const original = { request: WRITE_REQUEST, requestId, identity, body };
      const result = await services.peers.forward(original, target, attempt);
      return result.kind === 'answered' ? { ...result, answer: () => replyIn(result.answer) } : result;
    },
  });
  return loadThrift().listen({ ...services, relayOperation }, port);
}

export function metastoreRoutes({ metastore }: Settings): Route[] {
  const rawBody = {
    maxBytes: metastore.limits.maxMessageBytes + SLACK_BYTES,
    setting: 'schemalog.metastore.max.message.bytes',
  };
  return [
    serve(
      api.cluster.decideMetastoreWrite,
      needs.filtered,
      (call) => call.write(loadThrift().forwardedWrite(call, call.body)),
      {
        rawBody,
      },
    ),
  ];
}
