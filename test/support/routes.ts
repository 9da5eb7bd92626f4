import type { Router } from 'express';

/** Every route of the app, as "VERB /path". */
export function routesOf(router: Pick<Router, 'stack'>): string[] {
  return router.stack.flatMap(({ route, handle }) => {
    if (!route) return 'stack' in handle ? routesOf(handle as Router) : [];
    const verbs = route.stack.flatMap(({ method }) => (method ? [method.toUpperCase()] : ['GET', 'DELETE']));
    return [...new Set(verbs)].map((verb) => `${verb} ${route.path}`);
  });
}
