import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import type { Scope } from '../../onenote/query/scope-resolver.ts';
import type { ReaderServices } from '../../onenote/open.ts';
import { SortKey } from '../../onenote/window.ts';
import { listOf, optionalText } from '../shapes.ts';
import { QUERY_HELP, rootOf, since, team, top } from './arguments.ts';
import { acrossAccount, answered, Hit, PageRow } from './results.ts';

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
    "Searches all notebooks at once: titles, text, tags, links, attachment names, text in pictures and transcripts of handwriting. Start here to find anything. Returns the best pages first, with snippets. Before concluding that something does not exist, read the result's coverage and note.",
  effect: 'read',
  input: z.strictObject({
    query: z.string().trim().min(1).max(500).describe(QUERY_HELP),
    tag: optionalText.describe(
      'Only pages with this tag, such as important or question. With the query *, all of them.',
    ),
    top: top(10),
    ...Scoped.shape,
  }),
  output: listOf(Hit).extend(acrossAccount),
  position: SortKey,
  async run(input, { questions }: ReaderServices, paging) {
    const window = { size: input.top, after: paging.position };
    return answered(
      await questions.search(input.query, { ...scopeOf(input), tag: input.tag }, window),
      paging,
    );
  },
});

export const listRecentPages = defineTool({
  name: 'list_recent_pages',
  title: 'List recently changed pages',
  description:
    'Lists pages across all notebooks, or in one, the most recently changed first. Use it for "what changed?" or "what was I working on?".',
  effect: 'read',
  input: z.strictObject({
    untranscribed: z
      .boolean()
      .default(false)
      .describe('Only pages whose handwriting has no current transcript.'),
    top: top(20),
    ...Scoped.shape,
  }),
  output: listOf(PageRow).extend(acrossAccount),
  position: SortKey,
  async run(input, { questions }: ReaderServices, paging) {
    const filter = { ...scopeOf(input), untranscribed: input.untranscribed };
    return answered(await questions.recent(filter, { size: input.top, after: paging.position }), paging);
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
  async run(input, { questions }: ReaderServices, paging) {
    const window = { size: input.top, after: paging.position };
    return answered(await questions.todos({ ...scopeOf(input), state: input.state }, window), paging);
  },
});
