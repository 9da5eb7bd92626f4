import { addAbortListener } from 'node:events';
import type { Clock } from '../../core/clock.ts';
import { timeLeft } from '../../core/deadline.ts';
import { outOfTime } from '../transport.ts';
import { LANES, type Lane } from './lanes.ts';
import { budgetSpent } from './request-budget.ts';
import { SLOTS_PER_INSTANCE } from './slots.ts';

/** Background work leaves a slot for tool calls, unless there is only one. */
const backgroundSlots = (capacity: number): number => Math.max(1, capacity - 1);

/** Where this instance's requests wait for one of its slots, lane by lane. */
export class RequestQueue {
  readonly #clock: Clock;
  readonly #capacity: () => number;
  readonly #running: Record<Lane, number> = { priority: 0, ordinary: 0, background: 0 };
  readonly #waiting: Record<Lane, Set<() => void>> = {
    priority: new Set(),
    ordinary: new Set(),
    background: new Set(),
  };

  constructor(clock: Clock, capacity: () => number) {
    this.#clock = clock;
    this.#capacity = capacity;
  }

  /** How many slots the running and waiting requests could use. */
  get demand(): number {
    const inLane = (lane: Lane): number => this.#running[lane] + this.#waiting[lane].size;
    const background = Math.min(inLane('background'), backgroundSlots(SLOTS_PER_INSTANCE));
    return Math.min(inLane('priority') + inLane('ordinary') + background, SLOTS_PER_INSTANCE);
  }

  /** Runs `work` in a slot. Fails if the deadline passes, or `cancelled` aborts, before one is free. */
  async run<T>(lane: Lane, cancelled: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    await this.#waitForSlot(lane, cancelled);
    try {
      if (timeLeft(this.#clock) <= 0) throw outOfTime();
      return await work();
    } finally {
      this.#running[lane]--;
      this.startWaiting();
    }
  }

  /** Starts as many waiting requests as the capacity now allows. */
  startWaiting(): void {
    const capacity = this.#capacity();
    for (const lane of LANES) {
      for (const start of this.#waiting[lane]) {
        const { priority, ordinary, background } = this.#running;
        if (priority + ordinary + background >= capacity) return;
        if (lane === 'background' && background >= backgroundSlots(capacity)) return;
        this.#waiting[lane].delete(start);
        this.#running[lane]++;
        start();
      }
    }
  }

  async #waitForSlot(lane: Lane, cancelled: AbortSignal | undefined): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const waiting = this.#waiting[lane];
    waiting.add(resolve);
    this.startWaiting();
    if (!waiting.has(resolve)) return;

    const giveUpOn = (signal: AbortSignal | undefined, reason: () => Error): Disposable | undefined =>
      signal && addAbortListener(signal, () => waiting.delete(resolve) && reject(reason()));
    const left = timeLeft(this.#clock);
    using _late = giveUpOn(left < Infinity ? this.#clock.timeout(left) : undefined, outOfTime);
    using _cancelled = giveUpOn(cancelled, budgetSpent);
    await promise;
  }
}
