import type { Clock } from '../core/clock.ts';
import type { Log } from '../core/log.ts';
import type { EndpointName } from '../mcp/endpoint.ts';
import type { Store } from '../store/store.ts';
import { mayUse, type OAuthClient } from './clients.ts';
import type { OwnerSignIn } from './owner-sign-in.ts';
import { endpointAt } from './resources.ts';
import type { SignedTokens } from './tokens.ts';

/** What the OAuth routes share. */
export interface Issuer {
  /** Without a trailing slash: clients compare it with `iss` as text. */
  publicUrl: string;
  clients: OAuthClient[];
  /** Allowed beside the built-in ones. */
  redirectUris: string[];
  readOnly: boolean;
  /** Undefined: anyone may approve. */
  owner: OwnerSignIn | undefined;
  tokens: SignedTokens;
  store: Store;
  clock: Clock;
  log: Log;
}

/**
 * The endpoint that signed claims open under today's settings. Asked at every step, because a token outlives the
 * deployment that issued it, and its client may since have been removed or made the reader.
 */
export function endpointOpenedBy(
  issuer: Issuer,
  claims: { clientId: string; audience: string },
): EndpointName | undefined {
  const client = issuer.clients.find(({ id }) => id === claims.clientId);
  const endpoint = endpointAt(issuer.publicUrl, claims.audience);
  return client && endpoint && mayUse(client, endpoint) ? endpoint : undefined;
}
