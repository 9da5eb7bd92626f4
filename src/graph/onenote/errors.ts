import { GraphFailure, withReference, type Explanation } from '../failure.ts';
import { nextStep } from '../transport.ts';

const LATER = 'Try again in a few minutes.';
const REPORT = 'This is a fault in onenote-mcp: please report it with this message.';
const FRESH_ID =
  'List or search again for a current id: a moved page gets a new one. For a team notebook, pass its siteId or groupId.';
const REREAD = 'Nothing was changed. Read the page again and repeat the edit.';

const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

const busy: Explanation = ['unavailable', 'OneNote is unavailable or overloaded.', LATER];
const missing: Explanation = ['not_found', 'OneNote has nothing under that id.', FRESH_ID];
const badToken: Explanation = [
  'sign_in',
  'OneNote rejects the Microsoft sign-in, even after it was renewed.',
  'Sign in again with connect_account or "onenote-mcp bootstrap". A personal account must not ask for team notebooks.',
];
const noAccess: Explanation = [
  'forbidden',
  'The signed-in account is not allowed to do this in that notebook.',
  "Ask the notebook's owner for access. For a team notebook, also call connect_account with teamNotebooks.",
];
const tooManyWrites: Explanation = [
  'unavailable',
  'OneNote is busy with other changes to that page or section.',
  'Try again in a few seconds.',
];
const sectionFull: Explanation = [
  'too_large',
  'That section is full.',
  'Use another section, or create one.',
];

/** Graph's own messages are never passed on: they can quote what was sent, which is page text. */
// oxfmt-ignore
const CODES: [codes: number[], ...Explanation][] = [
  [[10002, 10003, 10015, 30103], ...busy],
  [[19999], 'unavailable', 'OneNote failed on this request and names no cause.',
    'Try again in a few minutes. If it keeps failing, open the item in OneNote.'],
  [[20185], 'forbidden', 'That section is password-protected, and Microsoft lets no app read it.',
    'Open it in OneNote, or remove its password there.'],
  [[10004], 'forbidden', 'That section is password-protected, and Microsoft lets no app add to it.',
    'Use another section, or remove its password in OneNote.'],
  [[10008], 'unsupported', 'A document library holds more than 5,000 notebooks, sections and groups, which OneNote cannot query.',
    'Trying again will not help: move some notebooks to another library.'],
  [[10013], 'unsupported', 'A document library holds more than 20,000 items, which OneNote cannot index.',
    'Trying again will not help: move the notebook to a smaller library.'],
  [[10006], 'unreadable', 'OneNote finds that section corrupt.',
    'Open it in OneNote and copy its pages to a new section.'],
  [[10012], 'forbidden', "The notebook's library requires files to be checked out.",
    'Ask the site\'s owner to turn off "Require Check Out" for it.'],
  [[20102], ...missing],
  [[20112], 'bad_input', 'That is not a valid OneNote id.',
    'Pass an id from a listing, a OneNote link or a path.'],
  [[20113], 'not_found', 'That item was deleted from OneNote, or moved.',
    'Search for it by name, or look in the recycle bin in OneNote.'],
  [[20108, 20128, 20143], 'bad_input', 'OneNote does not accept the query that was sent.', REPORT],
  [[20129], 'bad_input', 'OneNote was asked for more than 100 rows at once.', REPORT],
  [[20266], 'unsupported', 'The account has too many sections to list pages across them.',
    'List the pages of one section at a time.'],
  [[20115, ...range(20152, 20155)], 'bad_input', 'OneNote does not accept that name.',
    'Choose a shorter one without special characters or outer spaces.'],
  [[20117], 'conflict', 'Something of that name already exists there.',
    'Use the existing one, or choose another name.'],
  [range(20001, 20016), 'bad_input', 'OneNote finds the page or its files malformed or too large.',
    'Send at most 4 MB, 5 files and 30 pictures at a time.'],
  [[20139, 20140], 'bad_input', 'OneNote does not know a tag in that content.',
    'Use one of its built-in tags, such as to-do or important.'],
  [[20120, 20149], 'conflict', 'The part of the page to be changed is no longer there.', REREAD],
  [[20122], 'bad_input', 'OneNote does not know the kind of change that was sent.', REPORT],
  [[20125], 'bad_input', 'The request held no changes.', 'Give at least one edit.'],
  [[20134], 'bad_input', 'OneNote cannot address that part of the page.',
    'Nothing was changed. Edit a paragraph inside it instead.'],
  [[20135, 20141], 'bad_input', 'OneNote does not allow that change on that part of the page.',
    'Nothing was changed. Insert beside a paragraph, or append to the page.'],
  [[20111], 'unsupported', 'OneNote does not offer this operation for this account.',
    'Do it in the OneNote app.'],
  [[20280], 'unavailable', 'OneNote gave up on the copy.',
    'The original is untouched. Try again later, or move the page in OneNote.'],
  [[30101], 'too_large', "The account's OneDrive storage is full.",
    'Free some space in OneDrive, then try again.'],
  [[30102], ...sectionFull],
  [[30105, 30106, 30108], 'forbidden', "The account's OneDrive, where notebooks are kept, is not set up or not licensed.",
    'Open OneDrive once in a browser, or ask an administrator for a licence.'],
  [[40001], ...badToken],
  [[40002, 40003], ...noAccess],
  [[40004], 'forbidden', 'The Microsoft sign-in lacks the OneNote permission for this.',
    'Call connect_account on /mcp with teamNotebooks, or run "onenote-mcp bootstrap --team-notebooks". A personal account signs in again without that option.'],
];

