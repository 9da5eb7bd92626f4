import assert from 'node:assert/strict';
import { Failure } from '../../src/core/failure.ts';
import { filePageKey } from '../../src/model/file-reading.ts';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import type { AccountLiteral } from '../../src/simulator/onenote/literal.ts';
import { namesOf, notebookOf, type Page } from '../../src/simulator/onenote/tree.ts';
import type { Store } from '../../src/store/store.ts';
import { startApp, type StartOptions, type TestApp } from '../support/app.ts';
import { TestClock } from '../support/clock.ts';
import { temporaryLocalStore } from '../support/stores.ts';

/** Every page of these tests holds one to-do, so one `list_todos` shows each page's id, path and content. */
export const todoBody = (text: string) => `<p data-tag="to-do">${text}</p>`;
export const page = (title: string, text = `${title.toLowerCase()}word`) => ({ title, body: todoBody(text) });

export const NOTES: AccountLiteral = {
  'Work/Meetings': [page('Kickoff'), page('Retro')],
  'Work/Projects/Launch': [page('Plan')],
  'Home/Recipes': [page('Soup'), page('Bread')],
};

/** `count` sections of `size` pages in the notebook Big. */
export const sections = (count: number, size: number): AccountLiteral =>
  Object.fromEntries(
    Array.from({ length: count }, (_, section) => [
      `Big/S${section}`,
      [...Array(size).keys()].map((number) => page(`P${section}x${number}`)),
    ]),
  );

export interface FixtureOptions {
  account?: AccountLiteral;
  open?: () => Promise<Exclude<StartOptions['store'], string | undefined>>;
  clock?: TestClock;
  env?: Record<string, string>;
  /** Whether both sides keep to OneNote's real limits. */
  limited?: boolean;
  /** Whether the sign-in may read section files. */
  sectionFiles?: boolean;
  /** Whether it may read SharePoint, and with that the files of sites and groups. */
  sharepoint?: boolean;
  kind?: 'work' | 'personal';
}

const UNLIMITED = { GRAPH_REQUESTS_PER_MINUTE: '100000', GRAPH_REQUESTS_PER_HOUR: '1000000' };

export type Fixture = Awaited<ReturnType<typeof startFixture>>;

/** One account, clock and store, and a first instance on them. `start` adds another. */
export async function startFixture(options: FixtureOptions = {}) {
  const { account = NOTES, open = temporaryLocalStore, clock = new TestClock(), limited } = options;
  const { sectionFiles = false, sharepoint = false } = options;
  await using starting = new AsyncDisposableStack();
  const microsoft = starting.use(
    await startMicrosoft({ account, clock, kind: options.kind, limits: limited ? {} : false }),
  );
  const store = starting.use(await open());

  /** Its store can be cut off and watched through `storeSpy`. The caller disposes of it. */
  async function start(env: Record<string, string> = {}) {
    const storeSpy = new StoreSpy();
    const app = await startApp({
      microsoft,
      clock,
      store,
      scopes: { teamNotebooks: options.kind !== 'personal', sectionFiles, sharepoint },
      env: { ...(!limited && UNLIMITED), ...options.env, ...env },
      wrapStore: (real) => storeSpy.on(real),
    });
    return Object.assign(app, { storeSpy });
  }

  const app = starting.use(await start());
  const made = starting.move();
  return {
    app,
    start,
    clock,
    microsoft,
    store,
    account: microsoft.account,
    faults: microsoft.faults,
    /** What `work` resolves to, and the OneNote requests that it took. */
    async cost<T>(work: () => Promise<T>) {
      microsoft.clearRequests();
      const result = await work();
      return { result, requests: microsoft.requests.length };
    },
    [Symbol.asyncDispose]: () => made.disposeAsync(),
  };
}

/** A fixture whose mirror is full, and whose next read refreshes. */
export async function startFilled(options: FixtureOptions = {}) {
  const fixture = await startFixture(options);
  await fill(fixture.app);
  fixture.clock.advance({ minutes: 1 });
  return fixture;
}

export async function fill(app: TestApp, route = '/sync') {
  for (let runs = 0; runs < 50; runs++) {
    const report = await app.sync(route);
    if (report.done) return report;
  }
  assert.fail(`${route} never reported done.`);
}

