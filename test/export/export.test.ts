import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import sharp from 'sharp';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import { writeNotebooks } from '../../src/simulator/section-file/folder.ts';
import { page, sections, startFilled, startFixture } from '../mirror/fixture.ts';
import { runCli } from '../support/cli.ts';
import { temporaryVault } from './support.ts';

const chart = await sharp({ create: { width: 40, height: 30, channels: 3, background: 'teal' } })
  .png()
  .toBuffer();
const PLAN = {
  title: 'Plan: "Q3"',
  body: `<p data-tag="important">Up 5%% in [[one]] ==go==</p><img src="name:chart" alt="Sales|2026" />
    <object data="name:deal" data-attachment="deal #2.txt" type="text/plain" />`,
  resources: {
    chart: { mimeType: 'image/png', bytes: chart },
    deal: { mimeType: 'text/plain', bytes: Buffer.from('One year.') },
  },
};
const SKETCH = { title: 'Sketch', body: '', inkml: handwrite('terns nest'), recognisedWords: 'terns nest' };
const RICH = {
  'Work/Projects/Launch': [PLAN, { title: 'Risks', level: 1 }, { title: 'Fire', level: 2 }, SKETCH],
  'Home/Recipes': [page('Soup')],
};

test('a page comes with its properties, subpages, picture, file, handwriting and links', async () => {
  await using fixture = await startFixture({ account: RICH });
  using vault = temporaryVault();
  const { app } = fixture;
  const sketch = await app.call('get_page_content', { pageId: 'Work/Projects/Launch/Sketch', images: false });
  await app.call('save_transcript', {
    pageId: sketch.id,
    inkVersion: sketch.ink.version,
    text: 'Terns\nnest',
  });
  const body = `<p><a href="${String(sketch.webUrl)}">by link</a> <a href="onenote:#Soup">by title</a> <a href="https://example.com/a">out</a> <a href="\\\\host\\a b.xlsx">share</a></p>`;
  fixture.account.addPage('Home/Recipes', { title: 'Index', body });

  const { printed } = await vault.export(app);

  const [plan, risks] = ['Work/Projects/Launch/Plan Q3.md', 'Work/Projects/Launch/Plan Q3/Risks.md'];
  const fire = 'Work/Projects/Launch/Plan Q3/Risks/Fire.md';
  const sketchNote = 'Work/Projects/Launch/Sketch.md';
  assert.deepEqual(vault.notes(), [
    'Home/Recipes/Index.md',
    'Home/Recipes/Soup.md',
    plan,
    risks,
    fire,
    sketchNote,
  ]);
  assert.match(printed, /Done: 6 pages written, 0 unchanged\.\n$/);

  assert.partialDeepStrictEqual(vault.properties(plan), {
    title: 'Plan: "Q3"',
    aliases: ['Plan: "Q3"'],
    notebook: 'Work',
    section: 'Launch',
    tags: ['important'],
  });
  assert.equal(vault.properties(fire).parent, '[Risks](../Risks.md)');
  assert.ok(
    vault.body(plan).startsWith('Up 5%\\% in [\\[one]] =\\=go== [tag: important]\n'),
    vault.body(plan),
  );
  const [picture, file, subpage] = vault.targets(plan);
  assert.deepEqual(readFileSync(vault.at(picture!)), chart);
  assert.deepEqual([file!.split('/').at(-1), vault.read(file!), subpage], ['deal 2.txt', 'One year.', risks]);

  const [ink] = vault.targets(sketchNote);
  assert.ok((await sharp(vault.at(ink!)).stats()).channels[0]!.min < 128);
  assert.match(
    vault.body(sketchNote),
    /^## Handwriting\n\n!\[.*\n\n> \[!quote\] A model's transcript.*\n> Terns\n> nest\n$/,
  );
  assert.deepEqual(vault.targets('Home/Recipes/Index.md'), [sketchNote, 'Home/Recipes/Soup.md']);
  assert.match(
    vault.body('Home/Recipes/Index.md'),
    /\[out\]\(https:\/\/example\.com\/a\) \[share\]\(file:\/\/host\/a%20b\.xlsx\)/,
  );

  const before = vault.identities();
  fixture.clock.advance({ hours: 1 });
  await vault.export(app);
  assert.deepEqual(vault.identities(), before);
  assert.ok(!fixture.microsoft.requests.some(({ path }) => path.includes('/resources/')));
});

