import { startMicrosoft, type MicrosoftOptions } from '../../src/simulator/microsoft.ts';
import { startApp, type StartOptions } from '../support/app.ts';
import { temporaryLocalStore } from '../support/stores.ts';

/** A data folder and a simulated Microsoft on real time, with the settings that a child process needs for them. */
export async function installation({
  signedIn = true,
  scopes,
  ...options
}: MicrosoftOptions & Pick<StartOptions, 'signedIn' | 'scopes'> = {}) {
  const made = new AsyncDisposableStack();
  const microsoft = made.use(
    await startMicrosoft({ account: { 'Work/Meetings': ['Kickoff', 'Retro'] }, ...options }),
  );
  const store = made.use(await temporaryLocalStore());
  if (signedIn) await (await startApp({ microsoft, store, scopes }))[Symbol.asyncDispose]();
  return {
    microsoft,
    folder: store.env.ONENOTE_DATA_DIR!,
    env: { ...microsoft.env, ...store.env, PORT: '0', MIRROR_BACKGROUND_SYNC: 'false' },
    [Symbol.asyncDispose]: () => made.disposeAsync(),
  };
}
