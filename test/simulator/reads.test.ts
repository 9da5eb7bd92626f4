import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { linksOf, shareLink } from '../../src/simulator/onenote/links.ts';
import { startGraph } from './graph-client.ts';

const account = {
  'Work/Meetings': ['Kickoff', "Ann's retro"],
  'Work/Projects/Launch': [],
  'Work/Projects/2026/Budget': [],
  'Empty/': [],
  'site:Design/Handbook/Basics': ['Welcome'],
  'group:Sales/Leads/North': ['Acme'],
};

test('one request expands two levels, with only the selected properties', async () => {
  await using graph = await startGraph({ account });
  const name = '$select=displayName';
  const tree = await graph.json(
    `notebooks?${name}&$expand=sections(${name}),sectionGroups(${name};$expand=sections(${name}))`,
  );
  assert.deepEqual(tree.value, [
    { displayName: 'Empty', sections: [], sectionGroups: [] },
    {
      displayName: 'Work',
      sections: [{ displayName: 'Meetings' }],
      sectionGroups: [{ displayName: 'Projects', sections: [{ displayName: 'Launch' }] }],
    },
  ]);
});

test('what Graph refuses is refused with its code', async () => {
  const many = Object.fromEntries(Array.from({ length: 11 }, (_, index) => [`Big/S${index}`, []]));
  await using graph = await startGraph({ account: { ...account, ...many } });
  const pages = `sections/${graph.account.section('Work/Meetings').id}/pages`;
  const expected = {
    'notebooks?$expand=sectionGroups($expand=sectionGroups($expand=sections))': '400 20143',
    'notebooks?$expand=sectionGroups($levels=max)': '400 20108',
    'notebooks?$expand=sections($expand=parentNotebook)': '400 20143',
    'notebooks?$expand=sections($top=5)': '400 20108',
    'notebooks?$select=title': '400 20143',
    'notebooks?pagelevel=true': '400 20108',
    "notebooks?$filter=displayName EQ 'Work'": '400 20143',
    'notebooks/getRecentNotebooks': '400 20112',
    [`${pages}?$orderby=order`]: '400 20143',
    [`${pages}?$top=200`]: '400 20129',
    [`${pages}?$search=budget`]: '400 20108',
    pages: '400 20266',
    sections: '500 19999',
    "sections?$filter=tolower(displayName) eq 'launch'": '500 19999',
    "sections?$filter=contains(tolower(displayName),'launch')": '200',
    sectionGroups: '500 19999',
    'pages/nonsense': '400 20112',
    [`pages/${graph.account.page('site:Design/Handbook/Basics/Welcome').id}`]: '404 20102',
    delta: '400 BadRequest',
  };
  for (const [path, outcome] of Object.entries(expected))
    assert.equal(await graph.outcome(path), outcome, path);
});

test('a listing links to its rest only without $top', async () => {
  const titles = Array.from({ length: 130 }, (_, index) => `Page ${index}`);
  await using graph = await startGraph({ account: { 'Work/Log': titles } });
  const pages = `sections/${graph.account.section('Work/Log').id}/pages`;

  const first = await graph.json(pages);
  assert.deepEqual([first.value.length, first.value[0].title], [20, 'Page 129']);
  assert.equal((await graph.names(first['@odata.nextLink']))[0], 'Page 109');

  const { value, ...rest } = await graph.json(`${pages}?$top=100&$count=true`);
  assert.deepEqual([value.length, rest], [100, { '@odata.count': 130 }]);
  assert.deepEqual(
    await graph.names(`${pages}?pagelevel=true&$orderby=order&$top=100&$skip=100`),
    titles.slice(100),
  );
  assert.equal('level' in value[0], false);
});

test('filters compare text by case, and instants as instants', async () => {
  await using graph = await startGraph({
    account: { 'Work/Log': [{ title: "Ann's", modified: '2026-05-21T19:32:31.900Z' }, 'Other'] },
  });
  const filtered = (filter: string) =>
    graph.names(`sections/${graph.account.section('Work/Log').id}/pages?$filter=${filter}`);
  assert.deepEqual(await filtered("title eq 'ann''s'"), []);
  assert.deepEqual(await filtered("tolower(title) eq 'ann''s'"), ["Ann's"]);
  assert.deepEqual(await filtered('lastModifiedDateTime le 2026-05-21T19:32:31Z'), ["Ann's"]);
  assert.deepEqual(await filtered("not startswith(title,'A') and (title eq 'x' or endswith(title,'er'))"), [
    'Other',
  ]);
});

