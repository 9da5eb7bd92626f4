import { SECOND } from '../../core/clock.ts';
import { withDeadline } from '../../core/deadline.ts';
import { Failure, ignoreFailure, isFailure } from '../../core/failure.ts';
import { bestEffort } from '../../core/log.ts';
import { joinNotes } from '../../core/notes.ts';
import { GraphFailure } from '../../graph/failure.ts';
import { WRITE_LAG } from '../../mirror/index.ts';
import type { PageContent } from '../../model/model.ts';
import { changeIdFrom, whereaboutsOf, type Draft, type Recorded, type UndoIds } from '../history/history.ts';
import { hasTitle } from '../lookup/titles.ts';
import type { LocatedPage } from '../../model/places.ts';
import {
  spacingKeyOf,
  type LivePage,
  type LocatedTarget,
  type PageReference,
  type Target,
  type WriteTargets,
} from './targets.ts';
import { KEPT_DAYS } from '../../user-data/expiry.ts';
import { pause, sendOnce } from './once.ts';
import type { WriteDependencies } from './dependencies.ts';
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
  `This server keeps the page for ${KEPT_DAYS} days: undo_change restores it, and "onenote-mcp trash export ${trashId} FOLDER" saves it as files.`;

/** Deletes pages, and only ones that the trash holds exactly as they are. */
export class PageRemover {
  readonly #dependencies: WriteDependencies;
  readonly #targets: WriteTargets;

  constructor(dependencies: WriteDependencies, targets: WriteTargets) {
    this.#dependencies = dependencies;
    this.#targets = targets;
  }

  async page(
    page: PageReference,
    expectedTitle: string,
  ): Promise<Recorded & Record<'trashId' | 'pageId' | 'title', string>> {
    const { located, ...removed } = await this.remove(page, (content) => {
      if (hasTitle(content, expectedTitle)) return;
      throw new Failure(
        'conflict',
        `Nothing was deleted: that page ${content.title ? `is titled "${content.title}"` : 'has no title'}, which is not expectedTitle.`,
        'Make sure that it is the page that the user means before you try again.',
      );
    });
    return { ...removed, pageId: located.page.id, title: located.page.title };
  }

  /** `check` sees the page as it is now, and fails if it must stay. */
  remove(
    page: PageReference,
    check: (content: LivePage) => Promise<void> | void,
    undo?: UndoIds,
  ): Promise<Recorded & { trashId: string; located: LocatedPage }> {
    return this.#dependencies.locks.take(
      () => {
        this.requireTrash();
        return this.#targets.find(page);
      },
      async (found, lock) => {
        requireLease(lock);
        const target = await this.#targets.locate(found);
        const content = await this.#targets.read(target);
        await check(content);
        const kept = await this.keep(target, content);
        const { trashId } = kept;
        const { title, html } = content;
        const id = changeIdFrom('delete', trashId);
        const recorded = await this.deleteKept(kept, {
          ...whereaboutsOf(target, target.located),
          id,
          ...undo,
          kind: 'deleted',
          title,
          before: html,
        });
        if (!recorded) {
          throw new Failure(
            'conflict',
            'Nothing was deleted: the page was edited while it was being put in the trash.',
            'Read it again, and repeat the call if it should still go.',
          );
        }
        const located = { ...target.located, page: { ...target.located.page, title } };
        return {
          trashId,
          located,
          changeId: recorded.changeId,
          note: joinNotes(recorded.note, aboutTrash(trashId)),
        };
      },
    );
  }

  /** Fails on a server that has none. */
  requireTrash(): Trash {
    return new Trash(this.#dependencies.store, this.#dependencies.clock);
  }

  async keep(target: LocatedTarget, content: LivePage): Promise<Kept> {
    const { id: pageId, located, context } = target;
    const { title, html, inkml } = content;
    try {
      const { resources } = await this.#dependencies.workers.renderPage(html, 'markdown');
      const trashId = await this.requireTrash().keep(
        { title, html, inkml, pageId, path: located.path, resources },
        ({ id }) => context.pages.resource(located, id),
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

  /** `change` is what goes on record. Undefined if the page has been edited since it was kept, and is therefore still there. */
  async deleteKept(kept: Kept, change: Draft & { kind: 'deleted' | 'moved' }): Promise<Recorded | undefined> {
    const { history, spacing, clock, log } = this.#dependencies;
    const { trashId, target } = kept;
    const spacingKey = spacingKeyOf(target);
    const [pending, recording] = await Promise.all([
      this.#targets.beginWrite(target),
      history.begin({ ...change, trashId }),
    ]);
    await spacing.wait(spacingKey);
    // Graph is not known to have a conditional delete. The nearest thing is to read the page just before the request.
    const latest = await this.#reread(kept).catch(async (error: unknown) => {
      await Promise.all([pending.refused(), recording.refused()]);
      throw error;
    });
    const isDeleted =
      latest !== 'edited' &&
      (await sendOnce(this.#dependencies, {
        pending,
        recording,
        spacingKey,
        send: () => this.#sendDelete(kept, latest?.eTag),
        check: async () => {
          const seen = await this.#reread(kept);
          if (!seen) return { landed: true };
          return seen === 'edited' ? 'unknown' : 'absent';
        },
        howToCheck: () =>
          `In a minute, repeat this call, which is safe: if it finds no such page, the page was deleted. ${aboutTrash(trashId)}`,
      }));
    if (!isDeleted) {
      await Promise.all([pending.unsure(), recording.refused()]);
      return undefined;
    }
    await pending.deleted();

    const trash = this.requireTrash();
    const tidy = (): Promise<void> =>
      trash.noteRemoved(trashId, change.kind).then(() => trash.purge(PURGED_AT_ONCE));
    await bestEffort(withDeadline(clock, TIME_TO_TIDY, tidy), log);
    return recording.done();
  }

  /** Undefined if the page is gone. */
  async #reread({ target, content }: Kept): Promise<PageContent | 'edited' | undefined> {
    const latest = await ignoreFailure(this.#dependencies.reader.content(target), 'not_found');
    return latest && fingerprintOf(latest) !== fingerprintOf(content) ? 'edited' : latest;
  }

  /** False if the page has been edited since it was last read. */
  async #sendDelete(kept: Kept, eTag: string | undefined): Promise<boolean> {
    const { writer, clock } = this.#dependencies;
    try {
      await ignoreFailure(writer.deletePage(kept.target, eTag), 'not_found');
      return true;
    } catch (error) {
      if (!eTag || !(error instanceof GraphFailure) || error.status !== 412) throw error;
      // The ETag is the content's. If that stays as it is, Graph has compared it with something else.
      await pause(clock, WRITE_LAG);
      const latest = await this.#reread(kept);
      return latest !== 'edited' && this.#sendDelete(kept, latest?.eTag === eTag ? undefined : latest?.eTag);
    }
  }
}
