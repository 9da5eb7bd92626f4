import assert from 'node:assert/strict';
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { zipSync } from 'fflate';
import { readSectionBytes } from '../../src/local-files/read.ts';
import { scanFiles } from '../../src/local-files/scan.ts';
import { openSection } from '../../src/section-file/section.ts';
import { tableOfContents, u32 } from '../section-file/revision-store.ts';
import { needsSamples, readSample } from '../support/samples.ts';
import { cabinet } from './cabinet.ts';

const scratch = mkdtempSync(join(tmpdir(), 'local-files-'));
after(() => rmSync(scratch, { recursive: true }));

const DAY = 86_400;

/** Each file holds its own name, and is a day newer than the one before. */
const holdingNames = (...names) => Object.fromEntries(names.map((name) => [name, Buffer.from(name)]));

function disk(files, root = mkdtempSync(join(scratch, 'case-'))) {
  for (const [index, [name, bytes]] of Object.entries(files).entries()) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), bytes);
    utimesSync(join(root, name), index * DAY, index * DAY);
  }
  return root;
}

function pathsIn({ notebooks, groups, sections }) {
  const byKey = new Map([...notebooks, ...groups].map((each) => [each.key, each]));
  const pathOf = ({ name, notebookKey, parentGroupKey }) =>
    notebookKey ? `${pathOf(byKey.get(parentGroupKey ?? notebookKey))}/${name}` : name;
  return sections.map(pathOf);
}

const textOf = async ({ locator }) => Buffer.from(await readSectionBytes(locator)).toString();
const contentsOf = ({ sections }) => Promise.all(sections.map(textOf));
const keysOf = ({ sections }) => sections.map(({ key }) => key);
const problemsOf = ({ problems }) =>
  problems.map(({ path, cause }) => `${basename(path)}: ${cause.split('. ')[0]}`);

const notebook = {
  ...holdingNames(
    'Zoë.one',
    'Alpha.one',
    'Week 10.one',
    'Week 9.one',
    'Old/2025/Plans.one',
    'OneNote_RecycleBin/Gone.one',
    '._Alpha.one',
    'a.txt',
  ),
  'Notizbuch öffnen.onetoc2': tableOfContents([
    ['Zoë.one', 9],
    ['Alpha.one', 2],
    ['Missing.one', 0],
    ['Zoë.one', 1],
  ]),
};
const notebookPaths = ['Work/Zoë', 'Work/Alpha', 'Work/Week 9', 'Work/Week 10', 'Work/Old/2025/Plans'];
const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, bytes]) => [folder + name, bytes]));

test('a notebook is the same as a folder, a zip and a package', async () => {
  const backslashed = Object.fromEntries(
    Object.entries(notebook).map(([name, bytes]) => [name.replaceAll('/', '\\'), bytes]),
  );
  const forms = [
    ['Work', within('Work/', notebook)],
    ['Work/Notizbuch öffnen.onetoc2', within('Work/', notebook)],
    ['OneDrive_1.zip', { 'OneDrive_1.zip': zipSync(within('Work/', notebook)) }],
    ['Work.ZIP', { 'Work.ZIP': zipSync(notebook, { level: 0 }) }],
    ['Work.onepkg', { 'Work.onepkg': cabinet(backslashed) }],
  ];
  const keys = new Set();
  for (const [path, files] of forms) {
    const scan = await scanFiles([join(disk(files), path)]);
    assert.deepEqual([pathsIn(scan), scan.problems], [notebookPaths, []]);
    assert.deepEqual(
      await contentsOf(scan),
      notebookPaths.map((each) => `${each.slice(5)}.one`),
    );
    keys.add(keysOf(scan).join());
  }
  assert.equal(keys.size, 1);
});

test('a folder of folders and archives is several notebooks, and nothing counts twice', async () => {
  const root = disk({
    ...holdingNames('Home/A.one', 'Deep/Home/B.one', 'Groups/G/C.one'),
    'Groups/.onetoc2': tableOfContents([]),
    'Home.zip': zipSync(holdingNames('A.one')),
    'Photos.zip': zipSync(holdingNames('a.jpg')),
    'Trip.onepkg': cabinet(holdingNames('D.one')),
  });
  symlinkSync(root, join(root, 'Home/Cycle'));
  symlinkSync(join(root, 'Home'), join(root, 'Alias'));
  symlinkSync('nowhere', join(root, 'Broken'));
  const scan = await scanFiles([root, join(root, 'Home'), join(root, 'Home/A.one')]);
  assert.deepEqual([pathsIn(scan), scan.problems], [['Home/B', 'Groups/G/C', 'Home (2)/A', 'Trip/D'], []]);
});

