import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdir, mkdtempDisposable, readdir, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import sharp from 'sharp';
import { authorize } from '../../src/demo/oauth-client.ts';
import { runCli, spawnCli } from '../support/cli.ts';
import { blocksOf, connectClient, withBearer } from '../support/mcp-client.ts';

/** A folder to run in, with a temporary folder of its own and settings that would break the demo if it read them. */
async function desk() {
  const folder = await mkdtempDisposable(join(tmpdir(), 'onenote-mcp-test-'));
  const env = {
    TMPDIR: join(folder.path, 'tmp'),
    NODE_DISABLE_COMPILE_CACHE: '1',
    ONENOTE_DATA_DIR: join(folder.path, 'own-notes'),
    MCP_READ_ONLY: 'true',
    MIRROR_READ_ENABLED: 'false',
    PORT: 'wrong',
  };
  await mkdir(env.TMPDIR);
  return { ...folder, cwd: folder.path, env };
}

test("the tour shows real results, saves the README's picture and leaves nothing else", async () => {
  await using place = await desk();
  const { code, stdout, stderr } = await runCli(['demo'], place);

  assert.deepEqual([code, stderr], [0, '']);
  for (const shown of [
    /Work\/Footbridge\/Meetings$/m,
    /Saved .*handwriting\.png/,
    /Site visit \(transcript\): East pier/,
    /Fisherman’s soup \(text\)/,
    /\[ \] Order the swing bearing .*\[x\] Order the swing bearing/s,
    /- The council will recieve .*\n +\+ The council will receive /,
    /\| Steel deck +\| Nordverk/,
  ]) {
    assert.match(stdout, shown);
  }
  const [, left, counted] = /(\d+) of this hour's 400 .*counted (\d+) to OneNote/s.exec(stdout)!;
  assert.equal(Number(left) + Number(counted), 400);

  const saved = await readFile(/Saved (.*annotated-page\.png)/.exec(stdout)![1]!);
  const shipped = await readFile(new URL('../../docs/handwriting.png', import.meta.url));
  const [now, then] = await Promise.all([saved, shipped].map((png) => sharp(png).metadata()));
  assert.deepEqual(
    [now!.format, now!.width, now!.height],
    [then!.format, then!.width, then!.height],
    'Copy onenote-output/annotated-page.png from "npm run demo" to docs/handwriting.png.',
  );
  assert.equal(existsSync(place.env.ONENOTE_DATA_DIR), false);
  assert.deepEqual(await readdir(place.env.TMPDIR), []);
});

test('where the picture cannot be saved, it says so', async () => {
  await using place = await desk();
  await writeFile(join(place.cwd, 'onenote-output'), '');
  const { code, stderr } = await runCli(['demo'], place);
  assert.equal(code, 1);
  assert.match(stderr, /^Could not save .*\nRun the command in a folder that you can write to\.\n$/);
  assert.deepEqual(await readdir(place.env.TMPDIR), []);
});

test('--serve can be joined in both ways that it prints, and stops cleanly', async () => {
  await using place = await desk();
  await using demo = spawnCli(['demo', '--serve'], place);
  const [, endpointUrl = '', clientId = '', clientSecret = '', printedToken = ''] = await demo.printed(
    'stdout',
    /OneNote +(http\S+).*Client id +(\S+).*Client secret +(\S+).*Bearer (\S+)\n/s,
  );

  for (const token of [
    printedToken,
    (await authorize({ endpointUrl, clientId, clientSecret })).accessToken,
  ]) {
    const client = await connectClient(
      endpointUrl,
      'legacy',
      withBearer(() => token),
    );
    const result = await client.callTool({ name: 'list_todos', arguments: {} });
    assert.match(blocksOf(result)[0]!.text, /Order the swing bearing/);
    await client.close();
  }

  demo.child.kill('SIGINT');
  const { code, stderr } = await demo.exited;
  assert.deepEqual([code, stderr], [0, '']);
  assert.deepEqual(await readdir(place.env.TMPDIR), []);
});
