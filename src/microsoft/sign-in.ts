import { MINUTE, SECOND } from '../core/clock.ts';
import { Failure, ignoreFailure } from '../core/failure.ts';
import type { Log } from '../core/log.ts';
import type { Store } from '../store/store.ts';
import { AuthFailure, logAuthFailure } from './failures.ts';
import { InteractiveSignIn } from './interactive.ts';
import type { Issued } from './msal.ts';
import { refresh } from './refresh.ts';
import { serviceOf } from './scopes.ts';
import type { EntraSettings } from './settings.ts';
import { TokenCache, type SavedSignIn } from './token-cache.ts';
import type { AccountFacts, Service, Tokens } from './tokens.ts';

/** How long the stored sign-in is cached. A burst of requests shares one read, and nobody signs in anew that fast. */
const TRUSTED_FOR = SECOND;
/** The same while the store is down, when each reading costs a timeout. */
const TRUSTED_IN_OUTAGE = 30 * SECOND;
/** How long before it expires a token is renewed, as in MSAL. */
const RENEW_EARLY = 5 * MINUTE;

const isOutage = (error: unknown) => error instanceof AuthFailure && error.retryable;

/** The latest reading of the store, with the tokens that came from it. */
interface Reading {
  saved: SavedSignIn;
  tokens: Map<Service, Issued>;
  trustedUntil: number;
  /** The store is down, and this is what it held before. */
  outage: boolean;
}

/** The stored Microsoft sign-in, as a source of Graph tokens. */
export class SignIn implements Tokens {
  readonly interactive: InteractiveSignIn;
  readonly #settings: EntraSettings;
  readonly #cache: TokenCache;
  readonly #log: Log;
  #known: Reading | undefined;
  /** Graph has rejected these services' tokens. Another cached one may be as dead, so only Entra's answer counts. */
  readonly #rejected = new Set<Service>();
  readonly #reading = new SharedWork<SavedSignIn>();
  readonly #renewing = new SharedWork<string>();

  constructor(options: EntraSettings & { store: Store; log: Log }) {
    this.#settings = options;
    this.#cache = new TokenCache(options);
    this.#log = options.log;
    this.interactive = new InteractiveSignIn(options, this.#cache, () => (this.#known = undefined));
  }

  accessToken(service: Service, rejected?: string): Promise<string> {
    return this.#logged(async () => {
      // A held token is dropped if the stored sign-in has been replaced since.
      if (this.#known?.tokens.has(service)) await this.#recent();
      const held = this.#known?.tokens.get(service);
      const lasts = (ms: number) =>
        held?.accessToken !== rejected && (held?.expiresAt ?? 0) > Date.now() + ms;
      if (rejected && !lasts(0)) this.#rejected.add(service);
      const force = this.#rejected.has(service);
      if (held && !force && lasts(RENEW_EARLY)) return held.accessToken;
      try {
        return await this.#renewing.share(`${service} ${force}`, () => this.#renew(service, force));
      } catch (error) {
        if (held && isOutage(error) && lasts(0)) return held.accessToken;
        throw error;
      }
    });
  }

  account(): Promise<AccountFacts> {
    return this.#logged(async () => {
      const { account, scopes } = await this.#recent();
      return { username: account.username, tenantId: account.tenantId, personal: account.personal, scopes };
    });
  }

  async grantedScopes(): Promise<string[]> {
    return (await ignoreFailure(this.#recent()))?.scopes ?? [];
  }

  awaitsFirstSignIn(): Promise<boolean> {
    return this.#recent().then(
      () => false,
      (error: unknown) => error instanceof AuthFailure && error.reason === 'no-account',
    );
  }

  /** Restarts the refresh token's 90 days. Fails if Entra issues no new one, or the store is down. */
  keepAlive(): Promise<void> {
    return this.#logged(async () => {
      const saved = await this.#cache.read();
      const service = serviceOf(saved.scopes[0] ?? 'Notes.Read');
      const { outcome, changed } = await refresh(this.#settings, saved, service, { force: true });
      if (changed) await this.#cache.saveRefresh(saved, changed);
      if (outcome instanceof Failure) throw outcome;
    });
  }

  async #renew(service: Service, force: boolean): Promise<string> {
    const saved = await (this.#known?.outage ? this.#recent() : this.#read());
    const known = this.#known;
    const { outcome, changed } = await refresh(this.#settings, saved, service, { force });
    if (changed && !known?.outage) {
      // A refresh that cannot be saved does no harm: the stored refresh token stays valid, and the next refresh is saved.
      const isStored = await ignoreFailure(this.#logged(() => this.#cache.saveRefresh(saved, changed)));
      if (isStored && known) known.saved = changed;
    }
    if (!(outcome instanceof Failure)) {
      known?.tokens.set(service, outcome);
      if (force) this.#rejected.delete(service);
      return outcome.accessToken;
    }
    // If a new sign-in was stored while Entra was refusing the old one, try the new one.
    const replaced =
      outcome.code === 'sign_in' && (await this.#read()).cache !== (known?.saved ?? saved).cache;
    if (replaced) return this.#renew(service, force);
    throw outcome;
  }

  async #recent(): Promise<SavedSignIn> {
    const known = this.#known;
    return known && this.#settings.clock.now() < known.trustedUntil ? known.saved : this.#read();
  }

  /** While the store is down, the last reading stands in for it. */
  #read(): Promise<SavedSignIn> {
    const { clock } = this.#settings;
    return this.#reading.share('', async () => {
      try {
        const saved = await this.#cache.read();
        const tokens = this.#known?.saved.cache === saved.cache ? this.#known.tokens : new Map();
        this.#known = { saved, tokens, trustedUntil: clock.now() + TRUSTED_FOR, outage: false };
      } catch (error) {
        if (!isOutage(error)) this.#known = undefined;
        if (!this.#known) throw error;
        this.#known = { ...this.#known, trustedUntil: clock.now() + TRUSTED_IN_OUTAGE, outage: true };
      }
      return this.#known.saved;
    });
  }

  async #logged<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      logAuthFailure(this.#log, error);
      throw error;
    }
  }
}

/** Callers that ask for the same thing at the same time get one run of it. */
class SharedWork<T> {
  readonly #running = new Map<string, Promise<T>>();

  share(key: string, work: () => Promise<T>): Promise<T> {
    const run = this.#running.get(key) ?? work().finally(() => this.#running.delete(key));
    this.#running.set(key, run);
    return run;
  }
}
