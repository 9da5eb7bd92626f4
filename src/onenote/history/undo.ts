import { Failure, ignoreFailure, isFailure } from '../../core/failure.ts';
import { tryAgainAt } from '../../graph/failure.ts';
import { WRITE_SETTLES_AFTER } from '../../mirror/index.ts';
import { locate, placeOutsideTree, rowOf, titleOf, type PageRow } from '../../model/places.ts';
import type { Change, Versions, Whereabouts } from '../../user-data/changes.ts';
import { KEPT_DAYS } from '../../user-data/expiry.ts';
import type { WriteDependencies } from '../write/dependencies.ts';
import { requireLease } from '../write/locks.ts';
import type { PageMover } from '../write/move.ts';
import type { PageEditor } from '../write/page-editor.ts';
import type { PageRemover } from '../write/remove.ts';
import { quoted } from '../write/reports.ts';
import type { PageRestorer } from '../write/restore.ts';
import type { LivePage, PageReference } from '../write/targets.ts';
import { changeIdFrom, type Recorded, type UndoIds } from './history.ts';
import { whyNotUndoable } from './list.ts';

type Undone = PageRow & Recorded;

interface Writers {
  editor: PageEditor;
  remover: PageRemover;
  mover: PageMover;
  restorer: PageRestorer;
}

/** An undo's id follows from its change's, so that any later call, on any instance, finds it. */
const undoIdsOf = ({ id }: Change): UndoIds => ({ id: changeIdFrom('undo', id), undoes: id });

/** Takes back one of this server's writes, by another write. */
export class Undo {
  readonly #dependencies: WriteDependencies;
  readonly #writers: Writers;

  constructor(dependencies: WriteDependencies, writers: Writers) {
    this.#dependencies = dependencies;
    this.#writers = writers;
  }

