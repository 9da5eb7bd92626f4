import { exit } from './exit.ts';

/** Cloud Run kills the process 10 s after SIGTERM, and closing the app must fit in as well. */
const GRACE_MS = 8000;

/** Resolves on SIGTERM or Ctrl-C. A second signal ends the process at once. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      process.off('SIGTERM', stop).off('SIGINT', stop);
      resolve();
    };
    process.on('SIGTERM', stop).on('SIGINT', stop);
  });
}

/** Gives the calls that are under way a while to finish, then closes and exits. */
export async function shutDown(drained: Promise<void>, close: () => Promise<void>): Promise<never> {
  await Promise.race([drained, new Promise((resolve) => setTimeout(resolve, GRACE_MS))]);
  await close();
  return exit(0);
}
