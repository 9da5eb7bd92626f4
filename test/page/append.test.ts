import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Box } from '../../src/core/box.ts';
import { prepareAppend } from '../../src/page/write/append.ts';
import { markdownOf, outline, outcomeOf, page, pageOfOutlines, patched, resourceUrl } from './pages.ts';

async function append(html: string, ink: Box[] = [], markdown = 'New') {
  const plan = (await prepareAppend({ markdown }))(html, ink);
  const padding = plan.commands[0]!.content.match(/<br \/>/g)?.length ?? 0;
  return { ...plan, padding, html: patched(html, plan) };
}

const stroke = (top: number, bottom: number, left = 60) => ({ left, top, right: left + 100, bottom });

test('text goes to the main outline, not the first in the source or a side note', async () => {
  const { html, placement } = await append(
    pageOfOutlines(outline(700, 900, 150, '<p>Side</p>'), outline(48, 120, 600, '<p>The main text</p>')),
  );
  assert.equal(markdownOf(html), 'The main text\n\nNew\n\nSide');
  assert.equal(placement, 'Added at the end of the page\'s main text, after "The main text".');
});

test('the main text goes on in an outline below it', async () => {
  const { html } = await append(
    pageOfOutlines(
      outline(48, 520, 624, '<p>Footer</p>'),
      outline(420, 200, 320, '<p>The longest text is on the right</p>'),
      outline(48, 200, 300, '<p>Left</p>'),
    ),
  );
  assert.match(markdownOf(html), /Footer\n\nNew$/);
});

test('an empty page, an empty outline and a page with only a picture take text', async () => {
  const picture = `<img src="${resourceUrl('r')}" height="300" style="position:absolute;left:48px;top:115px" />`;
  for (const html of [pageOfOutlines(), page('<br />'), pageOfOutlines(picture)]) {
    const plan = await append(html);
    assert.match(markdownOf(plan.html), /New$/);
    assert.equal(plan.padding > 16, html.includes('<img'));
  }
});

test('text goes below handwriting in its way, and a second append is not padded again', async () => {
  const ink = [stroke(150, 260), stroke(280, 400)];
  for (const start of [page('<p>Typed</p>'), pageOfOutlines()]) {
    const first = await append(start, ink);
    const textTop = 120 + (first.padding + (start.includes('Typed') ? 1 : 0)) * 18;
    assert.ok(textTop > 400 && textTop < 460, `starts at ${textTop}`);
    assert.match(first.placement, /below the handwriting/);
    assert.equal((await append(first.html, ink)).padding, 0);
  }
});

test('handwriting above, beside or far below is not in the way, unless the new text reaches it', async () => {
  const html = page('<p>Typed</p>'.repeat(5));
  assert.equal((await append(html, [stroke(60, 150), stroke(200, 400, 800), stroke(900, 950)])).padding, 0);
  assert.ok((await append(html, [stroke(900, 950)], 'Line\n\n'.repeat(40))).padding > 40);
});

test('a picture from the web becomes a link, with a note', async () => {
  const { html, notes } = await append(page(''), [], '![Map](https://example.org/map.png)');
  assert.equal(markdownOf(html), '[Map](https://example.org/map.png)');
  assert.match(notes.join(), /as a link/);
});

test('a body that shows nothing is refused', async () => {
  await assert.rejects(prepareAppend({ markdown: ' \n' }), { code: 'bad_input' });
  await assert.rejects(prepareAppend({ htmlFragment: '<script>x()</script>' }), { code: 'bad_input' });
});

test('an unconfirmed append is judged by count, since the same text may have been there', async () => {
  const before = page('<p>New</p>');
  const plan = await append(before);
  assert.equal(outcomeOf(before, plan, before), 'absent');
  assert.equal(outcomeOf(before, plan, plan.html), 'landed');
  assert.equal(outcomeOf(before, plan, page('<p>New</p><p>Typed meanwhile</p><p>New</p>')), 'landed');
  assert.equal(outcomeOf(before, plan, page('<p>New</p><p>New, and edited meanwhile</p>')), 'unknown');
});
