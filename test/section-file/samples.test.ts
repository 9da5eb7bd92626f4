/** Every fact that `truth.json` records of 40 files which OneNote itself wrote. */
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { test } from 'node:test';
import { findAll, textContent } from 'domutils';
import { around } from '../../src/core/box.ts';
import { readInk } from '../../src/ink/strokes.ts';
import { digestPage } from '../../src/page/digest.ts';
import { parseHtml } from '../../src/page/html.ts';
import { renderPage } from '../../src/page/render.ts';
import { readPage } from '../../src/section-file/page/page.ts';
import { Property, Role } from '../../src/section-file/schema.ts';
import { openSection } from '../../src/section-file/section.ts';
import { openStore } from '../../src/section-file/store/open.ts';
import { Space } from '../../src/section-file/store/space.ts';
import { fromFileTime, fromTime32, latestTime } from '../../src/section-file/store/values.ts';
import { readTableOfContents } from '../../src/section-file/table-of-contents.ts';
import { needsSamples, readSample } from '../support/samples.ts';

const sample = (file) => readSample(`onenote-files/${file}`);
const pagesOf = (file) => [...openSection(sample(file)).pages()];
const withoutEvidence = (_, fact) => (fact?.confirmedBy ? fact.value : fact);
const files = needsSamples.skip ? [] : JSON.parse(sample('truth.json'), withoutEvidence).files;

const squeezed = (text) => text.replace(/\s+/g, ' ').trim();
const HISTORY = 0x347b;
const DUE = 0x346b;

/** A page's objects, for the facts that the parser has no reason to hand out. */
function objectsOf(file, { guid, n }) {
  const store = openStore(sample(file));
  const spaceIn = (context?) => {
    const revision = store.revision(store.source.ids.of(guid, n), context);
    return revision && new Space(store.source, revision);
  };
  const space = spaceIn();
  const below = (node) => [
    node,
    ...[Property.title, Property.content, Property.children].flatMap((key) =>
      space.children(node, key).flatMap(below),
    ),
  ];
  const manifest = space.root(Role.content);
  const histories = manifest.properties.ids(HISTORY).flatMap((context) => spaceIn(context) ?? []);
  const versions = histories.flatMap((history) => history.children(history.root(Role.content)));
  return { space, nodes: below(manifest), versions, spaceIn };
}

function oldVersion(file, page) {
  const { versions, spaceIn } = objectsOf(file, page.space);
  const space = spaceIn(versions[0].properties.ids(HISTORY)[0]);
  return { space, page: space.child(space.root(Role.content), Property.content) };
}

