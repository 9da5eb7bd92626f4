import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createServer } from '../core/http-server.ts';

/** Microsoft's reply is a few kilobytes. */
const MAX_REPLY_BYTES = 64 * 1024;

export interface Loopback {
  /** Entra matches a registered `http://localhost` on any port, but not `127.0.0.1`, and not with a path. */
  origin: string;
  close(): Promise<void>;
}

/** Listens on a free port for the browser on this computer. `handle` must not reject. */
export async function listenOnLoopback(
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<Loopback> {
  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://localhost:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** The form of a POST or the query of anything else. Empty for a body that is too long or cut short. */
export async function parametersOf(request: IncomingMessage): Promise<URLSearchParams> {
  if (request.method !== 'POST') return new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
  let body = '';
  try {
    // Destroying the request would take the socket, and the answer, with it.
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      body += chunk;
      if (body.length > MAX_REPLY_BYTES) return new URLSearchParams();
    }
  } catch {
    return new URLSearchParams();
  }
  return new URLSearchParams(body);
}
