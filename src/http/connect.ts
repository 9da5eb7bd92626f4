import { Router, type RequestHandler } from 'express';
import { CALLBACK_PATH, CONNECT_PATH, type Connector } from '../microsoft/connect.ts';
import { parametersOf } from '../microsoft/loopback.ts';
import { isOwnerReply } from '../oauth/owner-sign-in.ts';
import type { OAuthServer } from '../oauth/server.ts';

/** Microsoft posts to the callback from another origin, after `connect_account` and after the owner's Approve. */
export function connectRoutes(connector: Connector, oauth: OAuthServer): Router {
  const finishConnecting: RequestHandler = async (request, response, next) => {
    const reply = await parametersOf(request);
    if (!isOwnerReply(reply)) return connector.finish(reply, response);
    response.locals.reply = reply;
    next();
  };
  const callback = [finishConnecting, ...oauth.ownerCallback()];
  return Router()
    .get(CONNECT_PATH, (request, response) => connector.start(request, response))
    .get(CALLBACK_PATH, callback)
    .post(CALLBACK_PATH, callback);
}