/** For the answers that `app.sync` does not accept. */
export async function postSync(app: TestApp, route = '/sync') {
  const headers = { 'X-Sync-Secret': app.env.MIRROR_SYNC_SECRET };
  const response = await fetch(app.url + route, { method: 'POST', headers });
  return { status: response.status, body: JSON.parse(await response.text()) };
}

export async function search(app: TestApp, query: string, scope = {}) {
  const result = await app.call('search_pages', { query, ...scope });
  return { ...result, titles: result.items.map(({ title }: { title: string }) => title) };
}

export const todoLineOf = (of: Page) =>
  `${namesOf(of).join('/')}: ${/data-tag="to-do"[^>]*>([^<]*)/.exec(of.html())?.[1]}`;

/** What the server says of every page, by id. */
export async function listTodos(app: TestApp) {
  const result = await app.call('list_todos');
  assert.equal(result.nextCursor, null);
  const rows: { pageId: string; path: string; text: string }[] = result.items;
  return {
    ...result,
    lines: Object.fromEntries(rows.map((row) => [row.pageId, `${row.path}: ${row.text}`])),
  };
}

/** What is true of every page that can be read, by id. */
export function todosInAccount({ account }: Fixture, notebookIds: string[] | null = null) {
  const pages = account.pages().filter(({ parent }) => {
    const { id, root } = notebookOf(parent);
    return !parent.encrypted && (notebookIds?.includes(id) ?? root.type === 'user');
  });
  return Object.fromEntries(pages.map((each) => [each.id, todoLineOf(each)]));
}

/** The server's answer equals the account, and says that it does. With `ownIds`, a page may have our key for an id. */
export async function assertCurrent(fixture: Fixture, app: TestApp = fixture.app, { ownIds = false } = {}) {
  const { lines, source, coverage, note } = await listTodos(app);
  const graphIds = new Map(
    fixture.account.pages().map(({ id, linkGuid, parent }) => [filePageKey(linkGuid, parent.id), id]),
  );
  const shown = Object.entries(lines).map(([id, line]) => [(ownIds && graphIds.get(id)) || id, line]);
  assert.deepEqual(
    [Object.fromEntries(shown), shown.length],
    [todosInAccount(fixture), Object.keys(todosInAccount(fixture)).length],
  );
  assert.deepEqual(
    { source, complete: coverage.complete, note },
    { source: 'onenote', complete: true, note: null },
  );
}

/** Stands between an instance and its store. */
class StoreSpy {
  /** Documents read, counted as Firestore bills them. */
  reads = 0;
  /** The store takes this many more operations, and then none. */
  operationsLeft = Infinity;
  /** Runs ahead of each operation, and may hold it up or fail it. */
  before: ((method: string, args: unknown[]) => Promise<void> | undefined | void) | undefined;

  on(store: Store): Store {
    const documents = this.#guard(store.documents);
    const counted = async <T>(reading: Promise<T>) => {
      const result = await reading;
      this.reads += Array.isArray(result) ? Math.max(1, result.length) : 1;
      return result;
    };
    return {
      kind: store.kind,
      location: store.location,
      accountRoot: store.accountRoot,
      mirrorRoot: store.mirrorRoot,
      close: () => store.close(),
      blobs: store.blobs && this.#guard(store.blobs),
      documents: {
        get: (path) => counted(documents.get(path)),
        list: (collection) => counted(documents.list(collection)),
        listSince: (...query) => counted(documents.listSince(...query)),
        set: (path, fields) => documents.set(path, fields),
        delete: (path) => documents.delete(path),
        transact: (work, options) =>
          documents.transact(
            (transaction) =>
              work({
                get: (path) => counted(transaction.get(path)),
                set: (path, fields) => transaction.set(path, fields),
                delete: (path) => transaction.delete(path),
              }),
            options,
          ),
      },
    };
  }

  #guard<Part extends object>(part: Part): Part {
    return new Proxy(part, {
      get:
        (target, method) =>
        async (...args: unknown[]) => {
          if (this.operationsLeft-- <= 0)
            throw new Failure('store_unavailable', 'The store is cut off.', 'Wait.');
          await this.before?.(String(method), args);
          return Reflect.apply(Reflect.get(target, method) as () => unknown, target, args);
        },
    });
  }
}
