import { Failure } from '../../core/failure.ts';
import { bestEffort } from '../../core/log.ts';
import { WRITE_LAG } from '../../mirror/index.ts';
import { rowOf, titleOf, type PageRow } from '../../model/places.ts';
import type { Todo } from '../../page/digest.ts';
import type { Resource } from '../../page/model.ts';
import type { Body } from '../../page/write/body.ts';
import type { Edit, EditPlan } from '../../page/write/edit.ts';
import type { PageChange } from '../../page/write/page-change.ts';
import type { TodoChange } from '../../page/write/todo.ts';
import type { Versions } from '../../user-data/changes.ts';
import type { Recorded, UndoIds } from '../history/history.ts';
import { findShownFiles, type BytesOf } from './copied-files.ts';
import type { WriteDependencies } from './dependencies.ts';
import { pause } from './once.ts';
import type { PagePatcher, Patched } from './patcher.ts';
import type { LocatedTarget, PageReference, Target, WriteTargets } from './targets.ts';

type Written = PageRow & Recorded;
type Changed = Recorded & { pageId: string; pageTitle: string; changed: boolean };

/** The changes that can be made to a page that exists, each under the page's lock. */
export class PageEditor {
  readonly #dependencies: WriteDependencies;
  readonly #targets: WriteTargets;
  readonly #patcher: PagePatcher;

  constructor(dependencies: WriteDependencies, targets: WriteTargets, patcher: PagePatcher) {
    this.#dependencies = dependencies;
    this.#targets = targets;
    this.#patcher = patcher;
  }

  append(page: PageReference, body: Body): Promise<Written & { placement: string }> {
    const changeOf = (shown: Resource[]) => ({ kind: 'append', body, shown }) as const;
    return this.#locked(page, changeOf, async (found, change, bytesOf) => {
      const target = await this.#targets.locate(found);
      const patched = await this.#patcher.patch(target, change, { bytesOf });
      return { ...this.#written(target, patched), placement: patched.plan.placement };
    });
  }

  edit(page: PageReference, edits: Edit[]): Promise<Changed & Pick<EditPlan, 'blocks'>> {
    const changeOf = (shown: Resource[]) => ({ kind: 'edit', edits, shown }) as const;
    return this.#locked(page, changeOf, async (target, change, bytesOf) => {
      const patched = await this.#patcher.patch(target, change, { bytesOf, approve: sameOccurrences() });
      return { ...changed(target, patched), blocks: patched.plan.blocks };
    });
  }

  setTodo(page: PageReference, { text, done, occurrence }: TodoChange): Promise<Changed & Todo> {
    const changeOf = () => ({ kind: 'todo', change: { text, done, occurrence } }) as const;
    return this.#locked(page, changeOf, async (target, change) => {
      const patched = await this.#patcher.patch(target, change, { approve: sameOccurrences() });
      return { ...patched.plan.todo, ...changed(target, patched) };
    });
  }

  retitle(page: PageReference, title: string): Promise<Written> {
    return this.#locked(
      page,
      () => ({ kind: 'title', title }) as const,
      async (found, change) => {
        const target = await this.#targets.locate(found);
        return this.#written(target, await this.#patcher.patch(target, change), title);
      },
    );
  }

  undoRename(
    page: PageReference,
    { from, to }: Record<'from' | 'to', string>,
    undo: UndoIds,
  ): Promise<Written> {
    const approve = (_: unknown, { title }: { title: string }): boolean => {
      if (title === from || title === to) return title !== to;
      throw new Failure(
        'conflict',
        `Nothing was undone: the change named the page "${from}", and it is now "${title}".`,
        `To go back to "${to}" all the same, use update_page_title.`,
      );
    };
    return this.#locked(
      page,
      () => ({ kind: 'title', title: to }) as const,
      async (found, change) => {
        const target = await this.#targets.locate(found);
        return this.#written(target, await this.#patcher.patch(target, change, { approve, undo }), to);
      },
    );
  }

  undoEdit(page: PageReference, { before, after, isSeen }: Versions, undo: UndoIds): Promise<Written> {
    const change = { kind: 'undo', edit: { before: before ?? '', after, isSeen } } as const;
    return this.#locked(page, undefined, async (found) => {
      const target = await this.#targets.locate(found);
      const bytesOf: BytesOf = ({ id }) => target.context.pages.resource(target.located, id);
      const patched = await this.#patcher.patch(target, change, {
        undo,
        bytesOf,
        // Graph may forget a picture that leaves the page. The mirror's cache keeps it, for undoing this undo.
        approve: async ({ dropped }) => {
          if (target.context.mirror)
            await bestEffort(Promise.all(dropped.map(bytesOf)), this.#dependencies.log);
          return true;
        },
      });
      return this.#written(target, patched);
    });
  }

  /** `changeOf` is given what is known of the pictures and files that the change copies. */
  #locked<Given extends PageChange, Result>(
    page: PageReference,
    changeOf: ((shown: Resource[]) => Given) | undefined,
    write: (target: Target, change: Given, bytesOf: BytesOf) => Promise<Result>,
  ): Promise<Result> {
    const { locks, sources, workers, reader, clock } = this.#dependencies;
    return locks.take(
      async () => {
        const context = await sources.open();
        const { shown, bytesIn } = await findShownFiles(this.#dependencies, context, changeOf?.([]) ?? {});
        const change = changeOf?.(shown) as Given;
        if (change) await workers.checkChange(change);
        const target = await this.#targets.find(page, context);
        return { id: target.id, target, change, bytesOf: bytesIn(target.root) };
      },
      async ({ target, change, bytesOf }, { isLeased }) => {
        const result = await write(target, change, bytesOf);
        if (isLeased) return result;
        // Another instance may be deleting the page, having last looked at it before the write showed.
        await pause(clock, WRITE_LAG);
        await this.#patcher.readAfterWrite(() => reader.content(target));
        return result;
      },
    );
  }

  #written(
    { located }: LocatedTarget,
    { before, changeId, note }: Patched<PageChange>,
    title = before.title,
  ): Written {
    const row = rowOf({ ...located, modifiedAt: this.#dependencies.gate.graphNow() });
    return { ...row, title: titleOf({ title }), changeId, note };
  }
}

function changed({ id }: Target, { plan, before, changeId, note }: Patched<PageChange>): Changed {
  return { pageId: id, pageTitle: before.title, changed: plan.commands.length > 0, changeId, note };
}

/** If matches come or go before a change is planned again, its `occurrence` would pick another one. */
function sameOccurrences(): (plan: { matchCounts: number[] }) => true {
  let first: string | undefined;
  return ({ matchCounts }) => {
    if ((first ??= matchCounts.join()) === matchCounts.join()) return true;
    throw new Failure(
      'conflict',
      'Nothing was changed: the page was edited meanwhile, and occurrence may now mean another match.',
      'Read the page again and repeat the edit.',
    );
  };
}
