import { DAY, MINUTE, SECOND } from '../core/clock.ts';
import { isFailure } from '../core/failure.ts';
import { logBug, type Log } from '../core/log.ts';
import type { Keeper } from './keeper.ts';
import type { Survey } from './survey.ts';
import type { Sync } from './sync.ts';

/** Lets the calls that a client makes on connecting go first. */
const FIRST_RUN_AFTER = 2 * SECOND;
const WHEN_DONE = 20 * MINUTE;
/** Short, because the usual cause is a sign-in that the user is about to make. */
const AFTER_FAILURE = MINUTE;
const AFTER_OUTAGE = 5 * MINUTE;

/** What Cloud Scheduler does for a deployment, done by a process that keeps its CPU. */
export class BackgroundSync {
  readonly #keeper: Keeper;
  readonly #sync: Sync;
  readonly #log: Log;
  #looping: Promise<void> | undefined;
  #pause: { length: number; ending: AbortController } | undefined;
  #stopped = false;

  constructor(keeper: Keeper, sync: Sync, log: Log) {
    this.#keeper = keeper;
    this.#sync = sync;
    this.#log = log;
  }

  start(): void {
    this.#looping ??= this.#loop();
  }

  /** Ends a rest, because work has turned up. A wait for requests, or after a failure, runs its course. */
  wake(): void {
    if (this.#pause?.length === WHEN_DONE) this.#pause.ending.abort();
  }

  /** No run starts after this. It resolves once the one under way has ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#pause?.ending.abort();
    await this.#looping;
  }

  async #loop(): Promise<void> {
    for (let length = FIRST_RUN_AFTER; !this.#stopped;) {
      this.#pause = { length, ending: new AbortController() };
      await this.#keeper.clock.sleep(length, this.#pause.ending.signal).catch(() => undefined);
      if (!this.#stopped) length = await this.#runOnce().catch((error: unknown) => this.#afterFailure(error));
    }
  }

  /** Resolves to the wait before the next run. */
  async #runOnce(): Promise<number> {
    const { clock, gate } = this.#keeper;
    const mode = modeFor(await this.#keeper.look(), clock.now());
    if (this.#stopped) return 0;
    const { done, outcome } = await this.#sync.run(mode);
    if (outcome === 'complete') return done ? WHEN_DONE : AFTER_FAILURE;
    return Math.max(SECOND, (await gate.quota()).backgroundResumesAt - clock.now());
  }

  #afterFailure(error: unknown): number {
    if (!isFailure(error)) logBug(this.#log, error);
    else if (error.code !== 'conflict') this.#log.warn({ event: 'sync-failed', reason: error.code });
    return isFailure(error, 'sign_in', 'conflict') ? AFTER_FAILURE : AFTER_OUTAGE;
  }
}

/** Sweeps a tenth at a time for as long as any active section was last listed over a day ago. */
function modeFor({ sections }: Survey, now: number): 'due' | 'sweep' {
  const isOverdue = sections
    .values()
    .some(({ active, setback, manifest }) => active && !setback && now - (manifest.listing?.at ?? now) > DAY);
  return isOverdue ? 'sweep' : 'due';
}
