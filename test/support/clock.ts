import { setImmediate, setTimeout } from 'node:timers/promises';

/**
 * Time that stands still until a test moves it. Sleeping moves it too, so code that waits out a rate limit
 * runs at once. Timeouts fire when `advance` passes them, so a test ends a hang by advancing.
 */
export class TestClock {
  #now: number;
  #timeouts = new Set<{ at: number; controller: AbortController }>();

  constructor(start = Date.parse('2026-12-01T09:00:00Z')) {
    this.#now = start;
  }

  now() {
    return this.#now;
  }

  advance({ days = 0, hours = 0, minutes = 0, seconds = 0 }) {
    this.#now += (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000;
    for (const timeout of this.#timeouts) {
      if (timeout.at > this.#now) continue;
      this.#timeouts.delete(timeout);
      timeout.controller.abort(new DOMException('The test clock passed a timeout.', 'TimeoutError'));
    }
  }

  /** Fires no timeout: requests that are under way beside the sleeper take no time on this clock. */
  async sleep(ms: number, signal?: AbortSignal) {
    const wakeAt = this.#now + ms;
    await (ms > 60_000 ? setTimeout(1) : setImmediate());
    signal?.throwIfAborted();
    this.#now = Math.max(this.#now, wakeAt);
  }

  timeout(ms: number) {
    const controller = new AbortController();
    this.#timeouts.add({ at: this.#now + ms, controller });
    return controller.signal;
  }
}
