import assert from 'node:assert/strict';
import { test } from 'node:test';
import { namesOf, startSharePoint } from './support.ts';

test('a personal account is told what it lacks, without a request', async () => {
  await using sp = await startSharePoint('personal');

  for (const [tool, args] of [
    ['search_sites', {}],
    ['list_followed_sites', {}],
    ['get_site', { url: 'https://contoso.sharepoint.com' }],
    ['list_site_lists', { siteId: 'root' }],
    ['list_recent_files', {}],
  ] as const) {
    assert.match(
      await sp.fails(tool, args),
      /not available on a personal Microsoft account.*list_drive_items/,
    );
  }
  assert.equal(sp.requests().length, 0);
});

test('its shortcuts stand in for shared items, and its own drive for search', async () => {
  await using sp = await startSharePoint('personal');
  const original = sp.tenant.drives[1]!.find('Drafts/Opening speech.docx')!;

  const shared = await sp.call('list_shared_with_me');
  assert.deepEqual(
    shared.items.map(({ id, driveId, sharedBy }) => [id, driveId, sharedBy]),
    [[original.id, original.drive.id, 'Inês Duarte']],
  );
  assert.match(shared.note, /personal account.*only the shortcuts/);
  assert.match((await sp.call('read_document', { path: original.name })).content, /^# Opening speech/);

  for (const name of ['crane.txt', 'crane.md']) sp.tenant.myDrive.save(name, '');
  const pages = await sp.pages('search_files', { query: 'crane', fileType: 'md', pageSize: 1 });
  assert.deepEqual(pages.map(namesOf), [['Site visit.md'], ['crane.md']]);
  assert.match(pages[0].note, /personal account.*own OneDrive only/);
});

test("a personal OneDrive's links lead to their items", async () => {
  await using sp = await startSharePoint('personal');
  const drive = sp.tenant.myDrive;
  const notes = drive.find('Notes')!;
  notes.id = `${drive.id}!105`;
  notes.links.push('https://1drv.ms/f/s!AbCd?e=1');

  for (const [url, item] of [
    ['https://1drv.ms/f/s!AbCd?e=1', notes],
    [`https://onedrive.live.com/?id=${drive.id}%21105&cid=${drive.id}`, notes],
    [`https://onedrive.live.com/redir?resid=${notes.id}`, notes],
    [`https://onedrive.live.com/?id=%2Fpersonal%2F${drive.id}%2FDocuments%2FNotes`, notes],
    ['https://onedrive.live.com/?id=root', drive.root],
  ] as const) {
    assert.equal((await sp.call('get_drive_item', { url })).id, item.id, url);
  }
});
