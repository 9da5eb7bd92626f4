import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import { MINUTE, type Clock } from '../core/clock.ts';
import { Failure, isFailure } from '../core/failure.ts';
import { sameSecret } from '../core/signing.ts';
import type { InteractiveSignIn, SignInAttempt, SignInOutcome } from './interactive.ts';
import { listenOnLoopback, parametersOf } from './loopback.ts';
import type { DeviceCode } from './msal.ts';
import { sendConnectedPage, sendFailurePage, sendNoticePage } from './result-pages.ts';
import type { Access } from './scopes.ts';
import type { SavedSignIn } from './token-cache.ts';

const TIMEOUT_MINUTES = 10;
const AGAIN = 'This is a personal account, which Microsoft wants signed in once more at its own address.';

/** How to reach the person. */
export type Prompt = { tell(notice: string): void } & (
  | { by: 'browser'; open(url: string): Promise<void> }
  | { by: 'device-code'; show(code: DeviceCode): void }
);

/** Signs in for a command that waits until the person is done. */
export async function signInFromTerminal(
  interactive: InteractiveSignIn,
  access: Access,
  prompt: Prompt,
  clock: Clock,
): Promise<SavedSignIn> {
  const attempt = {
    ...(await interactive.plan(access, { keepGranted: false })),
    retry: 'Run the command again.',
  };
  for (;;) {
    const outcome = await (prompt.by === 'browser'
      ? inBrowser(interactive, attempt, (url) => prompt.open(url), clock)
      : interactive.byDeviceCode(attempt, (code) => prompt.show(code)));
    if (outcome.kind === 'stored') return outcome.signIn;
    prompt.tell(AGAIN);
    attempt.authority = outcome.authority;
  }
}

// MSAL's own listener never gives up, and tells the browser of success before the grant is checked.
async function inBrowser(
  interactive: InteractiveSignIn,
  attempt: SignInAttempt,
  open: (url: string) => Promise<void>,
  clock: Clock,
): Promise<SignInOutcome> {
  const state = randomBytes(32).toString('base64url');
  const arrival = Promise.withResolvers<{ reply: URLSearchParams; response: ServerResponse }>();
  const loopback = await listenOnLoopback(async (request, response) => {
    const reply = await parametersOf(request);
    if (sameSecret(reply.get('state') ?? '', state)) return arrival.resolve({ reply, response });
    sendNoticePage(response, 400, 'This is not the current sign-in', 'Use the address in your terminal.');
  });
  try {
    const browserAttempt = {
      ...attempt,
      redirectUri: loopback.origin,
      verifier: randomBytes(32).toString('base64url'),
    };
    const url = await interactive.authorizeUrl(browserAttempt, state);
    const timeout = once(clock.timeout(TIMEOUT_MINUTES * MINUTE), 'abort').then(() => undefined);
    open(url).catch(arrival.reject);
    const arrived = await Promise.race([arrival.promise, timeout]);
    if (!arrived) throw notFinished();
    return await showOutcome(arrived.response, interactive.finish(browserAttempt, arrived.reply));
  } finally {
    await loopback.close();
  }
}

/** Tells the browser how `finishing` ends, and waits until the page has been sent. */
async function showOutcome(
  response: ServerResponse,
  finishing: Promise<SignInOutcome>,
): Promise<SignInOutcome> {
  try {
    const outcome = await finishing;
    if (outcome.kind === 'stored') sendConnectedPage(response, outcome.signIn);
    else sendNoticePage(response, 200, 'One more step', `${AGAIN} Your terminal has that address.`);
    return outcome;
  } catch (error) {
    if (isFailure(error)) sendFailurePage(response, error);
    else response.destroy();
    throw error;
  } finally {
    // A closed tab does not undo the sign-in.
    await finished(response).catch(() => {});
  }
}

const notFinished = () =>
  new Failure(
    'timeout',
    `The sign-in was not finished within ${TIMEOUT_MINUTES} minutes.`,
    'Run the command again; add --device-code if the browser is on another computer. If Microsoft showed AADSTS50011, add the redirect http://localhost to the app registration, under "Mobile and desktop applications".',
  );
