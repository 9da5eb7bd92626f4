import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { linksOf } from '../../src/simulator/onenote/links.ts';
import { startApp } from '../support/app.ts';
import { TestClock } from '../support/clock.ts';
import { modes, spending, titles } from './support.ts';

const own = {
  'Work/Plans': ['Q1/Q2 & beyond (draft) #3', 'Twin', 'Twin'],
  'Work/Plans/Old/Plans': ['Buried'],
};
const account = { ...own, 'site:Design/Work/Plans': ['Theirs'], 'group:Sales/Leads/Regions/North': ['Acme'] };

for (const { name, env, synced } of modes) {
  describe(`references, ${name}`, () => {
    async function start(options = {}) {
      const app = await startApp({ account, env, scopes: { teamNotebooks: true }, ...options });
      if (synced) await app.sync();
      return app;
    }
    const idOf = async (app, pageId) => (await app.call('get_page_content', { pageId })).id;

    async function assertLinksLeadHome(app) {
      for (const page of app.microsoft.account.pages()) {
        const { web, client } = linksOf(page);
        for (const link of [web, client, `${web}\n${client}`, ` <${client}> `]) {
          assert.equal(await idOf(app, link), page.id, link);
        }
        for (const link of Object.values(linksOf(page.parent))) {
          assert.equal(
            (await app.call('list_pages', { sectionId: link })).items[0].sectionId,
            page.parent.id,
            link,
          );
        }
      }
    }

    test("every link leads to its own page, also in a team's notebook of the same name", async () => {
      await using app = await start();
      await assertLinksLeadHome(app);
    });

    test("a personal account's links work too", async () => {
      const clock = new TestClock();
      await using microsoft = await startMicrosoft({ account: own, kind: 'personal', clock });
      await using app = await start({ microsoft, clock, scopes: {} });
      await assertLinksLeadHome(app);
    });

    test('a link outlives a rename of its page and section', async () => {
      await using app = await start();
      const page = app.microsoft.account.page('Work/Plans/Old/Plans/Buried');
      const { client } = linksOf(page);
      app.microsoft.account.renamePage(page, 'Dug up');
      app.microsoft.account.renameSection(page.parent, 'Finds');
      app.clock.advance({ minutes: 1 });
      assert.equal((await app.call('get_page_content', { pageId: client })).title, 'Dug up');
    });

    test('a link whose GUIDs are unknown falls back to the names in it', async () => {
      await using app = await start();
      const page = app.microsoft.account.page('Work/Plans/Old/Plans/Buried');
      const link = linksOf(page).client.replace(/-id=[\da-f]{8}/g, '-id=00000000');
      assert.equal(await idOf(app, link), page.id);
    });

    test("a notebook's link gives its id and its container", async () => {
      await using app = await start();
      const notebook = app.microsoft.account.notebook('group:Sales/Leads');
      const { container, items } = await app.call('list_notebooks', { url: linksOf(notebook).web });
      assert.deepEqual([container, items.map((row) => row.id)], [`group:${notebook.root.id}`, [notebook.id]]);
      const sections = await app.call('list_sections', { containerId: notebook.id, recursive: true });
      assert.deepEqual(
        titles(await app.call('list_pages', { sectionId: sections.items[1].id, groupId: notebook.root.id })),
        ['Acme'],
      );
    });

    test('a path may hold a title with slashes, and a group named like a section', async () => {
      await using app = await start({ account: { ...own, 'Work/Notes': ['Q1/Q2/Q3'] } });
      const titleAt = async (pageId) => (await app.call('get_page_content', { pageId })).title;
      assert.equal(await titleAt('work/notes/q1/q2/q3'), 'Q1/Q2/Q3');
      assert.equal(await titleAt('Work/Plans/Old/Plans/Buried'), 'Buried');
      assert.equal(await titleAt('Work/Plans/Q1/Q2 & beyond (draft) #3'), 'Q1/Q2 & beyond (draft) #3');
    });

    test('a path is not followed to a page that has since lost that title', async () => {
      await using app = await start({ account: { 'Work/Log': ['Today'] } });
      await idOf(app, 'Work/Log/Today');
      app.microsoft.account.renamePage('Work/Log/Today', 'Yesterday');
      const today = app.microsoft.account.addPage('Work/Log', 'Today');
      app.clock.advance({ minutes: 1 });
      assert.equal(await idOf(app, 'Work/Log/Today'), today.id);
    });

    test('what is no reference, or the wrong kind, says what is needed', async () => {
      await using app = await start();
      const { account: live } = app.microsoft;
      const [bare, requests] = await spending(app, () => app.fails('get_page_content', { pageId: 'Buried' }));
      assert.match(bare, /whole path.*search_pages/);
      assert.equal(requests, 0);

      const notebook = live.notebook('Work');
      const [first, second] = live.section('Work/Plans').pages.slice(1);
      const twins = await app.fails('get_page_content', { pageId: 'Work/Plans/Twin' });
      assert.ok(twins.includes(first!.id) && twins.includes(second!.id), twins);
      assert.match(await app.fails('get_page_content', { pageId: linksOf(notebook).web }), /not to a page/);
      assert.match(
        await app.fails('list_pages', { sectionId: notebook.id }),
        /notebook "Work", but a section is needed/,
      );
      const unknown = '1-00000000-0000-4000-8000-000000000000';
      assert.match(await app.fails('list_pages', { sectionId: unknown }), /nothing under that id/);
      assert.match(
        await app.fails('list_sections', { containerId: unknown }),
        /No notebook or section group has that id/,
      );
    });
  });
}
