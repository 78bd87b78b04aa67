import { randomUUID } from 'node:crypto';
import { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import { createGzip, gzip } from 'node:zlib';
import { Failure, failures } from '@schemalog/core';
import { loadIceberg } from '@schemalog/metastore/resident';
import { ANONYMOUS, NotHolder } from '@schemalog/node';
import { unauthorized } from '../auth/verified';
import { digestOf } from '../auth/vouching';
import { forwardingOf, NOT_HOLDER_STATUS } from '../forwarding';
import type { RequestHead } from '../forwarding';
import type { Admitted } from './admission';
import { Answer } from './answer';
import { hasBody, readBody } from './body';
import { HttpCall } from './call';
import type { LeanResponse } from './lean-connection';
import {
  DEFAULT_MEDIA_TYPE,
  EVENT_STREAM,
  requireJsonBody,
  requireRawBody,
  responseType,
  wantsEventStream,
} from './media-types';
import type { Route } from './route';
import type { Services } from './services';
import type { Target } from './target';
import { ICEBERG_ROOT } from './target';

/** Below this, compressing costs more time than it saves. */
const MIN_GZIP_BYTES = 16_384;
const QUICK_GZIP = { level: 1 };
const GZIP_HEADERS = ['Content-Encoding', 'gzip', 'Vary', 'Accept-Encoding'];
const MAX_REQUEST_ID_CHARS = 200;
/** Smaller answers fit a socket's own buffer. */
const MIN_BUDGETED_ANSWER_BYTES = 128 * 1024;
/** Probes need no login and are never refused, so they may not be large. */
const PROBE_BODY = { maxBytes: 4096, setting: 'for a probe' };
const RETRIABLE_STATUSES = new Set([408, 429, 503]);
const NOT_ADMITTED: Admitted = { identity: ANONYMOUS };
/** An event stream sends something more often than this. */
const MIN_STALLED_STREAM_MS = 60_000;
const UNMATCHED_ROUTE = 'unmatched';

/** One request and its response, from the route's choice to the last byte. Every route goes through here. */
export class Exchange {
  private readonly startedMs = performance.now();
  private readonly requestId: string;
  private mediaType = DEFAULT_MEDIA_TYPE;
  private template = UNMATCHED_ROUTE;
  private extraHeaders: string[] = [];
  private admitted = NOT_ADMITTED;
  private heldBodyBytes = 0;
  private call: HttpCall | undefined;

  constructor(
    private readonly services: Services,
    private readonly request: IncomingMessage | (RequestHead & { readonly body: Buffer }),
    private readonly response: ServerResponse | LeanResponse,
  ) {
    this.requestId =
      request.headers['x-request-id']?.toString().slice(0, MAX_REQUEST_ID_CHARS) || randomUUID();
  }

  /** Goes on only if the request passes the limits and, where one is needed, has a login. */
  admit(target: Target, proceed: (target: Target) => void): void {
    const enter = (admitted: Admitted) => {
      this.admitted = admitted;
      proceed(target);
    };
    try {
      const admitted = this.services.admission.admit(this.request, target, this.extraHeaders);
      if (admitted instanceof Promise) admitted.then(enter).catch((error) => this.fail(error));
      else enter(admitted);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Stays synchronous for as long as the handler does. */
  run(route: Route, target: Target, parameters: Readonly<Record<string, string | undefined>>): void {
    this.template = route.path;
    try {
      if (!route.probe) {
        const { accept } = this.request.headers;
        const isJson = !route.rawAnswer && !(route.streamsEvents && wantsEventStream(accept));
        if (isJson) this.mediaType = responseType(accept);
        if (!this.services.health.isCaughtUp) throw this.stillStarting();
      }
      const { identity } = this.admitted;
      const call = new HttpCall(this.services, identity, this.requestId, this.request, target, parameters);
      this.call = call;
      call.responseHeaders.push(...this.extraHeaders);
      this.extraHeaders = call.responseHeaders;
      const takesBody = (route.method === 'POST' || route.method === 'PUT') && hasBody(this.request);
      const result = takesBody ? this.handleWithBody(route, call) : this.handle(route, call);
      if (result instanceof Promise)
        result.then((value) => this.answer(value)).catch((error) => this.fail(error));
      else this.answer(result);
    } catch (error) {
      this.fail(error);
    }
  }

  fail(error: unknown): void {
    if (error instanceof NotHolder) {
      return this.answer(
        Answer.json({ error_code: NOT_HOLDER_STATUS, message: error.message }, NOT_HOLDER_STATUS),
      );
    }
    const failure = error instanceof Failure ? error : this.unexpected(error);
    const { status, code, message, retriable } = failure;
    if (this.response.headersSent) {
      this.response.destroy();
      return;
    }
    if (this.isForIceberg) {
      const refusal = loadIceberg().icebergError(failure);
      return this.answer(Answer.json({ error: refusal }, refusal.code));
    }
    if (retriable && !RETRIABLE_STATUSES.has(status)) this.extraHeaders.push('Retry-After', '1');
    this.answer(Answer.json({ error_code: code, message }, status));
  }

  answer(value: unknown): void {
    this.services.admission.bodies.release(this.heldBodyBytes);
    this.heldBodyBytes = 0;
    const answer = value instanceof Answer ? value : Answer.json(value);
    if (answer.parts) return this.stream(answer, answer.parts);
    const sent = this.holdUntilSent(answer);
    if (answer.bytes.length < MIN_GZIP_BYTES || !this.wantsGzip())
      return this.send(answer, answer.bytes, sent);
    gzip(Buffer.from(answer.bytes, 'latin1'), QUICK_GZIP, (error, compressed) => {
      if (!error) this.extraHeaders.push(...GZIP_HEADERS);
      this.send(answer, error ? answer.bytes : compressed, sent);
    });
  }

  setHeader(name: string, value: string): void {
    this.extraHeaders.push(name, value);
  }

  private get isForIceberg(): boolean {
    return this.request.url?.startsWith(`${ICEBERG_ROOT}/`) ?? false;
  }

  private async handleWithBody(route: Route, call: HttpCall): Promise<unknown> {
    const { rawBody } = route;
    (rawBody ? requireRawBody : requireJsonBody)(this.request.headers['content-type']);
    const { request } = this;
    const limit = route.probe ? PROBE_BODY : rawBody;
    const maxBytes = limit?.maxBytes ?? this.services.settings.limits.maxBodyBytes;
    const reserve = route.probe ? undefined : (bytes: number) => this.holdBody(bytes);
    if (request instanceof IncomingMessage) {
      call.body = await readBody(request, maxBytes, { setting: limit?.setting, reserve });
    } else {
      reserve?.(request.body.length);
      call.body = request.body;
    }
    return this.handle(route, call);
  }

  private handle(route: Route, call: HttpCall): unknown {
    const { bodyDigest } = this.admitted;
    if (bodyDigest !== undefined && bodyDigest !== digestOf(call.body))
      throw unauthorized('The body is not the one that the forwarding node signed.');
    return route.handle(call);
  }

  private holdBody(bytes: number): void {
    this.services.admission.bodies.take(bytes, this.heldBodyBytes);
    this.heldBodyBytes += bytes;
  }

  /** Returns what to call once the answer is sent. Only a read can still be refused: a write has happened. */
  private holdUntilSent({ status, bytes }: Answer): (() => void) | undefined {
    const { request, response } = this;
    const isBehindAnother = response instanceof ServerResponse && response.socket === null;
    if (bytes.length < MIN_BUDGETED_ANSWER_BYTES && !isBehindAnother) return undefined;
    if (status !== 200 || request.method !== 'GET' || request.socket.destroyed) return undefined;
    return this.services.admission.answers.hold(request.socket, bytes.length);
  }

  private stillStarting(): Error {
    if (forwardingOf(this.request).lease !== undefined) return new NotHolder();
    return failures.unavailable('This node is still reading the log. Retry shortly.');
  }

  private unexpected(error: unknown): Failure {
    const { requestId, template: route } = this;
    this.services.logger.error(
      { err: error, requestId, method: this.request.method, route },
      'A request failed',
    );
    return failures.internal(
      `Something unexpected went wrong. The server's log has it under request ${requestId}.`,
    );
  }

  private wantsGzip(): boolean {
    const accepted = this.request.headers['accept-encoding'] ?? '';
    return this.services.settings.compression && /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/i.test(accepted);
  }

  private send(answer: Answer, body: string | Buffer, sent?: () => void): void {
    if (answer.status !== 204) this.extraHeaders.push('Content-Length', String(body.length));
    this.writeHead(answer);
    const { response } = this;
    response.end(body, 'latin1', sent);
    // node:http would wait for ever on a client that does not read.
    if (response instanceof ServerResponse && response.writableLength > 0)
      response.setTimeout(this.services.settings.http.requestTimeoutMs);
  }

  private stream(answer: Answer, parts: AsyncIterable<string | Buffer>): void {
    const { response } = this;
    if (!(response instanceof ServerResponse))
      throw new Error('A route that streams must not be marked lean.');
    // Only lists: an event must not wait in the compressor, and a file is what its uploader made it.
    const compressed = answer.contentType === undefined && this.wantsGzip();
    if (compressed) this.extraHeaders.push(...GZIP_HEADERS);
    this.writeHead(answer);
    response.setTimeout(Math.max(MIN_STALLED_STREAM_MS, this.services.settings.http.requestTimeoutMs), () =>
      response.destroy(),
    );
    // An event stream has no end but its reader's leaving, and the next event may be long in coming.
    if (answer.contentType === EVENT_STREAM) this.request.socket.once('end', () => response.destroy());
    const ended = (error: NodeJS.ErrnoException | null) => {
      if (!error || (answer.contentType === EVENT_STREAM && error.code === 'ERR_STREAM_PREMATURE_CLOSE'))
        return;
      this.services.logger.warn(
        { requestId: this.requestId, cause: error.message },
        'An answer was cut short',
      );
    };
    if (compressed) pipeline(parts, createGzip(QUICK_GZIP), response, ended);
    else pipeline(parts, response, ended);
  }

  private writeHead({
    status,
    contentType = this.isForIceberg ? 'application/json' : this.mediaType,
  }: Answer): void {
    const headers = this.extraHeaders;
    headers.push('X-Request-ID', this.requestId);
    if (this.call?.answeredStale) headers.push('Schemalog-Stale', 'true');
    if (status !== 204) headers.push('Content-Type', contentType);
    // By status, so that an answer relayed from the leader has them too.
    if (RETRIABLE_STATUSES.has(status)) headers.push('Retry-After', '1');
    if (status === 401) {
      for (const each of this.services.logins.challenges(this.request))
        headers.push('WWW-Authenticate', each);
    }
    // Clients then leave by themselves, and none is cut off while it sends its next request.
    if (this.services.health.draining) headers.push('Connection', 'close');
    this.response.writeHead(status, headers);
    const durationMs = performance.now() - this.startedMs;
    this.services.metrics.observeRequest(this.template, this.request.method ?? '', status, durationMs);
  }
}
