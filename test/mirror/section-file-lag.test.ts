import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR } from '../../src/core/clock.ts';
import { ACCOUNT, OLD, sorted, startFromFiles } from './section-file-fixture.ts';
import {
  assertCurrent,
  fill,
  page,
  todoBody,
  sections,
  startFixture,
  listTodos,
  todosInAccount,
  type Fixture,
} from './fixture.ts';

void test('a file that lags shows no deleted page and no old text after the first fill', async () => {
  await using fixture = await startFromFiles({}, ({ microsoft, account }) => {
    microsoft.drive.freeze(OLD);
    account.editPage(`${OLD}/P0x0`, { body: todoBody('newer') });
    account.deletePage(`${OLD}/P0x1`);
    account.addPage(OLD, page('Added'));
  });
  await assertCurrent(fixture);
  assert.equal((await fixture.app.call('get_status')).note, null);
});

void test('it replaces no newer copy, brings back no page, and is no evidence of a silent edit', async () => {
  await using fixture = await startFromFiles();
  const { app, account, clock, microsoft } = fixture;
  microsoft.drive.freeze(OLD);
  account.editPage(`${OLD}/P0x0`, { body: todoBody('newer') });
  account.deletePage(`${OLD}/P0x1`);
  await assertCurrent(fixture);

  clock.advance({ days: 2 });
  assert.equal((await fill(app)).sectionsFromFiles, 1);
  await assertCurrent(fixture);
  assert.equal((await app.call('get_status')).note, null);
});

/** Big/S0 changes while its file's bytes stay, and three newer sections are the ones that prove the rule for ids. */
function lagging({ microsoft, account, clock }: Fixture, change: () => unknown, wait: { minutes: number }) {
  microsoft.drive.freeze(OLD, { bytesOnly: true });
  change();
  clock.advance({ seconds: 5 });
  for (const name of ['A', 'B', 'C']) account.addSection(`New/${name}`, [page(name)]);
  clock.advance(wait);
}

const changes = {
  'an edit': ({ account }: Fixture) => account.editPage(`${OLD}/P0x1`, { body: todoBody('newer') }),
  'a deletion': ({ account }: Fixture) => account.deletePage(`${OLD}/P0x1`),
};

for (const [name, change] of Object.entries(changes)) {
  void test(`${name} in the very second of the file's newest page is seen`, async () => {
    await using fixture = await startFromFiles({}, (before) => {
      before.account.editPage(`${OLD}/P0x0`, { body: todoBody('first') });
      lagging(before, () => change(before), { minutes: 1 });
    });
    await assertCurrent(fixture);
  });

  void test(`${name} is seen although the drive's metadata is current`, async () => {
    await using fixture = await startFromFiles({}, (before) =>
      lagging(before, () => change(before), { minutes: 120 }),
    );
    await assertCurrent(fixture);
  });

  void test(`${name} that the file still lacks after days is seen at the section's first listing`, async () => {
    await using fixture = await startFromFiles({}, (before) =>
      lagging(before, () => change(before), { minutes: 5000 }),
    );
    await fill(fixture.app, '/sync/sweep/full');
    await assertCurrent(fixture);
  });
}

void test('a page whose time lies in the future does not vouch for its file', async () => {
  await using fixture = await startFromFiles({}, (before) => {
    before.account.page(`${OLD}/P0x0`).edited = before.clock.now() + 9 * HOUR;
    lagging(before, () => changes['an edit'](before), { minutes: 120 });
  });
  await assertCurrent(fixture);
});

void test('a frozen notebook is not left with what a lagging file lacked', async () => {
  await using fixture = await startFixture({ account: ACCOUNT, sectionFiles: true });
  lagging(fixture, () => Object.values(changes).map((change) => change(fixture)), { minutes: 120 });
  await fixture.app.call('configure_mirror', { activeNotebookIds: ['New'] });
  await fill(fixture.app);
  assert.deepEqual(sorted((await listTodos(fixture.app)).lines), sorted(todosInAccount(fixture)));
});

void test('where page stamps stay put, one download finds the edit, even if it only ticks a to-do', async () => {
  await using fixture = await startFromFiles({
    account: sections(1, 10),
    env: { MIRROR_SECTION_FILES: 'false' },
  });
  const { account, clock } = fixture;
  await using app = await fixture.start({ MIRROR_SECTION_FILES: 'true' });
  await fill(app);
  clock.advance({ minutes: 1 });
  account.editPage(`${OLD}/P0x3`, { body: '<p data-tag="to-do:completed">p0x3word</p>', keepStamp: true });
  clock.advance({ minutes: 1 });
  assert.partialDeepStrictEqual(await app.sync(), { graphRequests: 2, sectionsFromFiles: 1, done: true });
  assert.equal((await listTodos(app)).total, 9);
  clock.advance({ days: 1 });
  await fill(app);
  assert.equal((await listTodos(app)).coverage.pagesUnconfirmed, 0);
});
