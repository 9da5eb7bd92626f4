import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SimulatedSharePoint } from '../../src/simulator/sharepoint/sharepoint.ts';
import { TestClock } from '../support/clock.ts';

function simulate(kind: 'work' | 'personal' = 'work') {
  const clock = new TestClock();
  const graphOrigin = 'https://graph.example';
  const sharepoint = new SimulatedSharePoint({
    graphOrigin,
    downloadOrigin: 'https://files.example',
    kind,
    clock,
  });
  const request = (address: string, { method = 'GET', headers = {} } = {}) => ({
    method,
    headers,
    url: new URL(address, `${graphOrigin}/v1.0/`),
    body: Buffer.alloc(0),
  });
  const send = (
    address: string,
    {
      scopes = ['Sites.Read.All', 'Files.Read.All'],
      ...options
    }: { scopes?: string[]; method?: string; headers?: object } = {},
  ) => sharepoint.handle(request(address, options), { scopes, username: 'robin' });
  return { sharepoint, clock, request, send };
}

test('the simulator refuses what is unknown, retired, unscoped or a write', () => {
  const { send } = simulate();

  for (const [address, options, status] of [
    ['me/drive/root/children', {}, 200],
    ['me/drive/root/children?$filter=x', {}, 400],
    ['me/drive/root/permissions', {}, 400],
    ["me/drive/root/search(q='O'Neill')", {}, 400],
    ['me/drive/root:/100%:', {}, 400],
    ['sites?$search=a', {}, 400],
    ['me/drive/recent', {}, 410],
    ['me/drive/sharedWithMe', {}, 410],
    ['me/drive', { scopes: ['Notes.ReadWrite'] }, 403],
    ['sites/root', { scopes: ['Files.Read.All'] }, 403],
    ['me/drive/root', { method: 'DELETE' }, 403],
    ['search/query', { method: 'POST' }, 400],
  ] as [string, object, number][]) {
    assert.equal(send(address, options).status, status, address);
  }
  assert.equal(simulate('personal').send('sites/root').status, 400);
});

test('it demands the Prefer header on every page of an unindexed filter', () => {
  const { sharepoint, send } = simulate();
  const site = sharepoint.tenant.sites.find(({ followed }) => followed)!;
  const first = `sites/${site.id}/lists/Risks/items?$top=1&$filter=fields/Cost gt 0`;
  const prefer = { headers: { prefer: 'HonorNonIndexedQueriesWarningMayFailRandomly' } };
  const second = JSON.parse(String(send(first, prefer).body))['@odata.nextLink'];

  assert.deepEqual([send(first).status, send(second).status, send(second, prefer).status], [400, 400, 200]);
});

test('its download links last minutes and take no token', () => {
  const { sharepoint, clock, request, send } = simulate();
  const link = send('me/drive/root:/Notes/Site visit.md:/content').headers!.location!;

  assert.equal(sharepoint.download(request(link)).status, 200);
  assert.equal(sharepoint.download(request(link, { headers: { authorization: 'Bearer a' } })).status, 401);
  clock.advance({ minutes: 5 });
  assert.equal(sharepoint.download(request(link)).status, 401);
});
