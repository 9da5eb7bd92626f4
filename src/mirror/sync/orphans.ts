import { HOUR } from '../../core/clock.ts';
import { discarding } from '../ingest/pages.ts';
import { catchUp, type Dependencies } from '../dependencies.ts';
import type { Change, Manifest } from '../storage/records.ts';
import type { Replica } from '../storage/replica.ts';

/** Well inside what one Firestore transaction takes. */
const BATCH = 100;

/** Removes what no selected tree and manifest lead to any more. Resolves to the pages that it removed. */
export async function collectOrphans(mirror: Dependencies): Promise<string[]> {
  const { replica, resources, clock } = mirror;
  await catchUp(mirror);
  const pageIds = [];
  for (;;) {
    const removed = await replica.commit(() => orphansIn(replica, clock.now()).slice(0, BATCH));
    if (removed.length === 0) break;
    pageIds.push(...removed.filter(({ kind }) => kind === 'content').map(({ id }) => id));
  }
  await replica.collect(clock.now() - HOUR);
  const { state, sections } = replica.status;
  // A manifest names the notebook that its section was first seen in.
  const notebookIds = [
    ...new Set(
      state.all('section').map(([id, manifest]) => (sections.get(id)?.section ?? manifest).notebookId),
    ),
  ];
  await resources.evict(notebookIds);
  await mirror.listener?.onCopiesKept(notebookIds);
  return pageIds;
}

function orphansIn({ status, index }: Replica, now: number): Change[] {
  const { state, roots, sections } = status;
  const trees = roots.map((root) => state.get('tree', root));
  if (trees[0] === undefined) return [];

  const isBeingWritten = ({ dirtyFlags }: Pick<Manifest, 'dirtyFlags'>): boolean =>
    dirtyFlags.some((flag) => flag.settlesAt > now);
  const mayReturn = (notebookId: string): boolean =>
    trees.some((tree) => (tree?.vanishedUntil[notebookId] ?? 0) > now);
  const manifests = state.all('section');
  const kept = new Map(
    manifests.filter(
      ([id, manifest]) => sections.has(id) || mayReturn(manifest.notebookId) || isBeingWritten(manifest),
    ),
  );
  const keptPages = new Set([...kept.values()].flatMap((manifest) => manifest.pages.map(({ id }) => id)));
  const pageIds = new Set([...state.all('page'), ...state.all('content')].map(([id]) => id));

  const unused = (kind: 'files' | 'attachment', used: Set<string>): Change[] =>
    state.all(kind).flatMap(([id]) => (used.has(id) ? [] : [{ kind, id, value: null }]));
  const ofOtherRoots = (['tree', 'check', 'idRule'] as const).flatMap((kind) =>
    state
      .all(kind)
      .flatMap(([id]): Change[] => (roots.some((root) => root === id) ? [] : [{ kind, id, value: null }])),
  );
  return [
    ...manifests.flatMap(([id]): Change[] => (kept.has(id) ? [] : [{ kind: 'section', id, value: null }])),
    ...[...pageIds]
      .filter((id) => !keptPages.has(id) && !isBeingWritten(state.get('page', id) ?? { dirtyFlags: [] }))
      .flatMap((id) => discarding(state, id)),
    ...ofOtherRoots,
    ...unused('files', new Set([...sections.values()].map(({ section }) => section.notebookId))),
    ...unused('attachment', new Set(index.lists.attachments().map(({ resourceId }) => resourceId))),
  ];
}
