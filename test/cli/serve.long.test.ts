import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { authorize } from '../../src/demo/oauth-client.ts';
import { runCli, spawnCli } from '../support/cli.ts';
import { blocksOf, connectClient, withBearer } from '../support/mcp-client.ts';
import { installation } from './installation.ts';

const portOf = async (serve: ReturnType<typeof spawnCli>) =>
  (await serve.printed('stdout', /"port":(\d+)/))[1]!;

/** Connects as a person would, with nothing but what `serve` printed. */
async function connect(serve: ReturnType<typeof spawnCli>) {
  const [, endpointUrl = '', clientId = ''] = await serve.printed(
    'stderr',
    /claude mcp add .* (\S+) --client-id (\S+)/,
  );
  const [, name = '', file = ''] = await serve.printed('stderr', /Client secret +(\w+) in (.*)/);
  const clientSecret = JSON.parse(await readFile(file, 'utf8'))[name];
  const { accessToken } = await authorize({ endpointUrl, clientId, clientSecret });
  const client = await connectClient(
    endpointUrl,
    'legacy',
    withBearer(() => accessToken),
  );
  return { client, clientSecret };
}

test('a client connects from what is printed, and SIGTERM lets its call finish', async () => {
  await using home = await installation();
  await using serve = spawnCli(['serve'], home);
  const { client, clientSecret } = await connect(serve);

  const hold = home.microsoft.faults.hold('/onenote/');
  const answer = client.callTool({ name: 'list_notebooks', arguments: {} });
  await hold.reached;
  serve.child.kill('SIGTERM');
  await serve.printed('stdout', /"stopping"/);
  hold.release();

  assert.match(blocksOf(await answer)[0]!.text, /"displayName":"Work"/);
  const { code, stdout, stderr } = await serve.exited;
  assert.equal(code, 0);
  assert.equal(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .findLast(({ tool }) => tool).tool,
    'list_notebooks',
  );
  assert.ok(!(stdout + stderr).includes(clientSecret));
});

test('a connection outlives a restart, and a port in use is named', async () => {
  await using home = await installation({ signedIn: false });
  await using first = spawnCli(['serve'], home);
  const { client } = await connect(first);
  const env = { ...home.env, PORT: await portOf(first) };

  const refused = await runCli(['serve'], { env });
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /^Port \d+ is already in use\.\n.*set PORT to another\.\n$/);

  first.child.kill('SIGINT');
  assert.equal((await first.exited).code, 0);
  await using second = spawnCli(['serve'], { env });
  await portOf(second);
  assert.deepEqual(await client.ping(), {});
});

test('it fills the mirror by itself, and SIGTERM ends that run although a request hangs', async () => {
  await using home = await installation();
  const hanging = home.microsoft.faults.hang('/content');
  await using serve = spawnCli(['serve'], { env: { ...home.env, MIRROR_BACKGROUND_SYNC: '' } });

  await Promise.race([hanging, serve.exited]);
  serve.child.kill('SIGTERM');
  const { code, stdout } = await serve.exited;
  assert.equal(code, 0);
  assert.match(stdout, /"sync-completed".*"done":false.*"pagesFailed":0/);
});

/** Arguments for Node that resolve each import by `expression`, over `name`, `context` and `next`. */
function resolving(expression: string) {
  const hook = `process.getBuiltinModule('node:module').registerHooks({ resolve: (name, context, next) => ${expression} })`;
  return ['--import', `data:text/javascript,${encodeURIComponent(hook)}`];
}

test('/health answers while the rest loads, and other requests wait for it', async () => {
  await using home = await installation({ signedIn: false });
  const port = await (async () => {
    await using probe = spawnCli(['serve'], home);
    return await portOf(probe);
  })();
  const pause = `console.error('paused'); await new Promise((go) => process.stdin.once('data', go));`;
  const paused = `name === './site.ts' ? { shortCircuit: true, url: 'data:text/javascript,' + encodeURIComponent(
    ${JSON.stringify(pause)} + 'export * from ' + JSON.stringify(next(name, context).url)) } : next(name, context)`;
  await using serve = spawnCli(['serve'], { env: { ...home.env, PORT: port }, nodeArgs: resolving(paused) });
  await serve.printed('stderr', /paused/);

  const waiting = fetch(`http://127.0.0.1:${port}/mcp`, { method: 'POST' });
  assert.equal((await fetch(`http://127.0.0.1:${port}/health`)).status, 200);
  assert.equal(serve.output.stdout, '');
  serve.child.stdin.write('go');

  assert.equal((await waiting).status, 401);
  await serve.printed('stdout', /"path":"\/health"/);
});

test('the server starts without the libraries that only some calls need', async () => {
  await using home = await installation({ signedIn: false });
  const onFirstUse = /^(?:htmlparser2|@exodus|@azure|@google-cloud|@resvg|sharp|tinypool)/;
  const nodeArgs = resolving(`next(${onFirstUse}.test(name) ? 'loaded-too-soon-' + name : name, context)`);
  await using serve = spawnCli(['serve'], { env: home.env, nodeArgs });
  assert.equal((await fetch(`http://127.0.0.1:${await portOf(serve)}/health`)).status, 200);
});

test('a failure to load exits 1 with cause and next step', async () => {
  await using home = await installation({ signedIn: false });
  const nodeArgs = resolving(`next(name === 'express' ? 'missing-package' : name, context)`);
  const broken = await runCli(['serve'], { env: home.env, nodeArgs });
  const noFolder = await runCli(['serve'], {
    env: { ...home.env, ONENOTE_DATA_DIR: join(home.folder, 'store.sqlite', 'x') },
  });

  assert.deepEqual([broken.code, noFolder.code], [1, 1]);
  assert.match(
    broken.stderr,
    /^Part of onenote-mcp could not be loaded: .*missing-package.*\nInstall it again.*\n$/,
  );
  assert.match(noFolder.stderr, /^The local store .* cannot be used .*\nCheck that ONENOTE_DATA_DIR .*\n$/);
});
