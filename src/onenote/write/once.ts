import { SECOND, type Clock } from '../../core/clock.ts';
import { timeLeft, withDeadline } from '../../core/deadline.ts';
import { Failure, isFailure } from '../../core/failure.ts';
import { bestEffort } from '../../core/log.ts';
import { GraphFailure } from '../../graph/failure.ts';
import { isWriteCollision } from '../../graph/onenote/errors.ts';
import { WRITE_LAG, type PendingWrite } from '../../mirror/index.ts';
import type { Recording } from '../history/history.ts';
import type { WriteDependencies } from './dependencies.ts';

const MOST_SENDS = 4;
const TIME_TO_READ = 2 * SECOND;
const TIME_TO_CHECK = WRITE_LAG + 2 * TIME_TO_READ;
/** With less than this left a write is not sent, because its outcome could not be learnt. */
export const TIME_TO_WRITE = 3 * SECOND + TIME_TO_CHECK;

/** When to check for a write: at once, after Graph's usual lag, and once more for a request that was still on its way. */
export const CHECK_PAUSES = [0, WRITE_LAG, 2 * WRITE_LAG];

/** What a read shows of a write. `absent` means that nothing of it shows, and `unknown` that the read cannot tell. */
type CheckResult<T> = { landed: T } | 'absent' | 'unknown';

interface Write<T> {
  /** The section that it changes, or else the page or container. */
  spacingKey: string;
  send(): Promise<T>;
  /** Reads OneNote after an unclear answer. */
  check(): Promise<CheckResult<T>>;
  /** `check` relies on a listing, which trails further than a page does. */
  isSeenInListing?: boolean;
}

interface Attempt<T> extends Write<T> {
  pending: Pick<PendingWrite, 'refused' | 'unsure'>;
  recording: Pick<Recording, 'refused'> | undefined;
  /** What the caller should do if no check shows it. */
  howToCheck(): string;
}

type Dependencies = Pick<WriteDependencies, 'clock' | 'log' | 'spacing'>;

export const isUnclear = (error: unknown): error is GraphFailure =>
  error instanceof GraphFailure && error.maybeApplied;

/** The page has changed since the read that the write was planned from. */
export const isConflict = (error: unknown): boolean =>
  error instanceof GraphFailure && error.code === 'conflict';

const landedIn = <T>(seen: CheckResult<T> | undefined): { landed: T } | undefined =>
  typeof seen === 'object' ? seen : undefined;

/** Makes a write take effect at most once. It ends `pending` and `recording` unless the write landed. */
export async function sendOnce<T>(dependencies: Dependencies, attempt: Attempt<T>): Promise<T> {
  const { clock, log } = dependencies;
  const { pending, recording } = attempt;
  try {
    return await sendPastCollisions(dependencies, attempt);
  } catch (error) {
    if (!isUnclear(error)) {
      await (isFailure(error) ? Promise.all([pending.refused(), recording?.refused()]) : pending.unsure());
      throw error;
    }
    const seen = await poll(clock, CHECK_PAUSES, () => bestEffort(attempt.check(), log).then(landedIn));
    if (seen) return seen.landed;
    await pending.unsure();
    throw new Failure(
      'write_unconfirmed',
      `${error.what} The write was not sent again, and reading back did not confirm it: it may still take effect.`,
      attempt.howToCheck(),
    );
  }
}

/**
 * OneNote refuses a write that comes too soon after another, and now and then applies it all the same. So it is sent
 * again only after Graph's lag has passed, and a read has shown nothing of it.
 */
export async function sendPastCollisions<T>(
  { clock, log, spacing }: Dependencies,
  write: Write<T>,
): Promise<T> {
  let collision: GraphFailure | undefined;
  for (let sends = 1; ; sends++) {
    try {
      return await spacing.send(write.spacingKey, () => sendInTime(clock, () => write.send()));
    } catch (error) {
      const collides = error instanceof GraphFailure && isWriteCollision(error);
      // After a collision, what has changed the page may be this very write.
      if (!collides && !(collision && isConflict(error))) throw error;
      if (collides) {
        collision = error;
        spacing.noteCollision();
      }
      const checkLater = () => pause(clock, WRITE_LAG).then(() => bestEffort(write.check(), log));
      let seen = await checkLater();
      if (seen === 'absent' && write.isSeenInListing) seen = await checkLater();
      if (typeof seen === 'object') return seen.landed;
      if (seen !== 'absent') throw collision;
      if (!collides) throw error;
      if (sends === MOST_SENDS)
        throw new Failure('unavailable', `Nothing was changed: ${error.what}`, 'Try again in a minute.');
    }
  }
}

/** Gives `send` the time that is not needed to check on it. */
async function sendInTime<T>(clock: Clock, send: () => Promise<T>): Promise<T> {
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

/** Calls `check` after each of `pauses` until it finds something, or the time is up. */
export async function poll<T>(
  clock: Clock,
  pauses: number[],
  check: () => Promise<T | undefined>,
): Promise<T | undefined> {
  for (const ms of pauses) {
    if (ms > 0 && timeLeft(clock) <= TIME_TO_READ) break;
    await pause(clock, ms);
    const found = await check();
    if (found !== undefined) return found;
  }
  return undefined;
}
