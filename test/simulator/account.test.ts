import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINUTE } from '../../src/core/clock.ts';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { startGraph } from './graph-client.ts';

const notebooks = { 'Work/Meetings': ['Kickoff', 'Retro'], 'Work/Old/': [], 'Home/Ideas': [] };

test("an edit moves the section's stamp, and the page's unless it is kept", async () => {
  await using graph = await startGraph({ account: notebooks });
  const { account, clock } = graph;
  const page = account.page('Work/Meetings/Kickoff');
  const [html, stamp] = [page.html(), page.modified];

  clock.advance({ seconds: 1.5 });
  account.editPage(page, { append: '<p>More</p>', keepStamp: true });
  assert.deepEqual([page.modified, page.parent.modified], [stamp, clock.now() - 500]);
  assert.match(page.html(), /Notes on Kickoff.*More/s);
  assert.equal(page.html().includes(/p:\{.*?\}/.exec(html)![0]), false);

  account.editPage(page, { inkml: handwrite('a') });
  const inked = page.html();
  account.editPage(page, { inkml: handwrite('b') });
  assert.deepEqual([page.html(), page.inkml, page.modified], [inked, handwrite('b'), clock.now() - 500]);
});

test('moves change the ids that Graph changes, and no stamp of a page', async () => {
  await using graph = await startGraph({ account: notebooks });
  const { account } = graph;
  const { id: sectionId } = account.section('Work/Meetings');
  const { id, modified } = account.page('Work/Meetings/Kickoff');

  assert.equal(account.moveSection('Work/Meetings', 'Work/Old').id, sectionId);
  assert.equal(await graph.outcome(`pages/${id}`), '200');

  const section = account.moveSection('Work/Old/Meetings', 'Home');
  assert.notEqual(section.id, sectionId);
  assert.equal(account.page('Home/Meetings/Kickoff').id, id.replace(sectionId.slice(2), section.id.slice(2)));
  assert.equal(await graph.outcome(`pages/${id}`), '404 20102');

  const moved = account.movePage('Home/Meetings/Kickoff', 'Home/Ideas');
  assert.notEqual(moved.id.split('!')[0], id.split('!')[0]);
  assert.equal(moved.modified, modified);
  assert.deepEqual(await graph.names(`sections/${section.id}/pages`), ['Retro']);
});

test('listings and content lag for as long as they are told to', async () => {
  await using graph = await startGraph({ account: notebooks });
  const { account, clock } = graph;
  const listing = `sections/${account.section('Work/Meetings').id}/pages`;
  const retro = account.page('Work/Meetings/Retro');
  const waits = ['newPages', 'newTitles', 'deletedPages', 'renames', 'edits'] as const;
  for (const wait of waits) account.lag[wait] = MINUTE;

  const added = account.addPage('Work/Meetings', 'New');
  account.deletePage(retro);
  const edited = account.editPage('Work/Meetings/Kickoff', {
    title: 'Start',
    body: 'Fresh',
    keepStamp: true,
  });
  const seen = async () => [
    await graph.names(listing),
    (await graph.json(`pages/${added.id}`)).title,
    (await graph.text(`pages/${edited.id}/content`)).includes('Fresh'),
    await graph.outcome(`pages/${retro.id}/content`),
  ];
  assert.deepEqual(await seen(), [['Retro', 'Kickoff'], '', false, '404 20102']);
  clock.advance({ minutes: 1 });
  assert.deepEqual(await seen(), [['New', 'Start'], 'New', true, '404 20102']);
});

test('a section can list as empty, be locked, and go', async () => {
  await using graph = await startGraph({ account: notebooks });
  const section = graph.account.section('Work/Meetings');
  const [listing, page] = [`sections/${section.id}/pages`, `pages/${section.pages[0].id}`];

  section.listsAsEmpty = true;
  assert.deepEqual([await graph.names(listing), await graph.outcome(page)], [[], '200']);
  graph.account.encryptSection(section);
  assert.equal(await graph.outcome(listing), '403 20185');
  assert.equal(await graph.outcome(listing, 'POST', '<p>Hi</p>'), '403 10004');
  graph.account.deleteFolder('Work');
  assert.deepEqual([await graph.outcome(listing), await graph.outcome(page)], ['404 20102', '404 20102']);
});
