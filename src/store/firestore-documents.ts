import type { CollectionReference, Firestore, Query, QueryDocumentSnapshot } from '@google-cloud/firestore';
import { SECOND, systemClock, type Clock } from '../core/clock.ts';
import { timeLeft } from '../core/deadline.ts';
import { errorCode, Failure } from '../core/failure.ts';
import { googleAccess, SIGN_IN_TO_GOOGLE } from './google.ts';
import { Lazy } from './lazy.ts';
import { NoAnswer, IDLE_TIMEOUT, withIdleTimeout, type Waiting } from './timeout.ts';
import { checkDocument, checkPath } from './rules.ts';
import type { Documents, Fields, StoredDocument, Transaction } from './store.ts';

const grpc = {
  invalid: 3,
  notFound: 5,
  denied: 7,
  exhausted: 8,
  aborted: 10,
  unavailable: 14,
  unauthenticated: 16,
};

/** How long a transaction is retried, by its error: a conflict with another transaction, or a dropped connection. */
const RETRY_FOR = new Map<unknown, number>([
  [grpc.aborted, 20 * SECOND],
  [grpc.unavailable, SECOND],
]);

const FIRST_PAUSE = 0.02 * SECOND;

/** A commit is sent once. Resent for minutes, it could land on top of whatever was written since. */
const clientConfig = {
  interfaces: {
    'google.firestore.v1.Firestore': {
      retry_codes: { never: [] },
      methods: Object.fromEntries(
        ['Commit', 'Rollback'].map((method) => [
          method,
          { timeout_millis: IDLE_TIMEOUT, retry_codes_name: 'never' },
        ]),
      ),
    },
  },
};

/** By default a channel waits up to two minutes before it notices that an outage is over. */
const grpcOptions = { 'grpc.max_reconnect_backoff_ms': 2 * SECOND };

export class FirestoreDocuments implements Documents {
  readonly #client: Lazy<Firestore>;
  readonly #clock: Clock;
  readonly #underWay = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(projectId: string | undefined, clock: Clock) {
    this.#clock = clock;
    this.#client = new Lazy(async () => {
      const access = await googleAccess(clock, {
        projectId,
        emulated: !!process.env.FIRESTORE_EMULATOR_HOST,
      });
      const library = await import('@google-cloud/firestore');
      return new library.Firestore({ ...access, clientConfig, grpcOptions });
    });
  }

  async get(path: string): Promise<Fields | undefined> {
    checkPath(path, 'document');
    const document = (await this.#client.get()).doc(path);
    return (await this.#call(() => document.get()).catch(rethrow)).data();
  }

  // A transaction without reads is one request, like a plain write, which would ignore `clientConfig`.
  set(path: string, fields: Fields): Promise<void> {
    return this.transact(async (transaction) => transaction.set(path, fields));
  }

  delete(path: string): Promise<void> {
    return this.transact(async (transaction) => transaction.delete(path));
  }

  list(collection: string): Promise<StoredDocument[]> {
    return this.#query(collection, (all) => all);
  }

  listSince(collection: string, revision: number, limit: number): Promise<StoredDocument[]> {
    return this.#query(collection, (all) =>
      all.where('revision', '>', revision).orderBy('revision').limit(limit),
    );
  }

  async transact<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    const client = await this.#client.get();
    const [startedAt, left] = [systemClock.now(), timeLeft(this.#clock)];
    for (let pause = FIRST_PAUSE; ; pause = Math.min(pause * 2, SECOND)) {
      try {
        return await this.#call(({ signal }) => attempt(client, work, signal));
      } catch (error) {
        if (error instanceof ThrownByWork) throw error.cause;
        const retryFor = Math.min(RETRY_FOR.get(errorCode(error)) ?? 0, left);
        if (systemClock.now() - startedAt + pause > retryFor) rethrow(error);
        await systemClock.sleep(pause * Math.random());
      }
    }
  }

  /** Does not wait long for calls that were given up on. */
  async close(): Promise<void> {
    // A call or retry that finds the client terminated is an unhandled rejection, so none may be left.
    this.#isClosed = true;
    const client = await this.#client.ifMade();
    const ending = Promise.allSettled(this.#underWay).then(() => client?.terminate());
    await withIdleTimeout(this.#clock, () => ending, SECOND).catch(() => {});
  }

  #call<T>(work: (waiting: Waiting) => Promise<T>): Promise<T> {
    if (this.#isClosed) return Promise.reject(new NoAnswer());
    return withIdleTimeout(this.#clock, (waiting) => {
      const call = work(waiting).finally(() => this.#underWay.delete(call));
      this.#underWay.add(call);
      return call;
    });
  }

  async #query(collection: string, narrow: (all: CollectionReference) => Query): Promise<StoredDocument[]> {
    checkPath(collection, 'collection');
    const query = narrow((await this.#client.get()).collection(collection));
    return this.#call(async ({ progress }) => {
      const documents = [];
      for await (const snapshot of query.stream() as AsyncIterable<unknown> as AsyncIterable<QueryDocumentSnapshot>) {
        documents.push({ id: snapshot.id, fields: snapshot.data() });
        progress();
      }
      return documents;
    }).catch(rethrow);
  }
}

/** Keeps the caller's own errors apart from Firestore's. */
class ThrownByWork extends Error {}

function attempt<T>(
  client: Firestore,
  work: (transaction: Transaction) => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  return client.runTransaction(
    async (transaction) => {
      let failedRead: unknown;
      const documentAt = (path: string) => {
        checkPath(path, 'document');
        return client.doc(path);
      };
      const result = await work({
        get: async (path) =>
          transaction.get(documentAt(path)).then(
            (snapshot) => snapshot.data(),
            (error: unknown) => Promise.reject((failedRead = error)),
          ),
        set(path, fields) {
          checkDocument(path, fields);
          transaction.set(client.doc(path), fields);
        },
        delete: (path) => void transaction.delete(documentAt(path)),
      }).catch((cause: unknown) => {
        throw failedRead ?? new ThrownByWork(undefined, { cause });
      });
      // The caller has been told of an outage, so this must not be committed behind its back.
      if (signal.aborted) throw new NoAnswer();
      return result;
    },
    { maxAttempts: 1 },
  );
}

const EXPLANATIONS = new Map<unknown, [what: string, next: string]>([
  [
    grpc.notFound,
    [
      'The project has no Firestore database.',
      'Check GOOGLE_CLOUD_PROJECT, or run scripts/gcp-bootstrap.sh.',
    ],
  ],
  [
    grpc.denied,
    ['Firestore denied access.', 'Enable its API, and give this Google account roles/datastore.user.'],
  ],
  [
    grpc.exhausted,
    ["Firestore's quota is used up.", 'Try again later, or check the billing of the project.'],
  ],
  [grpc.aborted, ['Firestore is too busy to take this change.', 'Try again.']],
  [grpc.unauthenticated, ['Firestore refused the Google credentials.', SIGN_IN_TO_GOOGLE]],
]);

function rethrow(cause: unknown): never {
  // A request that Firestore finds invalid is a bug here, not an outage.
  if (errorCode(cause) === grpc.invalid) throw cause;
  const [what, next] = EXPLANATIONS.get(errorCode(cause)) ?? [
    'Firestore is not answering.',
    `Try again in a minute. If it lasts, check the network and the Google credentials. ${SIGN_IN_TO_GOOGLE}`,
  ];
  throw new Failure('store_unavailable', what, next, { cause });
}
