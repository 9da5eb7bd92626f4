import { z } from 'zod';
import { RootSchema } from '../../model/root-schema.ts';

const text = z.string().nullable();
const flag = z.boolean().nullable();
const time = z.number();
const timeById = z.record(z.string(), time);

/** The keys of format 1 that have another name now. */
const RENAMED = new Map(
  Object.entries({
    marks: 'dirtyFlags',
    setback: 'backoff',
    goneUntil: 'tombstones',
    ours: 'ownWrite',
    unfinished: 'partialListing',
    piecemeal: 'isByLevels',
  }),
);

/** An object that may have been stored with those keys. */
const record = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(
    (value) =>
      value &&
      Object.fromEntries(Object.entries(value).map(([key, item]) => [RENAMED.get(key) ?? key, item])),
    z.object(shape),
  );

const container = {
  root: RootSchema,
  id: z.string(),
  displayName: z.string(),
  createdDateTime: text,
  lastModifiedDateTime: text,
};
const child = { ...container, notebookId: z.string(), parentGroupId: text };
const notebook = {
  ...container,
  isDefault: flag,
  isShared: flag,
  userRole: text,
  webUrl: text,
  clientUrl: text,
};

const TreeRecord = z.object({
  notebooks: z.array(z.object(notebook)),
  groups: z.array(z.object(child)),
  sections: z.array(
    z.object({ ...child, isDefault: flag, webUrl: text, linkGuid: text, fileVersion: z.string().optional() }),
  ),
  unreadIds: z.array(z.string()),
  problems: z.array(z.string()).optional(),
  /** Containers that we created, kept until this time even if Graph does not list them yet. */
  createdUntil: timeById,
  /** Notebooks that Graph stopped listing, whose copy is kept until this time in case it was wrong. */
  vanishedUntil: timeById,
});

/** When a root's tree was last read, and when to try again if the latest attempt failed. */
const TreeCheck = record({
  at: time.nullable(),
  /** Graph's time when this copy of the root was begun. */
  firstAt: time.optional(),
  retryAt: time.nullable(),
  /** Unread notebooks and groups that a sync has yet to list one by one, so that a tree can span several runs. */
  pendingIds: z.array(z.string()).default([]),
  /** Some of it was read that way, which takes too many requests to repeat often. */
  isByLevels: z.boolean().default(false),
});

/** A write of ours whose outcome is not stored yet. A read that starts after `settlesAt` clears it. */
const DirtyFlag = z.object({ id: z.string(), settlesAt: time, readSince: z.boolean() });

/** A failed read. It is tried again at `retryAt`, or as soon as its stamp differs. */
const Backoff = z.object({ stamp: time, attempts: z.number(), retryAt: time, encrypted: z.boolean() });

const Entry = record({
  /** The page's key: Graph's id, unless the page was first seen in a section file. */
  id: z.string(),
  /** For such a page, Graph's id once a listing has shown it, and null until then; and what that id probably is. */
  graphId: text.optional(),
  derivedId: z.string().optional(),
  title: z.string(),
  level: z.number().nullable(),
  order: z.number().nullable(),
  webUrl: text,
  linkGuid: text,
  createdDateTime: text,
  lastModifiedDateTime: text,
  /** The latest listing left this page out; only a 404 shows that it is gone. */
  absence: z.enum(['unchecked', 'exists']).optional(),
  /** It came into its section after the mirror was begun, so its first copy is news. */
  isAdded: z.boolean().optional(),
  /** We created or renamed it, and believe that over a listing until then. */
  ownWrite: z.object({ until: time, formerTitle: text }).optional(),
});

/** A section's pages, with the section's stamp and the time when the listing began. */
const Listing = z.object({
  stamp: time,
  started: z.object({ local: time, graph: time }),
  pages: z.array(Entry),
});

/** The latest attempt to read a section's file. */
const FileRead = z.object({
  at: time,
  version: z.string(),
  /** The section's stamp at that time, and the stamp up to which the file is known to hold every change. */
  sectionStamp: time,
  holdsUntil: time,
  /** The latest of its pages' times. */
  newestEdit: time,
  /** A sentence for each page that could not be read, or one for the whole file. */
  problems: z.array(z.string()),
  /** How many attempts in a row have failed. */
  attempts: z.number(),
  retryAt: time,
});

