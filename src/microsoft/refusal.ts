/** Entra could not be reached or gave no usable answer. It says nothing about the sign-in. */
export class EntraOutage extends Error {}

interface Explanation {
  what: string;
  /** What must change first; absent when signing in again is enough. */
  fix?: string;
}

const CONSENT_CODES = [65001, 90008, 90094, 90095];

const USE_BROWSER =
  'If you used --device-code, sign in with the browser instead; otherwise ask an administrator.';
const CHECK_ACCOUNT_TYPES =
  'Check the supported account types of the app registration, and that ONENOTE_AUTHORITY matches them.';

/** By AADSTS number, or failing that by OAuth error. */
const EXPLANATIONS: [keys: (number | string)[], Explanation][] = [
  [['access_denied', 'authorization_declined'], { what: 'The sign-in was cancelled.' }],
  [['no_refresh_token'], { what: 'It holds no refresh token that is valid for this ONENOTE_CLIENT_ID.' }],
  [[700082, 70008], { what: 'The sign-in expired after going unused for too long.' }],
  [[50173, 50133], { what: 'The sign-in was revoked, or the password has changed.' }],
  [[70043], { what: 'The organisation requires signing in again at intervals.' }],
  [[50076, 50078, 50079], { what: 'The organisation requires multi-factor authentication.' }],
  [[70000], { what: 'Microsoft no longer accepts this sign-in.' }],
  [[65004], { what: 'The permissions were declined.' }],
  // A device code that runs out ends on `authorization_pending`.
  [
    [70019, 70020, 'expired_token', 'authorization_pending'],
    { what: 'The code expired before it was used.' },
  ],
  [[50055], { what: 'The password has expired.', fix: 'Change the password.' }],
  [
    [50053, 50057],
    { what: 'The account is locked or disabled.', fix: 'Ask an administrator to restore it.' },
  ],
  [[530035], { what: 'Security defaults block this way of signing in.', fix: USE_BROWSER }],
  [[53000, 53003, 530036], { what: 'A Conditional Access policy blocks this sign-in.', fix: USE_BROWSER }],
  [[50105], { what: 'This account is not assigned to the app.', fix: 'Ask an administrator to assign it.' }],
  [
    [50020, 50194, 9002331, 9002332],
    { what: 'The app does not take this kind of account.', fix: CHECK_ACCOUNT_TYPES },
  ],
  [[90002, 900023], { what: 'Microsoft does not know this tenant.', fix: 'Correct ONENOTE_AUTHORITY.' }],
  [
    [700016, 700038],
    {
      what: 'Microsoft does not know this app.',
      fix: 'Set ONENOTE_CLIENT_ID to the Application (client) ID of the app registration.',
    },
  ],
  [
    [7000218, 70002],
    {
      what: 'The app is not registered as a public client.',
      fix: 'In the app registration, turn on "Allow public client flows" and list its redirects under "Mobile and desktop applications".',
    },
  ],
  [
    [50011, 500113, 700084, 9002327],
    {
      what: 'The redirect is missing from the app registration, or is of the wrong kind.',
      fix: 'List http://localhost, and the /connect/callback address of a server, under "Mobile and desktop applications".',
    },
  ],
];

const explanationOf = (key: number | string | undefined): Explanation | undefined =>
  EXPLANATIONS.find(([keys]) => key && keys.includes(key))?.[1];

/** Entra said no. The message is Entra's own and may name the account, so it never goes into a log. */
export class EntraRefusal extends Error {
  /** The OAuth error, such as `invalid_grant`. */
  readonly error: string;
  readonly aadsts: number | undefined;

  constructor(error: string, description: string | undefined) {
    super((description?.split(/[\r\n]|\s*Trace ID:/)[0] ?? '').slice(0, 500));
    this.error = error;
    this.aadsts = Number(description?.match(/AADSTS(\d+)/)?.[1]) || undefined;
  }

  get lacksConsent(): boolean {
    if (this.error === 'consent_required' || CONSENT_CODES.includes(this.aadsts ?? 0)) return true;
    // Personal accounts use one code for every bad grant, so only the message tells them apart.
    return this.aadsts === 70000 && /scope/i.test(this.message);
  }

  /** The cause in plain words, followed by Microsoft's own, which an administrator will ask for. */
  explain(): Explanation {
    const known = explanationOf(this.aadsts) ??
      explanationOf(this.error) ?? { what: `Microsoft refused the sign-in (${this.error}).` };
    return this.message ? { ...known, what: `${known.what} Microsoft said: "${this.message}"` } : known;
  }
}

/** Reads an OAuth error, from a reply's body or from the parameters of a redirect. */
export function entraError(error: string, description: string | undefined): EntraRefusal | EntraOutage {
  const refusal = new EntraRefusal(error, description);
  const isTransient = ['temporarily_unavailable', 'server_error'].includes(error);
  // These three mean "try later", although they come as client errors.
  const throttled = [50196, 90033, 90055].includes(refusal.aadsts ?? 0);
  return isTransient || throttled ? new EntraOutage('it asked to be tried later') : refusal;
}

export const isEntraError = (error: unknown): error is EntraRefusal | EntraOutage =>
  error instanceof EntraRefusal || error instanceof EntraOutage;