test('lone files are sections of a notebook named after their folder', async () => {
  const root = disk(holdingNames('Desk/A.one', 'Desk/B.one', 'Desk/C.one'));
  assert.deepEqual(pathsIn(await scanFiles([join(root, 'Desk/A.one'), join(root, 'Desk/C.one')])), [
    'Desk/A',
    'Desk/C',
  ]);
});

test('of a backup only the newest copy counts, in any locale, and keeps the key', async () => {
  for (const [older, newer] of [
    ['Notes.one (On 2026-01-31).one', 'Notes.one (On 2026-02-01).one'],
    ['Notes (On 31-01-2026).one', 'Notes (On 01-02-2026).one'],
    ['Notes (On 12-31-25).one', 'Notes (On 1-2-26 - 2).one'],
    ['Notes.one (Am 31.01.2026).one', 'Notes.one (Am 01.02.2026).one'],
    ['Notes (On 31-Jan-2026).one', 'Notes (On 01-Feb-2026).one'],
    ['Notes (2026. 1. 31.).one', 'Notes (2026. 2. 1.).one'],
    ['Notes.one（于 2026年1月31日）.one', 'Notes.one（于 2026年2月1日）.one'],
  ]) {
    const root = disk(holdingNames(`Work/${older}`));
    const before = await scanFiles([root]);
    const scan = await scanFiles([disk(holdingNames(`Work/${older}`, `Work/${newer}`), root)], before);
    assert.deepEqual(
      [pathsIn(scan), await contentsOf(scan), keysOf(scan)],
      [['Work/Notes'], [`Work/${newer}`], keysOf(before)],
    );
  }
});

test('backups that were copied together go by the dates in their names', async () => {
  const names = ['Work/A (On 02-03-2026).one', 'Work/A (On 28-02-2026).one'];
  const root = disk(holdingNames(...names));
  for (const [index, name] of names.entries()) utimesSync(join(root, name), index, index);
  assert.deepEqual(await contentsOf(await scanFiles([root])), [names[0]]);
});

test("brackets that a person typed stay in a section's name", async () => {
  const names = [
    'Call (On 2026-01-31)',
    'Call (2026-02-07)',
    'Call (2026-02-14)',
    'Release (v1.2.30)',
    'Trip (2025-2026)',
  ];
  const root = disk({
    ...holdingNames(...names.map((name) => `N/${name}.one`)),
    'N/N.onetoc2': tableOfContents([[`${names[0]}.one`, 0]]),
  });
  assert.deepEqual(
    pathsIn(await scanFiles([root])),
    names.map((name) => `N/${name}`),
  );
});

test("OneNote's own folder works as it is, whatever its backup folder is called", async () => {
  const root = disk(
    holdingNames(
      '16.0/cache/0001.bin',
      '16.0/Sicherung/Lose Notizen (Am 01.02.2026).one',
      '16.0/Sicherung/Arbeit/Gruppe/A.one (Am 01.02.2026).one',
      '16.0/Sicherung/Arbeit/OneNote_RecycleBin/OneNote_DeletedPages.one (Am 01.02.2026).one',
    ),
  );
  for (const path of ['16.0', '16.0/Sicherung'])
    assert.deepEqual(pathsIn(await scanFiles([join(root, path)])), [
      'Arbeit/Gruppe/A',
      'Sicherung/Lose Notizen',
    ]);
});

test('a rescan notices files that change, come and go', async () => {
  const root = disk(holdingNames('N/Same.one', 'N/Edited.one', 'N/Gone.one'));
  const before = await scanFiles([root]);
  writeFileSync(join(root, 'N/Edited.one'), 'N/EDITED.one');
  renameSync(join(root, 'N/Gone.one'), join(root, 'N/New.one'));
  const scan = await scanFiles([root], structuredClone(before));

  const versions = new Map(before.sections.map(({ key, version }) => [key, version]));
  assert.deepEqual(
    scan.sections.map(({ name, key, version }) => [name, versions.has(key), versions.get(key) === version]),
    [
      ['Edited', true, false],
      ['New', false, false],
      ['Same', true, true],
    ],
  );
  await assert.rejects(readSectionBytes(before.sections[1].locator), { code: 'not_found' });
});

