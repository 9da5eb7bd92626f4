import { MINUTE, SECOND, type Clock } from '../../core/clock.ts';
import { isFailure, type Failure } from '../../core/failure.ts';
import { GraphFailure } from '../../graph/failure.ts';
import { isGeneral } from '../../mirror/index.ts';

/** After this many reads in a row have met an outage, going on would only fail every other page too. */
const MOST_OUTAGES = 5;

/** Whether the same read may well succeed in a later run. */
export const isTransient = (failure: Failure): boolean =>
  ['unavailable', 'timeout', 'budget_spent'].includes(failure.code);

/** Waits out OneNote's limits, and tells a failure of one item from one that ends the export. */
export class Retries {
  /** Milliseconds spent waiting. */
  waited = 0;
  readonly #clock: Clock;
  readonly #signal: AbortSignal;
  readonly #onWait: (cause: Failure, ms: number) => void;
  #outages = 0;

  constructor(clock: Clock, signal: AbortSignal, onWait: (cause: Failure, ms: number) => void) {
    this.#clock = clock;
    this.#signal = signal;
    this.#onWait = onWait;
  }

  /** Repeats `read` until it is not throttled. A read context remembers failures, so each attempt needs a new one. */
  async run<T>(read: () => Promise<T>): Promise<T> {
    for (;;) {
      this.#signal.throwIfAborted();
      try {
        return await read();
      } catch (error) {
        if (!isFailure(error, 'throttled')) throw error;
        const retryAt = error instanceof GraphFailure ? error.retryAt : undefined;
        const wait = retryAt ? Math.max(SECOND, retryAt - this.#clock.now()) : MINUTE;
        this.#onWait(error, wait);
        await this.#clock.sleep(wait, this.#signal);
        this.waited += wait;
      }
    }
  }

  /** As `run`, but a failure that concerns only this item is the result. */
  async item<T>(read: () => Promise<T>): Promise<T | Failure> {
    try {
      const result = await this.run(read);
      this.#outages = 0;
      return result;
    } catch (error) {
      if (!isFailure(error) || (isGeneral(error) && !isTransient(error))) throw error;
      // A reply with a status is about the item: stopping there would block every later run at the same place.
      const isOutage = error instanceof GraphFailure && error.status === undefined && isTransient(error);
      if (isOutage && ++this.#outages >= MOST_OUTAGES) throw error;
      return error;
    }
  }
}
