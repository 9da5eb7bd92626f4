import type { Resource } from './literal.ts';

/** Whose OneNote: the user's, a site's or a group's. */
export interface Root {
  type: 'user' | 'site' | 'group';
  id: string;
  /** How paths name it: `site:Design`, `group:Sales`, or nothing for the user's own. */
  label: string;
  /** The folder that holds its notebooks. */
  libraryUrl: string;
  notebooks: Notebook[];
}

/** An earlier value that Graph goes on reporting for a while. */
export interface Stale {
  value: string;
  until: number;
}

interface Entity {
  id: string;
  /** Both in milliseconds, of whole seconds. */
  created: number;
  modified: number;
}

interface Folder extends Entity {
  name: string;
  sections: Section[];
  groups: SectionGroup[];
}

export interface Notebook extends Folder {
  type: 'notebook';
  root: Root;
  /** A Reader's writes are refused. */
  userRole: 'Owner' | 'Contributor' | 'Reader';
}

export interface SectionGroup extends Folder {
  type: 'sectionGroup';
  parent: Parent;
}

export interface Section extends Entity {
  type: 'section';
  name: string;
  parent: Parent;
  /** The `section-id` of links, which is not the Graph id. */
  linkGuid: string;
  pages: Page[];
  encrypted?: boolean;
  /** Refuses new pages with 507. */
  full?: boolean;
  /** Lists no pages, though each still answers by its id. */
  listsAsEmpty?: boolean;
  staleName?: Stale;
  /** When Graph last took a write to it or to one of its pages. */
  writtenAt?: number;
  /** Deleted pages that listings may still show. */
  ghosts: { page: Page; until: number }[];
}

export interface Page extends Entity {
  type: 'page';
  title: string;
  parent: Section;
  /** The `page-id` of links, which is not the Graph id. */
  linkGuid: string;
  level: number;
  /** In Graph's form, with element ids. */
  html(): string;
  inkml: string | null;
  recognisedWords?: string;
  /** When it was last edited, even if its stamp did not move. */
  edited?: number;
  /** By resource id. */
  resources: Map<string, Resource>;
  /** Listings omit the page until then; `Infinity` hides it for good. */
  unlistedUntil?: number;
  /** Until then the page answers 404. */
  unservedUntil?: number;
  /** Until then the page's own address gives an empty title. */
  untitledUntil?: number;
  staleTitle?: Stale;
  staleHtml?: Stale;
}

export type Parent = Notebook | SectionGroup;
export type Item = Parent | Section | Page;

export const reported = (current: string, stale: Stale | undefined, now: number): string =>
  stale && now < stale.until ? stale.value : current;

export const notebookOf = (item: Item): Notebook =>
  item.type === 'notebook' ? item : notebookOf(item.parent);

export const rootOf = (item: Item): Root => notebookOf(item).root;

export const sectionsUnder = (parent: Parent): Section[] => [
  ...parent.sections,
  ...parent.groups.flatMap(sectionsUnder),
];

export const groupsUnder = (parent: Parent): SectionGroup[] =>
  parent.groups.flatMap((group) => [group, ...groupsUnder(group)]);

/** The names from the notebook down to `item`. */
export function namesOf(item: Item): string[] {
  if (item.type === 'notebook') return [item.name];
  return [...namesOf(item.parent), item.type === 'page' ? item.title : item.name];
}

/** The path that an account's methods take, such as `Work/Meetings/Kickoff`. */
export function pathOf(item: Item): string {
  const { label } = rootOf(item);
  return [...(label ? [label] : []), ...namesOf(item)].join('/');
}
