/** A server in a process of its own, timed and weighed from outside. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, createServer, request, type OutgoingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { childEnv } from '../../test/support/cli.ts';
import { peakMegabytesOf } from './measure.ts';

export type ServerProcess = ReturnType<typeof spawnServer>;

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export function spawnServer(args: string[], port: number, env: Record<string, string> = {}) {
  const child = spawn(process.execPath, args, {
    env: childEnv({ ...env, PORT: `${port}` }),
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  const agent = new Agent({ keepAlive: true });

  /** Keeps knocking until the server listens. */
  async function send(path: string, body?: string, headers?: OutgoingHttpHeaders): Promise<string> {
    const outgoing = request({
      host: '127.0.0.1',
      port,
      path,
      agent,
      headers,
      method: body ? 'POST' : 'GET',
    });
    try {
      const [response] = await once(outgoing.end(body), 'response');
      const reply = await text(response);
      if (response.statusCode !== 200) throw new Error(`${path} answered ${response.statusCode}: ${reply}`);
      return reply;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ECONNREFUSED' || child.exitCode !== null) throw error;
      await setTimeout(2);
      return send(path, body, headers);
    }
  }

  return {
    send,
    megabytes: () =>
      Number(execFileSync('ps', ['-o', 'rss=', '-p', `${child.pid}`], { encoding: 'utf8' })) / 1024,
    peakMegabytes: () => peakMegabytesOf(child.pid!),
    async [Symbol.asyncDispose]() {
      agent.destroy();
      child.kill();
      await exited;
    },
  };
}

const BARE = `require('node:http')
  .createServer((request, response) => request.resume().on('end', () => response.end('{}')))
  .listen(process.env.PORT, '127.0.0.1')`;

export const spawnBareServer = (port: number): ServerProcess => spawnServer(['--eval', BARE], port);
