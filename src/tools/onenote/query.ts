import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import { HitPosition } from '../../onenote/query/hit-window.ts';
import type { Scope } from '../../onenote/query/scope-resolver.ts';
import type { ReaderServices } from '../../onenote/open.ts';
import { SortKey } from '../../onenote/window.ts';
import { listOf, optionalText } from '../shapes.ts';
import { brief, dateRanges, endOf, QUERY_HELP, rootOf, rowOptions, since, team, top } from './arguments.ts';
import { acrossAccount, answered, ListedRow, ShapedHit, totalWhole } from './results.ts';

const Scoped = z.strictObject({
  notebookId: optionalText.describe('Only this notebook or section group: an id, link or path.'),
  sectionId: optionalText.describe('Only this section: an id, link or path.'),
  since,
  ...team,
});

const scopeOf = (input: z.output<typeof Scoped>): Scope => ({
  root: rootOf(input),
  notebook: input.notebookId,
  section: input.sectionId,
  since: input.since?.time,
});

export const searchPages = defineTool({
  name: 'search_pages',
  title: 'Search pages',
  description:
    "Searches all notebooks at once: titles, text, section names, tags, links, attached files, pictures' text and handwriting that has been read. Start here to find anything. It matches words, not meaning, so always send alternatives too. Returns the best pages first, with snippets; get_pages reads them. A partial hit lacks its missingWords. Before concluding that something does not exist, read coverage and note.",
  effect: 'read',
  input: z.strictObject({
    query: z.string().trim().min(1).max(500).describe(QUERY_HELP),
    alternatives: z
      .array(z.string().max(500))
      .max(5)
      .optional()
      .describe(
        'Other phrasings, ranked together with query: synonyms, the words that the note itself would use, its language.',
      ),
    exact: z.boolean().optional().describe('Every word must occur as typed.'),
    titleOnly: z.boolean().optional(),
    tag: optionalText.describe(
      'Only pages with this tag, such as important or question. With the query *, all of them.',
    ),
    linksTo: optionalText.describe('Only pages that link to this page. The query may be *.'),
    sort: z
      .enum(['relevance', 'modified'])
      .default('relevance')
      .describe('modified: newest first, partial hits too, so quote what must occur.'),
    top: top(10),
    brief,
    ...Scoped.shape,
    ...dateRanges,
  }),
  output: listOf(ShapedHit).extend({ totalWhole, ...acrossAccount }),
  position: HitPosition,
  async run(input, { queries }: ReaderServices, paging) {
    const filter = {
      ...input,
      ...scopeOf(input),
      since: input.since?.time,
      until: endOf(input.until),
      createdSince: input.createdSince?.time,
      createdUntil: endOf(input.createdUntil),
    };
    const found = await queries.search(input.query, filter, { size: input.top, after: paging.position });
    return { ...answered(found, paging), totalWhole: found.totalWhole };
  },
});

export const listRecentPages = defineTool({
  name: 'list_recent_pages',
  title: 'List recently changed pages',
  description:
    'Lists pages across all notebooks, or in one, the most recently changed first. Use it for "what was I working on?"; list_changes shows how they changed.',
  effect: 'read',
  input: z.strictObject({
    untranscribed: z
      .boolean()
      .default(false)
      .describe('Only pages whose handwriting has no current transcript.'),
    top: top(20),
    ...rowOptions,
    ...Scoped.shape,
  }),
  output: listOf(ListedRow).extend(acrossAccount),
  position: SortKey,
  async run(input, { queries }: ReaderServices, paging) {
    const filter = {
      ...scopeOf(input),
      untranscribed: input.untranscribed,
      brief: input.brief,
      preview: input.preview,
    };
    return answered(await queries.recent(filter, { size: input.top, after: paging.position }), paging);
  },
});

export const listTodos = defineTool({
  name: 'list_todos',
  title: 'List to-dos',
  description:
    'Lists to-dos (check boxes) across all notebooks, starting with the most recently changed page. To tick one, pass its pageId and text to set_todo.',
  effect: 'read',
  input: z.strictObject({
    state: z.enum(['open', 'done', 'all']).default('open'),
    query: z
      .string()
      .trim()
      .max(500)
      .optional()
      .describe("Words that must all be in the to-do, its heading, its parent or its page's path."),
    top: top(100),
    ...Scoped.shape,
  }),
  output: listOf(
    z.object({
      text: z.string(),
      done: z.boolean(),
      tags: z.array(z.string()),
      heading: z.string().nullable().describe('The heading above it.'),
      parent: z.string().nullable().describe('The list item or table row that it is in.'),
      pageId: z.string(),
      pageTitle: z.string(),
      path: z.string().describe("The page's whole path."),
    }),
  ).extend(acrossAccount),
  position: SortKey,
  async run(input, { queries }: ReaderServices, paging) {
    const window = { size: input.top, after: paging.position };
    return answered(
      await queries.todos({ ...scopeOf(input), state: input.state, query: input.query }, window),
      paging,
    );
  },
});
