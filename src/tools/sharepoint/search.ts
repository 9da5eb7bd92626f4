import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import { MY_DRIVE } from '../../sharepoint/addresses.ts';
import { FoundItem, Item, SharedItem } from '../../sharepoint/model.ts';
import { PagePosition } from '../../sharepoint/paging.ts';
import { SearchPosition } from '../../sharepoint/search.ts';
import { listOf, nextCursor } from '../shapes.ts';
import { driveId, paged, pageSize, query, type Services } from './shapes.ts';

const searchFiles = defineTool({
  name: 'sharepoint__search_files',
  title: 'Search all files',
  description:
    'Searches the names and contents of files in every site and OneDrive that the user can open. Gives the best matches first, each with a snippet and the driveId and id to read it by. Start here when you do not know where a file is.',
  effect: 'read',
  input: z.strictObject({
    query: query.describe(
      'Words that must all occur. "Quote" a phrase; end a word with * for its beginning. No other operators.',
    ),
    fileType: z
      .string()
      .trim()
      .regex(/^(\*?\.?[a-zA-Z0-9]{1,16})?$/, 'Give one file extension, like docx')
      .optional()
      .describe('An extension, like docx.'),
    pageSize,
  }),
  output: listOf(FoundItem).extend({ query: z.string(), fileType: z.string().nullable(), nextCursor }),
  position: SearchPosition,
  async run({ query: words, fileType, pageSize: size }, { sharePoint }: Services, paging) {
    const extension = fileType?.replace(/^[*.]+/, '').toLowerCase();
    const found = await sharePoint.search.files(words, extension, { size, position: paging.position });
    return { query: words, fileType: fileType ?? null, ...paged(found, paging) };
  },
});

const searchDriveItems = defineTool({
  name: 'sharepoint__search_drive_items',
  title: 'Search one drive',
  description:
    "Finds files and folders at any depth of one library, or of the user's OneDrive, by name or content. To search everywhere, with snippets, use sharepoint__search_files.",
  effect: 'read',
  input: z.strictObject({ query, driveId, pageSize }),
  output: listOf(Item).extend({ query: z.string(), driveId: z.string(), nextCursor }),
  position: PagePosition,
  async run({ query: words, driveId: drive = MY_DRIVE, pageSize: size }, { sharePoint }: Services, paging) {
    const found = await sharePoint.drives.search(drive, words, { size, position: paging.position });
    return { query: words, driveId: drive, ...paged(found, paging) };
  },
});

const listRecentFiles = defineTool({
  name: 'sharepoint__list_recent_files',
  title: 'List recently changed files',
  description:
    'Lists the documents most recently changed, by anyone, among those that the user can open. Use it for "what is new"; it does not know what the user opened. Work and school accounts only.',
  effect: 'read',
  input: z.strictObject({ pageSize }),
  output: listOf(Item).extend({ nextCursor }),
  position: SearchPosition,
  async run({ pageSize: size }, { sharePoint }: Services, paging) {
    return paged(await sharePoint.search.recent({ size, position: paging.position }), paging);
  },
});

const listSharedWithMe = defineTool({
  name: 'sharepoint__list_shared_with_me',
  title: 'List files shared with me',
  description:
    'Lists items shared with the user by name, each with the driveId and id to open it by. It is approximate, and its note says how. If you know words from the file, sharepoint__search_files finds more.',
  effect: 'read',
  input: z.strictObject({ pageSize }),
  output: listOf(SharedItem).extend({ nextCursor }),
  position: SearchPosition,
  async run({ pageSize: size }, { sharePoint }: Services, paging) {
    return paged(await sharePoint.search.sharedWithMe({ size, position: paging.position }), paging);
  },
});

export const searchTools = [searchFiles, searchDriveItems, listRecentFiles, listSharedWithMe];
