import { HOUR, type Clock } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import { GraphFailure } from '../failure.ts';

const BAD_ID = '20112';

const isRefusedForm = (error: unknown): boolean =>
  error instanceof GraphFailure &&
  error.status === 400 &&
  error.code === 'bad_input' &&
  error.graphCode !== BAD_ID;

/** OneNote's "unknown error": either a passing outage, or its lasting answer to one form of a query. */
export const isUnexplained = (error: unknown): boolean =>
  error instanceof GraphFailure && error.status === 500 && error.graphCode === '19999';

/**
 * The cheapest form of some queries is one that Graph may refuse. Each has plainer forms to fall back on, and the
 * first that works is used from then on.
 */
export class QueryFallbacks {
  readonly #log: Log;
  readonly #clock: Clock;
  readonly #accepted = new Map<string, { index: number; until: number }>();

  constructor({ log, clock }: { log: Log; clock: Clock }) {
    this.#log = log;
    this.#clock = clock;
  }

  /** The index of the form that is tried first. */
  inUse(name: string): number {
    const accepted = this.#accepted.get(name);
    return accepted && accepted.until > this.#clock.now() ? accepted.index : 0;
  }

  /**
   * `name` is logged. Nothing is remembered if every form is refused, since then the form was not at fault.
   * A `persistent` read also passes over a form that fails for no stated cause, but only for an hour.
   */
  async read<T>(
    name: string,
    forms: string[],
    send: (form: string) => Promise<T>,
    { persistent = false } = {},
  ): Promise<T> {
    let refusal: unknown;
    let until = Infinity;
    for (const [index, form] of forms.entries()) {
      if (index < this.inUse(name)) continue;
      try {
        const result = await send(form);
        this.#remember(name, index, until);
        return result;
      } catch (error) {
        if (persistent && isUnexplained(error)) until = this.#clock.now() + HOUR;
        else if (!isRefusedForm(error)) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  #remember(name: string, index: number, until: number): void {
    if (index <= this.inUse(name)) return;
    this.#accepted.set(name, { index, until });
    this.#log.warn({ event: 'graph-query-refused', query: name, formsRefused: index });
  }
}
