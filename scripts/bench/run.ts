/** `npm run bench [-- NAME… [NUMBER…]]`. Each benchmark has a process of its own, and prints a Markdown table. */
import { spawnSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';

/** The file of each, in this folder. */
const BENCHMARKS = [
  'ink', // Drawing handwriting, beside a plain renderer
  'compose', // An annotated printout, from the running server
  'section-files', // The parser of OneNote's own files
  'fill', // The first fill from section files, on a disk and in a drive. Numbers choose rows.
  'growth', // Ten times the input, for each parser
  'documents', // Large attachments read at once: memory and time. Numbers choose rows.
  'search', // How well it ranks the sets in SEARCH_SETS_DIR, and how fast. Numbers as below.
  'server', // The running server. Numbers choose the accounts' sizes in pages.
];

function node(...args: string[]) {
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const numbers = process.argv.slice(2).filter(Number);
const chosen = process.argv.slice(2).filter((argument) => !Number(argument));
if (chosen.some((name) => !BENCHMARKS.includes(name))) {
  console.error(`Name some of these, or none to run them all: ${BENCHMARKS.join(', ')}.`);
  process.exit(2);
}

node('scripts/build.ts');
const gigabytes = Math.round(totalmem() / 2 ** 30);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}, ${gigabytes} GB`);
for (const name of chosen.length > 0 ? chosen : BENCHMARKS) {
  console.log();
  node('--no-warnings', `scripts/bench/${name}.ts`, ...numbers);
}
