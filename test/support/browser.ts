import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
  .find((path) => existsSync(path));

if (!executablePath && process.env.CI === 'true') {
  throw new Error('Chromium is not on PATH, and with CI=true the browser tests may not be skipped.');
}

/** Options for `test` and `describe`. */
export const needsChromium = { skip: executablePath ? false : 'Chromium is not on PATH' };

/** A headless Chromium that can reach loopback and nothing else. Close it, or hold it with `await using`. */
export async function launchBrowser() {
  const { chromium } = await import('playwright-core');
  return chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
    ],
  });
}
