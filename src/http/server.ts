import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { HttpSettings, ServeConfig } from '../config.ts';
import { Failure } from '../core/failure.ts';
import { createServer } from '../core/http-server.ts';
import { healthPaths, sendHealth } from './health.ts';
import type { Site, SiteOptions } from './site.ts';

/** Loading holds the event loop for a while, so a probe that is already on its way gets to go first. */
const PROBE_WINDOW_MS = 50;
/** Longer than a proxy keeps an idle connection, so that it never reuses one which is being closed. */
const KEEP_ALIVE_MS = 620_000;

export interface RunningServer extends Site, AsyncDisposable {
  /** The public URL. */
  url: string;
  port: number;
  /** Takes no more connections, and resolves once the requests that are under way have their answers. */
  drain(): Promise<void>;
  /** Cuts whatever is still connected, then closes the app. */
  close(): Promise<void>;
}

/**
 * Listens at once and answers `/health` with next to nothing loaded. Other requests wait for the rest of the
 * program, and the promise resolves when that is ready.
 */
export async function startServer(config: ServeConfig, options: SiteOptions = {}): Promise<RunningServer> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  const { port, address } = await listen(server, config.http);
  const url = config.http.publicUrl ?? new URL(`http://localhost:${port}`).origin;

  const unanswered = new Set<ServerResponse>();
  const waiting: ((site: Site) => void)[] = [];
  let site: Site | undefined;
  server.on('request', (request, response) => {
    unanswered.add(response);
    response.once('close', () => unanswered.delete(response));
    if (site) site.routes(request, response);
    else waiting.push(answerEarly(request, response));
  });

  const stopListening = () => new Promise((resolve) => server.close(resolve));
  const cutConnections = async () => {
    const stopped = stopListening();
    server.closeAllConnections();
    await stopped;
  };

  try {
    await new Promise((resolve) => {
      server.once('request', resolve);
      setTimeout(resolve, PROBE_WINDOW_MS);
    });
    const { openSite } = await import('./site.ts');
    site = await openSite(config, { publicUrl: url, address }, options);
  } catch (error) {
    await cutConnections();
    throw error;
  }
  for (const resume of waiting.splice(0)) resume(site);

  const { app } = site;
  const close = async () => {
    await cutConnections();
    await app.close();
  };
  const drain = async () => {
    void stopListening();
    for (const response of unanswered) await once(response, 'close');
    await app.idle();
  };
  return { ...site, url, port, drain, close, [Symbol.asyncDispose]: close };
}

/** Answers a health probe now. Returns what is left to do for the request once the site has loaded. */
function answerEarly(request: IncomingMessage, response: ServerResponse): (site: Site) => void {
  const path = healthPaths.find((known) => known === request.url);
  if (!path || request.method !== 'GET') return (site) => site.routes(request, response);
  sendHealth(response);
  return (site) => site.logRequest({ verb: 'GET', path, status: 200, durationMs: 0 });
}

async function listen(server: Server, { host, port }: HttpSettings): Promise<AddressInfo> {
  try {
    await once(server.listen(port, host), 'listening');
    return server.address() as AddressInfo;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const [what, next] =
      code === 'EADDRINUSE'
        ? [`Port ${port} is already in use.`, 'Stop the program that holds it, or set PORT to another.']
        : [
            `Cannot listen on port ${port} of HOST (${code}).`,
            "Set HOST to one of this machine's addresses, and PORT to one that you may open.",
          ];
    throw new Failure('bad_settings', what, next, { cause: error });
  }
}
