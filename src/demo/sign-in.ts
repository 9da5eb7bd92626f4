import { DomUtils, parseDocument } from 'htmlparser2';
import { systemClock } from '../core/clock.ts';
import type { Access } from '../microsoft/scopes.ts';
import type { SignIn } from '../microsoft/sign-in.ts';
import { signInFromTerminal, type Prompt } from '../microsoft/terminal-sign-in.ts';

/** Runs the same sign-in as `bootstrap`, with the browser played by `fetch`. */
export async function signInAsSimulatedUser(
  signIn: SignIn,
  options: Omit<Access, 'notes'> & { readOnly?: boolean; username?: string } = {},
): Promise<void> {
  const prompt: Prompt = {
    by: 'browser',
    async open(url) {
      const page = await playBrowser(url, options.username);
      await page.text();
    },
    tell() {},
  };
  const access = { ...options, notes: options.readOnly ? 'read' : 'write' } as const;
  await signInFromTerminal(signIn.interactive, access, prompt, systemClock);
}

/** Follows `url` to the simulated sign-in, picks an account and returns the app's answer to the result. */
export async function playBrowser(url: string, username?: string): Promise<Response> {
  const { action, fields } = await chooseAccount(url, username);
  return fetch(action, { method: 'POST', body: fields });
}

/** The form that would carry the result back to the app. The account is the first by default; '' cancels. */
export async function chooseAccount(
  url: string,
  username?: string,
): Promise<{ action: string; fields: URLSearchParams }> {
  const signInPage = await fetch(url);
  const [firstAccount] = (await formOf(signInPage)).controls;
  const body = new URLSearchParams({ username: username ?? firstAccount?.[1] ?? '' });
  const { action, controls } = await formOf(await fetch(signInPage.url, { method: 'POST', body }));
  return { action, fields: new URLSearchParams(controls) };
}

async function formOf(response: Response) {
  const page = parseDocument(await response.text());
  const [form] = DomUtils.getElementsByTagName('form', page);
  if (!form)
    throw new Error(`The sign-in stopped: ${DomUtils.textContent(page).replace(/\s+/g, ' ').slice(-300)}`);
  const controls = DomUtils.findAll(({ attribs }) => 'name' in attribs, form).map(
    ({ attribs }): [string, string] => [attribs.name ?? '', attribs.value ?? ''],
  );
  return { action: form.attribs.action ?? response.url, controls };
}
