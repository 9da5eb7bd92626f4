import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { TestApp } from '../support/app.ts';
import { killAtEachStep, outlastLease } from './kill-steps.ts';
import { idOf, ink, KICKOFF, textOf, titlesIn, VISIT } from './support.ts';

const changeOf = (tool: string, args: Record<string, unknown>) => async (app: TestApp) => ({
  changeId: (await app.call(tool, args)).changeId,
});

/** A request that may have been sent is waited for, until it is clear that it was not. */
async function undoAgain(app: TestApp, args: Record<string, unknown>) {
  outlastLease(app);
  await app.call('undo_change', args).catch((error) => {
    assert.match(error.message, /may still be taking effect|may have restored the page/);
    app.clock.advance({ minutes: 15 });
    return app.call('undo_change', args);
  });
}

test('an undo that is killed puts a removed line back once', () =>
  killAtEachStep(
    'undo_change',
    changeOf('edit_page', { pageId: KICKOFF, edits: [{ action: 'remove', find: 'Book a room' }] }),
    async (app, args) => {
      await undoAgain(app, args);
      assert.equal(textOf(app, KICKOFF), 'The launch is in **March**.\n\n- [ ] Book a room');
    },
  ));

test('a restore that is killed is finished by the next instance, with one page', () =>
  killAtEachStep(
    'undo_change',
    changeOf('delete_page', { pageId: VISIT, expectedTitle: 'Visit' }),
    async (app, args) => {
      await undoAgain(app, args);
      assert.deepEqual(titlesIn(app, 'Work/Meetings'), ['Kickoff', 'Retro', 'Visit']);
      assert.equal(app.microsoft.account.page(VISIT).inkml, ink);
    },
  ));

test('a bulk move that is killed is finished by the next instance, with one copy each', () =>
  killAtEachStep(
    'move_pages',
    (app) => ({
      moves: [KICKOFF, 'Work/Meetings/Retro'].map((page) => ({
        pageId: idOf(app, page),
        sectionId: 'Work/Archive',
      })),
    }),
    async (app, args) => {
      outlastLease(app);
      const { nextCursor: cursor } = await app.call('move_pages', args);
      app.clock.advance({ minutes: 15 });
      if (cursor) await app.call('move_pages', { cursor });
      assert.deepEqual(
        [titlesIn(app, 'Work/Meetings'), titlesIn(app, 'Work/Archive').toSorted()],
        [['Visit'], ['Kickoff', 'Retro']],
      );
    },
  ));
