import assert from 'node:assert/strict';
import { test } from 'node:test';
import { detachedInput, normalisePage } from '../../src/simulator/onenote/html/normalise.ts';
import { digestPage } from '../../src/page/digest.ts';
import { renderPage } from '../../src/page/render.ts';
import type { Body } from '../../src/page/write/body.ts';
import { prepareNewPage } from '../../src/page/write/create.ts';
import type { NewFile } from '../../src/page/write/media.ts';
import { comparePages } from '../../src/page/write/outcome.ts';
import { markdownOf, page, resourceUrl } from './pages.ts';

const file = (name: string, mimeType = 'application/pdf', size = 3) => ({
  name,
  mimeType,
  bytes: new Uint8Array(size),
});

async function create(title: string, body: Body, files?: NewFile[]) {
  const sent = await prepareNewPage(title, body, files);
  const parts = Object.fromEntries(
    sent.parts.map((part) => [part.name, { ...part, bytes: Buffer.from(part.bytes) }]),
  );
  const served = normalisePage(sent.html, { ...detachedInput(), parts });
  return { sent, served, markdown: markdownOf(served).replace(/resource:[^)]+/g, 'resource') };
}

test('a title stays text, and a first heading that repeats it is dropped', async () => {
  const title = 'R&D <b> "plans"';
  const { served, markdown } = await create(title, {
    markdown: '# r&d <b> "Plans"\n\nText\n\n# R&D <b> "plans"',
  });
  assert.equal(renderPage(served, 'text').title, title);
  assert.equal(markdown, 'Text\n\n# R&D \\<b> "plans"');
});

test('a checklist becomes to-dos without bullets', async () => {
  const { sent } = await create('T', { markdown: '- [ ] a\n- [X] b' });
  assert.match(
    sent.html,
    /<body><p [^>]*data-tag="to-do">a<\/p><p [^>]*data-tag="to-do:completed">b<\/p><\/body>/,
  );
});

