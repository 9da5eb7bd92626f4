import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { isoTime, SECOND, type Clock } from '../core/clock.ts';
import { Failure, unless } from '../core/failure.ts';
import { errorCode } from '../store/disk-failure.ts';
import { versioned } from '../store/format.ts';
import type { Store, Transaction } from '../store/store.ts';
import { isWaiting } from './timing.ts';

/** Longer than a wait for the minute window, and short enough that a killed run is soon replaced. */
const TERM = 120 * SECOND;
const RENEW_AFTER = 20 * SECOND;

const Holder = z.object({
  owner: z.string(),
  expiresAt: z.number(),
  /** Only on the local store, whose users share a machine. */
  pid: z.number().nullable().default(null),
});
type Holder = z.infer<typeof Holder>;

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
      if (holder && holder.owner !== this.#owner && isAlive(holder, now)) {
        const next = `If it was killed, its lease ends at ${isoTime(holder.expiresAt)}.`;
        throw new Failure('conflict', 'Another sync is running.', next);
      }
      const pid = this.#store.kind === 'local' ? process.pid : null;
      transaction.set(this.#path, versioned({ owner: this.#owner, expiresAt: now + TERM, pid }));
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const release = this.#store.documents.transact(async (transaction) => {
      if ((await this.#holder(transaction))?.owner === this.#owner) transaction.delete(this.#path);
    });
    await unless(release, 'store_unavailable');
  }

  /** A damaged lease is a free one. */
  async #holder(transaction: Transaction): Promise<Holder | undefined> {
    return Holder.safeParse(await transaction.get(this.#path)).data;
  }
}

function isAlive({ expiresAt, pid }: Holder, now: number): boolean {
  try {
    // Signal 0 sends nothing; it only asks whether the process exists.
    if (pid !== null) process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) === 'ESRCH') return false;
  }
  return isWaiting(expiresAt, TERM, now);
}
