import assert from 'node:assert/strict';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { readConfig } from '../../src/config.ts';
import { createLog } from '../../src/core/log.ts';
import { startMicrosoft, type SimulatedMicrosoft } from '../../src/simulator/microsoft.ts';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import { startServer } from '../../src/http/server.ts';
import { endpointNames, endpointPaths, type EndpointName } from '../../src/mcp/endpoint.ts';
import { SignedTokens } from '../../src/oauth/tokens.ts';
import { openStore } from '../../src/store/open.ts';
import type { Store } from '../../src/store/store.ts';
import { TestClock } from './clock.ts';
import { blocksOf, connectClient, errorText, withBearer, type Era } from './mcp-client.ts';
import * as stores from './stores.ts';

export const secrets = {
  MCP_OAUTH_CLIENT_ID: 'test-client',
  MCP_OAUTH_CLIENT_SECRET: 'client-secret-of-the-tests-0123456789',
  MCP_TOKEN_SIGNING_KEY: 'signing-key-of-the-tests-0123456789',
  MCP_KEEPALIVE_SECRET: 'keepalive-secret-of-the-tests-0123456789',
  MIRROR_SYNC_SECRET: 'sync-secret-of-the-tests-0123456789',
};

export interface StartOptions {
  microsoft?: SimulatedMicrosoft;
  account?: NonNullable<Parameters<typeof startMicrosoft>[0]>['account'];
  clock?: TestClock;
  env?: Record<string, string>;
  store?: 'local' | 'firestore' | Awaited<ReturnType<typeof stores.temporaryLocalStore>>;
  /** Whether to sign in now. By default it does, unless the store holds a sign-in already. */
  signedIn?: boolean;
  /** By default, team notebooks and SharePoint are not granted. */
  scopes?: Parameters<typeof signInAsSimulatedUser>[1];
  wrapStore?: (store: Store) => Store;
}

export type TestApp = Awaited<ReturnType<typeof startApp>>;

/**
 * The shipped server on loopback, over a simulated Microsoft. It disposes of what it made, not of what it was
 * given, so two that share `microsoft`, `clock` and `store` are two instances, or one restarted.
 */
export async function startApp(options: StartOptions = {}) {
  await using starting = new AsyncDisposableStack();
  const clock = options.clock ?? new TestClock();
  const microsoft =
    options.microsoft ?? starting.use(await startMicrosoft({ account: options.account, clock }));
  const temporaryStore =
    typeof options.store === 'object'
      ? options.store
      : starting.use(
          await (options.store === 'firestore'
            ? stores.temporaryFirestore({ bucket: true })
            : stores.temporaryLocalStore()),
        );

  const env = {
    ...microsoft.env,
    ...temporaryStore.env,
    ...secrets,
    ...(!temporaryStore.store.blobs && { MIRROR_SYNC_SECRET: '' }),
    HOST: '127.0.0.1',
    PORT: '0',
    MCP_PUBLIC_URL: 'http://localhost',
    MCP_REQUESTS_PER_SECOND: '100000',
    MIRROR_BACKGROUND_SYNC: 'false',
    ...options.env,
  };
  const config = readConfig(env, 'serve');
  // Firestore demands a public URL, but the port is not known until it is bound.
  if (!options.env?.MCP_PUBLIC_URL) config.http.publicUrl = undefined;

  const logs: Record<string, unknown>[] = [];
  const log = createLog({ write: (line) => void logs.push(JSON.parse(line)) });
  const store = options.wrapStore?.(await openStore(config.store, clock));
  const server = starting.use(await startServer(config, { clock, log, store }));
  const { app } = server;
  const url = `http://localhost:${server.port}`;

  const hasSignIn = async () => (await temporaryStore.store.documents.get(app.store.accountRoot))?.cache;
  if (options.signedIn ?? !(await hasSignIn())) await signInAsSimulatedUser(app.signIn, options.scopes);

  const made = starting.move();
  const clients = new Map<EndpointName, Promise<Client>>();

  /** A fresh access token. It skips the consent page, whose store writes would blur what a test counts. */
  function token(endpoint: EndpointName = 'main', connectionId = 'test-connection') {
    const claims = {
      clientId: server.client.id,
      audience: server.url + endpointPaths[endpoint],
      connectionId,
    };
    return new SignedTokens(app.signer, clock).issue('access', claims);
  }

  async function client(endpoint: EndpointName = 'main', era: Era = 'legacy') {
    const connected = await connectClient(
      url + endpointPaths[endpoint],
      era,
      withBearer(() => token(endpoint)),
    );
    return made.adopt(connected, () => connected.close());
  }

  async function send(name: string, args: Record<string, unknown>) {
    const endpoint = endpointNames.find((each) => app.endpoints[each].find(name)) ?? 'main';
    if (!clients.has(endpoint)) clients.set(endpoint, client(endpoint));
    const result = await (await clients.get(endpoint)!).callTool({ name, arguments: args });
    return { result, tool: app.endpoints[endpoint].find(name)! };
  }

  const bugs = () =>
    JSON.stringify(
      logs.filter(({ event }) => event === 'bug'),
      null,
      1,
    );

  /** The result's JSON, which must be exactly what the tool declares. Its `pictures` are not enumerable. */
  async function call(name: string, args: Record<string, unknown> = {}) {
    const { result, tool } = await send(name, args);
    const [first, ...images] = blocksOf(result);
    if (result.isError)
      throw new Error(`${name} failed: ${first?.text}${/met a bug/.test(first!.text) ? bugs() : ''}`);

    const data = JSON.parse(first!.text);
    assert.deepEqual(result.structuredContent, tool.showsPictures ? undefined : data);
    delete data.imagesNote;
    assert.deepEqual(data, tool.output.parse(data), `${name} returned fields that its output schema lacks`);
    const pictures = images.map((image) => ({
      mimeType: image.mimeType,
      bytes: Buffer.from(image.data, 'base64'),
    }));
    return Object.defineProperty(data, 'pictures', { value: pictures });
  }

  /** The text of an expected failure. */
  async function fails(name: string, args: Record<string, unknown> = {}) {
    const text = errorText((await send(name, args)).result);
    assert.doesNotMatch(text, /met a bug/, `${name} met a bug: ${bugs()}`);
    return text;
  }

  /** The report of one run, which must be answered 200. */
  async function sync(route = '/sync') {
    const response = await fetch(url + route, {
      method: 'POST',
      headers: { 'X-Sync-Secret': env.MIRROR_SYNC_SECRET },
    });
    const text = await response.text();
    assert.equal(response.status, 200, `${route} answered ${response.status}: ${text} ${bugs()}`);
    return JSON.parse(text);
  }

  return {
    call,
    fails,
    client,
    sync,
    token,
    url,
    env,
    app,
    server,
    microsoft,
    clock,
    logs,
    temporaryStore,
    [Symbol.asyncDispose]: () => made.disposeAsync(),
  };
}
