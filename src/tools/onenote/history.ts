import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import type { MainServices } from '../../onenote/open.ts';
import { listOf, nextCursor, note, optionalText, requiredText } from '../shapes.ts';
import { since, top } from './arguments.ts';
import { freshness, listed, PageRow, text } from './results.ts';
import { recorded } from './write-arguments.ts';

const lines = z.array(z.string());

const ChangeRow = z.object({
  changeId: z.string(),
  at: z.string(),
  kind: z.enum(['created', 'edited', 'renamed', 'moved', 'deleted']),
  by: z.enum(['server', 'onenote']),
  pageId: text.describe('After a move, the new id. Null for a notebook, section group or section.'),
  title: z.string(),
  path: text,
  added: lines.describe('Lines of Markdown; for a rename, the new title.'),
  removed: lines,
  undoable: z.boolean(),
  note,
});

export const listChanges = defineTool({
  name: 'list_changes',
  title: 'List what changed',
  description:
    'Shows how and when pages changed in the last 30 days: the lines added and removed, newest first, by this server or in OneNote. Use it for "what is new?", "when did this change?" and to find a changeId. For anything older, search and compare the dates of pages.',
  effect: 'read',
  input: z.strictObject({
    since: since.describe('A date (UTC) or ISO time with zone.'),
    pageId: optionalText,
    notebookId: optionalText,
    top: top(20),
  }),
  position: z.number(),
  output: listOf(ChangeRow).extend({ nextCursor, ...freshness }),
  async run(input, { changes }: Pick<MainServices, 'changes'>, { position, cursorAt }) {
    const query = { since: input.since?.time, page: input.pageId, notebook: input.notebookId };
    const found = await changes.list({ ...query, top: input.top, after: position });
    return { ...listed(found.items, found.freshness), nextCursor: cursorAt(found.next) };
  },
});

export const undoChange = defineTool({
  name: 'undo_change',
  title: 'Undo a change',
  description:
    'Takes back a write of this server to a page: an edit, create, rename, move, delete or undo. Keeps what was typed since, and refuses if that would be lost.',
  effect: 'change',
  input: z.strictObject({ changeId: requiredText.describe("From the write's result, or list_changes.") }),
  output: PageRow.extend(recorded),
  run: ({ changeId }, { undo }: MainServices) => undo.change(changeId),
});
