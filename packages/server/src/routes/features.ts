import type { Route } from '../http/route';
import type { Settings } from '../settings';
import { accessRoutes } from './access';
import { associationRoutes } from './associations';
import { catalogRoutes } from './catalog';
import { compatibilityRoutes } from './compatibility';
import { consoleRoutes } from './console';
import { eventRoutes } from './events';
import { evolutionRoutes } from './evolution';
import { fingerprintRoutes } from './fingerprints';
import { governanceRoutes } from './governance';
import { keyRoutes } from './keys';
import { lossRoutes } from './losses';
import { metastoreRoutes } from './metastore';
import { mirrorRoutes } from './mirror';
import { scopeRoutes } from './scopes';
import { searchRoutes } from './search';
import { serdesRoutes } from './serdes';
import { usageRoutes } from './usage';

/** None of these may be marked hot: they are loaded with the first request that no hot route takes. */
export function featureRoutes(settings: Settings): Route[] {
  return [
    ...compatibilityRoutes,
    ...scopeRoutes,
    ...associationRoutes,
    ...keyRoutes,
    ...evolutionRoutes,
    ...fingerprintRoutes,
    ...governanceRoutes,
    ...serdesRoutes(settings),
    ...searchRoutes,
    ...consoleRoutes,
    ...eventRoutes,
    ...usageRoutes,
    ...accessRoutes,
    ...catalogRoutes,
    ...metastoreRoutes(settings),
    ...lossRoutes,
    ...mirrorRoutes,
  ];
}
