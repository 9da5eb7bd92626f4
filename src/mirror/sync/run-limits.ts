import { SECOND, type Clock } from '../../core/clock.ts';
import { raceAbort, timeLeft, withDeadline } from '../../core/deadline.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import { RequestBudget } from '../../graph/limits/request-budget.ts';
import { AuthFailure } from '../../microsoft/failures.ts';

/** With less than this left, no request is begun or repeated. */
const LEAST_TIME = 2 * SECOND;

export const usedUp = (what: 'time' | 'requests'): Failure =>
  new Failure('budget_spent', `This run has used its ${what}.`, 'The next run continues from here.');

/** Whether a failure concerns all requests alike, and so says nothing about the item that met it. */
export const isGeneral = (failure: Failure): boolean =>
  failure instanceof AuthFailure ||
  ['budget_spent', 'throttled', 'sign_in', 'store_unavailable'].includes(failure.code);

/** Turns a failure of this one item into a value; anything else goes on up. */
export function itemFailure(error: unknown): Failure {
  if (!isFailure(error) || isGeneral(error)) throw error;
  return error;
}

/** The requests and the time of one run. The time binds only its requests, so what has arrived can still be stored. */
export class RunLimits {
  readonly budget: RequestBudget;
  /** What ended this part of the run before its work did. */
  stoppedBy: Failure | undefined;
  readonly #clock: Clock;
  readonly #endsAt: number;

  constructor(clock: Clock, requests: number, time: number) {
    this.budget = new RequestBudget(requests);
    this.#clock = clock;
    this.#endsAt = clock.now() + Math.min(time, timeLeft(clock) - LEAST_TIME);
  }

  get timeLeft(): number {
    return this.#endsAt - this.#clock.now();
  }

  get isOutOfTime(): boolean {
    return this.timeLeft < LEAST_TIME;
  }

  /** For work that knows no deadline. When the run ends, the work goes on without it. */
  waitFor<T>(work: Promise<T>): Promise<T> {
    const ended = AbortSignal.any([this.budget.cancelled, this.#clock.timeout(this.timeLeft)]);
    return raceAbort(work, ended, () => usedUp('time'));
  }

  /** A request that our own deadline cuts short is not OneNote's failure. Shutting down waits for no reply. */
  async send<T>(request: () => Promise<T>): Promise<T> {
    try {
      const sent = withDeadline(this.#clock, this.timeLeft, request);
      return await raceAbort(sent, this.budget.cancelled, () => usedUp('time'));
    } catch (error) {
      throw this.isOutOfTime && isFailure(error, 'timeout', 'unavailable', 'throttled')
        ? usedUp('time')
        : error;
    }
  }
}
