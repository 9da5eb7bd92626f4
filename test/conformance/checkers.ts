import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposable } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const loopbackOnly = import.meta.resolve('../support/loopback-only.ts');

/** Starts a checker's own executable in a temporary folder, which is also its home. It cannot leave loopback. */
export async function startChecker(bin: 'conformance' | 'mcp-inspector', args: string[]) {
  const home = await mkdtempDisposable(join(tmpdir(), 'onenote-mcp-checker-'));
  const program = fileURLToPath(new URL(`../../node_modules/.bin/${bin}`, import.meta.url));
  const child = spawn(process.execPath, ['--import', loopbackOnly, program, ...args], {
    cwd: home.path,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { HOME: home.path, MCP_STORAGE_DIR: home.path, MCP_INSPECTOR_SECRET_STORE: 'memory' },
  });
  let stdout = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => (stdout += chunk));
  const exited = Promise.all([once(child, 'close'), text(child.stderr)]).then(([[code], stderr]) => ({
    code: code as number | null,
    stdout,
    stderr,
  }));
  return {
    folder: home.path,
    stdout: child.stdout,
    exited,
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await exited;
      await home.remove();
    },
  };
}

/** The conformance suite cannot send a token. This adds one, and passes all else on, Host and Origin included. */
export async function startTokenProxy(port: number, token: string) {
  const proxy = createServer((incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const onward = request({ host: '127.0.0.1', port, method, path, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(onward).on('error', () => outgoing.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => proxy.close().closeAllConnections(),
  };
}
