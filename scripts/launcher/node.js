import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { readJson, root, runInstaller, stop } from './project.js';

const oldest = readJson('package.json').engines.node.replace('>=', '');
const cache = join(root, '.cache', 'node');

const onWindows = process.platform === 'win32';
const executable = onWindows ? 'node.exe' : 'node';
const cachedNode = join(cache, onWindows ? '' : 'bin', executable);

const isRecent = (version) => version.localeCompare(`v${oldest}`, 'en', { numeric: true }) >= 0;

const runsRecent = (node) => isRecent(spawnSync(node, ['--version'], { encoding: 'utf8' }).stdout ?? '');

/** A Node that is recent enough: this one, one on PATH, or conda-forge's, kept in .cache. */
export function findNode() {
  if (isRecent(process.version)) return process.execPath;
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => resolve(folder, executable));
  return [cachedNode, ...onPath].find(runsRecent) ?? fetchNode();
}

function fetchNode() {
  const problem = `onenote-mcp needs Node ${oldest} or later, and this is ${process.version}.`;
  const remedy = 'Install it from https://nodejs.org/en/download, or with "nvm install 24", and try again.';
  if (spawnSync('micromamba', ['--version']).error) stop(`${problem} ${remedy}`);

  console.error(`${problem} Getting Node 24 from conda-forge, once, into .cache/node.`);
  rmSync(cache, { recursive: true, force: true });
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  runInstaller('micromamba', ['create', '--yes', '--quiet', '--prefix', cache, ...channel, 'nodejs=24']);
  if (!runsRecent(cachedNode)) stop(`micromamba could not install Node 24. ${remedy}`);
  return cachedNode;
}
