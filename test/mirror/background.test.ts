import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { MINUTE } from '../../src/core/clock.ts';
import { spawnCli } from '../support/cli.ts';
import { TestClock } from '../support/clock.ts';
import { assertCurrent, fill, postSync, saying, search, sections, startFilled, startWorld } from './world.ts';

const BACKGROUND = { MIRROR_BACKGROUND_SYNC: 'true' };

/** The twenty minutes between runs last until the test ends them. */
class RestingClock extends TestClock {
  #rest = Promise.withResolvers<() => void>();

  override async sleep(ms: number, signal?: AbortSignal) {
    if (ms !== 20 * MINUTE) return super.sleep(ms, signal);
    const ended = Promise.withResolvers<void>();
    this.#rest.resolve(ended.resolve);
    await Promise.race([ended.promise, once(signal!, 'abort')]);
  }

  /** Resolves when the background has nothing left to do, to the function that ends its rest. */
  async rest() {
    const end = await this.#rest.promise;
    this.#rest = Promise.withResolvers();
    return end;
  }
}

void test('the background fills the mirror through the hourly limit, and sweeps once a day', async () => {
  const clock = new RestingClock();
  await using world = await startWorld({ account: sections(10, 35), clock, limited: true });
  await using app = await world.start(BACKGROUND);
  const endRest = await clock.rest();

  const { mirror } = await app.call('get_status');
  assert.deepEqual([mirror.backfillComplete, mirror.coverage.pagesIndexed], [true, 350]);
  assert.equal(world.microsoft.throttle.refused, 0);

  clock.advance({ days: 1 });
  endRest();
  await clock.rest();
  const { mode, sectionsVisited } = app.logs.findLast(({ event }) => event === 'sync-completed')!;
  assert.deepEqual([mode, sectionsVisited], ['sweep', 1]);
});

void test('a refresh that cannot finish wakes the background', async () => {
  const clock = new RestingClock();
  await using world = await startWorld({ account: sections(10, 1), clock });
  await using app = await world.start(BACKGROUND);
  await clock.rest();
  for (const page of world.account.pages()) world.account.editPage(page, { body: saying('everywhere') });
  clock.advance({ minutes: 1 });

  await search(app, 'everywhere');
  await clock.rest();
  await assertCurrent(world, app);
});

void test('closing waits for no reply, frees the lease and blames no page', async () => {
  await using world = await startWorld();
  const hanging = world.faults.hang('/content');
  const app = await world.start(BACKGROUND);
  await hanging;
  await app[Symbol.asyncDispose]();

  const { done, pagesPending } = await world.app.sync();
  assert.deepEqual([done, pagesPending], [true, 0]);
});

void test('a second process on the data folder shares the mirror, and its lease dies with it', async () => {
  const clock = new TestClock(Date.now());
  await using world = await startFilled({ account: sections(3, 3), clock });
  const { app, account, faults } = world;
  account.editPage('Big/S0/P0x0', { body: saying('stored') });
  const stuck = account.editPage('Big/S1/P1x1', { body: saying('interrupted') });
  const hanging = faults.hang(stuck.id);

  await using child = spawnCli(['stdio'], { env: { ...app.env, ...BACKGROUND } });
  await hanging;
  assert.equal((await postSync(app)).status, 409);
  while ((await app.call('get_status')).mirror.pagesPending !== 1) await setTimeout(20);
  await child[Symbol.asyncDispose]();

  clock.advance({ seconds: 10 });
  assert.equal((await fill(app)).pagesUpdated, 1);
  await assertCurrent(world);
});
