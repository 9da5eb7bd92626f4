import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { Failure, isFailure } from '../core/failure.ts';
import { Gate, type GateRequest } from '../graph/limits/gate.ts';
import type { Reply } from '../graph/transport.ts';
import { attempt } from './verdicts.ts';

const MOST_REQUESTS = 15;
const FETCHES = 'undici:request:create';

/**
 * The real gate, keeping what came back so that the product's own requests are the ones judged. It has a limit of
 * its own, because a `RequestBudget` is background work and would get nothing while the mirror fills.
 */
export class WatchedGate extends Gate {
  readonly exchanges: { path: string; outcome: Reply | Failure }[] = [];
  #sent = 0;
  #left = MOST_REQUESTS;

  constructor(...options: ConstructorParameters<typeof Gate>) {
    super(...options);
    subscribe(FETCHES, this.#count);
  }

  /** Counted as they leave the process, so retries are included. */
  get sent(): number {
    return this.#sent;
  }

  /** Lets `work` start at most `requests` of those that are left. */
  async spending<T>(requests: number, work: () => Promise<T>): Promise<T> {
    const withheld = Math.max(0, this.#left - requests);
    this.#left -= withheld;
    return work().finally(() => (this.#left += withheld));
  }

  override async send(request: GateRequest): Promise<Reply> {
    if (this.#left <= 0 || this.#sent >= MOST_REQUESTS) {
      throw new Failure('budget_spent', 'The requests for one run are used up.', 'Run doctor again.');
    }
    this.#left--;
    const outcome = await attempt(super.send(request));
    this.exchanges.push({ path: request.path, outcome });
    if (isFailure(outcome)) throw outcome;
    return outcome;
  }

  override close(): Promise<void> {
    unsubscribe(FETCHES, this.#count);
    return super.close();
  }

  readonly #count = (message: unknown): void => {
    if ((message as { request: { path: string } }).request.path.includes('/onenote/')) this.#sent++;
  };
}
