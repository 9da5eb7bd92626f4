import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { eachStore } from '../support/stores.ts';
import {
  assertCurrent,
  fill,
  page,
  postSync,
  todoBody,
  startFilled,
  listTodos,
  todosInAccount,
  type Fixture,
} from './fixture.ts';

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
  fixture: Fixture,
  prepare: (step: number) => unknown,
  work: (app: Fixture['app']) => Promise<unknown>,
) {
  for (let step = 0; step < 100; step++) {
    await prepare(step);
    fixture.clock.advance({ minutes: 1 });
    await using doomed = await fixture.start();
    doomed.storeSpy.operationsLeft = step;
    await work(doomed);
    if (doomed.storeSpy.operationsLeft >= 0) return step;

    // Past the lease. Every other successor gets no page, and must then admit to what it lacks.
    fixture.clock.advance({ minutes: 3 });
    await using successor = await fixture.start();
    if (step % 2) fixture.faults.fail('/content', { status: 504, times: Infinity });
    const { lines, source, coverage } = await listTodos(successor);
    if (source === 'onenote' && coverage.complete)
      assert.deepEqual(lines, todosInAccount(fixture), `killed at ${step}`);

    fixture.faults.clear();
    fixture.clock.advance({ minutes: 20 });
    await fill(successor);
    await assertCurrent(fixture, successor);
    assert.deepEqual(
      [...doomed.logs, ...successor.logs].filter(({ event }) => event === 'bug'),
      [],
    );
  }
  assert.fail('The work takes more steps each time.');
}

function changeEverything({ account: notes }: Fixture, step: number) {
  const kickoff = notes.section('Work/Meetings').pages[0]!;
  notes.deletePage(kickoff);
  notes.addPage('Work/Meetings', { title: 'Kickoff', body: todoBody(`new${step}`) });
  notes.editPage('Work/Quiet/Silent', { body: todoBody(`quiet${step}`), keepStamp: true });
  notes.deleteSection(`Work/Spare${step}`);
  notes.addSection(`Work/Spare${step + 1}`, [page('New')]);
}

for (const { name, options, open } of eachStore) {
  void describe(`a process killed between any two steps on ${name}`, options, () => {
    void test('of a sync', async (t) => {
      await using fixture = await startFilled({ open, account });
      const steps = await killAtEveryStep(fixture, (step) => changeEverything(fixture, step), postSync);
      t.diagnostic(`${steps} steps`);
      assert.ok(steps > 15);
    });

    void test('of a rebuild and the first fill after it', async (t) => {
      await using fixture = await startFilled({ open, account: { 'Work/Meetings': [page('Kickoff')] } });
      const steps = await killAtEveryStep(
        fixture,
        (step) => fixture.account.editPage('Work/Meetings/Kickoff', { body: todoBody(`edit${step}`) }),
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
  await using fixture = await startFilled({ account });
  const search = (app: Fixture['app']) => app.call('list_todos').catch(() => undefined);
  assert.ok((await killAtEveryStep(fixture, (step) => changeEverything(fixture, step), search)) > 10);
});

void test('a process killed between any two steps of storing a page as a blob', async () => {
  await using fixture = await startFilled({ account: { 'Work/Long': [page('Tome')] } });
  const padding = `<p>${'filler '.repeat(30_000)}</p>`;
  const edit = (step: number) =>
    fixture.account.editPage('Work/Long/Tome', { body: todoBody(`v${step}`) + padding });
  const read = (app: Fixture['app']) =>
    app.call('get_page_content', { pageId: 'Work/Long/Tome' }).catch(() => undefined);
  assert.ok((await killAtEveryStep(fixture, edit, read)) > 5);
});
