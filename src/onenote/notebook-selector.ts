import { Failure, ignoreFailure } from '../core/failure.ts';
import { joinNotes } from '../core/notes.ts';
import type { Notebook, Root } from '../model/model.ts';
import {
  isSelected,
  readSelection,
  salvageSelection,
  unknownIds,
  updateSelection,
  type Selection,
  type UnknownIds,
} from '../mirror/index.ts';
import type { Store } from '../store/store.ts';
import { lookUp } from './lookup/lookup.ts';
import type { ReadContext, Sources } from './sources/sources.ts';

/** A list that is absent stays as it is; null is all. */
export interface Choice {
  notebookIds?: string[] | null | undefined;
  activeNotebookIds?: string[] | null | undefined;
}

export type Chosen = Pick<Selection, 'notebookIds' | 'activeNotebookIds'> &
  UnknownIds & {
    notebooks: { id: string; displayName: string; container: Root; active: boolean }[];
    note: string | null;
  };

/** Chooses the notebooks that are mirrored, and those of them that are kept up to date. */
export class NotebookSelector {
  readonly #sources: Sources;
  readonly #store: Store;

  constructor(sources: Sources, store: Store) {
    this.#sources = sources;
    this.#store = store;
  }

  async choose(choice: Choice, root: Root | undefined): Promise<Chosen> {
    if (!this.#store.blobs) {
      throw new Failure(
        'unsupported',
        'This server has no mirror, because it has no bucket.',
        'Set MIRROR_BUCKET.',
      );
    }
    const context = await this.#sources.open();
    const { selection: former, damaged } = await salvageSelection(this.#store);
    const notebooks = new Map<string, Notebook>();
    const idsOf = async (references: string[] | null): Promise<string[] | null> => {
      const ids = new Set<string>();
      for (const reference of references ?? []) {
        const notebook = await findNotebook(context, reference, former.notebookRoots[reference] ?? root);
        if (notebook) notebooks.set(notebook.id, notebook);
        ids.add(notebook?.id ?? reference);
      }
      return references && [...ids];
    };

    const notebookIds = await idsOf(
      choice.notebookIds === undefined ? former.notebookIds : choice.notebookIds,
    );
    const update: Partial<Selection> = {};
    if (choice.notebookIds !== undefined) {
      const rootOf = (id: string): Root => notebooks.get(id)?.root ?? former.notebookRoots[id] ?? 'me';
      const teamIds = notebookIds?.filter((id) => rootOf(id) !== 'me') ?? [];
      update.notebookIds = notebookIds;
      update.notebookRoots = Object.fromEntries(teamIds.map((id) => [id, rootOf(id)]));
    }
    if (choice.activeNotebookIds !== undefined)
      update.activeNotebookIds = await idsOf(choice.activeNotebookIds);
    if (notebookIds === null) {
      for (const notebook of (await context.trees.of('me', 'cached')).notebooks)
        notebooks.set(notebook.id, notebook);
    }

    const isChanged = Object.keys(update).length > 0;
    const selection = await (isChanged ? updateSelection(this.#store, update) : readSelection(this.#store));
    const remark =
      damaged.length > 0
        ? `The stored selection was damaged at ${damaged.join(' and ')}; it is now as shown here.`
        : context.withoutMirror;
    return describe(selection, [...notebooks.values()], remark);
  }
}

/** With a site or group named, a list can mix its notebooks with the user's own. */
async function findNotebook(
  context: ReadContext,
  reference: string,
  root: Root | undefined,
): Promise<Notebook | undefined> {
  const found = await ignoreFailure(
    lookUp(context, root, (lookup) => lookup.container(reference, ['notebook'])),
    'not_found',
  );
  return found?.container ?? (root && findNotebook(context, reference, undefined));
}

function describe(selection: Selection, notebooks: Notebook[], remark: string | undefined): Chosen {
  const { notebookIds, activeNotebookIds } = selection;
  const unknown = unknownIds(selection, notebooks);
  return {
    notebookIds,
    activeNotebookIds,
    ...unknown,
    notebooks: notebooks
      .filter((notebook) => isSelected(selection, notebook))
      .map(({ id, displayName, root }) => ({
        id,
        displayName,
        container: root,
        active: activeNotebookIds?.includes(id) ?? true,
      })),
    note: joinNotes(
      unknown.unknownNotebookIds.length > 0 &&
        'The unknown ids match no notebook and select nothing. For a team notebook, pass its siteId or groupId.',
      unknown.unknownActiveNotebookIds.length > 0 && 'Only a selected notebook can be active.',
      remark,
    ),
  };
}
