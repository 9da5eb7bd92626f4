import { SECOND } from '../../core/clock.ts';
import { GraphFailure, tryAgainAt, withReference, type Explanation } from '../failure.ts';
import { errorOf, retryAfter } from '../replies.ts';
import type { Reply } from '../transport.ts';

/** For a 429 that names no time. */
const DEFAULT_WAIT = 5 * SECOND;

const missing: Explanation = [
  'not_found',
  'SharePoint has nothing under that id, path or link.',
  'It may have been moved or deleted: list its folder or search for it. A path starts inside the library.',
];

export const tooManyRows: Explanation = [
  'unsupported',
  'That list has more than 5,000 rows, too many to filter on a column without an index.',
  "Filter on an indexed column first, ask the list's owner to index this one, or page through the list without a filter.",
];

const STATUSES: Record<number, Explanation> = {
  400: ['bad_input', 'SharePoint refused the request as malformed.', 'Check the ids, path and filter given.'],
  401: [
    'sign_in',
    'SharePoint rejects the Microsoft sign-in, even after it was renewed.',
    'Sign in again with connect_account on /sharepoint/mcp, or "onenote-mcp bootstrap --sharepoint".',
  ],
  403: [
    'forbidden',
    'The signed-in account is not allowed to open that in SharePoint.',
    'Ask its owner for access. If everything is refused, an administrator must grant Sites.Read.All and Files.Read.All; then call connect_account.',
  ],
  404: missing,
  410: missing,
  423: [
    'forbidden',
    'That site or file is locked.',
    "Ask the site's owner or an administrator to unlock it.",
  ],
  501: ['unsupported', 'SharePoint does not offer this here.', 'Open the item in a browser.'],
  504: ['timeout', 'SharePoint gave up on preparing its reply.', 'Try again with a narrower request.'],
};

function explain(status: number, code = '', message = ''): Explanation {
  if (/\bMSA\b/.test(message)) {
    return [
      'unsupported',
      'A personal Microsoft account has no SharePoint sites and no search across them.',
      'Browse or search its OneDrive instead.',
    ];
  }
  if (code === 'tooManyResources' || /list view threshold/i.test(message)) return tooManyRows;
  if (STATUSES[status]) return STATUSES[status];
  if (status >= 500) return ['unavailable', 'SharePoint is unavailable.', 'Try again in a few minutes.'];
  if (status >= 400) {
    return ['bad_input', 'SharePoint refused the request.', 'Open the item in a browser to see why.'];
  }
  return [
    'unavailable',
    'SharePoint answered with a redirect, which was not followed.',
    'The item may have moved: search for it.',
  ];
}

/** A 400's message says what is wrong with a filter or a path. One that holds a URL may hold a download link. */
function quoted(status: number, message: string | undefined): string {
  if (status !== 400 || !message || /:\/\/|%3A%2F|tempauth/i.test(message)) return '';
  return ` It says: ${JSON.stringify(message.slice(0, 300))}`;
}

export function throttledUntil(
  retryAt: number,
  now: number,
  reply?: { status: number; graphCode?: string },
): GraphFailure {
  const what = 'SharePoint is throttling this account.';
  return new GraphFailure(['throttled', what, tryAgainAt(retryAt, now)], {
    ...reply,
    retryAt,
    transient: true,
  });
}

export function sharePointFailure(reply: Reply, now: number): GraphFailure {
  const { status } = reply;
  const { code: graphCode, message } = errorOf(reply);
  const retryAt = retryAfter(reply, now);
  if (status === 429 || (status === 503 && retryAt !== undefined)) {
    return throttledUntil(retryAt ?? now + DEFAULT_WAIT, now, { status, graphCode });
  }
  const [code, what, next] = explain(status, graphCode, message);
  return new GraphFailure([code, withReference(what, status, graphCode) + quoted(status, message), next], {
    status,
    graphCode,
    transient: status === 503,
  });
}

/** The download host knows nothing of the sign-in, and its replies can repeat the link, so none is read. */
export function downloadFailure(status: number): GraphFailure {
  const what = withReference("SharePoint's download host did not hand over the file.", status);
  return new GraphFailure(['unavailable', what, 'Try again, or open the file in a browser.'], {
    transient: status === 503,
  });
}
