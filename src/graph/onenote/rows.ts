import { unescape } from 'node:querystring';
import { z } from 'zod';
import {
  GUID,
  type Notebook,
  type Page,
  type PageWithParents,
  type Root,
  type Section,
  type SectionGroup,
} from '../../model/model.ts';

/** Only the id is sure to come. A field that is absent, or of another type, is null. */
export const orNull = <T>(schema: z.ZodType<T>): z.ZodType<T | null> => schema.nullable().catch(null);

export const text = orNull(z.string());
export const flag = orNull(z.boolean());
export const href = orNull(z.object({ href: text }).transform((link) => link.href));
export const Links = z
  .object({ oneNoteWebUrl: href, oneNoteClientUrl: href })
  .catch({ oneNoteWebUrl: null, oneNoteClientUrl: null });

const common = { id: z.string(), links: Links, createdDateTime: text, lastModifiedDateTime: text };

export const ContainerRow = z.object({
  ...common,
  displayName: text,
  self: text,
  isDefault: flag,
  isShared: flag,
  userRole: text,
  // getNotebookFromWebUrl answers with the names of an older API.
  name: text,
  createdTime: text,
  lastModifiedTime: text,
});
export type ContainerRow = z.infer<typeof ContainerRow>;

const Parent = orNull(z.object({ id: text, displayName: text }));

export const PageRow = z.object({
  ...common,
  title: text,
  level: orNull(z.number()),
  order: orNull(z.number()),
  parentSection: Parent,
  parentNotebook: Parent,
});
type PageRow = z.infer<typeof PageRow>;

export interface Place {
  root: Root;
  notebookId: string;
  parentGroupId: string | null;
}

const containerOf = (row: ContainerRow, root: Root) => ({
  root,
  id: row.id,
  displayName: row.displayName ?? row.name ?? '',
  createdDateTime: row.createdDateTime ?? row.createdTime,
  lastModifiedDateTime: row.lastModifiedDateTime ?? row.lastModifiedTime,
});

export const toNotebook = (row: ContainerRow, root: Root): Notebook => ({
  ...containerOf(row, root),
  isDefault: row.isDefault,
  isShared: row.isShared,
  userRole: row.userRole,
  webUrl: row.links.oneNoteWebUrl,
  clientUrl: row.links.oneNoteClientUrl,
});

export const toGroup = (row: ContainerRow, place: Place): SectionGroup => ({
  ...containerOf(row, place.root),
  ...place,
});

export const toSection = (row: ContainerRow, place: Place): Section => ({
  ...toGroup(row, place),
  isDefault: row.isDefault,
  webUrl: row.links.oneNoteWebUrl,
  linkGuid: guidIn(row.links.oneNoteClientUrl, SECTION_ID) ?? guidIn(row.links.oneNoteWebUrl, SECTION_TARGET),
});

export const toPage = (row: PageRow): Page => ({
  id: row.id,
  title: row.title ?? '',
  level: row.level,
  order: row.order,
  webUrl: row.links.oneNoteWebUrl,
  linkGuid: guidIn(row.links.oneNoteClientUrl, PAGE_ID) ?? guidIn(row.links.oneNoteWebUrl, PAGE_TARGET),
  createdDateTime: row.createdDateTime,
  lastModifiedDateTime: row.lastModifiedDateTime,
});

export const toPageWithParents = (row: PageRow): PageWithParents => ({
  ...toPage(row),
  sectionId: row.parentSection?.id ?? null,
  sectionName: row.parentSection?.displayName ?? null,
  notebookId: row.parentNotebook?.id ?? null,
  notebookName: row.parentNotebook?.displayName ?? null,
});

const guidAfter = (lead: string) => new RegExp(`${lead}\\{?(${GUID})`, 'is');
// The last one counts, since a title comes first and can hold anything.
const SECTION_ID = guidAfter('^.*[#&]section-id=');
const PAGE_ID = guidAfter('^.*[#&]page-id=');
const SECTION_TARGET = guidAfter('\\.one\\|');
const PAGE_TARGET = guidAfter('\\.one\\|.*/.*\\|');

function guidIn(link: string | null, pattern: RegExp): string | null {
  return pattern.exec(unescape(link ?? ''))?.[1]?.toLowerCase() ?? null;
}
