import assert from 'node:assert/strict';
import { test } from 'node:test';
import { digestPage } from '../../src/page/digest.ts';
import { Type } from '../../src/section-file/schema.ts';
import { openSection } from '../../src/section-file/section.ts';
import { line, object, outline, page, section, text, u32 } from './revision-store.ts';
import { simulatedSection } from './simulated.ts';

const pagesOf = (bytes, isKnown?) => [...openSection(bytes).pages(isKnown)];
const typed = (title, body = title, more?) => page(title, [outline([body])], more);
const summary = (bytes) => pagesOf(bytes).map((each) => each.cause ?? digestPage(each.content.html).text);

test('pages come in order with their levels, and deleted ones stay out', () => {
  const bytes = section(
    [
      typed('One'),
      typed('Binned', 'x', { metadata: { deleted: true } }),
      typed('Two', 'y', { metadata: { pageLevel: 2 } }),
    ],
    [typed('Conflict')],
  );
  assert.deepEqual(
    pagesOf(bytes).map(({ title, order, level }) => [title, order, level]),
    [
      ['One', 0, 0],
      ['Two', 1, 1],
    ],
  );
});

test('the current revision is the last one labelled so, not the last in the list', () => {
  assert.deepEqual(summary(section([[typed('old'), typed('current'), { ...typed('pending'), role: 4 }]])), [
    'current',
  ]);
});

test('pages that share a GUID, or lack one, are still told apart', () => {
  const metadata = { pageGuid: Buffer.alloc(16, 1) };
  const pages = pagesOf(section([typed('a', 'a', { metadata }), typed('b', 'b', { metadata }), typed('c')]));
  assert.equal(pages[0].guid, '01010101-0101-0101-0101-010101010101');
  assert.equal(new Set(pages.map(({ guid }) => guid)).size, 3);
});

test('a page is as new as its newest paragraph', () => {
  const [read] = pagesOf(section([page('a', [outline([text('b', { changed: 86_400 })])], { changed: 60 })]));
  assert.equal(read.lastModifiedDateTime, '1980-01-02T00:00:00.000Z');
});

test('a known page is skipped without decoding its content', () => {
  const looping = line('again');
  looping.properties.children = [looping];
  const bytes = section([page('Known', [outline([looping])]), typed('New')]);
  assert.deepEqual(
    pagesOf(bytes, ({ order }) => order === 0).map(({ state }) => state),
    ['skipped', 'read'],
  );
  assert.equal(pagesOf(bytes)[0].state, 'failed');
});

test('a bad page fails alone, with its title and a cause', () => {
  const looping = line('again');
  looping.properties.children = [looping];
  const drawing = object(Type.inkContainer);
  drawing.properties.content = [drawing];
  let doubling = line('x');
  for (let level = 0; level < 40; level++) doubling = line('x', { children: [doubling, doubling] });

  const bytes = section([
    page('Loop', [outline([looping])]),
    page('Drawing', [drawing]),
    page('Doubling', [outline([doubling])]),
    { ...typed('Circle'), base: 'itself' },
    { ...typed('Orphan'), base: 999 },
    { 2: object(0x30, { cachedTitle: 'Hollow' }) },
    typed('Sound'),
  ]);
  assert.deepEqual(summary(bytes), [
    "The page's indents and tables are nested deeper than the limit of 60 levels.",
    'The file is damaged: a drawing holds itself.',
    'The page holds more than can be read.',
    'The file is damaged: a revision builds on itself.',
    'The file is damaged: a revision is missing.',
    'The file is damaged: a page has no content.',
    'Sound',
  ]);
  assert.equal(pagesOf(bytes)[0].title, 'Loop');
});

test('a file that cannot be read says why', () => {
  const sound = section([typed('a')]);
  const packaged = simulatedSection([{ title: 'a', body: '<p>b</p>' }]);
  const old = Buffer.from(sound);
  old.set(u32(0x1b), 76);
  const astray = Buffer.from(sound);
  astray.set(u32(2 ** 31), 172);

  for (const [bytes, code, what] of [
    [Buffer.alloc(0), 'unsupported', /empty/],
    [Buffer.from('<html>Sign in</html>'), 'unsupported', /not a OneNote section/],
    [Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'unsupported', /rights-protected/],
    [old, 'unsupported', /2007/],
    [sound.subarray(0, 500), 'unreadable', /cut short/],
    [sound.subarray(0, -1), 'unreadable', /cut short/],
    [packaged.subarray(0, 700), 'unreadable', /cut short/],
    [astray, 'unreadable', /points outside/],
  ])
    assert.throws(() => openSection(bytes), { code, what });
});

test('a locked page names the password', () => {
  assert.deepEqual(summary(section([{ ...typed('a'), isLocked: true }])), [
    'The section is protected by a password.',
  ]);
});

test("the simulator's packages read back", () => {
  const chart = {
    mimeType: 'image/png',
    bytes: Buffer.from('89504e470d0a1a0a', 'hex'),
    recognisedText: 'Q3 revenue',
  };
  const body = '<p data-tag="to-do">Call Dana</p><img src="name:chart" />';
  const opened = openSection(
    simulatedSection([
      { title: 'Plan', body, resources: { chart } },
      { title: 'Sub', level: 1 },
    ]),
  );
  const [plan, sub] = opened.pages();

  assert.equal(opened.packaging, 'package');
  assert.deepEqual([plan.title, sub.title, sub.level], ['Plan', 'Sub', 1]);
  const { todos, pictureText } = digestPage(plan.content.html);
  assert.deepEqual([todos[0].text, pictureText], ['Call Dana', 'Q3 revenue']);
  assert.deepEqual(
    plan.resources.map(({ bytes }) => bytes),
    [chart.bytes],
  );
});
