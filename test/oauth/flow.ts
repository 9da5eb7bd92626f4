import assert from 'node:assert/strict';
import { answerConsentPage } from '../../src/demo/oauth-client.ts';
import { secrets, startApp, type StartOptions } from '../support/app.ts';

export const mainClient = {
  client_id: secrets.MCP_OAUTH_CLIENT_ID,
  client_secret: secrets.MCP_OAUTH_CLIENT_SECRET,
};
export const reader = { client_id: 'test-reader', client_secret: 'reader+secret/of%20the:tests=0123456789' };

export const claudeCallback = 'https://claude.ai/api/mcp/auth_callback';

/** The example of RFC 7636, appendix B. */
export const pkce = {
  verifier: 'dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk',
  challenge: 'E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM',
};

/** An undefined value leaves the parameter out. */
type Fields = Record<string, string | undefined>;

const formOf = (fields: Fields) =>
  new URLSearchParams(
    Object.entries(fields).filter((field): field is [string, string] => field[1] !== undefined),
  );

export type OAuthApp = Awaited<ReturnType<typeof startOAuth>>;

/** The app with both clients, and each step of the flow. A step's `fields` replace those of a good request. */
export async function startOAuth(options: StartOptions = {}) {
  const env = { MCP_READER_CLIENT_ID: reader.client_id, MCP_READER_CLIENT_SECRET: reader.client_secret };
  const app = await startApp({ signedIn: false, ...options, env: { ...env, ...options.env } });

  function authorizeUrl(fields: Fields = {}) {
    const query = formOf({
      response_type: 'code',
      client_id: mainClient.client_id,
      redirect_uri: claudeCallback,
      code_challenge: pkce.challenge,
      code_challenge_method: 'S256',
      state: 'the-state',
      ...fields,
    });
    return new URL(`/authorize?${query.toString()}`, app.url);
  }

  const post = (path: string, fields: Fields, headers: Record<string, string> = {}) =>
    fetch(app.url + path, { method: 'POST', body: formOf(fields), headers, redirect: 'manual' });

  async function token(fields: Fields, headers?: Record<string, string>) {
    const response = await post('/token', fields, headers);
    return { status: response.status, headers: response.headers, ...JSON.parse(await response.text()) };
  }

  /** What approving sends to the client. */
  const approve = async (fields?: Fields) =>
    Object.fromEntries((await answerConsentPage(authorizeUrl(fields), 'approve')).searchParams);

  const exchange = (code: string | undefined, fields?: Fields, headers?: Record<string, string>) =>
    token(
      {
        ...mainClient,
        grant_type: 'authorization_code',
        code,
        code_verifier: pkce.verifier,
        redirect_uri: claudeCallback,
        ...fields,
      },
      headers,
    );

  const refresh = (refreshToken: string, fields?: Fields) =>
    token({ ...mainClient, grant_type: 'refresh_token', refresh_token: refreshToken, ...fields });

  async function connect(client = mainClient, resource?: string) {
    const { code } = await approve({ client_id: client.client_id, resource });
    const granted = await exchange(code, { ...client, resource });
    assert.equal(granted.status, 200, granted.error_description);
    return granted;
  }

  const ping = (path: string, authorization?: string) =>
    fetch(app.url + path, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', ...(authorization && { authorization }) },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }),
    });

  /** The endpoints that take the token. The others must answer 401. */
  async function opens(accessToken: string) {
    const opened = [];
    for (const path of ['/mcp', '/onenote/mcp', '/sharepoint/mcp', '/research/mcp']) {
      const { status } = await ping(path, `Bearer ${accessToken}`);
      if (status === 200) opened.push(path);
      else assert.equal(status, 401);
    }
    return opened;
  }

  return { ...app, authorizeUrl, post, approve, exchange, refresh, connect, ping, opens };
}

/** Options under which each further `startOAuth` is another instance of the same deployment. */
export const sharing = ({ microsoft, clock, temporaryStore, server }: OAuthApp, env = {}): StartOptions => ({
  microsoft,
  clock,
  store: temporaryStore,
  env: { MCP_PUBLIC_URL: server.url, ...env },
});

export const refusal = ({ status, error }: { status: number; error?: string }) => `${status} ${error}`;
