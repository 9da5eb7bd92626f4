import { counted, type Remark } from '../core/notes.ts';
import type { Container, Directory } from '../model/directory.ts';
import type { Root } from '../model/model.ts';
import type { LocatedPage } from '../model/places.ts';
import type { PageIndex } from '../search/page-index.ts';
import type { Basis } from './answer-freshness.ts';
import type { Freshness } from './freshness.ts';
import { unknownIds } from './selection.ts';
import type { UnreadAttachment } from './status/attachments.ts';
import { isEncrypted, type PageStatus, type SectionStatus } from './status/page-status.ts';
import type { SyncStatus } from './status/sync-status.ts';
import { AT_ONCE } from './status/timing.ts';

const NAMED_AT_MOST = 3;
const MOST_PROBLEMS_NAMED = 10;

export interface Coverage {
  complete: boolean;
  notebooksSearched: number;
  notebooksInAccount: number;
  inactiveNotebooks: number;
  sectionsSearched: number;
  sectionsFound: number;
  pagesIndexed: number;
  pagesKnown: number;
  pagesUnconfirmed: number;
  untranscribedInkPages: number;
  attachmentsUnread: number;
}

type Counts = Omit<Coverage, 'complete' | 'untranscribedInkPages' | 'attachmentsUnread'>;

/** What a query needs of the pages: a listing gives titles and dates, but the rest costs a request a page. */
export type Depth = 'listings' | 'contents' | 'attachments';

/** The pages that a query across the account is answered from, and how far that can be trusted. */
export interface SearchScope {
  index: PageIndex;
  directory: Directory;
  pages: ReadonlyMap<string, { modifiedAt: number; searchable: boolean }>;
  locate(pageId: string): LocatedPage;
  coverage: Coverage;
  freshness: Freshness;
}

/** What the mirror holds of one container, one root or the whole account. It looks only at pages that are stale. */
export function measureCoverage(
  status: SyncStatus,
  within: Container | Root | undefined,
  depth: Depth,
  { asOf, isOnDisk }: { asOf: number; isOnDisk: boolean },
): Required<Basis> & { gaps: string[]; counts: Counts } {
  const [container, root] = typeof within === 'object' ? [within, within.root] : [undefined, within];
  const { directory } = status;
  const inAccount = directory.notebooks.filter((notebook) =>
    root ? notebook.root === root : notebook.root === 'me' || status.selects(notebook),
  );
  const containers = container ? [container] : inAccount.filter((notebook) => status.selects(notebook));
  const sections = within
    ? containers
        .flatMap((top) => directory.sectionsIn(top))
        .flatMap(({ id }) => status.sections.get(id) ?? [])
    : [...status.sections.values()];
  const unselected = container ? [] : inAccount.filter((notebook) => !status.selects(notebook));
  const unseen = within ? 0 : unknownIds(status.selection, inAccount).unknownNotebookIds.length;

  const staleSections = sections.filter(({ staleAt }) => staleAt <= asOf);
  const stalePages = sections
    .filter(({ unsettledPages }) => unsettledPages.length > 0)
    .flatMap(({ unsettledPages }) => unsettledPages.filter(({ staleAt }) => staleAt <= asOf));
  const gaps = [
    !status.state.get('tree', 'me') && 'The mirror is still empty.',
    unselected.length > 0 &&
      `${counted(unselected.length, 'notebook')} not in the mirror went unsearched; name one in notebookId, or use configure_mirror.`,
    unseen > 0 &&
      `${counted(unseen, 'selected notebook')} could not be found ${isOnDisk ? 'among the files' : 'in OneNote'}.`,
    containers.some((top) => directory.isPartial(top)) && 'Some section groups could not be read.',
    ...(isOnDisk ? fileGaps(status, sections, !container) : []),
    ...sectionGaps(
      status,
      staleSections.filter((each) => !isOnDisk || isEncrypted(each) || each.state !== 'failing'),
    ),
    ...pageGaps(isOnDisk ? stalePages.filter(({ state }) => state !== 'failing') : stalePages, depth),
  ].filter((gap) => typeof gap === 'string');

  const sum = (count: (section: SectionStatus) => number): number =>
    sections.reduce((total, section) => total + count(section), 0);
  const counts = {
    notebooksSearched: containers.length,
    notebooksInAccount: inAccount.length,
    inactiveNotebooks: new Set(
      sections.filter(({ active }) => !active).map(({ section }) => section.notebookId),
    ).size,
    sectionsSearched: sum((section) => (section.manifest.listing && !isEncrypted(section) ? 1 : 0)),
    sectionsFound: sections.length + unselected.flatMap((notebook) => directory.sectionsIn(notebook)).length,
    pagesIndexed: sum(({ pagesIndexed }) => pagesIndexed),
    pagesKnown: sum(({ pages }) => pages.length),
    pagesUnconfirmed: sum(({ pagesUnconfirmed }) => pagesUnconfirmed),
  };
  return {
    roots: root ? [root] : status.roots,
    containers,
    sections,
    staleSections,
    stalePages,
    gaps,
    counts,
  };
}

