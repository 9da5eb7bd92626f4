import { SECOND, type Clock } from '../core/clock.ts';
import { timeLeft } from '../core/deadline.ts';
import type { Service, Tokens } from '../microsoft/tokens.ts';
import { GraphFailure } from './failure.ts';

const PAUSES = [SECOND / 2, 2 * SECOND];
const LONGEST_PAUSE = 30 * SECOND;
const TIME_FOR_A_REQUEST = 2 * SECOND;

/** Whether the deadline leaves time to wait `ms` and then to send a request. */
export const canWait = (clock: Clock, ms: number): boolean => ms + TIME_FOR_A_REQUEST <= timeLeft(clock);

interface RetryOptions {
  tokens: Tokens;
  clock: Clock;
  service: Service;
  write: boolean;
  /** Ends a pause between two tries. */
  cancelled?: AbortSignal;
}

/** Repeats `attempt` once with a new token after a 401, and a read also briefly after a transient failure. */
export async function withRetries<T>(
  { tokens, clock, service, write, cancelled }: RetryOptions,
  attempt: (token: string) => Promise<T>,
): Promise<T> {
  const pauses = write ? [] : [...PAUSES];
  let token = await tokens.accessToken(service);
  let refreshed = false;
  for (;;) {
    try {
      return await attempt(token);
    } catch (error) {
      if (!(error instanceof GraphFailure)) throw error;
      if (error.status === 401 && !refreshed) {
        refreshed = true;
        token = await tokens.accessToken(service, token);
        continue;
      }
      const pause = Math.max(pauses.shift() ?? Infinity, (error.retryAt ?? 0) - clock.now());
      if (!error.transient || pause > LONGEST_PAUSE || !canWait(clock, pause)) throw error;
      await clock.sleep(pause, cancelled);
    }
  }
}
