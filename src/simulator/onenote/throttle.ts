import type { ServerResponse } from 'node:http';
import { HOUR, MINUTE, type Clock } from '../../core/clock.ts';

export interface Limits {
  perMinute: number;
  perHour: number;
  atOnce: number;
}

/** OneNote's limits for one app and user, over sliding windows. Refused requests count too. */
export class Throttle {
  /** May be changed at any time. */
  readonly limits: Limits;
  /** How many requests these limits have refused. */
  refused = 0;
  readonly #clock: Clock;
  readonly #arrivals: number[] = [];
  #underWay = 0;

  constructor(clock: Clock, limits: Partial<Limits> | false) {
    this.#clock = clock;
    this.limits = limits
      ? { perMinute: 120, perHour: 400, atOnce: 5, ...limits }
      : { perMinute: Infinity, perHour: Infinity, atOnce: Infinity };
  }

  /** Counts a request, which is under way until `response` closes, and says whether it is within the limits. */
  admit(response: ServerResponse): boolean {
    const now = this.#clock.now();
    this.#arrivals.push(now);
    this.#underWay++;
    response.once('close', () => this.#underWay--);

    const { perMinute, perHour, atOnce } = this.limits;
    const over = (limit: number, window: number) =>
      (this.#arrivals.at(-limit - 1) ?? -Infinity) > now - window;
    const refuse = over(perMinute, MINUTE) || over(perHour, HOUR) || this.#underWay > atOnce;
    if (refuse) this.refused++;
    return !refuse;
  }
}
