import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR } from '../../src/core/clock.ts';
import { ACCOUNT, OLD, sorted, start } from './with-files.ts';
import { assertCurrent, fill, page, saying, sections, startWorld, told, truth, type World } from './world.ts';

void test('a file that lags shows no deleted page and no old text after the first fill', async () => {
  await using world = await start({}, ({ microsoft, account }) => {
    microsoft.drive.freeze(OLD);
    account.editPage(`${OLD}/P0x0`, { body: saying('newer') });
    account.deletePage(`${OLD}/P0x1`);
    account.addPage(OLD, page('Added'));
  });
  await assertCurrent(world);
  assert.equal((await world.app.call('get_status')).note, null);
});

void test('it replaces no newer copy, brings back no page, and is no evidence of a silent edit', async () => {
  await using world = await start();
  const { app, account, clock, microsoft } = world;
  microsoft.drive.freeze(OLD);
  account.editPage(`${OLD}/P0x0`, { body: saying('newer') });
  account.deletePage(`${OLD}/P0x1`);
  await assertCurrent(world);

  clock.advance({ days: 2 });
  assert.equal((await fill(app)).sectionsFromFiles, 1);
  await assertCurrent(world);
  assert.equal((await app.call('get_status')).note, null);
});

/** Big/S0 changes while its file's bytes stay, and three newer sections are the ones that prove the rule for ids. */
function lagging({ microsoft, account, clock }: World, change: () => unknown, wait: { minutes: number }) {
  microsoft.drive.freeze(OLD, { bytesOnly: true });
  change();
  clock.advance({ seconds: 5 });
  for (const name of ['A', 'B', 'C']) account.addSection(`New/${name}`, [page(name)]);
  clock.advance(wait);
}

const changes = {
  'an edit': ({ account }: World) => account.editPage(`${OLD}/P0x1`, { body: saying('newer') }),
  'a deletion': ({ account }: World) => account.deletePage(`${OLD}/P0x1`),
};

for (const [name, change] of Object.entries(changes)) {
  void test(`${name} in the very second of the file's newest page is seen`, async () => {
    await using world = await start({}, (before) => {
      before.account.editPage(`${OLD}/P0x0`, { body: saying('first') });
      lagging(before, () => change(before), { minutes: 1 });
    });
    await assertCurrent(world);
  });

  void test(`${name} is seen although the drive's metadata is current`, async () => {
    await using world = await start({}, (before) => lagging(before, () => change(before), { minutes: 120 }));
    await assertCurrent(world);
  });

  void test(`${name} that the file still lacks after days is seen at the section's first listing`, async () => {
    await using world = await start({}, (before) => lagging(before, () => change(before), { minutes: 5000 }));
    await fill(world.app, '/sync/sweep/full');
    await assertCurrent(world);
  });
}

void test('a page whose time lies in the future does not vouch for its file', async () => {
  await using world = await start({}, (before) => {
    before.account.page(`${OLD}/P0x0`).edited = before.clock.now() + 9 * HOUR;
    lagging(before, () => changes['an edit'](before), { minutes: 120 });
  });
  await assertCurrent(world);
});

void test('a frozen notebook is not left with what a lagging file lacked', async () => {
  await using world = await startWorld({ account: ACCOUNT, sectionFiles: true });
  lagging(world, () => Object.values(changes).map((change) => change(world)), { minutes: 120 });
  await world.app.call('configure_mirror', { activeNotebookIds: ['New'] });
  await fill(world.app);
  assert.deepEqual(sorted((await told(world.app)).lines), sorted(truth(world)));
});

void test('where page stamps stay put, one download finds the edit, even if it only ticks a to-do', async () => {
  await using world = await start({ account: sections(1, 10), env: { MIRROR_SECTION_FILES: 'false' } });
  const { account, clock } = world;
  await using app = await world.start({ MIRROR_SECTION_FILES: 'true' });
  await fill(app);
  clock.advance({ minutes: 1 });
  account.editPage(`${OLD}/P0x3`, { body: '<p data-tag="to-do:completed">p0x3word</p>', keepStamp: true });
  clock.advance({ minutes: 1 });
  assert.partialDeepStrictEqual(await app.sync(), { graphRequests: 2, sectionsFromFiles: 1, done: true });
  assert.equal((await told(app)).total, 9);
  clock.advance({ days: 1 });
  await fill(app);
  assert.equal((await told(app)).coverage.pagesUnconfirmed, 0);
});
