import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseLink } from '../../src/model/link.ts';
import { needsSamples, readSample } from '../support/samples.ts';
import * as fc from '../support/fast-check.ts';

const SECTION = '11111111-2222-4333-8444-55555555aaaa';
const PAGE = '66666666-7777-4888-8999-00000000bbbb';
const NOTEBOOK = 'https://contoso.sharepoint.com/sites/Team/SiteAssets/Team%20Notes';
const VIEWER = 'https://contoso.sharepoint.com/sites/Team/_layouts/15/Doc.aspx?sourcedoc={abc}&action=edit';

const encodeAll = (text: string) => encodeURIComponent(text).replaceAll('(', '%28').replaceAll(')', '%29');
const clientLink = (title: string, folder = NOTEBOOK) =>
  `onenote:${folder}/Meetings.one#${title}&section-id={${SECTION.toUpperCase()}}&page-id={${PAGE.toUpperCase()}}&end`;
const target = (title: string, groups = '') => `(${groups}Meetings.one|${SECTION}/${title}|${PAGE}/)`;
const webLink = (title: string) => `${NOTEBOOK}?wd=target${encodeAll(target(title))}`;

const kickoff = {
  notebookUrl: NOTEBOOK,
  root: null,
  notebookName: 'Team Notes',
  groupNames: [],
  sectionName: 'Meetings',
  sectionGuid: SECTION,
  pageTitle: 'Kick off',
  pageGuid: PAGE,
};
function shown(text: string) {
  const link = parseLink(text);
  assert.ok(link, text);
  const { folderNames: _, ...rest } = link;
  return rest;
}

test('a link means the same however it was pasted', () => {
  const [client, web] = [clientLink('Kick%20off'), webLink('Kick off')];
  const wrapped = [client, web].flatMap((link) => [
    link,
    `  <${link}>\n`,
    `"${link}".`,
    `[Kick off](${link})`,
    `[Kick off](<${link}>)`,
    decodeURIComponent(link),
    encodeURIComponent(link),
    encodeURI(link),
    link.replaceAll('&', '&amp;'),
    `https://eur01.safelinks.protection.outlook.com/?url=${encodeURIComponent(link)}&data=05`,
  ]);
  const others = [
    client.replace('onenote:', 'OneNote:'),
    client.replace('onenote:', ''),
    client.replace(/[{}]/g, ''),
    client.replace('&end', '&object-id={99999999-7777-4888-8999-000000000000}&1F'),
    `onenote:#${client.split('#')[1]}&base-path=${NOTEBOOK}/Meetings.one`,
    `${web}&wdorigin=NavigationUrl`,
    web.replace('/sites', '/:o:/r/sites'),
    `${web}\r\n${client}`,
    `${web} ${client}`,
    `<${client}>\n<${web}>`,
  ];
  for (const text of [...wrapped, ...others]) assert.deepEqual(shown(text), kickoff, text);
});

test('titles keep their punctuation, encoded or not', () => {
  for (const title of [
    'Q&A',
    'a|b',
    '1/2',
    'C# #3',
    'Plan (v2)',
    '100%',
    'a+b',
    'x=1&y=2',
    'the.one/two',
    '会議 😀',
  ]) {
    const escaped = title.replace(/[|/()]/g, '\\$&');
    const links = [
      clientLink(title),
      clientLink(encodeAll(title)),
      webLink(title),
      webLink(escaped),
      `${NOTEBOOK}?wd=target${target(escaped)}`,
    ];
    for (const link of links) assert.deepEqual(shown(link), { ...kickoff, pageTitle: title }, link);
  }
});

test('a notebook can be named C#', () => {
  const link = shown(clientLink('Kick%20off', NOTEBOOK.replace('Team%20Notes', 'C#')));
  assert.deepEqual([link.notebookName, link.sectionName, link.pageTitle], ['C#', 'Meetings', 'Kick off']);
  assert.equal(shown('onenote:https://d.docs.live.net/0123/Documents/C# notes').notebookName, 'C# notes');
});

