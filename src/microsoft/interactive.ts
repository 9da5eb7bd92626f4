import { ignoreFailure } from '../core/failure.ts';
import { tenantAuthority } from './authority.ts';
import { summarizeCache } from './cache-summary.ts';
import { anotherAccount, scopesWithheld, signInFailure } from './failures.ts';
import type { CodeRequest, DeviceCode, Issued, Msal } from './msal.ts';
import { entraError, EntraOutage, EntraRefusal, isEntraError } from './refusal.ts';
import { IDENTITY_SCOPES, knownScopes, missingScopes, readForm, scopesFor, type Access } from './scopes.ts';
import { openMsal, type EntraSettings } from './settings.ts';
import type { SavedSignIn, TokenCache } from './token-cache.ts';

/** One attempt to sign in at Microsoft. */
export interface SignInAttempt {
  authority: string;
  scopes: string[];
  /** How this person starts over after a failure, as a sentence. */
  retry: string;
}

export interface BrowserAttempt extends SignInAttempt, CodeRequest {
  /** Anyone may have started this attempt, so its address must not name the stored account. */
  isAnonymous?: boolean;
}

/** `again`: a personal account came in through `/common` and must sign in once more, at this authority. */
export type SignInOutcome = { kind: 'stored'; signIn: SavedSignIn } | { kind: 'again'; authority: string };

/** Signing in with a person present. Nothing is stored until the grant has survived one refresh. */
export class InteractiveSignIn {
  readonly #settings: EntraSettings;
  readonly #cache: TokenCache;
  readonly #onStored: () => void;

  constructor(settings: EntraSettings, cache: TokenCache, onStored: () => void) {
    this.#settings = settings;
    this.#cache = cache;
    this.#onStored = onStored;
  }

  /** Where to sign in and what to ask for. Reads the store, so its outage shows before anyone types a password. */
  async plan(access: Access, options: { keepGranted: boolean }): Promise<Omit<SignInAttempt, 'retry'>> {
    const { authority, readOnly } = this.#settings;
    const saved = await this.#saved();
    const scopes = [...scopesFor(access), ...(options.keepGranted ? (saved?.scopes ?? []) : [])];
    return {
      authority: saved ? tenantAuthority(authority, saved.account.tenantId) : authority,
      scopes: knownScopes(readOnly ? scopes.map(readForm) : scopes),
    };
  }

  authorizeUrl(attempt: BrowserAttempt, state: string): Promise<string> {
    const { scopes, redirectUri, verifier } = attempt;
    return this.#withMsal(attempt, async (msal) => {
      const loginHint = attempt.isAnonymous
        ? undefined
        : (await this.#saved())?.account.username || undefined;
      return msal.authorizeUrl({ scopes, redirectUri, verifier, state, loginHint });
    });
  }

  /** `reply` holds the parameters that Microsoft sent back through the browser. */
  finish(attempt: BrowserAttempt, reply: URLSearchParams): Promise<SignInOutcome> {
    return this.#withMsal(attempt, async (msal) =>
      this.#verifyAndStore(attempt, await msal.redeem(attempt, codeIn(reply)), msal.cache),
    );
  }

  /** A sign-in that only proves who the person is. While no account is pinned, it is a first sign-in for `access`. */
  async planOwnerCheck(access: Access): Promise<Omit<SignInAttempt, 'retry'>> {
    const plan = await this.plan(access, { keepGranted: false });
    return (await this.#cache.pinnedAccountId()) ? { ...plan, scopes: IDENTITY_SCOPES } : plan;
  }

  /** Fails with `conflict` for any account but the pinned one. Only a first sign-in is stored. */
  async finishOwnerCheck(
    attempt: BrowserAttempt,
    reply: URLSearchParams,
  ): Promise<SignInOutcome | { kind: 'confirmed' }> {
    const pinned = await this.#cache.pinnedAccountId();
    const isFirstSignIn = !pinned && knownScopes(attempt.scopes).length > 0;
    if (isFirstSignIn) return this.finish(attempt, reply);
    const accountId = await this.#withMsal(attempt, (msal) => msal.identify(attempt, codeIn(reply)));
    if (accountId !== pinned) throw anotherAccount(attempt.retry);
    return { kind: 'confirmed' };
  }

  byDeviceCode(attempt: SignInAttempt, show: (code: DeviceCode) => void): Promise<SignInOutcome> {
    return this.#withMsal(attempt, async (msal) =>
      this.#verifyAndStore(attempt, await msal.byDeviceCode(attempt.scopes, show), msal.cache),
    );
  }

  async #verifyAndStore(attempt: SignInAttempt, issued: Issued, cache: string): Promise<SignInOutcome> {
    const account = summarizeCache(cache)?.account;
    if (!account) throw new EntraOutage('its answer named no account');
    const saved = await this.#saved();
    if (saved && saved.account.id !== account.id) throw anotherAccount(attempt.retry);
    const missing = missingScopes(attempt.scopes, issued.scopes, account.personal);
    if (missing.length > 0) throw scopesWithheld(missing, attempt.retry);

    const authority = tenantAuthority(this.#settings.authority, account.tenantId);
    const msal = await openMsal(this.#settings, authority, cache);
    const granted = attempt.scopes.filter((scope) => issued.scopes.includes(scope));
    try {
      await msal.silently(account.id, granted.length > 0 ? granted : issued.scopes, true);
    } catch (error) {
      const misplaced = account.personal && attempt.authority !== authority;
      if (misplaced && error instanceof EntraRefusal) return { kind: 'again', authority };
      throw error;
    }

    const signIn = { cache: msal.cache, account, scopes: issued.scopes };
    if (!(await this.#cache.saveSignIn(signIn))) throw anotherAccount(attempt.retry);
    this.#onStored();
    return { kind: 'stored', signIn };
  }

  #saved(): Promise<SavedSignIn | undefined> {
    return ignoreFailure(this.#cache.read(), 'sign_in');
  }

  async #withMsal<T>(attempt: SignInAttempt, work: (msal: Msal) => Promise<T>): Promise<T> {
    try {
      return await work(await openMsal(this.#settings, attempt.authority));
    } catch (error) {
      throw isEntraError(error) ? signInFailure(error, attempt.scopes, attempt.retry) : error;
    }
  }
}

function codeIn(reply: URLSearchParams): string {
  const code = reply.get('code');
  if (code) return code;
  throw entraError(reply.get('error') ?? 'no code', reply.get('error_description') ?? undefined);
}
