import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const readJson = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));

export function stop(message) {
  console.error(message);
  process.exit(1);
}

/** Runs an installer with its output on stderr. */
export const runInstaller = (command, args, options) =>
  spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
