import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import { Drive, Item, Version } from '../../sharepoint/model.ts';
import { notebookAdvice } from '../../sharepoint/notebooks.ts';
import { PagePosition } from '../../sharepoint/paging.ts';
import { listOf, nextCursor, note } from '../shapes.ts';
import {
  echoItem,
  itemArguments,
  ItemEcho,
  listed,
  oneItem,
  paged,
  pageSize,
  type Services,
} from './shapes.ts';

const getMyDrive = defineTool({
  name: 'sharepoint__get_my_drive',
  title: 'Get my OneDrive',
  description:
    "Gives the id, address, owner and storage of the user's OneDrive. You do not need it to browse there: just leave out driveId.",
  effect: 'read',
  input: z.strictObject({}),
  output: Drive,
  run: (_, { sharePoint }: Services) => sharePoint.drives.mine(),
});

const listDriveItems = defineTool({
  name: 'sharepoint__list_drive_items',
  title: 'List a folder',
  description:
    'Lists the files and folders directly in one folder, by name, and describes that folder. With no item named, lists the top of the drive. To find a file at any depth, use sharepoint__search_drive_items.',
  effect: 'read',
  input: itemArguments.extend({ pageSize }),
  output: ItemEcho.extend({ folder: Item, ...listOf(Item).shape, nextCursor }),
  position: PagePosition,
  async run({ pageSize: size, ...reference }, { sharePoint: { drives } }: Services, paging) {
    const folder = await drives.item(reference);
    const children = await drives.children(folder, { size, position: paging.position });
    return { ...echoItem(reference, folder), folder: folder.item, ...paged(children, paging) };
  },
});

const getDriveItem = defineTool({
  name: 'sharepoint__get_drive_item',
  title: 'Get a file or folder',
  description:
    'Describes one file or folder: ids, kind, size, location, and who changed it last. Use it to learn what a link points to. For what a file says, use sharepoint__read_document.',
  effect: 'read',
  input: oneItem,
  output: ItemEcho.extend({ ...Item.shape, note }),
  async run(reference, { sharePoint }: Services) {
    const located = await sharePoint.drives.item(reference);
    const { item } = located;
    return {
      ...echoItem(reference, located),
      ...item,
      driveId: item.driveId ?? located.driveId,
      note: notebookAdvice(item),
    };
  },
});

const listItemVersions = defineTool({
  name: 'sharepoint__list_item_versions',
  title: "List a file's versions",
  description:
    "Lists a file's saved versions, newest first, with size, time and author. Use it to see who changed a file and when; only the current version's content can be read.",
  effect: 'read',
  input: oneItem,
  output: ItemEcho.extend(listOf(Version).shape),
  async run(reference, { sharePoint: { drives } }: Services) {
    const file = await drives.item(reference);
    return { ...echoItem(reference, file), ...listed(await drives.versions(file)) };
  },
});

export const driveTools = [getMyDrive, listDriveItems, getDriveItem, listItemVersions];
