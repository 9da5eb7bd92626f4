import { mkdir, rm } from 'node:fs/promises';
import type { Config } from './config.ts';
import { keptSecret } from './config/secrets.ts';
import type { Clock } from './core/clock.ts';
import type { Log } from './core/log.ts';
import { Signer } from './core/signing.ts';
import { Gate } from './graph/limits/gate.ts';
import { Connector } from './microsoft/connect.ts';
import { refusingTokens } from './microsoft/no-account.ts';
import { SignIn } from './microsoft/sign-in.ts';
import { openOneNote, type OneNote } from './onenote/open.ts';
import { SharePoint } from './sharepoint/sharepoint.ts';
import { openStore } from './store/open.ts';
import type { Store } from './store/store.ts';
import { createEndpoints, type Endpoints } from './tools/endpoints.ts';
import { Workers } from './workers/workers.ts';

export interface AppOptions {
  clock: Clock;
  log: Log;
  /** Where browsers reach this process. Without it, `connect_account` signs in through loopback. */
  publicUrl?: string;
  /** Used in place of the configured store, and closed with the app. */
  store?: Store;
}

export interface App extends AsyncDisposable {
  config: Config;
  clock: Clock;
  log: Log;
  store: Store;
  signer: Signer;
  signIn: SignIn;
  connector: Connector;
  gate: Gate;
  workers: Workers;
  onenote: OneNote;
  endpoints: Endpoints;
  /** Resolves once the tool calls that are under way have ended. */
  idle(): Promise<void>;
  close(): Promise<void>;
}

/** Wires the product together. It sends no request, so it works before the first sign-in and during an outage. */
export async function createApp(config: Config, options: AppOptions): Promise<App> {
  const { clock, log, publicUrl } = options;
  const { clientId, authority, graph, readOnly, dataDir, mirror } = config;

  // Services close in the reverse of this order, also when a later one fails to open.
  await using opening = new AsyncDisposableStack();
  const own = <Service extends { close(): Promise<void> }>(service: Service) =>
    opening.adopt(service, () => service.close());

  if (config.store.kind === 'firestore') {
    await mkdir(dataDir, { mode: 0o700 });
    opening.defer(() => rm(dataDir, { recursive: true, force: true }));
  }
  if (mirror.paths) await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const store = own(options.store ?? (await openStore(config.store, clock)));
  const signer = new Signer(
    config.signingKey ?? (await keptSecret(config.secretsFile, 'MCP_TOKEN_SIGNING_KEY')),
  );
  const signIn = new SignIn({ clientId, authority, readOnly, store, clock, log });
  const connector = own(new Connector({ signIn, signer, store, clock, log, publicUrl }));
  const workers = own(new Workers(clock));
  const isOnDisk = mirror.paths !== undefined;
  const tokens = isOnDisk ? refusingTokens : signIn;
  const gate = own(new Gate({ ...graph, tokens, store, clock, log }));
  const onenote = own(openOneNote({ gate, tokens, store, workers, clock, log, dataDir, mirror }));
  const sharePoint = new SharePoint({ client: gate.files, tokens, workers });
  const endpoints = createEndpoints(
    { onenote, sharePoint, connector },
    { readOnly, isOnDisk, signer, clock, log },
  );

  const opened = opening.move();
  const close = () => opened.disposeAsync();
  const idle = async () => {
    for (const toolbox of Object.values(endpoints)) await toolbox.idle();
  };
  return {
    config,
    clock,
    log,
    store,
    signer,
    signIn,
    connector,
    gate,
    workers,
    onenote,
    endpoints,
    idle,
    close,
    [Symbol.asyncDispose]: close,
  };
}
