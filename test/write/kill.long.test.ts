import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECOND } from '../../src/core/clock.ts';
import type { TestApp } from '../support/app.ts';
import { killAtEachStep, outlastLease } from './kill-steps.ts';
import { found, idOf, ink, textOf, titlesIn, trashOf, VISIT } from './support.ts';

test('an edit that is killed leaves no stale hit', () =>
  killAtEachStep(
    'edit_page',
    (app) => ({ pageId: idOf(app, VISIT), edits: [{ action: 'replace', find: 'span', markdown: 'zebra' }] }),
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
    () => ({ sectionId: 'Work/Archive', title: 'New', markdown: 'zebra' }),
    async (app) => {
      assert.deepEqual(await found(app, 'zebra'), titlesIn(app, 'Work/Archive'));
    },
  ));

async function assertInTrash(app: TestApp) {
  const [entry, ...others] = await trashOf(app).list();
  const kept = await trashOf(app).open(entry!.id);
  assert.deepEqual([kept.inkml, others], [ink, []]);
  assert.equal((await Promise.all(entry!.resources.map(kept.bytesOf))).length, 2);
}

test('a delete that is killed leaves the page in OneNote or whole in the trash', () =>
  killAtEachStep(
    'delete_page',
    (app) => ({ pageId: idOf(app, VISIT), expectedTitle: 'Visit' }),
    async (app, args) => {
      const isThere = titlesIn(app, 'Work/Meetings').includes('Visit');
      assert.deepEqual(await found(app, 'span'), isThere ? ['Visit'] : []);
      outlastLease(app);
      if (isThere) await app.call('delete_page', args);
      await assertInTrash(app);
    },
  ));

test('a move that is killed is finished by the next instance, with one copy', () =>
  killAtEachStep(
    'move_page',
    (app) => ({ pageId: idOf(app, VISIT), sectionId: 'Work/Archive' }),
    async (app, args) => {
      outlastLease(app);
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
        app.microsoft.requests.filter(({ line, status }) => line.includes('copyToSection') && status)
          .length <= 1,
      );
      await assertInTrash(app);
    },
  ));
