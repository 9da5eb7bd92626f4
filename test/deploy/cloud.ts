import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { parse } from 'yaml';

const projectFile = (path: string) => join(import.meta.dirname, '../..', path);
const standIn = (name: string) => join(import.meta.dirname, 'stand-ins', name);

export const deployWorkflow = parse(readFileSync(projectFile('.github/workflows/deploy.yml'), 'utf8'));

/** An empty cloud: scripts run with stand-ins for its command-line tools, which record each call. */
export function emptyCloud() {
  const folder = mkdtempDisposableSync(join(tmpdir(), 'onenote-mcp-deploy-'));
  const at = (path: string) => join(folder.path, path);
  mkdirSync(at('bin'));
  for (const name of ['gcloud', 'az']) symlinkSync(standIn(name), at(`bin/${name}`));
  for (const name of ['docker', 'curl', 'sleep']) symlinkSync(standIn('recorder'), at(`bin/${name}`));

  const read = (path: string) => (existsSync(at(path)) ? readFileSync(at(path), 'utf8') : '');

  function bash(args: string[], env: Record<string, string>) {
    rmSync(at('calls'), { force: true });
    const { status, stdout, stderr } = spawnSync('bash', args, {
      cwd: folder.path,
      encoding: 'utf8',
      env: {
        PATH: at('bin') + delimiter + process.env.PATH,
        STAND_IN: folder.path,
        RECORDER: standIn('recorder'),
        RUNNER_TEMP: folder.path,
        ...env,
      },
    });
    const records = read('calls').split('\0\x1e\0').slice(0, -1);
    const calls = records.map((record) => record.split('\0'));
    return { status, stdout, stderr, calls, lines: calls.map((call) => call.join(' ')) };
  }

  return {
    at,
    read,
    script: (name: string, args: string[], env = {}) => bash([projectFile(`scripts/${name}`), ...args], env),

    /** One step of the deploy workflow, as GitHub would run it with these repository variables. */
    step(name: string, variables: Record<string, string>, extra = {}) {
      const steps = Object.values<{ steps?: { name?: string; run: string; env?: object }[] }>(
        deployWorkflow.jobs,
      );
      const step = steps.flatMap((job) => job.steps ?? []).find((candidate) => candidate.name === name)!;
      const contexts: Record<string, string> = {
        'toJSON(vars)': JSON.stringify(variables),
        'github.sha': 'c0ffee',
      };
      const env = Object.entries<string>({ ...deployWorkflow.env, ...step.env }).map(([key, text]) => [
        key,
        text.replace(/\$\{\{ (?:vars\.)?(.+?) \}\}/g, (_, term) => contexts[term] ?? variables[term] ?? ''),
      ]);
      return bash(['-eo', 'pipefail', '-c', step.run], { ...Object.fromEntries(env), ...extra });
    },

    [Symbol.dispose]: () => folder.remove(),
  };
}

export const bootstrapArguments = ['--project', 'my-notes', '--repo', 'Ada/onenote-mcp'];

/** The variables that the bootstrap script's last lines tell a person to set. */
export function printedVariables(stdout: string): Record<string, string> {
  const settings = stdout.matchAll(/^ +gh variable set (\w+) --repo \S+(?: --body (\S+))?$/gm);
  return Object.fromEntries(settings.map(([, name, value]) => [name, value ?? 'typed-at-the-prompt']));
}
