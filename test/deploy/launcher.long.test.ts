import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

const native = { version: '1.0.0', optional: true, os: [process.platform], cpu: [process.arch] };
const locked = { 'node_modules/plain': { version: '1.0.0' }, 'node_modules/native': native };

/** A clone that holds only the launcher. Its PATH holds only the programs that a test writes. */
function clone({ installed = locked as object, node = '>=24' } = {}) {
  const folder = mkdtempDisposableSync(join(tmpdir(), 'onenote-mcp launcher-'));
  const at = (path: string) => join(folder.path, path);
  function write(path: string, content: string | object) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o755 });
  }

  for (const path of ['launch.js', 'launcher']) {
    cpSync(join(import.meta.dirname, '../../scripts', path), at(`scripts/${path}`), { recursive: true });
  }
  write('package.json', { type: 'module', engines: { node } });
  const foreign = { ...native, os: ['plan9'] };
  write('package-lock.json', { packages: { '': {}, ...locked, 'node_modules/foreign': foreign } });
  write('node_modules/.package-lock.json', { packages: installed });
  write('bin/npm', '#!/bin/sh\necho "npm $1"');

  const launcher = at('scripts/launch.js');
  const options = { env: { PATH: at('bin') }, encoding: 'utf8' } as const;
  function launch(...args: string[]) {
    const { status, stdout, stderr } = spawnSync(process.execPath, [launcher, ...args], options);
    return { status, stdout, stderr };
  }
  const start = () => spawn(process.execPath, [launcher, 'start'], options);
  const startInShell = () =>
    spawn('/bin/sh', ['-c', '"$0" "$1" start; true', process.execPath, launcher], options);
  return { write, launch, start, startInShell, [Symbol.dispose]: () => folder.remove() };
}

const echo = 'console.log(process.argv.slice(2).join("|")); process.exitCode = 3;';
const futureNode = '#!/bin/sh\n[ "$1" = --version ] && echo v99.10.0 || echo "future $*"';

test("it passes arguments and the exit code through, and adds nothing to a task's output", () => {
  using project = clone();
  project.write('src/cli/main.ts', echo);
  assert.deepEqual(project.launch('demo', '--serve', 'a $b'), {
    status: 3,
    stdout: 'demo|--serve|a $b\n',
    stderr: '',
  });
});

test('it installs, on stderr, when a package is missing, outdated or lacks its native build', () => {
  for (const installed of [
    {},
    { ...locked, 'node_modules/plain': { version: '0.9.0' } },
    { ...locked, 'node_modules/native': undefined },
  ]) {
    using project = clone({ installed });
    project.write('src/cli/main.ts', echo);
    assert.deepEqual(project.launch('start'), {
      status: 3,
      stdout: 'serve\n',
      stderr: 'Installing dependencies.\nnpm install\n',
    });
  }
});

test('a failed install stops the task', () => {
  using project = clone({ installed: {} });
  project.write('src/cli/main.ts', echo);
  project.write('bin/npm', '#!/bin/sh\nexit 1');
  const { status, stdout, stderr } = project.launch('start');
  assert.deepEqual({ status, stdout }, { status: 1, stdout: '' });
  assert.match(stderr, /could not install/);
});

test('on an old Node it says how to get a new one, or takes one from PATH', () => {
  using project = clone({ node: '>=99.5' });
  const { status, stderr } = project.launch('start');
  assert.equal(status, 1);
  assert.match(stderr, /^onenote-mcp needs Node 99\.5 or later, and this is v\d.* Install it from .*\n$/);
  project.write('bin/node', futureNode);
  assert.equal(project.launch('start').stdout, 'future src/cli/main.ts serve\n');
});

test('with micromamba it fetches Node once', () => {
  using project = clone({ node: '>=99.5' });
  project.write('package/bin/node', futureNode);
  project.write(
    'bin/micromamba',
    '#!/bin/sh\nPATH=/usr/bin:/bin\necho "$*"\n[ "$1" != create ] || { mkdir -p .cache; cp -R package "$5"; }',
  );
  const first = project.launch('start');
  assert.equal(first.stdout, 'future src/cli/main.ts serve\n');
  assert.match(first.stderr, /--override-channels --channel conda-forge nodejs=24/);
  assert.deepEqual(project.launch('start'), { ...first, stderr: '' });
});

test('`test` runs every test file but the long ones, unless given some', () => {
  using project = clone({ node: '>=99.5' });
  project.write('bin/node', futureNode);
  assert.match(
    project.launch('test', '--test-only').stdout,
    /global-setup\.ts .* --test-only test\/\*\*\/!\(\*\.long\)\.test\.ts\n$/,
  );
  assert.match(project.launch('test:long').stdout, / test\/\*\*\/\*\.long\.test\.ts\n$/);
  assert.match(project.launch('test', 'test/one.test.ts').stdout, /concurrency=\d test\/one\.test\.ts\n$/);
});

test('a signal reaches the task, and the launcher ends as the task does', async () => {
  using project = clone();
  project.write(
    'src/cli/main.ts',
    'process.on("SIGTERM", () => process.exit(7)); console.log("up"); setTimeout(() => {}, 30_000);',
  );
  for (const [signal, ending] of [
    ['SIGTERM', [7, null]],
    ['SIGINT', [null, 'SIGINT']],
  ] as const) {
    const launcher = project.start();
    await once(launcher.stdout, 'data');
    launcher.kill(signal);
    assert.deepEqual(await once(launcher, 'close'), ending);
  }
});

test('the task is stopped when the shell that npm started is', async () => {
  using project = clone();
  project.write(
    'src/cli/main.ts',
    'process.on("SIGTERM", () => { console.log("stopped"); process.exit(); }); console.log("up"); setTimeout(() => console.log("orphaned"), 10_000);',
  );
  const shell = project.startInShell();
  await once(shell.stdout, 'data');
  shell.kill('SIGTERM');
  assert.equal(String(await once(shell.stdout, 'data')), 'stopped\n');
});
