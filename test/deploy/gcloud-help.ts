import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify, stripVTControlCharacters } from 'node:util';
import { sha256 } from '../../src/core/signing.ts';

const cache = join(import.meta.dirname, '../../.cache/gcloud-help');

/** gcloud runs in a namespace with no network, and is told not to look for one. */
const offline = [process.getuid?.() === 0 ? '-n' : '-rn', 'gcloud'];
const env = {
  PATH: process.env.PATH,
  CLOUDSDK_CONFIG: join(cache, 'config'),
  CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false',
  CLOUDSDK_CORE_DISABLE_FILE_LOGGING: 'true',
  CLOUDSDK_CORE_DISABLE_PROMPTS: 'true',
  CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: 'true',
  CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: 'true',
};

const version = spawnSync('unshare', [...offline, '--version'], { env, encoding: 'utf8' });
const missing = version.status === 0 ? false : 'gcloud is not installed, or unshare cannot run it';
if (missing && process.env.CI === 'true') throw new Error(`${missing}: ${version.stderr}`);

/** Options for `test`. */
export const needsGcloud = { skip: missing };

/** What `--help` prints for a command. Each takes seconds, so it is kept until gcloud changes. */
export async function helpFor(command: string[]): Promise<string> {
  const folder = join(cache, sha256(version.stdout).slice(0, 12));
  const file = join(folder, ['gcloud', ...command].join('_'));
  if (existsSync(file)) return readFile(file, 'utf8');
  const { stdout } = await promisify(execFile)('unshare', [...offline, ...command, '--help'], { env });
  const help = stripVTControlCharacters(stdout);
  await mkdir(folder, { recursive: true });
  await writeFile(file, help);
  return help;
}