  change(changeId: string): Promise<Undone> {
    return this.#dependencies.locks.take(
      async () => ({ id: (await this.#latestInChain(changeId)).change.id }),
      async (_, lock) => {
        requireLease(lock);
        const { change, isUndone, attempt } = await this.#latestInChain(changeId);
        if (isUndone) return this.#alreadyUndone(change);
        try {
          return await this.#takeBack(change, attempt);
        } catch (error) {
          if (!isFailure(error, 'write_unconfirmed')) throw error;
          const next =
            'In a minute, call undo_change again: it finishes this undo, and never makes it twice.';
          throw new Failure(error.code, error.what, next, { cause: error });
        }
      },
    );
  }

  /** Follows undo and redo to the last that was made. `attempt` is an undo of that one whose outcome is not known. */
  async #latestInChain(
    changeId: string,
  ): Promise<{ change: Change; isUndone: boolean; attempt: Change | undefined }> {
    const { changes } = this.#dependencies.history;
    let change = await changes.get(changeId);
    if (!change) {
      throw new Failure(
        'not_found',
        `No change has that id. One is kept for ${KEPT_DAYS} days.`,
        'list_changes gives the ids.',
      );
    }
    const obstacle = whyNotUndoable(change);
    if (obstacle) {
      throw new Failure(
        'unsupported',
        `That change cannot be undone here. ${obstacle}`,
        'list_changes shows what it removed, and edit_page can put that back. OneNote has its own page versions and recycle bin.',
      );
    }
    for (let isUndone = false; ; isUndone = !isUndone) {
      const undo: Change | undefined = await changes.get(undoIdsOf(change).id);
      if (undo?.state !== 'done') return { change, isUndone, attempt: undo };
      change = undo;
    }
  }

  async #takeBack(change: Change, attempt: Change | undefined): Promise<Undone> {
    const { history, clock } = this.#dependencies;
    const { editor, remover, mover, restorer } = this.#writers;
    const undoIds = undoIdsOf(change);
    if (change.kind === 'deleted') return restorer.restore(change, undoIds, attempt);

    const page = await this.#pageNow(change);
    if (change.kind === 'moved') {
      const { sectionId, root } = change.former!;
      const {
        trashId: _trashId,
        brokenLinks: _links,
        ...moved
      } = await mover.page(page, { section: sectionId ?? '', root, keepOriginal: false }, undoIds);
      return moved;
    }
    // Graph may not show such a write yet, and the undo would be planned from the page as it was before it.
    const settlesAt = (attempt ?? (change.state === 'sent' ? change : undefined))?.at ?? -Infinity;
    if (clock.now() < settlesAt + WRITE_SETTLES_AFTER) {
      throw new Failure(
        'unavailable',
        `Nothing was sent: ${attempt ? 'an earlier undo of this change' : 'this change'} may still be taking effect.`,
        tryAgainAt(settlesAt + WRITE_SETTLES_AFTER, clock.now()),
      );
    }
    if (change.kind === 'created') {
      const versions = await this.#versionsOf(change);
      const removing = remover.remove(
        page,
        (content) => this.#checkAsCreated(change, versions, content),
        undoIds,
      );
      const removed = await (attempt ? ignoreFailure(removing, 'not_found') : removing);
      if (removed) return { ...rowOf(removed.located), changeId: removed.changeId, note: removed.note };
      await history.confirm(undoIds.id);
      return this.#alreadyUndone(attempt!);
    }

    const undone =
      change.kind === 'renamed'
        ? await editor.undoRename(page, { from: change.title, to: change.formerTitle ?? '' }, undoIds)
        : await editor.undoEdit(page, await this.#versionsOf(change), undoIds);
    // With nothing left to take back, the earlier attempt has landed.
    return attempt && !undone.changeId ? { ...undone, changeId: await history.confirm(undoIds.id) } : undone;
  }

  /** The page's id changes whenever it is moved or restored. */
  async #pageNow(change: Change): Promise<PageReference> {
    const later = await Array.fromAsync(this.#dependencies.history.changes.since(change.at));
    let place: Whereabouts = change;
    let deletion: Change | undefined;
    for (const other of later.toReversed()) {
      if (other.state !== 'done') continue;
      if (other.kind === 'deleted' && other.pageId === place.pageId) deletion = other;
      if (other.former?.pageId === place.pageId) [place, deletion] = [other, undefined];
    }
    if (!deletion) return { page: place.pageId!, root: place.root === 'me' ? undefined : place.root };
    throw new Failure(
      'not_found',
      'Nothing was undone: the page has been deleted since.',
      deletion.by === 'server'
        ? `Undo that first: its changeId is ${deletion.id}.`
        : "Look in OneNote's recycle bin.",
    );
  }

  async #versionsOf(change: Change): Promise<Versions> {
    const versions = await this.#dependencies.history.changes.versionsOf(change);
    if (versions) return versions;
    throw new Failure(
      'not_found',
      'That change cannot be undone: the page as it was is not in the store.',
      'list_changes shows what it removed.',
    );
  }

  /** Deleting the page would take along whatever was added to it since. */
  async #checkAsCreated(change: Change, { after }: Versions, content: LivePage): Promise<void> {
    const { workers } = this.#dependencies;
    const {
      missing = [],
      moved = [],
      unexpected = [],
    } = (await workers.comparePages(content.html, after)) ?? {};
    const [was, is] = [
      [...missing, ...moved],
      [...unexpected, ...moved],
    ];
    const hasOtherInk =
      ((await workers.summarizeInk(content.inkml))?.version ?? null) !== (change.inkVersion ?? null);
    if (was.length + is.length === 0 && !hasOtherInk) return;
    const how = [
      was.length > 0 && `It had ${quoted(was)}.`,
      is.length > 0 && `Now it has ${quoted(is)}.`,
      hasOtherInk && 'Its handwriting differs.',
    ];
    throw new Failure(
      'conflict',
      `Nothing was undone: the page has changed since it was created. ${how.filter(Boolean).join(' ')}`,
      'Undo the later changes first, or use delete_page if it should go all the same.',
    );
  }

  /** Costs no request, so the row is as full as the mirror can make it. */
  async #alreadyUndone(undo: Change): Promise<Undone> {
    const { mirror } = await this.#dependencies.sources.open();
    const unknown = {
      level: null,
      order: null,
      webUrl: null,
      linkGuid: null,
      createdDateTime: null,
      lastModifiedDateTime: null,
    };
    const page = { ...unknown, id: undo.pageId ?? '', title: titleOf(undo) };
    const located = mirror?.page(page.id) ?? locate(placeOutsideTree(undo.root, undo), page);
    return {
      ...rowOf(located),
      changeId: undo.id,
      note: 'An earlier call undid this change; nothing was sent.',
    };
  }
}
