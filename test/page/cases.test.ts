import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { digestPage } from '../../src/page/digest.ts';
import { renderPage } from '../../src/page/render.ts';

const folder = new URL('../fixtures/cases/', import.meta.url);

for (const file of readdirSync(folder)) {
  const { name, html, expect } = JSON.parse(readFileSync(new URL(file, folder), 'utf8'));

  test(`case: ${name}`, () => {
    const { content } = renderPage(html, 'markdown');
    for (const text of expect.contains) assert.ok(content.includes(text), `lacks ${text}`);
    for (const text of expect.notContains) assert.ok(!content.includes(text), `holds ${text}`);
    for (const pattern of expect.matches) assert.match(content, new RegExp(pattern, 'm'));
    let position = 0;
    for (const text of expect.order) {
      const found = content.indexOf(text, position);
      assert.notEqual(found, -1, `${text} is missing or out of order`);
      position = found + text.length;
    }

    const { title, text, pictureText, attachments } = digestPage(html);
    const searchable = [title, text, pictureText, ...attachments.map((each) => each.name)]
      .join('\n')
      .toLowerCase();
    for (const query of expect.search) assert.ok(searchable.includes(query), `cannot find ${query}`);

    for (const format of ['markdown', 'text', 'html'] as const) {
      assert.doesNotMatch(renderPage(html, format).content, /graph\.microsoft\.com|\uFFFC/);
    }
  });
}
