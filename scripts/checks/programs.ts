import assert from 'node:assert/strict';
import { spawn, spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { once } from 'node:events';

/** Nothing that a check starts needs longer; past it, a hang becomes a failure. */
const TIMEOUT_MS = 120_000;

/** A command of the product, with the whole of its environment. */
export interface Program {
  command: string;
  args: string[];
  cwd?: string;
  env: Record<string, string>;
}

/** A person's shell: none of the settings that the npm which runs this check hands down. */
export const plainEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|userconfig|cache)$)/.test(name)),
);

/** Runs a build tool to its end and returns its output. It blocks, so it must not need the simulator. */
export function runTool(command: string, args: string[], options: SpawnSyncOptions = {}): string {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    env: plainEnv,
    ...options,
    encoding: 'utf8',
  });
  assert.equal(status, 0, `${[command, ...args].join(' ')} failed:\n${error?.message ?? stdout + stderr}`);
  return stdout;
}

export function start({ command, args, ...options }: Program) {
  const child = spawn(command, args, { ...options, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close');
  const failure = (what: string) => `${[command, ...args].join(' ')} ${what}:\n${output}`;

  return {
    /** The first match in what it has printed or will print. */
    async printed(pattern: RegExp): Promise<string> {
      for (;;) {
        const match = pattern.exec(output);
        if (match) return match[0];
        assert.ok(child.stdout.readable, failure(`ended without printing ${pattern}`));
        await Promise.race([once(child.stdout, 'data'), closed]);
      }
    },
    async succeeds(signal?: 'SIGTERM'): Promise<void> {
      if (signal) child.kill(signal);
      const [code] = await closed;
      assert.equal(code, 0, failure(`ended with ${code}`));
    },
    async [Symbol.asyncDispose]() {
      child.kill('SIGTERM');
      await closed;
    },
  };
}

export async function check(name: string, work: () => unknown): Promise<void> {
  await work();
  console.log(`ok  ${name}`);
}
