import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConfig } from '../../config.ts';
import { createLog } from '../../core/log.ts';
import { startServer, type RunningServer } from '../../http/server.ts';
import { endpointPaths, type EndpointName } from '../../mcp/endpoint.ts';
import { startMicrosoft, type SimulatedMicrosoft } from '../../simulator/microsoft.ts';
import { writeNotebooks } from '../../simulator/section-file/folder.ts';
import { authorize } from '../oauth-client.ts';
import { sampleAccount } from '../sample.ts';
import { signInAsSimulatedUser } from '../sign-in.ts';

export interface OpenServer extends AsyncDisposable {
  server: RunningServer;
  /** Goes through OAuth as a client would. */
  accessToken(endpoint: EndpointName): Promise<string>;
}

export type DemoServer = OpenServer & { microsoft: SimulatedMicrosoft };

/** The real server, signed in to the sample account. It reads no setting from the environment and leaves nothing behind. */
export async function startDemoServer(): Promise<DemoServer> {
  await using starting = new AsyncDisposableStack();
  const microsoft = starting.use(await startMicrosoft({ account: sampleAccount() }));
  const open = starting.use(await serve(microsoft.env));
  await signInAsSimulatedUser(open.server.app.signIn, { teamNotebooks: true, sharepoint: true });
  const started = starting.move();
  return { ...open, microsoft, [Symbol.asyncDispose]: () => started.disposeAsync() };
}

/** The real server with no account, over the sample notebooks as OneNote's files on the disk. */
export async function startFileServer(): Promise<OpenServer> {
  const folder = temporaryFolder();
  await writeNotebooks(folder, sampleAccount());
  return serve({ ONENOTE_FILES: folder });
}

function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'onenote-mcp-demo-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function serve(env: Record<string, string>): Promise<OpenServer> {
  // The tour shows a fill through OneNote's API, so that its requests can be counted.
  const mirror = { MIRROR_BACKGROUND_SYNC: 'false', MIRROR_SECTION_FILES: 'false' };
  const settings = { ...env, ...mirror, ONENOTE_DATA_DIR: temporaryFolder(), PORT: '0' };
  const log = Object.assign(createLog(process.stderr), { level: 'error' });
  const server = await startServer(readConfig(settings, 'serve'), { log });
  return {
    server,
    async accessToken(endpoint) {
      const { id: clientId, secret: clientSecret } = server.client;
      const endpointUrl = server.url + endpointPaths[endpoint];
      return (await authorize({ endpointUrl, clientId, clientSecret })).accessToken;
    },
    [Symbol.asyncDispose]: () => server.close(),
  };
}
