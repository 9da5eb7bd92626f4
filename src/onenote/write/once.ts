import { SECOND, type Clock } from '../../core/clock.ts';
import { timeLeft, withDeadline } from '../../core/deadline.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import { bestEffort, type Log } from '../../core/log.ts';
import { GraphFailure } from '../../graph/failure.ts';
import { WRITE_LAG, type PendingWrite } from '../../mirror/index.ts';

const TIME_TO_READ = 2 * SECOND;
const TIME_TO_CHECK = WRITE_LAG + 2 * TIME_TO_READ;
/** With less than this left a write is not sent, because its outcome could not be learnt. */
export const TIME_TO_WRITE = 3 * SECOND + TIME_TO_CHECK;

/** When to look for a write: at once, after Graph's usual lag, and once more for a request that was still on its way. */
export const LOOKS = [0, WRITE_LAG, 2 * WRITE_LAG];

interface Attempt<T> {
  pending: Pick<PendingWrite, 'refused' | 'unsure'>;
  send(): Promise<T>;
  /** Reads OneNote after an unclear answer. Undefined unless it surely shows this write. */
  look(): Promise<T | undefined>;
  /** What the caller should do if no look shows it. */
  howToCheck(): string;
}

export const isUnclear = (error: unknown): error is GraphFailure =>
  error instanceof GraphFailure && error.maybeApplied;

/** Sends a write and never repeats it. It ends `pending` unless the write landed. */
export async function sendOnce<T>(
  { clock, log }: { clock: Clock; log: Log },
  attempt: Attempt<T>,
): Promise<T> {
  try {
    return await sendInTime(clock, () => attempt.send());
  } catch (error) {
    if (!isUnclear(error)) {
      await (isFailure(error) ? attempt.pending.refused() : attempt.pending.unsure());
      throw error;
    }
    const landed = await poll(clock, LOOKS, () => bestEffort(attempt.look(), log));
    if (landed !== undefined) return landed;
    await attempt.pending.unsure();
    throw new Failure(
      'write_unconfirmed',
      `${error.what} The write was not sent again, and reading back did not confirm it: it may still take effect.`,
      attempt.howToCheck(),
    );
  }
}

/** Gives `send` the time that is not needed to check on it. */
export async function sendInTime<T>(clock: Clock, send: () => Promise<T>): Promise<T> {
  if (timeLeft(clock) >= TIME_TO_WRITE) return reserveTime(clock, TIME_TO_CHECK, send);
  throw new Failure(
    'timeout',
    'Nothing was sent: too little of the time for this call was left to make the change and check it.',
    'Repeat it, with fewer writes at once.',
  );
}

/** Runs `work` so that `ms` are left afterwards. */
export const reserveTime = <T>(clock: Clock, ms: number, work: () => T): T =>
  withDeadline(clock, timeLeft(clock) - ms, work);

/** Sleeps for `ms`, or for as much of it as leaves the time for a read. */
export async function pause(clock: Clock, ms: number): Promise<void> {
  const granted = Math.min(ms, timeLeft(clock) - TIME_TO_READ);
  if (granted > 0) await clock.sleep(granted);
}

/** Calls `look` after each of `pauses` until it finds something, or the time is up. */
export async function poll<T>(
  clock: Clock,
  pauses: number[],
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  for (const ms of pauses) {
    if (ms > 0 && timeLeft(clock) <= TIME_TO_READ) break;
    await pause(clock, ms);
    const found = await look();
    if (found !== undefined) return found;
  }
  return undefined;
}
