import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR, SECOND, systemClock } from '../../src/core/clock.ts';
import { ignoreFailure } from '../../src/core/failure.ts';
import { Lag } from '../../src/simulator/onenote/quirks.ts';
import type { Page, Section } from '../../src/simulator/onenote/tree.ts';
import { Random } from '../../src/simulator/random.ts';
import { Model } from './model.ts';
import {
  assertCurrent,
  fill,
  NOTES,
  page,
  postSync,
  todoBody,
  sections,
  startFixture,
  listTodos,
  type Fixture,
} from './fixture.ts';

/** `MIRROR_SEEDS=1-500` runs more of them. */
const [FIRST_SEED = 1, LAST_SEED = FIRST_SEED] = (process.env.MIRROR_SEEDS ?? '1-4').split('-').map(Number);
const STEPS = 150;

type Actions = Record<string, () => unknown>;

/** What a person does in OneNote's own apps, and how Graph shows it. */
function userActions({ account }: Fixture, model: Model, random: Random): Actions {
  let count = 0;
  const fresh = () => `v${++count}`;
  const touch = (section: Section) => {
    if (account.lag.edits > 0) model.lags(section);
    return section;
  };
  const section = () => touch(random.pick(account.sections()));
  const onPage = (change: (page: Page) => unknown) => () => {
    const picked = random.pick(account.pages().filter(({ parent }) => !parent.encrypted)) as Page | undefined;
    if (!picked) return;
    touch(picked.parent);
    change(picked);
  };
  const edit = (keepStamp: boolean) =>
    onPage((picked) => {
      if (keepStamp || account.quirks.pageStampsStay) model.editedInSilence(picked.id);
      account.editPage(picked, { body: todoBody(fresh()), keepStamp });
    });
  return {
    edit: edit(false),
    editAnother: edit(false),
    editInSilence: edit(true),
    add: () => account.addPage(section(), page(fresh(), fresh())),
    rename: onPage((picked) => account.renamePage(picked, fresh())),
    move: onPage((picked) => account.movePage(picked, section())),
    delete: onPage((picked) => account.deletePage(picked)),
    addSection: () =>
      touch(account.addSection(`${random.pick(['Work', 'Home/A/B'])}/${fresh()}`, [page(fresh())])),
    renameSection: () => account.renameSection(section(), fresh()),
    moveSection: () => account.moveSection(section(), random.pick(account.notebooks())),
    deleteSection: () => account.sections().length > 2 && account.deleteSection(section()),
    setQuirk: () => {
      const picked = random.pick(account.sections());
      const quirk = random.between(0, 7);
      if (quirk === 0) account.encryptSection(picked);
      if (quirk === 1) model.listsAsEmpty(Object.assign(picked, { listsAsEmpty: true }));
      const listings = random.between(5, 600) * SECOND;
      const lag = { edits: 4 * SECOND, newPages: listings, deletedPages: listings, renames: listings };
      Object.assign(account.lag, quirk === 2 ? lag : new Lag());
      if (quirk > 3) clearQuirks(account);
    },
  };
}

function clearQuirks(account: Fixture['account']) {
  Object.assign(account.lag, new Lag());
  for (const section of account.sections()) {
    section.listsAsEmpty = false;
    if (section.encrypted) account.encryptSection(section, false);
  }
}

/** The drive's troubles. A file trails the API by less than the day that the server allows for. */
function driveActions({ account, clock, microsoft: { drive } }: Fixture, random: Random) {
  const frozen = new Map<Section, { since: number; thaw: () => void }>();
  const thawAll = (since: number) => {
    for (const [section, file] of frozen) if (file.since <= since && frozen.delete(section)) file.thaw();
  };
  return {
    freeze() {
      for (const section of account
        .sections()
        .filter((each) => !frozen.has(each) && random.fraction() < 0.5)) {
        const thaw = drive.freeze(section, { bytesOnly: random.fraction() < 0.5 });
        frozen.set(section, { since: clock.now(), thaw });
      }
    },
    failDownloads() {
      const fault = random.pick(['dropped', 'unavailable', 'corrupt', undefined, undefined] as const);
      drive.set(random.pick(account.sections()), { fault });
      if (random.fraction() < 0.2) drive.throttle(random.between(1, 120));
    },
    thawOld: () => thawAll(clock.now() - 20 * HOUR),
    recover() {
      thawAll(Infinity);
      for (const section of account.sections()) drive.reset(section);
    },
  };
}

