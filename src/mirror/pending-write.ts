import { randomUUID } from 'node:crypto';
import { withDeadline } from '../core/deadline.ts';
import { bestEffort } from '../core/log.ts';
import type { Page, PageContent } from '../model/model.ts';
import { catchUp, type Dependencies } from './dependencies.ts';
import { ingest, startRead, TIME_TO_FLAG } from './ingest/ingest.ts';
import type { WriteOutcome, WriteSubject } from './ingest/observation.ts';

/**
 * A write under way, as the mirror sees it. Exactly one method ends it, and none of them fails. Pass `content`
 * only if it was read after the write and shows it; without it the page stays dirty.
 */
export interface PendingWrite {
  /** Whether content would be stored, and so is worth a request. */
  readonly keepsContent: boolean;
  /** OneNote changed nothing. */
  refused(): Promise<void>;
  /** It may or may not have landed. The page and its section stay dirty until they are read. */
  unsure(): Promise<void>;
  created(page: Page, content?: PageContent): Promise<void>;
  changed(content?: PageContent, newTitle?: string): Promise<void>;
  deleted(): Promise<void>;
}

function endingWith(
  end: (outcome: WriteOutcome) => Promise<void>,
  keepsContent: boolean,
  page?: Page,
): PendingWrite {
  return {
    keepsContent,
    refused: () => end({ outcome: 'refused' }),
    unsure: () => end({ outcome: 'unknown' }),
    created: (created, content) => end({ outcome: 'created', page: created, content }),
    changed: (content, newTitle) =>
      end(page ? { outcome: 'changed', page, content, newTitle } : { outcome: 'unknown' }),
    deleted: () => end({ outcome: 'deleted' }),
  };
}

/** For a write that the mirror need not know of. */
export const untrackedWrite = endingWith(() => Promise.resolve(), false);

export function beginWrite(mirror: Dependencies, given: WriteSubject): Promise<PendingWrite> {
  return withDeadline(mirror.clock, TIME_TO_FLAG, async () => {
    const status = await bestEffort(catchUp(mirror), mirror.log);
    const known = status?.find(given.pageId ?? given.page?.id ?? '');
    const pageId = known?.entry.id ?? given.pageId ?? given.page?.id;
    const section =
      (known?.parent ?? status?.sections.get(given.section?.id ?? ''))?.section ?? given.section;
    const isSelected = section && status?.selects({ root: section.root, id: section.notebookId });
    if (isSelected === false) return untrackedWrite;

    const subject = { section, page: known?.entry ?? given.page, pageId };
    const write = { kind: 'write', flagId: randomUUID(), subject, isMirrored: isSelected ?? false } as const;
    mirror.inFlight.writeIds.add(write.flagId);
    await ingest(mirror, { ...write, start: startRead(mirror), outcome: 'unknown' });

    const { state } = mirror.replica;
    const isFlagged = state.get('page', pageId ?? '')?.dirtyFlags.some(({ id }) => id === write.flagId);
    const flaggedAt = isFlagged ? state.position : undefined;
    const end = async (outcome: WriteOutcome): Promise<void> => {
      await ingest(mirror, { ...write, ...outcome, start: startRead(mirror), flaggedAt });
      mirror.inFlight.writeIds.delete(write.flagId);
    };
    return endingWith(end, write.isMirrored, subject.page);
  });
}
