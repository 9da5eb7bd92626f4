import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { DAY } from '../../src/core/clock.ts';
import { generateAccount } from '../../src/simulator/generate.ts';
import { TestClock } from '../support/clock.ts';
import { search, startFixture, type Fixture } from './fixture.ts';

/** The tests follow one mirror through its life, in order. */
void describe("4,800 pages under OneNote's real limits", () => {
  const clock = new TestClock();
  const generated = generateAccount({ now: clock.now() });
  const recent = generated.pages.filter(({ modified }) => clock.now() - modified < 14 * DAY);
  let fixture: Fixture;
  let app: Fixture['app'];
  let treeCost: number;

  before(async () => {
    fixture = await startFixture({ account: generated.account, clock, limited: true });
    app = await fixture.start({ MIRROR_SYNC_REQUEST_BUDGET: '100' });
    treeCost = 1 + fixture.account.sectionGroups().filter(({ groups }) => groups.length > 0).length;
  });

  after(async () => {
    await app[Symbol.asyncDispose]();
    await fixture[Symbol.asyncDispose]();
  });

  async function restart(env?: Record<string, string>) {
    await app[Symbol.asyncDispose]();
    app = await fixture.start(env);
  }

  void test('after 200 requests, every page of the last 14 days is found by its body', async () => {
    await app.sync();
    await app.sync();
    assert.equal(fixture.microsoft.requests.length, 200);

    // A refresh would add requests of its own, so these searches run within the hold of the first tree.
    await restart({ MIRROR_REFRESH_SECONDS: '3600', GRAPH_REQUESTS_PER_HOUR: '200' });
    assert.equal(recent.length, 48);
    for (const { word, title } of recent) {
      const { titles, source, coverage } = await search(app, word);
      assert.deepEqual([titles, source, coverage.complete], [[title], 'mirror', false]);
    }
    assert.equal(fixture.microsoft.requests.length, 200);
  });

  void test('the first fill takes at most 1.05 requests an item and meets no 429, across restarts', async (t) => {
    const startedAt = clock.now();
    for (let runs = 0; ; runs++) {
      if (runs % 9 === 0) await restart();
      const report = await app.sync();
      if (report.done) break;
      assert.equal(report.outcome, 'budget-exhausted');
      clock.advance({ minutes: 15 });
    }

    const items = fixture.account.sections().length + generated.pages.length;
    const { requests, throttle } = fixture.microsoft;
    t.diagnostic(
      `${requests.length} requests for ${items} items, ${(clock.now() - startedAt) / 3.6e6} hours`,
    );
    assert.ok(requests.length <= 1.05 * items, `${requests.length} requests`);
    assert.equal(throttle.refused, 0);

    clock.advance({ hours: 1 });
    const { total, source, coverage } = await app.call('list_todos');
    assert.deepEqual([total, source, coverage.complete, coverage.pagesIndexed], [272, 'onenote', true, 4800]);
  });

  void test('a refresh with nothing changed takes 1 request, and 1 for each group that holds groups', async (t) => {
    clock.advance({ minutes: 1 });
    const { result, requests } = await fixture.cost(() => search(app, 'anything'));
    t.diagnostic(`${requests} requests`);
    assert.deepEqual([requests, result.source], [treeCost, 'onenote']);
  });

  void test('a page edited elsewhere is found by the next search, for 2 requests more', async () => {
    const [{ path, title }] = recent as [(typeof recent)[0]];
    clock.advance({ minutes: 1 });
    fixture.account.editPage(path, { append: '<p>zeppelin</p>' });

    const { result, requests } = await fixture.cost(() => search(app, 'zeppelin'));
    assert.deepEqual([result.titles, result.source, requests], [[title], 'onenote', treeCost + 2]);
  });

  void test('50 searches in a row share one refresh', async () => {
    clock.advance({ minutes: 1 });
    const { requests } = await fixture.cost(async () => {
      for (const { word, title } of generated.pages.slice(0, 50)) {
        assert.deepEqual((await search(app, word)).titles, [title]);
        clock.advance({ seconds: 0.5 });
      }
    });
    assert.equal(requests, treeCost);
    assert.equal(fixture.microsoft.throttle.refused, 0);
  });
});
