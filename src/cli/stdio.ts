import { setImmediate } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { App } from '../app.ts';
import { createLog } from '../core/log.ts';
import type { EndpointName } from '../mcp/endpoint.ts';
import { legacyServer } from '../mcp/legacy.ts';
import { keepHeapSmall } from './heap.ts';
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
  keepHeapSmall();

  // A client that quits may close the output first. What it asked for still runs to its end.
  const clientLeft = new Promise((resolve) => {
    process.stdin.on('end', resolve);
    process.stdout.on('error', resolve);
  });
  await Promise.race([stopped, clientLeft.then(() => drain(app))]);
  await shutDown(drain(app), () => app.close());
}

/** The SDK takes a few promise turns to start a call that it has read, and a few more to write the answer. */
async function drain(app: App): Promise<void> {
  await setImmediate();
  await app.idle();
  await setImmediate();
}
