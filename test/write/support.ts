import assert from 'node:assert/strict';
import { handwrite } from '../../src/demo/handwriting/pen.ts';
import type { AccountLiteral } from '../../src/demo/onenote/literal.ts';
import { whiteboardPicture } from '../../src/demo/sample/drawings.ts';
import { Trash } from '../../src/onenote/write/trash.ts';
import { renderPage } from '../../src/page/render.ts';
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