export function nameSections({ directory }: SyncStatus, sections: SectionStatus[]): string {
  const paths = sections.slice(0, NAMED_AT_MOST).map(({ section }) => `"${directory.pathOf(section)}"`);
  return `${counted(sections.length, 'section')} (${paths.join(', ')}${sections.length > NAMED_AT_MOST ? ', …' : ''})`;
}

/** With an account, OneNote's API makes up for a bad file. On a disk nothing does, so each is named with its cause. */
export function fileGaps(
  { state, directory }: SyncStatus,
  sections: SectionStatus[],
  isEverything: boolean,
): Remark[] {
  const problems = [
    ...((isEverything && state.get('tree', 'me')?.problems) || []),
    ...sections
      .filter((section) => !isEncrypted(section))
      .flatMap(({ section, manifest, unsettledPages }) => {
        const refused = unsettledPages
          .filter((page) => page.state === 'failing')
          .map(({ entry }) => `"${entry.title}": It is too large or too deeply nested to read.`);
        const all = [...(manifest.file?.problems ?? []), ...refused];
        return all.map((problem) => `"${directory.pathOf(section)}": ${problem}`);
      }),
  ];
  const more = problems.length - MOST_PROBLEMS_NAMED;
  return [
    problems.length > 0 && `Could not be read: ${problems.slice(0, MOST_PROBLEMS_NAMED).join(' ')}`,
    more > 0 && `The same goes for ${more} more.`,
  ];
}

/** The attachments on `pages` whose text is not searched. */
export function attachmentGaps(unread: UnreadAttachment[]): string[] {
  const { cut, unreadable, waiting } = Object.groupBy(unread, ({ isRead, dueAt }) => {
    if (isRead) return 'cut';
    return dueAt === AT_ONCE ? 'waiting' : 'unreadable';
  });
  const named = (attachments: UnreadAttachment[]): string =>
    `${counted(attachments.length, 'attachment')} (${attachments
      .slice(0, NAMED_AT_MOST)
      .map(({ name }) => `"${name}"`)
      .join(', ')})`;
  return [
    cut &&
      `Only the beginning of ${named(cut)} is searched; get_attachment with find looks through the rest.`,
    waiting && `The text of ${counted(waiting.length, 'attachment')} is not read yet.`,
    unreadable && `The text of ${named(unreadable)} could not be read; get_attachment says why.`,
  ].filter((gap) => gap !== undefined);
}

function sectionGaps(status: SyncStatus, stale: SectionStatus[]): Remark[] {
  const { encrypted, failing, unlisted, changed } = Object.groupBy(stale, (section) => {
    if (section.state === 'failing') return section.encrypted ? 'encrypted' : 'failing';
    return section.manifest.listing ? 'changed' : 'unlisted';
  });
  return [
    encrypted && `Left out as password-protected: ${nameSections(status, encrypted)}.`,
    failing && `OneNote fails to list ${nameSections(status, failing)}.`,
    unlisted && `${counted(unlisted.length, 'section')} not listed yet went unsearched.`,
    changed && `Recent changes may be missing from ${nameSections(status, changed)}.`,
  ];
}

function pageGaps(stale: PageStatus[], depth: Depth): Remark[] {
  if (depth === 'listings') {
    const unsure = stale.filter(({ entry, state }) => entry.absence ?? state === 'dirty').length;
    return [unsure > 0 && `${counted(unsure, 'page')} may have been changed or deleted.`];
  }
  const { failing, unread, changed } = Object.groupBy(stale, ({ state, searchable }) => {
    if (state === 'failing') return 'failing';
    return searchable ? 'changed' : 'unread';
  });
  return [
    failing && `${counted(failing.length, 'page')} could not be read from OneNote.`,
    unread && `Only the title is known of ${counted(unread.length, 'page')} not read yet.`,
    changed && `The copy of ${counted(changed.length, 'page')} may be out of date.`,
  ];
}
