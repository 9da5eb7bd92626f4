import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import type { MainServices } from '../../onenote/open.ts';
import { listOf, nextCursor, optionalText, requiredText } from '../shapes.ts';
import { names, pageId, rootOf, sectionId, team } from './arguments.ts';
import { PageRow, text } from './results.ts';
import { body, bodyOf, files, pageOf, recorded, title } from './write-arguments.ts';

const draft = { title, ...body, files };
const brokenLinks = z
  .array(z.object({ pageId: z.string(), path: z.string() }))
  .describe('Up to 20 mirrored pages that link to the old id.');
const ContainerType = z.enum(['notebook', 'sectionGroup', 'section']);

export const createPage = defineTool({
  name: 'create_page',
  title: 'Create a page',
  description:
    "Creates a page in a section, with pictures and files if given. The body need not repeat the title, and may be empty. No app can make a subpage: prefix the parent's title instead.",
  effect: 'add',
  input: z.strictObject({ sectionId, ...draft, ...team }),
  output: PageRow.extend(recorded),
  run: (input, { creator }: MainServices) =>
    creator.page(input.sectionId, rootOf(input), { ...input, body: bodyOf(input) }),
});

export const createPageByName = defineTool({
  name: 'create_page_by_name',
  title: 'Create a page in a section found by name',
  description: 'As create_page, in a section that exists. Prefer it when you have names, not an id.',
  effect: 'add',
  input: z.strictObject({ ...names, ...draft, ...team }),
  output: PageRow.extend(recorded),
  run: (input, { creator }: MainServices) =>
    creator.page(input, rootOf(input), { ...input, body: bodyOf(input) }),
});

export const createContainer = defineTool({
  name: 'create_container',
  title: 'Create a notebook, section group or section',
  description: 'Creates a notebook, section group or section. Only OneNote itself can rename or delete one.',
  effect: 'add',
  input: z.strictObject({
    type: ContainerType,
    name: requiredText,
    parentId: optionalText.describe('The notebook or section group to hold it. Not for a notebook.'),
    ...team,
  }),
  output: z.object({
    type: ContainerType,
    id: z.string(),
    displayName: z.string(),
    path: z.string(),
    ...recorded,
  }),
  run: (input, { containers }: MainServices) =>
    containers.create(input.type, input.name, input.parentId, rootOf(input)),
});

export const movePage = defineTool({
  name: 'move_page',
  title: 'Move or copy a page',
  description:
    "Moves or copies one page to another section, where it gets a new id; for several, use move_pages. The original is deleted only once the copy's text and handwriting match. If the copy takes too long, call again with the same arguments to finish. Not for a site's notebook.",
  effect: 'change',
  input: z.strictObject({
    pageId,
    sectionId,
    keepOriginal: z.boolean().default(false).describe('Only copy it.'),
    toGroupId: optionalText.describe(
      'Only to move between owners: the Microsoft 365 group that has the section, or "me".',
    ),
    ...team,
  }),
  output: PageRow.extend({
    trashId: text.describe('Of the original, if it was deleted.'),
    brokenLinks,
    ...recorded,
  }),
  run({ toGroupId, keepOriginal, ...input }, { mover }: MainServices) {
    const owner = toGroupId ? { groupId: toGroupId } : input;
    const root = toGroupId === 'me' ? 'me' : rootOf(owner);
    return mover.page(pageOf(input), { section: input.sectionId, root, keepOriginal });
  },
});

export const movePages = defineTool({
  name: 'move_pages',
  title: 'Move many pages',
  description:
    'Moves several pages, each to its own section, as safely as move_page and with fewer requests. Each move gets its own changeId or error. While nextCursor is not null, moves remain: call again with it.',
  effect: 'change',
  input: z.strictObject({
    moves: z
      .array(z.strictObject({ pageId: requiredText, sectionId: requiredText }))
      .min(1)
      .max(50)
      .describe('Ids, links or paths.'),
    groupId: team.groupId,
  }),
  position: z.array(z.tuple([z.int(), z.int()])),
  output: listOf(
    z.object({ pageId: z.string(), newPageId: text, changeId: recorded.changeId, error: text, brokenLinks }),
  ).extend({ nextCursor }),
  async run({ moves, ...owner }, { bulkMover }: MainServices, { position, cursorAt }) {
    const { items, remaining, note } = await bulkMover.pages(moves, rootOf(owner), position);
    return {
      count: items.length,
      items,
      nextCursor: cursorAt(remaining.length > 0 ? remaining : null),
      note,
    };
  },
});

export const deletePage = defineTool({
  name: 'delete_page',
  title: 'Delete a page',
  description:
    "Deletes a page from OneNote, after putting it with its handwriting and attachments in this server's trash for 30 days. undo_change restores it.",
  effect: 'change',
  input: z.strictObject({
    pageId,
    expectedTitle: z
      .string()
      .max(8000)
      .describe("The page's whole title, as a guard against the wrong page."),
    ...team,
  }),
  output: z.object({ trashId: z.string(), pageId: z.string(), title: z.string(), ...recorded }),
  run: (input, { remover }: MainServices) => remover.page(pageOf(input), input.expectedTitle),
});
