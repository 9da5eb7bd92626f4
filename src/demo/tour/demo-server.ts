import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConfig } from '../../config.ts';
import { createLog } from '../../core/log.ts';
import { startServer, type RunningServer } from '../../http/server.ts';
import { endpointPaths, type EndpointName } from '../../mcp/endpoint.ts';
import { startMicrosoft, type SimulatedMicrosoft } from '../../simulator/microsoft.ts';
import { authorize } from '../oauth-client.ts';
import { sampleAccount } from '../sample.ts';
import { signInAsSimulatedUser } from '../sign-in.ts';

export interface DemoServer extends AsyncDisposable {
  server: RunningServer;
  microsoft: SimulatedMicrosoft;
  /** Goes through OAuth as a client would. */
  accessToken(endpoint: EndpointName): Promise<string>;
}

/** The real server, signed in to the sample account. It reads no setting from the environment and leaves nothing behind. */
export async function startDemoServer(): Promise<DemoServer> {
  const dataDir = mkdtempSync(join(tmpdir(), 'onenote-mcp-demo-'));
  process.once('exit', () => rmSync(dataDir, { recursive: true, force: true }));

  await using starting = new AsyncDisposableStack();
  const microsoft = starting.use(await startMicrosoft({ account: sampleAccount() }));
  const settings = {
    ...microsoft.env,
    ONENOTE_DATA_DIR: dataDir,
    PORT: '0',
    MIRROR_BACKGROUND_SYNC: 'false',
  };
  const log = Object.assign(createLog(process.stderr), { level: 'error' });
  const server = starting.use(await startServer(readConfig(settings, 'serve'), { log }));
  await signInAsSimulatedUser(server.app.signIn, { teamNotebooks: true, sharepoint: true });

  const started = starting.move();
  return {
    server,
    microsoft,
    async accessToken(endpoint) {
      const { id: clientId, secret: clientSecret } = server.client;
      const endpointUrl = server.url + endpointPaths[endpoint];
      return (await authorize({ endpointUrl, clientId, clientSecret })).accessToken;
    },
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}
