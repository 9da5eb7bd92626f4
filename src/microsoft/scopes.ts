import type { Service } from './tokens.ts';

export const SHAREPOINT_SCOPES = ['Sites.Read.All', 'Files.Read.All'];

const KNOWN = [
  'Notes.ReadWrite',
  'Notes.Read',
  'Notes.ReadWrite.All',
  'Notes.Read.All',
  ...SHAREPOINT_SCOPES,
];

export interface Access {
  notes: 'read' | 'write' | 'none';
  teamNotebooks?: boolean | undefined;
  sharepoint?: boolean | undefined;
}

export function scopesFor({ notes, teamNotebooks, sharepoint }: Access): string[] {
  const own = notes === 'write' ? 'Notes.ReadWrite' : 'Notes.Read';
  // A personal account's token is refused if it holds only the .All form, so that form never goes alone.
  const needsOwn = notes !== 'none' || teamNotebooks;
  return [
    ...(needsOwn ? [own] : []),
    ...(teamNotebooks ? [`${own}.All`] : []),
    ...(sharepoint ? SHAREPOINT_SCOPES : []),
  ];
}

/** The scopes that matter here, once each. Entra may change their case or put Graph's address in front. */
export function knownScopes(scopes: string[]): string[] {
  const names = new Set(scopes.map((scope) => scope.slice(scope.lastIndexOf('/') + 1).toLowerCase()));
  return KNOWN.filter((scope) => names.has(scope.toLowerCase()));
}

export const readForm = (scope: string): string => scope.replace('ReadWrite', 'Read');

export const serviceOf = (scope: string): Service =>
  SHAREPOINT_SCOPES.includes(scope) ? 'sharepoint' : 'onenote';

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