test('links to a section and to a notebook', () => {
  const section = { ...kickoff, pageTitle: null, pageGuid: null };
  assert.deepEqual(shown(`${NOTEBOOK}?wd=target(Meetings.one|${SECTION}/)`), section);
  assert.deepEqual(shown(`onenote:${NOTEBOOK}/Meetings.one#section-id={${SECTION}}&end`), section);
  for (const link of [`${NOTEBOOK}?wd=target%28Meetings.one%2F%29`, `onenote:${NOTEBOOK}/Meetings.one`]) {
    assert.deepEqual(shown(link), { ...section, sectionGuid: null });
  }
  for (const link of [NOTEBOOK, `onenote:${decodeURI(NOTEBOOK)}/`, `${NOTEBOOK}/Open%20Notebook.onetoc2`]) {
    assert.deepEqual(shown(link), { ...section, sectionName: null, sectionGuid: null });
  }
});

test('a file path alone does not say which folder is the notebook, but the pair of links does', () => {
  const client = clientLink('Kick%20off', `${NOTEBOOK}/2026/Spring`);
  const web = `${VIEWER}&wd=target${encodeAll(target('Kick off', '2026/Spring/'))}`;
  const groupNames = ['2026', 'Spring'];
  assert.deepEqual(parseLink(client), {
    ...kickoff,
    notebookUrl: `${NOTEBOOK}/2026/Spring`,
    notebookName: null,
    folderNames: ['Team Notes', ...groupNames],
  });
  assert.deepEqual(shown(web), { ...kickoff, notebookUrl: VIEWER, notebookName: null, groupNames });
  assert.deepEqual(shown(`${web}\n${client}`), { ...kickoff, groupNames });
});

test('two links to different pages are refused, not mixed', () => {
  const other = clientLink('Retro').replace(PAGE.toUpperCase(), SECTION);
  assert.throws(() => parseLink(`${webLink('Kick off')}\n${other}`), { code: 'ambiguous' });
});

test('only a personal address shows its root', () => {
  assert.equal(shown('https://1drv.ms/o/s!Ab').root, 'me');
  assert.equal(shown(clientLink('x', 'https://d.docs.live.net/0123/Documents/Home')).root, 'me');
  assert.equal(shown('https://contoso-my.sharepoint.com/personal/ada/Documents/Notes').root, null);
  assert.equal(shown('https://1drv.ms.example.com/o/s!Ab').root, null);
});

test('names, paths and ids are not links', () => {
  for (const text of [
    '',
    'Work/Meetings',
    'onenote:',
    'OneNote: tips and tricks',
    'https://',
    `1-${SECTION}`,
    'See https://a.test',
  ]) {
    assert.equal(parseLink(text), undefined, text);
  }
});

test('any title survives both forms', async () => {
  await fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: 'grapheme', minLength: 1 }), fc.string({ minLength: 1 })),
      (title) => {
        const expected = { ...kickoff, pageTitle: title };
        assert.deepEqual(shown(clientLink(encodeAll(title))), expected);
        assert.deepEqual(shown(webLink(title.replace(/[\\|/()]/g, '\\$&'))), expected);
      },
    ),
    { numRuns: 1000 },
  );
});

test('no mangled link throws', async () => {
  const pieces = [
    'onenote:',
    'https://',
    NOTEBOOK,
    '?wd=target(',
    '.one',
    '&page-id=',
    '&base-path=',
    PAGE,
    '%25',
    '%E0',
    '\ud800',
  ];
  const unit = fc.constantFrom(...pieces, ...'#|/\\()<>[]{}%& \n'.split(''));
  await fc.assert(
    fc.property(fc.constantFrom('onenote:', NOTEBOOK), fc.string({ unit, maxLength: 20 }), (start, rest) => {
      assert.ok([undefined, null, PAGE].includes(parseLink(start + rest)?.pageGuid));
    }),
    { numRuns: 3000 },
  );
});

test('links recorded from Graph agree with each other', needsSamples, () => {
  const sample = (name: string) => JSON.parse(readSample(`graph/onenote-${name}.json`).toString());
  for (const { title, parentSection, links } of [
    sample('page-personal-account'),
    ...sample('pages-work-account'),
  ]) {
    const [client, web] = [shown(links.oneNoteClientUrl.href), shown(links.oneNoteWebUrl.href)];
    for (const link of [client, web])
      assert.deepEqual([link.pageTitle, link.sectionName], [title, parentSection.displayName]);
    assert.ok(client.pageGuid && client.sectionGuid);
    assert.deepEqual(
      [web.pageGuid, web.sectionGuid, web.root],
      [client.pageGuid, client.sectionGuid, client.root],
    );
  }
  for (const { displayName, links } of [sample('notebook-created'), ...sample('notebooks-work-account')]) {
    assert.equal(shown(links.oneNoteClientUrl.href).notebookName, displayName);
  }
});
