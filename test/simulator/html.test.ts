import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Refusal } from '../../src/simulator/exchange.ts';
import { normalisePage } from '../../src/simulator/onenote/html/normalise.ts';
import { titleOf, withoutIds } from '../../src/simulator/onenote/html/page-html.ts';
import { patchPage } from '../../src/simulator/onenote/html/patch.ts';

/** What the first outline holds, without ids, margins and line breaks. */
function outline(page: string) {
  const bare = withoutIds(page).replace(/\r\n\t*|;?margin-top:5.5pt;margin-bottom:5.5pt/g, '');
  return /<div[^>]*>(.*)<\/div>/s.exec(bare.replaceAll(' style=""', ''))?.[1];
}

function refusal(work: () => unknown) {
  try {
    work();
    return 'ok';
  } catch (error) {
    assert.ok(error instanceof Refusal);
    return JSON.parse(String(error.reply.body)).error.code;
  }
}

const readsBack = {
  '<p id="a">x <b>y <i>z</i></b>':
    '<p>x <span style="font-weight:bold">y </span><span style="font-weight:bold;font-style:italic">z</span></p>',
  '<p> a \n  b<br> c </p>': '<p>a b<br />c</p>',
  '<p>a</p><p>&nbsp;</p><p data-id="gap"><br></p><p data-id="b">b</p>': '<p>a</p><br /><p data-id="b">b</p>',
  '<div data-id="gap"><br></div><div data-id="b">b</div>': '<br /><div data-id="b"><p>b</p></div>',
  '<blockquote style="margin-left:40px"><p><code>q</code></p></blockquote>': '<p>q</p>',
  '<pre>a\n\n  b</pre>': '<p style="font-family:Consolas">a</p><br /><p style="font-family:Consolas">  b</p>',
  '<script>x</script><form>y</form><math><mi>z</mi></math><img src="https://example.org/a.png" />w':
    '<p>w</p>',
  '<p data-tag="definition,to-do:completed">a</p>': '<p data-tag="remember-for-later, to-do:completed">a</p>',
  '<ul data-tag="idea"><li data-tag="to-do">a</li></ul>': '<ul><li><span data-tag="idea">a</span></li></ul>',
  '<ul><li data-tag="to-do">a</li></ul>': '<ul><li>a</li></ul>',
  '<li data-tag="to-do">a</li> <li>b</li>': '<ul><li><span data-tag="to-do">a</span></li><li>b</li></ul>',
  '<ol start="3"><li value="3">a</li></ol>': '<ol><li value="3">a</li></ol>',
  '<ol><li>a<ul><li>b</li></ul></li></ol>': '<ol><li><p>a</p><ul><li>b</li></ul></li></ol>',
  '<table><thead><tr><th colspan="2">a</th><td></td></tr></thead></table>':
    '<table style="border:0px"><tr><td style="border:0px">a</td><td style="border:0px"><br /></td></tr></table>',
  '<div style="position:absolute;top:900px"><p>a</p></div>': '<p>a</p>',
};
for (const [input, output] of Object.entries(readsBack)) {
  test(`${JSON.stringify(input)} reads back in Graph's form`, () => {
    assert.equal(outline(normalisePage(input)), output);
  });
}

test('an unescaped & or < loses the title, and a custom tag is refused', () => {
  const titles = ['A &amp; B', 'A & B', 'A < B'].map((title) =>
    titleOf(normalisePage(`<title>${title}</title>`)),
  );
  assert.deepEqual(titles, ['A & B', '', '']);
  assert.equal(
    refusal(() => normalisePage('<p data-tag="mine">a</p>')),
    '20139',
  );
});

const picture = 'src="data:image/png;base64,AA=="';
const page = normalisePage(`<body data-absolute-enabled="true">
  <div data-id="outline" style="position:absolute;top:500px">
    <p data-id="p">a</p><div data-id="div"><p>b</p></div><ul data-id="ul"><li data-id="li">c</li></ul>
    <table data-id="table"><tr><td>d</td></tr></table><img data-id="img" ${picture} />
  </div>
  <div style="position:absolute;top:100px"><p>Top</p></div>
  <img data-id="positioned" style="position:absolute" ${picture} />
</body>`);
const idOf = (dataId: string) => new RegExp(`id="([^"]+)"[^>]* data-id="${dataId}"`).exec(page)![1];

test('each target takes only the actions that Graph allows it', () => {
  const expected = {
    title: 'ok 20141 20141',
    '#title': '20149 20149 20149',
    body: '20141 ok 20135',
    p: '20134 20134 20134',
    '#outline': '20141 ok 20135',
    [idOf('outline')]: '20134 ok 20135',
    [idOf('div')]: '20134 ok ok',
    [idOf('ul')]: 'ok ok ok',
    '#p': '20141 20141 ok',
    [idOf('p')]: 'ok 20141 ok',
    [idOf('li')]: 'ok 20141 ok',
    [idOf('table')]: 'ok 20141 ok',
    '#img': 'ok 20141 ok',
    '#positioned': '20134 20134 20134',
    [/td:[^"]+/.exec(page)![0]]: '20134 20134 20134',
  };
  for (const [target, outcomes] of Object.entries(expected)) {
    const attempt = (action: string) =>
      refusal(() => patchPage(page, [{ target, action, content: '<p>x</p>' }]));
    assert.equal(['replace', 'append', 'insert'].map(attempt).join(' '), outcomes, target);
  }
  assert.equal(
    refusal(() => patchPage(page, [{ target: 'body', action: 'delete', content: 'x' }])),
    '20122',
  );
  assert.equal(
    refusal(() => patchPage(page, [])),
    '20125',
  );
});

test('commands apply in order, and body is the first outline in the source', () => {
  const patched = patchPage(page, [
    { target: 'body', action: 'append', content: '<p data-id="new">end' },
    { target: '#new', action: 'insert', position: 'before', content: '<p>last</p>' },
    { target: 'body', action: 'prepend', content: '<p>first</p>' },
    { target: '#ul', action: 'append', content: '<li data-tag="to-do">item</li>' },
    { target: idOf('p'), action: 'replace', content: '<p>&nbsp;</p>' },
  ]);
  assert.deepEqual(patched.match(/(?<=>)\w+(?=<)/g), ['first', 'b', 'c', 'item', 'd', 'last', 'end', 'Top']);
  assert.match(withoutIds(patched), /<li><span data-tag="to-do">item<\/span><\/li>\s*<\/ul>/);
});