test('a package is unpacked once for all its sections, and again when it is exported anew', async () => {
  const path = join(disk({ 'N.onepkg': cabinet(holdingNames('A.one', 'B.one')) }), 'N.onepkg');
  const before = await scanFiles([path]);
  assert.equal(await textOf(before.sections[0]), 'A.one');
  writeFileSync(path, cabinet({ 'B.one': Buffer.from('new') }));
  assert.equal(await textOf(before.sections[1]), 'B.one');

  const scan = await scanFiles([path], before);
  assert.deepEqual([await contentsOf(scan), keysOf(scan)], [['new'], keysOf(before).slice(1)]);
});

test('bad paths are named with their causes, and the rest is found', async () => {
  const bomb = Buffer.from(zipSync(holdingNames('A.one')));
  bomb.set(u32(2 ** 31), bomb.indexOf('PK\x01\x02') + 24);
  const root = disk({
    ...holdingNames('Good/A.one', 'Good/Bad.onetoc2', 'Empty/a.txt', 'a.docx', 'Cut.zip', 'Foreign.onepkg'),
    'Bomb.zip': bomb,
    'Bomb.onepkg': cabinet(holdingNames('A.one'), () => 2 ** 31),
  });
  const names = [
    'Missing',
    'Empty',
    'a.docx',
    'Cut.zip',
    'Foreign.onepkg',
    'Bomb.zip',
    'Bomb.onepkg',
    'Good',
  ];
  const scan = await scanFiles(names.map((name) => join(root, name)));
  assert.deepEqual(pathsIn(scan), ['Good/A']);
  assert.deepEqual(problemsOf(scan), [
    'Missing: There is no such file or folder',
    'Empty: It holds no OneNote section (.one file)',
    'a.docx: The file is not a .one, .onepkg or .zip file',
    'Cut.zip: The archive is damaged or cut short',
    'Foreign.onepkg: The file is not a OneNote package',
    'Bomb.zip: The archive, once unpacked, is larger than the limit of 250 MB',
    'Bomb.onepkg: The archive, once unpacked, is larger than the limit of 250 MB',
  ]);
});

test('a damaged entry of an archive fails alone', async () => {
  const files = { 'A.one': Buffer.from('sound'), 'B.one': Buffer.alloc(100_000) };
  const zip = Buffer.from(zipSync(files));
  // It claims less than it unpacks to.
  zip.set(u32(10), zip.lastIndexOf('PK\x01\x02') + 24);
  for (const archive of [{ 'N.zip': zip }, { 'N.onepkg': cabinet(files).subarray(0, 50_000) }]) {
    const { sections } = await scanFiles([disk(archive)]);
    assert.equal(await textOf(sections[0]), 'sound');
    await assert.rejects(readSectionBytes(sections[1].locator), { code: 'unreadable' });
  }
});

test('a name in an archive never leads to the disk', async () => {
  const root = disk({
    ...holdingNames('Secret.one'),
    'In/N.zip': zipSync({ '../Secret.one': Buffer.from('inside') }),
  });
  const scan = await scanFiles([join(root, 'In')]);
  assert.deepEqual([pathsIn(scan), await contentsOf(scan)], [['N/Secret'], ['inside']]);
  assert.equal(readFileSync(join(root, 'Secret.one'), 'utf8'), 'Secret.one');
});

test('a section beyond the limit is refused unread', async () => {
  const root = disk(holdingNames('N/Huge.one'));
  truncateSync(join(root, 'N/Huge.one'), 2 ** 30 + 1);
  await assert.rejects(contentsOf(await scanFiles([root])), /larger than the limit of 1024 MB/);
});

test('a package that Windows compressed with LZX', needsSamples, async () => {
  const { members, file } = JSON.parse(readSample('onenote-files/truth.json')).files.find(
    (each) => each.members,
  );
  const scan = await scanFiles([disk({ 'N.onepkg': readSample(`onenote-files/${file}`) })]);
  assert.deepEqual(
    Object.values(scan.cache.archives)
      .flat()
      .map(({ name, size }) => ({ name, size })),
    members.value,
  );
  const pages = openSection(await readSectionBytes(scan.sections[0].locator)).pages();
  assert.deepEqual(
    Array.from(pages, ({ state }) => state),
    ['read'],
  );
});
