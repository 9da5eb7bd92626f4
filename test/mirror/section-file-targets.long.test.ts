import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECOND } from '../../src/core/clock.ts';
import { generateAccount } from '../../src/simulator/generate.ts';
import { TestClock } from '../support/clock.ts';
import { eachStore } from '../support/stores.ts';
import { search, startFixture } from './fixture.ts';

for (const idRule of [true, false]) {
  void test(`4,800 pages from their files under the real limits, with the rule for ids ${idRule ? 'holding' : 'failing'}`, async (t) => {
    const clock = new TestClock();
    const generated = generateAccount({ now: clock.now() });
    await using fixture = await startFixture({
      account: generated.account,
      clock,
      limited: true,
      sectionFiles: true,
    });
    const { app, account, microsoft } = fixture;
    microsoft.drive.idRule = idRule;
    const treeCost = 1 + account.sectionGroups().filter(({ groups }) => groups.length > 0).length;
    const byAge = generated.pages.toSorted((a, b) => b.modified - a.modified);

    // The very first call comes before any sync, and another comes every minute of a fill of ten.
    const newest = byAge[0]!;
    assert.deepEqual((await search(app, newest.word)).titles, [newest.title]);
    for (let minutes = 0; minutes < 10; minutes++) {
      clock.advance({ minutes: 1 });
      assert.equal((await search(app, newest.word)).coverage.complete, false);
    }
    for (let runs = 0; !(await app.sync()).done; runs++) assert.ok(runs < 10, 'The fill does not end.');

    const containers =
      account.sections().length + account.sectionGroups().length + account.notebooks().length;
    const [oneNote, drive] = [microsoft.requests.length, microsoft.requestsTo('drive').length];
    t.diagnostic(
      `first fill: ${oneNote} OneNote requests, ${drive} drive requests for ${containers} containers`,
    );
    assert.ok(oneNote <= 40 && drive <= 1.2 * containers);
    assert.deepEqual([microsoft.throttle.refused, microsoft.drive.refused], [0, 0]);

    clock.advance({ minutes: 1 });
    const { total, source, coverage } = await app.call('list_todos');
    assert.deepEqual([total, source, coverage.complete, coverage.pagesIndexed], [272, 'onenote', true, 4800]);
    for (const { word, title, path } of byAge.filter((_, index) => index % 100 === 99)) {
      const { items, titles } = await search(app, word, { exact: true });
      assert.deepEqual(titles, [title]);
      if (idRule) assert.equal(items[0].id, account.page(path).id);
    }

    const oldest = byAge.at(-1)!;
    account.editPage(oldest.path, { append: '<p>zeppelin</p>' });
    clock.advance({ minutes: 1 });
    const { result, requests } = await fixture.cost(() => search(app, 'zeppelin'));
    t.diagnostic(`one edit afterwards: ${requests} requests, of which ${treeCost} for the tree`);
    assert.deepEqual([result.titles, result.source, requests], [[oldest.title], 'onenote', treeCost + 2]);
  });
}

for (const { name, options, open } of eachStore) {
  void test(
    `on ${name}, each /sync ends in time, and the next goes on in another instance`,
    options,
    async (t) => {
      const clock = new TestClock();
      const generated = generateAccount({ now: clock.now(), pages: 400 });
      await using fixture = await startFixture({
        account: generated.account,
        clock,
        open,
        limited: true,
        sectionFiles: true,
      });
      const { account, microsoft, faults } = fixture;
      // Downloads run three at a time, so this makes each take half a minute.
      faults.fail(({ service }) => (service === 'download' && clock.advance({ seconds: 10 }), false), {
        status: 500,
      });

      const reports = [];
      while (!reports.at(-1)?.done) {
        await using app = await fixture.start();
        const report = await app.sync();
        assert.ok(report.durationMs < 240 * SECOND && (report.done || report.sectionsFromFiles > 0));
        reports.push(report);
      }
      const [sections, downloads] = [account.sections().length, microsoft.drive.downloads.length];
      const durations = reports.map(({ durationMs }) => durationMs / SECOND).join(', ');
      t.diagnostic(
        `runs of ${durations} s; ${microsoft.requests.length} OneNote requests; ${downloads} downloads for ${sections} sections`,
      );
      assert.ok(reports.length > 1 && microsoft.requests.length <= 40);
      assert.ok(
        downloads <= sections + 3 * reports.length,
        'Only what a run had under way is downloaded again.',
      );
      clock.advance({ minutes: 1 });
      const { coverage, source } = await search(fixture.app, generated.pages[0]!.word);
      assert.deepEqual([source, coverage.complete, coverage.pagesIndexed], ['onenote', true, 400]);
    },
  );
}

void test('a thousand attachments are searched for no request but the download of their sections', async () => {
  const pageWithFiles = (first: number) => {
    const numbers = Array.from({ length: 20 }, (_, index) => first + index);
    const file = (number: number) => ({ mimeType: 'text/plain', bytes: Buffer.from(`clause${number}x`) });
    return {
      title: `From ${first}`,
      body: numbers
        .map((n) => `<object data="name:f${n}" data-attachment="f${n}.txt" type="text/plain" />`)
        .join(''),
      resources: Object.fromEntries(numbers.map((number) => [`f${number}`, file(number)])),
    };
  };
  const pagesOf = (section: number) =>
    [...Array(10).keys()].map((index) => pageWithFiles(200 * section + 20 * index));
  const account = Object.fromEntries(
    [...Array(5).keys()].map((section) => [`Legal/S${section}`, pagesOf(section)]),
  );
  await using fixture = await startFixture({ account, limited: true, sectionFiles: true });
  assert.partialDeepStrictEqual(await fixture.app.sync(), { done: true, graphRequests: 4, driveRequests: 7 });
  const { titles, coverage } = await search(fixture.app, 'clause999x', { exact: true });
  assert.deepEqual([titles, coverage.attachmentsUnread], [['From 980'], 0]);
});
