import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { isoTime, type Clock } from '../core/clock.ts';
import { Failure } from '../core/failure.ts';
import { readStored, versioned } from '../store/format.ts';
import type { Fields, Store } from '../store/store.ts';
import { lifetimes } from './tokens.ts';

const StoredConnection = z.object({
  clientId: z.string(),
  resource: z.string(),
  redirectHost: z.string(),
  approvedAt: z.string(),
  renewedAt: z.string(),
  revokedAt: z.string().nullable(),
});

type StoredConnection = z.infer<typeof StoredConnection>;

/** One approval on the consent page, and every token that descends from it. */
export interface Connection extends StoredConnection {
  id: string;
  status: 'active' | 'expired' | 'revoked';
}

export const newConnectionId = (): string => randomBytes(8).toString('hex');

const collectionOf = (store: Store) => `${store.accountRoot}/connections`;
const pathOf = (store: Store, id: string) => `${collectionOf(store)}/${id}`;
const parse = (fields: Fields) => readStored(StoredConnection, fields, 'connection');

/** False if the connection exists. A code names the connection that it opens, so this is what spends the code. */
export function openConnection(
  store: Store,
  clock: Clock,
  id: string,
  details: Pick<Connection, 'clientId' | 'resource' | 'redirectHost'>,
): Promise<boolean> {
  const now = isoTime(clock.now());
  return store.documents.transact(async (transaction) => {
    if (await transaction.get(pathOf(store, id))) return false;
    transaction.set(
      pathOf(store, id),
      versioned({ ...details, approvedAt: now, renewedAt: now, revokedAt: null }),
    );
    return true;
  });
}

/** False if the connection is revoked, or gone: one that cannot be listed and revoked must not live on. */
export function renewConnection(store: Store, clock: Clock, id: string): Promise<boolean> {
  return store.documents.transact(async (transaction) => {
    const fields = await transaction.get(pathOf(store, id));
    if (!fields || parse(fields).revokedAt) return false;
    transaction.set(pathOf(store, id), versioned({ ...fields, renewedAt: isoTime(clock.now()) }));
    return true;
  });
}

/** Revoking twice changes nothing. */
export async function revokeConnection(store: Store, clock: Clock, id: string): Promise<void> {
  const notFound = new Failure(
    'not_found',
    `No connection has the id "${id}".`,
    'Run "onenote-mcp connections list" to see the ids.',
  );
  if (!/^[\da-f]{16}$/.test(id)) throw notFound;
  const found = await store.documents.transact(async (transaction) => {
    const fields = await transaction.get(pathOf(store, id));
    if (fields && !parse(fields).revokedAt) {
      transaction.set(pathOf(store, id), versioned({ ...fields, revokedAt: isoTime(clock.now()) }));
    }
    return fields !== undefined;
  });
  if (!found) throw notFound;
}

/** Newest first. */
export async function listConnections(store: Store, clock: Clock): Promise<Connection[]> {
  const documents = await store.documents.list(collectionOf(store));
  return documents
    .map(({ id, fields }) => {
      const stored = parse(fields);
      return { id, ...stored, status: statusOf(stored, clock) };
    })
    .toSorted((a, b) => b.approvedAt.localeCompare(a.approvedAt));
}

function statusOf({ revokedAt, renewedAt }: StoredConnection, clock: Clock): Connection['status'] {
  if (revokedAt) return 'revoked';
  return clock.now() < Date.parse(renewedAt) + lifetimes.refresh ? 'active' : 'expired';
}
