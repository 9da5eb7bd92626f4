import type { Failure } from '../core/failure.ts';
import { tenantAuthority } from './authority.ts';
import { filesNotGranted, oneNoteNotGranted, refreshFailure, sharePointNotGranted } from './failures.ts';
import type { Issued } from './msal.ts';
import { EntraRefusal, isEntraError } from './refusal.ts';
import { knownScopes, missingScopes, scopeChoices, serves } from './scopes.ts';
import { openMsal, type EntraSettings } from './settings.ts';
import type { SavedSignIn } from './token-cache.ts';
import type { Service } from './tokens.ts';

export interface Refresh {
  outcome: Issued | Failure;
  /** The sign-in as it is now, if that differs. A failure can change it too, by showing a scope to be withdrawn. */
  changed: SavedSignIn | undefined;
}

/** Gets a token without the user, from `saved` or from Entra. With `force`, no cached token will do. */
export async function refresh(
  settings: EntraSettings,
  saved: SavedSignIn,
  service: Service,
  { force }: { force: boolean },
): Promise<Refresh> {
  const { account } = saved;
  const msal = await openMsal(settings, tenantAuthority(settings.authority, account.tenantId), saved.cache);
  const finish = (outcome: Refresh['outcome'], scopes: string[]): Refresh => {
    const same = !msal.cacheChanged && scopes.join() === saved.scopes.join();
    return { outcome, changed: same ? undefined : { account, cache: msal.cache, scopes } };
  };
  const otherService = saved.scopes.filter((scope) => !serves(scope, service));
  const choices = scopeChoices(service, { ...account, scopes: saved.scopes }, settings.readOnly);

  for (const scopes of choices) {
    try {
      const issued = await msal.silently(account.id, scopes, force);
      if (missingScopes(scopes, issued.scopes, account.personal).length > 0) continue;
      const stillGranted = scopes === choices[0] ? saved.scopes : otherService;
      return finish(issued, knownScopes([...stillGranted, ...issued.scopes]));
    } catch (error) {
      if (!isEntraError(error)) throw error;
      if (!(error instanceof EntraRefusal && error.lacksConsent)) {
        return finish(refreshFailure(error), saved.scopes);
      }
    }
  }
  if (service === 'files') return finish(filesNotGranted(), otherService);
  const failure =
    service === 'sharepoint' ? sharePointNotGranted(account.personal) : oneNoteNotGranted(settings.readOnly);
  return finish(failure, otherService);
}
