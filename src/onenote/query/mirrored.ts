import type { Container } from '../../model/directory.ts';
import type { Root } from '../../model/model.ts';
import { backlogOf } from '../../mirror/sync/report.ts';
import type { Need, PageStanding, SectionStanding } from '../../mirror/status/sync-status.ts';
import { behind, current, frozen, withNotes, type Freshness } from '../../mirror/freshness.ts';
import { counted } from '../../core/notes.ts';
import type { Glance } from '../sources/glance.ts';
import type { Depth, SearchScope } from './search-scope.ts';
import { extentOf, type Extent } from './coverage.ts';

const NAMED_AT_MOST = 3;

/** What of an extent is in doubt at the time of one call. */
interface Doubted {
  sections: SectionStanding[];
  pages: PageStanding[];
}

/** The mirror's pages in one container, one root or the whole account. */
export function mirroredCorpus(
  glance: Glance,
  within: Container | Root | undefined,
  depth: Depth,
): SearchScope & { gaps: string[] } {
  const { index } = glance.keeper.replica;
  const extent = extentOf(glance.survey, within);
  const { pages } = extent;
  const isDoubted = ({ doubtFrom }: Need): boolean => doubtFrom <= glance.asOf;
  const doubted = { sections: extent.sections.filter(isDoubted), pages: extent.doubtable.filter(isDoubted) };
  const gaps = [
    ...notebookGaps(glance, extent),
    ...sectionGaps(glance, doubted.sections),
    ...pageGaps(doubted.pages, depth),
  ].filter((gap) => typeof gap === 'string');

  return {
    index,
    pages,
    locate: (id) => glance.locate(pages.get(id) as PageStanding),
    coverage: {
      complete: gaps.length === 0,
      ...extent.counts,
      untranscribedInkPages: [...index.untranscribed()].filter((id) => pages.has(id)).length,
    },
    gaps,
    freshness: withNotes(freshnessOf(glance, extent, doubted), ...gaps),
  };
}

function freshnessOf(glance: Glance, { roots, tops, sections }: Extent, doubted: Doubted): Freshness {
  const frozenSections = sections.filter(({ active }) => !active);
  const isRefreshed =
    roots.every((root) => glance.isChecked(root)) && tops.every((top) => glance.isRefreshed(top));
  const isSound = doubted.sections.length + doubted.pages.length === 0;
  if (isRefreshed && isSound && frozenSections.length === 0) return current();

  const readTimes = [
    ...roots.map((root) => glance.checkedAt(root)),
    ...[...doubted.sections, ...frozenSections]
      .filter(({ setback }) => !setback?.encrypted)
      .map(({ manifest }) => manifest.listing?.at),
    ...doubted.pages.map(({ copy }) => copy?.fetchedAt),
  ];
  const mirroredAt = readTimes.reduce<number>(
    (oldest, time) => Math.min(oldest, time || oldest),
    glance.asOf,
  );
  const isAllFrozen = sections.length > 0 && frozenSections.length === sections.length;
  if ((isRefreshed || isAllFrozen) && isSound) return frozen(mirroredAt);

  const isFilling = !backlogOf(glance.survey, glance.asOf).backfillComplete;
  return behind(
    mirroredAt,
    !isRefreshed && glance.caveat,
    isFilling && 'get_status estimates when the mirror will be full.',
  );
}

function notebookGaps(
  glance: Glance,
  { tops, unselectedNotebooks, unseenNotebooks }: Extent,
): (string | false)[] {
  return [
    !glance.hasTree('me') && 'The mirror is still empty.',
    unselectedNotebooks > 0 &&
      `${counted(unselectedNotebooks, 'notebook')} not in the mirror went unsearched; name one in notebookId, or use configure_mirror.`,
    unseenNotebooks > 0 && `${counted(unseenNotebooks, 'selected notebook')} could not be found in OneNote.`,
    tops.some((top) => glance.survey.directory.isPartial(top)) && 'Some section groups could not be read.',
  ];
}

function sectionGaps({ survey }: Glance, doubted: SectionStanding[]): (string | false)[] {
  const { encrypted, failing, unlisted, changed } = Object.groupBy(doubted, ({ setback, manifest }) => {
    if (setback) return setback.encrypted ? 'encrypted' : 'failing';
    return manifest.listing ? 'changed' : 'unlisted';
  });
  const named = (homes: SectionStanding[]): string => {
    const paths = homes.slice(0, NAMED_AT_MOST).map(({ section }) => `"${survey.directory.pathOf(section)}"`);
    return `${counted(homes.length, 'section')} (${paths.join(', ')}${homes.length > NAMED_AT_MOST ? ', …' : ''})`;
  };
  return [
    !!encrypted && `Left out as password-protected: ${named(encrypted)}.`,
    !!failing && `OneNote fails to list ${named(failing)}.`,
    !!unlisted && `${counted(unlisted.length, 'section')} not listed yet went unsearched.`,
    !!changed && `Recent changes may be missing from ${named(changed)}.`,
  ];
}

function pageGaps(doubted: PageStanding[], depth: Depth): (string | false)[] {
  if (depth === 'listings') {
    const unsure = doubted.filter(({ entry, marks }) => entry.absence ?? marks.length > 0).length;
    return [unsure > 0 && `${counted(unsure, 'page')} may have been changed or deleted.`];
  }
  const { failing, unread, changed } = Object.groupBy(doubted, ({ setback, searchable }) => {
    if (setback) return 'failing';
    return searchable ? 'changed' : 'unread';
  });
  return [
    !!failing && `${counted(failing.length, 'page')} could not be read from OneNote.`,
    !!unread && `Only the title is known of ${counted(unread.length, 'page')} not read yet.`,
    !!changed && `The copy of ${counted(changed.length, 'page')} may be out of date.`,
  ];
}
