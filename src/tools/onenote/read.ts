import { z } from 'zod';
import { boxAt } from '../../core/box.ts';
import { limits } from '../../core/limits.ts';
import { DocumentPosition } from '../../documents/excerpt/request.ts';
import { defineTool } from '../../mcp/tool.ts';
import { RootSchema } from '../../model/root-schema.ts';
import type { MainServices } from '../../onenote/open.ts';
import { continuation, documentArguments, documentResult } from '../documents.ts';
import { nextCursor, note, requiredText } from '../shapes.ts';
import { pageId, rootOf, team } from './arguments.ts';
import { freshness, PageRow, text, Transcript } from './results.ts';

const Format = z.enum(['markdown', 'text', 'html']);
const Resource = z.object({ id: z.string(), kind: z.enum(['image', 'file']), name: text, mimeType: text });
const Tile = z.object({
  index: z.int(),
  left: z.number(),
  top: z.number(),
  width: z.number(),
  height: z.number(),
});

const PageCursor = z.object({ root: RootSchema, pageId: z.string(), hash: z.string() });

export const getPageContent = defineTool({
  name: 'get_page_content',
  title: 'Read a page',
  description:
    'Reads one page: its text, then images of any handwriting, drawn over the words or slide that it circles or crosses out. A long page comes in parts; follow nextCursor until it is null. Pictures and files are listed in resources, for get_attachment.',
  effect: 'read',
  priority: true,
  showsPictures: true,
  input: z.strictObject({
    pageId,
    format: Format.default('markdown'),
    images: z.boolean().optional().describe('false: only text and transcript.'),
    fresh: z.boolean().optional().describe('true: read it live, not from the mirror.'),
    ...team,
  }),
  output: PageRow.extend({
    format: Format,
    content: z.string(),
    contentTruncated: z.boolean(),
    nextCursor,
    resources: z.array(Resource),
    pictureText: text.describe("OneNote's reading of the page's pictures, where content lacks it."),
    ink: z
      .object({
        version: z.string(),
        strokes: z.int(),
        tileCount: z.int(),
        tiles: z.array(Tile).describe("This reply's images, in page pixels."),
        recognisedWords: z.array(z.string()),
        recognisedNote: text.describe(
          'Says whose reading those words are, and whether the ink has changed since.',
        ),
        transcript: Transcript,
      })
      .nullable(),
    checkedAt: z.string().describe('When OneNote last vouched for this content.'),
    ...freshness,
  }),
  position: PageCursor.extend({
    character: z.int().nullable(),
    tile: z.int().nullable(),
  }),
  async run({ format, images = true, ...input }, { pageReader }: MainServices, paging) {
    const options = {
      root: rootOf(input),
      format,
      images,
      from: paging.position,
      isLive: input.fresh ?? false,
    };
    const { row, next, freshness: fresh, ...part } = await pageReader.part(input.pageId, options);
    return { ...row, format, ...part, nextCursor: paging.cursorAt(next), ...fresh };
  },
});

/** As a refinement, so that bounds which no real region meets take no room in the schema. */
const between = (least: number, most: number) =>
  z.number().refine((value) => value >= least && value <= most, `Expected ${least} to ${most} page pixels`);
const coordinate = between(-1e7, 1e7);
const side = between(1, 1e5);

export const viewPage = defineTool({
  name: 'view_page',
  title: 'See a page',
  description:
    'Shows a page as it looks in OneNote, as images: text, pictures, slides and ink in their places. Use it when layout matters, or to enlarge small writing. To read a page, start with get_page_content.',
  effect: 'read',
  priority: true,
  showsPictures: true,
  input: z.strictObject({
    pageId,
    region: z
      .strictObject({ left: coordinate, top: coordinate, width: side, height: side })
      .optional()
      .describe('The part to enlarge, in page pixels, as tiles gives them.'),
    ...team,
  }),
  output: PageRow.extend({
    tiles: z.array(Tile).describe("This reply's images, in page pixels."),
    tileCount: z.int(),
    approximate: z.boolean().describe('Whether the places of typed text are estimated.'),
    nextCursor,
    ...freshness,
  }),
  position: PageCursor.extend({ tile: z.int() }),
  async run({ region, ...input }, { pageReader }: MainServices, paging) {
    const box = region && boxAt(region.left, region.top, region.width, region.height);
    const options = { root: rootOf(input), region: box, from: paging.position };
    const { row, next, freshness: fresh, ...view } = await pageReader.view(input.pageId, options);
    return { ...row, ...view, nextCursor: paging.cursorAt(next), ...fresh };
  },
});

export const getAttachment = defineTool({
  name: 'get_attachment',
  title: 'Read a picture or file on a page',
  description:
    "Shows a page's picture as an image, or reads its Word, Excel, PowerPoint, PDF, mail or text file as Markdown. In a long file, use find.",
  effect: 'read',
  priority: true,
  showsPictures: true,
  input: z.strictObject({
    pageId,
    resourceId: requiredText.describe("From get_page_content's resources, or a search hit's attachments."),
    ...documentArguments,
    ...team,
  }),
  output: Resource.extend({ size: z.int(), ...documentResult }),
  position: DocumentPosition,
  async run(input, { attachments }: MainServices, paging) {
    const options = { root: rootOf(input), request: input, position: paging.position };
    const { next, ...part } = await attachments.part(input.pageId, input.resourceId, options);
    return { ...part, ...continuation(next, paging) };
  },
});

export const saveTranscript = defineTool({
  name: 'save_transcript',
  title: 'Save a transcript of handwriting',
  description:
    "Saves what you read in all of a page's handwriting, so that search_pages finds it. It is kept on this server; OneNote is not changed. Save only what you really saw, and mark unclear words with [?].",
  effect: 'configure',
  priority: true,
  input: z.strictObject({
    pageId,
    inkVersion: requiredText.describe("get_page_content's ink.version."),
    text: z.string().trim().min(1).max(limits.textPartCharacters),
    ...team,
  }),
  output: z.object({ pageId: z.string(), inkVersion: z.string(), note }),
  async run({ inkVersion, ...input }, { transcriptWriter }: MainServices) {
    const saved = await transcriptWriter.save(input.pageId, rootOf(input), inkVersion, input.text);
    const remark = saved.searchable
      ? null
      : 'It is saved, but cannot be searched until the page is in the mirror.';
    return { pageId: saved.pageId, inkVersion, note: remark };
  },
});
