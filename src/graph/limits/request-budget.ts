import { Failure } from '../../core/failure.ts';

export const budgetSpent = (): Failure =>
  new Failure('budget_spent', 'This run has used its OneNote requests.', 'The next run continues from here.');

/** The requests that one piece of background work may send. Retries, paging and 401 repeats all count. */
export class RequestBudget {
  readonly #limit: number;
  readonly #cancelling = new AbortController();
  #spent = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get spent(): number {
    return this.#spent;
  }

  get left(): number {
    return this.cancelled.aborted ? 0 : this.#limit - this.#spent;
  }

  get cancelled(): AbortSignal {
    return this.#cancelling.signal;
  }

  /** Lets nothing more be sent, and abandons what is waiting or under way: for shutting down. */
  cancel(): void {
    this.#cancelling.abort();
  }

  /** Whether there was a request left to take. */
  take(): boolean {
    if (this.left <= 0) return false;
    this.#spent++;
    return true;
  }

  /** For a request that was taken and then not sent. */
  giveBack(): void {
    this.#spent--;
  }
}
