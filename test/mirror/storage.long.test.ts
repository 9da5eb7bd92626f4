import assert from 'node:assert/strict';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, test } from 'node:test';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { FORMAT } from '../../src/store/format.ts';
import { TestClock } from '../support/clock.ts';
import { eachStore, needsFirestore, temporaryFirestore } from '../support/stores.ts';
import {
  assertCurrent,
  fill,
  NOTES,
  page,
  todoBody,
  search,
  sections,
  startFilled,
  type Fixture,
} from './fixture.ts';

const LONG = { title: 'Long', body: todoBody('longword') + `<p>${'filler '.repeat(40_000)}</p>` };

async function storedRecords({ store: { store } }: Fixture) {
  const head = await store.documents.get(`${store.mirrorRoot}/state/head`);
  return store.documents.list(`${store.mirrorRoot}/epochs/${head!.epoch as string}/records`);
}

const blobsIn = ({ store: { store } }: Fixture, folder: string) =>
  store.blobs!.list(`${store.mirrorRoot}/${folder}/`);

for (const { name, options, open } of eachStore) {
  void describe(`on ${name}`, options, () => {
    void test('a sync removes the text and blobs of what is gone', async () => {
      // Blobs are dated by the store's own clock.
      const clock = new TestClock(Date.now());
      await using fixture = await startFilled({
        open,
        clock,
        account: { ...NOTES, 'Work/Attic': [LONG, page('Dust')] },
      });
      const holds = async (word: string) => JSON.stringify(await storedRecords(fixture)).includes(word);
      assert.deepEqual([await holds('dustword'), (await blobsIn(fixture, 'values')).length], [true, 1]);
      assert.ok((await storedRecords(fixture)).every(({ fields }) => fields.format === FORMAT));

      fixture.account.editPage('Work/Attic/Long', { append: '<p>More</p>' });
      await fill(fixture.app);
      clock.advance({ hours: 2 });
      await fill(fixture.app);
      assert.equal(
        (await blobsIn(fixture, 'values')).length,
        1,
        'the former version is gone and the new one stays',
      );

      fixture.account.deleteSection('Work/Attic');
      fixture.account.deleteFolder('Home');
      assert.equal((await fill(fixture.app)).pagesDeleted, 2);
      assert.deepEqual([await holds('dustword'), await blobsIn(fixture, 'values')], [false, []]);
      clock.advance({ hours: 25 });
      assert.equal((await fill(fixture.app)).pagesDeleted, 2);
      assert.equal(await holds('soupword'), false);
      await assertCurrent(fixture);
    });

    void test('a damaged transcript is logged once and passed over, and can be saved anew', async () => {
      const inked = (title: string) => ({ ...page(title), inkml: handwrite(title) });
      await using fixture = await startFilled({
        open,
        account: { 'Work/Ink': [inked('One'), inked('Two')] },
      });
      const transcribe = async (title: string) => {
        const { id, ink } = await fixture.app.call('get_page_content', { pageId: `Work/Ink/${title}` });
        await fixture.app.call('save_transcript', { pageId: id, inkVersion: ink.version, text: 'scribble' });
      };
      await transcribe('One');
      await transcribe('Two');
      const { documents, accountRoot } = fixture.store.store;
      const damaged = await documents.listSince(`${accountRoot}/transcripts`, 2, 9);
      for (const { id, fields } of damaged)
        await documents.set(`${accountRoot}/transcripts/${id}`, { ...fields, body: 7 });
      await fixture.app.app.onenote.sync!.dropCopy();
      await fill(fixture.app);

      const logged = () =>
        fixture.app.logs.flatMap(({ event, document }) => (event === 'transcript-damaged' ? [document] : []));
      assert.deepEqual(new Set(logged()), new Set(damaged.map(({ id }) => id)));
      const lines = logged().length;
      const { titles, coverage } = await search(fixture.app, 'scribble');
      assert.deepEqual([titles, coverage.untranscribedInkPages, logged().length], [['One'], 1, lines]);

      fixture.account.editPage('Work/Ink/Two', { inkml: handwrite('more') });
      fixture.clock.advance({ minutes: 1 });
      await assertCurrent(fixture);
      await transcribe('Two');
      assert.equal((await search(fixture.app, 'scribble')).count, 2);
    });

    void test('a rebuild drops the copy, and keeps the sign-in, selection and transcripts', async () => {
      const account = { ...NOTES, 'Work/Ink': [{ ...page('Sketch'), inkml: handwrite('ink') }, LONG] };
      await using fixture = await startFilled({ open, account });
      const { app } = fixture;
      const pageId = 'Work/Ink/Sketch';
      const inkVersion = (await app.call('get_page_content', { pageId })).ink.version;
      await app.call('save_transcript', { pageId, inkVersion, text: 'scribble' });
      await app.call('configure_mirror', { notebookIds: ['Work'] });

      await using other = await fixture.start();
      const { documents, mirrorRoot } = fixture.store.store;
      await documents.set(`${mirrorRoot}/state/lease`, { owner: 'nobody', expiresAt: 'damaged' });
      await other.app.onenote.sync!.dropCopy();
      assert.deepEqual([await storedRecords(fixture), await blobsIn(fixture, 'values')], [[], []]);
      assert.equal((await app.call('get_status')).mirror.coverage.pagesKnown, 0);

      assert.equal((await fill(app)).pagesUpdated, 5);
      assert.deepEqual((await search(other, 'scribble')).titles, ['Sketch']);
    });
  });
}

