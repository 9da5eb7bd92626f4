import { isoSeconds } from '../core/clock.ts';
import type { Directory } from './directory.ts';
import { stampOf, type Address, type Page, type PageWithParents, type Root, type Section } from './model.ts';

/** A section, and what is known of where it lies. */
export interface Place {
  section: Section;
  notebookName: string | null;
  path: string;
}

export interface LocatedPage extends Place {
  page: Page;
  /** Its stamp, or the later time at which it was seen to change. */
  modifiedAt: number;
}

export type PageRow = Omit<PageWithParents, 'linkGuid'>;

export function placeIn(directory: Directory, section: Section): Place {
  return {
    section,
    notebookName: directory.get(section.notebookId)?.displayName ?? null,
    path: directory.pathOf({ ...section, type: 'section' }),
  };
}

/** For a section that is in none of the known trees. What is unknown is empty. */
export function placeOutsideTree(root: Root, parents: Partial<PageWithParents>): Place {
  const section: Section = {
    root,
    id: parents.sectionId ?? '',
    displayName: parents.sectionName ?? '',
    notebookId: parents.notebookId ?? '',
    parentGroupId: null,
    isDefault: null,
    webUrl: null,
    linkGuid: null,
    createdDateTime: null,
    lastModifiedDateTime: null,
  };
  const notebookName = parents.notebookName ?? null;
  return { section, notebookName, path: [notebookName, section.displayName].filter(Boolean).join('/') };
}

export const locate = (place: Place, page: Page, modifiedAt = stampOf(page)): LocatedPage => ({
  ...place,
  page,
  modifiedAt,
});

export const addressOf = ({ section, page }: LocatedPage): Address => ({ root: section.root, id: page.id });

/** Graph leaves U+FFFC where a title held a line break or an object. */
export const titleOf = (page: Pick<Page, 'title'>): string => page.title.replace(/\s*\uFFFC\s*/g, ' ').trim();

export function rowOf({ page, section, notebookName, modifiedAt }: LocatedPage): PageRow {
  return {
    id: page.id,
    title: titleOf(page),
    sectionId: section.id || null,
    sectionName: section.displayName || null,
    notebookId: section.notebookId || null,
    notebookName,
    level: page.level,
    order: page.order,
    webUrl: page.webUrl,
    createdDateTime: page.createdDateTime,
    lastModifiedDateTime: modifiedAt > stampOf(page) ? isoSeconds(modifiedAt) : page.lastModifiedDateTime,
  };
}
