import { DAY, MINUTE, SECOND } from '../core/clock.ts';
import { isFailure } from '../core/failure.ts';
import { logBug, type Log } from '../core/log.ts';
import type { Keeper } from './keeper.ts';
import type { Sync } from './sync.ts';

/** Lets the calls that a client makes on connecting go first. */
const FIRST_RUN_AFTER = 2 * SECOND;
const WHEN_DONE = 20 * MINUTE;
/** Short, because the usual cause is a sign-in that the user is about to make. */
const AFTER_FAILURE = MINUTE;
const AFTER_OUTAGE = 5 * MINUTE;

/** What Cloud Scheduler does for a deployment, done by a process that keeps its CPU. It ends when `signal` aborts. */
export async function syncInBackground(
  keeper: Keeper,
  sync: Sync,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  let wait = FIRST_RUN_AFTER;
  for (;;) {
    await keeper.clock.sleep(wait, signal).catch(() => undefined);
    try {
      const mode = signal.aborted ? undefined : await modeNow(keeper);
      if (!mode || signal.aborted) return;
      const { done } = await sync.run(mode);
      const { backgroundResumesAt } = await keeper.gate.quota();
      wait = done ? WHEN_DONE : Math.max(SECOND, backgroundResumesAt - keeper.clock.now());
    } catch (error) {
      if (!isFailure(error)) logBug(log, error);
      else if (error.code !== 'conflict') log.warn({ event: 'sync-failed', reason: error.code });
      wait = isFailure(error, 'sign_in', 'conflict') ? AFTER_FAILURE : AFTER_OUTAGE;
    }
  }
}

/** Sweeps a tenth at a time for as long as any active section was last listed over a day ago. */
async function modeNow(keeper: Keeper): Promise<'due' | 'sweep'> {
  const cutoff = keeper.clock.now() - DAY;
  const sections = [...(await keeper.look()).sections.values()];
  const isOverdue = sections.some(
    ({ active, setback, manifest }) => active && !setback && (manifest.listing?.at ?? Infinity) < cutoff,
  );
  return isOverdue ? 'sweep' : 'due';
}
