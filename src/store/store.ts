/**
 * What a document holds: JSON without nested arrays, within Firestore's 1 MiB. Anything large goes into a
 * string field named `body`, which deployments exempt from indexing.
 */
export type Fields = Record<string, unknown>;

export interface StoredDocument {
  id: string;
  fields: Fields;
}

/** All reads come before the first write. The work may run again, so it must have no other effect. */
export interface Transaction {
  get(path: string): Promise<Fields | undefined>;
  set(path: string, fields: Fields): void;
  delete(path: string): void;
}

export interface TransactOptions {
  /** What it writes can be had again. A power cut may then undo it, unless an ordinary write has followed. */
  isReplaceable?: boolean;
}

/** Paths alternate collection and id, as in Firestore. An outage is a `store_unavailable` failure. */
export interface Documents {
  get(path: string): Promise<Fields | undefined>;
  set(path: string, fields: Fields): Promise<void>;
  delete(path: string): Promise<void>;
  list(collection: string): Promise<StoredDocument[]>;
  /** Up to `limit` documents whose `revision` field is above `revision`, lowest first. */
  listSince(collection: string, revision: number, limit: number): Promise<StoredDocument[]>;
  transact<T>(work: (transaction: Transaction) => Promise<T>, options?: TransactOptions): Promise<T>;
}

/** Blobs never change: putting a name that exists succeeds and keeps the first bytes. Names may hold `/`. */
export interface Blobs {
  put(name: string, bytes: Uint8Array): Promise<void>;
  get(name: string): Promise<Uint8Array | undefined>;
  /** Succeeds if the blob is already gone. */
  delete(name: string): Promise<void>;
  list(prefix: string): Promise<{ name: string; createdAt: number; size: number }[]>;
}

export interface Store {
  readonly kind: 'local' | 'firestore';
  /** Where the store is, for a person. */
  readonly location: string;
  readonly documents: Documents;
  /** Absent on Firestore without a bucket. */
  readonly blobs: Blobs | undefined;
  /** The token cache's document. Under it lies what a rebuild must not touch, the user's own data above all. */
  readonly accountRoot: string;
  /** The selection's document. The copy of OneNote lies under this path. */
  readonly mirrorRoot: string;
  close(): Promise<void>;
}

export type StoreSettings = { accountRoot: string; mirrorRoot: string } & (
  | { kind: 'local'; dataDir: string }
  | { kind: 'firestore'; projectId?: string; bucket?: string; storageEmulatorHost?: string }
);
