import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import sharp from 'sharp';
import { version } from '../../src/core/version.ts';
import { authorize } from '../../src/demo/oauth-client.ts';
import { playBrowser } from '../../src/demo/sign-in.ts';
import { start, type Program } from './programs.ts';

const handwrittenPage = 'Work/Field notes/Site visit';
const client = { clientId: 'check', clientSecret: crypto.randomUUID() };

export const serverSettings = {
  HOST: '127.0.0.1',
  PORT: '0',
  MCP_OAUTH_CLIENT_ID: client.clientId,
  MCP_OAUTH_CLIENT_SECRET: client.clientSecret,
};

/** Starts a server with `serverSettings`, uses it as a client would, and stops it as Cloud Run would. */
export async function checkServer(program: Program, { signIn }: { signIn: boolean }): Promise<void> {
  await using server = start(program);
  const url = `http://localhost:${await server.printed(/(?<="event":"listening","port":)\d+(?=,)/)}`;
  assert.deepEqual(await (await fetch(`${url}/health`)).json(), { status: 'ok', version });

  const { accessToken } = await authorize({ endpointUrl: `${url}/mcp`, ...client });
  const requestInit = { headers: { Authorization: `Bearer ${accessToken}` } };
  await checkTools(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }), { signIn });
  await server.succeeds('SIGTERM');
}

/** Reads the sample's handwritten page, after signing in through `connect_account` if asked to. */
export async function checkTools(transport: Transport, { signIn }: { signIn: boolean }): Promise<void> {
  const mcp = new Client({ name: 'check', version });
  async function call(name: string, args = {}) {
    const result = CallToolResultSchema.parse(await mcp.callTool({ name, arguments: args }));
    assert.ok(!result.isError, JSON.stringify(result.content));
    return result;
  }

  await mcp.connect(transport);
  try {
    if (signIn) {
      const { structuredContent } = await call('connect_account');
      assert.equal((await playBrowser(String(structuredContent?.connect_url))).status, 200);
    }
    const { content } = await call('get_page_content', { pageId: handwrittenPage });
    const image = content.find((block) => block.type === 'image');
    assert.ok(image, 'The handwritten page came without a picture.');
    await assertInk(Buffer.from(image.data, 'base64'));
  } finally {
    await mcp.close();
  }
}

export async function assertInk(png: Buffer): Promise<void> {
  assert.equal((await sharp(png).metadata()).format, 'png');
  const [red] = (await sharp(png).stats()).channels;
  assert.ok(red && red.min < 128 && red.mean > 200, 'The picture is not dark strokes on a light ground.');
}
