import type { RequestListener } from 'node:http';
import { unlessRefused } from '@schemalog/core';
import { Exchange } from './exchange';
import type * as ExpressApp from './express-app';
import type { LeanRouter } from './lean-connection';
import type { Route, RouteTable } from './route';
import type { Services } from './services';
import { decodeSegment, parseTarget, type Target } from './target';

export function createRequestListener(services: Services, routes: RouteTable): RequestListener {
  const matchHot = hotRouter(routes.hot);
  let routeByExpress: ExpressApp.ExpressRouter | undefined;
  return (request, response) => {
    const exchange = new Exchange(services, request, response);
    const dispatch = (target: Target) => {
      const hot = matchHot(request.method ?? '', target.path);
      if (hot) return exchange.run(hot.route, target, hot.parameters);
      target.path.split('/').forEach(decodeSegment);
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- kept out of start-up
      routeByExpress ??= (require('./express-app') as typeof ExpressApp).createExpressRouter(routes.all());
      routeByExpress(request, response, { exchange, target, originalUrl: request.url });
    };
    try {
      exchange.admit(parseTarget(request.url ?? '/'), dispatch);
    } catch (error) {
      exchange.fail(error);
    }
  };
}

/** Takes only what needs no refusal of its own: a malformed path or a large body goes the usual way. */
export function createLeanRouter(services: Services, routes: readonly Route[]): LeanRouter {
  const matchLean = hotRouter(routes.filter((route) => route.lean));
  return ({ method, url, headers, headBytes, bodyBytes }, socket) => {
    const { limits, http } = services.settings;
    if (bodyBytes > limits.maxBodyBytes || headBytes > http.maxHeaderBytes) return undefined;
    const target = unlessRefused(() => parseTarget(url));
    const match = target && unlessRefused(() => matchLean(method, target.path));
    if (!target || !match) return undefined;
    return (body, response) => {
      const exchange = new Exchange(services, { method, url, headers, socket, body }, response);
      exchange.admit(target, () => exchange.run(match.route, target, match.parameters));
    };
  };
}

interface RouteMatch {
  readonly route: Route;
  readonly parameters: Record<string, string>;
}

function compile(route: Route) {
  const names = [...route.path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => name);
  return { route, names, pattern: new RegExp(`^${route.path.replace(/\{\w+\}/g, '([^/]+)')}/?$`) };
}

/** Matches a few routes exactly as express would. */
function hotRouter(routes: readonly Route[]): (method: string, path: string) => RouteMatch | undefined {
  const compiled = routes.map(compile);
  return (method, path) => {
    for (const { route, names, pattern } of compiled) {
      const match = route.method === method && pattern.exec(path);
      if (!match) continue;
      const parameters: Record<string, string> = {};
      names.forEach((name, index) => (parameters[name] = decodeSegment(match[index + 1] ?? '')));
      return { route, parameters };
    }
    return undefined;
  };
}
