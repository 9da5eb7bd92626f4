import { z } from 'zod';
import { PERSONAL_TENANT } from './authority.ts';
import { knownScopes } from './scopes.ts';

export interface Account {
  /** MSAL's home account id. */
  id: string;
  username: string;
  tenantId: string;
  personal: boolean;
}

interface CacheSummary {
  account: Account | undefined;
  /** Those of the account's cached access tokens. */
  scopes: string[];
  /** Whether the account has a refresh token. */
  renewable: boolean;
}

const entries = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z
    .record(z.string(), z.object({ home_account_id: z.string(), ...shape }))
    .default({})
    .transform((byKey) => Object.values(byKey));

/** The few fields that are read from the cache format, which MSAL shares across its languages. */
const Cache = z.object({
  Account: entries({ realm: z.string(), username: z.string().default('') }),
  AccessToken: entries({ target: z.string().default('') }),
  RefreshToken: entries({}),
});

/** What MSAL's blob holds for one account (by default its first), without loading MSAL. Undefined if it is damaged. */
export function summarizeCache(blob: string, accountId?: string): CacheSummary | undefined {
  let cache;
  try {
    cache = Cache.parse(JSON.parse(blob));
  } catch {
    return undefined;
  }
  const id = accountId ?? cache.Account[0]?.home_account_id;
  const isTheirs = (entry: { home_account_id: string }) => entry.home_account_id === id;
  const found = cache.Account.find(isTheirs);
  return {
    account: found && {
      id: found.home_account_id,
      username: found.username,
      tenantId: found.realm,
      personal: found.realm === PERSONAL_TENANT,
    },
    scopes: knownScopes(cache.AccessToken.filter(isTheirs).flatMap(({ target }) => target.split(' '))),
    renewable: found !== undefined && cache.RefreshToken.some(isTheirs),
  };
}
