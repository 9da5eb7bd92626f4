import { isFailure } from '../../core/failure.ts';
import type { Decision, Replica } from './replica.ts';

/** Changes that follow from our own writes. They must not be dropped, so they wait here, in order, for the store. */
export class Outbox {
  readonly #replica: Replica;
  readonly #waiting: Decision[] = [];
  #storing: Promise<void> | undefined;

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  add(decide: Decision): void {
    this.#waiting.push(decide);
  }

  async flush(): Promise<void> {
    while (this.#waiting.length > 0) {
      this.#storing ??= this.#storeOldest().finally(() => (this.#storing = undefined));
      await this.#storing;
    }
  }

  async #storeOldest(): Promise<void> {
    await this.#replica.commit(this.#waiting[0] as Decision).catch((error: unknown) => {
      // Waiting cannot mend a bug, and it would block every change behind it.
      if (!isFailure(error)) this.#waiting.shift();
      throw error;
    });
    this.#waiting.shift();
  }
}
