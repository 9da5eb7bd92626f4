import express, { type ErrorRequestHandler, type Express } from 'express';
import { createApp, type App, type AppOptions } from '../app.ts';
import type { ServeConfig } from '../config.ts';
import { isLoopback } from '../config/values.ts';
import { systemClock } from '../core/clock.ts';
import { createLog } from '../core/log.ts';
import { endpointPaths } from '../mcp/endpoint.ts';
import { explain } from '../mcp/explain.ts';
import { OAuthServer } from '../oauth/server.ts';
import { oauthClients } from './clients.ts';
import { connectRoutes } from './connect.ts';
import { onlyOwnHost, onlyTrustedOrigins } from './guards.ts';
import { healthPaths, sendHealth } from './health.ts';
import { jobRoutes } from './jobs.ts';
import { mcpRoutes } from './mcp.ts';
import { logRequest, logRequests, type RequestLine } from './request-log.ts';

/** By default: the system's clock, the log on standard output and the configured store. */
export type SiteOptions = Partial<Omit<AppOptions, 'publicUrl'>>;

export interface Site {
  app: App;
  routes: Express;
  /** The OAuth client that opens every endpoint. */
  client: { id: string; secret: string };
  logRequest(line: RequestLine): void;
}

/** The app behind its routes. `address` is the one that the server is bound to. */
export async function openSite(
  config: ServeConfig,
  { publicUrl, address }: { publicUrl: string; address: string },
  { clock = systemClock, log = createLog(process.stdout), store }: SiteOptions,
): Promise<Site> {
  const { http, readOnly } = config;
  const { redirectUris } = http;
  const clients = await oauthClients(config);
  const app = await createApp(config, { clock, log, store, publicUrl });
  const oauth = new OAuthServer({
    publicUrl,
    clients,
    redirectUris,
    readOnly,
    ownerSignIn: http.ownerSignIn ? app.signIn.interactive : undefined,
    signer: app.signer,
    store: app.store,
    clock,
    log,
  });

  const routes = express().disable('x-powered-by').disable('etag');
  // This process speaks plain HTTP, so an HTTPS address means a proxy, which appends the caller to X-Forwarded-For.
  routes.set('trust proxy', http.onCloudRun || publicUrl.startsWith('https:') ? 1 : 0);
  routes.use(logRequests(log));
  for (const path of healthPaths) routes.get(path, (_request, response) => sendHealth(response));
  // A server that others can reach has more names than it knows: Cloud Run alone gives it two.
  if (isLoopback(address)) routes.use(onlyOwnHost(publicUrl));
  routes.use(mcpRoutes(app, oauth, onlyTrustedOrigins([publicUrl, ...redirectUris]), http.requestsPerSecond));
  routes.use(oauth.router, connectRoutes(app.connector, oauth), jobRoutes(app, http));
  routes.use((_request, response) => {
    const message = `Nothing is here. The MCP endpoint is ${publicUrl}${endpointPaths.main}.`;
    response.status(404).json({ status: 'error', message });
  });
  routes.use(lastResort(app));

  if (config.mirror.backgroundSync) app.onenote.fillInBackground();
  return { app, routes, client: clients[0], logRequest: (line) => logRequest(log, line) };
}

/** Express's own handler would print the error, whose message may quote a note. */
function lastResort({ log }: App): ErrorRequestHandler {
  return (error, _request, response, _next) => {
    const message = explain(error, log);
    if (response.headersSent) response.destroy();
    else response.status(500).json({ status: 'error', message });
  };
}