const Manifest = record({
  notebookId: z.string(),
  /** `stamp` is the section's stamp that it was listed under; `count` is how often it has been listed. */
  listing: z
    .object({
      stamp: time,
      at: time,
      count: z.number(),
      recheckAt: time.nullable(),
      /** It was made from a file that may lack pages or changes, so OneNote's own is due, even in a frozen notebook. */
      isProvisional: z.boolean().optional(),
    })
    .nullable(),
  pages: z.array(Entry),
  /** The rows so far of a listing that a run could not finish. */
  partialListing: Listing.optional(),
  file: FileRead.optional(),
  /** Deleted pages, which a listing cannot bring back before this time. */
  tombstones: timeById,
  /** The section's stamp when it last moved although no page's did. Copies fetched before that are due. */
  unexplainedStamp: time,
  /** When a page of this section was last found to have changed under an unchanged stamp. */
  silentEditAt: time.optional(),
  /** Graph's time at our latest write. */
  writtenAt: time,
  dirtyFlags: z.array(DirtyFlag),
  backoff: Backoff.nullable(),
});

const Copy = z.object({
  /** For content from a section file, `stamp` is the time up to which it holds every edit. */
  origin: z.literal('file').optional(),
  hash: z.string(),
  inkVersion: text,
  inkShape: z.string().optional(),
  /** The page's title and stamp, and its section's stamp, as they were known before the fetch. */
  title: z.string(),
  stamp: time,
  sectionStamp: time,
  fetchedAt: time,
  recheckAt: time.nullable(),
  /** When it was last read again only because it was unconfirmed. */
  rereadAt: time,
  /** When its content changed, if its stamp did not show that. */
  changedAt: time,
});

const PageRecord = record({
  sectionId: z.string(),
  copy: Copy.nullable(),
  /** The page as its section's file last had it, and the copy that is known to show the same. */
  file: z.object({ guid: z.string(), revision: z.string(), modifiedAt: time, copyHash: text }).optional(),
  dirtyFlags: z.array(DirtyFlag),
  backoff: Backoff.nullable(),
});

const strings = z.array(z.string());

const Content = z.object({
  html: z.string(),
  inkml: text,
  origin: z.literal('file').optional(),
  fromFile: z
    .object({
      lines: strings,
      inkShape: text,
      pictureTexts: strings,
      attachments: z.array(z.object({ id: z.string(), name: z.string(), mimeType: z.string() })),
      aliases: z.record(z.string(), z.string()),
      warnings: strings,
    })
    .optional(),
});

const DriveFile = z.object({
  driveId: z.string(),
  itemId: z.string(),
  version: z.string(),
  modifiedAt: time,
  size: z.number().nullable(),
  matchedBy: z.enum(['id', 'name']),
});

export const SWEEP_MODES = ['sweep', 'full', 'all'] as const;

/** Every kind of record in the mirror. Trees and checks are keyed by root; progress and sweep by `ONLY`. */
export const recordSchemas = {
  tree: TreeRecord,
  check: TreeCheck,
  section: Manifest,
  page: PageRecord,
  content: Content,
  /** By resource id. Without text it could not be read, and is tried again at `retryAt`, if ever. */
  attachment: z.object({ text, isCut: z.boolean(), retryAt: time.nullable() }),
  /** By notebook: where its sections' files lie in the drive, as of Graph's time `at`. */
  files: z.object({ at: time, bySection: z.record(z.string(), DriveFile) }),
  /** By root: in how many sections the ids derived from the file were Graph's, and whether any was not. */
  idRule: z.object({ agreed: z.number(), isRefuted: z.boolean() }),
  /** A refresh that could not finish is not repeated before this time. */
  progress: z.object({ refreshPausedUntil: time }),
  /** Sections to list again, each until its listing count passes the one here. */
  sweep: z.object({ mode: z.enum(SWEEP_MODES), counts: z.record(z.string(), z.number()) }),
};
export const ONLY = 'only';

export type Kind = keyof typeof recordSchemas;
export type Value<K extends Kind> = z.infer<(typeof recordSchemas)[K]>;

/** A record's new value; null removes it. */
export type Change = { [K in Kind]: { kind: K; id: string; value: Value<K> | null } }[Kind];

export type TreeRecord = Value<'tree'>;
export type Manifest = Value<'section'>;
export type PageRecord = Value<'page'>;
export type Entry = z.infer<typeof Entry>;
export type Listing = z.infer<typeof Listing>;
export type Copy = z.infer<typeof Copy>;
export type DirtyFlag = z.infer<typeof DirtyFlag>;
export type Backoff = z.infer<typeof Backoff>;
