import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const cliPath = fileURLToPath(new URL('../../src/cli/main.ts', import.meta.url));

/** These keep a child on loopback. Nothing else is inherited, so a developer's own settings stay out. */
const inherited =
  /^(PATH|TMPDIR|NODE_OPTIONS|NODE_COMPILE_CACHE|GOOGLE_CLOUD_PROJECT|FIRESTORE_EMULATOR_HOST|METADATA_SERVER_DETECTION|GCE_METADATA_HOST|CLOUDSDK_CONFIG)$/;

export function childEnv(env: Record<string, string>) {
  const kept = Object.entries(process.env).filter(([name]) => inherited.test(name));
  return { ...(Object.fromEntries(kept) as Record<string, string>), ...env };
}

interface Options {
  env?: Record<string, string>;
  cwd?: string;
  /** Arguments for Node itself. */
  nodeArgs?: string[];
}

/** The real command line in a child process, which is killed on disposal if it still runs. */
export function spawnCli(args: string[], { env = {}, cwd, nodeArgs = [] }: Options = {}) {
  const child = spawn(process.execPath, [...nodeArgs, cliPath, ...args], {
    env: childEnv(env),
    cwd,
    timeout: 120_000,
    killSignal: 'SIGKILL',
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  }
  const exited = once(child, 'close').then(([code]) => ({ code: code as number | null, ...output }));

  /** The first match of `pattern` in all that the stream has printed or will print. */
  async function printed(stream: 'stdout' | 'stderr', pattern: RegExp) {
    for (;;) {
      const match = pattern.exec(output[stream]);
      if (match) return match;
      const next = await Promise.race([once(child[stream], 'data'), exited]);
      if ('code' in next && !pattern.test(output[stream])) {
        throw new Error(
          `It exited with ${next.code} before printing ${pattern}:\n${output.stdout}${output.stderr}`,
        );
      }
    }
  }

  return {
    child,
    output,
    exited,
    printed,
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

/** Runs a command to its end, with nothing on standard input. */
export function runCli(args: string[], options?: Options) {
  const { child, exited } = spawnCli(args, options);
  child.stdin.end();
  return exited;
}
