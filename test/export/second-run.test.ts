import assert from 'node:assert/strict';
import fs, { appendFileSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { ExportFolder } from '../../src/onenote/export/folder.ts';
import type { AccountLiteral } from '../../src/simulator/onenote/literal.ts';
import { page, todoBody, startFixture } from '../mirror/fixture.ts';
import { temporaryVault } from './support.ts';

const withFile = (title: string, text: string) => ({
  title,
  body: '<object data="name:file" data-attachment="file.txt" type="text/plain" />',
  resources: { file: { mimeType: 'text/plain', bytes: Buffer.from(text) } },
});

async function start(account: AccountLiteral) {
  const fixture = await startFixture({ account });
  const vault = temporaryVault();
  return {
    account: fixture.account,
    vault,
    async run() {
      fixture.clock.advance({ hours: 1 });
      const result = await vault.export(fixture.app);
      fixture.clock.advance({ hours: 1 });
      return result;
    },
    async [Symbol.asyncDispose]() {
      vault[Symbol.dispose]();
      await fixture[Symbol.asyncDispose]();
    },
  };
}

test('titles that repeat, if only by case or Unicode form, get numbers that stay theirs', async () => {
  const titles = ['Café', 'CAFÉ', 'Cafe\u0301', '', '', '_attachments'];
  await using it = await start({ 'N/S': titles.map((title, index) => page(title, `text${index}`)) });
  await it.run();
  const names = ['Café', 'CAFÉ (2)', 'Café (3)', 'Untitled', 'Untitled (2)', '_attachments'];
  for (const [index, name] of names.entries())
    assert.equal(it.vault.body(`N/S/${name}.md`), `- [ ] text${index}\n`);

  const { 'N/S/Café.md': _, ...others } = it.vault.identities();
  it.account.deletePage(it.vault.properties('N/S/Café.md').onenote_id);
  await it.run();
  assert.deepEqual(it.vault.identities(), others);
});

test('renamed, moved and deleted pages are followed, and a deleted one is kept in the trash', async () => {
  await using it = await start({
    'N/A': [page('Meeting', 'old'), page('Moves'), page('Stays'), withFile('Goes', 'precious')],
    'N/B': [{ title: 'Index', body: '<p><a href="onenote:A.one#Stays">see</a></p>' }],
  });
  const { vault, account } = it;
  await it.run();
  const before = vault.identities();
  account.renamePage('N/A/Meeting', 'Meeting in May');
  account.addPage('N/A', page('Meeting', 'new'));
  account.movePage('N/A/Moves', 'N/B');
  account.deletePage('N/A/Goes');

  const { report } = await it.run();

  assert.deepEqual(vault.files(), [
    'N/A/Meeting in May.md',
    'N/A/Meeting.md',
    'N/A/Stays.md',
    'N/B/Index.md',
    'N/B/Moves.md',
  ]);
  assert.deepEqual(
    [vault.body('N/A/Meeting in May.md'), vault.body('N/A/Meeting.md')],
    ['- [ ] old\n', '- [ ] new\n'],
  );
  assert.equal(vault.identities()['N/A/Stays.md'], before['N/A/Stays.md']);
  assert.equal(vault.read(vault.targets(`${report.trashed.folder}/N/A/Goes.md`)[0]!), 'precious');

  account.renameSection('N/B', 'C');
  await it.run();
  assert.deepEqual(readdirSync(vault.at('N')), ['A', 'C']);
  assert.deepEqual(vault.targets('N/C/Index.md'), ['N/A/Stays.md']);
});

test('what the user made or edited is never overwritten or removed', async () => {
  await using it = await start({
    'N/S': [page('Mine'), page('Edited'), page('Renamed'), withFile('Deleted', 'x'), page('Lost')],
  });
  const { vault, account } = it;
  mkdirSync(vault.at('N/S'), { recursive: true });
  writeFileSync(vault.at('N/S/mine.md'), 'my own');
  await it.run();
  assert.equal(vault.body('N/S/Mine (2).md'), '- [ ] mineword\n');

  const edited = ['N/S/mine.md', 'N/S/Edited.md', 'N/S/Renamed.md', 'N/S/Deleted.md'];
  for (const path of edited) appendFileSync(vault.at(path), 'my addition');
  const texts = edited.map(vault.read);
  rmSync(vault.at('N/S/Lost.md'));
  account.editPage('N/S/Edited', { body: todoBody('newer') });
  account.renamePage('N/S/Renamed', 'New name');
  account.deletePage('N/S/Deleted');

  const { printed } = await it.run();

  assert.deepEqual(edited.map(vault.read), texts);
  assert.equal(vault.targets('N/S/Deleted.md').length, 1);
  for (const name of ['Edited', 'Renamed', 'Deleted'])
    assert.match(printed, new RegExp(`- N/S/${name}\\.md: .*edited`));
  assert.match(printed, /2 pages written, 1 unchanged, 1 left as edited/);

  rmSync(vault.at('N/S/Edited.md'));
  await it.run();
  assert.equal(vault.body('N/S/Edited.md'), '- [ ] newer\n');
});

test('no symbolic link is followed', async () => {
  await using it = await start({ 'N/A': [page('One')], 'N/B': [page('Two'), withFile('Three', 'x')] });
  const { vault } = it;
  const outside = join(vault.home, 'outside');
  for (const folder of [outside, vault.at('N/B')]) mkdirSync(folder, { recursive: true });
  for (const path of ['N/A', 'N/B/_attachments']) symlinkSync(outside, vault.at(path));
  symlinkSync(join(outside, 'target.md'), vault.at('N/B/Two.md'));

  await it.run();

  assert.deepEqual(vault.notes(), ['N/A (2)/One.md', 'N/B/Three.md', 'N/B/Two (2).md']);
  assert.equal(vault.targets('N/B/Three.md').length, 1);
  rmSync(vault.at('.onenote-export'), { recursive: true });
  symlinkSync(outside, vault.at('.onenote-export'));
  await assert.rejects(it.run(), /not a plain folder/);
  assert.deepEqual(readdirSync(outside), []);
});

test('without its manifest an export recognises its notes, and makes no second set', async () => {
  await using it = await start({ 'N/S': [page('Same', 'a'), page('Same', 'b'), withFile('File', 'x')] });
  await it.run();
  const before = it.vault.identities();
  rmSync(it.vault.at('.onenote-export'), { recursive: true });
  await it.run();
  assert.deepEqual(it.vault.identities(), before);
});

test('a run that dies just before or after it replaces a file is mended by the next', async (t) => {
  await using it = await start({ 'N/S': [page('One'), page('Two')] });
  await it.run();
  for (const [round, isAfter] of [false, true].entries()) {
    it.account.editPage('N/S/One', { body: todoBody(`first${round}`) });
    const { renameSync } = fs;
    const dying = t.mock.method(fs, 'renameSync', (from: string, to: string) => {
      if (isAfter) renameSync(from, to);
      throw new Error('killed');
    });
    syncBuiltinESMExports();
    await assert.rejects(it.run(), /killed/);
    dying.mock.restore();
    syncBuiltinESMExports();
    it.account.editPage('N/S/One', { body: todoBody(`second${round}`) });

    assert.match((await it.run()).printed, /Done: 1 page written, 1 unchanged/);
    assert.equal(it.vault.body('N/S/One.md'), `- [ ] second${round}\n`);
  }
});

test('a folder takes one export at a time, and a file in its place is refused by name', () => {
  using vault = temporaryVault();
  new ExportFolder(vault.root)[Symbol.dispose]();
  using _ = new ExportFolder(vault.root);
  assert.throws(() => new ExportFolder(vault.root), /Another export is writing/);
  writeFileSync(vault.at('file'), '');
  assert.throws(() => new ExportFolder(vault.at('file')), /Could not write to .*file \(EEXIST\)/);
});
