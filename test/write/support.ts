import assert from 'node:assert/strict';
import { Failure } from '../../src/core/failure.ts';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import type { AccountLiteral } from '../../src/simulator/onenote/literal.ts';
import { whiteboardPicture } from '../../src/demo/sample/drawings.ts';
import { Trash } from '../../src/user-data/trash.ts';
import { renderPage } from '../../src/page/render.ts';
import type { Store } from '../../src/store/store.ts';
import { startApp, type StartOptions, type TestApp } from '../support/app.ts';

export const KICKOFF = 'Work/Meetings/Kickoff';
export const VISIT = 'Work/Meetings/Visit';
export const ink = handwrite('check the bearings', { top: 160 });
export const picture = whiteboardPicture();
export const plan = { mimeType: 'text/plain', bytes: Buffer.from('Pour on Monday.') };

export const kickoff = {
  title: 'Kickoff',
  body: '<p>The launch is in <b>March</b>.</p><p data-tag="to-do">Book a room</p>',
};

export const account: AccountLiteral = {
  'Work/Meetings': [
    kickoff,
    'Retro',
    {
      title: 'Visit',
      body: '<p data-tag="to-do">Measure the span</p><img src="name:board" /><object data="name:plan" data-attachment="plan.txt" type="text/plain" />',
      inkml: ink,
      resources: { board: picture, plan },
    },
  ],
  'Work/Archive': [],
};

/** With the mirror filled and just checked, unless `synced` is false. */
export async function start({ synced = true, ...options }: StartOptions & { synced?: boolean } = {}) {
  const app = await startApp({ account, ...options });
  if (synced) await app.sync();
  app.microsoft.clearRequests();
  return app;
}

/** A second instance of `app`, or the same one after a restart. */
export const another = (app: TestApp, options: StartOptions = {}) =>
  startApp({ microsoft: app.microsoft, clock: app.clock, store: app.temporaryStore, ...options });

/** What OneNote itself holds, whatever Graph shows. */
export const textOf = (app: TestApp, page: string) =>
  renderPage(app.microsoft.account.page(page).html(), 'markdown').content;

export const idOf = (app: TestApp, page: string) => app.microsoft.account.page(page).id;

export const titlesIn = (app: TestApp, section: string) =>
  app.microsoft.account.section(section).pages.map(({ title }) => title);

export const methods = (app: TestApp) => app.microsoft.requests.map(({ method }) => method);

export const sent = (app: TestApp, part: string) =>
  app.microsoft.requests.filter(({ line }) => line.includes(part)).length;

export const trashOf = (app: TestApp) => new Trash(app.temporaryStore.store, app.clock);

export const found = async (app: TestApp, query: string) =>
  (await app.call('search_pages', { query })).items.map(({ title }) => title);

export const assertNoBugs = (app: TestApp) =>
  assert.deepEqual(
    app.logs.filter(({ event }) => event === 'bug'),
    [],
  );

type Fault = (app: TestApp, matcher: string, applied: boolean) => void;

/** Every way in which Graph can leave a write's outcome open. */
export const unclearAnswers: Record<string, Fault> = {
  'a 500': (app, matcher, applied) =>
    app.microsoft.faults.fail(matcher, { status: 500, code: '19999', applied }),
  'a 503': (app, matcher, applied) => app.microsoft.faults.fail(matcher, { status: 503, applied }),
  'a 503 with a throttling code': (app, matcher, applied) =>
    app.microsoft.faults.fail(matcher, { status: 503, code: '10007', applied }),
  'a 504': (app, matcher, applied) => app.microsoft.faults.fail(matcher, { status: 504, applied }),
  'a reset': (app, matcher, applied) => app.microsoft.faults.reset(matcher, { applied }),
  'a cut reply': (app, matcher, applied) => app.microsoft.faults.cut(matcher, { applied }),
  'a timeout': (app, matcher, applied) =>
    void app.microsoft.faults.hang(matcher, { applied }).then(() => app.clock.advance({ seconds: 20 })),
};

/** For `wrapStore`: `before` runs ahead of each of the store's operations, and may throw or never return. */
export function intercepting(before: (operation: string, subject: unknown) => Promise<void> | void) {
  const wrap = <Part extends object>(part: Part): Part =>
    new Proxy(part, {
      get:
        (_, name) =>
        async (...args: unknown[]) => {
          await before(String(name), args[0]);
          return part[name](...args);
        },
    });
  return (store: Store): Store => ({
    kind: store.kind,
    location: store.location,
    accountRoot: store.accountRoot,
    mirrorRoot: store.mirrorRoot,
    documents: wrap(store.documents),
    blobs: store.blobs && wrap(store.blobs),
    close: () => store.close(),
  });
}

export const outage = () => new Failure('store_unavailable', 'The store is down.', 'Try again.');
