import { Router } from 'express';
import { CALLBACK_PATH, CONNECT_PATH, type Connector } from '../microsoft/connect.ts';

/** The callback reads its own body, and Microsoft posts it from another origin. */
export function connectRoutes(connector: Connector): Router {
  return Router()
    .get(CONNECT_PATH, (request, response) => connector.start(request, response))
    .get(CALLBACK_PATH, (request, response) => connector.finish(request, response))
    .post(CALLBACK_PATH, (request, response) => connector.finish(request, response));
}
