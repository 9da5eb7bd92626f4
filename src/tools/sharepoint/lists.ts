import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import { Column, List, ListItem } from '../../sharepoint/model.ts';
import { PagePosition } from '../../sharepoint/paging.ts';
import { listOf, nextCursor, note, optionalText, requiredText } from '../shapes.ts';
import { paged, pageSize, siteId, type Services } from './shapes.ts';

const listArguments = z.strictObject({
  siteId,
  listId: requiredText.describe("The list's id, or its displayName."),
});
const listEcho = { siteId: z.string(), listId: z.string() };

const listSiteLists = defineTool({
  name: 'sharepoint__list_site_lists',
  title: "List a site's lists",
  description:
    "Lists a site's lists (trackers, calendars, libraries), leaving out hidden ones. Use it to get a listId. For the files in a library, start from sharepoint__list_site_drives.",
  effect: 'read',
  input: z.strictObject({ siteId, pageSize }),
  output: listOf(List).extend({ siteId: z.string(), nextCursor }),
  position: PagePosition,
  async run({ siteId: id, pageSize: size }, { sharePoint }: Services, paging) {
    return {
      siteId: id,
      ...paged(await sharePoint.lists.ofSite(id, { size, position: paging.position }), paging),
    };
  },
});

const getList = defineTool({
  name: 'sharepoint__get_list',
  title: "Get a list's columns",
  description:
    "Describes a list and its visible columns, with their types and choices. Call it before filtering rows: a filter needs a column's name, which often differs from the displayName that people see.",
  effect: 'read',
  input: listArguments,
  output: List.extend({ ...listEcho, columns: z.array(Column), note }),
  run: async (list, { sharePoint }: Services) => ({ ...list, ...(await sharePoint.lists.get(list)) }),
});

const listListItems = defineTool({
  name: 'sharepoint__list_list_items',
  title: "List a list's rows",
  description:
    "Lists a list's rows with their values in fields, all of them or those that pass a filter. Take column names from sharepoint__get_list. A person or lookup column may come as a number, under its name plus LookupId.",
  effect: 'read',
  input: listArguments.extend({
    filter: optionalText.describe(
      "OData, like fields/Status eq 'Open' and fields/Cost gt 100. Has eq, ne, lt, le, gt, ge and startswith. Double an apostrophe inside a value.",
    ),
    fields: z
      .union([z.array(z.string()).max(200), z.string().max(4000)], 'Give a list of at most 200 column names')
      .transform((names) =>
        [names]
          .flat()
          .flatMap((name) => name.split(','))
          .map((name) => name.trim())
          .filter(Boolean),
      )
      .optional()
      .describe('The columns to return. Without it, all.'),
    pageSize,
  }),
  output: listOf(ListItem).extend({ ...listEcho, filter: z.string().nullable(), nextCursor }),
  position: PagePosition,
  async run({ pageSize: size, ...query }, { sharePoint }: Services, paging) {
    const rows = await sharePoint.lists.rows(query, { size, position: paging.position });
    return {
      siteId: query.siteId,
      listId: query.listId,
      filter: query.filter ?? null,
      ...paged(rows, paging),
    };
  },
});

const getListItem = defineTool({
  name: 'sharepoint__get_list_item',
  title: 'Get a row of a list',
  description:
    'Gives one row of a list with all its values. Use it when you know the row id; to find rows, use sharepoint__list_list_items.',
  effect: 'read',
  input: listArguments.extend({ itemId: z.union([requiredText, z.int().min(0).transform(String)]) }),
  output: ListItem.extend({ ...listEcho, itemId: z.string() }),
  run: async (row, { sharePoint }: Services) => ({ ...row, ...(await sharePoint.lists.row(row)) }),
});

export const listTools = [listSiteLists, getList, listListItems, getListItem];
