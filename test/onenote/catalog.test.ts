import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { linksOf } from '../../src/simulator/onenote/links.ts';
import { startApp } from '../support/app.ts';
import { allReplies, modes, spending, titles } from './support.ts';

const account = {
  'Work/Meetings': ['Kickoff', { title: 'Minutes', level: 1 }, 'Retro'],
  'Work/Journal/2026/062 - February': ['Monday', 'monday', 'Tuesday'],
  'Work/Journal/Ideas': ['Kites'],
  'Work/Projects/Ideas': ['Boats'],
  'Études/Français': ['Verbes'],
  'site:Design/Handbook/Basics': ['Colours'],
  'group:Sales/Leads/North': ['Acme'],
};
const paths = (result) => result.items.map((row) => `${row.type} ${row.path}`);

for (const { name, env, synced } of modes) {
  describe(`browsing, ${name}`, () => {
    async function start(options = {}) {
      const app = await startApp({ account, env, scopes: { teamNotebooks: true }, ...options });
      if (synced) await app.sync();
      return app;
    }

    test('notebooks come by name, and say whether they are mirrored', async () => {
      await using app = await start();
      const work = app.microsoft.account.notebook('Work');
      const { container, source, items } = await app.call('list_notebooks');

      assert.deepEqual([container, source], ['me', 'onenote']);
      assert.deepEqual(
        items.map((row) => row.displayName),
        ['Études', 'Work'],
      );
      assert.deepEqual(items[1], {
        id: work.id,
        displayName: 'Work',
        isDefault: true,
        isShared: false,
        userRole: 'Owner',
        webUrl: linksOf(work).web,
        createdDateTime: '2026-11-24T09:00:00Z',
        lastModifiedDateTime: '2026-11-24T09:00:00Z',
        pagesMirrored: name !== 'live',
        pagesActive: name !== 'live',
      });
    });

    test('sections and groups come in one list, to any depth if asked', async () => {
      await using app = await start();
      assert.deepEqual(paths(await app.call('list_sections', { containerId: 'Work' })), [
        'sectionGroup Work/Journal',
        'section Work/Meetings',
        'sectionGroup Work/Projects',
      ]);
      const containerId = app.microsoft.account.sectionGroup('Work/Journal').id;
      assert.deepEqual(paths(await app.call('list_sections', { containerId, recursive: true })), [
        'sectionGroup Work/Journal/2026',
        'section Work/Journal/2026/062 - February',
        'section Work/Journal/Ideas',
      ]);
      assert.match(
        await app.fails('list_sections', { containerId, containerType: 'notebook' }),
        /section group "Work\/Journal", but a notebook is needed/,
      );
    });

    test("pages come newest first or in OneNote's order, as whole rows", async () => {
      await using app = await start();
      const { account: live } = app.microsoft;
      const newest = await app.call('list_pages', { sectionId: live.section('Work/Meetings').id });
      const ordered = await app.call('list_pages', { sectionId: 'Work/Meetings', sort: 'order' });

      assert.deepEqual(titles(newest), ['Retro', 'Minutes', 'Kickoff']);
      assert.deepEqual(titles(ordered), ['Kickoff', 'Minutes', 'Retro']);
      assert.equal(newest.source, 'onenote');
      assert.deepEqual(newest.items[1], {
        id: live.page('Work/Meetings/Minutes').id,
        title: 'Minutes',
        sectionId: live.section('Work/Meetings').id,
        sectionName: 'Meetings',
        notebookId: live.notebook('Work').id,
        notebookName: 'Work',
        level: 1,
        order: 1,
        webUrl: linksOf(live.page('Work/Meetings/Minutes')).web,
        createdDateTime: '2026-11-24T09:00:02Z',
        lastModifiedDateTime: '2026-11-24T09:00:02Z',
      });
    });

    test('a section of 230 pages comes whole by cursor, though one is deleted on the way', async () => {
      const many = Array.from({ length: 230 }, (_, index) => `Page ${index}`);
      await using app = await start({ account: { 'Big/All': many } });
      const first = await app.call('list_pages', { sectionId: 'Big/All', top: 100 });
      app.microsoft.account.deletePage('Big/All/Page 229');
      app.clock.advance({ minutes: 6 });
      const rest = await allReplies(app, 'list_pages', { cursor: first.nextCursor, sectionId: 'ignored' });

      assert.deepEqual([first, ...rest].flatMap(titles), many.toReversed());
    });

    test('names match exactly, then without a prefix, then in part, and say which', async () => {
      await using app = await start();
      const list = async (notebookName, sectionName, sectionGroupName?) => {
        const result = await app.call('list_pages_by_name', { notebookName, sectionName, sectionGroupName });
        return [result.matchedBy, titles(result)[0]];
      };
      assert.deepEqual(await list(' etudes ', 'FRANCAIS'), ['exact', 'Verbes']);
      assert.deepEqual(await list('Work', 'February', '2026'), ['without-prefix', 'Tuesday']);
      assert.deepEqual(await list('Work', 'Ideas', 'proj'), ['substring', 'Boats']);
    });

    test('a wrong name lists the right ones, and an ambiguous one its candidates', async () => {
      await using app = await start();
      const fail = (notebookName, sectionName) =>
        app.fails('list_pages_by_name', { notebookName, sectionName });
      assert.match(await fail('Wrok', 'Ideas'), /No notebook matches "Wrok".*"Work"/);
      assert.match(await fail('Work', 'Plans'), /No section in "Work" matches "Plans".*"Meetings"/);
      assert.match(
        await fail('Work', 'Ideas'),
        /2 sections.*"Work\/Journal\/Ideas".*"Work\/Projects\/Ideas"/,
      );
    });

    test('a title matches whole, and every page that has it is listed', async () => {
      await using app = await start();
      const names = { notebookName: 'Work', sectionName: 'February' };
      const found = await app.call('find_page_by_name', { ...names, pageTitle: 'MONDAY' });
      assert.deepEqual(titles(found).sort(), ['Monday', 'monday']);
      assert.match(found.note, /Several pages have this title/);
      assert.match(
        await app.fails('find_page_by_name', { ...names, pageTitle: 'Mon' }),
        /No page.*"Tuesday"/,
      );
    });

    test("a site's and a group's notebooks are browsed with its id", async () => {
      await using app = await start();
      const siteId = app.microsoft.account.root('site:Design').id;
      const groupId = app.microsoft.account.root('group:Sales').id;

      const notebooks = await app.call('list_notebooks', { siteId });
      assert.equal(notebooks.container, `site:${siteId}`);
      assert.deepEqual(
        notebooks.items.map((row) => [row.displayName, row.pagesMirrored]),
        [['Handbook', false]],
      );
      const sections = await app.call('list_sections', { containerId: notebooks.items[0].id, siteId });
      const pages = await app.call('list_pages', { sectionId: sections.items[0].id, siteId });
      assert.equal(
        (await app.call('get_page_content', { pageId: pages.items[0].id, siteId })).notebookName,
        'Handbook',
      );
      assert.deepEqual(titles(await app.call('list_pages', { sectionId: 'Leads/North', groupId })), ['Acme']);

      const [text, requests] = await spending(app, () => app.fails('list_notebooks', { siteId, groupId }));
      assert.match(text, /siteId and groupId were both given/);
      assert.equal(requests, 0);
    });

    test('one notebook can be browsed while $expand fails', async () => {
      await using app = await start();
      app.microsoft.faults.failExpand();
      app.clock.advance({ minutes: 1 });

      const notebooks = await app.call('list_notebooks');
      const work = notebooks.items.find((row) => row.displayName === 'Work');
      const [journal] = (await app.call('list_sections', { containerId: work.id })).items;
      const inside = await app.call('list_sections', { containerId: journal.id });
      const pages = await app.call('list_pages', { sectionId: inside.items[1].id });

      assert.deepEqual(paths(inside), ['sectionGroup Work/Journal/2026', 'section Work/Journal/Ideas']);
      assert.deepEqual(
        pages.items.map((row) => [row.title, row.notebookName]),
        [['Kites', 'Work']],
      );
      assert.deepEqual(titles(await app.call('list_pages', { sectionId: 'Work/Projects/Ideas' })), ['Boats']);
      assert.equal(notebooks.source, synced ? 'mirror' : 'onenote');
    });

    test('a section made a moment ago is found by name', async () => {
      await using app = await start();
      await app.call('list_sections', { containerId: 'Work' });
      app.microsoft.account.addSection('Work/Fresh', ['New']);
      app.clock.advance({ seconds: 31 });
      assert.equal((await app.call('get_page_content', { pageId: 'Work/Fresh/New' })).title, 'New');
    });

    test('a password-protected section says so', async () => {
      await using app = await start();
      app.microsoft.account.encryptSection('Work/Meetings');
      app.clock.advance({ minutes: 1 });
      assert.match(await app.fails('list_pages', { sectionId: 'Work/Meetings' }), /password-protected/);
    });
  });
}

test('recent notebooks carry a link that other tools take', async () => {
  await using app = await startApp({ account });
  const { items } = await app.call('list_recent_notebooks');
  const { webUrl } = items.find((row) => row.displayName === 'Études');
  assert.deepEqual(paths(await app.call('list_sections', { containerId: webUrl })), [
    'section Études/Français',
  ]);
});

test('with the mirror off, each listing is read from OneNote', async () => {
  await using app = await startApp({ account, env: { MIRROR_READ_ENABLED: 'false' } });
  await app.sync();
  await app.call('list_pages', { sectionId: 'Work/Meetings' });
  app.microsoft.account.addPage('Work/Meetings', 'Later');
  app.microsoft.account.addSection('Work/Later');

  const [pages, requests] = await spending(app, () => app.call('list_pages', { sectionId: 'Work/Meetings' }));
  assert.deepEqual([titles(pages)[0], requests], ['Later', 1]);
  assert.ok(paths(await app.call('list_sections', { containerId: 'Work' })).includes('section Work/Later'));
});
