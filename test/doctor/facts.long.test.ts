import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR, MINUTE } from '../../src/core/clock.ts';
import { json } from '../../src/simulator/exchange.ts';
import { generateAccount } from '../../src/simulator/generate.ts';
import type { SimulatedMicrosoft } from '../../src/simulator/microsoft.ts';
import { siteVisitInk } from '../../src/demo/sample/drawings.ts';
import { TestClock } from '../support/clock.ts';
import { startForDoctor } from './setup.ts';

const SITE_VISIT = 'Work/Field notes/Site visit';
const withSharePoint = { scopes: { sharepoint: true } };

const plainPage = (body: string) => ({
  status: 200,
  headers: { 'content-type': 'text/html' },
  body: `<html><body><div>${body}</div></body></html>`,
});

test('a Graph that behaves as assumed confirms every fact, under ids that stay', async () => {
  await using app = await startForDoctor(withSharePoint);
  const { report, refuted, untestable } = await app.diagnose();
  assert.deepEqual([refuted, untestable], [[], []]);
  assert.deepEqual(
    report.facts.map(({ id }) => id),
    `tree-expand top-with-expand group-expand page-order top-without-next-link section-stamp page-stamp link-guids
    ink-multipart content-stable ink-whole resource-urls clock-skew sharepoint-search sharepoint-download
    section-file-download section-file-parse section-file-ids section-file-text`.split(/\s+/),
  );
});

const departures: [id: string, how: string, depart: (microsoft: SimulatedMicrosoft) => void][] = [
  [
    'tree-expand',
    'only a plainer form is accepted',
    ({ faults }) => faults.fail('$expand', { status: 400, code: '20108' }),
  ],
  [
    'top-with-expand',
    '$top cuts the inner lists too',
    ({ faults, account }) =>
      faults.reply(
        /notebooks.*\$top=1&/,
        json({ value: [{ id: account.notebook('Home').id, sections: [{}] }] }),
      ),
  ],
  [
    'group-expand',
    'it is refused',
    ({ faults }) => faults.fail('/sectionGroups/', { status: 400, code: '20108' }),
  ],
  [
    'page-order',
    '$skip is ignored',
    ({ faults, account }) =>
      faults.reply(
        /pages\?.*\$skip=1/,
        json({ value: [{ id: account.page('Work/Footbridge/Meetings/Kickoff').id }] }),
      ),
  ],
  [
    'top-without-next-link',
    'a link comes',
    ({ faults, origin }) =>
      faults.reply(/pages\?.*\$top=1$/, json({ value: [], '@odata.nextLink': `${origin}/v1.0/x` })),
  ],
  [
    'section-stamp',
    'a page is newer than its section',
    ({ account }) => void (account.page(SITE_VISIT).modified += HOUR),
  ],
  [
    'page-stamp',
    'stamps stay at creation',
    ({ account }) => {
      account.quirks.pageStampsStay = true;
      for (const title of 'ABCDEFGHIJ')
        account.editPage(account.addPage('Work/Inbox', title), { body: '<p>Later</p>' });
    },
  ],
  [
    'link-guids',
    'a page has no links',
    ({ faults, account }) =>
      faults.reply('/pages?', json({ value: [{ id: account.page(SITE_VISIT).id, level: 0, order: 0 }] })),
  ],
  [
    'ink-multipart',
    'the ink is left out',
    ({ faults }) => faults.reply('/content', plainPage('<!-- InkNode is not supported -->')),
  ],
  [
    'ink-multipart',
    'the ids are left out',
    ({ faults }) => faults.reply('/content', plainPage('<p>Typed</p>')),
  ],
  [
    'content-stable',
    'the second read differs',
    ({ faults, account }) =>
      faults.reply(account.page('Work/Footbridge/Meetings/Design review').id, plainPage(''), { skip: 1 }),
  ],
  [
    'ink-whole',
    'a trace is in an unknown notation',
    ({ account }) =>
      account.editPage(SITE_VISIT, {
        inkml: siteVisitInk().replace(/(<inkml:trace [^>]*>)[^<]*/, '$1pen down'),
      }),
  ],
  ['resource-urls', 'the address is not found', ({ faults }) => faults.fail('/resources/', { status: 404 })],
  [
    'sharepoint-search',
    'the query is refused',
    ({ faults }) => faults.fail('/search/query', { status: 400 }),
  ],
  [
    'sharepoint-download',
    'the address wants a token',
    ({ faults }) => faults.reply('download.aspx', { status: 401 }),
  ],
];

