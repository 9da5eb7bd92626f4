import { SECOND, type Clock } from '../core/clock.ts';
import type { Log } from '../core/log.ts';

const SKEW_TO_WARN_OF = 30 * SECOND;

/** Graph's clock, as far as the `Date` of its replies shows it. */
export class GraphTime {
  readonly #clock: Clock;
  readonly #log: Log;
  #offset = 0;
  #reportedOffset = 0;

  constructor(clock: Clock, log: Log) {
    this.#clock = clock;
    this.#log = log;
  }

  now(): number {
    return this.#clock.now() + this.#offset;
  }

  /** The header is rounded down to a second, and was set sometime during the request. The offset changes only as far as that demands. */
  observe(dateHeader: string | null, sentAt: number): void {
    const date = Date.parse(dateHeader ?? '');
    if (Number.isNaN(date)) return;
    const least = date - this.#clock.now();
    const most = date + SECOND - 1 - sentAt;
    this.#offset = Math.min(Math.max(this.#offset, least), most);
    if (Math.abs(this.#offset - this.#reportedOffset) < SKEW_TO_WARN_OF) return;
    this.#reportedOffset = this.#offset;
    this.#log.warn({ event: 'graph-clock-skew', skewSeconds: Math.round(this.#offset / SECOND) });
  }
}
