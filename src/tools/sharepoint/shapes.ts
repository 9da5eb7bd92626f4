import { z } from 'zod';
import type { Paging } from '../../mcp/tool.ts';
import type { ItemReference, Located } from '../../sharepoint/locate.ts';
import type { Listing, PagedListing } from '../../sharepoint/model.ts';
import type { SharePoint } from '../../sharepoint/sharepoint.ts';
import { optionalText, requiredText } from '../shapes.ts';

export interface Services {
  sharePoint: SharePoint;
}

export const siteId = requiredText.describe('A site id, "root", or a link into the site.');
export const driveId = optionalText.describe("Without it, the user's OneDrive.");
export const query = z.string().trim().min(1).max(500);
export const pageSize = z.int().min(1).max(500).default(50);

export const itemArguments = z.strictObject({
  driveId,
  itemId: optionalText,
  path: optionalText.describe('Instead of itemId. From the top of the drive, like Reports/Q1.docx.'),
  url: optionalText.describe('Instead of the others: a SharePoint or OneDrive link.'),
});

export const oneItem = itemArguments.refine(
  ({ itemId, path, url }) => itemId ?? path ?? url,
  'Name the item with itemId, path or url',
);

export const listed = <Row>({ items, note: remark }: Listing<Row>): Listing<Row> & { count: number } => ({
  count: items.length,
  items,
  note: remark,
});

export const paged = <Row, Position>(
  listing: PagedListing<Row, Position>,
  paging: Paging<Position>,
): Listing<Row> & { count: number; nextCursor: string | null } => ({
  ...listed(listing),
  nextCursor: paging.cursorAt(listing.next),
});

export const ItemEcho = z.object({
  driveId: z
    .string()
    .describe('As given, "me" for the OneDrive, or the drive that a link or shortcut led to.'),
  itemId: z.string().nullable(),
  path: z.string().nullable(),
});

/** A `url` is not echoed: a pasted link can be a credential. */
export const echoItem = ({ itemId, path }: ItemReference, located: Located): z.infer<typeof ItemEcho> => ({
  driveId: located.driveId,
  itemId: itemId ?? null,
  path: path ?? null,
});
