import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import type { ReaderServices } from '../../onenote/open.ts';
import { SortKey } from '../../onenote/window.ts';
import { listOf, optionalText, requiredText } from '../shapes.ts';
import { names, rootOf, rowOptions, sectionId, team, top } from './arguments.ts';
import {
  container,
  dates,
  freshness,
  listed,
  matchedBy,
  paged,
  ListedRow,
  PageList,
  PageRow,
  text,
} from './results.ts';

const flag = z.boolean().nullable();

export const listNotebooks = defineTool({
  name: 'list_notebooks',
  title: 'List notebooks',
  description:
    "Lists the user's notebooks, or a SharePoint site's (siteId) or Microsoft 365 group's (groupId). Other tools need that same siteId or groupId for such a notebook, unless it is mirrored or given as a link.",
  effect: 'read',
  input: z.strictObject({
    url: optionalText.describe('A pasted link, to look up just its notebook.'),
    ...team,
  }),
  output: listOf(
    z.object({
      id: z.string(),
      displayName: z.string(),
      isDefault: flag,
      isShared: flag,
      userRole: text,
      webUrl: text,
      ...dates,
      pagesMirrored: z.boolean().describe('Selected for the mirror.'),
      pagesActive: z.boolean().describe('Kept up to date there, not frozen.'),
    }),
  ).extend({ container, ...freshness }),
  async run(input, { catalog }: ReaderServices) {
    const root = rootOf(input);
    const found = await (input.url ? catalog.linkedNotebook(input.url, root) : catalog.notebooks(root));
    const rows = found.notebooks.map((notebook) => ({
      id: notebook.id,
      displayName: notebook.displayName,
      isDefault: notebook.isDefault,
      isShared: notebook.isShared,
      userRole: notebook.userRole,
      webUrl: notebook.webUrl,
      createdDateTime: notebook.createdDateTime,
      lastModifiedDateTime: notebook.lastModifiedDateTime,
      pagesMirrored: notebook.pagesMirrored,
      pagesActive: notebook.pagesActive,
    }));
    return { container: found.root, ...listed(rows, found.freshness) };
  },
});

export const listRecentNotebooks = defineTool({
  name: 'list_recent_notebooks',
  title: 'List recently opened notebooks',
  description:
    "Lists the notebooks that the user opened lately, including teams' and colleagues'. Rows have no id: pass a webUrl wherever a notebook is asked for.",
  effect: 'read',
  input: z.strictObject({
    includePersonal: z.boolean().default(true).describe("Whether to include the user's own."),
  }),
  output: listOf(
    z.object({ displayName: text, lastAccessedTime: text, sourceService: text, webUrl: text }),
  ).extend(freshness),
  async run({ includePersonal }, { catalog }: ReaderServices) {
    const recent = await catalog.recentNotebooks(includePersonal);
    return listed(recent.notebooks, recent.freshness);
  },
});

export const listSections = defineTool({
  name: 'list_sections',
  title: 'List sections',
  description: 'Lists the sections and section groups in a notebook or section group.',
  effect: 'read',
  input: z.strictObject({
    containerId: requiredText.describe('An id, a OneNote link, or a name or path.'),
    containerType: z
      .enum(['notebook', 'sectionGroup'])
      .optional()
      .describe('Which of the two it is, if you know.'),
    recursive: z.boolean().default(false).describe('Also what the groups hold.'),
    ...team,
  }),
  output: listOf(
    z.object({
      type: z.enum(['section', 'sectionGroup']),
      id: z.string(),
      displayName: z.string(),
      path: z.string(),
    }),
  ).extend({ container, ...freshness }),
  async run({ containerId, containerType, recursive, ...input }, { catalog }: ReaderServices) {
    const types = containerType ? [containerType] : (['notebook', 'sectionGroup'] as const);
    const contents = await catalog.contents(containerId, types, { root: rootOf(input), recursive });
    const rows = contents.children.map((child) => ({
      type: child.type,
      id: child.id,
      displayName: child.displayName,
      path: contents.directory.pathOf(child),
    }));
    return { container: contents.root, ...listed(rows, contents.freshness) };
  },
});

export const listPages = defineTool({
  name: 'list_pages',
  title: 'List pages',
  description:
    "Lists one section's pages. To find a page by its words use search_pages; for the newest anywhere, list_recent_pages.",
  effect: 'read',
  input: z.strictObject({
    sectionId,
    sort: z.enum(['modified', 'order']).default('modified').describe('Newest first, or as in OneNote.'),
    top: top(50),
    ...rowOptions,
    ...team,
  }),
  output: PageList.extend({ items: z.array(ListedRow) }),
  position: SortKey,
  async run(input, { catalog }: ReaderServices, paging) {
    const window = { size: input.top, after: paging.position };
    return paged(
      await catalog.pages(input.sectionId, {
        root: rootOf(input),
        order: input.sort,
        window,
        brief: input.brief,
        preview: input.preview,
      }),
      paging,
    );
  },
});

export const listPagesByName = defineTool({
  name: 'list_pages_by_name',
  title: 'List pages by section name',
  description:
    "Like list_pages, newest first, when you have the notebook's and section's names but not the path. Part of a name will do if it is unique.",
  effect: 'read',
  input: z.strictObject({ ...names, top: top(50), ...team }),
  output: PageList.extend({ matchedBy }),
  position: SortKey,
  async run(input, { catalog }: ReaderServices, paging) {
    const pages = await catalog.pagesByName(input, rootOf(input), {
      size: input.top,
      after: paging.position,
    });
    return { ...paged(pages, paging), matchedBy: pages.matchedBy };
  },
});

export const findPageByName = defineTool({
  name: 'find_page_by_name',
  title: 'Find a page by its title',
  description:
    'Finds the pages with exactly this title in a named section. For part of a title, or an unknown section, use search_pages.',
  effect: 'read',
  input: z.strictObject({ ...names, pageTitle: z.string().max(4000), ...team }),
  output: listOf(PageRow).extend({ matchedBy, ...freshness }),
  async run(input, { catalog }: ReaderServices) {
    const found = await catalog.pagesTitled(input, input.pageTitle, rootOf(input));
    return { ...listed(found.items, found.freshness), matchedBy: found.matchedBy };
  },
});