function checkPage(file, page, truth) {
  const { space, nodes, versions } = objectsOf(file, page.space);
  const document = parseHtml(page.content.html);
  const all = (name) => findAll((element) => element.name === name, document.children);
  const pictures = all('img').map(({ attribs }) => page.resources.find(({ id }) => attribs.src.includes(id)));
  const readings = pictures.flatMap(({ text }) => text ?? []);
  const ink = readInk(page.content.inkml ?? '');
  // A title's strokes come first.
  const freeStrokes = ink.strokes.slice(truth.strokesInText ?? 0);
  const equals = (actual) => (expected) => assert.deepEqual(actual(), expected);

  const checks = {
    title: (typed) => assert.equal(page.title, squeezed(typed || truth.cachedTitle || '')),
    cachedTitle: equals(() => space.root(Role.metadata).properties.text(Property.cachedTitle)),
    guid: equals(() => page.guid),
    spaceId: equals(() => `${page.space.guid},${page.space.n}`),
    level: equals(() => page.level + 1),
    created: equals(() => page.createdDateTime),
    revisionTime(time) {
      const revised = space.root(Role.revisionMetadata)?.properties.integer(Property.modified);
      assert.equal(latestTime(fromFileTime(revised)), time);
      assert.ok(page.lastModifiedDateTime >= (time ?? page.createdDateTime));
    },
    phrases(phrases) {
      const text = squeezed(digestPage(page.content.html).text);
      assert.deepEqual(
        phrases.filter((phrase) => !text.includes(squeezed(phrase))),
        [],
      );
    },
    tables: equals(() => all('table').length),
    listItems: equals(() => all('li').length),
    pictures: equals(() => pictures.length),
    picturesWithOcr: equals(() => readings.length),
    longestOcrStarts(start) {
      const [longest] = readings.toSorted((a, b) => b.length - a.length);
      assert.ok(squeezed(longest).startsWith(squeezed(start)));
      assert.ok(digestPage(page.content.html).pictureText.includes(squeezed(start)));
    },
    attachments: equals(() =>
      digestPage(page.content.html).attachments.map(({ id, name }) => {
        const { bytes } = page.resources.find((resource) => resource.id === id);
        return { name, size: bytes.length, sha256: hash('sha256', bytes) };
      }),
    ),
    firstLinks: (links) =>
      assert.deepEqual([...new Set(all('a').map((a) => a.attribs.href))].slice(0, links.length), links),
    tags(tags) {
      const stored = nodes
        .flatMap((node) => node.properties.sets(Property.tags))
        .map((tag) => {
          const definition = space.child({ properties: tag }, Property.tagDefinition)?.properties ?? tag;
          const label = definition.text(Property.tagLabel);
          const due = latestTime(fromTime32(tag.integer(DUE) ?? 0));
          const shape = definition.integer(Property.tagShape);
          return {
            ...(label && { label }),
            shape,
            status: tag.integer(Property.tagStatus),
            ...(due && { due }),
          };
        });
      assert.deepEqual(stored, tags);
      const nameOf = ({ label = 'To Do', shape, status }) =>
        label.toLowerCase().replaceAll(' ', '-') + (shape === 3 && status === 1 ? ':completed' : '');
      const written = findAll((element) => 'data-tag' in element.attribs, document.children);
      // Two check boxes on one paragraph are written as one.
      const tagged = nodes.map((node) => node.properties.sets(Property.tags).length).filter(Boolean);
      const names = tags.map(nameOf);
      assert.deepEqual(
        written.map(({ attribs }) => attribs['data-tag']),
        tagged.map((count) => [...new Set(names.splice(0, count))].join()),
      );
    },
    strokesOutsideText: equals(() => freeStrokes.length),
    strokesInText: equals(() => ink.strokes.length - truth.strokesOutsideText),
    inkPoints: equals(
      () =>
        page.content.inkml
          .match(/[-\d ,]+(?=<\/inkml:trace>)/g)
          .slice(truth.strokesInText)
          .join()
          .split(',').length,
    ),
    inkBoundsPx(bounds) {
      const points = freeStrokes.flatMap(({ start, end }) => [...ink.points.subarray(start, end)]);
      const [xs, ys] = [0, 1].map((axis) => points.filter((_, at) => at % 2 === axis));
      const found = around(xs.map((x, at) => ({ left: x, right: x, top: ys[at], bottom: ys[at] })));
      for (const side in bounds)
        assert.ok(Math.abs(found[side] - bounds[side]) <= 1, `${side} ${found[side]}`);
    },
    recognisedWords(count) {
      const within = (node) => [node, ...space.children(node, Property.recognisedChildren).flatMap(within)];
      const wordsOf = (line) =>
        within(line)
          .filter((node) => node.type === 0x57)
          .map((word) => word.properties.text(Property.guesses).split('\0')[0]);
      const lines = space
        .children(space.child(nodes[1], Property.recognition), Property.recognisedChildren)
        .map(wordsOf);
      assert.equal(lines.flat().length, count);
      const written = lines.filter((words) => /[\p{L}\p{N}]/u.test(words.join('')));
      assert.deepEqual(page.recognisedWords.toSorted(), written.flat().map(String).toSorted());
    },
    firstRecognisedLines(lines) {
      const written = lines.filter((line) => /[\p{L}\p{N}]/u.test(line));
      assert.deepEqual(page.recognisedLines.slice(0, written.length), written);
    },
    recognisedPhrases: (phrases) =>
      assert.deepEqual(
        phrases.filter((phrase) => !page.recognisedWords.join(' ').includes(phrase)),
        [],
      ),
    versionTimes: equals(() =>
      versions.map(
        ({ properties }) =>
          latestTime(fromFileTime(properties.integer(Property.modified))) ??
          latestTime(fromTime32(properties.integer(Property.changed))),
      ),
    ),
    versionParagraphs(paragraphs) {
      const old = oldVersion(file, page);
      const { html } = readPage(old.space, old.page, null).content;
      const letters = (text) =>
        text
          .normalize('NFKC')
          .replace(/[^a-z]/gi, '')
          .split('')
          .sort()
          .join('');
      const found = findAll((element) => element.name === 'p', parseHtml(html).children).map(textContent);
      assert.deepEqual(found.map(letters), paragraphs.map(letters));
      assert.equal(digestPage(page.content.html).text, 'Version 2 of the page!');
    },
  };
  assert.equal(page.state, 'read');
  assert.deepEqual(page.warnings, []);
  for (const [fact, expected] of Object.entries(truth)) checks[fact](expected);
}

