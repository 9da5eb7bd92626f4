import { randomUUID } from 'node:crypto';
import { auth, type OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import type { OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';

/** Never fetched: the code is read from the redirect's Location header. */
const redirectUrl = 'http://127.0.0.1/callback';

/** Goes through OAuth as the MCP SDK's client does, with `fetch` playing the person who approves. */
export async function authorize(options: {
  endpointUrl: string;
  clientId: string;
  clientSecret: string;
}): Promise<{ accessToken: string; refreshToken: string }> {
  const kept: { verifier: string; callback?: URL; tokens?: OAuthTokens } = { verifier: '' };
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl] },
    clientInformation: () => ({ client_id: options.clientId, client_secret: options.clientSecret }),
    state: () => randomUUID(),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    redirectToAuthorization: async (url) => void (kept.callback = await answerConsentPage(url, 'approve')),
  };

  const serverUrl = options.endpointUrl;
  await auth(provider, { serverUrl });
  const authorizationCode = kept.callback?.searchParams.get('code');
  if (!authorizationCode) throw new Error(`Authorization was refused: ${kept.callback?.search}`);
  await auth(provider, { serverUrl, authorizationCode });
  if (!kept.tokens?.refresh_token) throw new Error('The server granted no refresh token.');
  return { accessToken: kept.tokens.access_token, refreshToken: kept.tokens.refresh_token };
}

/** Where the browser would end up. The server may send it back at once, without showing the page. */
export async function answerConsentPage(authorizeUrl: URL, decision: 'approve' | 'deny'): Promise<URL> {
  let response = await fetch(authorizeUrl, { redirect: 'manual' });
  const request = (await response.text()).match(/name="request" value="([^"]+)"/)?.[1];
  if (request) {
    const body = new URLSearchParams({ request, decision });
    response = await fetch(new URL('/consent', authorizeUrl), { method: 'POST', body, redirect: 'manual' });
  }
  const location = response.headers.get('location');
  if (!location) throw new Error(`${response.url} answered ${response.status} instead of redirecting.`);
  return new URL(location);
}
