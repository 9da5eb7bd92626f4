import type { Failure } from '../core/failure.ts';
import { tenantAuthority } from './authority.ts';
import { oneNoteNotGranted, refreshFailure, sharePointNotGranted } from './failures.ts';
import type { Issued, Msal } from './msal.ts';
import { EntraRefusal, isEntraError } from './refusal.ts';
import { knownScopes, missingScopes, scopeChoices, serviceOf } from './scopes.ts';
import { openMsal, type EntraSettings } from './settings.ts';
import type { SavedSignIn } from './token-cache.ts';
import type { Service } from './tokens.ts';

export interface Refresh {
  outcome: Issued | Failure;
  /** The sign-in as it is now, if that differs. A failure can change it too, by showing a scope to be withdrawn. */
  changed: SavedSignIn | undefined;
}

/** Gets a token without the user, from `saved` or from Entra. `unusable` says which cached tokens will not do. */
export async function refresh(
  settings: EntraSettings,
  saved: SavedSignIn,
  service: Service,
  unusable: (accessToken: string) => boolean,
): Promise<Refresh> {
  const { account } = saved;
  const msal = await openMsal(settings, tenantAuthority(settings.authority, account.tenantId), saved.cache);
  const ending = (outcome: Refresh['outcome'], scopes: string[]): Refresh => {
    const same = !msal.cacheChanged && scopes.join() === saved.scopes.join();
    return { outcome, changed: same ? undefined : { account, cache: msal.cache, scopes } };
  };
  const otherService = saved.scopes.filter((scope) => serviceOf(scope) !== service);
  const choices = scopeChoices(service, { ...account, scopes: saved.scopes }, settings.readOnly);

  for (const scopes of choices) {
    try {
      const issued = await usableToken(msal, account.id, scopes, unusable);
      if (missingScopes(scopes, issued.scopes, account.personal).length > 0) continue;
      const stillGranted = scopes === choices[0] ? saved.scopes : otherService;
      return ending(issued, knownScopes([...stillGranted, ...issued.scopes]));
    } catch (error) {
      if (!isEntraError(error)) throw error;
      if (!(error instanceof EntraRefusal && error.lacksConsent))
        return ending(refreshFailure(error), saved.scopes);
    }
  }
  const failure =
    service === 'sharepoint' ? sharePointNotGranted(account.personal) : oneNoteNotGranted(settings.readOnly);
  return ending(failure, otherService);
}

async function usableToken(
  msal: Msal,
  accountId: string,
  scopes: string[],
  unusable: (accessToken: string) => boolean,
): Promise<Issued> {
  const issued = await msal.silently(accountId, scopes, false);
  return issued.fromCache && unusable(issued.accessToken) ? msal.silently(accountId, scopes, true) : issued;
}