for (const truth of files.filter(({ packaging }) => packaging !== 'cabinet')) {
  test(`${truth.file} reads as recorded`, () => {
    const bytes = sample(truth.file);
    assert.equal(hash('sha256', bytes), truth.sha256);
    if (truth.refuse)
      return assert.throws(() => openSection(bytes), truth.refuse === 'password' ? /password/ : /2007/);

    const store = openStore(bytes);
    assert.equal(store.packaging, truth.packaging.replace('wrapped', 'package'));
    assert.equal(store.guid(), truth.fileGuid);
    if (truth.entries) return assert.deepEqual(readTableOfContents(bytes), truth.entries);

    const pages = pagesOf(truth.file);
    assert.equal(pages.length, truth.pageCount);
    for (const [order, page] of pages.entries()) {
      assert.equal(page.order, order);
      checkPage(truth.file, page, truth.pages[order]);
    }
  });
}

test('text of a superseded revision stays out', needsSamples, () => {
  assert.ok(sample('tika/testOneNote2.one').includes('totally killin it'));
  for (const page of pagesOf('tika/testOneNote2.one')) assert.doesNotMatch(page.content.html, /killin/);
});

test('a page reads the same in both packagings', needsSamples, () => {
  const [packaged] = pagesOf('onenote-rs/notebook-2020/New Section 1.one');
  const [stored] = pagesOf('onenote-rs/handwriting_recognition.one');
  assert.equal(
    renderPage(stored.content.html, 'markdown').content,
    renderPage(packaged.content.html, 'markdown').content,
  );
});

test('a printout that is named .pdf is known for the PNG that it is', needsSamples, () => {
  const [{ resources }] = pagesOf('joplin/Printout.one');
  assert.deepEqual(resources.map(({ mimeType, bytes }) => [mimeType, bytes.length]).sort(), [
    ['application/pdf', 10691],
    ['image/png', 14005],
  ]);
});

test('real equations become LaTeX', needsSamples, () => {
  const file = 'joplin/Page versions.one';
  const { space, page } = oldVersion(file, pagesOf(file)[0]);
  const { content } = renderPage(readPage(space, page, null).content.html, 'markdown');
  for (const latex of [
    String.raw`\oint_{\gamma} \frac{f \left(z\right)}{z - x} d z`,
    String.raw`e^{i \theta} = \cos \theta + i \sin \theta`,
    String.raw`\begin{vmatrix} a & b \\ c & d \end{vmatrix} = a d - b c`,
    String.raw`\underset{n \rightarrow \infty}{\lim} \sum_{k = 0}^{n} \frac{1}{k} = \infty`,
    String.raw`\text{Type equation here.}`,
  ])
    assert.ok(content.includes(latex), latex);
});
