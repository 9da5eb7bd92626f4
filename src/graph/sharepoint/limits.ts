import type { Clock } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import type { GraphFailure } from '../failure.ts';
import type { Lane } from '../limits/lanes.ts';
import { RequestQueue } from '../limits/request-queue.ts';
import type { Reply } from '../transport.ts';
import { sharePointFailure, throttledUntil } from './errors.ts';

const AT_ONCE = 6;

/** What all requests to SharePoint and OneDrive share: a few slots, and any pause that Microsoft asked for. */
export class SharePointLimits {
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #queue: RequestQueue;
  #pausedUntil = 0;

  constructor({ clock, log }: { clock: Clock; log: Log }) {
    this.#clock = clock;
    this.#log = log;
    this.#queue = new RequestQueue(clock, () => AT_ONCE);
  }

  /** Runs `send` in a slot, or fails as throttled during a pause. */
  run<T>(lane: Lane, send: () => Promise<T>): Promise<T> {
    return this.#queue.run(lane, undefined, () => {
      const now = this.#clock.now();
      if (this.#pausedUntil > now) throw throttledUntil(this.#pausedUntil, now);
      return send();
    });
  }

  /** The failure for a refusal. Its `Retry-After` holds for every request, not only the one that was refused. */
  refused(reply: Reply): GraphFailure {
    const now = this.#clock.now();
    const failure = sharePointFailure(reply, now);
    const { retryAt, graphCode } = failure;
    if (retryAt !== undefined) {
      this.#pausedUntil = Math.max(this.#pausedUntil, retryAt);
      this.#log.warn({ event: 'graph-throttled', service: 'sharepoint', graphCode, waitMs: retryAt - now });
    }
    return failure;
  }
}
