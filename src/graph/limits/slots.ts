import type { Clock } from '../../core/clock.ts';
import { timeLeft } from '../../core/deadline.ts';
import { outOfTime } from '../transport.ts';

/** A tool call has someone waiting for it; background work does not. */
export type Lane = 'tool' | 'background';

/** Limits requests under way. Tool calls go first, and background work leaves them a slot if there are two. */
export class Slots {
  readonly #clock: Clock;
  readonly #capacity: () => number;
  readonly #held = { tool: 0, background: 0 };
  readonly #waiting = { tool: new Set<() => void>(), background: new Set<() => void>() };

  constructor(clock: Clock, capacity: () => number) {
    this.#clock = clock;
    this.#capacity = capacity;
  }

  get held(): number {
    return this.#held.tool + this.#held.background;
  }

  /** Runs `work` in a slot, or fails when the deadline passes before one is free. */
  async run<T>(lane: Lane, work: () => Promise<T>): Promise<T> {
    await this.#acquire(lane);
    try {
      if (timeLeft(this.#clock) <= 0) throw outOfTime();
      return await work();
    } finally {
      this.#held[lane]--;
      this.#fill();
    }
  }

  #acquire(lane: Lane): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const queue = this.#waiting[lane];
    queue.add(resolve);
    this.#fill();
    const patience = timeLeft(this.#clock);
    if (queue.has(resolve) && patience < Infinity) {
      this.#clock.timeout(patience).addEventListener('abort', () => {
        if (queue.delete(resolve)) reject(outOfTime());
      });
    }
    return promise;
  }

  #fill(): void {
    const capacity = this.#capacity();
    const share = { tool: capacity, background: Math.max(1, capacity - 1) };
    for (const lane of ['tool', 'background'] as const) {
      for (const start of this.#waiting[lane]) {
        if (this.held >= capacity || this.#held[lane] >= share[lane]) break;
        this.#waiting[lane].delete(start);
        this.#held[lane]++;
        start();
      }
    }
  }
}
