import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { dash, plain, SLIDE } from '../compose/pages.ts';
import { inkml } from '../ink/handwriting.ts';
import { startApp, type TestApp } from '../support/app.ts';
import { allReplies } from './support.ts';

const tops = Array.from({ length: 9 }, (_, at) => SLIDE.topOf(at));
const slide = (top: number) =>
  `<img style="position:absolute;left:48px;top:${top}px" width="960" height="540" src="name:slide" />`;
const account = {
  'Uni/Notes': [
    {
      title: 'Lecture',
      body: tops.map(slide).join(''),
      resources: { slide: { mimeType: 'image/png', bytes: await plain('teal') } },
      inkml: inkml(tops.slice(2).map((top) => dash(300, top + 200))),
    },
    { title: 'Quiz', body: '<p>Circle the right answer</p>', inkml: handwrite('this') },
    { title: 'Typed', body: '<p>No ink here</p>' },
    { title: '', body: '' },
  ],
};
const LECTURE = { pageId: 'Uni/Notes/Lecture' };

const picturesFetched = ({ microsoft }: TestApp) =>
  microsoft.requests.filter(({ path }) => path.includes('/resources/')).length;
const isTeal = async ({ bytes }) => (await sharp(bytes).stats()).channels[0]!.mean < 60;

test('a marked slide comes under its ink, for one request, once, whichever tool shows it', async () => {
  await using app = await startApp({ account });
  await app.sync();
  const first = await app.call('get_page_content', LECTURE);
  assert.equal(first.ink.tileCount, 7);
  assert.ok(await isTeal(first.pictures[0]));
  assert.equal(picturesFetched(app), first.pictures.length);
  assert.ok(first.pictures.length < 7);

  await allReplies(app, 'get_page_content', LECTURE);
  assert.equal(picturesFetched(app), 7);
  const views = await allReplies(app, 'view_page', LECTURE);
  assert.equal(picturesFetched(app), 9);
  assert.deepEqual(
    views.flatMap(({ tiles }) => tiles.map(({ index }) => index)),
    [1, 2, 3, 4, 5, 6, 7, 8, 9],
  );
  assert.equal(views[0].approximate, false);
});

test('without the mirror too, a picture is fetched once', async () => {
  await using app = await startApp({ account, env: { MIRROR_READ_ENABLED: 'false' } });
  const { pictures } = await app.call('get_page_content', LECTURE);
  await app.call('view_page', {
    ...LECTURE,
    region: { left: 300, top: tops[2]! + 100, width: 200, height: 200 },
  });
  assert.equal(picturesFetched(app), pictures.length);
});

test('a picture that OneNote does not give is a frame, and the next read tries again', async () => {
  await using app = await startApp({ account });
  app.microsoft.faults.fail('/resources/', { status: 404, times: 1 });
  const first = await app.call('get_page_content', LECTURE);
  assert.match(first.note, /labelled frame/);
  assert.equal((await Promise.all(first.pictures.map(isTeal))).filter((shown) => !shown).length, 1);
  assert.doesNotMatch((await app.call('get_page_content', LECTURE)).note, /labelled frame/);
});

test('a picture that never comes does not cost the ink', async () => {
  await using app = await startApp({ account });
  await app.sync();
  const hung = app.microsoft.faults.hang('/resources/', { times: Infinity });
  const reply = app.call('view_page', {
    ...LECTURE,
    region: { left: 300, top: tops[2]! + 100, width: 200, height: 200 },
  });
  await hung;
  app.clock.advance({ seconds: 36 });
  const { note, pictures } = await reply;
  assert.match(note, /labelled frame/);
  assert.equal(pictures.length, 1);
});

test('reading and viewing', async (context) => {
  await using app = await startApp({ account });

  await context.test('images: false gives text and transcript, and fetches nothing', async () => {
    const { ink } = await app.call('get_page_content', { ...LECTURE, images: false });
    await app.call('save_transcript', { ...LECTURE, inkVersion: ink.version, text: 'dashes' });
    const page = await app.call('get_page_content', { ...LECTURE, images: false });
    assert.deepEqual(
      [
        page.pictures,
        page.ink.tiles,
        page.ink.tileCount,
        page.ink.transcript.text,
        page.nextCursor,
        picturesFetched(app),
      ],
      [[], [], 7, 'dashes', null, 0],
    );
    assert.match(page.content, /resource:/);
  });

  await context.test('typed text under ink is said to be estimated', async () => {
    const { ink, note } = await app.call('get_page_content', { pageId: 'Uni/Notes/Quiz' });
    assert.ok(ink.tiles[0].width > 150);
    assert.match(note, /estimated/);
  });

  await context.test('a page without ink can be viewed, and a region of it enlarged', async () => {
    const whole = await app.call('view_page', { pageId: 'Uni/Notes/Typed' });
    assert.deepEqual(
      [whole.tileCount, whole.pictures.length, whole.approximate, whole.nextCursor],
      [1, 1, true, null],
    );
    const region = { left: 48.1, top: 115, width: 80.2, height: 25 };
    const { tiles, pictures } = await app.call('view_page', { pageId: 'Uni/Notes/Typed', region });
    assert.deepEqual(tiles, [{ index: 1, ...region }]);
    assert.ok((await sharp(pictures[0].bytes).metadata()).width > 1500);
  });

  await context.test(
    'an empty page or region says so, and a region without a size is refused by name',
    async () => {
      const { id } = (await app.call('list_pages', { sectionId: 'Uni/Notes' })).items.find(
        ({ title }) => !title,
      );
      assert.match((await app.call('view_page', { pageId: id })).note, /page is empty/);
      const region = { left: 5000, top: 0, width: 100, height: 100 };
      assert.match((await app.call('view_page', { ...LECTURE, region })).note, /Nothing lies in that region/);
      assert.match(
        await app.fails('view_page', { ...LECTURE, region: { ...region, width: 0 } }),
        /region\.width/,
      );
    },
  );
});
