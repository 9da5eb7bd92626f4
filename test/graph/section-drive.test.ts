import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { withDeadline } from '../../src/core/deadline.ts';
import { MB } from '../../src/core/limits.ts';
import { RequestBudget } from '../../src/graph/limits/request-budget.ts';
import { OneNoteReader } from '../../src/graph/onenote/reader.ts';
import { generateAccount } from '../../src/simulator/generate.ts';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { startApp } from '../support/app.ts';
import { TestClock } from '../support/clock.ts';

const NOTEBOOKS = {
  'Café #1 100%/Meetings': ['Kickoff'],
  'Café #1 100%/Ideas': ['Bridge'],
  'Café #1 100%/Projects/2026/Meetings': ['Launch'],
  'site:Design/Handbook/Basics': ['Welcome'],
  'group:Sales/Leads/North': ['Acme'],
};
const [MEETINGS, IDEAS, NESTED] = Object.keys(NOTEBOOKS);
const toHost = (request) => request.service === 'download';

async function start({ kind = 'work', scopes = { sectionFiles: true }, account = NOTEBOOKS } = {}) {
  const stack = new AsyncDisposableStack();
  const clock = new TestClock();
  const microsoft = stack.use(await startMicrosoft({ account, clock, kind }));
  const app = stack.use(await startApp({ microsoft, clock, scopes }));
  const { drive } = app.app.gate;
  const budget = new RequestBudget(Infinity);

  async function locate(root = 'me') {
    const tree = await new OneNoteReader(app.app.gate).tree(root);
    const found = await Promise.all(tree.notebooks.map((notebook) => drive.locate(notebook, tree, budget)));
    return new Map(found.flatMap((files) => [...files]));
  }
  const fileOf = async (path, root?) => (await locate(root)).get(microsoft.account.section(path).id);
  const download = (file, maxBytes = 10 * MB) => drive.download(file, maxBytes, budget);
  return {
    ...app,
    drive,
    budget,
    locate,
    fileOf,
    download,
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

describe('finding section files', () => {
  for (const kind of ['work', 'personal']) {
    test(`a ${kind} account's sections are found by id despite stale names, and nothing else is`, async () => {
      await using setup = await start({ kind });
      const { drive, account } = setup.microsoft;
      drive.set(MEETINGS, { name: 'Ideas', size: 170 });
      drive.set(IDEAS, { name: 'Meetings' });
      drive.addStrayFile('Café #1 100%', 'Uploaded.one');
      setup.microsoft.sharepoint.behaviour.longestPage = 4;

      const files = await setup.locate();

      assert.equal(files.size, 3);
      for (const [id, file] of files) {
        assert.equal(file.matchedBy, 'id');
        assert.deepEqual(Buffer.from(await setup.download(file)), drive.bytesOf(account.section(id)));
      }
      assert.deepEqual(drive.downloads, [MEETINGS, IDEAS, NESTED]);
      assert.equal(setup.budget.spent, setup.microsoft.requestsTo('drive').length);
      assert.ok(setup.microsoft.requestsTo('download').every(({ headers }) => !headers.authorization));
    });
  }

  test('without matching ids the folder and name decide, and a section without a file is left out', async () => {
    await using setup = await start();
    setup.microsoft.drive.uniqueIdsMatch = false;
    setup.microsoft.drive.set(IDEAS, { missing: true });
    setup.microsoft.drive.addStrayFile('Café #1 100%', 'Ideas.docx');

    const files = [...(await setup.locate()).values()];
    for (const file of files) await setup.download(file);

    assert.deepEqual(
      files.map(({ matchedBy }) => matchedBy),
      ['name', 'name'],
    );
    assert.deepEqual(setup.microsoft.drive.downloads, [MEETINGS, NESTED]);
  });

  test("where /shares refuses Files.Read, the user's own notebook is found by path, and another's is not", async () => {
    await using setup = await start();
    setup.microsoft.drive.sharesNeedAllScope = true;
    assert.equal((await setup.locate()).size, 3);
    assert.equal(setup.budget.spent, 4);

    setup.microsoft.account.notebook('Café #1 100%').userRole = 'Reader';
    await assert.rejects(setup.locate(), { reason: 'forbidden' });
  });

  test('a file takes a new version with an edit, unless it lags', async () => {
    await using setup = await start();
    const before = await setup.fileOf(MEETINGS);
    const bytes = await setup.download(before);
    const release = setup.microsoft.drive.freeze(MEETINGS);
    setup.microsoft.account.editPage(`${MEETINGS}/Kickoff`, { append: '<p>More</p>' });
    assert.deepEqual(await setup.fileOf(MEETINGS), before);
    assert.deepEqual(await setup.download(before), bytes);

    release();
    assert.notEqual((await setup.fileOf(MEETINGS)).version, before.version);
    assert.notDeepEqual(await setup.download(before), bytes);
  });

  test('a whole account costs at most 1.2 requests for each section, group and notebook', async () => {
    await using setup = await start({ account: generateAccount({ pages: 100 }).account });
    const { account } = setup.microsoft;

    await Promise.all([...(await setup.locate()).values()].map((file) => setup.download(file)));

    assert.equal(setup.microsoft.drive.downloads.length, account.sections().length);
    const containers = [account.sections(), account.sectionGroups(), account.notebooks()].flat();
    assert.ok(
      setup.budget.spent <= 1.2 * containers.length,
      `${setup.budget.spent} for ${containers.length}`,
    );
  });
});

describe('permission', () => {
  for (const [name, scopes, expected] of [
    ['no file scope reaches nothing', {}, [false, false]],
    ["Files.Read reaches the user's own", { sectionFiles: true }, [true, false]],
    ["SharePoint's scopes reach every root", { sharepoint: true }, [true, true]],
  ] as const) {
    test(`${name}, which is known without a request`, async () => {
      await using setup = await start({ scopes: { ...scopes, teamNotebooks: true } });
      setup.microsoft.clearRequests();
      assert.deepEqual([await setup.drive.reaches('me'), await setup.drive.reaches('site:any')], expected);
      assert.deepEqual(setup.microsoft.requestsTo('entra'), []);

      for (const path of ['site:Design/Handbook/Basics', 'group:Sales/Leads/North']) {
        const { type, id } = setup.microsoft.account.root(path.split('/')[0]);
        const finding = setup.fileOf(path, `${type}:${id}`);
        if (expected[1]) assert.ok((await setup.download(await finding)).length > 0);
        else await assert.rejects(finding, { reason: 'forbidden' });
      }
    });
  }

  test('a withdrawn consent is noticed once, and OneNote goes on', async () => {
    await using setup = await start();
    const file = await setup.fileOf(MEETINGS);
    const { issuer, owner } = setup.microsoft.entra;
    issuer.consentOf(owner).delete('Files.Read');
    issuer.expireAccessTokens();

    await assert.rejects(setup.download(file), { reason: 'forbidden' });

    assert.equal(await setup.drive.reaches('me'), false);
    assert.equal((await setup.call('list_notebooks')).items.length, 1);
  });
});

describe('downloading', () => {
  test('a file past the cap is refused whatever size was reported, and one within it owns its buffer', async () => {
    await using setup = await start();
    setup.microsoft.drive.set(MEETINGS, { padding: 3 * MB, size: 170 });
    const file = await setup.fileOf(MEETINGS);
    await assert.rejects(setup.download(file, MB), { reason: 'too-large' });

    setup.microsoft.sharepoint.behaviour.downloads = 'direct';
    const bytes = await setup.download(file);
    assert.equal(bytes.buffer.byteLength, setup.microsoft.drive.bytesOf(MEETINGS).length);
  });

  for (const fault of ['dropped', 'unavailable']) {
    test(`a file that stays ${fault} fails alone after three tries, and its address stays secret`, async () => {
      await using setup = await start();
      setup.microsoft.drive.set(MEETINGS, { fault });
      const [bad, good] = [await setup.fileOf(MEETINGS), await setup.fileOf(IDEAS)];
      const before = setup.budget.spent;

      const failure = await setup.download(bad).catch((error) => error);

      assert.equal(failure.reason, 'failed');
      assert.equal(setup.budget.spent - before, 3);
      assert.doesNotMatch(inspect([failure, setup.logs], { depth: 9 }), /tempauth|download\.aspx/);
      assert.ok(await setup.download(good));
    });
  }

  test('a short Retry-After is sat out, and a long one stops every download until then', async () => {
    await using setup = await start();
    const file = await setup.fileOf(MEETINGS);
    setup.microsoft.drive.throttle(10);
    await setup.download(file);
    assert.equal(setup.microsoft.drive.refused, 1);

    setup.microsoft.drive.throttle(120);
    const throttled = { reason: 'throttled', retryAt: setup.clock.now() + 120_000 };
    await assert.rejects(setup.download(file), throttled);
    await assert.rejects(setup.download(file), throttled);
    assert.equal(setup.microsoft.drive.refused, 2);
    setup.clock.advance({ minutes: 2 });
    assert.ok(await setup.download(file));
  });

  test("a 503's Retry-After holds for all files, but the failure is that file's", async () => {
    await using setup = await start();
    const file = await setup.fileOf(MEETINGS);
    setup.microsoft.faults.reply(toHost, { status: 503, headers: { 'retry-after': '300' }, body: '<html>' });
    await assert.rejects(setup.download(file), { reason: 'failed' });
    await assert.rejects(setup.download(file), { reason: 'throttled' });
  });

  test('silence fails the file; a deadline or a cancelled budget only interrupts', async () => {
    await using setup = await start();
    const file = await setup.fileOf(MEETINGS);
    for (const [reason, deadline, end] of [
      ['failed', Infinity, () => setup.clock.advance({ seconds: 60 })],
      ['interrupted', 20_000, () => setup.clock.advance({ seconds: 20 })],
      ['interrupted', Infinity, () => setup.budget.cancel()],
    ]) {
      const hanging = setup.microsoft.faults.hang(toHost);
      const downloading = withDeadline(setup.clock, deadline, () => setup.download(file));
      await hanging;
      end();
      await assert.rejects(downloading, { reason });
    }
  });

  test('downloads leave room for a tool call', async () => {
    await using setup = await start({ scopes: { sharepoint: true } });
    const file = await setup.fileOf(MEETINGS);
    const holds = Array.from({ length: 5 }, () => setup.microsoft.faults.hold(toHost));
    const downloads = Array.from({ length: 12 }, () => setup.download(file));
    await Promise.all(holds.map(({ reached }) => reached));

    assert.ok((await setup.call('sharepoint__get_my_drive')).id);

    assert.equal(setup.microsoft.requestsTo('download').length, 5);
    for (const hold of holds) hold.release();
    await Promise.all(downloads);
  });
});
