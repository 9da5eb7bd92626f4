import type { Container } from '../../graph/directory.ts';
import type { Root } from '../../graph/model.ts';
import { backlogOf } from '../../mirror/report.ts';
import type { PageStanding, SectionStanding } from '../../mirror/survey.ts';
import { behind, counted, current, frozen, type Freshness } from '../freshness.ts';
import type { Glance } from '../sources/glance.ts';
import type { Corpus, Coverage, Depth } from './corpus.ts';
import { extentOf } from './extent.ts';

const NAMED_AT_MOST = 3;

/** The mirror's pages in one container, one root or the whole account. */
export function mirroredCorpus(
  glance: Glance,
  within: Container | Root | undefined,
  depth: Depth,
): Corpus & { gaps: string[] } {
  const { survey, asOf } = glance;
  const { index } = glance.keeper.replica;
  const { tops, sections, pages, doubtable, unselectedNotebooks, unseenNotebooks, counts } = extentOf(
    survey,
    within,
  );

  const doubtedSections = sections.filter(({ doubtFrom }) => doubtFrom <= asOf);
  const doubtedPages = doubtable.filter(({ doubtFrom }) => doubtFrom <= asOf);
  const frozenSections = sections.filter(({ active }) => !active);
  const isPartial = tops.some((top) => survey.directory.isPartial(top));

  const gaps = [
    !glance.hasTree('me') && 'The mirror is still empty.',
    unselectedNotebooks > 0 &&
      `${counted(unselectedNotebooks, 'notebook')} not in the mirror went unsearched; name one in notebookId, or use configure_mirror.`,
    unseenNotebooks > 0 && `${counted(unseenNotebooks, 'selected notebook')} could not be found in OneNote.`,
    isPartial && 'Some section groups could not be read.',
    ...sectionGaps(glance, doubtedSections),
    ...pageGaps(doubtedPages, depth),
  ].filter((gap) => typeof gap === 'string');

  const coverage: Coverage = {
    complete: gaps.length === 0,
    ...counts,
    untranscribedInkPages: [...index.untranscribed()].filter((id) => pages.has(id)).length,
  };

  const roots = typeof within === 'object' ? [within.root] : within ? [within] : survey.roots;
  const isRefreshed =
    roots.every((root) => glance.isChecked(root)) && tops.every((top) => glance.isRefreshed(top));
  const isDoubted = doubtedSections.length + doubtedPages.length > 0;
  const freshness = (): Freshness => {
    if (isRefreshed && !isDoubted && frozenSections.length === 0) return current(...gaps);
    const readTimes = [
      ...roots.map((root) => glance.checkedAt(root)),
      ...[...doubtedSections, ...frozenSections]
        .filter(({ setback }) => !setback?.encrypted)
        .map(({ manifest }) => manifest.listing?.at),
      ...doubtedPages.map(({ copy }) => copy?.fetchedAt),
    ];
    const mirroredAt = readTimes.reduce<number>((oldest, time) => Math.min(oldest, time || oldest), asOf);
    const isAllFrozen = sections.length > 0 && frozenSections.length === sections.length;
    if ((isRefreshed || isAllFrozen) && !isDoubted) return frozen(mirroredAt, ...gaps);
    const isFilling = !backlogOf(survey, asOf).backfillComplete;
    return behind(
      mirroredAt,
      ...gaps,
      !isRefreshed && glance.caveat,
      isFilling && 'get_status estimates when the mirror will be full.',
    );
  };

  return {
    index,
    pages,
    locate: (id) => glance.locate(pages.get(id) as PageStanding),
    coverage,
    gaps,
    freshness: freshness(),
  };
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
