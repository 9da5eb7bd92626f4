import type { Service } from './tokens.ts';

export const SHAREPOINT_SCOPES = ['Sites.Read.All', 'Files.Read.All'];
/** Opens all of the user's own files, which is the least that Microsoft offers for section files. */
export const OWN_FILES_SCOPE = 'Files.Read';
/** Any one of them reaches section files. The widest comes first. */
const FILE_SCOPES = ['Files.Read.All', 'Sites.Read.All', OWN_FILES_SCOPE];

/** They say who signed in, and open none of their data. */
export const IDENTITY_SCOPES = ['openid', 'profile'];

const KNOWN = [
  'Notes.ReadWrite',
  'Notes.Read',
  'Notes.ReadWrite.All',
  'Notes.Read.All',
  ...SHAREPOINT_SCOPES,
  OWN_FILES_SCOPE,
];

export interface Access {
  notes: 'read' | 'write' | 'none';
  teamNotebooks?: boolean | undefined;
  sharepoint?: boolean | undefined;
  sectionFiles?: boolean | undefined;
}

export function scopesFor({ notes, teamNotebooks, sharepoint, sectionFiles }: Access): string[] {
  const own = notes === 'write' ? 'Notes.ReadWrite' : 'Notes.Read';
  // A personal account's token is refused if it holds only the .All form, so that form never goes alone.
  const needsOwn = notes !== 'none' || teamNotebooks;
  return [
    ...(needsOwn ? [own] : []),
    ...(teamNotebooks ? [`${own}.All`] : []),
    ...(sharepoint ? SHAREPOINT_SCOPES : []),
    ...(sectionFiles ? [OWN_FILES_SCOPE] : []),
  ];
}

/** The scopes that matter here, once each. Entra may change their case or put Graph's address in front. */
export function knownScopes(scopes: string[]): string[] {
  const names = new Set(scopes.map((scope) => scope.slice(scope.lastIndexOf('/') + 1).toLowerCase()));
  return KNOWN.filter((scope) => names.has(scope.toLowerCase()));
}

export const readForm = (scope: string): string => scope.replace('ReadWrite', 'Read');

export function serviceOf(scope: string): Service {
  if (scope === OWN_FILES_SCOPE) return 'files';
  return SHAREPOINT_SCOPES.includes(scope) ? 'sharepoint' : 'onenote';
}

/** Whether a token for `service` can rest on `scope`. SharePoint's scopes serve section files too. */
export const serves = (scope: string, service: Service): boolean =>
  service === 'files' ? FILE_SCOPES.includes(scope) : serviceOf(scope) === service;

/** Whether `granted` opens the user's own files, or also those of sites, groups and other people. */
export const reachesFiles = (granted: string[], whose: 'own' | 'all'): boolean =>
  (whose === 'own' ? FILE_SCOPES : SHAREPOINT_SCOPES).some((scope) => granted.includes(scope));

/** A personal account has OneDrive but no sites, so it loses nothing without `Sites.Read.All`. */
export function missingScopes(asked: string[], granted: string[], personal: boolean): string[] {
  const covered = [...granted, ...granted.map(readForm), ...(personal ? ['Sites.Read.All'] : [])];
  return asked.filter((scope) => !covered.includes(scope));
}

/**
 * What to ask a refresh for, best first. Entra refuses a scope that nobody consented to, even `Notes.Read`
 * when `Notes.ReadWrite` is granted, so the first choice is made from the grant. The others cover consent
 * that was given or withdrawn since.
 */
export function scopeChoices(
  service: Service,
  grant: { scopes: string[]; personal: boolean },
  readOnly: boolean,
): string[][] {
  if (service === 'files') {
    return FILE_SCOPES.filter((scope) => grant.scopes.includes(scope)).map((scope) => [scope]);
  }
  if (service === 'sharepoint') {
    return [
      grant.personal && !grant.scopes.includes('Sites.Read.All') ? ['Files.Read.All'] : SHAREPOINT_SCOPES,
    ];
  }
  const own = readOnly ? ['Notes.Read', 'Notes.ReadWrite'] : ['Notes.ReadWrite', 'Notes.Read'];
  const best = [own, own.map((scope) => `${scope}.All`)].flatMap(
    (forms) => forms.find((scope) => grant.scopes.includes(scope)) ?? [],
  );
  const others = own.filter((scope) => scope !== best.join()).map((scope) => [scope]);
  return best.length > 0 ? [best, ...others] : others;
}
