import { DAY, MINUTE } from '../../core/clock.ts';
import { Directory } from '../../model/directory.ts';
import type { Notebook, Section, SectionGroup, Tree } from '../../model/model.ts';
import type { TreeRecord } from '../storage/records.ts';
import { LISTING_LAG, unexpired } from '../status/timing.ts';

/** What a plain list of notebooks shows: nothing of what lies in them. */
export const unreadTree = (notebooks: Notebook[]): Tree => ({
  notebooks,
  groups: [],
  sections: [],
  unreadIds: notebooks.map(({ id }) => id),
});

/** The tree that Graph just gave, plus what it could not show: unread branches, and containers that we just created. */
export function mergeTree(former: TreeRecord | undefined, tree: Tree, now: number): TreeRecord {
  if (!former) return { ...tree, createdUntil: {}, vanishedUntil: {} };

  const createdUntil = unexpired(former.createdUntil, now);
  const formerDirectory = new Directory([former]);
  const unread = tree.unreadIds.flatMap((id) => formerDirectory.get(id) ?? []);
  const unseen = unread.flatMap((parent) => formerDirectory.descendantsOf(parent));
  const keptIds = new Set([...Object.keys(createdUntil), ...unseen.map(({ id }) => id)]);
  const withKept = <T extends { id: string }>(listed: T[], before: T[]): T[] => {
    const listedIds = new Set(listed.map(({ id }) => id));
    return [...listed, ...before.filter(({ id }) => keptIds.has(id) && !listedIds.has(id))];
  };

  const notebooks = withKept(tree.notebooks, former.notebooks);
  const vanishedUntil = unexpired(former.vanishedUntil, now);
  for (const { id } of former.notebooks) vanishedUntil[id] = now + DAY;
  for (const { id } of notebooks) delete vanishedUntil[id];

  return {
    notebooks,
    groups: withKept(tree.groups, former.groups),
    sections: withKept(tree.sections, former.sections),
    unreadIds: tree.unreadIds,
    createdUntil,
    vanishedUntil,
  };
}

/** `tree` with `level` as what lies directly in one unread container. */
export function withLevel(tree: TreeRecord, parentId: string, level: Tree, now: number): TreeRecord {
  const levelIds = new Set([...level.groups, ...level.sections].map(({ id }) => id));
  const directory = new Directory([tree]);
  const parent = directory.get(parentId);
  const formerIds = new Set(parent && directory.descendantsOf(parent).map(({ id }) => id));
  const stays = ({ id }: { id: string }): boolean => !levelIds.has(id) && !formerIds.has(id);
  const grafted = {
    notebooks: tree.notebooks,
    groups: [...tree.groups.filter(stays), ...level.groups],
    sections: [...tree.sections.filter(stays), ...level.sections],
    unreadIds: [...tree.unreadIds.filter((id) => id !== parentId && stays({ id })), ...level.unreadIds],
  };
  return mergeTree(tree, grafted, now);
}

/** The time between two reads of a tree by plain lists: a minute a request, and longer than `$expand`'s known outages. */
export function timeBetweenPlainReads(tree: Tree | undefined): number {
  const requests = tree ? 2 * (tree.notebooks.length + tree.groups.length) : 0;
  return Math.max(15, requests) * MINUTE;
}

export type CreatedContainer =
  | { notebooks: [Notebook] }
  | { groups: [SectionGroup] }
  | { sections: [Section] };

export function withCreated(tree: TreeRecord, created: CreatedContainer, now: number): TreeRecord {
  const added = { notebooks: [], groups: [], sections: [], ...created };
  const ids = [...added.notebooks, ...added.groups, ...added.sections].map(({ id }) => id);
  const isOther = ({ id }: { id: string }): boolean => !ids.includes(id);
  return {
    ...tree,
    notebooks: [...tree.notebooks.filter(isOther), ...added.notebooks],
    groups: [...tree.groups.filter(isOther), ...added.groups],
    sections: [...tree.sections.filter(isOther), ...added.sections],
    createdUntil: { ...tree.createdUntil, ...Object.fromEntries(ids.map((id) => [id, now + LISTING_LAG])) },
  };
}
