import { unescape } from 'node:querystring';
import { sameSecret } from '../core/signing.ts';
import type { EndpointName } from '../mcp/endpoint.ts';

export interface OAuthClient {
  id: string;
  secret: string;
  /** Good only for the read-only endpoints. */
  reader: boolean;
}

export const mayUse = (client: OAuthClient, endpoint: EndpointName): boolean =>
  !client.reader || endpoint !== 'main';

/** The client whose id and secret came as HTTP Basic or, without that header, in the form. */
export function authenticateClient(
  clients: OAuthClient[],
  authorization: string | undefined,
  form: URLSearchParams,
): OAuthClient | undefined {
  const presented = credentialsIn(authorization, form);
  return clients.find(({ id, secret }) => presented.some((pair) => sameSecret(pair, `${id}:${secret}`)));
}

function credentialsIn(authorization: string | undefined, form: URLSearchParams): string[] {
  const basic = authorization?.match(/^Basic +(\S+)$/i)?.[1];
  if (!basic) return [`${form.get('client_id') ?? ''}:${form.get('client_secret') ?? ''}`];
  // RFC 6749 has clients form-encode both halves. The MCP SDK's client and curl do not.
  const pair = Buffer.from(basic, 'base64').toString();
  return [pair, unescape(pair.replaceAll('+', ' '))];
}
