import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertHasWhatOnlyFilesHave, OLD, sorted, startFromFiles, VISIT } from './section-file-fixture.ts';
import { assertCurrent, search, listTodos, todosInAccount, type Fixture } from './fixture.ts';

const failing = (fixture: Fixture) => (fixture.microsoft.drive.idRule = false);

void test('where the rule for ids fails, every page is found once, and its id works in every tool after one listing', async () => {
  await using fixture = await startFromFiles({}, failing);
  const { app, account } = fixture;
  assert.ok(fixture.report.graphRequests <= 4);
  const { lines, source, coverage } = await listTodos(app);
  assert.deepEqual(
    [sorted(lines), source, coverage.complete],
    [sorted(todosInAccount(fixture)), 'onenote', true],
  );

  const [{ id: pageId }] = (await search(app, 'p0x1word')).items;
  assert.match(pageId, /^file-/);
  const written = await fixture.cost(() => app.call('append_to_page', { pageId, markdown: 'appended' }));
  assert.deepEqual([written.result.id, written.requests], [account.page(`${OLD}/P0x1`).id, 4]);
  assert.deepEqual(
    account
      .pages()
      .filter((each) => each.html().includes('appended'))
      .map(({ title }) => title),
    ['P0x1'],
  );
  assert.match((await app.call('get_page_content', { pageId })).content, /appended/);
  assert.deepEqual(sorted((await listTodos(app)).lines), sorted(todosInAccount(fixture)));

  await app.app.onenote.sync!.dropCopy();
  assert.match((await app.call('get_page_content', { pageId, fresh: true })).content, /appended/);
});

void test('the first id that contradicts the rule ends its use, and the ids already shown still work', async () => {
  await using fixture = await startFromFiles(
    {},
    ({ microsoft }) => (microsoft.drive.idRule = ({ title }) => title !== 'P0x2'),
  );
  const { app, account } = fixture;
  const [{ id: pageId }] = (await search(app, 'p0x2word')).items;
  assert.notEqual(pageId, account.page(`${OLD}/P0x2`).id);

  assert.match((await app.call('get_page_content', { pageId, fresh: true })).content, /p0x2word/);
  assert.match((await search(app, 'visitword')).items[0].id, /^file-/);
  assert.deepEqual(sorted((await listTodos(app)).lines), sorted(todosInAccount(fixture)));
});

void test('a page that was deleted before its id was known is not written to', async () => {
  await using fixture = await startFromFiles({}, failing);
  const [{ id: pageId }] = (await search(fixture.app, 'p0x1word')).items;
  fixture.account.deletePage(`${OLD}/P0x1`);
  await fixture.app.fails('append_to_page', { pageId, markdown: 'appended' });
  assert.deepEqual(
    fixture.microsoft.requests.filter(({ method }) => method === 'PATCH'),
    [],
  );
  fixture.clock.advance({ minutes: 1 });
  assert.deepEqual(sorted((await listTodos(fixture.app)).lines), sorted(todosInAccount(fixture)));
});

const holdersOf = ({ account }: Fixture, text: string) =>
  account
    .pages()
    .filter((each) => each.html().includes(text))
    .map(({ title }) => title);

/** In the oldest section, the ids derived for two pages are each other's. */
function swapping({ microsoft, account }: Fixture) {
  const [first, second] = account.section(OLD).pages;
  microsoft.drive.idRule = (each) => (each === first ? second! : each === second ? first! : true);
}

for (const [tool, args] of [
  ['append_to_page', { markdown: 'appended' }],
  ['get_page_content', { fresh: true }],
] as const) {
  void test(`${tool} refuses a derived id that is another page's, and names an id for each`, async () => {
    await using fixture = await startFromFiles({}, swapping);
    const { app, account } = fixture;
    const [{ id: derived }] = (await search(app, 'p0x0word')).items;
    assert.equal(derived, account.page(`${OLD}/P0x1`).id);

    await app.fails(tool, { pageId: derived, ...args });
    const [, pageId] = /(\S+) for "P0x0"/.exec(await app.fails(tool, { pageId: derived, ...args }))!;
    assert.equal((await search(app, 'p0x0word')).items[0].id, pageId);
    assert.match((await app.call('get_page_content', { pageId, fresh: true })).content, /p0x0word/);
    await app.call('append_to_page', { pageId, markdown: 'appended' });
    assert.deepEqual(holdersOf(fixture, 'appended'), ['P0x0']);
    assert.deepEqual(sorted((await listTodos(app)).lines), sorted(todosInAccount(fixture)));
  });
}

