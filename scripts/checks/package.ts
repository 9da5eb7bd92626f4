// Installs the package outside the checkout, from `npm pack` and from a git URL, and uses each copy against the
// simulator. The git install sees what is committed.
import assert from 'node:assert/strict';
import { globSync, mkdirSync, mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { sampleAccount } from '../../src/demo/sample.ts';
import { playBrowser } from '../../src/demo/sign-in.ts';
import { check, runTool, start, type Program } from './programs.ts';
import { assertInk, checkServer, checkTools, serverSettings } from './server.ts';

using temporary = mkdtempDisposableSync(join(tmpdir(), 'onenote-mcp-package-'));

await checkInstall('tarball', resolve('.'));
await checkInstall('git', `git+${pathToFileURL('.').href}`);

async function checkInstall(source: string, location: string) {
  const cwd = join(temporary.path, source);
  mkdirSync(cwd);
  await check(`${source}: install`, () => {
    const tarball = runTool('npm', ['pack', '--silent', location], { cwd }).trim();
    runTool('npm', ['install', '--global', '--prefix', cwd, '--prefer-offline', tarball], { cwd });
  });

  await using microsoft = await startMicrosoft({ account: sampleAccount() });
  const settings = { ...microsoft.env, ONENOTE_DATA_DIR: join(cwd, 'data'), BROWSER: 'none' };
  const installed = (name: string, env: Record<string, string> = settings): Program => ({
    command: join(cwd, 'bin', 'onenote-mcp'),
    args: [name],
    cwd,
    env: { PATH: process.env.PATH ?? '', HOME: cwd, ...env },
  });

  await check(`${source}: bootstrap`, async () => {
    await using bootstrap = start(installed('bootstrap'));
    await playBrowser(await bootstrap.printed(/^https:\S+(?=\n)/m));
    await bootstrap.succeeds();
  });
  await check(`${source}: serve`, () =>
    checkServer(installed('serve', { ...settings, ...serverSettings }), { signIn: false }),
  );
  await check(`${source}: stdio`, () =>
    checkTools(new StdioClientTransport({ ...installed('stdio'), stderr: 'ignore' }), { signIn: false }),
  );
  await check(`${source}: doctor`, () => start(installed('doctor')).succeeds());
  await check(`${source}: demo`, async () => {
    await start(installed('demo', {})).succeeds();
    const [picture] = globSync('onenote-output/**/*.png', { cwd });
    assert.ok(picture, 'The demo saved no picture.');
    await assertInk(readFileSync(join(cwd, picture)));
  });
}
