import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SITE_URL, startSharePoint } from './support.ts';

const ALWAYS_400 = { status: 400, code: 'invalidRequest', times: Infinity };

test('where $top is refused, the same pages come without it, and it is not sent again', async () => {
  await using sp = await startSharePoint();
  const siteId = sp.site.id;
  for (const name of ['A', 'B']) sp.site.addList(name);
  const readEverything = async () => {
    const listings = [];
    for (const [tool, args] of Object.entries({
      search_sites: {},
      list_subsites: { siteId },
      list_site_lists: { siteId },
      list_list_items: { siteId, listId: 'Risks' },
      search_drive_items: { driveId: sp.library.id, query: 'e' },
    })) {
      const pages = await sp.pages(tool, { ...args, pageSize: 2 });
      listings.push(pages.map(({ items }) => items));
    }
    return listings;
  };
  const expected = await readEverything();
  assert.equal(expected.filter((pages) => pages.length > 1).length, 4);

  sp.behaviour.longestPage = 3;
  sp.microsoft.faults.fail(({ path, query }) => '$top' in query && !path.endsWith('/children'), ALWAYS_400);
  assert.deepEqual(await readEverything(), expected);
  assert.deepEqual(
    sp.app.logs.filter(({ event }) => event === 'graph-query-refused').map(({ query }) => query),
    ['sites', 'lists', 'items', 'search'],
  );
  assert.equal(sp.requests().filter(({ status }) => status === 400).length, 4);

  await sp.call('list_drive_items', { pageSize: 2 });
  assert.equal(sp.requests().at(-1)?.query.$top, '2');
});

test('a list is found by its title where Graph takes only its id', async () => {
  await using sp = await startSharePoint();
  sp.microsoft.faults.fail(/\/lists\/risks/i, { status: 404, code: 'itemNotFound', times: Infinity });
  const list = { siteId: sp.site.id, listId: 'risks' };

  assert.equal((await sp.call('get_list', list)).displayName, 'Risks');
  const [first] = (await sp.call('list_list_items', list)).items;
  assert.deepEqual((await sp.call('get_list_item', { ...list, itemId: first.id })).fields, first.fields);
  assert.match(await sp.fails('get_list', { ...list, listId: 'Risks 2' }), /No list with that listId/);
});

test("the top of the main host is asked for as root, and another host's never passes for it", async () => {
  await using sp = await startSharePoint();

  assert.equal(
    (await sp.call('get_site', { url: 'https://contoso.sharepoint.com/' })).displayName,
    'Contoso',
  );
  assert.deepEqual(
    sp.requests().map(({ path }) => path),
    ['/v1.0/sites/root'],
  );
  assert.match(await sp.fails('get_site', { url: 'https://fabrikam.sharepoint.com/' }), /Invalid hostname/);
});

test("an item's own address leads to it through its library where /shares takes only sharing links", async () => {
  await using sp = await startSharePoint();
  sp.microsoft.faults.fail('/shares/', ALWAYS_400);
  const library = `${SITE_URL}/Shared%20Documents`;
  const brief = sp.library.find('Project brief.docx')!;

  for (const [url, item] of [
    [`${library}/Project%20brief.docx?web=1`, brief],
    [`${library}/Forms/AllItems.aspx?id=/sites/Footbridge/shared documents/Project brief.docx`, brief],
    [`${library}/Forms/AllItems.aspx`, sp.library.root],
  ] as const) {
    assert.equal((await sp.call('get_drive_item', { url })).id, item.id, url);
  }
  for (const url of [`${library}/Nothing.docx`, `${library} 2/Project%20brief.docx`]) {
    await sp.fails('get_drive_item', { url });
  }
});

test('a sharing link that /shares refuses with its tracking parameters is tried without them', async () => {
  await using sp = await startSharePoint();
  const brief = sp.library.find('Project brief.docx')!;
  const link = 'https://contoso.sharepoint.com/:w:/s/Footbridge/EaBc';
  brief.links.push(link);
  const url = `${link}?e=4Xy&xsdata=MDV8&utm_source=mail`;
  sp.microsoft.faults.fail(Buffer.from(url).toString('base64url'), ALWAYS_400);

  assert.equal((await sp.call('get_drive_item', { url })).id, brief.id);
  assert.equal(sp.requests().length, 2);
});
