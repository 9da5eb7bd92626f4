import type { Clock } from '../../core/clock.ts';
import { timeLeft } from '../../core/deadline.ts';
import { Failure } from '../../core/failure.ts';
import { TIME_TO_WRITE } from './once.ts';

/** Lets the writes to one page, or into one container, go one at a time in the order in which they arrived. */
export class Turns {
  readonly #clock: Clock;
  /** Resolves once every write so far has joined its line, or failed. */
  #allInLine = Promise.resolve();
  readonly #lineEnds = new Map<string, Promise<void>>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /**
   * Call it on arrival, before any `await`. A path takes longer to `find` than an id and may mean the same page, so
   * a write joins its line only after all earlier ones have joined theirs.
   */
  async take<Target extends { id: string }, Result>(
    find: () => Promise<Target>,
    write: (target: Target) => Promise<Result>,
  ): Promise<Result> {
    const inLine = Promise.withResolvers<void>();
    const done = Promise.withResolvers<void>();
    const earlier = this.#allInLine;
    this.#allInLine = earlier.then(() => inLine.promise);
    try {
      const target = await find();
      await this.#waitFor(earlier);
      const ahead = this.#join(target.id, done.promise);
      inLine.resolve();
      await this.#waitFor(ahead);
      return await write(target);
    } finally {
      inLine.resolve();
      done.resolve();
    }
  }

  #join(id: string, done: Promise<void>): Promise<void> {
    const ahead = this.#lineEnds.get(id) ?? Promise.resolve();
    const end: Promise<void> = Promise.all([ahead, done]).then(() => {
      if (this.#lineEnds.get(id) === end) this.#lineEnds.delete(id);
    });
    this.#lineEnds.set(id, end);
    return ahead;
  }

  async #waitFor(others: Promise<void>): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const signal = this.#clock.timeout(timeLeft(this.#clock) - TIME_TO_WRITE);
    const giveUp = (): void =>
      reject(
        new Failure(
          'timeout',
          'Nothing was sent: earlier writes were still under way when the time for this one ran out.',
          'Repeat it once they have answered.',
        ),
      );
    signal.addEventListener('abort', giveUp);
    others.then(resolve, reject);
    await promise.finally(() => signal.removeEventListener('abort', giveUp));
  }
}
