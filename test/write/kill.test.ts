import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECOND } from '../../src/core/clock.ts';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import type { TestApp } from '../support/app.ts';
import { TestClock } from '../support/clock.ts';
import {
  account,
  another,
  found,
  idOf,
  ink,
  intercepting,
  outage,
  start,
  textOf,
  titlesIn,
  trashOf,
  VISIT,
} from './support.ts';

type Check = (survivor: TestApp, args: Record<string, unknown>) => Promise<void>;

/**
 * Kills an instance before each step of a call in turn, until the call gets to its end. A step is a change to the
 * store or a request to OneNote, and a request that writes counts twice: before it takes effect, and after.
 */
async function killAtEachStep(tool: string, given: Record<string, unknown>, check: Check) {
  for (let fatalStep = 1; ; fatalStep++) {
    const clock = new TestClock();
    await using microsoft = await startMicrosoft({ account, clock });
    await using survivor = await start({ microsoft, clock });
    // No stamp gives a write away, and nothing is checked in a frozen notebook: only a mark can tell.
    await survivor.call('configure_mirror', { activeNotebookIds: [] });
    microsoft.account.quirks.pageStampsStay = true;

    const killed = Promise.withResolvers<unknown>();
    const buried = Promise.withResolvers<void>();
    let steps = 0;
    const isFatal = () => ++steps === fatalStep;
    const isDead = () => steps >= fatalStep;
    const wrapStore = intercepting(async (operation) => {
      if (!isDead() && !(/^(set|transact|put|delete)$/.test(operation) && isFatal())) return;
      killed.resolve(true);
      await buried.promise;
      throw outage();
    });
    // Its own timeouts, so that none fires while the survivor is at work.
    const victimClock = Object.assign(new TestClock(), {
      now: () => clock.now(),
      sleep: (ms: number) => clock.sleep(ms),
    });
    await using victim = await another(survivor, { wrapStore, clock: victimClock });
    const { faults } = microsoft;
    void faults.hang(({ service }) => service === 'onenote' && isFatal()).then(killed.resolve);
    void faults
      .hang(({ service, method }) => service === 'onenote' && method !== 'GET' && isFatal(), {
        applied: true,
      })
      .then(killed.resolve);

    const args = { ...given, ...('pageId' in given && { pageId: idOf(survivor, VISIT) }) };
    const toolbox = victim.app.endpoints.main;
    const call = toolbox.call(toolbox.find(tool)!, args).then(() => false);
    const wasKilled = await Promise.race([killed.promise, call]);
    faults.clear();
    await check(survivor, args).catch((cause) =>
      assert.fail(new Error(`Killed at step ${fatalStep}`, { cause })),
    );

    faults.fail('', { status: 403, times: Infinity });
    buried.resolve();
    victimClock.advance({ seconds: 45 });
    await call;
    if (!wasKilled) return assert.ok(fatalStep > 4);
  }
}

test('an edit that is killed leaves no stale hit', () =>
  killAtEachStep(
    'edit_page',
    { pageId: '', edits: [{ action: 'replace', find: 'span', markdown: 'zebra' }] },
    async (app, { pageId }) => {
      const hasLanded = textOf(app, VISIT).includes('zebra');
      assert.deepEqual(
        [await found(app, 'zebra'), await found(app, 'span')],
        hasLanded ? [['Visit'], []] : [[], ['Visit']],
      );
      assert.equal((await app.call('get_page_content', { pageId })).content.includes('zebra'), hasLanded);
    },
  ));

test('a create that is killed is listed if it landed', () =>
  killAtEachStep(
    'create_page',
    { sectionId: 'Work/Archive', title: 'New', markdown: 'zebra' },
    async (app) => {
      assert.deepEqual(await found(app, 'zebra'), titlesIn(app, 'Work/Archive'));
    },
  ));

const outlastVictimsTurn = (app: TestApp) => app.clock.advance({ seconds: 50 });

async function assertInTrash(app: TestApp) {
  const [entry, ...others] = await trashOf(app).list();
  const kept = await trashOf(app).open(entry!.id);
  assert.deepEqual([kept.inkml, others], [ink, []]);
  assert.equal((await Promise.all(entry!.resources.map(kept.bytesOf))).length, 2);
}

test('a delete that is killed leaves the page in OneNote or whole in the trash', () =>
  killAtEachStep('delete_page', { pageId: '', expectedTitle: 'Visit' }, async (app, args) => {
    const isThere = titlesIn(app, 'Work/Meetings').includes('Visit');
    assert.deepEqual(await found(app, 'span'), isThere ? ['Visit'] : []);
    outlastVictimsTurn(app);
    if (isThere) await app.call('delete_page', args);
    await assertInTrash(app);
  }));

test('a move that is killed is finished by the next instance, with one copy', () =>
  killAtEachStep('move_page', { pageId: '', sectionId: 'Work/Archive' }, async (app, args) => {
    outlastVictimsTurn(app);
    // A request that may have been sent is waited for, until it is clear that it was not.
    const moved = await app.call('move_page', args).catch((error) => {
      assert.match(error.message, /no copy shows yet/);
      app.clock.advance({ minutes: 15 });
      return app.call('move_page', args);
    });
    await app.clock.sleep(5 * SECOND);
    const hits = await app.call('search_pages', { query: 'span' });
    assert.deepEqual(
      hits.items.map(({ id }) => id),
      [moved.id],
    );
    assert.deepEqual(
      [titlesIn(app, 'Work/Meetings'), titlesIn(app, 'Work/Archive')],
      [['Kickoff', 'Retro'], ['Visit']],
    );
    assert.ok(
      app.microsoft.requests.filter(({ line, status }) => line.includes('copyToSection') && status).length <=
        1,
    );
    await assertInTrash(app);
  }));