for (const [id, how, depart] of departures) {
  test(`${id} is refuted, and no other fact, when ${how}`, async () => {
    await using app = await startForDoctor(withSharePoint);
    depart(app.microsoft);
    // Some of these departures would refute a fact about section files too.
    const { refuted, fact, report } = await app.diagnose({ MIRROR_SECTION_FILES: 'false' });
    assert.deepEqual(refuted, [id]);
    assert.ok(fact(id).consequence);
    assert.equal(report.ok, true);
  });
}

test('clock-skew is refuted when this machine is minutes off', async () => {
  await using app = await startForDoctor();
  const { refuted, fact } = await app.diagnose({}, new TestClock(app.clock.now() + 3 * MINUTE));
  assert.deepEqual(refuted, ['clock-skew']);
  assert.match(fact('clock-skew').evidence, /1(79|80) s apart/);
});

test('when $expand fails, that is refuted with its code, and pages are examined by plain lists', async () => {
  await using app = await startForDoctor({ account: { 'Work/Meetings': ['Kickoff', 'Retro'] } });
  app.microsoft.faults.failExpand();
  const { failed, refuted, fact, check, report } = await app.diagnose();
  assert.deepEqual([failed, refuted, check('page').status], [['notebooks'], ['tree-expand'], 'passed']);
  assert.equal(fact('tree-expand').evidence, 'The reply was HTTP 500, code 19999.');
  assert.equal(report.oneNoteRequests, app.microsoft.requests.length);
});

test('an outage, and an edit made during the run, refute nothing', async () => {
  await using app = await startForDoctor();
  const { faults, account } = app.microsoft;
  faults.fail('/resources/', { status: 502 });
  const listing = faults.hold('/pages?');
  const diagnosis = app.diagnose();
  await listing.reached;
  app.clock.advance({ seconds: 5 });
  account.editPage(SITE_VISIT, { body: '<p>Back at high tide.</p>' });
  listing.release();

  const { refuted, fact } = await diagnosis;
  assert.deepEqual([refuted, fact('resource-urls').status], [[], 'untestable']);
});

test('what a small account cannot show is untestable, not confirmed', async () => {
  await using app = await startForDoctor({ account: { 'Work/Meetings': ['Kickoff'] } });
  app.microsoft.account.quirks.plainHtmlWithoutInk = true;
  const { report, refuted } = await app.diagnose();
  assert.deepEqual(refuted, []);
  assert.deepEqual(
    report.facts.filter(({ status }) => status === 'confirmed').map(({ id }) => id),
    ['tree-expand', 'section-stamp', 'link-guids', 'content-stable', 'clock-skew'],
  );
});

test('a personal account has no search, and its download is told as the 200 that it was', async () => {
  await using app = await startForDoctor({ ...withSharePoint, kind: 'personal' });
  app.microsoft.sharepoint.behaviour.downloads = 'direct';
  const { untestable, refuted, fact } = await app.diagnose();
  assert.deepEqual([untestable, refuted], [['sharepoint-search'], []]);
  assert.match(fact('sharepoint-download').evidence, /^HTTP 200/);
});

test('an account of 4,800 pages costs at most 15 requests', async () => {
  await using app = await startForDoctor({ account: generateAccount().account });
  const { report, refuted, fact } = await app.diagnose();
  assert.deepEqual(
    [report.ok, fact('page-order').status, fact('group-expand').status],
    [true, 'confirmed', 'confirmed'],
  );
  assert.ok(app.microsoft.requests.length <= 15);
  assert.deepEqual(refuted, []);
});
