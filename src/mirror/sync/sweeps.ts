import { sweepTasks } from '../status/plan.ts';
import { ONLY, SWEEP_MODES, type Change } from '../storage/records.ts';
import type { SyncStatus } from '../status/sync-status.ts';

/** A plain sweep takes a tenth of the sections. */
const SWEEPS_FOR_ALL = 10;

export type SweepMode = (typeof SWEEP_MODES)[number];

/** Asks for sections to be listed again. While a sweep at least as wide is unfinished, that one goes on instead. */
export function askingForSweep(status: SyncStatus, mode: SweepMode, now: number): Change[] {
  const former = status.state.get('sweep', ONLY);
  const isUnfinished = former !== undefined && sweepTasks(status, now).length > 0;
  if (isUnfinished && SWEEP_MODES.indexOf(former.mode) >= SWEEP_MODES.indexOf(mode)) return [];

  const listed = [...status.sections.values()]
    .flatMap(({ section, active, state, manifest: { listing } }) =>
      listing && state !== 'failing' && (active || mode === 'all') ? [{ id: section.id, ...listing }] : [],
    )
    .toSorted((a, b) => a.at - b.at || a.count - b.count);
  const asked = mode === 'sweep' ? listed.slice(0, Math.ceil(listed.length / SWEEPS_FOR_ALL)) : listed;
  const counts = Object.fromEntries(asked.map(({ id, count }) => [id, count]));
  return [{ kind: 'sweep', id: ONLY, value: { mode, counts } }];
}
