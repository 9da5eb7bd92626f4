import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { MINUTE } from '../../src/core/clock.ts';
import { signInAsSimulatedUser } from '../../src/demo/sign-in.ts';
import { startApp } from '../support/app.ts';
import { spawnCli } from '../support/cli.ts';
import { TestClock } from '../support/clock.ts';
import {
  assertCurrent,
  fill,
  NOTES,
  postSync,
  todoBody,
  search,
  sections,
  startFilled,
  startFixture,
} from './fixture.ts';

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
  await using fixture = await startFixture({ account: sections(10, 35), clock, limited: true });
  await using app = await fixture.start(BACKGROUND);
  const endRest = await clock.rest();

  const { mirror } = await app.call('get_status');
  assert.deepEqual([mirror.backfillComplete, mirror.coverage.pagesIndexed], [true, 350]);
  assert.equal(fixture.microsoft.throttle.refused, 0);

  clock.advance({ days: 1 });
  endRest();
  await clock.rest();
  const { mode, sectionsVisited } = app.logs.findLast(({ event }) => event === 'sync-completed')!;
  assert.deepEqual([mode, sectionsVisited], ['sweep', 1]);
});

void test('a refresh that cannot finish wakes the background', async () => {
  const clock = new RestingClock();
  await using fixture = await startFixture({ account: sections(10, 1), clock });
  await using app = await fixture.start(BACKGROUND);
  await clock.rest();
  for (const page of fixture.account.pages())
    fixture.account.editPage(page, { body: todoBody('everywhere') });
  clock.advance({ minutes: 1 });

  await search(app, 'everywhere');
  await clock.rest();
  await assertCurrent(fixture, app);
});

/** Every pause between runs of a minute or more lasts until the test ends it. */
class SteppingClock extends TestClock {
  #pause = Promise.withResolvers<number>();
  #ended = Promise.withResolvers<void>();

  override async sleep(ms: number, signal?: AbortSignal) {
    if (ms >= MINUTE) {
      this.#pause.resolve(ms / MINUTE);
      await Promise.race([this.#ended.promise, once(signal!, 'abort')]);
    }
    return super.sleep(ms, signal);
  }

  /** The minutes of the next `count` pauses. The last is still on. */
  async pauses(count: number) {
    const minutes = [await this.#pause.promise];
    while (minutes.length < count) minutes.push(await this.next());
    return minutes;
  }

  next() {
    this.#ended.resolve();
    [this.#pause, this.#ended] = [Promise.withResolvers(), Promise.withResolvers()];
    return this.#pause.promise;
  }
}

void test('the background is silent until the first sign-in, and then fills the mirror', async () => {
  const clock = new SteppingClock();
  await using app = await startApp({ account: NOTES, clock, signedIn: false, env: BACKGROUND });
  assert.deepEqual(await clock.pauses(3), [1, 1, 1]);
  assert.deepEqual(
    app.logs.filter(({ severity }) => severity !== 'INFO'),
    [],
  );

  await signInAsSimulatedUser(app.app.signIn);
  assert.equal(await clock.next(), 20);
  assert.deepEqual((await search(app, 'retroword')).titles, ['Retro']);
});

void test('the background backs off from runs that reach nothing, and from runs that fail', async () => {
  const clock = new SteppingClock();
  const account = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`Book${index}/Notes`, []]));
  await using fixture = await startFixture({ account, clock, env: { MIRROR_SYNC_REQUEST_BUDGET: '10' } });
  await using app = await fixture.start(BACKGROUND);
  assert.deepEqual(await clock.pauses(3), [1, 2, 4], 'the list of notebooks takes more than a run may spend');

  fixture.faults.fail('/onenote/', { status: 504, times: Infinity });
  assert.deepEqual(
    [await clock.next(), await clock.next(), await clock.next(), await clock.next()],
    [8, 16, 32, 32],
  );
  assert.equal(app.logs.findLast(({ event }) => event === 'sync-failed')?.reason, 'timeout');
});

void test('closing waits for no reply, frees the lease and blames no page', async () => {
  await using fixture = await startFixture();
  const hanging = fixture.faults.hang('/content');
  const app = await fixture.start(BACKGROUND);
  await hanging;
  await app[Symbol.asyncDispose]();

  const { done, pagesPending } = await fixture.app.sync();
  assert.deepEqual([done, pagesPending], [true, 0]);
});

void test('a second process on the data folder shares the mirror, and its lease dies with it', async () => {
  const clock = new TestClock(Date.now());
  await using fixture = await startFilled({ account: sections(3, 3), clock });
  const { app, account, faults } = fixture;
  const stuck = account.editPage('Big/S1/P1x1', { body: todoBody('interrupted') });
  // The newer edit is read first, and neither is so new that its read must wait or be repeated.
  clock.advance({ seconds: 10 });
  account.editPage('Big/S0/P0x0', { body: todoBody('stored') });
  clock.advance({ seconds: 10 });
  const hanging = faults.hang(stuck.id);

  await using child = spawnCli(['stdio'], { env: { ...app.env, ...BACKGROUND } });
  await hanging;
  assert.equal((await postSync(app)).status, 409);
  while ((await app.call('get_status')).mirror.pagesPending !== 1) await setTimeout(20);
  await child[Symbol.asyncDispose]();

  clock.advance({ seconds: 10 });
  assert.equal((await fill(app)).pagesUpdated, 1);
  await assertCurrent(fixture);
});
