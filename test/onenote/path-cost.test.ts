import assert from 'node:assert/strict';
import { test } from 'node:test';
import { page, startFixture } from '../mirror/fixture.ts';

const nested = Object.fromEntries(
  Array.from({ length: 45 }, (_, index) => [`Big/G${index}/In/Notes`, [page(`P${index}`)]]),
);
const titles = Array.from({ length: 350 }, (_, index) => `Day ${index}`);
const account = { ...nested, 'Big/G4/In/Log': [...titles, "Bob's 100% & more"] };

for (const mirror of ['true', 'false']) {
  void test(`a write by path checks only its target, with MIRROR_READ_ENABLED=${mirror}`, async () => {
    await using fixture = await startFixture({ account, env: { MIRROR_READ_ENABLED: mirror } });
    const { app, clock } = fixture;
    // One run reads the tree and the listings, which is all that a lookup uses.
    if (mirror === 'true') await app.sync();
    const cost = async (tool: string, args: Record<string, unknown>) => {
      clock.advance({ minutes: 20 });
      return (await fixture.cost(() => app.call(tool, args))).requests;
    };
    const append = (pageId: string) => cost('append_to_page', { pageId, markdown: 'More' });

    for (const path of ['Big/G44/In/Notes/P44', 'Big/G4/In/Log/Day 7', "big/g4/in/log/bob's 100% & MORE"]) {
      const requests = await append(path);
      assert.ok(requests <= 6, `${requests} requests for ${path}`);
      assert.match(
        fixture.account.page(path.startsWith('B') ? path : "Big/G4/In/Log/Bob's 100% & more").html(),
        /More/,
      );
    }

    fixture.account.addPage('Big/G4/In/Log', page('Fresh'));
    const reading = await cost('get_page_content', { pageId: 'Big/G4/In/Log/Fresh' });
    assert.ok(reading <= 4, `${reading} requests to read a page that no listing has shown`);

    fixture.account.addPage('Big/G4/In/Log', page('Day 9'));
    clock.advance({ minutes: 1 });
    assert.match(
      await app.fails('append_to_page', { pageId: 'Big/G4/In/Log/Day 9', markdown: 'x' }),
      /matches 2 pages/,
    );

    fixture.account.renameSection('Big/G44/In/Notes', 'Former');
    const { id } = fixture.account.addSection('Big/G44/In/Notes', [page('P44')]).pages[0]!;
    clock.advance({ minutes: 1 });
    assert.equal(
      (await app.call('append_to_page', { pageId: 'Big/G44/In/Notes/P44', markdown: 'x' })).id,
      id,
    );
  });
}

void test('a move by path costs no more in a large account than in a small one', async () => {
  const costIn = async (pages: typeof nested | typeof account, destination: string) => {
    await using fixture = await startFixture({ account: pages });
    await fixture.app.sync();
    await fixture.app.call('list_pages', { sectionId: 'Big/G1/In/Notes' });
    fixture.clock.advance({ minutes: 20 });
    return (
      await fixture.cost(() =>
        fixture.app.call('move_page', { pageId: 'Big/G1/In/Notes/P1', sectionId: destination }),
      )
    ).requests;
  };
  const small = { 'Big/G1/In/Notes': [page('P1')], 'Big/G4/In/Log': [page('Day 1')], 'Big/G5/In/Other': [] };
  assert.equal(await costIn(account, 'Big/G4/In/Log'), await costIn(small, 'Big/G4/In/Log'));
});
