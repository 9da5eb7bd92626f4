import { createLog } from '../../src/core/log.ts';
import { Failure } from '../../src/core/failure.ts';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import { SignIn } from '../../src/microsoft/sign-in.ts';
import type { Documents, Store } from '../../src/store/store.ts';
import { TestClock } from '../support/clock.ts';
import { temporaryLocalStore } from '../support/stores.ts';

interface SetupOptions {
  kind?: 'work' | 'personal';
  open?: () => Promise<{ store: Store } & AsyncDisposable>;
  /** What to sign in with first; `false` for no sign-in. */
  grant?: Parameters<typeof signInAsSimulatedUser>[1] | false;
}

/** The real sign-in between the simulated Entra and a store whose calls are counted and can be made to fail. */
export async function startSignIn({ kind, open = temporaryLocalStore, grant }: SetupOptions = {}) {
  await using starting = new AsyncDisposableStack();
  const clock = new TestClock();
  const { entra } = starting.use(await startMicrosoft({ kind, clock }));
  const { store } = starting.use(await open());
  const logs: Record<string, unknown>[] = [];
  const log = createLog({ write: (line) => void logs.push({ ...JSON.parse(line), time: undefined }) });

  const calls = { get: 0, transact: 0 };
  const failures = { get: 0, transact: 0 };
  const watched = <T>(method: keyof typeof calls, call: () => Promise<T>) => {
    calls[method]++;
    if (failures[method] === 0) return call();
    failures[method]--;
    return Promise.reject(new Failure('store_unavailable', 'The store is down.', 'Try again.'));
  };
  const documents = {
    get: (path) => watched('get', () => store.documents.get(path)),
    transact: (work) => watched('transact', () => store.documents.transact(work)),
  } as Documents;

  /** Another server, or the same one restarted. */
  const instance = (settings = {}) =>
    new SignIn({
      clientId: entra.clientId,
      authority: entra.authority,
      readOnly: false,
      store: { ...store, documents },
      clock,
      log,
      ...settings,
    });
  if (grant !== false) await signInAsSimulatedUser(instance(), grant);
  Object.assign(calls, { get: 0, transact: 0 });

  const made = starting.move();
  return {
    signIn: instance(),
    instance,
    entra,
    clock,
    logs,
    calls,
    failures,
    stored: async () => (await store.documents.get(store.accountRoot))!,
    overwrite: (fields: Record<string, unknown>) => store.documents.set(store.accountRoot, fields),
    /** Holds the next `count` token requests until `release`; `arrived` resolves when all are held. */
    holdTokenRequests(count = 1) {
      const [arrived, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
      entra.intercept = ({ url }) => {
        if (!url.pathname.endsWith('/token') || count === 0) return undefined;
        if (--count === 0) arrived.resolve();
        return released.promise;
      };
      return { arrived: arrived.promise, release: released.resolve };
    },
    [Symbol.asyncDispose]: () => made.disposeAsync(),
  };
}
