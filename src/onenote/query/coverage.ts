import type { Container } from '../../model/directory.ts';
import type { Root } from '../../model/model.ts';
import { unknownIds } from '../../mirror/selection.ts';
import type { PageStanding, SectionStanding, Survey } from '../../mirror/status/sync-status.ts';
import { NEVER } from '../../mirror/status/timing.ts';
import type { Coverage } from './search-scope.ts';

/** What the mirror holds of one container, one root or the whole account. It does not depend on the time. */
export interface Extent {
  roots: Root[];
  /** The container, or else the selected notebooks. */
  tops: Container[];
  sections: SectionStanding[];
  pages: ReadonlyMap<string, PageStanding>;
  /** The pages that are in doubt, or will be with no further change. */
  doubtable: PageStanding[];
  unselectedNotebooks: number;
  unseenNotebooks: number;
  counts: Omit<Coverage, 'complete' | 'untranscribedInkPages'>;
}

/** Most questions are about the whole account, and a survey lasts until a record changes. */
const ofWholeAccount = new WeakMap<Survey, Extent>();

export function extentOf(survey: Survey, within: Container | Root | undefined): Extent {
  if (within) return measure(survey, within);
  const extent = ofWholeAccount.get(survey) ?? measure(survey, undefined);
  ofWholeAccount.set(survey, extent);
  return extent;
}

function measure(survey: Survey, within: Container | Root | undefined): Extent {
  const [scope, onlyRoot] = typeof within === 'object' ? [within, within.root] : [undefined, within];
  const { directory } = survey;
  const inAccount = directory.notebooks.filter((notebook) =>
    onlyRoot ? notebook.root === onlyRoot : notebook.root === 'me' || survey.selects(notebook),
  );
  const tops = scope ? [scope] : inAccount.filter((notebook) => survey.selects(notebook));
  const sections = tops
    .flatMap((top) => directory.sectionsIn(top))
    .flatMap(({ id }) => survey.sections.get(id) ?? []);
  const pages = sections.flatMap((home) => home.pages);
  const frozen = sections.filter(({ active }) => !active);

  return {
    roots: onlyRoot ? [onlyRoot] : survey.roots,
    tops,
    sections,
    pages: within ? new Map(pages.map((page) => [page.entry.id, page])) : survey.pages,
    doubtable: pages.filter(({ doubtFrom }) => doubtFrom !== NEVER),
    unselectedNotebooks: scope ? 0 : inAccount.length - tops.length,
    unseenNotebooks: within ? 0 : unknownIds(survey.selection, inAccount).unknownNotebookIds.length,
    counts: {
      notebooksSearched: tops.length,
      notebooksInAccount: inAccount.length,
      inactiveNotebooks: new Set(frozen.map(({ section }) => section.notebookId)).size,
      sectionsSearched: sections.filter(({ manifest, setback }) => manifest.listing && !setback?.encrypted)
        .length,
      sectionsFound: scope
        ? sections.length
        : inAccount.flatMap((notebook) => directory.sectionsIn(notebook)).length,
      pagesIndexed: pages.filter(({ searchable }) => searchable).length,
      pagesKnown: pages.length,
      pagesUnconfirmed: pages.filter(({ copy, confirmed }) => copy && !confirmed).length,
    },
  };
}
