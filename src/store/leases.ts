import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { isWaiting, type Clock } from '../core/clock.ts';
import { errorCode, ignoreFailure } from '../core/failure.ts';
import { versioned } from './format.ts';
import type { Store, Transaction } from './store.ts';

const Holder = z.object({
  owner: z.string(),
  expiresAt: z.number(),
  /** Only on the local store, whose users share a machine. */
  pid: z.number().nullable().default(null),
});
type Holder = z.infer<typeof Holder>;

/** One owner's leases, each on a document's path. Each expires, so that a killed owner blocks nobody for long. */
export class Leases {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #term: number;
  readonly #owner = randomUUID();

  constructor(store: Store, clock: Clock, term: number) {
    this.#store = store;
    this.#clock = clock;
    this.#term = term;
  }

  /** Takes the lease or extends it. If another owner has it, resolves to when that ends at the latest. */
  take(path: string): Promise<{ takenUntil: number } | undefined> {
    const now = this.#clock.now();
    return this.#store.documents.transact(async (transaction) => {
      const holder = await holderOf(transaction, path);
      const isTaken = holder && holder.owner !== this.#owner && isWaiting(holder.expiresAt, this.#term, now);
      if (isTaken && isRunning(holder)) return { takenUntil: holder.expiresAt };
      const pid = this.#store.kind === 'local' ? process.pid : null;
      transaction.set(path, versioned({ owner: this.#owner, expiresAt: now + this.#term, pid }));
      return undefined;
    });
  }

  async release(path: string): Promise<void> {
    const releasing = this.#store.documents.transact(async (transaction) => {
      if ((await holderOf(transaction, path))?.owner === this.#owner) transaction.delete(path);
    });
    await ignoreFailure(releasing, 'store_unavailable');
  }
}

/** A damaged lease is a free one. */
async function holderOf(transaction: Transaction, path: string): Promise<Holder | undefined> {
  return Holder.safeParse(await transaction.get(path)).data;
}

function isRunning({ pid }: Holder): boolean {
  try {
    // Signal 0 sends nothing; it only asks whether the process exists.
    return pid === null || process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
}
