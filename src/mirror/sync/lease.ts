import { isoTime, SECOND, type Clock } from '../../core/clock.ts';
import { Failure } from '../../core/failure.ts';
import { Leases } from '../../store/leases.ts';
import type { Store } from '../../store/store.ts';

/** Longer than a wait for the minute window, and short enough that a killed run is soon replaced. */
const TERM = 120 * SECOND;
const RENEW_AFTER = 20 * SECOND;

/** Keeps two syncs from fetching the same pages. It only saves requests: the mirror stays correct without it. */
export class Lease implements AsyncDisposable {
  readonly #leases: Leases;
  readonly #clock: Clock;
  readonly #path: string;
  #renewedAt = -Infinity;

  constructor(store: Store, clock: Clock) {
    this.#leases = new Leases(store, clock, TERM);
    this.#clock = clock;
    this.#path = `${store.mirrorRoot}/state/lease`;
  }

  /** Takes the lease or extends it. Fails with `conflict` while another run has it. */
  async hold(): Promise<void> {
    const now = this.#clock.now();
    if (now - this.#renewedAt < RENEW_AFTER) return;
    this.#renewedAt = now;
    const other = await this.#leases.take(this.#path);
    if (!other) return;
    const next = `If it was killed, its lease ends at ${isoTime(other.takenUntil)}.`;
    throw new Failure('conflict', 'Another sync is running.', next);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#leases.release(this.#path);
  }
}
