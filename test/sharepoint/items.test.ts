import assert from 'node:assert/strict';
import { test } from 'node:test';
import { namesOf, SITE_URL, startSharePoint } from './support.ts';

test('an item is described in full, and the id wins over a path', async () => {
  await using sp = await startSharePoint();
  const file = sp.library.find('Surveys/Tides.csv')!;

  assert.deepEqual(
    await sp.call('get_drive_item', { driveId: sp.library.id, itemId: file.id, path: 'Finance' }),
    {
      driveId: sp.library.id,
      itemId: file.id,
      path: 'Finance',
      id: file.id,
      name: 'Tides.csv',
      kind: 'file',
      mimeType: 'application/vnd.ms-excel',
      size: 72,
      webUrl: `${SITE_URL}/Shared%20Documents/Surveys/Tides.csv`,
      createdDateTime: '2026-11-01T09:00:00.000Z',
      lastModifiedDateTime: '2026-11-01T09:00:00.000Z',
      lastModifiedBy: 'Kenji Mori',
      parentId: file.parent!.id,
      parentPath: '/Surveys',
      childCount: null,
      note: null,
    },
  );
});

test("with no item, the top of the user's OneDrive is listed", async () => {
  await using sp = await startSharePoint();

  const top = await sp.call('list_drive_items', { driveId: '', path: '' });
  assert.deepEqual(
    [top.driveId, top.folder.name, namesOf(top)],
    ['me', 'root', ['Footbridge finance', 'Notes']],
  );
  assert.equal(top.items[1].parentPath, '/');
  assert.deepEqual(await sp.call('list_drive_items', { driveId: top.driveId }), top);

  const { id, driveType, owner, quotaTotal } = await sp.call('get_my_drive');
  assert.deepEqual(
    [id, driveType, owner, quotaTotal],
    [sp.tenant.myDrive.id, 'business', 'Robin Vale', 2 ** 40],
  );
});

test('awkward names work in a path, a link and a search', async () => {
  await using sp = await startSharePoint();
  const driveId = sp.library.id;

  for (const name of [
    'C# notes',
    '100% sure',
    'a%20b',
    '%2e%2e',
    '1+1 & more',
    "O'Neill's (old)",
    '議事録 📎',
    'تقرير',
  ]) {
    const file = sp.library.save(`${name}/${name}.txt`, name);
    const item = await sp.call('get_drive_item', { driveId, path: `${name}/${name}.txt` });
    assert.deepEqual([item.id, item.parentPath], [file.id, `/${name}`]);
    assert.equal((await sp.call('read_document', { url: item.webUrl })).content, name);
    assert.deepEqual(namesOf(await sp.call('search_drive_items', { driveId, query: `${name}.txt` })), [
      file.name,
    ]);
  }
});

test('a path works as people type it', async () => {
  await using sp = await startSharePoint();
  const { id } = sp.tenant.myDrive.save('Café/Menu.txt', 'Soup');

  for (const path of [
    '/Café/Menu.txt',
    'Café\\Menu.txt',
    ' café // menu.TXT/ ',
    '"\\Café\\Menu.txt"',
    'Cafe\u0301/Menu.txt',
  ]) {
    assert.equal((await sp.call('get_drive_item', { path })).id, id, path);
  }
});

test('a path copied from a web address is explained, never guessed at', async () => {
  await using sp = await startSharePoint();
  const missing = (path: string) => sp.fails('get_drive_item', { driveId: sp.library.id, path });

  assert.match(
    await missing('Shared Documents/Finance/Budget.xlsx'),
    /leaves out "Shared Documents"\. Try "\/Finance\/Budget.xlsx"/,
  );
  assert.match(
    await missing('/sites/Footbridge/Shared%20Documents/Project%20brief.docx'),
    /percent-encoding\. Try "\/Project brief.docx"/,
  );
  assert.match(
    await missing('Finance/Budgit.xlsx'),
    /Nothing was found at "\/Finance\/Budgit.xlsx".*spelling/,
  );
  assert.match(await sp.fails('get_drive_item', { path: 'Finance' }), /in your OneDrive.*driveId/);

  const { id } = sp.library.save('Shared Documents/Real.txt', '');
  assert.equal(
    (await sp.call('get_drive_item', { driveId: sp.library.id, path: 'Shared Documents/Real.txt' })).id,
    id,
  );
});

