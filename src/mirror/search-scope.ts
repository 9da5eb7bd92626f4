import type { Remark } from '../core/notes.ts';
import type { Container } from '../model/directory.ts';
import type { Root } from '../model/model.ts';
import { freshnessOfAnswer, type ViewState } from './answer-freshness.ts';
import { attachmentGaps, measureCoverage, nameSections, type Depth, type SearchScope } from './coverage.ts';
import { withNotes } from './freshness.ts';
import { unreadAttachments } from './status/attachments.ts';
import { backlogOf } from './status/backlog.ts';
import type { SectionStatus } from './status/page-status.ts';
import { hasSilentEdits } from './status/timing.ts';
import type { Replica } from './storage/replica.ts';

/** What the mirror has of one container, one root or the whole account, with a sentence for each thing that it lacks. */
export function searchScopeOf(
  view: ViewState,
  replica: Replica,
  within: Container | Root | undefined,
  depth: Depth,
): SearchScope & { gaps: string[] } {
  const { status, check, impairment, isOnDisk } = view;
  const { index } = replica;
  const { counts, gaps, ...basis } = measureCoverage(status, within, depth, { asOf: check.asOf, isOnDisk });
  const pages = within
    ? new Map(basis.sections.flatMap((section) => section.pages).map((page) => [page.entry.id, page]))
    : status.pages;
  const untranscribedInkPages = [...index.unreadInk()].filter((key) => pages.has(key)).length;
  const unread = unreadAttachments(replica).filter(({ pageId }) => pages.has(pageId));
  if (depth === 'attachments') gaps.push(...attachmentGaps(unread));
  const isFilling = gaps.length > 0 && !backlogOf(status, check.asOf).backfillComplete;
  return {
    index,
    directory: status.directory,
    pages,
    gaps,
    locate: (key) => status.locate(pages.get(key)!),
    coverage: {
      complete: gaps.length === 0 && !impairment,
      ...counts,
      untranscribedInkPages,
      attachmentsUnread: unread.length,
    },
    freshness: withNotes(
      freshnessOfAnswer(view, basis, isFilling && 'get_status estimates when the mirror will be full.'),
      ...gaps,
      aboutSilentEdits(
        view,
        basis.sections.filter(({ pagesUnconfirmed }) => pagesUnconfirmed > 0),
      ),
    ),
  };
}

export function aboutSilentEdits({ status, check }: ViewState, sections: SectionStatus[]): Remark {
  const affected = sections.filter(({ manifest }) => hasSilentEdits(manifest, check.asOf));
  return (
    affected.length > 0 &&
    `This week a page changed without its modified time in ${nameSections(status, affected)}, so syncs check the unconfirmed pages there first.`
  );
}
