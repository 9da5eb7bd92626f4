import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { json } from '../../src/simulator/exchange.ts';
import { startApp } from '../support/app.ts';
import { SITE_URL, startSharePoint } from './support.ts';

test('no tool changes anything, sends the token to the download host or shows a download link', async () => {
  await using sp = await startSharePoint();
  const site = { siteId: sp.site.id };
  const list = { ...site, listId: 'Risks' };
  const file = { url: sp.library.find('Project brief.docx')!.directUrl };
  const calls = {
    search_sites: {},
    get_site: { url: SITE_URL },
    list_followed_sites: {},
    list_subsites: site,
    list_site_drives: site,
    get_my_drive: {},
    list_drive_items: { driveId: sp.library.id },
    get_drive_item: file,
    search_drive_items: { query: 'crane' },
    download_file: file,
    list_recent_files: {},
    list_shared_with_me: {},
    list_item_versions: file,
    list_site_lists: site,
    get_list: list,
    list_list_items: list,
    get_list_item: { ...list, itemId: '1' },
    read_document: file,
    search_files: { query: 'steel' },
  };
  const { tools } = await (await sp.app.client('sharepoint')).listTools();
  const expected = [...Object.keys(calls).map((name) => `sharepoint__${name}`), 'connect_account'];
  assert.deepEqual(tools.map((tool) => tool.name).sort(), expected.sort());
  for (const { annotations } of tools) {
    assert.deepEqual(annotations, { readOnlyHint: true, destructiveHint: false, openWorldHint: false });
  }

  const state = () => inspect(sp.tenant, { depth: null, maxArrayLength: null });
  const before = state();
  const results = [];
  for (const [tool, args] of Object.entries(calls)) results.push(await sp.call(tool, args));

  assert.equal(state(), before);
  const notGets = sp
    .requests()
    .map((request) => request.line)
    .filter((line) => !line.startsWith('GET '));
  assert.deepEqual(new Set(notGets), new Set(['POST /v1.0/search/query']));
  assert.deepEqual(sp.microsoft.requestsTo('onenote'), []);
  assert.deepEqual(
    results.filter((result) => result.count === 0),
    [],
  );

  const downloads = sp.microsoft.requestsTo('download');
  assert.deepEqual(
    downloads.map(({ headers }) => [headers.authorization, headers.cookie]),
    [
      [undefined, undefined],
      [undefined, undefined],
    ],
  );
  assert.match(downloads[0]!.line, /download\.aspx.*tempauth/);
  assert.doesNotMatch(JSON.stringify([results, sp.app.logs]), /tempauth|download\.aspx|downloadUrl|@odata/i);
  assert.doesNotMatch(JSON.stringify(sp.app.logs), /Footbridge|brief|steel|crane/i);
});

test('a download that fails does not show its link either', async () => {
  await using sp = await startSharePoint();
  const { faults } = sp.microsoft;
  const always = { times: Infinity };

  for (const breakDownload of [
    () => faults.fail('tempauth', { status: 403, ...always }),
    () => faults.reset('tempauth', always),
    () => faults.cut('tempauth', always),
  ]) {
    faults.clear();
    breakDownload();
    const text = await sp.fails('download_file', { path: 'Notes/Site visit.md' });
    assert.doesNotMatch(text + JSON.stringify(sp.app.logs), /tempauth|download\.aspx/);
  }
});

test('a cursor continues its own query and cannot be turned to another', async () => {
  await using sp = await startSharePoint();
  const { nextCursor: cursor } = await sp.call('list_drive_items', { driveId: sp.library.id, pageSize: 1 });

  const next = await sp.call('list_drive_items', { cursor, driveId: 'me', path: 'Notes' });
  assert.deepEqual([next.driveId, next.items[0].name], [sp.library.id, 'Project brief.docx']);

  sp.microsoft.clearRequests();
  const [payload, signature] = cursor.split('.');
  const moved = Buffer.from(payload, 'base64url').toString().replace('/children', '/versions');
  assert.match(
    await sp.fails('list_drive_items', {
      cursor: `${Buffer.from(moved).toString('base64url')}.${signature}`,
    }),
    /altered/,
  );
  assert.match(await sp.fails('search_sites', { cursor }), /did not come from/);
  assert.equal(sp.requests().length, 0);
});

test('a next link to another origin is not followed', async () => {
  await using sp = await startSharePoint();
  await sp.call('download_file', { path: 'Notes/Site visit.md' });
  const elsewhere = `https://${sp.microsoft.requestsTo('download')[0]!.headers.host}/v1.0/sites`;
  sp.microsoft.clearRequests();
  sp.microsoft.faults.reply('/followedSites', json({ value: [], '@odata.nextLink': elsewhere }));

  assert.match(await sp.fails('list_followed_sites'), /not followed/);
  assert.deepEqual(sp.microsoft.requestsTo('download'), []);
});

test('each kind of failure has its own cause and next step', async () => {
  await using sp = await startSharePoint();
  const { faults } = sp.microsoft;
  const failure = () => sp.fails('get_drive_item', { itemId: '01A' });

  const hanging = faults.hang('/items/');
  const timedOut = failure();
  await hanging;
  sp.app.clock.advance({ seconds: 45 });
  assert.match(await timedOut, /did not answer|in time/);

  for (const [status, message] of [
    [400, /malformed.*Check/],
    [401, /sign-in.*connect_account/],
    [403, /not allowed.*Ask its owner/],
    [404, /No item with that itemId.*driveId/],
    [429, /throttling.*Try again in 10 minutes/],
  ] as const) {
    faults.clear();
    faults.fail('/items/', {
      status,
      times: Infinity,
      headers: status === 429 ? { 'retry-after': '600' } : {},
    });
    assert.match(await failure(), message);
  }
});

test("without SharePoint's scopes, the error says what must be granted", async () => {
  await using app = await startApp();

  const text = await app.fails('sharepoint__search_sites');
  for (const expected of [/Sites\.Read\.All/, /administrator/, /connect_account/])
    assert.match(text, expected);
  assert.deepEqual(app.microsoft.requestsTo('sharepoint'), []);
});

test("SharePoint's Retry-After also holds for a OneNote tool that resolves a sharing link", async () => {
  await using sp = await startSharePoint();
  sp.microsoft.faults.fail('/me/drive', { status: 429, headers: { 'retry-after': '600' } });
  await sp.fails('get_my_drive');

  const text = await sp.app.fails('list_notebooks', { url: 'https://1drv.ms/o/s!AnInventedToken' });
  assert.match(text, /SharePoint is throttling/);
  assert.equal(sp.requests().length, 1);
});
