import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { MB } from '../../src/core/limits.ts';
import { playBrowser } from '../../src/demo/sign-in.ts';
import { childEnv, cliPath, spawnCli } from '../support/cli.ts';
import { blocksOf, clientInfo, errorText } from '../support/mcp-client.ts';
import { installation } from './installation.ts';

const launch = (env: Record<string, string>, ...args: string[]) => ({
  command: process.execPath,
  args: [cliPath, 'stdio', ...args],
  env: childEnv(env),
  stderr: 'ignore' as const,
});

async function start(env: Record<string, string>, ...args: string[]) {
  const client = new Client(clientInfo);
  await client.connect(new StdioClientTransport(launch(env, ...args)));
  const call = (name: string, given = {}) => client.callTool({ name, arguments: given });
  return {
    client,
    call,
    data: async (name: string, given = {}) => JSON.parse(blocksOf(await call(name, given))[0]!.text),
    [Symbol.asyncDispose]: () => client.close(),
  };
}

test('two copies share a new data folder, its first sign-in and its cursors', async () => {
  await using home = await installation({ signedIn: false });
  const env = { ...home.microsoft.env, HOME: home.folder };
  const starting = [start(env), start(env)] as const;
  await using one = await starting[0];
  await using other = await starting[1];

  assert.match(errorText(await one.call('list_notebooks')), /connect_account/);
  const { connect_url } = await one.data('connect_account');
  assert.equal((await playBrowser(connect_url)).status, 200);

  const first = await other.data('list_pages', { sectionId: 'Work/Meetings', top: 1 });
  const second = await one.data('list_pages', { cursor: first.nextCursor });
  assert.deepEqual(
    [...first.items, ...second.items].map(({ title }) => title).sort((a, b) => a.localeCompare(b)),
    ['Kickoff', 'Retro'],
  );
});

test('a client that tries the modern revision first falls back, and --connector picks the tools', async (t) => {
  await using home = await installation({ signedIn: false });
  const modern = await import('@modelcontextprotocol/client');
  const stdio = await import('@modelcontextprotocol/client/stdio');
  const client = new modern.Client(clientInfo, { versionNegotiation: { mode: 'auto' } });
  t.after(() => client.close());
  await client.connect(new stdio.StdioClientTransport(launch(home.env, '--connector', 'sharepoint')));

  assert.match((await client.listTools()).tools[0]!.name, /^sharepoint__/);
});

test('a call past 6 MB is refused by name, and the connection lives on', async () => {
  await using home = await installation({ signedIn: false });
  await using stdio = await start(home.env);
  assert.match(
    errorText(await stdio.call('list_pages', { sectionId: 'x'.repeat(11 * MB) })),
    /limit of 6 MB/,
  );
  assert.deepEqual(await stdio.client.ping(), {});
});

test('when its input closes it finishes the call under way and exits, having printed only protocol', async () => {
  await using home = await installation();
  await using stdio = spawnCli(['stdio'], { env: { ...home.env, MIRROR_BACKGROUND_SYNC: 'true' } });
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list_notebooks' } };

  stdio.child.stdin.end(`my diary\n${JSON.stringify(call)}\r\n`);

  const { code, stdout, stderr } = await stdio.exited;
  assert.equal(code, 0);
  assert.equal(JSON.parse(stdout).result.structuredContent.count, 1);
  assert.match(stderr, /stdio-message-unreadable/);
  assert.doesNotMatch(stderr, /diary/);
});
