import {
  AuthError,
  InteractionRequiredAuthError,
  PublicClientApplication,
  type AuthenticationResult,
} from '@azure/msal-node';
import type { Clock } from '../core/clock.ts';
import { pkceChallenge } from '../core/signing.ts';
import { EntraNetwork } from './network.ts';
import { EntraOutage, EntraRefusal } from './refusal.ts';
import { knownScopes } from './scopes.ts';

export interface Issued {
  accessToken: string;
  /** On the system's time, like all of MSAL's. */
  expiresAt: number;
  scopes: string[];
}

export interface CodeRequest {
  scopes: string[];
  redirectUri: string;
  verifier: string;
}

export interface DeviceCode {
  userCode: string;
  verificationUri: string;
}

/**
 * MSAL for one exchange with Entra: a cache goes in and a cache comes out. Nothing lingers in MSAL's memory
 * to be merged over a newer sign-in, and the caller decides what is stored. Methods throw `EntraRefusal` or
 * `EntraOutage`.
 */
export class Msal {
  readonly #client: PublicClientApplication;
  readonly #network: EntraNetwork;
  readonly #cacheAtStart: string;

  constructor(options: { clientId: string; authority: string; clock: Clock; cache?: string }) {
    const { clientId, authority, clock, cache } = options;
    const { host } = new URL(authority);
    // MSAL asks Microsoft about a host that is not listed. Listing Microsoft's own would hide the aliases
    // under which other programs' caches are keyed.
    const knownAuthorities = host === 'login.microsoftonline.com' ? [] : [host];
    this.#network = new EntraNetwork(clock);
    this.#client = new PublicClientApplication({
      auth: { clientId, authority, knownAuthorities },
      system: { networkClient: this.#network },
    });
    if (cache) this.#client.getTokenCache().deserialize(cache);
    this.#cacheAtStart = this.cache;
  }

  get cache(): string {
    return this.#client.getTokenCache().serialize();
  }

  get cacheChanged(): boolean {
    return this.cache !== this.#cacheAtStart;
  }

  authorizeUrl(request: CodeRequest & { state: string; loginHint: string | undefined }): Promise<string> {
    const { verifier, ...rest } = request;
    return this.#exchange(() =>
      this.#client.getAuthCodeUrl({
        ...rest,
        // In a POST the code stays out of the browser's history and the platform's request log.
        responseMode: 'form_post',
        prompt: request.loginHint ? undefined : 'select_account',
        codeChallenge: pkceChallenge(verifier),
        codeChallengeMethod: 'S256',
      }),
    );
  }

  redeem(request: CodeRequest, code: string): Promise<Issued> {
    return this.#issue(() => this.#byCode(request, code));
  }

  /** The id of the account that signed in. */
  async identify(request: CodeRequest, code: string): Promise<string> {
    const { account } = await this.#exchange(() => this.#byCode(request, code));
    if (!account) throw new EntraOutage('its answer named no account');
    return account.homeAccountId;
  }

  byDeviceCode(scopes: string[], show: (code: DeviceCode) => void): Promise<Issued> {
    const deviceCodeCallback = (code: DeviceCode) => {
      // MSAL calls back, with nothing, even when Entra refused to give a code.
      if (this.#network.lastError) throw this.#network.lastError;
      show(code);
    };
    return this.#issue(() => this.#client.acquireTokenByDeviceCode({ scopes, deviceCodeCallback }));
  }

  /** The cached token if it has five minutes left and `forceRefresh` is false, otherwise a new one. */
  silently(accountId: string, scopes: string[], forceRefresh: boolean): Promise<Issued> {
    return this.#issue(async () => {
      const account = await this.#client.getTokenCache().getAccountByHomeId(accountId);
      if (!account) throw new InteractionRequiredAuthError('no_account_found', '');
      return this.#client.acquireTokenSilent({ account, scopes, forceRefresh });
    });
  }

  #byCode({ scopes, redirectUri, verifier }: CodeRequest, code: string): Promise<AuthenticationResult> {
    return this.#client.acquireTokenByCode({ scopes, redirectUri, code, codeVerifier: verifier });
  }

  async #issue(work: () => Promise<AuthenticationResult | null>): Promise<Issued> {
    const result = await this.#exchange(work);
    if (!result?.accessToken) throw new EntraOutage('its answer held no token');
    const { accessToken, expiresOn, scopes } = result;
    return { accessToken, expiresAt: expiresOn?.getTime() ?? 0, scopes: knownScopes(scopes) };
  }

  async #exchange<T>(work: () => Promise<T>): Promise<T> {
    this.#network.lastError = undefined;
    try {
      return await work();
    } catch (error) {
      throw this.#network.lastError ?? fromMsal(error);
    }
  }
}

/** For the errors that MSAL raises by itself, without a verdict from Entra. */
function fromMsal(error: unknown): unknown {
  if (error instanceof InteractionRequiredAuthError) return new EntraRefusal('no_refresh_token', undefined);
  if (error instanceof AuthError) {
    return new EntraOutage(`its answer was not understood (${error.errorCode})`);
  }
  return error;
}