test('content has ids and ink only when asked', async () => {
  const inkml = handwrite('Hi');
  await using graph = await startGraph({ account: { 'Work/Log': [{ title: 'Ink', inkml }, 'Typed'] } });
  const content = (title: string) => `pages/${graph.account.page(`Work/Log/${title}`).id}/content`;

  assert.doesNotMatch(await graph.text(content('Ink')), / id=|inkml/);
  const response = await graph.send(`${content('Ink')}?includeIDs=true&includeInkML=true`);
  const [, boundary] = /^multipart\/mixed; boundary="(.+)"$/.exec(response.headers.get('content-type')!)!;
  const [, html, ink, end] = (await response.text()).split(`--${boundary}`);
  assert.match(html, /<p id="p:\{[\da-f-]{36}\}\{\d+\}".*<!-- InkNode is not supported -->/s);
  assert.equal(ink, `\r\nContent-Type: application/inkml+xml; charset=utf-8\r\n\r\n${inkml}\r\n`);
  assert.equal(end, '--\r\n');

  assert.match(await graph.text(`${content('Typed')}?includeInkML=true`), /<inkml:traceGroup \/>/);
  graph.account.quirks.plainHtmlWithoutInk = true;
  assert.match(await graph.text(`${content('Typed')}?includeInkML=true`), /^<html/);
});

test("a page in Graph's form is served byte for byte", async () => {
  const html = "<html><head><title>A &amp; B</title></head><body><div><p id='x'>é</div></body></html>";
  await using graph = await startGraph({ account: { 'Work/Log': [{ html }] } });
  assert.equal(
    await graph.text(`pages/${graph.account.page('Work/Log/A & B').id}/content?includeIDs=true`),
    html,
  );
});

test("a site's resource URL works only once it is rebuilt, and goes with its page", async () => {
  const resources = { plan: { mimeType: 'text/plain', bytes: Buffer.from('Plan') } };
  const body = `<p>${'word '.repeat(99)}</p><object data="name:plan" data-attachment="plan.txt" />`;
  await using graph = await startGraph({
    account: { 'site:Design/Book/Files': [{ title: 'A', body, resources }] },
  });
  const [page] = graph.account.pages();
  const [, url] = / data="(.+?)"/.exec(page.html())!;
  const rebuilt = url.replace('/siteCollections/', '/sites/');

  assert.equal(await graph.outcome(url), '400 BadRequest');
  assert.equal(await graph.text(rebuilt), 'Plan');
  const preview = await graph.json(rebuilt.replace(/resources.*/, `pages/${page.id}/preview`));
  assert.equal(preview.previewText, 'word '.repeat(60));
  graph.account.deletePage(page);
  assert.equal(await graph.outcome(rebuilt), '404 20102');
});

test('each root has its own notebooks, and a link tells which', async () => {
  await using graph = await startGraph({ account });
  const site = `/v1.0/sites/${graph.account.root('site:Design').id}/onenote/notebooks`;
  assert.deepEqual(await graph.names(site), ['Handbook']);
  assert.deepEqual(
    await graph.names(`/v1.0/groups/${graph.account.root('group:Sales').id}/onenote/notebooks`),
    ['Leads'],
  );
  assert.deepEqual(await graph.names(`/v1.0/users/${graph.account.roots[0].id}/onenote/notebooks`), [
    'Empty',
    'Work',
  ]);
  assert.deepEqual(await graph.names('notebooks/getRecentNotebooks(includePersonalNotebooks=false)'), [
    'Leads',
    'Handbook',
  ]);

  const handbook = graph.account.notebook('site:Design/Handbook');
  const found = await graph.json('notebooks/getNotebookFromWebUrl', 'POST', {
    webUrl: linksOf(handbook).client,
  });
  assert.deepEqual([found.name, found.displayName], ['Handbook', undefined]);
  assert.equal(found.self, `${graph.microsoft.origin}${site}/${handbook.id}`);
});

test('a personal account has its own ids and links', async () => {
  await using graph = await startGraph({ account, kind: 'personal' });
  const page = await graph.json(`pages/${graph.account.page('Work/Meetings/Kickoff').id}`);
  assert.match(page.parentSection.id, /^0-[\dA-F]{16}!(\d+|s[\da-f]{32})$/);
  assert.match(page.id, new RegExp(`^0-[\\da-f]{32}!\\d+-${page.parentSection.id.slice(2)}$`));
  assert.match(
    page.links.oneNoteClientUrl.href,
    /^onenote:https:\/\/d\.docs\.live\.net\/\w{16}\/Documents\/Work\/Meetings\.one#Kickoff&section-id=.{36}&page-id=.{36}&end$/,
  );

  const notebook = graph.account.notebook('Work');
  const item = await graph.json(
    `/v1.0/shares/u!${Buffer.from(shareLink(notebook)).toString('base64url')}/driveItem`,
  );
  assert.equal(`0-${item.id}`, notebook.id);
});

test('scopes decide what a token may do', async () => {
  await using reader = await startGraph({ account, scopes: ['Notes.Read'] });
  assert.equal(await reader.outcome('notebooks'), '200');
  assert.equal(await reader.outcome('notebooks', 'POST', { displayName: 'New' }), '403 40004');
  assert.equal(
    await reader.outcome(`/v1.0/sites/${reader.account.root('site:Design').id}/onenote/notebooks`),
    '403 40004',
  );
  reader.microsoft.entra.expireAccessTokens();
  assert.equal(await reader.outcome('notebooks'), '401 40001');

  await using personal = await startGraph({ kind: 'personal', scopes: ['Notes.ReadWrite.All'] });
  assert.equal(await personal.outcome('notebooks'), '401 40001');
});
