/** `npm run bench [-- NAME [ARGUMENT…]]`. Each benchmark has a process of its own, and prints a Markdown table. */
import { spawnSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';

const BENCHMARKS = ['ink', 'growth', 'server'];

function node(...args: string[]) {
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const [chosen, ...rest] = process.argv.slice(2);
if (chosen && !BENCHMARKS.includes(chosen)) {
  console.error(`Name one of these, or none to run them all: ${BENCHMARKS.join(', ')}.`);
  process.exit(2);
}

node('scripts/build.ts');
const gigabytes = Math.round(totalmem() / 2 ** 30);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}, ${gigabytes} GB`);
for (const name of chosen ? [chosen] : BENCHMARKS) {
  console.log();
  node('--no-warnings', `scripts/bench/${name}.ts`, ...rest);
}
