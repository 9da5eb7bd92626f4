import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, root, runInstaller, stop } from './project.js';

/** npm's own record of what it put into node_modules. */
const record = 'node_modules/.package-lock.json';

/** Installs when node_modules lacks something that package-lock.json names. */
export function installDependencies() {
  if (isCurrent()) return;
  console.error('Installing dependencies.');
  // The npm that runs this script hands down its own flags, such as those of `install -g` or `pack --dry-run`.
  const here = ['--prefix=.', '--global=false', '--dry-run=false', '--include=dev'];
  // No dependency needs its install script, and the project's `prepare` would lead back here.
  const flags = [...here, '--no-save', '--ignore-scripts', '--no-audit', '--no-fund'];
  const { status } = runInstaller('npm', ['install', ...flags], { shell: process.platform === 'win32' });
  if (status !== 0) stop('npm could not install the dependencies. Mend what it reports above and try again.');
}

/**
 * To build a git dependency, npm runs itself in a temporary clone. Under --global that inner run is global too, and
 * writes to the folder in which the outer run is still unpacking the package.
 */
export function refuseBrokenGlobalInstall() {
  const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global: global } = process.env;
  if (fromGit && global === 'true') {
    stop(
      'npm damages a global install straight from git. Pack it first: npm install --global "$(npm pack --silent git+URL)"',
    );
  }
}

function isCurrent() {
  if (!existsSync(join(root, record))) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, wanted]) => path === '' || !isNeeded(wanted) || installed[path]?.version === wanted.version,
  );
}

/** A native build for this machine counts too: npm on an older Node, or on another machine, leaves it out. */
function isNeeded({ optional, os, cpu, libc }) {
  if (!optional) return true;
  return os?.includes(process.platform) && cpu?.includes(process.arch) && (!libc || libc.includes(ownLibc));
}

const ownLibc = process.report.getReport().header.glibcVersionRuntime ? 'glibc' : 'musl';
