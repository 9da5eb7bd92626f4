import {
  InvalidGrantError,
  InvalidTargetError,
  UnsupportedGrantTypeError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import { SECOND } from '../core/clock.ts';
import { ignoreFailure } from '../core/failure.ts';
import { pkceChallenge, sameSecret } from '../core/signing.ts';
import type { OAuthClient } from './clients.ts';
import { openConnection, renewConnection, revokeConnection } from './connections.ts';
import { endpointOpenedBy, type Issuer } from './issuer.ts';
import { optional, required } from './parameters.ts';
import { redirectHost } from './redirects.ts';
import { endpointAt } from './resources.ts';
import { lifetimes, type Claims } from './tokens.ts';

/** Answers `/token` for a client that has shown its secret. */
export async function grantTokens(
  issuer: Issuer,
  client: OAuthClient,
  form: URLSearchParams,
): Promise<OAuthTokens> {
  const granted = await redeem(issuer, client, form);
  return {
    access_token: issuer.tokens.issue('access', granted),
    token_type: 'Bearer',
    expires_in: lifetimes.access / SECOND,
    refresh_token: issuer.tokens.issue('refresh', granted),
    scope: 'offline_access',
  };
}

/** Answers `/revoke`. As RFC 7009 asks, a token that opens nothing for this client is no error. */
export async function revokeToken(
  issuer: Issuer,
  client: OAuthClient,
  form: URLSearchParams,
): Promise<object> {
  const token = required(form, 'token');
  const granted = issuer.tokens.read('refresh', token) ?? issuer.tokens.read('access', token);
  if (granted?.clientId === client.id) {
    await ignoreFailure(revokeConnection(issuer.store, issuer.clock, granted.connectionId), 'not_found');
  }
  return {};
}

function redeem(issuer: Issuer, client: OAuthClient, form: URLSearchParams): Promise<Claims<'access'>> {
  switch (required(form, 'grant_type')) {
    case 'authorization_code':
      return redeemCode(issuer, client, form);
    case 'refresh_token':
      return redeemRefreshToken(issuer, client, form);
    default:
      throw new UnsupportedGrantTypeError('grant_type must be authorization_code or refresh_token.');
  }
}

async function redeemCode(issuer: Issuer, client: OAuthClient, form: URLSearchParams) {
  const code = heldBy(issuer, client, issuer.tokens.read('code', required(form, 'code')), form);
  const challenge = pkceChallenge(required(form, 'code_verifier'));
  if (!sameSecret(challenge, code.codeChallenge)) {
    throw new InvalidGrantError('code_verifier does not match the code_challenge.');
  }
  if ((optional(form, 'redirect_uri') ?? code.redirectUri) !== code.redirectUri) {
    throw new InvalidGrantError('redirect_uri is not the one that the code was sent to.');
  }
  const opened = await openConnection(issuer.store, issuer.clock, code.connectionId, {
    clientId: client.id,
    resource: code.audience,
    redirectHost: redirectHost(code.redirectUri),
  });
  if (!opened) throw new InvalidGrantError('This code has been used. Authorize again.');
  return code;
}

async function redeemRefreshToken(issuer: Issuer, client: OAuthClient, form: URLSearchParams) {
  const granted = heldBy(
    issuer,
    client,
    issuer.tokens.read('refresh', required(form, 'refresh_token')),
    form,
  );
  if (await renewConnection(issuer.store, issuer.clock, granted.connectionId)) return granted;
  throw new InvalidGrantError('This connection was revoked. Authorize again.');
}

/** A grant serves only its own client, and only at the endpoint that the consent page named. */
function heldBy<T extends Claims<'access'>>(
  issuer: Issuer,
  client: OAuthClient,
  claims: T | undefined,
  form: URLSearchParams,
): T {
  const endpoint = claims?.clientId === client.id && endpointOpenedBy(issuer, claims);
  if (!claims || !endpoint) {
    throw new InvalidGrantError('The grant has expired, or was not issued to this client. Authorize again.');
  }
  if (endpointAt(issuer.publicUrl, optional(form, 'resource') ?? claims.audience) !== endpoint) {
    throw new InvalidTargetError(`This grant is good only for ${claims.audience}.`);
  }
  return claims;
}