test('what could not be an item is refused without a request', async () => {
  await using sp = await startSharePoint();

  for (const [args, message] of [
    [{}, /itemId, path or url/],
    [{ path: 'Notes/../Notes' }, /cannot contain "\." or "\.\."/],
    [{ path: 'Notes\\ .. \\x' }, /cannot contain "\." or "\.\."/],
    [{ path: 'C:\\Users\\robin\\a.txt' }, /contains ":"/],
    [{ itemId: '..' }, /itemId is not an id/],
    [{ driveId: 'a/b', itemId: 'c' }, /driveId is not an id/],
    [{ url: 'Budget.xlsx' }, /not an HTTPS link/],
    [{ url: 'onenote:https://contoso.sharepoint.com/a.one' }, /OneNote tools/],
  ] as const) {
    assert.match(await sp.fails('get_drive_item', args), message);
  }
  assert.equal(sp.requests().length, 0);
});

test('an argument just past its limit is refused by name, without a request', async () => {
  await using sp = await startSharePoint();
  const list = { siteId: 'root', listId: 'Risks' };

  for (const [tool, args, message] of [
    ['list_drive_items', { pageSize: 501 }, /pageSize.*500/],
    ['list_drive_items', { pageSize: 0 }, /pageSize.*1/],
    ['search_files', { query: 'q'.repeat(501) }, /query.*500/],
    ['get_drive_item', { url: `${SITE_URL}/`.padEnd(8001, 'a') }, /url.*8000/],
    ['list_list_items', { ...list, fields: Array(201).fill('Title') }, /fields.*200/],
  ] as const) {
    assert.match(await sp.fails(tool, args), message);
  }
  assert.equal(sp.requests().length, 0);
  await sp.call('search_files', { query: 'q'.repeat(500), pageSize: 500 });
});

test('every kind of pasted link leads to its item', async () => {
  await using sp = await startSharePoint();
  const host = 'https://contoso.sharepoint.com';
  const budget = sp.library.find('Finance/Budget.xlsx')!;
  const quote = sp.library.find("Finance/Quote #2 + 10% (O'Neill).txt")!;
  const notes = sp.tenant.myDrive.find('Notes')!;
  const sharing = `${host}/:x:/s/Footbridge/EaBc-De_F?e=4Xy`;
  budget.links.push(sharing);
  const view = `${SITE_URL}/Shared%20Documents/Forms/AllItems.aspx`;
  const inLibrary = (path: string) => encodeURIComponent(`/sites/Footbridge/Shared Documents/${path}`);
  const myHost = 'https://contoso-my.sharepoint.com';
  const myNotes = encodeURIComponent('/personal/robin_vale_contoso_com/Documents/Notes');

  for (const [url, item] of [
    [sharing, budget],
    [`[The budget](${sharing})`, budget],
    [`“${sharing}”.`, budget],
    [encodeURIComponent(sharing), budget],
    [sharing.replace('.com/', '.com.mcas.ms/'), budget],
    [`${view}?viewid=1&amp;id=${inLibrary('Finance')}`, budget.parent!],
    [`${budget.directUrl}?web=1`, budget],
    [`${budget.directUrl}#Costs`, budget],
    [`${SITE_URL}/Shared Documents/Finance/${quote.name}`, quote],
    [`${SITE_URL}/_layouts/15/Doc.aspx?sourcedoc=%7B${budget.guid}%7D&file=Budget.xlsx`, budget],
    [`${host}/:x:/r/sites/Footbridge/_layouts/15/Doc.aspx?sourcedoc=%7B${budget.guid}%7D`, budget],
    [`${host}/:x:/r/sites/Footbridge/Shared%20Documents/Finance/Budget.xlsx?d=w1&csf=1&web=1`, budget],
    [`${view}?id=${inLibrary(`Finance/${quote.name}`)}&parent=${inLibrary('Finance')}`, quote],
    [`${view}?RootFolder=${inLibrary('Finance')}`, budget.parent!],
    [`${view}?viewid=1`, sp.library.root],
    [`${myHost}/my?id=${myNotes}`, notes],
    [`${myHost}/personal/robin_vale_contoso_com/_layouts/15/onedrive.aspx?id=${myNotes}`, notes],
    [`${myHost}/personal/robin_vale_contoso_com/_layouts/15/onedrive.aspx`, notes.parent!],
    [`${myHost}/my`, notes.parent!],
    [`https://eur01.safelinks.protection.outlook.com/?url=${encodeURIComponent(sharing)}&data=05`, budget],
    [`https://teams.microsoft.com/l/file/1?objectUrl=${encodeURIComponent(budget.directUrl)}`, budget],
  ] as const) {
    const found = await sp.call('get_drive_item', { url });
    assert.deepEqual([found.id, found.driveId], [item.id, item.drive.id], url);
  }
  assert.equal((await sp.call('get_drive_item', { path: sharing })).id, budget.id);
  assert.deepEqual(
    sp.requests().filter((request) => request.headers.prefer),
    [],
  );

  for (const url of [
    `${view}?id=${inLibrary('Gone')}`,
    `${SITE_URL}/Shared%20Documents/Forms/DispForm.aspx?ID=7`,
  ]) {
    assert.match(await sp.fails('get_drive_item', { url }), /leads to no file or folder/);
  }
});

