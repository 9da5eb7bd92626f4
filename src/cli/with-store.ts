import { readConfig } from '../config.ts';
import { systemClock } from '../core/clock.ts';
import { openStore } from '../store/open.ts';
import type { Store } from '../store/store.ts';

/** For the commands that only look at what the store holds. */
export async function withStore(work: (store: Store) => Promise<void>): Promise<void> {
  const store = await openStore(readConfig(process.env, 'tools').store, systemClock);
  try {
    await work(store);
  } finally {
    await store.close();
  }
}