test('a filled mirror spares every page its request', async () => {
  await using fixture = await startFilled({ account: sections(3, 5) });
  using vault = temporaryVault();
  assert.equal((await vault.export(fixture.app)).requests, 1);
  assert.equal(vault.notes().length, 15);
});

test('a notebook outside the mirror is read live, once', async () => {
  await using fixture = await startFixture({ account: RICH });
  using vault = temporaryVault();
  await fixture.app.call('configure_mirror', { notebookIds: ['Home'] });

  await vault.export(fixture.app, { notebook: 'work' });
  assert.deepEqual(new Set(vault.notes().map((path) => path.split('/')[0])), new Set(['Work']));
  const { ink, id } = await fixture.app.call('get_page_content', {
    pageId: 'Work/Projects/Launch/Sketch',
    images: false,
  });
  await fixture.app.call('save_transcript', { pageId: id, inkVersion: ink.version, text: 'Terns' });

  const { report } = await vault.export(fixture.app, { notebook: 'work' });
  assert.deepEqual(report.pages, { written: 1, unchanged: 3, kept: 0, failed: 0 });
  assert.equal(fixture.microsoft.requests.filter(({ path }) => /content|\$value/.test(path)).length, 1);
  await assert.rejects(vault.export(fixture.app, { notebook: 'Nothing' }), { code: 'not_found' });
});

test('with the mirror off it waits out the hourly limit, and after a stop it reads no page twice', async () => {
  const env = { MIRROR_READ_ENABLED: 'false', GRAPH_REQUESTS_PER_HOUR: '20' };
  await using fixture = await startFixture({ account: sections(1, 40), env, limited: true });
  fixture.microsoft.throttle.limits.perHour = 20;
  using vault = temporaryVault();

  const first = await vault.export(fixture.app, { stopAt: /Going on in/ });
  assert.match(first.printed, /Going on in 1 h.*Stopped: 16 pages written.*Run the same command again/s);
  const second = await vault.export(fixture.app);

  assert.match(second.printed, /\d+% {2}about .* left, for .*Done: 24 pages written, 16 unchanged/s);
  assert.equal(second.requests, 24 + 2);
  assert.equal(fixture.microsoft.throttle.refused, 0);
});

test('a section with a password is named, and the rest is exported', async () => {
  await using fixture = await startFixture();
  using vault = temporaryVault();
  await vault.export(fixture.app);
  fixture.clock.advance({ hours: 1 });
  fixture.account.encryptSection('Home/Recipes');
  const before = vault.files();

  const { printed, report } = await vault.export(fixture.app);

  assert.match(printed, /- Home\/Recipes: Not exported\..*password.*Done, but for the above/s);
  assert.deepEqual([vault.files(), report.isWorthRepeating], [before, false]);
});

test('a picture or page that cannot be had is named, and the next run gets it', async () => {
  await using fixture = await startFixture({ account: RICH, env: { MIRROR_READ_ENABLED: 'false' } });
  using vault = temporaryVault();
  const { id } = await fixture.app.call('get_page_content', { pageId: 'Home/Recipes/Soup' });
  const plan = 'Work/Projects/Launch/Plan Q3.md';
  for (const matcher of ['/resources/', `${String(id)}/content`])
    fixture.faults.reply(matcher, { status: 503 }, { times: Infinity });

  const first = await vault.export(fixture.app);
  assert.match(
    first.printed,
    /- Home\/Recipes\/Soup: Not exported\..*1 failed\.\nRun the same command again/s,
  );
  assert.match(vault.body(plan), /^> \[!warning\] Not exported\n> A picture is missing\./);

  fixture.faults.clear();
  assert.match((await vault.export(fixture.app)).printed, /Done: 2 pages written, 3 unchanged/);
  assert.equal(vault.targets(plan).length, 3);
});

test("the command exports OneNote's own files, with no sign-in", async () => {
  using vault = temporaryVault();
  await writeNotebooks(join(vault.home, 'files'), { ...RICH, 'Work/Inbox': [] });
  const env = { ONENOTE_DATA_DIR: join(vault.home, 'data') };

  const { code, stdout, stderr } = await runCli(
    ['export', vault.root, '--files', join(vault.home, 'files')],
    { env },
  );

  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
  assert.match(stdout, /Done: 5 pages written/);
  assert.deepEqual(readFileSync(vault.at(vault.targets('Work/Projects/Launch/Plan Q3.md')[0]!)), chart);
  assert.match(
    vault.body('Work/Projects/Launch/Sketch.md'),
    /OneNote's automatic reading.*\n> terns nest\n$/,
  );
});