void test("while no derived id has been shown, Graph's own ids mean their own pages", async () => {
  await using fixture = await startFromFiles({}, ({ microsoft }) => {
    microsoft.drive.idRule = (each) => each.parent.pages.toReversed()[each.parent.pages.indexOf(each)]!;
  });
  const { app, account, clock } = fixture;
  await app.call('append_to_page', { pageId: account.page(`${OLD}/P0x0`).id, markdown: 'appended' });
  assert.deepEqual(holdersOf(fixture, 'appended'), ['P0x0']);
  await app.call('delete_page', { pageId: account.page('Big/S1/P1x0').id, expectedTitle: 'P1x0' });
  assert.deepEqual(sorted((await listTodos(app)).lines), sorted(todosInAccount(fixture)));
  clock.advance({ minutes: 2 });
  assert.deepEqual(
    [(await search(app, 'appended')).titles, sorted((await listTodos(app)).lines)],
    [['P0x0'], sorted(todosInAccount(fixture))],
  );
});

for (const idRule of [true, false]) {
  void test(`a file's page is written to, renamed, moved, deleted and put back, with the rule ${idRule ? 'holding' : 'failing'}`, async () => {
    await using fixture = await startFromFiles({}, ({ microsoft }) => (microsoft.drive.idRule = idRule));
    const { app } = fixture;
    const idOf = async (word: string) => (await search(app, word)).items[0].id;
    const ids = await Promise.all(['p0x0word', 'p0x1word', 'p1x0word', 'visitword'].map(idOf));
    const { changeId } = await app.call('append_to_page', { pageId: ids[3], markdown: 'appended' });
    await app.call('undo_change', { changeId });
    assert.deepEqual(holdersOf(fixture, 'appended'), []);
    await assertHasWhatOnlyFilesHave(fixture);
    await app.call('move_page', { pageId: ids[2], sectionId: OLD });
    await app.call('update_page_title', { pageId: ids[1], newTitle: 'Renamed' });
    const deleted = await app.call('delete_page', { pageId: ids[0], expectedTitle: 'P0x0' });
    assert.deepEqual(sorted((await listTodos(app)).lines), sorted(todosInAccount(fixture)));
    await app.call('undo_change', { changeId: deleted.changeId });
    assert.deepEqual(holdersOf(fixture, 'p0x0word'), ['P0x0']);
    assert.deepEqual(sorted((await listTodos(app)).lines), sorted(todosInAccount(fixture)));
  });
}

void test('listings without links prove the rule too, and the pages keep their files', async () => {
  await using fixture = await startFromFiles(
    { env: { MIRROR_CACHE_MB: '0' } },
    ({ account }) => (account.quirks.pagesLackLinks = true),
  );
  assert.equal(fixture.report.graphRequests, 4);
  await assertCurrent(fixture);
  const { id: pageId, resources } = await fixture.app.call('get_page_content', { pageId: VISIT });
  await fixture.app.call('append_to_page', { pageId, markdown: 'appended' });
  await assertHasWhatOnlyFilesHave(fixture);
  assert.equal(resources.length, 2);
});

void test('a listing that has nothing in common with its file refutes the rule, and no more are made to prove it', async () => {
  await using fixture = await startFromFiles({}, ({ microsoft, account }) => {
    account.quirks.pagesLackLinks = true;
    microsoft.drive.idRule = false;
    for (const section of account.sections()) microsoft.drive.freeze(section);
    for (const each of account.pages()) each.created -= 5000;
  });
  assert.equal(fixture.microsoft.requests.filter(({ path }) => path.endsWith('/pages')).length, 3);
  assert.deepEqual(sorted((await listTodos(fixture.app)).lines), sorted(todosInAccount(fixture)));
});
