import { z } from 'zod';
import { Failure } from '../../core/failure.ts';
import { defineTool, type Tool } from '../../mcp/tool.ts';
import type { ReaderServices } from '../../onenote/open.ts';
import { HitPosition } from '../../onenote/query/hit-window.ts';
import { SortKey } from '../../onenote/window.ts';
import { listOf, optionalText } from '../shapes.ts';
import { pageId, QUERY_HELP, rootOf, sectionId, since, team, top } from './arguments.ts';
import { listNotebooks, listRecentNotebooks } from './catalog.ts';
import {
  acrossAccount,
  answered,
  container,
  dates,
  freshness,
  Hit,
  listed,
  paged,
  PageList,
  PageRow,
  text,
  totalWhole,
  Transcript,
} from './results.ts';

const paging = { pageSize: top(20) };
const notebookId = optionalText.describe('An id, a OneNote link or a name.');
const Format = z.enum(['text', 'html']);
const MOST_CHARACTERS = { text: 50_000, html: 100_000 };

const listSections = defineTool({
  name: 'list_sections',
  title: 'List sections',
  description: 'Lists the sections of one notebook at every depth or, without notebookId, of all notebooks.',
  effect: 'read',
  input: z.strictObject({ notebookId, ...team }),
  output: listOf(
    z.object({
      id: z.string(),
      displayName: z.string(),
      isDefault: z.boolean().nullable(),
      notebookId: z.string(),
      notebookName: text,
      sectionGroupId: text,
      sectionGroupName: text,
      webUrl: text,
      ...dates,
    }),
  ).extend({ container, notebookId: text, ...freshness }),
  async run(input, { catalog }: ReaderServices) {
    const {
      root,
      directory,
      sections,
      freshness: fresh,
    } = await catalog.allSections(input.notebookId, rootOf(input));
    const rows = sections.map((section) => ({
      id: section.id,
      displayName: section.displayName,
      isDefault: section.isDefault,
      notebookId: section.notebookId,
      notebookName: directory.get(section.notebookId)?.displayName ?? null,
      sectionGroupId: section.parentGroupId,
      sectionGroupName: directory.get(section.parentGroupId ?? '')?.displayName ?? null,
      webUrl: section.webUrl,
      createdDateTime: section.createdDateTime,
      lastModifiedDateTime: section.lastModifiedDateTime,
    }));
    return { container: root, notebookId: input.notebookId ?? null, ...listed(rows, fresh) };
  },
});

const listSectionGroups = defineTool({
  name: 'list_section_groups',
  title: 'List section groups',
  description: 'Lists the section groups directly inside a notebook or inside another group.',
  effect: 'read',
  input: z.strictObject({
    notebookId,
    sectionGroupId: optionalText.describe('An id or a path, in place of notebookId.'),
    ...team,
  }),
  output: listOf(
    z.object({
      id: z.string(),
      displayName: z.string(),
      notebookId: z.string(),
      parentSectionGroupId: text,
      ...dates,
    }),
  ).extend({ container, ...freshness }),
  async run(input, { catalog }: ReaderServices) {
    const parent = input.sectionGroupId ?? input.notebookId;
    if (!parent) throw new Failure('bad_input', 'No parent was given.', 'Pass notebookId or sectionGroupId.');
    const type = input.sectionGroupId ? 'sectionGroup' : 'notebook';
    const contents = await catalog.contents(parent, [type], { root: rootOf(input), recursive: false });
    const rows = contents.children
      .filter((child) => child.type === 'sectionGroup')
      .map((group) => ({
        id: group.id,
        displayName: group.displayName,
        notebookId: group.notebookId,
        parentSectionGroupId: group.parentGroupId,
        createdDateTime: group.createdDateTime,
        lastModifiedDateTime: group.lastModifiedDateTime,
      }));
    return { container: contents.root, ...listed(rows, contents.freshness) };
  },
});

