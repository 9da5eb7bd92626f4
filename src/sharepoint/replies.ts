import { unescape } from 'node:querystring';
import { z } from 'zod';
import { flag, orNull, text } from '../graph/onenote/rows.ts';
import {
  columnFacets,
  type Column,
  type Drive,
  type Item,
  type List,
  type ListItem,
  type Site,
  type Version,
} from './model.ts';

// Only an id is ever demanded: Graph leaves out, nulls or retypes the other fields from one tenant to the next.

/** 64-bit numbers can arrive as strings. */
const number = orNull(z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)]));
const dates = { createdDateTime: text, lastModifiedDateTime: text };

const identity = orNull(
  z.object({ displayName: text, email: text }).transform((who) => who.displayName || who.email),
);
const person = orNull(
  z
    .object({ user: identity, siteUser: identity, group: identity, application: identity })
    .transform(({ user, siteUser, group, application }) => user ?? siteUser ?? group ?? application),
);

export const SiteReply = z
  .object({
    id: z.string(),
    name: text,
    displayName: text,
    webUrl: text,
    description: text,
    siteCollection: orNull(z.object({ hostname: text })),
    ...dates,
  })
  .transform(({ siteCollection, ...site }): Site => ({
    ...site,
    hostname: siteCollection?.hostname ?? URL.parse(site.webUrl ?? '')?.hostname ?? null,
  }));

export const DriveReply = z
  .object({
    id: z.string(),
    name: text,
    driveType: text,
    webUrl: text,
    description: text,
    owner: person,
    quota: orNull(z.object({ used: number, total: number })),
    lastModifiedDateTime: text,
  })
  .transform(({ quota, ...drive }): Drive => ({
    ...drive,
    quotaUsed: quota?.used ?? null,
    quotaTotal: quota?.total ?? null,
  }));

/** An item with what Graph says about it beyond what callers are shown. */
export interface ItemFacts {
  item: Item;
  /** Whether it was reached through a shortcut to another drive. */
  remote: boolean;
  siteId: string | null;
  sharedBy: string | null;
  /** Differs once the item has changed. */
  revision: string;
}

const ItemFields = z.object({
  id: z.string(),
  name: text,
  size: number,
  webUrl: text,
  eTag: text,
  cTag: text,
  ...dates,
  lastModifiedBy: person,
  parentReference: orNull(z.object({ driveId: text, id: text, path: text, siteId: text })),
  file: orNull(z.object({ mimeType: text })),
  folder: orNull(z.object({ childCount: number })),
  package: orNull(z.object({})),
  shared: orNull(z.object({ sharedBy: person, owner: person })),
});
type ItemFields = z.infer<typeof ItemFields>;

/** A package comes first, since personal drives give a notebook the folder facet too. */
const kindOf = (fields: ItemFields) =>
  (['package', 'folder', 'file'] as const).find((facet) => fields[facet]);

/** `/drive/root:/A%20B` is `/A B`. */
function parentPathOf(path: string | null | undefined): string | null {
  if (!path?.includes(':')) return null;
  return unescape(path.slice(path.indexOf(':') + 1)) || '/';
}

export const ItemReply = ItemFields.extend({ remoteItem: orNull(ItemFields) }).transform(
  ({ remoteItem, ...local }): ItemFacts => {
    const original = remoteItem ?? local;
    const either = <Key extends keyof ItemFields>(key: Key) => original[key] ?? local[key];
    const parent = original.parentReference;
    const shared = either('shared');
    return {
      item: {
        id: original.id,
        name: local.name ?? original.name,
        kind: kindOf(original) ?? kindOf(local) ?? 'unknown',
        mimeType: either('file')?.mimeType ?? null,
        size: either('size'),
        webUrl: either('webUrl'),
        createdDateTime: either('createdDateTime'),
        lastModifiedDateTime: either('lastModifiedDateTime'),
        lastModifiedBy: either('lastModifiedBy'),
        driveId: parent?.driveId ?? null,
        parentId: parent?.id ?? null,
        parentPath: parentPathOf(parent?.path),
        childCount: either('folder')?.childCount ?? null,
      },
      remote: remoteItem !== null,
      siteId: parent?.siteId ?? null,
      sharedBy: shared?.sharedBy ?? shared?.owner ?? null,
      revision: [either('eTag'), either('cTag'), either('lastModifiedDateTime'), either('size')].join(),
    };
  },
);

export const ItemRow = ItemReply.transform(({ item }) => item);

export const VersionReply: z.ZodType<Version> = z.object({
  id: z.string(),
  size: number,
  lastModifiedDateTime: text,
  lastModifiedBy: person,
});

export const ListReply = z
  .object({
    id: z.string(),
    name: text,
    displayName: text,
    description: text,
    webUrl: text,
    list: orNull(z.object({ template: text, hidden: flag })),
    ...dates,
  })
  .transform(({ list, ...rest }): List => ({
    ...rest,
    template: list?.template ?? null,
    hidden: list?.hidden ?? null,
  }));

export const ColumnReply = z
  .looseObject({
    name: z.string(),
    displayName: text,
    required: flag,
    hidden: flag,
    readOnly: flag,
    choice: orNull(z.object({ choices: orNull(z.array(z.string())) })),
  })
  .transform((column): Column => ({
    name: column.name,
    displayName: column.displayName,
    type: columnFacets.find((facet) => column[facet] != null) ?? 'unknown',
    required: column.required,
    hidden: column.hidden,
    readOnly: column.readOnly,
    choices: column.choice?.choices ?? null,
  }));

/** Drops `@odata.etag`, `Tags@odata.type` and their like at every depth. A column's name never holds an `@`. */
function withoutAnnotations(record: object): Record<string, unknown> {
  const clean = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(clean);
    return typeof value === 'object' && value !== null ? withoutAnnotations(value) : value;
  };
  const entries = Object.entries(record).filter(([key]) => !key.includes('@'));
  return Object.fromEntries(entries.map(([key, value]) => [key, clean(value)]));
}

export const ListItemReply: z.ZodType<ListItem> = z.object({
  id: z.string(),
  webUrl: text,
  ...dates,
  lastModifiedBy: person,
  fields: orNull(z.looseObject({})).transform((fields) => withoutAnnotations(fields ?? {})),
});

const Hit = z.object({ hitId: text, summary: text, resource: orNull(z.looseObject({})) });

/** A hit that describes no item is null: it still counts towards where the next page starts. */
export const SearchReply = z
  .object({
    value: z.array(
      z.object({
        hitsContainers: z
          .array(z.object({ hits: z.array(Hit).nullish(), moreResultsAvailable: flag }))
          .nullish(),
      }),
    ),
  })
  .transform(({ value }) => {
    const container = value[0]?.hitsContainers?.[0];
    const hits = (container?.hits ?? []).map(({ hitId, summary, resource }) => {
      const facts = resource && ItemReply.safeParse({ id: hitId, ...resource }).data;
      return facts ? { ...facts, summary } : null;
    });
    return { hits, more: container?.moreResultsAvailable ?? false };
  });
