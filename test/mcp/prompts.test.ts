import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { startApp } from '../support/app.ts';
import { childEnv, cliPath } from '../support/cli.ts';

const NAMES = ['weekly_review', 'prepare_meeting', 'transcribe_handwriting', 'file_quick_notes'];

const app = await startApp({ signedIn: false });
after(() => app[Symbol.asyncDispose]());

async function textOf(client: Client, name: string, args: Record<string, string> = {}) {
  const { messages } = await client.getPrompt({ name, arguments: args });
  assert.deepEqual(
    messages.map(({ role }) => role),
    ['user'],
  );
  return (messages[0]!.content as { text: string }).text;
}

const namesIn = async (client: Client) => (await client.listPrompts()).prompts.map(({ name }) => name);

for (const era of ['legacy', 'modern'] as const) {
  test(`a ${era} client lists and gets the prompts, and is told what is wrong with a request`, async () => {
    const client = await app.client('main', era);
    assert.deepEqual(await namesIn(client), NAMES);
    assert.match(
      await textOf(client, 'weekly_review', { since: ' ' }),
      /since seven days ago\. It is now 2026-12-01T/,
    );
    assert.match(
      await textOf(client, 'prepare_meeting', { topic: 'a "b"\n1. c' }),
      /is "a \\"b\\"\\n1\. c"\./,
    );

    await assert.rejects(textOf(client, 'nothing'), { code: -32602, message: /no prompt named "nothing"/ });
    await assert.rejects(textOf(client, 'prepare_meeting'), {
      code: -32602,
      message: /needs the argument topic/,
    });
    await assert.rejects(textOf(client, 'prepare_meeting', { topic: 'x'.repeat(501) }), /limit of 500/);
    assert.equal((await app.client('research', era)).getServerCapabilities()!.prompts, undefined);
  });
}

for (const isReadOnly of [false, true]) {
  test(`the prompts name only tools that a ${isReadOnly ? 'read-only' : 'full'} server has`, async () => {
    await using server = await startApp({ signedIn: false, env: { MCP_READ_ONLY: `${isReadOnly}` } });
    const client = await server.client();
    const tools = (await client.listTools()).tools.map(({ name }) => name);
    const texts = await Promise.all(NAMES.map((name) => textOf(client, name, { topic: 'x' })));
    const mentioned = texts.join().match(/\b[a-z]+_\w+/g)!;

    assert.deepEqual(
      mentioned.filter((name) => !tools.includes(name)),
      [],
    );
    assert.equal(mentioned.includes('create_page'), !isReadOnly);
    assert.equal(texts[3]!.includes('cannot change OneNote'), isReadOnly);
  });
}

test('they are served over stdio', async (t) => {
  const client = new Client({ name: 'test', version: '1' });
  const launch = { command: process.execPath, args: [cliPath, 'stdio'], env: childEnv(app.env) };
  await client.connect(new StdioClientTransport({ ...launch, stderr: 'ignore' }));
  t.after(() => client.close());

  assert.deepEqual(await namesIn(client), NAMES);
  assert.match(await textOf(client, 'transcribe_handwriting', { page: 'Sketch' }), /The page is "Sketch"/);
});
