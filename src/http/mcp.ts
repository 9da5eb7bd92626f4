import { json, Router, type ErrorRequestHandler, type RequestHandler } from 'express';
import { rateLimit } from 'express-rate-limit';
import { z } from 'zod';
import type { App } from '../app.ts';
import { SECOND } from '../core/clock.ts';
import { limits } from '../core/limits.ts';
import { endpointNames, endpointPaths } from '../mcp/endpoint.ts';
import { httpExchange } from '../mcp/exchange.ts';
import { requestTooLarge, rpcError } from '../mcp/protocol.ts';
import type { Toolbox } from '../mcp/toolbox.ts';
import type { OAuthServer } from '../oauth/server.ts';

const KnownMessage = z.object({
  method: z.enum([
    'initialize',
    'ping',
    'server/discover',
    'subscriptions/listen',
    'tools/list',
    'tools/call',
    'prompts/list',
    'prompts/get',
    'resources/list',
    'resources/templates/list',
    'notifications/initialized',
    'notifications/cancelled',
  ]),
  params: z.object({ name: z.string() }).catch({ name: '' }),
});

/** The MCP endpoints. A body is read only after its token has been checked. */
export function mcpRoutes(
  { endpoints }: App,
  oauth: OAuthServer,
  originGuard: RequestHandler,
  requestsPerSecond: number,
): Router {
  const router = Router();
  const limit = limitPerConnection(requestsPerSecond);
  const readBody = json({ limit: limits.requestBytes });
  for (const name of endpointNames) {
    router
      .route(endpointPaths[name])
      .all(oauth.bearer(name), originGuard, limit)
      .post(readBody, refuseBody, answer(endpoints[name]))
      .all(onlyPost);
  }
  return router;
}

function answer(toolbox: Toolbox): RequestHandler {
  const exchange = httpExchange(toolbox);
  return async (request, response) => {
    const message = KnownMessage.safeParse(request.body).data;
    response.locals.rpc = message && {
      method: message.method,
      tool: toolbox.find(message.params.name)?.name,
    };

    const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
      name,
      String(value),
    ]);
    const reply = await exchange(new Request('http://localhost/', { method: 'POST', headers }), request.body);
    response.status(reply.status).setHeaders(reply.headers).setHeader('Cache-Control', 'no-store');
    response.end(await reply.bytes());
  };
}

function limitPerConnection(limit: number): RequestHandler {
  return rateLimit({
    windowMs: SECOND,
    limit,
    legacyHeaders: false,
    keyGenerator: (_request, response) => response.locals.connectionId,
    handler: (_request, response) => {
      const message = `This connection sent more than ${limit} requests in a second. Wait a second and try again.`;
      response.status(429).set('Retry-After', '1').json(rpcError(-32029, message));
    },
  });
}

/** The parser's own message quotes the body, so it is not passed on. */
const refuseBody: ErrorRequestHandler = (error: { status?: number }, _request, response, _next) => {
  if (error.status === 413) response.status(413).json(rpcError(-32600, requestTooLarge));
  else {
    const message = 'The request body is not valid JSON. Send one JSON-RPC message, in UTF-8.';
    response.status(error.status ?? 400).json(rpcError(-32700, message));
  }
};

const onlyPost: RequestHandler = (_request, response) => {
  const message = 'This endpoint has no sessions and no event stream. Send each message as a POST.';
  response.status(405).set('Allow', 'POST').json(rpcError(-32000, message));
};
