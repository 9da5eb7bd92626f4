import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { DAY } from '../../src/core/clock.ts';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { TestClock } from '../support/clock.ts';
import { startApp, type TestApp } from '../support/app.ts';
import { allReplies, spending, titles } from './support.ts';

const account = {
  'Work/Clients/Northwind': [
    { title: 'Plan', body: '<p>The fee is due in March.</p>', age: 10 * DAY },
    { title: 'Old pricing', body: '<p>Superseded draft.</p>', age: 30 * DAY },
  ],
  'Work/Notes': [
    { title: 'Decision', body: '<p>We agreed the final price.</p>', age: DAY },
    { title: 'Parking', body: `<p>A fee for the car. ${'More words. '.repeat(30)}</p>`, age: 3 * DAY },
    {
      title: 'Party',
      body: `<h2>Saturday</h2><ul><li>Catering<ul><li data-tag="to-do">Order cakes</li></ul></li></ul>
        <h2>Sunday</h2><table><tr><td>Anna</td><td><p data-tag="to-do">Return chairs</p></td></tr></table>`,
      age: 5 * DAY,
    },
  ],
};

let app: TestApp;
before(async () => {
  app = await startApp({ account });
  await app.sync();
});
after(() => app[Symbol.asyncDispose]());

const search = (query: string, more = {}) => app.call('search_pages', { query, ...more });
const matches = (result) => result.items.map((hit) => [hit.title, hit.match, ...hit.missingWords].join(' '));

test("a page is found by its place's names, and each hit says what it lacks", async () => {
  const result = await search('Northwind fee');
  assert.deepEqual(matches(result).slice(0, 1), ['Plan whole']);
  assert.deepEqual(matches(result).slice(1).sort(), ['Old pricing partial fee', 'Parking partial Northwind']);
  assert.deepEqual(
    [result.items[0].matchedIn, result.total, result.totalWhole, result.note],
    [['text', 'place'], 3, 1, null],
  );
  assert.deepEqual(matches(await search('clients fees'))[0], 'Plan whole');
  assert.match((await search('fee quokka?')).note, /no page searched has: quokka\. No hit has every word/);
});

test('exact takes neither other forms nor places', async () => {
  assert.deepEqual(titles(await search('pricing')), ['Old pricing', 'Decision']);
  assert.deepEqual(titles(await search('pricing', { exact: true })), ['Old pricing']);
  assert.deepEqual(titles(await search('Northwind fee', { exact: true })), []);
});

test('alternatives join one ranking, and a minus in any of them holds for all', async () => {
  const alternatives = ['automobile charge', 'car fee', ''];
  assert.deepEqual(matches(await search('vehicle cost', { alternatives })), [
    'Parking whole',
    'Plan partial car',
  ]);
  assert.deepEqual(titles(await search('vehicle cost -March', { alternatives })), ['Parking']);
  assert.match(
    await app.fails('search_pages', { query: 'a', alternatives: Array(6).fill('b') }),
    /alternatives/,
  );
});

test('a search narrows by title and dates, and sorts by date', async () => {
  assert.deepEqual(titles(await search('price', { titleOnly: true })), ['Old pricing']);
  assert.deepEqual(titles(await search('pricing', { sort: 'modified' })), ['Decision', 'Old pricing']);

  const { lastModifiedDateTime, createdDateTime } = (await search('march')).items[0];
  assert.deepEqual(titles(await search('fee', { until: lastModifiedDateTime.slice(0, 10) })), ['Plan']);
  assert.deepEqual(titles(await search('fee', { createdUntil: createdDateTime })), ['Plan']);
  assert.deepEqual(
    titles(await search('*', { createdSince: createdDateTime, until: lastModifiedDateTime })),
    ['Plan'],
  );
  assert.match(await app.fails('search_pages', { query: 'fee', until: 'May' }), /until: Give a date/);
});

test('brief rows are short, and a preview costs no request', async () => {
  const short = ['id', 'title', 'path', 'lastModifiedDateTime'];
  const [hit] = (await search('march', { brief: true })).items;
  assert.deepEqual(Object.keys(hit), [
    ...short,
    'snippet',
    'matchedIn',
    'match',
    'missingWords',
    'attachments',
  ]);
  assert.equal(hit.path, 'Work/Clients/Northwind/Plan');

  for (const tool of ['list_pages', 'list_recent_pages']) {
    const [{ items }, requests] = await spending(app, () =>
      app.call(tool, { sectionId: 'Work/Notes', brief: true, preview: true }),
    );
    assert.deepEqual(Object.keys(items[0]), [...short, 'preview']);
    assert.deepEqual(
      [items[0].preview, items[1].preview.length, requests],
      ['We agreed the final price.', 200, 0],
    );
  }
});

test('to-dos come with their context, and narrow by its words or their own', async () => {
  const todos = async (query?: string) =>
    (await app.call('list_todos', { query })).items.map(({ text, heading, parent }) => [
      text,
      heading,
      parent,
    ]);
  const [cakes, chairs] = [
    ['Order cakes', 'Saturday', 'Catering'],
    ['Return chairs', 'Sunday', 'Anna'],
  ];
  assert.deepEqual(await todos(), [cakes, chairs]);
  assert.deepEqual(await todos('the cake'), [cakes]);
  assert.deepEqual(await todos("Anna's chair"), [chairs]);
  assert.deepEqual(await todos('-sunday'), [cakes]);
  assert.deepEqual(await todos('cake chair'), []);

  const [{ pageTitle, path }] = (await app.call('list_todos')).items;
  assert.deepEqual(await todos(pageTitle), [cakes, chairs]);
  assert.deepEqual(await todos(`${path.split('/').at(-2)} cake`), [cakes]);
});

