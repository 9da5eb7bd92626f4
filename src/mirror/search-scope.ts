import type { Remark } from '../core/notes.ts';
import type { Container } from '../model/directory.ts';
import type { Root } from '../model/model.ts';
import { freshnessOfAnswer, type ViewState } from './answer-freshness.ts';
import { gapsIn, nameSections, type Depth, type SearchScope } from './coverage.ts';
import { withNotes } from './freshness.ts';
import { holdingsOf } from './holdings.ts';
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
  const holdings = holdingsOf(status, replica, within);
  const { roots, containers, sections, pages } = holdings;
  const { gaps, ...stale } = gapsIn(status, holdings, depth, { asOf: check.asOf, isOnDisk });
  const isFilling = gaps.length > 0 && !backlogOf(status, check.asOf).backfillComplete;
  const basis = { roots, containers, sections, ...stale };
  return {
    index: replica.index,
    directory: status.directory,
    pages,
    pagesVersion: within ? undefined : status.pagesVersion,
    gaps,
    locate: (key) => status.locate(pages.get(key)!),
    coverage: { complete: gaps.length === 0 && !impairment, ...holdings.counts },
    freshness: withNotes(
      freshnessOfAnswer(view, basis, isFilling && 'get_status estimates when the mirror will be full.'),
      ...gaps,
      aboutSilentEdits(view, holdings.unconfirmedSections),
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
