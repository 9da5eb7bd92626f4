import { z } from 'zod';
import type { Address, Root } from '../model/model.ts';
import { RootSchema } from '../model/root-schema.ts';
import { readStored, versioned } from '../store/format.ts';
import type { Fields, Store } from '../store/store.ts';

const ids = z.array(z.string().trim()).nullable().default(null);

const Selection = z.object({
  /** Null is every notebook of the user's own. */
  notebookIds: ids,
  /** Null is all that are selected. The others are frozen. */
  activeNotebookIds: ids,
  /** The site or group of each selected notebook that is not the user's own. */
  notebookRoots: z.record(z.string(), RootSchema).default({}),
});
export type Selection = z.infer<typeof Selection>;

export const EVERY_NOTEBOOK = Selection.parse({});

/** Read on every use, because it can be edited in the Firestore console. */
export async function readSelection(store: Store): Promise<Selection> {
  return readStored(Selection, (await store.documents.get(store.mirrorRoot)) ?? {}, 'mirror selection');
}

/** For whoever is about to change it: a damaged field has its default, and is named. */
export async function salvageSelection(store: Store): Promise<{ selection: Selection; damaged: string[] }> {
  const fields = (await store.documents.get(store.mirrorRoot)) ?? {};
  return {
    selection: readStored(Selection, undamaged(fields), 'mirror selection'),
    damaged: damagedIn(fields),
  };
}

const damagedIn = (fields: Fields): string[] =>
  Object.entries(Selection.shape).flatMap(([name, schema]) =>
    schema.safeParse(fields[name]).success ? [] : [name],
  );

function undamaged(fields: Fields): Fields {
  const damaged = damagedIn(fields);
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !damaged.includes(name)));
}

export function updateSelection(store: Store, update: Partial<Selection>): Promise<Selection> {
  return store.documents.transact(async (transaction) => {
    const fields = { ...undamaged((await transaction.get(store.mirrorRoot)) ?? {}), ...update };
    const selection = readStored(Selection, fields, 'mirror selection');
    transaction.set(store.mirrorRoot, versioned(fields));
    return selection;
  });
}

export function selectedRoots({ notebookIds, notebookRoots }: Selection): Root[] {
  return [...new Set<Root>(['me', ...(notebookIds ?? []).flatMap((id) => notebookRoots[id] ?? [])])];
}

export function isSelected({ notebookIds, notebookRoots }: Selection, notebook: Address): boolean {
  if (notebookIds === null) return notebook.root === 'me';
  return notebookIds.includes(notebook.id) && (notebookRoots[notebook.id] ?? 'me') === notebook.root;
}

export function isActive(selection: Selection, notebook: Address): boolean {
  return isSelected(selection, notebook) && (selection.activeNotebookIds?.includes(notebook.id) ?? true);
}

export interface UnknownIds {
  unknownNotebookIds: string[];
  /** Not a selected notebook, so naming it as active does nothing. */
  unknownActiveNotebookIds: string[];
}

export function unknownIds(selection: Selection, notebooks: Address[]): UnknownIds {
  const selected = new Set(
    notebooks.filter((notebook) => isSelected(selection, notebook)).map(({ id }) => id),
  );
  return {
    unknownNotebookIds: selection.notebookIds?.filter((id) => !selected.has(id)) ?? [],
    unknownActiveNotebookIds: selection.activeNotebookIds?.filter((id) => !selected.has(id)) ?? [],
  };
}
