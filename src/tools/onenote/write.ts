import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import type { MainServices } from '../../onenote/open.ts';
import { requiredText } from '../shapes.ts';
import { names, pageId, rootOf, team } from './arguments.ts';
import { PageRow } from './results.ts';
import { body, bodyOf, pageOf, recorded, title } from './write-arguments.ts';

const Appended = PageRow.extend({
  placement: z.string().describe('Where on the page it went.'),
  ...recorded,
});
const Action = z.enum(['replace', 'insert_before', 'insert_after', 'remove']);
const occurrence = z.int().min(1).optional().describe('Which match, if there are several.');
const changed = {
  pageId: z.string(),
  pageTitle: z.string(),
  changed: z.boolean().describe('False if the page was already so.'),
  ...recorded,
};

export const appendToPage = defineTool({
  name: 'append_to_page',
  title: 'Append to a page',
  description:
    "Adds content at the end of a page's main text, below any handwriting in the way, and says where it went. To add in the middle, use edit_page. A page of only printouts takes no text: use create_page.",
  effect: 'add',
  input: z.strictObject({ pageId, ...body, ...team }),
  output: Appended,
  run: (input, { editor }: MainServices) => editor.append(pageOf(input), bodyOf(input)),
});

export const appendToPageByName = defineTool({
  name: 'append_to_page_by_name',
  title: 'Append to a page found by name',
  description:
    'As append_to_page, for the page with that whole title. Prefer it when you have names, not an id.',
  effect: 'add',
  input: z.strictObject({ ...names, pageTitle: requiredText, ...body, ...team }),
  output: Appended,
  run: (input, { editor }: MainServices) =>
    editor.append({ page: input, root: rootOf(input) }, bodyOf(input)),
});

export const updatePageTitle = defineTool({
  name: 'update_page_title',
  title: 'Rename a page',
  description: "Changes a page's title and nothing else.",
  effect: 'change',
  input: z.strictObject({ pageId, newTitle: title, ...team }),
  output: PageRow.extend(recorded),
  run: (input, { editor }: MainServices) => editor.retitle(pageOf(input), input.newTitle),
});

export const editPage = defineTool({
  name: 'edit_page',
  title: 'Edit text on a page',
  description:
    'Changes typed text, also in table cells, and keeps the rest as it is. replace swaps only the words found; the other actions work on the whole paragraph or list item that holds them. All edits are made, or none. Returns each block before and after.',
  effect: 'change',
  input: z.strictObject({
    pageId,
    edits: z
      .array(
        z.strictObject({
          action: Action,
          find: z
            .string()
            .min(1)
            .max(8000)
            .describe(
              'Text that is in exactly one block now, as a reader sees it, or a whole row: "| a | b |".',
            ),
          markdown: z.string().optional().describe('The new text. Not for remove.'),
          occurrence,
        }),
      )
      .min(1)
      .max(100),
    ...team,
  }),
  output: z.object({
    edits: z.array(z.object({ action: Action, before: z.string(), after: z.string() })),
    ...changed,
  }),
  async run(input, { editor }: MainServices) {
    const { blocks, ...result } = await editor.edit(pageOf(input), input.edits);
    return { edits: blocks, ...result };
  },
});

export const setTodo = defineTool({
  name: 'set_todo',
  title: 'Tick or clear a to-do',
  description: 'Ticks or clears one check box on a page. list_todos gives the pageId and text.',
  effect: 'change',
  input: z.strictObject({
    pageId,
    text: requiredText.describe("The to-do's text, or a part that no other has."),
    done: z.boolean(),
    occurrence,
    ...team,
  }),
  output: z.object({ text: z.string(), done: z.boolean(), tags: z.array(z.string()), ...changed }),
  run: (input, { editor }: MainServices) => editor.setTodo(pageOf(input), input),
});
