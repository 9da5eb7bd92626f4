import assert from 'node:assert/strict';
import { mkdtempDisposable, readdir, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { MB } from '../../src/core/limits.ts';
import { sampleAccount } from '../../src/demo/sample.ts';
import { graphPageId } from '../../src/graph/drive/page-ids.ts';
import { summarizeInk } from '../../src/ink/summary.ts';
import { renderPage } from '../../src/page/render.ts';
import { openSection } from '../../src/section-file/section.ts';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { Account } from '../../src/simulator/onenote/account.ts';
import { writeNotebooks } from '../../src/simulator/section-file/folder.ts';
import { sectionFile } from '../../src/simulator/section-file/section-file.ts';
import { TestClock } from '../support/clock.ts';

const accountOf = (literal, kind = 'work') =>
  new Account(literal, { origin: 'https://graph.example', kind, clock: new TestClock(), sites: [] });
const pagesOf = (section, options?) => [...openSection(sectionFile(section, options)).pages()];
const markdownOf = (html) => renderPage(html, 'markdown').content.replace(/resource:[^)\s]+/g, 'resource:');

for (const kind of ['work', 'personal']) {
  test(`a ${kind} section's file agrees with the API on GUIDs, ids, titles, levels and times`, () => {
    const literals = ['Café', { title: 'Detail', level: 1, created: '2020-02-03T04:05:06Z' }, 'Last'];
    const section = accountOf({ 'Work/Meetings': literals }, kind).section('Work/Meetings');
    assert.equal(openSection(sectionFile(section)).guid, section.linkGuid);
    assert.deepEqual(
      pagesOf(section).map((page) => [
        graphPageId(page.space, section.id),
        page.guid,
        page.title,
        page.level,
        Date.parse(page.createdDateTime),
        Date.parse(page.lastModifiedDateTime),
      ]),
      section.pages.map((page) => [
        page.id,
        page.linkGuid,
        page.title,
        page.level,
        page.created,
        page.modified,
      ]),
    );
    const holds = pagesOf(section, { idRule: ({ title }) => title !== 'Detail' }).map(
      ({ space }, at) => graphPageId(space, section.id) === section.pages[at].id,
    );
    assert.deepEqual(holds, [true, false, true]);
  });
}

test('a page gives the same Markdown from its file as from the API', () => {
  const body = `<h1>Plan</h1><p>Be <b>bold</b>, <i>slanted</i> or <s>gone</s>,<br>x<sup>2</sup> <a href="https://example.org/a?b=1&amp;c">a <b>link</b></a> 😀</p>
    <p data-tag="to-do">Open</p><p data-tag="to-do:completed, important">Done</p>
    <ul><li>One<ol><li>First</li><li>Second</li></ol></li><li data-tag="to-do">Two</li></ul>
    <table border="1"><tr><td>A</td><td>B</td></tr><tr><td></td><td><b>D</b></td></tr></table>
    <div style="position:absolute;left:700px;top:400px"><p>Aside</p></div>`;
  const page = accountOf({ 'Work/Meetings': [{ title: 'Plan', body }] }).pages()[0];
  assert.equal(markdownOf(pagesOf(page.parent)[0].content.html), markdownOf(page.html()));
});

test("every page of the demo's account can be read from its file", () => {
  for (const section of accountOf(sampleAccount()).sections()) {
    assert.deepEqual(
      pagesOf(section).map(({ state, title, warnings }) => [state, title, warnings]),
      section.pages.map(({ title }) => ['read', title, []]),
    );
  }
});

test("a file holds pictures with their text, attachments, and ink with OneNote's reading", () => {
  const chart = { mimeType: 'image/gif', bytes: Buffer.from('GIF89a chart'), recognisedText: 'Q3 revenue' };
  const plan = { mimeType: 'text/plain', bytes: Buffer.alloc(40_000, 'plan ') };
  const literal = {
    title: 'Visit',
    body: '<img src="name:chart"><object data="name:plan" data-attachment="plan.txt"></object>',
    resources: { chart, plan },
    inkml: handwrite('check the bolts'),
    recognisedWords: 'check the\nbolts',
  };
  const [page] = pagesOf(accountOf({ 'Work/Site': [literal] }).section('Work/Site'));
  assert.deepEqual(
    page.resources.map(({ name, bytes, text }) => [name, Buffer.from(bytes), text]),
    [
      [null, chart.bytes, 'Q3 revenue'],
      ['plan.txt', plan.bytes, null],
    ],
  );
  assert.deepEqual(page.recognisedLines, ['check the', 'bolts']);
  const [read, written] = [page.content.inkml, literal.inkml].map((inkml) => summarizeInk(inkml));
  assert.deepEqual([read.strokes, read.version], [written.strokes, written.version]);
});

test("only an edited page's revision changes, and a locked section cannot be opened", () => {
  const account = accountOf({ 'Work/Meetings': ['Kickoff', 'Retro'] });
  const section = account.section('Work/Meetings');
  const before = pagesOf(section);
  account.editPage('Work/Meetings/Retro', { append: '<p>More</p>' });
  assert.deepEqual(
    pagesOf(section).map(({ revisionId }, at) => revisionId === before[at].revisionId),
    [true, false],
  );

  account.encryptSection(section);
  assert.throws(() => pagesOf(section), { code: 'forbidden' });
});

test('notebooks are written as folders, padded with distinct pictures', async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'notebooks-'));
  await writeNotebooks(
    folder.path,
    { 'Work/Projects/Launch': ['Plan', 'Budget'] },
    { padding: () => 2.5 * MB },
  );
  assert.deepEqual(await readdir(join(folder.path, 'Work/Projects')), ['Launch.one']);
  const bytes = await readFile(join(folder.path, 'Work/Projects/Launch.one'));
  const pictures = [...openSection(bytes).pages()].flatMap(({ resources }) => resources);
  assert.equal((bytes.length / MB).toFixed(1), '2.5');
  assert.deepEqual(
    pictures.map(({ mimeType }) => mimeType),
    Array(3).fill('image/png'),
  );
  assert.equal(new Set(pictures.map(({ id }) => id)).size, 3);
});
