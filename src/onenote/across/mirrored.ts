import type { Container } from '../../graph/directory.ts';
import type { Root } from '../../graph/model.ts';
import { backlogOf } from '../../mirror/report.ts';
import { unknownIds } from '../../mirror/selection.ts';
import type { PageStanding, SectionStanding } from '../../mirror/survey.ts';
import { behind, counted, current, frozen, type Freshness } from '../freshness.ts';
import type { Glance } from '../sources/glance.ts';
import type { Corpus, Coverage, Depth } from './corpus.ts';

const NAMED_AT_MOST = 3;

/** The mirror's pages in one container, one root or the whole account. */
export function mirroredCorpus(
  glance: Glance,
  within: Container | Root | undefined,
  depth: Depth,
): Corpus & { gaps: string[] } {
  const [scope, onlyRoot] = typeof within === 'object' ? [within, within.root] : [undefined, within];
  const { survey, asOf } = glance;
  const { directory } = survey;
  const { index } = glance.keeper.replica;

  const inAccount = directory.notebooks.filter((notebook) =>
    onlyRoot ? notebook.root === onlyRoot : notebook.root === 'me' || survey.selects(notebook),
  );
  const tops = scope ? [scope] : inAccount.filter((notebook) => survey.selects(notebook));
  const sections = tops
    .flatMap((top) => directory.sectionsIn(top))
    .flatMap(({ id }) => survey.sections.get(id) ?? []);
  const pages = sections.flatMap((home) => home.pages);
  const byId = within ? new Map(pages.map((page) => [page.entry.id, page])) : survey.pages;

  const doubtedSections = sections.filter(({ doubtFrom }) => doubtFrom <= asOf);
  const doubtedPages = pages.filter((page) => page.doubtFrom <= asOf);
  const frozenSections = sections.filter(({ active }) => !active);
  const unseenNotebooks = within ? 0 : unknownIds(survey.selection, inAccount).unknownNotebookIds.length;
  const unselected = scope ? 0 : inAccount.length - tops.length;
  const isPartial = tops.some((top) => directory.isPartial(top));

  const gaps = [
    !glance.hasTree('me') && 'The mirror is still empty.',
    unselected > 0 &&
      `${counted(unselected, 'notebook')} not in the mirror went unsearched; name one in notebookId, or use configure_mirror.`,
    unseenNotebooks > 0 && `${counted(unseenNotebooks, 'selected notebook')} could not be found in OneNote.`,
    isPartial && 'Some section groups could not be read.',
    ...sectionGaps(glance, doubtedSections),
    ...pageGaps(doubtedPages, depth),
  ].filter((gap) => typeof gap === 'string');

  const coverage: Coverage = {
    complete: gaps.length === 0,
    notebooksSearched: tops.length,
    notebooksInAccount: inAccount.length,
    inactiveNotebooks: new Set(frozenSections.map(({ section }) => section.notebookId)).size,
    sectionsSearched: sections.filter(({ manifest, setback }) => manifest.listing && !setback?.encrypted)
      .length,
    sectionsFound: scope
      ? sections.length
      : inAccount.flatMap((notebook) => directory.sectionsIn(notebook)).length,
    pagesIndexed: pages.filter(({ searchable }) => searchable).length,
    pagesKnown: pages.length,
    pagesUnconfirmed: pages.filter(({ copy, confirmed }) => copy && !confirmed).length,
    untranscribedInkPages: [...index.untranscribed()].filter((id) => byId.has(id)).length,
  };

  const roots = onlyRoot ? [onlyRoot] : survey.roots;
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
    pages: byId,
    locate: (id) => glance.locate(byId.get(id) as PageStanding),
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
