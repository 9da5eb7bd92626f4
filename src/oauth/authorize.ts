import {
  AccessDeniedError,
  InvalidRequestError,
  InvalidTargetError,
  OAuthError,
  UnsupportedResponseTypeError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { Request, Response } from 'express';
import { endpointNames, type EndpointName } from '../mcp/endpoint.ts';
import { mayUse, type OAuthClient } from './clients.ts';
import { newConnectionId } from './connections.ts';
import { endpointOpenedBy, type Issuer } from './issuer.ts';
import { sendConsentPage, sendRedirect } from './pages.ts';
import { optional, parametersOf, required } from './parameters.ts';
import { isAllowedRedirect } from './redirects.ts';
import { endpointAt, resourceUrl } from './resources.ts';
import type { Claims } from './tokens.ts';

/** Shows the consent page. A refusal is thrown until client and redirect are known, and redirected after that. */
export function authorize(issuer: Issuer, request: Request, response: Response): void {
  const parameters = parametersOf(request);
  const client = knownClient(issuer, required(parameters, 'client_id'));
  const redirectUri = allowedRedirect(issuer, required(parameters, 'redirect_uri'));
  const state = optional(parameters, 'state');
  try {
    if (required(parameters, 'response_type') !== 'code') {
      throw new UnsupportedResponseTypeError('response_type must be code.');
    }
    const codeChallenge = challengeIn(parameters);
    const endpoint = endpointAskedFor(issuer, client, parameters);
    const audience = resourceUrl(issuer.publicUrl, endpoint);
    const browser = issuer.owner?.cookie.set(request, response);
    const asked = { clientId: client.id, audience, redirectUri, codeChallenge, state, browser };
    const signed = issuer.tokens.issue('consent', asked);
    sendConsentPage(response, { asked, signed, endpoint, readOnly: issuer.readOnly });
  } catch (error) {
    if (!(error instanceof OAuthError)) throw error;
    returnToClient(issuer, response, { redirectUri, state }, error);
  }
}

/** Takes the consent page's answer. Without the owner's sign-in, the only lock on a code is the client secret. */
export async function consent(issuer: Issuer, request: Request, response: Response): Promise<void> {
  const parameters = parametersOf(request);
  const asked = issuer.tokens.read('consent', required(parameters, 'request'));
  if (!asked) throw staleRequest();
  const endpoint = endpointStillOpen(issuer, asked);
  if (required(parameters, 'decision') !== 'approve') {
    const denied = new AccessDeniedError('The request was denied on the consent page.');
    return returnToClient(issuer, response, asked, denied);
  }
  if (issuer.owner) return issuer.owner.start(request, response, asked, endpoint);
  sendCode(issuer, response, { ...asked, connectionId: newConnectionId() });
}

/** Takes Microsoft's answer, from `response.locals.reply`, to the sign-in that Approve led to. */
export async function ownerSignedIn(issuer: Issuer, request: Request, response: Response): Promise<void> {
  if (!issuer.owner) throw staleRequest();
  const approved = await issuer.owner.finish(request, response, response.locals.reply);
  if (!approved) return;
  endpointStillOpen(issuer, approved);
  sendCode(issuer, response, approved);
}

/** The settings may have changed since the request was signed. */
function endpointStillOpen(issuer: Issuer, asked: Claims<'consent'>): EndpointName {
  const endpoint = endpointOpenedBy(issuer, asked);
  if (!endpoint) throw staleRequest();
  allowedRedirect(issuer, asked.redirectUri);
  return endpoint;
}

const staleRequest = () =>
  new InvalidRequestError(
    'This request is more than 10 minutes old, or was altered. Start connecting again from the app.',
  );

function sendCode(issuer: Issuer, response: Response, approved: Claims<'consent'> & Claims<'code'>): void {
  returnToClient(issuer, response, approved, { code: issuer.tokens.issue('code', approved) });
}

function knownClient(issuer: Issuer, clientId: string): OAuthClient {
  const client = issuer.clients.find(({ id }) => id === clientId);
  if (client) return client;
  throw new InvalidRequestError(
    "This server does not know the app's client id. In the app's connector settings, enter the client id and " +
      'secret of this server: MCP_OAUTH_CLIENT_ID and MCP_OAUTH_CLIENT_SECRET, or those that it named at its start.',
  );
}

function allowedRedirect(issuer: Issuer, uri: string): string {
  if (isAllowedRedirect(uri, issuer.redirectUris)) return uri;
  throw new InvalidRequestError(
    `The app wants your answer sent to "${uri}", which this server does not allow. ` +
      'If you trust that address, add it to MCP_OAUTH_REDIRECT_URIS and restart the server.',
  );
}

function challengeIn(parameters: URLSearchParams): string {
  const challenge = required(parameters, 'code_challenge');
  if (optional(parameters, 'code_challenge_method') === 'S256' && /^[\w.~-]{43,128}$/.test(challenge)) {
    return challenge;
  }
  throw new InvalidRequestError('PKCE needs code_challenge_method S256 and a base64url code_challenge.');
}

/** A client that names no resource gets the fullest OneNote endpoint that it may use. */
function endpointAskedFor(issuer: Issuer, client: OAuthClient, parameters: URLSearchParams): EndpointName {
  const resource = optional(parameters, 'resource');
  if (resource === undefined) return client.reader ? 'onenote' : 'main';
  const endpoint = endpointAt(issuer.publicUrl, resource);
  if (endpoint && mayUse(client, endpoint)) return endpoint;
  const open = endpointNames.filter((name) => mayUse(client, name));
  throw new InvalidTargetError(
    `This client can connect only to ${open.map((name) => resourceUrl(issuer.publicUrl, name)).join(' or ')}.`,
  );
}

function returnToClient(
  issuer: Issuer,
  response: Response,
  { redirectUri, state }: { redirectUri: string; state?: string },
  answer: { code: string } | OAuthError,
): void {
  const url = new URL(redirectUri);
  const fields = answer instanceof OAuthError ? answer.toResponseObject() : answer;
  for (const [name, value] of Object.entries({ ...fields, state, iss: issuer.publicUrl })) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  sendRedirect(response, url.href);
}
