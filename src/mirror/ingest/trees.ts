import { isDeepStrictEqual } from 'node:util';
import { DAY } from '../../core/clock.ts';
import { Directory } from '../../model/directory.ts';
import type { Tree } from '../../model/model.ts';
import { LISTING_LAG, REFRESH_PAUSE, unexpired } from '../status/timing.ts';
import type { Change, TreeRecord, Value } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';
import type { Observation } from './observation.ts';

export function afterTree(
  state: MirrorState,
  seen: Observation<'tree' | 'tree-level' | 'tree-failed'>,
): Change[] {
  const { root, start } = seen;
  const former = state.get('tree', root);
  const check: Value<'check'> = state.get('check', root) ?? {
    at: null,
    retryAt: null,
    pendingIds: [],
    isByLevels: false,
  };
  if (state.hasChanged('check', root, start) && (check.at ?? 0) >= start.local) return [];
  const storing = (tree: TreeRecord | undefined, fields: Partial<Value<'check'>>): Change[] => [
    ...(tree && !isDeepStrictEqual(tree, former) ? [{ kind: 'tree', id: root, value: tree } as const] : []),
    { kind: 'check', id: root, value: { ...check, ...fields } },
  ];

  if (seen.kind === 'tree-failed') return storing(former, { retryAt: start.local + REFRESH_PAUSE });
  if (seen.kind === 'tree') {
    const pendingIds = seen.isResumable ? seen.tree.unreadIds : [];
    return storing(mergeTree(former, seen.tree, start.local), {
      at: start.local,
      firstAt: check.firstAt ?? start.graph,
      retryAt: null,
      pendingIds,
      isByLevels: false,
    });
  }
  // A container whose level could not be had stays unread. The check keeps the time at which the top was read.
  const { parentId, level } = seen;
  if (!check.pendingIds.includes(parentId)) return [];
  return storing(former && level && withLevel(former, parentId, level, start.local), {
    pendingIds: [...check.pendingIds.filter((id) => id !== parentId), ...(level?.unreadIds ?? [])],
    isByLevels: check.isByLevels || level !== undefined,
  });
}

export function afterCreatedContainer(
  state: MirrorState,
  { container, start }: Observation<'container-created'>,
): Change[] {
  const { type, ...created } = container;
  const tree = state.get('tree', created.root);
  if (!tree) return [];
  const list = ({ notebook: 'notebooks', sectionGroup: 'groups', section: 'sections' } as const)[type];
  const createdUntil = { ...tree.createdUntil, [created.id]: start.local + LISTING_LAG };
  const value = {
    ...tree,
    [list]: [...tree[list].filter(({ id }) => id !== created.id), created],
    createdUntil,
  };
  return [{ kind: 'tree', id: created.root, value }];
}

/** The tree that Graph just gave, plus what it could not show: unread branches, and containers that we just created. */
function mergeTree(former: TreeRecord | undefined, tree: Tree, now: number): TreeRecord {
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
    ...(tree.problems && { problems: tree.problems }),
    createdUntil,
    vanishedUntil,
  };
}

/** `tree` with `level` as what lies directly in one unread container. */
function withLevel(tree: TreeRecord, parentId: string, level: Tree, now: number): TreeRecord {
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
