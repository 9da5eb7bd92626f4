import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { startGraph } from './graph-client.ts';

const inkml = handwrite('Hello');
const resources = { dot: { mimeType: 'image/png', bytes: Buffer.from('png') } };
const account = {
  'Work/Meetings': [{ title: 'Kickoff', body: '<p>One</p><img src="name:dot" />', inkml, resources }],
  'Work/Archive': [],
  'site:Design/Handbook/Basics': ['Welcome'],
};

function multipart(html: string, files: number) {
  const form = new FormData();
  form.set('Presentation', new Blob([html], { type: 'text/html' }));
  for (let index = 0; index < files; index++) {
    form.set(`p${index}`, new Blob([Uint8Array.of(0, 255, 13, 10)], { type: 'application/pdf' }));
  }
  return form;
}

test('container names follow the rules', async () => {
  await using graph = await startGraph({ account });
  const sections = `notebooks/${graph.account.notebook('Work').id}/sections`;
  const expected = {
    'R&D': '400 20153',
    ' Late': '400 20154',
    ['x'.repeat(51)]: '400 20155',
    meetings: '409 20117',
    New: '201',
  };
  for (const [displayName, outcome] of Object.entries(expected)) {
    assert.equal(await graph.outcome(sections, 'POST', { displayName }), outcome, displayName);
  }
  assert.deepEqual(await graph.names(sections), ['Archive', 'Meetings', 'New']);
  assert.equal(await graph.outcome('notebooks', 'POST', { displayName: 'R&D' }), '201');
  assert.equal(
    await graph.outcome(`sections/${graph.account.section('Work/New').id}`, 'DELETE'),
    '400 BadRequest',
  );
});

test('a page is created with its files, within the limits', async () => {
  await using graph = await startGraph({ account });
  const pages = `sections/${graph.account.section('Work/Archive').id}/pages`;
  const html =
    '<html><head><title>Q &amp; A</title></head><body><object data="name:p0" data-attachment="a.pdf" /></body></html>';

  const created = await graph.json(pages, 'POST', multipart(html, 5));
  assert.deepEqual([created.title, created.createdDateTime], ['Q & A', '2026-12-01T09:00:00Z']);
  const [, url] = / data="(.+?)"/.exec(await graph.text(created.contentUrl))!;
  assert.deepEqual([...(await (await graph.send(url)).bytes())], [0, 255, 13, 10]);

  assert.equal(await graph.outcome(pages, 'POST', multipart(html, 6)), '400 20009');
  assert.equal(await graph.outcome(pages, 'POST', multipart(html, 0)), '400 20003');
  assert.equal(await graph.outcome(pages, 'POST', 'x'.repeat(4 * 1024 * 1024 + 1)), '413 20008');
  assert.equal(await graph.outcome(pages, 'POST', '<img src="x" />'.repeat(31)), '400 20011');
  assert.deepEqual(await graph.names(pages), ['Q & A']);
});

test('a PATCH applies whole or not at all, and leaves the ink alone', async () => {
  await using graph = await startGraph({ account });
  const page = graph.account.page('Work/Meetings/Kickoff');
  const patch = (...commands: object[]) => graph.outcome(`pages/${page.id}/content`, 'PATCH', commands);
  const [before, stamp] = [page.html(), page.modified];
  const append = { target: 'body', action: 'append', content: '<p>Two</p>' };
  const replace = { target: /p:\{.*?\}\{\d+\}/.exec(before)![0], action: 'replace', content: '<p>Uno</p>' };

  assert.equal(await patch(append, { ...append, target: '#missing' }), '400 20149');
  assert.equal(page.html(), before);

  assert.equal(await patch({ target: 'title', action: 'replace', content: 'A &amp; B' }), '204');
  assert.deepEqual(
    [page.title, page.modified, page.parent.modified],
    ['A &amp; B', stamp, graph.clock.now()],
  );
  assert.equal(await patch(replace), '400 20120');

  assert.equal(await patch(append), '204');
  assert.match(page.html(), /One.*Two/s);
  assert.deepEqual([page.inkml, page.modified], [inkml, graph.clock.now()]);

  assert.equal(await graph.outcome(`pages/${page.id}`, 'DELETE'), '204');
  assert.equal(await graph.outcome(`pages/${page.id}`, 'DELETE'), '404 20102');
});

test('a copy takes time, can stall or fail, and shares no id with its original', async () => {
  await using graph = await startGraph({ account });
  const page = graph.account.page('Work/Meetings/Kickoff');
  const archive = graph.account.section('Work/Archive');
  const start = async () =>
    (await graph.send(`pages/${page.id}/copyToSection`, 'POST', { id: archive.id })).headers.get(
      'operation-location',
    )!;
  const afterAMinute = (operation: string) => {
    graph.clock.advance({ minutes: 1 });
    return graph.json(operation);
  };

  const operation = await start();
  assert.equal((await graph.json(operation)).status, 'Running');
  graph.account.quirks.copies = 'stall';
  assert.equal((await afterAMinute(operation)).status, 'Running');
  graph.account.quirks.copies = 'complete';
  const copy = graph.account.page((await afterAMinute(operation)).resourceId);
  assert.deepEqual([copy.parent, copy.inkml], [archive, inkml]);
  for (const id of page.resources.keys()) assert.equal(copy.html().includes(id), false);
  assert.equal(await graph.text(/ src="(.+?)"/.exec(copy.html())![1]), 'png');

  graph.account.quirks.copies = 'fail';
  assert.equal((await afterAMinute(await start())).error.code, '20280');
  assert.equal(archive.pages.length, 1);

  const site = `/v1.0/sites/${graph.account.root('site:Design').id}/onenote`;
  const { id } = graph.account.page('site:Design/Handbook/Basics/Welcome');
  assert.equal(
    await graph.outcome(`${site}/pages/${id}/copyToSection`, 'POST', { id: archive.id }),
    '400 BadRequest',
  );
});

test('a personal account copies only on beta', async () => {
  await using graph = await startGraph({ account, kind: 'personal' });
  const copy = `me/onenote/pages/${graph.account.page('Work/Meetings/Kickoff').id}/copyToSection`;
  const target = { id: graph.account.section('Work/Archive').id };
  assert.equal(await graph.outcome(`/v1.0/${copy}`, 'POST', target), '501 20111');
  assert.equal(await graph.outcome(`/beta/${copy}`, 'POST', target), '202');
});
