import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import { RootSchema } from '../../model/root-schema.ts';
import type { MainServices } from '../../onenote/open.ts';
import { listOf, nextCursor, requiredText } from '../shapes.ts';
import { rootOf, team } from './arguments.ts';
import { freshness, listed, text } from './results.ts';

const PageText = z.object({
  id: z.string(),
  title: z.string(),
  path: z.string(),
  content: z.string(),
  contentTruncated: z.boolean().describe('The next reply begins with the rest of this page.'),
  handwriting: text.describe("The transcript, else OneNote's own reading, under a line that says which."),
});

export const getPages = defineTool({
  name: 'get_pages',
  title: 'Read several pages',
  description:
    'Reads the text of several pages in one call, such as the best hits of a search. No images. Follow nextCursor until it is null.',
  effect: 'read',
  input: z.strictObject({
    pageIds: z.array(requiredText).min(1).max(25).describe('Ids, links or paths.'),
    format: z.enum(['markdown', 'text', 'html']).default('markdown'),
    ...team,
  }),
  output: listOf(z.union([PageText, z.object({ id: z.string(), error: z.string() })])).extend({
    nextCursor,
    ...freshness,
  }),
  position: z.object({
    index: z.int(),
    begun: z
      .object({ root: RootSchema, pageId: z.string(), hash: z.string(), character: z.int() })
      .optional(),
  }),
  async run({ pageIds, format, ...input }, { batchReader }: MainServices, paging) {
    const pages = await batchReader.read(pageIds, { root: rootOf(input), format, from: paging.position });
    return { ...listed(pages.items, pages.freshness), nextCursor: paging.cursorAt(pages.next) };
  },
});