test('a shortcut is shown as, and opens, its original', async () => {
  await using sp = await startSharePoint();
  const original = sp.library.find('Finance')!;

  const [{ id, driveId, kind, childCount }] = (await sp.call('list_drive_items')).items;
  assert.deepEqual([id, driveId, kind, childCount], [original.id, sp.library.id, 'folder', 2]);

  const opened = await sp.call('list_drive_items', { path: 'Footbridge finance' });
  assert.deepEqual([opened.driveId, opened.items[0].name], [sp.library.id, 'Budget.xlsx']);
});

test('pages have the size asked for, by name, however Graph cuts its own', async () => {
  await using sp = await startSharePoint();
  for (const name of 'gcafdbe') sp.tenant.myDrive.save(`Many/${name}`, name);

  for (const [behaviour, listings] of [
    [{ longestPage: 999, ignoresTop: false }, 3],
    [{ longestPage: 2, ignoresTop: false }, 5],
    [{ longestPage: 999, ignoresTop: true }, 3],
  ] as const) {
    Object.assign(sp.behaviour, behaviour);
    sp.microsoft.clearRequests();
    const pages = await sp.pages('list_drive_items', { path: 'Many', pageSize: 3 });
    assert.deepEqual(
      pages.map((page) => namesOf(page).join('')),
      ['abc', 'def', 'g'],
    );
    assert.equal(sp.requests().filter((request) => request.line.includes('/children')).length, listings);
  }
  assert.match(await sp.fails('list_drive_items', { pageSize: 501 }), /pageSize/);
});

test('a page that an outage cuts short says so, and its cursor loses nothing', async () => {
  await using sp = await startSharePoint();
  for (const name of 'abcde') sp.tenant.myDrive.save(`Many/${name}`, name);
  sp.behaviour.longestPage = 2;
  sp.microsoft.faults.fail('skiptoken', { status: 500 });

  const pages = await sp.pages('list_drive_items', { path: 'Many' });
  assert.deepEqual(
    pages.map((page) => namesOf(page).join('')),
    ['ab', 'cde'],
  );
  assert.match(pages[0].note, /short; nextCursor/);
});

test('versions come newest first, from all pages', async () => {
  await using sp = await startSharePoint();
  sp.behaviour.longestPage = 2;

  const { items } = await sp.call('list_item_versions', {
    driveId: sp.library.id,
    path: 'Project brief.docx',
  });
  assert.deepEqual(
    items.map((version) => `${version.id} ${version.lastModifiedBy}`),
    ['3.0 Inês Duarte', '2.0 Kenji Mori', '1.0 Inês Duarte'],
  );
});

test('a file is not listed as an empty folder, nor a folder as having no versions', async () => {
  await using sp = await startSharePoint();

  assert.match(await sp.fails('list_drive_items', { path: 'Notes/Site visit.md' }), /a file, not a folder/);
  assert.match(await sp.fails('list_item_versions', { path: 'Notes' }), /only files have versions/);
  assert.match(await sp.fails('list_drive_items', { driveId: 'b!gone' }), /No drive with that driveId/);
});
