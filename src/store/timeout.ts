import { HOUR, SECOND, type Clock } from '../core/clock.ts';
import { timeLeft } from '../core/deadline.ts';

/** How long Google may stay silent. Left alone, its clients retry for minutes. */
export const IDLE_TIMEOUT = 5 * SECOND;
/** Granted even past the deadline, so that a call which ran out of time can still record that it did. */
const GRACE_PERIOD = SECOND;

export class NoAnswer extends Error {}

export interface Waiting {
  /** Aborts when the caller stops waiting. */
  signal: AbortSignal;
  /** Starts the wait anew: a long answer that keeps arriving is no outage. */
  progress(this: void): void;
}

/** Rejects with `NoAnswer` after a silence of `idleTimeout`, or at the deadline. Waits in real time, as the clients do. */
export async function withIdleTimeout<T>(
  clock: Clock,
  work: (waiting: Waiting) => Promise<T>,
  idleTimeout: number = IDLE_TIMEOUT,
): Promise<T> {
  const controller = new AbortController();
  const givenUp = Promise.withResolvers<never>();
  const giveUp = () => {
    givenUp.reject(new NoAnswer());
    controller.abort();
  };
  const silence = setTimeout(giveUp, idleTimeout);
  const deadline = setTimeout(giveUp, Math.min(Math.max(timeLeft(clock), GRACE_PERIOD), HOUR));
  try {
    return await Promise.race([
      givenUp.promise,
      work({ signal: controller.signal, progress: () => void silence.refresh() }),
    ]);
  } finally {
    clearTimeout(silence);
    clearTimeout(deadline);
  }
}
