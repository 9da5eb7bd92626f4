import { z } from 'zod';
import { isoTime, SECOND, type Clock } from '../core/clock.ts';
import { timeLeft } from '../core/deadline.ts';
import { isFailure } from '../core/failure.ts';
import type { Log } from '../core/log.ts';
import { readStored, versioned } from '../store/format.ts';
import type { Fields, Store } from '../store/store.ts';
import { summarizeCache, type Account } from './cache-summary.ts';
import { cacheUnavailable, cacheUnreadable, noAccount } from './failures.ts';

export interface SavedSignIn {
  /** MSAL's blob, exactly as MSAL wrote it. */
  cache: string;
  account: Account;
  scopes: string[];
}

/** Only `cache` is needed: a document that another program wrote has none of the other fields. */
const CacheDocument = z.object({
  cache: z.string().nullish().catch('damaged'),
  previousCache: z.string().optional().catch(undefined),
  accountId: z.string().optional().catch(undefined),
  scopes: z.array(z.string()).optional().catch(undefined),
});
type CacheDocument = z.infer<typeof CacheDocument>;

const RETRY_PAUSES = [0.2 * SECOND, SECOND];

/** The sign-in's document. An outage of the store is the `cache-unavailable` failure. */
export class TokenCache {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #log: Log;

  constructor(options: { store: Store; clock: Clock; log: Log }) {
    this.#store = options.store;
    this.#clock = options.clock;
    this.#log = options.log;
  }

  async read(): Promise<SavedSignIn> {
    const document = await this.#document();
    if (!document.cache) throw noAccount();
    const summary = summarizeCache(document.cache, document.accountId);
    if (!summary) throw cacheUnreadable();
    if (!summary.account) throw noAccount();
    return { cache: document.cache, account: summary.account, scopes: document.scopes ?? summary.scopes };
  }

  /** The account that this store belongs to, also when its sign-in is dead. Undefined before the first sign-in. */
  async pinnedAccountId(): Promise<string | undefined> {
    const document = await this.#document();
    const pinned = pinnedIn(document);
    // Damage must not hand the notes to whoever signs in next.
    if (!pinned && document.cache && !summarizeCache(document.cache)) throw cacheUnreadable();
    return pinned;
  }

  /**
   * Stores the outcome of a refresh, unless the document has moved on from `before`. What is there then is a
   * new sign-in or another instance's refresh, and it stays good: using a refresh token does not revoke it.
   */
  saveRefresh(before: SavedSignIn, after: SavedSignIn): Promise<boolean> {
    return this.#save(after, (document) => document.cache === before.cache);
  }

  /** False if the store belongs to another account. */
  saveSignIn(signIn: SavedSignIn): Promise<boolean> {
    return this.#save(signIn, (document) => {
      const pinned = pinnedIn(document);
      return pinned === undefined || pinned === signIn.account.id;
    });
  }

  async #document(): Promise<CacheDocument> {
    return parse(await this.#store.documents.get(this.#store.accountRoot).catch(rethrow));
  }

  async #save(next: SavedSignIn, mayReplace: (document: CacheDocument) => boolean): Promise<boolean> {
    const { cache, account, scopes } = next;
    if (!summarizeCache(cache, account.id)?.renewable) {
      this.#log.error({ event: 'token-cache-write-refused' });
      return false;
    }
    const { documents, accountRoot } = this.#store;
    return this.#retrying(() =>
      documents.transact(async (transaction) => {
        const document = parse(await transaction.get(accountRoot));
        if (!mayReplace(document)) return false;
        const worthKeeping = document.cache !== cache && summarizeCache(document.cache ?? '')?.renewable;
        const previousCache = (worthKeeping ? document.cache : document.previousCache) ?? null;
        const updatedAt = isoTime(this.#clock.now());
        transaction.set(
          accountRoot,
          versioned({ cache, previousCache, updatedAt, accountId: account.id, scopes }),
        );
        return true;
      }),
    );
  }

  async #retrying<T>(work: () => Promise<T>): Promise<T> {
    for (const pause of RETRY_PAUSES) {
      try {
        return await work();
      } catch (error) {
        if (!isFailure(error, 'store_unavailable') || timeLeft(this.#clock) < pause) rethrow(error);
        await this.#clock.sleep(pause);
      }
    }
    return work().catch(rethrow);
  }
}

const parse = (fields: Fields | undefined) => readStored(CacheDocument, fields ?? {}, 'Microsoft sign-in');

const pinnedIn = ({ accountId, cache }: CacheDocument) =>
  accountId ?? summarizeCache(cache ?? '')?.account?.id;

function rethrow(error: unknown): never {
  throw isFailure(error, 'store_unavailable') ? cacheUnavailable(error) : error;
}
