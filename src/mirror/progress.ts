import { joinNotes } from '../core/notes.ts';
import type { ViewState } from './answer-freshness.ts';
import type { Coverage } from './coverage.ts';
import type { Dependencies } from './dependencies.ts';
import { aboutSilentEdits } from './search-scope.ts';
import type { Backlog } from './status/backlog.ts';
import { Planner } from './sync/planner.ts';

/** How far the mirror is, for a person. */
export interface Progress {
  backlog: Backlog;
  lacksFileScope: boolean;
  coverage: Coverage;
  note: string | null;
}

export async function progressOf(
  mirror: Dependencies,
  view: ViewState,
  { gaps, coverage }: { gaps: string[]; coverage: Coverage },
): Promise<Progress> {
  const planner = await Planner.for(mirror);
  const silentEdits = aboutSilentEdits(view, [...view.status.sections.values()]);
  return {
    backlog: planner.backlog(view.check.asOf),
    lacksFileScope: planner.lacksFileScope,
    coverage,
    note: joinNotes(view.impairment?.message, ...gaps, silentEdits),
  };
}
