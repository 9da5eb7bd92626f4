import { setTimeout } from 'node:timers/promises';
import { SECOND } from '../../src/core/clock.ts';
import { TestClock } from '../support/clock.ts';

const TICK_MS = 2;
const JUMP = SECOND;

/** Time that passes at its real speed while anything is at work, and jumps ahead while everything waits. */
export class FastForwardClock extends TestClock {
  #working = 0;
  #barriers = new Set<{ at: number }>();

  override sleep(ms: number, signal?: AbortSignal) {
    return new Promise<void>((resolve, reject) => {
      signal?.throwIfAborted();
      signal?.addEventListener('abort', () => reject(signal.reason));
      this.timeout(ms).addEventListener('abort', () => resolve());
    });
  }

  /** For work outside this thread, which would look like waiting. */
  async during<T>(work: Promise<T>) {
    this.#working++;
    return work.finally(() => this.#working--);
  }

  /** Time stops `ms` from now until `work` has ended, so work that needs longer never ends. */
  async within<T>(ms: number, work: Promise<T>) {
    const barrier = { at: this.now() + ms };
    this.#barriers.add(barrier);
    return work.finally(() => this.#barriers.delete(barrier));
  }

  /** Lets time pass until `work` has ended. Rejects once a barrier has held it for a real minute. */
  async run<T>(work: Promise<T>) {
    const state = { hasEnded: false, heldMs: 0 };
    const end = () => (state.hasEnded = true);
    work.then(end, end);
    while (!state.hasEnded) {
      const before = performance.eventLoopUtilization();
      await setTimeout(TICK_MS);
      const { idle, active } = performance.eventLoopUtilization(before);
      const wanted = this.#working === 0 && idle > active ? JUMP : Math.ceil(idle + active);
      const step = Math.min(wanted, ...Array.from(this.#barriers, ({ at }) => at - this.now()));
      this.advance({ seconds: Math.max(0, step) / SECOND });
      state.heldMs = step > 0 ? 0 : state.heldMs + idle + active;
      if (state.heldMs > 60 * SECOND) throw new Error('A call was not answered in its time.');
    }
    return work;
  }
}
