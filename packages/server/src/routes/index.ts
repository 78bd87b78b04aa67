import type { RouteTable } from '../http/route';
import type { Settings } from '../settings';
import type * as Features from './features';
import { icebergRoutes } from './iceberg';
import { operationRoutes } from './operations';
import { registrationRoutes } from './registration';
import { schemaRoutes } from './schemas';
import { subjectRoutes } from './subjects';

export function routeTable(settings: Settings): RouteTable {
  // Hot routes are tried in this order, so the busiest come first.
  const busiest = [
    ...schemaRoutes(settings),
    ...subjectRoutes(settings),
    ...registrationRoutes(settings),
    ...icebergRoutes,
  ];
  return {
    hot: [...busiest, ...operationRoutes].filter((route) => route.hot || route.lean),
    all() {
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- kept out of start-up
      const { featureRoutes } = require('./features') as typeof Features;
      return [...busiest, ...featureRoutes(settings), ...operationRoutes];
    },
  };
}
