import { foldCase, matchName } from '../../model/names.ts';
import { titleOf, type LocatedPage, type Place } from '../../model/places.ts';

export const hasTitle = (page: { title: string }, title: string): boolean =>
  foldCase(titleOf(page)) === foldCase(titleOf({ title }));

/** The one page with that whole title. None lists the titles that exist; several list their ids. */
export function pageTitled(title: string, pages: LocatedPage[], place: Place): LocatedPage {
  return matchName(titleOf({ title }), pages, {
    kind: 'page',
    within: `"${place.path}"`,
    exactOnly: true,
    nameOf: ({ page }) => titleOf(page),
    labelOf: ({ page }) => `${page.id} (last changed ${page.lastModifiedDateTime})`,
  }).match;
}

/** Every page with that whole title. None is a failure that lists the titles that exist. */
export function pagesTitled(title: string, pages: LocatedPage[], place: Place): LocatedPage[] {
  const titled = pages.filter(({ page }) => hasTitle(page, title));
  return titled.length > 0 ? titled : [pageTitled(title, pages, place)];
}
