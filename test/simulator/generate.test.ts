import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY } from '../../src/core/clock.ts';
import { generateAccount } from '../../src/simulator/generate.ts';
import { sampleAccount } from '../../src/demo/sample.ts';
import { TestClock } from '../support/clock.ts';
import { startGraph } from './graph-client.ts';

const now = new TestClock().now();

test('the generated account has the measures of a real one, and its truth is true', async () => {
  const { account: literal, pages: truth } = generateAccount({ now });
  await using graph = await startGraph({ account: literal });
  const { account } = graph;
  const pages = account.pages();
  assert.deepEqual([account.notebooks().length, account.sections().length, pages.length], [55, 568, 4800]);
  assert.equal(account.sections().filter((section) => section.pages.length > 100).length, 5);
  assert.equal(account.sectionGroups().filter((group) => group.groups.length > 0).length, 5);
  assert.equal(pages.filter((page) => page.modified > now - 14 * DAY).length, 48);
  assert.equal(pages.filter((page) => page.inkml).length, 120);

  const bodies = pages.map((page) => page.html());
  const count = (text: string) => bodies.reduce((sum, html) => sum + html.split(text).length - 1, 0);
  assert.deepEqual([count('"to-do"'), count('"to-do:completed"')], [272, 190]);
  assert.equal(truth.flatMap((page) => page.todos).filter((todo) => !todo.done).length, 272);

  const owners = new Map(bodies.map((html, index) => [html.match(/\bz\w+x\b/g)?.join(), pages[index]]));
  assert.equal(owners.size, 4800);
  for (const { word, title, modified } of truth) {
    assert.deepEqual([owners.get(word)?.title, owners.get(word)?.modified], [title, modified]);
  }
  assert.equal(account.page(truth[4321].path), owners.get(truth[4321].word));
});

test('a seed decides the account', () => {
  const pagesOf = (seed: number) => generateAccount({ seed, now, pages: 60 }).pages;
  assert.deepEqual(pagesOf(1), pagesOf(1));
  assert.notDeepEqual(pagesOf(1), pagesOf(2));
});

test("the sample's site notebook is on the site that SharePoint shows", async () => {
  await using graph = await startGraph({
    account: sampleAccount(),
    scopes: ['Notes.Read.All', 'Sites.Read.All'],
  });
  const site = await graph.json('/v1.0/sites/contoso.sharepoint.com:/sites/Footbridge');
  assert.deepEqual(await graph.names(`/v1.0/sites/${site.id}/onenote/notebooks`), ['Footbridge Notebook']);
});
