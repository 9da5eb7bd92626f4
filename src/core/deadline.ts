import { AsyncLocalStorage } from 'node:async_hooks';
import { addAbortListener } from 'node:events';
import type { Clock } from './clock.ts';

const deadline = new AsyncLocalStorage<number>();

/** Runs `work` with at most `ms` to spend. Whatever waits inside it asks `timeLeft`; a nested deadline only shortens. */
export function withDeadline<T>(clock: Clock, ms: number, work: () => T): T {
  return deadline.run(clock.now() + Math.min(ms, timeLeft(clock)), work);
}

/** For starting work that outlives the call. */
export const withoutDeadline = <T>(work: () => T): T => deadline.run(Infinity, work);

/** Milliseconds until the innermost deadline; infinite outside any. */
export function timeLeft(clock: Clock): number {
  return (deadline.getStore() ?? Infinity) - clock.now();
}

/** Waits for `work`, but fails with `reason` once `signal` aborts. The work itself goes on. */
export async function raceAbort<T>(work: Promise<T>, signal: AbortSignal, reason: () => Error): Promise<T> {
  const abandoned = Promise.withResolvers<never>();
  using _ = addAbortListener(signal, () => abandoned.reject(reason()));
  return await Promise.race([work, abandoned.promise]);
}
