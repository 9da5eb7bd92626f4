import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { isoTime, SECOND, type Clock } from '../core/clock.ts';
import { Failure, unless } from '../core/failure.ts';
import { readStored, versioned } from '../store/format.ts';
import type { Store, Transaction } from '../store/store.ts';

/** Longer than a wait for the minute window, and short enough that a killed run is soon replaced. */
const TERM = 120 * SECOND;
const RENEW_AFTER = 20 * SECOND;

const Holder = z.object({ owner: z.string(), expiresAt: z.number() });

/** Keeps two syncs from fetching the same pages. It only saves requests: the mirror stays correct without it. */
export class Lease implements AsyncDisposable {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #path: string;
  readonly #owner = randomUUID();
  #renewedAt = -Infinity;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
    this.#path = `${store.mirrorRoot}/state/lease`;
  }

  /** Takes the lease or extends it. Fails with `conflict` while another run has it. */
  async hold(): Promise<void> {
    const now = this.#clock.now();
    if (now - this.#renewedAt < RENEW_AFTER) return;
    this.#renewedAt = now;
    await this.#store.documents.transact(async (transaction) => {
      const holder = await this.#holder(transaction);
      if (holder && holder.owner !== this.#owner && holder.expiresAt > now) {
        const next = `If it was killed, its lease ends at ${isoTime(holder.expiresAt)}.`;
        throw new Failure('conflict', 'Another sync is running.', next);
      }
      transaction.set(this.#path, versioned({ owner: this.#owner, expiresAt: now + TERM }));
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const release = this.#store.documents.transact(async (transaction) => {
      if ((await this.#holder(transaction))?.owner === this.#owner) transaction.delete(this.#path);
    });
    await unless(release, 'store_unavailable');
  }

  async #holder(transaction: Transaction): Promise<z.infer<typeof Holder> | undefined> {
    const fields = await transaction.get(this.#path);
    return fields && readStored(Holder, fields, 'sync lease');
  }
}
