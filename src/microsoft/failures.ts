import { Failure } from '../core/failure.ts';
import type { Log } from '../core/log.ts';
import { EntraOutage, type EntraRefusal } from './refusal.ts';
import { SHAREPOINT_SCOPES } from './scopes.ts';

type AuthReason =
  | 'no-account'
  | 'cache-unreadable'
  | 'silent-failed'
  | 'cache-unavailable'
  | 'entra-unavailable';

/** Why no token can be had. A retryable reason says nothing about the sign-in, so it never asks for a new one. */
export class AuthFailure extends Failure {
  readonly reason: AuthReason;
  readonly retryable: boolean;

  constructor(reason: AuthReason, what: string, next: string, options?: ErrorOptions) {
    const retryable = reason === 'cache-unavailable' || reason === 'entra-unavailable';
    super(retryable ? 'unavailable' : 'sign_in', what, next, options);
    this.reason = reason;
    this.retryable = retryable;
  }
}

export function logAuthFailure(log: Log, error: unknown): void {
  if (!(error instanceof AuthFailure)) return;
  const { reason, retryable } = error;
  log[retryable ? 'warn' : 'error']({ event: 'graph-auth-failure', reason, retryable });
}

const HOW = 'call the connect_account tool, or run `onenote-mcp bootstrap`';
const names = (scopes: string[]) => new Intl.ListFormat('en').format(scopes);

export const noAccount = (): AuthFailure =>
  new AuthFailure('no-account', 'No Microsoft account is connected yet.', `To sign in, ${HOW}.`);

export const cacheUnreadable = (): AuthFailure =>
  new AuthFailure(
    'cache-unreadable',
    'The stored Microsoft sign-in is damaged.',
    `To replace it, ${HOW}. An operator can also restore it from previousCache (docs/recovery.md).`,
  );

export const cacheUnavailable = (cause: Failure): AuthFailure =>
  new AuthFailure('cache-unavailable', `The token cache is out of reach. ${cause.what}`, cause.next, {
    cause,
  });

const entraUnavailable = (cause: EntraOutage) =>
  new AuthFailure(
    'entra-unavailable',
    `Microsoft Entra, which issues the tokens, is not available: ${cause.message}.`,
    'Try again in a minute. If it lasts, check the network and ONENOTE_AUTHORITY.',
    { cause },
  );

export function refreshFailure(cause: EntraRefusal | EntraOutage): AuthFailure {
  if (cause instanceof EntraOutage) return entraUnavailable(cause);
  const { what, fix } = cause.explain();
  return new AuthFailure(
    'silent-failed',
    `The Microsoft sign-in could not be renewed. ${what}`,
    fix ? `${fix} Then ${HOW}.` : `To sign in again, ${HOW}.`,
    { cause },
  );
}

export const oneNoteNotGranted = (readOnly: boolean): AuthFailure =>
  new AuthFailure(
    'silent-failed',
    `The Microsoft sign-in does not include ${readOnly ? 'Notes.Read' : 'Notes.ReadWrite'}, which OneNote needs.`,
    `To grant it from a OneNote connector, ${HOW}.`,
  );

/** Not an `AuthFailure`: the sign-in is alive, and no alert should say otherwise. */
export function sharePointNotGranted(personal: boolean): Failure {
  const connect =
    'call connect_account on the SharePoint connector, or run `onenote-mcp bootstrap --sharepoint`';
  return new Failure(
    'forbidden',
    `The Microsoft sign-in does not include ${names(SHAREPOINT_SCOPES)}, which SharePoint and OneDrive need. OneNote is not affected.`,
    personal
      ? `To grant them yourself, ${connect}.`
      : `To ask for them, ${connect}. If Microsoft answers that approval is needed: ${askAdministrator(SHAREPOINT_SCOPES)}`,
  );
}

/** Not an `AuthFailure` either. */
export const filesNotGranted = (): Failure =>
  new Failure(
    'forbidden',
    'The Microsoft sign-in does not include Files.Read, which section files need. OneNote is not affected.',
    'To grant it, call connect_account with sectionFiles, or run `onenote-mcp bootstrap --section-files`.',
  );

const askAdministrator = (scopes: string[]) =>
  `An administrator of your organisation must grant admin consent for ${names(scopes)} (Entra admin center, App registrations, this app, API permissions).`;

/** `retry` is how this person starts over, such as "Run the command again." */
export function signInFailure(cause: EntraRefusal | EntraOutage, scopes: string[], retry: string): Failure {
  if (cause instanceof EntraOutage) return entraUnavailable(cause);
  if (cause.lacksConsent) {
    const what = `The permissions need an approval that is missing. Microsoft said: "${cause.message}"`;
    return new Failure('forbidden', what, consentAdvice(scopes, retry), { cause });
  }
  const { what, fix } = cause.explain();
  // Leaving the "Need admin approval" page looks like any other refusal to consent.
  const ifDeclined = cause.aadsts === 65004 && `If Microsoft asked for approval: ${askAdministrator(scopes)}`;
  return new Failure('sign_in', what, [fix, retry, ifDeclined].filter(Boolean).join(' '), { cause });
}

function consentAdvice(scopes: string[], retry: string): string {
  const reserved = scopes.filter((scope) => scope.endsWith('.All'));
  const afterwards = `Afterwards: ${retry}`;
  if (reserved.length === 0) return `${askAdministrator(scopes)} ${afterwards}`;
  return `${askAdministrator(reserved)} ${afterwards} Your own notebooks work without that: \`onenote-mcp bootstrap\` with no option asks only for them.`;
}

export const scopesWithheld = (scopes: string[], retry: string): Failure =>
  new Failure(
    'forbidden',
    `Microsoft did not grant ${names(scopes)}, so nothing was stored.`,
    consentAdvice(scopes, retry),
  );

export const anotherAccount = (retry: string): Failure =>
  new Failure(
    'conflict',
    'That is a different account from the one that this installation serves, so nothing was changed.',
    `${retry} Choose the account that was connected first. A second account needs its own ONENOTE_DATA_DIR, or its own FIRESTORE_CACHE_DOC and MIRROR_ROOT_DOC.`,
  );
