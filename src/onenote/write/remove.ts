import { SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { Failure, ignoreFailure, isFailure } from '../../core/failure.ts';
import { bestEffort } from '../../core/log.ts';
import { hasTitle } from '../lookup/titles.ts';
import type { LocatedPage } from '../../model/places.ts';
import type { LivePage, PageReference, Target, WriteTargets } from './targets.ts';
import { KEPT_DAYS } from '../../user-data/expiry.ts';
import { sendOnce } from './once.ts';
import type { WriteParts } from './dependencies.ts';
import { fingerprintOf } from '../../model/fingerprint.ts';
import { Trash } from '../../user-data/trash.ts';
import { requireLease } from './locks.ts';

const PURGED_AT_ONCE = 20;
const TIME_TO_TIDY = 3 * SECOND;

/** A page that the trash holds as it was in `content`. */
export interface Kept {
  trashId: string;
  target: Target;
  content: LivePage;
}

const aboutTrash = (trashId: string): string =>
  `This server keeps the page for ${KEPT_DAYS} days: "onenote-mcp trash export ${trashId} FOLDER" gets it back.`;

/** Deletes pages, and only ones that the trash holds exactly as they are. */
export class PageRemover {
  readonly #parts: WriteParts;
  readonly #desk: WriteTargets;

  constructor(parts: WriteParts, desk: WriteTargets) {
    this.#parts = parts;
    this.#desk = desk;
  }

  page(
    page: PageReference,
    expectedTitle: string,
  ): Promise<Record<'trashId' | 'pageId' | 'title' | 'note', string>> {
    return this.#parts.turns.take(
      () => {
        this.requireTrash();
        return this.#desk.find(page);
      },
      async (found, turn) => {
        requireLease(turn);
        const target = await this.#desk.locate(found);
        const content = await this.#desk.read(target);
        const { title } = content;
        if (!hasTitle(content, expectedTitle)) {
          throw new Failure(
            'conflict',
            `Nothing was deleted: that page ${title ? `is titled "${title}"` : 'has no title'}, which is not expectedTitle.`,
            'Make sure that it is the page that the user means before you try again.',
          );
        }
        const kept = await this.keep(target, content);
        if (!(await this.deleteKept(kept, 'deleted'))) {
          throw new Failure(
            'conflict',
            'Nothing was deleted: the page was edited while it was being put in the trash.',
            'Read it again, and repeat the call if it should still go.',
          );
        }
        return { trashId: kept.trashId, pageId: target.id, title, note: aboutTrash(kept.trashId) };
      },
    );
  }

  /** Fails on a server that has none. */
  requireTrash(): Trash {
    return new Trash(this.#parts.store, this.#parts.clock);
  }

  async keep(target: Target & { located: LocatedPage }, content: LivePage): Promise<Kept> {
    const { reader, workers } = this.#parts;
    const { root, id: pageId, located } = target;
    try {
      const { resources } = await workers.renderPage(content.html, 'markdown');
      const trashId = await this.requireTrash().keep(
        { ...content, pageId, path: located.path, resources },
        async ({ id }) => (await reader.resource({ root, id })).bytes,
      );
      return { trashId, target, content };
    } catch (error) {
      if (!isFailure(error)) throw error;
      const resumes = isFailure(error, 'throttled', 'timeout', 'unavailable');
      throw new Failure(
        error.code,
        `Nothing was deleted, because the page and its attachments could not all be put in the trash. ${error.what}`,
        resumes
          ? `${error.next} What was saved so far is not fetched again.`
          : 'Try again, or do this in OneNote itself.',
      );
    }
  }

  /** False if the page has been edited since it was kept, and is therefore still there. */
  async deleteKept({ trashId, target, content }: Kept, reason: 'deleted' | 'moved'): Promise<boolean> {
    const { reader, writer, clock, log } = this.#parts;
    const pending = await this.#desk.beginWrite(target);
    // Graph has no conditional delete. The nearest thing is a last look just before the request.
    const latest = await ignoreFailure(reader.content(target), 'not_found').catch(async (error: unknown) => {
      await pending.refused();
      throw error;
    });
    if (latest && fingerprintOf(latest) !== fingerprintOf(content)) {
      await pending.unsure();
      return false;
    }
    await sendOnce(this.#parts, {
      pending,
      send: () => ignoreFailure(writer.deletePage(target), 'not_found').then(() => true),
      look: async () => ((await ignoreFailure(reader.content(target), 'not_found')) ? undefined : true),
      howToCheck: () =>
        `In a minute, repeat this call, which is safe: if it finds no such page, the page was deleted. ${aboutTrash(trashId)}`,
    });
    await pending.deleted();

    const trash = this.requireTrash();
    const tidy = (): Promise<void> =>
      trash.noteRemoved(trashId, reason).then(() => trash.purge(PURGED_AT_ONCE));
    await bestEffort(withDeadline(clock, TIME_TO_TIDY, tidy), log);
    return true;
  }
}