/** Seeds take turns: the API alone, files with the rule for ids holding, and files with it failing. */
async function runSeed(seed: number, stepLog: string[]) {
  const random = new Random(seed);
  const hold = random.pick([0, 30]);
  const env = { MIRROR_REFRESH_SECONDS: `${hold}`, MIRROR_SYNC_REQUEST_BUDGET: random.pick(['10', '120']) };
  const sectionFiles = seed % 3 !== 1;
  await using fixture = await startFixture({
    account: { ...NOTES, ...(sectionFiles && sections(3, 4)) },
    env,
    sectionFiles,
  });
  const { account, clock, faults } = fixture;
  fixture.microsoft.drive.idRule = seed % 3 === 2;
  const drive = driveActions(fixture, random);
  account.quirks.pageStampsStay = random.fraction() < 0.25;
  const model = new Model(fixture, hold);
  const logs = [fixture.app.logs];
  let other = await fixture.start();
  await using _ = { [Symbol.asyncDispose]: () => other[Symbol.asyncDispose]() };
  const app = () => random.pick([fixture.app, other]);

  const client = Object.entries(userActions(fixture, model, random));
  const change = () => {
    const [name, action] = random.pick(client);
    stepLog.push(`  ${name}`);
    action();
    model.record();
  };
  const unlessItFails = <T>(call: Promise<T>) =>
    call.catch((error: Error): undefined => {
      assert.match(error.message, /^\w+ failed: (?!.*met a bug)/s);
    });
  const ask = async () => {
    const askedAt = clock.now();
    const answer = await unlessItFails(listTodos(app()));
    stepLog.push(`  ${answer?.source} ${answer?.note}`);
    if (answer) model.judge(answer, askedAt);
  };
  const sync = async () => {
    const { status } = await postSync(
      app(),
      random.pick(['/sync', '/sync', '/sync/sweep', '/sync/sweep/all']),
    );
    assert.ok([200, 409, 503].includes(status));
  };
  const someNotebooks = () => random.pick([null, null, null, [random.pick(account.notebooks()).id]]);
  const somePage = () => (random.pick(account.pages()) as Page | undefined)?.id ?? '1-none!1';

  const actions: Actions = {
    change,
    changeAgain: change,
    changeOnceMore: change,
    ask,
    askAgain: ask,
    askOnceMore: ask,
    sync,
    together: () => Promise.all([sync(), ask(), ask()]),
    changeDuringARequest: () => {
      let skip = random.between(0, 3);
      faults.fail(({ service }) => service === 'onenote' && skip-- === 0 && (change(), false), {
        status: 500,
      });
    },
    read: async () => {
      const [pageId, askedAt] = [somePage(), clock.now()];
      const answer = await unlessItFails(app().call('get_page_content', { pageId }));
      if (answer) model.judgeContent(pageId, answer, askedAt);
    },
    list: () => unlessItFails(app().call('list_pages', { sectionId: random.pick(account.sections()).id })),
    waitSeconds: () => clock.advance({ seconds: random.between(1, 40) }),
    waitLong: () => clock.advance({ minutes: random.pick([1, 6, 16, 30, 60 * 25]) }),
    injectFault: async () => {
      const fault = random.between(0, 5);
      stepLog.push(`  ${fault}`);
      if (fault < 2) {
        const failure = { status: random.pick([429, 500, 503, 504]), times: random.between(1, 4) };
        faults.fail(random.pick(['/content', '/pages?', '/notebooks', '/sectionGroups']), failure);
      }
      if (fault === 1) faults.failExpand(random.pick([0, 3, 9, 40]));
      if (fault === 2) app().storeSpy.operationsLeft = random.between(0, 12);
      if (fault === 3) {
        logs.push(other.logs);
        await other[Symbol.asyncDispose]();
        other = await fixture.start();
      }
      if (fault < 4) return;
      fixture.app.storeSpy.operationsLeft = Infinity;
      const choice = { notebookIds: someNotebooks(), activeNotebookIds: someNotebooks() };
      if (await unlessItFails(fixture.app.call('configure_mirror', choice)))
        model.notebookIds = choice.notebookIds;
    },
    ...(sectionFiles && {
      freeze: () => drive.freeze(),
      failDownloads: () => drive.failDownloads(),
      // Only a first fill lets a file say which pages there are.
      rebuild: () => ignoreFailure(app().app.onenote.sync!.dropCopy()),
    }),
    recover: () => (fixture.app.storeSpy.operationsLeft = other.storeSpy.operationsLeft = Infinity),
  };

  for (let step = 0; step < STEPS; step++) {
    clock.advance({ seconds: random.between(1, 900) / 1000 });
    const [name, action] = random.pick(Object.entries(actions));
    stepLog.push(`${new Date(clock.now()).toISOString().slice(8)} ${name}`);
    await action();
    drive.thawOld();
  }

  stepLog.push('the end');
  actions.recover!();
  faults.clear();
  clearQuirks(account);
  drive.recover();
  clock.advance({ days: 1, minutes: 30 });
  await fixture.app.call('configure_mirror', { notebookIds: null, activeNotebookIds: null });
  // A listing that was empty before the mirror knew any page of it leaves no sign: only a sweep mends that.
  await fill(fixture.app, model.sawEmptyListing ? '/sync/sweep/full' : '/sync');
  clock.advance({ minutes: 15 });
  await fill(other);
  for (const each of [fixture.app, other]) await assertCurrent(fixture, each, { ownIds: sectionFiles });
  assert.deepEqual(
    [...logs.flat(), ...other.logs].filter(({ event }) => event === 'bug'),
    [],
  );
  return model.judged;
}

void test('whatever happens, no answer is falsely current, and in the end the mirror equals the account', async (t) => {
  // An instance that has lost its store waits out the other's request slots, which are timed by the system's clock.
  const startedAt = Date.now();
  t.mock.method(systemClock, 'now', () => startedAt + (Date.now() - startedAt) * 40);
  let judged = 0;
  for (let seed = FIRST_SEED; seed <= LAST_SEED; seed++) {
    await t.test(`seed ${seed}`, async () => {
      const stepLog: string[] = [];
      judged += await runSeed(seed, stepLog).catch((error: Error) => {
        throw new Error(`${error.message}\nAfter:\n${stepLog.slice(-40).join('\n')}`, { cause: error });
      });
    });
  }
  t.diagnostic(`${judged} answers claimed to be current`);
  assert.ok(
    judged > LAST_SEED - FIRST_SEED,
    'Too few answers claimed to be current for this to prove anything.',
  );
});