test('a path that skips a group is told the one that exists', async () => {
  assert.match(
    await app.fails('get_page_content', { pageId: 'Work/Northwind/Plan' }),
    /"Work\/Clients\/Northwind\/Plan"/,
  );
  assert.match(await app.fails('list_pages', { sectionId: 'Work/northwind' }), /"Work\/Clients\/Northwind"/);
  assert.match(await app.fails('list_pages', { sectionId: 'Work/Contoso' }), /Use one of these: "Notes"/);
});

test('a section that is given as a notebook is told so', async () => {
  assert.match(
    await app.fails('list_todos', { notebookId: 'Work/Clients/Northwind' }),
    /"Work\/Clients\/Northwind" is a section: pass it as sectionId/,
  );
});

test('a word that is in no title is not said to be on no page', async () => {
  assert.match((await search('cakes', { titleOnly: true })).note, /Only titles were searched/);
});

test('linksTo finds every form of link, and no namesake', async () => {
  await using linked = await startApp({
    account: { 'Work/Plans': ['Road map'], 'Work/Notes': ['Road map'] },
  });
  const [{ id, webUrl }] = (await linked.call('list_pages', { sectionId: 'Work/Plans' })).items;
  const [section, page] = decodeURIComponent(webUrl)
    .split('wd=')[1]
    .match(/[\da-f]{8}-[\da-f-]{27}/gi);
  const anchor = (href: string) => `<p><a href="${href.replaceAll('&', '&amp;')}">see</a></p>`;
  const bodies = {
    'Plans/Web': anchor(webUrl),
    'Notes/Pasted': `<p>${webUrl.replaceAll('&', '&amp;')}</p>`,
    'Notes/Renamed since': anchor(
      `onenote:Plans.one#Former%20title&section-id={${section}}&page-id={${page.toUpperCase()}}&end`,
    ),
    'Notes/By name': anchor('onenote:Plans.one#Road%20map'),
    'Plans/Same section': anchor('onenote:#Road%20map'),
    'Notes/Namesake': anchor('onenote:#Road%20map'),
  };
  for (const [path, htmlFragment] of Object.entries(bodies)) {
    const [name, title] = path.split('/');
    await linked.call('create_page', { sectionId: `Work/${name}`, title, htmlFragment });
  }
  await linked.sync();

  const linking = async (query: string, linksTo: string) =>
    titles(await linked.call('search_pages', { query, linksTo })).sort();
  assert.deepEqual(await linking('*', id), ['By name', 'Pasted', 'Renamed since', 'Same section', 'Web']);
  assert.deepEqual(await linking('*', 'Work/Notes/Road map'), ['Namesake']);
  assert.deepEqual(await linking('renamed', webUrl), ['Renamed since']);
});

test('a cursor loses no hit while pages are deleted and edited, and scores shift', async () => {
  const pages = Array.from({ length: 240 }, (_, n) => ({
    title: `Page ${n}`,
    body: `<p>${'otter '.repeat(1 + (n % 7))} ${'heron '.repeat(n % 3)} ${'reed '.repeat(n)}</p>`,
    age: (n + 1) * DAY,
  }));
  const clock = new TestClock();
  await using microsoft = await startMicrosoft({ account: { 'Work/Log': pages }, clock, limits: false });
  await using many = await startApp({
    microsoft,
    clock,
    env: {
      MIRROR_SYNC_REQUEST_BUDGET: '350',
      GRAPH_REQUESTS_PER_MINUTE: '9000',
      GRAPH_REQUESTS_PER_HOUR: '9000',
    },
  });
  await many.sync();

  for (const sort of ['relevance', 'modified']) {
    const args = { query: 'otter heron', top: 35, sort, brief: true };
    const expected = (await allReplies(many, 'search_pages', args)).flatMap((reply) => reply.items);
    const seen: string[] = [];
    let reply = await many.call('search_pages', args);
    for (
      ;
      seen.push(...titles(reply)) && reply.nextCursor;
      reply = await many.call('search_pages', { cursor: reply.nextCursor })
    ) {
      many.clock.advance({ minutes: 1 });
      await many.call('delete_page', { pageId: reply.items[0].id, expectedTitle: reply.items[0].title });
      const last = expected.findLast(({ title }) => !seen.includes(title));
      await many.call('update_page_title', {
        pageId: last.id,
        newTitle: (last.title = `otter heron ${seen.length} ${sort}`),
      });
    }
    assert.deepEqual(seen.sort(), titles({ items: expected }).sort());
    assert.ok(seen.length > 230);
  }
});

test('a word in an attached file leads to the file, which get_attachment reads', async () => {
  const body = '<object data="name:a" data-attachment="Contract.txt" type="text/plain" />';
  const resources = { a: { mimeType: 'text/plain', bytes: Buffer.from('The indemnity is capped.') } };
  await using filed = await startApp({
    account: { 'Work/Legal': [{ title: 'Signed', body, resources, age: DAY }] },
  });
  await filed.sync();

  const { items, coverage } = await filed.call('search_pages', { query: 'indemnities' });
  const [{ id, snippet, matchedIn, attachments }] = items;
  assert.deepEqual(
    [snippet, matchedIn, coverage.attachmentsUnread],
    ['[Contract.txt] The indemnity is capped.', ['attachmentText'], 0],
  );
  const { content } = await filed.call('get_attachment', {
    pageId: id,
    resourceId: attachments[0].resourceId,
  });
  assert.match(content, /indemnity/);
});
