import { z } from 'zod';
import { limits, MB } from '../../core/limits.ts';
import { defineTool } from '../../mcp/tool.ts';
import { DocumentPosition, DOWNLOAD_BYTES } from '../../sharepoint/contents.ts';
import { Item } from '../../sharepoint/model.ts';
import { nextCursor, note } from '../shapes.ts';
import { echoItem, ItemEcho, oneItem, type Services } from './shapes.ts';

const File = ItemEcho.extend(Item.pick({ id: true, name: true, mimeType: true, size: true }).shape);

const readDocument = defineTool({
  name: 'sharepoint__read_document',
  title: 'Read a document',
  description: `Gives a Word, Excel, PowerPoint, PDF or text file of up to ${limits.documentBytes / MB} MB as Markdown, or a picture as an image. A long one comes in parts: follow nextCursor. Choose this whenever you want to know what a file says.`,
  effect: 'read',
  input: oneItem,
  output: File.extend({
    ...Item.pick({ webUrl: true, lastModifiedDateTime: true }).shape,
    content: z.string().nullable().describe('Null for a picture, and for a file without readable text.'),
    contentTruncated: z.boolean(),
    nextCursor,
    note,
  }),
  position: DocumentPosition,
  showsPictures: true,
  async run(reference, { sharePoint }: Services, paging) {
    const file = await sharePoint.drives.item(reference);
    const { id, name, mimeType, size, webUrl, lastModifiedDateTime } = file.item;
    const { next, ...part } = await sharePoint.contents.read(file, paging.position);
    return {
      ...echoItem(reference, file),
      id,
      name,
      mimeType,
      size,
      webUrl,
      lastModifiedDateTime,
      ...part,
      contentTruncated: next !== null,
      nextCursor: paging.cursorAt(next),
    };
  },
});

const downloadFile = defineTool({
  name: 'sharepoint__download_file',
  title: 'Download a file',
  description: `Gives the whole of a file of up to ${DOWNLOAD_BYTES / MB} MB, unconverted: text as it is, anything else as base64. Choose it only when the raw content is needed. For Word, Excel, PowerPoint, PDF, pictures and long text, use sharepoint__read_document.`,
  effect: 'read',
  input: oneItem,
  output: File.extend({ encoding: z.enum(['utf8', 'base64']), note, content: z.string() }),
  async run(reference, { sharePoint }: Services) {
    const file = await sharePoint.drives.item(reference);
    const { id, name, mimeType } = file.item;
    return {
      ...echoItem(reference, file),
      id,
      name,
      mimeType,
      ...(await sharePoint.contents.download(file)),
    };
  },
});

export const contentTools = [readDocument, downloadFile];
