import { readConfig } from '../config.ts';
import { version } from '../core/version.ts';
import { startServer } from '../http/server.ts';
import { keepHeapSmall } from './heap.ts';
import { shutDown, stopSignal } from './shutdown.ts';

/** The log goes to standard output, and words for a person to standard error. */
export async function serve(): Promise<void> {
  const config = readConfig(process.env, 'serve');
  const stopped = stopSignal();
  const server = await startServer(config);
  const { log, store } = server.app;

  if (!config.http.onCloudRun) {
    const { howToConnect } = await import('./how-to-connect.ts');
    const secret = config.http.client.secret
      ? 'the value of MCP_OAUTH_CLIENT_SECRET'
      : `MCP_OAUTH_CLIENT_SECRET in ${config.secretsFile}`;
    console.error(howToConnect({ url: server.url, clientId: server.client.id, secret }));
  }
  log.info({ event: 'listening', port: server.port, store: store.kind, version });
  keepHeapSmall();

  await stopped;
  const drained = server.drain();
  log.info({ event: 'stopping' });
  await shutDown(drained, () => server.close());
}
