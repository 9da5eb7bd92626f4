import type { SearchScope } from '../../mirror/index.ts';
import { foldCase } from '../../model/names.ts';
import type { LocatedPage } from '../../model/places.ts';
import type { PageLink } from '../../page/digest.ts';
import { hasTitle } from '../lookup/titles.ts';

export interface LinkTarget extends LocatedPage {
  /** Whether any known page has this GUID. */
  isGuidKnown(guid: string): boolean;
}

/** The pages in `scope` with a link that leads to `target`. */
export function pagesLinkingTo(scope: SearchScope, target: LinkTarget): Set<string> {
  const linking = scope.index.lists
    .pageLinks()
    .filter(
      ({ pageId, links }) =>
        scope.pages.get(pageId)?.searchable &&
        links.some((link) => leadsTo(link, target, () => scope.locate(pageId))),
    );
  return new Set(linking.map(({ pageId }) => pageId));
}

/** As when a link is pasted, its GUID counts first, and its names if no page has that GUID. */
export function leadsTo(link: PageLink, target: LinkTarget, source: () => LocatedPage): boolean {
  if (link.pageGuid && link.pageGuid === target.page.linkGuid) return true;
  if (!link.pageTitle || !hasTitle(target.page, link.pageTitle)) return false;
  return isInSectionOf(link, target, source()) && !(link.pageGuid && target.isGuidKnown(link.pageGuid));
}

/** A link leaves out the section or notebook that it shares with the page that it is on. */
function isInSectionOf(link: PageLink, { section, notebookName }: LocatedPage, source: LocatedPage): boolean {
  if (link.sectionGuid && section.linkGuid) return link.sectionGuid === section.linkGuid;
  if (!link.sectionName) return source.section.id === section.id;
  const isInNotebook = link.notebookName
    ? foldCase(link.notebookName) === foldCase(notebookName ?? '')
    : source.section.notebookId === section.notebookId;
  return isInNotebook && foldCase(link.sectionName) === foldCase(section.displayName);
}