const damages = {
  missing: (path: string) => rm(path),
  overwritten: (path: string) => writeFile(path, 'This is not a database.'.repeat(100)),
  'damaged inside': async (path: string) => writeFile(path, (await readFile(path)).fill(0xff, 8192)),
};

for (const [damage, inflict] of Object.entries(damages)) {
  void test(`a local index that is ${damage} is rebuilt with no Graph request`, async () => {
    await using fixture = await startFilled();
    await assertCurrent(fixture);
    await fixture.app[Symbol.asyncDispose]();
    const dataDir = fixture.store.env.ONENOTE_DATA_DIR!;
    const [index, ...leftovers] = (await readdir(dataDir)).filter((file) => file.startsWith('index'));
    assert.deepEqual(leftovers, []);
    await inflict(join(dataDir, index!));

    await using app = await fixture.start();
    const { requests } = await fixture.cost(() =>
      Promise.all([1, 2, 3].map(() => assertCurrent(fixture, app))),
    );
    assert.equal(requests, 0);
    assert.deepEqual(
      app.logs.filter(({ event }) => event === 'bug'),
      [],
    );
  });
}

void test('a power cut that undoes stored pages, but not their index, costs only those pages', async () => {
  await using fixture = await startFilled();
  using store = new DatabaseSync(join(fixture.store.env.ONENOTE_DATA_DIR!, 'store.sqlite'));
  fixture.account.editPage('Work/Meetings/Retro', { body: todoBody('secondword') });
  fixture.clock.advance({ minutes: 10 });
  fixture.app.storeSpy.before = (method, [, options]) => {
    if (method === 'transact' && options?.isReplaceable)
      store.exec('CREATE TEMP TABLE IF NOT EXISTS survivors AS SELECT * FROM documents');
  };
  await fill(fixture.app);
  assert.deepEqual((await search(fixture.app, 'secondword')).titles, ['Retro']);
  await fixture.app[Symbol.asyncDispose]();
  store.exec('DELETE FROM documents; INSERT INTO documents SELECT * FROM survivors');

  fixture.account.editPage('Work/Meetings/Retro', { body: todoBody('thirdword') });
  fixture.clock.advance({ minutes: 10 });
  await using restarted = await fixture.start();
  assert.equal((await fill(restarted)).pagesUpdated, 1);
  assert.deepEqual((await search(restarted, '"secondword"')).titles, []);
  await assertCurrent(fixture, restarted);
});

void test('a new Cloud Run instance', needsFirestore, async (t) => {
  await using fixture = await startFilled({
    open: () => temporaryFirestore({ bucket: true }),
    account: sections(10, 15),
  });
  const blobs = fixture.store.store.blobs!;
  const records = (await storedRecords(fixture)).length;
  assert.ok(records > 300);

  /** Searches on a new instance, which then syncs. */
  async function firstSearch() {
    fixture.clock.advance({ minutes: 1 });
    await using app = await fixture.start();
    const { result, requests } = await fixture.cost(() => search(app, 'afterwards'));
    const { reads } = app.storeSpy;
    assert.deepEqual(
      [result.titles, result.source, result.coverage.pagesIndexed],
      [['P3x3'], 'onenote', 150],
    );
    assert.equal(requests, 1, 'only the tree');
    await app.sync();
    return reads;
  }

  await t.test(
    'reads at most 100 documents for its first search, changes since the snapshot included',
    async () => {
      fixture.account.editPage('Big/S3/P3x3', { body: todoBody('afterwards') });
      fixture.clock.advance({ minutes: 1 });
      await search(fixture.app, 'afterwards');
      const reads = await firstSearch();
      t.diagnostic(`${reads} reads, of ${records} records`);
      assert.ok(reads <= 100, `${reads} reads`);
    },
  );

  for (const damage of ['missing', 'damaged']) {
    await t.test(`rebuilds a ${damage} snapshot from Firestore, and stores it for the next`, async () => {
      const [snapshot, ...others] = await blobsIn(fixture, 'snapshots');
      assert.deepEqual(others, []);
      await blobs.delete(snapshot!.name);
      if (damage === 'damaged') await blobs.put(snapshot!.name, Buffer.from('Not a snapshot.'));

      assert.ok((await firstSearch()) > records);
      assert.ok((await firstSearch()) <= 100);
    });
  }
});

void test(
  'an instance that has missed a record of content reads that page again',
  needsFirestore,
  async () => {
    await using fixture = await startFilled({ open: eachStore[1]!.open });
    await using other = await fixture.start();
    await assertCurrent(fixture);
    await search(other, 'kickoff');

    fixture.account.editPage('Work/Meetings/Kickoff', { body: todoBody('zebra') });
    fixture.clock.advance({ minutes: 1 });
    await fill(fixture.app);
    const { documents, mirrorRoot } = fixture.store.store;
    const { epoch } = (await documents.get(`${mirrorRoot}/state/head`))!;
    const missed = (await storedRecords(fixture)).find(({ fields }) =>
      String(fields.body).includes('zebra'),
    )!;
    await documents.delete(`${mirrorRoot}/epochs/${epoch as string}/records/${missed.id}`);

    const { titles, source } = await search(other, 'zebra');
    assert.deepEqual([titles, source], [['Kickoff'], 'onenote']);
  },
);
