import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json } from '../../src/simulator/exchange.ts';
import { needsSamples, readSample } from '../support/samples.ts';
import { startSharePoint } from './support.ts';

const recorded = (name: string) => JSON.parse(readSample(`graph/sharepoint-${name}.json`).toString());

test('replies recorded from real tenants decode', needsSamples, async () => {
  await using sp = await startSharePoint();
  const replay = (reply: unknown, tool: string, args: Record<string, unknown>) => {
    sp.microsoft.faults.reply('/v1.0/', json(reply));
    return sp.call(tool, args);
  };

  const file = await replay(recorded('file-item'), 'get_drive_item', { itemId: '1' });
  assert.deepEqual(
    [file.kind, file.size, file.parentPath, file.lastModifiedBy],
    ['file', 20_158, '/', 'Alex Doe (Cloud)'],
  );
  assert.doesNotMatch(JSON.stringify(file), /tempauth/);

  const folder = await replay(recorded('folder-item'), 'get_drive_item', { itemId: '1' });
  assert.deepEqual([folder.kind, folder.size, folder.childCount, folder.mimeType], ['folder', 0, 0, null]);

  const site = await replay(recorded('site'), 'get_site', { siteId: 'root' });
  assert.deepEqual([site.name, site.hostname], ['prov-2', 'contoso.sharepoint.com']);

  const [drive] = (
    await replay(recorded('drives-batch').responses[0].body, 'list_site_drives', { siteId: 'root' })
  ).items;
  assert.deepEqual(
    [drive.owner, drive.quotaUsed, drive.quotaTotal],
    ['Alex Doe (Cloud)', 48_690_312, 27_487_790_694_400],
  );

  const { items: hits } = await replay(recorded('search-sites'), 'search_files', { query: 'any' });
  assert.equal(hits[0].snippet, null);
  assert.match(hits[1].snippet, /of the "Documents" document library$/);
  assert.match(hits[2].snippet, /^Title Background Image Location .* Image …$/);

  sp.microsoft.faults.reply('/v1.0/', json(recorded('error-400'), 400));
  assert.match(await sp.fails('get_site', { siteId: 'fabrikam.example' }), /No site with that siteId/);
});
