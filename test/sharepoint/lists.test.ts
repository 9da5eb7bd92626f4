import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json } from '../../src/simulator/exchange.ts';
import { namesOf, SITE_URL, startSharePoint } from './support.ts';

const idsOf = (page: { items: { id: string }[] }) => page.items.map((row) => row.id);

test('hidden lists are left out, and pages stay full', async () => {
  await using sp = await startSharePoint();
  const site = sp.tenant.addSite('/sites/Lists', 'Lists');
  for (const name of 'xyzAwBCvuDE') site.addList(name, { hidden: name === name.toLowerCase() });

  const pages = await sp.pages('list_site_lists', { siteId: site.id, pageSize: 2 });
  assert.deepEqual(pages.map(namesOf), [['A', 'B'], ['C', 'D'], ['E']]);
});

test('a list comes with its visible columns', async () => {
  await using sp = await startSharePoint();

  const { columns, listId, template, hidden } = await sp.call('get_list', {
    siteId: sp.site.id,
    listId: 'Risks',
  });
  assert.deepEqual([listId, template, hidden], ['Risks', 'genericList', false]);
  assert.deepEqual(
    columns.map(({ name, type }) => `${name} ${type}`),
    [
      'Title text',
      'Status choice',
      'Cost currency',
      'Review_x0020_date dateTime',
      'Owner personOrGroup',
      'Evidence unknown',
    ],
  );
  assert.deepEqual(columns[1], {
    name: 'Status',
    displayName: 'Status',
    type: 'choice',
    required: false,
    hidden: false,
    readOnly: false,
    choices: ['Open', 'Watching', 'Closed'],
  });
});

test('columns that continue on another page are followed', async () => {
  await using sp = await startSharePoint();
  const nextLink = `${sp.microsoft.env.GRAPH_BASE_URL}/sites/${sp.site.id}/lists/Risks/columns`;
  sp.microsoft.faults.reply(
    'expand=columns',
    json({ id: '1', columns: [{ name: 'First' }], 'columns@odata.nextLink': nextLink }),
  );

  const { columns } = await sp.call('get_list', { siteId: sp.site.id, listId: 'Risks' });
  assert.deepEqual([columns.length, columns[0].name, columns[1].name], [7, 'First', 'Title']);
});

test('a filter on a column without an index works on every page', async () => {
  await using sp = await startSharePoint();
  const filter = "fields/Status eq 'Open'";

  const pages = await sp.pages('list_list_items', {
    siteId: sp.site.id,
    listId: 'Risks',
    filter,
    fields: ['Cost'],
    pageSize: 1,
  });
  assert.deepEqual(
    pages.map((page) => [page.filter, page.items[0].fields]),
    [
      [filter, { Cost: 90_000 }],
      [filter, { Cost: 12_000 }],
      [filter, { Cost: 140_000 }],
    ],
  );
});

test('text in a filter or a field name stays where it was put', async () => {
  await using sp = await startSharePoint();
  const rows = [{ Title: 'R' }, { Title: "R&$top=1 #2 + 10% O'Neill" }];
  sp.site.addList('C# & more', { columns: [{ name: 'Title' }], rows });
  const list = { siteId: sp.site.id, listId: 'C# & more' };

  const found = await sp.call('list_list_items', {
    ...list,
    filter: "fields/Title eq 'R&$top=1 #2 + 10% O''Neill'",
    fields: 'Title, Other',
  });
  assert.deepEqual(idsOf(found), ['2']);
  for (const name of ['Review date', 'Title)&$top=1']) {
    assert.match(
      await sp.fails('list_list_items', { ...list, fields: [name] }),
      /not the name of a column.*get_list/,
    );
  }
});

test('a filter that SharePoint refuses is explained', async () => {
  await using sp = await startSharePoint();
  const rows = Array.from({ length: 5001 }, (_, Serial) => ({ Serial, Size: 1 }));
  sp.site.addList('Big', { columns: [{ name: 'Serial', indexed: true }, { name: 'Size' }], rows });
  const list = { siteId: sp.site.id, listId: 'Big' };

  assert.match(
    await sp.fails('list_list_items', { ...list, filter: 'Size = 1' }),
    /Invalid filter.*fields\/Status eq 'Open'/,
  );
  assert.match(
    await sp.fails('list_list_items', { ...list, filter: 'fields/Size eq 1' }),
    /5,000 rows.*indexed column/,
  );
  assert.deepEqual(idsOf(await sp.call('list_list_items', { ...list, filter: 'fields/Serial ge 5000' })), [
    '5001',
  ]);
});

test('a row holds its values and no annotation at any depth', async () => {
  await using sp = await startSharePoint();
  const row = {
    Done: false,
    'Tags@odata.type': '#Collection',
    Tags: [{ '@odata.type': '#term', Label: 'a@b' }],
  };
  const { id: listId } = sp.site.addList('Tasks', { rows: [row] });
  const list = { siteId: sp.site.id, listId };

  assert.deepEqual(await sp.call('get_list_item', { ...list, itemId: 1 }), {
    ...list,
    itemId: '1',
    id: '1',
    webUrl: `${SITE_URL}/Lists/Tasks/1_.000`,
    createdDateTime: '2026-12-01T09:00:00.000Z',
    lastModifiedDateTime: '2026-12-01T09:00:00.000Z',
    lastModifiedBy: 'SharePoint App',
    fields: { Done: false, Tags: [{ Label: 'a@b' }] },
  });
  assert.match(await sp.fails('get_list_item', { ...list, itemId: '2' }), /No row.*list_list_items/);
  assert.match(await sp.fails('get_list', { ...list, listId: 'Gone' }), /No list.*list_site_lists/);
});

test('a miss names the argument that is wrong', async () => {
  await using sp = await startSharePoint();
  const wrongSite = sp.site.id.replace(/,\w{4}/, ',0000');
  for (const [tool, more] of [
    ['get_list', {}],
    ['list_list_items', {}],
    ['get_list_item', { itemId: '1' }],
  ] as const) {
    for (const siteId of [wrongSite, 'Footbridge', `${SITE_URL}x`]) {
      assert.match(await sp.fails(tool, { siteId, listId: 'Risks', ...more }), /^No site.*search_sites/);
    }
    assert.match(await sp.fails(tool, { siteId: sp.site.id, listId: 'Gone', ...more }), /^No list/);
  }
});

test('a link to a list or a site is called that, and the way that is offered works', async () => {
  await using sp = await startSharePoint();
  const url = `${SITE_URL}/Lists/Risks/AllItems.aspx`;
  for (const tool of ['get_drive_item', 'read_document']) {
    assert.match(
      await sp.fails(tool, { url }),
      /link to a list.*list_list_items.*link as siteId, and "Risks" as listId/,
    );
  }
  assert.ok((await sp.call('list_list_items', { siteId: url, listId: 'Risks' })).count > 0);
  assert.match(
    await sp.fails('read_document', { url: 'https://contoso.sharepoint.com/:l:/s/Footbridge/FAbc' }),
    /link to a list/,
  );
  assert.match(await sp.fails('read_document', { url: SITE_URL }), /link to a site.*get_site/);
});
