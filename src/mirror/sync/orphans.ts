import { HOUR } from '../../core/clock.ts';
import { discarding } from '../ingest/pages.ts';
import type { Keeper } from '../keeper.ts';
import type { Change, Manifest } from '../storage/records.ts';
import type { Selection } from '../selection.ts';
import type { Survey } from '../status/sync-status.ts';

/** Well inside what one Firestore transaction takes. */
const BATCH = 100;

/** Removes what no selected tree and manifest lead to any more. Resolves to the number of pages removed. */
export async function collectOrphans(keeper: Keeper, selection: Selection): Promise<number> {
  let pages = 0;
  for (;;) {
    let removed: Change[] = [];
    await keeper.replica.commit(
      () => (removed = orphansIn(keeper.survey(selection), keeper.clock.now()).slice(0, BATCH)),
    );
    if (removed.length === 0) break;
    pages += removed.filter(({ kind }) => kind === 'content').length;
  }
  await keeper.replica.collect(keeper.clock.now() - HOUR);
  return pages;
}

function orphansIn(survey: Survey, now: number): Change[] {
  const { state, roots, sections } = survey;
  const trees = roots.map((root) => state.get('tree', root));
  if (trees[0] === undefined) return [];

  const isBeingWritten = ({ marks }: Pick<Manifest, 'marks'>): boolean =>
    marks.some((mark) => mark.settlesAt > now);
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

  const ofOtherRoots = (['tree', 'check'] as const).flatMap((kind) =>
    state
      .all(kind)
      .flatMap(([id]): Change[] => (roots.some((root) => root === id) ? [] : [{ kind, id, value: null }])),
  );
  return [
    ...manifests.flatMap(([id]): Change[] => (kept.has(id) ? [] : [{ kind: 'section', id, value: null }])),
    ...[...pageIds]
      .filter((id) => !keptPages.has(id) && !isBeingWritten(state.get('page', id) ?? { marks: [] }))
      .flatMap((id) => discarding(state, id)),
    ...ofOtherRoots,
  ];
}
