import { z } from 'zod';
import { RootSchema } from '../../model/model.ts';

const text = z.string().nullable();
const flag = z.boolean().nullable();
const time = z.number();
const timeById = z.record(z.string(), time);

const container = {
  root: RootSchema,
  id: z.string(),
  displayName: z.string(),
  createdDateTime: text,
  lastModifiedDateTime: text,
};
const child = { ...container, notebookId: z.string(), parentGroupId: text };

const TreeRecord = z.object({
  notebooks: z.array(
    z.object({
      ...container,
      isDefault: flag,
      isShared: flag,
      userRole: text,
      webUrl: text,
      clientUrl: text,
    }),
  ),
  groups: z.array(z.object(child)),
  sections: z.array(z.object({ ...child, isDefault: flag, webUrl: text, linkGuid: text })),
  unreadIds: z.array(z.string()),
  /** Containers that we created, kept until this time even if Graph does not list them yet. */
  createdUntil: timeById,
  /** Notebooks that Graph stopped listing, whose copy is kept until this time in case it was wrong. */
  vanishedUntil: timeById,
});

/** When a root's tree was last read, and when to try again if the latest attempt failed. */
const Check = z.object({
  at: time.nullable(),
  retryAt: time.nullable(),
  /** Unread notebooks and groups that a sync has yet to list one by one, so that a tree can span several runs. */
  pendingIds: z.array(z.string()).default([]),
  /** Some of it was read that way, which is too dear to repeat often. */
  piecemeal: z.boolean().default(false),
});

/** A write of ours whose outcome is not stored yet. A read that starts after `settlesAt` clears it. */
const Mark = z.object({ id: z.string(), settlesAt: time, readSince: z.boolean() });

/** A failed read. It is tried again at `retryAt`, or as soon as its stamp differs. */
const Setback = z.object({ stamp: time, attempts: z.number(), retryAt: time, encrypted: z.boolean() });

const Entry = z.object({
  id: z.string(),
  title: z.string(),
  level: z.number().nullable(),
  order: z.number().nullable(),
  webUrl: text,
  linkGuid: text,
  createdDateTime: text,
  lastModifiedDateTime: text,
  /** The latest listing left this page out; only a 404 shows that it is gone. */
  absence: z.enum(['unchecked', 'exists']).optional(),
  /** We created or renamed it, and believe that over a listing until then. */
  ours: z.object({ until: time, formerTitle: text }).optional(),
});

/** A listing that a run could not finish: the section's stamp and the time when it began, and its rows so far. */
const PartListing = z.object({
  stamp: time,
  started: z.object({ local: time, graph: time }),
  pages: z.array(Entry),
});

const Manifest = z.object({
  notebookId: z.string(),
  /** `stamp` is the section's stamp that it was listed under; `count` is how often it has been listed. */
  listing: z.object({ stamp: time, at: time, count: z.number(), recheckAt: time.nullable() }).nullable(),
  pages: z.array(Entry),
  unfinished: PartListing.optional(),
  /** Deleted pages, which a listing cannot bring back before this time. */
  goneUntil: timeById,
  /** The latest section stamp that nothing explained. Copies fetched under an earlier one are due. */
  unexplainedStamp: time,
  /** Graph's time at our latest write. */
  writtenAt: time,
  marks: z.array(Mark),
  setback: Setback.nullable(),
});

const Copy = z.object({
  hash: z.string(),
  inkVersion: text,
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

const PageRecord = z.object({
  sectionId: z.string(),
  copy: Copy.nullable(),
  marks: z.array(Mark),
  setback: Setback.nullable(),
});

const Content = z.object({ html: z.string(), inkml: text });

const Progress = z.object({
  /** An unfinished refresh is not repeated before this time. */
  refreshPausedUntil: time,
  /** The account has shown new content under an old page stamp. */
  stampsUnreliable: z.boolean(),
});

export const SWEEP_MODES = ['sweep', 'full', 'all'] as const;

/** Sections to list again, each until its listing count passes the one here. */
const Sweep = z.object({ mode: z.enum(SWEEP_MODES), counts: z.record(z.string(), z.number()) });

/** Every kind of record in the mirror. Trees and checks are keyed by root; progress and sweep by `ONLY`. */
export const recordSchemas = {
  tree: TreeRecord,
  check: Check,
  section: Manifest,
  page: PageRecord,
  content: Content,
  progress: Progress,
  sweep: Sweep,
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
export type PartListing = z.infer<typeof PartListing>;
export type Copy = z.infer<typeof Copy>;
export type Mark = z.infer<typeof Mark>;
export type Setback = z.infer<typeof Setback>;

export const blankManifest = (notebookId: string): Manifest => ({
  notebookId,
  listing: null,
  pages: [],
  goneUntil: {},
  unexplainedStamp: 0,
  writtenAt: 0,
  marks: [],
  setback: null,
});

export const blankPage = (sectionId: string): PageRecord => ({
  sectionId,
  copy: null,
  marks: [],
  setback: null,
});
