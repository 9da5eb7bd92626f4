import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { eachStore } from '../support/stores.ts';
import {
  assertCurrent,
  fill,
  page,
  postSync,
  saying,
  startFilled,
  told,
  truth,
  type World,
} from './world.ts';

const account = {
  'Work/Meetings': [page('Kickoff')],
  'Work/Quiet': [page('Silent')],
  'Work/Spare0': [page('Old')],
};

/**
 * Runs `work` on an instance whose store stops for good after n operations, for every n that cuts it short.
 * A new instance must then never pass off something stale as current, and a sync must make it whole.
 */
async function killAtEveryStep(
  world: World,
  prepare: (step: number) => unknown,
  work: (app: World['app']) => Promise<unknown>,
) {
  for (let step = 0; step < 100; step++) {
    await prepare(step);
    world.clock.advance({ minutes: 1 });
    await using doomed = await world.start();
    doomed.tap.operationsLeft = step;
    await work(doomed);
    if (doomed.tap.operationsLeft >= 0) return step;

    // Past the lease. Every other successor gets no page, and must then admit to what it lacks.
    world.clock.advance({ minutes: 3 });
    await using successor = await world.start();
    if (step % 2) world.faults.fail('/content', { status: 504, times: Infinity });
    const { lines, source, coverage } = await told(successor);
    if (source === 'onenote' && coverage.complete) assert.deepEqual(lines, truth(world), `killed at ${step}`);

    world.faults.clear();
    world.clock.advance({ minutes: 20 });
    await fill(successor);
    await assertCurrent(world, successor);
    assert.deepEqual(
      [...doomed.logs, ...successor.logs].filter(({ event }) => event === 'bug'),
      [],
    );
  }
  assert.fail('The work takes more steps each time.');
}

function changeEverything({ account: notes }: World, step: number) {
  const kickoff = notes.section('Work/Meetings').pages[0]!;
  notes.deletePage(kickoff);
  notes.addPage('Work/Meetings', { title: 'Kickoff', body: saying(`new${step}`) });
  notes.editPage('Work/Quiet/Silent', { body: saying(`quiet${step}`), keepStamp: true });
  notes.deleteSection(`Work/Spare${step}`);
  notes.addSection(`Work/Spare${step + 1}`, [page('New')]);
}

for (const { name, options, open } of eachStore) {
  void describe(`a process killed between any two steps on ${name}`, options, () => {
    void test('of a sync', async (t) => {
      await using world = await startFilled({ open, account });
      const steps = await killAtEveryStep(world, (step) => changeEverything(world, step), postSync);
      t.diagnostic(`${steps} steps`);
      assert.ok(steps > 15);
    });

    void test('of a rebuild and the first fill after it', async (t) => {
      await using world = await startFilled({ open, account: { 'Work/Meetings': [page('Kickoff')] } });
      const steps = await killAtEveryStep(
        world,
        (step) => world.account.editPage('Work/Meetings/Kickoff', { body: saying(`edit${step}`) }),
        (app) =>
          app.app.onenote.sync!.dropCopy().then(
            () => postSync(app),
            () => undefined,
          ),
      );
      t.diagnostic(`${steps} steps`);
      assert.ok(steps > 15);
    });
  });
}

void test('a process killed between any two steps of a refresh', async () => {
  await using world = await startFilled({ account });
  const search = (app: World['app']) => app.call('list_todos').catch(() => undefined);
  assert.ok((await killAtEveryStep(world, (step) => changeEverything(world, step), search)) > 10);
});

void test('a process killed between any two steps of storing a page as a blob', async () => {
  await using world = await startFilled({ account: { 'Work/Long': [page('Tome')] } });
  const padding = `<p>${'filler '.repeat(30_000)}</p>`;
  const edit = (step: number) =>
    world.account.editPage('Work/Long/Tome', { body: saying(`v${step}`) + padding });
  const read = (app: World['app']) =>
    app.call('get_page_content', { pageId: 'Work/Long/Tome' }).catch(() => undefined);
  assert.ok((await killAtEveryStep(world, edit, read)) > 5);
});