const listPages = defineTool({
  name: 'list_pages',
  title: 'List pages',
  description: "Lists one section's pages, the most recently changed first.",
  effect: 'read',
  input: z.strictObject({ sectionId, ...paging, ...team }),
  output: PageList.extend({ container, sectionId: z.string() }),
  position: SortKey,
  async run(input, { catalog }: ReaderServices, cursors) {
    const window = { size: input.pageSize, after: cursors.position };
    const pages = await catalog.pages(input.sectionId, { root: rootOf(input), order: 'modified', window });
    return { container: pages.root, sectionId: input.sectionId, ...paged(pages, cursors) };
  },
});

const searchPages = defineTool({
  name: 'search_pages',
  title: 'Search pages',
  description:
    "Searches the titles and contents of all notebooks at once, and returns the best pages first, with snippets. Start here to find anything. A partial hit lacks its missingWords. Before concluding that something does not exist, read the result's coverage and note.",
  effect: 'read',
  input: z.strictObject({
    query: z.string().min(1).max(200).describe(QUERY_HELP),
    ...paging,
  }),
  output: listOf(Hit).extend({ query: z.string(), totalWhole, ...acrossAccount }),
  position: HitPosition,
  async run({ query, pageSize }, { queries }: ReaderServices, cursors) {
    const found = await queries.search(query, {}, { size: pageSize, after: cursors.position });
    return { query, ...answered(found, cursors), totalWhole: found.totalWhole };
  },
});

const listRecentPages = defineTool({
  name: 'list_recent_pages',
  title: 'List recently changed pages',
  description: 'Lists pages across all notebooks, the most recently changed first.',
  effect: 'read',
  input: z.strictObject({ since, ...paging }),
  output: listOf(PageRow).extend({ since: text, ...acrossAccount }),
  position: SortKey,
  async run(input, { queries }: ReaderServices, cursors) {
    const recent = await queries.recent(
      { since: input.since?.time },
      { size: input.pageSize, after: cursors.position },
    );
    return { since: input.since?.text ?? null, ...answered(recent, cursors) };
  },
});

const getPage = defineTool({
  name: 'get_page',
  title: 'Read a page',
  description:
    'Reads one page as plain text or HTML. Pictures, files and handwriting appear as short markers.',
  effect: 'read',
  priority: true,
  input: z.strictObject({ pageId, format: Format.default('text'), ...team }),
  output: PageRow.extend({
    format: Format,
    content: z.string(),
    resourceCount: z.int(),
    contentTruncated: z.boolean(),
    transcript: Transcript,
    recognised: z
      .object({ text: z.string(), note: z.string() })
      .nullable()
      .describe("OneNote's own reading of the handwriting."),
    ...freshness,
  }),
  async run({ format, ...input }, { pageReader }: ReaderServices) {
    const options = { root: rootOf(input), format, characters: MOST_CHARACTERS[format] };
    const { row, freshness: fresh, ...start } = await pageReader.start(input.pageId, options);
    return { ...row, format, ...start, ...fresh };
  },
});

const getPagePreview = defineTool({
  name: 'get_page_preview',
  title: 'Preview a page',
  description: "Gives a page's first 300 characters. It costs as much as reading the whole page.",
  effect: 'read',
  priority: true,
  input: z.strictObject({ pageId, ...team }),
  output: z.object({ pageId: z.string(), previewText: text, hasPreviewImage: z.boolean(), ...freshness }),
  async run(input, { pageReader }: ReaderServices) {
    const { freshness: fresh, ...preview } = await pageReader.preview(input.pageId, rootOf(input));
    return { pageId: input.pageId, ...preview, ...fresh };
  },
});

export const readerTools: Tool<ReaderServices>[] = [
  listNotebooks,
  listRecentNotebooks,
  listSections,
  listSectionGroups,
  listPages,
  searchPages,
  listRecentPages,
  getPage,
  getPagePreview,
].map((tool) => ({ ...tool, name: `onenote__${tool.name}` }));
