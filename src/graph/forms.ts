import type { Log } from '../core/log.ts';
import { GraphFailure } from './failure.ts';

const BAD_ID = '20112';

const isRefusedForm = (error: unknown): boolean =>
  error instanceof GraphFailure &&
  error.status === 400 &&
  error.code === 'bad_input' &&
  error.graphCode !== BAD_ID;

/**
 * Some reads are cheapest in a form that nobody has seen Graph accept. Each has plainer forms to fall back on,
 * and one that worked is used from then on.
 */
export class Forms {
  readonly #log: Log;
  readonly #accepted = new Map<string, number>();

  constructor(log: Log) {
    this.#log = log;
  }

  /** `name` is logged. Nothing is remembered if every form is refused, since then the form was not at fault. */
  async read<T>(name: string, forms: string[], send: (form: string) => Promise<T>): Promise<T> {
    let refusal: unknown;
    for (const [index, form] of forms.entries()) {
      if (index < (this.#accepted.get(name) ?? 0)) continue;
      try {
        const result = await send(form);
        this.#remember(name, index);
        return result;
      } catch (error) {
        if (!isRefusedForm(error)) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  #remember(name: string, index: number): void {
    if (index <= (this.#accepted.get(name) ?? 0)) return;
    this.#accepted.set(name, index);
    this.#log.warn({ event: 'graph-query-refused', query: name, formsRefused: index });
  }
}
