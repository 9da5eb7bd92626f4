import { HOUR, type Clock } from '../core/clock.ts';
import { ignoreFailure } from '../core/failure.ts';
import { sha256 } from '../core/signing.ts';
import { versioned } from './format.ts';
import type { Store } from './store.ts';

/** An entry outlives its expiry by this much, in case another instance's clock is behind. */
const GRACE = HOUR;
const TIDIED_AT_ONCE = 5;

/** True for exactly one caller with this id, across instances. The caller itself refuses an expired id. */
export async function spendOnce(store: Store, clock: Clock, id: string, expiresAt: number): Promise<boolean> {
  const path = `${spentIn(store)}/${sha256(id)}`;
  const first = await store.documents.transact(async (transaction) => {
    if (await transaction.get(path)) return false;
    // As `revision`, the expiry is what `listSince` sorts by.
    transaction.set(path, versioned({ revision: expiresAt }));
    return true;
  });
  if (first) await ignoreFailure(tidy(store, clock), 'store_unavailable');
  return first;
}

const spentIn = (store: Store) => `${store.accountRoot}/spent`;

async function tidy(store: Store, clock: Clock): Promise<void> {
  const oldest = await store.documents.listSince(spentIn(store), 0, TIDIED_AT_ONCE);
  const expired = oldest.filter(({ fields }) => Number(fields.revision) + GRACE < clock.now());
  await Promise.all(expired.map(({ id }) => store.documents.delete(`${spentIn(store)}/${id}`)));
}
