// Every npm script starts here, so that a fresh clone works with nothing run before it. This file and launcher/
// are plain JavaScript for Node 20, and write only to stderr: stdout belongs to the task.
import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { isatty } from 'node:tty';
import { installDependencies, refuseBrokenGlobalInstall } from './launcher/dependencies.js';
import { findNode } from './launcher/node.js';
import { root, stop } from './launcher/project.js';

const [task, ...rest] = process.argv.slice(2);
const shell = process.ppid;

const cli = 'src/cli/main.ts';
const oxfmt = 'node_modules/oxfmt/bin/oxfmt';
const runTests = (filesAtOnce) => [
  '--test',
  '--test-global-setup=test/support/global-setup.ts',
  `--test-concurrency=${filesAtOnce}`,
];
/** A test process lives for seconds: too briefly to need a small heap, or to repay V8's slowest compiler. */
const SHORT_LIVED = ['--min-semi-space-size=32', '--max-semi-space-size=64', '--max-opt=2'];
const cores = Math.min(availableParallelism(), 8);
/** What each test task runs when no file is named. */
const testFiles = { test: 'test/**/!(*.long).test.ts', 'test:long': 'test/**/*.long.test.ts' };

/** Each task's arguments to Node 24. */
const tasks = new Map(
  Object.entries({
    start: [cli, 'serve'],
    bootstrap: [cli, 'bootstrap'],
    demo: [cli, 'demo'],
    call: [cli, 'call'],
    test: [...SHORT_LIVED, ...runTests(cores + 1)],
    'test:long': runTests(cores),
    build: ['scripts/build.ts'],
    bench: ['scripts/bench/run.ts'],
    docs: ['scripts/generate-docs.ts'],
    record: ['scripts/record.ts'],
    chaos: [...runTests(1), 'test/chaos/long.ts'],
    lint: ['node_modules/oxlint/bin/oxlint', '--type-aware', '--deny-warnings', 'src', 'test', 'scripts'],
    format: [oxfmt],
    'format:check': [oxfmt, '--check'],
    typecheck: ['node_modules/typescript/bin/tsc'],
    'check:package': ['scripts/checks/package.ts'],
    'check:image': ['scripts/checks/image.ts'],
  }),
);

if (!tasks.has(task)) stop(`Name a task: ${[...tasks.keys()].join(', ')}.`);
if (task in testFiles && !rest.some((argument) => argument.endsWith('.ts'))) rest.push(testFiles[task]);
// Every test file is a process, and would otherwise strip the types from the same sources and compile them again.
if (tasks.get(task).includes('--test')) process.env.NODE_COMPILE_CACHE ??= join(root, '.cache/compiled');

refuseBrokenGlobalInstall();
const node = findNode();
if (node !== process.execPath) process.env.PATH = dirname(node) + delimiter + process.env.PATH;
installDependencies();

const child = spawn(node, [...tasks.get(task), ...rest], { cwd: root, stdio: 'inherit' });
for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
// A terminal sends Ctrl-C to the task too, and a second one would cut its clean shutdown short.
process.on('SIGINT', () => isatty(0) || child.kill('SIGINT'));
// npm passes a signal only to the shell that runs this script, and Debian's shell dies without passing it on.
const orphanWatch = setInterval(() => {
  if (process.ppid !== shell && !child.killed) child.kill('SIGTERM');
}, 200);
child.on('exit', (code, signal) => {
  clearInterval(orphanWatch);
  process.exitCode = code ?? 1;
  if (!signal) return;
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
