import open from 'open';
import { readConfig, type Config } from '../config.ts';
import { SECOND, systemClock as clock } from '../core/clock.ts';
import { withDeadline } from '../core/deadline.ts';
import { Failure, isFailure } from '../core/failure.ts';
import { silentLog, type Log } from '../core/log.ts';
import { counted } from '../core/notes.ts';
import { Gate } from '../graph/limits/gate.ts';
import { OneNoteReader } from '../graph/onenote/reader.ts';
import { reachesFiles } from '../microsoft/scopes.ts';
import { SignIn } from '../microsoft/sign-in.ts';
import { signInFromTerminal, type Prompt } from '../microsoft/terminal-sign-in.ts';
import { openStore } from '../store/open.ts';
import type { Store } from '../store/store.ts';

interface BootstrapOptions {
  deviceCode?: boolean;
  teamNotebooks?: boolean;
  sharepoint?: boolean;
  sectionFiles?: boolean;
}

const ABOUT_SECTION_FILES = `With Files.Read the mirror fills from OneNote's own files: in minutes instead of hours, and with
OneNote's reading of handwriting and pictures. The permission opens all your files in OneDrive,
though the mirror downloads only sections.`;

const inBrowser: Prompt = {
  by: 'browser',
  tell: console.log,
  async open(url) {
    console.log(`Sign in to Microsoft in your browser. If none opens, go to this address:\n\n${url}\n`);
    // Whether a window appeared cannot be known, which is why the address is always printed.
    if (process.env.BROWSER !== 'none') await open(url).catch(() => {});
  },
};

const byDeviceCode: Prompt = {
  by: 'device-code',
  tell: console.log,
  show: ({ verificationUri, userCode }) =>
    console.log(`To sign in, open ${verificationUri} on any device and enter the code ${userCode}\n`),
};

export async function bootstrap({ deviceCode, ...extras }: BootstrapOptions): Promise<void> {
  const config = readConfig(process.env, 'bootstrap');
  const log = silentLog();
  const store = await openStore(config.store, clock);
  try {
    const signIn = new SignIn({ ...config, store, clock, log });
    const access = { ...extras, notes: config.readOnly ? 'read' : 'write' } as const;
    if (extras.sectionFiles) console.log(`${ABOUT_SECTION_FILES}\n`);
    const prompt = deviceCode ? byDeviceCode : inBrowser;
    const { account, scopes } = await signInFromTerminal(signIn.interactive, access, prompt, clock);

    console.log(`Signed in as ${account.username}.`);
    console.log(
      `  Tenant:       ${account.tenantId}${account.personal ? ' (personal account, at /consumers)' : ''}`,
    );
    console.log(`  Permissions:  ${scopes.join(', ')}`);
    console.log(`  Token cache:  ${store.location}`);
    const count = await countNotebooks(config, { tokens: signIn, store, log });
    console.log(`\nFound ${counted(count, 'notebook')}. A running server uses this sign-in at once.`);
    if (config.mirror.sectionFiles && !reachesFiles(scopes, 'own')) {
      console.log(`\nOptional: run this again with --section-files.\n${ABOUT_SECTION_FILES}`);
    }
  } finally {
    await store.close();
  }
}

async function countNotebooks(
  config: Config,
  dependencies: { tokens: SignIn; store: Store; log: Log },
): Promise<number> {
  const gate = new Gate({ ...config.graph, ...dependencies, clock });
  try {
    return (await withDeadline(clock, 45 * SECOND, () => new OneNoteReader(gate).notebooks('me'))).length;
  } catch (error) {
    if (!isFailure(error)) throw error;
    const what = `The sign-in is stored, but the notebooks could not be listed. ${error.what}`;
    throw new Failure(error.code, what, error.next, { cause: error });
  } finally {
    await gate.close();
  }
}
