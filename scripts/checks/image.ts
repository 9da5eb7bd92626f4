// Starts the server's image against the simulator, and checks /health and an ink render. Given a tag, it runs that
// image with Docker, on Linux. Without one, it repeats the Dockerfile's stages in a temporary folder.
import assert from 'node:assert/strict';
import { existsSync, mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { sampleAccount } from '../../src/demo/sample.ts';
import { repeatStages } from './dockerfile.ts';
import { check, type Program } from './programs.ts';
import { checkServer, serverSettings } from './server.ts';

const [, , tag] = process.argv;
using temporary = mkdtempDisposableSync(join(tmpdir(), 'onenote-mcp-image-'));
await using microsoft = await startMicrosoft({ account: sampleAccount() });
const settings = { ...microsoft.env, ...serverSettings };
const PATH = process.env.PATH ?? '';

await check(`${tag ?? "the Dockerfile's stages"}: /health, sign-in, ink and a clean stop`, () =>
  checkServer(tag ? inDocker(tag) : withoutDocker(), { signIn: true }),
);

function inDocker(image: string): Program {
  const certificate = settings.NODE_EXTRA_CA_CERTS;
  const variables = Object.entries(settings).map(([name, value]) => `--env=${name}=${value}`);
  // The host's network is how the container reaches the simulator on loopback.
  const options = ['--rm', '--network=host', `--volume=${certificate}:${certificate}:ro`, ...variables];
  return { command: 'docker', args: ['run', ...options, image], env: { PATH } };
}

function withoutDocker(): Program {
  const { workdir, user, env, entrypoint, cmd } = repeatStages(temporary.path);
  assert.notEqual(user, 'root', 'The image runs as root.');
  assert.ok(
    !existsSync(join(workdir, 'node_modules/typescript')),
    'The image holds development dependencies.',
  );
  const [command = '', ...args] = [...entrypoint, ...cmd];
  return { command, args, cwd: workdir, env: { PATH, HOME: temporary.path, ...env, ...settings } };
}
