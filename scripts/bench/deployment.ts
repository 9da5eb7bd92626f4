/** The built executable on the local store, signed in to a simulated account and with its mirror full. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { systemClock } from '../../src/core/clock.ts';
import { Signer } from '../../src/core/signing.ts';
import { generateAccount } from '../../src/simulator/generate.ts';
import type { AccountLiteral } from '../../src/simulator/onenote/literal.ts';
import { SignedTokens } from '../../src/oauth/tokens.ts';
import { installation } from '../../test/cli/installation.ts';
import { secrets } from '../../test/support/app.ts';
import { childEnv } from '../../test/support/cli.ts';
import { time } from './measure.ts';
import { spawnServer } from './process.ts';

const EXECUTABLE = 'dist/cli/main.js';

export type Deployment = Awaited<ReturnType<typeof deploy>>;

export async function deploy(pageCount: number) {
  const { account, pages } = generateAccount({ pages: pageCount });
  return { ...(await deployAccount(account)), pages };
}

export async function deployAccount(account: AccountLiteral) {
  const installed = await installation({ account, limits: false });
  const env = {
    ...installed.env,
    ...secrets,
    GRAPH_REQUESTS_PER_MINUTE: '100000',
    GRAPH_REQUESTS_PER_HOUR: '1000000',
    MIRROR_SYNC_REQUEST_BUDGET: '350',
    MCP_REQUESTS_PER_SECOND: '100000',
  };
  const fill = await time(() =>
    promisify(execFile)(process.execPath, [EXECUTABLE, 'sync'], { env: childEnv(env) }),
  );
  const serve = (port: number, settings?: Record<string, string>) => serverWith(env, port, settings);
  return { ...installed, fillMs: fill.ms, serve };
}

const tokens = new SignedTokens(new Signer(secrets.MCP_TOKEN_SIGNING_KEY), systemClock);

export function serverWith(env: Record<string, string>, port: number, settings: Record<string, string> = {}) {
  const server = spawnServer([EXECUTABLE, 'serve'], port, { ...env, ...secrets, ...settings });
  const audience = `http://localhost:${port}/mcp`;
  const token = tokens.issue('access', {
    clientId: secrets.MCP_OAUTH_CLIENT_ID,
    audience,
    connectionId: 'bench',
  });
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };

  /** Fails unless the tool answers with a result. */
  async function call(name: string, args: Record<string, unknown> = {}) {
    const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
    const { result } = JSON.parse(await server.send('/mcp', JSON.stringify(message), headers));
    if (result.isError) throw new Error(`${name} failed: ${result.content[0].text}`);
    return result.structuredContent ?? JSON.parse(result.content[0].text);
  }
  return { ...server, call };
}
