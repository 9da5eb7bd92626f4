import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { createLog } from '../core/log.ts';
import type { EndpointName } from '../mcp/endpoint.ts';
import { legacyServer } from '../mcp/legacy.ts';
import { openApp } from './open-app.ts';
import { shutDown, stopSignal } from './shutdown.ts';

export async function stdio(endpoint: EndpointName): Promise<void> {
  const stopped = stopSignal();
  // Standard output carries the protocol, so a library that prints must not reach it.
  globalThis.console = new console.Console(process.stderr);
  const app = await openApp(createLog(process.stderr));

  const server = legacyServer(app.endpoints[endpoint]);
  server.onerror = () => app.log.warn({ event: 'stdio-message-unreadable' });
  // Past its own limit the transport hangs up without a word. The toolbox refuses a large call by name.
  await server.connect(new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: Infinity }));
  if (app.config.mirror.backgroundSync) app.onenote.fillInBackground();

  // A client that quits may close the output first. What it asked for still runs to its end.
  await Promise.race([stopped, once(process.stdin, 'end'), once(process.stdout, 'error')]);
  process.stdout.on('error', () => {});
  const drain = async () => {
    await setImmediate();
    await app.idle();
    await setImmediate();
  };
  await shutDown(drain(), () => app.close());
}
