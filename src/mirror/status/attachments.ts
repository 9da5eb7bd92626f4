import { documentType } from '../../documents/file-type.ts';
import { isFileResource } from '../../model/file-reading.ts';
import type { IndexedAttachment } from '../../search/page-lists.ts';
import type { Replica } from '../storage/replica.ts';
import type { MirrorState } from '../storage/state.ts';
import type { Task } from './plan.ts';
import { AT_ONCE, NEVER } from './timing.ts';

/** About 150 pages of prose. A page's attachments are split into words again whenever the page changes. */
export const MOST_ATTACHMENT_CHARACTERS = 500_000;

const WITHOUT_TEXT = new Set(['picture', 'onenote', 'unknown']);

export const mayHoldText = ({ name, mimeType }: { name: string; mimeType: string | null }): boolean =>
  !WITHOUT_TEXT.has(documentType(name, mimeType));

/** `dueAt` is `NEVER` for one that was tried and cannot be read, or was read only in part. */
export type UnreadAttachment = IndexedAttachment & { dueAt: number };

const latest = new WeakMap<MirrorState, { revision: number; unread: UnreadAttachment[] }>();

/** The attachments of a kind that has text, and whose text is not all in the index. */
export function unreadAttachments({ state, index }: Replica): UnreadAttachment[] {
  const known = latest.get(state);
  if (known?.revision === state.revision) return known.unread;
  const unread = index.lists
    .attachments()
    .filter((attachment) =>
      attachment.isRead ? state.get('attachment', attachment.resourceId)?.isCut : mayHoldText(attachment),
    )
    .map((attachment) => {
      const tried = state.get('attachment', attachment.resourceId);
      return { ...attachment, dueAt: tried ? (tried.retryAt ?? NEVER) : AT_ONCE };
    });
  latest.set(state, { revision: state.revision, unread });
  return unread;
}

/** One task a section, newest pages first. Of those that cost a OneNote request, only `spareRequests` are taken. */
export function attachmentTasks(
  replica: Replica,
  now: number,
  spareRequests: number,
  isCached: (notebookId: string, resourceId: string) => boolean,
): Task[] {
  const { pages } = replica.status;
  const wanted = new Map(
    unreadAttachments(replica).flatMap((attachment) => {
      const page = pages.get(attachment.pageId);
      return page && attachment.dueAt <= now ? [[attachment.resourceId, { attachment, page }] as const] : [];
    }),
  );
  const affordable = [...wanted.values()]
    .toSorted((a, b) => b.page.modifiedAt - a.page.modifiedAt)
    .filter(
      ({ attachment: { resourceId: id }, page }) =>
        isFileResource(id) || isCached(page.parent.section.notebookId, id) || spareRequests-- > 0,
    );
  return [...Map.groupBy(affordable, ({ page }) => page.parent)].map(([status, items]) => ({
    kind: 'attachments',
    tier: 'spare',
    id: `attachments of ${status.section.id}`,
    time: status.stamp,
    status,
    attachments: items.map(({ attachment }) => attachment),
  }));
}
