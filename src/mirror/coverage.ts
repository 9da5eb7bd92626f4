import { counted, type Remark } from '../core/notes.ts';
import type { Directory } from '../model/directory.ts';
import type { LocatedPage } from '../model/places.ts';
import type { PageIndex } from '../search/page-index.ts';
import type { Freshness } from './freshness.ts';
import type { Counts, Holdings } from './holdings.ts';
import type { UnreadAttachment } from './status/attachments.ts';
import { isEncrypted, type PageStatus, type SectionStatus } from './status/page-status.ts';
import type { SyncStatus } from './status/sync-status.ts';
import { AT_ONCE } from './status/timing.ts';

const NAMED_AT_MOST = 3;
const MOST_PROBLEMS_NAMED = 10;

export type Coverage = { complete: boolean } & Counts;

/** What a query needs of the pages: a listing gives titles and dates, but the rest costs a request a page. */
export type Depth = 'listings' | 'contents' | 'attachments';

/** The pages that a query across the account is answered from, and how far that can be trusted. */
export interface SearchScope {
  index: PageIndex;
  directory: Directory;
  pages: ReadonlyMap<string, { modifiedAt: number; searchable: boolean }>;
  /** Scopes that share this have the same pages, of which the same are searchable. */
  pagesVersion?: symbol | undefined;
  locate(pageId: string): LocatedPage;
  coverage: Coverage;
  freshness: Freshness;
}

/** What of `holdings` is stale at `asOf`, and a sentence for each thing that a query of that depth lacks. */
export function gapsIn(
  status: SyncStatus,
  holdings: Holdings,
  depth: Depth,
  { asOf, isOnDisk }: { asOf: number; isOnDisk: boolean },
): { gaps: string[]; staleSections: SectionStatus[]; stalePages: PageStatus[] } {
  const { within, containers, sections, unsettledSections, notebooksUnselected, notebooksUnseen } = holdings;
  const staleSections = unsettledSections.filter(({ staleAt }) => staleAt <= asOf);
  const stalePages = unsettledSections.flatMap(({ unsettledPages }) =>
    unsettledPages.filter(({ staleAt }) => staleAt <= asOf),
  );
  const gaps = [
    !status.state.get('tree', 'me') && 'The mirror is still empty.',
    notebooksUnselected > 0 &&
      `${counted(notebooksUnselected, 'notebook')} not in the mirror went unsearched; name one in notebookId, or use configure_mirror.`,
    notebooksUnseen > 0 &&
      `${counted(notebooksUnseen, 'selected notebook')} could not be found ${isOnDisk ? 'among the files' : 'in OneNote'}.`,
    containers.some((top) => status.directory.isPartial(top)) && 'Some section groups could not be read.',
    ...(isOnDisk ? fileGaps(status, sections, typeof within !== 'object') : []),
    ...sectionGaps(
      status,
      staleSections.filter((each) => !isOnDisk || isEncrypted(each) || each.state !== 'failing'),
    ),
    ...pageGaps(isOnDisk ? stalePages.filter(({ state }) => state !== 'failing') : stalePages, depth),
    ...(depth === 'attachments' ? attachmentGaps(holdings.unreadAttachments) : []),
  ].filter((gap) => typeof gap === 'string');
  return { gaps, staleSections, stalePages };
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

function attachmentGaps(unread: UnreadAttachment[]): string[] {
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
