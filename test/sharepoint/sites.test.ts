import assert from 'node:assert/strict';
import { test } from 'node:test';
import { namesOf, SITE_URL, startSharePoint } from './support.ts';

test('a site is found by id, as root, and by its host and path', async () => {
  await using sp = await startSharePoint();

  assert.deepEqual(await sp.call('get_site', { siteId: sp.site.id }), {
    siteId: sp.site.id,
    id: sp.site.id,
    name: 'Footbridge',
    displayName: 'Harbour Footbridge',
    webUrl: SITE_URL,
    description: 'Design and construction of the swing bridge across the inner harbour.',
    hostname: 'contoso.sharepoint.com',
    createdDateTime: '2026-12-01T09:00:00.000Z',
    lastModifiedDateTime: '2026-12-01T09:00:00.000Z',
  });
  assert.equal((await sp.call('get_site', { siteId: 'root' })).displayName, 'Contoso');
  for (const siteId of [
    SITE_URL,
    'contoso.sharepoint.com:/sites/Footbridge',
    'contoso.sharepoint.com:/sites/Footbridge:',
  ]) {
    assert.deepEqual(namesOf(await sp.call('list_site_drives', { siteId })), ['Documents', 'Site Assets']);
  }
});

test('any link inside a site leads to that site', async () => {
  await using sp = await startSharePoint();
  const host = 'https://contoso.sharepoint.com';
  sp.tenant.addSite("/teams/R&D #1 O'Neill 研究", 'Research');
  const hidden = 'https://contoso-my.sharepoint.com/:t:/p/robin/EaBc';
  sp.tenant.myDrive.find('Notes/Site visit.md')!.links.push(hidden);

  for (const [url, displayName] of [
    [`${SITE_URL}/`, 'Harbour Footbridge'],
    [` <${SITE_URL}> `, 'Harbour Footbridge'],
    ['contoso.sharepoint.com/sites/footbridge', 'Harbour Footbridge'],
    [`${SITE_URL}/SitePages/Home.aspx?web=1#top`, 'Harbour Footbridge'],
    [`${SITE_URL}/Lists/Risks/AllItems.aspx`, 'Harbour Footbridge'],
    [`${SITE_URL}/_layouts/15/Doc.aspx?sourcedoc=%7B1%7D`, 'Harbour Footbridge'],
    [
      `${host}/:w:/r/sites/Footbridge/Shared%20Documents/Project%20brief.docx?d=w1&csf=1`,
      'Harbour Footbridge',
    ],
    [`${host}/:x:/s/Footbridge/EaBcDe?e=4`, 'Harbour Footbridge'],
    [`${host}/:f:/s/Footbridge/Design/EaBcDe`, 'Footbridge Design'],
    [`${SITE_URL}/Design/Drawings/2026/100%25/A-101.pdf`, 'Footbridge Design'],
    [
      `${SITE_URL}/Design/Drawings/Forms/AllItems.aspx?id=%2Fsites%2FFootbridge%2FDesign%2FDrawings%2FOld`,
      'Footbridge Design',
    ],
    [`${host}/teams/R%26D%20%231%20O'Neill%20研究/SitePages/Home.aspx`, 'Research'],
    [host, 'Contoso'],
    [`${host}/Shared%20Documents/Travel%20policy.txt`, 'Contoso'],
    [`${host}/:w:/g/EaBcDe`, 'Contoso'],
    ['https://contoso-my.sharepoint.com/:w:/g/personal/robin_vale_contoso_com/EaBcDe', 'Robin Vale'],
    [hidden, 'Robin Vale'],
  ]) {
    assert.equal((await sp.call('get_site', { url })).displayName, displayName, url);
  }
});

test('a link through a built-in folder costs one request', async () => {
  await using sp = await startSharePoint();
  await sp.call('get_site', { url: `${SITE_URL}/Shared%20Documents/a/b/c/d.docx` });
  assert.equal(sp.requests().length, 1);
});

test('a link to a missing or closed site never yields the site above it', async () => {
  await using sp = await startSharePoint();
  sp.tenant.addSite('/sites/Footbridge/Board', 'Board').closed = true;

  assert.match(await sp.fails('get_site', { url: `${SITE_URL}s/Docs` }), /No site was found.*search_sites/);
  assert.match(await sp.fails('get_site', { url: `${SITE_URL}/Board/Minutes` }), /not allowed/);
  assert.match(await sp.fails('get_site', { url: 'https://fabrikam.example/sites/a' }), /Invalid hostname/);
});

test('a site that is named badly is refused without a request', async () => {
  await using sp = await startSharePoint();

  assert.match(await sp.fails('get_site'), /siteId or url/);
  assert.match(await sp.fails('get_site', { url: SITE_URL.replace('https', 'http') }), /not an HTTPS link/);
  for (const siteId of ['..', 'root/drives']) {
    assert.match(await sp.fails('list_subsites', { siteId }), /siteId is not an id/);
  }
  assert.equal(sp.requests().length, 0);
});

test('sites are searched, or all listed, a page at a time', async () => {
  await using sp = await startSharePoint();
  sp.tenant.addSite('/sites/rd', 'R&D #1 + 100%');

  const found = await sp.call('search_sites', { search: 'R&D #1 + 100%' });
  assert.deepEqual([found.search, namesOf(found)], ['R&D #1 + 100%', ['rd']]);
  assert.deepEqual((await sp.pages('search_sites', { pageSize: 3 })).map(namesOf), [
    ['', 'Footbridge', 'Design'],
    ['rd'],
  ]);

  const below = await sp.call('list_subsites', { siteId: sp.site.id });
  assert.deepEqual([below.siteId, namesOf(below), below.nextCursor], [sp.site.id, ['Design'], null]);
});

test('followed sites come whole, with null for what Graph leaves out', async () => {
  await using sp = await startSharePoint();
  sp.tenant.addSite('/sites/Ferry', 'Ferry').followed = true;
  sp.behaviour.longestPage = 1;

  const { count, items, note } = await sp.call('list_followed_sites');
  assert.equal(count, 2);
  assert.deepEqual(items[0], {
    id: sp.site.id,
    name: null,
    displayName: 'Harbour Footbridge',
    webUrl: SITE_URL,
    description: null,
    hostname: 'contoso.sharepoint.com',
    createdDateTime: null,
    lastModifiedDateTime: null,
  });
  assert.match(note, /incomplete or behind/);
});

test('a listing without a cursor follows every page, and admits when it could not', async () => {
  await using sp = await startSharePoint();
  sp.behaviour.longestPage = 1;

  const whole = await sp.call('list_site_drives', { siteId: sp.site.id });
  assert.deepEqual([namesOf(whole), whole.note], [['Documents', 'Site Assets'], null]);
  assert.equal(whole.items[0].owner, 'Harbour Footbridge Owners');

  sp.microsoft.faults.fail('skiptoken', { status: 500 });
  const part = await sp.call('list_site_drives', { siteId: sp.site.id });
  assert.deepEqual(namesOf(part), ['Documents']);
  assert.match(part.note, /incomplete.*unavailable/);

  for (let serial = 0; serial < 60; serial++) sp.site.addLibrary(`Library ${serial}`);
  const capped = await sp.call('list_site_drives', { siteId: sp.site.id });
  assert.equal(capped.count, 50);
  assert.match(capped.note, /incomplete.*at most 50 pages/);
});
