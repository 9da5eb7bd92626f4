import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { inkDocument } from '../../src/simulator/onenote/inkml.ts';
import { playBrowser } from '../../src/demo/sign-in.ts';
import { runCli, spawnCli } from '../support/cli.ts';
import { installation } from './installation.ts';

test('it prints JSON, and a cursor carries over to the next run', async () => {
  await using home = await installation();
  const first = await runCli(['call', 'list_pages', '{"sectionId":"Work/Meetings","top":1}'], home);
  assert.deepEqual([first.code, first.stderr], [0, '']);
  const { items, nextCursor } = JSON.parse(first.stdout);

  const second = await runCli(['call', 'list_pages', JSON.stringify({ cursor: nextCursor })], home);

  const titles = [...items, ...JSON.parse(second.stdout).items].map(({ title }) => title);
  assert.deepEqual(new Set(titles), new Set(['Kickoff', 'Retro']));
});

test('it saves handwriting under onenote-output', async () => {
  const inkml = inkDocument([
    {
      brush: { kind: 'pen', color: '#000000' },
      points: [
        [50, 100],
        [200, 180],
      ],
    },
  ]);
  await using home = await installation({ account: { 'Work/Meetings': [{ title: 'Sketch', inkml }] } });
  const args = ['call', 'get_page_content', '{"pageId":"Work/Meetings/Sketch"}'];

  const { stdout, stderr } = await runCli(args, { env: home.env, cwd: home.folder });

  assert.equal(JSON.parse(stdout).ink.tileCount, 1);
  const [, file = ''] = /^Saved .*\/(onenote-output\/.*\.png)\n$/.exec(stderr) ?? assert.fail(stderr);
  assert.equal((await readFile(join(home.folder, file))).toString('latin1', 1, 4), 'PNG');
});

test('a failure exits 1 and goes to standard error', async () => {
  await using home = await installation({ signedIn: false });
  for (const [args, expected] of [
    [['list_notebooks'], /^No Microsoft account .*bootstrap`\.\n$/],
    [
      ['list_notebook'],
      /no tool named "list_notebook"\.\nUse one of: .*list_notebooks.*sharepoint__get_site/,
    ],
    [['list_pages', '{sectionId:Work}'], /not a JSON object/],
    [['list_pages', '[]'], /not a JSON object/],
  ] as const) {
    const { code, stdout, stderr } = await runCli(['call', ...args], home);
    assert.deepEqual([code, stdout], [1, '']);
    assert.match(stderr, expected);
  }
});

test('connect_account stays up to serve its link, and ends with the sign-in', async () => {
  await using home = await installation({ signedIn: false });
  await using call = spawnCli(['call', 'connect_account'], home);
  await call.printed('stderr', /Ctrl-C/);
  const [, link = ''] = await call.printed('stdout', /"connect_url": "(.*)"/);

  assert.match(await (await playBrowser(link)).text(), /account is connected/);
  assert.equal((await call.exited).code, 0);
});
