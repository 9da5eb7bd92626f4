import { z } from 'zod';
import { limits, MB } from '../../core/limits.ts';
import { DocumentPosition } from '../../documents/excerpt/request.ts';
import { defineTool } from '../../mcp/tool.ts';
import { DOWNLOAD_BYTES } from '../../sharepoint/contents.ts';
import { Item } from '../../sharepoint/model.ts';
import { continuation, documentArguments, documentResult } from '../documents.ts';
import { note } from '../shapes.ts';
import { echoItem, ItemEcho, oneItem, type Services } from './shapes.ts';

const File = ItemEcho.extend(Item.pick({ id: true, name: true, mimeType: true, size: true }).shape);

const readDocument = defineTool({
  name: 'sharepoint__read_document',
  title: 'Read a document',
  description: `Gives a Word, Excel, PowerPoint, PDF, mail or text file of up to ${limits.documentBytes / MB} MB as Markdown, or a picture as an image. A long one comes in parts: follow nextCursor, or go straight to a part. Choose this whenever you want to know what a file says.`,
  effect: 'read',
  input: oneItem.safeExtend(documentArguments),
  output: File.extend({
    ...Item.pick({ webUrl: true, lastModifiedDateTime: true }).shape,
    ...documentResult,
  }),
  position: DocumentPosition,
  showsPictures: true,
  async run(input, { sharePoint }: Services, paging) {
    const file = await sharePoint.drives.item(input);
    const { id, name, mimeType, size, webUrl, lastModifiedDateTime } = file.item;
    const { next, ...part } = await sharePoint.contents.read(file, input, paging.position);
    return {
      ...echoItem(input, file),
      id,
      name,
      mimeType,
      webUrl,
      lastModifiedDateTime,
      ...part,
      size,
      ...continuation(next, paging),
    };
  },
});

const downloadFile = defineTool({
  name: 'sharepoint__download_file',
  title: 'Download a file',
  description: `To learn what a file says, use sharepoint__read_document first. This gives the raw bytes of a file of up to ${DOWNLOAD_BYTES / MB} MB in one reply: text as it is, anything else as base64, which you cannot read. Past about 50 KB that is more than most clients take.`,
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
