// Iceberg's REST catalog. Its operations check the caller's rights themselves, as many names are in the body.
import type { Method } from '@schemalog/api';
import type { IcebergOperation } from '@schemalog/metastore/resident';
import { loadIceberg } from '@schemalog/metastore/resident';
import { Answer } from '../http/answer';
import type { HttpCall } from '../http/call';
import { needs } from '../http/permission';
import type { Route } from '../http/route';
import { route } from '../http/route';
import { decodeSegment, ICEBERG_ROOT } from '../http/target';

const NAMESPACE = '/namespaces/{namespace}';
const TABLE = `${NAMESPACE}/tables/{table}`;
const VIEW = `${NAMESPACE}/views/{view}`;

const ENDPOINTS: readonly (readonly [Method, string, IcebergOperation])[] = [
  ['GET', '/namespaces', 'listNamespaces'],
  ['POST', '/namespaces', 'createNamespace'],
  ['GET', NAMESPACE, 'loadNamespace'],
  ['DELETE', NAMESPACE, 'dropNamespace'],
  ['POST', `${NAMESPACE}/properties`, 'changeNamespace'],
  ['GET', `${NAMESPACE}/tables`, 'listTables'],
  ['POST', `${NAMESPACE}/tables`, 'createTable'],
  ['POST', `${NAMESPACE}/register`, 'registerTable'],
  ['GET', TABLE, 'loadTable'],
  ['POST', TABLE, 'commitTable'],
  ['DELETE', TABLE, 'dropTable'],
  ['POST', `${TABLE}/metrics`, 'reportMetrics'],
  ['POST', '/tables/rename', 'renameTable'],
  ['POST', '/transactions/commit', 'commitTransaction'],
  ['GET', `${NAMESPACE}/views`, 'listViews'],
  ['POST', `${NAMESPACE}/views`, 'createView'],
  ['POST', `${NAMESPACE}/register-view`, 'registerView'],
  ['GET', VIEW, 'loadView'],
  ['POST', VIEW, 'commitView'],
  ['DELETE', VIEW, 'dropView'],
  ['POST', '/views/rename', 'renameView'],
];

const NAMES_IN_PATH = /\/v1\/namespaces\/([^/?]+)(?:\/(?:tables|views)\/([^/?]+))?/;

async function run(call: HttpCall, operation: IcebergOperation): Promise<unknown> {
  const { operations, IcebergAnswer } = loadIceberg();
  const [, ...segments] = NAMES_IN_PATH.exec(call.request.url ?? '') ?? [];
  // Java's client writes a space in a path as +, and every client writes a + as %2B.
  const [namespace = '', name = ''] = segments.map((each = '') => decodeSegment(each.replaceAll('+', ' ')));
  const result = await operations[operation](call, {
    namespace: namespace.split('\x1f'),
    name,
    query: (parameter) => call.query.parameters.get(parameter) ?? undefined,
    body: call.body,
    isHead: call.request.method === 'HEAD',
  });
  if (!(result instanceof IcebergAnswer)) return result;
  return result.json === undefined ? Answer.noContent : Answer.text(result.json);
}

function config() {
  const endpoints = ENDPOINTS.flatMap(([method, path, operation]) =>
    (operation.startsWith('load') ? [method, 'HEAD'] : [method]).map((each) => `${each} /v1/{prefix}${path}`),
  );
  return { defaults: {}, overrides: {}, endpoints };
}

export const icebergRoutes: Route[] = [
  route('GET', `${ICEBERG_ROOT}/v1/config`, needs.nothing, config),
  ...ENDPOINTS.map(([method, path, operation]) =>
    route(method, `${ICEBERG_ROOT}/v1${path}`, needs.filtered, (call) => run(call, operation), {
      lean: operation === 'loadTable' || operation === 'commitTable',
    }),
  ),
];
