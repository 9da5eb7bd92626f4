import type { Container } from '../model/directory.ts';
import type { Root } from '../model/model.ts';
import { unknownIds } from './selection.ts';
import { unreadAttachments, type UnreadAttachment } from './status/attachments.ts';
import { isEncrypted, isUnsettled, type PageStatus, type SectionStatus } from './status/page-status.ts';
import type { SyncStatus } from './status/sync-status.ts';
import type { Replica } from './storage/replica.ts';

export interface Counts {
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

/** What the mirror holds of one container, one root or the whole account. None of it depends on the time. */
export interface Holdings {
  within: Container | Root | undefined;
  roots: Root[];
  containers: Container[];
  sections: SectionStatus[];
  unsettledSections: SectionStatus[];
  unconfirmedSections: SectionStatus[];
  pages: ReadonlyMap<string, PageStatus>;
  unreadAttachments: UnreadAttachment[];
  notebooksUnselected: number;
  /** Selected, but not in any tree. */
  notebooksUnseen: number;
  counts: Counts;
}

const latestOfAccount = new WeakMap<SyncStatus, { key: string; holdings: Holdings }>();

/** Most queries ask for the whole account, and get the same object until something changes. */
export function holdingsOf(
  status: SyncStatus,
  replica: Replica,
  within: Container | Root | undefined,
): Holdings {
  if (within) return measure(status, replica, within);
  const key = [status.updates, replica.state.revision, replica.index.words.changes].join();
  if (latestOfAccount.get(status)?.key !== key)
    latestOfAccount.set(status, { key, holdings: measure(status, replica, undefined) });
  return latestOfAccount.get(status)!.holdings;
}

function measure(status: SyncStatus, replica: Replica, within: Container | Root | undefined): Holdings {
  const [container, root] = typeof within === 'object' ? [within, within.root] : [undefined, within];
  const { directory } = status;
  const inAccount = directory.notebooks.filter((notebook) =>
    root ? notebook.root === root : notebook.root === 'me' || status.selects(notebook),
  );
  const containers = container ? [container] : inAccount.filter((notebook) => status.selects(notebook));
  const unselected = container ? [] : inAccount.filter((notebook) => !status.selects(notebook));
  const sections = within
    ? containers
        .flatMap((top) => directory.sectionsIn(top))
        .flatMap(({ id }) => status.sections.get(id) ?? [])
    : [...status.sections.values()];
  const pages = within
    ? new Map(sections.flatMap((section) => section.pages).map((page) => [page.entry.id, page]))
    : status.pages;
  const unread = unreadAttachments(replica).filter(({ pageId }) => pages.has(pageId));

  const { inactiveNotebookIds, unsettledSections, unconfirmedSections, ...sums } = tally(sections);
  return {
    within,
    roots: root ? [root] : status.roots,
    containers,
    sections,
    unsettledSections,
    unconfirmedSections,
    pages,
    unreadAttachments: unread,
    notebooksUnselected: unselected.length,
    notebooksUnseen: within ? 0 : unknownIds(status.selection, inAccount).unknownNotebookIds.length,
    counts: {
      notebooksSearched: containers.length,
      notebooksInAccount: inAccount.length,
      inactiveNotebooks: inactiveNotebookIds.size,
      sectionsSearched: sums.sectionsSearched,
      sectionsFound:
        sections.length + unselected.flatMap((notebook) => directory.sectionsIn(notebook)).length,
      pagesIndexed: sums.pagesIndexed,
      pagesKnown: sums.pagesKnown,
      pagesUnconfirmed: sums.pagesUnconfirmed,
      untranscribedInkPages: [...replica.index.lists.unreadInk()].filter((key) => pages.has(key)).length,
      attachmentsUnread: unread.length,
    },
  };
}

/** In one pass: this runs again after every stored read, and a large account has thousands of sections. */
function tally(sections: SectionStatus[]) {
  const sums = { sectionsSearched: 0, pagesIndexed: 0, pagesKnown: 0, pagesUnconfirmed: 0 };
  const inactiveNotebookIds = new Set<string>();
  const unsettledSections: SectionStatus[] = [];
  const unconfirmedSections: SectionStatus[] = [];
  for (const status of sections) {
    if (status.manifest.listing && !isEncrypted(status)) sums.sectionsSearched++;
    sums.pagesIndexed += status.pagesIndexed;
    sums.pagesKnown += status.pages.length;
    sums.pagesUnconfirmed += status.pagesUnconfirmed;
    if (!status.active) inactiveNotebookIds.add(status.section.notebookId);
    if (isUnsettled(status)) unsettledSections.push(status);
    if (status.pagesUnconfirmed > 0) unconfirmedSections.push(status);
  }
  return { ...sums, inactiveNotebookIds, unsettledSections, unconfirmedSections };
}
