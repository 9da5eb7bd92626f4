import { DAY, MINUTE, SECOND } from '../../core/clock.ts';
import { isFailure } from '../../core/failure.ts';
import { logBug, type Log } from '../../core/log.ts';
import type { Tokens } from '../../microsoft/tokens.ts';
import type { Keeper } from '../keeper.ts';
import { reachedNothing } from './report.ts';
import type { Survey } from '../status/sync-status.ts';
import type { Sync } from './sync.ts';

interface Pause {
  length: number;
  /** Whether it ends when a read finds work. A wait for requests, or after an outage, runs its course. */
  isRest?: boolean;
}

/** Lets the calls that a client makes on connecting go first. */
const AT_START: Pause = { length: 2 * SECOND };
const WHEN_DONE: Pause = { length: 20 * MINUTE, isRest: true };
const SHORTLY: Pause = { length: MINUTE, isRest: true };
const LONGEST_BACK_OFF = 32 * MINUTE;

/** What Cloud Scheduler does for a deployment, done by a process that keeps its CPU. */
export class BackgroundSync {
  readonly #keeper: Keeper;
  readonly #sync: Sync;
  readonly #tokens: Tokens;
  readonly #log: Log;
  #looping: Promise<void> | undefined;
  #pause: (Pause & { ending: AbortController }) | undefined;
  #fruitlessRuns = 0;
  #stopped = false;

  constructor(keeper: Keeper, sync: Sync, tokens: Tokens, log: Log) {
    this.#keeper = keeper;
    this.#sync = sync;
    this.#tokens = tokens;
    this.#log = log;
  }

  start(): void {
    this.#looping ??= this.#loop();
  }

  /** Ends a rest, because work has turned up. */
  wake(): void {
    if (this.#pause?.isRest) this.#pause.ending.abort();
  }

  /** No run starts after this. It resolves once the one under way has ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#pause?.ending.abort();
    await this.#looping;
  }

  async #loop(): Promise<void> {
    for (let pause = AT_START; !this.#stopped;) {
      this.#pause = { ...pause, ending: new AbortController() };
      await this.#keeper.clock.sleep(pause.length, this.#pause.ending.signal).catch(() => undefined);
      if (!this.#stopped) pause = await this.#runOnce().catch((error: unknown) => this.#afterFailure(error));
    }
  }

  async #runOnce(): Promise<Pause> {
    const { clock, gate } = this.#keeper;
    if (await this.#tokens.awaitsFirstSignIn()) return SHORTLY;
    const mode = modeFor(await this.#keeper.look(), clock.now());
    if (this.#stopped) return SHORTLY;
    const report = await this.#sync.run(mode);
    const isFruitless = report.outcome !== 'complete' && reachedNothing(report);
    if (!isFruitless) this.#fruitlessRuns = 0;
    if (report.outcome === 'complete') return report.done ? WHEN_DONE : SHORTLY;
    const forRequests = (await gate.quota()).backgroundResumesAt - clock.now();
    return { length: Math.max(isFruitless ? this.#backOff() : SECOND, forRequests) };
  }

  #afterFailure(error: unknown): Pause {
    const reason = isFailure(error) ? error.code : undefined;
    if (reason === 'conflict') return SHORTLY;
    if (reason) this.#log.warn({ event: 'sync-failed', reason });
    else logBug(this.#log, error);
    return { length: this.#backOff(), isRest: reason === 'sign_in' };
  }

  /** Runs that get nowhere must not use up the hour's requests. */
  #backOff(): number {
    return Math.min(MINUTE * 2 ** this.#fruitlessRuns++, LONGEST_BACK_OFF);
  }
}

/** Sweeps a tenth at a time for as long as any active section was last listed over a day ago. */
function modeFor({ sections }: Survey, now: number): 'due' | 'sweep' {
  const isOverdue = sections
    .values()
    .some(({ active, setback, manifest }) => active && !setback && now - (manifest.listing?.at ?? now) > DAY);
  return isOverdue ? 'sweep' : 'due';
}
