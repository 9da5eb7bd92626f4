import { z } from 'zod';

const text = z.string().nullable();
const number = z.number().nullable();
const flag = z.boolean().nullable();
const dates = { createdDateTime: text, lastModifiedDateTime: text };

export const Site = z.object({
  id: z.string(),
  name: text,
  displayName: text,
  webUrl: text,
  description: text,
  hostname: text,
  ...dates,
});
export type Site = z.infer<typeof Site>;

export const Drive = z.object({
  id: z.string(),
  name: text,
  driveType: text,
  webUrl: text,
  description: text,
  owner: text,
  quotaUsed: number.describe('In bytes.'),
  quotaTotal: number.describe('In bytes.'),
  lastModifiedDateTime: text,
});
export type Drive = z.infer<typeof Drive>;

export const Item = z.object({
  id: z.string(),
  name: text,
  kind: z.enum(['file', 'folder', 'package', 'unknown']).describe('A OneNote notebook is a package.'),
  mimeType: text,
  size: number.describe('In bytes.'),
  webUrl: text,
  ...dates,
  lastModifiedBy: text,
  driveId: text.describe('The drive that `id` belongs to. For a shortcut, both are those of the original.'),
  parentId: text,
  parentPath: text.describe('From the top of the drive, like /Reports.'),
  childCount: number,
});
export type Item = z.infer<typeof Item>;

export const SharedItem = Item.extend({ sharedBy: text });
export type SharedItem = z.infer<typeof SharedItem>;

export const FoundItem = Item.extend({ snippet: text.describe('The words around the match.') });
export type FoundItem = z.infer<typeof FoundItem>;

export const Version = z.object({
  id: z.string(),
  size: number,
  lastModifiedDateTime: text,
  lastModifiedBy: text,
});
export type Version = z.infer<typeof Version>;

export const List = z.object({
  id: z.string(),
  name: text,
  displayName: text,
  description: text,
  webUrl: text,
  template: text,
  hidden: flag,
  ...dates,
});
export type List = z.infer<typeof List>;

/** Graph tells a column's type by which one of these keys it has. */
export const columnFacets = [
  'text',
  'number',
  'dateTime',
  'choice',
  'boolean',
  'lookup',
  'personOrGroup',
  'currency',
  'hyperlinkOrPicture',
  'calculated',
] as const;

export const Column = z.object({
  name: z.string().describe('The key in `fields`, and the name to use in a filter.'),
  displayName: text,
  type: z.enum([...columnFacets, 'unknown']),
  required: flag,
  hidden: flag,
  readOnly: flag,
  choices: z.array(z.string()).nullable(),
});
export type Column = z.infer<typeof Column>;

export const ListItem = z.object({
  id: z.string(),
  webUrl: text,
  ...dates,
  lastModifiedBy: text,
  fields: z.record(z.string(), z.unknown()),
});
export type ListItem = z.infer<typeof ListItem>;

/** The stretch of a listing that a caller asks for. */
export interface Window<Position> {
  size: number;
  /** Where the stretch before it ended; undefined at the start. */
  position?: Position | undefined;
}

export interface Listing<Row> {
  items: Row[];
  /** How the listing is partial or approximate. */
  note: string | null;
}

export interface PagedListing<Row, Position> extends Listing<Row> {
  next: Position | null;
}