test('a check box can start a heading or a cell', async () => {
  const markdown = '## [ ] a\n\n| [x] b | \\[ ] c |\n| --- | --- |';
  const { sent, markdown: read } = await create('T', { markdown });
  assert.deepEqual([sent.html.match(/to-do[^"]*/g), read], [['to-do', 'to-do:completed'], markdown]);
});

test('a line that looks like the definition of a link is not swallowed', async () => {
  const { served } = await create('T', { markdown: 'Fact[^1]\n\n[^1]: Source\n\n[Later]: call' });
  assert.equal(renderPage(served, 'text').content, 'Fact[^1]\n[^1]: Source\n[Later]: call');
});

test('what OneNote cannot hold is simplified, and keeps its words', async () => {
  const { markdown } = await create('T', {
    markdown: '- a\n\n- b\n\n> c\n>> [d](https://example.org/ "Tip")',
  });
  assert.equal(markdown, '- a\n- b\n\n> c\n>\n> [d](https://example.org/)');
});

test('a list that starts at 3 says so in both ways', async () => {
  assert.match((await create('T', { markdown: '3. c\n4. d' })).sent.html, /<ol start="3"><li value="3">c/);
});

test('HTML, script links and control characters in Markdown are not obeyed', async () => {
  const { sent, served } = await create('T', {
    markdown: '<script>x</script> the <u> tag\u0007 [a](javascript:x)',
  });
  assert.doesNotMatch(sent.html, /<script|<u>|href/);
  assert.equal(renderPage(served, 'text').content, '<script>x</script> the <u> tag [a](javascript:x)');
});

test('Markdown saved on Windows gives the same page', async () => {
  const markdown = '# Head\n\n- [ ] a\n  - b\n\n```\nc\n d\n```';
  assert.equal(
    (await create('T', { markdown: `\uFEFF${markdown.replaceAll('\n', '\r\n')}\r\n` })).markdown,
    markdown,
  );
});

test('a fragment is cleaned, and keeps what OneNote can show', async () => {
  const { sent, markdown } = await create('T', {
    htmlFragment:
      '<title>X</title>Loose <b onclick="x()">text</b><script>x()</script><div style="position:absolute;left:9px">boxed</div>' +
      '<a href="javascript:x()">link</a><ul><li><input type="checkbox" checked> done</li></ul>' +
      '<blockquote>said</blockquote><iframe src="https://example.org/v" /><p data-tag="idea">end',
  });
  assert.doesNotMatch(sent.html, /x\(\)|position/);
  assert.equal(
    markdown,
    'Loose **text**\n\nboxed\n\nlink\n\n- [x] done\n\n> said\n\nhttps://example.org/v\n\nend [tag: idea]',
  );
});

test('files go where the body names them, and the others at the end', async () => {
  const { sent, served, markdown } = await create(
    'T',
    {
      markdown:
        '![Plan](name:floor%20plan.png)\n\n[](name:a.pdf)\n\n![Dot](data:image/png;base64,AAAA)\n\nEnd',
    },
    [file('a.pdf'), file('floor plan.png', 'image/png'), file('"b" & c.pdf')],
  );
  assert.deepEqual(
    sent.parts.map((part) => part.name),
    ['file1', 'file2', 'file3'],
  );
  assert.equal(
    markdown,
    '![Plan](resource)\n\n[attachment: a.pdf](resource)\n\n![Dot](resource)\n\nEnd\n\n[attachment: "b" & c.pdf](resource)',
  );
  assert.ok(!comparePages(sent.html, served));
});

const refusals: Record<string, [Body, NewFile[], RegExp]> = {
  'no body': [{}, [], /Neither/],
  'two bodies': [{ markdown: '', htmlFragment: '' }, [], /Both/],
  'a long body': [{ markdown: 'é'.repeat(2_100_000) }, [], /4 MB/],
  'a large file': [{ markdown: 'a' }, [file('a', 'text/plain', 4 * 1024 * 1024 - 300)], /4 MB/],
  'six files': [
    { markdown: '' },
    ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => file(name)),
    /at most 5 files/,
  ],
  'twin files': [{ markdown: '' }, [file('a'), file('a')], /same name/],
  '31 pictures': [{ markdown: '![](https://example.org/a.png)'.repeat(31) }, [], /at most 30 pictures/],
  'a picture that was not sent': [{ markdown: '![](photo.png)' }, [], /not sent/],
  'a cell that Markdown would drop': [{ markdown: '| a |\n| - |\n| b | c |' }, [], /line 3/],
  'deep quotations': [{ markdown: `${'>'.repeat(300)} a` }, [], /200 levels/],
  'a deep fragment': [{ htmlFragment: '<div>'.repeat(300) }, [], /200 levels/],
};

for (const [name, [body, files, message]] of Object.entries(refusals)) {
  test(`refused: ${name}`, () => assert.rejects(prepareNewPage('T', body, files), { message }));
}

test('a copy is the same whatever its ids, but not with other text, ticks or pictures', () => {
  const content = `<p data-tag="to-do">a</p><img src="${resourceUrl('one')}" />`;
  assert.ok(!comparePages(page(content), page(content.replace('/one/', '/two/'))));
  for (const other of [
    content.replace('>a<', '>b<'),
    content.replace('to-do', 'to-do:completed'),
    content.replace(/<img.*/, ''),
  ]) {
    assert.ok(comparePages(page(content), page(other)));
  }
});

test('lettered and Roman lists are written as lists, and read back the same', async () => {
  const lists = [
    '1. Frame\n   a. [ ] Look\n      i. Welds\n      ii. Forks\n          - Left\n   b. Check\n2. Chain\n   A. Oil',
    'I. One\nII. Two\n\nAside\n\nIII. Three',
    '> a. One\n> b. Two',
    Array.from('abcdefghij', (letter) => `${letter}. Item`).join('\n'),
  ];
  for (const markdown of lists) {
    const created = await create('Lists', { markdown });
    assert.equal(created.markdown, markdown);
    assert.doesNotMatch(digestPage(created.served).text, /\./);
  }
});

test('initials, abbreviations and code are not taken for lettered lists', async () => {
  for (const text of [
    'A. Smith',
    'J. Smith\nK. Jones',
    'p. 12',
    'c. 1900',
    '```\na. one\nb. two\n```',
    'a\\. one',
  ]) {
    const { served } = await create('Text', { markdown: text });
    assert.equal(digestPage(served).text, text.replace(/\n?```\n?|\\/g, ''));
  }
});
