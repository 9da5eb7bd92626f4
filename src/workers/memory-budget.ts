import { addAbortListener } from 'node:events';
import type { Clock } from '../core/clock.ts';
import { timeLeft } from '../core/deadline.ts';
import { Failure } from '../core/failure.ts';

/** Lets work run only while the memory that it expects to take fits beside what is already running. */
export class MemoryBudget {
  readonly #clock: Clock;
  readonly #total: number;
  #free: number;
  /** In their order of arrival. Each starts its work if that fits now. */
  readonly #waiting = new Set<() => void>();

  constructor(clock: Clock, bytes: number) {
    this.#clock = clock;
    this.#total = bytes;
    this.#free = bytes;
  }

  /** Work that expects more than the whole budget runs alone. Small work may pass large work that is waiting. */
  async spend<T>(expectedBytes: number, work: () => Promise<T>): Promise<T> {
    const bytes = Math.min(Math.ceil(expectedBytes), this.#total);
    if (bytes <= this.#free) this.#free -= bytes;
    else await this.#takeOnceFree(bytes);
    try {
      return await work();
    } finally {
      this.#free += bytes;
      for (const startIfFits of this.#waiting) startIfFits();
    }
  }

  /** Gives up at the deadline, so that work whose caller has gone is never started. */
  async #takeOnceFree(bytes: number): Promise<void> {
    const allowed = timeLeft(this.#clock);
    if (allowed <= 0) throw busy();
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const startIfFits = () => {
      if (bytes > this.#free) return;
      this.#free -= bytes;
      this.#waiting.delete(startIfFits);
      resolve();
    };
    this.#waiting.add(startIfFits);
    using _ = Number.isFinite(allowed)
      ? addAbortListener(this.#clock.timeout(allowed), () => {
          if (this.#waiting.delete(startIfFits)) reject(busy());
        })
      : undefined;
    await promise;
  }
}

const busy = () =>
  new Failure(
    'timeout',
    'Time ran out while other large files were being read, which left no memory for this one.',
    'Try again, and read large files one at a time.',
  );