const STATUSES: Record<number, Explanation> = {
  400: ['bad_input', 'OneNote refused the request as malformed.', 'Check the ids, links and content given.'],
  401: badToken,
  403: noAccess,
  404: missing,
  409: [
    'conflict',
    'OneNote reports a clash with an existing name or another change.',
    'Look at what is there now, then try again.',
  ],
  410: missing,
  412: ['conflict', 'The page has changed since it was read.', REREAD],
  413: [
    'too_large',
    'The request is larger than the 4 MB that OneNote accepts.',
    'Send it in smaller parts.',
  ],
  501: ['unsupported', 'OneNote does not offer this operation here.', 'Do it in the OneNote app.'],
  504: [
    'timeout',
    'OneNote gave up on preparing its reply, as it always does for some pages.',
    'Try once more later; if it fails again, open the page in OneNote.',
  ],
  507: sectionFull,
};

export const isThrottling = (status: number, graphCode: string | undefined): boolean =>
  status === 429 || graphCode === '20166' || graphCode === '10007';

/** It clears in seconds. The write is usually refused, but has been seen to take effect all the same. */
export const isWriteCollision = ({ status, graphCode }: { status?: number; graphCode?: string }): boolean =>
  status === 409 && graphCode === '30103';

export function explainCode(graphCode: string | undefined): Explanation | undefined {
  const row = CODES.find(([codes]) => codes.includes(Number(graphCode)));
  return row && [row[1], row[2], row[3]];
}

function explainStatus(status: number): Explanation {
  if (status >= 500) return STATUSES[status] ?? busy;
  if (status >= 400) return STATUSES[status] ?? ['bad_input', 'OneNote refused the request.', REPORT];
  return [
    'unavailable',
    'OneNote answered with a redirect, which was not followed.',
    'Check GRAPH_BASE_URL and any proxy in between.',
  ];
}

export function oneNoteFailure(
  reply: { status: number; graphCode?: string; retryAt?: number },
  write: boolean,
): GraphFailure {
  const { status, graphCode } = reply;
  const collides = isWriteCollision(reply);
  // A gateway timeout comes with the code for "unknown error", which says less than the status. So may a 412.
  const byCode = status === 504 || status === 412 ? undefined : explainCode(graphCode);
  const [code, what, next] = collides ? tooManyWrites : (byCode ?? explainStatus(status));
  const maybeApplied =
    write && (collides || (status >= 500 && (code === 'unavailable' || code === 'timeout')));
  return new GraphFailure([code, withReference(what, status, graphCode), nextStep(maybeApplied, next)], {
    ...reply,
    maybeApplied,
    transient:
      code === 'unavailable' && (collides || status === 503 || (status === 500 && graphCode === '19999')),
  });
}
